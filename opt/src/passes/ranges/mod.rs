//! Removes the checks and tests whose outcome follows from what is known of their operands.
//!
//! ```text
//! loop(%i):                                    loop(%i):
//!   cond_br (%i < %count), body, done            cond_br (%i < %count), body, done
//! body:                                  =>    body:
//!   cond_fail (%i >=u %count)                    br loop(builtin "add"(%i, 1))
//!   br loop(builtin "sadd_checked"(%i, 1))
//! ```
//!
//! One walk down the dominator tree keeps an interval for each integer and enum, and orderings such as `i <= n - 1`
//! between integers. They come from definitions, from branches, from checks that have passed, and from loop variables
//! that move only one way. An ordering is proved by a short search, as in Bodík, Gupta and Sarkar's "ABCD: Eliminating
//! Array Bounds Checks on Demand", so the whole is linear. A signed division of natural numbers becomes unsigned, which
//! is cheaper for a constant divisor.

mod facts;
mod induction;
mod interval;

use rustc_hash::FxHashMap;
use silo_ir::analysis::Dominators;
use silo_ir::{Block, BuiltinOp, BuiltinShape, Inst, Instruction, Value, ValueList};

use crate::analysis::{Counter, wrapping_form};
use crate::edit::Aggregates;
use crate::{Context, Editor};
use facts::Facts;
use induction::{Direction, Induction};
use interval::Interval;

/// No object has more tail elements than there are addresses.
const MOST_ELEMENTS: i128 = 1 << 56;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    func.split_critical_edges();
    let dominators = func.dominators();
    let mut walk = Walk {
        func,
        cx,
        dominators: &dominators,
        facts: Facts::default(),
        inputs: Default::default(),
        decided: Vec::new(),
    };
    let mut scopes: Vec<(Block, usize)> = Vec::new();
    for &block in dominators.preorder() {
        while let Some((_, mark)) = scopes.pop_if(|scope| !dominators.dominates(scope.0, block)) {
            walk.facts.rewind(mark);
        }
        scopes.push((block, walk.facts.mark()));
        walk.enter(block);
        let mut next = walk.func.first_inst(block);
        while let Some(inst) = next {
            next = walk.func.next_inst(inst);
            walk.visit(inst);
        }
    }
    let decided = walk.decided;
    for &(test, arm) in &decided {
        let target = func[test].instruction.successors()[arm];
        func.take_arm(test, arm, target);
    }
    if !decided.is_empty() {
        func.prune_blocks();
    }
}

struct Walk<'a, 'f, 'c> {
    func: &'a mut Editor<'f>,
    cx: &'a mut Context<'c>,
    dominators: &'a Dominators,
    facts: Facts,
    /// For each block parameter, how many branches to it have been passed, and what their arguments may be.
    inputs: FxHashMap<Value, (usize, Interval)>,
    /// Branches with the arm that they take. The graph stays as it is until the walk is over.
    decided: Vec<(Inst, usize)>,
}

