//! Evaluates an expression as a place: its receivers and indices, without yet accessing it.

use std::rc::Rc;

use silo_ir::{FunctionAttributes, Global, Instruction, Strength, Type, TypeList, Value};

use super::call::opening;
use super::cleanup::Managed;
use super::context::{has_observers, stored_type};
use super::emitter::Emitter;
use super::entity::{Callable, Entity, Opening};
use crate::typed::{
    Accessor, Body, BodyId, Dispatch, Expr, ExprKind, FuncKind, LocalId, Member, NominalKind, StorageId, StorageKind,
    Use,
};

#[derive(Clone)]
pub(super) enum Place {
    /// Cannot be changed.
    Value(Managed),
    Address(Value, Memory),
    /// A field of a struct or an element of a tuple.
    Field(Rc<Place>, u32),
    /// `place!`.
    Force(Rc<Place>),
    /// The strong view of a weak or unowned reference.
    Reference(Rc<Place>, Strength),
    Accessors(Rc<Accessors>),
    /// A local variable with accessors or observers.
    Computed(LocalId),
}

/// Who else may reach some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory {
    /// Nothing that this function calls.
    Private,
    /// Anything, but it never changes.
    Constant,
    /// Anything, so each access is checked at run time.
    Checked,
    Unchecked,
}

/// A property or a subscript that is reached by calls.
#[derive(Clone)]
pub(super) struct Accessors {
    pub id: StorageId,
    pub substitutions: TypeList,
    pub dispatch: Dispatch,
    pub opening: Option<Opening>,
    pub receiver: Option<Place>,
    pub indices: Vec<Managed>,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// It is read at once, with no code in between, so the references that lead to it need no copies.
    Glance,
    Read,
    Change,
}

impl Place {
    pub fn with_strength(self, strength: Option<Strength>) -> Self {
        match strength {
            Some(strength) => Self::Reference(self.into(), strength),
            None => self,
        }
    }

    /// The memory that the place is a part of, if only projections lead to it.
    pub fn memory(&self) -> Option<Memory> {
        match self {
            Self::Address(_, memory) => Some(*memory),
            Self::Field(whole, _) => whole.memory(),
            _ => None,
        }
    }
}

pub(super) fn is_place(expression: &Expr) -> bool {
    use ExprKind::*;
    match &expression.kind {
        Local(_) | Storage(_) => true,
        Element(inner, _) | Force(inner) | Bind(inner) => is_place(inner),
        _ => false,
    }
}

impl<'a> Emitter<'a> {
    pub fn place(&mut self, expression: &'a Expr, intent: Intent) -> Place {
        self.at(expression.span, |emitter| match &expression.kind {
            ExprKind::Local(id) => emitter.local_place(*id),
            ExprKind::Storage(usage) if emitter.is_got_at_once(usage, intent) => {
                Place::Value(emitter.confined(|emitter| {
                    let place = emitter.storage_use(usage, expression.ty, intent);
                    emitter.read(&place)
                }))
            }
            ExprKind::Storage(usage) => emitter.storage_use(usage, expression.ty, intent),
            ExprKind::Inout(inner) | ExprKind::Open(inner) => emitter.place(inner, intent),
            ExprKind::Element(whole, index) => Place::Field(emitter.place(whole, intent).into(), *index),
            ExprKind::Force(optional) if is_place(optional) => Place::Force(emitter.place(optional, intent).into()),
            ExprKind::Bind(optional) if is_place(optional) => emitter.bound_place(optional, intent),
            _ => Place::Value(emitter.expression(expression).value.into()),
        })
    }

    /// Whether a member is read before the rest of its chain is evaluated, so that its receiver can die. Swift puts
    /// off the getter of a settable one until the chain's indices are known.
    fn is_got_at_once(&self, usage: &Use<StorageId>, intent: Intent) -> bool {
        let is_due = intent == Intent::Glance || !self.context.program.storage(usage.id).is_settable;
        is_due && self.gives_temporary(usage)
    }

    /// A field or an element of a variable is only lent.
    fn gives_temporary(&self, usage: &Use<StorageId>) -> bool {
        let storage = self.context.program.storage(usage.id);
        let is_getter = storage.kind == StorageKind::Computed && !storage.header.is_builtin;
        if !(self.is_struct_field(usage) || is_getter && self.is_inert_getter(usage.id)) {
            return is_getter;
        }
        usage.receiver.as_ref().is_some_and(|whole| match &whole.kind {
            ExprKind::Storage(whole) => self.gives_temporary(whole),
            _ => !is_place(whole),
        })
    }

