//! Branches, loops and the ways out of a function.

use silo_ir::{Block, BuiltinOp, CaseTarget, Instruction, Ownership, StoreQualifier, Type, Value, sym};

use super::plan::Purpose;
use super::scopes::{Body, Local, Loop};
use super::{bool, int, pick};

impl Body<'_> {
    /// Writes the whole function.
    pub fn write(mut self) {
        match self.planned().purpose {
            Purpose::Deinit => return self.write_deinit(),
            Purpose::Main => self.initialise_globals(),
            _ => {}
        }
        let statements = if self.planned().purpose == Purpose::Main { self.rng.u32(6..24) } else { self.rng.u32(..7) };
        self.fuel = 2 * statements;
        (0..statements).for_each(|_| self.statement());
        match self.builder.func.signature().yields {
            Some(yielded) => self.write_yield(yielded.ty),
            None => self.leave(),
        }
    }

    /// It only looks at `self`, which must not escape.
    fn write_deinit(&mut self) {
        self.is_free = false;
        let this = self.builder.func.params(self.builder.func.entry())[0];
        for depth in 0..self.rng.u8(1..3) {
            self.show(this, depth);
        }
        self.leave();
    }

    fn initialise_globals(&mut self) {
        self.is_free = false;
        for &(name, ty) in &self.plan.globals {
            let (value, address) = (self.make(ty), self.builder.value(Instruction::GlobalAddr { name, ty }));
            self.builder.store(value, address, StoreQualifier::Init);
        }
        self.is_free = true;
    }

    fn write_yield(&mut self, ty: Type) {
        let [resume, unwind] = [(); 2].map(|()| self.builder.func.add_block());
        let start = self.make(ty);
        let own = self.variable(start, false);
        let place = self.find_place(silo_ir::AccessKind::Modify, |other| other == ty);
        let outer = self.locals.clone();
        let value = place.map_or(own, |place| self.open(&place, silo_ir::AccessKind::Modify));
        self.builder.push(Instruction::Yield { value, resume, unwind });
        self.builder.switch_to(unwind);
        self.end_locals(0, true);
        self.builder.push(Instruction::Unwind {});
        self.builder.switch_to(resume);
        self.end_locals(outer.len(), false);
        self.locals = outer;
        self.statement();
        self.leave();
    }

    fn leave(&mut self) {
        let value = self.make(self.builder.func.signature().result());
        self.end_locals(0, false);
        self.builder.push(Instruction::Return { value });
    }

    pub fn may_throw(&self) -> bool {
        self.builder.func.signature().error.is_some()
    }

    pub fn throw(&mut self, value: Value) {
        self.end_locals(0, true);
        self.builder.push(Instruction::Throw { value });
    }

    /// Leaves the innermost loop or the function, if a condition holds.
    pub fn exit_early(&mut self) {
        let is_final =
            matches!(self.planned().purpose, Purpose::Main) || self.builder.func.signature().yields.is_some();
        let exited_loop = self.innermost_loop.filter(|_| is_final || self.one_in(2));
        if is_final && exited_loop.is_none() {
            return;
        }
        let condition = self.condition();
        let [exit, rest] = self.builder.fork(condition);
        self.builder.switch_to(exit);
        self.unwinding(|body| match exited_loop {
            Some(Loop { exit, carried, first_local }) => {
                let value = body.make(carried);
                body.end_locals(first_local, false);
                body.builder.jump(exit, [value]);
            }
            None if body.may_throw() => {
                let fields = [body.make(int())][..].into();
                let value = body.builder.value(Instruction::Struct { ty: Type::nominal(sym!("Failure"), []), fields });
                let error = body.builder.value(Instruction::InitExistentialValue { value, to: Type::error() });
                body.throw(error);
            }
            None => body.leave(),
        });
        self.builder.switch_to(rest);
    }

    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let ([taken, skipped], done) = (self.builder.fork(condition), self.builder.func.add_block());
        self.builder.switch_to(taken);
        self.scoped(then);
        self.builder.jump(done, []);
        self.builder.switch_to(skipped);
        self.builder.jump(done, []);
        self.builder.switch_to(done);
    }

    /// Writes each of `arms` in a scope of its own, and merges the owned values that they give.
    fn join(&mut self, arms: &[Block], ty: Type, mut write: impl FnMut(&mut Self, usize) -> Value) -> Value {
        let done = self.builder.func.add_block();
        for (index, &arm) in arms.iter().enumerate() {
            self.builder.switch_to(arm);
            let value = self.scoped(|body| write(body, index));
            self.builder.jump(done, [value]);
        }
        self.builder.switch_to(done);
        self.builder.param(done, ty, Ownership::Owned)
    }

    /// Statements that may use or consume `given`, and then a value.
    fn arm(&mut self, given: Option<Value>, ty: Type) -> Value {
        self.locals.extend(given.map(Local::Value));
        self.block();
        self.make(ty)
    }

    pub fn choose(&mut self) {
        let (condition, ty) = (self.condition(), self.any_type());
        let moved = if self.one_in(2) { self.take_value(|_| true) } else { None };
        let arms = self.builder.fork(condition);
        let merged = self.join(&arms, ty, |body, _| body.arm(moved, ty));
        self.keep(merged);
    }

    /// `write` is given each case, and its payload with the ownership of `value`.
    pub fn switch(
        &mut self,
        value: Value,
        ty: Type,
        mut write: impl FnMut(&mut Self, u32, Option<Value>) -> Value,
    ) -> Value {
        let (declarations, switched) = (self.builder.declarations, self.type_of(value));
        let count = declarations.case_numbers(switched).end;
        let arms: Vec<_> = (0..count).map(|_| self.builder.func.add_block()).collect();
        let cases = (0..).zip(&arms).map(|(case, &target)| CaseTarget { case, target }).collect();
        self.builder.push(Instruction::SwitchEnum { value, cases, default: None });
        self.join(&arms, ty, |body, index| {
            let (case, ownership) = (index as u32, body.ownership(value));
            let payload =
                declarations.payload_type(switched, case).map(|ty| body.builder.param(arms[index], ty, ownership));
            let is_indirect = declarations.cases(switched).is_some_and(|cases| cases[index].is_indirect);
            let payload = payload.map(|payload| if is_indirect { body.unbox(payload) } else { payload });
            write(body, case, payload)
        })
    }

    /// The content of an indirect case's box, with the ownership of the box. The box stays out of scope.
    fn unbox(&mut self, value: Value) -> Value {
        let address = self.builder.value(Instruction::ProjectBox { value });
        if self.ownership(value) == Ownership::Owned {
            let content = self.builder.load(address, silo_ir::LoadQualifier::Copy);
            self.builder.destroy(value);
            return content;
        }
        let view = self.builder.value(Instruction::LoadBorrow { address });
        self.locals.push(Local::Borrow(view));
        view
    }

    /// Runs `write` on a value that it may consume, or else on a view of one, and keeps what it gives.
    fn with_subject(&mut self, is_wanted: impl Fn(Type) -> bool, write: impl FnOnce(&mut Self, Value) -> Value) {
        let taken = if self.one_in(3) { self.take_value(&is_wanted) } else { None };
        let Some(subject) = taken.or_else(|| self.find_value(&is_wanted)) else { return };
        let result = self.scoped(|body| {
            let subject = match taken {
                Some(owned) => owned,
                None if body.one_in(2) => body.builder.copy(subject),
                None => body.borrow(subject),
            };
            write(body, subject)
        });
        self.keep(result);
    }

    pub fn match_enum(&mut self) {
        let (declarations, ty) = (self.builder.declarations, self.any_type());
        self.with_subject(
            |ty| declarations.cases(ty).is_some(),
            |body, subject| body.switch(subject, ty, |body, _, payload| body.arm(payload, ty)),
        );
    }

    pub fn cast(&mut self) {
        let (declarations, ty) = (self.builder.declarations, self.any_type());
        let is_dynamic = |ty: Type| declarations.is_object(ty);
        self.with_subject(is_dynamic, |body, value| {
            let (from, ownership) = (body.type_of(value), body.ownership(value));
            let targets = body.plan.classes.iter().copied().filter(|&class| declarations.is_subtype(class, from));
            let to = pick(body.rng, &targets.collect::<Vec<_>>()).unwrap_or(from);
            let arms @ [success, failure] = [(); 2].map(|()| body.builder.func.add_block());
            body.builder.push(Instruction::CheckedCastBr { value, to, exact: false, success, failure });
            body.join(&arms, ty, |body, index| {
                let given = body.builder.param(arms[index], [to, from][index], ownership);
                body.arm(Some(given), ty)
            })
        });
    }

    /// Asks for the type of one of two objects, just before it is destroyed.
    pub fn test_dying(&mut self) {
        let [class, target] = [(); 2].map(|()| pick(self.rng, &self.plan.classes).expect("a class is declared first"));
        let condition = self.condition();
        let arms = self.builder.fork(condition);
        let value = self.join(&arms, class, |body, _| body.scoped(|body| body.make(class)));
        let flag = self.builder.value(Instruction::IsType { value, target });
        self.builder.destroy(value);
        let number = self.builder.operate(BuiltinOp::ZeroExtend, &[flag], int());
        self.show(number, 0);
    }

    /// A few turns, which hand an owned value from each to the next.
    pub fn repeat(&mut self) {
        let carried = self.any_type();
        let (start, number, zero) = (self.make(carried), self.make(int()), self.literal(0));
        let turns = self.low_bits(number, 2);
        let [head, exit] = [(); 2].map(|()| self.builder.func.add_block());
        self.builder.jump(head, [zero, start]);
        self.builder.switch_to(head);
        let [turn, current] = [int(), carried].map(|ty| self.builder.param(head, ty, Ownership::Owned));
        let condition = self.builder.operate(BuiltinOp::SLt, &[turn, turns], bool());
        let [again, finished] = self.builder.fork(condition);

        self.builder.switch_to(again);
        let outer = self.innermost_loop.replace(Loop { exit, carried, first_local: self.locals.len() });
        let next = self.scoped(|body| {
            body.keep(turn);
            body.arm(Some(current), carried)
        });
        self.innermost_loop = outer;
        let one = self.literal(1);
        let following = self.builder.operate(BuiltinOp::SAddChecked, &[turn, one], int());
        self.builder.jump(head, [following, next]);

        self.builder.switch_to(finished);
        self.builder.jump(exit, [current]);
        self.builder.switch_to(exit);
        let last = self.builder.param(exit, carried, Ownership::Owned);
        self.keep(last);
    }

    /// Fills a list of its own in a loop, and then looks at it.
    pub fn gather(&mut self) {
        self.scoped(|body| {
            let element = body.any_type();
            let empty = body.call_prelude("list_empty", &[element], &[]);
            let (list, zero) = (body.variable(empty, true), body.literal(0));
            let head = body.builder.func.add_block();
            body.builder.jump(head, [zero]);
            body.builder.switch_to(head);
            let turn = body.builder.param(head, int(), Ownership::None);
            body.scoped(|body| {
                let value = body.scoped(|body| body.make(element));
                body.call_prelude("list_append", &[element], &[value, list]);
                body.block();
            });
            let (one, turns) = (body.literal(1), body.literal(4));
            let next = body.builder.operate(BuiltinOp::Add, &[turn, one], int());
            let condition = body.builder.operate(BuiltinOp::SLt, &[next, turns], bool());
            let [again, finished] = body.builder.fork(condition);
            body.builder.switch_to(again);
            body.builder.jump(head, [next]);
            body.builder.switch_to(finished);
            let view = body.builder.value(Instruction::LoadBorrow { address: list });
            body.show(view, 2);
            body.builder.push(Instruction::EndBorrow { value: view });
        });
    }

    /// Borrows one of two values, in a scope that a block parameter continues.
    pub fn reborrow(&mut self) {
        let condition = self.condition();
        let Some(first) = self.find_value(|_| true) else { return };
        let ty = self.type_of(first);
        let choices = [first, self.find_value(|other| other == ty).unwrap_or(first)];
        if choices.iter().any(|&value| self.ownership(value) == Ownership::None) {
            return;
        }
        let done = self.builder.func.add_block();
        for (arm, value) in self.builder.fork(condition).into_iter().zip(choices) {
            self.builder.switch_to(arm);
            let borrow = self.builder.value(Instruction::BeginBorrow { value });
            self.builder.jump(done, [borrow]);
        }
        self.builder.switch_to(done);
        let view = self.builder.param(done, ty, Ownership::Guaranteed);
        self.builder.func[view].is_reborrow = true;
        self.scoped(|body| {
            body.locals.push(Local::Borrow(view));
            body.block();
        });
    }
}
