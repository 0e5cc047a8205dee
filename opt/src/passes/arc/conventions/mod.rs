//! Passes an argument owned where the caller is done with it, and borrowed where the caller would have to copy it.
//!
//! ```text
//! %new = apply @insert(%key, %tree)      =>    %new = apply @insert.owning.1(%key, %tree)
//! destroy_value %tree
//!
//! %copy = copy_value %name               =>    apply @log.borrowing.0(%name)
//! apply @log(%copy)
//! ```
//!
//! An owner may store the argument without a retain, change its buffer in place, or reuse its cells. This is after the
//! borrow inference of Lean (Ullrich and de Moura, *Counting Immutable Beans*), with two differences:
//!
//! - A function *wants* the other convention for a parameter if it would gain from it. It would own one that it copies,
//!   or a part of which it copies, as its last use of that, or in which it finds a cell like one that it allocates. It
//!   would borrow one that it destroys. It also wants what it passes on to a callee that does. That is a least fixed
//!   point over the call graph, recursive groups included, in which a selector wants what any of its methods does.
//! - The convention belongs to the call, not to the function. A call that can meet some wants for nothing goes to a
//!   variant with just those parameters *flipped*, and any other keeps the original. So no call gains a retain. The
//!   variant of a selector is a new entry in each table. The calls within a variant are decided in the same way.
//!
//! The pass only adds a copy and a destroy around each call, and the later passes remove them. It leaves alone every
//! value whose death can be seen. Linear in the program and its variants, of which a function has few.

mod arguments;
mod closures;
mod demand;
mod supply;
mod variants;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Declarations, Function, Inst, Instruction, Module, Ownership, Symbol};

use super::lifetimes::Lifetimes;
use crate::analysis::{CallGraph, Callee, Memory, Summaries, loop_membership};
use crate::{Editor, Log};
use arguments::ArgumentSet;
use demand::{Body, Demand};
use variants::Variants;

/// The parameters that each callee would rather have with the other convention.
type Wants = FxHashMap<Callee, ArgumentSet>;

/// A call, and the wanted arguments that it could pass in the other way.
struct Offer {
    call: Inst,
    callee: Callee,
    positions: ArgumentSet,
}

/// What is known of the original functions.
struct Facts {
    summaries: Summaries,
    runs_once: FxHashSet<Symbol>,
    recursive: FxHashSet<Symbol>,
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_whole() {
        return;
    }
    let facts = Facts::new(module);
    let wants = wants(module, &facts);
    if wants.is_empty() {
        return;
    }
    let mut variants = Variants::new(module, &wants);
    closures::run(module, &facts, &wants, &mut variants, log);
    variants.keep_originals(module, &wants);
    let mut done = 0;
    while done < module.functions.len() {
        let Module { functions, declarations, .. } = &mut *module;
        let mut batch: Vec<&mut Function> = functions.values_mut().skip(done).collect();
        done += batch.len();
        let mut offers: Vec<_> = batch.par_iter_mut().map(|func| offers(func, declarations, &facts, &wants)).collect();
        for (func, offers) in batch.iter().zip(&mut offers) {
            offers.retain_mut(|offer| variants.grant(offer, func[offer.call].location, log));
        }
        batch.into_par_iter().zip(offers).filter(|(_, offers)| !offers.is_empty()).for_each(|(func, offers)| {
            let mut func = Editor::new(func, declarations);
            offers.into_iter().for_each(|offer| offer.redirect(&mut func));
        });
        variants.add_new(module, &facts.summaries);
    }
}

impl Facts {
    fn new(module: &Module) -> Self {
        let graph = CallGraph::new(module);
        let those = |holds: &dyn Fn(usize) -> bool| {
            module.functions.keys().enumerate().filter(|&(index, _)| holds(index)).map(|(_, &name)| name).collect()
        };
        Self {
            summaries: Summaries::new(module),
            runs_once: those(&|index| !graph.may_repeat(index)),
            recursive: those(&|index| graph.is_recursive(index)),
        }
    }

