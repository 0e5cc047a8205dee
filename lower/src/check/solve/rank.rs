//! Puts a site's candidates in the order of Swift's preferences: the cheapest conversions, then the most specific
//! declaration.

use smallvec::SmallVec;

use super::arguments::{Scan, argument_type};
use super::{Candidate, Constraint, Conversion, Literal, Origin, Site, SiteId, Solved, Solver, Target, VarId, as_var};
use crate::check::index::{ValueName, has_attribute};
use crate::typed::Member;

/// How many of each compromise a solution makes, the worst kind first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub disfavoured: u32,
    pub forces: u32,
    /// Literals that do not have their default type.
    pub literals: u32,
    /// Values that a closure drops.
    pub discards: u32,
    pub collections: u32,
    pub optionals: u32,
    /// Conversions to `Any`.
    pub erasures: u32,
    /// Conversions to other existentials, which count only as part of the conversion of a collection.
    pub boxes: u32,
    /// `nil`s that are optionals, where an operator could take them as they are.
    pub nils: u32,
}

impl Score {
    pub fn total(self) -> u32 {
        self.collections + self.optionals + self.erasures + self.boxes
    }
}

/// Two members, each with the parameter that takes each argument.
pub type Comparison = [(Member, SmallVec<[u8; 8]>); 2];

/// The candidates that may work, the best first.
pub(super) struct Ranking {
    pub viable: Vec<Candidate>,
    /// Whether nothing tells the first two apart.
    pub is_tied: bool,
}

