//! Interned types.
//!
//! One representation serves Swift's formal types and SIL's lowered ones. Values of every type may be held in SSA
//! values, so nothing is reabstracted and substitution is purely structural.

mod display;
mod function;
mod reflected;

use std::borrow::Borrow;

use smallvec::SmallVec;

pub use function::{
    FunctionType, Generics, Parameter, ParameterConvention, Representation, Requirement, ResultConvention, ResultInfo,
};

use crate::intern::{Interned, Interner};
use crate::{Symbol, sym};

pub type TypeList = SmallVec<[Type; 2]>;

static TYPES: Interner<TypeData> = Interner::new();

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(Interned<TypeData>);

struct TypeData {
    kind: TypeKind,
    contains: Contains,
    size: u32,
}

bitflags::bitflags! {
    /// What occurs anywhere inside a type, so that a walk can skip it.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Contains: u8 {
        const PARAM = 1;
        const MEMBER = 1 << 1;
        const VARIABLE = 1 << 2;
        const OPENED = 1 << 3;
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Builtin(BuiltinType),
    /// A struct, enum or class. A nested one is named `Outer.Inner`, and its arguments start with those of `Outer`.
    Nominal {
        name: Symbol,
        args: TypeList,
    },
    Tuple(Vec<TupleElement>),
    Function(FunctionType),
    /// `T.Type`. When `T` is an existential this is `any P.Type`, which holds any conforming type.
    Metatype {
        instance: Type,
        thin: bool,
    },
    Existential(Existential),
    /// A generic parameter. Those of enclosing declarations are numbered first.
    Param(u32),
    /// An associated type, such as `T.Element`.
    Member {
        base: Type,
        name: Symbol,
    },
    /// `@opened("id", P) Self`.
    Opened {
        id: Symbol,
        existential: Type,
    },
    /// `{ var T }`: a counted heap cell.
    Box(Type),
    /// `@sil_weak T` and its kin. The referent of a weak reference is an optional.
    Reference {
        strength: Strength,
        referent: Type,
    },
    /// `*T`.
    Address(Type),
    /// A hole that type inference has yet to fill. It never appears in a module.
    Variable(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinType {
    Int(u8),
    Word,
    Float(u8),
    RawPointer,
    NativeObject,
    BridgeObject,
    /// Ties `begin_apply` to its `end_apply` or `abort_apply`.
    Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strength {
    Weak,
    Unowned,
    Unmanaged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TupleElement {
    pub label: Option<Symbol>,
    pub ty: Type,
}

/// `any P & Q`. With no constraint at all it is `Any`.
///
/// In Silo's own modules an existential is one counted reference: to the instance if it holds a class, otherwise to
/// a box whose header names the payload's type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Existential {
    /// Sorted. `AnyObject` counts as a protocol.
    pub protocols: SmallVec<[Symbol; 1]>,
    pub superclass: Option<Type>,
    /// Associated types that are fixed, as in `any Collection<Int>`.
    pub associated: Vec<(Symbol, Type)>,
}

impl Borrow<TypeKind> for TypeData {
    fn borrow(&self) -> &TypeKind {
        &self.kind
    }
}

impl TypeKind {
    /// Visits the types directly inside this one. A polymorphic function type is closed, so it has none.
    pub fn for_each_child(&self, mut visit: impl FnMut(Type)) {
        match self {
            Self::Builtin(_) | Self::Param(_) | Self::Variable(_) => {}
            Self::Nominal { args, .. } => args.iter().copied().for_each(visit),
            Self::Tuple(elements) => elements.iter().map(|element| element.ty).for_each(visit),
            Self::Function(function) if function.is_polymorphic() => {}
            Self::Function(function) => function.types().for_each(visit),
            Self::Existential(existential) => existential
                .superclass
                .into_iter()
                .chain(existential.associated.iter().map(|pair| pair.1))
                .for_each(visit),
            Self::Metatype { instance: inner, .. }
            | Self::Member { base: inner, .. }
            | Self::Opened { existential: inner, .. }
            | Self::Box(inner)
            | Self::Reference { referent: inner, .. }
            | Self::Address(inner) => visit(*inner),
        }
    }
}

impl Type {
    pub fn new(mut kind: TypeKind) -> Self {
        if let TypeKind::Function(function) = &mut kind {
            function.drop_unit_result();
        }
        Self(TYPES.intern(kind, |kind| {
            let mut contains = match kind {
                TypeKind::Param(_) => Contains::PARAM,
                TypeKind::Member { .. } => Contains::MEMBER,
                TypeKind::Variable(_) => Contains::VARIABLE,
                TypeKind::Opened { .. } => Contains::OPENED,
                _ => Contains::empty(),
            };
            let mut size = 1_u32;
            kind.for_each_child(|child| {
                contains |= child.0.get().contains;
                size = size.saturating_add(child.size());
            });
            TypeData { kind, contains, size }
        }))
    }

    pub fn builtin(builtin: BuiltinType) -> Self {
        Self::new(TypeKind::Builtin(builtin))
    }

    pub fn int(bits: u8) -> Self {
        Self::builtin(BuiltinType::Int(bits))
    }

    /// What a comparison gives and a branch takes.
    pub fn bit() -> Self {
        Self::int(1)
    }

    pub fn raw_pointer() -> Self {
        Self::builtin(BuiltinType::RawPointer)
    }

    pub fn nominal(name: Symbol, args: impl IntoIterator<Item = Type>) -> Self {
        Self::new(TypeKind::Nominal { name, args: args.into_iter().collect() })
    }

    pub fn optional(wrapped: Type) -> Self {
        Self::nominal(sym!("Optional"), [wrapped])
    }

    /// A tuple without labels.
    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Self {
        Self::new(TypeKind::Tuple(elements.into_iter().map(|ty| TupleElement { label: None, ty }).collect()))
    }

    pub fn unit() -> Self {
        static UNIT: std::sync::LazyLock<Type> = std::sync::LazyLock::new(|| Type::tuple([]));
        *UNIT
    }

    pub fn function(function: FunctionType) -> Self {
        Self::new(TypeKind::Function(function))
    }

    /// `any P & Q`, or `Any` for no protocols.
    pub fn existential(protocols: impl IntoIterator<Item = Symbol>) -> Self {
        let mut protocols: SmallVec<_> = protocols.into_iter().collect();
        protocols.sort();
        protocols.dedup();
        Self::new(TypeKind::Existential(Existential { protocols, ..Existential::default() }))
    }

    /// `any Error`.
    pub fn error() -> Self {
        Self::existential([sym!("Error")])
    }

    /// The one word in which erased code holds a value of any type. Every type conforms to its protocol.
    pub fn uniform() -> Self {
        static UNIFORM: std::sync::LazyLock<Type> = std::sync::LazyLock::new(|| Type::existential([sym!("_Erased")]));
        *UNIFORM
    }

    pub fn param(index: u32) -> Self {
        Self::new(TypeKind::Param(index))
    }

    pub fn member(self, name: Symbol) -> Self {
        Self::new(TypeKind::Member { base: self, name })
    }

    /// The thick metatype, which is the only kind that Silo's front end uses.
    pub fn metatype(self) -> Self {
        Self::new(TypeKind::Metatype { instance: self, thin: false })
    }

    pub fn boxed(self) -> Self {
        Self::new(TypeKind::Box(self))
    }

    pub fn address(self) -> Self {
        Self::new(TypeKind::Address(self))
    }

    pub fn kind(self) -> &'static TypeKind {
        &self.0.get().kind
    }

    /// Whether any of `parts` occurs in this type.
    pub fn contains(self, parts: Contains) -> bool {
        self.0.get().contains.intersects(parts)
    }

    /// How many parts it has when written out, which is what a walk over it costs.
    pub fn size(self) -> u32 {
        self.0.get().size
    }

    pub fn is_concrete(self) -> bool {
        !self.contains(Contains::all())
    }

    pub fn is_unit(self) -> bool {
        matches!(self.kind(), TypeKind::Tuple(elements) if elements.is_empty())
    }

    pub fn is_address(self) -> bool {
        self.pointee().is_some()
    }

    /// The `T` of `*T`.
    pub fn pointee(self) -> Option<Type> {
        if let TypeKind::Address(pointee) = self.kind() { Some(*pointee) } else { None }
    }

    /// The `T` of `{ var T }`.
    pub fn box_content(self) -> Option<Type> {
        if let TypeKind::Box(content) = self.kind() { Some(*content) } else { None }
    }

    /// The `T` of `T.Type`.
    pub fn instance(self) -> Option<Type> {
        if let TypeKind::Metatype { instance, .. } = self.kind() { Some(*instance) } else { None }
    }

    /// The `T` of `Optional<T>`.
    pub fn wrapped(self) -> Option<Type> {
        self.as_nominal().filter(|(name, _)| *name == sym!("Optional")).and_then(|(_, args)| args.first().copied())
    }

    /// How many optionals are wrapped round the type that is none.
    pub fn optional_depth(self) -> usize {
        std::iter::successors(self.wrapped(), |ty| ty.wrapped()).count()
    }

    pub fn as_nominal(self) -> Option<(Symbol, &'static [Type])> {
        if let TypeKind::Nominal { name, args } = self.kind() { Some((*name, args)) } else { None }
    }

    /// The generic arguments of a nominal type. Any other has none.
    pub fn args(self) -> &'static [Type] {
        self.as_nominal().map_or(&[], |(_, args)| args)
    }

    pub fn as_tuple(self) -> Option<&'static [TupleElement]> {
        if let TypeKind::Tuple(elements) = self.kind() { Some(elements) } else { None }
    }

    pub fn as_function(self) -> Option<&'static FunctionType> {
        if let TypeKind::Function(function) = self.kind() { Some(function) } else { None }
    }

    pub fn as_existential(self) -> Option<&'static Existential> {
        if let TypeKind::Existential(existential) = self.kind() { Some(existential) } else { None }
    }

    /// This type with each type directly inside it replaced.
    pub fn map_children(self, mut map: impl FnMut(Type) -> Type) -> Type {
        let mut kind = self.kind().clone();
        match &mut kind {
            TypeKind::Builtin(_) | TypeKind::Param(_) | TypeKind::Variable(_) => return self,
            TypeKind::Function(function) if function.is_polymorphic() => return self,
            TypeKind::Function(function) => function.types_mut().for_each(|ty| *ty = map(*ty)),
            TypeKind::Nominal { args, .. } => args.iter_mut().for_each(|ty| *ty = map(*ty)),
            TypeKind::Tuple(elements) => elements.iter_mut().for_each(|element| element.ty = map(element.ty)),
            TypeKind::Existential(Existential { superclass, associated, .. }) => {
                superclass.iter_mut().chain(associated.iter_mut().map(|pair| &mut pair.1)).for_each(|ty| *ty = map(*ty))
            }
            TypeKind::Metatype { instance: inner, .. }
            | TypeKind::Member { base: inner, .. }
            | TypeKind::Opened { existential: inner, .. }
            | TypeKind::Box(inner)
            | TypeKind::Reference { referent: inner, .. }
            | TypeKind::Address(inner) => *inner = map(*inner),
        }
        if kind == *self.kind() { self } else { Type::new(kind) }
    }

    /// Replaces `Param(i)` by `args[i]`, and leaves associated types unresolved: see `Declarations::substitute`.
    pub fn replace_params(self, args: &[Type]) -> Type {
        match self.kind() {
            _ if !self.contains(Contains::PARAM) => self,
            TypeKind::Param(index) => args.get(*index as usize).copied().unwrap_or(self),
            _ => self.map_children(|child| child.replace_params(args)),
        }
    }
}
