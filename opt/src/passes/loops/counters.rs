//! Keeps one of the variables of a loop that start alike and step alike.
//!
//! ```text
//!   br loop(0, 0)                          br loop(0)
//! loop(%index, %offset):         =>      loop(%index):
//!   br loop(%index + 1, %offset + 1)       br loop(%index + 1)
//! ```
//!
//! They are equal in every turn, by induction. `map`, `zip` and `enumerated` make such pairs, and once they are one
//! the test of either decides the checks on both. Linear in the block parameters.

use rustc_hash::FxHashMap;
use silo_ir::{BuiltinOp, Inst, Type, Value};

use crate::{Context, Editor};

/// Two variables with the same one are equal.
#[derive(PartialEq, Eq, Hash)]
struct Progression {
    ty: Type,
    latch: Inst,
    start: Start,
    step: i64,
}

#[derive(PartialEq, Eq, Hash)]
enum Start {
    Constant(i64),
    Value(Value),
}

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for header in func.block_order.clone() {
        if func.params(header).len() < 2 || func.incoming(header).len() != 2 {
            continue;
        }
        let mut kept = FxHashMap::default();
        for variable in func.params(header).to_vec() {
            let Some(progression) = progression(func, variable) else { continue };
            let location = func[progression.latch].location;
            let twin = *kept.entry(progression).or_insert(variable);
            if twin != variable && cx.allow(location, "merged two counters") {
                func.replace_uses(variable, twin);
                func.remove_param(variable);
            }
        }
    }
}

fn progression(func: &Editor<'_>, variable: Value) -> Option<Progression> {
    let &[first, second] = &func.phi_inputs(variable)?[..] else { return None };
    [(first, second), (second, first)].into_iter().find_map(|((_, start), (latch, next))| {
        let (BuiltinOp::Add | BuiltinOp::SAddChecked, &[from, step]) = func.builtin(next)? else { return None };
        let step = func.integer(step).filter(|_| from == variable)?.signed();
        let start = func.integer(start).map_or(Start::Value(start), |start| Start::Constant(start.signed()));
        Some(Progression { ty: func[variable].ty, latch, start, step })
    })
}
