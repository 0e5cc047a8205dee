//! What a running pass can see and say.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering;

use silo_ir::{Dialect, Function, Location, Module, Symbol, Type};

use super::{Remark, RemarkKind, Session};
use crate::analysis::{CallGraph, Summaries};

/// Counts the rewrites of one run of a pass, and collects its remarks.
pub struct Log<'a> {
    session: &'a Session,
    pub(super) pass: &'static str,
    function: Option<Symbol>,
    pub(super) rewrites: u64,
    pub(super) remarks: Vec<Remark>,
}

/// A function pass's view of the rest of the program. It is also the pass's [`Log`].
pub struct Context<'a> {
    /// The functions of this wave, this one included, are here as they were before it, or else without bodies.
    pub module: &'a Module,
    pub summaries: &'a Summaries,
    /// As it was when the sweep began.
    pub call_graph: &'a CallGraph,
    /// Whether the module is a whole program.
    pub is_closed: bool,
    pub(super) log: Log<'a>,
}

impl<'a> Log<'a> {
    pub(super) fn new(session: &'a Session, pass: &'static str, function: Option<Symbol>) -> Self {
        Self { session, pass, function, rewrites: 0, remarks: Vec::new() }
    }

    /// Asks leave for one optional rewrite, which must then be made whole or, if refused, not at all.
    #[must_use]
    pub fn allow(&mut self, location: Option<Location>, rewrite: impl Display) -> bool {
        let spend = |left: u64| left.checked_sub(1);
        let fuel = self.session.fuel.as_ref();
        let allowed = fuel.is_none_or(|fuel| fuel.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_ok());
        if allowed {
            self.rewrites += 1;
            self.remark(RemarkKind::Applied, location, rewrite);
        }
        allowed
    }

    /// Says why a rewrite was not made.
    pub fn missed(&mut self, location: Option<Location>, obstacle: impl Display) {
        self.remark(RemarkKind::Missed, location, obstacle);
    }

    fn remark(&mut self, kind: RemarkKind, location: Option<Location>, message: impl Display) {
        if self.session.options.remarks {
            let (pass, function) = (self.pass, self.function);
            self.remarks.push(Remark { kind, pass, function, location, message: message.to_string() });
        }
    }
}

impl Context<'_> {
    pub fn is_silo(&self) -> bool {
        self.module.dialect == Dialect::Silo
    }

    /// As [`CallGraph::may_repeat`].
    pub fn may_repeat(&self, func: &Function) -> bool {
        self.module.functions.get_index_of(&func.name).is_some_and(|index| self.call_graph.may_repeat(index))
    }

    /// Whether a value of this type may die earlier or later than it does. In Swift's dialect any may, short of the
    /// pins that SIL has: `[lexical]` and `fix_lifetime`.
    pub fn may_move_release(&self, ty: Type) -> bool {
        !self.is_silo() || !self.summaries.release_is_observable(ty)
    }
}

impl<'a> Deref for Context<'a> {
    type Target = Log<'a>;

    fn deref(&self) -> &Log<'a> {
        &self.log
    }
}

impl DerefMut for Context<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.log
    }
}
