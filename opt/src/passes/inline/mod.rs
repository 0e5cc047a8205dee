//! Replaces calls by the bodies of their callees.
//!
//! ```text
//! %f = function_ref @twice
//! %y = apply %f(%x)           =>    %y = builtin "add"(%x, %x)
//! ```
//!
//! Callees are optimised before their callers, so a body's size is what it will really cost. Each call has a budget,
//! which depends on how often it may run and on what its arguments would let later passes fold. The numbers are
//! heuristics. Linear in the caller and in what is inlined.

pub mod cost;

use silo_ir::analysis::{Coldness, Loops};
use silo_ir::{Function, FunctionAttributes, Inst, Instruction, Module, Value};

use crate::analysis::{INLINED_EVERYWHERE, loop_membership, maker};
use crate::edit::can_inline;
use crate::{Context, Editor};

/// For a call in a function that may run any number of times.
const PLAIN_BUDGET: u32 = 24;
/// For a call in a loop.
const LOOP_BUDGET: u32 = 70;
/// A closure that is made by the caller can be called directly, and often needs no context.
const CLOSURE_BONUS: u32 = 200;
/// A variable, an aggregate or an object that is made by the caller may end up in registers.
const LOCAL_BONUS: u32 = 15;
const CONSTANT_BONUS: u32 = 4;
/// How much a program may grow by one function's being inlined at all its calls, if that is more than their budgets.
const GROWTH_BUDGET: u32 = 300;
/// How many times its own size a function may take from that allowance.
const CHAIN_FACTOR: u32 = 3;
/// `[always_inline]` multiplies a budget, so that code which runs once is not made large for nothing.
const REQUEST_FACTOR: u32 = 5;
/// Past this size a function takes only small callees, as its own compilation slows.
const CALLER_LIMIT: u32 = 3000;

pub fn run_transparent(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let mut calls = inlinable_calls(func, cx.module);
    calls.retain(|(_, callee)| callee.attributes.contains(FunctionAttributes::TRANSPARENT));
    inline_all(func, cx, calls);
}

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let mut calls = inlinable_calls(func, cx.module);
    let is_optional = |callee: &Function| !callee.attributes.contains(FunctionAttributes::TRANSPARENT);
    if calls.iter().any(|(_, callee)| is_optional(callee)) {
        let caller = Caller::new(func, cx);
        let mut size = cost::of_function(func, CALLER_LIMIT);
        calls.retain(|&(call, callee)| {
            if !is_optional(callee) {
                return true;
            }
            let budget = caller.budget(func, cx, call, callee, size);
            let cost = cost::of_function(callee, budget);
            if cost <= budget {
                size += cost;
            } else {
                cx.missed(func[call].location, format_args!("`{}` costs more than {budget}", callee.name));
            }
            cost <= budget
        });
    }
    inline_all(func, cx, calls);
}

fn inlinable_calls<'a>(func: &Function, module: &'a Module) -> Vec<(Inst, &'a Function)> {
    let with_callee = |inst: Inst| {
        let callee = module.functions.get(&func.direct_callee(func[inst].instruction.as_call()?.callee)?)?;
        let is_allowed = !callee.attributes.contains(FunctionAttributes::NO_INLINE);
        (is_allowed && can_inline(func, inst, callee)).then_some((inst, callee))
    };
    func.all_insts().filter_map(with_callee).collect()
}

fn inline_all(func: &mut Editor<'_>, cx: &mut Context<'_>, calls: Vec<(Inst, &Function)>) {
    let version = func.version();
    for (call, callee) in calls.into_iter().rev() {
        if cx.allow(func[call].location, format_args!("inlined `{}`", callee.name)) {
            func.inline_call(call, callee);
        }
    }
    if func.version() != version {
        func.prune_blocks();
    }
}

/// How often the parts of the calling function run.
struct Caller {
    loops: Loops,
    coldness: Coldness,
}