    /// A function's calls, each with whether it may run more than once.
    fn calls<'a>(&self, func: &'a Function) -> impl Iterator<Item = (Inst, bool)> + use<'a> {
        let repeats = !self.runs_once.contains(&func.name);
        let is_call =
            |&inst: &Inst| matches!(func[inst].instruction, Instruction::Apply { .. } | Instruction::TryApply { .. });
        let blocks = func.block_order.iter().zip(loop_membership(func));
        blocks.flat_map(move |(&block, in_loop)| {
            func.insts(block).filter(is_call).map(move |call| (call, repeats || in_loop))
        })
    }

    fn with_body<T>(&self, func: &mut Function, declarations: &Declarations, ask: impl FnOnce(Body<'_>) -> T) -> T {
        let mut func = Editor::new(func, declarations);
        let (lifetimes, memory) = (Lifetimes::with(&mut func, &self.summaries, true), Memory::new(&self.summaries));
        ask(Body { func: &func, lifetimes: &lifetimes, memory: &memory })
    }
}

fn wants(module: &mut Module, facts: &Facts) -> Wants {
    let demand_of = |func: &mut Function| {
        let is_counted =
            func.has_body() && func.params(func.entry()).iter().any(|&param| func[param].ownership != Ownership::None);
        let is_rare = facts.runs_once.contains(&func.name) || func.attributes.prefer_size();
        if !is_counted || is_rare || func.signature().yields.is_some() {
            return (func.name, Demand::default());
        }
        (func.name, facts.with_body(func, &module.declarations, |body| body.demand()))
    };
    let functions: Vec<&mut Function> = module.functions.values_mut().collect();
    let demands: Vec<(Symbol, Demand)> = functions.into_par_iter().map(demand_of).collect();

    let mut selectors = FxHashMap::<Callee, Vec<Callee>>::default();
    for (&selector, &method) in module.vtables.values().flat_map(|table| &table.methods) {
        selectors.entry(Callee::Function(method)).or_default().push(Callee::Method(selector));
    }
    let mut passers = FxHashMap::<(Callee, usize), Vec<(Callee, usize)>>::default();
    let mut pending = Vec::new();
    for (name, demand) in demands {
        pending.extend(demand.flipped.iter().map(|position| (Callee::Function(name), position)));
        for (position, callee, at) in demand.passed_on {
            passers.entry((callee, at)).or_default().push((Callee::Function(name), position));
        }
    }
    let mut wants = Wants::default();
    while let Some((callee, position)) = pending.pop() {
        wants.entry(callee).or_default().insert(position);
        pending.extend(passers.remove(&(callee, position)).unwrap_or_default());
        pending.extend(selectors.get(&callee).into_iter().flatten().map(|&selector| (selector, position)));
    }
    wants
}

fn offers(func: &mut Function, declarations: &Declarations, facts: &Facts, wants: &Wants) -> Vec<Offer> {
    let wanting = |(call, repeats): (Inst, bool)| {
        let callee = Callee::of(func, func[call].instruction.as_call()?.callee)?;
        // A heuristic: a call that runs once saves too little to pay for a variant, unless it starts a recursion.
        (repeats || facts.recursive.contains(&callee.name())).then_some(Offer {
            call,
            callee,
            positions: *wants.get(&callee)?,
        })
    };
    let mut offers: Vec<Offer> = facts.calls(func).filter_map(wanting).collect();
    if offers.is_empty() || !func.has_ownership() {
        return Vec::new();
    }
    facts.with_body(func, declarations, |body| {
        offers.retain_mut(|offer| {
            offer.positions = body.free_flips(offer.call, offer.positions);
            body.is_any_counted(offer.call, offer.positions)
        });
    });
    offers
}

impl Offer {
    /// Makes the call go to the variant that the offer now names.
    fn redirect(self, func: &mut Editor<'_>) {
        let original = func[self.call].instruction.as_call().expect("an offer is made by a call").callee;
        let lookup = func.defining_inst(original).expect("a callee is named by an instruction");
        let mut instruction = func[lookup].instruction.clone();
        match &mut instruction {
            Instruction::FunctionRef { name, ty }
            | Instruction::ClassMethod { method: silo_ir::Method { selector: name, .. }, ty, .. } => {
                (*name, *ty) = (self.callee.name(), self.positions.flip(*ty));
            }
            _ => unreachable!("a callee is a function or a method"),
        }
        let variant = func.before(lookup, |builder| builder.value(instruction));
        self.positions.call_flipped(func, self.call, variant);
    }
}
