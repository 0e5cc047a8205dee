//! The program's address space: bytes, and beside each a shadow byte that says what it may be used for.
//!
//! Blocks lie in address order with a gap before each, so running off one is caught. A freed block is not reused until
//! [`QUARANTINE`] bytes have been freed after it, so a dangling pointer is caught too, and can be explained.

use std::collections::VecDeque;
use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use silo_ir::layout::LEAST_ADDRESS;
use silo_runtime::abi::messages;

use super::report::{Checked, Stop, Trace};

pub type Address = u64;

/// The unusable bytes before a block. They hold its id, and keep it aligned as `malloc` would.
const GAP: u64 = 16;
const QUARANTINE: u64 = 32 << 20;
const MOST_BYTES: u64 = 1 << 32;
/// Larger blocks are rounded up to a power of two.
const LARGEST_EXACT: u64 = 1024;

/// What a byte may be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Shadow {
    Unusable = 0,
    Constant = READABLE,
    Uninitialised = WRITABLE,
    Initialised = READABLE | WRITABLE,
    /// The first byte of an object that has not been freed.
    Header = 4,
    /// The first byte of a dead object that weak references still point to.
    Remains = 8,
}
const READABLE: u8 = 1;
const WRITABLE: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Object,
    /// An object that lives in a frame.
    FrameObject,
    StackSlot,
    /// From `malloc`, or the runtime's result buffer.
    Raw,
    Global,
    Static,
}

pub struct Block {
    pub start: Address,
    pub size: u64,
    pub kind: BlockKind,
    pub weak_count: u32,
    pub allocated: Trace,
    pub freed: Option<Trace>,
}

/// A use of memory that its shadow forbids.
#[derive(Clone, Copy, Debug)]
pub struct Misuse {
    pub action: Action,
    /// The first byte that is at fault.
    pub address: Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Retain,
    Release,
    /// Any other use of an object.
    Inspect,
    Free,
}

impl Action {
    pub fn at(self, address: Address) -> Box<Stop> {
        Box::new(Stop::Misuse(Misuse { action: self, address }))
    }
}

pub struct Memory {
    bytes: Vec<u8>,
    shadow: Vec<Shadow>,
    pub blocks: PrimaryMap<BlockId, Block>,
    quarantine: VecDeque<BlockId>,
    quarantined_bytes: u64,
    /// By size class.
    reusable: Vec<Vec<BlockId>>,
}

/// The index and the capacity of the class of blocks that `size` bytes go in.
fn size_class(size: u64) -> (usize, u64) {
    if size <= LARGEST_EXACT {
        return (size.div_ceil(GAP) as usize, size.next_multiple_of(GAP));
    }
    let capacity = size.next_power_of_two();
    ((LARGEST_EXACT / GAP) as usize + capacity.ilog2() as usize, capacity)
}

fn range(address: Address, size: u64) -> Range<usize> {
    address as usize..address.saturating_add(size) as usize
}

impl Memory {
    pub fn new() -> Self {
        Self {
            bytes: vec![0; LEAST_ADDRESS as usize],
            shadow: vec![Shadow::Unusable; LEAST_ADDRESS as usize],
            blocks: PrimaryMap::new(),
            quarantine: VecDeque::new(),
            quarantined_bytes: 0,
            reusable: vec![Vec::new(); size_class(MOST_BYTES).0 + 1],
        }
    }

    /// Uninitialised memory.
    pub fn allocate(&mut self, size: u64, kind: BlockKind, allocated: Trace) -> Checked<Address> {
        self.allocate_aligned(size, GAP, kind, allocated)
    }

