//! What enters and leaves blocks: the signature, branch arguments, switch cases and returns.

use rustc_hash::FxHashSet;

use super::operands::Shape;
use super::{Checked, Verifier, require};
use crate::analysis::Cfg;
use crate::{Block, Inst, Instruction, Ownership, ResultConvention, Type, Value};

impl Verifier<'_> {
    pub(super) fn check_signature(self) -> Checked {
        self.check_function_stage()?;
        let (signature, params) = (self.func.signature(), self.func.params(self.func.entry()));
        self.have_types(params, signature.arguments().map(|argument| argument.argument_type()), "parameter")?;
        let mut conventions = params.iter().zip(signature.arguments());
        conventions.try_for_each(|(&param, argument)| {
            self.has_ownership(param, argument.convention.ownership(), "a parameter")
        })
    }

    pub(super) fn check_successors(self, inst: Inst, cfg: &Cfg) -> Checked {
        use Instruction::*;
        let instruction = &self.func[inst].instruction;
        if !instruction.is_terminator() {
            return Ok(());
        }
        self.check_edges(inst, cfg)?;
        let signature = self.func.signature();
        match instruction {
            Br { .. } | CondBr { .. } => instruction.edges().try_for_each(|edge| {
                let params = self.func.params(edge.block).iter().map(|&param| self.func[param].ty);
                self.have_types(&edge.args, params, "argument")
            }),
            SwitchEnum { value, cases, default } => {
                self.check_cases(*value, cases.iter().map(|case| case.case), default.is_some())?;
                for case in cases {
                    let payload = self.declarations.payload_type(self.func[*value].ty, case.case);
                    self.forwards_to(*value, case.target, payload)?;
                }
                // The default may do without the enum if none of its cases holds anything.
                let ty = self.func[*value].ty;
                let mut unlisted = (0..).zip(self.declarations.cases(ty).unwrap_or_default());
                let is_empty = unlisted
                    .all(|(index, case)| case.payload.is_none() || cases.iter().any(|listed| listed.case == index));
                let passed = default.filter(|&block| !(is_empty && self.func.params(block).is_empty()));
                passed.iter().try_for_each(|&block| self.forwards_to(*value, block, Some(ty)))
            }
            CheckedCastBr { value, to, success, failure, .. } => {
                self.forwards_to(*value, *success, Some(*to))?;
                self.forwards_to(*value, *failure, Some(self.func[*value].ty))
            }
            TryApply { callee, substitutions, normal, error, .. } => {
                let callee = self.applied(*callee, substitutions)?;
                let is_owned = callee.direct_results().any(|result| result.convention == ResultConvention::Owned);
                self.passes_to(
                    *normal,
                    Some(callee.result()),
                    if is_owned { Ownership::Owned } else { Ownership::Unowned },
                )?;
                self.passes_to(*error, Some(callee.error.ok_or("the callee does not throw")?), Ownership::Owned)
            }
            Return { value } => self.has_type(*value, signature.result(), "the returned value"),
            Throw { value } => {
                self.has_type(*value, signature.error.ok_or("the function does not throw")?, "the error")
            }
            Yield { value, .. } => {
                let yielded = signature.yields.ok_or("the function is not a coroutine")?;
                self.has_type(*value, yielded.argument_type(), "the yielded value")?;
                self.passes_nothing(instruction)
            }
            Unwind {} => signature.yields.map(drop).ok_or_else(|| "the function is not a coroutine".into()),
            SwitchInteger { cases, .. } => {
                let mut seen = FxHashSet::default();
                require!(cases.iter().all(|&(value, _)| seen.insert(value)), "a value is listed twice");
                self.passes_nothing(instruction)
            }
            _ => self.passes_nothing(instruction),
        }
    }

    /// In ownership SSA a terminator's result has one definition, and Swift's passes need room on every edge.
    fn check_edges(self, terminator: Inst, cfg: &Cfg) -> Checked {
        let instruction = &self.func[terminator].instruction;
        let Some(block) = self.func.block_of(terminator).filter(|_| self.func.has_ownership()) else { return Ok(()) };
        let has_results = instruction.edges().next().is_none();
        for &successor in cfg.successors(block) {
            let is_shared = cfg.predecessors(successor).len() > 1;
            require!(
                !(is_shared && has_results && !self.func.params(successor).is_empty()),
                "a block that takes its result must have no other predecessor"
            );
            require!(
                !(self.is_swift() && cfg.is_critical_edge(block, successor)),
                "Swift's ownership SSA allows no edge from a block with several successors to one with several predecessors"
            );
        }
        Ok(())
    }

    fn passes_nothing(self, terminator: &Instruction) -> Checked {
        terminator.successors().into_iter().try_for_each(|block| self.passes_to(block, None, Ownership::None))
    }

    fn forwards_to(self, operand: Value, block: Block, ty: Option<Type>) -> Checked {
        let ownership = match (self.func[operand].ownership, self.func.params(block)) {
            (Ownership::None, &[param]) => self.func[param].ownership,
            (ownership, _) => ownership,
        };
        self.passes_to(block, ty, ownership)
    }

    /// A successor may do without the parameter, unless that would lose an owned value.
    fn passes_to(self, block: Block, ty: Option<Type>, ownership: Ownership) -> Checked {
        let params = self.func.params(block);
        let is_owned = |ty| ownership.for_type(ty, self.func, self.declarations) == Ownership::Owned;
        if params.is_empty() && !ty.is_some_and(is_owned) {
            return Ok(());
        }
        self.have_types(params, ty, "block parameter")?;
        self.has_ownership(params[0], ownership, "the block parameter")
    }

    pub(super) fn check_case(self, ty: Type, case: u32) -> Checked {
        self.is(ty, Shape::Enum)?;
        let count = self.declarations.case_numbers(ty).len();
        require!((case as usize) < count, "`{ty}` has no case number {case}");
        Ok(())
    }

    pub(super) fn check_cases(self, value: Value, cases: impl Iterator<Item = u32>, has_default: bool) -> Checked {
        let ty = self.func[value].ty;
        self.is(ty, Shape::Enum)?;
        let declared = self.declarations.cases(ty).unwrap_or_default();
        let mut seen = FxHashSet::default();
        for case in cases {
            self.check_case(ty, case)?;
            require!(seen.insert(case), "case `{}` is listed twice", declared[case as usize].name);
        }
        match (0..).zip(declared).find(|(index, _)| !has_default && !seen.contains(index)) {
            Some((_, missing)) => Err(format!("case `{}` is not handled", missing.name)),
            None => Ok(()),
        }
    }
}
