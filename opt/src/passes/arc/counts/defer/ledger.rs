//! The code that records, cancels and pays debts.

use silo_ir::{
    Block, Builder, BuiltinOp, Inst, Instruction, LoadQualifier, OrderedMap, Position, StoreQualifier, Type, Value,
    ValueList,
};

use super::debt::{Boundary, Debt, Variable};
use super::guard::{continue_after, empty_slot, take, wrap};
use crate::Editor;
use crate::edit::Counting;
use crate::passes::arc::counts::count_change;
use crate::passes::arc::lifetimes::exits;

/// The stack slots of a function's debts, each of which is empty whenever nothing is owed under its name.
#[derive(Default)]
pub struct Ledger {
    slots: ValueList,
    /// Those to pay before each instruction that might notice them.
    pub hazards: OrderedMap<Inst, ValueList>,
}

impl Ledger {
    /// Makes all the changes that need no new block, and then those that do, which leaves each position valid.
    pub fn new(func: &mut Editor<'_>, debts: &[Debt]) -> Self {
        let mut this = Self::default();
        let (mut ends, mut tests) = (Vec::new(), Vec::new());
        for debt in debts {
            let slots: ValueList = debt.names.iter().map(|_| empty_slot(func, debt.ty)).collect();
            record(func, debt, &slots);
            debt.payments
                .iter()
                .for_each(|&(inst, variable)| func.before(inst, |builder| pay(builder, slots[variable])));
            debt.hazards
                .iter()
                .for_each(|&(inst, variable)| this.hazards.entry(inst).or_default().push(slots[variable]));
            ends.extend(debt.ends.iter().map(|&(release, variable)| (release, slots[variable])));
            tests.extend(debt.tests.iter().map(|&(test, variable)| (test, slots[variable])));
            this.slots.extend(slots);
        }
        debts.iter().for_each(|debt| func.remove(debt.retain));
        ends.into_iter().for_each(|(release, slot)| cancel(func, release, slot));
        tests.into_iter().for_each(|(test, slot)| pay_if_tested(func, test, slot));
        for exit in exits(func) {
            func.before(exit, |builder| {
                this.slots.iter().for_each(|&address| _ = builder.push(Instruction::DeallocStack { address }))
            });
        }
        this
    }
}

pub fn pay(builder: &mut Builder<'_>, slot: Value) {
    let owed = take(builder, slot);
    builder.acquire(owed);
}

fn record(func: &mut Editor<'_>, debt: &Debt, slots: &[Value]) {
    let mut edges = OrderedMap::<Boundary, Vec<(Variable, Option<Variable>)>>::default();
    let moves = debt.moves.iter().filter(|&&(_, from, to)| to != Some(from));
    moves.for_each(|&(edge, from, to)| edges.entry(edge).or_default().push((from, to)));
    for (edge, moves) in edges {
        let position = match edge {
            Boundary::Start(block) => func.start_of(block),
            Boundary::End(block) => Position::Before(func.end_of(block)),
        };
        func.build(position, |builder| {
            let owed: ValueList = moves.iter().map(|&(from, _)| take(builder, slots[from])).collect();
            for (&(_, to), value) in moves.iter().zip(owed) {
                match to {
                    Some(to) => _ = builder.store(value, slots[to], StoreQualifier::Init),
                    None => _ = builder.acquire(value),
                }
            }
        });
    }
    let (_, retained) = count_change(func, debt.retain).expect("a debt starts at a retain");
    func.before(debt.retain, |builder| {
        let owed = wrap(builder, retained, slots[0]);
        builder.store(owed, slots[0], StoreQualifier::Init);
    });
}

/// Leaves a release only on the path where it is not of the object that is owed a retain.
fn cancel(func: &mut Editor<'_>, release: Inst, slot: Value) {
    let (_, released) = count_change(func, release).expect("a debt ends at a release");
    let mut different = None;
    continue_after(func, release, |builder| {
        let (owed, released) = (take(builder, slot), wrap(builder, released, slot));
        different = Some(when(builder, BuiltinOp::Ne, [owed, released], |builder| _ = builder.acquire(owed)));
    });
    different.into_iter().for_each(|block| func.move_to(release, Position::Before(func.end_of(block))));
}

/// Pays a debt before a uniqueness test, if that is of the object which it is owed to.
fn pay_if_tested(func: &mut Editor<'_>, test: Inst, slot: Value) {
    let tested = func[test].instruction.operands()[0];
    let load = func.before(test, |builder| {
        builder.push(Instruction::Load { address: slot, qualifier: LoadQualifier::Unqualified })
    });
    let owed = func.result(load);
    continue_after(func, load, |builder| {
        _ = when(builder, BuiltinOp::Eq, [owed, tested], |builder| pay(builder, slot))
    });
}

/// Builds a block that runs only if two references compare so.
fn when(
    builder: &mut Builder<'_>,
    op: BuiltinOp,
    references: [Value; 2],
    then: impl FnOnce(&mut Builder<'_>),
) -> Block {
    let [taken, skipped, done] = [(); 3].map(|()| builder.func.add_block());
    let to = Type::int(64);
    let bits = references.map(|value| builder.value(Instruction::UncheckedTrivialBitCast { value, to }));
    let condition = builder.operate(op, &bits, Type::bit());
    builder.branch(condition, taken, skipped);
    builder.switch_to(skipped);
    builder.jump(done, []);
    builder.switch_to(taken);
    then(builder);
    builder.jump(done, []);
    builder.switch_to(done);
    taken
}
