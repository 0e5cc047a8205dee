//! Solves the constraints of one statement.
//!
//! A constraint that can be decided is decided at once; one that cannot sleeps on the variables that it needs. When
//! nothing more follows, [`search`] makes the one most certain choice (an overload, a variable's bound, a literal's
//! default) and goes on. It takes a choice back only when that leads to a contradiction, and only a limited number of
//! times, so the work never grows with the product of all choices.

mod ambiguity;
mod arguments;
mod bounds;
mod candidates;
mod commit;
mod defaults;
mod failure;
mod literal;
mod overloads;
mod pointer;
mod precedent;
mod probe;
mod rank;
mod relate;
mod search;
mod shortcut;
mod site;

use std::sync::Arc;

use silo_ir::{Contains, Parameter, Requirement, Span, Symbol, Type, TypeKind};
use smallvec::SmallVec;

pub use self::arguments::{Argument, argument_type, spell_labels};
pub use self::failure::Failure;
use self::failure::Reason;
pub use self::literal::Literal;
pub use self::precedent::{Precedent, Question};
use self::probe::Probe;
pub use self::rank::Comparison;
use self::rank::Score;
pub use self::site::{Candidate, Choice, Form, Lookup, NestedFunction, Site, SiteId, Target};
use super::generics::Generics;
use super::index::ContextId;
use super::{Checker, special};

pub type Solved<T = ()> = Result<T, Box<Failure>>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct VarId(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
struct GoalId(u32);

/// What a variable stands for, which says how it takes its type from its surroundings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Plain,
    /// A generic argument.
    Generic(Symbol),
    /// A generic argument of an operator, which is the operands' own type whatever the context.
    Operand,
    /// The element, key or value of a collection literal.
    Element,
    /// The result of a site or of another constraint, which will bind it.
    Output,
    /// What an optional chain or `try?` has made optional.
    Wrapped,
    Literal(Literal),
    Closure,
    /// `.name`, whose type only the context knows.
    Implicit,
    /// The result of `?:`, `if` or `switch`: the context's type if there is one, or else the branches'.
    Branches,
}

struct Var {
    binding: Option<Type>,
    origin: Origin,
    span: Span,
    sleepers: SmallVec<[GoalId; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    Plain,
    /// Of the elements of a collection, which costs a copy.
    Elements,
    /// Of a closure's only expression, which may also be dropped or never return.
    Result,
}

#[derive(Clone)]
pub enum Constraint {
    Equal(Type, Type),
    Convert(Type, Type, Conversion),
    /// An argument for a parameter that is a pointer.
    Point {
        from: Type,
        to: Type,
        is_inout: bool,
    },
    Conforms(Type, Symbol),
    Inherits(Type, Type),
    Associated {
        base: Type,
        name: Symbol,
        result: Type,
    },
    /// `result` is `inner` if that is optional, and otherwise an optional of it.
    Flatten {
        inner: Type,
        result: Type,
    },
    /// `element` is an array literal's element, or the pair of a dictionary literal's key and value.
    Literal {
        ty: Type,
        literal: Literal,
        element: Type,
    },
    Closure(Type, Arc<ClosureShape>),
    /// The value of a closure's only expression, which its type has no use for.
    Discard(Type),
    Site(SiteId),
}

/// What a closure, or a function that is used as a value, says of its own type.
pub struct ClosureShape {
    /// Each with whether its type is declared, so that the context's need only convert to it.
    pub params: Vec<(Parameter, bool)>,
    pub result: Type,
    pub declares_result: bool,
    pub throws: bool,
}

struct Goal {
    constraint: Constraint,
    span: Span,
    is_open: bool,
}

enum Undo {
    Bind(VarId),
    Sleep(VarId),
    Origin(VarId, Origin),
    Close(GoalId),
    Site(SiteId, site::State),
    Probe(usize),
}

#[derive(Clone, Copy)]
struct Mark {
    trail: usize,
    vars: usize,
    goals: usize,
    sites: usize,
    first_woken: usize,
    first_unreviewed: usize,
    score: Score,
}

pub struct Solver<'a> {
    checker: &'a Checker<'a>,
    pub generics: Arc<Generics>,
    context: Option<ContextId>,
    vars: Vec<Var>,
    goals: Vec<Goal>,
    sites: Vec<Site>,
    probes: Vec<Probe>,
    woken: Vec<GoalId>,
    /// No site before this one is in [`site::State::Woken`].
    first_woken: usize,
    /// The guesses at the sites before this one have been reviewed.
    first_unreviewed: usize,
    /// A search that only tries out a tied overload breaks further ties as they come.
    is_trial: bool,
    /// Whether the elements of a literal may be `Any` for want of a common type.
    may_mix: bool,
    /// How many conformances are waiting for their conditions, which may go round in a circle.
    open_conformances: usize,
    trail: Vec<Undo>,
    score: Score,
}

