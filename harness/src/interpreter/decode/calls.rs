//! Calls and closures.

use std::rc::Rc;

use silo_codegen::ClosureContext;
use silo_ir::{Block, BuiltinOp, Inst, Instruction, ParameterConvention, Representation, Scalar, Type, Value};

use super::Decoder;
use crate::interpreter::calls::{Forwarder, TAKES_CONTEXT};
use crate::interpreter::code::{Call, Callee, Continuation, Op, Residence, Slot};
use crate::interpreter::report::{Checked, Stop};
use crate::interpreter::types::{Described, function_id};

impl Decoder<'_, '_> {
    pub(super) fn call(&mut self, inst: Inst) -> Checked {
        let data = &self.func[inst];
        let call = data.instruction.as_call().expect("only calls are decoded here");
        let (callee, args) = (self.callee(call.callee)?, self.slots(call.args)?);
        let (continuation, normal) = match data.instruction {
            Instruction::TryApply { normal, error, .. } => {
                let error = Some((self.only_param(error)?, self.label(error)));
                (Continuation { result: self.only_param(normal)?, token: None, error }, Some(self.label(normal)))
            }
            _ => {
                let token = data.results.get(1).map(|&token| self.slot(token)).transpose()?;
                (Continuation { result: self.result(inst)?, token, error: None }, None)
            }
        };
        self.emit(Op::Call(Box::new(Call { callee, args, continuation })));
        normal.into_iter().for_each(|normal| self.emit(Op::Jump(normal)));
        Ok(())
    }

    fn only_param(&mut self, block: Block) -> Checked<Slot> {
        self.func.params(block).first().map_or(Ok(Slot::default()), |&param| self.slot(param))
    }

    fn callee(&mut self, callee: Value) -> Checked<Callee> {
        if let Some(&Instruction::FunctionRef { name, .. }) = self.func.defining_instruction(callee) {
            return function_id(self.machine.module, name).map(Callee::Direct);
        }
        let value = self.slot(callee)?;
        Ok(match self.func[callee].ty.as_function().map(|signature| signature.representation) {
            Some(Representation::Thick(context)) => {
                Callee::Closure { value, is_consumed: context == ParameterConvention::Owned }
            }
            _ => Callee::Thin(value),
        })
    }

    /// The context holds the captures and then the callee.
    pub(super) fn closure(&mut self, inst: Inst, callee: Value, captures: &[Value], on_stack: bool) -> Checked {
        let signature = self.func[callee].ty.as_function().expect("the verifier admits only a function");
        let params = &signature.params[signature.params.len() - captures.len()..];
        if !on_stack && params.iter().any(|param| param.convention.is_value_in_memory()) {
            return Err(Stop::unsupported("a closure that captures a value by its address"));
        }

        // The counts are those of native code only if the same closures have a context.
        let word = Scalar::Int(64);
        match ClosureContext::of(self.func, inst, &self.machine.types.layouts).map(|(_, context)| context) {
            Ok(ClosureContext::Ignored | ClosureContext::Unused) => return self.forward(inst, callee),
            Ok(ClosureContext::Object) => {
                let (code, left, right) =
                    (self.temporary(8)?, self.slot(callee)?, self.temporary_constant(TAKES_CONTEXT)?);
                self.emit(Op::Compute { op: BuiltinOp::Or, to: code, left, right, operand: word, result: word });
                let (to, object) = (self.result(inst)?, self.slot(captures[0])?);
                self.emit(Op::Assemble { to, pieces: [(0, code), (8, object)].into(), marker: None });
                return Ok(());
            }
            _ => {}
        }

        let fields: Vec<_> = captures.iter().copied().chain([callee]).collect();
        let context = Described::Context(Type::tuple(fields.iter().map(|&field| self.func[field].ty)));
        let class = self.machine.types.descriptor(context);
        let members = self.machine.types.blueprint(class)?.layout.fields.clone();
        let object = self.temporary(8)?;
        let residence = if on_stack { Residence::Lent } else { self.residence(inst) };
        self.emit(Op::Allocate { to: object, class, tail_count: None, residence });
        for (&field, member) in fields.iter().zip(&members) {
            let (from, address) = (self.slot(field)?, self.temporary_offset(object, member.offset)?);
            self.store(from, address, &member.layout, false)?;
        }

        let is_owned = params.iter().map(|param| param.convention == ParameterConvention::Owned);
        let forwarder = self.machine.forwarders.push(Rc::new(Forwarder {
            callee_offset: members[captures.len()].offset,
            callee_is_closure: signature.is_thick(),
            captures: members.into_iter().zip(is_owned).collect(),
        }));
        let (to, code) = (self.result(inst)?, self.temporary_constant(forwarder.address())?);
        self.emit(Op::Assemble { to, pieces: [(0, code), (8, object)].into(), marker: None });
        Ok(())
    }
}
