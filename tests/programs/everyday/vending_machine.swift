// A state machine in the reducer style.
enum Coin: Int, CaseIterable, Comparable {
    case nickel = 5, dime = 10, quarter = 25
    static func < (a: Coin, b: Coin) -> Bool { a.rawValue < b.rawValue }
}

struct Tagged<Tag, Raw: Hashable>: Hashable, RawRepresentable { var rawValue: Raw }

struct Product {
    typealias ID = Tagged<Product, String>
    let name: String
    let price: Int
    var stock = 1
}

protocol Reducer {
    associatedtype State
    associatedtype Action
    associatedtype Effect = Never
    static var initial: State { get }
    func reduce(_ state: inout State, _ action: Action) -> [Effect]
}

struct Machine: Reducer {
    struct State {
        var credit = 0
        var float: [Coin: Int] = Dictionary(uniqueKeysWithValues: Coin.allCases.map { ($0, 1) })
        var shelves: [Product.ID: Product] = [:]
    }
    enum Action { case insert(Coin), select(Product.ID), restock(Product.ID, Product), cancel }
    enum Effect { case dispense(String), change([Coin]), refuse(reason: Refusal) }
    enum Refusal: Comparable { case unknown, soldOut, short(by: Int), noChange }

    static let initial = State()

    private func change(for amount: Int, from float: [Coin: Int]) -> [Coin]? {
        if amount == 0 { return [] }
        for case let (coin, count) in float.sorted(by: { $0.key > $1.key }) where count > 0 && coin.rawValue <= amount {
            if let rest = change(for: amount - coin.rawValue, from: float.merging([coin: -1], uniquingKeysWith: +)) { return [coin] + rest }
        }
        return nil
    }

    func reduce(_ state: inout State, _ action: Action) -> [Effect] {
        func pay(_ amount: Int) -> Effect? {
            guard let coins = change(for: amount, from: state.float) else { return nil }
            coins.forEach { state.float[$0]! -= 1 }
            state.credit = 0
            return .change(coins)
        }
        switch action {
        case .insert(let coin):
            state.credit += coin.rawValue
            state.float[coin]? += 1
            return []
        case let .restock(id, product):
            state.shelves[id] = product
            return []
        case .cancel:
            return [pay(state.credit) ?? .refuse(reason: .noChange)]
        case .select(let id):
            guard let product = state.shelves[id] else { return [.refuse(reason: .unknown)] }
            guard product.stock > 0 else { return [.refuse(reason: .soldOut)] }
            guard state.credit >= product.price else { return [.refuse(reason: .short(by: product.price - state.credit))] }
            guard let change = pay(state.credit - product.price) else { return [.refuse(reason: .noChange)] }
            state.shelves[id]?.stock -= 1
            return [.dispense(product.name), change]
        }
    }
}

class Store<R: Reducer> {
    private let reducer: R
    private(set) lazy var state = R.initial
    init(_ reducer: R) { self.reducer = reducer }
    func send(_ action: R.Action) -> [R.Effect] { reducer.reduce(&state, action) }
}

final class RecordingStore<R: Reducer>: Store<R> {
    var effects: [R.Effect] = []
    override func send(_ action: R.Action) -> [R.Effect] {
        let produced = super.send(action)
        effects += produced
        return produced
    }
}

let cola = Product.ID(rawValue: "A1"), gum = Product.ID(rawValue: "B2")
let store = RecordingStore(Machine())
let script: [Machine.Action] = [
    .restock(cola, Product(name: "Cola", price: 60)), .restock(gum, .init(name: "Gum", price: 22, stock: 3)),
    .insert(.quarter), .select(cola), .select(gum), .insert(.quarter), .insert(.quarter), .select(cola), .select(cola),
    .select(.init(rawValue: "Z9")), .insert(.dime), .cancel,
]
for action in script {
    let effects = store.send(action)
    if !effects.isEmpty { print(action, "=>", effects) }
}
var refusals: [Machine.Refusal] = []
for case .refuse(let reason) in store.effects { refusals.append(reason) }
print(refusals.sorted(), Coin.allCases.map { store.state.float[$0] }, type(of: store), #line, #function)
