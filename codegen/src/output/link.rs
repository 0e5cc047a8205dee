//! Makes an executable, with the system's C compiler as the linker.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use super::Libraries;
use crate::item::{Name, Routine};
use crate::{Error, Program, Result};

impl Program {
    /// If this fails, any file at `output` is left as it was.
    pub fn link(&self, libraries: &Libraries, output: &Path) -> Result<()> {
        if !self.items.contains_key(&Name::Code(Routine::Start)) {
            return Err(Error::NoEntryPoint);
        }
        let cannot_write = |source: io::Error| Error::Io { action: format!("write {}", output.display()), source };
        // It is beside the output so that the executable can be renamed into place.
        let parent = output.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let scratch = tempfile::Builder::new().prefix(".silo").tempdir_in(parent).map_err(cannot_write)?;
        let [program, runtime, executable] = ["program.o", "runtime.o", "linked"].map(|name| scratch.path().join(name));
        fs::write(&program, self.object()?).map_err(cannot_write)?;
        fs::write(&runtime, silo_runtime::OBJECT).map_err(cannot_write)?;

        let mut linker = Command::new("cc");
        linker.arg("-o").args([&executable, &program, &runtime]).args(&libraries.files);
        for directory in &libraries.directories {
            linker.arg("-L").arg(directory);
        }
        linker.args(libraries.names.iter().map(|name| format!("-l{name}"))).args(["-lm", "-Wl,--gc-sections"]);
        let linked = linker.output().map_err(|source| Error::Io { action: "run `cc`".into(), source })?;
        if !linked.status.success() {
            return Err(Error::Link(String::from_utf8_lossy(&linked.stderr).trim_end().into()));
        }
        fs::rename(&executable, output).map_err(cannot_write)
    }
}
