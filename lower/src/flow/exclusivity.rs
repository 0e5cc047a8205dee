//! While a call holds a variable `inout`, no other argument of it may reach the same memory.
//!
//! Only overlaps that are certain are found here. Those through class instances are caught at run time.

use silo_ir::{Diagnostic, Span};
use smallvec::SmallVec;

use super::Flow;
use crate::typed::{Accessor, CodeId, Expr, ExprKind, LocalId, Node, NominalKind, StorageId, StorageKind};

/// A variable, or a stored part of one.
struct Path {
    root: Root,
    steps: SmallVec<[Step; 2]>,
    /// An accessor took over after the last step, so further steps do not narrow the access.
    is_closed: bool,
    span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Local(LocalId),
    Global(StorageId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Field(StorageId),
    Element(u32),
}

impl Path {
    fn step(mut self, step: Step) -> Self {
        if !self.is_closed {
            self.steps.push(step);
        }
        self
    }

    fn overlaps(&self, other: &Path) -> bool {
        self.root == other.root && self.steps.iter().zip(&other.steps).all(|(a, b)| a == b)
    }
}

pub(super) fn check(flow: &Flow<'_>, call: &Expr) -> Option<Diagnostic> {
    let operands: SmallVec<[&Expr; 4]> = match &call.kind {
        ExprKind::Call { callee, .. } | ExprKind::Delegate { callee, .. } => callee.operands().collect(),
        ExprKind::CallNested { args, .. } | ExprKind::Apply { args, .. } => args.iter().collect(),
        _ => return None,
    };
    let inout = |operand: &&Expr| match &operand.unconverted().kind {
        ExprKind::Inout(place) => path(flow, place),
        _ => None,
    };
    let held: Vec<Path> = operands.iter().filter_map(inout).collect();
    if held.is_empty() {
        return None;
    }
    let mut captured = Vec::new();
    let callee = if let ExprKind::CallNested { code, .. } = call.kind { Some(code) } else { None };
    let closures = operands.iter().filter_map(|operand| match operand.unconverted().kind {
        ExprKind::Closure { code, is_escaping: false } => Some(code),
        _ => None,
    });
    for code in closures.chain(callee) {
        captured_paths(flow, code, Node::Block(&flow.body.code[code].block), &mut captured);
    }
    let (first, second) = held.iter().enumerate().find_map(|(index, first)| {
        held[index + 1..].iter().chain(&captured).find(|second| first.overlaps(second)).map(|second| (first, second))
    })?;
    let name = match first.root {
        Root::Local(local) => flow.body.locals[local].name,
        Root::Global(global) => flow.program.storage(global).header.name,
    };
    let message = format!("overlapping accesses to '{name}', but modification requires exclusive access");
    Some(Diagnostic::error(first.span, message).with_note(second.span, "the conflicting access is here"))
}

/// The memory that changing `place` holds, if that is in a variable.
fn path(flow: &Flow<'_>, place: &Expr) -> Option<Path> {
    let variable = |root| Some(Path { root, steps: SmallVec::new(), is_closed: false, span: place.span });
    let path = match &place.kind {
        ExprKind::Local(local) if flow.body.locals[*local].accessors.iter().any(|pair| pair.0 == Accessor::Get) => None,
        ExprKind::Local(local) => variable(Root::Local(*local)),
        ExprKind::Element(base, index) => Some(path(flow, base)?.step(Step::Element(*index))),
        ExprKind::Force(base) | ExprKind::Bind(base) => path(flow, base),
        ExprKind::Storage(access) => {
            let storage = flow.program.storage(access.id);
            let is_stored =
                matches!(storage.kind, StorageKind::Stored | StorageKind::TopLevel) && storage.accessors.is_empty();
            match (storage.header.owner.filter(|owner| !owner.is_static), &access.receiver) {
                (Some(owner), Some(base)) if flow.program.nominal(owner.nominal).kind != NominalKind::Class => {
                    let base = path(flow, base)?;
                    if is_stored {
                        Some(base.step(Step::Field(access.id)))
                    } else {
                        storage.setter_mutates.then_some(Path { is_closed: true, ..base })
                    }
                }
                (None, _) if is_stored => variable(Root::Global(access.id)),
                _ => None,
            }
        }
        _ => None,
    };
    path.map(|path| Path { span: place.span, ..path })
}

/// The parts of outer locals that `node`, which is in `code`, touches.
fn captured_paths(flow: &Flow<'_>, code: CodeId, node: Node<'_>, found: &mut Vec<Path>) {
    if let Node::Expr(expr) = node
        && let Some(path @ Path { root: Root::Local(local), .. }) = path(flow, expr)
    {
        found.extend((flow.body.locals[local].owner != code).then_some(path));
    } else {
        node.for_each_child(|child| captured_paths(flow, code, child, found));
    }
}
