//! Removes the uniqueness test of a buffer that is known to be unique.
//!
//! ```text
//!   cond_br (begin_cow_mutation %buffer), join(%buffer), copy
//! copy:  br join(apply %reallocated(%buffer))
//! join(%unique):                                                  =>    the second test is true
//!   store %x to …
//!   cond_br (begin_cow_mutation %unique), …
//! ```
//!
//! On every path to the test, the buffer must have just been allocated or have passed a test, with nothing since that
//! could retain it. The search back from each test is bounded.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{
    Block, BuiltinOp, Declarations, Effects, Function, Inst, Instruction, Symbol, Type, TypeClass, TypeKind, Value,
};

use crate::analysis::Region;
use crate::{Context, Editor};

/// How many instructions the search from one test may look at.
const SEARCH_LIMIT: usize = 600;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let mut allocators = FxHashMap::default();
    let is_idle = |&inst: &Inst| match func[inst].instruction {
        Instruction::BeginCowMutation { value } => {
            Search { func, cx, allocators: &mut allocators }.is_unique_at(inst, value)
        }
        _ => false,
    };
    for test in func.all_insts().filter(is_idle).collect::<Vec<_>>() {
        if cx.allow(func[test].location, "removed the test of a unique buffer") {
            let (answer, same, tested) =
                (func[test].results[0], func[test].results[1], func[test].instruction.operands()[0]);
            let yes = func.before(test, |builder| builder.integer(builder.type_of(answer), -1));
            func.replace_inst(test, yes);
            func.replace_uses(same, tested);
        }
    }
}

struct Search<'a, 'f, 'c> {
    func: &'a Editor<'f>,
    cx: &'a Context<'c>,
    /// Whether each function that has been looked at returns a new object.
    allocators: &'a mut FxHashMap<Symbol, bool>,
}

impl Search<'_, '_, '_> {
    fn is_unique_at(&mut self, test: Inst, buffer: Value) -> bool {
        let (func, class) = (self.func, self.func[buffer].ty);
        let mut budget = SEARCH_LIMIT;
        let mut seen = FxHashSet::default();
        let mut pending = vec![(test, buffer)];
        'paths: while let Some((later, buffer)) = pending.pop() {
            for inst in std::iter::successors(func.previous_inst(later), |&inst| func.previous_inst(inst)) {
                budget = budget.saturating_sub(1);
                match func[inst].results.contains(&buffer) {
                    true if self.is_new(inst) => continue 'paths,
                    false if budget > 0 && !may_share_buffer(func, self.cx, inst, class) => {}
                    _ => return false,
                }
            }
            let block = func.parent(later);
            let inputs = match func.defining_block(buffer) == Some(block) {
                true => func.phi_inputs(buffer),
                false => Some(func.incoming(block).iter().map(|&branch| (branch, buffer)).collect()),
            };
            let Some(inputs) = inputs.filter(|inputs| budget > 0 && !inputs.is_empty()) else { return false };
            for (branch, buffer) in inputs {
                budget = budget.saturating_sub(1);
                if may_share_buffer(func, self.cx, branch, class) {
                    return false;
                }
                if !self.has_just_passed_test(branch, block, buffer) && seen.insert((branch, buffer)) {
                    pending.push((branch, buffer));
                }
            }
        }
        true
    }

    fn is_new(&mut self, definition: Inst) -> bool {
        match self.func[definition].instruction {
            Instruction::AllocRef { .. } => true,
            Instruction::Apply { callee, .. } => self.func.direct_callee(callee).is_some_and(|name| {
                *self
                    .allocators
                    .entry(name)
                    .or_insert_with(|| self.cx.module.functions.get(&name).is_some_and(returns_new_object))
            }),
            _ => false,
        }
    }

    /// Whether a branch goes to `arm` only if the buffer was found unique, and nothing has come between.
    fn has_just_passed_test(&self, branch: Inst, arm: Block, buffer: Value) -> bool {
        let func = self.func;
        let Instruction::CondBr { condition, ref on_true, ref on_false } = func[branch].instruction else {
            return false;
        };
        let earlier = std::iter::successors(func.previous_inst(branch), |&inst| func.previous_inst(inst));
        let mut since = earlier.take_while(|&inst| !may_share_buffer(func, self.cx, inst, func[buffer].ty));
        let test = since.find(|&inst| func[inst].instruction == Instruction::BeginCowMutation { value: buffer });
        on_true.block != on_false.block
            && test.is_some_and(|test| implies(func, condition, on_true.block == arm, func.result(test)))
    }
}

