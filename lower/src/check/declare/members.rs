//! The signatures of functions, variables and subscripts, and what they override.

use std::sync::Arc;

use silo_ir::{Case, Diagnostic, FunctionAttributes, Span, Strength, Symbol, TupleElement, Type, TypeKind, sym};

use super::types::Mode;
use crate::check::generics::Generics;
use crate::check::index::{ContextId, FuncSource, StorageEntry, ValueName, has_attribute, is_static};
use crate::check::solve::spell_labels;
use crate::check::{Checker, special};
use crate::syntax::ast::{self, AccessorKind, DeclKind, Modifiers};
use crate::typed::*;

/// The parameters and result of something callable, with the generic scope that they are written in.
pub struct Signature {
    pub generics: Arc<Generics>,
    pub params: Vec<Param>,
    pub result: Type,
}

impl Signature {
    /// Whether no call could tell the two apart.
    pub fn is_alike(&self, other: &Self) -> bool {
        let key = |param: &Param| (param.label, param.ty, param.passing == Passing::Inout, param.is_variadic);
        self.result == other.result
            && self.generics.scope.requirements == other.generics.scope.requirements
            && self.params.iter().map(key).eq(other.params.iter().map(key))
    }
}

impl<'a> Checker<'a> {
    pub fn resolved_func(&self, id: FuncId) -> Option<&(Func, Arc<Generics>)> {
        self.index.funcs[id].resolved.get(|| self.resolve_func(id))
    }

    pub fn resolved_storage(&self, id: StorageId) -> Option<&(Storage, Arc<Generics>)> {
        self.index.storages[id].resolved.get(|| self.resolve_storage(id))
    }

    /// `None` if it was asked for while working itself out, as when a variable's type is inferred from itself.
    pub fn header(&self, member: Member) -> Option<(&Header, &Arc<Generics>)> {
        match member {
            Member::Func(id) => self.resolved_func(id).map(|(func, generics)| (&func.header, generics)),
            Member::Storage(id) => self.resolved_storage(id).map(|(storage, generics)| (&storage.header, generics)),
        }
    }

    pub fn signature(
        &self,
        outer: &Arc<Generics>,
        context: Option<ContextId>,
        (own, params, result): (ast::Generics, &[ast::Parameter], Option<&ast::Type>),
        result_mode: Mode,
    ) -> Signature {
        let mut generics = outer.clone();
        let mut has_anonymous = false;
        for ty in params.iter().filter_map(|param| param.ty) {
            super::scopes::walk_type(ty, &mut |part| has_anonymous |= matches!(part.kind, ast::TypeKind::Opaque(_)));
        }
        let is_generic = has_anonymous || !own.parameters.is_empty() || !own.requirements.is_empty();
        if is_generic {
            self.extend_generics(Arc::make_mut(&mut generics), context, own, params);
        }
        let resolver = self.resolver(context, &generics, Mode::Declaration);
        let param = |syntax: &ast::Parameter| {
            let ty = resolver.parameter(syntax).map_or_else(|fault| self.report_invalid(fault), |param| param.ty);
            let ty = special::variadic_array(ty).unwrap_or(ty);
            Param {
                label: syntax.label,
                ty,
                passing: syntax.passing,
                has_default: syntax.default.is_some(),
                is_variadic: syntax.variadic,
                is_autoclosure: syntax.autoclosure,
                is_escaping: syntax.escaping || ty.as_function().is_none() || syntax.passing == Passing::Inout,
            }
        };
        let params: Vec<_> = params.iter().map(param).collect();
        let result =
            result.map_or(Type::unit(), |ty| self.resolver(context, &generics, result_mode).resolve_or_report(ty));
        if is_generic {
            for ty in params.iter().map(|param| param.ty).chain([result]) {
                self.add_implied_requirements(Arc::make_mut(&mut generics), ty);
            }
        }
        Signature { generics, params, result }
    }

