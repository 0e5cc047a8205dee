//! Bounds on what a program may ask of the checker. A few lines of source can spell a type of any size.

use silo_ir::{Diagnostic, Span, Type};

use super::{Checked, memo};

/// The most parts that a type may have, written out.
pub const MAX_TYPE_SIZE: u32 = 4096;
/// The most fields and payloads that a value may hold, however indirectly, without a reference between.
pub const MAX_VALUE_SIZE: u32 = 100_000;
/// The longest chain of declarations, values or conformances, each of which needs the next.
pub const MAX_DEPTH: usize = 1000;

pub fn type_too_large(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this type exceeds the limit of {MAX_TYPE_SIZE} parts"))
}

pub fn sized(ty: Type, span: Span) -> Checked<Type> {
    if ty.size() > MAX_TYPE_SIZE { Err(type_too_large(span).into()) } else { Ok(ty) }
}

/// Fails if too many declarations are waiting for the one at `span`.
pub fn descend(span: Span) -> Checked<()> {
    if memo::depth() > MAX_DEPTH {
        return Err(
            Diagnostic::error(span, format!("this chain of declarations exceeds the limit of {MAX_DEPTH}")).into()
        );
    }
    Ok(())
}
