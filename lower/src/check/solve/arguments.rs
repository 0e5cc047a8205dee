//! Matches the arguments of a call to parameters, by their labels.

use std::ops::Range;

use silo_ir::{Span, Symbol, Type, TypeKind};
use smallvec::SmallVec;

use crate::check::special;
use crate::typed::Param;

#[derive(Clone, Copy)]
pub struct Argument {
    pub label: Option<Symbol>,
    pub ty: Type,
    pub span: Span,
    pub is_inout: bool,
    pub is_trailing: bool,
    /// A call of `map` or the like, whose type `??` does not hold its other operand to.
    pub is_loose: bool,
    /// Ends in `as T` or `as! T`, which keeps an existential from being opened.
    pub is_cast: bool,
}

impl Argument {
    pub fn plain(ty: Type, span: Span) -> Self {
        Self { label: None, ty, span, is_inout: false, is_trailing: false, is_loose: false, is_cast: false }
    }
}

/// For each parameter, the arguments that it takes: none if it has its default, and any number if it is variadic.
pub type Slots = SmallVec<[Range<usize>; 4]>;

/// Which of several parameters takes a lone trailing closure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scan {
    Forward,
    /// The last that could. Swift 5 prefers this, if the types allow it.
    Backward,
    /// The first, where there is a backward match too.
    Fallback,
}

fn is_optional(param: &Param) -> bool {
    param.has_default || param.is_variadic
}

fn takes_function(param: &Param) -> bool {
    let ty = argument_type(param);
    ty.wrapped().unwrap_or(ty).as_function().is_some()
}

pub fn match_backward(params: &[Param], args: &[Argument]) -> Option<Slots> {
    let (_, others) = args.split_last().filter(|(last, _)| last.is_trailing && last.label.is_none())?;
    let takes_anything = |ty: Type| ty == special::any() || matches!(ty.kind(), TypeKind::Param(_));
    let taker =
        params.iter().rposition(|param| takes_function(param) || takes_anything(param.ty) || !is_optional(param))?;
    let mut slots = match_arguments(&params[..taker], others)?;
    slots.push(others.len()..args.len());
    slots.resize(params.len(), args.len()..args.len());
    Some(slots)
}

pub fn match_arguments(params: &[Param], args: &[Argument]) -> Option<Slots> {
    let first_trailing = args.iter().position(|arg| arg.is_trailing);
    let mut next = 0;
    let mut slots = Slots::new();
    for (position, param) in params.iter().enumerate() {
        let takes = args.get(next).is_some_and(|arg| {
            if Some(next) != first_trailing {
                return arg.label == param.label;
            }
            // The first trailing closure has no label. It passes over a parameter that can do without it, unless that
            // takes a function and no later one would go empty.
            let still_required = params[position + 1..].iter().filter(|later| !is_optional(later)).count();
            !is_optional(param) || takes_function(param) && still_required < args.len() - next
        });
        let start = next;
        next += usize::from(takes);
        while takes && param.is_variadic && args.get(next).is_some_and(|arg| arg.label.is_none() && !arg.is_trailing) {
            next += 1;
        }
        if !takes && !is_optional(param) {
            return None;
        }
        slots.push(start..next);
    }
    (next == args.len()).then_some(slots)
}

/// Labels as in `f(from:_:)`.
pub fn spell_labels(labels: impl Iterator<Item = Option<Symbol>>) -> String {
    labels.map(|label| format!("{}:", label.map_or("_", Symbol::as_str))).collect()
}

/// The type that each argument of a parameter converts to.
pub fn argument_type(param: &Param) -> Type {
    match param.ty.as_function() {
        Some(function) if param.is_autoclosure => function.result(),
        _ if param.is_variadic => special::array_element(param.ty).unwrap_or(param.ty),
        _ => param.ty,
    }
}

/// The type that a parameter has when its function is used as a value.
pub fn type_in_closure(param: &Param) -> Type {
    match () {
        () if param.is_autoclosure => argument_type(param),
        () if param.is_variadic => special::variadic(param.ty),
        () => param.ty,
    }
}
