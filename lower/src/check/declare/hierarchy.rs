//! Superclasses, conformances and implicit initialisers, worked out from names alone.

use silo_ir::{Diagnostic, OrderedMap, Symbol, sym};

use crate::check::index::{Context, ContextId, FuncSource, Index, ValueName};
use crate::check::limits::MAX_DEPTH;
use crate::syntax::ast::{self, Modifiers, NominalKind};
use crate::typed::{FuncId, Member};

impl<'a> Context<'a> {
    /// The types after its colon, and the `T` of a protocol's `where Self: T`.
    pub(super) fn supertypes(&self) -> impl Iterator<Item = &'a ast::Type<'a>> {
        let is_self = |ty: &ast::Type| matches!(ty.kind, ast::TypeKind::Named { base: None, name, .. } if name.name == sym!("Self"));
        let on_self = self.requirements.iter().filter(move |each| !self.is_extension() && is_self(each.subject));
        self.inherited.iter().chain(on_self.map(|each| each.constraint))
    }
}

impl<'a> Index<'a> {
    fn type_names(&self) -> Vec<Symbol> {
        self.types.keys().copied().collect()
    }

    fn inherited_by(&self, context: ContextId) -> impl Iterator<Item = Symbol> {
        let outside = self.entry_of(context).parent;
        self.contexts[context].supertypes().flat_map(move |syntax| self.nominals_named(syntax, outside))
    }

    /// Fails at once on a lineage that is too long, as all that follows would walk it.
    pub fn link_superclasses(&mut self) -> Result<(), Diagnostic> {
        for name in self.type_names() {
            let entry = &self.types[&name];
            let is_class = |other: &Symbol| self.types[other].kind() == NominalKind::Class;
            let Some(superclass) = self.inherited_by(entry.context()).find(is_class) else { continue };
            self.require_short_lineage(superclass)?;
            let fault = match entry.kind() {
                NominalKind::Struct | NominalKind::Enum => "only a class can inherit from the class",
                _ if self.lineage(superclass).any(|ancestor| ancestor == name) => {
                    "a class cannot inherit from itself through"
                }
                _ if self.types[&superclass].decl.modifiers.contains(Modifiers::FINAL) => {
                    "cannot inherit from the final class"
                }
                _ => {
                    self.types[&name].superclass = Some(superclass);
                    continue;
                }
            };
            self.diagnostics.push(Diagnostic::error(entry.syntax.name.span, format!("{fault} '{superclass}'")));
        }
        self.types.keys().try_for_each(|&name| self.require_short_lineage(name))
    }

    fn require_short_lineage(&self, class: Symbol) -> Result<(), Diagnostic> {
        let refusal = || {
            Diagnostic::error(
                self.types[&class].syntax.name.span,
                format!("'{class}' has more superclasses than the limit of {MAX_DEPTH}"),
            )
        };
        self.lineage(class).nth(MAX_DEPTH + 1).map_or(Ok(()), |_| Err(refusal()))
    }

    fn stated_protocols(&self, context: ContextId) -> Vec<Symbol> {
        self.inherited_by(context).filter(|name| self.types[name].kind() == NominalKind::Protocol).collect()
    }

    pub fn link_protocols(&mut self) {
        let stated: Vec<_> = self.contexts.keys().map(|context| self.stated_protocols(context)).collect();
        let stated_by = |context: ContextId| &stated[context.as_u32() as usize];
        for name in self.type_names() {
            // A conformance that is stated wins over one that is implied, and one without conditions over the others.
            let mut contexts = self.types[&name].contexts.clone();
            contexts.sort_by_key(|&context| {
                self.contexts[context].is_extension() && !self.contexts[context].requirements.is_empty()
            });
            let mut protocols = OrderedMap::default();
            for context in contexts {
                let mut pending = stated_by(context).clone();
                while let Some(protocol) = pending.pop() {
                    if !protocols.contains_key(&protocol) {
                        protocols.insert(protocol, context);
                        pending.extend(stated_by(self.types[&protocol].context()));
                    }
                }
                protocols.extend(stated_by(context).iter().map(|&protocol| (protocol, context)));
            }
            if protocols.shift_remove(&name).is_some() {
                let span = self.types[&name].syntax.name.span;
                self.diagnostics.push(Diagnostic::error(span, format!("protocol '{name}' inherits from itself")));
            }
            let associated = protocols.keys().flat_map(|protocol| &self.types[protocol].associated_types);
            let witnesses = associated.map(|associated| (associated.name.name, Default::default())).collect();
            let entry = &mut self.types[&name];
            (entry.protocols, entry.witnesses) = (protocols, witnesses);
        }
    }

