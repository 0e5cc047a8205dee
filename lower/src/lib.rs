//! Silo's Swift front end and standard library.
//!
//! [`syntax`] parses, `check` resolves names and infers types, giving the [`typed`] tree, [`flow`] checks the paths
//! through each body, and [`emit`] turns the tree into ownership SSA.

mod check;
pub mod emit;
pub mod flow;
mod header;
mod library;
pub mod syntax;
pub mod typed;

use bumpalo::Bump;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, FileId, Module, SourceMap};

use crate::check::Checker;
pub use crate::header::lower_with_header;
use crate::typed::{Body, BodyId, Program};

/// Compiles the files of one program to a raw module. The library's files are added to `sources`.
pub fn lower(sources: &mut SourceMap, files: &[FileId]) -> Result<Module, Vec<Diagnostic>> {
    let (arena, mut library_arenas) = (Bump::new(), Vec::new());
    let user = syntax::parse(&arena, sources, files)?;
    let library = library::load(&mut library_arenas, sources, &library::imports(&user)?)?;
    let checker = Checker::new(&arena, sources, &library, &user)?;
    let outcome = check_bodies(&checker).and_then(|bodies| emit::emit(&checker, bodies));
    let reported = checker.take_reported();
    match outcome {
        Ok(module) if reported.is_empty() => Ok(module),
        outcome => {
            let faults = outcome.err().into_iter().flatten().chain(reported);
            let mut faults: Vec<_> = faults.map(|fault| checker.attribute(fault)).collect();
            faults.sort();
            faults.dedup();
            Err(faults)
        }
    }
}

/// The syntax trees of these files, as text.
pub fn dump_ast(sources: &SourceMap, files: &[FileId]) -> Result<String, Vec<Diagnostic>> {
    Ok(syntax::dump(&syntax::parse(&Bump::new(), sources, files)?))
}

/// Checks every body that the user wrote. Top-level code goes first, as it gives its variables their types.
fn check_bodies(checker: &Checker) -> Result<FxHashMap<BodyId, Body>, Vec<Diagnostic>> {
    let check = |&id: &BodyId| {
        let body = checker.body(id)?;
        checker.validate_body(&body);
        let faults = flow::check(checker, &body);
        if faults.is_empty() { Ok((id, body)) } else { Err(faults) }
    };
    let ids = checker.user_bodies();
    let mut outcomes = vec![check(&BodyId::Main)];
    outcomes.par_extend(ids.par_iter().filter(|&&id| id != BodyId::Main).map(check));
    checker.validate();
    let mut faults = checker.take_reported();
    let is_sound = faults.is_empty() && outcomes.iter().all(Result::is_ok);
    let bodies =
        outcomes.into_iter().filter_map(|outcome| outcome.map_err(|found| faults.extend(found)).ok()).collect();
    if is_sound { Ok(bodies) } else { Err(faults) }
}
