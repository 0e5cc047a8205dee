//! Declarations, with their types resolved.

use cranelift_entity::entity_impl;
use silo_ir::{Case, FunctionAttributes, Requirement, Span, Strength, Symbol, Type, TypeList};

pub use crate::syntax::ast::{AccessorKind as Accessor, NominalKind, Passing};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FuncId(u32);
entity_impl!(FuncId, "func");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StorageId(u32);
entity_impl!(StorageId, "storage");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Member {
    Func(FuncId),
    Storage(StorageId),
}

/// All the generic parameters in scope, those of enclosing declarations first.
#[derive(Clone, Debug, Default)]
pub struct GenericScope {
    pub names: Vec<Symbol>,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Debug)]
pub struct Nominal {
    pub kind: NominalKind,
    /// Such as `main.Outer.Inner` or `Swift.Int`.
    pub reflected_name: Symbol,
    /// The generic type that it is nested in, whose parameters come first among its own.
    pub generic_outer: Option<Type>,
    pub generics: GenericScope,
    /// Of a class, or the class that a protocol's conformers must inherit from.
    pub superclass: Option<Type>,
    pub is_final: bool,
    /// The stored instance properties, lazy ones included, in order.
    pub stored: Vec<StorageId>,
    pub cases: Vec<Case>,
    /// What the declaration's own braces hold, with the initialisers that it gets implicitly. For a protocol these
    /// are its requirements, and for a class they include all that is dispatched dynamically.
    pub members: Vec<Member>,
    pub deinit: Option<FuncId>,
    pub tail: Option<Type>,
    /// The protocols that a protocol inherits directly, `AnyObject` among them.
    pub inherits: Vec<Symbol>,
    pub associated_types: Vec<Symbol>,
}

/// What functions and storage have in common.
#[derive(Clone, Debug)]
pub struct Header {
    /// As written: `append`, `init`, `subscript`, `+`.
    pub name: Symbol,
    /// Readable and unique in the program, such as `Array.append(_:)`.
    pub symbol: Symbol,
    pub span: Span,
    pub generics: GenericScope,
    pub owner: Option<Owner>,
    pub dispatch: Dispatch,
    /// The member of a superclass that this one directly overrides. Its types may be more general than these.
    pub overrides: Option<Member>,
    /// The parameters of a function or a subscript.
    pub params: Vec<Param>,
    /// The result of a function, optional for a failable initialiser, or the type of a variable or subscript.
    pub result: Type,
    /// `TRANSPARENT`, `ALWAYS_INLINE`, `NO_INLINE` and `COLD`.
    pub attributes: FunctionAttributes,
    /// Marked `@_builtin`: the emitter knows it by `name`, or by its labels if it is a subscript.
    pub is_builtin: bool,
}

/// The type that a member belongs to, directly or through an extension.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub nominal: Symbol,
    /// The nominal type applied to its own parameters, or `Param(0)` for a protocol.
    pub self_type: Type,
    /// How many of the member's generic parameters are the owner's.
    pub generic_count: u32,
    /// `self` is the metatype. That goes for calls of initialisers too.
    pub is_static: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Direct,
    /// Some subclass overrides it. The vtable's selector is that of the member at the root of the `overrides` chain.
    Class,
    /// A protocol's requirement.
    Witness,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub label: Option<Symbol>,
    /// An array if it is variadic, and a function if it is an autoclosure.
    pub ty: Type,
    pub passing: Passing,
    pub has_default: bool,
    pub is_variadic: bool,
    pub is_autoclosure: bool,
    /// False for a parameter of function type without `@escaping`.
    pub is_escaping: bool,
}

#[derive(Clone, Debug)]
pub struct Func {
    pub header: Header,
    pub kind: FuncKind,
    /// `Inout` for a mutating method.
    pub self_passing: Passing,
    /// Also true if it rethrows.
    pub throws: bool,
    /// It throws only what a function that it is given throws.
    pub rethrows: bool,
    /// Its name in C, if it is marked `@_cdecl`.
    pub exported: Option<Symbol>,
    pub implementation: Implementation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FuncKind {
    Function,
    Initialiser {
        is_failable: bool,
        /// Of a class, and not `convenience`. Any other initialiser either sets the fields of a struct, or assigns
        /// `self` as a whole.
        is_designated: bool,
    },
    Deinitialiser,
}

#[derive(Clone, Debug)]
pub enum Implementation {
    /// It has a [`BodyId::Func`](super::BodyId::Func).
    Written,
    /// A requirement or a builtin.
    Absent,
    /// The C function of this name.
    Extern(Symbol),
    /// Sets one of these stored properties from each parameter, and the others to their initial values. A parameter's
    /// default is its property's initial value. Also the implicit `init()` of a root class.
    Memberwise(Vec<StorageId>),
    /// Sets the stored properties to their initial values, and passes its arguments to the initialiser that it
    /// `overrides`, whose defaults it shares.
    Inherited,
}

/// A global, a property or a subscript.
#[derive(Clone, Debug)]
pub struct Storage {
    pub header: Header,
    pub kind: StorageKind,
    pub is_let: bool,
    /// `weak` or `unowned`. `header.result` is the strong type.
    pub strength: Option<Strength>,
    /// It has a [`BodyId::Initial`](super::BodyId::Initial), which may be the implicit `nil` of an optional.
    pub has_initial: bool,
    /// The variables that its declaration's pattern names, itself among them. If they are several, their initial value
    /// is worked out once, as a tuple with an element for each.
    pub declared_together: Vec<StorageId>,
    /// Those with a [`BodyId::Accessor`](super::BodyId::Accessor).
    pub accessors: Vec<Accessor>,
    /// What each of `accessors` adds to the attributes in the header.
    pub accessor_attributes: Vec<FunctionAttributes>,
    pub is_settable: bool,
    /// Whether its getter may throw. Then it has no setter.
    pub throws: bool,
    /// Whether reading takes `self` inout, as for a struct's lazy property.
    pub getter_mutates: bool,
    /// Whether writing takes `self` inout.
    pub setter_mutates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageKind {
    /// A field, or else a static or global variable that is initialised when it is first used.
    Stored,
    /// A `lazy` property, whose initial value sees `self`.
    Lazy,
    /// A variable of top-level code, which `Main` initialises where it is declared.
    TopLevel,
    /// Has no memory of its own. If it has only observers, they wrap the storage that it overrides.
    Computed,
}

#[derive(Clone, Debug)]
pub struct Conformance {
    pub conditions: Vec<Requirement>,
    /// Those that this protocol itself declares.
    pub associated_types: Vec<(Symbol, Type)>,
}

/// Its types are in terms of the nominal type's parameters, then `Self`, then the requirement's own. Its parameters
/// match the requirement's one to one; they and its result may need a conversion.
#[derive(Clone, Debug)]
pub struct Witness {
    pub member: Member,
    pub substitutions: TypeList,
}
