//! Takes out of an innermost loop the loads that it does not change, and the checks that can be made once for all.
//!
//! ```text
//! loop(%i):                                %count = load %field
//!   %count = load %field                   cond_br (%first <u %count && %last <u %count), loop(%first), slow_turn
//!   cond_fail (%i >=u %count)        =>  loop(%i):
//!   …                                      …
//! ```
//!
//! A check moves by becoming a *guard*: if it could fail in any turn, a [`SlowCopy`] of the body runs instead. That
//! serves checks of values that do not change, uniqueness tests, [`settled`] variables, and checks of [`linear`] functions of the loop's
//! counter. The cold paths go to the slow copy too, so what they may write no longer keeps [`loads`] in the loop.
//! A loop that is large, or calls functions, gains too little to be copied.

mod invariance;
mod linear;
mod loads;
mod settled;
mod slow_copy;

use rustc_hash::FxHashMap;
use silo_ir::{Block, BuiltinOp, CaseTarget, Effects, Inst, Instruction, Position, Type, Value};

use super::{Nest, funnel, makes_no_calls, size_of};
use crate::edit::{Aggregates, InstList};
use crate::passes::memory::Cell;
use crate::passes::simplify_cfg::drop_redundant_params;
use crate::{Context, Editor};
use invariance::Invariance;
use loads::Effort;
use slow_copy::SlowCopy;

/// The largest loop that is copied, and the largest that is looked at.
const COPY_LIMIT: u32 = 300;
const SIZE_LIMIT: u32 = 1500;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let nest = Nest::of(func, cx);
    for blocks in nest.innermost() {
        let size = size_of(func, blocks);
        if size <= SIZE_LIMIT && cx.allow(func[func.end_of(blocks[0])].location, "hoisted from a loop") {
            Hoister::new(func, cx, &nest, blocks, size).run();
        }
    }
    func.prune_blocks();
}

struct Hoister<'a, 'f, 'c> {
    func: &'a mut Editor<'f>,
    cx: &'a mut Context<'c>,
    nest: &'a Nest,
    /// In reverse postorder.
    blocks: Vec<Block>,
    /// The one branch into the loop. What is hoisted goes in front of it.
    entry: Inst,
    /// What `entry` was before there were any guards.
    first_entry: Inst,
    may_copy: bool,
    slow: Option<SlowCopy>,
    /// For each linear function of the counter, its values for the counter's first and last.
    extremes: FxHashMap<Value, [Value; 2]>,
    /// What has been loaded before the loop, from memory that the loop leaves alone.
    loaded: FxHashMap<Cell, Value>,
}

impl<'a, 'f, 'c> Hoister<'a, 'f, 'c> {
    fn new(func: &'a mut Editor<'f>, cx: &'a mut Context<'c>, nest: &'a Nest, blocks: &[Block], size: u32) -> Self {
        let header = blocks[0];
        let entries: InstList =
            func.incoming(header).iter().copied().filter(|&branch| !blocks.contains(&func.parent(branch))).collect();
        let preheader = funnel(func, &entries, header);
        drop_redundant_params(func, cx, preheader);
        let (cold, hot): (Vec<Block>, Vec<Block>) = blocks.iter().partition(|&&block| nest.coldness.is_cold(block));
        let may_copy = size <= COPY_LIMIT
            && makes_no_calls(func, nest, blocks)
            && func.predecessors(header).any(|latch| hot.contains(&latch))
            && func.can_merge_copies(blocks);
        if may_copy {
            func.localise_addresses(blocks);
        }
        let entry = func.end_of(preheader);
        let mut this = Self {
            func,
            cx,
            nest,
            blocks: blocks.to_vec(),
            entry,
            first_entry: entry,
            may_copy,
            slow: None,
            extremes: Default::default(),
            loaded: Default::default(),
        };
        if may_copy && !cold.is_empty() {
            this.copy(&cold);
            this.blocks = hot;
        }
        this
    }

    fn copy(&mut self, cold: &[Block]) {
        let (slow, entry) = SlowCopy::new(self.func, self.entry, &self.blocks, cold);
        (self.slow, self.entry) = (Some(slow), entry);
    }

    /// Makes sure that there is a slow copy, if there may be one.
    fn can_guard(&mut self) -> bool {
        if self.may_copy && self.slow.is_none() {
            self.copy(&[]);
        }
        self.may_copy
    }

    fn guard(&mut self, condition: Value, fails_if: bool) {
        self.slow.as_ref().expect("there is a slow copy").guard(self.func, self.entry, condition, fails_if);
    }

    fn guard_against(&mut self, op: BuiltinOp, left: Value, right: Value) {
        let fails = self.func.before(self.entry, |builder| builder.operate(op, &[left, right], Type::bit()));
        self.guard(fails, true);
    }

    fn address_of(&mut self, object: Value) -> Value {
        let address = Instruction::UncheckedTrivialBitCast { value: object, to: Type::int(64) };
        self.func.before(self.entry, |builder| builder.value(address))
    }

    fn guard_against_sign(&mut self, op: BuiltinOp, value: Value) {
        let zero = self.func.before(self.entry, |builder| builder.integer(builder.type_of(value), 0));
        self.guard_against(op, value, zero);
    }

    /// The result of a checked operation, guarded against its overflow.
    fn guarded(&mut self, reporting: BuiltinOp, operands: [Value; 2], ty: Type) -> Value {
        let parts = self.func.before(self.entry, |builder| {
            let pair = builder.operate(reporting, &operands, Type::tuple([ty, Type::bit()]));
            builder.take_apart(pair)
        });
        self.guard(parts[1], true);
        parts[0]
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.func.defining_block(value).is_none_or(|home| !self.blocks.contains(&home))
    }

