//! Makes the choices that do not follow from the constraints, the most certain first.

use silo_ir::{Span, Type};

use super::site::State;
use super::{
    Candidate, Constraint, Conversion, Failure, Literal, Mark, Origin, Reason, SiteId, Solved, Solver, Undo, VarId,
    as_var,
};
use crate::check::{Checked, limits, special};

/// Statements within an expression: a long closure, an `if` or a `switch`. They are checked apart from it, and only
/// looked into early if nothing else gives their result a type.
pub(super) struct Probe {
    /// The types of the locals that the statements can see.
    needs: Vec<Type>,
    result: Type,
    span: Span,
    pub is_answered: bool,
    /// Only a literal's default gave the result a type, which the statements may refute.
    is_doubtful: bool,
}

/// Given a probe's position, its needs and its result with holes for what is unknown, finds the types of its results.
pub type Prober<'p> = dyn FnMut(usize, &[Type], Type) -> Checked<Vec<Type>> + 'p;

enum Move {
    Choose(SiteId, Candidate),
    Postpone(SiteId),
    Bind(VarId, Type),
    Equate(Type, Type, Span),
    Probe(usize),
    /// Leaves the type of the statements to their context, which literals in them then follow.
    SkipProbe(usize),
}

/// How many dead ends the search may back out of, beyond a few for each site.
const PATIENCE: usize = 2000;

/// How many variables may come of each one that a statement starts with. Only types that keep doubling need more.
const VARS_PER_VAR: usize = 32;

