//! The steps of the search that choose at a site.

use silo_ir::{Type, sym};

use super::search::Move;
use super::site::State;
use super::{Candidate, Constraint, Lookup, Origin, SiteId, Solved, Solver, as_var};

impl Solver<'_> {
    pub(super) fn waiting_sites(&self) -> impl Iterator<Item = SiteId> {
        (0..self.sites.len()).map(SiteId).filter(|id| matches!(self.sites[id.0].state, State::Tried | State::Postponed))
    }

    pub(super) fn woken_site(&mut self) -> Solved<Vec<Move>> {
        while self.first_woken < self.sites.len() {
            let id = SiteId(self.first_woken);
            self.first_woken += 1;
            if !matches!(self.sites[id.0].state, State::Woken) {
                continue;
            }
            self.set_state(id, State::Tried);
            let (is_ready, is_operator) = (self.is_ready(id), self.sites[id.0].is_operator());
            if is_operator && !is_ready {
                continue;
            }
            if self.origin(self.sites[id.0].result).is_some() && self.may_follow_result(&self.sites[id.0]) {
                return Ok(self.choose_or_postpone(id));
            }
            let ranking = match self.rank(id) {
                // In `print(a ?? b ?? "none")`, the context reaches the last `??` only through the first.
                Err(_) if self.sites[id.0].name.name == sym!("??") => continue,
                ranking => ranking?,
            };
            if ranking.viable.len() == 1 || is_ready && (is_operator || !ranking.is_tied) {
                return Ok(choose(id, ranking.viable));
            }
        }
        Ok(Vec::new())
    }

    /// A range of literals has the same operator whatever they are, so the site that takes it can say what they are.
    pub(super) fn literal_range(&mut self) -> Solved<Vec<Move>> {
        let is_argument = |ty: Type| {
            let takes_it = |id: &SiteId| self.sites[id.0].args.iter().flatten().any(|arg| self.shallow(arg.ty) == ty);
            as_var(ty).is_some_and(|var| {
                self.constraints_on(var).any(|each| matches!(each, Constraint::Site(id) if takes_it(id)))
            })
        };
        let is_bare = |ty: Type| matches!(self.origin(ty), Some(Origin::Literal(_) | Origin::Implicit));
        let found = self.waiting_sites().find_map(|id| {
            let site = &self.sites[id.0];
            let is_range = matches!(site.name.name.as_str(), "..." | "..<") && matches!(site.state, State::Tried);
            let is_open = is_range
                && site.args.as_ref()?.iter().all(|arg| is_bare(arg.ty))
                && is_argument(self.shallow(site.result));
            Some((id, is_open.then(|| self.candidates(id).ok())?.filter(|all| all.len() == 1)?))
        });
        Ok(found.map_or_else(Vec::new, |(id, only)| choose(id, only).into_iter().chain([Move::Postpone(id)]).collect()))
    }

    /// An operator with one operand of known type most likely has another of that type.
    pub(super) fn anchored_operator(&mut self) -> Solved<Vec<Move>> {
        let is_anchored = |id: &SiteId| {
            let site = &self.sites[id.0];
            matches!(site.state, State::Tried) && site.is_operator() && self.has_anchor(site)
        };
        let found = self.waiting_sites().find(is_anchored);
        Ok(found.map(|id| self.choose_or_postpone(id)).unwrap_or_default())
    }

    fn choose_or_postpone(&mut self, id: SiteId) -> Vec<Move> {
        let mut moves = self.rank(id).map(|ranking| choose(id, ranking.viable)).unwrap_or_default();
        moves.push(Move::Postpone(id));
        moves
    }

    pub(super) fn forced_site(&mut self) -> Solved<Vec<Move>> {
        let Some(id) =
            self.waiting_sites().find(|id| !self.sites[id.0].is_operator() || self.has_anchor(&self.sites[id.0]))
        else {
            return Ok(Vec::new());
        };
        self.force_choice(id)
    }

    pub(super) fn last_site(&mut self) -> Solved<Vec<Move>> {
        let waiting = self.waiting_sites().next();
        waiting.map_or(Ok(Vec::new()), |id| self.force_choice(id))
    }

    fn force_choice(&mut self, id: SiteId) -> Solved<Vec<Move>> {
        let ranking = self.rank(id)?;
        Ok(match &ranking.viable[..] {
            [first, second, ..] if ranking.is_tied && self.may_be_ambiguous(id, [first, second]) => {
                vec![Move::BreakTie(id, ranking.viable)]
            }
            _ => choose(id, ranking.viable),
        })
    }

    /// Now that every type is known, a better overload may fit where one was guessed: `$0 ?? x` need not wrap `$0`.
    pub(super) fn review_guess(&mut self) -> Vec<Move> {
        while self.first_unreviewed < self.sites.len() {
            let id = SiteId(self.first_unreviewed);
            self.first_unreviewed += 1;
            let guess = self.choice(id);
            if !guess.is_guess {
                continue;
            }
            let guess = guess.target.member();
            let mut better = self.rank(id).map(|ranking| ranking.viable).unwrap_or_default();
            better.truncate(better.iter().position(|candidate| candidate.target.member() == guess).unwrap_or(0));
            if !better.is_empty() {
                return choose(id, better).into_iter().chain([Move::Keep]).collect();
            }
        }
        Vec::new()
    }

    /// `.name` whose type only an extension of a protocol can supply.
    pub(super) fn supplied_base(&self, id: SiteId) -> Option<Vec<Move>> {
        let site = &self.sites[id.0];
        let is_blocked = matches!((&site.lookup, &site.state), (Lookup::Implicit(_), State::Blocked));
        Some(choose(id, is_blocked.then(|| self.candidates(id).ok())??))
    }
}

fn choose(site: SiteId, candidates: Vec<Candidate>) -> Vec<Move> {
    candidates.into_iter().map(|candidate| Move::Choose(site, candidate)).collect()
}
