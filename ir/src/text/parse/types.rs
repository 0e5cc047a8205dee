//! Reads types, and resolves the names in them.

use super::cursor::{Parser, qualify};
use super::limits::check_spelling;
use super::outline::EntryKind;
use super::{MAX_DEPTH, Parse};
use crate::text::lexer::{Kind, Token};
use crate::{BuiltinType, Diagnostic, Existential, Symbol, TupleElement, Type, TypeKind, TypeList, sym};

impl Parser<'_> {
    /// `$T`
    pub fn sil_type(&mut self) -> Parse<Type> {
        if self.eat("$") { self.ty() } else { Err(self.expected("a type such as `$Int`")) }
    }

    pub fn ty(&mut self) -> Parse<Type> {
        self.type_at(false)
    }

    /// A type where Swift expects one of its source types, in which functions have the usual conventions.
    pub fn formal_type(&mut self) -> Parse<Type> {
        self.type_at(true)
    }

    pub(super) fn type_at(&mut self, formal: bool) -> Parse<Type> {
        if self.depth >= MAX_DEPTH {
            return Err(self.too_deep());
        }
        let first = self.peek();
        self.depth += 1;
        let ty = self.prefixed_type(formal)?;
        self.depth -= 1;
        check_spelling(ty).map(|()| ty).map_err(|excess| excess.at(self.span_from(first)))
    }

    fn too_deep(&self) -> Diagnostic {
        let message = format!("this type is nested past the limit of {MAX_DEPTH}, or is defined in terms of itself");
        self.error(self.peek(), message)
    }

    fn prefixed_type(&mut self, formal: bool) -> Parse<Type> {
        let first = self.peek();
        if first.kind == Kind::Word {
            return self.composition(formal);
        }
        if let Some(strength) = self.keyword() {
            return Ok(Type::new(TypeKind::Reference { strength, referent: self.type_at(formal)? }));
        }
        match self.peek_text() {
            "*" => {
                self.advance();
                Ok(self.ty()?.address())
            }
            word @ ("@thick" | "@thin") => {
                self.advance();
                let instance = self.formal_type()?.instance();
                let instance = instance.ok_or_else(|| self.error(first, format!("`{word}` needs a metatype")))?;
                Ok(Type::new(TypeKind::Metatype { instance, thin: word == "@thin" }))
            }
            "@opened" => self.composition(formal),
            "<" if self.at_generic_box() => self.generic_box(),
            _ if first.kind == Kind::At || self.at("<") || self.at_parameter_list() => {
                Ok(Type::function(self.function_type(formal)?.0))
            }
            _ => self.composition(formal),
        }
    }

    pub(super) fn at_parameter_list(&self) -> bool {
        self.at("(") && matches!(self.text_ahead(self.group_length()), "->" | "throws")
    }

    /// `any Base & P`, or any type that binds more tightly.
    fn composition(&mut self, formal: bool) -> Parse<Type> {
        let first = self.peek();
        self.eat("any");
        let ty = self.postfix_type(formal)?;
        if !self.at("&") {
            return Ok(ty);
        }
        let mut parts = vec![ty];
        while self.eat("&") {
            parts.push(self.postfix_type(formal)?);
        }
        let mut whole = Existential::default();
        for part in parts {
            let class = Existential { superclass: Some(part), ..Existential::default() };
            let part = part.as_existential().cloned().unwrap_or(class);
            if whole.superclass.is_some() && part.superclass.is_some() {
                return Err(self.error(first, "a composition may name only one class"));
            }
            whole.protocols.extend(part.protocols);
            whole.superclass = whole.superclass.or(part.superclass);
            whole.associated.extend(part.associated);
        }
        whole.protocols.sort();
        whole.protocols.dedup();
        Ok(Type::new(TypeKind::Existential(whole)))
    }

    fn postfix_type(&mut self, formal: bool) -> Parse<Type> {
        let mut ty = self.primary_type(formal)?;
        for _ in self.depth..=MAX_DEPTH {
            let first = self.peek();
            ty = match self.peek_text() {
                "?" | "!" => {
                    self.advance();
                    self.declared_type(first, sym!("Optional"), [ty].into_iter().collect())?
                }
                "." if self.eat_all(&[".", "Type"]) => ty.metatype(),
                "." => {
                    self.advance();
                    ty.member(self.name()?)
                }
                _ => return Ok(ty),
            };
        }
        Err(self.too_deep())
    }

    fn primary_type(&mut self, formal: bool) -> Parse<Type> {
        match self.peek_text() {
            "(" => self.tuple_type(formal),
            "{" => self.box_layout(),
            "@opened" => self.opened_type(),
            "Builtin" if self.eat_all(&["Builtin", "."]) => self.builtin_type(),
            "Any" if self.eat("Any") => self.existential_type(None),
            _ if self.at_name() => self.named_type(formal),
            "[" => Err(self.unsupported(self.peek(), "an array or dictionary type in brackets")),
            _ => Err(self.expected("a type")),
        }
    }

    /// Parentheses around one type without a label or a comma only group it.
    pub(super) fn tuple_type(&mut self, formal: bool) -> Parse<Type> {
        self.expect("(")?;
        let (mut elements, mut has_comma) = (Vec::new(), false);
        self.list(")", |parser| {
            let label = parser.label()?;
            elements.push(TupleElement { label, ty: parser.type_at(formal)? });
            has_comma = parser.at(",");
            Ok(())
        })?;
        Ok(match elements[..] {
            [TupleElement { label: None, ty }] if !has_comma => ty,
            _ => Type::new(TypeKind::Tuple(elements)),
        })
    }

    fn label(&mut self) -> Parse<Option<Symbol>> {
        if !self.at_name() || self.text_ahead(1) != ":" {
            return Ok(None);
        }
        let label = self.name()?;
        self.expect(":").map(|()| Some(label))
    }

    /// `{ var T }`
    fn box_layout(&mut self) -> Parse<Type> {
        let first = self.peek();
        self.expect("{")?;
        if self.at("let") {
            return Err(self.unsupported(first, "a box with a `let` field"));
        }
        self.expect("var")?;
        let content = self.ty()?;
        self.expect("}").map(|()| content.boxed())
    }

    fn at_generic_box(&self) -> bool {
        let next_bracket = (0..).map(|distance| self.text_ahead(distance)).find(|text| matches!(*text, "(" | "{" | ""));
        next_bracket == Some("{")
    }

    /// `<T> { var T } <Int>`
    fn generic_box(&mut self) -> Parse<Type> {
        let (first, start) = (self.peek(), self.position);
        let outer = std::mem::take(&mut self.params);
        let count = self.generics()?.count;
        let layout = self.box_layout()?;
        let spelling = self.line_from(start);
        self.params = outer;
        let mut args = TypeList::new();
        self.generic_arguments(&mut args)?;
        self.check_argument_count(first, "this box", count as usize, args.len())?;
        let ty = layout.replace_params(&args);
        if self.is_swift() {
            self.spellings.boxes.insert(ty, (spelling, args));
        }
        Ok(ty)
    }

    /// `@opened("id", any P) Self`
    fn opened_type(&mut self) -> Parse<Type> {
        self.advance();
        self.expect("(")?;
        let id = self.string()?;
        self.expect(",")?;
        let existential = self.formal_type()?;
        self.expect(")")?;
        self.expect("Self").map(|()| Type::new(TypeKind::Opened { id, existential }))
    }

    fn builtin_type(&mut self) -> Parse<Type> {
        let token = self.advance();
        let builtin = match self.text(token) {
            "AnyObject" => return Ok(Type::existential([sym!("AnyObject")])),
            "Word" => BuiltinType::Word,
            "RawPointer" => BuiltinType::RawPointer,
            "NativeObject" => BuiltinType::NativeObject,
            "BridgeObject" => BuiltinType::BridgeObject,
            "SILToken" => BuiltinType::Token,
            "FPIEEE32" => BuiltinType::Float(32),
            "FPIEEE64" => BuiltinType::Float(64),
            name => match name.strip_prefix("Int").and_then(|bits| bits.parse().ok()) {
                Some(bits @ (1 | 8 | 16 | 32 | 64)) => BuiltinType::Int(bits),
                _ => return Err(self.unsupported(token, format_args!("the type `Builtin.{name}`"))),
            },
        };
        Ok(Type::builtin(builtin))
    }

    /// Adds the types in `<A, B>`, if that is next.
    pub fn generic_arguments(&mut self, args: &mut TypeList) -> Parse<()> {
        self.arguments_at(args, true)
    }

    fn arguments_at(&mut self, args: &mut TypeList, formal: bool) -> Parse<()> {
        if self.eat("<") { self.list(">", |parser| parser.type_at(formal).map(|arg| args.push(arg))) } else { Ok(()) }
    }

    fn named_type(&mut self, formal: bool) -> Parse<Type> {
        let first = self.peek();
        let mut name = self.name()?;
        if let Some(param) = self.param_named(name).filter(|_| first.kind == Kind::Word) {
            return Ok(param);
        }
        let is_declared = |name| self.outline.types.contains_key(&name);
        if matches!(name.as_str(), "Swift" | "main") && self.is_swift() && !is_declared(name) && self.eat(".") {
            name = self.name()?;
        }
        let mut args = TypeList::new();
        if let Some((owner, nested)) = self.nested_in_scope(name) {
            args.extend((0..self.outline.params(owner).len() as u32).map(Type::param));
            name = nested;
        }
        loop {
            let kind = self.outline.types.get(&name).map(|entry| entry.kind);
            if kind == Some(EntryKind::Nominal) {
                self.arguments_at(&mut args, formal || name != sym!("Optional"))?;
            }
            // In Silo's dialect `Outer.Inner` may be declared without `Outer`.
            let continues = self.at(".") && self.text_ahead(1) != "Type";
            let inner = || qualify(Some(name), Symbol::new(self.text_ahead(1)));
            if !continues || kind.is_some() && !is_declared(inner()) && self.is_swift() {
                return self.declared_type(first, name, args);
            }
            self.advance();
            name = qualify(Some(name), self.name()?);
        }
    }

    fn param_named(&self, name: Symbol) -> Option<Type> {
        let index = self.params.iter().rposition(|&param| param == name).map(|index| index as u32);
        let numbered = || name.as_str().strip_prefix("τ_0_")?.parse().ok().filter(|_| !self.is_swift());
        index.or_else(numbered).map(Type::param)
    }

    /// The enclosing declaration that has a member of this name, and that member's full name.
    fn nested_in_scope(&self, name: Symbol) -> Option<(Symbol, Symbol)> {
        let types = &self.outline.types;
        let owners = std::iter::successors(self.owner, |owner| types.get(owner)?.enclosing);
        let mut candidates = owners.map(|owner| (owner, qualify(Some(owner), name)));
        candidates.find(|(_, nested)| types.get(nested).is_some_and(|entry| entry.enclosing.is_some()))
    }

    fn declared_type(&mut self, first: Token, name: Symbol, mut args: TypeList) -> Parse<Type> {
        let entry = self.outline.types.get(&name);
        match (entry.map(|entry| entry.kind), name.as_str()) {
            (Some(EntryKind::Nominal), _) => {
                let count = self.outline.params(name).len();
                // Within its own declaration a type may go without its arguments.
                if args.len() < count && self.owner == Some(name) {
                    args = (0..count as u32).map(Type::param).collect();
                }
                self.check_argument_count(first, name.as_str(), count, args.len())?;
                Ok(Type::new(TypeKind::Nominal { name, args }))
            }
            (Some(EntryKind::Protocol), _) | (_, "AnyObject") | (None, "Error") => self.existential_type(Some(name)),
            (Some(EntryKind::Alias(position)), _) => {
                let mut alias = Parser::new(self.lexed, self.outline, position);
                (alias.owner, alias.depth) = (entry.and_then(|entry| entry.enclosing), self.depth);
                alias.params = self.outline.params(name);
                let ty = alias.formal_type()?.replace_params(&args);
                self.spellings.merge(alias.spellings);
                Ok(ty)
            }
            (None, "Void") => Ok(Type::unit()),
            (None, _) => Err(self.error(first, format!("no type is named `{name}`"))),
        }
    }

    fn check_argument_count(&self, first: Token, what: &str, expected: usize, found: usize) -> Parse<()> {
        let message = || format!("{what} takes {expected} generic arguments, but has {found}");
        if expected == found { Ok(()) } else { Err(self.error(first, message())) }
    }

    /// The existential of one protocol or none, with any `<Element = Int>` that follows.
    fn existential_type(&mut self, protocol: Option<Symbol>) -> Parse<Type> {
        let mut existential = Existential { protocols: protocol.into_iter().collect(), ..Existential::default() };
        if self.eat("<") {
            self.list(">", |parser| {
                let name = parser.name()?;
                parser.expect("=")?;
                parser.formal_type().map(|ty| existential.associated.push((name, ty)))
            })?;
        }
        Ok(Type::new(TypeKind::Existential(existential)))
    }
}
