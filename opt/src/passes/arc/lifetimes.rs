//! Where a value is needed, and where its life may end: what the passes over ownership SSA share.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use silo_ir::analysis::{
    Cfg, Dominators, LiveRange, Order, User, for_each_dependent, lending_operands, lets_escape, yielded_with,
};
use silo_ir::{
    Attributes, Block, Definition, Inst, Instruction, LoadQualifier, Ownership, Position, Role, Use, Value, ValueList,
};
use smallvec::{SmallVec, smallvec};

use crate::analysis::Summaries;
use crate::edit::InstList;
use crate::{Context, Editor};

/// Holds across every edit that leaves the control flow as it is.
pub struct Lifetimes<'a> {
    pub cfg: Rc<Cfg>,
    pub order: Order,
    pub summaries: &'a Summaries,
    pub is_silo: bool,
    dominators: OnceCell<Rc<Dominators>>,
}

/// One use of a value, or of something that is valid only while that is.
#[derive(Clone, Copy)]
pub struct Need {
    pub inst: Inst,
    pub operand: Value,
    pub usage: Use,
    /// The last block parameter on the way from the value to the operand, or else the value. It dominates the use.
    pub via: Value,
}

#[derive(Default)]
pub struct Needs {
    pub uses: SmallVec<[Need; 8]>,
    /// The block parameters that branches pass dependent values to.
    pub phis: ValueList,
    /// The dependent borrow scopes, whose ends may be moved.
    pub scopes: ValueList,
    /// Whether the value may also be needed through a pointer.
    pub escapes: bool,
}

/// A branch carries a borrow along with its lender, or carries on a borrow scope. Such lifetimes are left alone.
pub struct Entangled;

impl fmt::Display for Entangled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a borrow of it goes on in a block parameter")
    }
}

pub type Positions = SmallVec<[Position; 4]>;

impl<'a> Lifetimes<'a> {
    pub fn new(func: &mut Editor<'_>, cx: &Context<'a>) -> Self {
        Self::with(func, cx.summaries, cx.is_silo())
    }

    pub fn with(func: &mut Editor<'_>, summaries: &'a Summaries, is_silo: bool) -> Self {
        func.split_critical_edges();
        let (cfg, order) = (func.cfg(), Order::new(func));
        Self { cfg, order, summaries, is_silo, dominators: OnceCell::new() }
    }

    pub fn dominators(&self, func: &Editor<'_>) -> &Dominators {
        self.dominators.get_or_init(|| func.dominators())
    }

    /// The owned values of the reachable blocks, each after those that dominate it.
    pub fn owned_values(&self, func: &Editor<'_>) -> Vec<Value> {
        let defined_in =
            |&block: &Block| func.params(block).iter().chain(func.insts(block).flat_map(|inst| &func[inst].results));
        let values = self.cfg.reverse_postorder().iter().flat_map(defined_in).copied();
        values.filter(|&value| func[value].ownership == Ownership::Owned).collect()
    }

    /// Whether a value is defined before each of these block parameters, on every path.
    pub fn dominates_phis(&self, func: &Editor<'_>, value: Value, phis: &[Value]) -> bool {
        let homes = |phi: Value| func.defining_block(value).zip(func.defining_block(phi));
        phis.iter()
            .all(|&phi| homes(phi).is_some_and(|(home, join)| self.dominators(func).strictly_dominates(home, join)))
    }

    /// Everything that needs a value alive, its own ends included.
    pub fn needs(&self, func: &Editor<'_>, value: Value) -> Result<Needs, Entangled> {
        let needs = self.needs_through(func, value, |_| false)?;
        let is_passed_on = |need: &Need| need.operand == value && need.usage == Use::ForwardOwned;
        let carries_borrow = |branch: Inst| {
            needs.uses.iter().any(|need| need.inst == branch && need.usage == Use::Derive && need.operand != value)
        };
        let moves_with_borrow =
            !needs.phis.is_empty() && needs.uses.iter().any(|need| is_passed_on(need) && carries_borrow(need.inst));
        if moves_with_borrow || !self.dominates_phis(func, value, &needs.phis) { Err(Entangled) } else { Ok(needs) }
    }

