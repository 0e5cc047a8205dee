//! Reads Swift declarations. Only stored properties, cases and inheritance matter; other members are skipped.

use super::Parse;
use super::cursor::{Parser, qualify};
use super::outline::EntryKind;
use super::signatures::split_bound;
use crate::text::lexer::Kind;
use crate::{
    Case, Class, Conformance, Declarations, Field, Nominal, NominalKind, Protocol, Requirement, Strength, Symbol, Type,
    TypeKind, sym,
};

const IGNORED_MODIFIERS: [&str; 16] = [
    "public",
    "internal",
    "private",
    "fileprivate",
    "open",
    "package",
    "override",
    "required",
    "convenience",
    "mutating",
    "nonmutating",
    "dynamic",
    "lazy",
    "consuming",
    "borrowing",
    "nonisolated",
];

#[derive(Default)]
struct Modifiers {
    is_final: bool,
    is_indirect: bool,
    is_static: bool,
    has_storage: bool,
    strength: Option<Strength>,
    reflected_name: Option<Symbol>,
}

/// What stands between a declaration's braces.
#[derive(Default)]
struct Members {
    fields: Vec<Field>,
    cases: Vec<Case>,
    tail: Option<Type>,
    associated_types: Vec<Symbol>,
}

/// A conformance that an inheritance clause states, and that needs no witness table.
pub(super) struct Stated {
    pub nominal: Symbol,
    pub protocol: Symbol,
    pub conformance: Conformance,
}

pub(super) struct DeclarationParser<'p, 'a> {
    pub text: &'p mut Parser<'a>,
    pub declarations: &'p mut Declarations,
    pub stated: &'p mut Vec<Stated>,
}

impl DeclarationParser<'_, '_> {
    pub fn top_level(&mut self) -> Parse<()> {
        self.member(&mut Members::default(), false)
    }

    /// `can_store` is false where a `var` is no field, so that its type need not be one that Silo knows.
    fn member(&mut self, members: &mut Members, can_store: bool) -> Parse<()> {
        let modifiers = self.modifiers()?;
        let keyword = self.text.peek_text();
        let start = self.text.position;
        self.text.advance();
        match keyword {
            "struct" | "enum" | "class" | "protocol" | "extension" => {
                return self.type_declaration(keyword, &modifiers);
            }
            "var" | "let" if can_store && !modifiers.is_static && (modifiers.has_storage || !self.is_computed()) => {
                self.fields(keyword == "let", &modifiers, members)?;
            }
            "case" => self.cases(modifiers.is_indirect, members)?,
            "tail" => members.tail = Some(self.text.formal_type()?),
            "associatedtype" => {
                members.associated_types.push(self.text.name()?);
                self.text.skip_line();
            }
            "var" | "let" | "func" | "init" | "deinit" | "subscript" | "typealias" => self.text.skip_line(),
            _ => {
                self.text.position = start;
                return Err(self.text.expected("a declaration"));
            }
        }
        self.text.eat(";");
        Ok(())
    }

    fn modifiers(&mut self) -> Parse<Modifiers> {
        let (text, mut modifiers) = (&mut *self.text, Modifiers::default());
        loop {
            match text.peek_text() {
                "final" => modifiers.is_final = true,
                "indirect" => modifiers.is_indirect = true,
                "static" => modifiers.is_static = true,
                "class" if matches!(text.text_ahead(1), "func" | "var" | "let" | "subscript") => {
                    modifiers.is_static = true;
                }
                "weak" => modifiers.strength = Some(Strength::Weak),
                "unowned" if text.text_ahead(2) == "unsafe" => modifiers.strength = Some(Strength::Unmanaged),
                "unowned" => modifiers.strength = Some(Strength::Unowned),
                "@_hasStorage" => modifiers.has_storage = true,
                "@reflected" if text.eat_all(&["@reflected", "("]) => {
                    modifiers.reflected_name = Some(text.string()?);
                    text.expect(")")?;
                    continue;
                }
                word if text.peek().kind == Kind::At || IGNORED_MODIFIERS.contains(&word) => {}
                _ => return Ok(modifiers),
            }
            text.advance();
            if text.at("(") {
                text.skip_group();
            }
        }
    }

    /// Whether the rest of the line gives a property accessors, as opposed to observers or a box type.
    fn is_computed(&self) -> bool {
        let text = &self.text;
        let mut line = (0..).take_while(|&distance| !text.ahead(distance).starts_line);
        line.find(|&distance| matches!(text.text_ahead(distance), "{" | "}" | "=" | ";")).is_some_and(|found| {
            text.text_ahead(found) == "{" && !matches!(text.text_ahead(found + 1), "willSet" | "didSet" | "var")
        })
    }

