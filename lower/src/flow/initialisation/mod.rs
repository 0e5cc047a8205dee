//! Definite initialisation and reachability: nothing is read before it is set, a `let` is set once, and control does
//! not run off the end of a `guard` or of a function with a result.
//!
//! One pass over the tree carries a [`State`] forwards. A loop needs no second pass: its back edge cannot unset
//! anything, and what it sets twice shows at the end of the first round.

mod control;
mod state;
mod variables;

use cranelift_entity::{EntitySet, PrimaryMap};
use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, Span};

use self::control::{Frame, Target};
use self::state::{Slot, State};
use self::variables::{Instance, Tracked, Variable};
use super::Flow;
use crate::typed::{Body, CodeId, LocalId, Node, StmtKind};

pub(super) fn check(flow: &Flow<'_>, errors: &mut Vec<Diagnostic>) {
    let late_constants = late_constants(flow.body);
    for code in flow.body.code.keys() {
        let mut walk = Walk {
            flow,
            code,
            late_constants: &late_constants,
            errors,
            tracked: PrimaryMap::new(),
            slots: FxHashMap::default(),
            instance: None,
            state: State::entry(),
            frames: Vec::new(),
            loop_depth: 0,
        };
        walk.run();
    }
}

/// The walk over one function or closure.
struct Walk<'a> {
    flow: &'a Flow<'a>,
    code: CodeId,
    late_constants: &'a EntitySet<LocalId>,
    errors: &'a mut Vec<Diagnostic>,
    /// Only the few variables that can be unset have a slot.
    tracked: PrimaryMap<Slot, Tracked>,
    slots: FxHashMap<Variable, Slot>,
    /// What an initialiser is making.
    instance: Option<Instance>,
    state: State,
    /// What encloses the current statement, innermost last.
    frames: Vec<Frame>,
    loop_depth: u32,
}

/// The locals that a `let` declares without a value.
fn late_constants(body: &Body) -> EntitySet<LocalId> {
    let mut constants = EntitySet::new();
    for code in body.code.values() {
        Node::Block(&code.block).for_each(&mut |node| {
            let Node::Stmt(statement) = node else { return };
            let StmtKind::Let { pattern, value: None } = &statement.kind else { return };
            pattern
                .locals()
                .into_iter()
                .filter(|&local| !body.locals[local].is_mutable)
                .for_each(|local| _ = constants.insert(local));
        });
    }
    constants
}

impl Walk<'_> {
    fn run(&mut self) {
        let code = &self.flow.body.code[self.code];
        self.track_instance();
        self.track_captures_of_functions();
        self.block(&code.block);
        let closing_brace = code.block.span.last_byte();
        if self.state.is_reachable() && !code.result.is_unit() {
            let result = code.result.named(&code.generics.names);
            self.report(closing_brace, format!("missing return in code that is expected to return '{result}'"));
        }
        self.leave(closing_brace);
    }

    /// A normal return.
    fn leave(&mut self, span: Span) {
        self.require_finished_instance(span);
        self.jump(Target::Caller);
    }

    fn report(&mut self, span: Span, message: String) {
        self.errors.push(Diagnostic::error(span, message));
    }
}
