//! A site is a place where a name, a member, an operator or a call must be given one meaning.

use std::rc::Rc;

use silo_ir::{Symbol, Type, TypeList};

use super::arguments::{Scan, Slots};
use super::{Argument, Constraint, Origin, Solved, Solver, Undo};
use crate::check::declare::Signature;
use crate::check::index::ValueName;
use crate::check::lookup::Fixity;
use crate::syntax::ast;
use crate::typed::{CodeId, Member, Param};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SiteId(pub(super) usize);

#[derive(Clone)]
pub struct Site {
    pub lookup: Lookup,
    pub name: ast::Ident,
    /// Of a compound name, such as `f(x:)`.
    pub labels: Option<Vec<Option<Symbol>>>,
    pub args: Option<Vec<Argument>>,
    pub result: Type,
    /// The requirement and the conforming type that the site finds a witness for. The types must then match exactly.
    pub requirement: Option<(Member, Type)>,
    pub state: State,
}

#[derive(Clone)]
pub enum Lookup {
    Given(Vec<Candidate>),
    /// On a value of this type, which is a metatype for a static member.
    Member(Type),
    /// `.name`, among the static members of this type or of what it wraps.
    Implicit(Type),
    /// `Fixity::Infix` stands for any if the operator is used as a value.
    Operator(Fixity),
    /// A call of a value of this type.
    Callee(Type),
}

#[derive(Clone)]
pub struct Candidate {
    pub target: Target,
    /// The type of the receiver. An operator has none, and infers it from its operands.
    pub base: Option<Type>,
    pub scan: Scan,
}

impl Candidate {
    pub fn new(target: Target, base: Option<Type>) -> Self {
        Self { target, base, scan: Scan::Forward }
    }
}

#[derive(Clone)]
pub enum Target {
    Member(Member),
    Case {
        nominal: Symbol,
        index: u32,
    },
    Nested(CodeId, Rc<NestedFunction>),
    /// A call of a function value.
    Function(Type),
    Element(u32, Type),
    /// An implicitly unwrapped optional, as it is or forced.
    Optional {
        ty: Type,
        is_forced: bool,
    },
}

pub struct NestedFunction {
    pub signature: Signature,
    /// How many of its generic parameters are those of the enclosing code.
    pub outer_count: u32,
    pub throws: ast::Throws,
    /// Its result is written `T!`.
    pub is_implicitly_unwrapped: bool,
}

impl Target {
    pub fn member(&self) -> Option<Member> {
        if let Self::Member(member) = *self { Some(member) } else { None }
    }
}

impl From<ValueName> for Target {
    fn from(value: ValueName) -> Self {
        match value {
            ValueName::Member(member) => Self::Member(member),
            ValueName::Case { nominal, index } => Self::Case { nominal, index },
        }
    }
}

#[derive(Clone)]
pub enum State {
    /// The type to look in is not known yet.
    Blocked,
    /// It has several candidates, and more is known than when they were last tried.
    Woken,
    Tried,
    /// Choosing early has failed, so it waits until every operand is known.
    Postponed,
    Chosen(Rc<Choice>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Value,
    Call,
    /// A function that is not called, and so becomes a closure.
    Reference,
}

pub struct Choice {
    pub target: Target,
    pub form: Form,
    /// The type that the receiver converts to.
    pub receiver: Option<Type>,
    pub substitutions: TypeList,
    pub params: Vec<Param>,
    pub slots: Slots,
    pub result: Type,
    /// The site that decides whether an implicitly unwrapped result is forced.
    pub unwrap: Option<SiteId>,
    /// The site that calls the value with this one's arguments.
    pub call: Option<SiteId>,
    /// An operator that was chosen before the types of all its operands were known.
    pub(super) is_guess: bool,
}

impl Site {
    pub fn new(lookup: Lookup, name: ast::Ident, args: Option<Vec<Argument>>, result: Type) -> Self {
        Self { lookup, name, labels: None, args, result, requirement: None, state: State::Blocked }
    }

    /// A choice between leaving an implicitly unwrapped optional as it is and forcing it.
    pub fn unwrapping(ty: Type, name: ast::Ident, result: Type) -> Self {
        let candidates = [false, true].map(|is_forced| Candidate::new(Target::Optional { ty, is_forced }, None));
        Self::new(Lookup::Given(candidates.into()), name, None, result)
    }

    pub(super) fn is_operator(&self) -> bool {
        matches!(self.lookup, Lookup::Operator(_))
    }
}

impl Solver<'_> {
    pub fn add_site(&mut self, site: Site) -> Solved<SiteId> {
        let id = self.push_site(site)?;
        self.propagate()?;
        Ok(id)
    }

    pub(super) fn push_site(&mut self, site: Site) -> Solved<SiteId> {
        let id = SiteId(self.sites.len());
        self.sites.push(site);
        self.visit_site(id)?;
        Ok(id)
    }

    pub fn choice(&self, site: SiteId) -> &Choice {
        match &self.sites[site.0].state {
            State::Chosen(choice) => choice,
            _ => unreachable!("a solution chooses at every site"),
        }
    }

