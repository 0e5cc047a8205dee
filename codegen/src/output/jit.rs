//! Runs a program in this process.

use std::ffi::{CString, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::FuncOrDataId;

use super::{Libraries, Symbols};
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

fn c_string(bytes: &[u8]) -> Result<CString> {
    CString::new(bytes).map_err(|_| Error::Unsupported("an argument with a zero byte in it".into()))
}
