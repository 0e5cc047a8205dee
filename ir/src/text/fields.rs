//! How each kind of field is printed and parsed, side by side.

use super::keywords::{Keyword, access_word};
use super::parse::{BodyParser, Parse};
use super::print::BodyPrinter;
use super::template::Style;
use crate::{
    AccessKind, Block, BuiltinOp, BuiltinShape, BuiltinType, CaseTarget, CastConsumption, Edge, Enforcement, Function,
    LoadQualifier, Method, Ownership, StoreQualifier, Symbol, Type, TypeKind, TypeList, Value, ValueList, sym,
};

pub(super) trait Syntax {
    /// What the field holds until it is parsed, and keeps if it is left out.
    fn blank() -> Self
    where
        Self: Sized;

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style);

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()>;

    /// Whether there is anything to print.
    fn is_present(&self) -> bool {
        true
    }

    /// Prints what goes in the brackets, when the field is a flag and is called `name`.
    fn print_flag(&self, printer: &mut BodyPrinter<'_>, _name: &str) {
        self.print(printer, Style::Plain);
    }

    /// Parses what is in the brackets, if that is this field.
    fn parse_flag(&mut self, _parser: &mut BodyParser<'_>, _name: &str) -> Parse<bool> {
        Ok(false)
    }

    /// The type that the field is or has.
    fn ty(&self, _: &Function) -> Option<Type> {
        None
    }

    /// The field as the instruction reference shows it.
    fn describe(&self, name: &str, style: Style) -> String;
}

/// Stands for a type that the text leaves out.
pub(super) fn unstated_type() -> Type {
    Type::new(TypeKind::Variable(0))
}

impl Syntax for Value {
    fn blank() -> Self {
        Value::placeholder()
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        let data = printer.func[*self];
        match style {
            Style::Bare => printer.value(*self),
            Style::Type => printer.text.sil_type(data.ty),
            Style::Ownership => data.ownership.print(printer, style),
            Style::Cast => {
                match data.ty.pointee() {
                    Some(pointee) => printer.text.formal_type(pointee),
                    None => printer.text.ty(data.ty),
                }
                printer.text.put(" in ");
                printer.operand(*self);
            }
            _ => printer.operand(*self),
        }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
        match style {
            Style::Bare => *self = parser.value()?,
            Style::Type => parser.annotate(*self)?,
            Style::Ownership => Ownership::blank().parse(parser, style)?,
            Style::Cast if !parser.at_value() => {
                parser.text.formal_type()?;
                parser.text.expect("in")?;
                *self = parser.operand()?;
            }
            _ => *self = parser.operand()?,
        }
        Ok(())
    }

    fn ty(&self, func: &Function) -> Option<Type> {
        Some(func[*self].ty)
    }

    fn describe(&self, name: &str, style: Style) -> String {
        match style {
            Style::Type => "$T".into(),
            Style::Ownership => "@ownership".into(),
            Style::Cast => format!("T in %{name}"),
            _ => format!("%{name}"),
        }
    }
}

impl Syntax for ValueList {
    fn blank() -> Self {
        Self::new()
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        let style = if style == Style::Implied && !printer.implies_tuple_type() { Style::Bare } else { style };
        for (index, value) in self.iter().enumerate() {
            printer.text.comma(index);
            value.print(printer, style);
        }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        while !parser.text.at(")") {
            if !self.is_empty() {
                parser.text.expect(",")?;
            }
            self.push(parser.operand()?);
        }
        Ok(())
    }

    fn describe(&self, name: &str, _: Style) -> String {
        format!("%{name}…")
    }
}