    fn resolve_func(&self, id: FuncId) -> (Func, Arc<Generics>) {
        let entry = &self.index.funcs[id];
        let outer = self.generics_of(entry.context);
        let owner = entry.context.map(|context| self.index.contexts[context].nominal);
        let owner_kind = owner.map(|owner| self.index.types[&owner].kind());
        let syntax = self.index.written(id);
        let kind = match syntax.map_or(ast::FunctionKind::Init { failable: false }, |function| function.kind) {
            ast::FunctionKind::Func => FuncKind::Function,
            ast::FunctionKind::Deinit => FuncKind::Deinitialiser,
            ast::FunctionKind::Init { failable } => FuncKind::Initialiser {
                is_failable: failable,
                is_designated: owner_kind == Some(NominalKind::Class)
                    && owner.is_some_and(|owner| self.index.designated(owner).contains(&id)),
            },
        };
        let (mut signature, implementation) = match (entry.source, owner) {
            (FuncSource::Written(function), _) => {
                let parts = (function.generics, function.parameters, function.result);
                let signature = self.signature(&outer, entry.context, parts, Mode::Result(BodyId::Func(id)));
                let external = entry.decl.attributes.iter().find(|attribute| attribute.name == sym!("_extern"));
                let implementation = match external {
                    Some(attribute) => {
                        Implementation::Extern(attribute.arguments.get(1).copied().unwrap_or(function.name.name))
                    }
                    None if function.body.is_some() => Implementation::Written,
                    None => Implementation::Absent,
                };
                (signature, implementation)
            }
            (FuncSource::Inherited(original), Some(owner)) => {
                (self.inherited_signature(original, owner, outer), Implementation::Inherited)
            }
            (FuncSource::Memberwise, Some(owner)) => self.memberwise_signature(owner, outer),
            _ => (
                Signature { generics: outer, params: Vec::new(), result: Type::unit() },
                Implementation::Memberwise(Vec::new()),
            ),
        };
        if let (FuncKind::Initialiser { is_failable, .. }, Some(owner)) = (kind, owner) {
            let made = self.normalise(&signature.generics, self.self_type(owner));
            signature.result = if is_failable { Type::optional(made) } else { made };
        }
        let name = syntax.map_or(sym!("init"), |function| function.name.name);
        let span = match (entry.source, entry.decl.kind) {
            (FuncSource::Written(function), _) => function.name.span,
            (_, DeclKind::Nominal(nominal)) => nominal.name.span,
            _ => entry.decl.span,
        };
        let generics = signature.generics.clone();
        let header = self.make_header(Member::Func(id), name, span, signature);
        let self_passing = match entry.decl.modifiers {
            modifiers if modifiers.contains(Modifiers::MUTATING) => Passing::Inout,
            modifiers if modifiers.contains(Modifiers::CONSUMING) => Passing::Consuming,
            _ => Passing::Default,
        };
        let throws = syntax.is_some_and(|function| function.throws != ast::Throws::No);
        let rethrows = syntax.is_some_and(|function| function.throws == ast::Throws::Rethrows);
        let cdecl = entry.decl.attributes.iter().find(|attribute| attribute.name == sym!("_cdecl"));
        let exported = cdecl.and_then(|attribute| attribute.arguments.first().copied());
        if exported.is_some() && (owner.is_some() || throws || !header.generics.names.is_empty()) {
            let message = "'@_cdecl' is only for a global function that is not generic and does not throw";
            self.report_invalid(Diagnostic::error(span, message));
        }
        (Func { header, kind, self_passing, throws, rethrows, exported, implementation }, generics)
    }

    fn memberwise_signature(&self, owner: Symbol, generics: Arc<Generics>) -> (Signature, Implementation) {
        let fields: Vec<_> = self.index.stored(owner).filter(|&id| self.index.storages[id].is_memberwise()).collect();
        let param = |&id: &StorageId| Param {
            label: Some(self.index.storages[id].name.name),
            ty: self.header(Member::Storage(id)).map_or(special::invalid(), |(header, _)| header.result),
            passing: Passing::Default,
            has_default: self.index.storages[id].has_initial() && self.index.declared_together(id).len() == 1,
            is_variadic: false,
            is_autoclosure: false,
            is_escaping: true,
        };
        (
            Signature { generics, params: fields.iter().map(param).collect(), result: Type::unit() },
            Implementation::Memberwise(fields),
        )
    }

    fn inherited_signature(&self, original: FuncId, owner: Symbol, mut generics: Arc<Generics>) -> Signature {
        let Some((header, _)) = self.header(Member::Func(original)) else {
            return Signature { generics, params: Vec::new(), result: Type::unit() };
        };
        let args = self.inherited_arguments(&generics, owner, header);
        let own_names = &header.generics.names[header.owner.map_or(0, |owner| owner.generic_count as usize)..];
        if !own_names.is_empty() {
            let generics = Arc::make_mut(&mut generics);
            generics.scope.names.extend(own_names);
            for requirement in &header.generics.requirements {
                self.add_requirement(generics, requirement.map(|ty| ty.replace_params(&args)));
            }
        }
        let param = |param: &Param| Param { ty: self.substitute_in(&generics, param.ty, &args), ..param.clone() };
        Signature { params: header.params.iter().map(param).collect(), generics, result: Type::unit() }
    }

