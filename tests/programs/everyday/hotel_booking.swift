// A service layer with repositories, validation and money.
protocol Repository<Model> {
    associatedtype Model: Identifiable
    var all: [Model] { get }
    mutating func save(_ model: Model)
    mutating func delete(id: Model.ID) -> Model?
}

extension Repository {
    subscript(id id: Model.ID) -> Model? { all.first { $0.id == id } }
    func find(where predicates: (Model) -> Bool...) -> [Model] { all.filter { model in predicates.allSatisfy { $0(model) } } }
}

struct InMemory<Model: Identifiable>: Repository {
    private(set) var all: [Model] = []
    mutating func save(_ model: Model) {
        if let index = all.firstIndex(where: { $0.id == model.id }) { all[index] = model } else { all.append(model) }
    }
    mutating func delete(id: Model.ID) -> Model? { all.firstIndex { $0.id == id }.map { all.remove(at: $0) } }
}

protocol Currency { static var symbol: Character { get } }
enum Euro: Currency { static let symbol: Character = "€" }

struct Money<C: Currency>: Comparable, AdditiveArithmetic, ExpressibleByFloatLiteral, ExpressibleByIntegerLiteral, CustomStringConvertible {
    var cents: Int
    init(cents: Int) { self.cents = cents }
    init(floatLiteral value: Double) { cents = Int((value * 100).rounded(.toNearestOrEven)) }
    init(integerLiteral value: Int) { cents = value * 100 }
    var description: String { "\(cents < 0 ? "-" : "")\(C.symbol)\(abs(cents) / 100).\(String(abs(cents) % 100 + 100).suffix(2))" }
    static func + (a: Self, b: Self) -> Self { Self(cents: a.cents + b.cents) }
    static func - (a: Self, b: Self) -> Self { Self(cents: a.cents - b.cents) }
    static func * (a: Self, n: Int) -> Self { Self(cents: a.cents * n) }
    static func < (a: Self, b: Self) -> Bool { a.cents < b.cents }
    func percent(_ n: Int) -> Self { Self(cents: cents * n / 100) }
}

struct Room: Identifiable {
    enum Kind: Hashable { case single, double(seaView: Bool), suite(rooms: Int) }
    let id: Int
    let kind: Kind
    var rate: Money<Euro> {
        switch kind {
        case .single: 59.9
        case .double(seaView: false): 89
        case .double: 89 + 25.5
        case .suite(let rooms): 120 * rooms
        }
    }
}

final class Booking: Identifiable, CustomStringConvertible {
    enum Status { case pending, confirmed(total: Money<Euro>), cancelled(refund: Money<Euro>?) }
    let guest: String, room: Room.ID, nights: Range<Int>
    fileprivate(set) var status: Status = .pending
    init(guest: String, room: Room.ID, nights: Range<Int>) { self.guest = guest; self.room = room; self.nights = nights }
    var description: String { "\(guest) in \(room) for \(nights): \(status)" }
}

protocol PricingRule { func adjust(_ total: Money<Euro>, for booking: Booking) -> Money<Euro> }
struct LongStay: PricingRule {
    var threshold = 5
    func adjust(_ total: Money<Euro>, for booking: Booking) -> Money<Euro> { booking.nights.count >= threshold ? total.percent(90) : total }
}
struct CityTax: PricingRule {
    func adjust(_ total: Money<Euro>, for booking: Booking) -> Money<Euro> { total + 2.5 * booking.nights.count }
}
extension PricingRule where Self == CityTax { static var cityTax: Self { .init() } }
extension PricingRule where Self == LongStay { static func longStay(from nights: Int) -> Self { .init(threshold: nights) } }

struct ValidationErrors: Error { var messages: [String] }
enum BookingError: Error { case unavailable(alternatives: [Int]) }

class BookingService<Rooms: Repository<Room>> {
    private let rooms: Rooms
    private var bookings: any Repository<Booking>
    private let rules: [PricingRule]
    var audit: ((_ message: String) -> Void)? = nil

    init(rooms: Rooms, bookings: some Repository<Booking> = InMemory<Booking>(), rules: [PricingRule] = [.longStay(from: 4), .cityTax]) {
        self.rooms = rooms
        self.bookings = bookings
        self.rules = rules
    }

    private func isFree(_ room: Room, _ nights: Range<Int>) -> Bool {
        bookings.find(where: { $0.room == room.id }, { $0.nights.overlaps(nights) }).isEmpty
    }

    func book(_ guest: String, room id: Int, nights: Range<Int>) throws -> Booking {
        let checks: [(Bool, String)] = [(!guest.isEmpty, "no name"), (!nights.isEmpty, "no nights"), (rooms[id: id] != nil, "no room \(id)")]
        let failed = checks.filter { !$0.0 }.map(\.1)
        guard failed.isEmpty, let room = rooms[id: id] else { throw ValidationErrors(messages: failed) }
        guard isFree(room, nights) else { throw BookingError.unavailable(alternatives: rooms.all.filter { isFree($0, nights) }.map(\.id)) }
        let booking = Booking(guest: guest, room: id, nights: nights)
        booking.status = .confirmed(total: rules.reduce(room.rate * nights.count) { $1.adjust($0, for: booking) })
        bookings.save(booking)
        audit?("booked \(booking)")
        return booking
    }

    func cancel(_ booking: Booking, today: Int) {
        guard case .confirmed(let total) = bookings.delete(id: booking.id)?.status else { return audit?("nothing to cancel") ?? () }
        booking.status = .cancelled(refund: booking.nights.lowerBound - today >= 3 ? total : nil)
    }

    var revenue: Money<Euro> {
        bookings.all.reduce(.zero) { sum, booking in
            if case let .confirmed(total) = booking.status { sum + total } else { sum }
        }
    }
}

var rooms = InMemory<Room>()
zip(101..., [Room.Kind.single, .double(seaView: true), .suite(rooms: 2)]).map(Room.init).forEach { rooms.save($0) }
let service = BookingService(rooms: rooms)
service.audit = { print("audit:", $0) }
var made: [Booking] = []
for (guest, room, nights) in [("Ada", 102, 3..<8), ("Bo", 102, 7..<9), ("", 7, 1..<1), ("Cy", 103, 1..<2), ("Di", 101, 8..<10)] {
    do {
        made.append(try service.book(guest, room: room, nights: nights))
    } catch BookingError.unavailable(let alternatives) {
        print("try", alternatives)
    } catch let errors as ValidationErrors {
        print(errors.messages.joined(separator: "; "))
    }
}
print(service.revenue)
[made[0], made[1], made[1]].forEach { service.cancel($0, today: 0) }
print(made.map(\.status), service.revenue, rooms.all.map(\.rate).max() ?? 0)
