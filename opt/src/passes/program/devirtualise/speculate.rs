//! Tests a receiver for the types whose methods are tiny, so that those can be inlined.
//!
//! ```text
//! %method = class_method %node, #Node.value         cond_br (is_type %node, Literal), direct, dynamic
//! apply %method(%node)                        =>    direct:  apply @Literal.value(%node as Literal)
//!                                                   dynamic: apply (class_method %node, #Node.value)(%node)
//! ```
//!
//! A type without subclasses is tested by one comparison. Once the tests leave a single function, that needs none.
//! The limits are a heuristic: they serve the leaves of a tree, and protocols with a few small conformers.

use silo_ir::{Function, Inst, Instruction, Module, Ownership, Position, Type, Value};

use super::super::Plans;
use super::direct::Callee;
use super::dynamic_calls;
use super::targets::{Target, Targets};
use crate::{Editor, Log};

const MAX_GUESSES: usize = 3;
/// With more types than this, a guess is too seldom right.
const MAX_TYPES: usize = 16;
const MAX_INSTRUCTIONS: usize = 48;

struct Plan {
    call: Inst,
    receiver: Value,
    guesses: Vec<(Type, Callee)>,
    /// The function of all the types that are not guessed, if they share one.
    rest: Option<Callee>,
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_whole() {
        return;
    }
    let targets = Targets::new(module);
    let plan_all = |func: &Function| {
        dynamic_calls(func).filter_map(|(call, lookup)| plan(module, &targets, func, call, lookup)).collect()
    };
    let plans = Plans::new(module, plan_all).retain(module, |func, plan| {
        log.allow(func[plan.call].location, format_args!("guessed {} types of a receiver", plan.guesses.len()))
    });
    plans.apply(module, |editor, plans| {
        plans.into_iter().rev().for_each(|plan| plan.apply(editor));
        editor.prune_blocks();
    });
}

fn plan(module: &Module, targets: &Targets<'_>, func: &Function, call: Inst, lookup: Inst) -> Option<Plan> {
    let Instruction::Apply { args, .. } = &func[call].instruction else { return None };
    // An argument is sure to be alive at the call.
    let receiver = func[lookup].instruction.operands()[0];
    if !args.contains(&receiver) || func[receiver].ty.instance().is_some() {
        return None;
    }
    let mut left: Vec<Target> = targets.of(func, lookup).take(MAX_TYPES + 1).collect();
    if left.len() > MAX_TYPES {
        return None;
    }
    let leaves = left.iter().filter(|target| !targets.has_subclasses(target.dynamic));
    let mut tiny: Vec<_> =
        leaves.filter_map(|&target| Some((size_if_tiny(module.functions.get(&target.function)?)?, target))).collect();
    tiny.sort_by_key(|&(size, _)| size);

    let shared = |left: &[Target]| {
        let first = left.first().filter(|first| left.iter().all(|other| other.function == first.function))?;
        Callee::for_call(module, func, call, first.function)
    };
    let mut guesses = Vec::new();
    for (_, Target { dynamic, function }) in tiny.into_iter().take(MAX_GUESSES) {
        if shared(&left).is_none() {
            guesses.push((dynamic, Callee::for_call(module, func, call, function)?));
            left.retain(|target| target.dynamic != dynamic);
        }
    }
    (!guesses.is_empty()).then(|| Plan { call, receiver, guesses, rest: shared(&left) })
}

/// A function that calls others costs far more than the dispatch to it, unless that is only on its way to a trap.
fn size_if_tiny(func: &Function) -> Option<usize> {
    let size = func.all_insts().take(MAX_INSTRUCTIONS + 1).count();
    let calls_and_goes_on = |&block: &_| {
        func.insts(block).any(|inst| func[inst].instruction.as_call().is_some())
            && func.last_inst(block).is_some_and(|last| func[last].instruction != Instruction::Unreachable {})
    };
    (func.has_body() && size <= MAX_INSTRUCTIONS && !func.block_order.iter().any(calls_and_goes_on)).then_some(size)
}

impl Plan {
    fn apply(self, editor: &mut Editor<'_>) {
        let Self { call, receiver, guesses, rest } = self;
        let (result, location) = (editor.result(call), editor[call].location);
        let join = editor.split_after(call);
        let joined = editor.add_param(join, editor[result].ty, Ownership::Owned);
        editor.replace_uses(result, joined);
        for (target, callee) in guesses {
            let block = editor.parent(call);
            let [matches, differs] = [(); 2].map(|()| editor.add_block());
            editor.move_to(call, Position::End(differs));
            let instruction = editor[call].instruction.clone();
            let direct = editor.build(Position::End(block), |builder| {
                builder.location = location;
                let condition = builder.value(Instruction::IsType { value: receiver, target });
                builder.branch(condition, matches, differs);
                builder.switch_to(matches);
                let direct = builder.push(instruction);
                builder.jump(join, [builder.func.result(direct)]);
                direct
            });
            callee.redirect(editor, direct);
        }
        editor.build(editor.after(call), |builder| builder.jump(join, [result]));
        match rest {
            Some(callee) => callee.redirect(editor, call),
            None => sink_lookup(editor, call),
        }
    }
}

fn sink_lookup(editor: &mut Editor<'_>, call: Inst) {
    let method = editor[call].instruction.operands()[0];
    if let (Some(lookup), [_]) = (editor.defining_inst(method), editor.users(method)) {
        editor.move_to(lookup, Position::Before(call));
    }
}