    pub fn substitutions(&self, choice: &Choice) -> TypeList {
        choice.substitutions.iter().map(|&ty| self.resolve(ty)).collect()
    }

    pub(super) fn set_state(&mut self, id: SiteId, state: State) {
        if matches!(state, State::Woken) {
            self.first_woken = self.first_woken.min(id.0);
        }
        let old = std::mem::replace(&mut self.sites[id.0].state, state);
        self.trail.push(Undo::Site(id, old));
    }

    /// Commits to a site's only candidate, or else leaves the choice to the search.
    pub(super) fn visit_site(&mut self, id: SiteId) -> Solved {
        let site = &self.sites[id.0];
        let (span, result) = (site.name.span, site.result);
        let base = match site.lookup {
            _ if matches!(site.state, State::Chosen(_)) => return Ok(()),
            Lookup::Member(base) | Lookup::Callee(base) | Lookup::Implicit(base) => Some(base),
            Lookup::Given(_) | Lookup::Operator(_) => None,
        };
        if let Some(base) = base.filter(|_| self.unknown_base(site).is_some()) {
            return self.sleep(Constraint::Site(id), span, [base]);
        }
        let mut is_reference = site.args.is_none();
        if !site.is_operator() && matches!(site.state, State::Blocked) {
            let candidates = self.candidates(id)?;
            if let [only] = &candidates[..] {
                return self.commit(id, only);
            }
            is_reference &= candidates.iter().all(|candidate| self.is_callable(&candidate.target));
        } else {
            is_reference &= site.is_operator();
        }
        if is_reference {
            // A function that is used as a value takes its type from the context, as a closure does.
            self.release(result, Origin::Closure);
        }
        let site = &self.sites[id.0];
        let watched: TypeList = site.args.iter().flatten().map(|arg| arg.ty).chain(base).chain([result]).collect();
        if !matches!(site.state, State::Postponed) || self.is_ready(id) {
            self.set_state(id, State::Woken);
        }
        self.sleep(Constraint::Site(id), span, watched)
    }

    /// The variable that must be bound before the site's candidates can be looked up.
    pub(super) fn unknown_base(&self, site: &Site) -> Option<Type> {
        let base = match site.lookup {
            Lookup::Member(base) | Lookup::Callee(base) => self.shallow(base).instance().unwrap_or(base),
            Lookup::Implicit(base) => {
                let is_optional_case = matches!(site.name.name.as_str(), "none" | "some");
                if is_optional_case { base } else { self.unwrapped(base) }
            }
            Lookup::Given(_) | Lookup::Operator(_) => return None,
        };
        self.origin(base).map(|_| self.shallow(base))
    }

    /// What is inside any number of optionals.
    pub(super) fn unwrapped(&self, ty: Type) -> Type {
        let ty = self.shallow(ty);
        ty.wrapped().map_or(ty, |inner| self.unwrapped(inner))
    }

    /// The types of the arguments, or of those that a function value will be given.
    pub(super) fn operands(&self, site: &Site) -> Option<TypeList> {
        if let Some(args) = &site.args {
            return Some(args.iter().map(|arg| self.shallow(arg.ty)).collect());
        }
        let params = &self.shallow(site.result).as_function()?.params;
        Some(match params[..] {
            [only] if let Some(elements) = self.shallow(only.ty).as_tuple() => {
                elements.iter().map(|each| self.shallow(each.ty)).collect()
            }
            _ => params.iter().map(|param| self.shallow(param.ty)).collect(),
        })
    }

    /// Whether all is known of the arguments that can be known before choosing.
    pub(super) fn is_ready(&self, id: SiteId) -> bool {
        let site = &self.sites[id.0];
        let Some(operands) = self.operands(site) else { return self.origin(site.result) != Some(Origin::Closure) };
        let mut is_known = true;
        for &operand in &operands {
            self.free_vars(operand, &mut |var| {
                is_known &= matches!(self.var(var).origin, Origin::Literal(_) | Origin::Closure | Origin::Implicit);
            });
        }
        is_known && (!site.is_operator() || self.has_anchor(site))
    }

    /// Whether a literal operand may have a type of the program's own that only the result reveals, as in `2 * count`.
    pub(super) fn may_follow_result(&self, site: &Site) -> bool {
        let is_literal = |arg: &Argument| matches!(self.origin(arg.ty), Some(Origin::Literal(_)));
        self.checker.user_operators.contains(&site.name.name) && site.args.iter().flatten().any(is_literal)
    }

    /// Whether an operator has a type to be looked up in, other than a literal's default.
    pub(super) fn has_anchor(&self, site: &Site) -> bool {
        let is_typed = |ty: Type| self.origin(ty).is_none();
        let result = self.shallow(site.result);
        self.operands(site).is_some_and(|operands| {
            operands.into_iter().any(is_typed)
                || site.args.is_some()
                    && is_typed(result)
                    && result != crate::check::special::bool()
                    && !result.is_unit()
        })
    }
}
