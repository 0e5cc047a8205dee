//! Passes an argument owned, when the caller is done with it and the callee would otherwise copy it.
//!
//! ```text
//! %new = apply @insert(%key, %tree)      =>    %new = apply @insert.owning.1(%key, %tree)
//! destroy_value %tree
//! ```
//!
//! The callee may then store the argument without a retain, change its buffer in place, or reuse its cells. This is
//! after the borrow inference of Lean (Ullrich and de Moura, *Counting Immutable Beans*), with two differences:
//!
//! - Parameters start out borrowed. A function *wants* one if it copies it, or a part of it, as its last use of that
//!   part, if it allocates a box like one that it finds in it, or if it passes it on to one that is wanted. That is a
//!   least fixed point over the call graph, recursive groups included.
//! - The convention belongs to the call, not to the function. A call that can hand wanted arguments over freely goes
//!   to a variant that owns just those, and any other keeps the borrowing original. So no call gains a retain, and
//!   vtables and closures need no thunks. The calls within a variant are decided in the same way.
//!
//! The pass only adds a copy in the caller and a destroy in the variant, and the later passes remove them. It leaves
//! alone every value whose death can be seen. Linear in the program and its variants, of which a function has few.

mod demand;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{
    Declarations, Function, FunctionAttributes, Inst, Instruction, Location, Module, OrderedMap, Ownership,
    ParameterConvention, Symbol, Type,
};

use super::lifetimes::Lifetimes;
use crate::analysis::{CallGraph, Memory, Summaries, loop_membership};
use crate::edit::compacted;
use crate::passes::program::is_whole;
use crate::{Editor, Log};
use demand::{ArgumentSet, Body, Demand};

/// A heuristic: the variants of one function may have this many instructions in all, though it may always have one.
const VARIANT_BUDGET: usize = 900;

/// A call, and the arguments that it could hand over.
struct Offer {
    call: Inst,
    callee: Symbol,
    positions: ArgumentSet,
}

/// How often the original functions may run.
struct Heat {
    runs_once: FxHashSet<Symbol>,
    recursive: FxHashSet<Symbol>,
}

impl Heat {
    fn new(module: &Module) -> Self {
        let graph = CallGraph::new(module);
        let those = |holds: &dyn Fn(usize) -> bool| {
            module.functions.keys().enumerate().filter(|&(index, _)| holds(index)).map(|(_, &name)| name).collect()
        };
        Self {
            runs_once: those(&|index| !graph.may_repeat(index)),
            recursive: those(&|index| graph.is_recursive(index)),
        }
    }
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !is_whole(module) {
        return;
    }
    let summaries = Summaries::new(module);
    let heat = Heat::new(module);
    let wanted = wanted_parameters(module, &summaries, &heat);
    let originals = wanted.keys().map(|&name| (name, compacted(&module.functions[&name]))).collect();
    let mut variants = Variants { originals, made: OrderedMap::default(), spent: FxHashMap::default() };
    let mut done = 0;
    while done < module.functions.len() && !wanted.is_empty() {
        let Module { functions, declarations, .. } = &mut *module;
        let mut batch: Vec<&mut Function> = functions.values_mut().skip(done).collect();
        done += batch.len();
        let mut offers: Vec<_> =
            batch.par_iter_mut().map(|func| offers(func, declarations, &summaries, &wanted, &heat)).collect();
        let first_new = variants.made.len();
        for (func, offers) in batch.iter().zip(&mut offers) {
            offers.retain_mut(|offer| variants.grant(offer, func[offer.call].location, log));
        }
        batch.into_par_iter().zip(offers).for_each(|(func, offers)| hand_over(func, declarations, offers));
        let build = |index| variants.build(index, declarations, &summaries);
        let built: Vec<_> = (first_new..variants.made.len()).into_par_iter().map(build).collect();
        functions.extend(built.into_iter().map(|func| (func.name, func)));
    }
}

fn wanted_parameters(module: &mut Module, summaries: &Summaries, heat: &Heat) -> FxHashMap<Symbol, ArgumentSet> {
    let demand_of = |func: &mut Function| {
        let lends = func.has_body()
            && func.params(func.entry()).iter().any(|&param| func[param].ownership == Ownership::Guaranteed);
        let is_rare = heat.runs_once.contains(&func.name) || func.attributes.prefer_size();
        if !lends || is_rare || func.signature().yields.is_some() {
            return (func.name, Demand::default());
        }
        let mut func = Editor::new(func, &module.declarations);
        let lifetimes = Lifetimes::with(&mut func, summaries, true);
        (func.name, Body { func: &func, lifetimes: &lifetimes }.demand())
    };
    let functions: Vec<&mut Function> = module.functions.values_mut().collect();
    let demands: Vec<(Symbol, Demand)> = functions.into_par_iter().map(demand_of).collect();

    let mut passers = FxHashMap::<(Symbol, usize), Vec<(Symbol, usize)>>::default();
    let mut pending = Vec::new();
    for (name, demand) in demands {
        pending.extend(demand.own.iter().map(|position| (name, position)));
        for (position, callee, at) in demand.passed_on {
            passers.entry((callee, at)).or_default().push((name, position));
        }
    }
    let mut wanted = FxHashMap::<Symbol, ArgumentSet>::default();
    while let Some((name, position)) = pending.pop() {
        wanted.entry(name).or_default().insert(position);
        pending.extend(passers.remove(&(name, position)).unwrap_or_default());
    }
    wanted
}

