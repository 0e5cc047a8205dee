//! The parser, through the text of its trees and its messages.

mod errors;
mod robustness;
mod trees;

use bumpalo::Bump;
use silo_ir::{Diagnostic, SourceMap};
use silo_lower::syntax;

/// The tree of a module on one line, or each error as `line: message`.
fn parse_files(texts: &[&str]) -> Result<String, Vec<String>> {
    let mut sources = SourceMap::default();
    let files: Vec<_> = texts.iter().map(|&text| sources.add("input.swift", text.to_owned())).collect();
    let describe = |error: &Diagnostic| {
        // Rendering slices the source, so it also shows that the span is sound.
        error.render(&sources, false);
        format!("{}: {}", sources.location(error.span.expect("a syntax error has a place")).line, error.message)
    };
    match syntax::parse(&Bump::new(), &sources, &files) {
        Ok(files) => Ok(syntax::dump(&files).lines().map(str::trim).collect::<Vec<_>>().join(" ")),
        Err(errors) => Err(errors.iter().map(describe).collect()),
    }
}

fn parse(text: &str) -> Result<String, Vec<String>> {
    parse_files(&[text])
}
