//! The users of each value, and the order of instructions within a block.

use super::Order;
use super::groups::Groups;
use crate::{Function, Inst, Role, Use, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct User {
    pub inst: Inst,
    /// Counted as by [`Instruction::for_each_operand`](crate::Instruction::for_each_operand).
    pub operand: u32,
    pub role: Role,
    pub usage: Use,
}

/// A snapshot: it lists instructions that have since been removed, and none that has been added.
#[derive(Clone, Debug)]
pub struct Uses {
    users: Groups<Value, User>,
    pub order: Order,
}

impl Uses {
    pub fn new(func: &Function) -> Self {
        let mut pairs = Vec::with_capacity(func.value_capacity() * 2);
        for inst in func.all_insts() {
            for (operand, used) in (0..).zip(func[inst].instruction.operand_uses(func)) {
                pairs.push((used.value, User { inst, operand, role: used.role, usage: used.usage }));
            }
        }
        Self { users: Groups::new(func.value_capacity(), &pairs), order: Order::new(func) }
    }

    /// In the order that they stand in the function. An instruction appears once for each time it names the value.
    pub fn of(&self, value: Value) -> &[User] {
        &self.users[value]
    }

    pub fn is_unused(&self, value: Value) -> bool {
        self.users[value].is_empty()
    }

    pub fn single_user(&self, value: Value) -> Option<User> {
        if let [only] = self.users[value] { Some(only) } else { None }
    }

    /// The users that consume an owned value or close a borrow scope.
    pub fn lifetime_ends(&self, value: Value) -> impl Iterator<Item = User> {
        self.users[value].iter().copied().filter(|user| user.usage.ends_lifetime())
    }
}
