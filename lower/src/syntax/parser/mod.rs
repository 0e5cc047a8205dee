//! A recursive-descent parser. This file has its cursor; each neighbour adds one part of the grammar.
//!
//! After an error the parser resumes at the next declaration of the same block, so one mistake gives one message.

mod attribute;
mod closure;
mod declaration;
mod function;
mod infix;
mod jump;
mod operator_declaration;
mod pattern;
mod postfix;
mod primary;
mod statement;
mod top_level;
mod types;

use std::fmt::Display;
use std::mem;

use bumpalo::Bump;
use silo_ir::{Diagnostic, Span, Symbol};

use self::jump::Body;
use super::ast::{File, Ident, LocalType};
use super::operators::Operators;
use super::token::{Kind, Source, Token};
use super::{MAX_HEIGHT, MAX_NESTING};

/// Proof that an error has been recorded.
struct Failed;

type Parsed<T = ()> = Result<T, Failed>;
type List<'a, T> = bumpalo::collections::Vec<'a, T>;

pub struct Parser<'a, 's> {
    arena: &'a Bump,
    source: Source<'s>,
    tokens: &'s [Token],
    operators: &'s Operators,
    cursor: Cursor,
    place: Place,
    body: Body,
    /// How many calls of [`Self::nested`] are under way.
    depth: u32,
    /// A bound on the height of what the innermost of those calls has built so far.
    height: u32,
    local_types: List<'a, LocalType<'a>>,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Cursor {
    index: usize,
    /// The token at `index`, or what is left of it after [`Parser::split`].
    token: Token,
    previous_end: u32,
}

/// Where an expression stands, which decides what ends it. Brackets start afresh.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Free,
    /// Before the block of a statement, whose brace is no trailing closure.
    BeforeBlock,
    /// In a pattern, to which `=`, `as` and a final `?` belong.
    Pattern,
}

impl<'a, 's> Parser<'a, 's> {
    pub fn new(arena: &'a Bump, source: Source<'s>, tokens: &'s [Token], operators: &'s Operators) -> Self {
        Self {
            arena,
            source,
            tokens,
            operators,
            cursor: Cursor { index: 0, token: tokens[0], previous_end: 0 },
            place: Place::Free,
            body: Body::default(),
            depth: 0,
            height: 0,
            local_types: List::new_in(arena),
            errors: Vec::new(),
        }
    }

