//! Makes and frees objects. A small one comes off a free list, inline.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use silo_ir::layout::ObjectLayout;
use silo_ir::{Type, sym};
use silo_runtime::abi::{LARGEST_SMALL_OBJECT, State, messages};

use super::{Address, Callee, Emitter, Region, Register, Value, block_args, blocks, header};
use crate::build::Unit;
use crate::item::{Column, Count, Job, Routine};
use crate::{Error, Result};

/// More than the address space, and little enough that sizes cannot overflow.
const MOST_TAIL_BYTES: i64 = 1 << 48;
const LARGEST_IN_FRAME: i64 = 4096;

impl Unit<'_> {
    fn prefix_size(&self, ty: Type) -> i64 {
        if self.types.usage(ty).has_weak_count { -i64::from(header::WEAK_COUNT) } else { 0 }
    }

    /// Whether an object's death does nothing but give up its memory.
    pub fn dies_silently(&self, ty: Type) -> Result<bool> {
        let layout = self.layouts.object(ty)?;
        Ok(layout.fields.iter().map(|field| &field.layout).chain(&layout.tail).all(|part| part.is_trivial())
            && self.module.deinits(ty).next().is_none()
            && !self.types.usage(ty).has_weak_count
            && ty != blocks::holder())
    }

    /// Whether a job is only to put the object on a free list.
    fn only_frees(&self, job: Job, ty: Type) -> Result<bool> {
        let (layout, usage) = (self.layouts.object(ty)?, self.types.usage(ty));
        Ok(layout.size as usize <= LARGEST_SMALL_OBJECT
            && layout.tail.is_none()
            && !(usage.has_weak_count || usage.is_ever_in_frame)
            && (job == Job::Discard || self.dies_silently(ty)?))
    }
}

