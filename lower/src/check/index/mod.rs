//! Every declaration of the program by name, before any type is resolved.

mod filing;
mod names;

use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Diagnostic, FileId, OrderedMap, Requirement, Span, Symbol, Type};

use super::generics::Generics;
use super::memo::Memo;
use crate::syntax::ast::{self, DeclKind, Modifiers, NominalKind};
use crate::typed::{Func, FuncId, Member, Nominal, Storage, StorageId};

/// The braces of a type declaration or of an extension.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ContextId(u32);
entity_impl!(ContextId, "context");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AliasId(u32);
entity_impl!(AliasId, "alias");

pub struct Context<'a> {
    pub nominal: Symbol,
    pub decl: &'a ast::Decl<'a>,
    pub inherited: &'a [ast::Type<'a>],
    pub requirements: &'a [ast::Requirement<'a>],
    pub generics: Memo<Arc<Generics>>,
}

impl Context<'_> {
    pub fn is_extension(&self) -> bool {
        matches!(self.decl.kind, DeclKind::Extension(_))
    }
}

/// What a name means in a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    Nominal(Symbol),
    Alias(AliasId),
    Associated,
}

/// What a name means in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueName {
    Member(Member),
    Case { nominal: Symbol, index: u32 },
}

#[derive(Default)]
pub struct Namespace {
    pub types: FxHashMap<Symbol, Vec<TypeName>>,
    pub values: FxHashMap<Symbol, Vec<ValueName>>,
}

impl Namespace {
    pub fn values_named(&self, name: Symbol) -> &[ValueName] {
        self.values.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn types_named(&self, name: Symbol) -> &[TypeName] {
        self.types.get(&name).map_or(&[], Vec::as_slice)
    }
}

pub struct TypeEntry<'a> {
    pub syntax: &'a ast::Nominal<'a>,
    pub decl: &'a ast::Decl<'a>,
    pub reflected_name: Symbol,
    /// The context that it is nested in.
    pub parent: Option<ContextId>,
    /// Its own braces, and then its extensions.
    pub contexts: Vec<ContextId>,
    pub param_names: Vec<Symbol>,
    pub names: Namespace,
    /// The functions and storage within its own braces.
    pub members: Vec<Member>,
    pub cases: Vec<(&'a ast::Decl<'a>, &'a ast::EnumCase<'a>)>,
    pub associated_types: Vec<&'a ast::AssociatedType<'a>>,
    pub superclass: Option<Symbol>,
    /// Each protocol that it conforms to or inherits, however indirectly, with the context that says so.
    pub protocols: OrderedMap<Symbol, ContextId>,
    /// The names of the members that a subclass overrides.
    pub overridden: FxHashSet<Symbol>,
    pub inherits_convenience: bool,
    pub resolved: Memo<Nominal>,
    pub superclass_type: Memo<Option<Type>>,
    /// What a protocol requires of `Self` and its associated types.
    pub signature: Memo<Vec<Requirement>>,
    /// The witness of each associated type that its protocols declare.
    pub witnesses: FxHashMap<Symbol, Memo<Option<Type>>>,
}

impl TypeEntry<'_> {
    pub fn kind(&self) -> NominalKind {
        self.syntax.kind
    }

    pub fn context(&self) -> ContextId {
        self.contexts[0]
    }
}

#[derive(Clone, Copy)]
pub enum FuncSource<'a> {
    Written(&'a ast::Function<'a>),
    Memberwise,
    /// `init()`, which leaves every property at its initial value.
    Default,
    Inherited(FuncId),
}

pub struct FuncEntry<'a> {
    /// For an implicit initialiser, that of its type.
    pub decl: &'a ast::Decl<'a>,
    pub source: FuncSource<'a>,
    pub context: Option<ContextId>,
    pub resolved: Memo<(Func, Arc<Generics>)>,
}

pub struct StorageEntry<'a> {
    pub decl: &'a ast::Decl<'a>,
    pub name: ast::Ident,
    pub context: Option<ContextId>,
    /// The tuple elements that lead from the declaration's pattern to this name.
    pub path: Vec<u32>,
    pub is_top_level: bool,
    pub inferred_type: Memo<Type>,
    pub resolved: Memo<(Storage, Arc<Generics>)>,
}

impl<'a> StorageEntry<'a> {
    pub fn variable(&self) -> Option<&'a ast::Variable<'a>> {
        if let DeclKind::Variable(variable) = self.decl.kind { Some(variable) } else { None }
    }

