//! Local variables. One that never changes is a value, one that an escaping closure may change lives in a box, and
//! any other lives in the frame.

use rustc_hash::FxHashMap;
use silo_ir::{Instruction, LoadQualifier, StoreQualifier, Type, Value};
use smallvec::SmallVec;

use super::cleanup::{Cleanup, CleanupId, Managed};
use super::context::reference_type;
use super::emitter::Emitter;
use super::flags::Late;
use super::moves::Moves;
use super::place::{Memory, Place};
use super::usage::{Capture, Usage};
use crate::typed::{Accessor, Block, Body, CodeId, Expr, ExprKind, Local, LocalId, Node, StorageId};

#[derive(Clone)]
pub(super) enum Variable {
    Value(Managed),
    Memory { address: Value, boxed: Option<Value>, cleanup: Option<CleanupId> },
}

/// The written code that a function stands for.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub body: &'a Body,
    pub usage: &'a Usage,
    pub code: CodeId,
    /// The name of the function for the body's own code.
    pub root: silo_ir::Symbol,
}

/// What is declared without a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum LateName {
    Local(LocalId),
    Global(StorageId),
}

#[derive(Default)]
pub(super) struct Variables<'a> {
    pub source: Option<Source<'a>>,
    pub bound: FxHashMap<LocalId, Variable>,
    pub late: FxHashMap<LateName, Late>,
    pub in_defer: bool,
    pub moves: Moves<'a>,
    /// The locals that may change while the current statement's expression is evaluated.
    changing: Option<SmallVec<[LocalId; 4]>>,
}

