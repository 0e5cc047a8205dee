//! A first look at a file, which finds the names of its types so that they may be used before they are declared.

use std::sync::LazyLock;

use super::cursor::{Parser, qualify};
use super::{Parse, parse};
use crate::text::lexer::{Kind, Lexed, lex};
use crate::{Declarations, Dialect, OrderedMap, OrderedSet, SourceMap, Span, Symbol, sym};

#[derive(Default)]
pub(super) struct Outline {
    pub dialect: Dialect,
    pub types: OrderedMap<Symbol, Entry>,
    /// The names that come from `PRELUDE`.
    pub imported: OrderedSet<Symbol>,
}

pub(super) struct Entry {
    pub kind: EntryKind,
    /// The type or extension in whose braces it stands.
    pub enclosing: Option<Symbol>,
    /// Without those of enclosing types.
    pub own_params: Vec<Symbol>,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryKind {
    Nominal,
    Protocol,
    /// With the position of the type that it stands for.
    Alias(usize),
}

pub(super) static PRELUDE: LazyLock<Declarations> = LazyLock::new(|| {
    let mut sources = SourceMap::default();
    let file = sources.add("prelude.sil", include_str!("prelude.sil"));
    let lexed = lex(&sources, file).expect("the prelude is valid");
    let mut declarations = parse(&lexed).expect("the prelude is valid").module.declarations;
    for (name, nominal) in &mut declarations.nominals {
        nominal.reflected_name = qualify(Some(sym!("Swift")), *name);
    }
    declarations
});

impl Outline {
    pub fn of(lexed: &Lexed<'_>) -> Parse<Self> {
        let empty = Self::default();
        let mut parser = Parser::new(lexed, &empty, 0);
        let dialect = if parser.at("silo_version") { Dialect::Silo } else { Dialect::Swift };
        let mut outline = Self { dialect, ..Self::default() };
        let mut imports_swift = dialect == Dialect::Swift;
        let mut enclosing = Vec::new();
        while !parser.at_end() {
            let is_named = matches!(parser.ahead(1).kind, Kind::Word | Kind::String)
                && !parser.ahead(1).starts_line
                && !matches!(parser.text_ahead(1), "func" | "var" | "let" | "subscript");
            match parser.peek_text() {
                "struct" | "enum" | "class" | "protocol" | "typealias" if is_named => {
                    enclosing.extend(outline.declaration(&mut parser, enclosing.last().copied())?);
                }
                "extension" if is_named => {
                    parser.advance();
                    enclosing.push(parser.dotted_name()?);
                    parser.enter_braces();
                }
                text => {
                    imports_swift |= parser.at_all(&["import", "Swift"]);
                    enclosing.truncate(enclosing.len().saturating_sub(usize::from(text == "}")));
                    parser.skip_group();
                }
            }
            if enclosing.len() > super::MAX_DEPTH as usize {
                let message = format!("declarations are nested past the limit of {}", super::MAX_DEPTH);
                return Err(parser.error(parser.peek(), message));
            }
        }
        if imports_swift {
            outline.import();
        }
        Ok(outline)
    }

    /// Notes one declaration, and gives its name if the parser is now within its braces.
    fn declaration(&mut self, parser: &mut Parser<'_>, enclosing: Option<Symbol>) -> Parse<Option<Symbol>> {
        let keyword = parser.advance();
        let name = qualify(enclosing, parser.dotted_name()?);
        let span = Some(parser.span_from(keyword));
        let own_params = parser.peek_param_names()?;
        let kind = match parser.text(keyword) {
            "protocol" => EntryKind::Protocol,
            "typealias" if own_params.is_empty() => parser.expect("=").map(|()| EntryKind::Alias(parser.position))?,
            "typealias" => return Err(parser.unsupported(keyword, "a generic type alias")),
            _ => EntryKind::Nominal,
        };
        if let Some(earlier) = self.types.insert(name, Entry { kind, enclosing, own_params, span }) {
            let error = parser.error(keyword, format!("`{name}` is declared twice"));
            return Err(error.with_note(earlier.span, "it was first declared here"));
        }
        if matches!(kind, EntryKind::Alias(_)) {
            return Ok(None);
        }
        parser.enter_braces();
        Ok(Some(name))
    }

    fn import(&mut self) {
        let nominals = PRELUDE.nominals.iter().map(|(name, found)| (name, EntryKind::Nominal, &found.param_names[..]));
        let protocols = PRELUDE.protocols.keys().map(|name| (name, EntryKind::Protocol, &[][..]));
        for (&name, kind, params) in nominals.chain(protocols) {
            if !self.types.contains_key(&name) {
                self.types.insert(name, Entry { kind, enclosing: None, own_params: params.to_vec(), span: None });
                self.imported.insert(name);
            }
        }
    }

    /// The generic parameters of a declaration, after those of the ones around it.
    pub fn params(&self, name: Symbol) -> Vec<Symbol> {
        let Some(entry) = self.types.get(&name) else { return Vec::new() };
        let mut params = entry.enclosing.map(|outer| self.params(outer)).unwrap_or_default();
        params.extend(&entry.own_params);
        params
    }
}

impl Parser<'_> {
    fn enter_braces(&mut self) {
        while !self.at_end() && !self.eat("{") {
            self.skip_group();
        }
    }

    /// The names that a generic parameter list declares, if one is next.
    pub(super) fn peek_param_names(&mut self) -> Parse<Vec<Symbol>> {
        let start = self.position;
        let (mut names, mut angles, mut is_in_requirements) = (Vec::new(), 0, false);
        while (angles > 0 || self.at("<")) && !self.at_end() {
            let precedes_name = angles == 0 || angles == 1 && self.at(",") && !is_in_requirements;
            is_in_requirements = angles > 0 && (is_in_requirements || self.at("where"));
            angles += i32::from(self.at("<")) - i32::from(self.at(">"));
            self.skip_group();
            if precedes_name && !self.at("where") {
                names.push(self.name()?);
            }
        }
        self.position = start;
        Ok(names)
    }
}
