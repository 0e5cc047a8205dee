// The text of any value.
//
// Each test of `T` is decided when a function is instantiated, so only the branch that a type takes is compiled.

protocol CustomStringConvertible {
    var description: String { get }
}

protocol CustomDebugStringConvertible {
    var debugDescription: String { get }
}

protocol LosslessStringConvertible: CustomStringConvertible {
    init?(_ description: String)
}

extension String {
    init<T>(describing value: T) {
        self.init()
        _describe(value, &self)
    }

    init<T>(reflecting value: T) {
        self.init()
        _reflect(value, &self)
    }

    // The compiler calls these for the parts of an interpolated literal.

    @_transparent mutating func _interpolate(_ text: String) { append(text) }
    @inline(never) mutating func _interpolate<T: CustomStringConvertible>(_ value: T) { append(value.description) }
    @inline(never) mutating func _interpolate<T>(_ value: T) { _describe(value, &self) }

    @inline(never) mutating func _interpolate<T: CustomStringConvertible & TextOutputStreamable>(_ value: T) {
        value.write(to: &self)
    }
}

/// A cast would look inside an optional, and find the description of its content.
protocol _OptionalValue {}
extension Optional: _OptionalValue {}

/// Appends a value as `print` shows it.
func _describe<T>(_ value: T, _ text: inout String) {
    if _isExistential(T.self) {
        Builtin.open(value, &text, _describe)
    } else if Builtin.isSubtype(T.self, (any _OptionalValue).self) {
        _reflect(value, &text)
    } else if let custom = value as? any TextOutputStreamable {
        custom.write(to: &text)
    } else if let custom = value as? any CustomStringConvertible {
        text.append(custom.description)
    } else if let custom = value as? any CustomDebugStringConvertible {
        text.append(custom.debugDescription)
    } else {
        _describeStructure(value, &text, qualified: false)
    }
}

/// Appends a value as `debugPrint` shows it, which is also how it looks inside another.
func _reflect<T>(_ value: T, _ text: inout String) {
    if _isExistential(T.self) {
        Builtin.open(value, &text, _reflect)
    } else if let custom = value as? any CustomDebugStringConvertible {
        text.append(custom.debugDescription)
    } else if let custom = value as? any CustomStringConvertible {
        text.append(custom.description)
    } else if let custom = value as? any TextOutputStreamable {
        custom.write(to: &text)
    } else {
        _describeStructure(value, &text, qualified: true)
    }
}

@inline(never) func _describeStructure<T>(_ value: T, _ text: inout String, qualified: Bool) {
    let kind: Int = Builtin.typeClass(T.self)
    if Builtin.cmp_eq(kind, 1) {
        text.append(_typeName(T.self, qualified: qualified))
        _describeFields(value, &text)
    } else if Builtin.cmp_eq(kind, 2) {
        if qualified { text.append(_typeName(T.self, qualified: true) + ".") }
        text.append(String(_terminated: Builtin.caseName(value)))
        Builtin.visitChildren(value, &text, _describePayload)
    } else if Builtin.cmp_eq(kind, 4) {
        _describeFields(value, &text)
    } else if Builtin.cmp_eq(kind, 5) {
        text.append("(Function)")
    } else if Builtin.cmp_eq(kind, 6) {
        text.append(_typeName(value as! Any.Type, qualified: qualified))
    } else {
        text.append(_typeName(Builtin.typeOf(value), qualified: true))
    }
}

/// The text of a list in brackets.
struct _ListWriter {
    var text: String
    var isEmpty: Bool = true

    @inline(never) mutating func beginItem() {
        if !isEmpty { text.append(", ") }
        isEmpty = false
    }

    @inline(never) mutating func beginItem(label: Builtin.RawPointer) {
        beginItem()
        if _loadByte(label, at: 0) != 0 { text.append(String(_terminated: label) + ": ") }
    }
}

func _describeFields<T>(_ value: T, _ text: inout String) {
    var list: _ListWriter = _ListWriter(text: "(")
    Builtin.visitChildren(value, &list, _describeField)
    text.append(list.text)
    text.append(")")
}

func _describeField<Child>(_ label: Builtin.RawPointer, _ value: Child, _ list: inout _ListWriter) {
    list.beginItem(label: label)
    _reflect(value, &list.text)
}

func _describePayload<Child>(_ label: Builtin.RawPointer, _ value: Child, _ text: inout String) {
    if Builtin.cmp_eq(Builtin.typeClass(Child.self), 4) { return _describeFields(value, &text) }
    var list: _ListWriter = _ListWriter(text: "(")
    _describeField(label, value, &list)
    text.append(list.text)
    text.append(")")
}

@inline(never) func _describeElements<S: Sequence>(_ elements: S) -> String {
    var list: _ListWriter = _ListWriter(text: "[")
    for element in elements {
        list.beginItem()
        _reflect(element, &list.text)
    }
    return list.text + "]"
}

@inline(never)
func _describePairs<S: Sequence, Key, Value>(_ pairs: S) -> String where S.Element == (key: Key, value: Value) {
    var list: _ListWriter = _ListWriter(text: "[")
    for pair in pairs {
        list.beginItem()
        _reflect(pair.key, &list.text)
        list.text.append(": ")
        _reflect(pair.value, &list.text)
    }
    return list.isEmpty ? "[:]" : list.text + "]"
}

@inline(never) func _typeName(_ type: Any.Type, qualified: Bool) -> String {
    String(_terminated: Builtin.typeName(type, qualified))
}

extension String {
    @inline(never) init(_terminated bytes: Builtin.RawPointer) {
        self.init(_bytes: bytes, count: _strlen(bytes), flags: String._special)
    }
}

/// The text as a literal would spell it.
@inline(never) func _quoted(_ text: String) -> String { String(_result: text._withBytes(_runtimeQuote)) }

/// An interpolated literal is built in a string, so an extension of this type adds members to `String`.
typealias DefaultStringInterpolation = String

extension String {
    typealias StringInterpolation = String

    init(literalCapacity: Int, interpolationCount: Int) { self.init() }
    init(stringInterpolation: String) { self = stringInterpolation }
    mutating func appendLiteral(_ literal: String) { append(literal) }
    mutating func appendInterpolation<T>(_ value: T) { _describe(value, &self) }
}
