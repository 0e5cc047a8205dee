//! Lets a local array borrow its elements: the queue of a search, the stack of a traversal, the result of a `filter`.
//!
//! ```text
//! %queue = alloc_ref $_Buffer<Node>            %queue = alloc_ref $_Buffer<Builtin.Int64>
//! %child = load [copy] %left                   %child = load %left
//! store %child to [init] %element        =>    strong_retain %child
//!                                              store %child to %element
//!                                              strong_release %child
//! %node = load [take] %element                 %node = load %element
//!                                              strong_retain %node
//! ```
//!
//! The buffer gets a twin type whose elements are plain words, so growing, copying and destroying it count nothing. A
//! value gives up its count as it goes in and gets a new one as it comes out, and `pair-counts` removes both. This is
//! the borrowing within containers of Morphic (Brandon and others, *Fully Automatic Type Inference for Borrows with
//! Lifetimes*), but the lender is mutable memory. Ownership SSA cannot say that, so the function is lowered at once.
//!
//! Sound if something else holds each element for as long as the array lives. An element is traced back, through copies
//! and loads, to values that outlive the array or to the array itself, and nothing meanwhile may take a reference out
//! of the memory that it passed through. Then no release that goes was the last, and no object seems unique that was
//! not. Each array costs a step for each instruction in its lifetime, up to a limit.

mod group;
mod lenders;
mod twin;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use silo_ir::{Function, FunctionAttributes, Inst, Instruction, Module, Value};

use super::lifetimes::Lifetimes;
use crate::analysis::{Memory, Summaries, loop_membership};
use crate::lowering::ownership::lower_function;
use crate::{Editor, Log};
use group::Group;
use lenders::{Hold, Obstacle};

/// A copy of a function, with its local arrays.
struct Candidate {
    func: Function,
    groups: Vec<Group>,
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    // Erased code views one buffer under several types.
    if !module.is_whole() || module.functions.values().any(|func| func.attributes.contains(FunctionAttributes::ERASED))
    {
        return;
    }
    let functions: Vec<&Function> = module.functions.values().collect();
    let mut candidates: Vec<Candidate> =
        functions.into_par_iter().filter_map(|func| Candidate::of(func, module)).collect();
    if candidates.is_empty() {
        return;
    }
    let summaries = Summaries::new(module);
    let verdicts: Vec<_> = candidates.par_iter_mut().map(|candidate| candidate.judge(module, &summaries)).collect();
    for (Candidate { mut func, groups }, verdicts) in candidates.into_iter().zip(verdicts) {
        let (mut granted, mut taken) = (Vec::new(), FxHashSet::<Value>::default());
        for (group, verdict) in groups.into_iter().zip(verdicts) {
            let location = func[group.origin].location;
            match verdict {
                Ok(_) if group.members.iter().any(|member| taken.contains(member)) => {}
                Ok(holds) if log.allow(location, "let an array borrow its elements") => {
                    taken.extend(&group.members);
                    granted.push((group, holds));
                }
                Ok(_) => {}
                Err(obstacle) => log.missed(location, format_args!("an array counts its elements: {obstacle}")),
            }
        }
        if !granted.is_empty() {
            rewrite(&mut func, granted, module);
            module.add_function(func);
        }
    }
}

impl Candidate {
    fn of(func: &Function, module: &Module) -> Option<Self> {
        let declarations = &module.declarations;
        let makes_buffer = |&inst: &Inst| match func[inst].instruction {
            Instruction::AllocRef { ty, .. } | Instruction::EmptyRef { ty } => {
                declarations.tail_type(ty).is_some_and(|element| !declarations.is_trivial(element))
            }
            _ => false,
        };
        let origins: Vec<Inst> = func.all_insts().filter(makes_buffer).collect();
        if origins.is_empty() || !func.has_ownership() {
            return None;
        }
        let in_loops = func.block_order.iter().zip(loop_membership(func)).filter(|pair| pair.1).map(|pair| *pair.0);
        let in_loops: FxHashSet<_> = in_loops.collect();
        let mut func = Some(func).filter(|_| !in_loops.is_empty())?.clone();
        let editor = Editor::new(&mut func, declarations);
        let mut groups = Group::all(&editor, module, &origins);
        // A heuristic: filling an array once saves too little to pay for its twin's code.
        groups.retain(|group| group.stores(&editor).any(|(store, _)| in_loops.contains(&editor.parent(store))));
        (!groups.is_empty()).then_some(Self { func, groups })
    }

    fn judge(&mut self, module: &Module, summaries: &Summaries) -> Vec<Result<Vec<Hold>, Obstacle>> {
        let mut func = Editor::new(&mut self.func, &module.declarations);
        let (lifetimes, memory) = (Lifetimes::with(&mut func, summaries, true), Memory::new(summaries));
        let in_arrays = self.groups.iter().flat_map(|group| &group.members).copied().collect();
        self.groups.iter().map(|group| lenders::check(&func, &lifetimes, &memory, group, &in_arrays)).collect()
    }
}

fn rewrite(func: &mut Function, granted: Vec<(Group, Vec<Hold>)>, module: &mut Module) {
    let mut editor = Editor::new(func, &module.declarations);
    granted.iter().flat_map(|(_, holds)| holds).for_each(|hold| hold.apply(&mut editor));
    granted.iter().for_each(|(group, _)| group.stop_counting(&mut editor));
    for (group, _) in granted {
        group.retype(func, &module.declarations);
        module.functions.extend(group.helpers.into_iter().map(|helper| (helper.name, helper)));
        module.vtables.extend(group.buffers.into_iter().map(|buffer| (buffer, Default::default())));
    }
    lower_function(func, &module.declarations);
}
