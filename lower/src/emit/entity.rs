//! The functions that a module may hold, and their names.

use std::sync::Arc;

use silo_ir::{FunctionType, Generics, Symbol, Type, TypeList};

use super::context::Context;
use crate::typed::{Accessor, BodyId, Dispatch, FuncId, Member, StorageId};

/// The library functions that instantiation calls by name when it expands a `dynamic_cast`, each with the type that
/// it casts to.
pub(super) const LIBRARY_CASTS: [(&str, &str); 4] = [
    ("Array", "_arrayCast"),
    ("Dictionary", "_dictionaryCast"),
    ("Set", "_setCast"),
    ("AnyHashable", "_castToAnyHashable"),
];

/// What a call may name, and so what a vtable or a witness table may list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Callable {
    /// For an initialiser of a class, the entry point that allocates.
    Func(FuncId),
    Accessor(StorageId, Accessor),
}

/// A callable, and how one call finds it.
#[derive(Clone)]
pub(super) struct Callee {
    pub callable: Callable,
    pub substitutions: TypeList,
    pub dispatch: Dispatch,
    pub opening: Option<Opening>,
}

/// One argument of a call is an existential, whose dynamic type the substitutions mention.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    pub position: usize,
    /// What the call gives, which does not mention that type.
    pub result: Type,
}

/// A thunk that calls a function on the payload of an existential.
pub(super) struct Opener {
    pub callee: Opened,
    pub opening: Opening,
    /// The types of the call's arguments.
    pub params: TypeList,
    pub generics: Generics,
}

pub(super) enum Opened {
    Member(Callee),
    Nested { name: Symbol, ty: Type, substitutions: TypeList },
}

impl Opened {
    pub fn substitutions(&self) -> &TypeList {
        match self {
            Self::Member(Callee { substitutions, .. }) | Self::Nested { substitutions, .. } => substitutions,
        }
    }
}

/// One function of the module, with the closures and nested functions in it.
#[derive(Clone)]
pub(super) enum Entity {
    Main,
    Callable(Callable),
    /// The part of a designated initialiser that sets up an instance which is already allocated.
    Initialising(FuncId),
    /// Calls a function that is marked `@_cdecl`, under this name in C.
    Export(FuncId, Symbol),
    Initial(StorageId),
    Default(Member, u32),
    /// Initialises a static or global variable, unless that has been done.
    Once(StorageId),
    /// What `Once` calls the first time.
    Initialise(StorageId),
    /// Meets a requirement for a nominal type.
    Witness(Symbol, Callable),
    /// Calls `implementation`, and has the signature of a member that it overrides.
    Override {
        implementation: Callable,
        overridden: Callable,
    },
    Opener(Arc<Opener>),
    /// Converts a value.
    Converter {
        from: Type,
        to: Type,
        generics: Generics,
    },
    /// Has the function type `to`, and calls the function of type `from` that it captures.
    Adapter {
        from: Type,
        to: Type,
        generics: Generics,
    },
}

impl Callable {
    pub fn member(self) -> Member {
        match self {
            Self::Func(id) => Member::Func(id),
            Self::Accessor(id, _) => Member::Storage(id),
        }
    }

    /// The same entry point of a member that overrides this one, or that meets this requirement.
    pub fn of(self, member: Member) -> Self {
        match (self, member) {
            (_, Member::Func(id)) => Self::Func(id),
            (Self::Accessor(_, accessor), Member::Storage(id)) => Self::Accessor(id, accessor),
            (Self::Func(_), Member::Storage(id)) => Self::Accessor(id, Accessor::Get),
        }
    }
}

impl Entity {
    /// Whether it is a thunk with the generic parameters of the function that asks for it.
    pub fn borrows_generics(&self) -> bool {
        match self {
            Self::Opener(opener) => opener.generics.count > 0,
            Self::Converter { generics, .. } | Self::Adapter { generics, .. } => generics.count > 0,
            _ => false,
        }
    }
}

impl Callee {
    pub fn direct(callable: Callable, substitutions: TypeList) -> Self {
        Self { callable, substitutions, dispatch: Dispatch::Direct, opening: None }
    }
}

