//! From the syntax of a type to the type.

use silo_ir::{
    BuiltinType, Diagnostic, Existential, FunctionType, Parameter, ParameterConvention, Representation, Requirement,
    Symbol, TupleElement, Type, TypeKind, TypeList, sym,
};

use crate::check::generics::{Generics, is_abstract};
use crate::check::index::{AliasId, ContextId, TypeName, has_attribute};
use crate::check::{Checked, Checker, Fault, limits, special};
use crate::syntax::ast::{self, NominalKind};
use crate::typed::BodyId;

/// Resolves types as they are written at one place.
#[derive(Clone, Copy)]
pub struct TypeResolver<'r, 'a> {
    pub checker: &'r Checker<'a>,
    pub context: Option<ContextId>,
    pub generics: &'r Generics,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Declaration,
    /// Generic arguments may be left to inference.
    Inferring,
    /// `some P` is a type that this body reveals.
    Result(BodyId),
    /// A protocol's own requirements, on which normal forms depend: paths are taken as they are written.
    Verbatim,
}

/// A type whose own generic arguments have yet to be applied: they are its parameters from `outer.len()` on.
struct Unapplied {
    ty: Type,
    outer: TypeList,
    own_count: usize,
}

impl Unapplied {
    fn complete(ty: Type) -> Self {
        Self { ty, outer: TypeList::new(), own_count: 0 }
    }
}

impl<'a> Checker<'a> {
    pub fn resolver<'r>(
        &'r self,
        context: Option<ContextId>,
        generics: &'r Generics,
        mode: Mode,
    ) -> TypeResolver<'r, 'a> {
        TypeResolver { checker: self, context, generics, mode }
    }

    /// A nominal type applied to its own parameters, or a protocol's `Self`.
    pub fn self_type(&self, nominal: Symbol) -> Type {
        let entry = &self.index.types[&nominal];
        match entry.kind() {
            NominalKind::Protocol => Type::param(0),
            _ => Type::nominal(nominal, (0..entry.param_names.len() as u32).map(Type::param)),
        }
    }
}

impl TypeResolver<'_, '_> {
    /// Reports a fault, and gives the invalid type in its place.
    pub fn resolve_or_report(self, syntax: &ast::Type) -> Type {
        self.resolve(syntax).unwrap_or_else(|fault| self.checker.report_invalid(fault))
    }

    pub fn resolve(self, syntax: &ast::Type) -> Checked<Type> {
        limits::sized(self.resolve_unchecked(syntax)?, syntax.span)
    }

    fn resolve_unchecked(self, syntax: &ast::Type) -> Checked<Type> {
        Ok(match syntax.kind {
            ast::TypeKind::Named { base, name, arguments } => self.named(base, name, arguments)?,
            ast::TypeKind::Array(element) => special::array(self.resolve(element)?),
            ast::TypeKind::Dictionary(key, value) => special::dictionary(self.resolve(key)?, self.resolve(value)?),
            ast::TypeKind::Optional(wrapped) | ast::TypeKind::ImplicitlyUnwrapped(wrapped) => {
                Type::optional(self.resolve(wrapped)?)
            }
            ast::TypeKind::Metatype(instance) => self.resolve(instance)?.metatype(),
            ast::TypeKind::Existential(constraint) => self.resolve(constraint)?,
            ast::TypeKind::Tuple(elements) => {
                let element =
                    |each: &ast::TupleTypeElement| Ok(TupleElement { label: each.label, ty: self.resolve(each.ty)? });
                Type::new(TypeKind::Tuple(elements.iter().map(element).collect::<Checked<_>>()?))
            }
            ast::TypeKind::Function(function) => {
                let params = function.parameters.iter().map(|param| self.parameter(param)).collect::<Checked<_>>()?;
                let closure = FunctionType::closure(params, self.resolve(function.result)?, function.throws);
                // A block is a closure until it crosses into C.
                let is_pointer = function.convention == ast::Convention::C;
                let representation = if is_pointer { Representation::C } else { closure.representation };
                Type::function(FunctionType { representation, ..closure })
            }
            ast::TypeKind::Composition(parts) => self.composition(parts)?,
            ast::TypeKind::Opaque(constraint) => self.opaque(syntax, constraint)?,
            ast::TypeKind::Placeholder if self.mode == Mode::Inferring => special::hole(),
            ast::TypeKind::Placeholder => {
                return Err(Diagnostic::error(syntax.span, "a type cannot be left out here").into());
            }
        })
    }

