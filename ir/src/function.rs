//! A function: flat tables of blocks, instructions and values, and the order that they stand in.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

use crate::text::WrittenBody;
use crate::{Attributes, Enforcement, FunctionType, Instruction, Location, Ownership, Symbol, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "bb");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    pub ty: Type,
    /// `None` for every value of a trivial type, and throughout a function without ownership.
    pub ownership: Ownership,
    pub definition: Definition,
    /// A guaranteed block parameter that continues the borrow scopes of its arguments, and so must be ended.
    pub is_reborrow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Result(Inst),
    Param(Block),
    Undef,
}

#[derive(Clone, Debug)]
pub struct InstData {
    pub instruction: Instruction,
    pub results: SmallVec<[Value; 2]>,
    pub attributes: Attributes,
    pub location: Option<Location>,
    /// Empty while the instruction stands nowhere. `insert` and `remove` keep these three.
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    params: SmallVec<[Value; 4]>,
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionAttributes: u16 {
        /// In ownership SSA.
        const OSSA = 1;
        /// Inlined even without optimisation.
        const TRANSPARENT = 1 << 1;
        const ALWAYS_INLINE = 1 << 2;
        const NO_INLINE = 1 << 3;
        /// Rarely called, so that a block which calls it is cold.
        const COLD = 1 << 4;
        /// Callable from C by its name, so it is kept with its signature.
        const EXPORTED = 1 << 5;
        /// Initialises a lazy global and sets the flag that guards it. It runs at most once, before any other access
        /// to that global.
        const LAZY_INITIALISER = 1 << 6;
        /// Has no loop and is not called from one, so it should be quick to compile rather than fast.
        const RUNS_ONCE = 1 << 7;
        /// The one body of a generic function. Passes make no copies of it, and it is compiled to be short.
        const ERASED = 1 << 8;
    }
}

impl FunctionAttributes {
    /// Whether a function is better short than fast, so that it is not worth a clone or an unrolled loop.
    pub fn prefer_size(self) -> bool {
        self.intersects(Self::COLD | Self::ERASED)
    }
}

/// Ids are never reused: what is removed stays in the tables, outside the block order.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Symbol,
    /// Always a function type.
    pub ty: Type,
    /// Names for the generic parameters of `ty`. Those beyond it are unnamed.
    pub param_names: Vec<Symbol>,
    pub attributes: FunctionAttributes,
    /// The blocks in order, entry first. Empty for a declaration.
    pub block_order: Vec<Block>,
    pub written: WrittenBody,
    blocks: PrimaryMap<Block, BlockData>,
    insts: Vec<InstData>,
    values: PrimaryMap<Value, ValueData>,
}

impl InstData {
    /// Whether it begins an access that is on record while it lasts, for others to be checked against.
    pub fn records_access(&self) -> bool {
        matches!(self.instruction, Instruction::BeginAccess { enforcement: Enforcement::Dynamic, .. })
            && !self.attributes.contains(Attributes::NO_NESTED_CONFLICT)
    }

    pub fn new(instruction: Instruction, location: Option<Location>) -> Self {
        let (results, attributes) = Default::default();
        Self {
            instruction,
            results,
            attributes,
            location,
            block: None.into(),
            previous: None.into(),
            next: None.into(),
        }
    }
}

impl Function {
    /// A declaration, until it is given blocks.
    pub fn new(name: Symbol, ty: Type, attributes: FunctionAttributes) -> Self {
        let (param_names, block_order, written, blocks, insts, values) = Default::default();
        Self { name, ty, param_names, attributes, block_order, written, blocks, insts, values }
    }