fn offers(
    func: &mut Function,
    declarations: &Declarations,
    summaries: &Summaries,
    wanted: &FxHashMap<Symbol, ArgumentSet>,
    heat: &Heat,
) -> Vec<Offer> {
    let wanting = |inst: Inst| {
        let callee = func.direct_callee(func[inst].instruction.as_call()?.callee)?;
        Some(Offer { call: inst, callee, positions: *wanted.get(&callee)? })
    };
    // A heuristic: a call that runs once saves too little to pay for a variant, unless it starts a recursion.
    let is_hot = |in_loop: bool, offer: &Offer| {
        in_loop || !heat.runs_once.contains(&func.name) || heat.recursive.contains(&offer.callee)
    };
    let blocks = func.block_order.iter().zip(loop_membership(func));
    let calls = blocks.flat_map(|(&block, in_loop)| {
        func.insts(block).filter_map(wanting).filter(move |offer| is_hot(in_loop, offer))
    });
    let mut offers: Vec<Offer> = calls.collect();
    if offers.is_empty() || !func.has_ownership() {
        return Vec::new();
    }
    let mut func = Editor::new(func, declarations);
    let (lifetimes, memory) = (Lifetimes::with(&mut func, summaries, true), Memory::new(summaries));
    let body = Body { func: &func, lifetimes: &lifetimes };
    offers.retain_mut(|offer| {
        let args = func[offer.call].instruction.as_call().expect("an offer is made by a call").args;
        let is_free = |&position: &usize| body.can_hand_over(&memory, offer.call, args[position]);
        offer.positions = offer.positions.iter().filter(is_free).collect();
        offer.positions.iter().any(|position| func[args[position]].ownership != Ownership::None)
    });
    offers
}

struct Variants {
    /// The functions that want a parameter, as they were before any of their calls was changed.
    originals: FxHashMap<Symbol, Function>,
    made: OrderedMap<(Symbol, ArgumentSet), Symbol>,
    spent: FxHashMap<Symbol, usize>,
}

impl Variants {
    /// Points an offer at the variant that takes it, if there may be one.
    fn grant(&mut self, offer: &mut Offer, location: Option<Location>, log: &mut Log<'_>) -> bool {
        let (callee, key) = (offer.callee, (offer.callee, offer.positions));
        let (size, spent) = (self.originals[&callee].inst_capacity(), self.spent.entry(callee).or_default());
        if !self.made.contains_key(&key) && *spent > 0 && *spent + size > VARIANT_BUDGET {
            log.missed(location, format_args!("lent to `{callee}`, which has too many variants already"));
            return false;
        }
        let is_allowed = log.allow(location, format_args!("handed arguments over to `{callee}`"));
        if is_allowed {
            offer.callee = *self.made.entry(key).or_insert_with(|| {
                *spent += size;
                let positions: String = offer.positions.iter().map(|position| format!(".{position}")).collect();
                format!("{callee}.owning{positions}").into()
            });
        }
        is_allowed
    }

    fn build(&self, index: usize, declarations: &Declarations, summaries: &Summaries) -> Function {
        let (&(original, positions), &name) = self.made.get_index(index).expect("the variant has been granted");
        let mut variant = self.originals[&original].clone();
        (variant.name, variant.ty) = (name, owning(variant.ty, positions));
        variant.attributes.remove(FunctionAttributes::EXPORTED);

        let mut func = Editor::new(&mut variant, declarations);
        let lifetimes = Lifetimes::with(&mut func, summaries, true);
        for position in positions.iter() {
            let param = func.params(func.entry())[position];
            let users = func.users(param).to_vec();
            let view = func
                .build(func.start_of(func.entry()), |builder| builder.value(Instruction::BeginBorrow { value: param }));
            users.into_iter().for_each(|user| func.replace_operand(user, param, view));
            func.set_ownership(param, Ownership::Owned);
            lifetimes.close(&mut func, [param, view]);
        }
        variant
    }
}

fn owning(function: Type, positions: ArgumentSet) -> Type {
    let mut signature = function.as_function().expect("a function has a function type").clone();
    let indirect_results = signature.arguments().count() - signature.params.len();
    positions
        .iter()
        .for_each(|position| signature.params[position - indirect_results].convention = ParameterConvention::Owned);
    Type::function(signature)
}

fn hand_over(func: &mut Function, declarations: &Declarations, offers: Vec<Offer>) {
    if offers.is_empty() {
        return;
    }
    let mut func = Editor::new(func, declarations);
    for Offer { call, callee: name, positions } in offers {
        let mut instruction = func[call].instruction.clone();
        let (Instruction::Apply { callee, args, .. } | Instruction::TryApply { callee, args, .. }) = &mut instruction
        else {
            unreachable!("a coroutine wants nothing")
        };
        func.before(call, |builder| {
            *callee = builder.value(Instruction::FunctionRef { name, ty: owning(builder.type_of(*callee), positions) });
            positions.iter().for_each(|position| args[position] = builder.copy(args[position]));
        });
        func.set(call, instruction);
    }
}
