//! The files and libraries that make a program.

use std::path::{Path, PathBuf};

use clap::Args;
use silo_codegen::Libraries;

use crate::{Compiler, Result};

#[derive(Args)]
pub struct Inputs {
    /// Swift files or one SIL file, and any .o, .a or .so files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Let Swift see the declarations of this C header
    #[arg(long, value_name = "FILE.h")]
    import_header: Option<PathBuf>,
    /// Use the C library libNAME
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<String>,
    /// Look for libraries in this folder too
    #[arg(short = 'L', value_name = "FOLDER")]
    library_folders: Vec<PathBuf>,
}

impl Inputs {
    /// All that is named here and read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.files.iter().chain(&self.import_header)
    }

    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|path| !is_machine_code(path))
    }

    pub fn add_to(&self, compiler: &mut Compiler) -> Result<()> {
        compiler.header.clone_from(&self.import_header);
        compiler.add_files(self.sources())
    }

    pub fn libraries(&self) -> Libraries {
        let files = self.files.iter().filter(|path| is_machine_code(path)).cloned().collect();
        Libraries { files, names: self.libraries.clone(), directories: self.library_folders.clone() }
    }
}

fn is_machine_code(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["o", "a", "so"].iter().any(|&known| extension == known))
}
