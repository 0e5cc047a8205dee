//! Rules that decide a checked cast from one address to another, as Swift's own SIL has them.

use silo_ir::{BuiltinOp, CastConsumption, Effects, Inst, Instruction, Type, Value};

use super::branches::cut_after;
use super::{Outcome, Simplifier};
use crate::analysis::{Access, Base, Place, for_each_access};

/// How far back the store to a cast's source is looked for.
const SEARCH_LIMIT: usize = 16;

#[derive(Clone, Copy)]
enum Verdict {
    Same,
    /// The source holds a box whose payload, at this address, has the target type.
    Boxed(Value),
    Fails,
}

impl Simplifier<'_, '_, '_> {
    pub(super) fn address_cast(&mut self, inst: Inst) -> Outcome {
        use Instruction::*;
        let (source, destination, consumption, arms) = match self.func[inst].instruction {
            UnconditionalCheckedCastAddr { source, destination } => {
                (source, destination, CastConsumption::TakeAlways, None)
            }
            CheckedCastAddrBr { consumption, source, destination, success, failure } => {
                (source, destination, consumption, Some((success, failure)))
            }
            _ => return None,
        };
        let verdict = self.verdict(inst, source, self.func[destination].ty.pointee()?)?;
        let takes = consumption != CastConsumption::CopyOnSuccess;
        self.reshape(inst, "decided a cast between addresses", |func| {
            func.before(inst, |builder| {
                let destroys = match verdict {
                    Verdict::Same => {
                        builder.push(CopyAddr { source, destination, take: takes, init: true });
                        false
                    }
                    Verdict::Boxed(payload) => {
                        builder.push(CopyAddr { source: payload, destination, take: false, init: true });
                        takes
                    }
                    Verdict::Fails => arms.is_some() && consumption == CastConsumption::TakeAlways,
                };
                if destroys {
                    builder.push(DestroyAddr { address: source });
                }
            });
            match (arms, verdict) {
                (Some((_, failure)), Verdict::Fails) => func.set_jump(inst, failure, []),
                (Some((success, _)), _) => func.set_jump(inst, success, []),
                (None, Verdict::Fails) => {
                    func.before(inst, |builder| {
                        builder.push(Instruction::operation(BuiltinOp::Trap, &[], Type::unit()))
                    });
                    cut_after(func, inst);
                    func.remove(inst);
                }
                (None, _) => func.remove(inst),
            }
        })
    }

    fn verdict(&self, cast: Inst, source: Value, to: Type) -> Option<Verdict> {
        let (declarations, from) = (self.func.declarations, self.func[source].ty.pointee()?);
        let is_class = |ty: Type| ty.is_concrete() && declarations.class(ty).is_some();
        if from == to {
            Some(Verdict::Same)
        } else if is_class(from) && is_class(to) {
            (!declarations.is_subtype(from, to) && !declarations.is_subtype(to, from)).then_some(Verdict::Fails)
        } else {
            self.boxed_payload(cast, source, to).map(Verdict::Boxed)
        }
    }

    /// The payload of a box that was made, and stored in a stack slot, just before. In ownership SSA the store has
    /// consumed the box, and with it the address.
    fn boxed_payload(&self, cast: Inst, slot: Value, to: Type) -> Option<Value> {
        let func = &*self.func;
        let earlier =
            || std::iter::successors(func.previous_inst(cast), |&inst| func.previous_inst(inst)).take(SEARCH_LIMIT);
        let may_write = |&inst: &Inst| {
            let mut writes = func[inst].instruction.effects().intersects(Effects::CALLS | Effects::RELEASES);
            for_each_access(func, inst, |_, access| writes |= access.contains(Access::WRITE));
            writes
        };
        let Instruction::Store { value: boxed, address, .. } = func[earlier().find(may_write)?].instruction else {
            return None;
        };
        let is_known = address == slot
            && !func.has_ownership()
            && matches!(Place::of(func, slot).base, Base::Local(_))
            && matches!(func.defining_instruction(boxed), Some(&Instruction::AllocExistentialBox { payload, .. }) if payload == to);
        let is_projection = |&inst: &Inst| matches!(func[inst].instruction, Instruction::ProjectExistentialBox { value, .. } if value == boxed);
        earlier().find(is_projection).filter(|_| is_known).map(|projection| func.result(projection))
    }
}