    /// The generic arguments of a superclass's member, as a member of `class` that overrides it sees them.
    fn inherited_arguments(&self, generics: &Generics, class: Symbol, inherited: &Header) -> Vec<Type> {
        let owner = inherited.owner.map(|owner| owner.nominal);
        let mut ancestors = self.ancestry(generics, self.self_type(class)).filter_map(Type::as_nominal);
        let outer = ancestors.find(|(name, _)| Some(*name) == owner).map_or(&[][..], |(_, args)| args);
        let own = (self.index.types[&class].param_names.len() as u32..).map(Type::param);
        outer.iter().copied().chain(own).take(inherited.generics.names.len()).collect()
    }

    fn resolve_storage(&self, id: StorageId) -> (Storage, Arc<Generics>) {
        let entry = &self.index.storages[id];
        let outer = self.generics_of(entry.context);
        let mode = Mode::Result(BodyId::Accessor(id, Accessor::Get));
        let signature = match entry.decl.kind {
            DeclKind::Subscript(syntax) => {
                self.signature(&outer, entry.context, (syntax.generics, syntax.parameters, Some(syntax.result)), mode)
            }
            _ => Signature { result: self.variable_type(id, &outer, mode), generics: outer, params: Vec::new() },
        };
        let generics = signature.generics.clone();
        let header = self.make_header(Member::Storage(id), entry.name.name, entry.name.span, signature);
        let modifiers = entry.decl.modifiers;
        let kind = match () {
            () if !entry.has_memory() => StorageKind::Computed,
            () if entry.is_top_level => StorageKind::TopLevel,
            () if modifiers.contains(Modifiers::LAZY) && header.owner.is_some() => StorageKind::Lazy,
            () => StorageKind::Stored,
        };
        let is_let = entry.variable().is_some_and(|variable| !variable.mutable);
        let setter = entry.accessor(AccessorKind::Set).or(entry.accessor(AccessorKind::Modify));
        let getter = entry.accessor(AccessorKind::Get);
        let says = |accessor: Option<&ast::Accessor>, modifier| {
            accessor.is_some_and(|accessor| accessor.modifiers.contains(modifier))
        };
        let in_value =
            header.owner.is_some_and(|owner| !owner.is_static && !self.is_reference(&generics, owner.self_type));
        let written = || entry.accessors().iter().filter(|accessor| accessor.body.is_some());
        let storage = Storage {
            kind,
            is_let,
            strength: strength(modifiers),
            has_initial: entry.has_initial() && !entry.is_top_level,
            declared_together: self.index.declared_together(id),
            accessors: written().map(|accessor| accessor.kind).collect(),
            accessor_attributes: written().map(|accessor| function_attributes(accessor.attributes)).collect(),
            throws: getter.is_some_and(|getter| getter.throws),
            is_settable: !is_let && (getter.is_none() || setter.is_some()),
            getter_mutates: in_value && (kind == StorageKind::Lazy || says(getter, Modifiers::MUTATING)),
            setter_mutates: in_value && !says(setter, Modifiers::NONMUTATING),
            header,
        };
        (storage, generics)
    }

    fn variable_type(&self, id: StorageId, generics: &Generics, mode: Mode) -> Type {
        let entry: &StorageEntry = &self.index.storages[id];
        let Some(variable) = entry.variable() else { return special::invalid() };
        let written = variable.ty.map(|ty| self.resolver(entry.context, generics, mode).resolve(ty));
        let is_opaque = |ty: Type| special::any_part(ty, &mut |part| special::opaque_constraint(part).is_some());
        let whole = match (written, variable.value) {
            (Some(Ok(ty)), value) if value.is_none() || !is_opaque(ty) => ty,
            (_, Some(_)) => *entry.inferred_type.get_or(|| self.infer_variable(id), special::invalid),
            (Some(Err(fault)), None) => self.report_invalid(fault),
            _ => self.report_invalid(Diagnostic::error(
                entry.name.span,
                format!("'{}' needs a type or a value", entry.name.name),
            )),
        };
        let element = |ty: Type, &position: &u32| Some(ty.as_tuple()?.get(position as usize)?.ty);
        entry.path.iter().try_fold(whole, element).unwrap_or(special::invalid())
    }

