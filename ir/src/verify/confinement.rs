//! Values that only certain instructions may make or use, because lowering rewrites those together.

use cranelift_entity::EntitySet;

use super::{Checked, Fault, Verifier, require};
use crate::analysis::Cfg;
use crate::{Attributes, BuiltinType, Inst, Instruction, TypeKind, Value};

impl Verifier<'_> {
    pub(super) fn check_confinement(self, inst: Inst) -> Checked {
        use Instruction::*;
        let instruction = &self.func[inst].instruction;
        for value in instruction.operands() {
            let (ty, maker) = (self.func[value].ty, self.func.defining_instruction(value));
            if ty.as_function().is_some_and(|function| function.yields.is_some()) {
                require!(matches!(instruction, BeginApply { .. }), "only `begin_apply` may use a coroutine");
                require!(
                    matches!(
                        maker,
                        Some(FunctionRef { .. } | ClassMethod { .. } | WitnessMethod { .. } | OpenMethod { .. })
                    ),
                    "a coroutine must be named, or looked up as a method"
                );
            }
            if *ty.kind() == TypeKind::Builtin(BuiltinType::Token) {
                require!(matches!(instruction, EndApply { .. } | AbortApply { .. }), "a token may only be resumed");
                require!(matches!(maker, Some(BeginApply { .. })), "a token must be the result of a `begin_apply`");
            }
        }
        match *instruction {
            DeallocStackRef { value } => self.ends(value, "an allocation with `[stack]`", |maker| {
                self.func[maker].attributes.contains(Attributes::STACK)
            }),
            DeallocStack { address } => self.ends(address, "an `alloc_stack`", |maker| {
                matches!(self.func[maker].instruction, AllocStack { .. } | PartialApply { on_stack: true, .. })
            }),
            EndAccess { access } => self
                .ends(access, "a `begin_access`", |maker| matches!(self.func[maker].instruction, BeginAccess { .. })),
            _ => Ok(()),
        }
    }

    /// A `yield` that another leads to.
    pub(super) fn find_second_yield(self, cfg: &Cfg) -> Option<Fault> {
        let func = self.func;
        func.signature().yields?;
        let yield_of =
            |block| func.last_inst(block).filter(|&it| matches!(func[it].instruction, Instruction::Yield { .. }));
        let mut pending: Vec<_> = func.block_order.iter().copied().filter(|&block| yield_of(block).is_some()).collect();
        let mut resumed = EntitySet::with_capacity(func.block_capacity());
        while let Some(block) = pending.pop() {
            pending.extend(cfg.successors(block).iter().filter(|&&next| resumed.insert(next)));
        }
        Some(self.fault_at(resumed.iter().find_map(yield_of)?, "the coroutine may yield twice"))
    }

    fn ends(self, value: Value, opener: &str, is_opener: impl Fn(Inst) -> bool) -> Checked {
        let is_undef = self.func.defining_block(value).is_none();
        require!(
            is_undef || self.func.defining_inst(value).is_some_and(is_opener),
            "its operand must be the result of {opener}"
        );
        Ok(())
    }
}
