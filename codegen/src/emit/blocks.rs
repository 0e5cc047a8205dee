//! Closures that cross into C or come from it, where they are the blocks of Clang's Blocks ABI.
//!
//! A closure goes out as a block literal in the frame, whose copy and dispose helpers count the closure's context. So
//! it costs no allocation unless C keeps it. A block comes in as a closure whose context holds a copy of it.

use std::iter;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::I64;
use silo_ir::layout::Part;
use silo_ir::{FunctionType, Parameter, ParameterConvention, Representation, TupleElement, Type, TypeKind, sym};

use super::{Address, Callee, Emitter, Region, Register, Value, block_args};
use crate::item::{Count, Data, Routine};
use crate::{Error, Result};

// The fields of a block literal. Its first, the class, is left null: only Objective-C reads that.
const FLAGS: u32 = 8;
const INVOKE: u32 = 16;
const DESCRIPTOR: u32 = 24;
const CLOSURE: u32 = 32;
pub const LITERAL_SIZE: u32 = 48;
const HAS_COPY_DISPOSE: i64 = 1 << 25;

/// The closure type of a closure or an optional one.
pub fn closure_within(ty: Type) -> Option<(Type, &'static FunctionType)> {
    let closure = ty.wrapped().unwrap_or(ty);
    Some((closure, closure.as_function().filter(|function| function.is_thick())?))
}

/// The type that C sees.
pub fn as_seen_by_c(ty: Type) -> Type {
    if closure_within(ty).is_some() { Type::raw_pointer() } else { ty }
}

/// The type of the context of a closure that stands for a block. No tuple of a program's has such a label.
pub fn holder() -> Type {
    let block = TupleElement { label: Some(sym!("C block")), ty: Type::raw_pointer() };
    Type::new(TypeKind::Tuple(vec![block])).boxed()
}

/// Whether a block ever comes from C through a function of this type, if Silo's code is its callee or its caller.
pub fn is_received(function: &FunctionType, is_callee: bool) -> bool {
    let crosses = |ty, inwards: bool| closure_within(ty).is_some_and(|(_, inner)| inwards || is_received(inner, true));
    function.params.iter().any(|param| crosses(param.ty, is_callee)) || crosses(function.result(), !is_callee)
}

/// The type of a block's code, which takes the block first.
fn invoke_type(closure: Type) -> Result<(&'static FunctionType, FunctionType)> {
    let function = closure.as_function().ok_or_else(|| Error::Internal(format!("`{closure}` is not a closure")))?;
    let block = Parameter::new(Type::raw_pointer(), ParameterConvention::Unowned);
    let params = iter::once(block).chain(function.params.iter().copied()).collect();
    Ok((function, FunctionType { representation: Representation::C, params, ..function.clone() }))
}

impl Emitter<'_> {
    /// A value as C takes it. It borrows a closure, and lasts as long as the frame.
    pub(super) fn lend_to_c(&mut self, value: &Value, ty: Type) -> Result<Value> {
        let Some((closure, _)) = closure_within(ty) else { return Ok(value.clone()) };
        let literal = self.frame_memory(LITERAL_SIZE);
        let null = self.word(0);
        let fields = [
            (0, null),
            (FLAGS, self.word(HAS_COPY_DISPOSE)),
            (INVOKE, self.address_of(Routine::BlockInvoke(closure))),
            (DESCRIPTOR, self.address_of(Data::BlockDescriptor)),
        ];
        fields.into_iter().for_each(|(offset, field)| self.write(field, Region::Values, literal.plus(offset)));
        self.store(value, literal.plus(CLOSURE));
        let is_present = self.part(value, Part::word(0));
        let block = self.ins().select(is_present, literal.base, null);
        Ok(Value::scalar(self.layout(as_seen_by_c(ty))?, block))
    }

    /// As [`Self::lend_to_c`], for a value that outlives the frame. It consumes a closure.
    pub(super) fn give_to_c(&mut self, value: &Value, ty: Type) -> Result<Value> {
        let lent = self.lend_to_c(value, ty)?;
        if closure_within(ty).is_none() {
            return Ok(lent);
        }
        let literal = self.register(&lent);
        let copy = self.ask_c(sym!("_Block_copy"), &[literal]);
        self.count(Count::Release, value)?;
        Ok(Value::scalar(lent.layout, copy))
    }

    /// A value that C has given. If it is a closure, it is owned.
    pub(super) fn take_from_c(&mut self, value: Value, ty: Type) -> Result<Value> {
        let Some((closure, _)) = closure_within(ty) else { return Ok(value) };
        let (block, present, done) = (self.register(&value), self.block(), self.block());
        let pieces = [0, 8].map(|offset| (Part::word(offset), self.builder.append_block_param(done, I64)));
        self.ins().brif(block, present, &[], done, &block_args(&[block, block]));
        self.switch_to(present);
        let (copy, context) = (self.ask_c(sym!("_Block_copy"), &[block]), self.allocate(holder(), None)?);
        self.write(copy, Region::Values, Address::content(context));
        let code = self.address_of(Routine::BlockCall(closure));
        self.jump(done, &[code, context]);
        self.switch_to(done);
        Ok(self.assemble(self.layout(ty)?, &[], &pieces))
    }

    /// Part of the destructor of a [`holder`].
    pub fn release_held_block(&mut self, context: Register) {
        let block = self.read(I64, Region::Values, Address::content(context));
        self.call_c(sym!("_Block_release"), &[block]);
    }

    /// The body of a copy or dispose helper.
    pub fn count_block(&mut self, count: Count, literal: Register) -> Result<()> {
        let closure = self.layout(Type::function(FunctionType::closure(Vec::new(), Type::unit(), false)))?;
        self.count(count, &Value::at(closure, Address::from(literal).plus(CLOSURE)))
    }

    /// The code of a block that stands for a closure.
    pub fn block_invoke(&mut self, closure: Type) -> Result<()> {
        let (function, invoke) = invoke_type(closure)?;
        let frame = self.enter(&invoke)?;
        let literal = Address::from(self.register(&frame.arguments[0]));
        let closure = Value::at(self.layout(closure)?, literal.plus(CLOSURE));
        let result = self.call_value(&closure, function, &frame.arguments[1..])?;
        self.leave(&frame, Some(&result))
    }

    /// The code of a closure that stands for a block.
    pub fn block_call(&mut self, closure: Type) -> Result<()> {
        let (function, invoke) = invoke_type(closure)?;
        let frame = self.enter(function)?;
        let block = self.read(I64, Region::Values, Address::content(frame.context()));
        let code = self.read(I64, Region::Values, Address::from(block).plus(INVOKE));
        let block = Value::scalar(self.layout(invoke.params[0].ty)?, block);
        let args: Vec<_> = iter::once(block).chain(frame.arguments.iter().cloned()).collect();
        let result = self.call(Callee::Indirect(code), &invoke, &args, None)?;
        self.leave(&frame, Some(&result))
    }
}
