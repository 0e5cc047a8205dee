//! The standard library's source, which is part of the compiler.

use bumpalo::Bump;
use silo_ir::{Diagnostic, FileId, Location, SourceMap};

use crate::syntax::{self, ast};

/// Each file's name without its extension, and its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// The modules that a program can import, each with the files that only it brings in.
const MODULES: &[(&str, &[&str])] =
    &[("Foundation", &["Foundation", "Glibc"]), ("Glibc", &["Glibc"]), ("Swift", &[]), ("Builtin", &[])];

/// Parses the files that a program with these imports sees.
pub fn load<'a>(
    arenas: &'a mut Vec<Bump>,
    sources: &mut SourceMap,
    imports: &[&str],
) -> Result<Vec<ast::File<'a>>, Vec<Diagnostic>> {
    let is_seen = |name: &str| {
        let mut owners = MODULES.iter().filter(|(_, files)| files.contains(&name)).peekable();
        owners.peek().is_none() || owners.any(|(module, _)| imports.contains(module))
    };
    let seen = FILES.iter().filter(|(name, _)| is_seen(name));
    let files: Vec<FileId> =
        seen.map(|&(name, text)| sources.add(&format!("{}{name}.swift", Location::LIBRARY_PREFIX), text)).collect();
    syntax::parse_in_parallel(arenas, sources, &files)
}

/// The modules that a program imports.
pub fn imports(files: &[ast::File]) -> Result<Vec<&'static str>, Vec<Diagnostic>> {
    let imported = files.iter().flat_map(|file| file.statements).filter_map(|statement| match statement.kind {
        ast::StmtKind::Decl(&ast::Decl { kind: ast::DeclKind::Import(module), .. }) => Some(module),
        _ => None,
    });
    let find = |name: ast::Ident| {
        let known = MODULES.iter().map(|&(module, _)| module).find(|&module| module == name.name.as_str());
        known.ok_or_else(|| vec![Diagnostic::unsupported(name.span, format!("the module '{}'", name.name))])
    };
    imported.map(find).collect()
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::check::Checker;
    use crate::flow;
    use crate::typed::Program;

    /// A compilation checks only the bodies that its program reaches.
    #[test]
    fn every_body_and_conformance_checks() {
        let (arena, mut arenas, mut sources) = (Bump::new(), Vec::new(), SourceMap::default());
        let faults = load(&mut arenas, &mut sources, &["Foundation"]).and_then(|library| {
            let checker = Checker::new(&arena, &mut sources, &library, &[])?;
            let check = |id| checker.body(id).map_or_else(|faults| faults, |body| flow::check(&checker, &body));
            let mut faults: Vec<_> = checker.library_bodies().into_par_iter().flat_map(check).collect();
            let obligations = checker.library_obligations().into_iter();
            faults.extend(obligations.filter_map(|(nominal, requirement)| checker.witness(nominal, requirement).err()));
            faults.extend(checker.take_reported());
            Ok(faults)
        });
        let faults = faults.unwrap_or_else(|faults| faults);
        let rendered: Vec<_> = faults.iter().map(|fault| fault.render(&sources, false)).collect();
        assert!(faults.is_empty(), "{}\n{} faults", rendered.join("\n"), faults.len());
    }
}
