//! Returns a result borrowed, when the function would only retain it on the way out.
//!
//! ```text
//! sil @find : $(…) -> @owned Node          sil @find : $(…) -> Node
//!   strong_retain %node                      return %node
//!   return %node                     =>
//! …                                        …
//!   %found = apply @find(…)                  %found = apply @find(…)
//!                                            strong_retain %found
//! ```
//!
//! The retain moves across the return, into callers that can often pair it with their release. Nothing that could free
//! the object lies between its old place and its new one, so no lifetime has to be reasoned about. A function that
//! returns what such a function gave it needs no retain at all, so the set is a greatest fixed point, which takes in
//! recursive searches. Only functions whose every call is direct can change. Linear in the program.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{
    Block, Definition, Function, FunctionAttributes, Inst, Instruction, Module, OrderedMap, ResultConvention,
    ResultInfo, Symbol, Type, Value,
};

use super::{Change, endangers, identity_root, root_change};
use crate::analysis::{Summaries, referenced_functions};
use crate::edit::{Counting, InstList};
use crate::{Editor, Log};

const LONGEST_SEARCH: usize = 256;

/// How a function comes by the count of its result.
#[derive(Default)]
struct Provenance {
    retains: InstList,
    /// Calls whose results it returns, which must then be borrowed too.
    calls: Vec<(Inst, Symbol)>,
    /// The blocks that branch off on the way to a return, and still need the count.
    side_paths: Vec<(Block, Value)>,
}

/// What one function has to say about itself and its callees.
#[derive(Default)]
struct Findings {
    provenance: Option<Provenance>,
    /// The functions that it names other than to call them.
    taken: Vec<Symbol>,
    /// Those whose results it releases.
    dropped: Vec<Symbol>,
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    let may_gain = |func: &Function| {
        has_counted_result(func, module) && func.all_insts().any(|inst| is_retain(&func[inst].instruction))
    };
    if !module.is_whole()
        || module.functions.values().any(Function::has_ownership)
        || !module.functions.values().any(may_gain)
    {
        return;
    }
    let summaries = Summaries::new(module);
    let eligible: Vec<bool> = module.functions.values().map(|func| has_counted_result(func, module)).collect();
    let Module { functions, declarations, vtables, .. } = module;
    let mut bodies: Vec<&mut Function> = functions.values_mut().collect();
    let survey = |(func, is_eligible): (&mut &mut Function, bool)| {
        (func.name, Findings::of(&Editor::new(func, declarations), &summaries, is_eligible))
    };
    let findings: Vec<_> = bodies.par_iter_mut().zip(eligible).map(survey).collect();

    let dropped: FxHashSet<Symbol> = findings.iter().flat_map(|(_, found)| &found.dropped).copied().collect();
    let mut borrowed = choose(findings, vtables.values().flat_map(|table| table.methods.values().copied()));
    for func in bodies.iter().filter(|func| dropped.contains(&func.name) && !borrowed.contains_key(&func.name)) {
        log.missed(
            None,
            format_args!(
                "`{}` keeps its owned result: it is not just retained on the way out of a direct call",
                func.name
            ),
        );
    }
    let describe = borrowed.keys().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    if borrowed.is_empty() || !log.allow(None, format_args!("borrowed the results of {describe}")) {
        return;
    }
    let names: FxHashSet<Symbol> = borrowed.keys().copied().collect();
    let work: Vec<_> = bodies.into_iter().map(|func| (borrowed.swap_remove(&func.name), func)).collect();
    work.into_par_iter().for_each(|(provenance, func)| {
        func.ty = if provenance.is_some() { with_borrowed_result(func.ty) } else { func.ty };
        if provenance.is_some() || referenced_functions(func).any(|name| names.contains(&name)) {
            rewrite(&mut Editor::new(func, declarations), provenance.unwrap_or_default(), &names);
        }
    });
}

fn is_retain(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::StrongRetain { .. } | Instruction::RetainValue { .. })
}

fn has_counted_result(func: &Function, module: &Module) -> bool {
    let is_counted =
        |result: ResultInfo| result.convention == ResultConvention::Owned && !module.declarations.is_trivial(result.ty);
    func.has_body()
        && !func.attributes.contains(FunctionAttributes::EXPORTED)
        && matches!(func.signature().results[..], [only] if is_counted(only))
}

/// The functions whose results can be borrowed, and that some caller would gain from.
fn choose(findings: Vec<(Symbol, Findings)>, methods: impl Iterator<Item = Symbol>) -> OrderedMap<Symbol, Provenance> {
    let (mut sound, mut refused, mut gainful) = (OrderedMap::default(), methods.collect::<Vec<_>>(), Vec::new());
    let mut passers = FxHashMap::<Symbol, Vec<Symbol>>::default();
    for (name, found) in findings {
        refused.extend(found.taken);
        gainful.extend(found.dropped);
        match found.provenance {
            Some(provenance) => {
                provenance.calls.iter().for_each(|&(_, callee)| passers.entry(callee).or_default().push(name));
                sound.insert(name, provenance);
            }
            None => refused.push(name),
        }
    }
    while let Some(name) = refused.pop() {
        sound.swap_remove(&name);
        refused.extend(passers.remove(&name).unwrap_or_default());
    }
    let mut chosen = OrderedMap::default();
    while let Some(name) = gainful.pop() {
        if let Some(provenance) = sound.swap_remove(&name) {
            gainful.extend(provenance.calls.iter().map(|call| call.1));
            chosen.insert(name, provenance);
        }
    }
    chosen
}

