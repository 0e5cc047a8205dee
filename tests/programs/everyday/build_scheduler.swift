import Foundation

// A build scheduler: priorities, dependencies, retries and a report.
protocol Describable: CustomStringConvertible { var label: String { get } }
extension Describable { var description: String { "<\(label)>" } }

enum Priority: Int, Comparable, CaseIterable {
    case low = 1, normal, high = 10
    static func < (l: Self, r: Self) -> Bool { l.rawValue < r.rawValue }
}

struct Heap<Element> {
    private var storage: [Element] = []
    let areInOrder: (Element, Element) -> Bool
    init(by order: @escaping (Element, Element) -> Bool) { areInOrder = order }
    var isEmpty: Bool { storage.isEmpty }
    mutating func push(_ e: Element) {
        storage.append(e)
        var i = storage.count - 1
        while i > 0, case let p = (i - 1) / 2, areInOrder(storage[i], storage[p]) { storage.swapAt(i, p); i = p }
    }
    mutating func pop() -> Element? {
        guard !storage.isEmpty else { return nil }
        storage.swapAt(0, storage.count - 1)
        defer { siftDown(0) }
        return storage.removeLast()
    }
    private mutating func siftDown(_ i: Int) {
        let best = [i, 2 * i + 1, 2 * i + 2].filter { $0 < storage.count }.min { areInOrder(storage[$0], storage[$1]) }
        if let best, best != i { storage.swapAt(i, best); siftDown(best) }
    }
}
extension Heap where Element: Comparable { init() { self.init(by: <) } }

class Job: Describable, Hashable {
    static private(set) var created = 0
    let label: String
    var priority: Priority { didSet { if priority != oldValue { log.append("\(label): \(oldValue) -> \(priority)") } } }
    var needs: Set<Job> = []
    private(set) var log: [String] = []
    enum State: Equatable { case waiting, running(attempt: Int), done(seconds: Double), failed(reason: String) }
    var state = State.waiting
    init(_ label: String, priority: Priority = .normal, needs: Job...) {
        self.label = label; self.priority = priority; self.needs = Set(needs); Job.created += 1
    }
    func run(attempt: Int) throws -> Double { Double(label.utf8.count) * 0.25 }
    static func == (a: Job, b: Job) -> Bool { a === b }
    func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
struct Flaky: Error { let attempt: Int; var errorDescription: String? { "flaked on \(attempt)" } }
final class FlakyJob: Job {
    override func run(attempt: Int) throws -> Double {
        if attempt < 3 { throw Flaky(attempt: attempt) }
        return try super.run(attempt: attempt) * 2
    }
}

let fetch = FlakyJob("fetch", priority: .high), gen = Job("generate", needs: fetch), lint = Job("lint", priority: .low)
let build = Job("build", needs: fetch, gen), test = FlakyJob("test", needs: build)
lint.priority = .high
var pending = [fetch, gen, lint, build, test], clock = 0.0
var ready = Heap<Job> { ($0.priority, $1.label) > ($1.priority, $0.label) }
scheduling: while !pending.isEmpty {
    let split = pending.partition { job in job.needs.allSatisfy { if case .done = $0.state { true } else { false } } }
    pending[split...].forEach { ready.push($0) }
    pending.removeSubrange(split...)
    guard !ready.isEmpty else { break scheduling }
    while let job = ready.pop() {
        for attempt in 1...3 {
            job.state = .running(attempt: attempt)
            do { let t = try job.run(attempt: attempt); clock += t; job.state = .done(seconds: t); break }
            catch { print(job, error); job.state = .failed(reason: "\(error)") }
        }
        print(String(format: "%6.2f %@", clock, job.label.padding(toLength: 10, withPad: ".", startingAt: 0)), job.state)
    }
}
print(Job.created, lint.log, Priority.allCases.map { "\($0)=\($0.rawValue)" }, Priority(rawValue: 3) as Any)
var numbers = Heap<Int>()
[5, 1, 4].forEach { numbers.push($0) }
print(Array(AnyIterator { numbers.pop() }))
print("a, b ,c".components(separatedBy: ",").map { $0.trimmingCharacters(in: .whitespaces).capitalized }, "x-y".replacingOccurrences(of: "-", with: "+"))
print(pow(2.0, 0.5), log2(8.0), atan2(1.0, 1.0) * 4, Int(ceil(2.1)), hypot(3.0, 4.0), (2.567 * 100).rounded() / 100, Double.pi.truncatingRemainder(dividingBy: 1))
