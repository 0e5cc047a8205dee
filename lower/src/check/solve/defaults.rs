//! The steps of the search that give a variable a type: one of its bounds, or else a default.

use silo_ir::Type;

use super::bounds::Bounds;
use super::search::Move;
use super::{Constraint, Literal, Lookup, Origin, SiteId, Solver, VarId, as_var};
use crate::check::special;

/// How many of the latest open constraints are searched for a literal's type.
const HINT_WINDOW: usize = 32;

fn bindings(var: VarId, types: impl IntoIterator<Item = Type>) -> Vec<Move> {
    types.into_iter().map(|ty| Move::Bind(var, ty)).collect()
}

impl Solver<'_> {
    /// A variable to which only values of known type convert.
    pub(super) fn join_settled_bounds(&self) -> Vec<Move> {
        self.join_bounds(|var, bounds| self.var(var).origin != Origin::Output && !bounds.is_waiting)
    }

    /// The values whose types are still open most likely have the type of the others.
    pub(super) fn join_bounds_so_far(&self) -> Vec<Move> {
        self.join_bounds(|var, bounds| {
            self.var(var).origin != Origin::Output && self.erased_option(var, bounds).is_none()
        })
    }

    pub(super) fn join_any_bounds(&self) -> Vec<Move> {
        self.join_bounds(|_, _| true)
    }

    fn join_bounds(&self, is_wanted: impl Fn(VarId, &Bounds) -> bool) -> Vec<Move> {
        let options = |var| {
            let bounds = Some(self.bounds(var)).filter(|bounds| is_wanted(var, bounds))?;
            Some(bindings(var, self.options_from_below(var, &bounds))).filter(|moves| !moves.is_empty())
        };
        self.unbound().find_map(options).unwrap_or_default()
    }

    pub(super) fn take_upper_bound(&self) -> Vec<Move> {
        let is_free =
            |&var: &VarId| !matches!(self.var(var).origin, Origin::Closure | Origin::Literal(_) | Origin::Output);
        let mut all = self.unbound().filter(is_free).map(|var| (var, self.bounds(var)));
        let Some((var, Bounds { upper, .. })) = all.find(|(_, bounds)| !bounds.upper.is_empty() && !bounds.is_waiting)
        else {
            return Vec::new();
        };
        let inner = upper.iter().filter_map(|ty| ty.wrapped()).map(|ty| self.shallow(ty));
        bindings(var, upper.iter().copied().chain(inner))
    }

    /// A literal or a closure that a member is looked up in, so that nothing but its default can give it a type.
    pub(super) fn default_base(&self) -> Vec<Move> {
        let is_base_of = |var: VarId, id: SiteId| {
            let site = &self.sites[id.0];
            !matches!(site.lookup, Lookup::Implicit(_)) && self.unknown_base(site).and_then(as_var) == Some(var)
        };
        let is_base = |&var: &VarId| {
            self.constraints_on(var).any(|each| matches!(*each, Constraint::Site(id) if is_base_of(var, id)))
        };
        self.default_first(self.unbound().filter(is_base))
    }

    /// The outermost collection literal goes first, as its element type may settle all those within it.
    pub(super) fn default_collection(&self) -> Vec<Move> {
        let is_collection =
            |&var: &VarId| matches!(self.var(var).origin, Origin::Literal(Literal::Array | Literal::Dictionary));
        self.default_first(self.unbound().rev().filter(is_collection).filter(|&var| !self.awaits_site(var)))
    }

    pub(super) fn default_literal(&self, is_wanted: fn(Literal) -> bool) -> Vec<Move> {
        self.default_first(
            self.unbound()
                .filter(|&var| matches!(self.var(var).origin, Origin::Literal(literal) if is_wanted(literal))),
        )
    }

    pub(super) fn default_anything(&self) -> Vec<Move> {
        self.default_first(self.unbound())
    }

    fn default_first(&self, mut vars: impl Iterator<Item = VarId>) -> Vec<Move> {
        let defaults = |var: VarId| match self.var(var).origin {
            Origin::Literal(literal) => Some(bindings(var, self.types_for_literal(literal))),
            Origin::Closure => Some(bindings(var, [self.own_closure_type(var)?])),
            _ => None,
        };
        vars.find_map(defaults).unwrap_or_default()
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

    fn own_closure_type(&self, var: VarId) -> Option<Type> {
        self.constraints_on(var).find_map(|constraint| match constraint {
            Constraint::Closure(ty, shape) if as_var(self.shallow(*ty)) == Some(var) => Some(shape.ty()),
            _ => None,
        })
    }

    /// A literal's usual types, and then any other that the statement is still waiting to use.
    fn types_for_literal(&self, literal: Literal) -> Vec<Type> {
        let mut types = literal.usual_types();
        let open = self.goals.iter().rev().filter(|goal| goal.is_open).take(HINT_WINDOW);
        for hint in open.flat_map(|goal| self.types_awaited_by(&goal.constraint)) {
            special::any_part(self.resolve(hint), &mut |part| {
                if !types.contains(&part) && self.is_resolved(part) && self.can_express(part, literal) {
                    types.push(part);
                }
                false
            });
        }
        types
    }

    fn types_awaited_by(&self, constraint: &Constraint) -> Vec<Type> {
        let id = match *constraint {
            Constraint::Convert(from, to, _) => return vec![from, to],
            Constraint::Associated { result, .. } | Constraint::Flatten { result, .. } => return vec![result],
            Constraint::Site(id) => id,
            _ => return Vec::new(),
        };
        let site = &self.sites[id.0];
        let mut types: Vec<_> = site.args.iter().flatten().map(|arg| arg.ty).chain([site.result]).collect();
        if let Lookup::Member(base) = site.lookup {
            types.push(base);
        }
        if !site.is_operator() && self.unknown_base(site).is_none() {
            for shape in self.candidates(id).iter().flatten().filter_map(|candidate| self.shape(&candidate.target)) {
                types.extend(shape.params.iter().map(|param| param.ty).filter(|ty| ty.is_concrete()));
            }
        }
        types
    }

    /// Decides what nothing constrains.
    pub(super) fn unconstrained(&self) -> Vec<Move> {
        let open = || self.goals.iter().filter(|goal| goal.is_open);
        let blocked = open().find_map(|goal| match goal.constraint {
            Constraint::Flatten { inner, result } if self.resolve(result).wrapped() != Some(self.resolve(inner)) => {
                Some(vec![Move::Equate(Type::optional(inner), result, goal.span)])
            }
            Constraint::Site(id) => self.supplied_base(id),
            _ => None,
        });
        let conversion = || {
            open().find_map(|goal| match goal.constraint {
                Constraint::Convert(from, to, _) => Some(vec![Move::Equate(from, to, goal.span)]),
                _ => None,
            })
        };
        // The result of a closure that only throws, and the element of an empty literal.
        let result = || {
            self.probes.iter().filter(|probe| probe.is_answered).find_map(|probe| as_var(self.shallow(probe.result)))
        };
        let element = || self.unbound().find(|&var| self.var(var).origin == Origin::Element);
        (blocked.or_else(conversion))
            .or_else(|| Some(bindings(result()?, [Type::unit()])))
            .or_else(|| element().map(|var| bindings(var, [self.widest_element(var)])))
            .unwrap_or_default()
    }
}
