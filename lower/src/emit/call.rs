//! Calls: their arguments, how the callee is found, and where an error goes.

use silo_ir::{
    Contains, FunctionType, Instruction, Method, Ownership, ParameterConvention, Type, TypeList, Value, ValueList, sym,
};

use super::cleanup::{Cleanup, Managed};
use super::emitter::Emitter;
use super::entity::{Callable, Callee, Entity, Opened, Opener, Opening};
use super::place::{Intent, Place};
use super::thunk::replace_opened;
use crate::typed::{Dispatch, Expr, ExprKind, FuncId, Header, Member, StorageId, Use};

/// An argument that has been evaluated as far as it is in its turn.
enum Argument {
    Value(Managed),
    /// Its access begins after all arguments have been evaluated.
    Inout(Place),
    /// The same, but its address is passed as a pointer of this type.
    Pointer(Place, Type),
    /// Comes after those that are written.
    Default,
}

/// The existential among a call's arguments that is opened, if any.
pub(super) fn opening<'a>(args: impl IntoIterator<Item = &'a Expr>, result: Type) -> Option<Opening> {
    let is_opened = |argument: &Expr| match &argument.kind {
        ExprKind::Inout(place) => matches!(place.kind, ExprKind::Open(_)),
        kind => matches!(kind, ExprKind::Open(_)),
    };
    let position = args.into_iter().position(is_opened)?;
    Some(Opening { position, result })
}

pub(super) fn is_never(ty: Type) -> bool {
    ty.as_nominal().is_some_and(|(name, _)| name == sym!("Never"))
}

impl<'a> Emitter<'a> {
    pub fn call(&mut self, usage: &'a Use<FuncId>, throws: bool, ty: Type) -> Managed {
        let header = &self.context.program.func(usage.id).header;
        self.confined(|emitter| {
            if header.is_builtin {
                return emitter.builtin(header.name, usage, ty);
            }
            let receiver = usage.receiver.as_ref().and_then(|receiver| match emitter.context.self_owner(header) {
                Some(_) => Some(emitter.argument(receiver)),
                None => {
                    emitter.evaluate_unused(receiver);
                    None
                }
            });
            let callee =
                Callee { opening: opening(usage.args.iter().chain(&usage.receiver), ty), ..emitter.callee(usage) };
            let args = emitter.member_arguments(Member::Func(usage.id), &usage.args, &callee.substitutions, receiver);
            if header.name == sym!("/") && emitter.are_float_zeros(&args) && emitter.context.is_in_library(header.span)
            {
                // Swift works this out while compiling, and gets a NaN without the sign that the processor gives it.
                return emitter.add_managed(Instruction::FloatLiteral { ty, bits: f64::NAN.to_bits() });
            }
            let result = emitter.invoke(&callee, &args, throws);
            emitter.retype(result, ty)
        })
    }

    fn are_float_zeros(&self, args: &[Managed]) -> bool {
        args.iter().all(|arg| {
            matches!(self.func.defining_instruction(arg.value), Some(Instruction::FloatLiteral { bits: 0, .. }))
        })
    }

    pub fn callee(&mut self, usage: &Use<FuncId>) -> Callee {
        let dispatch = self.dispatch(&self.context.program.func(usage.id).header, usage);
        Callee { dispatch, ..Callee::direct(Callable::Func(usage.id), self.types(&usage.substitutions)) }
    }

    pub fn dispatch<Id>(&self, header: &Header, usage: &Use<Id>) -> Dispatch {
        let is_exact = |receiver: &Expr| matches!(receiver.kind, ExprKind::Metatype);
        match header.dispatch {
            Dispatch::Class if usage.is_super || usage.receiver.as_ref().is_some_and(is_exact) => Dispatch::Direct,
            dispatch => dispatch,
        }
    }

    /// Evaluates a receiver that the callee does without.
    pub fn evaluate_unused(&mut self, receiver: &'a Expr) {
        if !matches!(receiver.kind, ExprKind::Metatype) {
            self.scoped(|emitter| emitter.expression(receiver));
        }
    }

    /// The value of an expression, for use within the current statement only.
    pub fn operand(&mut self, expression: &'a Expr) -> Managed {
        if let Some(parameter) = self.last_use(expression) {
            return parameter;
        }
        if !self.is_steady(expression) {
            return self.expression(expression);
        }
        let place = self.place(expression, Intent::Read);
        let value = self.lend(&place);
        self.retype(value, expression.ty)
    }

