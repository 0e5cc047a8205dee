// The primitives on which the library is built. None has a body: the compiler emits each as an instruction.
//
// The signatures are generic so that they are checked like any other. Where a comment says "scalar", a type must be
// one of the types below or a struct whose only field, `_value`, is one. A `T.Type` parameter only names a type.

enum Builtin {
    @_builtin struct Int1 {}
    @_builtin struct Int8 {}
    @_builtin struct Int16 {}
    @_builtin struct Int32 {}
    @_builtin struct Int64 {}
    @_builtin struct Word {}
    @_builtin struct FPIEEE32 {}
    @_builtin struct FPIEEE64 {}
    @_builtin struct RawPointer {}
    @_builtin struct NativeObject {}
    @_builtin struct BridgeObject {}
}

// Operations on scalars. Each is the `builtin` instruction of the same name.
extension Builtin {
    @_builtin static func add<T>(_ a: T, _ b: T) -> T
    @_builtin static func sub<T>(_ a: T, _ b: T) -> T
    @_builtin static func mul<T>(_ a: T, _ b: T) -> T
    @_builtin static func sdiv<T>(_ a: T, _ b: T) -> T
    @_builtin static func udiv<T>(_ a: T, _ b: T) -> T
    @_builtin static func srem<T>(_ a: T, _ b: T) -> T
    @_builtin static func urem<T>(_ a: T, _ b: T) -> T
    @_builtin static func smulhi<T>(_ a: T, _ b: T) -> T
    @_builtin static func umulhi<T>(_ a: T, _ b: T) -> T
    @_builtin static func and<T>(_ a: T, _ b: T) -> T
    @_builtin static func or<T>(_ a: T, _ b: T) -> T
    @_builtin static func xor<T>(_ a: T, _ b: T) -> T
    @_builtin static func shl<T>(_ a: T, _ b: T) -> T
    @_builtin static func lshr<T>(_ a: T, _ b: T) -> T
    @_builtin static func ashr<T>(_ a: T, _ b: T) -> T

    @_builtin static func sadd_checked<T>(_ a: T, _ b: T) -> T
    @_builtin static func uadd_checked<T>(_ a: T, _ b: T) -> T
    @_builtin static func ssub_checked<T>(_ a: T, _ b: T) -> T
    @_builtin static func usub_checked<T>(_ a: T, _ b: T) -> T
    @_builtin static func smul_checked<T>(_ a: T, _ b: T) -> T
    @_builtin static func umul_checked<T>(_ a: T, _ b: T) -> T
    @_builtin static func sadd_with_overflow<T>(_ a: T, _ b: T) -> (T, Bool)
    @_builtin static func uadd_with_overflow<T>(_ a: T, _ b: T) -> (T, Bool)
    @_builtin static func ssub_with_overflow<T>(_ a: T, _ b: T) -> (T, Bool)
    @_builtin static func usub_with_overflow<T>(_ a: T, _ b: T) -> (T, Bool)
    @_builtin static func smul_with_overflow<T>(_ a: T, _ b: T) -> (T, Bool)
    @_builtin static func umul_with_overflow<T>(_ a: T, _ b: T) -> (T, Bool)

    @_builtin static func int_ctpop<T>(_ a: T) -> T
    @_builtin static func int_ctlz<T>(_ a: T) -> T
    @_builtin static func int_cttz<T>(_ a: T) -> T
    @_builtin static func int_bswap<T>(_ a: T) -> T
    @_builtin static func assumeNonNegative<T>(_ a: T) -> T

    @_builtin static func cmp_eq<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_ne<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_slt<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_sle<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_sgt<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_sge<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_ult<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_ule<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_ugt<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func cmp_uge<T>(_ a: T, _ b: T) -> Bool

    @_builtin static func fadd<T>(_ a: T, _ b: T) -> T
    @_builtin static func fsub<T>(_ a: T, _ b: T) -> T
    @_builtin static func fmul<T>(_ a: T, _ b: T) -> T
    @_builtin static func fdiv<T>(_ a: T, _ b: T) -> T
    @_builtin static func fneg<T>(_ a: T) -> T
    @_builtin static func int_fabs<T>(_ a: T) -> T
    @_builtin static func int_sqrt<T>(_ a: T) -> T
    @_builtin static func int_floor<T>(_ a: T) -> T
    @_builtin static func int_ceil<T>(_ a: T) -> T
    @_builtin static func int_trunc<T>(_ a: T) -> T
    @_builtin static func int_rint<T>(_ a: T) -> T
    @_builtin static func fcmp_oeq<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func fcmp_une<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func fcmp_olt<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func fcmp_ole<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func fcmp_ogt<T>(_ a: T, _ b: T) -> Bool
    @_builtin static func fcmp_oge<T>(_ a: T, _ b: T) -> Bool

