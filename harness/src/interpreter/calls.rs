//! Frames, closures and coroutines.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use silo_ir::layout::{LEAST_ADDRESS, Member};

use super::code::{Call, Callee, Code, Continuation, ForwarderId, FunctionId, Label, Slot};
use super::machine::{Flow, Machine};
use super::memory::Address;
use super::objects::Task;
use super::report::{Checked, SiteId, Stop};
use super::values::{Held, number};

/// Code lies here, far from all memory.
const FUNCTIONS: Address = 1 << 44;
const FORWARDERS: Address = FUNCTIONS + (1 << 40);

/// Set in the code of a closure whose context is its one capture.
pub const TAKES_CONTEXT: Address = 4;

/// The frames of a built program may take an eighth of this. These are larger, as no two values share a place.
const MOST_FRAME_BYTES: usize = 1 << 30;
const FRAME_OVERHEAD: usize = size_of::<Frame>();

impl FunctionId {
    pub fn address(self) -> Address {
        FUNCTIONS + 8 * self.index() as u64
    }
}

impl ForwarderId {
    pub fn address(self) -> Address {
        FORWARDERS + 8 * self.index() as u64
    }
}

/// How a closure calls the function that it was made from.
pub struct Forwarder {
    /// The fields of the context that are passed, each with whether the callee takes ownership.
    pub captures: Vec<(Member, bool)>,
    /// The offset in the context of the function, and how to call it.
    pub callee_offset: u32,
    pub callee_is_closure: bool,
}

#[derive(Default)]
pub struct Frame {
    pub code: Rc<Code>,
    /// The index of the operation after the one that is running.
    pub next: usize,
    pub registers: Vec<u8>,
    pub continuation: Continuation,
    /// The tasks below this index belong to callers.
    pub first_task: usize,
    /// The innermost call in the user's code that led here.
    pub user_caller: Option<SiteId>,
    /// The latest object that each operation has made in this frame.
    pub objects: Vec<(usize, Address)>,
}

/// A coroutine at its `yield`.
pub struct Suspended {
    frame: Frame,
    resume: Label,
    unwind: Label,
}

impl Frame {
    #[inline]
    pub fn bytes(&self, slot: Slot) -> &[u8] {
        &self.registers[slot.offset as usize..][..slot.size as usize]
    }

    #[inline]
    pub fn padded(&self, slot: Slot) -> &[u8] {
        &self.registers[slot.offset as usize..][..slot.padded_size() as usize]
    }

    #[inline]
    pub fn word(&self, slot: Slot) -> u64 {
        number(&self.registers[slot.offset as usize..][..8])
    }

    #[inline]
    pub fn set_word(&mut self, slot: Slot, word: u64) {
        self.registers[slot.offset as usize..][..8].copy_from_slice(&word.to_le_bytes());
    }

    /// Fills a slot with as much of `bytes` as fits.
    #[inline]
    pub fn set(&mut self, slot: Slot, bytes: &[u8]) {
        if let (8, Some(word)) = (slot.size, bytes.first_chunk()) {
            return self.set_word(slot, u64::from_le_bytes(*word));
        }
        let target = &mut self.registers[slot.offset as usize..][..slot.padded_size() as usize];
        let (value, padding) = target.split_at_mut(bytes.len().min(slot.size as usize));
        value.copy_from_slice(&bytes[..value.len()]);
        padding.fill(0);
    }

    #[inline]
    pub fn go_to(&mut self, label: Label) {
        self.next = self.code.labels[label] as usize;
    }
}

