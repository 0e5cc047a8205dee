//! A `switch` covers every value of its subject.
//!
//! This is the usefulness algorithm of Maranget, "Warnings for pattern matching" (2007), in the form that builds an
//! unmatched value. A pattern that tests at run time (a number, a cast, a guard) covers nothing.

use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, Symbol, Type, sym};

use super::Flow;
use crate::typed::{Pattern, PatternKind, Stmt, StmtKind};

/// How many missing cases a message lists.
const LISTED: usize = 4;
/// The problem is NP-hard, so the search gives up after looking at this many rows.
const BUDGET: usize = 20_000_000;

#[derive(Clone)]
enum Shape {
    Any,
    /// A tuple, a case or a `Bool`, by its index among the [`Constructor`]s of the type.
    Built(usize, Vec<Shape>),
}

struct Constructor {
    name: Option<Symbol>,
    fields: Vec<Type>,
}

/// One shape for each column, the first column last.
type Row<'a> = Vec<&'a Shape>;

struct TooComplex;

pub(super) fn check(flow: &Flow<'_>, statement: &Stmt) -> Option<Diagnostic> {
    let StmtKind::Switch { subject, arms, .. } = &statement.kind else { return None };
    let unguarded = arms.iter().flat_map(|arm| &arm.alternatives).filter(|alternative| alternative.guard.is_none());
    let mut shapes: Vec<Shape> = unguarded.filter_map(|alternative| shape(&alternative.pattern)).collect();
    let mut search = Search { flow, budget: BUDGET };
    let mut missing = Vec::new();
    while missing.len() <= LISTED {
        match search.unmatched(shapes.iter().map(|shape| vec![shape]).collect(), &[subject.ty]) {
            Ok(Some(value)) => {
                missing.push(format!("'{}'", search.spell(&value[0], subject.ty)));
                shapes.extend(value);
            }
            Ok(None) => break,
            Err(TooComplex) => {
                return Some(Diagnostic::error(subject.span, "this switch is too complex to check; add a 'default'"));
            }
        }
    }
    if missing.len() > LISTED {
        missing[LISTED] = "and more".to_owned();
    }
    let advice = match missing.first()?.as_str() {
        "'_'" => "add a 'default'".to_owned(),
        _ => format!("missing {}", missing.join(", ")),
    };
    Some(Diagnostic::error(statement.span.to(subject.span), format!("switch must be exhaustive: {advice}")))
}

pub(super) fn always_matches(pattern: &Pattern) -> bool {
    matches!(shape(pattern), Some(Shape::Any))
}

/// The values that a pattern is certain to match.
fn shape(pattern: &Pattern) -> Option<Shape> {
    Some(match &pattern.kind {
        PatternKind::Wildcard | PatternKind::Local(_) | PatternKind::Global(_) => Shape::Any,
        PatternKind::Tuple(elements) => Shape::Built(0, elements.iter().map(shape).collect::<Option<_>>()?),
        PatternKind::Case { case, payload } => {
            Shape::Built(*case as usize, payload.iter().map(|payload| shape(payload)).collect::<Option<_>>()?)
        }
        PatternKind::Bool(value) => Shape::Built(usize::from(*value), Vec::new()),
        PatternKind::Convert(inner) => always_matches(inner).then_some(Shape::Any)?,
        PatternKind::Cast(_) | PatternKind::Integer(_) | PatternKind::Test { .. } => return None,
    })
}

struct Search<'a> {
    flow: &'a Flow<'a>,
    budget: usize,
}

impl Search<'_> {
    /// All the ways to make a value, unless there are too many to list.
    fn constructors(&self, ty: Type) -> Option<Vec<Constructor>> {
        if let Some(elements) = ty.as_tuple() {
            return Some(vec![Constructor { name: None, fields: elements.iter().map(|element| element.ty).collect() }]);
        }
        let (name, args) = ty.as_nominal()?;
        if name == sym!("Bool") {
            return Some(
                [sym!("false"), sym!("true")].map(|name| Constructor { name: Some(name), fields: Vec::new() }).into(),
            );
        }
        let program = self.flow.program;
        let cases = program.cases(ty)?.iter().map(|case| Constructor {
            name: Some(format!(".{}", case.name).into()),
            fields: case.payload.iter().map(|&payload| program.substitute(payload, args)).collect(),
        });
        Some(cases.collect())
    }

    /// Values of `types` that no row matches. Like a row, both lists have their first column last.
    fn unmatched(&mut self, rows: Vec<Row<'_>>, types: &[Type]) -> Result<Option<Vec<Shape>>, TooComplex> {
        self.budget = self.budget.checked_sub(rows.len() + 1).ok_or(TooComplex)?;
        if rows.iter().any(|row| row.iter().all(|shape| matches!(shape, Shape::Any))) {
            return Ok(None);
        }
        let Some((&ty, rest)) = types.split_last() else { return Ok(Some(Vec::new())) };
        if self.flow.is_uninhabited(ty) {
            return Ok(None);
        }
        let (mut tested, mut general) = (FxHashMap::<usize, Vec<_>>::default(), Vec::new());
        for row in &rows {
            match row.last() {
                Some(Shape::Built(index, _)) => tested.entry(*index).or_default().push(row),
                _ => general.push(row),
            }
        }
        let Some(constructors) = (!tested.is_empty()).then(|| self.constructors(ty)).flatten() else {
            let value = self.unmatched(specialise(&general, 0), rest)?;
            return Ok(value.map(|value| value.into_iter().chain([Shape::Any]).collect()));
        };
        for (index, Constructor { fields, .. }) in constructors.iter().enumerate() {
            let types: Vec<Type> = rest.iter().chain(fields.iter().rev()).copied().collect();
            let matching = tested.get(&index).into_iter().flatten().chain(&general);
            if let Some(mut value) = self.unmatched(specialise(matching, fields.len()), &types)? {
                let fields = value.drain(rest.len()..).rev().collect();
                value.push(Shape::Built(index, fields));
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn spell(&self, shape: &Shape, ty: Type) -> String {
        let (Shape::Built(index, shapes), Some(constructors)) = (shape, self.constructors(ty)) else {
            return "_".to_owned();
        };
        let Constructor { name, fields } = &constructors[*index];
        let fields: Vec<_> = shapes.iter().zip(fields).map(|(shape, &ty)| self.spell(shape, ty)).collect();
        match (name, fields.join(", ")) {
            (None, fields) => format!("({fields})"),
            (Some(name), fields) if fields.is_empty() || fields.starts_with('(') => format!("{name}{fields}"),
            (Some(name), fields) => format!("{name}({fields})"),
        }
    }
}

/// Rows that match one constructor in their first column, with its `arity` fields in place of that column.
fn specialise<'a: 'r, 'r>(rows: impl IntoIterator<Item = &'r &'r Row<'a>>, arity: usize) -> Vec<Row<'a>> {
    let specialised = rows.into_iter().filter_map(|row| {
        let (first, rest) = row.split_last()?;
        let fields = if let Shape::Built(_, fields) = first { &fields[..] } else { &[] };
        let fields = (0..arity).rev().map(|index| fields.get(index).unwrap_or(&Shape::Any));
        Some(rest.iter().copied().chain(fields).collect())
    });
    specialised.collect()
}
