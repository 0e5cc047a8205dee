//! Attributes and modifiers.

use super::{Parsed, Parser};
use crate::syntax::ast::{Attribute, Modifiers};
use crate::syntax::token::{Keyword, Kind};

/// The attributes that Silo honours or may safely ignore, besides those that start with an underscore.
const KNOWN_ATTRIBUTES: [&str; 16] = [
    "Sendable",
    "autoclosure",
    "available",
    "convention",
    "discardableResult",
    "escaping",
    "frozen",
    "inlinable",
    "inline",
    "main",
    "preconcurrency",
    "retroactive",
    "unchecked",
    "unknown",
    "usableFromInline",
    "warn_unqualified_access",
];

/// The feature outside the language that an attribute belongs to.
fn unsupported_attribute(name: &str) -> Option<&'static str> {
    Some(match name {
        "MainActor" | "globalActor" | "isolated" | "TaskLocal" => "concurrency",
        "propertyWrapper" => "property wrappers",
        "resultBuilder" | "_functionBuilder" => "result builders",
        "attached" | "freestanding" => "macros",
        "dynamicMemberLookup" | "dynamicCallable" => "dynamic member lookup and calls",
        "objc" | "objcMembers" | "nonobjc" | "NSCopying" | "NSManaged" => "Objective-C",
        "testable" => "separate modules",
        _ if name.starts_with(char::is_uppercase) => "property wrappers, result builders and macros",
        _ => return None,
    })
}

fn modifier(word: &str) -> Option<Modifiers> {
    Some(match word {
        "static" => Modifiers::STATIC,
        "class" => Modifiers::CLASS,
        "final" => Modifiers::FINAL,
        "override" => Modifiers::OVERRIDE,
        "required" => Modifiers::REQUIRED,
        "convenience" => Modifiers::CONVENIENCE,
        "mutating" => Modifiers::MUTATING,
        "nonmutating" => Modifiers::NONMUTATING,
        "consuming" | "__consuming" => Modifiers::CONSUMING,
        "borrowing" => Modifiers::BORROWING,
        "lazy" => Modifiers::LAZY,
        "weak" => Modifiers::WEAK,
        "unowned" => Modifiers::UNOWNED,
        "indirect" => Modifiers::INDIRECT,
        "prefix" => Modifiers::PREFIX,
        "postfix" => Modifiers::POSTFIX,
        "private" => Modifiers::PRIVATE,
        "fileprivate" => Modifiers::FILEPRIVATE,
        "internal" | "package" => Modifiers::INTERNAL,
        "public" | "open" => Modifiers::PUBLIC,
        // These say nothing in a whole program with one thread.
        "nonisolated" | "dynamic" => Modifiers::empty(),
        _ => return None,
    })
}

impl<'a> Parser<'a, '_> {
    pub(super) fn attributes(&mut self) -> Parsed<&'a [Attribute<'a>]> {
        let mut attributes = self.list();
        while self.at(Kind::At) {
            attributes.push(self.attribute()?);
        }
        Ok(attributes.into_bump_slice())
    }

    fn attribute(&mut self) -> Parsed<Attribute<'a>> {
        let start = self.advance();
        let text = self.text();
        if self.at(Kind::Identifier) && !KNOWN_ATTRIBUTES.contains(&text) {
            if let Some(feature) = unsupported_attribute(text) {
                return self.unsupported(format_args!("{feature} ('@{text}')"));
            } else if !text.starts_with('_') {
                return self.fail(self.span(), format_args!("unknown attribute '@{text}'"));
            }
        }
        let name = self.identifier("the name of an attribute")?.name;
        let mut arguments = self.list();
        // In `@escaping(Int) -> Int` the parentheses belong to the type.
        if self.at(Kind::LeftParen)
            && self.token().left_bound
            && !matches!(text, "escaping" | "autoclosure" | "Sendable")
        {
            let end = self.cursor.index + self.past(0);
            while self.cursor.index < end {
                match self.kind() {
                    Kind::Identifier | Kind::Keyword(_) | Kind::Integer | Kind::Float | Kind::StringText => {
                        arguments.push(self.take_name().name);
                    }
                    _ => _ = self.advance(),
                }
            }
        }
        Ok(Attribute { name, arguments: arguments.into_bump_slice(), span: self.since(start) })
    }

    /// The distance of the first token after the attributes and the words that may be modifiers.
    pub(super) fn past_modifiers(&self, mut distance: usize) -> usize {
        loop {
            if self.peek(distance).kind == Kind::At {
                distance += 2;
                if self.peek(distance).kind == Kind::LeftParen && self.peek(distance).left_bound {
                    distance = self.past(distance);
                }
            } else if let Some((_, length)) = self.modifier_at(distance) {
                distance += length;
            } else {
                return distance;
            }
        }
    }

    /// The modifier at `distance`, and how many tokens it has.
    fn modifier_at(&self, distance: usize) -> Option<(Modifiers, usize)> {
        let (token, next) = (self.peek(distance), self.peek(distance + 1));
        if !matches!(token.kind, Kind::Identifier | Kind::Keyword(_)) {
            return None;
        }
        let plain = modifier(self.source.text_of(token))?;
        if next.kind == Kind::LeftParen && next.extent == 2 {
            let refined = match (plain, self.peek_text(distance + 2)) {
                (Modifiers::PRIVATE, "set") => Modifiers::PRIVATE_SET,
                (Modifiers::FILEPRIVATE, "set") => Modifiers::FILEPRIVATE_SET,
                (Modifiers::INTERNAL | Modifiers::PUBLIC, "set") => Modifiers::INTERNAL_SET,
                (Modifiers::UNOWNED, "unsafe") => Modifiers::UNOWNED_UNSAFE,
                (_, "safe" | "unsafe") => plain,
                _ => return None,
            };
            return Some((refined, 4));
        }
        let is_modifier = match token.kind {
            // Otherwise it declares a class.
            Kind::Keyword(Keyword::Class) => {
                next.kind != Kind::Identifier || modifier(self.source.text_of(next)).is_some()
            }
            // Otherwise it is a name that ends a statement.
            Kind::Identifier => {
                !next.starts_line || plain.intersects(Modifiers::FINAL | Modifiers::OVERRIDE | Modifiers::MUTATING)
            }
            _ => true,
        };
        is_modifier.then_some((plain, 1))
    }

    /// Takes one modifier, if there is one.
    pub(super) fn modifier(&mut self) -> Option<Modifiers> {
        let (modifier, length) = self.modifier_at(0)?;
        self.seek(self.cursor.index + length);
        Some(modifier)
    }

    pub(super) fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers::empty();
        let mut start = self.span();
        while let Some(modifier) = self.modifier() {
            if modifiers.intersects(modifier) {
                self.report(self.since(start), "duplicate modifier");
            }
            modifiers |= modifier;
            start = self.span();
        }
        modifiers
    }
}