impl Findings {
    fn of(func: &Editor<'_>, summaries: &Summaries, is_eligible: bool) -> Self {
        let mut found =
            Self { provenance: is_eligible.then(|| Provenance::of(func, summaries)).flatten(), ..Self::default() };
        for inst in func.all_insts() {
            if let Instruction::FunctionRef { name, .. } = func[inst].instruction {
                let reference = func.result(inst);
                let only_calls =
                    |&user: &Inst| func[user].instruction.as_call().is_some_and(|call| !call.args.contains(&reference));
                found.taken.extend((!func.users(reference).iter().all(only_calls)).then_some(name));
            } else if let Some((Change::Release, root)) = root_change(func, inst) {
                found.dropped.extend(producing_call(func, root).map(|call| call.1));
            }
        }
        found
    }
}

fn holds_nothing(func: &Editor<'_>, value: Value) -> bool {
    matches!(func.defining_instruction(value), Some(Instruction::Enum { payload: None, .. }))
}

/// The direct call whose result a value is.
fn producing_call(func: &Editor<'_>, value: Value) -> Option<(Inst, Symbol)> {
    let inst = func.defining_inst(value).or_else(|| func.defining_terminator(value))?;
    let home = func.defining_block(value);
    let is_error = matches!(func[inst].instruction, Instruction::TryApply { error, .. } if home == Some(error));
    Some((inst, func.direct_callee(func[inst].instruction.as_call().filter(|_| !is_error)?.callee)?))
}

impl Provenance {
    /// Walks back from each return to where the result got its count.
    fn of(func: &Editor<'_>, summaries: &Summaries) -> Option<Self> {
        let returned = |inst: Inst| {
            if let Instruction::Return { value } = func[inst].instruction {
                Some((inst, identity_root(func, value)))
            } else {
                None
            }
        };
        let mut pending: Vec<(Inst, Value)> =
            func.block_order.iter().filter_map(|&block| returned(func.last_inst(block)?)).collect();
        let (mut this, mut budget) = (Self::default(), LONGEST_SEARCH);
        // For each block that the walk leaves backwards, the name of the result at its end.
        let (mut left, mut entered) = (OrderedMap::<Block, Value>::default(), FxHashSet::<Block>::default());
        while let Some((inst, root)) = pending.pop() {
            budget = budget.checked_sub(1)?;
            let block = func.parent(inst);
            if holds_nothing(func, root) {
                continue;
            }
            match func.previous_inst(inst) {
                Some(previous) if root_change(func, previous) == Some((Change::Retain, root)) => {
                    this.retains.push(previous)
                }
                Some(previous) if func.defining_inst(root) == Some(previous) => {
                    this.calls.push(producing_call(func, root)?)
                }
                Some(previous) => {
                    pending.push(Some((previous, root)).filter(|_| !endangers(func, summaries, previous, root))?)
                }
                None if func[root].definition == Definition::Param(block) && func.phi_inputs(root).is_none() => {
                    this.calls.push(producing_call(func, root)?);
                }
                None => {
                    entered.insert(block);
                    let inputs = func.phi_inputs(root).filter(|_| func.defining_block(root) == Some(block));
                    let inputs = inputs.unwrap_or_else(|| {
                        func.distinct_incoming(block).into_iter().map(|branch| (branch, root)).collect()
                    });
                    for (branch, input) in inputs {
                        let input = identity_root(func, input);
                        match left.insert(func.parent(branch), input) {
                            None if !endangers(func, summaries, branch, input) => pending.push((branch, input)),
                            Some(known) if known == input => {}
                            _ => return None,
                        }
                    }
                }
            }
        }
        for (block, root) in left {
            for next in func.successors(block).into_iter().filter(|next| !entered.contains(next)) {
                this.side_paths.push(Some((next, root)).filter(|_| func.incoming(next).len() == 1)?);
            }
        }
        Some(this)
    }
}

fn with_borrowed_result(function: Type) -> Type {
    let mut signature = function.as_function().expect("a function has a function type").clone();
    signature.results[0].convention = ResultConvention::Unowned;
    Type::function(signature)
}

fn rewrite(func: &mut Editor<'_>, provenance: Provenance, borrowed: &FxHashSet<Symbol>) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        let Instruction::FunctionRef { name, ty } = func[inst].instruction else { continue };
        if !borrowed.contains(&name) {
            continue;
        }
        let calls = InstList::from_slice(func.users(func.result(inst)));
        let reference =
            func.before(inst, |builder| builder.value(Instruction::FunctionRef { name, ty: with_borrowed_result(ty) }));
        func.replace_inst(inst, reference);
        for call in calls.into_iter().filter(|&call| provenance.calls.iter().all(|passed| passed.0 != call)) {
            let (position, result) = match func[call].instruction {
                Instruction::TryApply { normal, .. } => (func.start_of(normal), func.params(normal).first().copied()),
                _ => (func.after(call), Some(func.result(call))),
            };
            result.into_iter().for_each(|result| _ = func.build(position, |builder| builder.acquire(result)));
        }
    }
    for (block, value) in provenance.side_paths {
        func.build(func.start_of(block), |builder| builder.acquire(value));
    }
    provenance.retains.into_iter().for_each(|retain| func.remove(retain));
}
