//! Name lookup and type inference: from the syntax tree to the [typed tree](crate::typed).
//!
//! [`index`] files every declaration by name. Everything else is worked out when it is first asked for, so the library
//! costs only what a program reaches: [`declare`] resolves declarations, and [`infer`] walks a body and hands each
//! statement's constraints to [`solve`].

mod access;
mod declare;
mod faults;
mod generics;
mod index;
mod infer;
mod limits;
mod lookup;
mod memo;
mod outside;
mod program;
mod solve;
mod special;
mod validate;

use std::sync::{Arc, Mutex};

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use silo_ir::{Diagnostic, FileId, SourceMap, Span, Symbol, Type};

use self::faults::{Checked, Fault};
use self::generics::Generics;
use self::index::{Index, ValueName, has_attribute};
pub use self::lookup::is_operator;
use self::memo::Cache;
use crate::syntax::{self, ast};
use crate::typed::{BodyId, Member, Witness};

pub struct Checker<'a> {
    index: Index<'a>,
    sources: &'a SourceMap,
    no_generics: Arc<Generics>,
    /// The type that is marked `@main`.
    entry_type: Option<Symbol>,
    /// The operators that the program gives meanings of its own.
    user_operators: FxHashSet<Symbol>,
    /// Each file of derived code, with the name of the type that it was derived for.
    derived_files: Vec<(FileId, Span)>,
    /// Faults in declarations, which belong to no one body.
    reported: Mutex<Vec<Diagnostic>>,
    known: Known,
}

/// Answers that are worth keeping.
#[derive(Default)]
struct Known {
    /// By nominal type and name.
    members: Cache<(Symbol, Symbol), Arc<[ValueName]>>,
    witnesses: Cache<(Symbol, Member), Result<Witness, Diagnostic>>,
    specialisations: Cache<solve::Comparison, bool>,
    precedents: Cache<solve::Question, solve::Precedent>,
    /// The body that decides what each `some` type stands for, with the type as that body sees it.
    opaque_owners: Cache<Symbol, (BodyId, Type)>,
    revealed: Cache<Symbol, Type>,
    value_sizes: Cache<Type, u32>,
    default_types: Cache<(Member, u32), Arc<memo::Memo<Option<Type>>>>,
}

impl<'a> Checker<'a> {
    /// Adds the source of derived conformances to `sources`.
    pub fn new(
        arena: &'a Bump,
        sources: &'a mut SourceMap,
        library: &[ast::File<'a>],
        user: &[ast::File<'a>],
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut index = Index::default();
        let is_header = |&file: &_| sources.file(file).name.as_str().starts_with(crate::header::FILE_PREFIX);
        index.header_file = user.iter().map(|file| file.id).find(is_header);
        index.library_files = library.iter().map(|file| file.id).collect();
        index.user_files = user.iter().map(|file| file.id).collect();
        index.top_level = top_level_file(user, sources)?;
        index.add_files(library);
        index.add_files(user);
        index.link_superclasses().map_err(|fault| vec![fault])?;
        index.link_protocols();
        let derived_files = add_derived_code(&mut index, arena, sources)?;
        index.link_protocols();
        index.add_implicit_initialisers();
        if !index.diagnostics.is_empty() {
            index.diagnostics.sort();
            index.diagnostics.dedup();
            return Err(index.diagnostics);
        }
        let entry_type = index.types.iter().find(|(_, entry)| has_attribute(entry.decl.attributes, "main"));
        let entry_type = entry_type.map(|(&name, _)| name);
        let user_functions = index.funcs.keys().filter(|&id| index.is_user(index.funcs[id].decl.span));
        let user_names = user_functions.filter_map(|id| Some(index.written(id)?.name.name));
        let user_operators = user_names.filter(|&name| lookup::is_operator(name)).collect();
        let (no_generics, reported, known) = Default::default();
        Ok(Self { index, sources, no_generics, entry_type, user_operators, derived_files, reported, known })
    }
}

/// The file whose statements run: the only file, `main.swift`, or the one that has any. With `@main` there is none.
fn top_level_file<'a>(files: &[ast::File<'a>], sources: &SourceMap) -> Result<Option<ast::File<'a>>, Vec<Diagnostic>> {
    let code_in = |file: &ast::File| {
        file.statements.iter().find(|statement| !matches!(statement.kind, ast::StmtKind::Decl(_))).map(|code| code.span)
    };
    let has_entry_type = files
        .iter()
        .flat_map(|file| file.statements)
        .any(|statement| matches!(statement.kind, ast::StmtKind::Decl(decl) if has_attribute(decl.attributes, "main")));
    let is_main = |file: &&ast::File| std::path::Path::new(sources.file(file.id).name.as_str()).ends_with("main.swift");
    let main = (files.iter().find(is_main).or_else(|| files.iter().find(|file| code_in(file).is_some())))
        .or(files.first().filter(|_| files.len() == 1))
        .filter(|_| !has_entry_type);
    let others = files.iter().filter(|file| main.is_none_or(|main| main.id != file.id));
    let message = match has_entry_type {
        true => "a program with a '@main' type cannot have top-level code",
        false => "only one file of a program can have top-level code",
    };
    let strays: Vec<_> = others.filter_map(code_in).map(|span| Diagnostic::error(span, message)).collect();
    if strays.is_empty() { Ok(main.copied()) } else { Err(strays) }
}

fn add_derived_code<'a>(
    index: &mut Index<'a>,
    arena: &'a Bump,
    sources: &mut SourceMap,
) -> Result<Vec<(FileId, Span)>, Vec<Diagnostic>> {
    let derived = declare::derive_conformances(index, sources);
    let files: Vec<_> = derived
        .iter()
        .map(|each| sources.add(&format!("{}Derived.swift", silo_ir::Location::LIBRARY_PREFIX), each.text.clone()))
        .collect();
    for (file, each) in syntax::parse(arena, sources, &files)?.iter().zip(&derived) {
        for statement in file.statements {
            if let ast::StmtKind::Decl(decl @ &ast::Decl { kind: ast::DeclKind::Extension(extension), .. }) =
                statement.kind
            {
                index.add_extension(each.nominal, decl, extension);
            }
        }
    }
    Ok(files.into_iter().zip(derived.iter().map(|each| index.types[&each.nominal].syntax.name.span)).collect())
}