    fn make_header(&self, member: Member, name: Symbol, span: Span, signature: Signature) -> Header {
        let (decl, context) = self.index.declaration_of(member);
        let owner = context.map(|context| {
            let nominal = self.index.contexts[context].nominal;
            Owner {
                nominal,
                self_type: self.self_type(nominal),
                generic_count: self.index.types[&nominal].param_names.len() as u32,
                is_static: is_static(decl) || name == sym!("init"),
            }
        });
        let dispatch = match context
            .filter(|&context| !self.index.contexts[context].is_extension())
            .map(|id| self.index.entry_of(id))
        {
            Some(entry) if entry.kind() == NominalKind::Protocol => Dispatch::Witness,
            Some(entry)
                if entry.overridden.contains(&name)
                    && !decl.modifiers.intersects(Modifiers::FINAL | Modifiers::STATIC) =>
            {
                Dispatch::Class
            }
            _ => Dispatch::Direct,
        };
        let mut header = Header {
            name,
            symbol: self.unique_symbol(member, name, decl, owner, &signature.params),
            span,
            generics: signature.generics.scope.clone(),
            owner,
            dispatch,
            overrides: None,
            params: signature.params,
            result: signature.result,
            attributes: function_attributes(decl.attributes),
            is_builtin: has_attribute(decl.attributes, "_builtin"),
        };
        header.overrides =
            self.find_overridden(&header, &signature.generics, decl.modifiers.contains(Modifiers::OVERRIDE));
        header
    }

    /// Overloads are told apart by their position among the members of one name.
    fn unique_symbol(
        &self,
        member: Member,
        name: Symbol,
        decl: &ast::Decl,
        owner: Option<Owner>,
        params: &[Param],
    ) -> Symbol {
        let (prefix, names) = match owner {
            Some(owner) => (format!("{}.", owner.nominal), &self.index.types[&owner.nominal].names),
            None if self.index.is_library(decl.span) => ("Swift.".to_owned(), &self.index.library),
            None => ("main.".to_owned(), &self.index.user),
        };
        let labels = spell_labels(params.iter().map(|param| param.label));
        let labels = if matches!(decl.kind, DeclKind::Variable(_)) { labels } else { format!("({labels})") };
        match names.values_named(name).iter().position(|&other| other == ValueName::Member(member)) {
            Some(0) | None => format!("{prefix}{name}{labels}").into(),
            Some(position) => format!("{prefix}{name}{labels}#{position}").into(),
        }
    }

    /// The member of the nearest superclass that has the same name and labels, and types that fit.
    fn find_overridden(&self, header: &Header, generics: &Arc<Generics>, is_override: bool) -> Option<Member> {
        let owner = header.owner.filter(|_| header.name != sym!("deinit"))?;
        self.index.types[&owner.nominal].superclass.filter(|_| header.dispatch != Dispatch::Witness)?;
        let is_initialiser = header.name == sym!("init");
        let fits = |member: Member, exactly: bool| {
            let Some((other, _)) = self.header(member) else { return false };
            let args = self.inherited_arguments(generics, owner.nominal, other);
            let theirs = |ty| self.substitute_in(generics, ty, &args);
            let accepts =
                |from: Type, to: Type| from == to || !exactly && self.is_subtype(generics, from, to, header.span);
            let own_count = |header: &Header| {
                header.generics.names.len() - header.owner.map_or(0, |owner| owner.generic_count as usize)
            };
            other.owner.is_some_and(|other| other.is_static == owner.is_static)
                && !self.index.declaration_of(member).0.modifiers.contains(Modifiers::PRIVATE)
                && own_count(other) == own_count(header)
                && other.params.iter().map(|param| param.label).eq(header.params.iter().map(|param| param.label))
                && other.params.iter().zip(&header.params).all(|(other, own)| accepts(theirs(other.ty), own.ty))
                && (is_initialiser || accepts(header.result, theirs(other.result)))
        };
        let depth = if is_initialiser { 1 } else { usize::MAX };
        self.index.lineage(owner.nominal).skip(1).take(depth).find_map(|ancestor| {
            let members =
                self.index.types[&ancestor].names.values_named(header.name).iter().filter_map(|value| match *value {
                    ValueName::Member(Member::Func(id)) if is_initialiser && !self.is_overridable_initialiser(id) => {
                        None
                    }
                    ValueName::Member(member) => Some(member),
                    ValueName::Case { .. } => None,
                });
            members
                .clone()
                .find(|&member| fits(member, true))
                .or_else(|| members.clone().find(|&member| is_override && fits(member, false)))
        })
    }

