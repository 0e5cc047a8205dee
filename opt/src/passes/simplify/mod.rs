//! Peepholes: rewrites that look at one instruction and the definitions of its operands.
//!
//! ```text
//! %pair = tuple (%one, %two)
//! %first = tuple_extract %pair, 0            =>    br larger
//! %less = builtin "cmp_slt"(%first, %zero)
//! cond_br %less, smaller, larger
//! ```
//!
//! Each family of instructions has a file of rules. A rule gives `None` if it does not apply. An instruction is looked
//! at again whenever a neighbour is rewritten, and the graph is tidied after branches fold, since that brings more
//! constants together. Each rewrite makes the function simpler, so the work is about linear.

mod address_casts;
mod aggregates;
mod arithmetic;
mod branches;
mod calls;
mod casts;
mod checked_casts;
mod divisibility;
mod evaluate;
mod memory;
mod scopes;
mod wrappers;

use cranelift_entity::{EntityRef, EntitySet};
use silo_ir::{Builder, Inst, Instruction, Value};

pub use branches::tested_value;
pub use evaluate::{Known, evaluate};

use super::dead_code::only_gives_results;
use crate::analysis::underlying;
use crate::{Context, Editor};

/// How many times the graph is tidied and the instructions are looked at anew.
const MOST_ROUNDS: usize = 6;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for _ in 0..MOST_ROUNDS {
        let mut simplifier = Simplifier::new(func, cx);
        simplifier.drain();
        if !simplifier.changed_graph {
            return;
        }
        super::simplify_cfg::run(func, cx);
    }
}

/// Proof that a rule has applied.
struct Rewritten;

type Outcome = Option<Rewritten>;

struct Simplifier<'a, 'f, 'c> {
    func: &'a mut Editor<'f>,
    cx: &'a mut Context<'c>,
    /// Taken from the end.
    pending: Vec<Inst>,
    is_pending: EntitySet<Inst>,
    changed_graph: bool,
}

impl<'a, 'f, 'c> Simplifier<'a, 'f, 'c> {
    fn new(func: &'a mut Editor<'f>, cx: &'a mut Context<'c>) -> Self {
        let pending: Vec<Inst> = func.block_order.iter().rev().flat_map(|&block| func.insts_reversed(block)).collect();
        let mut is_pending = EntitySet::with_capacity(func.inst_capacity());
        is_pending.extend(pending.iter().copied());
        Self { func, cx, pending, is_pending, changed_graph: false }
    }

    fn drain(&mut self) {
        while let Some(inst) = self.pending.pop() {
            self.is_pending.remove(inst);
            if self.func.is_placed(inst) {
                self.remove_unused(inst).or_else(|| self.apply_rules(inst));
            }
        }
    }

    fn remove_unused(&mut self, inst: Inst) -> Outcome {
        let results = &self.func[inst].results;
        let is_unused = !results.is_empty() && results.iter().all(|&result| self.func.users(result).is_empty());
        (is_unused && only_gives_results(self.func, inst)).then(|| self.remove(inst, "removed an unused value"))?
    }

    fn apply_rules(&mut self, inst: Inst) -> Outcome {
        use Instruction::*;
        match self.func[inst].instruction {
            IntegerLiteral { .. } | FunctionRef { .. } | Br { .. } => None,
            Builtin { .. } => self.builtin(inst),
            Struct { .. } | Tuple { .. } | Enum { .. } => self.reassembly(inst).or_else(|| self.dissolve(inst)),
            PartialApply { .. } => self.dissolve(inst),
            InitExistentialValue { value, to } => self.dissolve(inst).or_else(|| self.rebox(inst, value, to)),
            StructExtract { value, field } | TupleExtract { value, field } => self.extract(inst, value, field),
            DestructureStruct { value } | DestructureTuple { value } => self.destructure(inst, value),
            UncheckedEnumData { value, case } => self.payload(inst, value, case),
            SelectEnum { .. } => self.select_enum(inst),
            Apply { .. } | TryApply { .. } => self.call(inst),
            UnconditionalCheckedCastAddr { .. } | CheckedCastAddrBr { .. } => self.address_cast(inst),
            CondFail { condition, .. } => self.cond_fail(inst, condition),
            CondBr { .. } | SwitchEnum { .. } | SwitchInteger { .. } => self.branch(inst),
            _ => self
                .scope(inst)
                .or_else(|| self.memory(inst))
                .or_else(|| self.checked_cast(inst))
                .or_else(|| self.cast(inst)),
        }
    }

    /// Makes one rewrite at `inst` if that is allowed, and arranges to look at everything near it again.
    fn rewrite(&mut self, inst: Inst, what: &str, edit: impl FnOnce(&mut Editor<'f>)) -> Outcome {
        if !self.cx.allow(self.func[inst].location, what) {
            return None;
        }
        self.revisit_around(inst);
        let first_new = self.func.inst_capacity();
        edit(self.func);
        self.revisit(inst);
        (first_new..self.func.inst_capacity()).rev().for_each(|new| self.revisit(Inst::new(new)));
        Some(Rewritten)
    }

    fn revisit_around(&mut self, inst: Inst) {
        let Self { func, pending, is_pending, .. } = self;
        let mut add = |inst: Inst| pending.extend(is_pending.insert(inst).then_some(inst));
        func[inst].results.iter().flat_map(|&result| func.users(result)).copied().for_each(&mut add);
        func[inst].instruction.for_each_operand(|operand| {
            func.defining_inst(operand)
                .into_iter()
                .chain(func.defining_inst(underlying(func, operand)))
                .for_each(&mut add);
        });
    }

    fn revisit(&mut self, inst: Inst) {
        if self.is_pending.insert(inst) {
            self.pending.push(inst);
        }
    }

    fn remove(&mut self, inst: Inst, what: &str) -> Outcome {
        self.rewrite(inst, what, |func| func.remove(inst))
    }

    fn set(&mut self, inst: Inst, what: &str, instruction: Instruction) -> Outcome {
        self.rewrite(inst, what, |func| func.set(inst, instruction))
    }

    fn replace(&mut self, inst: Inst, what: &str, value: Value) -> Outcome {
        self.rewrite(inst, what, |func| func.replace_inst(inst, value))
    }

    /// Replaces an instruction's one result by what `build` gives.
    fn rebuild(&mut self, inst: Inst, what: &str, build: impl FnOnce(&mut Builder<'_>) -> Value) -> Outcome {
        self.rewrite(inst, what, |func| {
            let value = func.before(inst, build);
            func.replace_inst(inst, value);
        })
    }

    fn result_type(&self, inst: Inst) -> silo_ir::Type {
        self.func[self.func.result(inst)].ty
    }
}
