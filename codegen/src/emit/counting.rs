//! Retains and releases: of one reference, and of all that a value holds.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{AbiParam, AtomicRmwOp, Block, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::CallConv;
use silo_ir::layout::{LEAST_ADDRESS, Layout, Part, Reference, Shape};
use silo_runtime::abi::State;

use super::{Address, Emitter, Region, Register, Value, block_args, header};
use crate::item::{Count, Job, Routine};
use crate::{Error, Result};

/// A value with more references than this is counted by a routine of its own.
const MOST_INLINE_REFERENCES: u32 = 3;

fn is_simple(layout: &Layout) -> bool {
    layout.references <= MOST_INLINE_REFERENCES || layout.as_reference().is_some()
}

impl Emitter<'_> {
    pub fn count(&mut self, count: Count, value: &Value) -> Result<()> {
        let is_one_addition =
            count == Count::Retain && value.layout.as_reference().is_some_and(|reference| !reference.may_be_absent);
        let is_one_call = self.counts_by_word(value.layout.as_reference());
        if value.layout.is_trivial()
            || is_one_addition
            || is_one_call
            || is_simple(&value.layout) && !self.prefers_size()
        {
            return self.count_inline(count, value);
        }
        let args = self.flatten(value);
        self.call_with(Routine::Count(count, value.layout.ty).into(), Self::counting_signature(&value.layout), &args);
        Ok(())
    }

    pub fn counting_signature(layout: &Layout) -> Signature {
        let params = Value::flat_types(layout).into_iter().map(AbiParam::new).collect();
        Signature { params, returns: Vec::new(), call_conv: CallConv::Tail }
    }

    pub fn count_inline(&mut self, count: Count, value: &Value) -> Result<()> {
        if let Some(reference) = value.layout.as_reference() {
            let word = self.part(value, Part::word(0));
            return self.count_reference(count, word, reference);
        }
        match &value.layout.shape {
            _ if value.layout.is_trivial() => {}
            Shape::Scalar(_) | Shape::Reference(_) => {}
            Shape::Aggregate(members) => {
                for member in members.iter().filter(|member| !member.layout.is_trivial()) {
                    let member = self.member(value, member);
                    self.count_within(count, &member)?;
                }
            }
            Shape::Enum(cases) => {
                let done = self.block();
                let counted = cases.payloads.iter().map(|payload| payload.as_ref().is_some_and(|it| !it.is_trivial()));
                let blocks: Vec<_> = counted.map(|is_counted| if is_counted { self.block() } else { done }).collect();
                self.switch_enum(value, |case| blocks[case as usize])?;
                for (case, block) in (0..).zip(blocks).filter(|&(_, block)| block != done) {
                    self.switch_to(block);
                    let payload = self.payload(value, case)?;
                    self.count_within(count, &payload)?;
                    self.jump(done, &[]);
                }
                self.switch_to(done);
            }
        }
        Ok(())
    }

    fn count_within(&mut self, count: Count, part: &Value) -> Result<()> {
        if is_simple(&part.layout) { self.count_inline(count, part) } else { self.count(count, part) }
    }

    fn count_reference(&mut self, count: Count, word: Register, reference: Reference) -> Result<()> {
        if self.counts_by_word(Some(reference)) {
            self.count_word(count, word);
            return Ok(());
        }
        if count == Count::Retain && !reference.may_be_absent {
            let object = self.untagged(word, reference);
            self.retain(object, reference.is_weak);
            return Ok(());
        }
        let done = self.block();
        let object = self.object_or(word, reference, done);
        if count == Count::Retain {
            self.retain(object, reference.is_weak);
        } else {
            let job = self.release_or(object, reference.is_weak, done);
            self.do_job(job, object, reference.referent)?;
        }
        self.jump(done, &[]);
        self.switch_to(done);
        Ok(())
    }

    /// Ends the function with the release of a reference, which then takes no stack.
    pub fn release_and_return(&mut self, word: Register, reference: Reference) {
        let done = self.block();
        let object = self.object_or(word, reference, done);
        let job = self.release_or(object, reference.is_weak, done);
        let callee = self.job_callee(job, object, reference.referent);
        self.jump_to_routine(callee, &[object]);
        self.switch_to(done);
        self.ins().return_(&[]);
    }

    fn untagged(&mut self, word: Register, reference: Reference) -> Register {
        if reference.mask == u64::MAX { word } else { self.ins().band_imm_s(word, reference.mask as i64) }
    }

    /// The object that a reference points to. If there is none, goes to `absent`.
    fn object_or(&mut self, word: Register, reference: Reference, absent: Block) -> Register {
        let object = self.untagged(word, reference);
        if reference.may_be_absent {
            let is_absent = self.compare(IntCC::SignedLessThan, object, LEAST_ADDRESS as i64);
            self.leave_if(is_absent, absent);
        }
        object
    }

    /// The word with one of an object's counts, and what a reference adds to it.
    fn counter(object: Register, is_weak: bool) -> (Address, i64) {
        if is_weak { (Address::from(object).plus(header::WEAK_COUNT), 1) } else { (object.into(), header::ONE) }
    }

    fn retain(&mut self, object: Register, is_weak: bool) {
        if !is_weak {
            self.tally(offset_of!(State, retains));
        }
        let (address, one) = Self::counter(object, is_weak);
        self.add_in_memory(address, Region::Headers, one);
    }

    /// Releases an object that is known to have another reference, or to need no destroying.
    pub fn release_shared(&mut self, object: Register) {
        self.tally(offset_of!(State, releases));
        self.add_in_memory(object.into(), Region::Headers, -header::ONE);
    }

    /// Goes to `survives` unless this was the last reference. Otherwise the count is left at one, for the job to do.
    pub(super) fn release_or(&mut self, object: Register, is_weak: bool, survives: Block) -> Job {
        if !is_weak {
            self.tally(offset_of!(State, releases));
        }
        let (address, one) = Self::counter(object, is_weak);
        let last = if self.is_in_loop { self.cold_block() } else { self.block() };
        if self.unit.types.is_threaded {
            let count = self.add_atomically(address, -one);
            let is_last = self.compare(IntCC::UnsignedLessThan, count, 2 * one);
            self.branch(is_last, last, survives);
            self.switch_to(last);
            let restored = if is_weak { count } else { self.ins().bor_imm_u(count, header::DYING) };
            self.write(restored, Region::Headers, address);
        } else {
            let count = self.read(I64, Region::Headers, address);
            let is_last = self.compare(IntCC::UnsignedLessThan, count, 2 * one);
            self.leave_if(is_last, last);
            let fewer = self.ins().iadd_imm_s(count, -one);
            self.write(fewer, Region::Headers, address);
            self.jump(survives, &[]);
            self.switch_to(last);
        }
        if is_weak { Job::Discard } else { Job::Destroy }
    }

    fn add_in_memory(&mut self, address: Address, region: Region, amount: i64) {
        if self.unit.types.is_threaded {
            self.add_atomically(address, amount);
        } else {
            let old = self.read(I64, region, address);
            let new = self.ins().iadd_imm_s(old, amount);
            self.write(new, region, address);
        }
    }

    /// Gives the old value.
    fn add_atomically(&mut self, address: Address, amount: i64) -> Register {
        let (pointer, amount) = (self.pointer(address), self.word(amount));
        self.ins().atomic_rmw(I64, MemFlagsData::trusted(), AtomicRmwOp::Add, pointer, amount)
    }

    /// Adds one to a counter of `--count-rc`.
    pub(super) fn tally(&mut self, counter: usize) {
        if self.unit.options.count_rc {
            let address = self.main_state(counter);
            self.add_in_memory(address, Region::Runtime, 1);
        }
    }

    pub fn make_immortal(&mut self, object: Register) {
        self.add_in_memory(object.into(), Region::Headers, silo_runtime::abi::IMMORTAL_HEADER);
    }

    pub fn is_shared(&mut self, object: Register) -> Register {
        let header = self.read(I64, Region::Headers, object);
        self.compare(IntCC::UnsignedGreaterThanOrEqual, header, 2 * header::ONE)
    }

    pub fn is_unique(&mut self, value: &Value) -> Result<Register> {
        let (word, reference) = self.as_reference(value)?;
        let test = |this: &mut Self, object| {
            let header = this.read(I64, Region::Headers, object);
            this.compare(IntCC::UnsignedLessThan, header, 2 * header::ONE)
        };
        if !reference.may_be_absent {
            let object = self.untagged(word, reference);
            return Ok(test(self, object));
        }
        let (absent, done) = (self.block(), self.block());
        let object = self.object_or(word, reference, absent);
        let is_unique = test(self, object);
        self.jump(done, &[is_unique]);
        self.switch_to(absent);
        let never = self.integer(I8, 0);
        self.jump(done, &[never]);
        self.switch_to(done);
        Ok(self.builder.append_block_param(done, I8))
    }

    /// Retains the object of a weak or unowned reference, and gives it. Gives null if it has begun to die.
    pub fn upgrade(&mut self, value: &Value) -> Result<Register> {
        let (word, reference) = self.as_reference(value)?;
        let (kept, attempt, dead, done) = (self.block(), self.block(), self.block(), self.block());
        let object = self.object_or(word, reference, kept);
        let header = self.read(I64, Region::Headers, object);
        self.jump(attempt, &[header]);

        self.switch_to(attempt);
        let header = self.builder.append_block_param(attempt, I64);
        let is_dying = self.ins().band_imm_u(header, header::DYING);
        self.leave_if(is_dying, dead);
        let retained = self.ins().iadd_imm_u(header, header::ONE);
        if self.unit.types.is_threaded {
            // Another thread may have just released the last reference, and not yet have marked the object.
            let is_released = self.compare(IntCC::UnsignedLessThan, header, header::ONE);
            self.leave_if(is_released, dead);
            let found = self.ins().atomic_cas(MemFlagsData::trusted(), object, header, retained);
            let (has_changed, rest) = (self.ins().icmp(IntCC::NotEqual, found, header), self.block());
            self.ins().brif(has_changed, attempt, &block_args(&[found]), rest, &[]);
            self.switch_to(rest);
        } else {
            self.write(retained, Region::Headers, object);
        }
        self.tally(offset_of!(State, retains));
        self.jump(kept, &[]);

        self.switch_to(kept);
        self.jump(done, &[word]);
        self.switch_to(dead);
        let null = self.word(0);
        self.jump(done, &[null]);
        self.switch_to(done);
        Ok(self.builder.append_block_param(done, I64))
    }

    fn as_reference(&mut self, value: &Value) -> Result<(Register, Reference)> {
        let ty = value.layout.ty;
        let reference =
            value.layout.as_reference().ok_or_else(|| Error::Unsupported(format!("`{ty}` as one reference")))?;
        Ok((self.part(value, Part::word(0)), reference))
    }
}