    pub fn parameter(self, param: &ast::Parameter) -> Checked<Parameter> {
        let written = param.ty.map_or(Ok(special::hole()), |ty| self.resolve(ty))?;
        let ty = if param.variadic { special::variadic(special::array(written)) } else { written };
        let is_inout = param.passing == ast::Passing::Inout;
        Ok(Parameter::new(ty, if is_inout { ParameterConvention::Inout } else { ParameterConvention::Guaranteed }))
    }

    fn opaque(self, syntax: &ast::Type, constraint: &ast::Type) -> Checked<Type> {
        if let Some(&(_, param)) = self.generics.anonymous.iter().find(|(span, _)| *span == syntax.span) {
            return Ok(param);
        }
        match self.mode {
            Mode::Result(body) => {
                let constraint = self.composition(std::slice::from_ref(constraint))?;
                let place = self.checker.sources.location(syntax.span);
                let ty = special::opaque(&format!("result at {place}"), constraint, self.generics.params());
                self.checker.register_opaque(ty, body);
                Ok(ty)
            }
            Mode::Inferring => Ok(special::hole()),
            _ => Err(Diagnostic::unsupported(
                syntax.span,
                "'some' outside a parameter, or the result of a member or a global",
            )
            .into()),
        }
    }

    fn composition(self, parts: &[ast::Type]) -> Checked<Type> {
        let mut whole = Existential::default();
        for part in parts {
            let ty = self.resolve(part)?;
            if ty == special::invalid() {
                return Err(Fault::REPORTED);
            } else if let Some(existential) = ty.as_existential() {
                whole.protocols.extend(existential.protocols.iter().copied());
                whole.associated.extend(&existential.associated);
                whole.superclass = whole.superclass.or(existential.superclass);
            } else if self.checker.kind_of(ty) == Some(NominalKind::Class) {
                whole.superclass = Some(ty);
            } else {
                return Err(
                    Diagnostic::error(part.span, format!("'{}' is not a protocol or a class", self.show(ty))).into()
                );
            }
        }
        whole.protocols.sort();
        whole.protocols.dedup();
        Ok(Type::new(TypeKind::Existential(whole)))
    }

    /// What `subject: constraint` requires.
    pub fn constrain(self, subject: Type, constraint: &ast::Type) -> Checked<Vec<Requirement>> {
        let whole = self.composition(std::slice::from_ref(constraint))?;
        Ok(whole.as_existential().map_or_else(Vec::new, |existential| requirements_of(subject, existential).collect()))
    }

    pub fn requirement(self, syntax: &ast::Requirement) -> Checked<Vec<Requirement>> {
        let subject = self.resolve(syntax.subject)?;
        match syntax.kind {
            ast::RequirementKind::Conforms => self.constrain(subject, syntax.constraint),
            ast::RequirementKind::SameType => {
                let other = self.resolve(syntax.constraint)?;
                if holds_itself(subject, other) || holds_itself(other, subject) {
                    let message =
                        format!("'{}' cannot be '{}': one contains the other", self.show(subject), self.show(other));
                    return Err(Diagnostic::error(syntax.subject.span.to(syntax.constraint.span), message).into());
                }
                Ok(vec![Requirement::Same(subject, other)])
            }
        }
    }

    fn show(self, ty: Type) -> String {
        self.checker.show(self.generics, ty)
    }

    fn normalise(self, ty: Type) -> Type {
        if self.mode == Mode::Verbatim { ty } else { self.checker.normalise(self.generics, ty) }
    }

    fn named(self, base: Option<&ast::Type>, name: ast::Ident, arguments: &[ast::Type]) -> Checked<Type> {
        let found = match base {
            None => self.unqualified(name)?,
            Some(base) => match (self.resolve_base(base), base.kind) {
                (Ok(base), _) => Some(self.member(base, name)?.ok_or_else(|| {
                    Diagnostic::error(name.span, format!("'{}' has no member type '{}'", self.show(base), name.name))
                })?),
                (Err(fault), ast::TypeKind::Named { base: None, name: module, .. }) => {
                    self.in_module(self.checker.index.module_named(module.name).ok_or(fault)?, name)?
                }
                (Err(fault), _) => return Err(fault),
            },
        };
        let found = found.ok_or_else(|| self.checker.unknown_name(name, "type "))?;
        let ty =
            self.apply(found, name, arguments.iter().map(|argument| self.resolve(argument)).collect::<Checked<_>>()?)?;
        if self.mode != Mode::Inferring && ty.contains(silo_ir::Contains::VARIABLE) {
            return Err(Diagnostic::error(
                name.span,
                format!("'{}' needs the generic arguments of the type before it", name.name),
            )
            .into());
        }
        if base.is_some() { self.checker.index.require_visible(ty, name, self.context) } else { Ok(ty) }
    }

