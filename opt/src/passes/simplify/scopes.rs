//! Rules that remove borrows, accesses and counting that can make no difference.

use silo_ir::{Attributes, Enforcement, Inst, Instruction, Ownership, Use, Value};

use super::{Outcome, Simplifier};
use crate::edit::{Counting, InstList, aggregate_parts};

impl Simplifier<'_, '_, '_> {
    pub(super) fn scope(&mut self, inst: Inst) -> Outcome {
        use Instruction::*;
        let ownership = |value: Value| self.func[value].ownership;
        let is_pinned = self.func[inst].attributes.contains(Attributes::LEXICAL);
        match self.func[inst].instruction {
            CopyValue { value } | MoveValue { value } if ownership(value) == Ownership::None => {
                self.replace(inst, "removed a copy of what has no count", value)
            }
            MoveValue { value } if !is_pinned => self.replace(inst, "removed a move", value),
            DestroyValue { value } | EndLifetime { value } | EndBorrow { value }
                if ownership(value) == Ownership::None && !self.func[value].ty.is_address() =>
            {
                self.remove(inst, "removed the end of what has no count")
            }
            BeginBorrow { value } if ownership(value) == Ownership::None => self.remove_scope(inst, value),
            BeginBorrow { value } if ownership(value) == Ownership::Guaranteed && !is_pinned => {
                self.remove_scope(inst, value)
            }
            BeginAccess { address, enforcement: Enforcement::Static, .. } if self.cx.is_silo() => {
                self.remove_scope(inst, address)
            }
            BeginBorrow { .. } if is_pinned => None,
            BeginBorrow { .. } | LoadBorrow { .. } | AllocStack { .. } => self.remove_empty_scope(inst),
            DebugValue { .. } if self.cx.is_silo() => self.remove(inst, "removed a debug value"),
            FixLifetime { value } if !self.func[value].ty.is_address() && self.func.is_trivial(self.func[value].ty) => {
                self.remove(inst, "removed the pin of a trivial value")
            }
            StrongRetain { value } | RetainValue { value } => self.count_parts(inst, value, true),
            StrongRelease { value } | ReleaseValue { value } => self.count_parts(inst, value, false),
            BeginCowMutation { value } => self.uniqueness_test(inst, value),
            _ => None,
        }
    }

    fn is_end(&self, user: Inst) -> bool {
        use Instruction::{DeallocStack, EndAccess, EndBorrow};
        matches!(self.func[user].instruction, EndBorrow { .. } | EndAccess { .. } | DeallocStack { .. })
    }

    /// Lets the users of a scope use what it was opened on.
    fn remove_scope(&mut self, inst: Inst, operand: Value) -> Outcome {
        let scope = self.func.result(inst);
        let is_branch = |&user: &Inst| matches!(self.func[user].instruction, Instruction::Br { .. });
        if self.func.users(scope).iter().any(is_branch)
            && self.func.uses(scope).iter().any(|used| used.1 == Use::Reborrow)
        {
            return None;
        }
        let ends: InstList = self.func.users(scope).iter().copied().filter(|&user| self.is_end(user)).collect();
        self.rewrite(inst, "removed a needless scope", |func| {
            ends.into_iter().for_each(|end| func.remove(end));
            func.replace_inst(inst, operand);
        })
    }

    fn remove_empty_scope(&mut self, inst: Inst) -> Outcome {
        let is_empty = self.func.users(self.func.result(inst)).iter().all(|&user| self.is_end(user));
        is_empty.then(|| self.rewrite(inst, "removed an empty scope", |func| func.remove_with_users(inst)))?
    }

    /// Counts the references that a value was made of, so that the value itself may go.
    fn count_parts(&mut self, inst: Inst, value: Value, is_retain: bool) -> Outcome {
        use Instruction::*;
        let parts = match self.func.defining_instruction(value)? {
            _ if self.func.is_trivial(self.func[value].ty) => Default::default(),
            EmptyRef { .. } | ThinToThickFunction { .. } | ValueToBridgeObject { .. } => Default::default(),
            made @ (Enum { .. } | Upcast { .. } | UncheckedRefCast { .. } | InitExistentialRef { .. }) => {
                made.operands()
            }
            made => silo_ir::ValueList::from_slice(aggregate_parts(made)?),
        };
        // In Swift's dialect the instructions themselves are what is counted.
        if !self.cx.is_silo() && parts.iter().filter(|&&part| !self.func.is_trivial(self.func[part].ty)).count() > 1 {
            return None;
        }
        self.rewrite(inst, "counted the parts of a value", |func| {
            func.before(inst, |builder| {
                for part in parts {
                    if is_retain { _ = builder.acquire(part) } else { builder.discard(part) }
                }
            });
            func.remove(inst);
        })
    }

    fn uniqueness_test(&mut self, inst: Inst, value: Value) -> Outcome {
        let (answer, same) = (self.func[inst].results[0], self.func[inst].results[1]);
        let is_immortal = matches!(self.func.defining_instruction(value), Some(Instruction::EmptyRef { .. }));
        if is_immortal || self.func.users(answer).is_empty() {
            return self.rewrite(inst, "removed a uniqueness test", |func| {
                let ty = func[answer].ty;
                let never = func.before(inst, |builder| builder.integer(ty, 0));
                func.replace_inst(inst, never);
                func.replace_uses(same, value);
            });
        }
        let is_renamed = !self.func.has_ownership() && !self.func.users(same).is_empty();
        is_renamed
            .then(|| self.rewrite(inst, "used a tested reference itself", |func| func.replace_uses(same, value)))?
    }
}
