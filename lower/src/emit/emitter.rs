//! The state of one function while it is emitted, and the instructions that everything else is made of.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use silo_ir::{
    Attributes, Block, Builder, BuiltinOp, CaseTarget, Declarations, Diagnostic, Edge, Function, FunctionAttributes,
    Inst, Instruction, LoadQualifier, Location, OrderedSet, Ownership, Span, StoreQualifier, Symbol, Type, Value, sym,
};

use super::cleanup::{Cleanups, Exit, Managed};
use super::context::Context;
use super::demand::Calls;
use super::entity::{Callable, Entity};
use super::initialiser::Construction;
use super::local::Variables;
use super::reach::Output;
use super::statement::Targets;
use super::tidy;

/// The cases of `Optional`.
pub(super) const NONE: u32 = 0;
pub(super) const SOME: u32 = 1;

pub(super) struct Emitter<'a> {
    pub context: &'a Context<'a>,
    pub output: &'a mut Output,
    pub func: Function,
    /// Where instructions go. After a terminator it is a new block that nothing leads to, which is dropped in the end.
    block: Block,
    has_left: bool,
    is_target: SecondaryMap<Block, bool>,
    pub span: Option<Span>,
    location: Option<(Span, Location)>,
    pub cleanups: Cleanups<'a>,
    pub targets: Targets,
    pub variables: Variables<'a>,
    /// In an initialiser's own code.
    pub construction: Option<Construction>,
    /// The stack slots that say whether something has been initialised.
    pub flags: Vec<Value>,
    /// What each `witness_method` looks up.
    pub requirements: FxHashMap<Value, Callable>,
    /// The types that this function has met, revealed and declared.
    types: FxHashMap<Type, Type>,
}

impl<'a> Emitter<'a> {
    /// Starts a function, with a parameter for each argument.
    pub fn new(context: &'a Context<'a>, output: &'a mut Output, mut func: Function, span: Option<Span>) -> Self {
        func.attributes |= FunctionAttributes::OSSA;
        let block = func.add_block();
        let (location, cleanups, targets, variables, construction, flags, requirements, types) = Default::default();
        let mut emitter = Self {
            context,
            output,
            func,
            block,
            has_left: false,
            is_target: SecondaryMap::new(),
            span,
            location,
            cleanups,
            targets,
            variables,
            construction,
            flags,
            requirements,
            types,
        };
        emitter.ty(emitter.func.ty);
        for param in &emitter.func.signature().params {
            emitter.add_param(block, param.argument_type(), param.convention.ownership());
        }
        emitter
    }

    pub fn finish(mut self) {
        self.unreachable();
        tidy::tidy(&mut self.func, &self.flags);
        let mut types = OrderedSet::from_iter([self.func.ty]);
        for inst in self.func.all_insts() {
            self.func[inst].instruction.for_each_type(|ty| _ = types.insert(ty));
        }
        self.output.types.extend(types);
        self.output.calls.push(Calls::of(&self.func, &self.requirements));
        self.output.functions.push(self.func);
    }

    /// A type of the checked program, as the IR must see it.
    pub fn ty(&mut self, ty: Type) -> Type {
        *self.types.entry(ty).or_insert_with(|| {
            let revealed = self.context.program.reveal(ty);
            self.context.declared.declare(revealed);
            revealed
        })
    }