    /// `Outer` in `Outer.Inner` may go without its arguments if `Inner` does not need them.
    fn resolve_base(self, base: &ast::Type) -> Checked<Type> {
        self.resolve(base).or_else(|fault| Self { mode: Mode::Inferring, ..self }.resolve(base).map_err(|_| fault))
    }

    /// The type that a bare name means in an expression, if any.
    pub fn lookup(self, name: ast::Ident) -> Checked<Option<Type>> {
        self.unqualified(name)?.map(|found| self.apply(found, name, TypeList::new())).transpose()
    }

    pub fn lookup_member(self, base: Type, name: ast::Ident) -> Checked<Option<Type>> {
        self.member(base, name)?.map(|found| self.apply(found, name, TypeList::new())).transpose()
    }

    pub fn lookup_in_module(self, module: &crate::check::index::Namespace, name: ast::Ident) -> Checked<Option<Type>> {
        self.in_module(module, name)?.map(|found| self.apply(found, name, TypeList::new())).transpose()
    }

    fn in_module(self, module: &crate::check::index::Namespace, name: ast::Ident) -> Checked<Option<Unapplied>> {
        module.types_named(name.name).first().map(|&meaning| self.declared(meaning, TypeList::new())).transpose()
    }

    fn apply(self, found: Unapplied, name: ast::Ident, mut arguments: TypeList) -> Checked<Type> {
        let index = &self.checker.index;
        if let Some(existential @ Existential { protocols, .. }) =
            found.ty.as_existential().filter(|_| found.own_count == 0)
            && let (&[protocol], false) = (&protocols[..], arguments.is_empty())
            && let Some(primary) = index.types.get(&protocol).map(|entry| entry.syntax.generics.parameters)
            && primary.len() == arguments.len()
        {
            let associated = primary.iter().map(|name| name.name).zip(arguments).collect();
            return Ok(Type::new(TypeKind::Existential(Existential { associated, ..existential.clone() })));
        }
        if arguments.is_empty() && found.own_count > 0 {
            let is_this_type =
                |context| Some(index.contexts[context].nominal) == found.ty.as_nominal().map(|(name, _)| name);
            if index.enclosing(self.context).any(is_this_type) {
                return Ok(self.normalise(found.ty));
            } else if self.mode == Mode::Inferring {
                arguments.resize(found.own_count, special::hole());
            }
        }
        if arguments.len() != found.own_count {
            let message =
                format!("'{}' takes {} generic arguments, not {}", name.name, found.own_count, arguments.len());
            return Err(Diagnostic::error(name.span, message).into());
        }
        let args: TypeList = found.outer.into_iter().chain(arguments).collect();
        Ok(self.normalise(found.ty.replace_params(&args)))
    }

