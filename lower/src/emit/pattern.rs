//! Matches one value against one pattern.
//!
//! A temporary is taken apart, so that its variables own their values and the rest of it dies at once. The parts of a
//! borrowed value are borrowed too.

use silo_ir::{Block, BuiltinOp, CaseTarget, Instruction, Ownership, StoreQualifier, Type, Value, sym};

use super::cleanup::{Exit, Managed};
use super::emitter::Emitter;
use super::flags::Late;
use super::local::LateName;
use crate::typed::{Accessor, Pattern, PatternKind};

impl<'a> Emitter<'a> {
    /// Goes on with the pattern's variables declared, or else leaves. Without an exit, it always matches.
    pub fn match_pattern(&mut self, pattern: &'a Pattern, value: Managed, otherwise: Option<Exit>) {
        let value = self.retype(value, pattern.ty);
        match (&pattern.kind, otherwise) {
            (PatternKind::Local(local), _) => self.declare(*local, value),
            (PatternKind::Global(id), _) => {
                let value = self.hold(value, self.context.program.storage(*id).strength);
                let address = self.global_address(*id);
                self.store(value, address, StoreQualifier::Init);
            }
            (PatternKind::Tuple(patterns), _) => {
                // What has no name dies first, and the last of it before the others.
                let mut parts: Vec<_> = patterns.iter().zip(self.destructure(value)).enumerate().collect();
                parts.sort_by_key(|&(position, (pattern, _))| match pattern.kind {
                    PatternKind::Wildcard => usize::MAX - position,
                    PatternKind::Local(local) => usize::from(self.local(local).name == sym!("_")),
                    _ => 0,
                });
                for (_, (pattern, element)) in parts {
                    self.match_pattern(pattern, element, otherwise);
                }
            }
            (PatternKind::Case { case, payload }, _) => {
                let value = self.forward(value);
                let (targets, default) = self.switch_enum(value, [*case]);
                if let Some(default) = default {
                    self.aside(default, |emitter| {
                        emitter.passed_to(default);
                        emitter.mismatch(otherwise);
                    });
                }
                self.enter(targets[0]);
                self.match_payload(payload.as_deref(), targets[0], otherwise);
            }
            (PatternKind::Cast(inner), _) => {
                let target = self.ty(inner.ty);
                let value = self.cast_or(value, target, |emitter, _| emitter.mismatch(otherwise));
                self.match_pattern(inner, value, otherwise);
            }
            (PatternKind::Convert(inner), _) => {
                let value = self.convert(value, inner.ty);
                self.match_pattern(inner, value, otherwise);
            }
            (PatternKind::Bool(expected), Some(otherwise)) => {
                self.match_scalar(value.value, (*expected).into(), otherwise)
            }
            (PatternKind::Integer(expected), Some(otherwise)) => self.match_scalar(value.value, *expected, otherwise),
            (PatternKind::Test { subject, test }, Some(otherwise)) => self.scoped(|emitter| {
                emitter.declare(*subject, value.value.into());
                emitter.whole_test(test, otherwise);
            }),
            _ => self.discard(value),
        }
    }

    fn mismatch(&mut self, otherwise: Option<Exit>) {
        match otherwise {
            Some(exit) => self.leave(exit, &[]),
            None => self.unreachable(),
        }
    }

    fn match_scalar(&mut self, value: Value, expected: i64, otherwise: Exit) {
        let is_equal = self.compare(BuiltinOp::Eq, value, expected);
        self.continue_if(is_equal, otherwise);
    }

    /// Gives a block for each of these distinct cases, which is passed any payload, and one for the others if there
    /// are any, which is passed the enum.
    pub fn switch_enum(&mut self, value: Value, cases: impl IntoIterator<Item = u32>) -> (Vec<Block>, Option<Block>) {
        let (ty, ownership) = (self.type_of(value), self.func[value].ownership);
        let mut targets = Vec::new();
        for case in cases {
            let payload = self.ask(|declarations| declarations.payload_type(ty, case));
            targets.push(CaseTarget { case, target: self.block_taking(payload, ownership) });
        }
        let count = self.ask(|declarations| declarations.case_numbers(ty).len());
        let default = (targets.len() < count).then(|| self.block_taking(Some(ty), ownership));
        let blocks = targets.iter().map(|case| case.target).collect();
        self.terminate(Instruction::SwitchEnum { value, cases: targets, default });
        (blocks, default)
    }

    fn block_taking(&mut self, ty: Option<Type>, ownership: Ownership) -> Block {
        let block = self.add_block();
        ty.map(|ty| self.add_param(block, ty, ownership));
        block
    }

    /// Matches the payload that a block of a `switch_enum` is passed.
    pub fn match_payload(&mut self, pattern: Option<&'a Pattern>, block: Block, otherwise: Option<Exit>) {
        let Some(payload) = self.passed_to(block) else { return };
        match pattern {
            None => self.discard(payload),
            Some(pattern) if self.type_of(payload.value).box_content().is_some() => {
                let content = self.unbox(payload);
                self.match_pattern(pattern, content, otherwise);
            }
            Some(pattern) => self.match_pattern(pattern, payload, otherwise),
        }
    }

    pub fn declare_without_value(&mut self, pattern: &'a Pattern) {
        pattern.for_each_part(&mut |part| match part.kind {
            PatternKind::Local(local) if self.local_accessor(local, Accessor::Get).is_none() => {
                self.declare_late(local, None);
            }
            PatternKind::Global(id) => {
                let root = self.global_address(id);
                let parts = self.parts(root, None, false);
                self.variables.late.insert(LateName::Global(id), Late { root, parts });
            }
            _ => {}
        });
    }
}
