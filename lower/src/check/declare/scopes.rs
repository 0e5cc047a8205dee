//! The generic parameters and requirements that declarations introduce.

use std::sync::Arc;

use silo_ir::{Contains, Diagnostic, Requirement, Symbol, Type, sym};

use super::types::Mode;
use crate::check::generics::{Generics, is_abstract, orient};
use crate::check::index::ContextId;
use crate::check::{Checker, special};
use crate::syntax::ast::{self, DeclKind, NominalKind};

impl Checker<'_> {
    pub fn generics_of(&self, context: Option<ContextId>) -> Arc<Generics> {
        context.map_or_else(|| self.no_generics.clone(), |context| self.context_generics(context).clone())
    }

    fn context_generics(&self, id: ContextId) -> &Arc<Generics> {
        let (context, entry) = (&self.index.contexts[id], self.index.entry_of(id));
        let compute = || {
            let mut generics = Generics::default();
            match (context.decl.kind, entry.kind()) {
                (DeclKind::Extension(extension), _) => {
                    generics = Generics::clone(self.context_generics(entry.context()));
                    self.constrain_extended_type(&mut generics, id, extension.extended);
                    self.add_written_requirements(&mut generics, Some(id), context.requirements);
                }
                (_, NominalKind::Protocol) => {
                    let own = generics.add_param(sym!("Self"));
                    self.add_requirement(&mut generics, Requirement::Conforms(own, context.nominal));
                }
                _ => {
                    generics = Generics::clone(&self.generics_of(entry.parent));
                    self.extend_generics(&mut generics, entry.parent, entry.syntax.generics, &[]);
                }
            }
            Arc::new(generics)
        };
        context.generics.get(compute).unwrap_or_else(|| {
            let name = entry.syntax.name;
            self.report(Diagnostic::error(
                name.span,
                format!("the requirements of '{}' depend on themselves", name.name),
            ));
            &self.no_generics
        })
    }

    /// `extension [Int]` is `extension Array where Element == Int`.
    fn constrain_extended_type(&self, generics: &mut Generics, context: ContextId, extended: &ast::Type) {
        let own = self.self_type(self.index.contexts[context].nominal);
        let Ok(written) = self.resolver(None, &self.no_generics, Mode::Inferring).resolve(extended) else { return };
        if let Some(existential) = written.as_existential() {
            super::types::requirements_of(own, existential).for_each(|each| self.add_requirement(generics, each));
        }
        for (param, arg) in special::children(own).into_iter().zip(special::children(written)) {
            if !arg.contains(Contains::VARIABLE) {
                self.add_requirement(generics, Requirement::Same(param, arg));
            }
        }
    }

    /// What a context requires beyond what its type does.
    pub fn conditions_of(&self, context: ContextId) -> &[Requirement] {
        let own = self.index.entry_of(context).context();
        if context == own {
            return &[];
        }
        let inherited = self.context_generics(own).scope.requirements.len();
        self.context_generics(context).scope.requirements.get(inherited..).unwrap_or_default()
    }

    /// Adds what a declaration writes in angle brackets, as `some P` among its parameters, and after `where`.
    pub fn extend_generics(
        &self,
        generics: &mut Generics,
        context: Option<ContextId>,
        own: ast::Generics,
        params: &[ast::Parameter],
    ) {
        for param in own.parameters {
            generics.add_param(param.name);
        }
        let mut anonymous = Vec::new();
        params.iter().filter_map(|param| param.ty).for_each(|ty| find_opaque(ty, &mut anonymous));
        for &(written, _) in &anonymous {
            let param = generics.add_param(Symbol::new(self.sources.text(written)));
            generics.anonymous.push((written, param));
        }
        let first_anonymous = generics.count() - anonymous.len() as u32;
        self.add_written_requirements(generics, context, own.requirements);
        for (index, (_, constraint)) in (first_anonymous..).zip(anonymous) {
            match self.resolver(context, generics, Mode::Declaration).constrain(Type::param(index), constraint) {
                Ok(all) => all.into_iter().for_each(|requirement| self.add_requirement(generics, requirement)),
                Err(fault) => self.report(fault),
            }
        }
    }

    /// One requirement may need a later one to be understood, so those that fail are tried again.
    fn add_written_requirements(
        &self,
        generics: &mut Generics,
        context: Option<ContextId>,
        written: &[ast::Requirement],
    ) {
        let mut pending: Vec<_> = written.iter().collect();
        while !pending.is_empty() {
            let (before, mut faults) = (pending.len(), Vec::new());
            pending.retain(|syntax| match self.resolver(context, generics, Mode::Declaration).requirement(syntax) {
                Ok(all) => {
                    all.into_iter().for_each(|requirement| self.add_requirement(generics, requirement));
                    false
                }
                Err(fault) => {
                    faults.push(fault);
                    true
                }
            });
            if pending.len() == before {
                return faults.into_iter().for_each(|fault| self.report(fault));
            }
        }
    }

    /// A signature that mentions `Set<T>` requires `T: Hashable` without saying so.
    pub fn add_implied_requirements(&self, generics: &mut Generics, ty: Type) {
        special::any_part(ty, &mut |part| {
            for requirement in self.requirements_within(generics, part) {
                if matches!(requirement, Requirement::Conforms(subject, _) if is_abstract(subject))
                    && !self.holds(generics, requirement)
                {
                    self.add_requirement(generics, requirement);
                }
            }
            false
        });
    }

    /// What a nominal type requires of the arguments that it has here.
    pub fn requirements_within(&self, generics: &Generics, ty: Type) -> Vec<Requirement> {
        let Some((entry, args)) = ty.as_nominal().and_then(|(name, args)| Some((self.index.types.get(&name)?, args)))
        else {
            return Vec::new();
        };
        let declared = self.context_generics(entry.context()).scope.requirements.iter();
        declared.map(|requirement| requirement.map(|ty| self.substitute_in(generics, ty, args))).collect()
    }

    /// What a protocol itself requires of `Self` and its associated types, with each rewrite's source first.
    pub fn protocol_signature(&self, protocol: Symbol) -> &[Requirement] {
        let Some(entry) = self.index.types.get(&protocol) else { return &[] };
        let compute = || {
            let mut generics = Generics::default();
            let own = generics.add_param(sym!("Self"));
            let resolver = self.resolver(Some(entry.context()), &generics, Mode::Verbatim);
            let inherited = entry.syntax.inherited.iter().map(|constraint| resolver.constrain(own, constraint));
            let bounds = entry.associated_types.iter().flat_map(|associated| {
                associated
                    .inherited
                    .iter()
                    .map(|constraint| resolver.constrain(own.member(associated.name.name), constraint))
            });
            let clauses = entry.associated_types.iter().flat_map(|associated| associated.requirements);
            let written = clauses.chain(entry.syntax.generics.requirements).map(|syntax| resolver.requirement(syntax));
            let all =
                inherited.chain(bounds).chain(written).filter_map(|each| each.map_err(|fault| self.report(fault)).ok());
            let oriented = all.flatten().map(|requirement| match requirement {
                Requirement::Same(left, right) => {
                    let (from, to) = orient(left, right);
                    Requirement::Same(from, to)
                }
                other => other,
            });
            oriented.collect()
        };
        entry.signature.get(compute).map_or(&[], Vec::as_slice)
    }

    /// In terms of the type's own parameters.
    pub fn declared_superclass(&self, nominal: Symbol) -> Option<Type> {
        let entry = self.index.types.get(&nominal)?;
        let superclass = entry.superclass?;
        let compute = || {
            let names_it = |syntax: &&ast::Type| self.index.nominals_named(syntax, entry.parent).contains(&superclass);
            let generics = self.context_generics(entry.context());
            let ty = self
                .resolver(Some(entry.context()), generics, Mode::Declaration)
                .resolve_or_report(self.index.contexts[entry.context()].supertypes().find(names_it)?);
            ty.as_existential().map_or(Some(ty), |composition| composition.superclass)
        };
        *entry.superclass_type.get(compute)?
    }
}