impl Syntax for Type {
    fn blank() -> Self {
        unstated_type()
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        match style {
            Style::Formal => printer.text.formal_type(*self),
            Style::Address => printer.text.sil_type(self.address()),
            Style::Implied if printer.implies_tuple_type() => {}
            Style::Implied => {
                printer.text.sil_type(*self);
                printer.text.put(" ");
            }
            _ => printer.text.sil_type(*self),
        }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
        match style {
            Style::Formal if !parser.text.at("$") => *self = parser.text.formal_type()?,
            Style::Address => {
                parser.text.expect("$")?;
                parser.text.expect("*")?;
                *self = parser.text.ty()?;
            }
            Style::Implied if !parser.text.at("$") => {}
            _ => *self = parser.text.sil_type()?,
        }
        parser.last_type = Some(*self);
        Ok(())
    }

    fn ty(&self, _: &Function) -> Option<Type> {
        Some(*self)
    }

    fn describe(&self, name: &str, style: Style) -> String {
        match style {
            Style::Formal => name.into(),
            Style::Address => format!("$*{name}"),
            Style::Implied => format!("‹${name}› "),
            _ => format!("${name}"),
        }
    }
}

/// Generic arguments.
impl Syntax for TypeList {
    fn blank() -> Self {
        Self::new()
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, _: Style) {
        printer.text.generic_arguments(self);
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        parser.text.generic_arguments(self)
    }

    fn describe(&self, name: &str, _: Style) -> String {
        format!("‹<{name}…>›")
    }
}

impl Syntax for Block {
    fn blank() -> Self {
        Block::from_u32(0)
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, _: Style) {
        printer.label(*self);
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        parser.label().map(|block| *self = block)
    }

    fn describe(&self, name: &str, _: Style) -> String {
        format!("bb_{name}")
    }
}

impl Syntax for Edge {
    fn blank() -> Self {
        Edge::new(Block::blank(), [])
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        printer.label(self.block);
        if !self.args.is_empty() {
            printer.text.put("(");
            self.args.print(printer, style);
            printer.text.put(")");
        }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
        self.block = parser.label()?;
        if !parser.text.peek().starts_line && parser.text.eat("(") {
            self.args.parse(parser, style)?;
            parser.text.expect(")")?;
        }
        Ok(())
    }

    fn describe(&self, name: &str, _: Style) -> String {
        format!("bb_{name}‹(%args…)›")
    }
}

/// The one optional field that is a flag counts tail elements.
impl<T: Syntax> Syntax for Option<T> {
    fn blank() -> Self {
        None
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        self.iter().for_each(|inner| inner.print(printer, style));
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
        self.insert(T::blank()).parse(parser, style)
    }

    fn is_present(&self) -> bool {
        self.is_some()
    }

    fn print_flag(&self, printer: &mut BodyPrinter<'_>, _: &str) {
        printer.text.put("tail_elems ");
        self.print(printer, Style::Plain);
    }

    fn parse_flag(&mut self, parser: &mut BodyParser<'_>, _: &str) -> Parse<bool> {
        if parser.text.is_swift() || !parser.text.eat("tail_elems") {
            return Ok(false);
        }
        self.parse(parser, Style::Plain).map(|()| true)
    }

    fn describe(&self, name: &str, style: Style) -> String {
        let prefix = if name == "tail_count" { "tail_elems " } else { "" };
        format!("{prefix}{}", T::blank().describe(name, style))
    }
}

/// One `, case KEY: TARGET` of a list.
trait Arm: Sized {
    const KEY: Style;
    fn blank() -> Self;
    fn parts(&self) -> [&dyn Syntax; 2];
    fn parts_mut(&mut self) -> [&mut dyn Syntax; 2];
}

impl<T: Syntax> Arm for CaseTarget<T> {
    const KEY: Style = Style::Case;

    fn blank() -> Self {
        Self { case: 0, target: T::blank() }
    }

    fn parts(&self) -> [&dyn Syntax; 2] {
        [&self.case, &self.target]
    }

    fn parts_mut(&mut self) -> [&mut dyn Syntax; 2] {
        [&mut self.case, &mut self.target]
    }
}

impl Arm for (i64, Block) {
    const KEY: Style = Style::Plain;

    fn blank() -> Self {
        (0, Block::blank())
    }

