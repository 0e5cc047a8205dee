//! Blocks, statements and conditions.

use std::mem;

use silo_ir::{Span, sym};

use super::declaration::Container;
use super::jump::Enclosing;
use super::{List, Parsed, Parser, Place};
use crate::syntax::ast::{
    Block, Clause, ClauseItem, Condition, DeclKind, Expr, ExprKind, For, Ident, If, LocalType, PatternKind, Stmt,
    StmtKind, Switch,
};
use crate::syntax::token::{Keyword, Kind};

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Parsed<Block<'a>> {
        let start = self.span();
        self.expect(Kind::LeftBrace, "'{'")?;
        self.rest_of_block(start)
    }

    /// The statements and the closing brace of the block that opened at `start`.
    pub(super) fn rest_of_block(&mut self, start: Span) -> Parsed<Block<'a>> {
        let statements = self.nested(|parser| Ok(parser.statements(|_| false)))?;
        self.advance();
        Ok(self.scope(statements, self.since(start)))
    }

    fn scope(&mut self, statements: &'a [Stmt<'a>], span: Span) -> Block<'a> {
        for statement in statements {
            if let StmtKind::Decl(decl) = statement.kind
                && matches!(decl.kind, DeclKind::Nominal(_) | DeclKind::TypeAlias(_))
            {
                self.local_types.push(LocalType { decl, scope: span });
            }
        }
        Block { statements, span }
    }

    pub(super) fn statements(&mut self, ends: fn(&Self) -> bool) -> &'a [Stmt<'a>] {
        let mut statements = self.list();
        self.placed(Place::Free, |parser| parser.sequence(ends, |parser| parser.item(&mut statements)));
        statements.into_bump_slice()
    }

    fn item(&mut self, out: &mut List<'a, Stmt<'a>>) -> Parsed {
        let container = if self.depth == 0 { Container::File } else { Container::Block };
        if self.at_operator_declaration() {
            if container != Container::File {
                return self.fail(self.span(), "operators and precedence groups are only declared at file scope");
            }
            self.operator_declaration()?;
        } else if self.at_declaration() || self.at(Kind::At) || self.at(Keyword::Case) {
            let mut declarations = self.list();
            self.declaration(container, &mut declarations)?;
            let declarations = declarations.into_bump_slice().iter();
            out.extend(declarations.map(|decl| Stmt { kind: StmtKind::Decl(decl), span: decl.span }));
        } else {
            // Statements stand side by side, so the chains in one add nothing to the height of the next.
            let sibling_height = mem::take(&mut self.height);
            let statement = self.statement();
            self.height = self.height.max(sibling_height);
            out.push(statement?);
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<Stmt<'a>> {
        let start = self.span();
        let kind = match self.kind() {
            Kind::Keyword(Keyword::If) => self.if_statement().map(StmtKind::If),
            Kind::Keyword(Keyword::Switch) => self.switch().map(StmtKind::Switch),
            Kind::Keyword(Keyword::Guard) => self.guard(),
            Kind::Keyword(Keyword::While) => self.while_loop(),
            Kind::Keyword(Keyword::Repeat) => self.repeat_loop(),
            Kind::Keyword(Keyword::For) => self.for_loop(),
            Kind::Keyword(Keyword::Do) => self.do_statement(),
            Kind::Keyword(Keyword::Defer) => self.defer(),
            Kind::Keyword(Keyword::Return) => self.return_statement(),
            Kind::Keyword(Keyword::Throw) => self.throw_statement(),
            Kind::Keyword(Keyword::Break | Keyword::Continue) => Ok(self.break_or_continue()),
            Kind::Keyword(Keyword::Fallthrough) => Ok(self.fallthrough()),
            Kind::Identifier if self.at_label() => self.labeled(),
            Kind::Identifier if self.at_yield() => self.yield_statement(),
            _ => self.expression().map(StmtKind::Expr),
        }?;
        Ok(Stmt { kind, span: self.since(start) })
    }

    fn labeled(&mut self) -> Parsed<StmtKind<'a>> {
        let label = self.take_name();
        self.advance();
        let is_loop = match self.kind() {
            Kind::Keyword(Keyword::For | Keyword::While | Keyword::Repeat) => true,
            Kind::Keyword(Keyword::If | Keyword::Switch | Keyword::Do) => false,
            _ => return self.expected("a loop, 'if', 'switch' or 'do' after the label"),
        };
        let statement = self.inside(Enclosing::Label { name: label.name, is_loop }, Self::statement)?;
        Ok(StmtKind::Labeled(label, self.alloc(statement)))
    }

    /// A chain of `else if` is read by a loop, so that its length does not count as nesting.
    pub(super) fn if_statement(&mut self) -> Parsed<&'a If<'a>> {
        let mut earlier = Vec::new();
        let (mut start, mut chain) = loop {
            let start = self.advance();
            let branch = If { conditions: self.conditions()?, then: self.block()?, otherwise: None };
            if !self.eat(Keyword::Else) {
                break (start, self.alloc(branch));
            } else if !self.at(Keyword::If) {
                let otherwise = Some(self.block()?);
                break (start, self.alloc(If { otherwise, ..branch }));
            }
            self.grow()?;
            earlier.push((start, branch));
        };
        for (branch_start, branch) in earlier.into_iter().rev() {
            let span = self.since(mem::replace(&mut start, branch_start));
            let statements = self.alloc([Stmt { kind: StmtKind::If(chain), span }]);
            chain = self.alloc(If { otherwise: Some(Block { statements, span }), ..branch });
        }
        Ok(chain)
    }

    fn guard(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        // No brace can follow these conditions, so a trailing closure is not ambiguous.
        let conditions = self.separated(Self::condition)?;
        self.expect(Keyword::Else, "'else'")?;
        Ok(StmtKind::Guard { conditions, otherwise: self.block()? })
    }

    fn conditions(&mut self) -> Parsed<&'a [Condition<'a>]> {
        self.placed(Place::BeforeBlock, |parser| parser.separated(Self::condition))
    }

    fn condition(&mut self) -> Parsed<Condition<'a>> {
        if self.eat(Keyword::Case) {
            let pattern = self.pattern()?;
            self.expect(Kind::Equal, "'='")?;
            return Ok(Condition::Case { pattern, value: self.expression()? });
        }
        if self.at(Kind::Pound) && matches!(self.text(), "#available" | "#unavailable") {
            // Availability names only other platforms, and its `*` covers this one.
            let holds = self.text() == "#available";
            let start = self.advance();
            self.advance_past_arguments()?;
            return Ok(Condition::Boolean(self.node(ExprKind::Bool(holds), start)));
        }
        let mutable = self.at(Keyword::Var);
        if !self.advance_if(mutable || self.at(Keyword::Let)) {
            return self.expression().map(Condition::Boolean);
        }
        let pattern = self.binding_pattern(mutable)?;
        let ty = self.type_after(Kind::Colon)?;
        let value = match (self.expression_after(Kind::Equal)?, pattern.kind) {
            (Some(value), _) => value,
            (None, PatternKind::Binding { name, .. }) => self.name_node(Ident { name, span: pattern.span }),
            (None, _) => return self.expected("'='"),
        };
        Ok(Condition::Unwrap { pattern, ty, value })
    }

    fn advance_past_arguments(&mut self) -> Parsed {
        if !self.at(Kind::LeftParen) {
            return self.expected("'('");
        }
        self.skip();
        Ok(())
    }

    fn expression_before_block(&mut self) -> Parsed<&'a Expr<'a>> {
        self.placed(Place::BeforeBlock, Self::expression)
    }

    fn where_guard(&mut self, place: Place) -> Parsed<Option<&'a Expr<'a>>> {
        self.placed(place, |parser| parser.expression_after(Keyword::Where.into()))
    }

    fn loop_body(&mut self) -> Parsed<Block<'a>> {
        self.inside(Enclosing::Loop, Self::block)
    }

    fn while_loop(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        Ok(StmtKind::While { conditions: self.conditions()?, body: self.loop_body()? })
    }

    fn repeat_loop(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let body = self.loop_body()?;
        self.expect(Keyword::While, "'while'")?;
        Ok(StmtKind::Repeat { body, condition: self.expression()? })
    }

    fn for_loop(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        if self.at(Keyword::Try) || self.at_word_before_name("await") {
            return self.unsupported("concurrency ('for await')");
        }
        let pattern = if self.eat(Keyword::Case) { self.pattern()? } else { self.binding_pattern(false)? };
        let ty = self.type_after(Kind::Colon)?;
        self.expect(Keyword::In, "'in'")?;
        let sequence = self.expression_before_block()?;
        let guard = self.where_guard(Place::BeforeBlock)?;
        let body = self.loop_body()?;
        Ok(StmtKind::For(self.alloc(For { pattern, ty, sequence, guard, body })))
    }

    fn defer(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.inside(Enclosing::Barrier("a 'defer' block"), Self::block).map(StmtKind::Defer)
    }

    fn do_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.effects()?;
        let threw_before = mem::take(&mut self.body.throws);
        let body = self.block()?;
        let mut uncaught = mem::replace(&mut self.body.throws, threw_before);
        let mut catches = self.list();
        while self.at(Keyword::Catch) {
            let clause = self.catch_clause()?;
            uncaught &= !clause.items.iter().any(|item| {
                item.guard.is_none() && matches!(item.pattern.kind, PatternKind::Wildcard | PatternKind::Binding { .. })
            });
            catches.push(clause);
        }
        self.body.throws |= uncaught;
        Ok(StmtKind::Do { body, catches: catches.into_bump_slice() })
    }

    fn catch_clause(&mut self) -> Parsed<Clause<'a>> {
        let start = self.advance();
        let items = self.separated(|parser| {
            let pattern = if parser.at(Kind::LeftBrace) || parser.at(Keyword::Where) {
                parser.pattern_node(PatternKind::Binding { name: sym!("error"), mutable: false }, start)
            } else {
                parser.pattern()?
            };
            Ok(ClauseItem { pattern, guard: parser.where_guard(Place::BeforeBlock)? })
        })?;
        Ok(Clause { items, body: self.block()?, span: self.since(start) })
    }

    pub(super) fn switch(&mut self) -> Parsed<&'a Switch<'a>> {
        self.advance();
        let subject = self.expression_before_block()?;
        self.expect(Kind::LeftBrace, "'{'")?;
        let outer_fallthrough = self.body.fallthrough.take();
        let mut cases = self.list();
        let mut after_default = false;
        while !self.eat(Kind::RightBrace) {
            if after_default {
                return self.fail(self.span(), "no case may follow the 'default' of a switch");
            }
            self.body.fallthrough = None;
            self.attributes()?;
            after_default = self.at(Keyword::Default);
            cases.push(self.inside(Enclosing::Switch, Self::case_clause)?);
        }
        if let Some(span) = mem::replace(&mut self.body.fallthrough, outer_fallthrough) {
            self.report(span, "'fallthrough' has no following case");
        }
        Ok(self.alloc(Switch { subject, cases: cases.into_bump_slice() }))
    }

    fn at_case(&self) -> bool {
        self.at(Keyword::Case) || self.at(Keyword::Default) || self.at(Kind::At) && self.peek_text(1) == "unknown"
    }

    fn case_clause(&mut self) -> Parsed<Clause<'a>> {
        let start = self.span();
        let items = if self.eat(Keyword::Default) {
            self.alloc([ClauseItem { pattern: self.pattern_node(PatternKind::Wildcard, start), guard: None }])
        } else {
            self.expect(Keyword::Case, "'case' or 'default'")?;
            self.separated(|parser| {
                Ok(ClauseItem { pattern: parser.pattern()?, guard: parser.where_guard(Place::Free)? })
            })?
        };
        self.expect(Kind::Colon, "':'")?;
        if self.at_case() || self.at(Kind::RightBrace) {
            self.report(self.since(start), "a case needs at least one statement; write 'break' to do nothing");
        }
        let body_start = self.span();
        let statements = self.nested(|parser| Ok(parser.statements(Self::at_case)))?;
        Ok(Clause { items, body: self.scope(statements, self.since(body_start)), span: self.since(start) })
    }
}
