//! The conversions that only an argument has: of a variable, an array, a string or another pointer to a pointer.

use silo_ir::{Span, Type, sym};

use super::{Constraint, Conversion, Literal, Origin, Solved, Solver};
use crate::check::special::{self, Pointer};

impl Solver<'_> {
    /// The pointer that a parameter of this type takes, if it takes one.
    pub(super) fn pointer_parameter(&self, ty: Type) -> Option<Pointer> {
        Pointer::of(self.unwrapped(ty))
    }

    /// `is_inout` says that the argument has `&` before it.
    pub(super) fn point(&mut self, from: Type, to: Type, is_inout: bool, span: Span) -> Solved {
        let from = self.shallow(from);
        let origin = self.origin(from);
        let target = match (self.pointer_parameter(to), origin) {
            (None, _) | (_, Some(Origin::Literal(Literal::Nil) | Origin::Implicit | Origin::Branches)) => {
                return self.convert(from, to, Conversion::Plain, span);
            }
            (_, Some(_)) => return self.sleep(Constraint::Point { from, to, is_inout }, span, [from]),
            (Some(target), None) => target,
        };
        let wanted = target.pointee.map(|pointee| self.shallow(pointee));
        let element = special::array_element(from).filter(|_| wanted.and_then(special::array_element).is_none());
        let source = Pointer::of(if to.wrapped().is_some() { self.unwrapped(from) } else { from });
        let pointee = match source {
            _ if is_inout => Some(element.unwrap_or(from)),
            Some(source) if source.converts_to(target) => source.pointee,
            None if !target.is_mutable && element.is_some() => element,
            None if !target.is_mutable && from == special::string() => {
                wanted.filter(|&ty| ty == Type::nominal(sym!("UInt8"), [])).or(Some(Type::nominal(sym!("Int8"), [])))
            }
            _ => return self.convert(from, to, Conversion::Plain, span),
        };
        self.score.collections += 1;
        match pointee.zip(wanted) {
            Some((own, wanted)) => self.unify(own, wanted, span).map_err(|_| self.mismatch(from, to, span)),
            None => Ok(()),
        }
    }
}