    fn parts(&self) -> [&dyn Syntax; 2] {
        [&self.0, &self.1]
    }

    fn parts_mut(&mut self) -> [&mut dyn Syntax; 2] {
        [&mut self.0, &mut self.1]
    }
}

impl<A: Arm> Syntax for Vec<A> {
    fn blank() -> Self {
        Vec::new()
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        for [key, target] in self.iter().map(Arm::parts) {
            printer.text.put(", case ");
            key.print(printer, A::KEY);
            printer.text.put(": ");
            target.print(printer, style);
        }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
        while parser.text.eat_all(&[",", "case"]) {
            let mut arm = A::blank();
            let [key, target] = arm.parts_mut();
            key.parse(parser, A::KEY)?;
            parser.text.expect(":")?;
            target.parse(parser, style)?;
            self.push(arm);
        }
        Ok(())
    }

    fn describe(&self, _: &str, style: Style) -> String {
        let arm = A::blank();
        let [key, target] = arm.parts();
        format!(", case {}: {}…", key.describe("value", A::KEY), target.describe("target", style))
    }
}

/// A flag that is spelled as the field's name.
impl Syntax for bool {
    fn blank() -> Self {
        false
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, _: Style) {
        printer.text.display(self);
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        *self = parser.text.eat("true");
        if *self { Ok(()) } else { parser.text.expect("false") }
    }

    fn is_present(&self) -> bool {
        *self
    }

    fn print_flag(&self, printer: &mut BodyPrinter<'_>, name: &str) {
        printer.text.put(name);
    }

    fn parse_flag(&mut self, parser: &mut BodyParser<'_>, name: &str) -> Parse<bool> {
        let found = parser.text.eat(name);
        *self |= found;
        Ok(found)
    }

    fn describe(&self, name: &str, _: Style) -> String {
        name.into()
    }
}

/// The index of an element, a field or a case.
impl Syntax for u32 {
    fn blank() -> Self {
        0
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        match style {
            Style::Field | Style::Case => printer.member(*self, style),
            _ => printer.text.display(self),
        }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
        *self =
            if matches!(style, Style::Field | Style::Case) { parser.member(style)? } else { parser.text.index()? };
        Ok(())
    }

    fn describe(&self, name: &str, style: Style) -> String {
        match style {
            Style::Field => "#Type.field".into(),
            Style::Case => "#Enum.case!enumelt".into(),
            _ => name.to_uppercase(),
        }
    }
}

impl Syntax for i64 {
    fn blank() -> Self {
        0
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, _: Style) {
        printer.text.display(self);
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        parser.text.integer().map(|value| *self = value)
    }

    fn describe(&self, name: &str, _: Style) -> String {
        name.to_uppercase()
    }
}

/// The bits of a `Double`. In Swift's dialect they are written in hexadecimal, at the width of the literal's type.
impl Syntax for u64 {
    fn blank() -> Self {
        0
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, _: Style) {
        let number = f64::from_bits(*self);
        match printer.text.is_swift() {
            true if is_single(printer.subject()) => printer.text.display(format!("0x{:X}", (number as f32).to_bits())),
            false if number.is_finite() => printer.text.display(format_args!("{number:?}")),
            _ => printer.text.display(format_args!("0x{self:X}")),
        }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        *self = match parser.text.peek_text().starts_with("0x") {
            true if parser.text.is_swift() && is_single(parser.last_type) => {
                f64::from(f32::from_bits(parser.text.index()?)).to_bits()
            }
            true => parser.text.integer()? as u64,
            false => parser.text.word_as("a number", |text| text.parse().ok().map(f64::to_bits))?,
        };
        Ok(())
    }

    fn describe(&self, _: &str, _: Style) -> String {
        "NUMBER".into()
    }
}

fn is_single(ty: Option<Type>) -> bool {
    ty == Some(Type::builtin(BuiltinType::Float(32)))
}

