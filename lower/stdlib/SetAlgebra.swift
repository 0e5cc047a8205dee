// Types with the operations of sets, and sets of bits.

protocol SetAlgebra<Element>: Equatable, ExpressibleByArrayLiteral {
    associatedtype Element
    init()
    var isEmpty: Bool { get }
    func contains(_ member: Element) -> Bool
    func union(_ other: Self) -> Self
    func intersection(_ other: Self) -> Self
    func symmetricDifference(_ other: Self) -> Self
    @discardableResult mutating func insert(_ member: Element) -> (inserted: Bool, memberAfterInsert: Element)
    @discardableResult mutating func remove(_ member: Element) -> Element?
    @discardableResult mutating func update(with member: Element) -> Element?
    mutating func formUnion(_ other: Self)
    mutating func formIntersection(_ other: Self)
    mutating func formSymmetricDifference(_ other: Self)
}

extension SetAlgebra {
    init<S: Sequence>(_ members: S) where S.Element == Element {
        self.init()
        for member in members { insert(member) }
    }

    var isEmpty: Bool { self == Self() }
    func subtracting(_ other: Self) -> Self { intersection(symmetricDifference(other)) }
    mutating func subtract(_ other: Self) { self = subtracting(other) }
    func isSubset(of other: Self) -> Bool { intersection(other) == self }
    func isSuperset(of other: Self) -> Bool { other.isSubset(of: self) }
    func isStrictSubset(of other: Self) -> Bool { self != other && isSubset(of: other) }
    func isStrictSuperset(of other: Self) -> Bool { other.isStrictSubset(of: self) }
    func isDisjoint(with other: Self) -> Bool { intersection(other).isEmpty }
}

extension SetAlgebra where ArrayLiteralElement == Element {
    init(arrayLiteral members: Element...) {
        self.init()
        for member in members { insert(member) }
    }
}

protocol OptionSet: SetAlgebra, RawRepresentable
where Element == Self, ArrayLiteralElement == Self, RawValue: FixedWidthInteger {
    associatedtype Element = Self
    associatedtype ArrayLiteralElement = Self
    init(rawValue: RawValue)
}

extension OptionSet {
    @inline(__always) init() { self.init(rawValue: RawValue.zero) }
    @inline(__always) static func == (a: Self, b: Self) -> Bool { a.rawValue == b.rawValue }
    @inline(__always) func contains(_ member: Self) -> Bool { rawValue & member.rawValue == member.rawValue }
    @inline(__always) func union(_ other: Self) -> Self { Self(rawValue: rawValue | other.rawValue) }
    @inline(__always) func intersection(_ other: Self) -> Self { Self(rawValue: rawValue & other.rawValue) }
    func symmetricDifference(_ other: Self) -> Self { Self(rawValue: rawValue ^ other.rawValue) }
    mutating func formUnion(_ other: Self) { self = union(other) }
    mutating func formIntersection(_ other: Self) { self = intersection(other) }
    mutating func formSymmetricDifference(_ other: Self) { self = symmetricDifference(other) }

    @discardableResult mutating func insert(_ member: Self) -> (inserted: Bool, memberAfterInsert: Self) {
        let isNew: Bool = !contains(member)
        formUnion(member)
        return (inserted: isNew, memberAfterInsert: member)
    }

    @discardableResult mutating func remove(_ member: Self) -> Self? {
        let common: Self = intersection(member)
        formSymmetricDifference(common)
        return common.isEmpty ? .none : .some(common)
    }

    @discardableResult mutating func update(with member: Self) -> Self? {
        let common: Self = intersection(member)
        formUnion(member)
        return common.isEmpty ? .none : .some(common)
    }
}
