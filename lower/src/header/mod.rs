//! Imports a C header, by translating it into one more Swift file.
//!
//! The system's preprocessor reads the header, `parser` finds its declarations, and `swift` spells those that the
//! program mentions. One that Swift cannot express is left out, and an error about its name then says why.

mod constants;
mod declarations;
mod lexer;
mod parser;
mod swift;

use std::path::Path;
use std::process::Command;

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use silo_ir::{Diagnostic, FileId, Module, OrderedSet, SourceMap};

use crate::syntax::{self, ast};

/// What the name of a translated header starts with.
pub(crate) const FILE_PREFIX: &str = "<C>/";

/// As [`lower`](crate::lower), for a program that also sees the declarations of a header.
pub fn lower_with_header(sources: &mut SourceMap, files: &[FileId], header: &Path) -> Result<Module, Vec<Diagnostic>> {
    let text = preprocess(header).map_err(|message| vec![Diagnostic::error(None, message)])?;
    let declarations = parser::parse(&text);
    let translation = swift::translate(declarations, &wanted_names(sources, files)?);
    let name = format!("{FILE_PREFIX}{}", header.file_name().unwrap_or_default().display());
    let files = [files, &[sources.add(&name, translation.text)]].concat();
    crate::lower(sources, &files).map_err(|faults| {
        let explain = |fault: Diagnostic| {
            let name = fault.span.and_then(|span| words(sources.text(span)).next());
            match name.and_then(|name| translation.left_out.get_key_value(name)) {
                Some((name, reason)) if fault.message.starts_with("cannot find") => {
                    Diagnostic::unsupported(fault.span, format_args!("importing '{name}' from C: {reason}"))
                }
                _ => fault,
            }
        };
        faults.into_iter().map(explain).collect()
    })
}

fn preprocess(header: &Path) -> Result<String, String> {
    // A path that starts with a dash would be taken for an option.
    let path = if header.to_string_lossy().starts_with('-') { Path::new(".").join(header) } else { header.into() };
    let output = Command::new("cc").args(["-E", "-P", "-dD", "-w", "-x", "c"]).arg(path).output();
    let output = output.map_err(|error| format!("cannot run `cc`: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "cannot import {}:\n{}",
            header.display(),
            String::from_utf8_lossy(&output.stderr).trim_end()
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// Every word of the program, less what it declares in a way that hides a C declaration.
fn wanted_names<'a>(sources: &'a SourceMap, files: &[FileId]) -> Result<OrderedSet<&'a str>, Vec<Diagnostic>> {
    let arena = Bump::new();
    let mut hidden = FxHashSet::default();
    for statement in syntax::parse(&arena, sources, files)?.iter().flat_map(|file| file.statements) {
        let ast::StmtKind::Decl(decl) = &statement.kind else { continue };
        match decl.kind {
            // One with labels only overloads a C function.
            ast::DeclKind::Function(function) if function.parameters.iter().all(|param| param.label.is_none()) => {
                hidden.insert(function.name.name.as_str());
            }
            ast::DeclKind::Nominal(nominal) => _ = hidden.insert(nominal.name.name.as_str()),
            ast::DeclKind::TypeAlias(alias) => _ = hidden.insert(alias.name.name.as_str()),
            ast::DeclKind::Variable(variable) => hidden.extend(words(sources.text(variable.pattern.span))),
            _ => {}
        }
    }
    Ok(files.iter().flat_map(|&file| words(&sources.file(file).text)).filter(|word| !hidden.contains(word)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_out_has_its_reason_and_hides_nothing_else() {
        let header = "#define TWICE(x) ((x) * 2)\n\
                      struct flags { unsigned a : 1; };\n\
                      #pragma pack(push, 1)\nstruct tight { char a; int b; };\n#pragma pack(pop)\n\
                      int say(const char *format, ...);\n\
                      static inline int near(void) { return 1; }\n\
                      this is not ] C;\n\
                      void set(struct flags *flags);\n";
        let reasons =
            [("TWICE", "macro"), ("flags", "bit-field"), ("tight", "layout"), ("say", "variadic"), ("near", "defined")];
        let wanted = reasons.iter().map(|(name, _)| *name).chain(["set"]).collect();
        let translation = swift::translate(parser::parse(header), &wanted);
        for (name, word) in reasons {
            assert!(translation.left_out[name].contains(word), "{name}");
        }
        assert!(translation.text.contains("func `set`(_ p0: OpaquePointer!) -> Void"), "{}", translation.text);
    }

    #[test]
    fn a_header_that_is_cut_short_is_read_as_far_as_it_goes() {
        let header = "#define N (1 << 2)\nenum e { A = N, B };\ntypedef struct { int row[N][2]; void (*f)(enum e); } outer;\n\
                      long weigh(outer value) __attribute__((pure));\nunion u { char c[sizeof(outer)]; };";
        let wanted = words(header).collect();
        for end in 0..header.len() {
            let translation = swift::translate(parser::parse(&header[..end]), &wanted);
            assert_eq!(
                translation.text.contains("func `weigh`"),
                header[..end].contains("weigh(outer value)"),
                "{end}"
            );
        }
    }
}