    fn is_overridable_initialiser(&self, id: FuncId) -> bool {
        let modifiers = self.index.funcs[id].decl.modifiers;
        !modifiers.contains(Modifiers::CONVENIENCE) || modifiers.contains(Modifiers::REQUIRED)
    }

    pub fn resolve_nominal(&self, name: Symbol) -> Nominal {
        let entry = &self.index.types[&name];
        let generics = self.generics_of(Some(entry.context()));
        let resolver = self.resolver(Some(entry.context()), &generics, Mode::Declaration);
        let case = |&(decl, case): &(&ast::Decl, &ast::EnumCase)| {
            let ty = |param: &ast::Parameter| param.ty.map_or(special::invalid(), |ty| resolver.resolve_or_report(ty));
            let payload = match case.payload {
                [] => None,
                [only] if only.label.is_none() => Some(ty(only)),
                all => Some(Type::new(TypeKind::Tuple(
                    all.iter().map(|param| TupleElement { label: param.label, ty: ty(param) }).collect(),
                ))),
            };
            let is_indirect =
                payload.is_some() && (decl.modifiers | entry.decl.modifiers).contains(Modifiers::INDIRECT);
            Case { name: case.name.name, payload, is_indirect }
        };
        let as_func = |member: &Member| if let Member::Func(id) = member { Some(*id) } else { None };
        let is_deinit =
            |id: &FuncId| self.index.written(*id).is_some_and(|function| function.kind == ast::FunctionKind::Deinit);
        let deinit = entry.members.iter().filter_map(as_func).find(is_deinit);
        let tail = entry.decl.attributes.iter().find(|attribute| attribute.name == sym!("_tailElements")).and_then(
            |attribute| {
                resolver.lookup(ast::Ident { name: *attribute.arguments.first()?, span: attribute.span }).ok()?
            },
        );
        let is_protocol = entry.kind() == NominalKind::Protocol;
        let class_bound = (is_protocol && self.is_reference(&generics, Type::param(0))).then_some(sym!("AnyObject"));
        Nominal {
            kind: entry.kind(),
            reflected_name: entry.reflected_name,
            generic_outer: entry
                .parent
                .map(|outer| self.self_type(self.index.contexts[outer].nominal))
                .filter(|outer| !outer.is_concrete()),
            generics: generics.scope.clone(),
            superclass: self.declared_superclass(name),
            is_final: entry.decl.modifiers.contains(Modifiers::FINAL),
            stored: self.index.stored(name).collect(),
            cases: entry.cases.iter().map(case).collect(),
            members: entry.members.iter().copied().filter(|&member| Some(member) != deinit.map(Member::Func)).collect(),
            deinit,
            tail,
            inherits: entry.protocols.keys().copied().filter(|_| is_protocol).chain(class_bound).collect(),
            associated_types: entry.associated_types.iter().map(|associated| associated.name.name).collect(),
        }
    }
}

pub fn strength(modifiers: Modifiers) -> Option<Strength> {
    let strengths = [
        (Modifiers::WEAK, Strength::Weak),
        (Modifiers::UNOWNED, Strength::Unowned),
        (Modifiers::UNOWNED_UNSAFE, Strength::Unmanaged),
    ];
    strengths.into_iter().find(|&(modifier, _)| modifiers.contains(modifier)).map(|(_, strength)| strength)
}

fn function_attributes(written: &[ast::Attribute]) -> FunctionAttributes {
    let meaning = |attribute: &ast::Attribute| match (
        attribute.name.as_str(),
        attribute.arguments.first().map(|word| word.as_str()),
    ) {
        ("_transparent", _) => FunctionAttributes::TRANSPARENT,
        ("_cold", _) => FunctionAttributes::COLD,
        ("inline", Some("never")) => FunctionAttributes::NO_INLINE,
        ("inline", Some("__always")) => FunctionAttributes::ALWAYS_INLINE,
        _ => FunctionAttributes::empty(),
    };
    written.iter().map(meaning).collect()
}
