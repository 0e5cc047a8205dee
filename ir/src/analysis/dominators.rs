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
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            // Deepest first, so that the many exits of a long chain into one block climb the chain only once.
            let predecessors = cfg.predecessors(block).iter().rev().filter_map(|&predecessor| cfg.rank(predecessor));
            let known = predecessors.map(|rank| rank as usize).filter(|&rank| parents[rank] != UNKNOWN);
            let parent = known.reduce(|left, right| meet(&parents, left, right)).unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
        }
    }
    parents
}

fn meet(parents: &[usize], mut left: usize, mut right: usize) -> usize {
    while left != right {
        if left > right { left = parents[left] } else { right = parents[right] }
    }
    left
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
