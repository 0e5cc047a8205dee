//! Edits to blocks, their parameters and the edges between them.

use silo_ir::analysis::reachable_blocks;
use silo_ir::{Block, Definition, Edge, Inst, Instruction, Ownership, Position, Type, Value};
use smallvec::SmallVec;

use super::{Editor, InstList};

impl Editor<'_> {
    pub fn add_block(&mut self) -> Block {
        self.graph.is_pruned = false;
        self.func.add_block()
    }

    /// Adds a parameter, which has `ownership` unless its type is trivial. The caller adds the arguments.
    pub fn add_param(&mut self, block: Block, ty: Type, ownership: Ownership) -> Value {
        let ownership = ownership.for_type(ty, self, self.declarations);
        self.func.add_param(block, ty, ownership)
    }

    /// Removes a parameter, with its argument on each edge that has one.
    pub fn remove_param(&mut self, param: Value) {
        let (block, index) = self.param_position(param).expect("the value is a block parameter");
        self.func.remove_param(block, index);
        self.update_edges_to(block, |edge| {
            edge.args.remove(index);
        });
    }

    pub fn param_position(&self, value: Value) -> Option<(Block, usize)> {
        let Definition::Param(block) = self[value].definition else { return None };
        Some((block, self.params(block).iter().position(|&param| param == value)?))
    }

    /// Whether a block's parameters come from explicit branch arguments.
    pub fn has_phis(&self, block: Block) -> bool {
        let is_branch = |&branch: &Inst| self[branch].instruction.edges().next().is_some();
        block != self.entry() && self.incoming(block).iter().all(is_branch)
    }

    /// The argument that each branch passes to a parameter, unless it is the function's or a terminator's result.
    pub fn phi_inputs(&self, param: Value) -> Option<SmallVec<[(Inst, Value); 4]>> {
        let (block, index) = self.param_position(param).filter(|&(block, _)| self.has_phis(block))?;
        let inputs_of = |branch: Inst| {
            let edges = self[branch].instruction.edges().filter(move |edge| edge.block == block);
            edges.map(move |edge| (branch, edge.args[index]))
        };
        Some(self.distinct_incoming(block).into_iter().flat_map(inputs_of).collect())
    }

    /// The parameters to which a branch passes a value.
    pub fn phis_receiving(&self, branch: Inst, value: Value) -> impl Iterator<Item = Value> {
        let pairs = self[branch].instruction.edges().flat_map(|edge| edge.args.iter().zip(self.params(edge.block)));
        pairs.filter(move |(arg, _)| **arg == value).map(|(_, &param)| param)
    }

    /// The terminator whose result a block parameter is.
    pub fn defining_terminator(&self, value: Value) -> Option<Inst> {
        let Definition::Param(block) = self[value].definition else { return None };
        match *self.incoming(block) {
            [only] if !self.has_phis(block) => Some(only),
            _ => None,
        }
    }

    pub fn distinct_incoming(&self, block: Block) -> InstList {
        let mut branches = InstList::from_slice(self.incoming(block));
        branches.sort_unstable();
        branches.dedup();
        branches
    }

    pub fn update_edges_to(&mut self, block: Block, mut change: impl FnMut(&mut Edge)) {
        for branch in self.distinct_incoming(block) {
            self.update(branch, |branch| branch.edges_mut().filter(|edge| edge.block == block).for_each(&mut change));
        }
    }

    /// Adds an argument to a plain branch.
    pub fn push_argument(&mut self, branch: Inst, value: Value) {
        let Instruction::Br { target } = &mut self.func[branch].instruction else {
            panic!("a join is entered by something other than a plain branch")
        };
        target.args.push(value);
        self.users[value].push(branch);
        self.version += 1;
    }

    /// Where a block goes, if it ends in a plain branch.
    pub fn jump_of(&self, block: Block) -> Option<&Edge> {
        if let Instruction::Br { target } = &self[self.last_inst(block)?].instruction { Some(target) } else { None }
    }

    /// The last instruction of a block that is whole.
    pub fn end_of(&self, block: Block) -> Inst {
        self.last_inst(block).expect("a block has a terminator")
    }

    /// Makes a terminator an unconditional branch.
    pub fn set_jump(&mut self, terminator: Inst, block: Block, args: impl IntoIterator<Item = Value>) {
        self.set(terminator, Instruction::Br { target: Edge::new(block, args) });
    }

    /// Moves what follows an instruction to a new block, and leaves its own block without a terminator.
    pub fn split_after(&mut self, inst: Inst) -> Block {
        let rest = self.add_block();
        while let Some(next) = self.next_inst(inst) {
            self.move_to(next, Position::End(rest));
        }
        rest
    }

    /// Puts a new block, which ends in a plain branch, on a terminator's `index`th edge.
    pub fn split_edge(&mut self, terminator: Inst, index: usize) -> Block {
        let target = self[terminator].instruction.successors()[index];
        let middle = self.add_block();
        let explicit = self[terminator].instruction.edges().nth(index).map(|edge| edge.args.clone());
        let args = explicit.unwrap_or_else(|| {
            let results: SmallVec<[_; 1]> = self.params(target).iter().map(|&param| self[param]).collect();
            results.iter().map(|result| self.func.add_param(middle, result.ty, result.ownership)).collect()
        });
        self.update(terminator, |terminator| {
            terminator.edges_mut().skip(index).take(1).for_each(|edge| edge.args.clear());
            let mut position = 0..;
            terminator.for_each_successor_mut(|block| {
                if position.next() == Some(index) {
                    *block = middle;
                }
            });
        });
        let location = self[terminator].location;
        self.build(Position::End(middle), |builder| {
            builder.location = location;
            builder.jump(target, args)
        });
        middle
    }

    /// Makes a plain branch of every edge that has arguments or enters a join, so that code can be placed on any edge.
    pub fn split_critical_edges(&mut self) {
        if !self.graph.is_split {
            for index in 0..self.block_order.len() {
                self.split_critical_edges_from(self.block_order[index]);
            }
            self.graph.is_split = true;
        }
    }

    /// As [`Self::split_critical_edges`], for the edges that leave one block.
    pub fn split_critical_edges_from(&mut self, block: Block) {
        let Some(terminator) = self.last_inst(block).filter(|_| self.jump_of(block).is_none()) else { return };
        for (edge, target) in self[terminator].instruction.successors().into_iter().enumerate() {
            let has_args = self[terminator].instruction.edges().nth(edge).is_some_and(|edge| !edge.args.is_empty());
            if has_args || self.incoming(target).len() > 1 {
                self.split_edge(terminator, edge);
            }
        }
    }

    /// Sends a terminator's edges to one block to another, which has the same parameters.
    pub fn redirect(&mut self, terminator: Inst, from: Block, to: Block) {
        self.update(terminator, |terminator| {
            terminator.for_each_successor_mut(|block| *block = if *block == from { to } else { *block });
        });
    }

    /// Removes a block's instructions. The block stays in the order until [`Self::prune_blocks`].
    pub fn clear_block(&mut self, block: Block) {
        while let Some(last) = self.last_inst(block) {
            self.remove(last);
        }
    }

    /// Clears a block if nothing leads to it, and so on downstream. A loop that nothing enters is not noticed.
    pub fn clear_unreached(&mut self, block: Block) {
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            if self.incoming(block).is_empty() {
                pending.extend(self.successors(block));
                self.clear_block(block);
            }
        }
    }

    /// Drops the blocks that cannot be reached, and puts the others in reverse postorder.
    pub fn prune_blocks(&mut self) {
        if self.graph.is_pruned {
            return;
        }
        let (order, reached) = reachable_blocks(self, |block| self.successors(block));
        for block in std::mem::replace(&mut self.func.block_order, order) {
            if !reached.contains(block) {
                self.clear_block(block);
            }
        }
        self.graph.is_pruned = true;
    }
}