impl Emitter<'_> {
    /// An object with a count of one and uninitialised fields.
    pub fn allocate(&mut self, ty: Type, tail_count: Option<Register>) -> Result<Register> {
        self.tally(offset_of!(State, allocations));
        let layout = self.unit.layouts.object(ty)?;
        if let (Some(count), Some(element)) = (tail_count, &layout.tail) {
            let most = MOST_TAIL_BYTES / i64::from(element.stride());
            let is_too_large = self.compare(IntCC::UnsignedGreaterThan, count, most);
            self.trap_if(is_too_large, sym!(messages::OUT_OF_MEMORY));
        }
        let size = self.block_size(ty, &layout, tail_count);
        let block = self.take_block(size);
        self.start_object(block, ty, 0)
    }

    /// As [`Self::allocate`], but in the frame, unless the size does not suit.
    pub fn allocate_in_frame(&mut self, ty: Type, tail_count: Option<Register>) -> Result<Option<Register>> {
        let layout = self.unit.layouts.object(ty)?;
        let size = self.block_size(ty, &layout, tail_count);
        let Some(size @ 0..=LARGEST_IN_FRAME) = self.constant(size) else { return Ok(None) };
        let block = self.frame_memory(size as u32).base;
        self.start_object(block, ty, header::IN_FRAME).map(Some)
    }

    fn start_object(&mut self, block: Register, ty: Type, flags: i64) -> Result<Register> {
        let prefix = self.unit.prefix_size(ty);
        if prefix > 0 {
            let one = self.word(1);
            self.write(one, Region::Headers, block);
        }
        let object = self.pointer(Address::from(block).plus(prefix));
        self.write_header(object, header::fresh(self.unit.types.number(ty)?) | flags);
        Ok(object)
    }

    pub fn write_header(&mut self, object: Register, header: i64) {
        let header = self.word(header);
        self.write(header, Region::Headers, object);
    }

    /// The size of an object with its weak count. It is a literal if the number of tail elements is.
    fn block_size(&mut self, ty: Type, layout: &ObjectLayout, tail_count: Option<Register>) -> Register {
        let fixed = self.unit.prefix_size(ty) + i64::from(layout.size);
        let (Some(count), Some(element)) = (tail_count, &layout.tail) else { return self.word(fixed) };
        let stride = i64::from(element.stride());
        if let Some(count @ 0..=0xFFFF) = self.constant(count) {
            return self.word((fixed + count * stride + 7) & !7);
        }
        let tail = self.ins().imul_imm_u(count, stride);
        let size = self.ins().iadd_imm_u(tail, fixed + 7);
        self.ins().band_imm_s(size, !7)
    }

    /// Runs `listed` for a size that has a free list, and `other` for any other. They give the same number of words.
    fn by_size<const WORDS: usize>(
        &mut self,
        size: Register,
        listed: impl FnOnce(&mut Self) -> [Register; WORDS],
        other: impl FnOnce(&mut Self) -> [Register; WORDS],
    ) -> [Register; WORDS] {
        match self.constant(size) {
            Some(size) if size as usize > LARGEST_SMALL_OBJECT => other(self),
            Some(_) => listed(self),
            None => {
                let (large, done) = (self.block(), self.block());
                let is_large = self.compare(IntCC::UnsignedGreaterThan, size, LARGEST_SMALL_OBJECT as i64);
                self.leave_if(is_large, large);
                let words = listed(self);
                self.jump(done, &words);
                self.switch_to(large);
                let words = other(self);
                self.jump(done, &words);
                self.switch_to(done);
                words.map(|_| self.builder.append_block_param(done, I64))
            }
        }
    }

    fn take_block(&mut self, size: Register) -> Register {
        if self.unit.options.plain_malloc {
            return self.ask_c(sym!("silo_allocate_listed"), &[size]);
        }
        self.by_size(size, |this| [this.pop_free_list(size)], |this| [this.ask_c(sym!("silo_allocate"), &[size])])[0]
    }

    fn free_list(&mut self, size: Register) -> Address {
        let lists = self.state(offset_of!(State, free_lists));
        match self.constant(size) {
            Some(size) => lists.plus(size),
            None => Address { base: self.ins().iadd(lists.base, size), ..lists },
        }
    }

    fn pop_free_list(&mut self, size: Register) -> Register {
        let (empty, filled) = (self.cold_block(), self.block());
        let block = self.builder.append_block_param(filled, I64);
        let list = self.free_list(size);
        let first = self.read(I64, Region::Runtime, list);
        self.ins().brif(first, filled, &block_args(&[first]), empty, &[]);

        self.switch_to(empty);
        let state = self.state(0).base;
        self.call_preserving(Routine::Import(sym!("silo_refill")), &[state, size]);
        let first = self.read(I64, Region::Runtime, list);
        self.jump(filled, &[first]);

        self.switch_to(filled);
        let next = self.read(I64, Region::Headers, block);
        self.write(next, Region::Runtime, list);
        block
    }

    fn give_back_block(&mut self, block: Register, size: Register) {
        if self.unit.options.plain_malloc {
            return self.call_c(sym!("silo_free_listed"), &[block]);
        }
        let to_list = |this: &mut Self| {
            this.push_free_list(block, size);
            []
        };
        let to_c = |this: &mut Self| {
            this.call_c(sym!("free"), &[block]);
            []
        };
        self.by_size(size, to_list, to_c);
    }

    fn push_free_list(&mut self, block: Register, size: Register) {
        let list = self.free_list(size);
        let first = self.read(I64, Region::Runtime, list);
        self.write(first, Region::Headers, block);
        self.write(block, Region::Runtime, list);
    }

    /// One of the two fields that a class with tail elements starts with: how many are live, and how many fit.
    pub fn tail_field(&mut self, object: Register, layout: &ObjectLayout, index: usize) -> Result<Register> {
        let field = layout.fields.get(index).ok_or_else(|| Error::Unsupported("tail elements with no count".into()))?;
        let count = self.register(&Value::at(field.layout.clone(), Address::from(object).plus(field.offset)));
        Ok(self.resize(count, I64, false))
    }

    /// Replaces the box of the existential in memory by a copy, if it is shared.
    pub fn unshare_box(&mut self, existential: Type, place: Address, payload: Type) -> Result<()> {
        let shared = self.load(self.layout(existential)?, place);
        let object = self.register(&shared);
        let (is_shared, rare) = (self.is_shared(object), self.cold_block());
        self.when(is_shared, rare, |code| {
            let (copy, value) =
                (code.allocate(payload, None)?, Value::at(code.layout(payload)?, Address::content(object)));
            code.count(Count::Retain, &value)?;
            code.store(&value, Address::content(copy));
            code.store(&Value::scalar(shared.layout.clone(), copy), place);
            code.count(Count::Release, &shared)
        })
    }

    /// Tells weak references that an object is gone.
    pub fn mark_dying(&mut self, object: Register, ty: Type) {
        if self.unit.types.usage(ty).has_weak_count {
            let header = self.read(I64, Region::Headers, object);
            let header = self.ins().bor_imm_u(header, header::DYING);
            self.write(header, Region::Headers, object);
        }
    }

    /// Gives up the memory of an object of exactly this type.
    pub fn discard(&mut self, object: Register, ty: Type) -> Result<()> {
        let (layout, usage) = (self.unit.layouts.object(ty)?, self.unit.types.usage(ty));
        let done = self.block();
        if usage.has_weak_count {
            self.release_or(object, true, done);
        }
        if usage.is_ever_in_frame {
            let header = self.read(I64, Region::Headers, object);
            let is_in_frame = self.ins().band_imm_u(header, header::IN_FRAME);
            self.leave_if(is_in_frame, done);
        }
        let capacity = layout.tail.as_ref().map(|_| self.tail_field(object, &layout, 1)).transpose()?;
        let size = self.block_size(ty, &layout, capacity);
        let block = self.pointer(Address::from(object).plus(-self.unit.prefix_size(ty)));
        self.give_back_block(block, size);
        self.jump(done, &[]);
        self.switch_to(done);
        Ok(())
    }

    /// Destroys or discards an object, of which `referent` is the static type if it has one.
    pub fn do_job(&mut self, job: Job, object: Register, referent: Option<Type>) -> Result<()> {
        match referent.and_then(|referent| self.unit.types.only_object(referent)) {
            Some(ty) if self.unit.options.optimise && self.unit.only_frees(job, ty)? => self.discard(object, ty)?,
            None if self.is_in_loop => self.call_preserving(Routine::AnyObject(job), &[object]),
            _ => {
                let callee = self.job_callee(job, object, referent);
                self.call_routine(callee, &[object]);
            }
        }
        Ok(())
    }

    pub fn job_callee(&mut self, job: Job, object: Register, referent: Option<Type>) -> Callee {
        match referent.and_then(|referent| self.unit.types.only_object(referent)) {
            Some(ty) => Routine::Object(job, ty).into(),
            None => {
                let number = self.type_number(object);
                Callee::Indirect(self.look_up(Column::Job(job), number))
            }
        }
    }
}