impl Machine<'_> {
    pub fn call(&mut self, call: &Call) -> Checked<Flow> {
        self.arguments.clear();
        for &arg in &call.args {
            self.arguments.extend_from_slice(self.frame.padded(arg));
        }
        let function = match call.callee {
            Callee::Direct(function) => function,
            Callee::Thin(code) => self.resolve(self.frame.word(code), 0)?,
            Callee::Closure { value, is_consumed } => {
                let context = self.frame.word(value.part(8, 8));
                if is_consumed && context as i64 >= LEAST_ADDRESS as i64 {
                    self.tasks.push(Task::Release(Held { object: context, is_weak: false }));
                }
                self.resolve(self.frame.word(value), context)?
            }
        };
        self.enter(function, call.continuation)
    }

    /// Finds the function behind a closure, and adds what it captured to the arguments.
    fn resolve(&mut self, mut code: Address, mut context: Address) -> Checked<FunctionId> {
        let index = |code: Address, base| (code.wrapping_sub(base) / 8) as usize;
        while let Some(forwarder) = self.forwarders.as_values_slice().get(index(code, FORWARDERS)).cloned() {
            let field = |offset: u32| context.wrapping_add(offset.into());
            for (capture, is_owned) in &forwarder.captures {
                self.arguments.extend_from_slice(self.memory.read_value(field(capture.offset), &capture.layout)?);
                self.arguments.resize(self.arguments.len().next_multiple_of(8), 0);
                if *is_owned {
                    self.retain_at(field(capture.offset), &capture.layout)?;
                }
            }
            code = self.memory.read_word(field(forwarder.callee_offset))?;
            context = if forwarder.callee_is_closure {
                self.memory.read_word(field(forwarder.callee_offset + 8))?
            } else {
                0
            };
        }
        if code & TAKES_CONTEXT != 0 {
            self.arguments.extend(context.to_le_bytes());
        }
        let function = Some(index(code, FUNCTIONS)).filter(|&index| index < self.module.functions.len());
        function.map(FunctionId::new).ok_or_else(|| Stop::invalid(format!("{code:#x} is called, but is no function")))
    }

    /// Calls a function with [`Machine::arguments`].
    pub fn enter(&mut self, function: FunctionId, continuation: Continuation) -> Checked<Flow> {
        self.take_steps(1)?;
        let Some(code) = self.code_of(function)? else {
            let result = self.call_foreign(function)?;
            self.frame.set(continuation.result, &result);
            return self.run_tasks();
        };
        if code.params_size as usize != self.arguments.len() {
            let name = self.module.functions[function.index()].name;
            return Err(Stop::invalid(format!("`{name}` is called with arguments of the wrong types")));
        }
        let mut registers = self.spare_registers.pop().unwrap_or_default();
        registers.resize(registers.len().max(code.frame_size as usize), 0);
        registers[..self.arguments.len()].copy_from_slice(&self.arguments);
        let user_caller = self.trace().user;
        self.push_frame(Frame {
            code,
            next: 0,
            registers,
            continuation,
            first_task: 0,
            user_caller,
            objects: Vec::new(),
        })
    }

    fn push_frame(&mut self, frame: Frame) -> Checked<Flow> {
        self.frame_bytes += frame.registers.len() + FRAME_OVERHEAD;
        if self.frame_bytes > MOST_FRAME_BYTES {
            return Err(Stop::trap("stack overflow"));
        }
        self.callers.push(std::mem::replace(&mut self.frame, Frame { first_task: self.tasks.len(), ..frame }));
        Ok(Flow::Switched)
    }

    fn pop_frame(&mut self) -> Frame {
        let caller = self.callers.pop().expect("the outermost frame has no code, so it never returns");
        self.frame_bytes -= self.frame.registers.len() + FRAME_OVERHEAD;
        std::mem::replace(&mut self.frame, caller)
    }

    /// Returns or throws a value.
    pub fn leave(&mut self, value: Slot, is_error: bool) -> Checked<Flow> {
        let Continuation { result, token, error } = self.frame.continuation;
        let handler = error.filter(|_| is_error);
        if token.is_some() {
            return Err(Stop::invalid("a coroutine ends without yielding"));
        }
        if is_error && handler.is_none() {
            return Err(Stop::invalid("an error is thrown to a caller that does not expect one"));
        }
        while let Some((_, object)) = self.frame.objects.pop() {
            self.end_frame_object(object);
        }
        let callee = self.pop_frame();
        self.frame.set(handler.map_or(result, |(slot, _)| slot), callee.bytes(value));
        handler.into_iter().for_each(|(_, label)| self.frame.go_to(label));
        self.spare_registers.push(callee.registers);
        self.run_tasks().map(|_| Flow::Switched)
    }

    pub fn suspend(&mut self, value: Slot, resume: Label, unwind: Label) -> Checked<Flow> {
        let Continuation { result, token: Some(token), .. } = self.frame.continuation else {
            return Err(Stop::invalid("a coroutine yields twice"));
        };
        let frame = self.pop_frame();
        self.frame.set(result, frame.bytes(value));
        // Coroutines end in nearly the reverse of the order in which they began, so few gaps stay in the list.
        self.frame.set_word(token, self.suspended.len() as u64);
        self.suspended.push(Some(Suspended { frame, resume, unwind }));
        Ok(Flow::Switched)
    }

    pub fn resume(&mut self, token: u64, is_abort: bool) -> Checked<Flow> {
        let suspended = self.suspended.get_mut(token as usize).and_then(Option::take);
        let Suspended { mut frame, resume, unwind } =
            suspended.ok_or_else(|| Stop::invalid("a coroutine that has ended is resumed"))?;
        while self.suspended.pop_if(|last| last.is_none()).is_some() {}
        frame.go_to(if is_abort { unwind } else { resume });
        self.push_frame(Frame { continuation: Continuation::default(), ..frame })
    }

    /// Makes an object last until the running operation makes another, or the frame ends.
    pub fn adopt(&mut self, object: Address) {
        let maker = self.frame.next;
        match self.frame.objects.iter_mut().find(|(other, _)| *other == maker) {
            Some((_, latest)) => {
                let earlier = std::mem::replace(latest, object);
                self.end_frame_object(earlier);
            }
            None => self.frame.objects.push((maker, object)),
        }
    }
}