    fn fields(&mut self, is_let: bool, modifiers: &Modifiers, members: &mut Members) -> Parse<()> {
        loop {
            let name = self.text.name()?;
            self.text.expect(":")?;
            let mut ty = self.text.formal_type()?;
            if let Some(strength) = modifiers.strength.filter(|_| !matches!(ty.kind(), TypeKind::Reference { .. })) {
                ty = Type::new(TypeKind::Reference { strength, referent: ty });
            }
            members.fields.push(Field { name, ty, is_let });
            if self.text.at("=") || self.text.at("{") {
                self.text.skip_line();
            }
            if !self.text.eat(",") {
                return Ok(());
            }
        }
    }

    fn cases(&mut self, is_indirect: bool, members: &mut Members) -> Parse<()> {
        loop {
            let name = self.text.name()?;
            let payload = self.text.at("(").then(|| self.text.tuple_type(true)).transpose()?;
            members.cases.push(Case { name, payload, is_indirect });
            if self.text.eat("=") {
                self.text.advance();
            }
            if !self.text.eat(",") {
                return Ok(());
            }
        }
    }

    fn type_declaration(&mut self, keyword: &str, modifiers: &Modifiers) -> Parse<()> {
        let first = self.text.peek();
        let name = qualify(self.text.owner, self.text.dotted_name()?);
        let outline = self.text.outline;
        let Some(entry) = outline.types.get(&name) else {
            return Err(self.text.error(first, format!("no type is named `{name}`")));
        };
        let outer = (self.text.owner.replace(name), self.text.params.clone());
        if keyword == "extension" {
            self.text.params = outline.params(name);
        }
        let mut requirements = self.text.generics()?.requirements;
        let (superclass, protocols) = self.inheritance()?;
        self.text.where_clause(&mut requirements)?;
        let mut members = Members::default();
        self.text.expect("{")?;
        while !self.text.eat("}") {
            self.member(&mut members, matches!(keyword, "struct" | "class"))?;
        }

        if entry.kind == EntryKind::Nominal {
            let conditions = if keyword == "extension" { &requirements[..] } else { &[] };
            self.state_conformances(name, &protocols, conditions);
        }
        let param_names = std::mem::replace(&mut self.text.params, outer.1);
        self.text.owner = outer.0;
        let Members { fields, mut cases, tail, associated_types } = members;
        let kind = match keyword {
            "struct" => NominalKind::Struct(fields),
            "class" => NominalKind::Class(Class { superclass, is_final: modifiers.is_final, fields, tail }),
            "enum" => {
                cases.iter_mut().for_each(|case| case.is_indirect |= modifiers.is_indirect && case.payload.is_some());
                NominalKind::Enum(cases)
            }
            "protocol" => {
                let mut inherits = protocols;
                if self.text.is_swift() && superclass.is_some() && !inherits.contains(&sym!("AnyObject")) {
                    inherits.push(sym!("AnyObject"));
                }
                self.declarations.protocols.insert(name, Protocol { inherits, superclass, associated_types });
                return Ok(());
            }
            _ => return Ok(()),
        };
        let reflected_name = modifiers.reflected_name.unwrap_or_else(|| qualify(Some(sym!("main")), name));
        self.declarations.nominals.insert(name, Nominal { reflected_name, param_names, requirements, kind });
        Ok(())
    }

    /// `: Base, P, Q`
    fn inheritance(&mut self) -> Parse<(Option<Type>, Vec<Symbol>)> {
        let (mut superclass, mut protocols) = (None, Vec::new());
        let mut has_more = self.text.eat(":");
        while has_more {
            let is_class_bound = self.text.eat("class");
            let bound =
                if is_class_bound { Type::existential([sym!("AnyObject")]) } else { self.text.formal_type()? };
            let (class, named) = split_bound(bound);
            superclass = superclass.or(class);
            protocols.extend(named);
            has_more = self.text.eat(",");
        }
        Ok((superclass, protocols))
    }

    fn state_conformances(&mut self, nominal: Symbol, protocols: &[Symbol], conditions: &[Requirement]) {
        let conformance = || Conformance { conditions: conditions.to_vec(), ..Conformance::default() };
        self.stated.extend(protocols.iter().map(|&protocol| Stated { nominal, protocol, conformance: conformance() }));
    }
}

/// Adds each stated conformance that no witness table gave, and those that it implies.
pub(super) fn add_stated(mut stated: Vec<Stated>, declarations: &mut Declarations) {
    stated.reverse();
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(Stated { nominal, protocol, conformance }) = stated.pop() {
        let Some(declared) = declarations.protocols.get(&protocol).filter(|_| seen.insert((nominal, protocol))) else {
            continue;
        };
        let implied = |&protocol: &Symbol| Stated { nominal, protocol, conformance: conformance.clone() };
        stated.extend(declared.inherits.iter().map(implied));
        declarations.conformances.entry((nominal, protocol)).or_insert(conformance);
    }
}