    /// As [`Self::needs`], if the owned values that `is_borrowed` picks were borrowed from what they are made of.
    pub fn needs_through(
        &self,
        func: &Editor<'_>,
        value: Value,
        is_borrowed: impl Fn(Value) -> bool,
    ) -> Result<Needs, Entangled> {
        let mut needs = Needs::default();
        let mut seen = FxHashSet::default();
        let mut pending: SmallVec<[(Value, Value); 8]> = smallvec![(value, value)];
        while let Some((operand, via)) = pending.pop() {
            if func[operand].ownership == Ownership::Owned && lends_to_sibling(func, operand) {
                return Err(Entangled);
            }
            let mut next: ValueList = yielded_with(func, operand).into_iter().collect();
            for user in users_of(func, operand) {
                let User { inst, usage, .. } = user;
                let instruction = &func[inst].instruction;
                needs.uses.push(Need { inst, operand, usage, via });
                needs.escapes |= lets_escape(func, operand, user) && self.escape_pins(func, instruction);
                match (usage, user.role) {
                    (Use::Reborrow, _) => return Err(Entangled),
                    (Use::Derive | Use::ForwardOwned, Role::Branches) => {
                        let is_lent = |&phi: &Value| usage == Use::Derive || is_borrowed(phi);
                        for phi in func.phis_receiving(inst, operand).filter(is_lent) {
                            if phi != value && seen.insert(phi) {
                                needs.phis.push(phi);
                                pending.push((phi, phi));
                            }
                        }
                    }
                    _ => {
                        let is_dependent = operand != value && !is_borrowed(operand);
                        for_each_dependent(func, operand, user, is_dependent, &mut |result| next.push(result));
                        let made = func.forwarded_values(inst).into_iter().chain(func[inst].results.iter().copied());
                        next.extend(made.filter(|&result| is_borrowed(result)));
                    }
                }
            }
            for result in next.into_iter().filter(|&result| result != value && seen.insert(result)) {
                needs.scopes.extend(is_movable_scope(func, result).then_some(result));
                pending.push((result, via));
            }
        }
        Ok(needs)
    }

    /// Silo's library says with `fix_lifetime` how long it needs the bits of a string and the pointers into a buffer.
    fn escape_pins(&self, func: &Editor<'_>, instruction: &Instruction) -> bool {
        match *instruction {
            Instruction::BridgeObjectToWord { .. } => !self.is_silo,
            Instruction::AddressToPointer { value, .. } => {
                !self.is_silo || !matches!(func.defining_instruction(value), Some(Instruction::RefTailAddr { .. }))
            }
            _ => true,
        }
    }

    /// Whether the program may tell when an owned value's life ends.
    pub fn is_observable(&self, func: &Editor<'_>, value: Value) -> bool {
        self.is_silo && self.summaries.release_is_observable(func[value].ty) || is_lexical(func, value)
    }

    /// Whether an owned value must stay alive up to its destroys, rather than just to its last use.
    pub fn is_pinned(&self, func: &Editor<'_>, value: Value, needs: &Needs) -> bool {
        needs.escapes
            || self.is_observable(func, value)
            || needs.uses.iter().any(|need| need.usage == Use::Borrow && has_lexical_mark(func, need.inst))
    }

