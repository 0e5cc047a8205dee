//! The fields that hold numbers, names and keywords.

use super::Syntax;
use crate::text::keywords::{Keyword, access_word};
use crate::text::parse::{BodyParser, Parse};
use crate::text::print::BodyPrinter;
use crate::text::template::Style;
use crate::{
    AccessKind, BuiltinOp, BuiltinShape, BuiltinType, CastConsumption, Enforcement, LoadQualifier, Method, Ownership,
    StoreQualifier, Symbol, Type, sym,
};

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
