//! Runs a program in this process.

use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::FuncOrDataId;
use silo_ir::Symbol;

use super::Libraries;
use crate::item::{Name, Routine};
use crate::{Error, Program, Result, x86};

/// Code and data refer to each other by 32-bit distances.
const ARENA_SIZE: usize = 256 << 20;

impl Program {
    /// Gives the exit status. The first argument is the program's name. A trap or a call to `exit` ends the process.
    /// A program with object files or archives is linked, and replaces the process.
    pub fn run(&self, libraries: &Libraries, arguments: &[OsString]) -> Result<i32> {
        if libraries.static_file().is_some() {
            return self.link_and_exec(libraries, arguments).map(|never| match never {});
        }
        let main = self.load(libraries, Routine::Start)?;
        let arguments = arguments.iter().map(|argument| c_string(argument.as_bytes())).collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).chain([std::ptr::null()]).collect();
        // SAFETY: that routine is C's `main`, and its memory is never freed.
        unsafe {
            let main: extern "C" fn(c_int, *const *const c_char) -> c_int = std::mem::transmute(main);
            Ok(main(arguments.len() as c_int, pointers.as_ptr()))
        }
    }

    /// Puts the program in memory for good, and gives the address of one routine.
    pub(super) fn load(&self, libraries: &Libraries, wanted: Routine) -> Result<*const u8> {
        let symbols = Symbols::open(libraries)?;
        let wanted = self.items.get_index_of(&Name::Code(wanted)).ok_or(Error::NoEntryPoint)?;
        let arena =
            ArenaMemoryProvider::new_with_size(ARENA_SIZE).map_err(|error| Error::Internal(error.to_string()))?;
        let mut builder = JITBuilder::with_isa(self.isa.clone(), cranelift_module::default_libcall_names());
        builder.memory_provider(Box::new(arena));
        let mut module = std::mem::ManuallyDrop::new(JITModule::new(builder));
        let ids = self.define(&mut *module, |name| match name {
            Name::Code(Routine::Import(function)) => Ok(Some(x86::far_jump(symbols.address(function)?))),
            _ => Ok(None),
        })?;
        module.finalize_definitions()?;
        match ids[wanted] {
            FuncOrDataId::Func(id) => Ok(module.get_finalized_function(id)),
            FuncOrDataId::Data(id) => Ok(module.get_finalized_data(id).0),
        }
    }
}

/// The functions of the runtime, of some shared libraries and of the C library.
struct Symbols {
    libraries: Vec<*mut c_void>,
}

impl Symbols {
    fn open(libraries: &Libraries) -> Result<Self> {
        if let Some(file) = libraries.static_file() {
            return Err(Error::Library(format!("{}: only a shared library can be loaded", file.display())));
        }
        let named = libraries.names.iter().filter(|name| !matches!(name.as_str(), "m" | "c" | "pthread")).map(|name| {
            let file = PathBuf::from(format!("lib{name}.so"));
            libraries
                .directories
                .iter()
                .map(|directory| directory.join(&file))
                .find(|path| path.exists())
                .unwrap_or(file)
        });
        // A name without a slash would be searched for.
        let files = libraries.files.iter().map(|file| Path::new(".").join(file));
        let paths = files.chain(named).chain([PathBuf::from("libm.so.6")]);
        Ok(Self { libraries: paths.map(|path| open_library(&path)).collect::<Result<_>>()? })
    }

    fn address(&self, name: Symbol) -> Result<*const u8> {
        let text = c_string(name.as_str().as_bytes())?;
        // SAFETY: the libraries are never closed, and the name ends in a zero byte.
        let found = self.libraries.iter().map(|&library| unsafe { libc::dlsym(library, text.as_ptr()) });
        let mut found = found.filter(|address| !address.is_null()).map(|address| address.cast_const().cast());
        silo_runtime::symbol(name.as_str()).or_else(|| found.next()).ok_or(Error::Undefined(name))
    }
}

fn open_library(path: &Path) -> Result<*mut c_void> {
    let text = c_string(path.as_os_str().as_bytes())?;
    // SAFETY: the path ends in a zero byte, and a failure leaves a message.
    unsafe {
        let library = libc::dlopen(text.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL);
        if library.is_null() {
            Err(Error::Library(CStr::from_ptr(libc::dlerror()).to_string_lossy().into()))
        } else {
            Ok(library)
        }
    }
}

fn c_string(bytes: &[u8]) -> Result<CString> {
    CString::new(bytes).map_err(|_| Error::Unsupported("a name or an argument with a zero byte in it".into()))
}