    /// `place?`, which is accessed at once, since `nil` skips the rest of the chain.
    fn bound_place(&mut self, optional: &'a Expr, intent: Intent) -> Place {
        if intent != Intent::Change {
            let optional = self.receiver_value(optional, intent);
            return Place::Value(self.bind(optional).value.into());
        }
        let optional = self.place(optional, intent);
        let address = self.modify(&optional);
        let is_some = self.holds_case(address, super::emitter::SOME);
        self.continue_if(is_some, self.targets.chain());
        Place::Address(self.wrapped_address(address), Memory::Private)
    }

    /// The value of a receiver that the access does not change.
    fn receiver_value(&mut self, receiver: &'a Expr, intent: Intent) -> Managed {
        if intent != Intent::Glance {
            return self.operand(receiver).value.into();
        }
        let place = self.place(receiver, intent);
        self.lend(&place).value.into()
    }

    /// Whether this reads a struct's stored property straight from its memory.
    pub fn is_struct_field(&self, usage: &Use<StorageId>) -> bool {
        let storage = self.context.program.storage(usage.id);
        storage.kind == StorageKind::Stored
            && storage.header.owner.is_some_and(|owner| !owner.is_static)
            && self.context.owner_kind(&storage.header) == Some(NominalKind::Struct)
    }

    /// Whether the access bypasses observers and overrides, as it does in the variable's own observers and in its
    /// owner's initialisers and `deinit`.
    pub fn is_direct(&self, usage: &Use<StorageId>) -> bool {
        let (Some(source), storage) = (self.variables.source, self.context.program.storage(usage.id)) else {
            return false;
        };
        let is_own = |receiver: &Expr| self.is_self(receiver) || receiver.ty.instance().is_some();
        if source.code != Body::ROOT || !usage.receiver.as_ref().is_none_or(is_own) {
            return false;
        }
        match source.body.id {
            BodyId::Accessor(id, Accessor::WillSet | Accessor::DidSet) => id == usage.id,
            BodyId::Func(id) if storage.kind == StorageKind::Stored && !self.variables.in_defer => {
                let func = self.context.program.func(id);
                let owners = func.header.owner.zip(storage.header.owner);
                func.kind != FuncKind::Function
                    && owners.is_some_and(|(own, its)| own.nominal == its.nominal && !its.is_static)
            }
            _ => false,
        }
    }

    fn storage_use(&mut self, usage: &'a Use<StorageId>, ty: Type, intent: Intent) -> Place {
        let storage = self.context.program.storage(usage.id);
        if storage.header.is_builtin {
            return Place::Address(self.builtin_subscript(usage, ty), Memory::Unchecked);
        }
        let (is_direct, dispatch) = (self.is_direct(usage), self.dispatch(&storage.header, usage));
        let is_observed = intent == Intent::Change && has_observers(storage);
        let is_stored = matches!(storage.kind, StorageKind::Stored | StorageKind::TopLevel);
        let is_memory = is_stored && (is_direct || dispatch == Dispatch::Direct && !is_observed);
        let is_simple = |index: &Expr| match index.kind {
            ExprKind::Local(id) => self.local(id).accessors.is_empty(),
            _ => matches!(index.kind, ExprKind::Integer(_)),
        };
        let receiver_intent = match intent {
            _ if storage.getter_mutates => Intent::Change,
            Intent::Change if !storage.setter_mutates => Intent::Read,
            Intent::Glance if !(is_memory || self.is_inert_getter(usage.id) && usage.args.iter().all(is_simple)) => {
                Intent::Read
            }
            _ => intent,
        };
        let receiver = usage.receiver.as_ref().and_then(|receiver| {
            let is_static = storage.header.owner.is_some_and(|owner| owner.is_static);
            if is_static && (is_memory || self.context.self_owner(&storage.header).is_none()) {
                self.evaluate_unused(receiver);
                return None;
            }
            Some(match self.context.owner_kind(&storage.header) {
                Some(NominalKind::Class) => Place::Value(self.receiver_value(receiver, receiver_intent)),
                _ => self.place(receiver, receiver_intent),
            })
        });
        let substitutions = self.types(&usage.substitutions);
        if is_memory {
            return self.stored_place(usage.id, &substitutions, receiver);
        }
        let indices = self.indices(usage, &substitutions);
        let ty = self.ty(ty);
        let opening = opening(usage.args.iter().chain(&usage.receiver), ty);
        let accessors = Accessors { id: usage.id, substitutions, dispatch, opening, receiver, indices, ty };
        if is_direct { self.overridden_place(accessors) } else { Place::Accessors(accessors.into()) }
    }

