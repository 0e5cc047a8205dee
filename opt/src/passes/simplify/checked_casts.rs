//! Rules that decide a type test from the hierarchy, the allocation, the types that the program has, or an
//! earlier test.

use silo_ir::{Block, Contains, Inst, Instruction, Type, Value};

use super::casts::reference_conversion;
use super::{Outcome, Simplifier};
use crate::Editor;
use crate::analysis::{DynamicType, cast_operand, dynamic_type, underlying};

/// How many blocks back an earlier test is looked for.
const SEARCH_LIMIT: usize = 24;
/// In a program with more types than this, they are not all tried against a protocol at each test.
const MOST_TABLES: usize = 256;

impl Simplifier<'_, '_, '_> {
    pub(super) fn checked_cast(&mut self, inst: Inst) -> Outcome {
        use Instruction::*;
        match self.func[inst].instruction {
            IsType { value, target } => {
                let value = -i64::from(self.decide(inst, value, target, false)?);
                self.set(inst, "decided a type test", IntegerLiteral { ty: self.result_type(inst), value })
            }
            UnconditionalCheckedCast { value, to } if self.decide(inst, value, to, false)? => {
                let unchecked = reference_conversion(self.func, value, to, self.cx.is_silo())?;
                self.set(inst, "removed the check of a cast", unchecked)
            }
            CheckedCastBr { value, to, exact, success, failure } => {
                let (target, conversion) = match self.decide(inst, value, to, exact)? {
                    true => (success, Some(reference_conversion(self.func, value, to, self.cx.is_silo())?)),
                    false => (failure, None),
                };
                self.reshape(inst, "decided a checked cast", |func| {
                    let passed = conversion.map_or(value, |cast| func.before(inst, |builder| builder.value(cast)));
                    func.set_jump(inst, target, func.params(target).first().map(|_| passed));
                })
            }
            ValueMetatype { ty, value } if self.func[value].ty.instance().is_none() => {
                let DynamicType::Exact(exact) = dynamic_type(self.func, value) else { return None };
                self.known_metatype(inst, exact.metatype(), ty)
            }
            AllocRefDynamic { metatype, ty } if self.func[inst].attributes.is_empty() => {
                let DynamicType::Exact(exact) = dynamic_type(self.func, metatype) else { return None };
                let class =
                    exact.instance().filter(|&class| self.func.declarations.ancestry(class).any(|base| base == ty))?;
                self.rebuild(inst, "allocated a known class", |builder| {
                    let value = builder.value(AllocRef { ty: class, tail_count: None });
                    builder.value(Upcast { value, to: ty })
                })
            }
            _ => None,
        }
    }

    fn known_metatype(&mut self, inst: Inst, exact: Type, to: Type) -> Outcome {
        let is_existential = to.instance()?.as_existential().is_some();
        (self.cx.is_silo() && exact.is_concrete()).then_some(())?;
        self.rebuild(inst, "named a known dynamic type", |builder| {
            let value = builder.value(Instruction::Metatype { ty: exact });
            builder.value(if is_existential {
                Instruction::InitExistentialMetatype { value, to }
            } else {
                Instruction::Upcast { value, to }
            })
        })
    }

    /// Whether a value passes the test for `target` that `test` makes, if that is certain.
    fn decide(&self, test: Inst, value: Value, target: Type, exact: bool) -> Option<bool> {
        let by_earlier_test = |(tested, passed): (Type, bool)| match passed {
            true => self.decide_by_type(DynamicType::Within(tested), target, exact),
            false => self.func.declarations.is_subtype(target, tested).then_some(false),
        };
        let by_definition = self.decide_by_type(dynamic_type(self.func, value), target, exact);
        by_definition.or_else(|| self.earlier_tests(test, value).find_map(by_earlier_test))
    }

    /// The types for which a value has been tested on the only way to `test`, with the outcomes.
    fn earlier_tests(&self, test: Inst, value: Value) -> impl Iterator<Item = (Type, bool)> {
        let (func, object) = (&*self.func, identity(self.func, value));
        let way_in =
            move |block: Block| if let &[branch] = func.incoming(block) { Some((branch, block)) } else { None };
        let edges = std::iter::successors(way_in(func.parent(test)), move |&(branch, _)| way_in(func.parent(branch)));
        edges.take(SEARCH_LIMIT).filter_map(move |(branch, arm)| {
            let (tested, to, success) = match func[branch].instruction {
                Instruction::CheckedCastBr { value, to, exact: false, success, .. } => (value, to, success),
                Instruction::CondBr { condition, ref on_true, .. } => match *func.defining_instruction(condition)? {
                    Instruction::IsType { value, target } => (value, target, on_true.block),
                    _ => return None,
                },
                _ => return None,
            };
            (identity(func, tested) == object).then_some((to, arm == success))
        })
    }

    fn decide_by_type(&self, dynamic: DynamicType, target: Type, exact: bool) -> Option<bool> {
        let declarations = self.func.declarations;
        let bound = dynamic.bound();
        let passes = |ty: Type| if exact { ty == target } else { declarations.is_subtype(ty, target) };
        let is_class = |ty: Type| declarations.class(ty.instance().unwrap_or(ty)).is_some();
        // Another module may add a conformance, and a generic type may turn out to be any.
        let knows_all = !bound.contains(Contains::all())
            && target.is_concrete()
            && (self.cx.is_silo() && self.cx.is_closed || is_class(bound) && is_class(target));
        match dynamic {
            DynamicType::Exact(ty) if passes(ty) => Some(true),
            DynamicType::Within(ty) if !exact && passes(ty) => Some(true),
            _ if !knows_all => None,
            DynamicType::Exact(_) => Some(false),
            _ if is_class(bound) && is_class(target) && !declarations.is_subtype(target, bound) => Some(false),
            _ if declarations.class(bound).is_none() || !self.cx.module.is_whole() => None,
            // Each live class has a table, and so has each of its superclasses.
            _ if declarations.class(target).is_some() => {
                (!self.cx.module.vtables.contains_key(&target)).then_some(false)
            }
            _ if self.cx.module.vtables.len() > MOST_TABLES => None,
            _ => {
                let live = self.cx.module.vtables.keys().copied().filter(|&ty| declarations.is_subtype(ty, bound));
                let mut outcomes = live.map(passes);
                outcomes.next().filter(|&first| outcomes.all(|other| other == first))
            }
        }
    }
}

/// The first name of an object, before any casts.
fn identity(func: &Editor<'_>, value: Value) -> Value {
    let source = |&value: &Value| {
        let value = underlying(func, value);
        match func[func.defining_inst(value).or_else(|| func.defining_terminator(value))?].instruction {
            Instruction::CheckedCastBr { value, .. } | Instruction::UnconditionalCheckedCast { value, .. } => {
                Some(value)
            }
            ref other => cast_operand(other),
        }
    };
    underlying(func, std::iter::successors(Some(value), source).last().unwrap_or(value))
}
