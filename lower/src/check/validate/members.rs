//! What a function, variable or subscript may say of itself, given where it stands.

use silo_ir::{Requirement, Strength, Type};

use super::{first_broken, is_invalid};
use crate::check::declare::strength;
use crate::check::generics::Generics;
use crate::check::index::{ContextId, FuncSource, StorageEntry, is_static};
use crate::check::lookup::is_operator;
use crate::check::{Checker, special};
use crate::syntax::ast::{self, AccessorKind, DeclKind, FunctionKind, Modifiers, NominalKind};
use crate::typed::{Header, Member, Param};

const ACCESS: Modifiers =
    Modifiers::PRIVATE.union(Modifiers::FILEPRIVATE).union(Modifiers::INTERNAL).union(Modifiers::PUBLIC);

/// Where a member stands.
#[derive(Clone, Copy)]
struct Home {
    owner: Option<NominalKind>,
    is_extension: bool,
}

impl Home {
    fn is_class(self) -> bool {
        self.owner == Some(NominalKind::Class)
    }

    fn holds_requirements(self) -> bool {
        self.owner == Some(NominalKind::Protocol) && !self.is_extension
    }
}

impl Checker<'_> {
    fn home(&self, context: Option<ContextId>) -> Home {
        Home {
            owner: context.map(|context| self.index.entry_of(context).kind()),
            is_extension: context.is_some_and(|context| self.index.contexts[context].is_extension()),
        }
    }

    pub(super) fn validate_member(&self, member: Member) {
        let (decl, context) = self.index.declaration_of(member);
        let home = self.home(context);
        let Some((header, generics)) = self.header(member) else { return };
        let (fault, parameters) = match (member, decl.kind) {
            (Member::Func(id), _) => {
                let FuncSource::Written(function) = self.index.funcs[id].source else { return };

                (function_fault(decl, function, header, home), function.parameters)
            }
            (Member::Storage(id), DeclKind::Subscript(subscript)) => {
                (accessor_fault(&self.index.storages[id], home), subscript.parameters)
            }
            (Member::Storage(id), _) => {
                let entry = &self.index.storages[id];
                let misused_strength = || self.strength_fault(strength(decl.modifiers)?, header.result, generics);
                (
                    accessor_fault(entry, home)
                        .or_else(|| variable_fault(entry, header, home))
                        .or_else(misused_strength),
                    &[][..],
                )
            }
        };
        if let Some(fault) = modifier_fault(decl, home).or(fault) {
            self.refuse(header.span, format!("'{}' {fault}", header.name));
        }
        self.validate_parameters(parameters, &header.params, home);
        for (written, param) in parameters.iter().zip(&header.params) {
            self.validate_type(generics, param.ty, written.span);
        }
        self.validate_type(generics, header.result, header.span);
    }

    /// A variable in a body, or a nested function with these parameters.
    pub fn validate_local_declaration(&self, decl: &ast::Decl, params: &[Param]) {
        let home = Home { owner: None, is_extension: false };
        let has_access = decl.modifiers.intersects(ACCESS);
        if let Some(fault) = modifier_fault(decl, home).or(has_access.then_some("cannot have an access level")) {
            self.refuse(decl.span, format!("a local declaration {fault}"));
        }
        if let DeclKind::Function(function) = decl.kind {
            self.validate_parameters(function.parameters, params, home);
        }
    }

    fn validate_parameters(&self, parameters: &[ast::Parameter], params: &[Param], home: Home) {
        let mut follows_variadic = false;
        for (written, param) in parameters.iter().zip(params) {
            let is_function = param.ty.as_function().is_some() || is_invalid(param.ty);
            if let Some(fault) =
                parameter_fault(written, is_function, std::mem::replace(&mut follows_variadic, written.variadic), home)
            {
                self.refuse(written.span, format!("parameter '{}' {fault}", written.name.name));
            }
        }
        self.validate_distinct(parameters.iter().map(|parameter| parameter.name));
    }

    pub(super) fn strength_fault(&self, strength: Strength, ty: Type, generics: &Generics) -> Option<&'static str> {
        let is_reference = self.is_reference(generics, ty.wrapped().unwrap_or(ty)) || is_invalid(ty);
        first_broken(&[
            (!is_reference, "cannot be 'weak' or 'unowned': its type is not a class or a class-bound protocol"),
            (
                strength == Strength::Weak && ty.wrapped().is_none() && !is_invalid(ty),
                "is 'weak', so its type must be optional",
            ),
        ])
    }
}

