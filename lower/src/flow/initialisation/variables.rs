//! Which variables are tracked, and what reading and assigning them requires.

use silo_ir::{Diagnostic, Span, Symbol, sym};

use super::Walk;
use super::state::{Assigned, Slot, State};
use crate::typed::{
    Accessor, Block, Body, Expr, ExprKind, FuncKind, LocalId, Node, NominalKind, Pattern, PatternKind, Stmt, StmtKind,
    StorageId, StorageKind, Use,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Local(LocalId),
    /// A variable of top-level code, or a field of the instance being made.
    Stored(StorageId),
    /// The part of the instance that `super.init` makes, or all of it if the initialiser delegates.
    Delegated,
}

pub(super) struct Tracked {
    variable: Variable,
    /// As messages call it.
    name: Symbol,
    is_once: bool,
    /// How many loops surround its declaration.
    loop_depth: u32,
    last_assignment: Option<Span>,
    /// One message for a variable is enough.
    is_reported: bool,
}

pub(super) struct Instance {
    local: LocalId,
    /// Its fields, and then any [`Variable::Delegated`].
    parts: Vec<Slot>,
    /// How the delegated part is made.
    delegation: &'static str,
}

impl Walk<'_> {
    fn track(&mut self, variable: Variable, name: Symbol, is_once: bool) -> Slot {
        let tracked =
            Tracked { variable, name, is_once, loop_depth: self.loop_depth, last_assignment: None, is_reported: false };
        let slot = self.tracked.push(tracked);
        self.slots.insert(variable, slot);
        slot
    }

    fn slot(&self, variable: Variable) -> Option<Slot> {
        self.slots.get(&variable).copied()
    }

    /// A nested function may be called before a variable that it captures is declared.
    pub(super) fn track_captures_of_functions(&mut self) {
        let body = self.flow.body;
        let mut functions = Vec::new();
        Node::Block(&body.code[self.code].block).for_each(&mut |node| {
            if let Node::Stmt(Stmt { kind: StmtKind::Function(code), .. }) = node {
                functions.push(*code);
            }
        });
        for id in functions.into_iter().flat_map(|code| self.flow.captures.of(code)) {
            let is_given = body.self_local == Some(id) || body.code[self.code].params.iter().any(|param| param.0 == id);
            if body.locals[id].owner == self.code && !is_given {
                self.track(Variable::Local(id), body.locals[id].name, false);
            }
        }
    }

    pub(super) fn track_instance(&mut self) {
        let (program, body) = (self.flow.program, self.flow.body);
        let (Body::ROOT, Some(func), Some(local)) = (self.code, self.flow.func(), body.self_local) else { return };
        let (FuncKind::Initialiser { is_designated, .. }, Some(owner)) = (func.kind, func.header.owner) else { return };
        let nominal = program.nominal(owner.nominal);
        let delegates = Node::Block(&body.code[Body::ROOT].block)
            .any(|node| matches!(node, Node::Expr(Expr { kind: ExprKind::Delegate { .. }, .. })));
        let sets_fields = is_designated || nominal.kind == NominalKind::Struct && !delegates;
        let mut parts = Vec::new();
        for &id in if sets_fields { &nominal.stored[..] } else { &[] } {
            let field = program.storage(id);
            if field.kind == StorageKind::Stored {
                let slot = self.track(Variable::Stored(id), format!("self.{}", field.header.name).into(), field.is_let);
                self.state.set(slot, if field.has_initial { Assigned::Yes } else { Assigned::No });
                parts.push(slot);
            }
        }
        if !sets_fields || nominal.superclass.is_some() {
            parts.push(self.track(Variable::Delegated, sym!("self"), nominal.kind == NominalKind::Class));
        }
        let delegation = match nominal.kind {
            NominalKind::Class if is_designated => "'super.init' is called",
            NominalKind::Class => "'self.init' is called",
            _ => "'self.init' is called or 'self' is assigned",
        };
        self.instance = Some(Instance { local, parts, delegation });
    }

    pub(super) fn declare(&mut self, pattern: &Pattern, has_value: bool) {
        let (variable, name, is_let, is_computed) = match pattern.kind {
            PatternKind::Local(id) => {
                let local = &self.flow.body.locals[id];
                let is_computed = local.accessors.iter().any(|pair| pair.0 == Accessor::Get);
                (Variable::Local(id), local.name, !local.is_mutable, is_computed)
            }
            PatternKind::Global(id) => {
                let global = self.flow.program.storage(id);
                (Variable::Stored(id), global.header.name, global.is_let, global.kind == StorageKind::Computed)
            }
            _ => {
                return Node::Pattern(pattern).for_each_child(|child| {
                    if let Node::Pattern(inner) = child {
                        self.declare(inner, has_value);
                    }
                });
            }
        };
        if !has_value && !is_computed && !pattern.ty.is_unit() {
            self.track(variable, name, is_let);
        } else if let Some(slot) = self.slot(variable) {
            self.state.set(slot, Assigned::Yes);
        }
    }

    /// An expression that goes straight on to the next.
    pub(super) fn access(&mut self, expr: &Expr) {
        let flow = self.flow;
        match &expr.kind {
            ExprKind::Assign { target, value } => {
                self.expression(value);
                self.assign(target);
            }
            ExprKind::Delegate { callee, .. } => {
                callee.args.iter().for_each(|arg| self.expression(arg));
                self.delegate(expr.span);
            }
            ExprKind::TypeOf(operand) if self.is_instance(operand) => {}
            ExprKind::Local(local) => {
                self.require_local(*local, expr.span);
                let accessors = flow.body.locals[*local].accessors.iter();
                accessors
                    .flat_map(|pair| flow.captures.of(pair.1))
                    .for_each(|local| self.require_local(local, expr.span));
            }
            ExprKind::Storage(access) if let Some(slot) = self.stored_slot(access) => self.require(slot, expr.span),
            ExprKind::Closure { code, .. } | ExprKind::CallNested { code, .. } => {
                self.operands(expr);
                flow.captures.of(*code).for_each(|local| self.require_local(local, expr.span));
            }
            _ => self.operands(expr),
        }
    }

    fn is_instance(&self, expr: &Expr) -> bool {
        matches!((&expr.unconverted().kind, &self.instance), (ExprKind::Local(local), Some(instance)) if *local == instance.local)
    }

    fn stored_slot(&self, access: &Use<StorageId>) -> Option<Slot> {
        self.slot(Variable::Stored(access.id))
            .filter(|_| access.receiver.as_ref().is_none_or(|base| self.is_instance(base)))
    }

    fn local_slots(&self, local: LocalId) -> Vec<Slot> {
        match &self.instance {
            Some(instance) if instance.local == local => instance.parts.clone(),
            _ => self.slot(Variable::Local(local)).into_iter().collect(),
        }
    }

    /// The slots of the variables outside `block` that it uses.
    pub(super) fn slots_used_in(&self, block: &Block) -> Vec<Slot> {
        let body = self.flow.body;
        let used = self.flow.captures.used_in(body, Node::Block(block)).into_iter();
        let outer =
            used.filter(|&local| body.self_local == Some(local) || !block.span.contains(body.locals[local].span));
        outer.flat_map(|local| self.local_slots(local)).collect()
    }

    fn report_once(&mut self, slot: Slot, span: Span, message: String) {
        if !std::mem::replace(&mut self.tracked[slot].is_reported, true) {
            self.report(span, message);
        }
    }

    pub(super) fn require(&mut self, slot: Slot, span: Span) {
        if self.state.lacks(slot) {
            self.report_once(slot, span, format!("'{}' is used before being initialized", self.tracked[slot].name));
        }
    }

    fn require_local(&mut self, local: LocalId, span: Span) {
        if self.instance.as_ref().is_some_and(|instance| instance.local == local) {
            self.require_parts(span, "'self' is used", |_| true);
        } else if let Some(slot) = self.slot(Variable::Local(local)) {
            self.require(slot, span);
        }
    }

    pub(super) fn require_finished_instance(&mut self, span: Span) {
        self.require_parts(span, "the initializer returns", |_| true);
    }

    /// Reports that `event` happens while one of the `wanted` parts of the instance is unset.
    fn require_parts(&mut self, span: Span, event: &str, wanted: impl Fn(Variable) -> bool) {
        let Some(instance) = &self.instance else { return };
        let lacking = |&&slot: &&Slot| self.state.lacks(slot) && wanted(self.tracked[slot].variable);
        let Some(&slot) = instance.parts.iter().find(lacking) else { return };
        let message = match self.tracked[slot] {
            Tracked { variable: Variable::Delegated, .. } => format!("{event} before {}", instance.delegation),
            Tracked { name, .. } => format!("{event} before '{name}' is initialized"),
        };
        self.report_once(slot, span, message);
    }

    fn delegate(&mut self, span: Span) {
        self.require_parts(span, "'super.init' is called", |variable| variable != Variable::Delegated);
        match self.slot(Variable::Delegated) {
            Some(slot) => self.initialise(slot, span),
            None => self.report(span, "an initializer can only be delegated to from the body of another".to_owned()),
        }
    }

    fn assign(&mut self, target: &Expr) {
        let span = target.span;
        match &target.kind {
            ExprKind::Tuple(targets) => targets.iter().for_each(|target| self.assign(target)),
            ExprKind::Local(local) if self.is_instance(target) => {
                self.local_slots(*local).into_iter().for_each(|slot| self.state.set(slot, Assigned::Yes));
            }
            ExprKind::Local(id) => match self.slot(Variable::Local(*id)) {
                Some(slot) => self.initialise(slot, span),
                None if self.late_constants.contains(*id) => {
                    self.report_constant(self.flow.body.locals[*id].name, span)
                }
                None => self.expression(target),
            },
            ExprKind::Storage(access) => match (self.stored_slot(access), self.flow.program.storage(access.id)) {
                (Some(slot), _) => self.initialise(slot, span),
                (None, storage) if storage.is_let => self.report_constant(storage.header.name, span),
                (None, _) => self.expression(target),
            },
            ExprKind::Element(tuple, _) if self.is_unset(tuple) => {
                self.errors.push(Diagnostic::unsupported(span, "initializing a tuple one element at a time"));
                self.assign(tuple);
            }
            _ => self.expression(target),
        }
    }

    fn is_unset(&self, place: &Expr) -> bool {
        let slot = match &place.kind {
            ExprKind::Local(local) => self.slot(Variable::Local(*local)),
            ExprKind::Storage(access) => self.stored_slot(access),
            _ => None,
        };
        slot.is_some_and(|slot| self.state.lacks(slot))
    }

    fn report_constant(&mut self, name: Symbol, span: Span) {
        self.report(span, format!("cannot assign to '{name}' here: it is a 'let' constant"));
    }

    fn initialise(&mut self, slot: Slot, span: Span) {
        if self.state.is_reachable() {
            self.tracked[slot].last_assignment = Some(span);
        }
        if self.state.get(slot) != Assigned::No {
            self.report_repeated(slot);
        }
        self.state.set(slot, Assigned::Yes);
    }

    fn report_repeated(&mut self, slot: Slot) {
        if let Tracked { is_once: true, last_assignment: Some(span), name, .. } = self.tracked[slot] {
            self.report_once(slot, span, format!("'{name}' may only be initialized once"));
        }
    }

    /// At the end of a round of a loop that was entered in the state `before`.
    pub(super) fn check_back_edge(&mut self, before: &State) {
        for slot in self.tracked.keys() {
            let is_outside = self.tracked[slot].loop_depth <= self.loop_depth;
            if is_outside && before.get(slot) == Assigned::No && self.state.get(slot) != Assigned::No {
                self.report_repeated(slot);
            }
        }
    }
}