    fn argument(&mut self, argument: &'a Expr) -> Argument {
        match &argument.kind {
            ExprKind::Default => Argument::Default,
            ExprKind::Open(existential) => self.argument(existential),
            ExprKind::Inout(place) => Argument::Inout(self.place(place, Intent::Change)),
            ExprKind::Convert(place) if matches!(place.kind, ExprKind::Inout(_)) => {
                Argument::Pointer(self.place(place, Intent::Change), argument.ty)
            }
            _ => Argument::Value(self.operand(argument)),
        }
    }

    /// The arguments of a callee that is not a member.
    pub fn arguments(&mut self, args: impl IntoIterator<Item = &'a Expr>) -> Vec<Managed> {
        let mut written: Vec<_> = args.into_iter().enumerate().collect();
        written.sort_by_key(|(_, argument)| matches!(argument.kind, ExprKind::Postponed(_)));
        let mut evaluated: Vec<_> =
            written.into_iter().map(|(position, argument)| (position, self.argument(argument))).collect();
        evaluated.sort_by_key(|&(position, _)| position);
        self.begin_accesses(evaluated.into_iter().map(|(_, argument)| argument).collect())
    }

    pub fn delegated_arguments(&mut self, usage: &'a Use<FuncId>, substitutions: &[Type]) -> Vec<Managed> {
        self.member_arguments(Member::Func(usage.id), &usage.args, substitutions, None)
    }

