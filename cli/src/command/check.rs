//! `silo check`.

use clap::Args;

use super::Session;
use super::inputs::Inputs;
use crate::{Language, Result};

/// Diagnose a Swift program, or verify a SIL module
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    inputs: Inputs,
}

impl Check {
    pub fn execute(self, Session { compiler, .. }: &mut Session) -> Result<()> {
        self.inputs.add_to(compiler)?;
        let module = compiler.load()?;
        if compiler.language() == Language::Swift {
            // A program whose generics cannot be specialised must not pass here and then fail to build.
            compiler.instantiate(module)?;
        }
        Ok(())
    }
}