impl Caller {
    fn new(func: &Editor<'_>, cx: &Context<'_>) -> Self {
        let cfg = func.cfg();
        Self { loops: Loops::new(&cfg, &func.dominators()), coldness: Coldness::new(func, &cfg, cx.module) }
    }

    /// The greatest cost at which the callee is worth inlining here.
    fn budget(&self, func: &Function, cx: &Context<'_>, call: Inst, callee: &Function, caller_size: u32) -> u32 {
        let callee_index = cx.module.functions.get_index_of(&callee.name).expect("the callee is in the module");
        let block = func.block_of(call).expect("the call stands in a block");
        let break_even = cost::of(&func[call].instruction) + 2;
        let attributes = func.attributes | callee.attributes;
        if calls_itself(callee, cx, callee_index) {
            return 0;
        }
        if attributes.contains(FunctionAttributes::ERASED) && !attributes.contains(FunctionAttributes::COLD) {
            // A body that is moved to its only call is not copied.
            let is_moved = cx.is_closed && cx.call_graph.references(callee_index) == 1 && caller_size <= CALLER_LIMIT;
            return if is_moved { GROWTH_BUDGET } else { break_even };
        }
        // Every link of a very long chain would take a copy of those below it, to save a few calls among many.
        let is_in_chain = cx.call_graph.is_tall(callee_index);
        if attributes.contains(FunctionAttributes::COLD) || is_in_chain || self.coldness.is_cold(block) {
            return break_even;
        }
        let in_loop = self.loops.depth(block) > 0;
        if caller_size > CALLER_LIMIT {
            return if in_loop { PLAIN_BUDGET } else { break_even };
        }
        // A function that will be inlined itself leaves the choice to its callers, which know how often they run.
        let defers = func.has_ownership() && func.attributes.intersects(INLINED_EVERYWHERE);
        let repeats = in_loop || cx.may_repeat(func) && !defers;
        let mut budget = match (in_loop, repeats) {
            (true, _) => LOOP_BUDGET,
            (false, true) => PLAIN_BUDGET,
            (false, false) => break_even,
        };
        // A loop outweighs its call, and has more registers to itself in a function of its own.
        let is_better_apart = || caller_size > PLAIN_BUDGET && loop_membership(callee).contains(&true);
        if callee.attributes.contains(FunctionAttributes::ALWAYS_INLINE) {
            budget *= REQUEST_FACTOR;
        } else if repeats && cx.is_closed && !is_better_apart() {
            let share = GROWTH_BUDGET / cx.call_graph.references(callee_index).max(1) as u32;
            // In a long chain of calls, each link would otherwise take a large copy of all those below it.
            budget = budget.max(share.min(LOOP_BUDGET + CHAIN_FACTOR * caller_size));
        }
        let args = func[call].instruction.as_call().map_or(&[][..], |call| call.args);
        // A closure may be called in a loop of the callee, however seldom that is called itself.
        let bonuses =
            args.iter().map(|&arg| argument_bonus(func, arg)).filter(|&bonus| repeats || bonus == CLOSURE_BONUS);
        budget + bonuses.sum::<u32>()
    }
}

/// Inlining such a function would only unroll it, again in every round.
fn calls_itself(callee: &Function, cx: &Context<'_>, index: usize) -> bool {
    cx.call_graph.is_recursive(index) && crate::analysis::referenced_functions(callee).any(|name| name == callee.name)
}

fn argument_bonus(func: &Function, arg: Value) -> u32 {
    use Instruction::*;
    match maker(func, arg) {
        Some(PartialApply { .. } | ThinToThickFunction { .. }) => CLOSURE_BONUS,
        Some(&ConvertFunction { value, .. }) => argument_bonus(func, value),
        Some(Struct { fields, .. }) => fields.iter().map(|&field| argument_bonus(func, field)).max().unwrap_or(0),
        Some(AllocStack { .. } | AllocBox { .. } | AllocRef { .. } | InitExistentialValue { .. }) => LOCAL_BONUS,
        Some(IntegerLiteral { .. } | Enum { .. }) => CONSTANT_BONUS,
        _ => 0,
    }
}
