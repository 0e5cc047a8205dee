//! Which functions name which, and the order that puts callees before their callers.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rayon::prelude::*;
use silo_ir::{Function, Instruction, Module, Symbol, Value};

/// Functions are numbered by their position in [`Module::functions`]. Taking a function's address counts as calling
/// it, since inlining may turn the one into the other.
pub struct CallGraph {
    graph: DiGraph<(), ()>,
    /// The strongly connected component of each function.
    components: Vec<usize>,
    /// How many `function_ref`s name each function.
    references: Vec<usize>,
    recursive: Vec<bool>,
}

/// The function that a value names, if it is a `function_ref`.
pub fn direct_callee(func: &Function, callee: Value) -> Option<Symbol> {
    if let Instruction::FunctionRef { name, .. } = func.defining_instruction(callee)? { Some(*name) } else { None }
}

/// Each function that a body names, as often as it does.
pub fn referenced_functions(func: &Function) -> impl Iterator<Item = Symbol> {
    func.all_insts().filter_map(|inst| match func[inst].instruction {
        Instruction::FunctionRef { name, .. } | Instruction::OpenMethod { function: name, .. } => Some(name),
        _ => None,
    })
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let count = module.functions.len();
        let callees_of = |index: usize| -> Vec<usize> {
            referenced_functions(&module.functions[index])
                .filter_map(|name| module.functions.get_index_of(&name))
                .collect()
        };
        let callees: Vec<_> = (0..count).into_par_iter().map(callees_of).collect();

        let mut graph = DiGraph::with_capacity(count, count);
        let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
        let mut references = vec![0; count];
        for (caller, callees) in callees.iter().enumerate() {
            for &callee in callees {
                references[callee] += 1;
                graph.add_edge(nodes[caller], nodes[callee], ());
            }
        }

        let (mut components, mut recursive) = (vec![0; count], vec![false; count]);
        for (component, members) in kosaraju_scc(&graph).iter().enumerate() {
            for member in members.iter().map(|member| member.index()) {
                components[member] = component;
                recursive[member] = members.len() > 1 || callees[member].contains(&member);
            }
        }
        Self { graph, components, references, recursive }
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

    /// Groups the functions so that each comes after all its callees in other components. Within a component it comes
    /// after those that a depth-first search finishes first.
    pub fn levels(&self) -> Vec<Vec<usize>> {
        let mut level_of: Vec<Option<usize>> = vec![None; self.components.len()];
        let mut levels: Vec<Vec<usize>> = Vec::new();
        let mut search = DfsPostOrder::empty(&self.graph);
        for root in self.graph.node_indices() {
            search.move_to(root);
            while let Some(node) = search.next(&self.graph) {
                let below = self.graph.neighbors(node).filter_map(|callee: NodeIndex| level_of[callee.index()]).max();
                let level = below.map_or(0, |level| level + 1);
                level_of[node.index()] = Some(level);
                levels.resize_with(levels.len().max(level + 1), Vec::new);
                levels[level].push(node.index());
            }
        }
        levels
    }
}
