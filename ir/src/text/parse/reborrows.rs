//! Tells which `@guaranteed` block parameters are reborrows, since the text need not say.
//!
//! A parameter is one if it is ended: by `end_borrow`, or by being passed to a reborrow. In Swift's dialect it is also
//! one if it is passed a borrow scope, whereas Silo may merely forward such a value.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Definition, Dialect, Function, Instruction, Ownership, Value};

pub(super) fn infer_reborrows(func: &mut Function, dialect: Dialect) {
    let is_candidate = |func: &Function, value: Value| {
        let is_phi = matches!(func[value].definition, Definition::Param(block) if block != func.entry());
        is_phi && func[value].ownership == Ownership::Guaranteed
    };
    let mut implies = SecondaryMap::<Value, SmallVec<[Value; 2]>>::new();
    let mut found = Vec::new();
    for inst in func.all_insts() {
        let instruction = &func[inst].instruction;
        if let Instruction::EndBorrow { value } = *instruction {
            found.push(value);
        }
        let passed = instruction.edges().flat_map(|edge| edge.args.iter().zip(func.params(edge.block)));
        for (&arg, &param) in passed.filter(|&(_, &param)| is_candidate(func, param)) {
            implies[param].push(arg);
            if dialect == Dialect::Swift {
                implies[arg].push(param);
            }
            if func[param].is_reborrow || dialect == Dialect::Swift && func.opens_borrow_scope(arg) {
                found.push(param);
            }
        }
    }
    while let Some(value) = found.pop() {
        if is_candidate(func, value) {
            func[value].is_reborrow = true;
            found.extend(std::mem::take(&mut implies[value]));
        }
    }
}
