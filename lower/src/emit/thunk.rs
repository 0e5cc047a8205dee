//! Functions that only convert their arguments and call another: witnesses, overrides, openers and adapters.

use silo_ir::{
    AccessKind, Contains, FunctionType, Generics, Instruction, LoadQualifier, Parameter, ParameterConvention, Symbol,
    Type, TypeKind, TypeList,
};

use super::cleanup::Managed;
use super::context::{Context, identity};
use super::emitter::Emitter;
use super::entity::{Callable, Callee, Entity, Opened, Opener};
use super::signature::{generics, thin};
use crate::typed::NominalKind;

/// Replaces each opened type, given the existential that it was opened from.
pub(super) fn replace_opened(ty: Type, replace: impl Fn(Type) -> Type + Copy) -> Type {
    match ty.kind() {
        _ if !ty.contains(Contains::OPENED) => ty,
        TypeKind::Opened { existential, .. } => replace(*existential),
        _ => ty.map_children(|child| replace_opened(child, replace)),
    }
}

/// The generic parameters of a witness: the nominal type's, then `Self`, then the requirement's own.
struct WitnessScope<'a> {
    context: &'a Context<'a>,
    /// For each of those parameters. `Self` is the nominal type.
    known: TypeList,
    self_index: u32,
    /// A class's `Self` may be a subclass, so it stays a parameter.
    is_class: bool,
}

impl<'a> WitnessScope<'a> {
    fn new(context: &'a Context<'a>, name: Symbol, requirement: Callable) -> Self {
        let nominal = context.program.nominal(name);
        let count = nominal.generics.names.len();
        let mut known = identity(count + context.header(requirement.member()).generics.names.len());
        known[count] = Type::nominal(name, identity(count));
        Self {
            context,
            known,
            self_index: count as u32,
            is_class: nominal.kind == NominalKind::Class && !nominal.is_final,
        }
    }

    /// Resolves `Self` as far as it is known, and its associated types wholly.
    fn resolve(&self, ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Param(index) if self.is_class && *index == self.self_index => ty,
            TypeKind::Param(_) | TypeKind::Member { .. } => self.context.program.substitute(ty, &self.known),
            _ => ty.map_children(|child| self.resolve(child)),
        }
    }
}

impl Context<'_> {
    pub fn witness_signature(&self, nominal: Symbol, requirement: Callable) -> FunctionType {
        let scope = WitnessScope::new(self, nominal, requirement);
        let shifted: TypeList = (scope.self_index..scope.known.len() as u32).map(Type::param).collect();
        let mut outer = generics(&self.program.nominal(nominal).generics);
        outer.count += 1;
        if let Some(protocol) = self.header(requirement.member()).owner {
            outer.requirements.extend(self.program.conformance(nominal, protocol.nominal).conditions);
        }
        self.restated(requirement, outer, 1, |ty| scope.resolve(ty.replace_params(&shifted)))
    }

    pub fn override_signature(&self, implementation: Callable, overridden: Callable) -> FunctionType {
        let header = self.header(implementation.member());
        let args = self.inherited_arguments(header, self.header(overridden.member()));
        let mut signature = FunctionType { generics: generics(&header.generics), ..self.signature(overridden) };
        signature.types_mut().for_each(|ty| *ty = self.program.substitute(*ty, &args));
        signature
    }

    /// Its last generic parameter is the dynamic type. It borrows every argument that is not inout.
    pub fn opener_signature(&self, Opener { callee, opening, params, generics: outer }: &Opener) -> FunctionType {
        // A nested function's captures may overlap.
        let (called, by_address) = match callee {
            Opened::Member(callee) => {
                (self.reference(&Entity::Callable(callee.callable)).1, ParameterConvention::Inout)
            }
            Opened::Nested { ty, .. } => (*ty, ParameterConvention::InoutAliasable),
        };
        let parameter = |ty: Type| match ty.pointee() {
            Some(pointee) => Parameter::new(pointee, by_address),
            None => Parameter::new(ty, ParameterConvention::Guaranteed),
        };
        let generics = Generics { count: outer.count + 1, ..outer.clone() };
        let (result, throws) = (opening.result, called.as_function().is_some_and(|function| function.error.is_some()));
        let signature = thin(generics, params.iter().copied().map(parameter).collect(), result, throws);
        match result.is_address() {
            true => FunctionType { yields: Some(parameter(result)), results: Vec::new(), ..signature },
            false => signature,
        }
    }
}

