//! Makes an executable, with the system's C compiler as the linker.

use std::fs;
use std::process::Command;

use super::Libraries;
use crate::item::{Name, Routine};
use crate::{Error, Program, Result};

impl Program {
    /// The bytes of an executable file.
    pub fn executable(&self, libraries: &Libraries) -> Result<Vec<u8>> {
        if !self.items.contains_key(&Name::Code(Routine::Start)) {
            return Err(Error::NoEntryPoint);
        }
        let in_scratch = |source| Error::Io { action: "use a temporary folder", source };
        let scratch = tempfile::tempdir().map_err(in_scratch)?;
        let [program, runtime, executable] = ["program.o", "runtime.o", "linked"].map(|name| scratch.path().join(name));
        fs::write(&program, self.object()?).map_err(in_scratch)?;
        fs::write(&runtime, silo_runtime::OBJECT).map_err(in_scratch)?;

        let mut linker = Command::new("cc");
        linker.arg("-o").args([&executable, &program, &runtime]).args(&libraries.files);
        for directory in &libraries.directories {
            linker.arg("-L").arg(directory);
        }
        linker.args(libraries.names.iter().map(|name| format!("-l{name}"))).args([
            "-lm",
            "-static-libgcc",
            "-Wl,--gc-sections",
        ]);
        if self.items.values().all(|item| item.lines.is_empty()) {
            linker.arg("-Wl,--strip-debug");
        }
        // Loading the plug-in takes a tenth of the link, and only a file of the user's could need it.
        if libraries.files.is_empty() && libraries.names.is_empty() {
            linker.arg("-fno-use-linker-plugin");
        }
        let linked = linker.output().map_err(|source| Error::Io { action: "run `cc`", source })?;
        if !linked.status.success() {
            return Err(Error::Link(String::from_utf8_lossy(&linked.stderr).trim_end().into()));
        }
        fs::read(&executable).map_err(in_scratch)
    }
}
