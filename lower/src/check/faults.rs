//! Reporting what is wrong with a program.

use std::sync::PoisonError;

use silo_ir::{Diagnostic, Type, TypeKind, sym};

use super::generics::Generics;
use super::{Checker, outside, special};
use crate::syntax::ast;

/// Why checking stopped. It has no diagnostic if it only follows from a fault that has been reported.
#[derive(Clone, Debug)]
pub struct Fault(pub Option<Box<Diagnostic>>);

pub type Checked<T> = Result<T, Fault>;

impl Fault {
    pub const REPORTED: Self = Self(None);
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Some(Box::new(diagnostic)))
    }
}

impl Checker<'_> {
    pub(super) fn report(&self, fault: impl Into<Fault>) {
        self.reported
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(fault.into().0.map(|diagnostic| *diagnostic));
    }

    pub(super) fn report_invalid(&self, fault: impl Into<Fault>) -> Type {
        self.report(fault);
        special::invalid()
    }

    /// The faults that have been found in declarations so far.
    pub fn take_reported(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.reported.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Moves a fault in derived code, which the user has never seen, to the type that asked for the code.
    pub fn attribute(&self, diagnostic: Diagnostic) -> Diagnostic {
        let file = diagnostic.span.map(|span| span.file);
        match self.derived_files.iter().find(|(derived, _)| Some(*derived) == file) {
            Some(&(_, name)) => {
                let message =
                    format!("cannot derive a conformance of '{}': {}", self.sources.text(name), diagnostic.message);
                Diagnostic::error(name, message)
            }
            None => diagnostic,
        }
    }

    pub(super) fn unknown_name(&self, name: ast::Ident, kind: &str) -> Diagnostic {
        let ast::Ident { name, span } = name;
        match outside::feature_of(name.as_str()) {
            Some(feature) => Diagnostic::unsupported(span, format_args!("{feature} ('{name}')")),
            None => Diagnostic::error(span, format!("cannot find {kind}'{name}' in scope")),
        }
    }

    /// A type as the user would write it.
    pub(super) fn show(&self, generics: &Generics, ty: Type) -> String {
        let show = |ty| self.show(generics, ty);
        if let Some(constraint) = special::opaque_constraint(ty) {
            return Type::new(TypeKind::Existential(constraint.clone())).to_string().replacen("any", "some", 1);
        }
        match ty.as_nominal() {
            Some((name, &[element])) if name == sym!("Array") => format!("[{}]", show(element)),
            Some((name, &[key, value])) if name == sym!("Dictionary") => format!("[{}: {}]", show(key), show(value)),
            Some((name, &[wrapped])) if name == sym!("Optional") => match wrapped.kind() {
                TypeKind::Function(_) | TypeKind::Existential(_) => format!("({})?", show(wrapped)),
                _ => format!("{}?", show(wrapped)),
            },
            _ => ty.named(&generics.scope.names).to_string(),
        }
    }
}
