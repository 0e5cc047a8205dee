//! What each stage and dialect allows.

use super::{Checked, Verifier, require};
use crate::{
    BuiltinOp, BuiltinShape, Contains, Inst, Instruction, LoadQualifier, Ownership, Stage, StoreQualifier, Type, Value,
};

impl Verifier<'_> {
    pub(super) fn check_function_stage(self) -> Checked {
        let signature = self.func.signature();
        require!(!(self.is_instantiated() && signature.is_polymorphic()), "a generic function outlives instantiation");
        if self.module.stage == Stage::Lowered {
            require!(!self.func.has_ownership(), "a lowered module has no function in ownership SSA");
            require!(self.is_swift() || signature.yields.is_none(), "a lowered module has no coroutine");
        }
        Ok(())
    }

    pub(super) fn check_stage(self, inst: Inst) -> Checked {
        let instruction = &self.func[inst].instruction;
        if self.func.has_ownership() {
            require!(!counts_explicitly(instruction), "this form is not allowed in an `[ossa]` function");
        } else {
            require!(!needs_ownership(instruction), "this form is allowed only in an `[ossa]` function");
        }
        if self.is_swift() {
            require!(!is_silo_only(instruction), "Swift's SIL does not have this instruction");
        } else if self.module.stage == Stage::Lowered {
            require!(!matches!(instruction, Instruction::BeginApply { .. }), "a lowered module has no coroutine");
        }
        require!(!(self.is_instantiated() && is_generic_only(instruction)), "it is not allowed after instantiation");
        if let Instruction::InitExistentialValue { value, .. } = *instruction {
            self.check_payload(self.func[value].ty)?;
        }

        let mut checked = Ok(());
        instruction.for_each_type(|ty| {
            if checked.is_ok() {
                checked = self.check_type_stage(ty);
            }
        });
        checked.and(self.check_qualifier(instruction))
    }

    fn check_payload(self, ty: Type) -> Checked {
        // The header of the existential's box would be that of the payload itself.
        require!(
            ty.box_content().is_none(),
            "an existential cannot hold a box, unless that is within a tuple or a struct"
        );
        let is_object = self.is_instantiated() && self.declarations.is_object(ty);
        require!(!is_object, "after instantiation, a `{ty}` is wrapped by `init_existential_ref`");
        Ok(())
    }

    fn is_instantiated(self) -> bool {
        !self.is_swift() && self.module.stage > Stage::Raw
    }

    fn check_type_stage(self, ty: Type) -> Checked {
        require!(!ty.contains(Contains::VARIABLE), "`{ty}` has not been fully inferred");
        require!(!self.is_instantiated() || ty.is_concrete(), "the generic type `{ty}` outlives instantiation");
        Ok(())
    }

    /// Silo's dialect lets trivial values be copied and destroyed, since generic code cannot tell them apart.
    fn check_qualifier(self, instruction: &Instruction) -> Checked {
        use Instruction::*;
        let content = |value: Value| self.func[value].ty.pointee().unwrap_or(self.func[value].ty);
        let is_trivial = |value| self.declarations.is_trivial(content(value));
        match *instruction {
            Load { address, qualifier: LoadQualifier::Trivial } => {
                require!(is_trivial(address), "`{}` is not trivial", content(address));
            }
            Store { value, qualifier: StoreQualifier::Trivial, .. } => {
                require!(self.func[value].ownership == Ownership::None, "`{}` is not trivial", content(value));
            }
            Load { address: value, qualifier: LoadQualifier::Copy | LoadQualifier::Take }
            | Store { value, qualifier: StoreQualifier::Init | StoreQualifier::Assign, .. }
            | CopyValue { value }
            | DestroyValue { value } => {
                require!(!(self.is_swift() && is_trivial(value)), "`{}` is trivial", content(value));
            }
            _ => {}
        }
        Ok(())
    }
}

fn counts_explicitly(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        StrongRetain { .. }
            | StrongRelease { .. }
            | RetainValue { .. }
            | ReleaseValue { .. }
            | Load { qualifier: LoadQualifier::Unqualified, .. }
            | Store { qualifier: StoreQualifier::Unqualified, .. }
    )
}

fn needs_ownership(instruction: &Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Load { .. } | Store { .. } => !counts_explicitly(instruction),
        CopyValue { .. } | DestroyValue { .. } | UncheckedOwnershipConversion { .. } => true,
        BeginBorrow { .. } | EndBorrow { .. } | LoadBorrow { .. } | LoadLent { .. } | StoreBorrow { .. } => true,
        _ => false,
    }
}

fn is_silo_only(instruction: &Instruction) -> bool {
    instruction.declaration().documentation.first().is_some_and(|line| line.trim_start().starts_with("Silo's:"))
}

fn is_generic_only(instruction: &Instruction) -> bool {
    match instruction {
        Instruction::WitnessMethod { .. } | Instruction::OpenMethod { .. } | Instruction::DynamicCast { .. } => true,
        Instruction::Builtin { op, .. } => {
            op.shape() == BuiltinShape::TypeQuery
                || matches!(op, BuiltinOp::CaseName | BuiltinOp::CaseIndex | BuiltinOp::VisitChildren)
        }
        _ => false,
    }
}