impl Solver<'_> {
    pub(super) fn score_candidate(&mut self, candidate: &Candidate) {
        self.score.disfavoured += u32::from(candidate.scan == Scan::Fallback);
        match candidate.target {
            Target::Optional { is_forced: true, .. } => self.score.forces += 1,
            Target::Member(member)
                if has_attribute(self.checker.index.declaration_of(member).0.attributes, "_disfavoredOverload") =>
            {
                self.score.disfavoured += 1;
            }
            _ => {}
        }
    }

    pub(super) fn rank(&mut self, id: SiteId) -> Solved<Ranking> {
        match self.precedent(id) {
            Some(viable) => Ok(Ranking { viable, is_tied: false }),
            None => self.rank_by_trial(id),
        }
    }

    pub(super) fn rank_by_trial(&mut self, id: SiteId) -> Solved<Ranking> {
        let candidates = self.candidates(id)?;
        let is_overloaded = candidates.len() > 1;
        let mut scored: Vec<(Score, Candidate)> = Vec::new();
        let mut failures = Vec::new();
        for candidate in candidates {
            match self.try_out(id, &candidate) {
                Ok(score) => scored.push((score, candidate)),
                Err(failure) => failures.push(failure),
            }
        }
        let site = &self.sites[id.0];
        if scored.is_empty() {
            // A fault further on, which every candidate runs into, says more than that none of them fits.
            let telling = failures.iter().position(|failure| {
                matches!(failure.reason, super::Reason::Other(_) | super::Reason::NoMember(..)) && !site.is_operator()
            });
            let only = (!site.is_operator() && (!is_overloaded || site.args.is_none())).then_some(0);
            return Err(telling
                .or(only)
                .map_or_else(|| self.no_overload(site), |position| failures.swap_remove(position)));
        }
        let is_better = |(score, one): &(Score, Candidate), (other_score, other): &(Score, Candidate)| {
            score < other_score || score == other_score && self.is_preferred(site, &one.target, &other.target)
        };
        let mut ordered: Vec<(Score, Candidate)> = Vec::with_capacity(scored.len());
        while !scored.is_empty() {
            let best = (1..scored.len())
                .fold(0, |best, next| if is_better(&scored[next], &scored[best]) { next } else { best });
            ordered.push(scored.remove(best));
        }
        let is_tied = matches!(&ordered[..], [first, second, ..] if !is_better(first, second));
        Ok(Ranking { viable: ordered.into_iter().map(|(_, candidate)| candidate).collect(), is_tied })
    }

    /// What choosing a candidate would cost, as far as can be told without choosing at any other site.
    fn try_out(&mut self, id: SiteId, candidate: &Candidate) -> Solved<Score> {
        let mark = self.mark();
        let outcome =
            self.commit(id, candidate).and_then(|()| self.propagate()).and_then(|()| self.settle_from(mark.vars));
        if outcome.is_ok() {
            self.try_default_literals(id, mark.vars);
        }
        let mut score = Score { boxes: 0, ..self.score };
        self.roll_back(mark);
        // A comparison with a literal is between two values of one type, even if one with `Int` would do.
        if matches!(self.sites[id.0].name.name.as_str(), "==" | "!=" | "<" | "<=" | ">" | ">=") {
            score.literals = 0;
        }
        if !self.sites[id.0].is_operator() {
            score.nils = 0;
        }
        outcome.map(|()| score)
    }

    /// A generic parameter takes a literal as it is, so whether its default type would do has yet to be seen.
    fn try_default_literals(&mut self, id: SiteId, first_var: usize) {
        for operand in self.operands(&self.sites[id.0]).unwrap_or_default() {
            let (Some(var), Some(Origin::Literal(literal))) = (as_var(self.shallow(operand)), self.origin(operand))
            else {
                continue;
            };
            let mark = self.mark();
            if literal != Literal::Nil
                && self.assume(var, literal.usual_types()[0]).and_then(|()| self.settle_from(first_var)).is_err()
            {
                self.roll_back(mark);
                self.score.literals += 1;
            }
        }
    }

    /// Binds the variables from `first` on that the arguments give a type to.
    fn settle_from(&mut self, first: usize) -> Solved {
        let mut next = first;
        while next < self.vars.len() {
            let var = VarId(next as u32);
            next += 1;
            if self.var(var).binding.is_some() {
                continue;
            }
            let options = self.options_from_below(var, &self.bounds(var));
            let mut outcome = Ok(());
            for ty in options {
                let mark = self.mark();
                outcome = self.assume(var, ty);
                if outcome.is_ok() {
                    break;
                }
                self.roll_back(mark);
            }
            outcome?;
        }
        Ok(())
    }

    fn is_preferred(&self, site: &Site, one: &Target, other: &Target) -> bool {
        let (&Target::Member(first), &Target::Member(second)) = (one, other) else {
            return !matches!(one, Target::Member(_)) && matches!(other, Target::Member(_));
        };
        let takers = |target: &Target| -> SmallVec<[u8; 8]> {
            let slots = self.shape(target).and_then(|shape| self.slots(site, &shape.params)).unwrap_or_default();
            (0..=u8::MAX).zip(slots).flat_map(|(position, slot)| slot.map(move |_| position)).collect()
        };
        let (left, right) = ((first, takers(one)), (second, takers(other)));
        let is_as_specific = |pair: Comparison| {
            self.checker.known.specialisations.get(pair.clone(), || self.is_as_specific(&pair, site))
        };
        match (is_as_specific([left.clone(), right.clone()]), is_as_specific([right, left])) {
            (true, false) => true,
            (false, true) => false,
            _ => self.looseness(first) < self.looseness(second),
        }
    }

    /// What tells equally specific members apart.
    fn looseness(&self, member: Member) -> (bool, usize, bool) {
        let params = self.checker.header(member).map_or(&[][..], |(header, _)| &header.params);
        (params.iter().any(|param| param.is_variadic), params.len(), self.checker.is_library_member(member))
    }

    /// Whether the second member could take whatever the first one takes.
    fn is_as_specific(&self, [(first, first_takers), (second, second_takers)]: &Comparison, site: &Site) -> bool {
        let checker = self.checker;
        let (target, span) = (Target::Member(*second), site.name.span);
        let (Some(one), Some(other)) = (self.shape(&Target::Member(*first)), self.shape(&target)) else { return false };
        let is_generic = |shape: &super::candidates::Shape| {
            shape.generics.as_ref().is_some_and(|all| all.count() > shape.owner.map_or(0, |owner| owner.generic_count))
        };
        if is_generic(&one) != is_generic(&other) {
            return is_generic(&other);
        }
        let distance = |member: Member| match checker.is_in_protocol(member) {
            false => 0,
            true => 1 + u8::from(checker.is_in_extension(ValueName::Member(member))),
        };
        if distance(*first) != distance(*second) {
            return distance(*first) < distance(*second);
        }
        let mut solver = Solver::new(checker, one.generics.clone().unwrap_or_default(), None);
        let base =
            one.owner.filter(|_| !site.is_operator()).map(|owner| checker.normalise(&solver.generics, owner.self_type));
        let mut check = || -> Solved {
            let args = solver.open_generics(&target, &other, base, span)?;
            for (&own, &theirs) in first_takers.iter().zip(second_takers) {
                let wanted = solver.open(argument_type(&other.params[theirs as usize]), &args, span)?;
                solver.add(
                    Constraint::Convert(argument_type(&one.params[own as usize]), wanted, Conversion::Plain),
                    span,
                )?;
            }
            solver.settle_from(0)
        };
        // Wrapping does not count, so `Any?` is more specific than `Any`.
        check().is_ok() && solver.score.optionals == 0
    }
}