impl Solver<'_> {
    pub fn add_probe(&mut self, needs: Vec<Type>, result: Type, span: Span) {
        self.probes.push(Probe { needs, result, span, is_answered: false, is_doubtful: false });
    }

    pub fn solve_plain(&mut self) -> Solved {
        self.solve(&mut |_, _, _| Ok(Vec::new()))
    }

    /// Binds every variable and chooses at every site. The failure is that of the likeliest reading.
    pub fn solve(&mut self, prober: &mut Prober) -> Solved {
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
                let failure = first_failure.take().unwrap_or(failure);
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
            Move::Postpone(site) => self.set_state(site, State::Postponed),
            Move::Bind(var, ty) => {
                self.doubt_probes_fed_by(var);
                self.assume(var, ty)?;
            }
            Move::Equate(left, right, span) => self.require(Constraint::Equal(left, right), span)?,
            Move::SkipProbe(position) => self.close_probe(position),
            Move::Probe(position) => {
                self.close_probe(position);
                let Probe { ref needs, result, span, .. } = self.probes[position];
                let needs: Vec<_> = needs.iter().map(|&ty| self.ty(ty)).collect();
                let known = special::replace_parts(self.resolve(self.expected(result)), &mut |part| {
                    as_var(part).map(|_| special::hole())
                });
                for found in prober(position, &needs, known).map_err(|fault| self.fail(Reason::Other(fault), span))? {
                    self.require(Constraint::Convert(found, result, Conversion::Plain), span)?;
                }
            }
        }
        self.propagate()
    }

    fn close_probe(&mut self, probe: usize) {
        self.probes[probe].is_answered = true;
        self.trail.push(Undo::Probe(probe));
    }

    /// The alternatives of the next choice, or none if all is decided.
    fn next_moves(&mut self) -> Solved<Vec<Move>> {
        let steps: [fn(&mut Self) -> Solved<Vec<Move>>; 15] = [
            Self::woken_site,
            |solver| solver.default_literal(|solver, var, _| solver.is_a_base(var)),
            |solver| {
                Ok(solver
                    .bound_from_below(|var, bounds| solver.var(var).origin != Origin::Output && !bounds.is_waiting))
            },
            |solver| Ok(solver.ready_probe()),
            Self::literal_range,
            Self::anchored_operator,
            |solver| {
                Ok(solver.bound_from_below(|var, bounds| {
                    solver.var(var).origin != Origin::Output && solver.erased_option(var, bounds).is_none()
                }))
            },
            |solver| Ok(solver.default_collection()),
            |solver| solver.default_literal(|_, _, literal| literal == Some(Literal::Float)),
            |solver| solver.default_literal(|_, _, literal| literal.is_some_and(|literal| literal != Literal::Nil)),
            Self::forced_site,
            |solver| Ok(solver.bound_from_below(|_, _| true)),
            |solver| solver.default_literal(|_, _, _| true),
            |solver| Ok(solver.bound_from_above()),
            Self::last_resort,
        ];
        for step in steps {
            let moves = step(self)?;
            if !moves.is_empty() {
                return Ok(moves);
            }
        }
        Ok(Vec::new())
    }

    fn unbound(&self) -> impl DoubleEndedIterator<Item = VarId> {
        (0..self.vars.len() as u32).map(VarId).filter(|&var| self.var(var).binding.is_none())
    }

    fn waiting_sites(&self) -> impl Iterator<Item = SiteId> {
        (0..self.sites.len()).map(SiteId).filter(|id| matches!(self.sites[id.0].state, State::Tried | State::Postponed))
    }

    fn woken_site(&mut self) -> Solved<Vec<Move>> {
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
            let ranking = self.rank(id)?;
            if ranking.viable.len() == 1 || is_ready && (is_operator || !ranking.is_tied) {
                return Ok(choose(id, ranking.viable));
            }
        }
        Ok(Vec::new())
    }

    /// A range of literals has the same operator whatever they are, so the site that takes it can say what they are.
    fn literal_range(&mut self) -> Solved<Vec<Move>> {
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
    fn anchored_operator(&mut self) -> Solved<Vec<Move>> {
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

    fn forced_site(&mut self) -> Solved<Vec<Move>> {
        let Some(id) =
            self.waiting_sites().find(|id| !self.sites[id.0].is_operator() || self.has_anchor(&self.sites[id.0]))
        else {
            return Ok(Vec::new());
        };
        Ok(choose(id, self.rank(id)?.viable))
    }

    fn bound_from_below(&self, is_wanted: impl Fn(VarId, &super::bounds::Bounds) -> bool) -> Vec<Move> {
        let options = self.unbound().find_map(|var| {
            let bounds = Some(self.bounds(var)).filter(|bounds| is_wanted(var, bounds))?;
            let options = self.options_from_below(var, &bounds);
            (!options.is_empty()).then(|| options.into_iter().map(|ty| Move::Bind(var, ty)).collect())
        });
        options.unwrap_or_default()
    }

    /// The type that the context has for a result, if that is no more than the result must convert to.
    fn expected(&self, result: Type) -> Type {
        let upper = as_var(self.shallow(result))
            .filter(|&var| self.is_only_converted(var))
            .map(|var| self.bounds(var).upper)
            .unwrap_or_default();
        upper.into_iter().find(|&ty| ty != special::any()).unwrap_or(result)
    }

    fn doubt_probes_fed_by(&mut self, var: VarId) {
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

    fn ready_probe(&self) -> Vec<Move> {
        let is_ready = |probe: &Probe| {
            !probe.is_answered
                && (probe.is_doubtful || !self.is_resolved(probe.result))
                && probe.needs.iter().all(|&ty| self.is_resolved(ty))
        };
        let Some(position) = self.probes.iter().position(is_ready) else { return Vec::new() };
        let skip = (!self.probes[position].is_doubtful).then_some(Move::SkipProbe(position));
        std::iter::once(Move::Probe(position)).chain(skip).collect()
    }

    /// Whether a member is looked up in the variable, so that nothing but its default can give it a type.
    fn is_a_base(&self, var: VarId) -> bool {
        self.constraints_on(var).any(|constraint| match constraint {
            Constraint::Site(id) => {
                let site = &self.sites[id.0];
                !matches!(site.lookup, super::Lookup::Implicit(_))
                    && self.unknown_base(site).and_then(as_var) == Some(var)
            }
            _ => false,
        })
    }

    /// Whether the variable is assigned to, or is an operand beside, the result of a site that is still open.
    fn awaits_site(&self, var: VarId) -> bool {
        let is_output = |ty: Type| self.origin(ty) == Some(Origin::Output);
        self.constraints_on(var).any(|constraint| match *constraint {
            Constraint::Convert(_, to, _) => is_output(to),
            Constraint::Site(id) => self.sites[id.0].args.iter().flatten().any(|arg| is_output(arg.ty)),
            _ => false,
        })
    }

    /// Gives the first literal or closure for which `is_wanted` holds its default type.
    fn default_literal(&mut self, is_wanted: impl Fn(&Self, VarId, Option<Literal>) -> bool) -> Solved<Vec<Move>> {
        let found = self.unbound().find_map(|var| match self.var(var).origin {
            Origin::Literal(literal) if is_wanted(self, var, Some(literal)) => {
                Some((var, self.types_for_literal(literal)))
            }
            Origin::Closure if is_wanted(self, var, None) => Some((var, vec![self.own_closure_type(var)?])),
            _ => None,
        });
        let Some((var, types)) = found else { return Ok(Vec::new()) };
        Ok(types.into_iter().map(|ty| Move::Bind(var, ty)).collect())
    }

    /// The outermost collection literal goes first, as its element type may settle all those within it.
    fn default_collection(&self) -> Vec<Move> {
        let found = self.unbound().rev().find_map(|var| match self.var(var).origin {
            Origin::Literal(literal @ (Literal::Array | Literal::Dictionary)) if !self.awaits_site(var) => {
                Some((var, literal))
            }
            _ => None,
        });
        found
            .into_iter()
            .flat_map(|(var, literal)| self.types_for_literal(literal).into_iter().map(move |ty| Move::Bind(var, ty)))
            .collect()
    }

    fn own_closure_type(&self, var: VarId) -> Option<Type> {
        self.constraints_on(var).find_map(|constraint| match constraint {
            Constraint::Closure(ty, shape) if as_var(self.shallow(*ty)) == Some(var) => Some(shape.ty()),
            _ => None,
        })
    }

    /// A literal's usual types, and then any other that the statement is still waiting to use.
    fn types_for_literal(&self, literal: Literal) -> Vec<Type> {
        let mut types = literal.usual_types();
        let mut consider = |ty: Type| {
            special::any_part(self.resolve(ty), &mut |part| {
                if !types.contains(&part) && self.is_resolved(part) && self.can_express(part, literal) {
                    types.push(part);
                }
                false
            });
        };
        for goal in self.goals.iter().rev().filter(|goal| goal.is_open).take(HINT_WINDOW) {
            match goal.constraint {
                Constraint::Convert(from, to, _) => [from, to].into_iter().for_each(&mut consider),
                Constraint::Associated { result, .. } | Constraint::Flatten { result, .. } => consider(result),
                Constraint::Site(id) => {
                    let site = &self.sites[id.0];
                    let base = if let super::Lookup::Member(base) = site.lookup { Some(base) } else { None };
                    site.args
                        .iter()
                        .flatten()
                        .map(|arg| arg.ty)
                        .chain([site.result])
                        .chain(base)
                        .for_each(&mut consider);
                    for candidate in self
                        .unknown_base(site)
                        .is_none()
                        .then(|| self.candidates(id).ok())
                        .flatten()
                        .filter(|_| !site.is_operator())
                        .into_iter()
                        .flatten()
                    {
                        let params =
                            self.shape(&candidate.target).into_iter().flat_map(|shape| shape.params.into_owned());
                        params.map(|param| param.ty).filter(|ty| ty.is_concrete()).for_each(&mut consider);
                    }
                }
                _ => {}
            }
        }
        types
    }

    fn bound_from_above(&self) -> Vec<Move> {
        let found = self.unbound().map(|var| (var, self.bounds(var).upper)).find(|(var, upper)| {
            !upper.is_empty()
                && !matches!(self.var(*var).origin, Origin::Closure | Origin::Literal(_))
                && !self.is_awaited(*var)
        });
        let Some((var, upper)) = found else { return Vec::new() };
        let inner = upper.iter().filter_map(|ty| ty.wrapped()).map(|ty| self.shallow(ty));
        upper.iter().copied().chain(inner).map(|ty| Move::Bind(var, ty)).collect()
    }

    /// Whether something that is still blocked will give the variable a type.
    fn is_awaited(&self, var: VarId) -> bool {
        self.var(var).origin == Origin::Output || self.bounds(var).is_waiting
    }

    /// Decides what nothing else constrains.
    fn last_resort(&mut self) -> Solved<Vec<Move>> {
        for goal in self.goals.iter().filter(|goal| goal.is_open) {
            match goal.constraint {
                Constraint::Flatten { inner, result } => {
                    return Ok(vec![Move::Equate(Type::optional(inner), result, goal.span)]);
                }
                Constraint::Site(id)
                    if matches!(self.sites[id.0].lookup, super::Lookup::Implicit(_))
                        && matches!(self.sites[id.0].state, State::Blocked) =>
                {
                    if let Ok(candidates) = self.candidates(id) {
                        return Ok(choose(id, candidates));
                    }
                }
                _ => {}
            }
        }
        for goal in self.goals.iter().filter(|goal| goal.is_open) {
            if let Constraint::Convert(from, to, _) = goal.constraint {
                return Ok(vec![Move::Equate(from, to, goal.span)]);
            }
        }
        // A closure that only throws can have any result.
        if let Some(var) =
            self.probes.iter().filter(|probe| probe.is_answered).find_map(|probe| as_var(self.shallow(probe.result)))
        {
            return Ok(vec![Move::Bind(var, Type::unit())]);
        }
        if let Some(var) = self.unbound().find(|&var| self.var(var).origin == Origin::Element) {
            return Ok(vec![Move::Bind(var, special::any())]);
        }
        let waiting = self.waiting_sites().next();
        if let Some(id) = waiting {
            return Ok(choose(id, self.rank(id)?.viable));
        }
        let is_telling = |&var: &VarId| matches!(self.var(var).origin, Origin::Generic(_) | Origin::Implicit);
        match self.unbound().find(is_telling).or(self.unbound().next()) {
            Some(var) => Err(self.fail(Reason::Uninferred(self.var(var).origin), self.var(var).span)),
            None => Ok(Vec::new()),
        }
    }
}

/// How many of the latest open constraints are searched for a literal's type.
const HINT_WINDOW: usize = 32;

fn choose(site: SiteId, candidates: Vec<Candidate>) -> Vec<Move> {
    candidates.into_iter().map(|candidate| Move::Choose(site, candidate)).collect()
}