    pub fn allocate_aligned(&mut self, size: u64, align: u64, kind: BlockKind, allocated: Trace) -> Checked<Address> {
        let out_of_memory = || Stop::trap(messages::OUT_OF_MEMORY);
        if size > MOST_BYTES || align > MOST_BYTES {
            return Err(out_of_memory());
        }
        let (class, capacity) = size_class(size);
        let block = |start| Block { start, size, kind, weak_count: 0, allocated, freed: None };
        let start = if let Some(id) = self.reusable[class].pop_if(|_| align <= GAP) {
            self.blocks[id] = block(self.blocks[id].start);
            self.blocks[id].start
        } else {
            let start = (self.bytes.len() as u64 + GAP).next_multiple_of(align.max(GAP));
            let end = Some(start + capacity).filter(|&end| end <= MOST_BYTES).ok_or_else(out_of_memory)?;
            self.bytes.resize(end as usize, 0);
            self.shadow.resize(end as usize, Shadow::Unusable);
            let id = self.blocks.push(block(start));
            self.poke(start - 4, id.as_u32());
            start
        };
        self.mark(start, size, Shadow::Uninitialised);
        Ok(start)
    }

    /// Memory that nothing may change or free.
    pub fn constant(&mut self, content: &[u8], allocated: Trace) -> Checked<Address> {
        let start = self.allocate(content.len() as u64, BlockKind::Static, allocated)?;
        self.write(start, content)?;
        self.mark(start, content.len() as u64, Shadow::Constant);
        Ok(start)
    }

    /// Frees the block of this kind that starts at an address.
    pub fn free(&mut self, start: Address, kind: BlockKind, freed: Trace) -> Checked {
        let is_freeable = |block: &Block| block.kind == kind && block.freed.is_none();
        let id =
            self.block_at(start).filter(|&id| is_freeable(&self.blocks[id])).ok_or_else(|| Action::Free.at(start))?;
        self.invalidate(id, freed);
        self.recycle(id);
        Ok(())
    }

    /// Makes every later use of a block a fault.
    pub fn invalidate(&mut self, id: BlockId, freed: Trace) {
        self.blocks[id].freed = Some(freed);
        self.mark(self.blocks[id].start, self.blocks[id].size, Shadow::Unusable);
    }

    /// Lets an invalidated block be used again, after its time in quarantine.
    pub fn recycle(&mut self, id: BlockId) {
        self.quarantine.push_back(id);
        self.quarantined_bytes += self.blocks[id].size + GAP;
        while let Some(oldest) = self.quarantine.pop_front_if(|_| self.quarantined_bytes > QUARANTINE) {
            let size = self.blocks[oldest].size;
            self.quarantined_bytes -= size + GAP;
            self.reusable[size_class(size).0].push(oldest);
        }
    }

    /// The block that starts exactly here.
    pub fn block_at(&self, start: Address) -> Option<BlockId> {
        let id = self.bytes.get(range(start.checked_sub(4)?, 4))?.first_chunk()?;
        let id = BlockId::new(u32::from_le_bytes(*id) as usize);
        self.blocks.get(id).filter(|block| block.start == start).map(|_| id)
    }

    /// The last block that starts at or before an address, unless that lies beyond all memory.
    pub fn block_near(&self, address: Address) -> Option<BlockId> {
        let after = self.blocks.as_values_slice().partition_point(|block| block.start <= address);
        after.checked_sub(1).filter(|_| address < self.bytes.len() as u64 + GAP).map(BlockId::new)
    }

    pub fn shadow(&self, address: Address) -> Shadow {
        self.shadow.get(address as usize).copied().unwrap_or(Shadow::Unusable)
    }

    /// Sets the shadow of bytes that lie within a block.
    pub fn mark(&mut self, address: Address, size: u64, shadow: Shadow) {
        self.shadow[range(address, size)].fill(shadow);
    }

    #[inline]
    fn require(&self, address: Address, size: u64, permissions: u8, action: Action) -> Checked<Range<usize>> {
        let permits = |shadow: &Shadow| *shadow as u8 & permissions != 0;
        match self.shadow.get(range(address, size)) {
            // No early exit, so that a word's worth of shadow is tested at once.
            Some(shadows) if shadows.iter().fold(true, |all, shadow| all & permits(shadow)) => Ok(range(address, size)),
            _ if size == 0 => Ok(0..0),
            _ => Err(action.at((address..u64::MAX).find(|&byte| !permits(&self.shadow(byte))).unwrap_or(address))),
        }
    }

