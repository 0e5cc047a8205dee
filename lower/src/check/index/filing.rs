//! Files the declarations of parsed files.

use silo_ir::{Diagnostic, Span, Symbol, sym};

use super::{
    AliasEntry, Context, ContextId, FuncEntry, FuncSource, Index, Namespace, StorageEntry, TypeEntry, TypeName,
    ValueName,
};
use crate::check::memo::Memo;
use crate::syntax::ast::{self, DeclKind, NominalKind};
use crate::typed::Member;

/// Where a declaration stands.
#[derive(Clone, Copy)]
enum Home {
    File { is_top_level_code: bool },
    Context(ContextId),
    Block(Span),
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
        let rivals = meanings.clone();
        meanings.push(meaning);
        if !in_extension && rivals.into_iter().any(|rival| !self.is_private_elsewhere(rival, name.span)) {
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
}