impl<'a> Solver<'a> {
    pub fn new(checker: &'a Checker<'a>, generics: Arc<Generics>, context: Option<ContextId>) -> Self {
        let (vars, goals, sites, probes, woken, trail, score) = Default::default();
        Self {
            checker,
            generics,
            context,
            vars,
            goals,
            sites,
            probes,
            woken,
            first_woken: 0,
            first_unreviewed: 0,
            is_trial: false,
            may_mix: false,
            open_conformances: 0,
            trail,
            score,
        }
    }

    pub fn fresh(&mut self, origin: Origin, span: Span) -> Type {
        self.vars.push(Var { binding: None, origin, span, sleepers: SmallVec::new() });
        Type::new(TypeKind::Variable(self.vars.len() as u32 - 1))
    }

    /// Adds a constraint and all that follows from it.
    pub fn add(&mut self, constraint: Constraint, span: Span) -> Solved {
        self.require(constraint, span)?;
        self.propagate()
    }

    /// Gives each generic argument that was left out a variable.
    pub fn fill_holes(&mut self, ty: Type, span: Span) -> Solved<Type> {
        if !ty.contains(Contains::VARIABLE) {
            return Ok(ty);
        }
        if ty == special::hole() {
            return Ok(self.fresh(Origin::Plain, span));
        }
        let entry = ty.as_nominal().and_then(|(name, _)| self.checker.index.types.get(&name));
        let mut names = entry.into_iter().flat_map(|entry| &entry.param_names);
        let mut parts = Vec::new();
        for child in special::children(ty) {
            parts.push(match names.next() {
                Some(&name) if child == special::hole() => self.fresh(Origin::Generic(name), span),
                _ => self.fill_holes(child, span)?,
            });
        }
        if let Some(entry) = entry {
            let generics = self.checker.generics_of(Some(entry.context()));
            self.require_all(&generics.scope.requirements, &parts, span)?;
        }
        let mut parts = parts.into_iter();
        Ok(ty.map_children(|child| parts.next().unwrap_or(child)))
    }

    /// A type with every variable that is bound replaced.
    pub fn resolve(&self, ty: Type) -> Type {
        match self.shallow(ty) {
            ty if ty.contains(Contains::VARIABLE) => ty.map_children(|child| self.resolve(child)),
            ty => ty,
        }
    }

    /// The type that the solution gives an expression.
    pub fn ty(&self, ty: Type) -> Type {
        self.checker.erase_opened(&self.generics, self.resolve(ty))
    }

    fn shallow(&self, mut ty: Type) -> Type {
        while let Some(bound) = as_var(ty).and_then(|var| self.var(var).binding) {
            ty = bound;
        }
        ty
    }

    fn var(&self, var: VarId) -> &Var {
        &self.vars[var.0 as usize]
    }

    /// The origin of a type that is still a variable.
    fn origin(&self, ty: Type) -> Option<Origin> {
        as_var(self.shallow(ty)).map(|var| self.var(var).origin)
    }

    fn free_vars(&self, ty: Type, visit: &mut impl FnMut(VarId)) {
        let ty = self.shallow(ty);
        match as_var(ty) {
            Some(var) => visit(var),
            None if ty.contains(Contains::VARIABLE) => ty.kind().for_each_child(|child| self.free_vars(child, visit)),
            None => {}
        }
    }

    fn is_resolved(&self, ty: Type) -> bool {
        let mut is_resolved = true;
        self.free_vars(ty, &mut |_| is_resolved = false);
        is_resolved
    }

    fn bind(&mut self, var: VarId, ty: Type) {
        self.vars[var.0 as usize].binding = Some(ty);
        self.trail.push(Undo::Bind(var));
        self.wake(var);
    }

    fn wake(&mut self, var: VarId) {
        self.woken.extend(self.vars[var.0 as usize].sleepers.iter().rev());
    }

    fn set_origin(&mut self, var: VarId, origin: Origin) {
        let old = std::mem::replace(&mut self.vars[var.0 as usize].origin, origin);
        self.trail.push(Undo::Origin(var, old));
        self.wake(var);
    }

    /// Lets the search give a type to a variable that was waiting for its context.
    fn release(&mut self, ty: Type, origin: Origin) {
        if let (Some(var), Some(Origin::Output)) = (as_var(self.shallow(ty)), self.origin(ty)) {
            self.set_origin(var, origin);
        }
    }

    /// Keeps a constraint until a variable in one of `types` is bound.
    fn sleep(&mut self, constraint: Constraint, span: Span, types: impl IntoIterator<Item = Type>) -> Solved {
        let goal = GoalId(self.goals.len() as u32);
        self.goals.push(Goal { constraint, span, is_open: true });
        let mut vars = SmallVec::<[VarId; 4]>::new();
        types.into_iter().for_each(|ty| self.free_vars(ty, &mut |var| vars.push(var)));
        for var in vars {
            self.vars[var.0 as usize].sleepers.push(goal);
            self.trail.push(Undo::Sleep(var));
        }
        Ok(())
    }

