//! Borrows values instead of copying them, through casts, aggregates, enums, branches and loops.
//!
//! ```text
//!   %first = copy_value %list                  br loop(%list)
//!   br loop(%first)                          loop(%node : @guaranteed):
//! loop(%node : @owned):                        …
//!   …                                  =>      %next = load_lent %field
//!   %next = load [copy] %field                 br loop(%next)
//!   destroy_value %node
//!   br loop(%next)
//! ```
//!
//! The unit is a *web*: some copies, and every owned value that is made only of them. The web becomes guaranteed, its
//! destroys go, and a use that really consumes a member gets a copy just there. Each count was given up exactly once,
//! so no path retains more often than it did.
//!
//! Sound when each copy's source holds the object for as long as anything made from the copy is in use: its owners
//! outlive those uses, and nothing among them takes the reference out of the memory that it was loaded from. A source
//! may itself be in the web, as `%node` is above; by induction over the turns of the loop, each node is then held by
//! the one before. The releases that go were never the last, so no `deinit` moves. Where a death can be seen, the
//! destroys count as uses, and no owner is made to live longer.
//!
//! Each copy costs a step for each instruction in its lifetime, up to a limit.

mod lenders;
mod web;

use cranelift_entity::EntitySet;
use silo_ir::{Inst, Instruction, Ownership, Value, ValueList};

use super::lifetimes::{
    Lifetimes, after_definition, consume_copy, dissolve_scope, has_any, is_copy, is_movable_scope, is_plain_end,
    made_from,
};
use crate::analysis::Memory;
use crate::edit::InstList;
use crate::{Context, Editor};
use lenders::{Checker, Loans, Obstacle};
use web::{Originals, Web, is_source};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    if !has_any(func, is_copy) {
        return;
    }
    let lifetimes = Lifetimes::new(func, cx);
    let owned = lifetimes.owned_values(func);
    let planner = Planner { originals: Originals::new(func, &owned), memory: Memory::new(cx.summaries), lifetimes };
    // The members of webs that could not be borrowed whole, which are tried one copy at a time.
    let mut refused = EntitySet::new();
    for source in owned {
        if func.defining_block(source).is_none() || !is_source(func, source) {
            continue;
        }
        let mut web = Web::new(!refused.contains(source));
        let mut outcome = planner.plan(func, &mut web, source);
        if outcome.is_err() && web.has_joins(func) {
            web.members.iter().for_each(|&member| _ = refused.insert(member));
            web = Web::new(false);
            outcome = planner.plan(func, &mut web, source).or(outcome);
        }
        let location = func.defining_inst(source).and_then(|inst| func[inst].location);
        match outcome {
            Ok(loans) if cx.allow(location, "borrowed instead of copying") => {
                apply(func, &planner.lifetimes, web, loans)
            }
            Ok(_) | Err(Obstacle::NoGain) => {}
            Err(obstacle) => cx.missed(location, obstacle),
        }
    }
}

struct Planner<'a> {
    lifetimes: Lifetimes<'a>,
    memory: Memory<'a>,
    originals: Originals,
}

impl Planner<'_> {
    /// A lender that is itself a copy, and exists for only one turn of a loop, joins the web.
    fn plan(&self, func: &Editor<'_>, web: &mut Web, mut seed: Value) -> Result<Loans, Obstacle> {
        loop {
            if !web.grow(func, &self.originals, seed) {
                return Err(Obstacle::TooLarge);
            }
            let (sources, consumes) = (web.sources(func).len(), web.consumes.len());
            let saves_code = consumes < sources + web.destroys.len();
            if web.destroys.is_empty() && consumes > 0 || !(self.lifetimes.is_silo || saves_code) {
                return Err(Obstacle::NoGain);
            }
            match (Checker { func, lifetimes: &self.lifetimes, memory: &self.memory, web }).check() {
                Err(Obstacle::LenderIsLocal(lender))
                    if func[lender].ownership == Ownership::Owned && !self.originals.contains(lender) =>
                {
                    seed = lender;
                }
                outcome => return outcome,
            }
        }
    }
}

fn apply(func: &mut Editor<'_>, lifetimes: &Lifetimes<'_>, web: Web, mut loans: Loans) {
    let sources = web.sources(func);
    web.destroys.iter().for_each(|&destroy| func.remove(destroy));
    web.consumes.iter().for_each(|&(user, member)| consume_copy(func, user, member));
    let results = |&user: &Inst| func[user].results.first().copied();
    let borrows = web.members.iter().flat_map(|&member| func.users(member)).filter_map(results);
    let redundant: ValueList = borrows.filter(|&result| is_movable_scope(func, result)).collect();
    web.members.iter().for_each(|&member| func.set_ownership(member, Ownership::Guaranteed));

    let mut open = ValueList::new();
    for scope in redundant {
        if lifetimes.is_silo || lifetimes.needs(func, scope).is_ok_and(|needs| needs.phis.is_empty()) {
            dissolve_scope(func, scope);
        }
    }
    for source in sources {
        let inst = func.defining_inst(source).expect("a source is an instruction");
        let operand = func[inst].instruction.operands()[0];
        if func[operand].ownership == Ownership::Guaranteed {
            func.replace_inst(inst, operand);
            continue;
        }
        let is_load = func[operand].ty.is_address();
        func.set(
            inst,
            if is_load {
                Instruction::LoadBorrow { address: operand }
            } else {
                Instruction::BeginBorrow { value: operand }
            },
        );
        open.push(source);
    }
    loans.unscoped.sort_unstable();
    loans.unscoped.dedup();
    for scope in loans.unscoped {
        if func.defining_block(scope).is_some() {
            open.retain(|open| *open != scope);
            loans.extended.retain(|extended| *extended != scope);
            open.extend(unscope(func, scope));
        }
    }
    loans.extended.retain(|value| func.defining_block(*value).is_some());
    lifetimes.close(func, open.into_iter().chain(loans.extended));
}

/// Frees a borrow from a scope that cannot enclose its uses. That of an owner is replaced by one which opens right
/// behind the owner's definition, and is returned.
fn unscope(func: &mut Editor<'_>, scope: Value) -> Option<Value> {
    let inst = func.defining_inst(scope).expect("a movable scope is opened by an instruction");
    let ends: InstList = func.users(scope).iter().copied().filter(|&user| is_plain_end(func, user)).collect();
    ends.into_iter().for_each(|end| func.remove(end));
    let operand = made_from(func, scope)[0];
    if func[operand].ty.is_address() {
        func.set(inst, Instruction::LoadLent { address: operand });
        return None;
    }
    let position = after_definition(func, operand);
    let wider = (func[operand].ownership == Ownership::Owned)
        .then(|| func.build(position, |builder| builder.value(Instruction::BeginBorrow { value: operand })));
    func.replace_inst(inst, wider.unwrap_or(operand));
    wider
}
