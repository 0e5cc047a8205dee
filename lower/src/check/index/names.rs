//! What a name can mean, going by declarations alone.

use rustc_hash::FxHashMap;
use silo_ir::{OrderedSet, Span, Symbol, sym};

use super::{AliasId, ContextId, Index, Namespace, TypeName};
use crate::check::limits;
use crate::syntax::ast;

/// What aliases name. One that is being expanded names nothing: resolving it is what reports the cycle.
type Expansions = FxHashMap<AliasId, Vec<Symbol>>;

impl Index<'_> {
    /// The namespaces of globals that code at `span` sees, nearest first.
    pub fn global_namespaces(&self, name: Symbol, span: Span) -> impl Iterator<Item = &Namespace> {
        let is_hidden = self.is_user(span) && name.as_str().starts_with('_');
        [(!self.is_library(span)).then_some(&self.user), (!is_hidden).then_some(&self.library)].into_iter().flatten()
    }

    /// The namespace of `Swift.`, `main.` and the like.
    pub fn module_named(&self, name: Symbol) -> Option<&Namespace> {
        match name.as_str() {
            "Swift" | "Foundation" | "Glibc" => Some(&self.library),
            "main" => Some(&self.user),
            _ => None,
        }
    }

    pub fn local_type(&self, name: ast::Ident) -> Option<TypeName> {
        let visible = self.local_types.get(&name.name)?.iter().filter(|(scope, _)| scope.contains(name.span));
        visible.max_by_key(|(scope, _)| scope.start).map(|&(_, meaning)| meaning)
    }

    pub fn global_type(&self, name: ast::Ident) -> Option<TypeName> {
        let all = self.global_namespaces(name.name, name.span).flat_map(|names| names.types_named(name.name));
        all.copied().min_by_key(|&meaning| self.is_private_elsewhere(meaning, name.span))
    }

    /// Whether a type is private to another file than that of `span`.
    pub(super) fn is_private_elsewhere(&self, meaning: TypeName, span: Span) -> bool {
        let TypeName::Nominal(name) = meaning else { return false };
        let decl = self.types[&name].decl;
        decl.modifiers.intersects(ast::Modifiers::PRIVATE | ast::Modifiers::FILEPRIVATE) && decl.span.file != span.file
    }

    /// The declarations that a type's syntax names, without resolving it: several for a composition.
    pub fn nominals_named(&self, syntax: &ast::Type, context: Option<ContextId>) -> Vec<Symbol> {
        self.nominals_within(syntax, context, &mut Expansions::default())
    }

    fn nominals_within(&self, syntax: &ast::Type, context: Option<ContextId>, seen: &mut Expansions) -> Vec<Symbol> {
        let nested = |owner: Symbol, name: ast::Ident| self.types[&owner].names.types_named(name.name).first().copied();
        let meaning = match syntax.kind {
            ast::TypeKind::Array(_) => return vec![sym!("Array")],
            ast::TypeKind::Dictionary(..) => return vec![sym!("Dictionary")],
            ast::TypeKind::Optional(_) => return vec![sym!("Optional")],
            ast::TypeKind::Composition(parts) => {
                let all: OrderedSet<_> =
                    parts.iter().flat_map(|part| self.nominals_within(part, context, seen)).collect();
                return all.into_iter().collect();
            }
            ast::TypeKind::Named { base: None, name, .. } => (self.local_type(name))
                .or_else(|| self.enclosing(context).find_map(|outer| nested(self.contexts[outer].nominal, name)))
                .or_else(|| self.global_type(name)),
            ast::TypeKind::Named { base: Some(base), name, .. } => {
                match (&self.nominals_within(base, context, seen)[..], base.kind) {
                    (&[owner], _) => nested(owner, name),
                    (_, ast::TypeKind::Named { name: module, .. }) => {
                        self.module_named(module.name).and_then(|names| names.types_named(name.name).first().copied())
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        match meaning {
            Some(TypeName::Nominal(name)) => vec![name],
            Some(TypeName::Alias(id)) if let Some(known) = seen.get(&id) => known.clone(),
            Some(TypeName::Alias(id)) if seen.len() < limits::MAX_DEPTH => {
                seen.insert(id, Vec::new());
                let named = self.nominals_within(self.aliases[id].syntax.ty, self.aliases[id].context, seen);
                seen.insert(id, named.clone());
                named
            }
            _ => Vec::new(),
        }
    }
}