    fn unqualified(self, name: ast::Ident) -> Checked<Option<Unapplied>> {
        let index = &self.checker.index;
        if let Some(meaning) = index.local_type(name) {
            return self.declared(meaning, TypeList::new()).map(Some);
        }
        if let Some(position) = self.generics.scope.names.iter().rposition(|&param| param == name.name) {
            return Ok(Some(Unapplied::complete(Type::param(position as u32))));
        }
        for context in index.enclosing(self.context) {
            // A witness that names a global type must not wait for the associated type that it gives that name to.
            let is_inferred = |owner: Symbol| index.types[&owner].names.types_named(name.name).is_empty();
            let entry = index.entry_of(context);
            if entry.kind() != NominalKind::Protocol
                && entry.witnesses.contains_key(&name.name)
                && index.lineage(index.contexts[context].nominal).all(is_inferred)
                && index.global_type(name).is_some()
            {
                continue;
            }
            let own = self.checker.self_type(index.contexts[context].nominal);
            let found =
                if name.name == sym!("Self") { Some(Unapplied::complete(own)) } else { self.member(own, name)? };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(match (index.global_type(name), name.name.as_str()) {
            (Some(meaning), _) => Some(self.declared(meaning, TypeList::new())?),
            (None, "Any") => Some(Unapplied::complete(special::any())),
            (None, "AnyObject") => Some(Unapplied::complete(Type::existential([name.name]))),
            (None, _) => None,
        })
    }

    fn member(self, base: Type, name: ast::Ident) -> Checked<Option<Unapplied>> {
        let (checker, index) = (self.checker, &self.checker.index);
        if self.mode == Mode::Verbatim && is_abstract(base) {
            let protocol = self.context.map(|context| index.entry_of(context));
            let is_declared = protocol.is_some_and(|entry| {
                entry.witnesses.contains_key(&name.name)
                    || entry.names.types_named(name.name).contains(&TypeName::Associated)
            });
            return Ok((is_declared || base != Type::param(0)).then(|| Unapplied::complete(base.member(name.name))));
        }
        let mut protocols = Vec::new();
        for owner in checker.ancestry(self.generics, base) {
            let Some((entry, args)) = owner.as_nominal().and_then(|(name, args)| Some((index.types.get(&name)?, args)))
            else {
                protocols.extend(checker.protocols_of_abstract(self.generics, owner));
                continue;
            };
            if let Some(&meaning) = entry.names.types_named(name.name).first() {
                return self.declared(meaning, args.into()).map(Some);
            }
            if let Some(position) = entry.param_names.iter().rposition(|&param| param == name.name) {
                return Ok(Some(Unapplied::complete(args[position])));
            }
            protocols.extend(entry.protocols.keys());
        }
        let meanings = protocols
            .iter()
            .filter_map(|protocol| index.types.get(protocol))
            .flat_map(|entry| entry.names.types_named(name.name));
        match meanings.min_by_key(|&&meaning| meaning != TypeName::Associated) {
            Some(TypeName::Associated) => {
                let is_known =
                    is_abstract(base) || checker.associated_witness(self.generics, base, name.name).is_some();
                Ok(is_known.then(|| Unapplied::complete(base.member(name.name))))
            }
            Some(&meaning) => self.declared(meaning, [base].into_iter().collect()).map(Some),
            None => Ok(None),
        }
    }

    fn declared(self, meaning: TypeName, outer: TypeList) -> Checked<Unapplied> {
        match meaning {
            TypeName::Alias(id) => self.alias(id, outer),
            TypeName::Associated => Ok(Unapplied::complete(special::invalid())),
            TypeName::Nominal(name) => {
                let entry = &self.checker.index.types[&name];
                Ok(match entry.kind() {
                    NominalKind::Protocol => Unapplied::complete(Type::existential([name])),
                    _ if has_attribute(entry.decl.attributes, "_builtin") => {
                        Unapplied::complete(Type::builtin(builtin_type(entry.syntax.name.name)))
                    }
                    _ => Unapplied {
                        ty: self.checker.self_type(name),
                        outer,
                        own_count: entry.syntax.generics.parameters.len(),
                    },
                })
            }
        }
    }

    fn alias(self, id: AliasId, outer: TypeList) -> Checked<Unapplied> {
        let entry = &self.checker.index.aliases[id];
        let own = entry.syntax.generics;
        limits::descend(entry.syntax.name.span)?;
        let resolve = || {
            let context = if entry.is_local { self.context } else { entry.context };
            let mut generics = if entry.is_local {
                self.generics.clone()
            } else {
                Generics::clone(&self.checker.generics_of(context))
            };
            self.checker.extend_generics(&mut generics, context, own, &[]);
            self.checker.resolver(context, &generics, Mode::Declaration).resolve_or_report(entry.syntax.ty)
        };
        let circular =
            || Diagnostic::error(entry.syntax.name.span, format!("'{}' refers to itself", entry.syntax.name.name));
        let ty = *entry.resolved.get(resolve).ok_or_else(circular)?;
        let outer = if entry.is_local && !own.parameters.is_empty() { self.generics.params().collect() } else { outer };
        Ok(Unapplied { ty, outer, own_count: own.parameters.len() })
    }
}

/// What it takes for `subject` to fit in an existential.
pub fn requirements_of(subject: Type, existential: &Existential) -> impl Iterator<Item = Requirement> {
    (existential.protocols.iter().map(move |&protocol| Requirement::Conforms(subject, protocol)))
        .chain(existential.superclass.map(|class| Requirement::Inherits(subject, class)))
        .chain(existential.associated.iter().map(move |&(name, ty)| Requirement::Same(subject.member(name), ty)))
}

/// Whether `part` is inside `whole`, other than as the base of an associated type.
fn holds_itself(part: Type, whole: Type) -> bool {
    !is_abstract(whole) && special::children(whole).into_iter().any(|child| child == part || holds_itself(part, child))
}

fn builtin_type(name: Symbol) -> BuiltinType {
    let width = |prefix| name.as_str().strip_prefix(prefix)?.parse().ok();
    match name.as_str() {
        "Word" => BuiltinType::Word,
        "RawPointer" => BuiltinType::RawPointer,
        "NativeObject" => BuiltinType::NativeObject,
        "BridgeObject" => BuiltinType::BridgeObject,
        _ => (width("Int").map(BuiltinType::Int).or_else(|| width("FPIEEE").map(BuiltinType::Float)))
            .expect("the library declares only builtin types that exist"),
    }
}
