//! A pass that lives outside Silo: this program is the `silo` command with two more passes.
//!
//! ```text
//! apply %use(%list)               apply %use(%list)
//! apply %work()            =>     destroy_value %list
//! destroy_value %list             apply %work()
//! ```
//!
//! `docs/research.md` tells how it was written, checked and measured.

use std::process::ExitCode;

use silo::ir::analysis::{Cfg, Liveness, Uses};
use silo::ir::{Function, Inst, Instruction, Position, Value};
use silo::opt::{Context, Editor, Form, Pass, Run};

const DRAFT: Pass = Pass {
    name: "release-early-draft",
    summary: "Destroy every value just after its last use, even if a deinit can tell",
    form: Form::Ownership,
    after: &[],
    run: Run::Function(|func, cx| release_early(func, cx, |_, _| true)),
};

const FINISHED: Pass = Pass {
    name: "release-early",
    summary: "Destroy a value just after its last use, if nothing can tell",
    // An informed pass gets the summaries of the whole program, which say what can be observed.
    run: Run::Informed(|func, cx| release_early(func, cx, |cx, ty| cx.may_move_release(ty))),
    ..DRAFT
};

pub fn main() -> ExitCode {
    silo::command::main(&[DRAFT, FINISHED])
}

fn release_early(func: &mut Editor<'_>, cx: &mut Context<'_>, may_move: fn(&Context<'_>, silo::ir::Type) -> bool) {
    let (cfg, uses) = (Cfg::new(func), Uses::new(func));
    let liveness = Liveness::new(func, &cfg, &uses);
    let moves: Vec<_> = func
        .all_insts()
        .filter_map(|inst| match func[inst].instruction {
            Instruction::DestroyValue { value } => Some((inst, value, earliest_place(func, &liveness, inst, value)?)),
            _ => None,
        })
        .collect();

    for (destroy, value, place) in moves {
        let (ty, location) = (func[value].ty, func[destroy].location);
        if !may_move(cx, ty) {
            cx.missed(location, format_args!("the death of a `{ty}` can be observed"));
        } else if cx.allow(location, format_args!("released a `{ty}` early")) {
            func.move_to(destroy, Position::Before(place));
        }
    }
}

/// The first of the calls before `destroy` in its block that nothing needs `value` for.
fn earliest_place(func: &Function, liveness: &Liveness<'_>, destroy: Inst, value: Value) -> Option<Inst> {
    let uses = Some(liveness.transitive_uses(value)).filter(|uses| !uses.escapes)?;
    let is_needed_by =
        |inst| func.defining_inst(value) == Some(inst) || uses.users.iter().any(|(_, user)| user.inst == inst);
    let earlier = std::iter::successors(func.previous_inst(destroy), |&inst| func.previous_inst(inst));
    earlier.take_while(|&inst| !is_needed_by(inst)).filter(|&inst| func[inst].instruction.as_call().is_some()).last()
}