impl Walk<'_, '_, '_> {
    fn enter(&mut self, block: Block) {
        let func = &*self.func;
        if let &[branch] = func.incoming(block) {
            match &func[branch].instruction {
                Instruction::CondBr { condition, on_true, .. } => {
                    self.facts.assume(func, *condition, on_true.block == block)
                }
                Instruction::SwitchEnum { value, cases, .. } => match cases.iter().find(|case| case.target == block) {
                    Some(case) => self.facts.narrow(func, *value, Interval::point(case.case.into())),
                    None => cases.iter().for_each(|case| self.facts.exclude(func, *value, case.case.into())),
                },
                _ => {}
            }
        }
        for index in 0..self.func.params(block).len() {
            self.merge(block, self.func.params(block)[index]);
        }
    }

    fn merge(&mut self, block: Block, param: Value) {
        let func = &*self.func;
        let Some(&(passed, interval)) = self.inputs.get(&param) else { return };
        if passed == func.incoming(block).len() {
            return self.facts.narrow(func, param, interval);
        }
        let (mut first, mut next) = (ValueList::new(), ValueList::new());
        for (branch, input) in func.phi_inputs(param).into_iter().flatten() {
            if self.dominators.dominates(block, func.parent(branch)) { next.push(input) } else { first.push(input) }
        }
        if first.len() != passed {
            return;
        }
        let counted = if let [start] = first[..] { self.bound_counter(block, param, start) } else { None };
        let func = &*self.func;
        let induction = Induction { func, dominators: self.dominators, facts: &self.facts, header: block };
        let moves = |&direction: &Direction| induction.moves(param, &next, direction);
        let Some(direction) = counted.or_else(|| [Direction::Up, Direction::Down].into_iter().find(moves)) else {
            if interval.is_natural() && induction.stays_natural(param, &next) {
                self.facts.narrow(func, param, Interval::new(0, i64::MAX.into()));
            }
            return;
        };
        let onward = match direction {
            Direction::Up => Interval { high: i64::MAX.into(), ..interval },
            Direction::Down => Interval { low: i64::MIN.into(), ..interval },
        };
        self.facts.narrow(func, param, onward);
        match (&first[..], direction) {
            (&[start], Direction::Up) => self.facts.order(func, start, param, 0),
            (&[start], Direction::Down) => self.facts.order(func, param, start, 0),
            _ => {}
        }
    }

    /// A counter that starts within the limit that is tested at the bottom of its loop stays within it. Gives the way
    /// that it moves, if that is certain.
    fn bound_counter(&mut self, header: Block, param: Value, start: Value) -> Option<Direction> {
        let func = &*self.func;
        let is_within = |block: Block| self.dominators.dominates(header, block);
        let latch =
            func.predecessors(header).find(|&block| is_within(block)).filter(|_| func.incoming(header).len() == 2)?;
        let is_invariant = |value| func.integer(value).is_some() || !func.defining_block(value).is_some_and(is_within);
        let counter = Counter::of(func, header, latch, is_invariant).filter(|counter| counter.variable == param)?;
        let ordered = |value| match counter.rises {
            true => (value, counter.limit, i128::from(counter.slack)),
            false => (counter.limit, value, -i128::from(counter.slack)),
        };
        let (value, bound, slack) = ordered(start);
        self.facts.is_at_most(func, value, bound, slack).then_some(())?;
        let (value, bound, slack) = ordered(param);
        self.facts.order(func, value, bound, slack);
        counter.is_monotonic.then_some(if counter.rises { Direction::Up } else { Direction::Down })
    }

    fn visit(&mut self, inst: Inst) {
        let func = &*self.func;
        match &func[inst].instruction {
            Instruction::Builtin { op, args, .. } => match (op.shape(), &args[..]) {
                (BuiltinShape::Comparison, &[left, right]) => {
                    if let Some(answer) = self.facts.compare(func, *op, left, right) {
                        self.settle(inst, -i64::from(answer));
                    }
                }
                (BuiltinShape::Binary, &[left, right]) => _ = self.binary(inst, *op, left, right),
                (BuiltinShape::Overflowing, &[left, right, ..]) => _ = self.overflowing(inst, *op, left, right),
                (_, &[operand]) if *op == BuiltinOp::AssumeNonNegative => self.take_hint(inst, operand),
                _ => {
                    if let Some(interval) = self.other_builtin(inst, *op, args) {
                        self.facts.narrow(func, func.result(inst), interval);
                    }
                }
            },
            &Instruction::Load { address, .. } if counts_elements(func, address) => {
                self.facts.narrow(func, func.result(inst), Interval::new(0, MOST_ELEMENTS));
            }
            &Instruction::Enum { case, .. } => self.facts.narrow(func, func.result(inst), Interval::point(case.into())),
            Instruction::SelectEnum { .. } => _ = self.select_enum(inst),
            &Instruction::CondFail { condition, .. } => match self.facts.truth(func, condition) {
                Some(false) if self.cx.allow(func[inst].location, "removed a check that cannot fail") => {
                    self.func.remove(inst)
                }
                _ => self.facts.assume(func, condition, false),
            },
            Instruction::Br { target } => {
                for (&param, &arg) in func.params(target.block).iter().zip(&target.args) {
                    if let Some(interval) = self.facts.interval(func, arg) {
                        let (passed, all) = self.inputs.entry(param).or_insert((0, interval));
                        (*passed, *all) = (*passed + 1, all.union(interval));
                    }
                }
            }
            test => {
                if let Some(arm) = self.certain_arm(test)
                    && self.cx.allow(func[inst].location, "decided a branch")
                {
                    self.decided.push((inst, arm));
                }
            }
        }
    }

    fn certain_arm(&self, test: &Instruction) -> Option<usize> {
        match test {
            Instruction::CondBr { condition, .. } => {
                self.facts.truth(self.func, *condition).map(|truth| usize::from(!truth))
            }
            Instruction::SwitchEnum { value, cases, .. } => {
                let known = self.facts.interval(self.func, *value)?.only_value()?;
                Some(cases.iter().position(|case| i128::from(case.case) == known).unwrap_or(cases.len()))
            }
            _ => None,
        }
    }

    /// Replaces an instruction by the one value that it can give.
    fn settle(&mut self, inst: Inst, value: i64) {
        if self.cx.allow(self.func[inst].location, "decided a value") {
            let ty = self.func[self.func.result(inst)].ty;
            self.func.set(inst, Instruction::IntegerLiteral { ty, value });
        }
    }

    /// Once it has been learnt from, the hint would only hide that two numbers are the same.
    fn take_hint(&mut self, hint: Inst, operand: Value) {
        self.facts.narrow(self.func, operand, Interval::new(0, i64::MAX.into()));
        if self.func[operand].ty == self.func[self.func.result(hint)].ty
            && self.cx.allow(self.func[hint].location, "removed a hint")
        {
            self.func.replace_inst(hint, operand);
        }
    }

    fn select_enum(&mut self, inst: Inst) -> Option<()> {
        let func = &*self.func;
        let Instruction::SelectEnum { value, cases, default, .. } = &func[inst].instruction else { return None };
        let possible = self.facts.interval(func, *value)?;
        let listed: ValueList = cases
            .iter()
            .filter(|case| possible.includes(Interval::point(case.case.into())))
            .map(|case| case.target)
            .collect();
        let default = default.filter(|_| listed.len() as i128 <= possible.high - possible.low);
        let choices = listed.into_iter().chain(default).map(|choice| self.facts.interval(func, choice));
        let all = choices.reduce(|all, choice| Some(all?.union(choice?)))??;
        match all.only_value().filter(|_| func.integer_width(func[func.result(inst)].ty).is_some()) {
            Some(only) if self.may_write_literal(inst) => self.settle(inst, only as i64),
            _ => self.facts.narrow(func, func.result(inst), all),
        }
        Some(())
    }

    fn may_write_literal(&self, inst: Inst) -> bool {
        self.cx.is_silo() || self.func[self.func.result(inst)].ty.as_nominal().is_none()
    }

    fn other_builtin(&self, inst: Inst, op: BuiltinOp, args: &[Value]) -> Option<Interval> {
        use BuiltinOp::*;
        let interval = |index: usize| self.facts.interval(self.func, args[index]);
        let width = |value: Value| self.func.integer_width(self.func[value].ty);
        let exact = match op {
            CountOnes | LeadingZeros | TrailingZeros => Interval::new(0, width(args[0])?.into()),
            ZeroExtend if !interval(0)?.is_natural() => Interval::new(0, (1 << width(args[0])?) - 1),
            ZeroExtend | SignExtend | Truncate => interval(0)?,
            Select => interval(1)?.union(interval(2)?),
            _ => return None,
        };
        Interval::full(width(self.func.result(inst))?).includes(exact).then_some(exact)
    }

    fn binary(&mut self, inst: Inst, op: BuiltinOp, left: Value, right: Value) -> Option<()> {
        use BuiltinOp::*;
        let (func, result) = (&*self.func, self.func.result(inst));
        let bits = func.integer_width(func[result].ty)?;
        let (first, second) = (self.facts.interval(func, left)?, self.facts.interval(func, right)?);
        if bits == 1 {
            let absorbing = Interval::point(-i128::from(op == Or));
            if matches!(op, And | Or) && (first == absorbing || second == absorbing) {
                self.settle(inst, absorbing.low as i64);
            }
            return None;
        }
        let are_natural = first.is_natural() && second.is_natural();
        let (plain, is_signed) = wrapping_form(op).unwrap_or((op, true));
        let mut exact = Interval::binary(plain, first, second, bits).filter(|_| is_signed || are_natural)?;
        if plain == Sub {
            let least = [1, 0].into_iter().find(|&gap| self.facts.is_at_most(func, right, left, -gap));
            exact.low = exact.low.max(least.unwrap_or(exact.low));
            exact.high = exact.high.max(exact.low);
        }
        let fits = Interval::full(bits).includes(exact) && (is_signed || exact.is_natural());
        if fits || plain != op && is_signed {
            self.facts.narrow(func, result, exact);
            self.relate(result, plain, (left, first), (right, second));
        }
        let cheaper = match op {
            SDiv if are_natural => UDiv,
            SRem if are_natural => URem,
            _ if fits && plain != op => plain,
            _ => return None,
        };
        if self.cx.allow(self.func[inst].location, format_args!("replaced `{}` by `{}`", op.name(), cheaper.name())) {
            let ty = self.func[result].ty;
            self.func.set(inst, Instruction::operation(cheaper, &[left, right], ty));
        }
        Some(())
    }

    /// An operation that reports overflow is a plain one where there can be none.
    fn overflowing(&mut self, inst: Inst, op: BuiltinOp, left: Value, right: Value) -> Option<()> {
        let (func, ty) = (&*self.func, self.func[self.func.result(inst)].ty);
        let [number, flag] = ty.as_tuple()? else { return None };
        let (plain, bits) = (wrapping_form(op).filter(|form| form.1)?.0, func.integer_width(number.ty)?);
        let exact = Interval::binary(plain, self.facts.interval(func, left)?, self.facts.interval(func, right)?, bits)?;
        if Interval::full(bits).includes(exact) && self.cx.allow(func[inst].location, "removed a test for overflow") {
            let (value, pair) = self.func.before(inst, |builder| {
                let parts = [builder.operate(plain, &[left, right], number.ty), builder.integer(flag.ty, 0)];
                (parts[0], builder.aggregate(ty, parts.into_iter().collect()))
            });
            self.func.replace_inst(inst, pair);
            self.binary(self.func.defining_inst(value)?, plain, left, right);
        }
        Some(())
    }

    /// Orders the result of an operation that did not wrap against its operands.
    fn relate(
        &mut self,
        result: Value,
        op: BuiltinOp,
        (left, first): (Value, Interval),
        (right, second): (Value, Interval),
    ) {
        use BuiltinOp::*;
        let mut order = |value, bound, slack| self.facts.order(self.func, value, bound, slack);
        match op {
            Add | Sub => {
                let step = if op == Add { second } else { Interval::new(-second.high, -second.low) };
                if step.high <= 0 || step.only_value().is_some() {
                    order(result, left, step.high);
                }
                if step.low >= 0 || step.only_value().is_some() {
                    order(left, result, -step.low);
                }
            }
            SRem | URem if second.is_natural() => order(result, right, -1),
            And if second.is_natural() => order(result, right, 0),
            And if first.is_natural() => order(result, left, 0),
            SDiv | UDiv | LShr | AShr if first.is_natural() && second.is_natural() => order(result, left, 0),
            _ => {}
        }
    }
}

/// Whether an address is that of the count or the capacity of an object with tail elements.
fn counts_elements(func: &Editor<'_>, address: Value) -> bool {
    matches!(func.defining_instruction(address), Some(&Instruction::RefElementAddr { object, field: 0 | 1 })
        if func.declarations.class(func[object].ty).is_some_and(|class| class.tail.is_some()))
}
