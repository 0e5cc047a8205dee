//! Passes a variable, an array or a string as a pointer.

use silo_ir::{Symbol, Type, sym};

use super::Inference;
use super::build::{inout, wrap};
use super::place::Change;
use crate::check::Checked;
use crate::check::index::ValueName;
use crate::check::special::{self, Pointer};
use crate::typed::{Expr, ExprKind, Member, Use};

impl Inference<'_> {
    /// Converts an argument to `to`, which is `pointer` or an optional of it. The contents of an array are lent by one
    /// of its accessors, which keeps them alive and in place until the call returns.
    pub(super) fn pointer_argument(
        &mut self,
        value: Expr,
        is_inout: bool,
        pointer: Pointer,
        to: Type,
    ) -> Checked<Expr> {
        if is_inout {
            self.require_mutable(&value, Change::Lend)?;
        }
        let place = match special::array_element(value.ty).filter(|_| pointer.pointee != Some(value.ty)) {
            Some(element) if is_inout => self.library_property(value, sym!("_mutableContents"), element),
            Some(element) => self.library_property(value, sym!("_contents"), element),
            None if is_inout => value,
            None if value.ty == special::string() => {
                let byte = Type::nominal(sym!("Int8"), []);
                let bytes = self.library_property(value, sym!("utf8CString"), special::array(byte));
                self.library_property(bytes, sym!("_contents"), byte)
            }
            None => return self.coerce(value, to),
        };
        Ok(wrap(ExprKind::Convert, inout(place), to))
    }

    fn library_property(&self, receiver: Expr, name: Symbol, ty: Type) -> Expr {
        let (nominal, args) = receiver.ty.as_nominal().expect("the receiver is an array or a string");
        let Some(&ValueName::Member(Member::Storage(id))) =
            self.checker.index.types[&nominal].names.values_named(name).first()
        else {
            unreachable!("the library has `{name}`")
        };
        let span = receiver.span;
        let access =
            Use { id, substitutions: args.into(), receiver: Some(receiver), args: Vec::new(), is_super: false };
        Expr { kind: ExprKind::Storage(Box::new(access)), ty, span }
    }
}
