//! What the types in a signature must spell out, and what they must not reveal.

use silo_ir::{Diagnostic, Symbol, sym};

use crate::check::Checker;
use crate::check::access::Reach;
use crate::check::declare::{Mode, TypeResolver, walk_type};
use crate::syntax::ast::{self, DeclKind, TypeKind};
use crate::typed::Member;

fn is_named(ty: &ast::Type, wanted: Symbol) -> bool {
    matches!(ty.kind, TypeKind::Named { base: None, name, .. } if name.name == wanted)
}

/// A declaration's own generic parameters, and the types that are written for its parameters and its result.
fn written_types<'a>(decl: &ast::Decl<'a>) -> Option<(ast::Generics<'a>, Vec<&'a ast::Type<'a>>)> {
    let (generics, parameters, result) = match decl.kind {
        DeclKind::Function(function) => (function.generics, function.parameters, function.result),
        DeclKind::Subscript(subscript) => (subscript.generics, subscript.parameters, Some(subscript.result)),
        DeclKind::Variable(variable) => (ast::Generics::default(), &[][..], variable.ty),
        _ => return None,
    };
    Some((generics, parameters.iter().filter_map(|parameter| parameter.ty).chain(result).collect()))
}

impl Checker<'_> {
    pub(super) fn validate_signature(&self, member: Member) {
        let (decl, context) = self.index.declaration_of(member);
        let (Some((own, types)), Some((header, generics))) = (written_types(decl), self.header(member)) else { return };
        let resolver = self.resolver(context, generics, Mode::Declaration);
        types.iter().filter_map(|ty| resolver.missing_any(ty)).for_each(|fault| self.report(fault));

        let related = own.requirements.iter().flat_map(|each| {
            [(each.kind == ast::RequirementKind::SameType).then_some(each.subject), Some(each.constraint)]
        });
        let mut unused = own.parameters.to_vec();
        for ty in related.flatten().chain(types) {
            walk_type(ty, &mut |part| unused.retain(|param| !is_named(part, param.name)));
        }
        for param in unused {
            self.refuse(param.span, format!("the generic parameter '{}' is not used in the signature", param.name));
        }

        // The types in an extension's conditions limit its members too.
        let is_conditional = context.is_some_and(|context| !self.conditions_of(context).is_empty());
        let reach = if is_conditional { Reach::Private } else { self.index.reach_of(decl, context) };
        let mut types = header.params.iter().map(|param| param.ty).chain([header.result]);
        if let Some(hidden) = types.find_map(|ty| self.index.hidden_part(ty, reach)) {
            self.refuse(
                header.span,
                format!("'{}' must be as private as '{hidden}', which its type uses", header.name),
            );
        }
    }

    /// Whether a protocol has an associated type, or a requirement that takes `Self`.
    fn depends_on_self(&self, protocol: Symbol) -> bool {
        let takes_self = |&member: &Member| matches!(member, Member::Func(id) if self.index.written(id).is_some_and(|function| function.parameters.iter().filter_map(|parameter| parameter.ty).any(|ty| is_named(ty, sym!("Self")))));
        self.index.types.get(&protocol).is_some_and(|entry| {
            let mut all = entry.protocols.keys().map(|name| &self.index.types[name]).chain([entry]);
            all.any(|entry| !entry.associated_types.is_empty() || entry.members.iter().any(takes_self))
        })
    }
}

impl TypeResolver<'_, '_> {
    /// Only a protocol that does not depend on `Self` may stand for its existential without `any`.
    pub fn missing_any(self, syntax: &ast::Type) -> Option<Diagnostic> {
        let mut bare = Vec::new();
        walk_type(syntax, &mut |part| match part.kind {
            TypeKind::Named { base: None, .. } => bare.push(part),
            TypeKind::Named { .. } | TypeKind::Existential(_) | TypeKind::Opaque(_) => {
                bare.retain(|inner| !part.span.contains(inner.span))
            }
            _ => {}
        });
        bare.into_iter().find_map(|part| {
            let &[protocol] = &self.resolve(part).ok()?.as_existential()?.protocols[..] else { return None };
            let message = || format!("the protocol '{protocol}' as a type must be written 'any {protocol}'");
            (is_named(part, protocol) && self.checker.depends_on_self(protocol))
                .then(|| Diagnostic::error(part.span, message()))
        })
    }
}
