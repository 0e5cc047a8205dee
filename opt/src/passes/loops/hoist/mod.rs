//! Takes out of an innermost loop the loads that it does not change, and the checks that can be made once for all.
//!
//! ```text
//! loop(%i):                                %count = load %field
//!   %count = load %field                   cond_br (%first <u %count && %last <u %count), loop(%first), slow_turn
//!   cond_fail (%i >=u %count)        =>  loop(%i):
//!   …                                      …
//! ```
//!
//! A load moves if nothing in the loop may write there and the memory is sure to exist. A check moves by becoming a
//! *guard*: if it could fail in any turn, a [`SlowCopy`] of the body runs instead. That serves checks of values that
//! do not change, uniqueness tests, and checks of a linear function of the loop's counter, which hold throughout if
//! they hold for its first and last values. The cold paths go to the slow copy too, so what they may write no longer
//! counts. A loop that is large, or calls functions, gains too little to be copied.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{
    Block, BuiltinOp, BuiltinType, CaseTarget, Effects, Inst, Instruction, LoadQualifier, Position, Type, Value,
};

use super::invariance::{Change, Invariance};
use super::slow_copy::SlowCopy;
use super::{Nest, funnel, makes_no_calls, size_of};
use crate::analysis::{Base, Counter, Place, Region, Step, mirrored, opposite};
use crate::edit::{Aggregates, Arithmetic, Cloner, InstList, operation};
use crate::passes::simplify_cfg::drop_redundant_params;
use crate::{Context, Editor};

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
}

fn bit() -> Type {
    Type::builtin(BuiltinType::Int(1))
}

impl<'a, 'f, 'c> Hoister<'a, 'f, 'c> {
    fn new(func: &'a mut Editor<'f>, cx: &'a mut Context<'c>, nest: &'a Nest, blocks: &[Block], size: u32) -> Self {
        let header = blocks[0];
        let entries: InstList =
            func.incoming(header).iter().copied().filter(|&branch| !blocks.contains(&func.parent(branch))).collect();
        let preheader = funnel(func, &entries, header);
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
        let fails = self.func.before(self.entry, |builder| builder.operate(op, &[left, right], bit()));
        self.guard(fails, true);
    }

    fn guard_against_sign(&mut self, op: BuiltinOp, value: Value) {
        let zero = self.func.before(self.entry, |builder| builder.integer(builder.type_of(value), 0));
        self.guard_against(op, value, zero);
    }

