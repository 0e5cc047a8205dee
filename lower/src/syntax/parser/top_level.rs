//! What a top-level `guard` binds is visible to the functions and types below it, like any other variable there.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Span, Symbol};

use super::Parser;
use crate::syntax::ast::{Condition, Decl, DeclKind, Ident, Modifiers, Pattern, PatternKind, Stmt, StmtKind, Variable};
use crate::syntax::token::Kind;

impl<'a> Parser<'a, '_> {
    /// Adds `let name = name` after a `guard` for each of its names that a later declaration mentions.
    pub(super) fn with_guarded_globals(&self, statements: &'a [Stmt<'a>]) -> &'a [Stmt<'a>] {
        if !statements.iter().any(|statement| matches!(statement.kind, StmtKind::Guard { .. })) {
            return statements;
        }
        let mut declarations = FxHashMap::<Symbol, u32>::default();
        for name in statements.iter().flat_map(declared_by) {
            *declarations.entry(name.0).or_default() += 1;
        }
        let mut mentioned = FxHashSet::default();
        let mut reversed = self.list();
        for statement in statements.iter().rev() {
            match statement.kind {
                StmtKind::Guard { .. } => {
                    let is_wanted =
                        |&(name, _): &(Symbol, bool)| declarations[&name] == 1 && mentioned.contains(name.as_str());
                    let span = Span { start: statement.span.end, ..statement.span };
                    let wanted = declared_by(statement).into_iter().filter(is_wanted);
                    reversed.extend(wanted.map(|(name, mutable)| self.republished(Ident { name, span }, mutable)));
                }
                StmtKind::Decl(Decl { kind: DeclKind::Variable(Variable { accessors: [], .. }), .. }) => {}
                StmtKind::Decl(decl) => mentioned.extend(self.words_in(decl.span)),
                _ => {}
            }
            reversed.push(*statement);
        }
        reversed.reverse();
        reversed.into_bump_slice()
    }

    fn words_in(&self, span: Span) -> impl Iterator<Item = &str> {
        let first = self.tokens.partition_point(|token| token.start < span.start);
        let tokens = self.tokens[first..].iter().take_while(move |token| token.start < span.end);
        tokens.filter(|token| token.kind == Kind::Identifier).map(|&token| self.source.text_of(token).trim_matches('`'))
    }

    fn republished(&self, name: Ident, mutable: bool) -> Stmt<'a> {
        let span = name.span;
        let pattern = self.alloc(Pattern { kind: PatternKind::Binding { name: name.name, mutable }, span });
        let variable = Variable { mutable, pattern, ty: None, value: Some(self.name_node(name)), accessors: &[] };
        let kind = DeclKind::Variable(self.alloc(variable));
        Stmt {
            kind: StmtKind::Decl(self.alloc(Decl { kind, attributes: &[], modifiers: Modifiers::empty(), span })),
            span,
        }
    }
}

/// The values that a statement names for those after it, each with whether it is a `var`.
fn declared_by(statement: &Stmt<'_>) -> Vec<(Symbol, bool)> {
    let bound_in = |condition: &Condition<'_>| match condition {
        Condition::Unwrap { pattern, .. } | Condition::Case { pattern, .. } => bound_by(pattern),
        Condition::Boolean(_) => Vec::new(),
    };
    match statement.kind {
        StmtKind::Guard { conditions, .. } => conditions.iter().flat_map(bound_in).collect(),
        StmtKind::Decl(Decl { kind: DeclKind::Variable(variable), .. }) => bound_by(variable.pattern),
        StmtKind::Decl(Decl { kind: DeclKind::Function(function), .. }) => vec![(function.name.name, false)],
        _ => Vec::new(),
    }
}

fn bound_by(pattern: &Pattern<'_>) -> Vec<(Symbol, bool)> {
    let elements = match pattern.kind {
        PatternKind::Binding { name, mutable } => return vec![(name, mutable)],
        PatternKind::Some(inner) | PatternKind::Cast(inner, _) => return bound_by(inner),
        PatternKind::Tuple(elements) => elements,
        PatternKind::Case(case) => case.payload.unwrap_or_default(),
        PatternKind::Wildcard | PatternKind::Expr(_) => &[],
    };
    elements.iter().flat_map(|element| bound_by(element.pattern)).collect()
}
