//! Calls a C function with values that lie in memory, as an interpreter needs to.

use silo_ir::layout::Layouts;
use silo_ir::{Declarations, Function, FunctionAttributes, Module, Stage};

use super::Libraries;
use crate::item::Routine;
use crate::{Options, Result, build};

pub struct ForeignFunction {
    trampoline: extern "C" fn(arguments: *const u8, result: *mut u8),
    result_size: usize,
}

impl ForeignFunction {
    pub fn new(declarations: &Declarations, function: &Function, libraries: &Libraries) -> Result<Self> {
        let mut module = Module { stage: Stage::Lowered, declarations: declarations.clone(), ..Module::default() };
        module.add_function(Function::new(function.name, function.ty, FunctionAttributes::empty()));
        let routine = Routine::CallFromMemory(function.name);
        let code = build::build_from(&module, Options::default(), None, [routine])?.load(libraries, routine)?;
        let result_size = Layouts::new(declarations).of(function.signature().result())?.size as usize;
        // SAFETY: that routine has this signature, and its memory is never freed.
        Ok(Self { trampoline: unsafe { std::mem::transmute::<*const u8, extern "C" fn(_, _)>(code) }, result_size })
    }

    /// Gives the bytes of the result. What the function printed has been flushed by then.
    ///
    /// # Safety
    /// `arguments` holds a value for each parameter, each padded to eight bytes, and the function accepts them.
    pub unsafe fn call(&self, arguments: &[u8]) -> Vec<u8> {
        let mut result = vec![0; self.result_size];
        (self.trampoline)(arguments.as_ptr(), result.as_mut_ptr());
        result
    }
}
