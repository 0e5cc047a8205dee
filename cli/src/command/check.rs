//! `silo check`.

use std::path::PathBuf;

use clap::Args;

use super::Session;
use crate::{Language, Result};

/// Diagnose a Swift program, or verify a SIL module
#[derive(Args)]
pub struct Check {
    /// Swift files or one SIL file; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Check {
    pub fn execute(self, Session { compiler, .. }: &mut Session) -> Result<()> {
        compiler.add_files(&self.files)?;
        let module = compiler.load()?;
        if compiler.language() == Language::Swift {
            // A program whose generics cannot be specialised must not pass here and then fail to build.
            compiler.instantiate(module)?;
        }
        Ok(())
    }
}
