//! Every declaration of the program by name, before any type is resolved.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Diagnostic, FileId, OrderedMap, OrderedSet, Requirement, Span, Symbol, Type, sym};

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

/// What aliases name. One that is being expanded names nothing: resolving it is what reports the cycle.
type Expansions = FxHashMap<AliasId, Vec<Symbol>>;

/// Where a declaration stands.
#[derive(Clone, Copy)]
enum Home {
    File { is_top_level_code: bool },
    Context(ContextId),
    Block(Span),
}

pub fn has_attribute(attributes: &[ast::Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.name.as_str() == name)
}

pub fn is_static(decl: &ast::Decl) -> bool {
    decl.modifiers.intersects(Modifiers::STATIC | Modifiers::CLASS)
}

impl<'a> Index<'a> {
    /// Library files come first, so that their types keep their own names.
    pub fn add_files(&mut self, files: &[ast::File<'a>]) {
        for file in files {
            let is_top_level_code = self.top_level.is_some_and(|main| main.id == file.id);
            for statement in file.statements {
                if let ast::StmtKind::Decl(decl) = statement.kind {
                    self.add_declaration(decl, Home::File { is_top_level_code });
                }
            }
        }
        self.bind_extensions();
        let mut locals: Vec<_> = files.iter().flat_map(|file| file.local_types).collect();
        // Outer types go before those in their methods.
        locals.sort_by_key(|local| local.decl.span);
        locals.into_iter().for_each(|local| self.add_declaration(local.decl, Home::Block(local.scope)));
    }

    /// The innermost type whose braces hold `span`, unless it is generic: a local type cannot depend on parameters.
    fn plain_context_around(&self, span: Span) -> Option<ContextId> {
        let around = self.contexts.iter().filter(|(_, context)| context.decl.span.contains(span));
        let (innermost, _) = around.max_by_key(|(_, context)| context.decl.span.start)?;
        self.entry_of(innermost).param_names.is_empty().then_some(innermost)
    }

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

    /// The stored instance properties of a type.
    pub fn stored(&self, nominal: Symbol) -> impl Iterator<Item = StorageId> {
        self.types[&nominal].members.iter().filter_map(|&member| match member {
            Member::Storage(id) if self.storages[id].has_memory() && !is_static(self.storages[id].decl) => Some(id),
            _ => None,
        })
    }

    fn namespace(&mut self, home: Home, span: Span) -> &mut Namespace {
        match home {
            Home::Context(context) => &mut self.types[&self.contexts[context].nominal].names,
            _ if self.is_library(span) => &mut self.library,
            _ => &mut self.user,
        }
    }

    fn add_declaration(&mut self, decl: &'a ast::Decl<'a>, home: Home) {
        let context = if let Home::Context(context) = home { Some(context) } else { None };
        match decl.kind {
            DeclKind::Import(_) => {}
            DeclKind::Nominal(nominal) if matches!(home, Home::Block(_)) => {
                self.add_nominal(decl, nominal, home, self.plain_context_around(decl.span))
            }
            DeclKind::Nominal(nominal) => self.add_nominal(decl, nominal, home, context),
            DeclKind::Extension(extension) => self.pending_extensions.push((decl, extension)),
            DeclKind::Function(function) => {
                self.add_func(decl, FuncSource::Written(function), function.name.name, context);
            }
            DeclKind::Variable(variable) => self.add_variables(decl, variable.pattern, &mut Vec::new(), home),
            DeclKind::Subscript(_) => {
                self.add_storage(decl, ast::Ident { name: sym!("subscript"), span: decl.span }, Vec::new(), home);
            }
            DeclKind::TypeAlias(syntax) => {
                let is_local = matches!(home, Home::Block(_));
                let id = self.aliases.push(AliasEntry { syntax, context, is_local, resolved: Memo::default() });
                self.add_type_name(syntax.name, TypeName::Alias(id), home);
            }
            DeclKind::Case(case) => {
                let Some(context) = context else { return };
                let nominal = self.contexts[context].nominal;
                let entry = &mut self.types[&nominal];
                let index = entry.cases.len() as u32;
                entry.cases.push((decl, case));
                entry.names.values.entry(case.name.name).or_default().push(ValueName::Case { nominal, index });
            }
            DeclKind::AssociatedType(associated) => {
                let Some(context) = context else { return };
                self.types[&self.contexts[context].nominal].associated_types.push(associated);
                self.add_type_name(associated.name, TypeName::Associated, home);
            }
        }
    }

    fn add_type_name(&mut self, name: ast::Ident, meaning: TypeName, home: Home) {
        if let Home::Block(scope) = home {
            return self.local_types.entry(name.name).or_default().push((scope, meaning));
        }
        let in_extension = matches!(home, Home::Context(context) if self.contexts[context].is_extension());
        let meanings = self.namespace(home, name.span).types.entry(name.name).or_default();
        meanings.push(meaning);
        if meanings.len() > 1 && !in_extension {
            self.diagnostics.push(Diagnostic::error(name.span, format!("'{}' is declared twice", name.name)));
        }
    }

    fn add_nominal(
        &mut self,
        decl: &'a ast::Decl<'a>,
        syntax: &'a ast::Nominal<'a>,
        home: Home,
        parent: Option<ContextId>,
    ) {
        let outer = parent.map(|parent| (self.contexts[parent].nominal, self.entry_of(parent)));
        let simple = syntax.name.name;
        let module = match decl.span {
            span if self.is_library(span) => "Swift",
            span if self.header_file == Some(span.file) => silo_ir::Nominal::C_MODULE,
            _ => "main",
        };
        let reflected_name =
            format!("{}.{simple}", outer.map_or(module, |(_, outer)| outer.reflected_name.as_str())).into();
        let wanted = outer.map_or(simple, |(outer, _)| format!("{outer}.{simple}").into());
        let mut unused = std::iter::once(wanted).chain((1..).map(|serial| format!("{wanted}_{serial}").into()));
        let name = unused.find(|name| !self.types.contains_key(name)).expect("the names are endless");
        let param_names = match syntax.kind {
            NominalKind::Protocol => vec![sym!("Self")],
            _ => (outer.iter().flat_map(|(_, outer)| outer.param_names.iter().copied()))
                .chain(syntax.generics.parameters.iter().map(|param| param.name))
                .collect(),
        };
        let context = self.add_context(name, decl, syntax.inherited, syntax.generics.requirements);
        let (names, members, cases, associated_types, protocols, overridden) = Default::default();
        let (superclass, inherits_convenience, resolved, superclass_type, signature, witnesses) = Default::default();
        #[rustfmt::skip]
        self.types.insert(name, TypeEntry {
            syntax, decl, reflected_name, parent, contexts: vec![context], param_names, names, members, cases,
            associated_types, superclass, protocols, overridden, inherits_convenience, resolved, superclass_type,
            signature, witnesses,
        });
        self.add_type_name(syntax.name, TypeName::Nominal(name), home);
        for member in syntax.members {
            self.add_declaration(member, Home::Context(context));
        }
    }

    fn add_context(
        &mut self,
        nominal: Symbol,
        decl: &'a ast::Decl<'a>,
        inherited: &'a [ast::Type<'a>],
        requirements: &'a [ast::Requirement<'a>],
    ) -> ContextId {
        self.contexts.push(Context { nominal, decl, inherited, requirements, generics: Memo::default() })
    }

    /// An extension may extend a type that another extension declares, so this goes round until nothing changes.
    fn bind_extensions(&mut self) {
        loop {
            let pending = std::mem::take(&mut self.pending_extensions);
            let before = pending.len();
            for (decl, extension) in pending {
                match self.nominals_named(extension.extended, None)[..] {
                    [nominal] => self.add_extension(nominal, decl, extension),
                    _ => self.pending_extensions.push((decl, extension)),
                }
            }
            if self.pending_extensions.len() == before {
                break;
            }
        }
        for (_, extension) in std::mem::take(&mut self.pending_extensions) {
            self.diagnostics
                .push(Diagnostic::error(extension.extended.span, "cannot find a type of this name to extend"));
        }
    }

    pub fn add_extension(&mut self, nominal: Symbol, decl: &'a ast::Decl<'a>, extension: &'a ast::Extension<'a>) {
        let context = self.add_context(nominal, decl, extension.inherited, extension.requirements);
        self.types[&nominal].contexts.push(context);
        for member in extension.members {
            self.add_declaration(member, Home::Context(context));
        }
    }

    pub fn add_func(
        &mut self,
        decl: &'a ast::Decl<'a>,
        source: FuncSource<'a>,
        name: Symbol,
        context: Option<ContextId>,
    ) {
        let id = self.funcs.push(FuncEntry { decl, source, context, resolved: Memo::default() });
        self.add_member(name, Member::Func(id));
    }

    fn add_variables(&mut self, decl: &'a ast::Decl<'a>, pattern: &ast::Pattern, path: &mut Vec<u32>, home: Home) {
        match pattern.kind {
            ast::PatternKind::Binding { name, .. } => {
                self.add_storage(decl, ast::Ident { name, span: pattern.span }, path.clone(), home);
            }
            ast::PatternKind::Tuple(elements) => {
                for (position, element) in (0..).zip(elements) {
                    path.push(position);
                    self.add_variables(decl, element.pattern, path, home);
                    path.pop();
                }
            }
            _ => {}
        }
    }

    fn add_storage(&mut self, decl: &'a ast::Decl<'a>, name: ast::Ident, path: Vec<u32>, home: Home) {
        let context = if let Home::Context(context) = home { Some(context) } else { None };
        let is_top_level = matches!(home, Home::File { is_top_level_code: true });
        let (inferred_type, resolved) = Default::default();
        let id = self.storages.push(StorageEntry { decl, name, context, path, is_top_level, inferred_type, resolved });
        self.add_member(name.name, Member::Storage(id));
    }

    fn add_member(&mut self, name: Symbol, member: Member) {
        let (decl, context) = self.declaration_of(member);
        let home = context.map_or(Home::File { is_top_level_code: false }, Home::Context);
        self.namespace(home, decl.span).values.entry(name).or_default().push(ValueName::Member(member));
        if let Some(context) = context.map(|id| &self.contexts[id]).filter(|context| !context.is_extension()) {
            self.types[&context.nominal].members.push(member);
        }
    }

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
        self.global_namespaces(name.name, name.span).find_map(|names| names.types_named(name.name).first().copied())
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
            Some(TypeName::Alias(id)) if seen.len() < super::limits::MAX_DEPTH => {
                seen.insert(id, Vec::new());
                let named = self.nominals_within(self.aliases[id].syntax.ty, self.aliases[id].context, seen);
                seen.insert(id, named.clone());
                named
            }
            _ => Vec::new(),
        }
    }
}