    /// Whether a getter is one of the library's smallest, which run none of the user's code.
    pub fn is_inert_getter(&self, id: StorageId) -> bool {
        let header = &self.context.program.storage(id).header;
        let is_small =
            self.context.attributes(Callable::Accessor(id, Accessor::Get)).contains(FunctionAttributes::TRANSPARENT);
        is_small
            && self.context.owner_kind(header) == Some(NominalKind::Struct)
            && self.context.is_in_library(header.span)
    }

    /// The superclass's property that observers wrap.
    pub fn overridden_place(&mut self, own: Accessors) -> Place {
        let header = &self.context.program.storage(own.id).header;
        let Some(Member::Storage(id)) = header.overrides else { return Place::Accessors(own.into()) };
        let inherited = &self.context.program.storage(id).header;
        let arguments = self.context.inherited_arguments(header, inherited);
        let substitutions: TypeList = arguments.iter().map(|&ty| self.substitute(ty, &own.substitutions)).collect();
        let receiver = own.receiver.as_ref().zip(inherited.owner).map(|(receiver, owner)| {
            let class = self.substitute(owner.self_type, &substitutions);
            let value = self.read(receiver);
            Place::Value(self.convert(value, if owner.is_static { class.metatype() } else { class }).value.into())
        });
        Place::Accessors(Accessors { id, substitutions, dispatch: Dispatch::Direct, receiver, ..own }.into())
    }

    /// The memory of a stored or lazy variable.
    pub fn stored_place(&mut self, id: StorageId, substitutions: &[Type], receiver: Option<Place>) -> Place {
        let storage = self.context.program.storage(id);
        let memory = if storage.is_let { Memory::Constant } else { self.shared_memory() };
        let place = match storage.header.owner.filter(|owner| !owner.is_static).zip(receiver) {
            Some((owner, whole)) => {
                let field = self.context.field_index(owner.nominal, id);
                if self.context.owner_kind(&storage.header) == Some(NominalKind::Class) {
                    let (object, class) = (self.read(&whole), self.substitute(owner.self_type, substitutions));
                    let object = self.convert(object, class);
                    Place::Address(self.field_address(object.value, field), memory)
                } else {
                    Place::Field(whole.into(), field)
                }
            }
            None => match self.context.constant(id).filter(|_| storage.is_let) {
                Some(constant) => Place::Value(self.expression(constant)),
                None => {
                    if storage.kind == StorageKind::Stored {
                        let once = self.function_ref(Entity::Once(storage.declared_together[0]));
                        self.apply(once, substitutions.into(), &[], false);
                    }
                    Place::Address(self.global_address(id), memory)
                }
            },
        };
        place.with_strength(storage.strength.filter(|_| storage.kind != StorageKind::Lazy))
    }

    pub fn global_address(&mut self, id: StorageId) -> Value {
        let storage = self.context.program.storage(id);
        let global = Global::zeroed(self.ty(stored_type(storage)), storage.is_let);
        self.global(storage.header.symbol, global)
    }

    pub fn global(&mut self, name: silo_ir::Symbol, global: Global) -> Value {
        let address = self.add(Instruction::GlobalAddr { name, ty: global.ty });
        self.output.globals.push((name, global));
        address
    }

    /// The library keeps its accesses exclusive without checks.
    pub fn shared_memory(&self) -> Memory {
        if self.is_in_library() { Memory::Unchecked } else { Memory::Checked }
    }

    /// The address of a field, given an instance or the address of a struct or a tuple.
    pub fn field_address(&mut self, whole: Value, field: u32) -> Value {
        let instruction = match self.type_of(whole).pointee() {
            None => Instruction::RefElementAddr { object: self.borrow(whole), field },
            Some(ty) if ty.as_tuple().is_some() => Instruction::TupleElementAddr { address: whole, field },
            Some(_) => Instruction::StructElementAddr { address: whole, field },
        };
        self.add(instruction)
    }
}