    pub fn range<'f>(
        &'f self,
        func: &'f Editor<'_>,
        value: Value,
        users: impl IntoIterator<Item = Inst>,
    ) -> LiveRange<'f> {
        let mut range = LiveRange::new(func, &self.cfg, &self.order, value);
        range.extend(users);
        range
    }

    /// The terminators of the blocks that an owned value enters and never leaves, on its way to a trap or an exit.
    pub fn abandoned_in(&self, func: &Editor<'_>, value: Value) -> InstList {
        let ends: InstList = func.uses(value).iter().filter(|used| used.1.ends_lifetime()).map(|used| used.0).collect();
        let mut boundary = self.range(func, value, func.users(value).iter().copied()).boundary();
        boundary.last_users.retain(|user| !ends.contains(user));
        let mut pending: Vec<Block> = boundary.positions(func).into_iter().map(|at| block_at(func, at)).collect();
        let home = func.defining_block(value).expect("an owned value is defined in a block");
        let (mut seen, mut terminators) = (FxHashSet::default(), InstList::new());
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                terminators.extend(func.last_inst(block));
                let successors = self.cfg.successors(block).iter();
                pending.extend(successors.filter(|&&next| self.dominators(func).strictly_dominates(home, next)));
            }
        }
        terminators
    }

    /// The first points outside a range, on the paths where its last user does not itself end the lifetime. There
    /// are none if such a user is a jump, behind which nothing can stand.
    pub fn open_ends(
        &self,
        func: &Editor<'_>,
        range: &LiveRange<'_>,
        ends: impl Fn(Inst) -> bool,
    ) -> Option<Positions> {
        let mut boundary = range.boundary();
        boundary
            .last_users
            .retain(|user| !ends(*user) && !matches!(func[*user].instruction, Instruction::Unreachable {}));
        let is_stuck = |&user: &Inst| {
            let instruction = &func[user].instruction;
            instruction.is_terminator()
                && (instruction.successors().is_empty() || matches!(instruction, Instruction::Br { .. }))
        };
        (!boundary.last_users.iter().any(is_stuck)).then(|| boundary.positions(func))
    }

    /// Moves the `end_borrow`s of scopes, and the destroys of owned values, to just behind their last uses.
    pub fn close(&self, func: &mut Editor<'_>, values: impl IntoIterator<Item = Value>) {
        let mut values: ValueList = values.into_iter().collect();
        // What is defined later may depend on what is defined earlier, so it has to be closed first.
        values.sort_by_cached_key(|&value| {
            let rank = func.defining_block(value).and_then(|block| self.cfg.rank(block));
            std::cmp::Reverse((rank, func.defining_inst(value).map(|inst| self.order.key(func, inst)), value))
        });
        values.dedup();
        for value in values {
            let old_ends: InstList =
                func.users(value).iter().copied().filter(|&user| is_plain_end(func, user)).collect();
            old_ends.into_iter().for_each(|end| func.remove(end));
            let Ok(needs) = self.needs_through(func, value, |_| false) else {
                unreachable!("a pass closes only lifetimes that it has looked through")
            };
            let consumes = |inst| needs.uses.iter().any(|need| need.inst == inst && need.ends(value));
            let mut range = self.range(func, value, needs.uses.iter().map(|need| need.inst));
            range.extend(needs.phis.iter().filter_map(|&phi| func.first_inst(func.defining_block(phi)?)));
            let mut boundary = range.boundary();
            boundary.last_users.retain(|user| !consumes(*user));
            // An instruction that is no real use only stands for the start of its block.
            let is_stand_in = |user: &Inst| !needs.has_user(*user);
            let mut positions: Positions =
                boundary.last_users.iter().copied().filter(is_stand_in).map(Position::Before).collect();
            boundary.last_users.retain(|user| !is_stand_in(user));
            positions.extend(boundary.positions(func));
            positions.into_iter().for_each(|position| end_at(func, value, position));
        }
    }
}

impl Need {
    pub fn ends(&self, value: Value) -> bool {
        self.operand == value && self.usage.ends_lifetime()
    }
}

impl Needs {
    pub fn has_user(&self, inst: Inst) -> bool {
        self.uses.iter().any(|need| need.inst == inst)
    }

    /// Whether a use only closes one of the movable scopes.
    pub fn is_scope_end(&self, func: &Editor<'_>, need: &Need) -> bool {
        need.usage == Use::EndBorrow && is_movable_scope(func, need.operand)
    }
}

/// Whether a function has any instruction of some kind, which spares a pass its analyses where it has no work.
pub fn has_any(func: &Editor<'_>, is_wanted: impl Fn(&Instruction) -> bool) -> bool {
    func.all_insts().any(|inst| is_wanted(&func[inst].instruction))
}

pub fn is_copy(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::CopyValue { .. } | Instruction::Load { qualifier: LoadQualifier::Copy, .. })
}

/// Each use of a value that needs it alive.
fn users_of(func: &Editor<'_>, value: Value) -> SmallVec<[User; 4]> {
    let mut users = InstList::from_slice(func.users(value));
    users.sort_unstable();
    users.dedup();
    let mut found = SmallVec::new();
    for inst in users {
        for (operand, used) in (0..).zip(func[inst].instruction.operand_uses(func)) {
            if used.value == value && used.usage != Use::Name {
                found.push(User { inst, operand, role: used.role, usage: used.usage });
            }
        }
    }
    found
}

/// Whether an owned block parameter may be what keeps a guaranteed one beside it valid.
fn lends_to_sibling(func: &Editor<'_>, value: Value) -> bool {
    let Definition::Param(block) = func[value].definition else { return false };
    let is_guaranteed = |param: &Value| func[*param].ownership == Ownership::Guaranteed;
    if !func.params(block).iter().any(is_guaranteed) || !func.has_phis(block) {
        return false;
    }
    let mut pending: ValueList = func.params(block).iter().copied().filter(is_guaranteed).collect();
    let (mut seen, mut branches, mut owners) = (FxHashSet::default(), InstList::new(), ValueList::new());
    while let Some(value) = pending.pop() {
        if func[value].is_reborrow {
            return true;
        } else if func[value].ownership == Ownership::Owned {
            owners.push(value);
        } else if seen.insert(value) {
            branches.extend(func.phi_inputs(value).into_iter().flatten().map(|input| input.0));
            pending.extend(made_from(func, value));
        }
    }
    owners.iter().any(|&owner| func.users(owner).iter().any(|user| branches.contains(user)))
}

