//! Learns the type of a result from statements that are not part of the system.

use silo_ir::{Span, Type};

use super::search::Move;
use super::{Constraint, Conversion, Literal, Origin, Reason, Solved, Solver, Undo, VarId, as_var};
use crate::check::{Checked, special};

/// Statements within an expression: a long closure, an `if` or a `switch`. They are checked apart from it, and only
/// looked into early if nothing else gives their result a type.
pub(super) struct Probe {
    /// The types of the locals that the statements can see.
    needs: Vec<Type>,
    pub result: Type,
    span: Span,
    pub is_answered: bool,
    /// Only a guess gave the result a type, which the statements may refute.
    pub is_doubtful: bool,
}

/// Given a probe's position, its needs and its result with holes for what is unknown, finds the types of its results.
pub type Prober<'p> = dyn FnMut(usize, &[Type], Type) -> Checked<Vec<Type>> + 'p;

impl Solver<'_> {
    pub fn add_probe(&mut self, needs: Vec<Type>, result: Type, span: Span) {
        self.probes.push(Probe { needs, result, span, is_answered: false, is_doubtful: false });
    }

    pub(super) fn ready_probe(&self) -> Vec<Move> {
        let is_ready = |probe: &Probe| {
            !probe.is_answered
                && (probe.is_doubtful || !self.is_resolved(probe.result))
                && probe.needs.iter().all(|&ty| self.is_resolved(ty))
        };
        let Some(position) = self.probes.iter().position(is_ready) else { return Vec::new() };
        let skip = (!self.probes[position].is_doubtful).then_some(Move::SkipProbe(position));
        std::iter::once(Move::Probe(position)).chain(skip).collect()
    }

    pub(super) fn close_probe(&mut self, probe: usize) {
        self.probes[probe].is_answered = true;
        self.trail.push(Undo::Probe(probe));
    }

    pub(super) fn answer_probe(&mut self, position: usize, prober: &mut Prober) -> Solved {
        self.close_probe(position);
        let Probe { ref needs, result, span, .. } = self.probes[position];
        let needs: Vec<_> = needs.iter().map(|&ty| self.ty(ty)).collect();
        let known = special::replace_parts(self.resolve(self.expected(result)), &mut |part| {
            as_var(part).map(|_| special::hole())
        });
        let found = prober(position, &needs, known).map_err(|fault| self.fail(Reason::Other(fault), span))?;
        found.into_iter().try_for_each(|ty| self.require(Constraint::Convert(ty, result, Conversion::Plain), span))
    }

    /// The type that the context has for a result, if that is no more than the result must convert to.
    fn expected(&self, result: Type) -> Type {
        let upper = as_var(self.shallow(result))
            .filter(|&var| self.is_only_converted(var))
            .map(|var| self.bounds(var).upper)
            .unwrap_or_default();
        upper.into_iter().find(|&ty| ty != special::any()).unwrap_or(result)
    }

    pub(super) fn doubt_probes_fed_by(&mut self, var: VarId) {
        if self.var(var).origin != Origin::Literal(Literal::Integer) {
            return;
        }
        for position in 0..self.probes.len() {
            let result = self.shallow(self.probes[position].result);
            let mut is_fed = false;
            self.free_vars(result, &mut |part| {
                is_fed |= self.constraints_on(var).any(
                    |each| matches!(*each, Constraint::Convert(_, to, _) if as_var(self.shallow(to)) == Some(part)),
                );
            });
            self.probes[position].is_doubtful |= is_fed;
        }
    }
}
