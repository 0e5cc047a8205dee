//! Reads the declarations of preprocessed C. One that it cannot read is skipped, so it never fails.

use std::rc::Rc;

use super::constants::Constant;
use super::declarations::{Body, Declaration, Header, Kind, Number, Reason, Signature, Size, Tag, TagId, Type};
use super::lexer::{is_identifier, tokens};

const DEEPEST_NESTING: u32 = 200;
/// Stands among the tokens where `#pragma pack` takes or loses effect.
const PACKING: [&str; 2] = ["#packed", "#natural"];
const NOT_CONSTANT: Reason = "its value is not a simple constant";
const UNUSUAL_LAYOUT: Reason = "it has a layout of its own";

/// The typedefs that Swift replaces by its own types.
const STANDARD_NAMES: [(&str, &str); 13] = [
    ("int8_t", "Int8"),
    ("int16_t", "Int16"),
    ("int32_t", "Int32"),
    ("int64_t", "Int64"),
    ("uint8_t", "UInt8"),
    ("uint16_t", "UInt16"),
    ("uint32_t", "UInt32"),
    ("uint64_t", "UInt64"),
    ("size_t", "Int"),
    ("ssize_t", "Int"),
    ("ptrdiff_t", "Int"),
    ("intptr_t", "Int"),
    ("uintptr_t", "UInt"),
];

/// A place in some tokens.
#[derive(Default)]
pub struct Cursor<'a> {
    tokens: Vec<&'a str>,
    position: usize,
    depth: u32,
}

pub struct Parser<'a, 'h> {
    pub cursor: Cursor<'a>,
    pub header: &'h mut Header<'a>,
    is_packing: bool,
    /// How many attributes have been read that change a size or an alignment.
    layout_attributes: usize,
}

pub fn parse(text: &str) -> Header<'_> {
    let (mut header, mut all) = (Header::default(), Vec::new());
    for line in text.lines() {
        if let Some(definition) = line.strip_prefix("#define ") {
            let (name, body) = definition.split_at(definition.find([' ', '(']).unwrap_or(definition.len()));
            header.macros.insert(name, (!body.starts_with('(')).then_some(body));
        } else if let Some(name) = line.strip_prefix("#undef ") {
            header.macros.remove(name.trim());
        } else if line.starts_with("#pragma pack") {
            all.push(PACKING[usize::from(!line.contains(|character: char| character.is_ascii_digit()))]);
        } else if !line.starts_with('#') {
            all.extend(tokens(line));
        }
    }
    let mut parser = Parser::new(all, &mut header);
    while !parser.cursor.is_at_end() {
        let start = parser.cursor.position;
        if let Some(index) = PACKING.iter().position(|marker| parser.cursor.eat(marker)) {
            parser.is_packing = index == 0;
        } else if parser.declaration().is_none() {
            parser.cursor.position = start;
            parser.cursor.skip_declaration();
        }
    }
    header
}

impl<'a> Cursor<'a> {
    pub fn is_at_end(&self) -> bool {
        self.position >= self.tokens.len()
    }

    /// The empty text at the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.position + ahead).copied().unwrap_or_default()
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek(0);
        self.position += 1;
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let matches = self.peek(0) == token;
        self.position += usize::from(matches);
        matches
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    /// Passes one token, or a pair of brackets with all that is in them.
    fn skip(&mut self) -> &[&'a str] {
        let (start, mut open) = (self.position.min(self.tokens.len()), 0);
        while !self.is_at_end() {
            match self.next() {
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open -= 1,
                _ => {}
            }
            if open <= 0 {
                break;
            }
        }
        &self.tokens[start..self.position.min(self.tokens.len())]
    }

    fn skip_until(&mut self, ends: &[&str]) {
        while !self.is_at_end() && !ends.contains(&self.peek(0)) {
            self.skip();
        }
    }

    /// Up to a semicolon, or to the end of a function's body.
    fn skip_declaration(&mut self) {
        let mut follows_parameters = false;
        while !self.is_at_end() {
            let first = self.skip()[0];
            if first == ";" || first == "{" && follows_parameters {
                break;
            }
            follows_parameters = first == "(";
        }
    }
}

impl<'a, 'h> Parser<'a, 'h> {
    pub fn new(tokens: Vec<&'a str>, header: &'h mut Header<'a>) -> Self {
        Self { cursor: Cursor { tokens, ..Cursor::default() }, header, is_packing: false, layout_attributes: 0 }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.cursor.depth += 1;
        let result = if self.cursor.depth > DEEPEST_NESTING { None } else { read(self) };
        self.cursor.depth -= 1;
        result
    }

