//! A position in the tokens, and the smallest pieces of syntax.

use std::fmt::Display;

use super::Parse;
use super::outline::Outline;
use crate::text::keywords::Keyword;
use crate::text::lexer::{Kind, Lexed, Token, unquote};
use crate::text::written::Spellings;
use crate::{Diagnostic, Dialect, Method, Span, StaticWord, Symbol};

pub(in crate::text) struct Parser<'a> {
    pub(super) lexed: &'a Lexed<'a>,
    pub(super) outline: &'a Outline,
    /// The index of the next token.
    pub(super) position: usize,
    /// The generic parameters in scope.
    pub(super) params: Vec<Symbol>,
    /// The declaration whose nested types are in scope.
    pub(super) owner: Option<Symbol>,
    /// How many types enclose the one that is being read.
    pub(super) depth: u32,
    pub(super) spellings: Spellings,
}

impl<'a> Parser<'a> {
    pub(super) fn new(lexed: &'a Lexed<'a>, outline: &'a Outline, position: usize) -> Self {
        Self { lexed, outline, position, params: Vec::new(), owner: None, depth: 0, spellings: Spellings::default() }
    }

    pub fn is_swift(&self) -> bool {
        self.outline.dialect == Dialect::Swift
    }

    pub fn peek(&self) -> Token {
        self.lexed.tokens[self.position]
    }

    pub(super) fn ahead(&self, distance: usize) -> Token {
        self.lexed.tokens[(self.position + distance).min(self.lexed.tokens.len() - 1)]
    }

