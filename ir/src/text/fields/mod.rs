//! How each kind of field is printed and parsed, side by side.

mod literals;
mod operands;

use super::parse::{BodyParser, Parse};
use super::print::BodyPrinter;
use super::template::Style;
use crate::{Function, Type, TypeKind};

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
