//! Statements and patterns.

use super::{Dump, Tree, list, word};
use crate::syntax::ast::{
    Block, Clause, ClauseItem, Condition, If, Pattern, PatternElement, PatternKind, Stmt, StmtKind, Switch,
};

impl Dump for Block<'_> {
    fn tree(&self) -> Tree {
        list("block").lines(self.statements)
    }
}

impl Dump for Stmt<'_> {
    fn tree(&self) -> Tree {
        match self.kind {
            StmtKind::Decl(decl) => decl.tree(),
            StmtKind::Expr(value) => value.tree(),
            StmtKind::Labeled(label, statement) => statement.tree().labelled(Some(label.name)),
            StmtKind::If(statement) => statement.tree(),
            StmtKind::Guard { conditions, otherwise } => list("guard").with_all(conditions).with(&otherwise),
            StmtKind::Switch(switch) => switch.tree(),
            StmtKind::While { conditions, body } => list("while").with_all(conditions).with(&body),
            StmtKind::Repeat { body, condition } => list("repeat").with(&body).with(condition),
            StmtKind::For(each) => {
                let head = list("for").with(each.pattern).group(":", each.ty).with(each.sequence);
                head.group("where", each.guard).with(&each.body)
            }
            StmtKind::Do { body, catches } => list("do").with(&body).lines(catches),
            StmtKind::Defer(block) => list("defer").with(&block),
            StmtKind::Return(value) => list("return").with_all(value),
            StmtKind::Throw(error) => list("throw").with(error),
            StmtKind::Yield(place) => list("yield").with(place),
            StmtKind::Break(label) => list("break").with_all(&label),
            StmtKind::Continue(label) => list("continue").with_all(&label),
            StmtKind::Fallthrough => list("fallthrough"),
        }
    }
}

impl Dump for If<'_> {
    fn tree(&self) -> Tree {
        list("if").with_all(self.conditions).with(&self.then).with_all(&self.otherwise)
    }
}

impl Dump for Switch<'_> {
    fn tree(&self) -> Tree {
        list("switch").with(self.subject).lines(self.cases)
    }
}

impl Dump for Condition<'_> {
    fn tree(&self) -> Tree {
        match *self {
            Condition::Boolean(test) => test.tree(),
            Condition::Unwrap { pattern, ty, value } => list("unwrap").with(pattern).group(":", ty).with(value),
            Condition::Case { pattern, value } => list("match").with(pattern).with(value),
        }
    }
}

impl Dump for Clause<'_> {
    fn tree(&self) -> Tree {
        list("clause").with_all(self.items).with(&self.body)
    }
}

impl Dump for ClauseItem<'_> {
    fn tree(&self) -> Tree {
        match self.guard {
            Some(guard) => list("where").with(self.pattern).with(guard),
            None => self.pattern.tree(),
        }
    }
}

impl Dump for PatternElement<'_> {
    fn tree(&self) -> Tree {
        self.pattern.tree().labelled(self.label)
    }
}

impl Dump for Pattern<'_> {
    fn tree(&self) -> Tree {
        match self.kind {
            PatternKind::Wildcard => word("_"),
            PatternKind::Binding { name, .. } => word(name),
            PatternKind::Tuple(elements) => list("tuple").with_all(elements),
            PatternKind::Case(case) => {
                list("case").with_all(case.qualifier).with(&case.name).with_all(case.payload.unwrap_or_default())
            }
            PatternKind::Some(inner) => list("some").with(inner),
            PatternKind::Cast(inner, ty) => list("as").with(inner).with(ty),
            PatternKind::Expr(value) => list("~=").with(value),
        }
    }
}
