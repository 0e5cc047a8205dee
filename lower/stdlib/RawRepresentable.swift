// Types that stand for a raw value, or that list their own values.

protocol RawRepresentable<RawValue> {
    associatedtype RawValue
    init?(rawValue: RawValue)
    var rawValue: RawValue { get }
}

protocol CaseIterable {
    static var allCases: [Self] { get }
}

extension CaseIterable {
    typealias AllCases = [Self]
}
