//! Splits SIL text into tokens, and quotes and unquotes names.

use std::borrow::Cow;
use std::fmt::Write;

use crate::{Diagnostic, FileId, SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier or a keyword, perhaps in backticks.
    Word,
    /// `%name`
    Value,
    /// `@name` or `@"name"`
    At,
    Number,
    String,
    /// `->`, or any one other character.
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub start: u32,
    pub end: u32,
}

pub(super) struct Lexed<'a> {
    pub sources: &'a SourceMap,
    pub file: FileId,
    pub text: &'a str,
    /// The last is always `End`.
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
}

/// Text that is copied from a page often has these.
const NO_BREAK_SPACE: char = '\u{a0}';

pub(super) fn lex(sources: &SourceMap, file: FileId) -> Result<Lexed<'_>, Diagnostic> {
    let text = &*sources.file(file).text;
    let length = u32::try_from(text.len()).map_err(|_| Diagnostic::unsupported(None, "a file of 4 GB or more"))?;
    let (bytes, has_no_break_space) = (text.as_bytes(), text.contains(NO_BREAK_SPACE));
    let (mut tokens, mut comments) = (Vec::with_capacity(text.len() / 4), Vec::new());
    let (mut start, mut starts_line) = (0, true);
    while let Some(&first) = bytes.get(start) {
        let span = |end: usize| Span { file, start: start as u32, end: end as u32 };
        let unterminated = |what| Diagnostic::error(span(start + 1), format!("this {what} has no end"));
        let (kind, end) = match (first, bytes.get(start + 1)) {
            (b' ' | b'\t' | b'\r' | b'\n', _) => {
                starts_line |= first == b'\n';
                start += 1;
                continue;
            }
            (b'/', Some(second @ (b'/' | b'*'))) => {
                let end = match second {
                    b'/' => skip(bytes, start, |byte| byte != b'\n'),
                    _ => start + 4 + text[start + 2..].find("*/").ok_or_else(|| unterminated("comment"))?,
                };
                comments.push(span(end));
                start = end;
                continue;
            }
            (b'"', _) => (Kind::String, quoted_end(bytes, start).ok_or_else(|| unterminated("string"))?),
            (b'`', _) => (Kind::Word, quoted_end(bytes, start).ok_or_else(|| unterminated("name"))?),
            (b'@', Some(b'"')) => (Kind::At, quoted_end(bytes, start + 1).ok_or_else(|| unterminated("name"))?),
            (b'@', Some(&next)) if is_symbol_byte(next) => (Kind::At, skip(bytes, start + 1, is_symbol_byte)),
            (b'%', Some(&next)) if is_word_byte(next) => (Kind::Value, skip(bytes, start + 1, is_word_byte)),
            (b'0'..=b'9', _) | (b'-', Some(b'0'..=b'9')) => (Kind::Number, number_end(bytes, start)),
            (b'-', Some(b'>')) => (Kind::Punctuation, start + 2),
            _ if is_word_byte(first) => (Kind::Word, skip(bytes, start, is_word_byte)),
            _ => (Kind::Punctuation, start + 1),
        };
        if has_no_break_space && kind == Kind::Word && first != b'`' && text[start..end].contains(NO_BREAK_SPACE) {
            return Err(Diagnostic::error(span(end), "this has a no-break space (U+00A0) in the place of a space"));
        }
        tokens.push(Token { kind, starts_line, start: start as u32, end: end as u32 });
        (start, starts_line) = (end, false);
    }
    tokens.push(Token { kind: Kind::End, starts_line: true, start: length, end: length });
    Ok(Lexed { sources, file, text, tokens, comments })
}

fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
}

fn is_symbol_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'$' || byte == b'.'
}

fn skip(bytes: &[u8], mut at: usize, keep_going: impl Fn(u8) -> bool) -> usize {
    while at < bytes.len() && keep_going(bytes[at]) {
        at += 1;
    }
    at
}

fn quoted_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == bytes[start] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    loop {
        at = skip(bytes, at + 1, is_word_byte);
        if !matches!(bytes[at - 1..], [_, b'.', b'0'..=b'9', ..] | [b'e', b'-' | b'+', b'0'..=b'9', ..]) {
            return at;
        }
    }
}

/// Whether a name reads as one word.
pub(super) fn is_word(name: &str) -> bool {
    let starts_well = name.bytes().next().is_some_and(|first| !first.is_ascii_digit());
    starts_well && name.bytes().all(is_word_byte) && !name.contains(NO_BREAK_SPACE)
}

/// Whether a name may follow `@` without quotes.
pub(super) fn is_symbol(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(is_symbol_byte)
}

const ESCAPES: [(char, char); 6] = [('\n', 'n'), ('\t', 't'), ('\r', 'r'), ('\0', '0'), ('\\', '\\'), ('"', '"')];

pub(super) fn quote(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match ESCAPES.iter().find(|escape| escape.0 == character) {
            Some(&(_, letter)) => out.extend(['\\', letter]),
            None if character.is_control() => _ = write!(out, "{}", character.escape_unicode()),
            None => out.push(character),
        }
    }
    out.push('"');
}

/// The name or text that a token stands for, or `None` if it has an unknown escape.
pub(super) fn unquote(token: &str) -> Option<Cow<'_, str>> {
    if !token.starts_with(['"', '`']) {
        return Some(token.into());
    }
    let mut rest = &token[1..token.len() - 1];
    let mut text = Cow::Borrowed("");
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (character, after) = match escaped.strip_prefix("u{") {
            Some(code) => {
                let (digits, after) = code.split_once('}')?;
                (char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after)
            }
            None => ESCAPES
                .iter()
                .chain(&[('\'', '\'')])
                .find_map(|&(character, letter)| Some((character, escaped.strip_prefix(letter)?)))?,
        };
        text += plain;
        text.to_mut().push(character);
        rest = after;
    }
    Some(text + rest)
}