impl Emitter<'_> {
    pub fn witness_thunk(&mut self, nominal: Symbol, requirement: Callable) {
        let witness = match self.context.program.witness(nominal, requirement.member()) {
            Ok(witness) => witness,
            Err(diagnostic) => return self.output.diagnostics.push(diagnostic),
        };
        let scope = WitnessScope::new(self.context, nominal, requirement);
        let callee = Callee {
            dispatch: self.context.header(witness.member).dispatch,
            ..Callee::direct(
                requirement.of(witness.member),
                witness.substitutions.iter().map(|&ty| scope.resolve(ty)).collect(),
            )
        };
        let args = self.parameters();
        self.tail_call(&callee, &args);
    }

    /// Calls a function that has the same generic parameters.
    pub fn forwarder(&mut self, implementation: Callable) {
        let args = self.parameters();
        let callee = Callee::direct(implementation, identity(self.func.signature().generics.count as usize));
        self.tail_call(&callee, &args);
    }

    pub fn opener(&mut self, Opener { callee, opening, .. }: &Opener) {
        let dynamic = Type::param(self.func.signature().generics.count - 1);
        let mut args = self.parameters();
        let value = args[opening.position].value;
        args[opening.position] = self.add_managed(match self.type_of(value) {
            ty if ty.is_address() => {
                Instruction::OpenExistentialAddr { address: value, kind: AccessKind::Modify, to: dynamic.address() }
            }
            ty if ty.instance().is_some() => Instruction::UncheckedTrivialBitCast { value, to: dynamic.metatype() },
            _ => Instruction::OpenExistentialValue { value, to: dynamic },
        });
        let substitutions = callee.substitutions().iter().map(|&ty| replace_opened(ty, |_| dynamic)).collect();
        let result = match *callee {
            Opened::Member(ref callee) => self.relay(&Callee { substitutions, ..callee.clone() }, &args),
            Opened::Nested { name, ty, .. } => {
                let function = self.add(Instruction::FunctionRef { name, ty });
                self.apply(function, substitutions, &args, true)
            }
        };
        self.hand_back(result);
    }

    pub fn adapter(&mut self) {
        let mut args = self.parameters();
        let function = args.pop().expect("an adapter captures a function").value;
        let args = self.adapt_arguments(self.type_of(function), &args);
        let result = self.apply(function, TypeList::new(), &args, true);
        self.hand_back(result);
    }

    pub fn converter(&mut self) {
        let value = self.parameters()[0];
        self.hand_back(value);
    }

    pub fn tail_call(&mut self, callee: &Callee, args: &[Managed]) {
        let result = self.relay(callee, args);
        self.hand_back(result);
    }

    /// Calls a member with arguments that may need converting. It may do without the last, which is `self`.
    pub fn relay(&mut self, callee: &Callee, args: &[Managed]) -> Managed {
        let generic = self.ty(self.context.reference(&Entity::Callable(callee.callable)).1);
        let substitutions = self.types(&callee.substitutions);
        let ty = self.ask(|declarations| declarations.specialise(generic, &substitutions));
        let args = self.adapt_arguments(ty, args);
        self.invoke(callee, &args, true)
    }

    fn adapt_arguments(&mut self, function: Type, args: &[Managed]) -> Vec<Managed> {
        let params = &function.as_function().expect("the callee is a function").params;
        let adapt = |(param, &argument): (&Parameter, &Managed)| {
            match (self.type_of(argument.value).is_address(), param.convention.is_indirect()) {
                (true, true) => argument,
                (false, false) => self.convert(argument, param.ty),
                // A mutating requirement is met by a member that is not, or the reverse for a class.
                (true, false) => {
                    let value = self.load_managed(argument.value, LoadQualifier::Copy);
                    self.convert(value, param.ty)
                }
                (false, true) => {
                    let value = self.convert(argument, param.ty);
                    self.materialise(value).0.into()
                }
            }
        };
        params.iter().zip(args).map(adapt).collect()
    }

    /// Returns or yields what the callee gave.
    fn hand_back(&mut self, result: Managed) {
        let signature = self.func.signature();
        if signature.yields.is_some() {
            self.yield_address(result.value);
        } else if !signature.result().is_unit() {
            let result = self.convert(result, signature.result());
            self.return_value(result);
        }
    }
}
