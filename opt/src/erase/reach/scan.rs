//! Walks one body in one context, along the branches that its types allow.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use silo_ir::{Block, BuiltinOp, CaseTarget, Function, Inst, Instruction, Type, TypeList, Value};
use smallvec::{SmallVec, smallvec};

use super::casts::Outcomes;
use super::{Context, ContextId, Reach, unknown};
use crate::erase::callable::Callable;
use crate::erase::needs::{is_arithmetic, real_layouts};
use crate::erase::representation::Representations;
use crate::instantiate::{Fact, casts};

struct Scan<'s, 'a> {
    reach: &'s mut Reach<'a>,
    func: &'s Function,
    args: &'s [Type],
    is_buffer_code: bool,
    casts: FxHashMap<Value, Outcomes>,
}

impl Reach<'_> {
    pub(super) fn scan(&mut self, id: ContextId) {
        let (Context { callable, args }, generic) = (self.context(id).clone(), self.generic);
        self.current = (id, None);
        if callable.chooser(args.len()).is_some() {
            return callable.chosen(generic, &args).into_iter().for_each(|(body, args)| self.call(body, &args));
        }
        // The translation reports a body that is missing.
        let Some(func) = callable.body(generic).ok().filter(|func| func.has_body()) else { return };
        let is_buffer_code = self.needs.is_buffer_code(callable);
        let mut scan = Scan { reach: self, func: &func, args: &args, is_buffer_code, casts: FxHashMap::default() };
        let (mut pending, mut seen) = (vec![func.entry()], EntitySet::new());
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                scan.reach.usage[&callable].live_blocks.insert(block);
                func.insts(block).for_each(|inst| scan.inst(inst));
                pending.extend(scan.successors(block));
            }
        }
    }
}

impl Scan<'_, '_> {
    fn evaluate(&mut self, ty: Type) -> Type {
        self.reach.without_members(self.reach.generic.declarations.substitute(ty, self.args))
    }

    fn type_of(&mut self, value: Value) -> Type {
        self.evaluate(self.func[value].ty)
    }

    fn inst(&mut self, inst: Inst) {
        use Instruction::*;
        let (func, formal) = (self.func, &self.reach.generic.declarations);
        self.reach.current.1 = Some(inst);
        self.expose(&func[inst].instruction);
        match func[inst].instruction {
            FunctionRef { name, ty } if ty.as_function().is_some_and(|function| !function.is_polymorphic()) => {
                self.reach.call(Callable::Function(name), &[]);
            }
            Apply { callee, ref substitutions, .. }
            | TryApply { callee, ref substitutions, .. }
            | BeginApply { callee, ref substitutions, .. }
            | PartialApply { callee, ref substitutions, .. } => self.call(callee, substitutions),
            ThinToThickFunction { value, .. } => self.call(value, &[]),
            Builtin { op: BuiltinOp::VisitChildren, ref args, .. } => {
                if let Some(visit) = Callable::visit(func, args) {
                    let parent = self.type_of(args[0]);
                    self.reach.call(visit, &[parent]);
                }
            }
            DynamicCast { value, to } => {
                let (from, to) = (self.type_of(value), self.evaluate(to));
                self.casts.insert(func.result(inst), self.reach.cast(from, to));
            }
            AllocRef { ty, .. } => self.allocate(ty),
            ref other => {
                if let Some(fact) = Fact::of(other, func, formal, |ty| self.evaluate(ty)) {
                    self.reach.learn(fact);
                }
            }
        }
    }

    fn call(&mut self, callee: Value, substitutions: &[Type]) {
        let Some((callable, receiver)) = Callable::named_by(self.func, callee) else { return };
        let args: TypeList = substitutions.iter().map(|&ty| self.evaluate(ty)).collect();
        let Some(receiver) = receiver.map(|receiver| self.type_of(receiver)) else {
            return self.reach.call(callable, &args);
        };
        for dynamic in self.reach.receivers(receiver) {
            self.reach.call(callable, &[&args[..], &[dynamic]].concat());
        }
    }

    fn expose(&mut self, instruction: &Instruction) {
        if matches!(*instruction, Instruction::Builtin { op, .. } if is_arithmetic(op)) {
            return;
        }
        let types = Representations::new(&self.reach.generic.declarations);
        for ty in real_layouts(self.func, instruction, self.is_buffer_code) {
            let ty = self.evaluate(ty.pointee().unwrap_or(ty));
            types.add_inline_types(ty, &mut self.reach.exposed);
        }
    }

    fn allocate(&mut self, class: Type) {
        let (class, generic) = (self.evaluate(class), self.reach.generic);
        self.reach.learn(Fact::Exists(class));
        for (owner, deinit) in generic.deinits(class) {
            self.reach.call(Callable::Function(deinit), owner.args());
        }
    }

    fn successors(&mut self, block: Block) -> SmallVec<[Block; 2]> {
        let func = self.func;
        match func.terminator(block).map(|last| &func[last].instruction) {
            Some(Instruction::CondBr { condition, on_true, on_false }) => {
                if let Some(known) = self.integer(*condition) {
                    return smallvec![if known == 0 { on_false.block } else { on_true.block }];
                }
            }
            Some(Instruction::SwitchEnum { value, cases, default }) => {
                if let Some(outcomes) = self.casts.get(value) {
                    let taken = [(casts::SOME, outcomes.may_succeed), (casts::NONE, outcomes.may_fail)];
                    let target = |case| CaseTarget::choose(cases, *default, case);
                    return taken.into_iter().filter_map(|(case, may)| target(case).filter(|_| may)).collect();
                }
            }
            _ => {}
        }
        func.successors(block)
    }

    /// The value of a question about types, or of a comparison of its answer.
    fn integer(&mut self, value: Value) -> Option<i64> {
        let Instruction::Builtin { op, substitutions, args, .. } = self.func.defining_instruction(value)? else {
            return None;
        };
        match (op, &substitutions[..], &args[..]) {
            (BuiltinOp::TypeClass, &[ty], _) => {
                let ty = Some(self.evaluate(ty)).filter(|&ty| ty != unknown())?;
                Some(self.reach.generic.declarations.type_class(ty) as i64)
            }
            (BuiltinOp::IsSubtype, &[ty, target], _) => {
                let (ty, target) = (self.evaluate(ty), self.evaluate(target));
                self.reach.is_subtype(ty, target).map(i64::from)
            }
            (BuiltinOp::Eq, _, &[answer, literal]) => match *self.func.defining_instruction(literal)? {
                Instruction::IntegerLiteral { value, .. } => Some((self.integer(answer)? == value).into()),
                _ => None,
            },
            _ => None,
        }
    }
}
