//! Access control: how far each declaration can be seen.

use silo_ir::{Span, Symbol, Type};

use super::index::{ContextId, FuncSource, Index};
use super::{Checked, special};
use crate::syntax::ast::{self, Modifiers};
use crate::typed::Member;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Within one type and its extensions in the same file, or within a function.
    Private,
    File,
    Program,
}

impl Index<'_> {
    /// The modifiers that say who may use a member. A memberwise initialiser has those of the properties that it sets,
    /// and what a private extension declares stays in its file.
    pub fn access_of(&self, member: Member) -> Modifiers {
        let (decl, context) = self.declaration_of(member);
        match (member, context) {
            (Member::Func(id), Some(context)) if matches!(self.funcs[id].source, FuncSource::Memberwise) => {
                let fields = self.stored(self.contexts[context].nominal).map(|id| &self.storages[id]);
                fields.filter(|field| field.is_memberwise()).map(|field| field.decl.modifiers).collect()
            }
            _ if matches!(decl.kind, ast::DeclKind::Nominal(_)) => Modifiers::empty(),
            (_, Some(context))
                if self.reach_of(self.contexts[context].decl, None) == Reach::File
                    && self.contexts[context].is_extension() =>
            {
                decl.modifiers | Modifiers::FILEPRIVATE
            }
            _ => decl.modifiers,
        }
    }

    fn is_within(&self, context: Option<ContextId>, nominal: Symbol) -> bool {
        self.enclosing(context).any(|outer| self.contexts[outer].nominal == nominal)
    }

    /// Whether code at `span`, within `context`, may use a member that is `private` or `fileprivate` as given.
    pub fn may_access(
        &self,
        member: Member,
        [private, file_private]: [Modifiers; 2],
        context: Option<ContextId>,
        span: Span,
    ) -> bool {
        let ((decl, home), access) = (self.declaration_of(member), self.access_of(member));
        if !access.intersects(private | file_private) || !self.is_user(span) {
            return true;
        }
        decl.span.file == span.file
            && (!access.contains(private)
                || home.is_none_or(|home| self.is_within(context, self.contexts[home].nominal)))
    }

    /// Fails if `name`, written after a dot, means a type that is private to another.
    pub fn require_visible(&self, ty: Type, name: ast::Ident, context: Option<ContextId>) -> Checked<Type> {
        let entry = ty.as_nominal().and_then(|(nominal, _)| self.types.get(&nominal));
        let private = entry
            .filter(|entry| entry.decl.modifiers.contains(Modifiers::PRIVATE) && entry.syntax.name.name == name.name);
        match private.and_then(|entry| entry.parent) {
            Some(home) if self.is_user(name.span) && !self.is_within(context, self.contexts[home].nominal) => {
                Err(private_here(name).into())
            }
            _ => Ok(ty),
        }
    }

    /// No declaration reaches further than the types and extensions around it.
    pub fn reach_of(&self, decl: &ast::Decl, context: Option<ContextId>) -> Reach {
        let own = match decl.modifiers {
            modifiers if modifiers.contains(Modifiers::PRIVATE) && context.is_some() => Reach::Private,
            modifiers if modifiers.intersects(Modifiers::PRIVATE | Modifiers::FILEPRIVATE) => Reach::File,
            _ => Reach::Program,
        };
        let Some(context) = context.map(|context| &self.contexts[context]) else { return own };
        own.min(self.reach_of(context.decl, None)).min(self.reach_of_nominal(context.nominal))
    }

    pub fn reach_of_nominal(&self, name: Symbol) -> Reach {
        match self.types.get(&name) {
            Some(entry) if self.local_type(entry.syntax.name).is_some() => Reach::Private,
            Some(entry) => self.reach_of(entry.decl, entry.parent),
            None => Reach::Program,
        }
    }

    /// A struct, enum, class or protocol within `ty` that does not reach as far as `needed`.
    pub fn hidden_part(&self, ty: Type, needed: Reach) -> Option<Symbol> {
        let mut found = None;
        special::any_part(ty, &mut |part| {
            let protocols =
                part.as_existential().into_iter().flat_map(|existential| existential.protocols.iter().copied());
            found = part
                .as_nominal()
                .map(|(name, _)| name)
                .into_iter()
                .chain(protocols)
                .find(|&name| self.reach_of_nominal(name) < needed);
            found.is_some()
        });
        found
    }
}

pub fn private_here(name: ast::Ident) -> silo_ir::Diagnostic {
    silo_ir::Diagnostic::error(name.span, format!("'{}' is private, and cannot be used here", name.name))
}