    pub(super) fn text(&self, token: Token) -> &'a str {
        &self.lexed.text[token.start as usize..token.end as usize]
    }

    pub fn peek_text(&self) -> &'a str {
        self.text(self.peek())
    }

    pub(super) fn text_ahead(&self, distance: usize) -> &'a str {
        self.text(self.ahead(distance))
    }

    pub(super) fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub(super) fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek_text() == text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    pub(super) fn at_all(&self, texts: &[&str]) -> bool {
        texts.iter().enumerate().all(|(distance, &text)| self.text_ahead(distance) == text)
    }

    pub fn eat_all(&mut self, texts: &[&str]) -> bool {
        let found = self.at_all(texts);
        self.position += if found { texts.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, text: &str) -> Parse<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    /// Parses items up to `close`, with commas between them.
    pub(super) fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parse<()>) -> Parse<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }

    /// How far ahead the token after the next one is, counting all of a bracketed group as one.
    pub(super) fn group_length(&self) -> usize {
        let mut depth = 0usize;
        for (distance, &token) in self.lexed.tokens[self.position..].iter().enumerate() {
            match (token.kind, self.lexed.text.as_bytes().get(token.start as usize)) {
                (Kind::End, _) => return distance,
                (Kind::Punctuation, Some(b'(' | b'[' | b'{')) => depth += 1,
                (Kind::Punctuation, Some(b')' | b']' | b'}')) => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 {
                return distance + 1;
            }
        }
        unreachable!("the tokens finish with `End`")
    }

    pub(super) fn skip_group(&mut self) {
        self.position += self.group_length();
    }

    /// Skips to the end of the line, or of the enclosing braces, passing over any groups that open on the way.
    pub(super) fn skip_line(&mut self) {
        while !(self.peek().starts_line && !self.at("{") || self.at("}") || self.at(";")) {
            self.skip_group();
        }
    }

    pub(super) fn span(&self, token: Token) -> Span {
        Span { file: self.lexed.file, start: token.start, end: token.end }
    }

    /// From `first` to the last token that was read.
    pub(super) fn span_from(&self, first: Token) -> Span {
        let last = self.lexed.tokens[self.position.saturating_sub(1)];
        Span { end: last.end.max(first.end), ..self.span(first) }
    }

    pub(super) fn source_from(&self, first: Token) -> &'a str {
        self.lexed.sources.text(self.span_from(first))
    }

    /// The tokens from `start` on as one line, with a space wherever there was a gap.
    pub(super) fn line_from(&self, start: usize) -> String {
        let tokens = &self.lexed.tokens[start..self.position];
        let mut line = String::new();
        for (index, &token) in tokens.iter().enumerate() {
            line += if index > 0 && tokens[index - 1].end < token.start { " " } else { "" };
            line += self.text(token);
        }
        line
    }

    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let found = if self.at_end() { "the end of the file".into() } else { format!("`{}`", self.peek_text()) };
        Diagnostic::error(self.span(self.peek()), format!("expected {what}, found {found}"))
    }

    pub(super) fn error(&self, first: Token, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span_from(first), message)
    }

    pub fn unsupported(&self, first: Token, feature: impl Display) -> Diagnostic {
        Diagnostic::unsupported(self.span_from(first), feature)
    }

    /// Reads the next token, if `read` makes something of its text.
    pub fn word_as<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parse<T> {
        let found = read(self.peek_text()).ok_or_else(|| self.expected(what))?;
        self.advance();
        Ok(found)
    }

    pub fn keyword<K: Keyword>(&mut self) -> Option<K> {
        K::from_word(self.peek_text()).inspect(|_| self.position += 1)
    }

    pub fn integer(&mut self) -> Parse<i64> {
        self.word_as("an integer of at most 64 bits", |text| {
            let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
            let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
            let value = sign * i128::from(u64::from_str_radix(digits, radix).ok()?);
            (value >= i64::MIN.into()).then_some(value as i64)
        })
    }

    pub fn index(&mut self) -> Parse<u32> {
        let token = self.peek();
        u32::try_from(self.integer()?).map_err(|_| self.error(token, "this number is out of range"))
    }

    fn unquoted(&mut self, kinds: &[Kind], what: &str) -> Parse<Symbol> {
        if !kinds.contains(&self.peek().kind) {
            return Err(self.expected(what));
        }
        let token = self.advance();
        let text = unquote(&self.text(token)[usize::from(token.kind == Kind::At)..]);
        Ok(Symbol::new(&text.ok_or_else(|| self.error(token, "this string has an unknown escape"))?))
    }

    pub fn string(&mut self) -> Parse<Symbol> {
        self.unquoted(&[Kind::String], "a string")
    }

    /// `@name`
    pub fn symbol(&mut self) -> Parse<Symbol> {
        self.unquoted(&[Kind::At], "a name such as `@main`")
    }

    pub(super) fn static_word(&mut self) -> Parse<StaticWord> {
        match self.peek().kind {
            Kind::String => self.string().map(StaticWord::Text),
            Kind::At => self.symbol().map(StaticWord::Address),
            _ if self.at("$") => self.sil_type().map(StaticWord::Metatype),
            _ => self.integer().map(StaticWord::Integer),
        }
    }

    pub(super) fn at_name(&self) -> bool {
        matches!(self.peek().kind, Kind::Word | Kind::String)
    }

    /// A word, or any text in quotes.
    pub(super) fn name(&mut self) -> Parse<Symbol> {
        self.unquoted(&[Kind::Word, Kind::String], "a name")
    }

    /// `Outer.Inner`
    pub(super) fn dotted_name(&mut self) -> Parse<Symbol> {
        let mut name = self.name()?;
        while self.eat(".") {
            name = qualify(Some(name), self.name()?);
        }
        Ok(name)
    }

    /// `#Owner.name`, where the owner may be missing.
    pub(super) fn member_path(&mut self) -> Parse<(Option<Symbol>, Symbol)> {
        self.expect("#")?;
        let (mut owner, mut name) = (None, self.name()?);
        while self.eat(".") {
            (owner, name) = (Some(qualify(owner, name)), self.name()?);
        }
        Ok((owner, name))
    }

    /// A member path with Swift's suffix, as in `#Shape.area!getter`, which counts as part of the selector.
    pub(super) fn selector(&mut self) -> Parse<(Option<Symbol>, Symbol)> {
        let (owner, name) = self.member_path()?;
        Ok((owner, if self.eat("!") { format!("{name}!{}", self.dotted_name()?).into() } else { name }))
    }

    /// `#Owner.selector`, and in Swift's dialect perhaps `: (Owner) -> () -> ()`.
    pub fn method(&mut self) -> Parse<Method> {
        let first = self.peek();
        let (owner, selector) = self.selector()?;
        let owner = owner.ok_or_else(|| self.error(first, "a method is written `#Owner.selector`"))?;
        let method = Method { owner, selector };
        if self.is_swift() && self.text_ahead(1) != "$" && self.eat(":") {
            let start = self.position;
            self.skip_method_type();
            let formal = self.line_from(start);
            if self.spellings.methods.insert(method, formal.clone()).is_some_and(|other| other != formal) {
                return Err(self.unsupported(first, "overloaded methods"));
            }
        }
        Ok(method)
    }

    pub(super) fn skip_method_type(&mut self) {
        let mut angles = 0;
        while !(self.peek().starts_line || angles == 0 && (self.at(",") || self.at(":"))) {
            angles += i32::from(self.at("<")) - i32::from(self.at(">"));
            self.skip_group();
        }
    }
}

pub(super) fn qualify(owner: Option<Symbol>, name: Symbol) -> Symbol {
    owner.map_or(name, |owner| format!("{owner}.{name}").into())
}