    pub fn file(mut self) -> Result<File<'a>, Vec<Diagnostic>> {
        let statements = self.statements(|_| false);
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let statements = self.with_guarded_globals(statements);
        Ok(File { id: self.source.file, statements, local_types: self.local_types.into_bump_slice() })
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    fn list<T>(&self) -> List<'a, T> {
        List::new_in(self.arena)
    }

    // Looking

    fn token(&self) -> Token {
        self.cursor.token
    }

    fn kind(&self) -> Kind {
        self.cursor.token.kind
    }

    fn text(&self) -> &'s str {
        self.source.text_of(self.token())
    }

    fn span(&self) -> Span {
        self.source.span_of(self.token())
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.cursor.previous_end.max(start.start), ..start }
    }

    fn peek(&self, distance: usize) -> Token {
        self.tokens[(self.cursor.index + distance).min(self.tokens.len() - 1)]
    }

    fn peek_text(&self, distance: usize) -> &'s str {
        self.source.text_of(self.peek(distance))
    }

    /// The distance of the token that follows the one at `distance`, and all that it encloses if it is a bracket.
    fn past(&self, distance: usize) -> usize {
        distance + self.peek(distance).extent as usize + 1
    }

    fn at(&self, kind: impl Into<Kind>) -> bool {
        self.kind() == kind.into()
    }

    fn at_on_line(&self, kind: impl Into<Kind>) -> bool {
        self.at(kind) && !self.token().starts_line
    }

    fn at_word(&self, word: &str) -> bool {
        self.at(Kind::Identifier) && self.text() == word
    }

    /// Whether a word such as `some` acts as a keyword here, because a name follows it on the same line.
    fn at_word_before_name(&self, word: &str) -> bool {
        self.at_word(word) && self.peek(1).kind == Kind::Identifier && !self.peek(1).starts_line
    }

    fn at_operator(&self, operator: &str) -> bool {
        self.at(Kind::Operator) && self.text() == operator
    }

    fn at_label(&self) -> bool {
        self.kind().is_label() && self.peek(1).kind == Kind::Colon
    }

    // Taking

    fn seek(&mut self, index: usize) {
        let index = index.min(self.tokens.len() - 1);
        let previous_end = self.tokens[index.saturating_sub(1)].end;
        self.cursor = Cursor { index, token: self.tokens[index], previous_end };
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.seek(self.cursor.index + 1);
        span
    }

    /// Passes one token, or a bracket with all that it encloses.
    fn skip(&mut self) {
        self.seek(self.cursor.index + self.past(0));
    }

    fn advance_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    fn eat(&mut self, kind: impl Into<Kind>) -> bool {
        self.advance_if(self.at(kind))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.at_word(word))
    }

    fn expect(&mut self, kind: impl Into<Kind>, what: &str) -> Parsed {
        if self.eat(kind) { Ok(()) } else { self.expected(what) }
    }

    /// Takes the first `length` bytes of an operator, as for the two closing angles of `Set<Set<Int>>`.
    fn split(&mut self, length: usize) {
        let rest = &self.text()[length..];
        if rest.is_empty() {
            self.advance();
            return;
        }
        let start = self.token().start + length as u32;
        let token =
            Token { kind: Kind::of_operator(rest), start, starts_line: false, left_bound: true, ..self.token() };
        self.cursor = Cursor { token, previous_end: start, ..self.cursor };
    }

    /// Takes `mark` from the start of an operator.
    fn eat_mark(&mut self, mark: char) -> bool {
        let found = self.at(Kind::Operator) && self.text().starts_with(mark);
        if found {
            self.split(mark.len_utf8());
        }
        found
    }

    /// Takes a `?` or `!` that touches what comes before it.
    fn eat_suffix(&mut self, mark: char) -> bool {
        self.token().left_bound && self.eat_mark(mark)
    }

    /// Takes any token as a name.
    fn take_name(&mut self) -> Ident {
        let name = Symbol::new(self.text().trim_matches('`'));
        Ident { name, span: self.advance() }
    }

    fn identifier(&mut self, what: &str) -> Parsed<Ident> {
        if self.at(Kind::Identifier) { Ok(self.take_name()) } else { self.expected(what) }
    }

    /// Takes `label:` if it is there. `_:` is no label.
    fn label(&mut self) -> Option<Symbol> {
        if !self.at_label() {
            return None;
        }
        let named = !self.at(Kind::Underscore);
        let label = self.take_name();
        self.advance();
        named.then_some(label.name)
    }

    /// Parses the list between the bracket at the cursor and its partner.
    fn bracketed<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let closer = self.token().extent as usize;
        let (end, closer_text) = (self.cursor.index + closer, self.peek_text(closer));
        self.advance();
        let mut elements = self.list();
        self.placed(Place::Free, |parser| {
            while parser.cursor.index < end {
                elements.push(element(parser)?);
                if parser.cursor.index < end && !parser.eat(Kind::Comma) {
                    return parser.expected(format_args!("',' or '{closer_text}'"));
                }
            }
            Ok(())
        })?;
        self.advance();
        Ok(elements.into_bump_slice())
    }

    fn parenthesized<T>(&mut self, element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        if self.at(Kind::LeftParen) { self.bracketed(element) } else { self.expected("'('") }
    }

    /// One or more elements with commas between them.
    fn separated<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let mut elements = self.list();
        loop {
            elements.push(element(self)?);
            if !self.eat(Kind::Comma) {
                return Ok(elements.into_bump_slice());
            }
        }
    }

    /// Parses statements or members up to a closing brace, the end of the file, or wherever `ends` holds.
    fn sequence(&mut self, ends: impl Fn(&Self) -> bool, mut item: impl FnMut(&mut Self) -> Parsed) {
        let at_end = |parser: &Self| matches!(parser.kind(), Kind::RightBrace | Kind::End) || ends(parser);
        while !at_end(self) {
            let start = self.cursor.index;
            let parsed = item(self).and_then(|()| {
                if self.eat(Kind::Semicolon) || self.token().starts_line || at_end(self) {
                    return Ok(());
                }
                self.expected("a new line or ';'")
            });
            if parsed.is_err() {
                self.recover(start);
            }
        }
    }

    /// Passes the failed item that began at `start`, and all up to the next declaration beside it.
    fn recover(&mut self, start: usize) {
        let failure = self.cursor.index;
        self.seek(start);
        while !matches!(self.kind(), Kind::RightBrace | Kind::End) {
            self.skip();
            if self.cursor.index >= failure && self.token().starts_line && self.at_declaration() {
                return;
            }
        }
    }

    // Context

    fn placed<T>(&mut self, place: Place, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.place, place);
        let result = parse(self);
        self.place = outer;
        result
    }

    /// Every cycle in the grammar passes through here, which bounds the stack of the parser and of all later stages.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return self.fail(self.span(), format_args!("nesting exceeds the limit of {MAX_NESTING}"));
        }
        let sibling_height = mem::take(&mut self.height);
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        self.height = if result.is_ok() { sibling_height.max(self.height + 1) } else { sibling_height };
        result
    }

    /// Accounts for a node that a loop wraps around what has been parsed.
    fn grow(&mut self) -> Parsed {
        self.height += 1;
        if self.height > MAX_HEIGHT {
            return self.fail(self.span(), format_args!("this chain exceeds the limit of {MAX_HEIGHT} links"));
        }
        Ok(())
    }

    /// Runs `parse`, and undoes it if it gives nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (cursor, errors) = (self.cursor, self.errors.len());
        let result = parse(self);
        if result.is_none() {
            self.cursor = cursor;
            self.errors.truncate(errors);
        }
        result
    }

    // Errors

    /// Records an error after which parsing can go on.
    #[cold]
    fn report(&mut self, span: Span, message: impl Display) {
        self.errors.push(Diagnostic::error(span, message.to_string()));
    }

    fn fail<T>(&mut self, span: Span, message: impl Display) -> Parsed<T> {
        self.report(span, message);
        Err(Failed)
    }

    #[cold]
    fn expected<T>(&mut self, what: impl Display) -> Parsed<T> {
        let found = match self.kind() {
            Kind::End => "the end of the file".to_owned(),
            Kind::StringStart => "a string".to_owned(),
            Kind::Keyword(_) => format!("the keyword '{}'", self.text()),
            _ => format!("'{}'", self.text()),
        };
        // What is missing at the end of a line is reported there, and not at the start of the next.
        let end = self.cursor.previous_end;
        let missing = end > 0 && (self.token().starts_line || self.at(Kind::End));
        let span = if missing { Span { start: end, end, ..self.span() } } else { self.span() };
        self.fail(span, format_args!("expected {what}, found {found}"))
    }

    /// Refuses the feature that starts at the cursor.
    #[cold]
    fn unsupported<T>(&mut self, feature: impl Display) -> Parsed<T> {
        self.errors.push(Diagnostic::unsupported(self.span(), feature));
        Err(Failed)
    }
}