    /// The result of a checked operation, guarded against its overflow.
    fn guarded(&mut self, reporting: BuiltinOp, operands: [Value; 2], ty: Type) -> Value {
        let parts = self.func.before(self.entry, |builder| {
            let pair = builder.operate(reporting, &operands, Type::tuple([ty, bit()]));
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
        for inst in self.insts() {
            if self.func[inst].instruction.operands().iter().all(|&operand| self.is_invariant(operand)) {
                self.hoist(inst, &invariance);
            } else if let Instruction::CondFail { condition, .. } = self.func[inst].instruction {
                self.hoist_half_of_check(inst, condition);
            }
        }
        if self.may_copy {
            self.predicate();
        }
    }

    fn move_out(&mut self, inst: Inst) {
        self.func.move_to(inst, Position::Before(self.entry));
    }

    /// Takes out an instruction whose operands do not change, if that is safe.
    fn hoist(&mut self, inst: Inst, invariance: &Invariance<'_>) {
        use Instruction::*;
        match self.func[inst].instruction.clone() {
            Load { address, .. } => self.hoist_load(inst, address, invariance),
            CondFail { condition, .. } if self.can_guard() => {
                self.guard(condition, true);
                self.func.remove(inst);
            }
            CondBr { condition, .. } => self.hoist_rare_branch(inst, condition),
            BeginCowMutation { value }
                if invariance.keeps_unique(self.func, self.cx, self.func[value].ty) && self.can_guard() =>
            {
                self.move_out(inst);
                self.hoist_uniqueness(inst);
            }
            UncheckedEnumData { value, case } if self.can_guard() => {
                let holds = self.func.before(self.entry, |builder| {
                    let (yes, no) = (builder.integer(bit(), -1), builder.integer(bit(), 0));
                    builder.value(SelectEnum {
                        value,
                        cases: vec![CaseTarget { case, target: yes }],
                        default: Some(no),
                        ty: bit(),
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
        let yes = self.func.before(self.entry, |builder| builder.integer(bit(), -1));
        self.func.replace_uses(answer, yes);
        self.guard(answer, false);
    }

    fn hoist_rare_branch(&mut self, branch: Inst, condition: Value) {
        let arms = self.func[branch].instruction.successors();
        let is_rare = |arm: Block| {
            !self.nest.cfg.is_reachable(arm) && self.leads_to_slow_copy(arm) || self.nest.coldness.is_cold(arm)
        };
        if let Some(usual) = arms.iter().position(|arm| self.blocks.contains(arm))
            && is_rare(arms[1 - usual])
            && self.can_guard()
        {
            self.guard(condition, usual == 1);
            let certain = self.func.before(self.entry, |builder| builder.integer(bit(), -i64::from(usual == 0)));
            self.func.replace_operand(branch, condition, certain);
        }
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

    fn hoist_load(&mut self, load: Inst, address: Value, invariance: &Invariance<'_>) {
        let place = Place::of(self.func, address);
        let change = invariance.change(self.func, address, &place);
        let carries = change == Change::Stores
            && self.blocks[0] == self.func.parent(load)
            && !self.is_stored_before(load, &place);
        if !(change == Change::None || carries) || !self.make_loadable(load, &place) {
            return;
        }
        match change {
            Change::None => self.move_out(load),
            // With a value on the way in too, the load in the loop can be forwarded.
            _ => _ = self.func.duplicate(&mut Cloner::default(), load, Position::Before(self.entry)),
        }
    }

    fn is_stored_before(&self, load: Inst, place: &Place) -> bool {
        let mut earlier = self.func.insts(self.func.parent(load)).take_while(|&inst| inst != load);
        earlier.any(|inst| matches!(self.func[inst].instruction, Instruction::Store { address, .. } if Place::of(self.func, address) == *place))
    }

    /// Whether the memory holds a value before the loop, even if the loop would not have got as far as the load.
    fn make_loadable(&mut self, load: Inst, place: &Place) -> bool {
        let is_certain = self.func.parent(load) == self.blocks[0];
        match (place.base, &place.path[..]) {
            _ if !place.is_exact() => false,
            (Base::Object(buffer, Region::Tail(_)), [Step::Index(index), fields @ ..]) => {
                let can_check = !fields.iter().any(|step| matches!(step, Step::Index(_)))
                    && self.func.integer_width(self.func[*index].ty) == Some(64)
                    && self.can_guard();
                if can_check {
                    let count = self.func.before(self.entry, |builder| {
                        let field = builder.value(Instruction::RefElementAddr { object: buffer, field: 0 });
                        builder.load(field, LoadQualifier::Unqualified)
                    });
                    self.guard_against(BuiltinOp::UGe, *index, count);
                }
                can_check
            }
            (_, path) if path.iter().any(|step| matches!(step, Step::Index(_))) => false,
            (Base::Object(_, Region::Field(..) | Region::Box(_)) | Base::Local(_), _) => true,
            // A global is zero until it is initialised, which is no reference to follow.
            (Base::Global(_), _) => is_certain || self.func.is_trivial(self.func[self.func.result(load)].ty),
            _ => false,
        }
    }

    /// Replaces the checks on linear functions of the counter by guards.
    fn predicate(&mut self) {
        let header = self.blocks[0];
        let latches: Vec<Block> = self.func.predecessors(header).filter(|block| self.blocks.contains(block)).collect();
        let &[latch] = &latches[..] else { return };
        let Some(counter) = Counter::of(self.func, header, latch, |value| self.is_invariant(value)) else { return };
        let mut linear = FxHashSet::from_iter([counter.variable]);
        let mut checks = Vec::new();
        let mut is_steered = false;
        for inst in self.insts() {
            match self.func[inst].instruction {
                Instruction::Builtin { op, ref args, .. } if self.is_linear(op, args, &linear) => {
                    linear.insert(self.func.result(inst));
                    checks.extend((!op.effects().is_empty() && !is_steered).then_some(inst));
                }
                Instruction::CondFail { condition, .. }
                    if !is_steered && self.linear_test(condition, &linear).is_some() =>
                {
                    checks.push(inst)
                }
                // A check behind a test of the counter may well fail for the values that the test keeps from it.
                Instruction::CondBr { condition, .. } => {
                    is_steered |= self
                        .func
                        .builtin(condition)
                        .is_some_and(|(_, args)| args.iter().any(|arg| linear.contains(arg)));
                }
                _ => {}
            }
        }
        if checks.is_empty() || !self.can_guard() {
            return;
        }
        self.bound_counter(counter);
        for check in checks {
            self.remove_check(check, &linear);
        }
    }

    fn is_linear(&self, op: BuiltinOp, args: &[Value], linear: &FxHashSet<Value>) -> bool {
        use BuiltinOp::*;
        let varying = args.iter().filter(|&arg| linear.contains(arg)).count();
        let is_known = args.iter().all(|&arg| linear.contains(&arg) || self.is_invariant(arg));
        match op {
            Add | Sub | SAddChecked | SSubChecked => is_known && varying > 0,
            Mul | SMulChecked => is_known && varying == 1,
            _ => false,
        }
    }

    /// A comparison of a linear value, on the left, with a fixed one, which is false between any two values for which
    /// it is false.
    fn linear_test(&self, condition: Value, linear: &FxHashSet<Value>) -> Option<(BuiltinOp, Value, Value)> {
        use BuiltinOp::*;
        let (op, &[left, right]) = self.func.builtin(condition)? else { return None };
        opposite(op)?;
        let (op, varying, fixed) =
            if linear.contains(&left) { (op, left, right) } else { (mirrored(op)?, right, left) };
        (matches!(op, SLt | SLe | SGt | SGe | UGt | UGe) && linear.contains(&varying) && self.is_invariant(fixed))
            .then_some((op, varying, fixed))
    }

    /// The counter stays between its extremes if it steps towards its limit and no step overflows.
    fn bound_counter(
        &mut self,
        Counter { variable, next, step, step_is_natural, limit, slack, is_monotonic, .. }: Counter,
    ) {
        let passed = |branch: Inst, param: Value| {
            let (_, index) = self.func.param_position(param).expect("the counter is a parameter");
            self.func[branch].instruction.operands()[index]
        };
        // Where it first started is more often a constant than where it has got to after some slow turns.
        let resumed = passed(self.entry, variable);
        let first = if is_monotonic { passed(self.first_entry, resumed) } else { resumed };
        let ty = self.func[variable].ty;
        let slack = self.func.before(self.entry, |builder| builder.integer(ty, slack));
        let last = self.func.before(self.entry, |builder| builder.operate(BuiltinOp::Add, &[limit, slack], ty));
        self.extremes.insert(variable, [first, last]);
        self.guard_against_sign(if step_is_natural { BuiltinOp::SLt } else { BuiltinOp::SGt }, step);
        self.extremes_of(next);
    }

    fn extremes_of(&mut self, value: Value) -> [Value; 2] {
        if self.is_invariant(value) {
            return [value; 2];
        }
        if let Some(&known) = self.extremes.get(&value) {
            return known;
        }
        let Some((op, &[left, right])) = self.func.builtin(value) else { unreachable!("a linear value is arithmetic") };
        let (left, right, ty) = (self.extremes_of(left), self.extremes_of(right), self.func[value].ty);
        let reporting = reporting_form(op).expect("a linear operation can overflow");
        let extremes = [0, 1].map(|end| self.guarded(reporting, [left[end], right[end]], ty));
        self.extremes.insert(value, extremes);
        extremes
    }

    fn remove_check(&mut self, check: Inst, linear: &FxHashSet<Value>) {
        if let Instruction::CondFail { condition, .. } = self.func[check].instruction {
            let (op, varying, fixed) = self.linear_test(condition, linear).expect("the check was chosen for its test");
            if matches!(op, BuiltinOp::UGt | BuiltinOp::UGe) {
                self.guard_against_sign(BuiltinOp::SLt, fixed);
            }
            self.extremes_of(varying).into_iter().for_each(|extreme| self.guard_against(op, extreme, fixed));
            return self.func.remove(check);
        }
        let value = self.func.result(check);
        self.extremes_of(value);
        if let Some((op, args)) = self.func.builtin(value)
            && let Some((plain, _)) = crate::analysis::wrapping_form(op)
        {
            self.func.set(check, operation(plain, args, self.func[value].ty));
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
