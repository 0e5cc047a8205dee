//! Managed values, scopes, and the cleanups that run on every way out of them.

use std::rc::Rc;

use silo_ir::{Attributes, Block, Instruction, LoadQualifier, Ownership, Type, Value, ValueList};
use smallvec::SmallVec;

use super::designated::Abandonment;
use super::emitter::Emitter;
use super::flags::Part;
use super::place::Place;
use crate::typed;

/// Exits with the same target share their code from every so many cleanups on. That keeps the code linear in a
/// function with many variables and many exits, without a block for each cleanup.
const SHARING_INTERVAL: usize = 8;

/// A value, and the cleanup that owns it if it is a temporary. Any other is valid until the current scope ends.
#[derive(Clone, Copy)]
pub(super) struct Managed {
    pub value: Value,
    cleanup: Option<CleanupId>,
}

#[derive(Clone, Copy)]
pub(super) struct CleanupId(usize);

#[derive(Clone)]
pub(super) enum Cleanup<'a> {
    Destroy(Value),
    /// Destroys a tuple from its last element to its first. Swift holds a temporary one as separate values.
    DestroyElements(Value),
    /// Ends the borrow of something that cannot change.
    EndBorrow(Value),
    /// Ends the borrow of a variable's value, which must not outlast the access.
    EndLoan(Value),
    EndAccess(Value),
    DestroyAddr(Value),
    DeallocStack(Value),
    /// Ends the coroutine with this token.
    EndApply(Value),
    /// Assigns the value in a stack slot to a place.
    WriteBack(Rc<Place>, Value),
    /// Destroys those parts of a variable that have been initialised, and its box if it has one.
    Partial(Rc<[Part]>, Option<Value>),
    /// Takes apart an instance whose initialiser has failed.
    Abandon(Rc<Abandonment>),
    /// Frees the instance that a failed initialiser leaves.
    Unfinished {
        instance: Value,
        progress: Value,
    },
    Defer(&'a typed::Block),
}

struct Entry<'a> {
    /// Empty once its value has been handed on.
    cleanup: Option<Cleanup<'a>>,
    /// For each target, a block that runs this cleanup and those below it, and then goes there.
    shared: SmallVec<[(Block, Block); 1]>,
}

#[derive(Default)]
pub(super) struct Cleanups<'a>(Vec<Entry<'a>>);

/// A block outside the cleanups from `depth` on.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub block: Block,
    depth: usize,
    /// An error goes there, so coroutines are aborted on the way.
    unwinds: bool,
}

impl Managed {
    pub fn borrowed(value: Value) -> Self {
        Self { value, cleanup: None }
    }

    pub fn is_temporary(self) -> bool {
        self.cleanup.is_some()
    }
}

impl From<Value> for Managed {
    fn from(value: Value) -> Self {
        Self::borrowed(value)
    }
}

impl Exit {
    pub fn unwinding(self) -> Self {
        Self { unwinds: true, ..self }
    }
}

impl<'a> Emitter<'a> {
    pub fn defer(&mut self, cleanup: Cleanup<'a>) -> CleanupId {
        self.cleanups.0.push(Entry { cleanup: Some(cleanup), shared: SmallVec::new() });
        CleanupId(self.cleanups.0.len() - 1)
    }

    /// Every path from the cleanup to the end of its scope must come through here, or have left already.
    pub fn cancel(&mut self, CleanupId(index): CleanupId) {
        self.cleanups.0[index].cleanup = None;
        self.cleanups.0[index..].iter_mut().for_each(|entry| entry.shared.clear());
    }

    /// Makes a temporary of a value that has just been produced.
    pub fn manage(&mut self, value: Value) -> Managed {
        let value = match self.func[value].ownership {
            Ownership::None | Ownership::Guaranteed => return Managed::borrowed(value),
            Ownership::Owned => value,
            Ownership::Unowned => self.copy(value),
        };
        let elements = self.type_of(value).as_tuple().unwrap_or_default();
        let has_order = elements.iter().filter(|element| !self.is_trivial(element.ty)).count() > 1;
        let cleanup = if has_order { Cleanup::DestroyElements(value) } else { Cleanup::Destroy(value) };
        Managed { value, cleanup: Some(self.defer(cleanup)) }
    }