    /// Reads other tokens as if they stood here in brackets.
    pub fn within<T>(&mut self, tokens: Vec<&'a str>, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let inner = Cursor { tokens, position: 0, depth: self.cursor.depth };
        let outer = std::mem::replace(&mut self.cursor, inner);
        let result = self.nested(read).filter(|_| self.cursor.is_at_end());
        self.cursor = outer;
        result
    }

    fn declaration(&mut self) -> Option<()> {
        let start = self.cursor.position;
        let base = self.specifiers()?;
        let [is_typedef, is_static] =
            ["typedef", "static"].map(|word| self.cursor.tokens[start..self.cursor.position].contains(&word));
        while !self.cursor.eat(";") {
            let attributes = self.layout_attributes;
            let (name, mut ty) = self.declarator(base.clone())?;
            let (name, mut symbol) = (name?, name?.to_owned());
            if matches!(self.cursor.peek(0), "asm" | "__asm" | "__asm__") {
                self.cursor.next();
                symbol = self.cursor.skip().concat().replace(['(', ')', '"'], "");
            }
            self.qualifiers(&mut ty);
            let declaration = match ty.kind {
                _ if is_typedef && self.layout_attributes > attributes => {
                    Declaration::Typedef(Kind::LeftOut(UNUSUAL_LAYOUT).into())
                }
                _ if is_typedef => self.typedef(name, ty),
                Kind::Function(_) if is_static || self.cursor.peek(0) == "{" => {
                    Declaration::LeftOut("it is defined in the header, so no library has it")
                }
                Kind::Function(signature) => Declaration::Function { symbol, signature },
                Kind::Number(number) if is_static && ty.is_const && self.cursor.eat("=") => {
                    let value = self.constant_until(&[",", ";"]).and_then(|value| value.converted(number));
                    value.map_or(Declaration::LeftOut(NOT_CONSTANT), Declaration::Constant)
                }
                _ => Declaration::LeftOut("it is a variable"),
            };
            // An inline definition may follow the declaration of a function that a library has too.
            if !matches!(declaration, Declaration::LeftOut(_)) || !self.header.names.contains_key(name) {
                self.header.names.insert(name, declaration);
            }
            if self.cursor.peek(0) == "{" {
                self.cursor.skip();
                break;
            }
            self.cursor.skip_until(&[",", ";"]);
            self.cursor.eat(",");
        }
        Some(())
    }

    fn typedef(&mut self, name: &'a str, ty: Type) -> Declaration {
        if let Kind::Tagged(tag) = ty.kind {
            self.header.tags[tag].name.get_or_insert(name);
        }
        let standard = STANDARD_NAMES.iter().find(|(standard, _)| *standard == name);
        Declaration::Typedef(standard.map_or(ty, |(_, swift)| Kind::Number(Number::named(swift)).into()))
    }

    /// Reads qualifiers, attributes and storage classes.
    fn qualifiers(&mut self, ty: &mut Type) {
        loop {
            match self.cursor.peek(0).trim_matches('_') {
                "const" => ty.is_const = true,
                "Nullable" => ty.is_nullable = Some(true),
                "Nonnull" => ty.is_nullable = Some(false),
                "volatile" | "restrict" | "inline" | "static" | "extern" | "typedef" | "register" => {}
                _ => match self.cursor.peek(0) {
                    "__extension__" | "_Noreturn" | "_Null_unspecified" | "__thread" | "_Thread_local" => {}
                    "__attribute__" | "__attribute" | "_Alignas" => {
                        let is_alignment = self.cursor.next() == "_Alignas";
                        let changes = |word: &&str| {
                            matches!(word.trim_matches('_'), "packed" | "aligned" | "mode" | "vector_size")
                        };
                        self.layout_attributes += usize::from(self.cursor.skip().iter().any(changes) || is_alignment);
                        continue;
                    }
                    _ => return,
                },
            }
            self.cursor.next();
        }
    }

