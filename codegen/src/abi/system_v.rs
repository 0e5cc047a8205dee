//! C's calling convention on x86-64: section 3.2.3 of the System V ABI, for the types that Swift has.
//!
//! Cranelift assigns scalars to registers in order and then to the stack. So what belongs on the stack goes at the end
//! of the signature, as integers, after enough unused ones to take up the registers that are left.

use std::sync::Arc;

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::isa::CallConv;
use silo_ir::Scalar;
use silo_ir::layout::{Layout, Part, Parts};

use super::{Convention, Mode, Passed, append_parts, append_pointer, is_float};

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
const LARGEST_IN_REGISTERS: u32 = 16;

pub fn convention(params: Vec<Arc<Layout>>, result: Arc<Layout>) -> Convention {
    let mut signature = Signature::new(CallConv::SystemV);
    let result_mode = match eightbytes(&result) {
        Some(parts) => append_extended(&mut signature.returns, &parts, &result),
        None => {
            // The callee hands the address back.
            append_pointer(&mut signature.returns);
            append_pointer(&mut signature.params)
        }
    };

    let list = &mut signature.params;
    let (mut integers, mut floats) = (list.len(), 0);
    let mut in_registers = |layout: &Arc<Layout>| {
        let parts = eightbytes(layout)?;
        let more_floats = parts.iter().filter(|part| is_float(**part)).count();
        let needed = (integers + parts.len() - more_floats, floats + more_floats);
        // An argument is never split between registers and the stack.
        (needed.0 <= INTEGER_REGISTERS && needed.1 <= FLOAT_REGISTERS).then(|| {
            (integers, floats) = needed;
            append_extended(list, &parts, layout)
        })
    };
    let modes: Vec<_> = params.iter().map(&mut in_registers).collect();
    if modes.iter().any(Option::is_none) {
        list.extend((integers..INTEGER_REGISTERS).map(|_| AbiParam::new(types::I64)));
    }
    let pass = |(layout, mode): (Arc<Layout>, Option<Mode>)| {
        let mode = mode.unwrap_or_else(|| append_extended(list, &stack_words(&layout), &layout));
        Passed { layout, mode }
    };
    let params = params.into_iter().zip(modes).map(pass).collect();
    Convention { signature, params, result: Passed { layout: result, mode: result_mode } }
}

/// The registers that a value takes: one for each eight bytes, and a vector register if all of them are floating.
fn eightbytes(layout: &Layout) -> Option<Parts> {
    let parts = layout.parts.as_ref().filter(|_| layout.size <= LARGEST_IN_REGISTERS)?;
    if parts.len() == 1 {
        return Some(parts.clone());
    }
    let classify = |word: Part| {
        let mut within = parts.iter().filter(|part| part.offset / 8 == word.offset / 8);
        if within.all(|part| is_float(*part)) { Part { scalar: Scalar::Float(64), ..word } } else { word }
    };
    Some(words(layout).map(classify).collect())
}

fn stack_words(layout: &Layout) -> Parts {
    match layout.parts.as_deref() {
        Some(&[only]) if !is_float(only) => Parts::from_slice(&[only]),
        _ => words(layout).collect(),
    }
}

fn words(layout: &Layout) -> impl Iterator<Item = Part> {
    (0..layout.size).step_by(8).map(Part::word)
}

/// The ABI does not say so, but Clang's code relies on small integers being extended to 32 bits.
fn append_extended(list: &mut Vec<AbiParam>, parts: &[Part], layout: &Layout) -> Mode {
    let mode = append_parts(list, parts);
    if let ([only], Some(param)) = (parts, list.last_mut())
        && only.size() < 4
    {
        *param = if is_signed(layout) { param.sext() } else { param.uext() };
    }
    mode
}

fn is_signed(layout: &Layout) -> bool {
    layout.ty.as_nominal().is_some_and(|(name, _)| matches!(name.as_str(), "Int8" | "Int16"))
        || layout.members().iter().any(|member| is_signed(&member.layout))
}
