//! The word in which erased code holds a value of any type: a reference, or an *immediate* with its top bit set.
//!
//! | value | word |
//! | --- | --- |
//! | 32 bits or fewer | their complement |
//! | 64 bits of which the top two are equal | those bits, with the top one set |
//! | any other | a box |
//!
//! A `Double` is first rotated by two bits, so zero and the magnitudes from 2⁻²⁵⁵ to 2²⁵⁶ are immediates. Erased code
//! boxes and counts at nearly every step, so both are calls of routines that the whole program shares.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use silo_ir::Type;
use silo_ir::layout::{Layout, Reference, UNCOUNTED_BIT};

use super::{Address, Emitter, Region, Register, Value, block_args};
use crate::item::{Count, Routine};
use crate::{Result, abi};

const DOUBLE_ROTATION: i64 = 2;

fn box_signature(payload: &Layout) -> Signature {
    Signature { returns: vec![AbiParam::new(I64)], ..Emitter::counting_signature(payload) }
}

impl Emitter<'_> {
    pub fn box_uniform(&mut self, payload: &Value) -> Register {
        let (layout, parts) = (&payload.layout, self.flatten(payload));
        let may_be_immediate = self.unit.module.declarations.may_be_immediate(layout.ty);
        match parts[..] {
            [] if may_be_immediate => return self.word(-1),
            [small] if may_be_immediate && layout.size < 8 => {
                let bits = self.bit_cast(small, self.type_of(small).as_int());
                let wide = self.resize(bits, I64, false);
                return self.ins().bnot(wide);
            }
            [only] if may_be_immediate => match self.constant(only) {
                Some(bits) if bits << 1 >> 1 == bits => return self.word(bits | UNCOUNTED_BIT as i64),
                _ => {}
            },
            _ => {}
        }
        self.call_with(Routine::Box(layout.ty).into(), box_signature(layout), &parts)[0]
    }

    /// The body of [`Routine::Box`], up to its last return.
    pub fn box_routine(&mut self, ty: Type) -> Result<Register> {
        let layout = self.layout(ty)?;
        let params = self.begin(box_signature(&layout));
        if self.unit.module.declarations.may_be_immediate(ty) {
            let mut bits = self.bit_cast(params[0], I64);
            if self.type_of(params[0]) == F64 {
                bits = self.ins().rotl_imm_u(bits, DOUBLE_ROTATION);
            }
            let (narrowed, too_wide) = (self.extend_63_bits(bits), self.cold_block());
            let differs = self.ins().icmp(IntCC::NotEqual, narrowed, bits);
            self.leave_if(differs, too_wide);
            let immediate = self.ins().bor_imm_s(bits, UNCOUNTED_BIT as i64);
            self.ins().return_(&[immediate]);
            self.switch_to(too_wide);
        }
        let object = self.allocate(ty, None)?;
        self.store(&Value::unflatten(layout, &params), Address::content(object));
        Ok(object)
    }

    /// For a type that may be immediate.
    pub fn unbox_uniform(&mut self, word: Register, layout: Arc<Layout>) -> Value {
        let Some(&ty) = Value::flat_types(&layout).first() else { return Value::unflatten(layout, &[]) };
        if layout.size < 8 {
            let wide = self.ins().bnot(word);
            let bits = self.resize(wide, ty.as_int(), false);
            return Value::scalar(layout, self.bit_cast(bits, ty));
        }
        let (boxed, done) = (self.block(), self.block());
        let mut immediate = self.extend_63_bits(word);
        if ty == F64 {
            immediate = self.ins().rotr_imm_u(immediate, DOUBLE_ROTATION);
        }
        let is_immediate = self.compare(IntCC::SignedLessThan, word, 0);
        self.ins().brif(is_immediate, done, &block_args(&[immediate]), boxed, &[]);
        self.switch_to(boxed);
        let stored = self.read(I64, Region::Values, Address::content(word));
        self.jump(done, &[stored]);
        self.switch_to(done);
        let bits = self.builder.append_block_param(done, I64);
        Value::scalar(layout, self.bit_cast(bits, ty))
    }

    fn extend_63_bits(&mut self, word: Register) -> Register {
        let shifted = self.ins().ishl_imm_u(word, 1);
        self.ins().sshr_imm_u(shifted, 1)
    }

    /// Whether [`Self::count_word`] serves. It is neither atomic nor tallied.
    pub(super) fn counts_by_word(&self, reference: Option<Reference>) -> bool {
        reference.is_some_and(|reference| reference.referent == Some(Type::uniform()) && !reference.is_weak)
            && !self.unit.types.is_threaded
            && !self.unit.options.count_rc
    }

    pub(super) fn count_word(&mut self, count: Count, word: Register) {
        if self.constant(word).is_none() {
            self.call_with(Routine::CountWord(count).into(), abi::words(CallConv::PreserveAll, 1, 0), &[word]);
        }
    }
}