fn modifier_fault(decl: &ast::Decl<'_>, home: Home) -> Option<&'static str> {
    let has = |modifiers| decl.modifiers.intersects(modifiers);
    let kind = if let DeclKind::Function(function) = decl.kind { Some(function.kind) } else { None };
    let is_initialiser = matches!(kind, Some(FunctionKind::Init { .. }));
    let is_instance_method = kind == Some(FunctionKind::Func) && home.owner.is_some() && !is_static(decl);
    first_broken(&[
        (has(Modifiers::STATIC) && (home.owner.is_none() || is_initialiser), "cannot be 'static' here"),
        (has(Modifiers::CLASS) && !home.is_class(), "cannot be a 'class' member outside a class; write 'static'"),
        (has(Modifiers::FINAL) && !home.is_class(), "cannot be 'final' outside a class"),
        (has(Modifiers::OVERRIDE) && !home.is_class(), "cannot be an 'override' outside a class"),
        (has(Modifiers::MUTATING) && home.is_class(), "cannot be 'mutating' in a class"),
        (has(Modifiers::MUTATING) && !is_instance_method, "cannot be 'mutating': it is not an instance method"),
        (
            has(Modifiers::CONVENIENCE | Modifiers::REQUIRED) && !(is_initialiser && home.is_class()),
            "cannot be 'convenience' or 'required': it is not an initializer of a class",
        ),
        (
            has(Modifiers::LAZY | Modifiers::WEAK | Modifiers::UNOWNED) && !matches!(decl.kind, DeclKind::Variable(_)),
            "has a modifier that only a variable can have",
        ),
        (has(Modifiers::INDIRECT), "cannot be 'indirect': it is not an enum or a case"),
        (has(ACCESS) && home.holds_requirements(), "is a requirement, so it cannot have an access level"),
        ((decl.modifiers & ACCESS).bits().count_ones() > 1, "has more than one access level"),
    ])
}

fn function_fault(
    decl: &ast::Decl<'_>,
    function: &ast::Function<'_>,
    header: &Header,
    home: Home,
) -> Option<&'static str> {
    let has = |modifiers| decl.modifiers.intersects(modifiers);
    let is_external =
        decl.attributes.iter().any(|attribute| matches!(attribute.name.as_str(), "_extern" | "_silgen_name"));
    let is_operator = is_operator(function.name.name);
    let is_unary = has(Modifiers::PREFIX | Modifiers::POSTFIX);
    let takes_thrower = header.params.iter().any(|param| {
        special::any_part(param.ty, &mut |part| part.as_function().is_some_and(|function| function.error.is_some()))
            || is_invalid(param.ty)
    });
    let is_designated =
        matches!(function.kind, FunctionKind::Init { .. }) && home.is_class() && !has(Modifiers::CONVENIENCE);
    first_broken(&[
        (function.body.is_some() && home.holds_requirements(), "is a requirement, so it cannot have a body"),
        (function.body.is_none() && !home.holds_requirements() && !is_external, "needs a body"),
        (is_operator && home.owner.is_some() && !is_static(decl), "is an operator, so in a type it must be 'static'"),
        (is_unary && !is_operator, "cannot be 'prefix' or 'postfix': it is not an operator"),
        (
            is_operator && function.parameters.len() != if is_unary { 1 } else { 2 },
            "must take two parameters, or one if it is marked 'prefix' or 'postfix'",
        ),
        (
            function.throws == ast::Throws::Rethrows && !takes_thrower,
            "is 'rethrows', so it must take a throwing function",
        ),
        (is_designated && home.is_extension, "in an extension of a class must be 'convenience'"),
    ])
}

