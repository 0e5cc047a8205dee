//! Natural loops and their nesting. A cycle with several entries is not a loop here.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::groups::Groups;
use super::{Cfg, Dominators};
use crate::Block;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Copy, Debug)]
struct LoopData {
    header: Block,
    parent: PackedOption<Loop>,
    depth: u32,
}

/// Holds as long as the [`Cfg`] does.
#[derive(Clone, Debug)]
pub struct Loops {
    /// A loop comes before those around it.
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
    blocks: Groups<Loop, Block>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut found = Self { loops: PrimaryMap::new(), innermost: SecondaryMap::new(), blocks: Groups::new(0, &[]) };
        for &header in cfg.reverse_postorder().iter().rev() {
            let latches = cfg.predecessors(header).iter().filter(|&&latch| dominators.dominates(header, latch));
            let latches: Vec<Block> = latches.copied().collect();
            if !latches.is_empty() {
                found.add_loop(cfg, header, latches);
            }
        }
        for id in found.loops.keys().rev() {
            found.loops[id].depth = found.parent(id).map_or(1, |parent| found.loops[parent].depth + 1);
        }
        let members = cfg.reverse_postorder().iter().flat_map(|&block| found.around(block).map(move |id| (id, block)));
        found.blocks = Groups::new(found.loops.len(), &members.collect::<Vec<_>>());
        found
    }

    /// Walks back from the latches, stepping over each inner loop, which was found earlier.
    fn add_loop(&mut self, cfg: &Cfg, header: Block, mut pending: Vec<Block>) {
        let id = self.loops.push(LoopData { header, parent: None.into(), depth: 0 });
        self.innermost[header] = id.into();
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = id.into();
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.loops[inner].parent = id.into();
                    pending.extend(cfg.predecessors(self.header(inner)));
                }
                Some(_) => {}
            }
        }
    }

    /// Every loop, each before those around it.
    pub fn inner_to_outer(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent.expand()
    }

    /// In reverse postorder, so the header is first. Includes the blocks of inner loops.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.blocks[id]
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    /// The loops that hold a block, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(block), |&id| self.parent(id))
    }

    /// How many loops hold a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.around(block).any(|around| around == id)
    }

    /// The blocks of the loop that jump back to its header.
    pub fn latches(&self, cfg: &Cfg, id: Loop) -> impl Iterator<Item = Block> {
        cfg.predecessors(self.header(id)).iter().copied().filter(move |&block| self.contains(id, block))
    }

    /// The only block that enters the loop, if it goes nowhere else.
    pub fn preheader(&self, cfg: &Cfg, id: Loop) -> Option<Block> {
        let mut entries = cfg.predecessors(self.header(id)).iter().copied().filter(|&block| !self.contains(id, block));
        entries.next().filter(|&entry| entries.next().is_none() && cfg.successors(entry).len() == 1)
    }

    /// The edges that leave the loop, as `(inside, outside)`.
    pub fn exits(&self, cfg: &Cfg, id: Loop) -> impl Iterator<Item = (Block, Block)> {
        let edges = self.blocks(id).iter().flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }
}
