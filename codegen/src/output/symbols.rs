//! Finds C functions in this process, for code that is run without being linked.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
use silo_ir::Symbol;

use super::Libraries;
use crate::{Error, Result};

/// The functions of the runtime, of some shared libraries and of the C library. The libraries stay loaded for good.
pub struct Symbols {
    libraries: Vec<ManuallyDrop<Library>>,
}

impl Symbols {
    pub fn open(libraries: &Libraries) -> Result<Self> {
        if let Some(file) = libraries.static_file() {
            return Err(Error::Library(format!("{}: only a shared library can be loaded", file.display())));
        }
        let named = libraries.names.iter().filter(|name| !matches!(name.as_str(), "m" | "c" | "pthread")).map(|name| {
            let file = PathBuf::from(format!("lib{name}.so"));
            let mut candidates = libraries.directories.iter().map(|directory| directory.join(&file));
            candidates.find(|path| path.exists()).unwrap_or(file)
        });
        // A name without a slash would be searched for.
        let files = libraries.files.iter().map(|file| Path::new(".").join(file));
        // The maths library depends on the C library, so that is searched too.
        Self::of_files(files.chain(named).chain([PathBuf::from("libm.so.6")]))
    }

    pub fn of_files(paths: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let open = |path: PathBuf| {
            // SAFETY: a library's initialisers run, as they would in a program that is linked with it.
            let library = unsafe { Library::open(Some(&path), RTLD_LAZY | RTLD_GLOBAL) };
            let cause =
                |error| std::error::Error::source(&error).map_or(path.display().to_string(), |it| it.to_string());
            library.map(ManuallyDrop::new).map_err(|error: libloading::Error| Error::Library(cause(error)))
        };
        Ok(Self { libraries: paths.into_iter().map(open).collect::<Result<_>>()? })
    }

    pub fn address(&self, name: Symbol) -> Result<*const u8> {
        silo_runtime::symbol(name.as_str()).or_else(|| self.in_libraries(name)).ok_or(Error::Undefined(name))
    }

    /// Leaves the runtime out.
    pub fn in_libraries(&self, name: Symbol) -> Option<*const u8> {
        // SAFETY: the symbol is taken only as an address.
        self.libraries.iter().find_map(|library| unsafe { library.get(name.as_str()) }.ok().map(|address| *address))
    }
}
