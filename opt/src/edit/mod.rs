//! Changing a function while keeping track of who uses each value and who branches to each block.

mod addresses;
mod blocks;
mod branches;
mod building;
mod clone;
mod graph;
mod inline;
mod lists;
mod ssa;

use std::ops::Deref;

use cranelift_entity::EntityRef;
use silo_ir::{
    Attributes, Block, Builder, Declarations, Function, Inst, Instruction, Ownership, Position, Produces, Type, Use,
    Value,
};
use smallvec::SmallVec;

pub use building::{Aggregates, Counting, addressed_field, aggregate_parts, extracted_field};
pub use clone::{Cloner, compacted};
use graph::Graph;
pub use inline::can_inline;
use lists::Lists;
pub use ssa::{Repair, Variable};

pub type InstList = SmallVec<[Inst; 4]>;

/// A function with its def-use and predecessor lists, which every edit keeps exact. It reads as a [`Function`].
pub struct Editor<'a> {
    func: &'a mut Function,
    pub declarations: &'a Declarations,
    /// One entry for each operand of a placed instruction.
    users: Lists<Value>,
    /// One entry for each edge, naming the terminator that it leaves.
    incoming: Lists<Block>,
    version: u64,
    graph: Graph,
}

impl Deref for Editor<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.func
    }
}

impl<'a> Editor<'a> {
    pub fn new(func: &'a mut Function, declarations: &'a Declarations) -> Self {
        let (users, incoming) = (Lists::new(func.value_capacity()), Lists::new(func.block_capacity()));
        let mut editor = Self { func, declarations, users, incoming, version: 0, graph: Graph::default() };
        editor.index_from(0);
        editor
    }

    /// Differs from any earlier answer if the function has been edited since.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The instructions that use a value, once for each operand.
    pub fn users(&self, value: Value) -> &[Inst] {
        &self.users[value]
    }

    /// Each use of a value, with what it does to the value's ownership.
    pub fn uses(&self, value: Value) -> SmallVec<[(Inst, Use); 4]> {
        let mut users = self.users[value].clone();
        users.sort_unstable();
        users.dedup();
        let uses_in = |user: Inst| {
            let operands = self[user].instruction.operand_uses(self).into_iter();
            operands.filter(move |operand| operand.value == value).map(move |operand| (user, operand.usage))
        };
        users.into_iter().flat_map(uses_in).collect()
    }