    pub fn signature(&self) -> &'static FunctionType {
        self.ty.as_function().expect("a function has a function type")
    }

    pub fn has_body(&self) -> bool {
        !self.block_order.is_empty()
    }

    #[inline]
    pub fn has_ownership(&self) -> bool {
        self.attributes.contains(FunctionAttributes::OSSA)
    }

    #[inline]
    pub fn entry(&self) -> Block {
        self.block_order[0]
    }

    /// Makes room for about this many more instructions, with their results.
    pub fn reserve(&mut self, insts: usize) {
        self.reserve_insts(insts);
        self.values.reserve(insts);
    }

    /// Instructions are most of the compiler's memory, so their table grows by half, and not twofold.
    fn reserve_insts(&mut self, more: usize) {
        if self.insts.len() + more > self.insts.capacity() {
            self.insts.reserve_exact(more.max(self.insts.len() / 2) + 8);
        }
    }

    /// One more than the largest value id, for sizing side tables.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// One more than the largest block id.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the largest instruction id.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    #[inline]
    pub fn params(&self, block: Block) -> &[Value] {
        &self.blocks[block].params
    }

    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&last| self[last].instruction.is_terminator())
    }

    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self[inst].next.expand()
    }

    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self[inst].previous.expand()
    }

    /// The block that an instruction stands in, unless it has been removed.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self[inst].block.expand()
    }

    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    /// Every instruction, block by block.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.block_order.iter().flat_map(|&block| self.insts(block))
    }

    #[inline]
    pub fn successors(&self, block: Block) -> SmallVec<[Block; 2]> {
        self.last_inst(block).map(|last| self[last].instruction.successors()).unwrap_or_default()
    }

    /// The first result of an instruction that has one.
    #[inline]
    pub fn result(&self, inst: Inst) -> Value {
        self[inst].results[0]
    }

    #[inline]
    pub fn defining_inst(&self, value: Value) -> Option<Inst> {
        if let Definition::Result(inst) = self[value].definition { Some(inst) } else { None }
    }

    #[inline]
    pub fn defining_instruction(&self, value: Value) -> Option<&Instruction> {
        self.defining_inst(value).map(|inst| &self[inst].instruction)
    }

    /// The function that a value names, if it is a `function_ref`.
    #[inline]
    pub fn direct_callee(&self, callee: Value) -> Option<Symbol> {
        if let Instruction::FunctionRef { name, .. } = self.defining_instruction(callee)? { Some(*name) } else { None }
    }

    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self[value].definition {
            Definition::Result(inst) => self.block_of(inst),
            Definition::Param(block) => Some(block),
            Definition::Undef => None,
        }
    }

    /// Adds an empty block at the end of the order.
    pub fn add_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.block_order.push(block);
        block
    }

    pub fn add_param(&mut self, block: Block, ty: Type, ownership: Ownership) -> Value {
        let value =
            self.values.push(ValueData { ty, ownership, definition: Definition::Param(block), is_reborrow: false });
        self.blocks[block].params.push(value);
        value
    }

    /// Removes a block's parameter. The caller removes the matching argument from each branch.
    pub fn remove_param(&mut self, block: Block, index: usize) -> Value {
        self.blocks[block].params.remove(index)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.values.push(ValueData {
            ty,
            ownership: Ownership::None,
            definition: Definition::Undef,
            is_reborrow: false,
        })
    }

    /// Adds an instruction that stands nowhere yet.
    pub fn create_inst(&mut self, data: InstData) -> Inst {
        self.reserve_insts(1);
        self.insts.push(data);
        Inst::new(self.insts.len() - 1)
    }

    pub fn add_result(&mut self, inst: Inst, ty: Type, ownership: Ownership) -> Value {
        let value =
            self.values.push(ValueData { ty, ownership, definition: Definition::Result(inst), is_reborrow: false });
        self[inst].results.push(value);
        value
    }

    /// Places an instruction in `block`, before another or else at the end.
    pub fn insert(&mut self, inst: Inst, block: Block, before: Option<Inst>) {
        debug_assert!(self.block_of(inst).is_none(), "{inst} already stands in a block");
        let previous = before.map_or(self.last_inst(block), |next| self.previous_inst(next));
        self[inst].block = block.into();
        self.link(block, previous, Some(inst));
        self.link(block, Some(inst), before);
    }

    /// Takes an instruction out of its block. It may be inserted again.
    pub fn remove(&mut self, inst: Inst) {
        if let Some(block) = self[inst].block.take() {
            self.link(block, self.previous_inst(inst), self.next_inst(inst));
        }
    }

    fn link(&mut self, block: Block, previous: Option<Inst>, next: Option<Inst>) {
        match previous {
            Some(previous) => self[previous].next = next.into(),
            None => self.blocks[block].first = next.into(),
        }
        match next {
            Some(next) => self[next].previous = previous.into(),
            None => self.blocks[block].last = previous.into(),
        }
    }

    /// Rewrites every operand, in time linear in the function.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for data in self.insts.iter_mut().filter(|data| data.block.is_some()) {
            data.instruction.for_each_operand_mut(|operand| *operand = map(*operand));
        }
    }
}

impl Value {
    /// Stands in a side table where there is no value.
    pub fn placeholder() -> Self {
        Self::reserved_value()
    }
}

impl Index<Inst> for Function {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst.index()]
    }
}

impl IndexMut<Inst> for Function {
    #[inline]
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst.index()]
    }
}

impl Index<Value> for Function {
    type Output = ValueData;

    #[inline]
    fn index(&self, value: Value) -> &ValueData {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut ValueData {
        &mut self.values[value]
    }
}
