//! Where a function's arguments and results go. Callers and callees both follow the [`Convention`] made here.

mod system_v;

use std::sync::Arc;

use cranelift_codegen::ir::{self as clif, AbiParam, Signature, types};
use cranelift_codegen::isa::CallConv;
use silo_ir::layout::{Layout, Layouts, Part};
use silo_ir::{FunctionType, Representation, Scalar};
use smallvec::SmallVec;

use crate::emit::blocks::as_seen_by_c;
use crate::{Error, Result};

/// How many integer arguments Silo's own convention has registers for. As many results of each class fit too.
pub const ARGUMENT_REGISTERS: usize = 6;

pub struct Convention {
    pub signature: Signature,
    /// A closure's context follows them, as one more word.
    pub params: Vec<Passed>,
    pub result: Passed,
}

pub struct Passed {
    pub layout: Arc<Layout>,
    pub mode: Mode,
}

pub enum Mode {
    /// Each part of the value, with its position among the signature's parameters or results.
    Parts(SmallVec<[(Part, usize); 2]>),
    /// The value is in memory, and the parameter at this position is its address.
    Pointer(usize),
}

impl Convention {
    pub fn of(function: &FunctionType, layouts: &Layouts<'_>) -> Result<Self> {
        let layout = |ty| layouts.of(if function.representation == Representation::C { as_seen_by_c(ty) } else { ty });
        let params = function.arguments().map(|param| layout(param.argument_type()));
        let (params, result) = (params.collect::<std::result::Result<_, _>>()?, layout(function.result())?);
        match function.representation {
            _ if function.yields.is_some() => Err(Error::Unsupported("a coroutine that has not been split".into())),
            Representation::C => Ok(system_v::convention(params, result)),
            _ => Ok(Self::native(params, result, function.is_thick())),
        }
    }

    /// Every scalar gets a register of its own, for as long as there are some.
    fn native(params: Vec<Arc<Layout>>, result: Arc<Layout>, has_context: bool) -> Self {
        let mut signature = Signature::new(CallConv::Tail);
        let floats = |parts: &[Part]| parts.iter().filter(|part| is_float(**part)).count();
        let fits = |parts: &&[Part]| floats(parts).max(parts.len() - floats(parts)) <= ARGUMENT_REGISTERS;
        let mode = match result.parts.as_deref().filter(fits) {
            Some(parts) => append_parts(&mut signature.returns, parts),
            None => append_pointer(&mut signature.params),
        };
        let pass = |layout: Arc<Layout>| match &layout.parts {
            Some(parts) => Passed { mode: append_parts(&mut signature.params, parts), layout },
            None => Passed { mode: append_pointer(&mut signature.params), layout },
        };
        let params = params.into_iter().map(pass).collect();
        signature.params.extend(has_context.then_some(AbiParam::new(types::I64)));
        Self { signature, params, result: Passed { layout: result, mode } }
    }
}

pub fn integers(list: &[AbiParam]) -> usize {
    list.iter().filter(|param| param.value_type.is_int()).count()
}

/// The signature of a routine that takes and gives only words.
pub fn words(convention: CallConv, params: usize, results: usize) -> Signature {
    let word = AbiParam::new(types::I64);
    Signature { params: vec![word; params], returns: vec![word; results], call_conv: convention }
}

/// A one-bit integer is a byte that holds 0 or 1.
pub fn machine_type(scalar: Scalar) -> clif::Type {
    match scalar {
        Scalar::Float(32) => types::F32,
        Scalar::Float(_) => types::F64,
        Scalar::Int(..=8) => types::I8,
        Scalar::Int(16) => types::I16,
        Scalar::Int(32) => types::I32,
        Scalar::Int(_) => types::I64,
    }
}

fn is_float(part: Part) -> bool {
    matches!(part.scalar, Scalar::Float(_))
}

fn append_parts(list: &mut Vec<AbiParam>, parts: &[Part]) -> Mode {
    let first = list.len();
    list.extend(parts.iter().map(|part| AbiParam::new(machine_type(part.scalar))));
    Mode::Parts(parts.iter().copied().zip(first..).collect())
}

fn append_pointer(list: &mut Vec<AbiParam>) -> Mode {
    list.push(AbiParam::new(types::I64));
    Mode::Pointer(list.len() - 1)
}
