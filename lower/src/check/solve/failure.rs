//! Why a statement has no solution. Most failures only rule out an overload, so the words are chosen late.

use silo_ir::{Diagnostic, OrderedSet, Span, Symbol, Type, sym};

use super::{Candidate, Literal, Origin, Site, Solver, spell_labels};
use crate::check::{Fault, lookup, outside, special};

/// How many overloads a message spells out.
const MOST_LISTED: usize = 3;

pub struct Failure {
    pub(super) reason: Reason,
    span: Span,
}

pub(super) enum Reason {
    Mismatch(Type, Type),
    DoesNotConform(Type, Symbol),
    NotLiteral(Literal, Type),
    NoMember(Type, Symbol),
    NoOverload(Symbol, Vec<Type>),
    ClosureArity { has: usize, wanted: usize },
    Uninferred(Origin),
    Other(Fault),
}

impl Solver<'_> {
    pub(super) fn fail(&self, reason: Reason, span: Span) -> Box<Failure> {
        Box::new(Failure { reason, span })
    }

    pub(super) fn mismatch(&self, from: Type, to: Type, span: Span) -> Box<Failure> {
        self.fail(Reason::Mismatch(self.resolve(from), self.resolve(to)), span)
    }

    pub(super) fn refuse(&self, message: String, span: Span) -> Box<Failure> {
        self.fail(Reason::Other(Diagnostic::error(span, message).into()), span)
    }

    /// None of the candidates takes the site's labels.
    pub(super) fn wrong_labels(&self, site: &Site, candidates: &[Candidate]) -> Box<Failure> {
        let (name, span) = (site.name.name, site.name.span);
        if site.is_operator() {
            return self.no_overload(site);
        }
        let labels = || site.args.iter().flatten().map(|arg| arg.label);
        let mut members = candidates.iter().filter_map(|candidate| candidate.target.member());
        if let Some(label) = labels().flatten().find(|label| outside::is_label(label.as_str()))
            && members.any(|member| self.checker.is_library_member(member))
        {
            let refusal = Diagnostic::unsupported(span, format_args!("'{name}' with the argument '{label}:'"));
            return self.fail(Reason::Other(refusal.into()), span);
        }
        let mut wanted = OrderedSet::default();
        for (target, shape) in candidates.iter().filter_map(|each| Some((&each.target, self.shape(&each.target)?))) {
            if special::mentions(shape.result, special::invalid()) {
                return self.fail(Reason::Other(Fault::REPORTED), span);
            }
            let labels = shape.params.iter().map(|param| param.label);
            wanted.extend(self.is_callable(target).then(|| format!("({})", spell_labels(labels))));
        }
        let (given, wanted) = (spell_labels(labels()), Vec::from_iter(wanted));
        let message = match wanted.len() {
            0 => format!("'{name}' is not a function"),
            1..=MOST_LISTED => format!("'{name}' takes the arguments {}, not ({given})", wanted.join(" or ")),
            _ => format!("no '{name}' takes the arguments ({given})"),
        };
        self.refuse(message, span)
    }

    pub(super) fn no_overload(&self, site: &Site) -> Box<Failure> {
        let operands = self.operands(site).into_iter().flatten().map(|ty| self.presumed(ty));
        self.fail(Reason::NoOverload(site.name.name, operands.collect()), site.name.span)
    }

    /// A type for a message, in which a literal counts as its default type.
    fn presumed(&self, ty: Type) -> Type {
        match self.origin(ty) {
            Some(Origin::Literal(literal)) => literal.usual_types()[0],
            _ => self.resolve(ty),
        }
    }

    /// That `"a" + 1` misses a requirement of some generic overload would only mislead.
    pub(super) fn plainest(&self, failure: Box<Failure>) -> Box<Failure> {
        let is_shared = |site: &&Site| site.is_operator() || site.name.name == sym!("subscript");
        match (&failure.reason, self.sites.iter().filter(is_shared).find(|site| site.name.span == failure.span)) {
            (Reason::DoesNotConform(..), Some(site)) => self.no_overload(site),
            _ => failure,
        }
    }

    pub fn explain(&self, failure: Failure) -> Fault {
        let is_invalid = std::cell::Cell::new(false);
        let show = |ty: Type| {
            is_invalid.set(is_invalid.get() || special::mentions(ty, special::invalid()));
            self.checker.show(&self.generics, ty)
        };
        let message = match failure.reason {
            Reason::Other(fault) => return fault,
            Reason::Mismatch(from, to) if from.wrapped() == Some(to) => {
                format!("a value of the optional type '{}' must be unwrapped to be used as '{}'", show(from), show(to))
            }
            Reason::Mismatch(from, to) => format!("cannot convert a value of type '{}' to '{}'", show(from), show(to)),
            Reason::DoesNotConform(ty, protocol) => format!("'{}' does not conform to '{protocol}'", show(ty)),
            Reason::NotLiteral(literal, ty) => format!("cannot convert {} to '{}'", literal.description(), show(ty)),
            Reason::NoMember(ty, name) if self.is_left_out(ty, name) => {
                return Diagnostic::unsupported(failure.span, format_args!("the member '{name}' of '{}'", show(ty)))
                    .into();
            }
            Reason::NoMember(ty, name) => self.missing_member(ty, name, &show),
            Reason::NoOverload(name, args) => {
                let args: Vec<_> = args.into_iter().map(|ty| format!("'{}'", show(ty))).collect();
                match args.join(if lookup::is_operator(name) { " and " } else { ", " }) {
                    args if lookup::is_operator(name) => format!("operator '{name}' cannot be applied to {args}"),
                    args if args.is_empty() => format!("no '{name}' has the type that is needed here"),
                    args => format!("no '{name}' takes {args} and has the type that is needed here"),
                }
            }
            Reason::ClosureArity { has, wanted } => format!("the closure has {has} parameters, but is given {wanted}"),
            Reason::Uninferred(Origin::Generic(name)) => format!("cannot infer the generic parameter '{name}'"),
            Reason::Uninferred(Origin::Implicit) => "cannot infer the type that this member belongs to".to_owned(),
            Reason::Uninferred(_) => "cannot infer this type; write it out".to_owned(),
        };
        if is_invalid.get() { Fault::REPORTED } else { Diagnostic::error(failure.span, message).into() }
    }

    /// Whether one of the library's types may have this member in Swift.
    fn is_left_out(&self, base: Type, name: Symbol) -> bool {
        let index = &self.checker.index;
        let entry = base.instance().unwrap_or(base).as_nominal().and_then(|(name, _)| index.types.get(&name));
        entry.is_some_and(|entry| index.is_library(entry.decl.span)) && outside::is_member(name.as_str())
    }

    fn missing_member(&self, base: Type, name: Symbol, show: &dyn Fn(Type) -> String) -> String {
        let has = |ty: Type| !self.checker.members_named(&self.generics, ty, name).is_empty();
        let owner = base.instance().unwrap_or(base);
        match base.wrapped() {
            Some(wrapped) if has(wrapped) => {
                format!("a value of the optional type '{}' must be unwrapped to use its member '{name}'", show(base))
            }
            Some(wrapped) if name == sym!("callAsFunction") && wrapped.as_function().is_some() => {
                format!("a value of the optional type '{}' must be unwrapped to be called", show(base))
            }
            _ if name == sym!("callAsFunction") => format!("cannot call a value of type '{}'", show(base)),
            _ if name == sym!("subscript") => format!("a value of type '{}' has no subscript", show(base)),
            _ if has(owner) && base == owner => {
                format!("'{name}' belongs to the type '{}', not to an instance", show(owner))
            }
            _ if has(owner) => format!("'{name}' belongs to an instance of '{}', not to the type", show(owner)),
            _ => format!("'{}' has no member '{name}'", show(owner)),
        }
    }
}
