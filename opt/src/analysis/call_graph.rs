//! Which functions name which, and the order that puts callees before their callers.

use cranelift_entity::SecondaryMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::DfsPostOrder;
use rayon::prelude::*;
use silo_ir::{Block, Function, FunctionAttributes, Instruction, Module, Symbol};

/// Functions are numbered by their position in [`Module::functions`]. Taking a function's address counts as calling
/// it, since inlining may turn the one into the other.
pub struct CallGraph {
    /// The longest chain of calls below each function. Within a cycle, a depth-first search decides what is below.
    heights: Vec<usize>,
    /// The strongly connected component of each function.
    components: Vec<usize>,
    /// How many places name each function, counting one in a function that is inlined everywhere for each copy.
    references: Vec<usize>,
    recursive: Vec<bool>,
    repeats: Vec<bool>,
}

/// No ordinary program has a chain of calls this long.
const TALL: usize = 128;
/// Over how many levels the functions above that height are spread.
const TALL_LEVELS: usize = 16;

pub const INLINED_EVERYWHERE: FunctionAttributes =
    FunctionAttributes::TRANSPARENT.union(FunctionAttributes::ALWAYS_INLINE);

/// Each function that a body names, as often as it does.
pub fn referenced_functions(func: &Function) -> impl Iterator<Item = Symbol> {
    func.all_insts().filter_map(|inst| match func[inst].instruction {
        Instruction::FunctionRef { name, .. } | Instruction::OpenMethod { function: name, .. } => Some(name),
        _ => None,
    })
}

/// One function's mention of another.
#[derive(Clone, Copy)]
struct Reference {
    callee: usize,
    /// In a loop, or other than as the callee of a call.
    may_repeat: bool,
}

/// One for each use of a `function_ref`, since calls may share one.
fn references_of(module: &Module, func: &Function) -> Vec<Reference> {
    let mut references = Vec::new();
    for (&block, in_loop) in func.block_order.iter().zip(loop_membership(func)) {
        for inst in func.insts(block) {
            let instruction = &func[inst].instruction;
            let called = instruction.as_call().map(|call| call.callee);
            let mut add = |name: Option<Symbol>, may_repeat| {
                let callee = name.and_then(|name| module.functions.get_index_of(&name));
                references.extend(callee.map(|callee| Reference { callee, may_repeat }));
            };
            if let Instruction::OpenMethod { function, .. } = instruction {
                add(Some(*function), true);
            }
            instruction.for_each_operand(|operand| {
                if func[operand].ty.as_function().is_some() {
                    add(func.direct_callee(operand), in_loop || called != Some(operand));
                }
            });
        }
    }
    references
}

/// For each block in order, whether it stands between the two ends of an edge that leads backwards. That is true of
/// every block of a loop, and of few others.
pub fn loop_membership(func: &Function) -> Vec<bool> {
    let mut positions = SecondaryMap::<Block, usize>::new();
    func.block_order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    let mut earliest_target = usize::MAX;
    let mut membership = vec![false; func.block_order.len()];
    for (position, &block) in func.block_order.iter().enumerate().rev() {
        earliest_target = func.successors(block).iter().map(|&next| positions[next]).fold(earliest_target, usize::min);
        membership[position] = earliest_target <= position;
    }
    membership
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let count = module.functions.len();
        let mentions: Vec<_> =
            (0..count).into_par_iter().map(|index| references_of(module, &module.functions[index])).collect();
        let mut graph = DiGraph::with_capacity(count, count);
        let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
        for (caller, mentions) in mentions.iter().enumerate() {
            mentions.iter().for_each(|mention| _ = graph.add_edge(nodes[caller], nodes[mention.callee], ()));
        }

        let (components, references, recursive) = (vec![0; count], vec![0; count], vec![false; count]);
        let heights = heights(&graph);
        let mut this = Self { heights, components, references, recursive, repeats: vec![!module.is_closed(); count] };
        let methods = module.vtables.values().flat_map(|table| table.methods.values().chain(&table.deinit));
        methods.filter_map(|name| module.functions.get_index_of(name)).for_each(|method| this.repeats[method] = true);
        // Callers first.
        for (component, members) in kosaraju_scc(&graph).iter().enumerate().rev() {
            for member in members.iter().map(|member| member.index()) {
                let attributes = module.functions[member].attributes;
                this.components[member] = component;
                this.recursive[member] = members.len() > 1 || mentions[member].iter().any(|it| it.callee == member);
                this.repeats[member] |= this.recursive[member] || attributes.contains(FunctionAttributes::EXPORTED);
                let copies = if attributes.intersects(INLINED_EVERYWHERE) { this.references[member].max(1) } else { 1 };
                for &Reference { callee, may_repeat } in &mentions[member] {
                    this.references[callee] = this.references[callee].saturating_add(copies);
                    this.repeats[callee] |= may_repeat || this.repeats[member];
                }
            }
        }
        this
    }

    /// Whether a function may run more often than the program's text names it: it is reached from a loop, from
    /// recursion or by a dynamic call.
    pub fn may_repeat(&self, function: usize) -> bool {
        self.repeats[function]
    }

    pub fn is_recursive(&self, function: usize) -> bool {
        self.recursive[function]
    }

    pub fn in_one_cycle(&self, first: usize, second: usize) -> bool {
        self.components[first] == self.components[second]
    }

    pub fn references(&self, function: usize) -> usize {
        self.references[function]
    }

    /// Whether a very long chain of calls hangs from a function.
    pub fn is_tall(&self, function: usize) -> bool {
        self.heights[function] >= TALL
    }

    /// Groups the functions by height, so that callees come first. Tall ones share a few levels, for a long chain would
    /// otherwise keep all but one thread idle.
    pub fn levels(&self) -> Vec<Vec<usize>> {
        let mut levels: Vec<Vec<usize>> = Vec::new();
        for (function, &height) in self.heights.iter().enumerate() {
            let level = if height < TALL { height } else { TALL + height % TALL_LEVELS };
            levels.resize_with(levels.len().max(level + 1), Vec::new);
            levels[level].push(function);
        }
        levels
    }
}

fn heights(graph: &DiGraph<(), ()>) -> Vec<usize> {
    let mut heights: Vec<Option<usize>> = vec![None; graph.node_count()];
    let mut search = DfsPostOrder::empty(graph);
    for root in graph.node_indices() {
        search.move_to(root);
        while let Some(node) = search.next(graph) {
            let below = graph.neighbors(node).filter_map(|callee| heights[callee.index()]).max();
            heights[node.index()] = Some(below.map_or(0, |height| height + 1));
        }
    }
    heights.into_iter().flatten().collect()
}
