//! Closures and nested functions. Each is a function of its own, which takes what it captures as its last parameters.

use silo_ir::{
    FunctionType, Instruction, LoadQualifier, Parameter, ParameterConvention, Representation, Symbol, Type, TypeList,
    Value, ValueList,
};

use super::call::opening;
use super::cleanup::Managed;
use super::context::{Context, identity, reference_type};
use super::emitter::Emitter;
use super::entity::Opened;
use super::local::{Source, Variable};
use super::signature::{convention, generics, thin};
use super::usage::Capture;
use crate::typed::{Accessor, CodeId, Expr, LocalId};

impl Source<'_> {
    pub fn name(self) -> Symbol {
        let name = self.body.code[self.code].name.map_or("closure", Symbol::as_str);
        format!("{name} #{} in {}", self.code.as_u32(), self.root).into()
    }

    pub fn function_type(self, context: &Context<'_>) -> Type {
        let Self { body, usage, .. } = self;
        let code = &body.code[self.code];
        let mut signature = match usage.closure_type(self.code).and_then(Type::as_function) {
            Some(closure) if closure.representation == Representation::C => closure.clone(),
            Some(closure) => {
                thin(generics(&code.generics), closure.params.clone(), closure.result(), closure.error.is_some())
            }
            None => {
                let param = |&(local, passing): &(LocalId, _)| {
                    Parameter::new(body.locals[local].ty, convention(passing, ParameterConvention::Guaranteed))
                };
                thin(generics(&code.generics), code.params.iter().map(param).collect(), code.result, code.throws)
            }
        };
        signature.params.extend(usage.captured(self.code).map(|local| {
            let ty = reference_type(body.locals[local].ty, body.locals[local].strength);
            match usage.capture(local) {
                Capture::Value => Parameter::new(ty, ParameterConvention::Guaranteed),
                Capture::Address => Parameter::new(ty, ParameterConvention::InoutAliasable),
                Capture::Box => Parameter::new(ty.boxed(), ParameterConvention::Guaranteed),
            }
        }));
        context.function_type(signature)
    }
}

impl<'a> Emitter<'a> {
    /// Declares the captured locals, given the parameters that follow the code's own.
    pub fn declare_captures(&mut self, parameters: &[Managed]) {
        let Source { usage, code, .. } = self.source();
        for (local, &parameter) in usage.captured(code).zip(parameters) {
            let value = parameter.value;
            let variable = match usage.capture(local) {
                Capture::Value => Variable::Value(parameter),
                Capture::Address => Variable::Memory { address: value, boxed: None, cleanup: None },
                Capture::Box => Variable::Memory {
                    address: self.add(Instruction::ProjectBox { value }),
                    boxed: Some(value),
                    cleanup: None,
                },
            };
            self.variables.bound.insert(local, variable);
        }
    }

    fn code_ref(&mut self, code: CodeId) -> Value {
        let source = Source { code, ..self.source() };
        self.add(Instruction::FunctionRef { name: source.name(), ty: source.function_type(self.context) })
    }

    fn captures(&mut self, code: CodeId) -> Vec<Managed> {
        let usage = self.source().usage;
        let capture = |local| match (self.variable(local), usage.capture(local)) {
            (Variable::Value(value), _) => value.value.into(),
            (Variable::Memory { address, .. }, Capture::Value) => self.load_managed(address, LoadQualifier::Copy),
            (Variable::Memory { address, .. }, Capture::Address) => address.into(),
            (Variable::Memory { boxed: Some(boxed), .. }, Capture::Box) => boxed.into(),
            (Variable::Memory { address, .. }, Capture::Box) => {
                self.error(format!("escaping closure captures 'inout' parameter '{}'", self.local(local).name));
                self.undef(self.pointee(address).boxed())
            }
        };
        usage.captured(code).map(capture).collect()
    }

    pub fn closure(&mut self, code: CodeId, is_escaping: bool, ty: Type) -> Managed {
        let (callee, captures) = (self.code_ref(code), self.captures(code));
        let substitutions = identity(self.source().body.code[code].generics.names.len());
        if ty.as_function().is_some_and(|function| function.representation == Representation::C) {
            if !(captures.is_empty() && substitutions.is_empty()) {
                self.error("a C function pointer cannot be formed from a closure that captures context");
            }
            return callee.into();
        }
        if is_escaping || captures.is_empty() {
            return self.make_closure(callee, substitutions, &captures, ty);
        }
        let args = captures.iter().map(|capture| capture.value).collect();
        let on_stack =
            Instruction::PartialApply { callee, substitutions, args, callee_guaranteed: true, on_stack: true };
        let closure = self.add_managed(on_stack).value;
        let value = self.borrow(closure);
        self.add_managed(Instruction::ConvertFunction { value, to: ty })
    }

    /// A closure that owns its captures.
    pub fn make_closure(&mut self, callee: Value, substitutions: TypeList, captures: &[Managed], ty: Type) -> Managed {
        if captures.is_empty() && substitutions.is_empty() {
            return self.add_managed(Instruction::ThinToThickFunction { value: callee, to: ty });
        }
        let args: ValueList = captures.iter().map(|&capture| self.take(capture)).collect();
        let closure =
            Instruction::PartialApply { callee, substitutions, args, callee_guaranteed: true, on_stack: false };
        let closure = self.add_managed(closure);
        self.retype(closure, ty)
    }

    pub fn call_nested(
        &mut self,
        code: CodeId,
        substitutions: &[Type],
        args: &'a [Expr],
        throws: bool,
        ty: Type,
    ) -> Managed {
        let (substitutions, opening) = (self.types(substitutions), opening(args, ty));
        let mut args = self.arguments(args);
        args.extend(self.captures(code));
        let Some(opening) = opening else {
            let callee = self.code_ref(code);
            return self.apply(callee, substitutions, &args, throws);
        };
        let source = Source { code, ..self.source() };
        let callee = Opened::Nested { name: source.name(), ty: source.function_type(self.context), substitutions };
        self.open_and_call(callee, opening, &args, throws)
    }

    pub fn apply_value(&mut self, function: &'a Expr, args: &'a [Expr]) -> Managed {
        let callee = self.operand(function).value;
        let args = self.arguments(args);
        let throws = self.type_of(callee).as_function().is_some_and(|FunctionType { error, .. }| error.is_some());
        self.apply(callee, TypeList::new(), &args, throws)
    }

    pub fn local_accessor(&self, local: LocalId, accessor: Accessor) -> Option<CodeId> {
        self.local(local).accessors.iter().find(|(found, _)| *found == accessor).map(|&(_, code)| code)
    }

    pub fn call_local_accessor(&mut self, id: CodeId, value: Option<Managed>) -> Managed {
        let code = &self.source().body.code[id];
        self.confined(|emitter| {
            let args: Vec<_> = value.into_iter().take(code.params.len()).chain(emitter.captures(id)).collect();
            let callee = emitter.code_ref(id);
            emitter.apply(callee, identity(code.generics.names.len()), &args, code.throws)
        })
    }
}
