//! Counts and destroys objects.
//!
//! Destruction is a stack of [`Task`]s. A frame goes on only when the tasks that it started are done, and a `deinit`
//! is one more frame, so objects die depth first and a long chain needs no recursion.

use std::sync::Arc;

use silo_ir::layout::{HEADER_SIZE, LEAST_ADDRESS, Layout, ObjectLayout};
use silo_runtime::abi::messages;

use super::code::{Continuation, FunctionId, References, Slot};
use super::machine::{Flow, Machine};
use super::memory::{Action, Address, BlockId, BlockKind, Memory, Shadow};
use super::report::{Checked, Stop};
use super::types::{Described, Descriptor};
use super::values::{Held, collect_references};

/// The count of an object that is never freed.
pub const IMMORTAL: u32 = u32::MAX;
/// Added to the count once it has reached zero, since a `deinit` may still copy `self`.
pub const DYING: u32 = 1 << 31;

pub enum Task {
    Release(Held),
    Deinit(FunctionId, Address),
    ReleaseFields(Address),
    ReleaseElements { next: Address, count: u64, element: Arc<Layout> },
    Free(Address),
}

/// Consecutive values in memory.
pub struct Elements<'a> {
    pub start: Address,
    pub count: u64,
    pub layout: &'a Arc<Layout>,
}

impl Memory {
    /// The strong count of an object, which must not have been freed.
    #[inline]
    pub fn count(&self, object: Address, action: Action) -> Checked<u32> {
        if self.shadow(object) == Shadow::Header { Ok(self.peek(object)) } else { Err(action.at(object)) }
    }

    pub fn descriptor(&self, object: Address) -> Checked<Descriptor> {
        self.count(object, Action::Inspect).map(|_| Descriptor::from_u32(self.peek(object + 4)))
    }

    /// The block of an object that a weak reference may point to.
    fn weak_target(&self, object: Address, action: Action) -> Checked<BlockId> {
        let is_object = matches!(self.shadow(object), Shadow::Header | Shadow::Remains);
        self.block_at(object).filter(|_| is_object).ok_or_else(|| action.at(object))
    }

    /// The live tail elements of an object. Its first field counts them.
    pub fn tail<'a>(&self, object: Address, layout: &'a ObjectLayout) -> Checked<Option<Elements<'a>>> {
        let (Some(element), Some(count)) = (&layout.tail, layout.fields.first()) else { return Ok(None) };
        let count = super::values::number(self.read_value(object + u64::from(count.offset), &count.layout)?);
        Ok(Some(Elements { start: object + u64::from(layout.size), count, layout: element }))
    }
}

