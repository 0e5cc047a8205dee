//! How a body uses its locals: which of them change, and which code captures them.

use cranelift_entity::SecondaryMap;
use silo_ir::Type;

use super::context::Context;
use crate::typed::{
    Accessor, Body, BodyId, Captures, CodeId, Expr, ExprKind, FuncKind, LocalId, Node, NominalKind, Passing, StmtKind,
};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    struct Facts: u8 {
        const MENTIONED = 1;
        /// It may change after it has its first value.
        const VARIES = 1 << 1;
        const CAPTURED = 1 << 2;
        /// An escaping closure captures it.
        const ESCAPES = 1 << 3;
    }
}

/// How a local is passed to the code that captures it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Capture {
    Value,
    Address,
    Box,
}

#[derive(Clone, Default)]
struct CodeUsage {
    captured: Vec<LocalId>,
    /// Some code calls it, or makes a closure of it.
    is_used: bool,
    closure_type: Option<Type>,
    is_escaping: bool,
}

#[derive(Default)]
pub(super) struct Usage {
    locals: SecondaryMap<LocalId, Facts>,
    code: SecondaryMap<CodeId, CodeUsage>,
    /// Whether the body calls `self.init` or `super.init`.
    pub delegates: bool,
}

impl Usage {
    pub fn new(context: &Context<'_>, body: &Body) -> Self {
        let mut usage = Self::default();
        for code in body.code.values() {
            for &(param, _) in code.params.iter().filter(|(_, passing)| *passing == Passing::Inout) {
                usage.locals[param] |= Facts::VARIES;
            }
            Node::Block(&code.block).for_each(&mut |node| usage.note(context, body, node));
        }
        if let Some(receiver) = body.self_local.filter(|&receiver| body.locals[receiver].is_mutable) {
            usage.locals[receiver].set(Facts::VARIES, !makes_instance(context, body));
        }
        usage.note_captures(body);
        usage
    }

    fn note(&mut self, context: &Context<'_>, body: &Body, node: Node<'_>) {
        context.for_each_changed(node, &mut |local| {
            self.locals[local].set(Facts::VARIES, body.locals[local].is_mutable);
        });
        let Node::Expr(expression) = node else { return };
        match expression.kind {
            ExprKind::Local(id) => {
                self.locals[id] |= Facts::MENTIONED;
                body.locals[id].accessors.iter().for_each(|&(_, accessor)| self.code[accessor].is_used = true);
            }
            ExprKind::CallNested { code: nested, .. } => self.code[nested].is_used = true,
            ExprKind::Closure { code: closure, is_escaping } => {
                let usage = &mut self.code[closure];
                usage.is_used = true;
                (usage.closure_type, usage.is_escaping) = (Some(expression.ty), is_escaping);
            }
            ExprKind::Delegate { .. } => self.delegates = true,
            _ => {}
        }
    }

    fn note_captures(&mut self, body: &Body) {
        let captures = Captures::new(body);
        let has_memory =
            |&local: &LocalId| body.locals[local].accessors.iter().all(|(accessor, _)| *accessor != Accessor::Get);
        for code in body.code.keys() {
            let usage = &mut self.code[code];
            usage.captured = captures.of(code).filter(has_memory).collect();
            let facts = if usage.is_escaping { Facts::CAPTURED | Facts::ESCAPES } else { Facts::CAPTURED };
            usage.captured.iter().for_each(|&local| self.locals[local] |= facts);
        }
    }

    pub fn is_mentioned(&self, local: LocalId) -> bool {
        self.locals[local].contains(Facts::MENTIONED)
    }

    pub fn is_captured(&self, local: LocalId) -> bool {
        self.locals[local].contains(Facts::CAPTURED)
    }

    pub fn is_used(&self, code: CodeId) -> bool {
        self.code[code].is_used
    }

    /// Whether only the code that owns the local can change it.
    pub fn is_private(&self, local: LocalId) -> bool {
        !self.locals[local].contains(Facts::VARIES | Facts::CAPTURED)
    }

    pub fn capture(&self, local: LocalId) -> Capture {
        match self.locals[local] {
            facts if facts.contains(Facts::VARIES | Facts::ESCAPES) => Capture::Box,
            facts if facts.contains(Facts::VARIES) => Capture::Address,
            _ => Capture::Value,
        }
    }

    pub fn captured(&self, code: CodeId) -> impl Iterator<Item = LocalId> {
        self.code[code].captured.iter().copied()
    }

    /// The type of the function value, if the code is a closure.
    pub fn closure_type(&self, code: CodeId) -> Option<Type> {
        self.code[code].closure_type
    }
}

/// Whether the body is a class's initialiser, whose `self` is set only once.
fn makes_instance(context: &Context<'_>, body: &Body) -> bool {
    let BodyId::Func(id) = body.id else { return false };
    let func = context.program.func(id);
    matches!(func.kind, FuncKind::Initialiser { .. }) && context.owner_kind(&func.header) == Some(NominalKind::Class)
}

impl Context<'_> {
    /// Visits the locals that this node itself changes.
    pub fn for_each_changed(&self, node: Node<'_>, visit: &mut impl FnMut(LocalId)) {
        match node {
            Node::Stmt(statement) => {
                if let StmtKind::Yield(place) = &statement.kind {
                    self.for_each_root(place, visit);
                }
            }
            Node::Expr(expression) => match &expression.kind {
                ExprKind::Inout(place) | ExprKind::Assign { target: place, .. } => self.for_each_root(place, visit),
                ExprKind::Storage(storage) if self.program.storage(storage.id).getter_mutates => {
                    self.for_each_root(expression, visit);
                }
                _ => {}
            },
            Node::Block(_) | Node::Pattern(_) => {}
        }
    }

    /// Visits the locals that change when a place does.
    fn for_each_root(&self, place: &Expr, visit: &mut impl FnMut(LocalId)) {
        use ExprKind::*;
        match &place.kind {
            Local(local) => visit(*local),
            Element(inner, _) | Force(inner) | Bind(inner) | Open(inner) | Inout(inner) => {
                self.for_each_root(inner, visit)
            }
            Tuple(elements) => elements.iter().for_each(|element| self.for_each_root(element, visit)),
            Storage(usage) => {
                let storage = self.program.storage(usage.id);
                if let Some(receiver) =
                    usage.receiver.as_ref().filter(|_| storage.getter_mutates || storage.setter_mutates)
                {
                    self.for_each_root(receiver, visit);
                }
            }
            _ => {}
        }
    }
}
