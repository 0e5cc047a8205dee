//! `silo fmt`.

use std::path::PathBuf;

use clap::Args;
use silo_ir::{Diagnostic, text};

use super::{Session, output};
use crate::{Error, Language, Result, input};

/// Print SIL in its standard layout
#[derive(Args)]
pub struct Fmt {
    /// SIL files, which need not verify; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print nothing, and fail if a file is not in that layout
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Rewrite the files in place
    #[arg(long)]
    write: bool,
}

impl Fmt {
    pub fn execute(self, Session { compiler, .. }: &mut Session) -> Result<()> {
        let mut untidy = Vec::new();
        for path in &self.files {
            if Language::of_path(path) == Some(Language::Swift) {
                return Err(Error::usage(format_args!("`{}` is Swift, and only SIL can be formatted", path.display())));
            }
            let file = compiler.add_file(path)?;
            let formatted = text::format(&compiler.sources, file)?;
            let source = compiler.sources.file(file);
            let is_tidy = formatted == source.text;
            if self.check {
                untidy
                    .extend((!is_tidy).then(|| Diagnostic::error(None, format!("`{}` is not formatted", source.name))));
            } else if !self.write || input::is_standard_input(path) {
                output::print(formatted)?;
            } else if !is_tidy {
                output::write(Some(path), formatted, output::Kind::Plain)?;
            }
        }
        if untidy.is_empty() { Ok(()) } else { Err(untidy.into()) }
    }
}
