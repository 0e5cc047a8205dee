//! What all the functions of a module share while they are emitted.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, FunctionAttributes, Span, Strength, Symbol, Type, TypeKind, TypeList, sym};

use super::declared::Declared;
use super::entity::{Callable, Entity};
use super::usage::Usage;
use crate::check::is_operator;
use crate::typed::{
    Accessor, Body, BodyId, Expr, ExprKind, FuncId, FuncKind, Header, Member, NominalKind, Owner, Program, StmtKind,
    Storage, StorageId, StorageKind,
};

pub(super) struct Context<'a> {
    pub program: &'a dyn Program,
    pub declared: Declared<'a>,
    /// The user's initial values and observers, which other functions look into.
    checked: FxHashMap<BodyId, Body>,
    /// The user's other bodies, each of which is freed once it has been emitted.
    unemitted: Mutex<FxHashMap<BodyId, Body>>,
    /// The name and the type of each callable that has been called.
    references: RwLock<FxHashMap<Callable, (Symbol, Type)>>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a dyn Program, mut bodies: FxHashMap<BodyId, Body>) -> Self {
        let is_shared =
            |id: &BodyId, _: &mut Body| matches!(id, BodyId::Initial(_) | BodyId::Accessor(_, Accessor::DidSet));
        let checked = bodies.extract_if(is_shared).collect();
        Self {
            program,
            declared: Declared::new(program),
            checked,
            unemitted: bodies.into(),
            references: RwLock::default(),
        }
    }

    /// Gives a body to the one function that stands for it.
    pub fn body(&self, id: BodyId) -> Result<Cow<'_, Body>, Vec<Diagnostic>> {
        let own = self.unemitted.lock().unwrap_or_else(PoisonError::into_inner).remove(&id);
        match own.map(Cow::Owned).or(self.checked.get(&id).map(Cow::Borrowed)) {
            Some(body) => Ok(body),
            None => self.program.body(id).map(Cow::Owned),
        }
    }

    /// The name and the type of an entity's function.
    pub fn reference(&self, entity: &Entity) -> (Symbol, Type) {
        let work_out = || (self.name(entity), self.type_of(entity));
        let Entity::Callable(callable) = *entity else { return work_out() };
        let known = self.references.read().unwrap_or_else(PoisonError::into_inner).get(&callable).copied();
        known.unwrap_or_else(|| {
            let reference = work_out();
            self.references.write().unwrap_or_else(PoisonError::into_inner).insert(callable, reference);
            reference
        })
    }

    pub fn header(&self, member: Member) -> &'a Header {
        match member {
            Member::Func(id) => &self.program.func(id).header,
            Member::Storage(id) => &self.program.storage(id).header,
        }
    }

    pub fn attributes(&self, callable: Callable) -> FunctionAttributes {
        let Callable::Accessor(id, accessor) = callable else { return self.header(callable.member()).attributes };
        let storage = self.program.storage(id);
        let own = storage.accessors.iter().zip(&storage.accessor_attributes).find(|(written, _)| **written == accessor);
        storage.header.attributes | own.map_or(FunctionAttributes::empty(), |(_, &attributes)| attributes)
    }

    pub fn owner_kind(&self, header: &Header) -> Option<NominalKind> {
        header.owner.map(|owner| self.program.nominal(owner.nominal).kind)
    }

    /// The owner of a member that takes `self`. A static member of a struct or an enum does without, and so does an
    /// operator, whose type is never dynamic.
    pub fn self_owner(&self, header: &Header) -> Option<Owner> {
        let is_value_type = || matches!(self.owner_kind(header), Some(NominalKind::Struct | NominalKind::Enum));
        header.owner.filter(|owner| !(owner.is_static && (is_operator(header.name) || is_value_type())))
    }

    pub fn is_designated(&self, id: FuncId) -> bool {
        matches!(self.program.func(id).kind, FuncKind::Initialiser { is_designated: true, .. })
    }

    pub fn is_in_library(&self, span: Span) -> bool {
        self.program.sources().file(span.file).name.as_str().starts_with(silo_ir::Location::LIBRARY_PREFIX)
    }

    /// Whether the storage has a `didSet` that needs the old value. One that does not lets it change in place.
    pub fn observes_old_value(&self, id: StorageId) -> bool {
        self.program.storage(id).accessors.contains(&Accessor::DidSet)
            && self.checked.get(&BodyId::Accessor(id, Accessor::DidSet)).is_none_or(|body| {
                let is_needed = |&(old, _): &_| {
                    body.locals[old].name != sym!("oldValue") || Usage::new(self, body).is_mentioned(old)
                };
                body.code[Body::ROOT].params.first().is_some_and(is_needed)
            })
    }

    /// The initial value of a variable that the user wrote, if it is a literal that costs nothing to repeat.
    pub fn constant(&self, id: StorageId) -> Option<&Expr> {
        let [statement] = &self.checked.get(&BodyId::Initial(id))?.code[Body::ROOT].block.statements[..] else {
            return None;
        };
        let StmtKind::Return(Some(value)) = &statement.kind else { return None };
        let is_literal =
            matches!(value.kind, ExprKind::Integer(_) | ExprKind::Float(_) | ExprKind::Case { payload: None, .. });
        (is_literal && value.ty.is_concrete()).then_some(value)
    }

    /// The generic arguments of a superclass's member, as the member that overrides it sees them.
    pub fn inherited_arguments(&self, member: &Header, inherited: &Header) -> TypeList {
        let (own, base) = member.owner.zip(inherited.owner).expect("only the members of classes override");
        let superclass = |class: &Type| {
            let (name, args) = class.as_nominal()?;
            Some(self.program.substitute(self.program.nominal(name).superclass?, args))
        };
        let mut ancestors = std::iter::successors(Some(own.self_type), superclass).filter_map(Type::as_nominal);
        let outer = ancestors.find(|(name, _)| *name == base.nominal).map_or(&[][..], |(_, args)| args);
        let own = (own.generic_count..).map(Type::param);
        outer.iter().copied().chain(own).take(inherited.generics.names.len()).collect()
    }

    /// The position of a stored instance property among its type's own.
    pub fn field_index(&self, nominal: Symbol, id: StorageId) -> u32 {
        let index = self.program.nominal(nominal).stored.iter().position(|&field| field == id);
        index.expect("a stored property is one of its owner's") as u32
    }
}

/// What memory holds for a variable of type `ty`.
pub(super) fn reference_type(ty: Type, strength: Option<Strength>) -> Type {
    strength.map_or(ty, |strength| Type::new(TypeKind::Reference { strength, referent: ty }))
}

/// What memory holds for a stored or lazy variable.
pub(super) fn stored_type(storage: &Storage) -> Type {
    let ty = reference_type(storage.header.result, storage.strength);
    if storage.kind == StorageKind::Lazy { Type::optional(ty) } else { ty }
}

pub(super) fn has_observers(storage: &Storage) -> bool {
    storage.accessors.iter().any(|accessor| matches!(accessor, Accessor::WillSet | Accessor::DidSet))
}

/// The substitutions that pass a function's first `count` generic parameters on unchanged.
pub(super) fn identity(count: usize) -> TypeList {
    (0..count as u32).map(Type::param).collect()
}