impl Machine<'_> {
    pub fn allocate_object(&mut self, descriptor: Descriptor, tail_count: u64, kind: BlockKind) -> Checked<Address> {
        let layout = &self.types.blueprint(descriptor)?.layout;
        let tail_size = layout.tail.as_ref().map_or(0, |element| tail_count.saturating_mul(element.stride().into()));
        let size = tail_size.saturating_add(layout.size.into());
        let object = self.allocate(size, kind)?;
        self.memory.mark(object, HEADER_SIZE.into(), Shadow::Unusable);
        self.memory.mark(object, 1, Shadow::Header);
        self.memory.poke(object, if kind == BlockKind::Static { IMMORTAL } else { 1 });
        self.memory.poke(object + 4, descriptor.as_u32());
        self.counts.allocations += u64::from(kind == BlockKind::Object);
        Ok(object)
    }

    /// The immortal, zero-filled instance of a class.
    pub fn empty_object(&mut self, descriptor: Descriptor) -> Checked<Address> {
        if let Some(&known) = self.empty_objects.get(&descriptor) {
            return Ok(known);
        }
        let object = self.allocate_object(descriptor, 0, BlockKind::Static)?;
        let fields = object + u64::from(HEADER_SIZE);
        let size = u64::from(self.types.blueprint(descriptor)?.layout.size - HEADER_SIZE);
        self.memory.fill(fields, size, 0)?;
        self.memory.mark(fields, size, Shadow::Constant);
        self.empty_objects.insert(descriptor, object);
        Ok(object)
    }

    pub fn make_immortal(&mut self, object: Address) -> Checked {
        self.memory.count(object, Action::Retain).map(|_| self.memory.poke(object, IMMORTAL))
    }

    /// Calls `each` on the references in a value, first to last.
    #[inline]
    pub fn for_each_reference(
        &mut self,
        value: Slot,
        references: &References,
        mut each: impl FnMut(&mut Self, Held) -> Checked,
    ) -> Checked {
        match references {
            References::One(reference) => {
                Held::within(self.frame.word(value), *reference).map_or(Ok(()), |held| each(self, held))
            }
            References::Within(layout) => {
                collect_references(layout, self.frame.bytes(value), &mut self.held);
                self.for_each_collected(each)
            }
        }
    }

    fn for_each_collected(&mut self, mut each: impl FnMut(&mut Self, Held) -> Checked) -> Checked {
        let mut found = std::mem::take(&mut self.held);
        let outcome = found.drain(..).try_for_each(|held| each(self, held));
        self.held = found;
        outcome
    }

    /// Retains the references in the value at an address.
    pub fn retain_at(&mut self, address: Address, layout: &Layout) -> Checked {
        self.memory.collect_references(address, layout, &mut self.held)?;
        self.for_each_collected(|machine, held| machine.retain(held).map(|()| machine.note_store(held, address)))
    }

    #[inline]
    pub fn retain(&mut self, Held { object, is_weak }: Held) -> Checked {
        if is_weak {
            let block = self.memory.weak_target(object, Action::Retain)?;
            self.memory.blocks[block].weak_count += 1;
            return Ok(());
        }
        let count = self.memory.count(object, Action::Retain)?;
        self.memory.poke(object, count.saturating_add(1));
        self.counts.retains += 1;
        self.floor.iter_mut().for_each(|floor| floor.retained(object, count));
        Ok(())
    }

    pub fn touch(&mut self, Held { object, is_weak }: Held) -> Checked {
        match is_weak {
            true => self.memory.weak_target(object, Action::Inspect).map(drop),
            false => self.memory.count(object, Action::Inspect).map(drop),
        }
    }

    /// Releases the references in a value, and starts on the destruction of what dies.
    #[inline]
    pub fn release_value(&mut self, value: Slot, references: &References) -> Checked<Flow> {
        match references {
            References::One(_) => self.for_each_reference(value, references, Self::release)?,
            References::Within(layout) => {
                collect_references(layout, self.frame.bytes(value), &mut self.held);
                self.schedule_collected();
            }
        }
        self.run_tasks()
    }

    fn schedule_collected(&mut self) {
        self.tasks.extend(self.held.drain(..).rev().map(Task::Release));
    }

    pub fn schedule_elements(&mut self, Elements { start, count, layout }: Elements<'_>) {
        if count > 0 && !layout.is_trivial() {
            self.tasks.push(Task::ReleaseElements { next: start, count, element: layout.clone() });
        }
    }

    #[inline]
    pub fn release(&mut self, Held { object, is_weak }: Held) -> Checked {
        if is_weak {
            return self.release_weak(object);
        }
        self.counts.releases += 1;
        self.floor.iter_mut().for_each(|floor| _ = floor.settle(object));
        match self.memory.count(object, Action::Release)? {
            IMMORTAL => {}
            DYING => return Err(Action::Release.at(object)),
            1 => {
                self.memory.poke(object, DYING);
                let blueprint = self.types.blueprint(self.memory.descriptor(object)?)?;
                self.tasks.extend([Task::Free(object), Task::ReleaseFields(object)]);
                self.tasks.extend(blueprint.deinits.iter().rev().map(|&deinit| Task::Deinit(deinit, object)));
            }
            count => self.memory.poke(object, count - 1),
        }
        Ok(())
    }

    fn release_weak(&mut self, object: Address) -> Checked {
        let id = self.memory.weak_target(object, Action::Release)?;
        let count = &mut self.memory.blocks[id].weak_count;
        *count = count.checked_sub(1).ok_or_else(|| Action::Release.at(object))?;
        if *count == 0 && self.memory.shadow(object) == Shadow::Remains {
            self.memory.mark(object, 1, Shadow::Unusable);
            self.memory.recycle(id);
        }
        Ok(())
    }

    /// Works until the current frame may go on, or a `deinit` has become the current frame.
    #[inline]
    pub fn run_tasks(&mut self) -> Checked<Flow> {
        while self.tasks.len() > self.frame.first_task {
            if let Some(task) = self.tasks.pop()
                && self.run_task(task)? == Flow::Switched
            {
                return Ok(Flow::Switched);
            }
        }
        Ok(Flow::Next)
    }

    fn run_task(&mut self, task: Task) -> Checked<Flow> {
        match task {
            Task::Release(held) => self.release(held)?,
            Task::Deinit(function, object) => {
                self.arguments.clear();
                self.arguments.extend(object.to_le_bytes());
                return self.enter(function, Continuation::default());
            }
            Task::ReleaseFields(object) => {
                let layout = &self.types.blueprint(self.memory.descriptor(object)?)?.layout;
                if layout.tail.as_ref().is_some_and(|element| !element.is_trivial()) {
                    self.memory.tail(object, layout)?.into_iter().for_each(|tail| self.schedule_elements(tail));
                }
                for field in &layout.fields {
                    self.memory.collect_references(object + u64::from(field.offset), &field.layout, &mut self.held)?;
                }
                self.schedule_collected();
            }
            Task::ReleaseElements { next, count, element } => {
                self.memory.collect_references(next, &element, &mut self.held)?;
                self.memory.deinitialise(next, element.size.into())?;
                let start = next + u64::from(element.stride());
                self.schedule_elements(Elements { start, count: count - 1, layout: &element });
                self.schedule_collected();
            }
            Task::Free(object) if self.memory.count(object, Action::Free)? == DYING => self.free_object(object),
            Task::Free(_) => return Err(Stop::trap("an object was deallocated while a reference to it remained")),
        }
        Ok(Flow::Next)
    }

    /// Frees an object whose fields need no destruction.
    pub fn deallocate(&mut self, object: Address) -> Checked {
        match self.memory.count(object, Action::Free)? {
            1 => self.free_object(object),
            _ => return Err(Action::Free.at(object)),
        }
        Ok(())
    }

    pub fn free_object(&mut self, object: Address) {
        let id = self.memory.block_at(object).expect("a header starts a block");
        self.memory.invalidate(id, self.trace());
        match &self.memory.blocks[id] {
            // Its frame recycles it, so that the frame never mistakes another object for it.
            block if block.kind == BlockKind::FrameObject => {}
            block if block.weak_count > 0 => self.memory.mark(object, 1, Shadow::Remains),
            _ => self.memory.recycle(id),
        }
    }

    /// Takes back the memory of an object in the current frame, whatever its count.
    pub fn end_frame_object(&mut self, object: Address) {
        if self.memory.shadow(object) == Shadow::Header {
            self.free_object(object);
        }
        self.memory.recycle(self.memory.block_at(object).expect("an object starts a block"));
    }

    /// The word of a strong reference, retained, from that of a weak or an unowned one.
    pub fn upgrade(&mut self, object: Address, is_unowned: bool) -> Checked<u64> {
        if object < LEAST_ADDRESS {
            return Ok(object);
        }
        self.memory.weak_target(object, Action::Inspect)?;
        match self.memory.count(object, Action::Retain) {
            Ok(..DYING | IMMORTAL) => self.retain(Held { object, is_weak: false }).map(|()| object),
            _ if is_unowned => Err(Stop::trap(messages::DEAD_UNOWNED)),
            _ => Ok(0),
        }
    }

    pub fn is_unique(&mut self, held: Option<Held>) -> Checked<bool> {
        let Some(Held { object, .. }) = held else { return Ok(false) };
        let count = self.memory.count(object, Action::Inspect)?;
        self.floor.iter_mut().for_each(|floor| floor.tested(object, count));
        Ok(count == 1)
    }

    pub fn unshare_box(&mut self, address: Address) -> Checked {
        let shared = Held { object: self.memory.read_word(address)?, is_weak: false };
        if self.is_unique(Some(shared))? {
            return Ok(());
        }
        let descriptor = self.memory.descriptor(shared.object)?;
        let copy = self.allocate_object(descriptor, 0, BlockKind::Object)?;
        for field in &self.types.blueprint(descriptor)?.layout.fields {
            let offset = u64::from(field.offset);
            self.memory.copy(copy + offset, shared.object + offset, field.layout.size.into())?;
            self.retain_at(copy + offset, &field.layout)?;
        }
        self.memory.write(address, &copy.to_le_bytes())?;
        self.release(shared)
    }

    /// What a message calls an object, even one that has been freed.
    pub fn describe_object(&self, object: Address) -> String {
        match self.types.described(Descriptor::from_u32(self.memory.peek(object + 4))) {
            Described::Type(ty) if self.module.declarations.class(ty).is_some() => format!("an instance of `{ty}`"),
            Described::Type(ty) => format!("a box of `{}`", ty.box_content().unwrap_or(ty)),
            Described::Context(_) => "the context of a closure".to_owned(),
        }
    }
}
