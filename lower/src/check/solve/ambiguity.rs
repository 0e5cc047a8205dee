//! Tells a program's overloads apart when their ranks are equal, and refuses a use that nothing decides.

use silo_ir::Diagnostic;

use super::probe::Prober;
use super::{Candidate, Origin, Reason, SiteId, Solved, Solver};
use crate::typed::{Dispatch, Header};

impl<'a> Solver<'a> {
    fn own_header(&self, candidate: &Candidate) -> Option<&'a Header> {
        let (header, _) = self.checker.header(candidate.target.member()?)?;
        (self.checker.index.is_user(header.span) && header.dispatch != Dispatch::Witness).then_some(header)
    }

    /// Swift prefers a narrower result, and `()` where a result is dropped, so such pairs are left to their order.
    pub(super) fn may_be_ambiguous(&self, id: SiteId, pair: [&Candidate; 2]) -> bool {
        let [Some(first), Some(second)] = pair.map(|candidate| self.own_header(candidate)) else { return false };
        let is_narrower = |one: &Header, other: &Header| {
            one.result.is_unit() || self.checker.is_subtype(&self.generics, one.result, other.result, one.span)
        };
        let has_rival_results = first.result == second.result
            || first.result.is_concrete()
                && second.result.is_concrete()
                && !is_narrower(first, second)
                && !is_narrower(second, first);
        !self.is_trial && !self.sites[id.0].is_operator() && has_rival_results
    }

    /// Solves the rest of the statement with each candidate, and takes the cheapest.
    pub(super) fn break_tie(&mut self, id: SiteId, candidates: &[Candidate], prober: &mut Prober) -> Solved {
        // The statements of a long closure may be what rules a candidate out.
        self.probes.iter_mut().for_each(|probe| probe.is_doubtful = true);
        let mut try_out = |candidate| {
            let mark = self.mark();
            self.is_trial = true;
            let outcome = self.commit(id, candidate).and_then(|()| self.propagate()).and_then(|()| self.search(prober));
            let score = outcome.ok().map(|()| self.score);
            self.is_trial = false;
            self.roll_back(mark);
            score
        };
        let scores: Vec<_> = candidates.iter().map(&mut try_out).collect();
        let best =
            (0..scores.len()).filter(|&position| scores[position].is_some()).min_by_key(|&position| scores[position]);
        // Swift has finer preferences among the types of closures than a score shows.
        let takes_closure =
            self.sites[id.0].args.iter().flatten().any(|arg| self.origin(arg.ty) == Some(Origin::Closure));
        if best != Some(0) || scores[0] != scores[1] || takes_closure {
            return self.commit(id, &candidates[best.unwrap_or(0)]);
        }
        let name = self.sites[id.0].name;
        let error = Diagnostic::error(name.span, format!("the use of '{}' is ambiguous", name.name));
        let rivals = candidates[..2].iter().filter_map(|candidate| self.own_header(candidate));
        let error = rivals.fold(error, |error, rival| error.with_note(rival.span, "it could mean this"));
        Err(self.fail(Reason::Other(error.into()), name.span))
    }
}
