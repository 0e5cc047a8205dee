//! Works out constant expressions: the values of macros and enumerators, and the lengths of arrays.

use super::declarations::{Declaration, Header, Kind, Number};
use super::lexer::tokens;
use super::parser::Parser;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone)]
pub enum Constant {
    Integer(i128, Number),
    Real(f64, Number),
    Text(String),
}

impl Constant {
    pub fn integer(self) -> Option<i128> {
        if let Self::Integer(value, _) = self { Some(value) } else { None }
    }

    /// As C's `int`.
    fn int(value: impl Into<i128>) -> Self {
        Self::Integer(value.into(), Number::named("Int32"))
    }

    pub fn converted(self, ty: Number) -> Option<Self> {
        Some(match self {
            Self::Integer(value, _) if ty.is_float() => Self::Real(value as f64, ty),
            Self::Real(value, _) if ty.is_float() => Self::Real(value, ty),
            Self::Integer(value, _) if ty.name != "Bool" => Self::Integer(ty.wrap(value), ty),
            _ => return None,
        })
    }
}

pub fn of_macro<'a>(header: &mut Header<'a>, name: &'a str) -> Option<Constant> {
    Parser::new(vec![name], header).constant()
}

impl Parser<'_, '_> {
    pub fn constant(&mut self) -> Option<Constant> {
        let value = self.binary(0)?;
        if !self.cursor.eat("?") {
            return Some(value);
        }
        let on_true = self.nested(Self::constant)?;
        self.cursor.expect(":")?;
        let on_false = self.nested(Self::constant)?;
        Some(if value.integer()? != 0 { on_true } else { on_false })
    }

    /// Reads operators of at least this level.
    fn binary(&mut self, least: usize) -> Option<Constant> {
        let mut left = self.nested(Self::operand)?;
        loop {
            let operator = self.cursor.peek(0);
            let level = OPERATORS.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|&level| level >= least) else { return Some(left) };
            self.cursor.next();
            left = apply(operator, left, self.binary(level + 1)?)?;
        }
    }

    fn operand(&mut self) -> Option<Constant> {
        let token = self.cursor.next();
        match token {
            "+" => self.nested(Self::operand),
            "-" => apply("*", Constant::int(-1), self.nested(Self::operand)?),
            "~" => apply("^", Constant::int(-1), self.nested(Self::operand)?),
            "!" => apply("==", Constant::int(0), self.nested(Self::operand)?),
            "sizeof" => {
                self.cursor.expect("(")?;
                let ty = self.type_name()?;
                self.cursor.expect(")")?;
                Some(Constant::Integer(self.header.size(&ty).ok()?.bytes.into(), Number::named("UInt")))
            }
            "(" => match self.type_name() {
                Some(ty) => {
                    let Kind::Number(number) = ty.kind else { return None };
                    self.cursor.expect(")")?;
                    self.nested(Self::operand)?.converted(number)
                }
                None => self.constant().filter(|_| self.cursor.eat(")")),
            },
            _ if token.starts_with('"') => {
                let mut text = unquote(token)?;
                while self.cursor.peek(0).starts_with('"') {
                    text += &unquote(self.cursor.next())?;
                }
                Some(Constant::Text(text))
            }
            _ if token.starts_with('\'') => match unquote(token)?.as_bytes() {
                &[byte] => Some(Constant::Integer(byte.into(), Number::named("Int8"))),
                _ => None,
            },
            _ => match (self.header.names.get(token), self.header.macros.get(token)) {
                (Some(&Declaration::Enumerator { value, .. }), _) => Some(Constant::int(value)),
                (Some(Declaration::Constant(value)), _) => Some(value.clone()),
                (_, Some(&Some(body))) => {
                    // As in C, a macro is not expanded within itself.
                    self.header.macros.remove(token);
                    let value = self.within(tokens(body).collect(), Self::constant);
                    self.header.macros.insert(token, Some(body));
                    value
                }
                _ => number(token),
            },
        }
    }
}

fn apply(operator: &str, left: Constant, right: Constant) -> Option<Constant> {
    let (Constant::Integer(_, left_type) | Constant::Real(_, left_type)) = left else { return None };
    let (Constant::Integer(_, right_type) | Constant::Real(_, right_type)) = right else { return None };
    let operands =
        [Number::named("Int32"), left_type, if matches!(operator, "<<" | ">>") { left_type } else { right_type }];
    let ty = operands.into_iter().max_by_key(|ty| (ty.is_float(), ty.bytes, ty.is_unsigned()))?;
    let (left, right) = match (left.converted(ty)?, right.converted(ty)?) {
        (Constant::Real(left, _), Constant::Real(right, _)) => {
            let results = [("+", left + right), ("-", left - right), ("*", left * right), ("/", left / right)];
            return results.into_iter().find(|result| result.0 == operator).map(|(_, value)| Constant::Real(value, ty));
        }
        (left, right) => (left.integer()?, right.integer()?),
    };
    let truth = |holds: bool| Some(Constant::int(holds));
    let value = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "<<" => left.checked_shl(right.try_into().ok()?)?,
        ">>" => left.checked_shr(right.try_into().ok()?)?,
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        "&&" => return truth(left != 0 && right != 0),
        "||" => return truth(left != 0 || right != 0),
        "==" => return truth(left == right),
        "!=" => return truth(left != right),
        "<" => return truth(left < right),
        ">" => return truth(left > right),
        "<=" => return truth(left <= right),
        _ => return truth(left >= right),
    };
    Some(Constant::Integer(ty.wrap(value), ty))
}

fn number(token: &str) -> Option<Constant> {
    let token = Some(token.to_ascii_lowercase())
        .filter(|token| token.starts_with(|first: char| first.is_ascii_digit() || first == '.'))?;
    let digits = token.trim_end_matches(['u', 'l']);
    let (radix, body) = match digits.split_at_checked(2) {
        Some(("0x", body)) => (16, body),
        Some(("0b", body)) => (2, body),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let Ok(value) = i128::from_str_radix(body, radix) else {
        let ty = Number::named(if token.ends_with('f') { "Float" } else { "Double" });
        return Some(Constant::Real(digits.trim_end_matches('f').parse().ok()?, ty));
    };
    let suffix = &token[digits.len()..];
    let candidates =
        ["Int32", "UInt32", "Int", "UInt", "Int64", "UInt64"].into_iter().skip(2 * suffix.matches('l').count());
    let is_allowed =
        |name: &&str| if suffix.contains('u') { name.starts_with('U') } else { radix != 10 || !name.starts_with('U') };
    Some(Constant::Integer(value, Number::first_holding(&candidates.filter(is_allowed).collect::<Vec<_>>(), &[value])?))
}

/// `None` for a literal with an escape by number, other than a last `\0`.
fn unquote(literal: &str) -> Option<String> {
    let mut characters = literal.get(1..literal.len().checked_sub(1)?)?.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' if characters.as_str().is_empty() => '\0',
                plain @ ('\\' | '"' | '\'' | '?') => plain,
                _ => return None,
            },
            _ => character,
        });
    }
    Some(text)
}
