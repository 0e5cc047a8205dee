//! Spells C's declarations in Swift, as swiftc presents them.

use rustc_hash::FxHashMap;
use silo_ir::{OrderedMap, OrderedSet};

use super::constants::{self, Constant};
use super::declarations::{Body, Declaration, Header, Kind, Number, Reason, Signature, Size, Tag, TagId, Type};

/// An array becomes a tuple, of at most this many elements.
const LONGEST_TUPLE: u32 = 4096;

pub struct Translation {
    pub text: String,
    pub left_out: FxHashMap<String, Reason>,
}

/// Where a type stands, which decides how a pointer that may be null is spelt.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// As the whole type of a parameter, a result or a field: `T!`.
    Declared,
    /// Within another type: `T?`.
    Inner,
    /// On the right of a type alias, each use of which says so itself.
    Aliased,
}

struct Translator<'a, 'h> {
    header: &'h Header<'a>,
    /// The declaration of each struct, union and enum that has been asked for.
    tags: OrderedMap<TagId, Result<String, Reason>>,
}

type Spelt = Result<String, Reason>;

pub fn translate<'a>(mut header: Header<'a>, wanted: &OrderedSet<&'a str>) -> Translation {
    let macros: Vec<_> = wanted.iter().copied().filter(|name| header.macros.contains_key(name)).collect();
    let mut macros: FxHashMap<_, _> =
        macros.into_iter().map(|name| (name, constants::of_macro(&mut header, name))).collect();
    let mut translator = Translator { header: &header, tags: OrderedMap::default() };
    let (mut text, mut left_out) = (String::new(), FxHashMap::default());
    for &name in wanted {
        let spelt = match (header.names.get(name), header.tag_names.get(name), macros.remove(name)) {
            (Some(declaration), ..) => translator.declaration(name, declaration),
            (_, Some(&tag), _) => translator.tag(tag).map(|_| String::new()),
            (_, _, Some(value)) => {
                value.and_then(|value| constant(name, value)).ok_or("it is a macro that is not a constant")
            }
            _ => continue,
        };
        match spelt {
            Ok(declaration) => text += &declaration,
            Err(reason) => _ = left_out.insert(name.to_owned(), reason),
        }
    }
    text.extend(translator.tags.into_values().flatten());
    Translation { text, left_out }
}

fn constant(name: &str, value: Constant) -> Option<String> {
    let (ty, literal) = match value {
        Constant::Integer(value, ty) => (ty.name, value.to_string()),
        Constant::Real(value, ty) => (ty.name, value.is_finite().then(|| format!("{value:?}"))?),
        Constant::Text(text) => ("String", format!("\"{}\"", text.escape_default())),
    };
    Some(format!("var `{name}`: {ty} {{ {literal} }}\n"))
}

fn tuple(element: &str, count: u64) -> String {
    format!("({})", vec![element; count as usize].join(", "))
}

