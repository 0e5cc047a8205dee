//! Calls, with the arguments converted to what the callee takes.

use silo_ir::{
    AccessKind, Block, Instruction, LoadQualifier, Ownership, ParameterConvention, StoreQualifier, Type, TypeList,
    Value, ValueList,
};

use super::Writer;
use crate::erase::callable::Callable;
use crate::erase::instance::Instance;
use crate::erase::jobs::Job;

/// A value that has moved from its `home` to a stack slot with another representation.
#[derive(Clone, Copy)]
pub struct Moved {
    home: Value,
    slot: Value,
}

pub struct Called {
    /// What is returned or yielded, as the callee holds it.
    pub result: Value,
    pub token: Option<Value>,
    /// A block that still lacks its terminator, and the error that it has caught.
    pub failure: Option<(Block, Value)>,
}

impl Writer<'_, '_> {
    /// The instance that a generic call reaches, with the descriptors that it takes last, unless it cannot run.
    pub fn instance_for(&mut self, callable: Callable, args: &[Type]) -> Option<(Instance, ValueList)> {
        let (instance, args) = self.program.resolve(callable, args)?;
        let mut descriptors = ValueList::new();
        let matches =
            instance.args.iter().zip(args).all(|(&pattern, arg)| self.pass_parts(pattern, arg, &mut descriptors));
        matches.then_some((instance, descriptors))
    }

    pub fn generic_callee(&mut self, callable: Callable, args: &[Type]) -> Option<(Value, ValueList)> {
        let (instance, descriptors) = self.instance_for(callable, args)?;
        Some((self.refer_to(Job::Instance(instance)), descriptors))
    }

    /// As [`Self::forward`], for a generic callee.
    pub fn forward_to(&mut self, callable: Callable, generic_args: &[Type], args: &[Value]) {
        match self.generic_callee(callable, generic_args) {
            Some((callee, descriptors)) => self.forward(callee, args.iter().copied().chain(descriptors)),
            None => self.unreachable(),
        }
    }

    /// Converts the arguments to what the callee takes. Its error is caught if `catches`.
    pub fn call(&mut self, callee: Value, args: impl IntoIterator<Item = Value>, catches: bool) -> Called {
        let signature = self.builder.type_of(callee).as_function().expect("a callee is a function");
        let mut moved = Vec::new();
        let pass = |(value, param): (Value, silo_ir::Parameter)| match param.convention {
            ParameterConvention::Owned => self.taken_as(value, param.ty),
            convention if convention.is_indirect() => self.addressed_as(value, param.ty, &mut moved),
            _ => self.viewed_as(value, param.ty),
        };
        let (substitutions, args) = (TypeList::new(), args.into_iter().zip(signature.arguments()).map(pass).collect());
        if signature.yields.is_some() {
            let call = self.builder.push(Instruction::BeginApply { callee, substitutions, args });
            let (result, token) = (self.builder.func[call].results[0], self.builder.func[call].results[1]);
            self.suspended.insert(token, moved);
            return Called { result, token: Some(token), failure: None };
        }
        let Some(error_type) = signature.error.filter(|_| catches) else {
            let result = self.builder.value(Instruction::Apply { callee, substitutions, args });
            self.move_back(&moved);
            return Called { result, token: None, failure: None };
        };
        let [normal, error] = [(); 2].map(|()| self.builder.func.add_block());
        self.builder.push(Instruction::TryApply { callee, substitutions, args, normal, error });
        let [thrown, result] = [(error, error_type), (normal, signature.result())].map(|(block, ty)| {
            self.builder.switch_to(block);
            self.move_back(&moved);
            self.builder.param(block, ty, Ownership::Owned)
        });
        Called { result, token: None, failure: Some((error, thrown)) }
    }

    pub fn end_coroutine(&mut self, token: Value, aborts: bool) {
        self.builder.push(if aborts { Instruction::AbortApply { token } } else { Instruction::EndApply { token } });
        self.move_back(&self.suspended[&token].clone());
    }

    /// Gives the blocks in which this coroutine resumes and unwinds.
    pub fn suspend(&mut self, yielded: Value) -> [Block; 2] {
        let expected = self.builder.func.signature().yields.expect("only a coroutine yields");
        let mut moved = Vec::new();
        let value = match expected.convention.is_indirect() {
            true => self.addressed_as(yielded, expected.ty, &mut moved),
            false => self.viewed_as(yielded, expected.ty),
        };
        let [resume, unwind] = [(); 2].map(|()| self.builder.func.add_block());
        self.builder.push(Instruction::Yield { value, resume, unwind });
        for block in [resume, unwind] {
            self.builder.switch_to(block);
            self.move_back(&moved);
        }
        [resume, unwind]
    }

    pub fn return_value(&mut self, value: Value) {
        let value = self.taken_as(value, self.builder.func.signature().result());
        self.builder.push(Instruction::Return { value });
    }

    /// Calls a function, and returns, throws or yields whatever it does.
    pub fn forward(&mut self, callee: Value, args: impl IntoIterator<Item = Value>) {
        let Called { result, token, failure } = self.call(callee, args, self.builder.func.signature().error.is_some());
        if let Some(token) = token {
            let [resume, unwind] = self.suspend(result);
            self.builder.switch_to(unwind);
            self.end_coroutine(token, true);
            self.builder.push(Instruction::Unwind {});
            self.builder.switch_to(resume);
            self.end_coroutine(token, false);
        }
        let result = if token.is_some() { self.builder.unit() } else { result };
        self.return_value(result);
        if let Some((block, value)) = failure {
            self.builder.switch_to(block);
            self.builder.push(Instruction::Throw { value });
        }
    }

    /// A value that is not in the form that is wanted is moved rather than copied, so that a unique buffer stays so.
    fn addressed_as(&mut self, home: Value, ty: Type, moved: &mut Vec<Moved>) -> Value {
        if self.builder.type_of(home) == ty.address() {
            return home;
        }
        if self.builder.type_of(home) == Type::uniform().address() && self.box_content(ty) == Some(ty) {
            let (kind, to) = (AccessKind::Modify, ty.address());
            return self.builder.value(Instruction::OpenExistentialAddr { address: home, kind, to });
        }
        let slot = self.builder.value(Instruction::AllocStack { ty });
        self.transfer(home, slot);
        moved.push(Moved { home, slot });
        slot
    }

    fn move_back(&mut self, moved: &[Moved]) {
        for &Moved { home, slot } in moved.iter().rev() {
            self.transfer(slot, home);
            self.builder.push(Instruction::DeallocStack { address: slot });
        }
    }

    fn transfer(&mut self, from: Value, to: Value) {
        let value = self.builder.load(from, LoadQualifier::Take);
        self.store(value, to, StoreQualifier::Init);
    }

    pub fn store(&mut self, value: Value, address: Value, qualifier: StoreQualifier) {
        let value = self.taken_as(value, self.builder.type_of(address).pointee().expect("a store needs an address"));
        self.builder.store(value, address, qualifier);
    }
}