    /// Gives a temporary a new cleanup, which destroys it in one piece.
    pub fn keep_whole(&mut self, managed: Managed) -> Managed {
        if !managed.is_temporary() {
            return managed;
        }
        let value = self.take(managed);
        Managed { value, cleanup: Some(self.defer(Cleanup::Destroy(value))) }
    }

    /// An owned value, which the caller must consume: the temporary itself, or else a copy.
    pub fn take(&mut self, managed: Managed) -> Value {
        let Some(cleanup) = managed.cleanup else { return self.copy(managed.value) };
        self.cancel(cleanup);
        managed.value
    }

    /// A temporary, whether or not the value was one.
    pub fn own(&mut self, managed: Managed) -> Managed {
        let value = self.take(managed);
        self.manage(value)
    }

    /// Destroys a temporary now.
    pub fn discard(&mut self, managed: Managed) {
        if managed.is_temporary() {
            self.scoped(|emitter| emitter.own(managed));
        }
    }

    /// A value that can be projected until the scope ends. A temporary cannot be taken after this.
    pub fn borrow(&mut self, value: Value) -> Value {
        if self.func[value].ownership != Ownership::Owned {
            return value;
        }
        let borrowed = self.add(Instruction::BeginBorrow { value });
        self.defer(Cleanup::EndBorrow(borrowed));
        borrowed
    }

    /// The operand for an instruction that forwards ownership: owned for a temporary, and otherwise borrowed.
    pub fn forward(&mut self, managed: Managed) -> Value {
        if managed.is_temporary() { self.take(managed) } else { self.borrow(managed.value) }
    }

    pub fn forwarding(&mut self, managed: Managed, instruction: impl FnOnce(Value) -> Instruction) -> Managed {
        let value = self.forward(managed);
        self.add_managed(instruction(value))
    }

    /// Borrows the value in memory until the scope ends. `end` says whether the memory may change after that.
    pub fn load_borrow(&mut self, address: Value, end: fn(Value) -> Cleanup<'a>) -> Managed {
        if self.is_trivial(self.pointee(address)) {
            return self.load_managed(address, LoadQualifier::Trivial);
        }
        let value = self.add(Instruction::LoadBorrow { address });
        self.defer(end(value));
        Managed::borrowed(value)
    }

    /// Uninitialised memory, until the scope ends.
    pub fn stack_slot(&mut self, ty: Type) -> Value {
        let address = self.add(Instruction::AllocStack { ty });
        self.defer(Cleanup::DeallocStack(address));
        address
    }

    /// Memory that holds a value until the scope ends.
    pub fn materialise(&mut self, value: Managed) -> (Value, Option<CleanupId>) {
        let ty = self.type_of(value.value);
        let address = self.stack_slot(ty);
        self.store(value, address, silo_ir::StoreQualifier::Init);
        (address, (!self.is_trivial(ty)).then(|| self.defer(Cleanup::DestroyAddr(address))))
    }

    /// The payload of an indirect case. A temporary box gives a copy and dies.
    pub fn unbox(&mut self, boxed: Managed) -> Managed {
        let address = self.add_with(Attributes::IMMUTABLE, Instruction::ProjectBox { value: boxed.value });
        if !boxed.is_temporary() {
            return self.load_borrow(address, Cleanup::EndBorrow);
        }
        let content = self.load_managed(address, LoadQualifier::Copy);
        self.discard(boxed);
        content
    }

