//! Calls into the shared libraries that the user names.
//!
//! The program's addresses are not the host's, so pointers among the arguments and the result are translated. That
//! serves C code that uses them only until it returns. What C does with them is not checked.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use silo_codegen::{ForeignFunction, Libraries};
use silo_ir::layout::{Layout, Shape};
use silo_ir::{BuiltinType, Function, Type, TypeKind, sym};

use super::code::FunctionId;
use super::machine::Machine;
use super::report::{Checked, Stop};
use super::values::number;

/// A pointer within a value.
struct Pointer {
    offset: usize,
    /// Such as `UnsafePointer<T>`.
    ty: Type,
}

impl Machine<'_> {
    /// Calls with [`Machine::arguments`], and gives the bytes of the result.
    pub fn call_library(&mut self, function: FunctionId, libraries: &Libraries) -> Checked<Vec<u8>> {
        let func = &self.module.functions[function.index()];
        let (mut arguments, mut start) = (self.arguments.clone(), 0);
        for param in func.signature().arguments() {
            let layout = self.layout_for_c(func, param.argument_type())?;
            for Pointer { offset, ty } in pointers(&layout, start) {
                let pointer = &mut arguments[offset..][..8];
                if number(pointer) != 0 {
                    self.require_flat_pointee(func, ty)?;
                    pointer.copy_from_slice(&self.memory.lend_to_host(number(pointer)).to_le_bytes());
                }
            }
            start += layout.size.next_multiple_of(8) as usize;
        }
        let layout = self.layout_for_c(func, func.signature().result())?;
        let foreign = match self.library.functions.entry(function) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let made = ForeignFunction::new(&self.module.declarations, func, libraries);
                place.insert(made.map_err(|error| Stop::invalid(error.to_string()))?)
            }
        };
        _ = self.environment.output.flush();
        // SAFETY: the module declares the function to take these values, which is all that a built program goes by.
        // The program's memory does not move during the call.
        let mut result = unsafe { foreign.call(&arguments) };
        for Pointer { offset, ty } in pointers(&layout, 0) {
            let address = self.received_pointer(number(&result[offset..][..8]), ty)?;
            result[offset..][..8].copy_from_slice(&address.to_le_bytes());
        }
        Ok(result)
    }

    /// Text is copied. Any other pointer to C's own memory can only be handed back to C.
    fn received_pointer(&mut self, pointer: u64, ty: Type) -> Checked<u64> {
        let is_text = pointer != 0 && ty == Type::nominal(sym!("UnsafePointer"), [Type::nominal(sym!("Int8"), [])]);
        match self.memory.address_of_host(pointer) {
            Some(address) => Ok(address),
            None if is_text => {
                // SAFETY: by C's custom, a `const char *` that a function returns ends in a zero byte.
                let text = unsafe { std::ffi::CStr::from_ptr(pointer as *const _) };
                self.memory.constant(text.to_bytes_with_nul(), self.trace())
            }
            None => Ok(pointer),
        }
    }

    fn layout_for_c(&self, func: &Function, ty: Type) -> Checked<Arc<Layout>> {
        let layout = self.types.layouts.of(ty)?;
        let is_untranslatable = |pointer: &Pointer| {
            pointer.ty.as_function().is_some()
                || pointer.ty.as_nominal().is_some_and(|it| it.0.as_str() == "CVaListPointer")
        };
        if !layout.is_trivial() || pointers(&layout, 0).iter().any(is_untranslatable) {
            return Err(Stop::unsupported(format!("a `{ty}` in a call to `{}`", func.name)));
        }
        Ok(layout)
    }

    fn require_flat_pointee(&self, func: &Function, pointer: Type) -> Checked {
        let Some(pointee) = pointer.pointee().or_else(|| pointer.as_nominal()?.1.first().copied()) else {
            return Ok(());
        };
        let is_handle =
            |inner: &Pointer| inner.ty.as_nominal().is_some_and(|(name, _)| name.as_str() == "OpaquePointer");
        match pointers(&*self.layout_for_c(func, pointee)?, 0).iter().all(is_handle) {
            true => Ok(()),
            false => Err(Stop::unsupported(format!("a pointer to pointers in a call to `{}`", func.name))),
        }
    }
}

fn pointers(layout: &Layout, offset: usize) -> Vec<Pointer> {
    let is_pointer = |layout: &Layout| {
        matches!(
            layout.ty.kind(),
            TypeKind::Builtin(BuiltinType::RawPointer) | TypeKind::Address(_) | TypeKind::Function(_)
        )
    };
    match &layout.shape {
        _ if is_pointer(layout) || matches!(layout.members(), [only] if is_pointer(&only.layout)) => {
            vec![Pointer { offset, ty: layout.ty }]
        }
        Shape::Aggregate(members) => {
            members.iter().flat_map(|member| pointers(&member.layout, offset + member.offset as usize)).collect()
        }
        Shape::Enum(cases) => cases.payloads.iter().flatten().flat_map(|payload| pointers(payload, offset)).collect(),
        Shape::Scalar(_) | Shape::Reference(_) => Vec::new(),
    }
}