impl<'a> Translator<'a, '_> {
    fn declaration(&mut self, name: &str, declaration: &Declaration) -> Spelt {
        match declaration {
            Declaration::LeftOut(reason) => Err(reason),
            Declaration::Constant(value) => constant(name, value.clone()).ok_or("it is not a finite number"),
            Declaration::Function { symbol, signature } => {
                let (params, result) = self.signature(signature, Position::Declared)?;
                let params: Vec<_> = params.iter().enumerate().map(|(index, ty)| format!("_ p{index}: {ty}")).collect();
                let (symbol, params) = (symbol.escape_default(), params.join(", "));
                Ok(format!("@discardableResult @_extern(c, \"{symbol}\") func `{name}`({params}) -> {result}\n"))
            }
            Declaration::Typedef(ty) => {
                let spelt = self.ty(ty, Position::Aliased)?;
                // A struct may have the name of its own typedef, and a header may define `Int8` as Swift does.
                Ok(if spelt.trim_matches('`') == name {
                    String::new()
                } else {
                    format!("typealias `{name}` = {spelt}\n")
                })
            }
            &Declaration::Enumerator { value, of } if self.header.tags[of].name.is_none() => {
                constant(name, Constant::Integer(value, Number::named("Int"))).ok_or("it is too large")
            }
            &Declaration::Enumerator { value, of } => {
                let ty = self.tag(of)?;
                Ok(format!("var `{name}`: {ty} {{ {ty}(rawValue: {value}) }}\n"))
            }
        }
    }

    fn signature(&mut self, signature: &Signature, position: Position) -> Result<(Vec<String>, String), Reason> {
        if signature.is_variadic {
            return Err("it is variadic, and Swift calls only the form that takes a `va_list`");
        }
        let params = signature.params.iter().map(|param| self.ty(param, position)).collect::<Result<_, _>>()?;
        Ok((params, self.ty(&signature.result, position)?))
    }

    fn function(&mut self, convention: &str, ty: &Type) -> Spelt {
        let Kind::Function(signature) = &ty.kind else { return Err("it is a block that is not a function") };
        let (params, result) = self.signature(signature, Position::Inner)?;
        Ok(format!("(@convention({convention}) ({}) -> {result})", params.join(", ")))
    }

    fn ty(&mut self, ty: &Type, position: Position) -> Spelt {
        let pointer = match &ty.kind {
            Kind::Void => return Ok("Void".into()),
            Kind::Number(number) => return Ok(number.name.into()),
            Kind::VaList => return Ok("CVaListPointer".into()),
            Kind::Tagged(tag) => return self.tag(*tag),
            Kind::Function(_) => return self.function("c", ty),
            Kind::Array(element, Some(count @ 1..=LONGEST_TUPLE)) => {
                return Ok(tuple(&self.stored(element, Position::Inner)?, (*count).into()));
            }
            Kind::Array(..) => return Err("it holds an array that is empty or too long for a tuple"),
            Kind::LeftOut(reason) => return Err(reason),
            Kind::Block(function) => self.function("block", function)?,
            Kind::Pointer(pointee) => self.pointer(pointee),
        };
        Ok(pointer
            + match (ty.is_nullable, position) {
                (Some(false), _) | (_, Position::Aliased) => "",
                (None, Position::Declared) => "!",
                _ => "?",
            })
    }

    /// The type of a value in memory. Only a call turns a closure into a block, so there a block stays a pointer.
    fn stored(&mut self, ty: &Type, position: Position) -> Spelt {
        match ty.kind {
            Kind::Block(_) => Ok("OpaquePointer?".into()),
            Kind::VaList => Err("it holds a `va_list`"),
            _ => self.ty(ty, position),
        }
    }

    fn pointer(&mut self, pointee: &Type) -> String {
        let family = if pointee.is_const { "Unsafe" } else { "UnsafeMutable" };
        let spelt = match pointee.kind {
            Kind::Void => Ok(format!("{family}RawPointer")),
            Kind::Function(_) => self.function("c", pointee),
            _ => self.stored(pointee, Position::Inner).map(|pointee| format!("{family}Pointer<{pointee}>")),
        };
        spelt.unwrap_or_else(|_| "OpaquePointer".into())
    }

    /// The name of a struct, a union or an enum, which is declared when it is first asked for.
    fn tag(&mut self, id: TagId) -> Spelt {
        let (header, tag) = (self.header, &self.header.tags[id]);
        let body = tag.body.as_ref().map_err(|reason| *reason)?;
        // C keeps tags apart from other names, as in `struct stat` and `stat()`.
        let is_taken = |name| {
            !matches!(header.names.get(name), None | Some(Declaration::Typedef(Type { kind: Kind::Tagged(_), .. })))
        };
        let name = match (tag.name, body) {
            (None, Body::Enum(raw)) => return Ok(raw.name.into()),
            (None, _) => format!("unnamed_{id}"),
            (Some(name), _) if is_taken(name) => format!("{name}_struct"),
            (Some(name), _) => format!("`{name}`"),
        };
        if !self.tags.contains_key(&id) {
            self.check_members(body)?;
            // It may point to itself.
            self.tags.insert(id, Ok(String::new()));
            self.tags[&id] = match body {
                Body::Enum(raw) => Ok(enumeration(&name, raw.name)),
                Body::Record { is_union: false, fields, .. } => self.structure(&name, fields),
                Body::Record { fields, size, .. } => self.union(&name, fields, *size),
            };
        }
        self.tags[&id].as_ref().map(|_| name).map_err(|reason| *reason)
    }

    /// Finds what would stop a declaration halfway, after others had come to point to it.
    fn check_members(&self, body: &Body<'a>) -> Result<(), Reason> {
        let Body::Record { is_union, fields, size } = body else { return Ok(()) };
        let words = size.bytes / size.align;
        if *is_union
            && (words > LONGEST_TUPLE.into() || size.bytes <= 16 && words > 1 && self.floats(body) == (true, true))
        {
            return Err("it is a union that is too large, or that mixes numbers across registers");
        }
        fields.iter().try_for_each(|(_, field)| {
            let mut field = field;
            while let Kind::Array(element, count) = &field.kind {
                count
                    .filter(|count| (1..=LONGEST_TUPLE).contains(count))
                    .ok_or("it holds an array that is empty or too long for a tuple")?;
                field = element;
            }
            let Kind::Tagged(tag) = field.kind else { return Ok(()) };
            self.header.tags[tag].body.as_ref().map_or(Ok(()), |body| self.check_members(body))
        })
    }

    /// Whether some of the scalars within are floating, and whether some are not.
    fn floats(&self, body: &Body<'a>) -> (bool, bool) {
        let Body::Record { fields, .. } = body else { return (false, true) };
        let of_field = |mut ty: &Type| loop {
            match &ty.kind {
                Kind::Array(element, _) => ty = element,
                Kind::Tagged(tag) => {
                    return self.header.tags[*tag].body.as_ref().map_or((false, true), |body| self.floats(body));
                }
                Kind::Number(number) if number.is_float() => return (true, false),
                _ => return (false, true),
            }
        };
        fields.iter().map(|(_, ty)| of_field(ty)).fold((false, false), |all, one| (all.0 || one.0, all.1 || one.1))
    }

    fn structure(&mut self, name: &str, fields: &[(&str, Type)]) -> Spelt {
        let (mut members, mut zeros) = (String::new(), String::new());
        for (field, ty) in fields {
            // Zero is a value of every field, so each pointer is optional.
            let ty = Type { is_nullable: ty.is_nullable.filter(|&may| may), ..ty.clone() };
            members += &format!("    var `{field}`: {}\n", self.stored(&ty, Position::Declared)?);
            zeros += &format!("        self.`{field}` = {}\n", self.zero(&ty));
        }
        let initialiser = format!("extension {name} {{\n    init() {{\n{zeros}    }}\n}}\n");
        Ok(format!("struct {name} {{\n{members}}}\n{}", if fields.is_empty() { "" } else { &initialiser }))
    }

    /// It names no type, which a field could hide.
    fn zero(&self, ty: &Type) -> String {
        match &ty.kind {
            Kind::Number(number) => if number.name == "Bool" { "false" } else { "0" }.into(),
            Kind::Array(element, count) => tuple(&self.zero(element), count.unwrap_or(0).into()),
            &Kind::Tagged(tag) => match self.header.tags[tag] {
                Tag { body: Ok(Body::Enum(_)), name: None } => "0".into(),
                Tag { body: Ok(Body::Enum(_)), .. } => ".init(0)".into(),
                _ => ".init()".into(),
            },
            _ => "nil".into(),
        }
    }

    /// A struct of plain words, in the same class of registers, with a computed property for each member.
    fn union(&mut self, name: &str, fields: &[(&'a str, Type)], size: Size) -> Spelt {
        let is_floating = self.floats(&Body::Record { is_union: true, fields: fields.to_vec(), size }) == (true, false);
        let word = match size.align {
            4 if is_floating => "Float".into(),
            8 if is_floating => "Double".into(),
            bytes => format!("UInt{}", bytes * 8),
        };
        let words = size.bytes / size.align;
        let mut text = format!(
            "struct {name} {{\n    private var words: {} = {}\n    init() {{}}\n",
            tuple(&word, words),
            tuple("0", words)
        );
        for (field, ty) in fields {
            let (declared, inner) = (self.stored(ty, Position::Declared)?, self.stored(ty, Position::Inner)?);
            text += &format!(
                "    init(`{field}`: {declared}) {{ self.`{field}` = `{field}` }}\n    var `{field}`: {declared} {{\n        \
                 get {{ withUnsafeBytes(of: words) {{ $0.load(as: ({inner}).self) }} }}\n        \
                 set {{ withUnsafeMutableBytes(of: &words) {{ $0.storeBytes(of: newValue, as: ({inner}).self) }} }}\n    }}\n"
            );
        }
        Ok(text + "}\n")
    }
}

fn enumeration(name: &str, raw: &str) -> String {
    format!(
        "struct {name}: RawRepresentable, Hashable {{\n    var rawValue: {raw}\n    \
         init(rawValue: {raw}) {{ self.rawValue = rawValue }}\n    init(_ rawValue: {raw}) {{ self.rawValue = rawValue }}\n}}\n"
    )
}