    /// The terminators that lead to a block, once for each edge.
    pub fn incoming(&self, block: Block) -> &[Inst] {
        &self.incoming[block]
    }

    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.incoming(block).iter().map(|&branch| self.parent(branch))
    }

    /// The block of an instruction that has not been removed.
    pub fn parent(&self, inst: Inst) -> Block {
        self.block_of(inst).expect("the instruction stands in a block")
    }

    pub fn is_placed(&self, inst: Inst) -> bool {
        self.block_of(inst).is_some()
    }

    pub fn is_trivial(&self, ty: Type) -> bool {
        self.declarations.is_trivial(ty)
    }

    /// The position behind an instruction.
    pub fn after(&self, inst: Inst) -> Position {
        self.next_inst(inst).map_or(Position::End(self.parent(inst)), Position::Before)
    }

    /// Adds instructions, which take the location of the one that they precede. `build` must change no others.
    pub fn build<T>(&mut self, position: Position, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        let location = match position {
            Position::Before(next) => self[next].location,
            Position::End(block) => self.last_inst(block).and_then(|last| self[last].location),
        };
        let declarations = self.declarations;
        self.extend(|func| build(&mut Builder { func, declarations, position, location }))
    }

    pub fn before<T>(&mut self, inst: Inst, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        self.build(Position::Before(inst), build)
    }

    /// Adds blocks, values and instructions. `add` must leave the existing instructions as they are.
    pub fn extend<T>(&mut self, add: impl FnOnce(&mut Function) -> T) -> T {
        let first_new = self.inst_capacity();
        let result = add(self.func);
        self.index_from(first_new);
        result
    }

    /// Changes the function in any way, in time linear in its size.
    pub fn rebuild<T>(&mut self, change: impl FnOnce(&mut Function) -> T) -> T {
        let result = change(self.func);
        self.graph = Graph::default();
        (self.users, self.incoming) = (Lists::new(self.value_capacity()), Lists::new(self.block_capacity()));
        self.index_from(0);
        result
    }

    /// Changes an instruction in place. Its results stay.
    pub fn update(&mut self, inst: Inst, change: impl FnOnce(&mut Instruction)) {
        self.unindex(inst);
        change(&mut self.func[inst].instruction);
        self.index(inst);
    }

    /// Puts another instruction in the place of one, with the same results.
    pub fn set(&mut self, inst: Inst, instruction: Instruction) {
        self.update(inst, |old| *old = instruction);
    }

    pub fn set_attributes(&mut self, inst: Inst, attributes: Attributes) {
        self.version += 1;
        self.func[inst].attributes = attributes;
    }

    pub fn remove(&mut self, inst: Inst) {
        if self.is_placed(inst) {
            self.unindex(inst);
            self.func.remove(inst);
        }
    }

    pub fn move_to(&mut self, inst: Inst, position: Position) {
        if position != Position::Before(inst) {
            let (block, before) = self.locate(position);
            self.version += 1;
            if self[inst].instruction.is_terminator() {
                self.graph = Graph::default();
            }
            self.func.remove(inst);
            self.func.insert(inst, block, before);
        }
    }

    fn locate(&self, position: Position) -> (Block, Option<Inst>) {
        match position {
            Position::End(block) => (block, None),
            Position::Before(next) => (self.parent(next), Some(next)),
        }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.func.undef(ty)
    }

    /// Replaces every use of `old`. If the ownership of `new` differs, whatever forwards it follows suit.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.version += 1;
        let users = std::mem::take(&mut self.users[old]);
        for &user in &users {
            self.func[user].instruction.for_each_operand_mut(|operand| {
                if *operand == old {
                    *operand = new;
                }
            });
        }
        self.users[new].extend_from_slice(&users);
        if self[old].ownership != self[new].ownership {
            self.refresh_ownership(users);
        }
    }

    /// Replaces `old` in one instruction, as [`Self::replace_uses`] does in all.
    pub fn replace_operand(&mut self, inst: Inst, old: Value, new: Value) {
        self.swap_operand(inst, old, new);
        if self[old].ownership != self[new].ownership {
            self.refresh_ownership([inst]);
        }
    }

    fn swap_operand(&mut self, inst: Inst, old: Value, new: Value) {
        self.version += 1;
        self.func[inst].instruction.for_each_operand_mut(|operand| {
            if *operand == old {
                *operand = new;
                self.users.forget(old, inst);
                self.users[new].push(inst);
            }
        });
    }

    /// Removes an instruction and the users of its result, such as a scope and its ends.
    pub fn remove_with_users(&mut self, inst: Inst) {
        for user in InstList::from_slice(self.users(self.result(inst))) {
            self.remove(user);
        }
        self.remove(inst);
    }

    /// Removes an instruction, and gives `value` to the users of its one result.
    pub fn replace_inst(&mut self, inst: Inst, value: Value) {
        self.remove(inst);
        self.replace_uses(self.result(inst), value);
    }

    /// Changes the ownership of a value, and of whatever forwards it.
    pub fn set_ownership(&mut self, value: Value, ownership: Ownership) {
        self.version += 1;
        self.func[value].ownership = ownership;
        self.refresh_ownership(self.users[value].clone());
    }

    pub fn set_reborrow(&mut self, param: Value, is_reborrow: bool) {
        self.version += 1;
        self.func[param].is_reborrow = is_reborrow;
    }

    /// The values to which an instruction passes the ownership of its operands, other than by branch arguments.
    pub fn forwarded_values(&self, inst: Inst) -> SmallVec<[Value; 4]> {
        match &self[inst].instruction {
            switch @ (Instruction::SwitchEnum { .. } | Instruction::CheckedCastBr { .. }) => {
                switch.successors().iter().flat_map(|&block| self.params(block)).copied().collect()
            }
            other if other.declaration().produces == Produces::Forwarded => SmallVec::from_slice(&self[inst].results),
            _ => SmallVec::new(),
        }
    }

    /// Recomputes the ownership that these instructions forward, and so on downstream.
    pub fn refresh_ownership(&mut self, insts: impl IntoIterator<Item = Inst>) {
        let mut pending: InstList = insts.into_iter().collect();
        while let Some(inst) = pending.pop() {
            for value in self.forwarded_values(inst) {
                let forwarded = self[inst].instruction.forwarded_ownership(self);
                let ownership = forwarded.for_type(self[value].ty, self, self.declarations);
                if self[value].ownership != ownership {
                    self.func[value].ownership = ownership;
                    pending.extend_from_slice(&self.users[value]);
                }
            }
        }
    }

    fn index_from(&mut self, first: usize) {
        self.version += 1;
        for inst in (first..self.inst_capacity()).map(Inst::new) {
            if self.is_placed(inst) {
                self.index(inst);
            }
        }
    }

    fn index(&mut self, inst: Inst) {
        let instruction = &self.func[inst].instruction;
        instruction.for_each_operand(|value| self.users[value].push(inst));
        if instruction.is_terminator() {
            instruction.for_each_successor(|block| self.incoming[block].push(inst));
            self.graph = Graph::default();
        }
    }

    fn unindex(&mut self, inst: Inst) {
        self.version += 1;
        let instruction = &self.func[inst].instruction;
        instruction.for_each_operand(|value| self.users.forget(value, inst));
        if instruction.is_terminator() {
            instruction.for_each_successor(|block| self.incoming.forget(block, inst));
            self.graph = Graph::default();
        }
    }
}