    pub fn add_implicit_initialisers(&mut self) {
        let mut names = self.type_names();
        names.sort_by_cached_key(|&name| self.lineage(name).count());
        for name in names {
            let entry = &self.types[&name];
            let (decl, context) = (entry.decl, Some(entry.context()));
            let inherited = entry.superclass.map(|superclass| self.designated(superclass)).unwrap_or_default();
            let all_have_values = self.stored(name).all(|id| self.storages[id].has_initial());
            let sources = match entry.kind() {
                _ if !self.designated(name).is_empty() => Vec::new(),
                NominalKind::Struct
                    if all_have_values && self.stored(name).any(|id| self.storages[id].is_memberwise()) =>
                {
                    vec![FuncSource::Memberwise, FuncSource::Default]
                }
                NominalKind::Struct => vec![FuncSource::Memberwise],
                NominalKind::Class if all_have_values && entry.superclass.is_none() => vec![FuncSource::Default],
                NominalKind::Class if all_have_values => inherited.iter().copied().map(FuncSource::Inherited).collect(),
                _ => Vec::new(),
            };
            for source in sources {
                self.add_func(decl, source, sym!("init"), context);
            }
            let own: Vec<_> = self.initialisers(name).map(|id| self.written_labels(id)).collect();
            self.types[&name].inherits_convenience = inherited.iter().all(|&id| own.contains(&self.written_labels(id)));
            self.mark_overridden(name);
        }
    }

    pub fn initialisers(&self, nominal: Symbol) -> impl Iterator<Item = FuncId> {
        self.types[&nominal].names.values_named(sym!("init")).iter().filter_map(|name| match name {
            ValueName::Member(Member::Func(id)) => Some(*id),
            _ => None,
        })
    }

    /// The initialisers in a type's own braces that are not `convenience`.
    pub fn designated(&self, nominal: Symbol) -> Vec<FuncId> {
        let own = Some(self.types[&nominal].context());
        let is_designated = |id: &FuncId| {
            self.funcs[*id].context == own && !self.funcs[*id].decl.modifiers.contains(Modifiers::CONVENIENCE)
        };
        self.initialisers(nominal).filter(is_designated).collect()
    }

    /// The function as written, through any initialisers that inherit it.
    pub fn written(&self, id: FuncId) -> Option<&'a ast::Function<'a>> {
        match self.funcs[id].source {
            FuncSource::Written(function) => Some(function),
            FuncSource::Inherited(original) => self.written(original),
            FuncSource::Memberwise | FuncSource::Default => None,
        }
    }

    fn written_labels(&self, id: FuncId) -> Vec<Option<Symbol>> {
        self.written(id).iter().flat_map(|function| function.parameters).map(|param| param.label).collect()
    }

    fn mark_overridden(&mut self, class: Symbol) {
        let ancestors: Vec<_> = self.lineage(class).skip(1).collect();
        if ancestors.is_empty() {
            return;
        }
        let overrides = |value: &ValueName| matches!(value, ValueName::Member(member) if self.declaration_of(*member).0.modifiers.contains(Modifiers::OVERRIDE));
        let values = self.types[&class].names.values.iter();
        let names: Vec<_> = values
            .filter(|(name, all)| **name == sym!("init") || all.iter().any(overrides))
            .map(|(name, _)| *name)
            .collect();
        for ancestor in ancestors {
            self.types[&ancestor].overridden.extend(&names);
        }
    }
}
