//! Accounts for the objects that are left when `main` returns.
//!
//! Those that a global, an immortal object or raw memory reaches are in use. Of the rest, one whose count exceeds the
//! references to it has leaked, and takes what it reaches with it. All that remains is held up by cycles.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::OrderedMap;
use silo_ir::verify::Fault;

use super::machine::Machine;
use super::memory::{Address, Block, BlockKind, Shadow};
use super::objects::IMMORTAL;
use super::report::{Checked, Trace};
use super::values::Held;

/// Each live object, with those that it holds strongly.
type Graph = OrderedMap<Address, Vec<Address>>;

impl Machine<'_> {
    /// The leaks and the cycles.
    pub fn find_leaks(&mut self) -> (Vec<Fault>, Vec<Fault>) {
        let live: Vec<_> = self.live_blocks(BlockKind::Object).map(|block| block.start).collect();
        let mut graph: Graph = live.into_iter().map(|object| (object, self.held_by(object))).collect();
        remove_reachable(&mut graph, self.roots());

        let mut incoming = FxHashMap::<Address, u32>::default();
        graph.values().flatten().for_each(|&target| *incoming.entry(target).or_default() += 1);
        let has_surplus = |object: &Address| self.memory.peek(*object) > incoming.get(object).copied().unwrap_or(0);
        let leaked: Vec<_> = graph.keys().copied().filter(has_surplus).collect();
        remove_reachable(&mut graph, leaked.clone());

        let leaks = self.by_allocation(leaked, |subject| format!("leak: {subject} is never released"));
        let cycles =
            self.by_allocation(on_cycles(&graph), |subject| format!("{subject} is kept alive only by a cycle"));
        (leaks, cycles)
    }

    fn live_blocks(&self, kind: BlockKind) -> impl Iterator<Item = &Block> {
        self.memory.blocks.values().filter(move |block| block.kind == kind && block.freed.is_none())
    }

    fn roots(&self) -> Vec<Address> {
        let mut held = Vec::new();
        for (name, &address) in &self.globals {
            if let Ok(layout) = self.types.layouts.of(self.module.globals[name].ty) {
                // A global that has been moved out of holds nothing.
                _ = self.memory.collect_references(address, &layout, &mut held);
            }
        }
        // Raw memory has no type, so any word in it may be a reference.
        let words =
            self.live_blocks(BlockKind::Raw).flat_map(|block| (block.start..block.start + block.size).step_by(8));
        let pointers = words.filter_map(|address| self.memory.read_word(address).ok());
        let objects = self.live_blocks(BlockKind::Object).map(|block| block.start);
        let immortal = objects.filter(|&object| self.memory.peek(object) == IMMORTAL);
        strong(held)
            .chain(pointers.filter(|&word| self.memory.shadow(word) == Shadow::Header))
            .chain(immortal)
            .collect()
    }

    /// What can be read of an object that may be only partly initialised.
    fn held_by(&mut self, object: Address) -> Vec<Address> {
        let mut held = Vec::new();
        _ = self.collect_held(object, &mut held);
        strong(held).collect()
    }

    fn collect_held(&mut self, object: Address, held: &mut Vec<Held>) -> Checked {
        let layout = &self.types.blueprint(self.memory.descriptor(object)?)?.layout;
        for field in &layout.fields {
            _ = self.memory.collect_references(object + u64::from(field.offset), &field.layout, held);
        }
        if let Some(tail) = self.memory.tail(object, layout)?.filter(|tail| !tail.layout.is_trivial()) {
            for index in 0..tail.count {
                self.memory.collect_references(
                    tail.start + index * u64::from(tail.layout.stride()),
                    tail.layout,
                    held,
                )?;
            }
        }
        Ok(())
    }

    fn by_allocation(&self, objects: Vec<Address>, message: impl Fn(String) -> String) -> Vec<Fault> {
        let mut groups = OrderedMap::<Trace, (&Block, usize)>::default();
        for block in objects.into_iter().filter_map(|object| self.memory.block_at(object)) {
            let block = &self.memory.blocks[block];
            groups.entry(block.allocated).or_insert((block, 0)).1 += 1;
        }
        let fault = |(trace, (block, count))| {
            let made = if count == 1 { "it was allocated".to_owned() } else { format!("{count} such were allocated") };
            self.fault(trace, format!("{}; {made}", message(self.describe(block))))
        };
        groups.into_iter().map(fault).collect()
    }
}

fn strong(held: Vec<Held>) -> impl Iterator<Item = Address> {
    held.into_iter().filter(|held| !held.is_weak).map(|held| held.object)
}

fn remove_reachable(graph: &mut Graph, mut pending: Vec<Address>) {
    let mut reached = FxHashSet::default();
    while let Some(object) = pending.pop() {
        if reached.insert(object) {
            pending.extend(graph.get(&object).into_iter().flatten());
        }
    }
    graph.retain(|object, _| !reached.contains(object));
}

/// The objects that lie on a cycle, rather than hang from one.
fn on_cycles(graph: &Graph) -> Vec<Address> {
    let edges = graph.iter().flat_map(|(&object, targets)| targets.iter().map(move |&target| (object, target)));
    let graph = petgraph::graphmap::DiGraphMap::<_, ()>::from_edges(edges);
    let is_cycle = |group: &Vec<Address>| group.len() > 1 || graph.contains_edge(group[0], group[0]);
    let mut objects: Vec<_> = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(is_cycle).flatten().collect();
    objects.sort_unstable();
    objects
}