    pub fn accessors(&self) -> &'a [ast::Accessor<'a>] {
        match self.decl.kind {
            DeclKind::Variable(variable) => variable.accessors,
            DeclKind::Subscript(subscript) => subscript.accessors,
            _ => &[],
        }
    }

    pub fn accessor(&self, kind: ast::AccessorKind) -> Option<&'a ast::Accessor<'a>> {
        self.accessors().iter().find(|accessor| accessor.kind == kind)
    }

    pub fn has_memory(&self) -> bool {
        let is_override = self.decl.modifiers.contains(Modifiers::OVERRIDE);
        self.variable().is_some() && !is_override && self.accessor(ast::AccessorKind::Get).is_none()
    }

    /// Whether a struct's memberwise initialiser takes this stored property.
    pub fn is_memberwise(&self) -> bool {
        self.variable().is_some_and(|variable| variable.mutable || variable.value.is_none())
            && !self.decl.modifiers.contains(Modifiers::LAZY | Modifiers::PRIVATE)
    }

    /// A written value, or the `nil` that an optional `var` starts with.
    pub fn has_initial(&self) -> bool {
        let is_optional =
            |ty: &ast::Type| matches!(ty.kind, ast::TypeKind::Optional(_) | ast::TypeKind::ImplicitlyUnwrapped(_));
        let starts_nil = |variable: &ast::Variable| variable.mutable && variable.ty.is_some_and(is_optional);
        self.has_memory() && self.variable().is_some_and(|variable| variable.value.is_some() || starts_nil(variable))
    }
}

pub struct AliasEntry<'a> {
    pub syntax: &'a ast::TypeAlias<'a>,
    pub context: Option<ContextId>,
    /// Declared in a function, whose generic parameters it may use.
    pub is_local: bool,
    pub resolved: Memo<Type>,
}

#[derive(Default)]
pub struct Index<'a> {
    pub types: OrderedMap<Symbol, TypeEntry<'a>>,
    pub contexts: PrimaryMap<ContextId, Context<'a>>,
    pub funcs: PrimaryMap<FuncId, FuncEntry<'a>>,
    pub storages: PrimaryMap<StorageId, StorageEntry<'a>>,
    pub aliases: PrimaryMap<AliasId, AliasEntry<'a>>,
    pub user: Namespace,
    pub library: Namespace,
    /// Each with the block that it is visible in.
    pub local_types: FxHashMap<Symbol, Vec<(Span, TypeName)>>,
    pub user_files: Vec<FileId>,
    /// In order, the files that see the library's names only. Derived code is in neither list.
    pub library_files: Vec<FileId>,
    /// The user file that a C header was translated into.
    pub header_file: Option<FileId>,
    /// The statements of the file that has top-level code.
    pub top_level: Option<ast::File<'a>>,
    pub diagnostics: Vec<Diagnostic>,
    pending_extensions: Vec<(&'a ast::Decl<'a>, &'a ast::Extension<'a>)>,
}

pub fn has_attribute(attributes: &[ast::Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.name.as_str() == name)
}

pub fn is_static(decl: &ast::Decl) -> bool {
    decl.modifiers.intersects(Modifiers::STATIC | Modifiers::CLASS)
}

impl<'a> Index<'a> {
    pub fn is_library(&self, span: Span) -> bool {
        self.library_files.binary_search(&span.file).is_ok()
    }

    pub fn is_user(&self, span: Span) -> bool {
        self.user_files.contains(&span.file)
    }

    pub fn entry_of(&self, context: ContextId) -> &TypeEntry<'a> {
        &self.types[&self.contexts[context].nominal]
    }

    pub fn declaration_of(&self, member: Member) -> (&'a ast::Decl<'a>, Option<ContextId>) {
        match member {
            Member::Func(id) => (self.funcs[id].decl, self.funcs[id].context),
            Member::Storage(id) => (self.storages[id].decl, self.storages[id].context),
        }
    }

    /// A context, and then those that its type is nested in.
    pub fn enclosing(&self, context: Option<ContextId>) -> impl Iterator<Item = ContextId> {
        std::iter::successors(context, |&context| self.entry_of(context).parent)
    }

    /// A class, and then its superclasses.
    pub fn lineage(&self, nominal: Symbol) -> impl Iterator<Item = Symbol> {
        std::iter::successors(Some(nominal), |name| self.types[name].superclass)
    }

    /// The variables of one declaration, which were filed one after the other.
    pub fn declared_together(&self, id: StorageId) -> Vec<StorageId> {
        let is_sibling = |other: &StorageId| std::ptr::eq(self.storages[*other].decl, self.storages[id].decl);
        let first = (0..id.index()).rev().map(StorageId::new).take_while(is_sibling).last().unwrap_or(id);
        (first.index()..self.storages.len()).map(StorageId::new).take_while(is_sibling).collect()
    }

    /// The stored instance properties of a type.
    pub fn stored(&self, nominal: Symbol) -> impl Iterator<Item = StorageId> {
        self.types[&nominal].members.iter().filter_map(|&member| match member {
            Member::Storage(id) if self.storages[id].has_memory() && !is_static(self.storages[id].decl) => Some(id),
            _ => None,
        })
    }
}
