//! Makes an executable, with the system's C compiler as the linker.

use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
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

    /// The executable is deleted before it starts, so nothing is left however it ends.
    pub(super) fn link_and_exec(&self, libraries: &Libraries, arguments: &[OsString]) -> Result<Infallible> {
        let bytes = self.executable(libraries)?;
        let exec = || {
            let path = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempfile()?.into_temp_path();
            let file = fs::write(&path, bytes).and_then(|()| File::open(&path))?;
            path.close()?;
            let mut command = Command::new(format!("/proc/self/fd/{}", file.as_raw_fd()));
            arguments.first().into_iter().for_each(|name| _ = command.arg0(name));
            Err(command.args(arguments.iter().skip(1)).exec())
        };
        exec().map_err(|source| Error::Io { action: "start the program", source })
    }
}
