//! SIL as text: one parser and one printer, for Silo's dialect and for Swift's.
//!
//! Neither knows any instruction by name. Both follow the syntax in each instruction's declaration (see `template`),
//! and each kind of field is read and written in one place (see `fields`).

mod fields;
mod format;
mod keywords;
mod lexer;
mod names;
mod parse;
mod print;
mod reference;
mod template;
mod written;

pub use format::format;
pub use names::Names;
pub use print::{print, print_function, print_instruction};
pub use reference::instruction_reference;
pub use written::{WrittenBody, WrittenModule};

use crate::{Diagnostic, FileId, Module, SourceMap};

/// The number on the `silo_version` line that marks a module in Silo's dialect.
pub const FORMAT_VERSION: u32 = 1;

/// Reads a module, and works out the type and ownership of each value. It does not verify it.
pub fn parse(sources: &SourceMap, file: FileId) -> Result<Module, Vec<Diagnostic>> {
    let lexed = lexer::lex(sources, file).map_err(|error| vec![error])?;
    Ok(parse::parse(&lexed)?.module)
}
