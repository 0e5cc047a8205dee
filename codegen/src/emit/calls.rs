//! Both sides of a call.
//!
//! A thrown error waits in the runtime's state, so a function that throws is called just as one that does not.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, ExtFuncData, FuncRef, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use silo_ir::layout::Part;
use silo_ir::{Function, FunctionAttributes, FunctionType, ParameterConvention, Representation, Symbol, Type};
use silo_runtime::abi::State;
use smallvec::SmallVec;

use super::blocks::closure_within;
use super::{Emitter, Region, Register, Registers, Value};
use crate::Result;
use crate::abi::{self, Convention, Mode, Passed};
use crate::build::Unit;
use crate::item::{Count, Name, Preserving, Routine};

#[derive(Clone, Copy)]
pub enum Callee {
    Direct(Name),
    Indirect(Register),
}

/// A function's view of its own call.
pub struct Frame {
    pub arguments: Vec<Value>,
    convention: Convention,
    params: Vec<Register>,
    /// The type of the result, if the caller is C.
    result_for_c: Option<Type>,
    /// The closures that were made of blocks, and that the function only borrows.
    temporaries: Vec<Value>,
}

impl Frame {
    /// For the code of a closure.
    pub fn context(&self) -> Register {
        self.params[self.params.len() - 1]
    }
}

impl From<Routine> for Callee {
    fn from(routine: Routine) -> Self {
        Self::Direct(routine.into())
    }
}

impl Unit<'_> {
    /// The code that a function's name stands for.
    pub fn routine(&self, function: Symbol) -> Routine {
        let needs_guard = |func: &Function| {
            func.attributes.contains(FunctionAttributes::LAZY_INITIALISER) && func.signature().types().next().is_none()
        };
        match self.module.functions.get(&function) {
            Some(func) if func.has_body() && self.types.is_threaded && needs_guard(func) => Routine::Once(function),
            Some(func) if func.has_body() => Routine::Function(function),
            _ => Routine::Import(function),
        }
    }

    /// What to call for a function. A C declaration does not say whether it is variadic, so each is taken to be.
    pub fn callee(&self, function: Symbol, ty: &FunctionType) -> Callee {
        match self.routine(function) {
            Routine::Import(name) if ty.representation == Representation::C => Routine::Variadic(name).into(),
            routine => routine.into(),
        }
    }
}

/// Whether the arguments and the address for a result all fit registers, any result is one integer, and the callee
/// does not keep the registers itself.
fn can_preserve(Signature { params, returns, call_conv }: &Signature) -> bool {
    *call_conv != CallConv::PreserveAll
        && params.len() + returns.len() <= abi::ARGUMENT_REGISTERS
        && returns.len() == abi::integers(returns).min(1)
}