    @_builtin static func zextOrBitCast<T, U>(_ a: T) -> U
    @_builtin static func sextOrBitCast<T, U>(_ a: T) -> U
    @_builtin static func truncOrBitCast<T, U>(_ a: T) -> U
    @_builtin static func sitofp<T, U>(_ a: T) -> U
    @_builtin static func uitofp<T, U>(_ a: T) -> U
    @_builtin static func fptosi<T, U>(_ a: T) -> U
    @_builtin static func fptoui<T, U>(_ a: T) -> U
    @_builtin static func fpconvert<T, U>(_ a: T) -> U
    @_builtin static func bitcast<T, U>(_ a: T) -> U

    @_builtin static func select<T>(_ condition: Bool, _ a: T, _ b: T) -> T
}

// Facts about types and values. Each is the `builtin` instruction of the same name, unless its comment names another.
extension Builtin {
    @_builtin static func sizeof<T>(_ type: T.Type) -> Int
    @_builtin static func strideof<T>(_ type: T.Type) -> Int
    @_builtin static func alignof<T>(_ type: T.Type) -> Int
    /// 1 if values need no copying or destruction, else 0.
    @_builtin static func ispod<T>(_ type: T.Type) -> Int
    /// 1 struct, 2 enum, 3 class, 4 tuple, 5 function, 6 metatype, 7 existential, else 0.
    @_builtin static func typeClass<T>(_ type: T.Type) -> Int
    @_builtin static func isSubtype<T, U>(_ type: T.Type, _ target: U.Type) -> Bool
    /// Whether generics are erased, so that the buffer of a `[T]` holds boxes and not the real bytes.
    @_builtin static func isErased<T>(_ type: T.Type) -> Bool
    /// Static text that ends in a zero byte. Here the metatype is an operand.
    @_builtin static func typeName(_ type: Any.Type, _ qualified: Bool) -> Builtin.RawPointer
    @_builtin static func caseName<T>(_ value: T) -> Builtin.RawPointer
    /// The position of an enum's case in its declaration: `select_enum`.
    @_builtin static func caseIndex<T>(_ value: T) -> Int
    /// `value_metatype`.
    @_builtin static func typeOf<T>(_ value: T) -> Any.Type
    /// `visitor` is the bare name of a global `func <Child>(Builtin.RawPointer, Child, inout State)`. It is checked
    /// with `Child` as `Any`, and called with the type of each child.
    @_builtin static func visitChildren<T, State>(
        _ value: T, _ state: inout State, _ visitor: (Builtin.RawPointer, Any, inout State) -> Void)
    /// `visitor` is the bare name of a global `func <T>(T, inout State)`. It is checked with `T` as `Any`, and called
    /// with the dynamic type of `value`: `open_method`.
    @_builtin static func open<State>(_ value: Any, _ state: inout State, _ visitor: (Any, inout State) -> Void)
}

// Traps.
extension Builtin {
    /// `cond_fail`. The message is a string literal at the call, and no `String` is made of it.
    @_builtin static func condFail(_ failed: Bool, _ message: String)
    /// The `builtin` of that name, then `unreachable`.
    @_builtin static func fatal(_ message: Builtin.RawPointer, _ count: Int) -> Never
    /// The `builtin` of that name, then `unreachable`.
    @_builtin static func int_trap() -> Never
    @_builtin static func unreachable() -> Never
}

