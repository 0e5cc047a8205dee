//! Conditional compilation: drops `#if` lines and the tokens of inactive branches.
//!
//! Conditions have the values that `swiftc` 6.0.3 gives them on Linux, in the Swift 5 language mode.

use silo_ir::Diagnostic;

use super::MAX_NESTING;
use super::token::{Keyword, Kind, Source, Token};

const LANGUAGE_VERSION: [u32; 3] = [5, 10, 0];
const COMPILER_VERSION: [u32; 3] = [6, 0, 3];

pub fn resolve(source: Source<'_>, tokens: Vec<Token>) -> Result<Vec<Token>, Diagnostic> {
    if tokens.iter().all(|token| token.kind != Kind::Pound) {
        return Ok(tokens);
    }
    Directives { source, tokens: &tokens, position: 0, open: Vec::new() }.active_tokens()
}

struct Directives<'s> {
    source: Source<'s>,
    tokens: &'s [Token],
    position: usize,
    open: Vec<Conditional>,
}

struct Conditional {
    opening: Token,
    active: bool,
    /// Whether no later branch can be active.
    decided: bool,
}

impl Directives<'_> {
    fn active_tokens(mut self) -> Result<Vec<Token>, Diagnostic> {
        let mut kept = Vec::with_capacity(self.tokens.len());
        loop {
            let token = self.advance();
            let active = self.open.last().is_none_or(|conditional| conditional.active);
            if token.kind == Kind::End {
                kept.push(token);
                return match self.open.last() {
                    Some(unclosed) => Err(self.error(unclosed.opening, "expected '#endif' to close this '#if'")),
                    None => Ok(kept),
                };
            }
            match (token.kind, self.source.text_of(token)) {
                (Kind::Pound, "#if") => {
                    let holds = self.disjunction(0)?;
                    self.open.push(Conditional { opening: token, active: active && holds, decided: !active || holds });
                }
                (Kind::Pound, directive @ ("#elseif" | "#else" | "#endif")) => {
                    let Some(Conditional { opening, decided, .. }) = self.open.pop() else {
                        return Err(self.error(token, format!("'{directive}' without '#if'")));
                    };
                    if directive != "#endif" {
                        let holds = directive == "#else" || self.disjunction(0)?;
                        self.open.push(Conditional { opening, active: holds && !decided, decided: decided || holds });
                    }
                }
                (Kind::Pound, "#warning") => _ = self.argument()?,
                (Kind::Pound, "#error") if active => {
                    let message = self.argument()?.trim_matches('"').to_owned();
                    return Err(self.error(token, message));
                }
                _ if active => kept.push(token),
                _ => {}
            }
        }
    }

    fn advance(&mut self) -> Token {
        let token = self.tokens[self.position];
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.source.text_of(self.tokens[self.position]) == text;
        self.position += usize::from(found);
        found
    }

    fn error(&self, token: Token, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.source.span_of(token), message)
    }

    fn disjunction(&mut self, depth: u32) -> Result<bool, Diagnostic> {
        let mut any = false;
        loop {
            let mut all = self.operand(depth)?;
            while self.eat("&&") {
                all &= self.operand(depth)?;
            }
            any |= all;
            if !self.eat("||") {
                return Ok(any);
            }
        }
    }

    fn operand(&mut self, depth: u32) -> Result<bool, Diagnostic> {
        let token = self.advance();
        match token.kind {
            _ if depth > MAX_NESTING => Err(self.error(token, format!("nesting exceeds the limit of {MAX_NESTING}"))),
            Kind::Keyword(Keyword::True) => Ok(true),
            Kind::Keyword(Keyword::False) => Ok(false),
            Kind::Operator if self.source.text_of(token) == "!" => Ok(!self.operand(depth + 1)?),
            Kind::LeftParen => {
                let holds = self.disjunction(depth + 1)?;
                if self.eat(")") { Ok(holds) } else { Err(self.error(token, "expected ')' to close this '('")) }
            }
            Kind::Identifier => {
                let next = self.tokens[self.position];
                if next.kind != Kind::LeftParen || next.starts_line {
                    // No flag is ever defined.
                    return Ok(false);
                }
                let test = self.source.text_of(token);
                platform_test(test, self.argument()?)
                    .ok_or_else(|| self.error(token, format!("invalid platform condition '{test}'")))
            }
            _ => Err(self.error(token, "expected a condition")),
        }
    }

    /// The text between the parentheses that come next.
    fn argument(&mut self) -> Result<&str, Diagnostic> {
        let opening = self.advance();
        while opening.kind == Kind::LeftParen && self.tokens[self.position].kind != Kind::End {
            let token = self.advance();
            if token.kind == Kind::RightParen {
                return Ok(self.source.text[opening.end as usize..token.start as usize].trim());
            }
        }
        Err(self.error(opening, "expected an argument in parentheses"))
    }
}

fn platform_test(test: &str, argument: &str) -> Option<bool> {
    Some(match test {
        "os" => argument == "Linux",
        "arch" => argument == if cfg!(target_arch = "aarch64") { "arm64" } else { std::env::consts::ARCH },
        "canImport" => matches!(argument, "Swift" | "Glibc" | "Foundation"),
        "swift" => compare_version(LANGUAGE_VERSION, argument)?,
        "compiler" => compare_version(COMPILER_VERSION, argument)?,
        "_endian" => argument == "little",
        "_pointerBitWidth" => argument == "_64",
        "_runtime" => argument == "_Native",
        "targetEnvironment" | "hasFeature" | "hasAttribute" => false,
        _ => return None,
    })
}

/// Evaluates a bound such as `>=5.9` or `<6`.
fn compare_version(ours: [u32; 3], bound: &str) -> Option<bool> {
    let at_least = bound.starts_with(">=");
    let version = bound.strip_prefix(if at_least { ">=" } else { "<" })?;
    let version: Vec<u32> = version.split('.').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
    Some((ours[..] >= version[..]) == at_least)
}