    /// The type that a declaration starts with. `None` if there is none.
    fn specifiers(&mut self) -> Option<Type> {
        let mut ty = Type::from(Kind::Void);
        let (mut words, mut is_named) = (Vec::new(), false);
        loop {
            self.qualifiers(&mut ty);
            let word = self.cursor.peek(0);
            let is_first = words.is_empty() && !is_named;
            match (word, self.header.names.get(word)) {
                ("struct" | "union" | "enum", _) if is_first => {
                    (ty.kind, is_named) = (Kind::Tagged(self.nested(Self::tagged)?), true);
                    continue;
                }
                ("__builtin_va_list", _) => (ty.kind, is_named) = (Kind::VaList, true),
                (_, Some(Declaration::Typedef(named))) if is_first => {
                    ty = Type { is_const: ty.is_const || named.is_const, ..named.clone() };
                    is_named = true;
                }
                _ if is_basic_word(word) => words.push(word),
                _ if is_named => return Some(ty),
                _ => return (!is_first).then(|| Type { kind: basic_type(&words), ..ty }),
            }
            self.cursor.next();
        }
    }

    /// A type without a name to declare, as in a cast. Nothing is read if there is none.
    pub fn type_name(&mut self) -> Option<Type> {
        let base = self.specifiers()?;
        Some(self.declarator(base)?.1)
    }

    fn declarator(&mut self, mut ty: Type) -> Option<(Option<&'a str>, Type)> {
        while let pointer @ ("*" | "^") = self.cursor.peek(0) {
            self.cursor.next();
            ty = if pointer == "*" { Kind::Pointer(ty.into()) } else { Kind::Block(ty.into()) }.into();
            self.qualifiers(&mut ty);
        }
        let second = self.cursor.peek(1);
        let is_plain_name = is_identifier(second)
            && self.cursor.peek(2) == ")"
            && !is_basic_word(second)
            && !matches!(self.header.names.get(second), Some(Declaration::Typedef(_)));
        if self.cursor.peek(0) == "(" && (matches!(second, "*" | "^" | "(") || is_plain_name) {
            // What follows the brackets applies before what is in them.
            let inner = match self.cursor.skip() {
                [_, inner @ .., _] => inner.to_vec(),
                _ => return None,
            };
            let ty = self.suffixes(ty)?;
            return self.within(inner, |parser| parser.declarator(ty));
        }
        let name = is_identifier(self.cursor.peek(0)).then(|| self.cursor.next());
        Some((name, self.suffixes(ty)?))
    }

    fn suffixes(&mut self, ty: Type) -> Option<Type> {
        if self.cursor.eat("(") {
            return Some(Kind::Function(Rc::new(self.nested(|parser| parser.signature(ty))?)).into());
        }
        if !self.cursor.eat("[") {
            return Some(ty);
        }
        let count = self.constant_until(&["]"]).and_then(|count| count.integer()?.try_into().ok());
        self.cursor.expect("]")?;
        Some(Kind::Array(self.nested(|parser| parser.suffixes(ty))?.into(), count).into())
    }

    /// Passes the tokens whether or not they make a constant.
    fn constant_until(&mut self, ends: &[&str]) -> Option<Constant> {
        let start = self.cursor.position;
        self.cursor.skip_until(ends);
        let tokens = self.cursor.tokens.get(start..self.cursor.position)?.to_vec();
        self.within(tokens, Self::constant)
    }

    fn signature(&mut self, result: Type) -> Option<Signature> {
        let mut signature = Signature { params: Vec::new(), result, is_variadic: false };
        while !self.cursor.eat(")") {
            if self.cursor.eat("...") {
                signature.is_variadic = true;
                continue;
            }
            let mut param = self.type_name()?;
            self.qualifiers(&mut param);
            self.cursor.eat(",");
            signature.params.push(match param.kind {
                Kind::Void => continue,
                Kind::Array(element, _) => {
                    Kind::Pointer(Type { is_const: element.is_const || param.is_const, ..(*element).clone() }.into())
                        .into()
                }
                Kind::Function(_) => Kind::Pointer(param.into()).into(),
                _ => param,
            });
        }
        Some(signature)
    }