/// The values that a guaranteed value or an address is directly taken from.
pub fn made_from(func: &Editor<'_>, value: Value) -> ValueList {
    match func.defining_inst(value).or_else(|| func.defining_terminator(value)) {
        Some(inst) => lending_operands(func, inst),
        None => func.phi_inputs(value).into_iter().flatten().map(|input| input.1).collect(),
    }
}

/// Ends the life of an owned value or a scope. Nothing has to be destroyed just before a trap.
fn end_at(func: &mut Editor<'_>, value: Value, position: Position) {
    if func[value].ownership != Ownership::Owned {
        func.build(position, |builder| builder.push(Instruction::EndBorrow { value }));
    } else if !is_doomed(func, position) {
        func.build(position, |builder| builder.destroy(value));
    }
}

pub fn after_definition(func: &Editor<'_>, value: Value) -> Position {
    match func.defining_inst(value) {
        Some(definition) => func.after(definition),
        None => func.start_of(func.defining_block(value).expect("the value is defined in a block")),
    }
}

pub fn is_doomed(func: &Editor<'_>, position: Position) -> bool {
    let last = func.last_inst(block_at(func, position));
    last.is_some_and(|last| matches!(func[last].instruction, Instruction::Unreachable {}))
}

pub fn block_at(func: &Editor<'_>, position: Position) -> Block {
    match position {
        Position::Before(inst) => func.parent(inst),
        Position::End(block) => block,
    }
}

/// The returns and throws of a function.
pub fn exits(func: &Editor<'_>) -> InstList {
    let leaves =
        |&inst: &Inst| matches!(func[inst].instruction, Instruction::Return { .. } | Instruction::Throw { .. });
    func.block_order.iter().filter_map(|&block| func.last_inst(block)).filter(leaves).collect()
}

pub fn is_destroy(func: &Editor<'_>, inst: Inst) -> bool {
    matches!(func[inst].instruction, Instruction::DestroyValue { .. })
}

pub fn is_plain_end(func: &Editor<'_>, inst: Inst) -> bool {
    matches!(func[inst].instruction, Instruction::DestroyValue { .. } | Instruction::EndBorrow { .. })
}

pub fn has_lexical_mark(func: &Editor<'_>, inst: Inst) -> bool {
    func[inst].attributes.intersects(Attributes::LEXICAL | Attributes::POINTER_ESCAPE)
}

/// Whether a value's lifetime is to stay as it is written.
pub fn is_lexical(func: &Editor<'_>, value: Value) -> bool {
    func.defining_inst(value).is_some_and(|inst| has_lexical_mark(func, inst)) || is_stack_closure(func, value)
}

/// Such a closure borrows its captures until it is destroyed, on behalf of all its copies.
pub fn is_stack_closure(func: &Editor<'_>, value: Value) -> bool {
    matches!(func.defining_instruction(value), Some(Instruction::PartialApply { on_stack: true, .. }))
}

pub fn is_movable_scope(func: &Editor<'_>, value: Value) -> bool {
    let definition = func.defining_instruction(value);
    matches!(definition, Some(Instruction::BeginBorrow { .. } | Instruction::LoadBorrow { .. }))
        && func[value].ownership == Ownership::Guaranteed
        && !is_lexical(func, value)
}

/// Removes a `begin_borrow` with its ends, and gives its operand to its users.
pub fn dissolve_scope(func: &mut Editor<'_>, scope: Value) {
    let begin = func.defining_inst(scope).expect("a scope is opened by an instruction");
    let ends: InstList = func.users(scope).iter().copied().filter(|&user| is_plain_end(func, user)).collect();
    ends.into_iter().for_each(|end| func.remove(end));
    func.replace_inst(begin, func[begin].instruction.operands()[0]);
}

/// Makes one of an instruction's uses of `value` that end its life consume a copy instead.
pub fn consume_copy(func: &mut Editor<'_>, inst: Inst, value: Value) {
    let operands = func[inst].instruction.operand_uses(func);
    let index = operands.iter().position(|operand| operand.value == value && operand.usage.ends_lifetime());
    let copy = func.before(inst, |builder| builder.copy(value));
    let mut position = 0..;
    func.update(inst, |instruction| {
        instruction.for_each_operand_mut(|operand| *operand = if position.next() == index { copy } else { *operand });
    });
}
