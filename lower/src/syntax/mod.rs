//! From source text to the syntax tree.
//!
//! Each file is cut into tokens, stripped of its inactive `#if` branches, and has its brackets paired, so that the
//! parser can look past any bracket in one step. The operator declarations of all files are read before any expression.

pub mod ast;
mod brackets;
mod conditional;
mod dump;
mod lexer;
mod literal;
mod operators;
mod parser;
mod token;

use bumpalo::Bump;
use rayon::prelude::*;
use silo_ir::{Diagnostic, FileId, SourceMap};

pub use self::dump::dump;
pub(crate) use self::lexer::is_operator_character;
use self::operators::Operators;
use self::parser::Parser;
use self::token::{Source, Token};

/// The largest source file, in bytes.
pub const MAX_FILE_SIZE: usize = 16 << 20;
/// How deeply expressions, blocks, types, patterns and declarations may stand inside each other.
pub const MAX_NESTING: u32 = 256;
/// The greatest height of the tree, to which each link of a chain (`a + b + c`, `a.b.c`, `else if`) adds one.
pub const MAX_HEIGHT: u32 = 2000;

/// Parses the files of one module.
pub fn parse<'a>(
    arena: &'a Bump,
    sources: &SourceMap,
    files: &[FileId],
) -> Result<Vec<ast::File<'a>>, Vec<Diagnostic>> {
    let (files, operators) = prepare(sources, files)?;
    all(files.iter().map(|(source, tokens)| Parser::new(arena, *source, tokens, &operators).file()))
}

/// As [`parse`], with an arena for each file.
pub fn parse_in_parallel<'a>(
    arenas: &'a mut Vec<Bump>,
    sources: &SourceMap,
    files: &[FileId],
) -> Result<Vec<ast::File<'a>>, Vec<Diagnostic>> {
    let (files, operators) = prepare(sources, files)?;
    arenas.resize_with(files.len(), Bump::new);
    let jobs = arenas.par_iter_mut().zip(&files);
    all(jobs
        .map(|(arena, (source, tokens))| Parser::new(arena, *source, tokens, &operators).file())
        .collect::<Vec<_>>())
}

type Tokenized<'s> = (Source<'s>, Vec<Token>);

/// The tokens of each file, and the operators that any of them declares.
fn prepare<'s>(sources: &'s SourceMap, files: &[FileId]) -> Result<(Vec<Tokenized<'s>>, Operators), Vec<Diagnostic>> {
    let tokenized = files.par_iter().map(|&file| {
        let source = Source { file, text: &sources.file(file).text };
        tokenize(source).map(|tokens| (source, tokens)).map_err(|error| vec![error])
    });
    let files = all(tokenized.collect::<Vec<_>>())?;
    let (arena, standard) = (Bump::new(), Operators::standard());
    let declarations = all(files
        .iter()
        .map(|(source, tokens)| Parser::new(&arena, *source, tokens, &standard).operator_declarations()))?;
    Ok((files, standard.extended(&declarations.concat())?))
}

fn tokenize(source: Source<'_>) -> Result<Vec<Token>, Diagnostic> {
    if source.text.len() > MAX_FILE_SIZE {
        let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20);
        return Err(Diagnostic::error(source.span(0, 0), message));
    }
    let mut tokens = conditional::resolve(source, lexer::lex(source)?)?;
    brackets::pair(source, &mut tokens)?;
    Ok(tokens)
}

/// Every result, or the errors of every one that failed.
fn all<T>(results: impl IntoIterator<Item = Result<T, Vec<Diagnostic>>>) -> Result<Vec<T>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let values = results.into_iter().filter_map(|result| result.map_err(|found| errors.extend(found)).ok()).collect();
    if errors.is_empty() { Ok(values) } else { Err(errors) }
}