    fn insts(&self) -> Vec<Inst> {
        self.blocks.iter().flat_map(|&block| self.func.insts(block)).collect()
    }

    fn run(mut self) {
        for &block in self.blocks.iter().chain(&self.blocks) {
            drop_redundant_params(self.func, self.cx, block);
        }
        let invariance = Invariance::new(self.func, self.cx, &self.blocks);
        for effort in [Effort::Plain, Effort::Guarded] {
            if effort == Effort::Guarded {
                self.hoist_settled_variables();
            }
            for inst in self.insts() {
                if !self.func.is_placed(inst) {
                    continue;
                }
                if self.func[inst].instruction.operands().iter().all(|&operand| self.is_invariant(operand)) {
                    self.hoist(inst, &invariance, effort);
                } else if let Instruction::CondFail { condition, .. } = self.func[inst].instruction {
                    self.hoist_half_of_check(inst, condition);
                }
            }
        }
        if self.may_copy {
            self.hoist_linear_checks();
        }
    }

    fn move_out(&mut self, inst: Inst) {
        self.func.move_to(inst, Position::Before(self.entry));
    }

    /// Takes out an instruction whose operands do not change, if that is safe.
    fn hoist(&mut self, inst: Inst, invariance: &Invariance<'_>, effort: Effort) {
        use Instruction::*;
        match self.func[inst].instruction.clone() {
            Load { address, .. } => self.hoist_load(inst, address, invariance, effort),
            CondFail { condition, .. } if self.can_guard() => {
                self.guard(condition, true);
                self.func.remove(inst);
            }
            CondBr { condition, .. } if self.func.integer(condition).is_none() => {
                self.hoist_rare_branch(inst, condition)
            }
            BeginCowMutation { value }
                if invariance.keeps_unique(self.func, self.cx, self.func[value].ty) && self.can_guard() =>
            {
                self.move_out(inst);
                self.hoist_uniqueness(inst);
            }
            UncheckedEnumData { value, case } if self.can_guard() => {
                let holds = self.func.before(self.entry, |builder| {
                    let (yes, no) = (builder.integer(Type::bit(), -1), builder.integer(Type::bit(), 0));
                    builder.value(SelectEnum {
                        value,
                        cases: vec![CaseTarget { case, target: yes }],
                        default: Some(no),
                        ty: Type::bit(),
                    })
                });
                self.guard(holds, false);
                self.move_out(inst);
            }
            Builtin { op, ref args, ty, .. } if op.effects() == Effects::TRAPS && args.len() == 2 => {
                let operands = [args[0], args[1]];
                if let Some(reporting) = reporting_form(op).filter(|_| self.can_guard()) {
                    let value = self.guarded(reporting, operands, ty);
                    self.func.replace_inst(inst, value);
                }
            }
            _ if self.func.can_speculate(inst) => self.move_out(inst),
            _ => {}
        }
    }

    /// The fast loop runs only if the answer is yes.
    fn hoist_uniqueness(&mut self, test: Inst) {
        let answer = self.func.result(test);
        let yes = self.func.before(self.entry, |builder| builder.integer(Type::bit(), -1));
        self.func.replace_uses(answer, yes);
        self.guard(answer, false);
    }

    fn hoist_rare_branch(&mut self, branch: Inst, condition: Value) {
        if let Some(is_rare_if) = self.rare_outcome(branch)
            && self.can_guard()
        {
            self.guard(condition, is_rare_if);
            self.decide(branch, condition, !is_rare_if);
        }
    }

    /// The value of its condition, if any, for which a branch leaves the fast loop for a cold path.
    fn rare_outcome(&self, branch: Inst) -> Option<bool> {
        let arms = self.func[branch].instruction.successors();
        let usual = arms.iter().position(|arm| self.blocks.contains(arm))?;
        let other = arms[1 - usual];
        let is_rare =
            !self.nest.cfg.is_reachable(other) && self.leads_to_slow_copy(other) || self.nest.coldness.is_cold(other);
        is_rare.then_some(usual == 1)
    }

    fn decide(&mut self, branch: Inst, condition: Value, outcome: bool) {
        let certain = self.func.before(self.entry, |builder| builder.integer(Type::bit(), -i64::from(outcome)));
        self.func.replace_operand(branch, condition, certain);
    }

    /// A block on a new edge leads either out of the loop, to a block that was there before, or into the copy.
    fn leads_to_slow_copy(&self, edge: Block) -> bool {
        self.func
            .jump_of(edge)
            .is_some_and(|onward| !self.nest.cfg.is_reachable(onward.block) || self.nest.coldness.is_cold(onward.block))
    }

    /// A division fails only for one divisor together with one dividend.
    fn hoist_half_of_check(&mut self, check: Inst, condition: Value) {
        if let Some((BuiltinOp::And, halves)) = self.func.builtin(condition)
            && let Some(&half) = halves.iter().find(|&&half| self.is_invariant(half))
            && self.can_guard()
        {
            self.guard(half, true);
            self.func.remove(check);
        }
    }
}

/// The operation that reports the overflow on which this one traps, or the signed overflow on which it wraps.
fn reporting_form(op: BuiltinOp) -> Option<BuiltinOp> {
    use BuiltinOp::*;
    Some(match op {
        Add | SAddChecked => SAddWithOverflow,
        Sub | SSubChecked => SSubWithOverflow,
        Mul | SMulChecked => SMulWithOverflow,
        UAddChecked => UAddWithOverflow,
        USubChecked => USubWithOverflow,
        UMulChecked => UMulWithOverflow,
        _ => return None,
    })
}
