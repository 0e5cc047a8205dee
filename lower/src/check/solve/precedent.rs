//! Remembers how the overloads rank for arguments of plain types, since most sites are like `i + 1` and `a[i]`.
//!
//! A precedent is ranked without any context for its result. The context can only rule candidates out, which the
//! search finds when it tries them.

use std::sync::Arc;

use silo_ir::{Span, Symbol, Type};
use smallvec::SmallVec;

use super::{Argument, Candidate, Literal, Lookup, Origin, Site, SiteId, Solver, Target};
use crate::check::lookup::Fixity;
use crate::syntax::ast::Modifiers;
use crate::typed::Member;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    Value(Type),
    Literal(Literal),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Operator(Fixity),
    Member(Type),
    Callee(Type),
}

/// All that the ranking of a site depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    name: Symbol,
    place: Place,
    args: SmallVec<[(Option<Symbol>, Operand); 2]>,
    /// Whether the code is the user's and whether it is the library's, which decide the names that it sees.
    author: (bool, bool),
}

/// The viable members with their receivers, the best first. There is none if the order is open to doubt.
pub type Precedent = Option<Arc<[(Member, Option<Type>)]>>;

impl Solver<'_> {
    pub(super) fn precedent(&self, id: SiteId) -> Option<Vec<Candidate>> {
        let site = &self.sites[id.0];
        let question = self.question(site)?;
        let precedent =
            self.checker.known.precedents.get(question.clone(), || self.answer(&question, site.name.span))?;
        Some(precedent.iter().map(|&(member, base)| Candidate::new(Target::Member(member), base)).collect())
    }

    fn question(&self, site: &Site) -> Option<Question> {
        let plain = |ty: Type| Some(self.resolve(ty)).filter(|ty| ty.is_concrete());
        let place = match site.lookup {
            _ if site.requirement.is_some() || site.labels.is_some() || self.may_follow_result(site) => return None,
            Lookup::Operator(fixity) => Place::Operator(fixity),
            Lookup::Member(base) => Place::Member(plain(base)?),
            Lookup::Callee(callee) => Place::Callee(plain(callee)?),
            Lookup::Given(_) | Lookup::Implicit(_) => return None,
        };
        let operand = |arg: &Argument| match self.origin(arg.ty) {
            _ if arg.is_inout || arg.is_trailing => None,
            Some(Origin::Literal(Literal::Array | Literal::Dictionary)) => None,
            Some(Origin::Literal(literal)) => Some((arg.label, Operand::Literal(literal))),
            _ => Some((arg.label, Operand::Value(plain(arg.ty)?))),
        };
        let args: SmallVec<_> = site.args.as_ref()?.iter().map(operand).collect::<Option<_>>()?;
        let is_anchored = !site.is_operator() || args.iter().any(|(_, operand)| matches!(operand, Operand::Value(_)));
        let author = (self.checker.index.is_user(site.name.span), self.checker.index.is_library(site.name.span));
        is_anchored.then_some(Question { name: site.name.name, place, args, author })
    }

    fn answer(&self, question: &Question, span: Span) -> Precedent {
        let mut solver = Solver::new(self.checker, self.checker.no_generics.clone(), None);
        let mut args = Vec::new();
        for &(label, operand) in &question.args {
            let ty = match operand {
                Operand::Value(ty) => ty,
                Operand::Literal(literal) => solver.literal(literal, Type::unit(), span).ok()?,
            };
            args.push(Argument { label, ..Argument::plain(ty, span) });
        }
        let lookup = match question.place {
            Place::Operator(fixity) => Lookup::Operator(fixity),
            Place::Member(base) => Lookup::Member(base),
            Place::Callee(callee) => Lookup::Callee(callee),
        };
        let name = crate::syntax::ast::Ident { name: question.name, span };
        let site = Site::new(lookup, name, Some(args), solver.fresh(Origin::Output, span));
        let is_open_to_all = |candidate: &Candidate| {
            let Target::Member(member) = candidate.target else { return false };
            let modifiers = self.checker.index.access_of(member);
            self.is_callable(&candidate.target) && !modifiers.intersects(Modifiers::PRIVATE | Modifiers::FILEPRIVATE)
        };
        solver.look_up(&site).ok().filter(|all| all.iter().all(is_open_to_all))?;
        solver.sites.push(site);
        let ranking = solver.rank_by_trial(SiteId(0)).ok().filter(|ranking| !ranking.is_tied)?;
        ranking.viable.into_iter().map(|found| Some((found.target.member()?, found.base))).collect()
    }
}