impl Emitter<'_> {
    /// Opens a function of this type.
    pub fn enter(&mut self, ty: &FunctionType) -> Result<Frame> {
        let convention = Convention::of(ty, &self.unit.layouts)?;
        let params = self.begin(convention.signature.clone());
        let is_c = ty.representation == Representation::C;
        let (mut arguments, mut temporaries) = (Vec::new(), Vec::new());
        for (passed, param) in convention.params.iter().zip(ty.arguments()) {
            let mut argument = self.receive(passed, &params);
            if is_c && closure_within(param.argument_type()).is_some() {
                argument = self.take_from_c(argument, param.ty)?;
                temporaries.extend((param.convention != ParameterConvention::Owned).then(|| argument.clone()));
            }
            arguments.push(argument);
        }
        Ok(Frame { arguments, convention, params, result_for_c: is_c.then(|| ty.result()), temporaries })
    }

    /// Returns `result`, or anything at all while an error is being thrown.
    pub fn leave(&mut self, frame: &Frame, result: Option<&Value>) -> Result<()> {
        let for_c = result.zip(frame.result_for_c).map(|(result, ty)| self.give_to_c(result, ty)).transpose()?;
        let result = for_c.as_ref().or(result);
        frame.temporaries.iter().try_for_each(|closure| self.count(Count::Release, closure))?;
        let Convention { signature, result: passed, .. } = &frame.convention;
        let results: Registers = match (&passed.mode, result) {
            (Mode::Parts(parts), Some(result)) => parts.iter().map(|&(part, _)| self.part(result, part)).collect(),
            (Mode::Parts(parts), None) => {
                let nothing = Value::unflatten(passed.layout.clone(), &[]);
                parts.iter().map(|&(part, _)| self.part(&nothing, part)).collect()
            }
            (&Mode::Pointer(position), _) => {
                result.inspect(|result| self.store(result, frame.params[position]));
                signature.returns.iter().map(|_| frame.params[position]).collect()
            }
        };
        self.ins().return_(&results);
        Ok(())
    }

    fn receive(&mut self, passed: &Passed, registers: &[Register]) -> Value {
        match &passed.mode {
            Mode::Parts(parts) => {
                let pieces: SmallVec<[_; 4]> =
                    parts.iter().map(|&(part, position)| (part, registers[position])).collect();
                self.assemble(passed.layout.clone(), &[], &pieces)
            }
            &Mode::Pointer(position) => self.settle(Value::at(passed.layout.clone(), registers[position])),
        }
    }

    /// Calls a function or a closure that is held in a value.
    pub fn call_value(&mut self, function: &Value, ty: &FunctionType, args: &[Value]) -> Result<Value> {
        let code = self.part(function, Part::word(0));
        let context = ty.is_thick().then(|| self.part(function, Part::word(8)));
        self.call(Callee::Indirect(code), ty, args, context)
    }

    pub fn call(
        &mut self,
        callee: Callee,
        ty: &FunctionType,
        args: &[Value],
        context: Option<Register>,
    ) -> Result<Value> {
        let convention = Convention::of(ty, &self.unit.layouts)?;
        if ty.representation != Representation::C {
            return Ok(self.call_by(callee, convention, args, context));
        }
        let lent = args.iter().zip(ty.arguments()).map(|(arg, param)| self.lend_to_c(arg, param.argument_type()));
        let lent = lent.collect::<Result<Vec<_>>>()?;
        let result = self.call_by(callee, convention, &lent, None);
        let result = self.take_from_c(result, ty.result())?;
        for (arg, param) in args.iter().zip(ty.arguments()) {
            if param.convention == ParameterConvention::Owned && closure_within(param.ty).is_some() {
                self.count(Count::Release, arg)?;
            }
        }
        Ok(result)
    }

    fn call_by(&mut self, callee: Callee, convention: Convention, args: &[Value], context: Option<Register>) -> Value {
        let Convention { signature, params, result } = convention;
        let mut registers = vec![None; signature.params.len()];
        for (param, arg) in params.iter().zip(args) {
            match &param.mode {
                Mode::Parts(parts) => {
                    parts.iter().for_each(|&(part, position)| registers[position] = Some(self.part(arg, part)));
                }
                &Mode::Pointer(position) => registers[position] = Some(self.flatten(arg)[0]),
            }
        }
        if let Mode::Pointer(position) = result.mode {
            registers[position] = Some(self.frame_memory(result.layout.size).base);
        }
        // What is left is the context, or padding.
        let mut fill = |register: Option<Register>| register.or(context).unwrap_or_else(|| self.word(0));
        let registers: Vec<_> = registers.into_iter().map(&mut fill).collect();
        let results = self.call_with(callee, signature, &registers);
        self.receive(&result, if let Mode::Pointer(_) = result.mode { &registers } else { &results })
    }

    pub fn call_with(&mut self, callee: Callee, signature: Signature, args: &[Register]) -> Registers {
        let call = match callee {
            Callee::Direct(Name::Code(routine)) if self.is_in_loop && self.is_cold && can_preserve(&signature) => {
                return self.preserving(routine, signature, args);
            }
            Callee::Direct(name) => {
                let function = self.import(name, signature);
                self.ins().call(function, args)
            }
            Callee::Indirect(code) => {
                let signature = self.builder.import_signature(signature);
                self.ins().call_indirect(signature, code, args)
            }
        };
        self.builder.inst_results(call).into()
    }

    /// Ends the function by handing over to a generated routine that takes words and returns nothing.
    pub fn jump_to_routine(&mut self, callee: Callee, args: &[Register]) {
        let signature = abi::words(CallConv::Tail, args.len(), 0);
        match callee {
            Callee::Direct(name) => {
                let function = self.import(name, signature);
                self.ins().return_call(function, args);
            }
            Callee::Indirect(code) => {
                let signature = self.builder.import_signature(signature);
                self.ins().return_call_indirect(signature, code, args);
            }
        }
    }

    /// Calls a generated routine that takes words and returns nothing.
    pub fn call_routine(&mut self, callee: impl Into<Callee>, args: &[Register]) {
        self.call_with(callee.into(), abi::words(CallConv::Tail, args.len(), 0), args);
    }

    /// Calls a C function that takes words, and drops any result.
    pub fn call_c(&mut self, function: Symbol, args: &[Register]) {
        self.call_with(Routine::Import(function).into(), abi::words(CallConv::SystemV, args.len(), 0), args);
    }

    /// Calls a C function that takes words and gives one.
    pub fn ask_c(&mut self, function: Symbol, args: &[Register]) -> Register {
        self.call_with(Routine::Import(function).into(), abi::words(CallConv::SystemV, args.len(), 1), args)[0]
    }

    /// Calls a routine or a C function from a rare path. An ordinary call would make the common path spill too.
    pub fn call_preserving(&mut self, routine: Routine, args: &[Register]) {
        self.preserving(routine, abi::words(CallConv::Tail, args.len(), 0), args);
    }

    fn preserving(&mut self, routine: Routine, mut signature: Signature, args: &[Register]) -> Registers {
        let result = signature.returns.pop().map(|result| (result.value_type, self.frame_memory(8)));
        let result_at = result.map(|_| abi::integers(&signature.params) as u8);
        let args: Vec<_> = args.iter().copied().chain(result.map(|(_, address)| address.base)).collect();
        signature.params.extend(result.map(|_| AbiParam::new(I64)));
        signature.call_conv = CallConv::PreserveAll;
        self.call_with(
            Callee::Direct(Name::Preserving(Preserving { routine, floats: true, result_at })),
            signature,
            &args,
        );
        result.map(|(ty, address)| self.read(ty, Region::Values, address)).into_iter().collect()
    }

    fn import(&mut self, name: Name, signature: Signature) -> FuncRef {
        let key = (name, signature);
        if let Some(&known) = self.callees.get(&key) {
            return known;
        }
        let (name, signature) = (self.external_name(name), self.builder.import_signature(key.1.clone()));
        let function = self.builder.import_function(ExtFuncData { name, signature, colocated: true, patchable: false });
        self.callees.insert(key, function);
        function
    }

    /// The error that the latest call threw, or null.
    pub fn pending_error(&mut self) -> Register {
        let address = self.state(offset_of!(State, error));
        self.read(I64, Region::Runtime, address)
    }

    pub fn set_error(&mut self, error: Register) {
        let address = self.state(offset_of!(State, error));
        self.write(error, Region::Runtime, address);
    }

    pub fn clear_error(&mut self) {
        let null = self.word(0);
        self.set_error(null);
    }
}