impl<'a> Emitter<'a> {
    pub fn source(&self) -> Source<'a> {
        self.variables.source.expect("only written code has locals")
    }

    pub fn local(&self, id: LocalId) -> &'a Local {
        &self.source().body.locals[id]
    }

    /// What memory, or a closure, holds for a local.
    pub fn held_type(&mut self, id: LocalId) -> Type {
        let local = self.local(id);
        self.ty(reference_type(local.ty, local.strength))
    }

    /// Whether the expression is the `self` of the member that is being emitted.
    pub fn is_self(&self, expression: &Expr) -> bool {
        let receiver = self.variables.source.and_then(|source| source.body.self_local);
        matches!(expression.kind, ExprKind::Local(local) if Some(local) == receiver)
    }

    /// Declares a local until the scope ends. An address becomes the variable itself.
    pub fn declare(&mut self, id: LocalId, value: Managed) {
        if self.type_of(value.value).is_address() {
            let ty = self.held_type(id).address();
            let address = self.retype(value, ty).value;
            self.variables.bound.insert(id, Variable::Memory { address, boxed: None, cleanup: None });
            return;
        }
        let local = self.local(id);
        let value = self.retype(value, local.ty);
        let value = self.hold(value, local.strength);
        let variable = match self.source().usage.capture(id) {
            // A temporary gets a new cleanup, so that variables die in the reverse order of their declarations.
            Capture::Value => Variable::Value(self.keep_whole(value)),
            Capture::Address => {
                let (address, cleanup) = self.materialise(value);
                Variable::Memory { address, boxed: None, cleanup }
            }
            Capture::Box => {
                let (boxed, address) = self.new_box(self.type_of(value.value));
                self.store(value, address, StoreQualifier::Init);
                self.manage(boxed);
                Variable::Memory { address, boxed: Some(boxed), cleanup: None }
            }
        };
        self.variables.bound.insert(id, variable);
    }

    /// Declares a local that is assigned later, perhaps by its `fields`. Gives the cleanup that destroys it.
    pub fn declare_late(&mut self, id: LocalId, fields: Option<usize>) -> CleanupId {
        let ty = self.held_type(id);
        let (boxed, address) = match self.source().usage.capture(id) {
            Capture::Box => {
                let (boxed, address) = self.new_box(ty);
                (Some(boxed), address)
            }
            Capture::Value | Capture::Address => (None, self.stack_slot(ty)),
        };
        let parts = self.parts(address, fields, false);
        self.variables.late.insert(LateName::Local(id), Late { root: address, parts: parts.clone() });
        self.variables.bound.insert(id, Variable::Memory { address, boxed, cleanup: None });
        self.defer(Cleanup::Partial(parts, boxed))
    }

    /// An uninitialised box, and the address of its content.
    pub fn new_box(&mut self, content: Type) -> (Value, Value) {
        let value = self.add(Instruction::AllocBox { ty: content.boxed() });
        (value, self.add(Instruction::ProjectBox { value }))
    }

    pub fn variable(&mut self, id: LocalId) -> Variable {
        self.variables.bound.get(&id).cloned().unwrap_or_else(|| {
            self.error(format!("'{}' is used before it is declared", self.local(id).name));
            let ty = self.held_type(id);
            let (address, boxed) = (self.undef(ty.address()).value, self.undef(ty.boxed()).value);
            Variable::Memory { address, boxed: Some(boxed), cleanup: None }
        })
    }

    pub fn local_place(&mut self, id: LocalId) -> Place {
        let (local, Source { body, code, .. }) = (self.local(id), self.source());
        let is_within =
            |accessor| std::iter::successors(Some(code), |&code| body.code[code].parent).any(|code| code == accessor);
        let is_direct =
            |&(accessor, code): &_| matches!(accessor, Accessor::WillSet | Accessor::DidSet) && is_within(code);
        match local.accessors.is_empty() || local.accessors.iter().any(is_direct) {
            true => self.stored_local(id),
            false => Place::Computed(id),
        }
    }

    /// A local's own value or memory, without its observers.
    pub fn stored_local(&mut self, id: LocalId) -> Place {
        let place = match self.variable(id) {
            Variable::Value(value) => Place::Value(value.value.into()),
            Variable::Memory { address, .. } if self.source().usage.is_private(id) => {
                Place::Address(address, Memory::Private)
            }
            Variable::Memory { address, boxed: None, .. } => Place::Address(address, Memory::Unchecked),
            Variable::Memory { address, .. } => Place::Address(address, self.shared_memory()),
        };
        place.with_strength(self.local(id).strength)
    }

    /// Moves the value out of a local that is never used again, and whose scope is about to end.
    pub fn move_out(&mut self, id: LocalId) -> Option<Managed> {
        let local = self.local(id);
        if local.strength.is_some() || !local.accessors.is_empty() {
            return None;
        }
        match self.variable(id) {
            Variable::Value(value) => Some(value),
            Variable::Memory { address, cleanup, .. } => {
                self.cancel(cleanup?);
                Some(self.load_managed(address, LoadQualifier::Take))
            }
        }
    }

    /// Takes the parameters that each branch of an `if` or a `switch` must own, given its first branch.
    pub fn fork_parameters(&mut self, first: &Block) -> Vec<(LocalId, Value)> {
        let forks = self.variables.moves.forks.clone().into_iter().filter(|&(block, _)| std::ptr::eq(block, first));
        let take = |(_, local)| {
            let owned = self.move_out(local)?;
            let value = self.take(owned);
            self.variables.bound.insert(local, Variable::Value(value.into()));
            Some((local, value))
        };
        forks.filter_map(take).collect()
    }

    /// Gives the current scope the parameters that were taken for it.
    pub fn own_parameters(&mut self, parameters: &[(LocalId, Value)]) {
        for &(local, value) in parameters {
            let value = self.manage(value);
            self.declare(local, value);
        }
    }

    /// A parameter itself, if this mention is the last that needs it.
    pub fn last_use(&mut self, mention: &Expr) -> Option<Managed> {
        let ExprKind::Local(id) = mention.kind else { return None };
        self.variables.moves.last_uses.iter().any(|&last| std::ptr::eq(last, mention)).then(|| self.move_out(id))?
    }

    /// Runs `emit` for the whole expression of a statement, so that it can tell which variables are steady.
    pub fn whole<T>(&mut self, expression: &'a Expr, emit: impl FnOnce(&mut Self) -> T) -> T {
        let mut changing = SmallVec::new();
        let mut note = |node: Node<'_>| {
            self.context.for_each_changed(node, &mut |local| {
                if !changing.contains(&local) {
                    changing.push(local);
                }
            });
        };
        match &expression.kind {
            // A lone target changes only after all else has been evaluated.
            ExprKind::Assign { target, .. } if !matches!(target.kind, ExprKind::Tuple(_)) => {
                Node::Expr(expression).for_each_child(|child| child.for_each(&mut note));
            }
            _ => Node::Expr(expression).for_each(&mut note),
        }
        let outer = self.variables.changing.replace(changing);
        let result = emit(self);
        self.variables.changing = outer;
        result
    }

    /// Whether the expression is a variable, or a stored part of one, that nothing can change before the statement's
    /// expression ends. It can be lent to a call instead of being copied.
    pub fn is_steady(&self, expression: &Expr) -> bool {
        match &expression.kind {
            ExprKind::Local(id) => {
                self.source().usage.is_private(*id)
                    && self.local(*id).accessors.is_empty()
                    && self.variables.changing.as_ref().is_some_and(|changing| !changing.contains(id))
            }
            ExprKind::Element(whole, _) => self.is_steady(whole),
            ExprKind::Storage(usage) => {
                self.is_struct_field(usage) && usage.receiver.as_ref().is_some_and(|whole| self.is_steady(whole))
            }
            _ => false,
        }
    }
}