impl Syntax for Symbol {
    fn blank() -> Self {
        sym!("")
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
        if style == Style::Quoted { printer.text.quoted(self.as_str()) } else { printer.text.symbol(*self) }
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
        *self = if style == Style::Quoted { parser.text.string()? } else { parser.text.symbol()? };
        Ok(())
    }

    fn describe(&self, name: &str, style: Style) -> String {
        if style == Style::Quoted { format!("\"{name}\"") } else { format!("@{name}") }
    }
}

impl Syntax for Method {
    fn blank() -> Self {
        Self { owner: Symbol::blank(), selector: Symbol::blank() }
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, _: Style) {
        printer.text.method(*self);
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        parser.text.method().map(|method| *self = method)
    }

    fn describe(&self, _: &str, _: Style) -> String {
        "#Owner.selector".into()
    }
}

/// Swift adds the types that a builtin works on to its name, as in `zextOrBitCast_Word_Int64`.
impl Syntax for BuiltinOp {
    fn blank() -> Self {
        Self::Trap
    }

    fn print(&self, printer: &mut BodyPrinter<'_>, _: Style) {
        let mut name = self.name().to_owned();
        if printer.text.is_swift() && !matches!(self.shape(), BuiltinShape::TypeQuery | BuiltinShape::Special) {
            let data = printer.current();
            let result = data.results.first().copied().filter(|_| self.shape() == BuiltinShape::Conversion);
            for value in data.instruction.operands().first().copied().into_iter().chain(result) {
                name += &printer.func[value].ty.to_string().replacen("Builtin.", "_", 1);
            }
        }
        printer.text.quoted(&name);
    }

    fn parse(&mut self, parser: &mut BodyParser<'_>, _: Style) -> Parse<()> {
        let token = parser.text.peek();
        let name = parser.text.string()?.as_str();
        let mut stems = std::iter::successors(Some(name), |name| {
            let (stem, suffix) = name.rsplit_once('_')?;
            suffix.starts_with(char::is_uppercase).then_some(stem)
        });
        let unknown = || parser.text.unsupported(token, format_args!("the builtin `{name}`"));
        *self = stems.find_map(Self::from_name).ok_or_else(unknown)?;
        Ok(())
    }

    fn describe(&self, name: &str, _: Style) -> String {
        format!("\"{name}\"")
    }
}

macro_rules! keyword_fields {
    ($($ty:ident = $blank:ident),*) => {
        $(impl Syntax for $ty {
            fn blank() -> Self {
                Self::$blank
            }

            fn print(&self, printer: &mut BodyPrinter<'_>, style: Style) {
                printer.text.put(spell(*self, style).unwrap_or_default());
            }

            fn parse(&mut self, parser: &mut BodyParser<'_>, style: Style) -> Parse<()> {
                let mut variants = Self::WORDS.iter().map(|entry| entry.0);
                let found = variants.find(|&variant| spell(variant, style).is_some_and(|word| parser.text.eat(word)));
                *self = found.ok_or_else(|| parser.text.expected(format_args!("`{}`", self.describe("", style))))?;
                Ok(())
            }

            fn is_present(&self) -> bool {
                self.word().is_some()
            }

            fn parse_flag(&mut self, parser: &mut BodyParser<'_>, _: &str) -> Parse<bool> {
                Ok(parser.text.keyword().map(|found| *self = found).is_some())
            }

            fn describe(&self, _: &str, style: Style) -> String {
                Self::WORDS.iter().filter_map(|entry| spell(entry.0, style)).collect::<Vec<_>>().join("|")
            }
        })*
    };
}
keyword_fields!(
    Ownership = None,
    LoadQualifier = Unqualified,
    StoreQualifier = Unqualified,
    AccessKind = Modify,
    Enforcement = Static,
    CastConsumption = TakeAlways
);

fn spell(variant: impl Keyword, style: Style) -> Option<&'static str> {
    let word = variant.word()?;
    if style == Style::Access { AccessKind::from_word(word).map(access_word) } else { Some(word) }
}