pub(super) fn accessor_name(accessor: Accessor) -> &'static str {
    match accessor {
        Accessor::Get => "get",
        Accessor::Set => "set",
        Accessor::Modify => "modify",
        Accessor::WillSet => "willSet",
        Accessor::DidSet => "didSet",
    }
}

impl Context<'_> {
    pub fn entity_of(&self, body: BodyId) -> Entity {
        match body {
            BodyId::Main => Entity::Main,
            BodyId::Func(id) if self.is_designated(id) => Entity::Initialising(id),
            BodyId::Func(id) => Entity::Callable(Callable::Func(id)),
            BodyId::Accessor(id, accessor) => Entity::Callable(Callable::Accessor(id, accessor)),
            BodyId::Initial(id) => Entity::Initial(id),
            BodyId::Default(member, index) => Entity::Default(member, index),
        }
    }

    /// What a vtable lists for a member: the member itself, if it can be called as the one that it overrides is.
    pub fn override_entity(&self, implementation: Callable, overridden: Callable) -> Entity {
        let thunk = Entity::Override { implementation, overridden };
        let without_self = |mut signature: FunctionType| {
            signature.params.pop_if(|receiver| receiver.ty.instance().is_none());
            FunctionType { generics: Generics::default(), ..signature }
        };
        let is_alike = implementation == overridden
            || without_self(self.signature(implementation)) == without_self(self.entity_signature(&thunk));
        if is_alike { Entity::Callable(implementation) } else { thunk }
    }

    /// Also the callable's key in a vtable or a witness table.
    pub fn selector(&self, callable: Callable) -> Symbol {
        let header = self.header(callable.member());
        match callable {
            Callable::Accessor(_, accessor) => format!("{}.{}", header.symbol, accessor_name(accessor)).into(),
            Callable::Func(id) => match self.program.func(id).implementation {
                crate::typed::Implementation::Extern(name) => name,
                _ if LIBRARY_CASTS.iter().any(|(_, cast)| *cast == header.name.as_str())
                    && self.is_in_library(header.span) =>
                {
                    header.name
                }
                _ => header.symbol,
            },
        }
    }

    /// Entities with one name are the same function. A thunk that has its caller's generic parameters is not shared,
    /// so the caller adds its own name.
    pub fn name(&self, entity: &Entity) -> Symbol {
        let symbol = |member| self.header(member).symbol;
        let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        Symbol::from(match entity {
            Entity::Main => return silo_ir::Module::entry_name(),
            Entity::Callable(callable) => return self.selector(*callable),
            Entity::Export(_, name) => return *name,
            Entity::Initialising(id) => format!("{}.initialising", symbol(Member::Func(*id))),
            Entity::Initial(id) => format!("{}.initial", symbol(Member::Storage(*id))),
            Entity::Default(member, index) => format!("{}.default{index}", symbol(*member)),
            Entity::Once(id) => format!("{}.once", symbol(Member::Storage(*id))),
            Entity::Initialise(id) => format!("{}.initialise", symbol(Member::Storage(*id))),
            Entity::Witness(nominal, requirement) => format!("{} for {nominal}", self.selector(*requirement)),
            Entity::Override { implementation, overridden } => {
                format!("{} as {}", self.selector(*implementation), self.selector(*overridden))
            }
            Entity::Opener(opener) => {
                let (name, how) = match &opener.callee {
                    Opened::Member(callee) if callee.dispatch == Dispatch::Class => {
                        (self.selector(callee.callable), "dynamic ")
                    }
                    Opened::Member(callee) => (self.selector(callee.callable), ""),
                    Opened::Nested { name, .. } => (*name, ""),
                };
                let (substitutions, params) = (list(opener.callee.substitutions()), list(&opener.params));
                format!("open {how}{name}<{substitutions}>({params}) -> {}", opener.opening.result)
            }
            Entity::Converter { from, to, .. } => format!("convert {from} to {to}"),
            Entity::Adapter { from, to, .. } => format!("adapt {from} to {to}"),
        })
    }
}