    #[inline]
    pub fn read(&self, address: Address, size: u64) -> Checked<&[u8]> {
        Ok(&self.bytes[self.require(address, size, READABLE, Action::Read)?])
    }

    /// Reads bytes that need not be initialised.
    pub fn read_loosely(&self, address: Address, size: u64) -> Checked<&[u8]> {
        Ok(&self.bytes[self.require(address, size, READABLE | WRITABLE, Action::Read)?])
    }

    #[inline]
    pub fn read_word(&self, address: Address) -> Checked<u64> {
        self.read(address, 8).map(super::values::number)
    }

    /// The text up to a zero byte.
    pub fn read_c_string(&self, address: Address) -> Checked<&[u8]> {
        let mut length = 0;
        while self.read(address.wrapping_add(length), 1)? != [0] {
            length += 1;
        }
        self.read(address, length)
    }

    #[inline]
    pub fn write(&mut self, address: Address, content: &[u8]) -> Checked {
        let range = self.require(address, content.len() as u64, WRITABLE, Action::Write)?;
        self.bytes[range.clone()].copy_from_slice(content);
        self.shadow[range].fill(Shadow::Initialised);
        Ok(())
    }

    pub fn fill(&mut self, address: Address, size: u64, byte: u8) -> Checked {
        let range = self.require(address, size, WRITABLE, Action::Write)?;
        self.bytes[range.clone()].fill(byte);
        self.shadow[range].fill(Shadow::Initialised);
        Ok(())
    }

    /// Notes that a value has been moved out.
    pub fn deinitialise(&mut self, address: Address, size: u64) -> Checked {
        let range = self.require(address, size, WRITABLE, Action::Write)?;
        self.shadow[range].fill(Shadow::Uninitialised);
        Ok(())
    }

    /// Copies bytes that may overlap. Those that were uninitialised are so in the copy too.
    pub fn copy(&mut self, to: Address, from: Address, size: u64) -> Checked {
        let source = self.require(from, size, READABLE | WRITABLE, Action::Read)?;
        let destination = self.require(to, size, WRITABLE, Action::Write)?;
        self.bytes.copy_within(source.clone(), destination.start);
        self.shadow.copy_within(source, destination.start);
        for shadow in self.shadow[destination].iter_mut().filter(|shadow| **shadow == Shadow::Constant) {
            *shadow = Shadow::Initialised;
        }
        Ok(())
    }

    /// Where an address is in the host's memory, until the next allocation. The rest of its block then counts as
    /// initialised, since C may write to it. A pointer that is not the program's stays as it is.
    pub fn lend_to_host(&mut self, address: Address) -> u64 {
        if !(LEAST_ADDRESS..=self.bytes.len() as u64).contains(&address) {
            return address;
        }
        let block = self.shadow[address as usize..].iter_mut().take_while(|shadow| **shadow != Shadow::Unusable);
        block.filter(|shadow| **shadow == Shadow::Uninitialised).for_each(|shadow| *shadow = Shadow::Initialised);
        self.bytes.as_mut_ptr() as u64 + address
    }

    /// The opposite of [`Self::lend_to_host`].
    pub fn address_of_host(&self, pointer: u64) -> Option<Address> {
        pointer.checked_sub(self.bytes.as_ptr() as u64).filter(|&address| address <= self.bytes.len() as u64)
    }

    /// Reads half of a header, which the program itself may not.
    pub fn peek(&self, address: Address) -> u32 {
        super::values::number(&self.bytes[range(address, 4)]) as u32
    }

    pub fn poke(&mut self, address: Address, value: u32) {
        self.bytes[range(address, 4)].copy_from_slice(&value.to_le_bytes());
    }
}