    pub fn types(&mut self, types: &[Type]) -> silo_ir::TypeList {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    /// A type of some declaration, for these generic arguments.
    pub fn substitute(&mut self, ty: Type, args: &[Type]) -> Type {
        let ty = self.ty(ty);
        self.ask(|declarations| declarations.substitute(ty, args))
    }

    /// Asks about types that have been through [`Self::ty`].
    pub fn ask<T>(&self, question: impl FnOnce(&Declarations) -> T) -> T {
        question(&self.context.declared.read().declarations)
    }

    pub fn is_in_library(&self) -> bool {
        self.span.is_some_and(|span| self.context.is_in_library(span))
    }

    pub fn is_trivial(&self, ty: Type) -> bool {
        self.ask(|declarations| declarations.is_trivial(ty))
    }

    pub fn is_class(&self, ty: Type) -> bool {
        self.ask(|declarations| declarations.class(ty).is_some())
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.func[value].ty
    }

    pub fn pointee(&self, address: Value) -> Type {
        self.type_of(address).pointee().expect("the value is an address")
    }

    /// Gives what `emit` adds the location of `span`.
    pub fn at<T>(&mut self, span: Span, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.span.replace(span);
        let result = emit(self);
        self.span = outer;
        result
    }

    /// Reports valid code that cannot be compiled, and gives a value to go on with.
    pub fn unsupported(&mut self, feature: impl std::fmt::Display, ty: Type) -> Managed {
        self.output.diagnostics.push(Diagnostic::unsupported(self.span, feature));
        self.undef(ty)
    }

    pub fn error(&mut self, message: impl Into<String>) {
        self.output.diagnostics.push(Diagnostic::error(self.span, message));
    }

    pub fn undef(&mut self, ty: Type) -> Managed {
        let ty = self.ty(ty);
        Managed::borrowed(self.func.undef(ty))
    }

    fn build<T>(&mut self, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        if self.location.map(|(span, _)| span) != self.span {
            self.location = self.span.map(|span| (span, self.context.program.sources().location(span)));
        }
        let declared = self.context.declared.read();
        let mut builder = Builder::at_end(&mut self.func, &declared.declarations, self.block);
        builder.location = self.location.map(|(_, location)| location);
        build(&mut builder)
    }

    pub fn push(&mut self, mut instruction: Instruction) -> Inst {
        instruction.for_each_type_mut(|ty| *ty = self.ty(*ty));
        self.build(|builder| builder.push(instruction))
    }

    /// Adds an instruction and gives its one result.
    pub fn add(&mut self, instruction: Instruction) -> Value {
        self.add_with(Attributes::empty(), instruction)
    }

    pub fn add_with(&mut self, attributes: Attributes, instruction: Instruction) -> Value {
        let inst = self.push(instruction);
        self.func[inst].attributes = attributes;
        self.func.result(inst)
    }

    /// Adds an instruction, and manages its one result.
    pub fn add_managed(&mut self, instruction: Instruction) -> Managed {
        let value = self.add(instruction);
        self.manage(value)
    }

    pub fn unit(&mut self) -> Managed {
        Managed::borrowed(self.build(|builder| builder.unit()))
    }

    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.add(Instruction::IntegerLiteral { ty, value })
    }

    /// Compares an integer with a literal.
    pub fn compare(&mut self, op: BuiltinOp, value: Value, literal: i64) -> Value {
        let args = [value, self.integer(self.type_of(value), literal)][..].into();
        self.add(Instruction::Builtin { op, substitutions: Default::default(), args, ty: Type::bit() })
    }

    pub fn metatype(&mut self, instance: Type) -> Managed {
        self.add_managed(Instruction::Metatype { ty: instance.metatype() })
    }

    pub fn copy(&mut self, value: Value) -> Value {
        self.build(|builder| builder.copy(value))
    }

    pub fn destroy(&mut self, value: Value) {
        self.build(|builder| builder.destroy(value));
    }

    pub fn load(&mut self, address: Value, qualifier: LoadQualifier) -> Value {
        self.build(|builder| builder.load(address, qualifier))
    }

    pub fn load_managed(&mut self, address: Value, qualifier: LoadQualifier) -> Managed {
        let value = self.load(address, qualifier);
        self.manage(value)
    }

    pub fn store(&mut self, value: Managed, address: Value, qualifier: StoreQualifier) {
        let value = self.retype(value, self.pointee(address));
        let value = self.take(value);
        self.build(|builder| builder.store(value, address, qualifier));
    }

    pub fn store_bit(&mut self, is_set: bool, address: Value) {
        let value = self.integer(Type::bit(), is_set.into());
        self.store(Managed::borrowed(value), address, StoreQualifier::Init);
    }

    pub fn none(&mut self, ty: Type) -> Managed {
        self.add_managed(Instruction::Enum { ty, case: NONE, payload: None })
    }

    pub fn some(&mut self, wrapped: Managed) -> Managed {
        let ty = Type::optional(self.type_of(wrapped.value));
        self.forwarding(wrapped, |value| Instruction::Enum { ty, case: SOME, payload: Some(value) })
    }

    /// Whether an enum holds `case`, as a value of the scalar type `ty`.
    pub fn is_case(&mut self, value: Value, case: u32, ty: Type) -> Value {
        let (yes, no) = (self.integer(ty, 1), self.integer(ty, 0));
        self.add(Instruction::SelectEnum {
            value,
            cases: vec![CaseTarget { case, target: yes }],
            default: Some(no),
            ty,
        })
    }

    pub fn trap_if_nil(&mut self, condition: Value) {
        let message = Some(sym!("Unexpectedly found nil while unwrapping an Optional value"));
        self.push(Instruction::CondFail { condition, message });
    }

