//! The one declaration of each instruction.
//!
//! A row reads `Variant "syntax" { field: Type = Role, … } -> Produces [EFFECTS];`. The syntax starts with the
//! instruction's name, and `text::template` explains the rest. The `Role` says what the instruction does to the values
//! in that field, and is `Reads` if left out. A row that ends in `= field` gives the bits of that field unchanged. Types
//! of results are in `typing`.

/// Passes the declarations to a macro, which generates code from them.
macro_rules! with_instructions {
    ($generate:ident) => {
        $generate! {
            /// An independent owned copy of a value.
            CopyValue "copy_value {value}" { value: Value } -> Owned [RETAINS];
            /// Ends the life of an owned value.
            DestroyValue "destroy_value {value}" { value: Value = Consumes } -> Nothing [RELEASES];
            /// Moves an owned value into a new lifetime.
            MoveValue "move_value {value}" { value: Value = Consumes } -> Owned [] = value;
            /// Opens a scope in which the value stays alive.
            BeginBorrow "begin_borrow {value}" { value: Value = Borrows } -> Guaranteed [MARKS] = value;
            /// Closes the scope of a `begin_borrow`, `load_borrow`, `store_borrow` or reborrow.
            EndBorrow "end_borrow {value}" { value: Value = EndsBorrow } -> Nothing [MARKS];
            /// Borrows the value in memory, which must not change within the scope.
            LoadBorrow "load_borrow {address}" { address: Value } -> Guaranteed [READS MARKS];
            /// Silo's: the value in memory, borrowed without a scope. It is valid while the address is and still holds it.
            LoadLent "load_lent {address}" { address: Value } -> Varies [READS];
            /// Silo's: the value in memory, all of whose references are to immortal objects. It needs no count.
            LoadImmortal "load_immortal {address}" { address: Value } -> Trivial [READS];
            /// Lends a value to a stack slot, and gives the address to read it through.
            StoreBorrow "store_borrow {value:bare} to {address}"
                { value: Value = Borrows, address: Value } -> Trivial [WRITES MARKS];
            /// Changes a value's ownership without counting.
            UncheckedOwnershipConversion "unchecked_ownership_conversion {value}, {value:ownership} to {to}"
                { value: Value = Forwards, to: Ownership } -> Varies [MARKS] = value;
            /// Forwards a value, whose uses then need `base` to be alive.
            MarkDependence "mark_dependence {value} on {base}"
                { value: Value = Forwards, base: Value = Escapes } -> Forwarded [] = value;
            /// Keeps a value alive up to here.
            FixLifetime "fix_lifetime {value}" { value: Value } -> Nothing [MARKS];
            /// Consumes a value without releasing it.
            EndLifetime "end_lifetime {value}" { value: Value = Consumes } -> Nothing [MARKS];

            /// Adds one to the count of a reference.
            StrongRetain "strong_retain {value}" { value: Value } -> Nothing [RETAINS];
            /// Takes one from the count of a reference, and destroys the object at zero.
            StrongRelease "strong_release {value}" { value: Value } -> Nothing [RELEASES];
            /// Retains every reference within a value.
            RetainValue "retain_value {value}" { value: Value } -> Nothing [RETAINS];
            /// Releases every reference within a value, first to last.
            ReleaseValue "release_value {value}" { value: Value } -> Nothing [RELEASES];
            /// Whether the reference in memory is the only strong one to its object. Never true of an immortal object.
            IsUnique "is_unique {address}" { address: Value } -> Trivial [READS WRITES];
            /// What `is_unique` says of an owned reference, and then the reference again.
            BeginCowMutation "begin_cow_mutation {value}" { value: Value = Consumes } -> Owned [READS WRITES];

            /// A strong optional from a weak reference in memory.
            LoadWeak "load_weak [take] {address}" { address: Value, take: bool } -> Owned [READS WRITES RETAINS];
            /// Stores a weak reference to the object in an optional.
            StoreWeak "store_weak {value:bare} to [init] {address}"
                { value: Value, address: Value, init: bool } -> Nothing [READS WRITES];
            /// Silo's: an owned weak reference to the object in an optional.
            WeakCopyValue "weak_copy_value {value}" { value: Value } -> Owned [RETAINS];
            /// A strong optional from a weak reference: `nil` once the object has begun to die.
            StrongCopyWeakValue "strong_copy_weak_value {value}" { value: Value } -> Owned [READS RETAINS];
            /// Views a reference as an unowned one, without counting.
            RefToUnowned "ref_to_unowned {value} to {to}" { value: Value = Escapes, to: Type } -> Unowned [] = value;
            /// Views an unowned reference as a strong one, without counting.
            UnownedToRef "unowned_to_ref {value} to {to}" { value: Value = Escapes, to: Type } -> Unowned [] = value;
            /// A strong reference from an unowned one. Traps if the object has died.
            StrongCopyUnownedValue "strong_copy_unowned_value {value}" { value: Value } -> Owned [READS RETAINS TRAPS];
            /// Views a reference as an uncounted one.
            RefToUnmanaged "ref_to_unmanaged {value} to {to}" { value: Value = Escapes, to: Type } -> Trivial [] = value;
            /// Views an uncounted reference as a strong one, without counting.
            UnmanagedToRef "unmanaged_to_ref {value} to {to}" { value: Value, to: Type } -> Unowned [] = value;
            /// A strong reference from an uncounted one.
            StrongCopyUnmanagedValue "strong_copy_unmanaged_value {value}" { value: Value } -> Owned [READS RETAINS];

            /// Uninitialised memory in the frame.
            AllocStack "alloc_stack {ty}" { ty: Type } -> Trivial [ALLOCATES];
            /// Frees a stack slot.
            DeallocStack "dealloc_stack {address}" { address: Value } -> Nothing [MARKS];
            /// A box of type `ty`, whose content must be initialised before it is released.
            AllocBox "alloc_box {ty}" { ty: Type } -> Owned [ALLOCATES];
            /// Frees a uniquely referenced box without destroying its content.
            DeallocBox "dealloc_box {value}" { value: Value = Consumes } -> Nothing [WRITES];
            /// The address of a box's content.
            ProjectBox "project_box {value}<, 0>" { value: Value = PointsInto } -> Trivial [];
            /// Reads memory.
            Load "load [qualifier] {address}" { address: Value, qualifier: LoadQualifier } -> Owned [READS];
            /// Writes memory.
            Store "store {value:bare} to [qualifier] {address}"
                { value: Value = Consumes, address: Value, qualifier: StoreQualifier } -> Nothing [WRITES];
            /// Copies or moves a value from one address to another.
            CopyAddr "copy_addr [take] {source:bare} to [init] {destination}"
                { source: Value, destination: Value, take: bool, init: bool } -> Nothing [READS WRITES RETAINS RELEASES];
            /// Destroys the value in memory.
            DestroyAddr "destroy_addr {address}" { address: Value } -> Nothing [READS WRITES RELEASES];
            /// Opens an access. A dynamic one traps if it overlaps another to that address and either modifies.
            BeginAccess "begin_access [kind enforcement] {address}"
                { address: Value, kind: AccessKind, enforcement: Enforcement } -> Trivial [MARKS];
            /// Closes an access.
            EndAccess "end_access {access}" { access: Value } -> Nothing [MARKS];
            /// Silo's: opens a dynamic access that another function may close.
            BeginUnpairedAccess "begin_unpaired_access [kind] {address}"
                { address: Value, kind: AccessKind } -> Nothing [MARKS TRAPS];
            /// Silo's: closes the latest unpaired access to an address.
            EndUnpairedAccess "end_unpaired_access {address}" { address: Value } -> Nothing [MARKS];
            /// The address of a global.
            GlobalAddr "global_addr {name}< : {ty:address}>" { name: Symbol, ty: Type } -> Trivial [];
            /// The address `index` strides further on.
            IndexAddr "index_addr {address}, {index}" { address: Value, index: Value } -> Trivial [];
            /// The pointer `index` bytes further on.
            IndexRawPointer "index_raw_pointer {pointer}, {index}" { pointer: Value, index: Value } -> Trivial [];

            /// A class instance with uninitialised fields, and room for `tail_count` tail elements.
            AllocRef "alloc_ref [tail_count] {ty}" { ty: Type, tail_count: Option<Value> } -> Owned [ALLOCATES];
            /// An uninitialised instance of the class that a metatype names.
            AllocRefDynamic "alloc_ref_dynamic {metatype}, {ty}" { metatype: Value, ty: Type } -> Owned [ALLOCATES];
            /// Silo's: the immortal, zero-filled instance of a class with tail elements. Nothing may write to it.
            EmptyRef "empty_ref {ty}" { ty: Type } -> Trivial [];
            /// Frees an instance without running `deinit` or destroying its fields.
            DeallocRef "dealloc_ref {value}" { value: Value = Consumes } -> Nothing [WRITES];
            /// Frees the frame memory of an object made with `[stack]`.
            DeallocStackRef "dealloc_stack_ref {value}" { value: Value = Names } -> Nothing [MARKS];
            /// The address of one of the fields that the operand's class itself declares.
            RefElementAddr "ref_element_addr {object}, {field:field}"
                { object: Value = Projects, field: u32 } -> Trivial [];
            /// The address of the first tail element.
            RefTailAddr "ref_tail_addr {object}, {element}" { object: Value = Projects, element: Type } -> Trivial [];

            /// An integer, of which only the type's own bits matter. Instantiation turns it into a `float_literal` if
            /// a generic `ty` turns out to be floating.
            IntegerLiteral "integer_literal {ty}, {value}" { ty: Type, value: i64 } -> Trivial [];
            /// A floating-point number, given as the bits of a `Double` whatever its type.
            FloatLiteral "float_literal {ty}, {bits}" { ty: Type, bits: u64 } -> Trivial [];
            /// A pointer to static UTF-8 text that ends in a zero byte.
            StringLiteral "string_literal utf8 {text:quoted}" { text: Symbol } -> Trivial [];
            /// A primitive operation, with a result of type `ty`.
            Builtin "builtin {op}{substitutions}({args}) : {ty}"
                { op: BuiltinOp, substitutions: TypeList, args: ValueList, ty: Type } -> Owned [];
            /// The value of the metatype `ty`.
            Metatype "metatype {ty}" { ty: Type } -> Trivial [];
            /// The dynamic type of a class instance or of an existential's payload; of any other value, its own type.
            ValueMetatype "value_metatype {ty}, {value}" { ty: Type, value: Value } -> Trivial [];
            /// Names a value for a debugger.
            DebugValue "debug_value {value}" { value: Value } -> Nothing [MARKS];

            /// A struct from its fields.
            Struct "struct {ty} ({fields})" { ty: Type, fields: ValueList = Forwards } -> Forwarded [];
            /// One field of a borrowed struct.
            StructExtract "struct_extract {value}, {field:field}"
                { value: Value = Projects, field: u32 } -> Forwarded [];
            /// The address of one field of a struct.
            StructElementAddr "struct_element_addr {address}, {field:field}"
                { address: Value, field: u32 } -> Trivial [];
            /// All the fields of a struct.
            DestructureStruct "destructure_struct {value}" { value: Value = Forwards } -> Forwarded [];
            /// A tuple from its elements.
            Tuple "tuple {ty:implied}({elements:implied})" { ty: Type, elements: ValueList = Forwards } -> Forwarded [];
            /// One element of a borrowed tuple.
            TupleExtract "tuple_extract {value}, {field}" { value: Value = Projects, field: u32 } -> Forwarded [];
            /// The address of one element of a tuple.
            TupleElementAddr "tuple_element_addr {address}, {field}" { address: Value, field: u32 } -> Trivial [];
            /// All the elements of a tuple.
            DestructureTuple "destructure_tuple {value}" { value: Value = Forwards } -> Forwarded [];

            /// An enum from a case and its payload.
            Enum "enum {ty}, {case:case}<, {payload}>"
                { ty: Type, case: u32, payload: Option<Value> = Forwards } -> Forwarded [];
            /// The payload of an enum that is known to hold `case`.
            UncheckedEnumData "unchecked_enum_data {value}, {case:case}"
                { value: Value = Forwards, case: u32 } -> Forwarded [];
            /// The address of the payload of an `Optional` in memory that is known to hold one, which stays whole.
            UncheckedTakeEnumDataAddr "unchecked_take_enum_data_addr {address}, {case:case}"
                { address: Value, case: u32 } -> Trivial [];
            /// Picks a trivial value by an enum's case.
            SelectEnum "select_enum {value}{cases:bare}<, default {default:bare}> : {ty}"
                { value: Value, cases: Vec<CaseTarget<Value>>, default: Option<Value>, ty: Type } -> Trivial [];

            /// A function by name.
            FunctionRef "function_ref {name}< : {ty}>" { name: Symbol, ty: Type } -> Trivial [];
            /// Calls a function. One that can throw may be called only if it is known not to.
            Apply "apply {callee:bare}{substitutions}({args:bare})< : {callee:type}>"
                { callee: Value = Called, substitutions: TypeList, args: ValueList = Passed } -> Varies [CALLS];
            /// Runs a coroutine up to its `yield`, and gives what it yields and a token.
            BeginApply "begin_apply {callee:bare}{substitutions}({args:bare})< : {callee:type}>"
                { callee: Value = Called, substitutions: TypeList, args: ValueList = Passed } -> Varies [CALLS];
            /// Resumes a coroutine and runs it to its end.
            EndApply "end_apply {token:bare}" { token: Value } -> Nothing [CALLS];
            /// Resumes a coroutine on its unwind path.
            AbortApply "abort_apply {token:bare}" { token: Value } -> Nothing [CALLS];
            /// A closure that owns `args` and passes them as the callee's last arguments. `on_stack` borrows them.
            PartialApply "partial_apply [callee_guaranteed on_stack] {callee:bare}{substitutions}({args:bare})< : {callee:type}>"
                { callee: Value = Consumes, substitutions: TypeList, args: ValueList = Captured, callee_guaranteed: bool, on_stack: bool } -> Owned [ALLOCATES];
            /// A closure without a context.
            ThinToThickFunction "thin_to_thick_function {value} to {to}" { value: Value, to: Type } -> Trivial [];
            /// Views a function as one of another type that is called in the same way.
            ConvertFunction "convert_function {value} to {to}" { value: Value = Forwards, to: Type } -> Forwarded [] = value;
            /// Looks a method up by the dynamic type of a class instance, an existential or a metatype.
            ClassMethod "class_method {receiver}, {method}, {ty}"
                { receiver: Value, method: Method, ty: Type } -> Trivial [];
            /// Looks a protocol requirement up. It is generic over `Self` and then its own parameters.
            WitnessMethod "witness_method {conformer}, {method}<, {opened}> : {ty}"
                { conformer: Type, method: Method, opened: Option<Value>, ty: Type } -> Trivial [];
            /// Silo's: `function`, with its last generic parameter bound to the dynamic type of an existential or a
            /// metatype, and the others still open. Instantiation turns it into a `class_method`.
            OpenMethod "open_method {receiver}, {function} : {ty}"
                { receiver: Value, function: Symbol, ty: Type } -> Trivial [];

            /// Wraps a class instance or another existential.
            InitExistentialRef "init_existential_ref {value}< : {value:type}>, {to}"
                { value: Value = Forwards, to: Type } -> Forwarded [] = value;
            /// Wraps any value but a `{ var T }`. After instantiation it is one that needs a box.
            InitExistentialValue "init_existential_value {value}, {to}"
                { value: Value = Consumes, to: Type } -> Owned [ALLOCATES];
            /// Views a metatype as an existential one.
            InitExistentialMetatype "init_existential_metatype {value}, {to}" { value: Value, to: Type } -> Trivial [] = value;
            /// The class instance in an existential.
            OpenExistentialRef "open_existential_ref {value} to {to}"
                { value: Value = Forwards, to: Type } -> Forwarded [] = value;
            /// The payload of a borrowed existential, which is known to have the type `to`.
            OpenExistentialValue "open_existential_value {value} to {to}"
                { value: Value = Projects, to: Type } -> Forwarded [];
            /// The address of the payload of an existential in memory. For `Modify` its box is first made unique.
            OpenExistentialAddr "open_existential_addr {kind:access} {address} to {to}"
                { address: Value, kind: AccessKind, to: Type } -> Trivial [READS WRITES];
            /// An existential of type `ty` with an uninitialised payload.
            AllocExistentialBox "alloc_existential_box {ty}, {payload}"
                { ty: Type, payload: Type } -> Owned [ALLOCATES];
            /// The address of the payload of a boxed existential.
            ProjectExistentialBox "project_existential_box {payload} in {value}"
                { payload: Type, value: Value = PointsInto } -> Trivial [];

            /// Views an instance or a metatype as one of a superclass.
            Upcast "upcast {value} to {to}" { value: Value = Forwards, to: Type } -> Forwarded [] = value;
            /// Views a reference as one of another type.
            UncheckedRefCast "unchecked_ref_cast {value} to {to}" { value: Value = Forwards, to: Type } -> Forwarded [] = value;
            /// Views a value as one of a type with the same layout and the same references.
            UncheckedValueCast "unchecked_value_cast {value} to {to}"
                { value: Value = Forwards, to: Type } -> Forwarded [] = value;
            /// Views an address as one of another type.
            UncheckedAddrCast "unchecked_addr_cast {value} to {to}" { value: Value, to: Type } -> Trivial [] = value;
            /// Views the bits of a value as a trivial type that is no larger.
            UncheckedTrivialBitCast "unchecked_trivial_bit_cast {value} to {to}"
                { value: Value = Escapes, to: Type } -> Trivial [] = value;
            /// Views the bits of a value as any type that is no larger, without counting.
            UncheckedBitwiseCast "unchecked_bitwise_cast {value} to {to}"
                { value: Value = Escapes, to: Type } -> Unowned [] = value;
            /// The address of an object.
            RefToRawPointer "ref_to_raw_pointer {value} to {to}" { value: Value = Escapes, to: Type } -> Trivial [] = value;
            /// The object at an address, without counting.
            RawPointerToRef "raw_pointer_to_ref {value} to {to}" { value: Value, to: Type } -> Unowned [] = value;
            /// An address as a raw pointer.
            AddressToPointer "address_to_pointer {value} to {to}" { value: Value, to: Type } -> Trivial [] = value;
            /// A raw pointer as an address.
            PointerToAddress "pointer_to_address {value} to [attributes] {to}" { value: Value, to: Type } -> Trivial [] = value;
            /// Casts a class instance, an existential or a metatype to another of these, or traps.
            UnconditionalCheckedCast "unconditional_checked_cast {value} to {to:formal}"
                { value: Value = Forwards, to: Type } -> Forwarded [TRAPS];
            /// Moves a value to an address of another type by a checked cast, or traps.
            UnconditionalCheckedCastAddr "unconditional_checked_cast_addr {source:cast} to {destination:cast}"
                { source: Value, destination: Value } -> Nothing [READS WRITES RELEASES TRAPS];
            /// Silo's: Swift's `as?` between any two types, giving an optional of `to`. Instantiation expands it.
            DynamicCast "dynamic_cast {value} to {to:formal}" { value: Value, to: Type } -> Owned [RETAINS ALLOCATES];
            /// Silo's: whether the dynamic type of a class instance or an existential is a subtype of `target`.
            IsType "is_type {value}, {target:formal}" { value: Value, target: Type } -> Trivial [];

            /// A bridge object from a reference and spare bits.
            RefToBridgeObject "ref_to_bridge_object {value}, {bits}"
                { value: Value = Forwards, bits: Value } -> Forwarded [];
            /// The reference in a bridge object.
            BridgeObjectToRef "bridge_object_to_ref {value} to {to}"
                { value: Value = Forwards, to: Type } -> Forwarded [];
            /// All the bits of a bridge object.
            BridgeObjectToWord "bridge_object_to_word {value} to {to}"
                { value: Value = Escapes, to: Type } -> Trivial [] = value;
            /// A bridge object that is not counted, from a word whose top bit is set.
            ValueToBridgeObject "value_to_bridge_object {value}" { value: Value } -> Trivial [] = value;

            /// Traps with a message if the condition is true.
            CondFail "cond_fail {condition}<, {message:quoted}>"
                { condition: Value, message: Option<Symbol> } -> Nothing [TRAPS];
            /// Jumps.
            Br "br {target}" { target: Edge = Branches } -> Nothing [TERMINATES];
            /// Jumps one way or the other. In ownership SSA its arguments are trivial.
            CondBr "cond_br {condition:bare}, {on_true}, {on_false}"
                { condition: Value, on_true: Edge = Branches, on_false: Edge = Branches } -> Nothing [TERMINATES];
            /// Jumps by an enum's case, passing the payload. In ownership SSA the default is passed the enum itself.
            SwitchEnum "switch_enum {value}{cases}<, default {default}>"
                { value: Value = Forwards, cases: Vec<CaseTarget<Block>>, default: Option<Block> } -> Nothing [TERMINATES];
            /// Silo's: jumps by an integer's value.
            SwitchInteger "switch_integer {value}{cases}, default {default}"
                { value: Value, cases: Vec<(i64, Block)>, default: Block } -> Nothing [TERMINATES];
            /// Passes a class instance, existential or metatype to `success` as a `to`, if it is one. In ownership
            /// SSA, `failure` is passed it unchanged.
            CheckedCastBr "checked_cast_br [exact] {value:cast} to {to:formal}, {success}, {failure}"
                { value: Value = Forwards, to: Type, exact: bool, success: Block, failure: Block } -> Nothing [TERMINATES];
            /// A checked cast from one address to another.
            CheckedCastAddrBr "checked_cast_addr_br {consumption} {source:cast} to {destination:cast}, {success}, {failure}"
                { consumption: CastConsumption, source: Value, destination: Value, success: Block, failure: Block } -> Nothing [READS WRITES RETAINS RELEASES TERMINATES];
            /// Calls a function, and passes its result to `normal` or its error to `error`.
            TryApply "try_apply {callee:bare}{substitutions}({args:bare})< : {callee:type}>, normal {normal}, error {error}"
                { callee: Value = Called, substitutions: TypeList, args: ValueList = Passed, normal: Block, error: Block } -> Nothing [CALLS TERMINATES];
            /// Returns the direct result.
            Return "return {value}" { value: Value = Returned } -> Nothing [TERMINATES];
            /// Leaves with an error.
            Throw "throw {value}" { value: Value = Consumes } -> Nothing [TERMINATES];
            /// Suspends a coroutine, until `end_apply` takes it to `resume` or `abort_apply` to `unwind`.
            Yield "yield {value}, resume {resume}, unwind {unwind}"
                { value: Value, resume: Block, unwind: Block } -> Nothing [CALLS TERMINATES];
            /// Ends the unwind path of a coroutine.
            Unwind "unwind" {} -> Nothing [TERMINATES];
            /// Is never reached. Owned values need not be consumed on the way here.
            Unreachable "unreachable" {} -> Nothing [TERMINATES];
        }
    };
}
pub(crate) use with_instructions;
