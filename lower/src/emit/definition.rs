//! Emits the function that an entity stands for, and those of the closures within it.

use silo_ir::{Function, FunctionAttributes, Instruction, Span, Symbol, Type};

use super::cleanup::Managed;
use super::context::Context;
use super::emitter::Emitter;
use super::entity::{Callable, Entity};
use super::local::Source;
use super::moves::Moves;
use super::reach::Output;
use super::usage::{Capture, Usage};
use crate::typed::{Accessor, Body, BodyId, FuncId, FuncKind, Header, Implementation, Member, Passing};

pub(super) fn define(context: &Context<'_>, name: Symbol, entity: &Entity) -> Output {
    let mut output = Output::default();
    let header = header_of(context, entity);
    let body = match written_body(context, entity).map(|id| context.body(id)).transpose() {
        Ok(body) => body,
        Err(diagnostics) => return Output { diagnostics, ..output },
    };
    let mut func = Function::new(name, context.type_of(entity), attributes(context, entity, body.is_some()));
    func.param_names = header.map(|header| header.generics.names.clone()).unwrap_or_default();
    if matches!(entity, Entity::Callable(_)) && func.signature().representation == silo_ir::Representation::C {
        func.attributes = FunctionAttributes::empty();
        return Output { types: vec![func.ty], functions: vec![func], ..output };
    }
    let Some(body) = body.as_deref() else {
        let span = header.map(|header| header.span);
        Emitter::new(context, &mut output, func, span).function(|emitter| emitter.implicit(entity));
        return output;
    };
    let usage = Usage::new(context, body);
    let root = Source { body, usage: &usage, code: Body::ROOT, root: name };
    written(context, &mut output, func, root, |emitter| emitter.written_root(entity));
    for (id, code) in body.code.iter().skip(1).filter(|&(id, _)| usage.is_used(id)) {
        let source = Source { code: id, ..root };
        let mut func = Function::new(source.name(), source.function_type(context), FunctionAttributes::empty());
        func.param_names = code.generics.names.clone();
        written(context, &mut output, func, source, |emitter| {
            let parameters = emitter.parameters();
            let own = parameters.len() - usage.captured(id).count();
            emitter.declare_captures(&parameters[own..]);
            emitter.declare_parameters(&parameters[..own]);
            emitter.block(&code.block);
        });
    }
    output
}

fn written<'a>(
    context: &'a Context<'a>,
    output: &'a mut Output,
    func: Function,
    source: Source<'a>,
    emit: impl FnOnce(&mut Emitter<'a>),
) {
    let span = source.body.code[source.code].block.span;
    let mut emitter = Emitter::new(context, output, func, Some(Span { end: span.start, ..span }));
    emitter.variables.source = Some(source);
    emitter.function(emit);
}

/// The declaration that the entity belongs to, unless it is a thunk.
fn header_of<'a>(context: &Context<'a>, entity: &Entity) -> Option<&'a Header> {
    Some(context.header(match *entity {
        Entity::Callable(callable) => callable.member(),
        Entity::Initialising(id) => Member::Func(id),
        Entity::Initial(id) | Entity::Once(id) | Entity::Initialise(id) => Member::Storage(id),
        Entity::Default(member, _) => member,
        _ => return None,
    }))
}

fn written_body(context: &Context<'_>, entity: &Entity) -> Option<BodyId> {
    let is_written = |id| matches!(context.program.func(id).implementation, Implementation::Written);
    let is_implicit = |id| {
        matches!(context.program.func(id).implementation, Implementation::Memberwise(_) | Implementation::Inherited)
    };
    match *entity {
        Entity::Main => Some(BodyId::Main),
        Entity::Callable(Callable::Func(id)) if is_written(id) && !context.is_designated(id) => Some(BodyId::Func(id)),
        Entity::Initialising(id) if is_written(id) => Some(BodyId::Func(id)),
        Entity::Callable(Callable::Accessor(id, accessor)) => {
            context.program.storage(id).accessors.contains(&accessor).then_some(BodyId::Accessor(id, accessor))
        }
        Entity::Initial(id) => Some(BodyId::Initial(id)),
        Entity::Default(Member::Func(id), _) if is_implicit(id) => None,
        Entity::Default(member, index) => Some(BodyId::Default(member, index)),
        _ => None,
    }
}

fn attributes(context: &Context<'_>, entity: &Entity, is_written: bool) -> FunctionAttributes {
    match entity {
        Entity::Main | Entity::Adapter { .. } | Entity::Converter { .. } => FunctionAttributes::empty(),
        Entity::Export(..) => FunctionAttributes::EXPORTED,
        Entity::Once(_) => FunctionAttributes::ALWAYS_INLINE,
        Entity::Initialise(_) => {
            FunctionAttributes::LAZY_INITIALISER | FunctionAttributes::NO_INLINE | FunctionAttributes::COLD
        }
        Entity::Initial(_) | Entity::Default(..) => FunctionAttributes::empty(),
        Entity::Callable(callable) if is_written => context.attributes(*callable),
        Entity::Initialising(id) if is_written => context.attributes(Callable::Func(*id)),
        Entity::Callable(_) | Entity::Initialising(_) => FunctionAttributes::ALWAYS_INLINE,
        Entity::Witness(..) | Entity::Override { .. } | Entity::Opener(_) => FunctionAttributes::TRANSPARENT,
    }
}

