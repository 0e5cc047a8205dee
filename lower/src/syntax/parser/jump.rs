//! Statements that transfer control, and the record of the enclosing body that says where they may stand.

use std::mem;

use silo_ir::{Span, Symbol};

use super::{Parsed, Parser, Place};
use crate::syntax::ast::{Ident, StmtKind};
use crate::syntax::token::{Keyword, Kind};

/// What the parser knows of the function, closure or other piece of code that it is in.
#[derive(Default)]
pub(super) struct Body {
    pub kind: BodyKind,
    /// Innermost last.
    enclosing: Vec<Enclosing>,
    /// Whether an error can leave what has been parsed.
    pub throws: bool,
    /// One more than the highest `$n` so far.
    pub anonymous_parameters: u32,
    /// A `fallthrough` in the case that is being parsed.
    pub fallthrough: Option<Span>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum BodyKind {
    /// Top-level code, or the initial value of a property or parameter.
    #[default]
    Outside,
    Function,
    Modify,
    Closure {
        named_parameters: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosing {
    Loop,
    Switch,
    Label {
        name: Symbol,
        is_loop: bool,
    },
    /// Something that no jump may leave, by its description.
    Barrier(&'static str),
}

impl Body {
    pub fn new(kind: BodyKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn in_body<T>(&mut self, body: Body, parse: impl FnOnce(&mut Self) -> T) -> (T, Body) {
        let outer = mem::replace(&mut self.body, body);
        let result = self.placed(Place::Free, parse);
        (result, mem::replace(&mut self.body, outer))
    }

    pub(super) fn inside<T>(&mut self, enclosing: Enclosing, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.body.enclosing.push(enclosing);
        let result = parse(self);
        self.body.enclosing.pop();
        result
    }

    /// Whether something around the jump `keyword` is its target. Reports a barrier that comes first.
    fn reaches(&mut self, keyword: Ident, is_target: impl Fn(Enclosing) -> bool) -> bool {
        let stops = |enclosing: &Enclosing| matches!(enclosing, Enclosing::Barrier(_)) || is_target(*enclosing);
        let found = self.body.enclosing.iter().copied().rfind(stops);
        if let Some(Enclosing::Barrier(what)) = found {
            self.report(keyword.span, format_args!("'{}' cannot transfer control out of {what}", keyword.name));
        }
        found.is_some()
    }

    pub(super) fn break_or_continue(&mut self) -> StmtKind<'a> {
        let breaks = self.at(Keyword::Break);
        let keyword = self.take_name();
        let label = self.at_on_line(Kind::Identifier).then(|| self.take_name());
        let reaches = self.reaches(keyword, |enclosing| match (enclosing, label) {
            (Enclosing::Label { name, is_loop }, Some(label)) => name == label.name && (breaks || is_loop),
            (Enclosing::Loop, None) => true,
            (Enclosing::Switch, None) => breaks,
            _ => false,
        });
        let target = if breaks { "statement" } else { "loop" };
        match label {
            _ if reaches => {}
            Some(label) => {
                self.report(label.span, format_args!("no enclosing {target} has the label '{}'", label.name))
            }
            None if breaks => self.report(keyword.span, "'break' without a label is only allowed in a loop or switch"),
            None => self.report(keyword.span, "'continue' is only allowed in a loop"),
        }
        if breaks { StmtKind::Break(label) } else { StmtKind::Continue(label) }
    }

    pub(super) fn fallthrough(&mut self) -> StmtKind<'a> {
        let keyword = self.take_name();
        if !self.reaches(keyword, |enclosing| enclosing == Enclosing::Switch) {
            self.report(keyword.span, "'fallthrough' is only allowed in a switch");
        }
        self.body.fallthrough = Some(keyword.span);
        StmtKind::Fallthrough
    }

    pub(super) fn return_statement(&mut self) -> Parsed<StmtKind<'a>> {
        let keyword = self.take_name();
        if !self.reaches(keyword, |_| false) && self.body.kind == BodyKind::Outside {
            self.report(keyword.span, "'return' is only allowed in a function or closure");
        }
        let has_value = match self.kind() {
            Kind::RightBrace | Kind::Semicolon | Kind::End | Kind::At => false,
            Kind::Keyword(Keyword::True | Keyword::False | Keyword::Nil | Keyword::Try | Keyword::Super) => true,
            Kind::Keyword(Keyword::If | Keyword::Switch) => !self.token().starts_line,
            Kind::Keyword(_) => false,
            _ => !self.at_declaration(),
        };
        Ok(StmtKind::Return(has_value.then(|| self.expression()).transpose()?))
    }

    pub(super) fn throw_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.body.throws = true;
        Ok(StmtKind::Throw(self.expression()?))
    }

    pub(super) fn at_yield(&self) -> bool {
        self.body.kind == BodyKind::Modify && self.at_word("yield")
    }

    pub(super) fn yield_statement(&mut self) -> Parsed<StmtKind<'a>> {
        let keyword = self.take_name();
        self.reaches(keyword, |_| false);
        if !self.eat_mark('&') {
            return self.expected("'&'");
        }
        Ok(StmtKind::Yield(self.expression()?))
    }
}