// Memory.
extension Builtin {
    /// `index_raw_pointer`.
    @_builtin static func offset(_ pointer: Builtin.RawPointer, _ bytes: Int) -> Builtin.RawPointer
    /// `address_to_pointer`. The variable is a local one, which must stay in scope while the pointer is used.
    @_builtin static func addressOf<T>(_ variable: inout T) -> Builtin.RawPointer
    /// `pointer_to_address`, and then `load [copy]`, `load [take]`, `store [init]` or `destroy_addr`.
    @_builtin static func load<T>(_ pointer: Builtin.RawPointer) -> T
    @_builtin static func take<T>(_ pointer: Builtin.RawPointer) -> T
    @_builtin static func initialize<T>(_ value: consuming T, _ pointer: Builtin.RawPointer)
    @_builtin static func destroy<T>(_ type: T.Type, _ pointer: Builtin.RawPointer)
    /// The `builtin` instructions of the same names.
    @_builtin
    static func copyArray<T>(_ type: T.Type, _ to: Builtin.RawPointer, _ from: Builtin.RawPointer, _ count: Int)
    @_builtin
    static func moveArray<T>(_ type: T.Type, _ to: Builtin.RawPointer, _ from: Builtin.RawPointer, _ count: Int)
    @_builtin static func destroyArray<T>(_ type: T.Type, _ start: Builtin.RawPointer, _ count: Int)
    /// The memory itself, as a variable: `pointer_to_address`.
    @_builtin static subscript<T>(pointee pointer: Builtin.RawPointer) -> T { get set }
}

// Instances of a class marked `@_tailElements(Element)`. `T` is its element type.
extension Builtin {
    /// `alloc_ref` with room for `capacity` elements. The caller assigns every field, and they are all trivial.
    @_builtin static func allocWithTailElements<Buffer>(_ type: Buffer.Type, _ capacity: Int) -> Buffer
    /// `empty_ref`.
    @_builtin static func emptyRef<Buffer>(_ type: Buffer.Type) -> Buffer
    /// `ref_tail_addr` and `address_to_pointer`. The caller keeps the buffer alive, with `fixLifetime` if need be.
    @_builtin static func tailAddress<Buffer, T>(_ buffer: Buffer, _ element: T.Type) -> Builtin.RawPointer
    /// An element, as a variable: `ref_tail_addr` and `index_addr`. A buffer in a variable is borrowed, not copied.
    @_builtin static subscript<Buffer, T>(element index: Int, of buffer: Buffer) -> T { get set }
    /// `load [take]` of an element. Only generic code may use this or the next, since erasure boxes every element.
    @_builtin static func takeElement<Buffer, T>(_ index: Int, _ buffer: Buffer) -> T
    /// `store [init]` to an element.
    @_builtin static func initializeElement<Buffer, T>(_ value: consuming T, _ index: Int, _ buffer: Buffer)
}

// Reference counts.
extension Builtin {
    /// `is_unique`, of a class instance, an optional one or a bridge object. False of `nil` and of an uncounted value.
    @_builtin static func isUnique<T>(_ reference: inout T) -> Bool
    /// `fix_lifetime`.
    @_builtin static func fixLifetime<T>(_ value: T)
    /// Adds a count that nothing owns.
    @_builtin static func retain<T>(_ value: T)
    /// Gives up a count that nothing owns.
    @_builtin static func release<T>(_ value: T)
}

// Casts, which `import Builtin` offers to programs.
extension Builtin {
    /// A trivial bit cast, a reference cast, or a bitwise cast and a copy, as the two types allow.
    @_builtin static func reinterpretCast<T, U>(_ value: T) -> U
    /// `unchecked_ref_cast`.
    @_builtin static func castReference<T, U>(_ value: T) -> U
    @_builtin static func castToNativeObject<T>(_ value: T) -> Builtin.NativeObject
    @_builtin static func castFromNativeObject<T>(_ object: Builtin.NativeObject) -> T
    /// `ref_to_raw_pointer`.
    @_builtin static func bridgeToRawPointer<T>(_ value: T) -> Builtin.RawPointer
    /// `raw_pointer_to_ref` and a copy.
    @_builtin static func bridgeFromRawPointer<T>(_ pointer: Builtin.RawPointer) -> T
    /// `ref_to_bridge_object`. The spare bits are `0x7F00_0000_0000_0006`.
    @_builtin static func castToBridgeObject<T>(_ value: T, _ bits: Builtin.Word) -> Builtin.BridgeObject
    /// `bridge_object_to_ref`.
    @_builtin static func castReferenceFromBridgeObject<T>(_ object: Builtin.BridgeObject) -> T
    /// `bridge_object_to_word`: the whole word.
    @_builtin static func castBitPatternFromBridgeObject(_ object: Builtin.BridgeObject) -> Builtin.Word
    /// `value_to_bridge_object`. The caller sets bit 63, which marks a value that is not counted.
    @_builtin static func valueToBridgeObject(_ bits: Builtin.Word) -> Builtin.BridgeObject
}
