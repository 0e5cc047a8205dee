//! The dominator tree, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm".
//!
//! It works on ranks in reverse postorder, which [`Cfg`] already has, so it needs no hashing.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashSet;

use super::Cfg;
use super::groups::Groups;
use crate::Block;

/// Holds as long as the [`Cfg`] does. An unreachable block is outside the tree, and dominance never involves it.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: SecondaryMap<Block, Node>,
    children: Groups<Block, Block>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: PackedOption<Block>,
    /// The block's subtree is `preorder[start..start + size]`.
    start: u32,
    size: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let order = cfg.reverse_postorder();
        let parents = parent_ranks(cfg);
        let edges: Vec<_> = parents.iter().zip(order).skip(1).map(|(&parent, &child)| (order[parent], child)).collect();

        let mut nodes = SecondaryMap::<Block, Node>::new();
        for &block in order.iter().rev() {
            nodes[block].size = 1;
        }
        for &(parent, child) in edges.iter().rev() {
            nodes[child].parent = parent.into();
            nodes[parent].size += nodes[child].size;
        }
        let children = Groups::new(nodes.values().len(), &edges);
        let mut preorder = order.to_vec();
        for &block in order {
            preorder[nodes[block].start as usize] = block;
            let mut next = nodes[block].start + 1;
            for &child in &children[block] {
                nodes[child].start = next;
                next += nodes[child].size;
            }
        }
        Self { nodes, children, preorder }
    }

    /// Whether every path from the entry to `block` passes `dominator`, which may be `block` itself. Constant time.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (outer, inner) = (self.nodes[dominator], self.nodes[block]);
        inner.size > 0 && (outer.start..outer.start + outer.size).contains(&inner.start)
    }

    pub fn strictly_dominates(&self, dominator: Block, block: Block) -> bool {
        dominator != block && self.dominates(dominator, block)
    }

    /// The immediate dominator, which the entry lacks.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent.expand()
    }

    /// The blocks that `block` immediately dominates, in reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        &self.children[block]
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// `block` and all that it dominates, in preorder.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let node = self.nodes[block];
        &self.preorder[node.start as usize..][..node.size as usize]
    }

    /// `block` and then each of its dominators, up to the entry.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&block| self.parent(block))
    }

    /// The nearest block that dominates both, if both are reachable.
    pub fn common_dominator(&self, first: Block, second: Block) -> Option<Block> {
        self.ancestors(first).find(|&candidate| self.dominates(candidate, second))
    }
}

/// For each rank, the rank of the immediate dominator. The entry is its own.
fn parent_ranks(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let order = cfg.reverse_postorder();
    let mut parents: Vec<usize> = (0..order.len()).map(|rank| if rank == 0 { 0 } else { UNKNOWN }).collect();
    let (mut changed, mut climbed, mut search) = (true, vec![0; order.len()], 0);
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            search += 1;
            let predecessors = cfg.predecessors(block).iter().filter_map(|&predecessor| cfg.rank(predecessor));
            let known = predecessors.map(|rank| rank as usize).filter(|&rank| parents[rank] != UNKNOWN);
            let meet = |mut common: usize, mut other: usize| {
                while common != other {
                    if common > other {
                        common = parents[common];
                    } else if std::mem::replace(&mut climbed[other], search) == search {
                        // It is below `common` already. So the many exits of a long chain climb the chain only once.
                        break;
                    } else {
                        other = parents[other];
                    }
                }
                common
            };
            let parent = known.reduce(meet).unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
        }
    }
    parents
}

/// For each block, the joins where its dominance ends.
#[derive(Clone, Debug)]
pub struct Frontiers(Groups<Block, Block>);

impl Frontiers {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut pairs = Vec::new();
        let mut latest_join = SecondaryMap::<Block, PackedOption<Block>>::new();
        for &join in cfg.reverse_postorder() {
            for &predecessor in cfg.predecessors(join) {
                for block in dominators.ancestors(predecessor) {
                    if Some(block) == dominators.parent(join) || latest_join[block].expand() == Some(join) {
                        break;
                    }
                    latest_join[block] = join.into();
                    pairs.push((block, join));
                }
            }
        }
        Self(Groups::new(latest_join.values().len(), &pairs))
    }

    pub fn of(&self, block: Block) -> &[Block] {
        &self.0[block]
    }

    /// The blocks that need a parameter to merge a variable which is assigned in `blocks`.
    pub fn iterated(&self, blocks: impl IntoIterator<Item = Block>) -> Vec<Block> {
        let mut pending: Vec<Block> = blocks.into_iter().collect();
        let (mut joins, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(block) = pending.pop() {
            for &join in self.of(block).iter().filter(|&&join| seen.insert(join)) {
                joins.push(join);
                pending.push(join);
            }
        }
        joins
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Function, FunctionAttributes, FunctionType, InstData, Instruction, Representation, Type, sym};

    fn random_graph(random: &mut fastrand::Rng) -> Function {
        let ty = Type::function(FunctionType::new(Representation::Thin, Vec::new(), Type::unit()));
        let mut func = Function::new(sym!("graph"), ty, FunctionAttributes::empty());
        let blocks: Vec<_> = (0..random.usize(2..14)).map(|_| func.add_block()).collect();
        for &block in &blocks {
            let count = random.i64(0..3);
            let mut target = || blocks[random.usize(1..blocks.len())];
            let cases = (0..count).map(|number| (number, target())).collect();
            let switch = Instruction::SwitchInteger { value: func.undef(Type::unit()), cases, default: target() };
            let switch = func.create_inst(InstData::new(switch, None));
            func.insert(switch, block, None);
        }
        func
    }

    fn reached_without(func: &Function, removed: Block) -> FxHashSet<Block> {
        let (mut reached, mut pending) = (FxHashSet::default(), vec![func.entry()]);
        while let Some(block) = pending.pop() {
            if block != removed && reached.insert(block) {
                pending.extend(func.successors(block));
            }
        }
        reached
    }

    #[test]
    fn a_block_dominates_what_cannot_be_reached_without_it() {
        for seed in 0..500 {
            let func = random_graph(&mut fastrand::Rng::with_seed(seed));
            let cfg = Cfg::new(&func);
            let dominators = Dominators::new(&cfg);
            for &removed in cfg.reverse_postorder() {
                let reached = reached_without(&func, removed);
                for &block in cfg.reverse_postorder() {
                    assert_eq!(dominators.dominates(removed, block), !reached.contains(&block), "with seed {seed}");
                }
            }
        }
    }
}
