//! The fields that hold values, types and blocks.

use super::{Syntax, unstated_type};
use crate::text::parse::{BodyParser, Parse};
use crate::text::print::BodyPrinter;
use crate::text::template::Style;
use crate::{Block, CaseTarget, Edge, Function, Ownership, Type, TypeList, Value, ValueList};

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
