//! Makes the choices that do not follow from the constraints, the most certain first.

use silo_ir::{Span, Type};

use super::probe::Prober;
use super::site::State;
use super::{Candidate, Constraint, Failure, Literal, Mark, Origin, Reason, SiteId, Solved, Solver, Var, VarId};
use crate::check::limits;

pub(super) enum Move {
    Choose(SiteId, Candidate),
    /// Chooses among candidates whose first two rank alike, by what follows from each.
    BreakTie(SiteId, Vec<Candidate>),
    Postpone(SiteId),
    Keep,
    Bind(VarId, Type),
    Equate(Type, Type, Span),
    Probe(usize),
    /// Leaves the type of the statements to their context, which literals in them then follow.
    SkipProbe(usize),
}

/// Offers the alternatives of one kind of choice, the likeliest first, or none if no such choice is open.
type Step = fn(&mut Solver) -> Solved<Vec<Move>>;

/// How many dead ends the search may back out of, beyond a few for each site.
const PATIENCE: usize = 2000;

/// How many variables may come of each one that a statement starts with. Only types that keep doubling need more.
const VARS_PER_VAR: usize = 32;

impl Solver<'_> {
    pub fn solve_plain(&mut self) -> Solved {
        self.solve(&mut |_, _, _| Ok(Vec::new()))
    }

    /// Binds every variable and chooses at every site. The failure is that of the likeliest reading.
    pub fn solve(&mut self, prober: &mut Prober) -> Solved {
        // Any overload that gives the elements of a literal one type is better than making them `Any`: `[a, a.reversed()]`.
        let mark = self.mark();
        self.search(prober).or_else(|failure| {
            let is_collection = |var: &Var| matches!(var.origin, Origin::Literal(Literal::Array | Literal::Dictionary));
            if !self.vars.iter().any(is_collection) {
                return Err(failure);
            }
            self.roll_back(mark);
            self.may_mix = true;
            self.search(prober)
        })
    }

    pub(super) fn search(&mut self, prober: &mut Prober) -> Solved {
        let mut choices: Vec<(Mark, std::vec::IntoIter<Move>)> = Vec::new();
        let mut first_failure: Option<Box<Failure>> = None;
        let mut patience = PATIENCE + 4 * self.sites.len();
        let most_vars = VARS_PER_VAR * self.vars.len() + limits::MAX_TYPE_SIZE as usize;
        loop {
            if let Some(excess) = self.vars.get(most_vars) {
                return Err(self.fail(Reason::Other(limits::type_too_large(excess.span).into()), excess.span));
            }
            let mut outcome = match self.next_moves() {
                Ok(moves) if moves.is_empty() => return Ok(()),
                Ok(moves) => {
                    let (mark, mut moves) = (self.mark(), moves.into_iter());
                    let first = moves.next();
                    choices.extend((moves.len() > 0).then_some((mark, moves)));
                    first.map_or(Ok(()), |first| self.make(first, prober))
                }
                Err(failure) => Err(failure),
            };
            while let Err(failure) = outcome {
                let failure = first_failure.take().unwrap_or_else(|| self.plainest(failure));
                while choices.pop_if(|(_, moves)| moves.len() == 0).is_some() {}
                let alternative = choices.last_mut().and_then(|(mark, moves)| Some((*mark, moves.next()?)));
                let Some((mark, alternative)) = alternative.filter(|_| patience > 0) else { return Err(failure) };
                (first_failure, patience) = (Some(failure), patience - 1);
                self.roll_back(mark);
                outcome = self.make(alternative, prober);
            }
        }
    }

    fn make(&mut self, step: Move, prober: &mut Prober) -> Solved {
        match step {
            Move::Choose(site, candidate) => self.commit(site, &candidate)?,
            Move::BreakTie(site, candidates) => self.break_tie(site, &candidates, prober)?,
            Move::Keep => {}
            Move::Postpone(site) => self.set_state(site, State::Postponed),
            Move::Bind(var, ty) => {
                self.doubt_probes_fed_by(var);
                self.assume(var, ty)?;
            }
            Move::Equate(left, right, span) => self.require(Constraint::Equal(left, right), span)?,
            Move::SkipProbe(position) => self.close_probe(position),
            Move::Probe(position) => self.answer_probe(position, prober)?,
        }
        self.propagate()
    }

    /// The alternatives of the next choice, or none if all is decided.
    fn next_moves(&mut self) -> Solved<Vec<Move>> {
        let steps: [Step; _] = [
            |solver| solver.woken_site(),
            |solver| Ok(solver.default_base()),
            |solver| Ok(solver.join_settled_bounds()),
            |solver| Ok(solver.ready_probe()),
            |solver| solver.literal_range(),
            |solver| solver.anchored_operator(),
            |solver| Ok(solver.join_bounds_so_far()),
            |solver| Ok(solver.default_collection()),
            |solver| Ok(solver.default_literal(|literal| literal == Literal::Float)),
            |solver| Ok(solver.default_literal(|literal| literal != Literal::Nil)),
            |solver| solver.forced_site(),
            |solver| Ok(solver.join_any_bounds()),
            |solver| Ok(solver.default_anything()),
            |solver| Ok(solver.take_upper_bound()),
            |solver| Ok(solver.unconstrained()),
            |solver| solver.last_site(),
        ];
        for step in steps {
            let moves = step(self)?;
            if !moves.is_empty() {
                return Ok(moves);
            }
        }
        let is_telling = |&var: &VarId| matches!(self.var(var).origin, Origin::Generic(_) | Origin::Implicit);
        let unknown = self.unbound().find(is_telling).or(self.unbound().next());
        match unknown {
            Some(var) => Err(self.fail(Reason::Uninferred(self.var(var).origin), self.var(var).span)),
            None => Ok(self.review_guess()),
        }
    }

    pub(super) fn unbound(&self) -> impl DoubleEndedIterator<Item = VarId> {
        (0..self.vars.len() as u32).map(VarId).filter(|&var| self.var(var).binding.is_none())
    }
}