    fn tagged(&mut self) -> Option<TagId> {
        let (keyword, attributes, mut ignored) = (self.cursor.next(), self.layout_attributes, Kind::Void.into());
        self.qualifiers(&mut ignored);
        let name = is_identifier(self.cursor.peek(0)).then(|| self.cursor.next());
        let known = name.and_then(|name| self.header.tag_names.get(name).copied());
        let tag =
            known.unwrap_or_else(|| self.header.tags.push(Tag { name, body: Err("its members are not declared") }));
        self.header.tag_names.extend(name.map(|name| (name, tag)));
        let raw = if keyword == "enum" && self.cursor.eat(":") { Some(self.specifiers()?) } else { None };
        if self.cursor.eat("{") {
            let body = if keyword == "enum" { self.enumerators(tag, raw)? } else { self.fields(keyword == "union")? };
            while self.cursor.peek(0).starts_with("__attribute") {
                self.qualifiers(&mut ignored);
            }
            let is_unusual = self.layout_attributes > attributes || self.is_packing && keyword != "enum";
            self.header.tags[tag].body = if is_unusual { Err(UNUSUAL_LAYOUT) } else { body };
        }
        Some(tag)
    }

    fn enumerators(&mut self, tag: TagId, raw: Option<Type>) -> Option<Result<Body<'a>, Reason>> {
        let (mut next, mut values) = (Some(0), Vec::new());
        while !self.cursor.eat("}") {
            let name = Some(self.cursor.next()).filter(|name| is_identifier(name))?;
            self.qualifiers(&mut Kind::Void.into());
            let value =
                if self.cursor.eat("=") { self.constant_until(&[",", "}"]).and_then(Constant::integer) } else { next };
            let unknown = Declaration::LeftOut(NOT_CONSTANT);
            self.header.names.insert(name, value.map_or(unknown, |value| Declaration::Enumerator { value, of: tag }));
            values.extend(value);
            next = value.map(|value| value + 1);
            self.cursor.eat(",");
        }
        let raw = match raw.map(|raw| raw.kind) {
            Some(Kind::Number(raw)) => Some(raw),
            _ => Number::first_holding(&["UInt32", "Int32", "UInt", "Int"], &values),
        };
        Some(raw.map(Body::Enum).ok_or("its values are too large"))
    }

    fn fields(&mut self, is_union: bool) -> Option<Result<Body<'a>, Reason>> {
        let (mut fields, mut fault) = (Vec::new(), None);
        while !self.cursor.eat("}") {
            let base = self.specifiers()?;
            loop {
                let (name, mut ty) = self.declarator(base.clone())?;
                self.qualifiers(&mut ty);
                match name {
                    _ if self.cursor.peek(0) == ":" => fault = Some("it has a bit-field"),
                    None => fault = Some("it has a member without a name"),
                    Some(name) => fields.push((name, ty)),
                }
                self.cursor.skip_until(&[",", ";"]);
                if self.cursor.next() != "," {
                    break;
                }
            }
        }
        let size = fields.iter().try_fold(Size { bytes: 0, align: 1 }, |so_far, (_, ty)| {
            let Size { bytes, align } = self.header.size(ty)?;
            let start = if is_union { 0 } else { so_far.bytes.next_multiple_of(align) };
            Ok(Size { bytes: so_far.bytes.max(start + bytes), align: so_far.align.max(align) })
        });
        let size = fault.map_or(size, Err).map(|size| Size { bytes: size.bytes.next_multiple_of(size.align), ..size });
        Some(size.map(|size| Body::Record { is_union, fields, size }))
    }
}

const USUAL_WORDS: [&str; 12] =
    ["void", "_Bool", "bool", "char", "short", "int", "long", "float", "double", "signed", "__signed__", "unsigned"];

fn is_basic_word(word: &str) -> bool {
    USUAL_WORDS.contains(&word)
        || ["_Complex", "_Float", "__int128", "__float"].iter().any(|start| word.starts_with(start))
}

fn basic_type(words: &[&str]) -> Kind {
    let has = |word| words.contains(&word);
    let integer = |signed, unsigned| if has("unsigned") { unsigned } else { signed };
    Kind::Number(Number::named(match words.iter().filter(|word| **word == "long").count() {
        longs if longs > 0 && has("double") || !words.iter().all(|word| USUAL_WORDS.contains(word)) => {
            return Kind::LeftOut("it uses a kind of number that Silo does not have");
        }
        _ if has("void") => return Kind::Void,
        _ if has("_Bool") || has("bool") => "Bool",
        _ if has("float") => "Float",
        _ if has("double") => "Double",
        _ if has("char") => integer("Int8", "UInt8"),
        _ if has("short") => integer("Int16", "UInt16"),
        0 => integer("Int32", "UInt32"),
        1 => integer("Int", "UInt"),
        _ => integer("Int64", "UInt64"),
    }))
}