/// Whether `answer` is true whenever a condition has this value.
fn implies(func: &Editor<'_>, condition: Value, is_true: bool, answer: Value) -> bool {
    let joins = if is_true { BuiltinOp::And } else { BuiltinOp::Or };
    match (func.negated(condition), func.builtin(condition)) {
        (Some(operand), _) => operand == answer && !is_true,
        (_, Some((op, halves))) if op == joins => {
            halves.iter().any(|&half| if is_true { half == answer } else { func.negated(half) == Some(answer) })
        }
        _ => condition == answer && is_true,
    }
}

/// Whether a function returns an object that it allocates, and otherwise only fills in.
fn returns_new_object(func: &Function) -> bool {
    use Instruction::*;
    let mut returned = func
        .all_insts()
        .filter_map(|inst| if let Return { value } = func[inst].instruction { Some(value) } else { None });
    let Some(object) = returned.next().filter(|&first| returned.all(|other| other == first)) else { return false };
    let only_fills = |inst: Inst| {
        let instruction = &func[inst].instruction;
        matches!(instruction, RefElementAddr { .. } | RefTailAddr { .. } | Return { .. })
            || !instruction.operands().contains(&object)
    };
    matches!(func.defining_instruction(object), Some(AllocRef { .. })) && func.all_insts().all(only_fills)
}

/// Whether an instruction may leave one more reference to a unique object of this class. It must be given one, or
/// load it. Only a class with tail elements is never referred to under another type, so of others nothing is known.
pub fn may_share_buffer(func: &Editor<'_>, cx: &Context<'_>, inst: Inst, class: Type) -> bool {
    let (declarations, instruction) = (func.declarations, &func[inst].instruction);
    if !instruction.effects().intersects(Effects::RETAINS | Effects::CALLS | Effects::RELEASES) {
        return false;
    }
    let holds = |ty: Type| may_be_or_hold(declarations, ty.pointee().unwrap_or(ty), class);
    let reaches = |region: Region| match region {
        Region::Field(owner, index) => declarations.field_type(owner, index).is_none_or(holds),
        Region::Tail(ty) | Region::Box(ty) => holds(ty),
        Region::Global(name) => cx.module.globals.get(&name).is_none_or(|global| holds(global.ty)),
        Region::Raw => true,
    };
    let is_given = match instruction {
        Instruction::Builtin { op: BuiltinOp::CopyArray, substitutions, .. } => holds(substitutions[0]),
        _ if !instruction.effects().intersects(Effects::RETAINS | Effects::CALLS) => false,
        _ => instruction
            .operands()
            .iter()
            .any(|&operand| holds(func[operand].ty) || may_capture(func, instruction, operand)),
    };
    is_given || declarations.tail_type(class).is_none() || cx.summaries.of_inst(func, inst).reads.any(reaches)
}

/// A closure in the frame borrows its captures, so it may hold a buffer that is still unique.
fn may_capture(func: &Function, instruction: &Instruction, operand: Value) -> bool {
    instruction.as_call().is_some() && func[operand].ty.as_function().is_some_and(|function| function.is_thick())
}

/// Whether copying a value of type `ty` may add to the count of a `buffer`.
fn may_be_or_hold(declarations: &Declarations, ty: Type, buffer: Type) -> bool {
    let inner = |ty| may_be_or_hold(declarations, ty, buffer);
    match declarations.type_class(ty) {
        TypeClass::Struct | TypeClass::Tuple => declarations.field_types(ty).any(inner),
        TypeClass::Enum => declarations.payload_types(ty).any(inner),
        _ => ty == buffer || matches!(ty.kind(), TypeKind::Builtin(_)) && !declarations.is_trivial(ty),
    }
}