    pub fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.cleanups.0.len();
        let result = emit(self);
        self.pop_to(depth);
        result
    }

    /// Runs `emit` in a scope, and gives an owned value that the caller must consume.
    pub fn owned(&mut self, emit: impl FnOnce(&mut Self) -> Managed) -> Value {
        self.scoped(|emitter| {
            let result = emit(emitter);
            emitter.take(result)
        })
    }

    /// Runs `emit` in a scope that its result outlives. If all that the scope did was to borrow what cannot change,
    /// it stays open, and a borrowed result needs no copy.
    pub fn confined(&mut self, emit: impl FnOnce(&mut Self) -> Managed) -> Managed {
        let depth = self.cleanups.0.len();
        let result = emit(self);
        let only_borrows = |entry: &Entry<'_>| matches!(entry.cleanup, None | Some(Cleanup::EndBorrow(_)));
        let is_borrowed = !result.is_temporary() && self.func[result.value].ownership != Ownership::None;
        if is_borrowed && self.cleanups.0[depth..].iter().all(only_borrows) {
            return result;
        }
        let value = self.take(result);
        self.pop_to(depth);
        self.manage(value)
    }

    fn pop_to(&mut self, depth: usize) {
        while self.cleanups.0.len() > depth {
            if let Some(cleanup) = self.cleanups.0.pop().and_then(|entry| entry.cleanup)
                && !self.has_left()
            {
                self.run(cleanup, false);
            }
        }
    }

    /// A new block outside all cleanups that are added from now on.
    pub fn exit(&mut self) -> Exit {
        Exit { block: self.add_block(), depth: self.cleanups.0.len(), unwinds: false }
    }

    /// An exit that is passed one owned value, unless that is `()`.
    pub fn exit_with(&mut self, ty: Type) -> Exit {
        let exit = self.exit();
        if !ty.is_unit() {
            self.add_param(exit.block, ty, Ownership::Owned);
        }
        exit
    }

    /// Goes on at an exit, with the value that it is passed.
    pub fn arrive(&mut self, exit: Exit) -> Managed {
        self.enter(exit.block);
        self.passed_to(exit.block).unwrap_or_else(|| self.unit())
    }

    /// Manages the parameter of the current block, if it has one.
    pub fn passed_to(&mut self, block: Block) -> Option<Managed> {
        self.func.params(block).first().copied().map(|value| self.manage(value))
    }

    pub fn leave_with(&mut self, exit: Exit, value: Managed) {
        let Some(&param) = self.func.params(exit.block).first() else { return self.leave(exit, &[]) };
        let value = self.retype(value, self.type_of(param));
        let value = self.take(value);
        self.leave(exit, &[value]);
    }

    /// Runs the cleanups on the way to an exit, and passes it these owned values.
    pub fn leave(&mut self, exit: Exit, args: &[Value]) {
        if self.has_left() {
            return;
        }
        let mut args = ValueList::from_slice(args);
        for index in (exit.depth..self.cleanups.0.len()).rev() {
            let entry = &self.cleanups.0[index];
            let cleanup = entry.cleanup.clone();
            if (index - exit.depth + 1).is_multiple_of(SHARING_INTERVAL) || matches!(cleanup, Some(Cleanup::Defer(_))) {
                if let Some(&(_, shared)) = entry.shared.iter().find(|(target, _)| *target == exit.block) {
                    return self.jump(shared, &args);
                }
                let shared = self.add_block();
                self.cleanups.0[index].shared.push((exit.block, shared));
                self.jump(shared, &args);
                self.enter(shared);
                args = args.iter().map(|&arg| self.add_param(shared, self.type_of(arg), Ownership::Owned)).collect();
            }
            if let Some(cleanup) = cleanup {
                self.run(cleanup, exit.unwinds);
            }
        }
        self.jump(exit.block, &args);
    }

    fn run(&mut self, cleanup: Cleanup<'a>, unwinds: bool) {
        let instruction = match cleanup {
            Cleanup::Destroy(value) => Instruction::DestroyValue { value },
            Cleanup::DestroyElements(value) => {
                let inst = self.push(Instruction::DestructureTuple { value });
                let elements = self.func[inst].results.clone();
                return self.scoped(|emitter| elements.into_iter().for_each(|element| _ = emitter.manage(element)));
            }
            Cleanup::EndBorrow(value) | Cleanup::EndLoan(value) => Instruction::EndBorrow { value },
            Cleanup::EndAccess(access) => Instruction::EndAccess { access },
            Cleanup::DestroyAddr(address) => Instruction::DestroyAddr { address },
            Cleanup::DeallocStack(address) => Instruction::DeallocStack { address },
            Cleanup::EndApply(token) if unwinds => Instruction::AbortApply { token },
            Cleanup::EndApply(token) => Instruction::EndApply { token },
            Cleanup::WriteBack(place, slot) => {
                return self.scoped(|emitter| {
                    let value = emitter.load_managed(slot, LoadQualifier::Take);
                    emitter.assign(&place, value);
                });
            }
            Cleanup::Partial(parts, boxed) => return self.destroy_partial(&parts, boxed),
            Cleanup::Abandon(abandonment) => return self.abandon(&abandonment),
            Cleanup::Unfinished { instance, progress } => return self.free_unfinished(instance, progress),
            Cleanup::Defer(block) => {
                let was_deferred = std::mem::replace(&mut self.variables.in_defer, true);
                self.block(block);
                self.variables.in_defer = was_deferred;
                return;
            }
        };
        self.push(instruction);
    }
}
