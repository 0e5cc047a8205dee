//! The table of passes. A row is all that the command line, the reference and the pipelines need.

mod dead_functions;
mod inline;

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
];
