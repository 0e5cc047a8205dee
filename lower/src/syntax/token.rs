//! Tokens, and the text that they point into.

use silo_ir::{FileId, Span};

#[derive(Clone, Copy)]
pub struct Source<'s> {
    pub file: FileId,
    pub text: &'s str,
}

impl<'s> Source<'s> {
    pub fn span(self, start: usize, end: usize) -> Span {
        Span { file: self.file, start: start as u32, end: end as u32 }
    }

    pub fn span_of(self, token: Token) -> Span {
        Span { file: self.file, start: token.start, end: token.end }
    }

    pub fn text_of(self, token: Token) -> &'s str {
        &self.text[token.start as usize..token.end as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    /// Whether it touches an operand on its left.
    pub left_bound: bool,
    /// Whether an operator touches an operand on its right.
    pub right_bound: bool,
    pub start: u32,
    pub end: u32,
    /// For an opening bracket, how many tokens further on it is closed. Zero for all else.
    pub extent: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Also a word that is a keyword only in some places, and any word in backticks.
    Identifier,
    Keyword(Keyword),
    Underscore,
    /// `$0`.
    Dollar,
    /// `#name`.
    Pound,
    Integer,
    Float,
    /// The opening quotes. Text follows, then any number of parenthesised expressions, each with more text after it.
    StringStart,
    StringText,
    StringEnd,
    Operator,
    Equal,
    Arrow,
    Dot,
    Comma,
    Colon,
    Semicolon,
    At,
    Backslash,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    End,
}

impl Kind {
    /// The kind of a run of operator characters.
    pub fn of_operator(text: &str) -> Self {
        match text {
            "=" => Self::Equal,
            "->" => Self::Arrow,
            "." => Self::Dot,
            _ => Self::Operator,
        }
    }

    /// Whether it can label an argument.
    pub fn is_label(self) -> bool {
        matches!(self, Self::Identifier | Self::Keyword(_) | Self::Underscore) && self != Self::Keyword(Keyword::Inout)
    }
}

macro_rules! keywords {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword {
            $($variant,)*
        }

        impl Keyword {
            pub fn from_text(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

keywords! {
    As "as" AssociatedType "associatedtype" Break "break" Case "case" Catch "catch" Class "class" Continue "continue"
    Default "default" Defer "defer" Deinit "deinit" Do "do" Else "else" Enum "enum" Extension "extension"
    Fallthrough "fallthrough" False "false" FilePrivate "fileprivate" For "for" Func "func" Guard "guard" If "if"
    Import "import" In "in" Init "init" Inout "inout" Internal "internal" Is "is" Let "let" Nil "nil"
    Operator "operator" PrecedenceGroup "precedencegroup" Private "private" Protocol "protocol" Public "public"
    Repeat "repeat" Rethrows "rethrows" Return "return" Static "static" Struct "struct" Subscript "subscript"
    Super "super" Switch "switch" Throw "throw" Throws "throws" True "true" Try "try" TypeAlias "typealias" Var "var"
    Where "where" While "while"
}

impl From<Keyword> for Kind {
    fn from(keyword: Keyword) -> Self {
        Self::Keyword(keyword)
    }
}
