//! Counts only the references that a value is known to hold.
//!
//! ```text
//!   switch_enum %list, case #List.cons: more, …         switch_enum %list, case #List.cons: more, …
//! more(%cell):                                  =>    more(%cell):
//!   release_value %list                                 release_value %cell
//! ```
//!
//! The case of an enum is known where it was made, and below a switch on it. The parts of an aggregate are known where
//! it was made. Retaining or releasing such a value is by definition doing so to its counted parts, in order; what
//! goes is the test of the case, and the whole instruction if there is no such part. Linear in the function.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use silo_ir::analysis::Dominators;
use silo_ir::{Block, Inst, Instruction, Value, ValueList};
use smallvec::{SmallVec, smallvec};

use super::{Change, count_change};
use crate::edit::{Counting, aggregate_parts};
use crate::{Context, Editor};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let changes: Vec<Inst> = func.all_insts().filter(|&inst| count_change(func, inst).is_some()).collect();
    if changes.is_empty() {
        return;
    }
    let knowledge = Knowledge::new(func);
    for inst in changes {
        let Some((change, value)) = count_change(func, inst) else { continue };
        let mut parts = ValueList::new();
        knowledge.counted_parts(func, value, func.parent(inst), &mut parts);
        if parts.len() > 1 && !cx.is_silo() {
            cx.missed(func[inst].location, "counted a whole value: its parts would take more instructions");
        } else if parts[..] != [value] && cx.allow(func[inst].location, "counted only the known parts of a value") {
            func.before(inst, |builder| {
                for part in parts {
                    if change == Change::Retain { _ = builder.acquire(part) } else { builder.discard(part) }
                }
            });
            func.remove(inst);
        }
    }
}

/// A block that only one case enters, with its payload if that is counted.
type Arm = (Block, Option<Value>);

struct Knowledge {
    dominators: Rc<Dominators>,
    /// For each enum that is switched on.
    arms: FxHashMap<Value, SmallVec<[Arm; 2]>>,
}

impl Knowledge {
    fn new(func: &Editor<'_>) -> Self {
        let mut arms = FxHashMap::<Value, SmallVec<_>>::default();
        for terminator in func.block_order.iter().filter_map(|&block| func.last_inst(block)) {
            let Instruction::SwitchEnum { value, cases, default } = &func[terminator].instruction else { continue };
            let ty = func[*value].ty;
            let is_plain =
                |case| func.declarations.payload_type(ty, case).is_none_or(|payload| func.is_trivial(payload));
            let all_cases = func.declarations.case_numbers(ty);
            let mut others = all_cases.filter(|&case| cases.iter().all(|listed| listed.case != case));
            let listed = cases.iter().filter_map(|case| match func.params(case.target) {
                _ if is_plain(case.case) => Some((case.target, None)),
                params => Some((case.target, Some(*params.first()?))),
            });
            let rest = default.filter(|_| others.all(is_plain)).map(|block| (block, None));
            arms.entry(*value).or_default().extend(listed.chain(rest).filter(|arm| func.incoming(arm.0).len() == 1));
        }
        Self { dominators: func.dominators(), arms }
    }

    /// Adds the values to count in the place of `value`, at a use in `block`.
    fn counted_parts(&self, func: &Editor<'_>, value: Value, block: Block, found: &mut ValueList) {
        use Instruction::*;
        let parts: ValueList = match func.defining_instruction(value) {
            _ if func.is_trivial(func[value].ty) => smallvec![],
            Some(ValueToBridgeObject { .. } | ThinToThickFunction { .. } | EmptyRef { .. } | LoadImmortal { .. }) => {
                smallvec![]
            }
            Some(Enum { payload, .. }) => payload.iter().copied().collect(),
            Some(other) if aggregate_parts(other).is_some() => other.operands(),
            _ => {
                match self.arms.get(&value).into_iter().flatten().find(|arm| self.dominators.dominates(arm.0, block)) {
                    Some((_, payload)) => payload.iter().copied().collect(),
                    None => return found.push(value),
                }
            }
        };
        parts.into_iter().for_each(|part| self.counted_parts(func, part, block, found));
    }
}