fn parameter_fault(
    parameter: &ast::Parameter<'_>,
    is_function: bool,
    follows_variadic: bool,
    home: Home,
) -> Option<&'static str> {
    let is_inout = parameter.passing == ast::Passing::Inout;
    let has_default = parameter.default.is_some();
    first_broken(&[
        (
            (parameter.escaping || parameter.autoclosure) && !is_function,
            "is '@escaping' or '@autoclosure', so it must be a function",
        ),
        (is_inout && parameter.variadic, "cannot be both 'inout' and variadic"),
        (has_default && (is_inout || parameter.variadic), "cannot have a default: it is 'inout' or variadic"),
        (follows_variadic && parameter.label.is_none(), "follows a variadic parameter, so it needs a label"),
        (has_default && home.holds_requirements(), "cannot have a default in a requirement"),
    ])
}

fn accessor_fault(entry: &StorageEntry<'_>, home: Home) -> Option<&'static str> {
    let has = |kind| entry.accessor(kind).is_some();
    let accessors = entry.accessors();
    let is_observed = has(AccessorKind::WillSet) || has(AccessorKind::DidSet);
    let needs_getter = has(AccessorKind::Set) || has(AccessorKind::Modify) || entry.variable().is_none();
    let is_requirement = home.holds_requirements();
    first_broken(&[
        (
            is_requirement && (!has(AccessorKind::Get) || accessors.iter().any(|accessor| accessor.body.is_some())),
            "is a requirement, so it must say just '{ get }' or '{ get set }'",
        ),
        (!is_requirement && accessors.iter().any(|accessor| accessor.body.is_none()), "needs a body for each accessor"),
        (needs_getter && !has(AccessorKind::Get), "needs a getter"),
        (
            accessors.len() > 1 && accessors.iter().any(|accessor| accessor.throws),
            "cannot have both a throwing getter and a setter",
        ),
        (is_observed && has(AccessorKind::Get), "cannot have both a getter and observers"),
        (
            home.is_class() && accessors.iter().any(|accessor| accessor.modifiers.contains(Modifiers::MUTATING)),
            "cannot have a 'mutating' accessor in a class",
        ),
    ])
}

fn variable_fault(entry: &StorageEntry<'_>, header: &Header, home: Home) -> Option<&'static str> {
    let variable = entry.variable()?;
    let has = |modifiers| entry.decl.modifiers.intersects(modifiers);
    let is_computed = entry.accessor(AccessorKind::Get).is_some();
    let is_field = entry.has_memory() && home.owner.is_some() && !is_static(entry.decl);
    let is_global = entry.has_memory() && !is_field && !entry.is_top_level;
    first_broken(&[
        (!variable.mutable && !variable.accessors.is_empty(), "has accessors, so it must be a 'var'"),
        (!entry.path.is_empty() && !variable.accessors.is_empty(), "cannot have accessors in a tuple pattern"),
        (is_computed && variable.value.is_some(), "is computed, so it cannot have an initial value"),
        (is_field && home.is_extension, "cannot be a stored property in an extension"),
        (is_field && home.owner == Some(NominalKind::Enum), "cannot be a stored property in an enum"),
        (is_global && has(Modifiers::CLASS), "cannot be a stored 'class' property; write 'static'"),
        (
            is_global && home.owner.is_some() && has_free_parameters(header),
            "cannot be a static stored property in a generic type or a protocol",
        ),
        (is_global && !entry.has_initial(), "needs an initial value"),
        (
            has(Modifiers::LAZY) && !(variable.mutable && variable.value.is_some()),
            "is 'lazy', so it must be a 'var' with an initial value",
        ),
        (has(Modifiers::WEAK) && !variable.mutable, "is 'weak', so it must be a 'var'"),
        (has(Modifiers::LAZY) && is_static(entry.decl), "is static, so it is lazy already"),
        (
            has(Modifiers::OVERRIDE) && (variable.accessors.is_empty() || variable.value.is_some()),
            "is a stored property, so it cannot override",
        ),
    ])
}

/// Whether the member belongs to many types.
fn has_free_parameters(header: &Header) -> bool {
    let is_fixed = |index| {
        let fixes = |each: &Requirement| matches!(*each, Requirement::Same(left, _) if left == Type::param(index));
        header.generics.requirements.iter().any(fixes)
    };
    header.owner.is_some_and(|owner| !(0..owner.generic_count).all(is_fixed))
}
