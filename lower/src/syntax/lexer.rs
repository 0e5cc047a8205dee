//! Cuts a file into tokens. Literals are only delimited here; [`super::literal`] gives them their values.

use silo_ir::Diagnostic;

use super::token::{Keyword, Kind, Source, Token};

type Lexed<T = ()> = Result<T, Diagnostic>;

/// The tokens of a file, ending in [`Kind::End`].
pub fn lex(source: Source<'_>) -> Lexed<Vec<Token>> {
    let tokens = Vec::with_capacity(source.text.len() / 4);
    let mut lexer = Lexer { source, position: 0, tokens, interpolations: Vec::new() };
    lexer.skip_preamble();
    while lexer.token()? != Kind::End {}
    Ok(lexer.tokens)
}

struct Lexer<'s> {
    source: Source<'s>,
    position: usize,
    tokens: Vec<Token>,
    /// The string literals that wait for a `\(` to be closed, innermost last.
    interpolations: Vec<Interpolation>,
}

struct Interpolation {
    quotes: Quotes,
    open_parentheses: u32,
}

/// How a string literal was opened.
#[derive(Clone, Copy)]
struct Quotes {
    start: usize,
    hashes: usize,
    multiline: bool,
}

impl Quotes {
    fn mark(self) -> &'static [u8] {
        if self.multiline { b"\"\"\"" } else { b"\"" }
    }
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s [u8] {
        &self.source.text.as_bytes()[self.position..]
    }

    /// The byte `offset` further on, or zero past the end.
    fn peek(&self, offset: usize) -> u8 {
        self.source.text.as_bytes().get(self.position + offset).copied().unwrap_or(0)
    }

    fn character(&self) -> Option<char> {
        self.source.text[self.position..].chars().next()
    }

    fn since(&self, start: usize) -> &'s str {
        &self.source.text[start..self.position]
    }

    fn skip_bytes(&mut self, accept: impl Fn(u8) -> bool) {
        self.position += self.rest().iter().take_while(|&&byte| accept(byte)).count();
    }

    fn skip_line(&mut self) {
        self.skip_bytes(|byte| !is_newline(byte));
    }

    fn error<T>(&self, start: usize, message: impl Into<String>) -> Lexed<T> {
        Err(Diagnostic::error(self.source.span(start, self.position), message))
    }

    fn skip_preamble(&mut self) {
        self.position = if self.source.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        if self.rest().starts_with(b"#!") {
            self.skip_line();
        }
    }

    /// Skips spaces and comments, and says whether a line ended among them.
    fn skip_trivia(&mut self) -> Lexed<bool> {
        let mut newline = false;
        loop {
            match self.peek(0) {
                b' ' | b'\t' | 0x0b | 0x0c => self.position += 1,
                b'\n' | b'\r' => {
                    newline = true;
                    self.position += 1;
                }
                b'/' if self.peek(1) == b'/' => self.skip_line(),
                b'/' if self.peek(1) == b'*' => newline |= self.skip_block_comment()?,
                0xc2 if self.peek(1) == 0xa0 => self.position += '\u{a0}'.len_utf8(),
                _ => return Ok(newline),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Lexed<bool> {
        let start = self.position;
        let mut depth = 0_u32;
        loop {
            match self.rest() {
                [b'/', b'*', ..] => (depth, self.position) = (depth + 1, self.position + 2),
                [b'*', b'/', ..] => (depth, self.position) = (depth - 1, self.position + 2),
                [_, ..] => self.position += 1,
                [] => return Err(Diagnostic::error(self.source.span(start, start + 2), "unterminated '/*' comment")),
            }
            if depth == 0 {
                return Ok(self.since(start).bytes().any(is_newline));
            }
        }
    }

    fn token(&mut self) -> Lexed<Kind> {
        let previous_end = self.position;
        let starts_line = self.skip_trivia()? || self.tokens.is_empty();
        let start = self.position;
        if let Some(open) = self.interpolations.last()
            && (self.rest().is_empty() || starts_line && !open.quotes.multiline)
        {
            return Err(self.unterminated(open.quotes, previous_end));
        }
        let left_bound = start == previous_end && self.tokens.last().is_some_and(|last| ends_operand(last.kind));
        let kind = self.scan(left_bound)?;
        let right_bound = kind == Kind::Operator && self.at_operand(left_bound);
        let (start, end) = (start as u32, self.position as u32);
        self.tokens.push(Token { kind, starts_line, left_bound, right_bound, start, end, extent: 0 });
        self.continue_string(kind, start as usize)?;
        Ok(kind)
    }

    fn at_operand(&self, left_bound: bool) -> bool {
        match self.rest() {
            [] | [b'/', b'/' | b'*', ..] | [0xc2, 0xa0, ..] => false,
            // `a^.b` has a postfix operator, and `^.b` a prefix one.
            [b'.', ..] => !left_bound,
            [next, ..] => !next.is_ascii_whitespace() && !b")]},;:".contains(next),
        }
    }

    fn scan(&mut self, left_bound: bool) -> Lexed<Kind> {
        let start = self.position;
        let Some(first) = self.character() else { return Ok(Kind::End) };
        self.position += first.len_utf8();
        Ok(match first {
            '(' => Kind::LeftParen,
            ')' => Kind::RightParen,
            '[' => Kind::LeftBracket,
            ']' => Kind::RightBracket,
            '{' => Kind::LeftBrace,
            '}' => Kind::RightBrace,
            ',' => Kind::Comma,
            ':' => Kind::Colon,
            ';' => Kind::Semicolon,
            '@' => Kind::At,
            '\\' => Kind::Backslash,
            '?' | '!' if left_bound => Kind::Operator,
            '.' if self.peek(0) != b'.' && !self.character().is_some_and(is_operator_character) => Kind::Dot,
            '0'..='9' => self.number(start),
            '"' | '#' => return self.quotes_or_pound(start),
            '`' => return self.escaped_identifier(start),
            '$' => {
                self.skip_word();
                Kind::Dollar
            }
            '\'' | '‘' | '’' | '“' | '”' => {
                return self.error(start, "a string is written between straight double quotes");
            }
            _ if starts_word(first) => {
                self.skip_word();
                match self.since(start) {
                    "_" => Kind::Underscore,
                    word => Keyword::from_text(word).map_or(Kind::Identifier, Kind::Keyword),
                }
            }
            _ if first == '.' || is_operator_character(first) => self.operator(start, first == '.'),
            _ => return self.error(start, format!("invalid character U+{:04X} in source file", u32::from(first))),
        })
    }

    fn skip_word(&mut self) {
        loop {
            self.skip_bytes(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$');
            match self.character() {
                Some(next) if starts_word(next) => self.position += next.len_utf8(),
                _ => return,
            }
        }
    }

    fn escaped_identifier(&mut self, start: usize) -> Lexed<Kind> {
        let named = self.character().is_some_and(starts_word);
        self.skip_word();
        if !named || self.peek(0) != b'`' {
            return self.error(start, "expected a name between backticks");
        }
        self.position += 1;
        Ok(Kind::Identifier)
    }

    /// Only an operator that starts with a dot may contain dots.
    fn operator(&mut self, start: usize, dotted: bool) -> Kind {
        while let Some(next) = self.character()
            && (is_operator_character(next) || dotted && next == '.')
            && !matches!(self.rest(), [b'/', b'/' | b'*', ..])
        {
            self.position += next.len_utf8();
        }
        Kind::of_operator(self.since(start))
    }

    fn number(&mut self, start: usize) -> Kind {
        let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        self.skip_bytes(is_digit);
        // `pair.0.1` has two indices and no fraction.
        if self.tokens.last().is_some_and(|last| last.kind == Kind::Dot) {
            return Kind::Integer;
        }
        let hexadecimal = self.since(start).starts_with("0x");
        let exponent_marks = if hexadecimal { ['p', 'P'] } else { ['e', 'E'] };
        if self.peek(0) == b'.'
            && if hexadecimal { self.at_hexadecimal_fraction() } else { self.peek(1).is_ascii_digit() }
        {
            self.position += 1;
            self.skip_bytes(is_digit);
        }
        if self.since(start).ends_with(exponent_marks) && matches!(self.peek(0), b'+' | b'-') {
            self.position += 1;
            self.skip_bytes(is_digit);
        }
        let text = self.since(start);
        if text.contains('.') || text.contains(exponent_marks) { Kind::Float } else { Kind::Integer }
    }

    /// Tells `0x1.8p3` from the member access in `0xff.description`.
    fn at_hexadecimal_fraction(&self) -> bool {
        let digits = self.rest()[1..].iter().take_while(|&&byte| byte.is_ascii_hexdigit() || byte == b'_').count();
        digits > 0
            && matches!(self.peek(1 + digits), b'p' | b'P')
            && matches!(self.peek(2 + digits), b'0'..=b'9' | b'+' | b'-')
    }

    fn quotes_or_pound(&mut self, start: usize) -> Lexed<Kind> {
        self.position = start;
        self.skip_bytes(|byte| byte == b'#');
        let hashes = self.position - start;
        match self.peek(0) {
            b'"' => {
                // `#"""#` is a raw string that holds one quote, so a raw multi-line string must end its line here.
                let multiline = self.rest().starts_with(b"\"\"\"") && (hashes == 0 || is_newline(self.peek(3)));
                self.position += if multiline { 3 } else { 1 };
                Ok(Kind::StringStart)
            }
            b'/' => Err(Diagnostic::unsupported(self.source.span(start, self.position), "regular expressions")),
            _ => {
                self.skip_word();
                Ok(Kind::Pound)
            }
        }
    }

    /// Reads the text that follows opening quotes or the end of an interpolation.
    fn continue_string(&mut self, kind: Kind, start: usize) -> Lexed {
        match (kind, self.interpolations.last_mut()) {
            (Kind::StringStart, _) => {
                let opening = self.since(start);
                let marks = opening.trim_start_matches('#').len();
                return self.string_text(Quotes { start, hashes: opening.len() - marks, multiline: marks == 3 });
            }
            (Kind::LeftParen, Some(open)) => open.open_parentheses += 1,
            (Kind::RightParen, Some(open)) => {
                open.open_parentheses -= 1;
                if open.open_parentheses == 0 {
                    let quotes = open.quotes;
                    self.interpolations.pop();
                    return self.string_text(quotes);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn string_text(&mut self, quotes: Quotes) -> Lexed {
        let start = self.position;
        loop {
            self.skip_bytes(|byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            if self.rest().is_empty() || is_newline(self.peek(0)) && !quotes.multiline {
                return Err(self.unterminated(quotes, self.position));
            } else if self.at_delimiter(quotes.mark(), quotes) {
                self.push_string_part(Kind::StringText, start);
                let end = self.position;
                self.position += quotes.mark().len() + quotes.hashes;
                self.push_string_part(Kind::StringEnd, end);
                return Ok(());
            } else if !self.at_delimiter(b"\\", quotes) {
                self.position += 1;
            } else if self.peek(1 + quotes.hashes) == b'(' {
                self.push_string_part(Kind::StringText, start);
                self.position += 1 + quotes.hashes;
                self.interpolations.push(Interpolation { quotes, open_parentheses: 0 });
                return Ok(());
            } else {
                self.position += 1 + quotes.hashes;
                self.position += usize::from(matches!(self.peek(0), b'"' | b'\\'));
            }
        }
    }

    /// Whether `mark` is next, with the hashes that make it count in a raw string.
    fn at_delimiter(&self, mark: &[u8], quotes: Quotes) -> bool {
        self.rest().starts_with(mark) && (0..quotes.hashes).all(|index| self.peek(mark.len() + index) == b'#')
    }

    fn push_string_part(&mut self, kind: Kind, start: usize) {
        let (start, end) = (start as u32, self.position as u32);
        self.tokens.push(Token {
            kind,
            starts_line: false,
            left_bound: true,
            right_bound: false,
            start,
            end,
            extent: 0,
        });
    }

    fn unterminated(&self, quotes: Quotes, end: usize) -> Diagnostic {
        let end = if quotes.multiline { quotes.start + quotes.hashes + quotes.mark().len() } else { end };
        Diagnostic::error(self.source.span(quotes.start, end), "unterminated string literal")
    }
}

fn is_newline(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn ends_operand(kind: Kind) -> bool {
    !matches!(kind, Kind::LeftParen | Kind::LeftBracket | Kind::LeftBrace | Kind::Comma | Kind::Semicolon | Kind::Colon)
}

fn starts_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphabetic() || character == '_';
    }
    !(is_operator_character(character)
        || character.is_whitespace()
        || character.is_control()
        || ('‐'..='‟').contains(&character))
}

pub fn is_operator_character(character: char) -> bool {
    matches!(character,
        '/' | '=' | '-' | '+' | '!' | '*' | '%' | '<' | '>' | '&' | '|' | '^' | '~' | '?'
        | '\u{a1}'..='\u{a7}' | '\u{a9}' | '\u{ab}' | '\u{ac}' | '\u{ae}' | '\u{b0}' | '\u{b1}' | '\u{b6}' | '\u{bb}'
        | '\u{bf}' | '\u{d7}' | '\u{f7}' | '\u{2016}' | '\u{2017}' | '\u{2020}'..='\u{2027}' | '\u{2030}'..='\u{203e}'
        | '\u{2041}'..='\u{2053}' | '\u{2055}'..='\u{205e}' | '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2775}'
        | '\u{2794}'..='\u{2bff}' | '\u{2e00}'..='\u{2e7f}' | '\u{3001}'..='\u{3003}' | '\u{3008}'..='\u{3020}'
        | '\u{3030}')
}
