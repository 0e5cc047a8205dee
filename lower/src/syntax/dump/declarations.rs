//! Declarations and types.

use super::{Dump, Tree, list, lowercase, word};
use crate::syntax::ast::{
    Accessor, Attribute, Convention, Decl, DeclKind, FunctionKind, Generics, Ident, Modifiers, Parameter, Passing,
    Requirement, RequirementKind, Throws, TupleTypeElement, Type, TypeKind,
};

impl Tree {
    pub(super) fn marks(self, attributes: &[Attribute<'_>], modifiers: Modifiers) -> Self {
        self.with_all(attributes).words(modifiers.iter_names().map(|(name, _)| name.to_lowercase()))
    }

    fn generics(self, generics: Generics<'_>) -> Self {
        self.group("generic", generics.parameters).group("where", generics.requirements)
    }
}

impl Dump for Ident {
    fn tree(&self) -> Tree {
        word(self.name)
    }
}

impl Dump for Attribute<'_> {
    fn tree(&self) -> Tree {
        word(format_args!("@{}", self.name)).words(self.arguments)
    }
}

impl Dump for Decl<'_> {
    fn tree(&self) -> Tree {
        let start = |head: &str| list(head).marks(self.attributes, self.modifiers);
        match self.kind {
            DeclKind::Import(module) => start("import").with(&module),
            DeclKind::Variable(variable) => start(if variable.mutable { "var" } else { "let" })
                .with(variable.pattern)
                .group(":", variable.ty)
                .with_all(variable.value)
                .lines(variable.accessors),
            DeclKind::Function(function) => start("func")
                .with(&function.name)
                .flag("failable", function.kind == FunctionKind::Init { failable: true })
                .generics(function.generics)
                .with_all(function.parameters)
                .flag(&lowercase(function.throws), function.throws != Throws::No)
                .group("->", function.result)
                .with_all(&function.body),
            DeclKind::Subscript(subscript) => start("subscript")
                .generics(subscript.generics)
                .with_all(subscript.parameters)
                .group("->", [subscript.result])
                .lines(subscript.accessors),
            DeclKind::Nominal(nominal) => start(&lowercase(nominal.kind))
                .with(&nominal.name)
                .generics(nominal.generics)
                .group(":", nominal.inherited)
                .lines(nominal.members),
            DeclKind::Extension(extension) => start("extension")
                .with(extension.extended)
                .group(":", extension.inherited)
                .group("where", extension.requirements)
                .lines(extension.members),
            DeclKind::Case(case) => start("case").with(&case.name).with_all(case.payload).with_all(case.raw_value),
            DeclKind::TypeAlias(alias) => start("typealias").with(&alias.name).generics(alias.generics).with(alias.ty),
            DeclKind::AssociatedType(associated) => start("associatedtype")
                .with(&associated.name)
                .group(":", associated.inherited)
                .with_all(associated.default)
                .group("where", associated.requirements),
        }
    }
}

impl Dump for Accessor<'_> {
    fn tree(&self) -> Tree {
        let marked = list(lowercase(self.kind)).marks(self.attributes, self.modifiers);
        marked.with_all(&self.parameter).flag("throws", self.throws).with_all(&self.body)
    }
}

impl Dump for Parameter<'_> {
    fn tree(&self) -> Tree {
        list("param")
            .words(self.label.map(|label| format!("{label}:")))
            .with(&self.name)
            .flag(&lowercase(self.passing), self.passing != Passing::Default)
            .flag("@escaping", self.escaping)
            .flag("@autoclosure", self.autoclosure)
            .with_all(self.ty)
            .flag("...", self.variadic)
            .group("=", self.default)
    }
}

impl Dump for Requirement<'_> {
    fn tree(&self) -> Tree {
        list(if self.kind == RequirementKind::Conforms { ":" } else { "==" }).with_all([self.subject, self.constraint])
    }
}

impl Dump for TupleTypeElement<'_> {
    fn tree(&self) -> Tree {
        self.ty.tree().labelled(self.label)
    }
}

impl Dump for Type<'_> {
    fn tree(&self) -> Tree {
        match self.kind {
            TypeKind::Named { base, name, arguments } => {
                let name = name.tree().with_all(arguments);
                if let Some(base) = base { list(".").with(base).push(name) } else { name }
            }
            TypeKind::Tuple(elements) => list("tuple").with_all(elements),
            TypeKind::Function(function) => list("function")
                .flag(&lowercase(function.convention), function.convention != Convention::Swift)
                .with_all(function.parameters)
                .flag("throws", function.throws)
                .group("->", [function.result]),
            TypeKind::Array(element) => list("array").with(element),
            TypeKind::Dictionary(key, value) => list("dictionary").with_all([key, value]),
            TypeKind::Optional(wrapped) => list("optional").with(wrapped),
            TypeKind::ImplicitlyUnwrapped(wrapped) => list("unwrapped").with(wrapped),
            TypeKind::Metatype(instance) => list("metatype").with(instance),
            TypeKind::Composition(members) => list("&").with_all(members),
            TypeKind::Opaque(constraint) => list("some").with(constraint),
            TypeKind::Existential(constraint) => list("any").with(constraint),
            TypeKind::Placeholder => word("_"),
        }
    }
}