impl Emitter<'_> {
    /// Emits a whole function, with the ways out of it.
    fn function(mut self, body: impl FnOnce(&mut Self)) {
        let signature = self.func.signature();
        let returning = self.exit_with(signature.result());
        self.targets.returning = Some(returning);
        self.targets.catch = signature.error.map(|error| self.exit_with(error).unwinding());
        self.targets.unwind = signature.yields.map(|_| self.exit().unwinding());
        self.scoped(body);
        if signature.result().is_unit() {
            self.jump(returning.block, &[])
        } else {
            self.unreachable()
        }
        let value = self.owned(|emitter| emitter.arrive(returning));
        self.terminate(Instruction::Return { value });
        if let Some(catch) = self.targets.catch {
            let value = self.owned(|emitter| emitter.arrive(catch));
            self.terminate(Instruction::Throw { value });
        }
        if let Some(unwind) = self.targets.unwind {
            self.enter(unwind.block);
            self.terminate(Instruction::Unwind {});
        }
        self.finish();
    }

    pub fn declare_parameters(&mut self, parameters: &[Managed]) {
        let Source { body, code, usage, .. } = self.source();
        let code = &body.code[code];
        // Swift keeps any other owned parameter to the end, which a program could tell.
        let may_move = |passing| passing == Passing::Consuming || self.context.is_in_library(code.block.span);
        let is_movable = |local| usage.capture(local) == Capture::Value && !usage.is_captured(local);
        let params = || code.params.iter().copied().zip(parameters.iter().copied());
        let movable = params()
            .filter(|&((local, passing), value)| value.is_temporary() && may_move(passing) && is_movable(local));
        let mut moves = Moves::default();
        movable.for_each(|((local, _), _)| moves.plan(self.context.program, &code.block, local));
        self.variables.moves = moves;
        for ((local, _), parameter) in params() {
            self.declare(local, parameter);
        }
    }

    fn written_root(&mut self, entity: &Entity) {
        match *entity {
            Entity::Main => self.top_level(),
            Entity::Initialising(id) => self.initialising(id),
            Entity::Callable(Callable::Func(id))
                if matches!(self.context.program.func(id).kind, FuncKind::Initialiser { .. }) =>
            {
                self.value_initialiser(id);
            }
            _ => self.member(entity),
        }
    }

    fn top_level(&mut self) {
        let catch = self.exit_with(Type::error()).unwinding();
        self.targets.catch = Some(catch);
        self.root_block();
        self.targets.catch = None;
        let unit = self.unit();
        self.return_value(unit);
        self.handle(catch, |emitter, error| _ = emitter.call_library("_uncaughtError", Default::default(), &[error]));
    }

    fn member(&mut self, entity: &Entity) {
        let body = self.source().body;
        let mut parameters = self.parameters();
        if let Some(receiver) = body.self_local {
            let takes_self = match entity {
                Entity::Callable(callable) => self.context.self_owner(self.context.header(callable.member())).is_some(),
                _ => !parameters.is_empty(),
            };
            let ty = body.locals[receiver].ty;
            match takes_self.then(|| parameters.pop()).flatten() {
                Some(value) => self.declare(receiver, value),
                None if ty.instance().is_some() => {
                    let metatype = self.add_managed(Instruction::Metatype { ty });
                    self.declare(receiver, metatype);
                }
                None => {}
            }
        }
        self.declare_parameters(&parameters);
        self.root_block();
    }

    fn implicit(&mut self, entity: &Entity) {
        match *entity {
            Entity::Callable(Callable::Func(id)) => match &self.context.program.func(id).implementation {
                _ if self.context.is_designated(id) => self.allocator(id),
                Implementation::Memberwise(fields) => self.memberwise(id, fields),
                _ => _ = self.unsupported("a call of a function without a body", Type::unit()),
            },
            Entity::Callable(Callable::Accessor(id, accessor @ (Accessor::Get | Accessor::Set | Accessor::Modify))) => {
                self.implicit_accessor(id, accessor);
            }
            Entity::Initialising(id) => self.initialising(id),
            Entity::Default(Member::Func(id), index) => self.implicit_default(id, index),
            Entity::Once(id) => self.once(id),
            Entity::Initialise(id) => self.initialise_global(id),
            Entity::Witness(nominal, requirement) => self.witness_thunk(nominal, requirement),
            Entity::Override { implementation, .. } => self.forwarder(implementation),
            Entity::Export(id, _) => self.forwarder(Callable::Func(id)),
            Entity::Opener(ref opener) => self.opener(opener),
            Entity::Converter { .. } => self.converter(),
            Entity::Adapter { .. } => self.adapter(),
            Entity::Main | Entity::Initial(_) | Entity::Default(..) | Entity::Callable(_) => {
                unreachable!("it has a written body")
            }
        }
    }

    /// The default of a parameter of a memberwise or an inherited initialiser.
    fn implicit_default(&mut self, id: FuncId, index: u32) {
        let func = self.context.program.func(id);
        let value = match (&func.implementation, func.header.overrides) {
            (Implementation::Memberwise(_), _)
                if self.context.lazy_member(Member::Func(id), index as usize).is_some() =>
            {
                self.none(self.func.signature().result())
            }
            (Implementation::Memberwise(fields), _) => self.declared_value(fields[index as usize]),
            (_, inherited) => {
                let inherited = inherited.expect("an inherited initialiser overrides its original");
                let default = self.function_ref(Entity::Default(inherited, index));
                self.apply(
                    default,
                    self.context.inherited_arguments(&func.header, self.context.header(inherited)),
                    &[],
                    false,
                )
            }
        };
        self.return_value(value);
    }
}