    /// The constraints that wait on a variable.
    fn constraints_on(&self, var: VarId) -> impl Iterator<Item = &Constraint> {
        let goals = self.var(var).sleepers.iter().map(|goal| &self.goals[goal.0 as usize]);
        goals.filter(|goal| goal.is_open).map(|goal| &goal.constraint)
    }

    fn propagate(&mut self) -> Solved {
        while let Some(id) = self.woken.pop() {
            let goal = &mut self.goals[id.0 as usize];
            if std::mem::take(&mut goal.is_open) {
                let (constraint, span) = (goal.constraint.clone(), goal.span);
                self.trail.push(Undo::Close(id));
                self.require(constraint, span)?;
            }
        }
        Ok(())
    }

    fn require(&mut self, constraint: Constraint, span: Span) -> Solved {
        match constraint {
            Constraint::Equal(left, right) => {
                self.unify(left, right, span).map_err(|_| self.mismatch(left, right, span))
            }
            Constraint::Convert(from, to, conversion) => {
                self.convert(from, to, conversion, span).map_err(|failure| match failure.reason {
                    Reason::Mismatch(..) => self.mismatch(from, to, span),
                    _ => failure,
                })
            }
            Constraint::Point { from, to, is_inout } => self.point(from, to, is_inout, span),
            Constraint::Conforms(ty, protocol) => self.conform(ty, protocol, span),
            Constraint::Inherits(ty, class) => self.inherit(ty, class, span),
            Constraint::Associated { base, name, result } => self.associate(base, name, result, span),
            Constraint::Flatten { inner, result } => self.flatten(inner, result, span),
            Constraint::Literal { ty, literal, element } => self.express(ty, literal, element, span),
            Constraint::Closure(ty, shape) => self.shape_closure(ty, shape, span),
            Constraint::Discard(ty) => self.discard(ty, span),
            Constraint::Site(site) => self.visit_site(site),
        }
    }

    /// Requires what a declaration does of its generic arguments.
    fn require_all(&mut self, requirements: &[Requirement], args: &[Type], span: Span) -> Solved {
        for &requirement in requirements {
            let constraint = match requirement {
                Requirement::Conforms(ty, protocol) => Constraint::Conforms(self.open(ty, args, span)?, protocol),
                Requirement::Inherits(ty, class) => {
                    Constraint::Inherits(self.open(ty, args, span)?, self.open(class, args, span)?)
                }
                Requirement::Same(left, right) => {
                    Constraint::Equal(self.open(left, args, span)?, self.open(right, args, span)?)
                }
            };
            self.require(constraint, span)?;
        }
        Ok(())
    }

    /// Substitutes generic arguments. An associated type of a variable becomes a variable too.
    fn open(&mut self, ty: Type, args: &[Type], span: Span) -> Solved<Type> {
        if !ty.contains(Contains::MEMBER) {
            return Ok(ty.replace_params(args));
        }
        if let TypeKind::Member { base, name } = *ty.kind() {
            let base = self.open(base, args, span)?;
            return self.member_type(base, name, span);
        }
        let parts = special::children(ty).into_iter().map(|child| self.open(child, args, span));
        let mut parts = parts.collect::<Solved<silo_ir::TypeList>>()?.into_iter();
        Ok(ty.map_children(|child| parts.next().unwrap_or(child)))
    }

    fn mark(&self) -> Mark {
        let (vars, goals, sites) = (self.vars.len(), self.goals.len(), self.sites.len());
        let Self { first_woken, first_unreviewed, score, .. } = *self;
        Mark { trail: self.trail.len(), vars, goals, sites, first_woken, first_unreviewed, score }
    }

    fn roll_back(&mut self, mark: Mark) {
        for undo in self.trail.drain(mark.trail..).rev() {
            match undo {
                Undo::Bind(var) => self.vars[var.0 as usize].binding = None,
                Undo::Sleep(var) => drop(self.vars[var.0 as usize].sleepers.pop()),
                Undo::Origin(var, origin) => self.vars[var.0 as usize].origin = origin,
                Undo::Close(goal) => self.goals[goal.0 as usize].is_open = true,
                Undo::Site(site, state) => self.sites[site.0].state = state,
                Undo::Probe(probe) => self.probes[probe].is_answered = false,
            }
        }
        self.vars.truncate(mark.vars);
        self.goals.truncate(mark.goals);
        self.sites.truncate(mark.sites);
        self.woken.clear();
        (self.first_woken, self.first_unreviewed, self.score) = (mark.first_woken, mark.first_unreviewed, mark.score);
    }
}

fn as_var(ty: Type) -> Option<VarId> {
    if let TypeKind::Variable(index) = ty.kind() { Some(VarId(*index)) } else { None }
}

impl Checker<'_> {
    /// Whether a value of one type can stand for one of the other.
    pub(super) fn is_subtype(&self, generics: &Arc<Generics>, from: Type, to: Type, span: Span) -> bool {
        from == to
            || Solver::new(self, generics.clone(), None)
                .add(Constraint::Convert(from, to, Conversion::Plain), span)
                .is_ok()
    }
}
