//! The control-flow graph.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::groups::Groups;
use crate::{Block, Function, Instruction};

/// Holds until a terminator or the set of blocks changes.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Groups<Block, Block>,
    predecessors: Groups<Block, Block>,
    reverse_postorder: Vec<Block>,
    ranks: SecondaryMap<Block, Option<u32>>,
    reaches_exit: EntitySet<Block>,
}

impl Cfg {
    pub fn new(func: &Function) -> Self {
        let mut edges = Vec::with_capacity(2 * func.block_order.len());
        for &block in &func.block_order {
            edges.extend(func.successors(block).into_iter().map(|successor| (block, successor)));
        }
        let successors = Groups::new(func.block_capacity(), &edges);
        let (reverse_postorder, _) = reachable_blocks(func, |block| successors[block].iter().copied());

        let mut ranks = SecondaryMap::with_capacity(func.block_capacity());
        edges.clear();
        for (rank, &block) in (0..).zip(&reverse_postorder) {
            ranks[block] = Some(rank);
            edges.extend(successors[block].iter().map(|&successor| (successor, block)));
        }
        let predecessors = Groups::new(func.block_capacity(), &edges);
        let reaches_exit = blocks_reaching_exit(func, &predecessors);
        Self { successors, predecessors, reverse_postorder, ranks, reaches_exit }
    }

    /// One entry for each edge, in the terminator's order.
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }

    /// One entry for each edge from a reachable block, in reverse postorder.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        if let [only] = self.predecessors[block] { Some(only) } else { None }
    }

    /// The reachable blocks. Each comes after its predecessors, except along the back edges of loops.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The index of a reachable block in [`Self::reverse_postorder`].
    pub fn rank(&self, block: Block) -> Option<u32> {
        self.ranks[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.ranks[block].is_some()
    }

    /// Whether no path from here leaves the function: each ends in `unreachable` or loops for ever.
    pub fn is_dead_end(&self, block: Block) -> bool {
        !self.reaches_exit.contains(block)
    }

    /// Whether code for this edge alone fits neither at the end of `from` nor at the start of `to`.
    pub fn is_critical_edge(&self, from: Block, to: Block) -> bool {
        self.successors[from].len() > 1 && self.predecessors[to].len() > 1
    }
}

/// The order of [`Cfg::reverse_postorder`], for much less than the cost of a [`Cfg`], and the set of those blocks.
pub fn reachable_blocks<Successors: IntoIterator<Item = Block, IntoIter: DoubleEndedIterator>>(
    func: &Function,
    successors: impl Fn(Block) -> Successors,
) -> (Vec<Block>, EntitySet<Block>) {
    let mut order = Vec::with_capacity(func.block_order.len());
    let mut seen = EntitySet::with_capacity(func.block_capacity());
    let mut path = Vec::new();
    if func.has_body() {
        seen.insert(func.entry());
        path.push((func.entry(), successors(func.entry()).into_iter()));
    }
    while let Some((block, unvisited)) = path.last_mut() {
        // Visiting the last successor first leaves the first one first in the result.
        match unvisited.next_back() {
            Some(next) if seen.insert(next) => path.push((next, successors(next).into_iter())),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    (order, seen)
}

fn blocks_reaching_exit(func: &Function, predecessors: &Groups<Block, Block>) -> EntitySet<Block> {
    use Instruction::{Return, Throw, Unwind};
    let is_exit = |&block: &Block| {
        func.last_inst(block)
            .is_some_and(|last| matches!(func[last].instruction, Return { .. } | Throw { .. } | Unwind {}))
    };
    let mut pending: Vec<Block> = func.block_order.iter().copied().filter(is_exit).collect();
    let mut reaching = EntitySet::with_capacity(func.block_capacity());
    while let Some(block) = pending.pop() {
        if reaching.insert(block) {
            pending.extend(&predecessors[block]);
        }
    }
    reaching
}