    /// Refers to a function of the module, which is emitted in its turn.
    pub fn function_ref(&mut self, entity: Entity) -> Value {
        let (name, ty) = self.request(entity);
        self.add(Instruction::FunctionRef { name, ty })
    }

    /// Asks for a function and gives its name and its type.
    pub fn request(&mut self, entity: Entity) -> (Symbol, Type) {
        let (name, ty) = self.context.reference(&entity);
        let name = if entity.borrows_generics() { format!("{name} in {}", self.func.name).into() } else { name };
        self.output.requests.push((name, entity));
        (name, ty)
    }

    /// The function's parameters, with those that it owns as temporaries.
    pub fn parameters(&mut self) -> Vec<Managed> {
        self.func.params(self.func.entry()).to_vec().into_iter().map(|param| self.manage(param)).collect()
    }

    pub fn add_block(&mut self) -> Block {
        self.func.add_block()
    }

    pub fn add_param(&mut self, block: Block, ty: Type, ownership: Ownership) -> Value {
        let ty = self.ty(ty);
        self.build(|builder| builder.param(block, ty, ownership))
    }

    /// Goes on in a block. If the current one has no terminator, control cannot reach its end.
    pub fn enter(&mut self, block: Block) {
        self.block = block;
        self.has_left = false;
    }

    /// Fills a block, and comes back to the current one.
    pub fn aside(&mut self, block: Block, emit: impl FnOnce(&mut Self)) {
        let current = (self.block, self.has_left);
        self.enter(block);
        self.scoped(emit);
        self.unreachable();
        (self.block, self.has_left) = current;
    }

    /// Whether no block has been entered since the last terminator, so that what is emitted now will be dropped.
    pub fn has_left(&self) -> bool {
        self.has_left
    }

    /// Whether anything jumps to the block yet.
    pub fn is_target(&self, block: Block) -> bool {
        self.is_target[block]
    }

    /// After a terminator, goes on in a block unless nothing leads there.
    pub fn enter_if_target(&mut self, block: Block) {
        if self.is_target(block) {
            self.enter(block);
        }
    }

    pub fn unreachable(&mut self) {
        self.terminate(Instruction::Unreachable {});
    }

    /// Goes on in a block that is passed one value.
    pub fn enter_with(&mut self, block: Block, ty: Type, ownership: Ownership) -> Value {
        self.enter(block);
        self.add_param(block, ty, ownership)
    }

    pub fn terminate(&mut self, terminator: Instruction) {
        if self.has_left {
            return;
        }
        terminator.for_each_successor(|block| self.is_target[block] = true);
        self.push(terminator);
        self.block = self.add_block();
        self.has_left = true;
    }

    /// Jumps within the current scope.
    pub fn jump(&mut self, block: Block, args: &[Value]) {
        self.terminate(Instruction::Br { target: Edge::new(block, args.iter().copied()) });
    }

    /// Gives the blocks for true and for false.
    pub fn fork(&mut self, condition: Value) -> (Block, Block) {
        let (on_true, on_false) = (self.add_block(), self.add_block());
        self.terminate(Instruction::CondBr {
            condition,
            on_true: Edge::new(on_true, []),
            on_false: Edge::new(on_false, []),
        });
        (on_true, on_false)
    }

    /// Goes on if the condition is true, and otherwise leaves.
    pub fn continue_if(&mut self, condition: Value, otherwise: Exit) {
        let (on_true, on_false) = self.fork(condition);
        self.enter(on_false);
        self.leave(otherwise, &[]);
        self.enter(on_true);
    }

    pub fn if_else(&mut self, condition: Value, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (on_true, on_false) = self.fork(condition);
        let done = self.add_block();
        self.enter(on_true);
        self.scoped(then);
        self.jump(done, &[]);
        self.enter(on_false);
        self.scoped(otherwise);
        self.jump(done, &[]);
        self.enter(done);
    }

    /// Goes on with what an optional wraps. If it is `nil`, `on_nil` must leave.
    pub fn unwrap_or(&mut self, optional: Managed, on_nil: impl FnOnce(&mut Self)) -> Managed {
        let value = self.forward(optional);
        let wrapped = self.type_of(value).wrapped().expect("the value is an optional");
        let (some, none) = (self.add_block(), self.add_block());
        let cases = vec![CaseTarget { case: SOME, target: some }, CaseTarget { case: NONE, target: none }];
        self.terminate(Instruction::SwitchEnum { value, cases, default: None });
        self.enter(none);
        on_nil(self);
        let payload = self.enter_with(some, wrapped, self.func[value].ownership);
        self.manage(payload)
    }
}