    /// They are borrowed, since each accessor needs them.
    pub fn indices(&mut self, usage: &'a Use<StorageId>, substitutions: &[Type]) -> Vec<Managed> {
        // The statement may assign the variable that an index comes from, so none is on loan.
        let evaluate = |index: &'a Expr| match &index.kind {
            ExprKind::Default => Argument::Default,
            ExprKind::Open(existential) => Argument::Value(self.expression(existential)),
            _ => Argument::Value(self.expression(index)),
        };
        let mut indices: Vec<_> = usage.args.iter().map(evaluate).collect();
        self.supply_defaults(Member::Storage(usage.id), &mut indices, substitutions);
        self.begin_accesses(indices).into_iter().map(|index| index.value.into()).collect()
    }

    fn member_arguments(
        &mut self,
        member: Member,
        args: &'a [Expr],
        substitutions: &[Type],
        receiver: Option<Argument>,
    ) -> Vec<Managed> {
        let mut evaluated = Vec::with_capacity(args.len() + 1);
        for (index, argument) in args.iter().enumerate() {
            evaluated.push(match self.argument(argument) {
                Argument::Value(value) if self.context.lazy_member(member, index).is_some() => {
                    Argument::Value(self.some(value))
                }
                argument => argument,
            });
        }
        self.supply_defaults(member, &mut evaluated, substitutions);
        evaluated.extend(receiver);
        self.begin_accesses(evaluated)
    }

    fn supply_defaults(&mut self, member: Member, args: &mut [Argument], substitutions: &[Type]) {
        for (index, argument) in (0..).zip(args).filter(|(_, argument)| matches!(argument, Argument::Default)) {
            let function = self.function_ref(Entity::Default(member, index));
            let substitutions = substitutions.iter().map(|&ty| replace_opened(ty, |existential| existential)).collect();
            *argument = Argument::Value(self.apply(function, substitutions, &[], false));
        }
    }

    fn begin_accesses(&mut self, args: Vec<Argument>) -> Vec<Managed> {
        let begin = |argument| match argument {
            Argument::Value(value) => value,
            Argument::Inout(place) => self.modify(&place).into(),
            Argument::Pointer(place, ty) => {
                let (value, to) = (self.modify(&place), Type::raw_pointer());
                let pointer = self.add_managed(Instruction::AddressToPointer { value, to });
                self.convert(pointer, ty)
            }
            Argument::Default => unreachable!("only a member has defaults, and they have been supplied"),
        };
        args.into_iter().map(begin).collect()
    }

    /// Calls a member with all its arguments, `self` last.
    pub fn invoke(&mut self, callee: &Callee, args: &[Managed], throws: bool) -> Managed {
        if let Some(opening) = callee.opening {
            return self.open_and_call(
                Opened::Member(Callee { opening: None, ..callee.clone() }),
                opening,
                args,
                throws,
            );
        }
        let entity = Entity::Callable(callee.callable);
        let function = match (callee.dispatch, self.context.header(callee.callable.member()).owner.zip(args.last())) {
            (Dispatch::Direct, _) | (_, None) => self.function_ref(entity),
            (dispatch, Some((owner, receiver))) => {
                let (selector, ty) = self.context.reference(&entity);
                let method = Method { owner: owner.nominal, selector };
                if dispatch == Dispatch::Class {
                    self.output.dispatched.push(callee.callable);
                    self.add(Instruction::ClassMethod { receiver: receiver.value, method, ty })
                } else {
                    self.ty(Type::existential([owner.nominal]));
                    let conformer = callee.substitutions[0];
                    let witness = self.add(Instruction::WitnessMethod { conformer, method, opened: None, ty });
                    self.requirements.insert(witness, callee.callable);
                    witness
                }
            }
        };
        self.apply(function, callee.substitutions.clone(), args, throws)
    }

    /// Calls a function by way of a thunk, which is looked up by the dynamic type of one of the arguments.
    pub fn open_and_call(&mut self, callee: Opened, opening: Opening, args: &[Managed], throws: bool) -> Managed {
        let params: TypeList = args.iter().map(|argument| self.type_of(argument.value)).collect();
        let (generics, substitutions) =
            self.generics_for(params.iter().chain(callee.substitutions()).chain([&opening.result]));
        let (function, whole) =
            self.request(Entity::Opener(Opener { callee, opening, params, generics: generics.clone() }.into()));
        // The thunk's last generic parameter is the dynamic type, which its signature does not mention.
        let signature = whole.as_function().expect("a thunk is a function");
        let ty = self.context.function_type(FunctionType { generics, ..signature.clone() });
        let existential = args[opening.position].value;
        let thunk = self.scoped(|emitter| {
            let is_in_memory = emitter.type_of(existential).is_address();
            let receiver =
                if is_in_memory { emitter.load_borrow(existential, Cleanup::EndLoan).value } else { existential };
            emitter.add(Instruction::OpenMethod { receiver, function, ty })
        });
        self.apply(thunk, substitutions, args, throws)
    }

    /// Calls one of the library's functions that the compiler knows.
    pub fn call_library(&mut self, name: &str, substitutions: TypeList, args: &[Managed]) -> Managed {
        let callable = Callable::Func(self.context.program.library_function(name));
        self.relay(&Callee::direct(callable, substitutions), args)
    }

    /// Calls a function value. A coroutine gives what it yields, and is resumed when the scope ends.
    pub fn apply(&mut self, callee: Value, substitutions: TypeList, args: &[Managed], throws: bool) -> Managed {
        debug_assert!(substitutions.iter().all(|ty| !ty.contains(Contains::OPENED)));
        let substitutions = self.types(&substitutions);
        let ty = self.ask(|declarations| declarations.specialise(self.type_of(callee), &substitutions));
        let signature = ty.as_function().expect("the callee is a function");
        debug_assert_eq!(signature.params.len(), args.len(), "in `{}`, a call of `{ty}`", self.func.name);
        let pass = |(param, &argument): (&silo_ir::Parameter, &Managed)| {
            let argument = self.retype(argument, param.argument_type());
            if param.convention == ParameterConvention::Owned { self.take(argument) } else { argument.value }
        };
        let args: ValueList = signature.params.iter().zip(args).map(pass).collect();
        let result = match signature.error.zip(self.targets.catch).filter(|_| throws) {
            _ if signature.yields.is_some() => {
                let call = self.push(Instruction::BeginApply { callee, substitutions, args });
                self.defer(Cleanup::EndApply(self.func[call].results[1]));
                self.func.result(call)
            }
            Some((error_type, catch)) => {
                let (normal, error) = (self.add_block(), self.add_block());
                self.terminate(Instruction::TryApply { callee, substitutions, args, normal, error });
                let error = self.enter_with(error, error_type, Ownership::Owned);
                self.leave(catch, &[error]);
                self.enter_with(normal, signature.result(), Ownership::Owned)
            }
            None => self.add(Instruction::Apply { callee, substitutions, args }),
        };
        if is_never(signature.result()) {
            self.unreachable();
        }
        self.manage(result)
    }
}