/// Visits the syntax of a type and of every type inside it.
pub fn walk_type<'a>(syntax: &'a ast::Type<'a>, visit: &mut impl FnMut(&'a ast::Type<'a>)) {
    use ast::TypeKind::*;
    let children: Vec<&ast::Type> = match syntax.kind {
        Named { base, arguments, .. } => base.into_iter().chain(arguments).collect(),
        Tuple(elements) => elements.iter().map(|element| element.ty).collect(),
        Function(function) => {
            function.parameters.iter().filter_map(|param| param.ty).chain([function.result]).collect()
        }
        Dictionary(key, value) => vec![key, value],
        Composition(parts) => parts.iter().collect(),
        Array(inner)
        | Optional(inner)
        | ImplicitlyUnwrapped(inner)
        | Metatype(inner)
        | Opaque(inner)
        | Existential(inner) => vec![inner],
        Placeholder => Vec::new(),
    };
    children.into_iter().for_each(|child| walk_type(child, visit));
    visit(syntax);
}

fn find_opaque<'a>(syntax: &'a ast::Type<'a>, found: &mut Vec<(silo_ir::Span, &'a ast::Type<'a>)>) {
    walk_type(syntax, &mut |part| {
        if let ast::TypeKind::Opaque(constraint) = part.kind {
            found.push((part.span, constraint));
        }
    });
}
