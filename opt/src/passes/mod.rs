//! The table of passes. A row is all that the command line, the reference and the pipelines need.

mod arc;
mod common_subexpressions;
mod dead_code;
mod dead_functions;
mod inline;
mod loops;
mod memory;
mod program;
mod ranges;
mod recursion;
mod selects;
pub(crate) mod simplify;
mod simplify_cfg;
mod slots;
mod thread_jumps;

use crate::{Form, Pass, Run};

pub static PASSES: &[Pass] = &[
    Pass {
        name: "lower-coroutines",
        summary: "Inline each coroutine, or split it into functions that share a frame",
        form: Form::Any,
        after: &[],
        run: Run::Module(crate::lowering::coroutines::run),
    },
    Pass {
        name: "lower-ownership",
        summary: "Replace copies, destroys and borrows by retains and releases",
        form: Form::Any,
        after: &[],
        run: Run::Module(crate::lowering::ownership::run),
    },
    Pass {
        name: "devirtualise",
        summary: "Call directly where the whole program has one method that a call may reach",
        form: Form::Any,
        after: &[],
        run: Run::Module(program::devirtualise::run),
    },
    Pass {
        name: "devirtualise-exact",
        summary: "Call directly where the receiver's dynamic type is known",
        form: Form::Any,
        after: &[],
        run: Run::Function(program::devirtualise::run_exact),
    },
    Pass {
        name: "guess-receivers",
        summary: "Test for the types whose methods are tiny, and call those directly",
        form: Form::Any,
        after: &[],
        run: Run::Module(program::devirtualise::speculate::run),
    },
    Pass {
        name: "specialise-closures",
        summary: "Clone a function for a closure that is passed to it",
        form: Form::Any,
        after: &[],
        run: Run::Module(program::closures::run),
    },
    Pass {
        name: "weaken-exclusivity",
        summary: "Remove the dynamic exclusivity checks that cannot fail",
        form: Form::Any,
        after: &[("lower-coroutines", "an access may not end while a coroutine is suspended")],
        run: Run::Module(program::exclusivity::run),
    },
    Pass {
        name: "eager-globals",
        summary: "Run a lazy global's initialiser at the start, if nothing can tell",
        form: Form::Any,
        after: &[],
        run: Run::Module(program::globals::lazy::run),
    },
    Pass {
        name: "constant-globals",
        summary: "Replace the loads of globals that only ever hold one constant",
        form: Form::Any,
        after: &[],
        run: Run::Module(program::globals::constants::run),
    },
    Pass {
        name: "localise-globals",
        summary: "Turn the globals that only the entry point names into its locals",
        form: Form::Any,
        after: &[("weaken-exclusivity", "a global whose accesses are checked must keep its address")],
        run: Run::Module(program::globals::localise::run),
    },
    Pass {
        name: "dead-functions",
        summary: "Remove the functions of a whole program that nothing can call",
        form: Form::Any,
        after: &[],
        run: Run::Module(dead_functions::run),
    },
    Pass {
        name: "inline-transparent",
        summary: "Inline calls to [transparent] functions",
        form: Form::Any,
        after: &[],
        run: Run::Function(inline::run_transparent),
    },
    Pass {
        name: "inline",
        summary: "Inline the calls that are worth their cost",
        form: Form::Any,
        after: &[],
        run: Run::Function(inline::run),
    },
    Pass {
        name: "demote-allocations",
        summary: "Replace boxes and objects that stay in their function by stack slots",
        form: Form::Any,
        after: &[("inline", "an object that is passed to a call may escape")],
        run: Run::Function(slots::demote::run),
    },
    Pass {
        name: "split-slots",
        summary: "Give each field of an aggregate on the stack its own slot",
        form: Form::Any,
        after: &[],
        run: Run::Function(slots::split::run),
    },
    Pass {
        name: "promote-slots",
        summary: "Turn stack slots into SSA values",
        form: Form::Any,
        after: &[("split-slots", "a slot whose fields are addressed cannot be promoted")],
        run: Run::Function(slots::promote::run),
    },
    Pass {
        name: "simplify",
        summary: "Fold constants, aggregates, closures, casts and branches",
        form: Form::Any,
        after: &[],
        run: Run::Function(simplify::run),
    },
    Pass {
        name: "simplify-cfg",
        summary: "Join blocks, and drop empty ones and redundant parameters",
        form: Form::Any,
        after: &[],
        run: Run::Function(simplify_cfg::run),
    },
    Pass {
        name: "thread-jumps",
        summary: "Send a branch past a test that its arguments decide",
        form: Form::Any,
        after: &[("promote-slots", "it looks at block arguments, not at memory")],
        run: Run::Function(thread_jumps::run),
    },
    Pass {
        name: "common-subexpressions",
        summary: "Reuse the result of an equal, dominating instruction",
        form: Form::Any,
        after: &[],
        run: Run::Function(common_subexpressions::run),
    },
    Pass {
        name: "dead-code",
        summary: "Remove computations, calls and block parameters that nothing needs",
        form: Form::Any,
        after: &[],
        run: Run::Informed(dead_code::run),
    },
    Pass {
        name: "loop-tail-calls",
        summary: "Turn tail recursion into a loop",
        form: Form::Lowered,
        after: &[("pair-counts", "a release after the call keeps it from being the last thing")],
        run: Run::Function(recursion::loop_tail_calls),
    },
    Pass {
        name: "unroll-recursion",
        summary: "Inline a small recursive function into itself, once",
        form: Form::Lowered,
        after: &[("loop-tail-calls", "a loop is better than a call")],
        run: Run::Function(recursion::unroll),
    },
    Pass {
        name: "scalarise",
        summary: "Split loads, stores and block parameters of aggregates by field",
        form: Form::Lowered,
        after: &[],
        run: Run::Function(memory::scalarise::run),
    },
    Pass {
        name: "forward-loads",
        summary: "Reuse the value that was last loaded from or stored to the same memory",
        form: Form::Lowered,
        after: &[("scalarise", "it matches only accesses of the same size")],
        run: Run::Informed(memory::forward_loads::run),
    },
    Pass {
        name: "dead-stores",
        summary: "Remove stores that are overwritten before they are read",
        form: Form::Lowered,
        after: &[],
        run: Run::Informed(memory::dead_stores::run),
    },
    Pass {
        name: "prove-unique",
        summary: "Remove uniqueness tests of buffers that nothing can have shared",
        form: Form::Lowered,
        after: &[("forward-loads", "it follows a buffer through values, not memory")],
        run: Run::Informed(memory::uniqueness::run),
    },
    Pass {
        name: "prove-checks",
        summary: "Remove the checks and tests that ranges of values decide",
        form: Form::Any,
        after: &[("forward-loads", "two loads of a count are not known to be equal")],
        run: Run::Function(ranges::run),
    },
    Pass {
        name: "form-selects",
        summary: "Replace short branches by selects",
        form: Form::Lowered,
        after: &[("prove-checks", "it learns from branches, and a check keeps an arm from being short")],
        run: Run::Function(selects::run),
    },
    Pass {
        name: "rotate-loops",
        summary: "Move the test of a loop to its bottom",
        form: Form::Lowered,
        after: &[("prove-checks", "it sees most in a test that dominates the body")],
        run: Run::Function(loops::rotate::run),
    },
    Pass {
        name: "unroll-loops",
        summary: "Replace small loops of a few turns by copies of their bodies",
        form: Form::Lowered,
        after: &[("rotate-loops", "it finds the counter by the test at the bottom")],
        run: Run::Function(loops::unroll::run),
    },
    Pass {
        name: "hoist",
        summary: "Take loads, checks and cold paths out of innermost loops",
        form: Form::Lowered,
        after: &[("rotate-loops", "it finds the counter by the test at the bottom")],
        run: Run::Informed(loops::hoist::run),
    },
    Pass {
        name: "forward-copies",
        summary: "Join the lifetimes of a value and its copies, and end them at the last use",
        form: Form::Ownership,
        after: &[],
        run: Run::Informed(arc::forward::run),
    },
    Pass {
        name: "borrow-copies",
        summary: "Borrow values that something else keeps alive, instead of copying them",
        form: Form::Ownership,
        after: &[("promote-slots", "a copy in a stack slot cannot be borrowed")],
        run: Run::Informed(arc::borrow::run),
    },
    Pass {
        name: "take-loads",
        summary: "Move values out of memory that is about to be overwritten",
        form: Form::Ownership,
        after: &[],
        run: Run::Informed(arc::take_loads::run),
    },
    Pass {
        name: "take-apart",
        summary: "Consume a dying aggregate or enum instead of copying its parts",
        form: Form::Ownership,
        after: &[("borrow-copies", "the copies that are left are those that are consumed")],
        run: Run::Informed(arc::take_apart::run),
    },
    Pass {
        name: "narrow-counts",
        summary: "Count only the references that a value is known to hold",
        form: Form::Lowered,
        after: &[],
        run: Run::Function(arc::counts::narrow::run),
    },
    Pass {
        name: "pair-counts",
        summary: "Remove retains and releases that undo each other",
        form: Form::Lowered,
        after: &[],
        run: Run::Informed(arc::counts::pair::run),
    },
    Pass {
        name: "sink-retains",
        summary: "Move retains onto the paths that need them",
        form: Form::Lowered,
        after: &[],
        run: Run::Informed(arc::counts::sink::run),
    },
    Pass {
        name: "own-arguments",
        summary: "Call a variant that owns the arguments which the caller is done with",
        form: Form::Ownership,
        after: &[("borrow-copies", "a parameter is wanted for the copies that remain")],
        run: Run::Module(arc::conventions::run),
    },
    Pass {
        name: "share-constants",
        summary: "Build constant enum cases and tables once",
        form: Form::Ownership,
        after: &[],
        run: Run::Module(arc::constants::run),
    },
    Pass {
        name: "stack-allocate",
        summary: "Put objects that do not escape in the frame",
        form: Form::Any,
        after: &[("demote-allocations", "an object that can become variables needs no memory at all")],
        run: Run::Module(arc::stack::run),
    },
    Pass {
        name: "reuse-cells",
        summary: "Move fields out of a unique cell that dies, and reuse its memory",
        form: Form::Lowered,
        after: &[("narrow-counts", "it turns the release of an enum into that of its box")],
        run: Run::Informed(arc::counts::reuse::run),
    },
    Pass {
        name: "hoist-releases",
        summary: "Move a release above a join, to a retain that it undoes",
        form: Form::Lowered,
        after: &[],
        run: Run::Function(arc::counts::hoist::run),
    },
    Pass {
        name: "defer-retains",
        summary: "Count a loop's local references only on the rare paths that could free them",
        form: Form::Lowered,
        after: &[("pair-counts", "what pairs off for certain needs no guard")],
        run: Run::Informed(arc::counts::defer::run),
    },
    Pass {
        name: "borrow-results",
        summary: "Return a result unretained, and let each caller retain it if it must",
        form: Form::Lowered,
        after: &[("sink-retains", "the retain has to stand just before the return")],
        run: Run::Module(arc::counts::results::run),
    },
];
