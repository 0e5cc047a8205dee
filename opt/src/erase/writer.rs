//! Builds an erased function: run-time types, conversions between representations, and calls.

use rustc_hash::FxHashMap;
use silo_ir::analysis::{Cfg, Liveness, Uses};
use silo_ir::{
    Block, Builder, BuiltinOp, BuiltinType, Edge, Instruction, LoadQualifier, Ownership, ParameterConvention,
    StoreQualifier, Symbol, Type, TypeKind, TypeList, Value, ValueList,
};

use super::flow::{Cell, arguments_of};
use super::instance::{Callable, Instance};
use super::representation::{run_time_type, split_head};
use super::{Job, Program};
use crate::Editor;

pub struct Writer<'a, 'm> {
    pub builder: Builder<'a>,
    pub program: &'a mut Program<'m>,
    /// The run-time type of each generic parameter in scope.
    params: Vec<Value>,
    /// Which heads each of those may have.
    cells: Vec<Cell>,
    /// Borrows of converted copies, which end after their last uses.
    loans: Vec<Value>,
    /// For the token of each coroutine, what must move back once it has ended.
    suspended: FxHashMap<Value, Vec<Moved>>,
}

/// A value that has moved from its `home` to a stack slot with another representation.
#[derive(Clone, Copy)]
struct Moved {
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

pub fn word() -> Type {
    Type::builtin(BuiltinType::Int(64))
}

pub fn bit() -> Type {
    Type::builtin(BuiltinType::Int(1))
}

impl<'a, 'm> Writer<'a, 'm> {
    pub fn new(builder: Builder<'a>, program: &'a mut Program<'m>) -> Self {
        Self {
            builder,
            program,
            params: Vec::new(),
            cells: Vec::new(),
            loans: Vec::new(),
            suspended: FxHashMap::default(),
        }
    }

    pub fn arguments(&self) -> ValueList {
        self.builder.func.params(self.builder.func.entry()).into()
    }

    /// The arguments but for the last `count`, which are run-time types and come into scope.
    pub fn take_params(&mut self, count: usize) -> ValueList {
        let mut arguments = self.arguments();
        self.params.extend(arguments.drain(arguments.len() - count..));
        self.cells.extend((0..count).map(|position| Cell::Param(self.program.current, position)));
        arguments
    }

    /// Brings a run-time type into scope as a new parameter.
    pub fn bind(&mut self, run_time: Value, cell: Cell) -> Type {
        self.params.push(run_time);
        self.cells.push(cell);
        Type::param(self.params.len() as u32 - 1)
    }

    /// A type that is known to have this head, with a new parameter for each of its arguments.
    pub fn bind_head(&mut self, mut run_time: Value, head: Type) -> Type {
        let (bound, children) = split_head(head, self.params.len());
        let mut args = Vec::new();
        for _ in children {
            args.push(self.runtime("argument", &[run_time]));
            run_time = self.runtime("function", &[run_time]);
        }
        self.params.extend(args.into_iter().rev());
        self.cells.extend(arguments_of(head));
        bound
    }

    pub fn cell_of(&mut self, ty: Type) -> Cell {
        self.program.flow.cell_of(ty, &self.cells)
    }

    /// As [`Self::type_value`], for a type that goes on to `destination`.
    pub fn flowing_type(&mut self, ty: Type, destination: Cell) -> Value {
        let source = self.cell_of(ty);
        self.program.flow.connect(source, destination);
        self.type_value(ty)
    }

    pub fn type_value(&mut self, ty: Type) -> Value {
        match *ty.kind() {
            TypeKind::Param(index) => self.params[index as usize],
            TypeKind::Member { base, name } => {
                let base = self.type_value(base);
                self.apply(Job::Associated(name), &[base])
            }
            _ => {
                let (head, children) = split_head(ty, 0);
                let head = self.head_value(head);
                children.into_iter().fold(head, |function, child| {
                    let argument = self.type_value(child);
                    self.runtime("apply", &[function, argument])
                })
            }
        }
    }

    pub fn head_value(&mut self, head: Type) -> Value {
        let (name, ty) = self.program.head_global(head);
        let value = self.builder.value(Instruction::GlobalAddr { name, ty });
        self.builder.value(Instruction::AddressToPointer { value, to: run_time_type() })
    }

    pub fn head_number(&mut self, head: Type) -> Value {
        let number = self.program.head_number(head);
        self.builder.integer(word(), number)
    }

    pub fn refer_to(&mut self, job: Job) -> Value {
        let (name, ty) = self.program.request(job, self.builder.location);
        self.builder.value(Instruction::FunctionRef { name, ty })
    }

    pub fn apply(&mut self, job: Job, args: &[Value]) -> Value {
        let callee = self.refer_to(job);
        self.builder.value(Instruction::Apply { callee, substitutions: TypeList::new(), args: args.into() })
    }

    /// Calls a function of `runtime.sil`.
    pub fn runtime(&mut self, name: &str, args: &[Value]) -> Value {
        let function = &self.program.runtime.functions[&Symbol::from(format!("erased_{name}"))];
        let callee = self.builder.value(Instruction::FunctionRef { name: function.name, ty: function.ty });
        self.builder.value(Instruction::Apply { callee, substitutions: TypeList::new(), args: args.into() })
    }

    pub fn builtin(&mut self, op: BuiltinOp, args: &[Value], ty: Type) -> Value {
        self.builder.value(Instruction::Builtin { op, substitutions: TypeList::new(), args: args.into(), ty })
    }

    /// Goes on where the condition holds, and gives the block for where it does not.
    pub fn assume(&mut self, condition: Value) -> Block {
        let [holds, fails] = [(); 2].map(|()| self.builder.func.add_block());
        self.builder.push(Instruction::CondBr {
            condition,
            on_true: Edge::new(holds, []),
            on_false: Edge::new(fails, []),
        });
        self.builder.switch_to(holds);
        fails
    }

    pub fn trap(&mut self, message: &str) {
        let condition = self.builder.integer(bit(), 1);
        self.builder.push(Instruction::CondFail { condition, message: Some(message.into()) });
        self.builder.push(Instruction::Unreachable {});
    }

    /// Consumes the value if it is owned, and gives an owned one.
    pub fn taken_as(&mut self, value: Value, to: Type) -> Value {
        let (from, is_owned) = (self.builder.type_of(value), self.builder.func[value].ownership == Ownership::Owned);
        if from == to {
            return if is_owned { value } else { self.builder.copy(value) };
        }
        let converted = self.apply(Job::Convert { from, to }, &[value]);
        self.builder.destroy(value);
        converted
    }

    /// Leaves the value alone, and gives one that need not be ended.
    pub fn viewed_as(&mut self, value: Value, to: Type) -> Value {
        let from = self.builder.type_of(value);
        if from == to {
            return value;
        }
        let converted = self.apply(Job::Convert { from, to }, &[value]);
        self.lend(converted)
    }

    /// A view of an owned value, which is destroyed once the view is no longer used.
    pub fn lend(&mut self, value: Value) -> Value {
        if self.builder.func[value].ownership != Ownership::Owned {
            return value;
        }
        let loan = self.builder.value(Instruction::BeginBorrow { value });
        self.loans.push(loan);
        loan
    }

    pub fn is_loan(&self, value: Value) -> bool {
        self.loans.binary_search(&value).is_ok()
    }

    /// The instance that a generic call reaches, with the run-time types that it takes last.
    pub fn instance_for(&mut self, callable: Callable, args: &[Type]) -> Option<(Instance, ValueList)> {
        let (instance, passed) = self.program.resolve(callable, args)?;
        let job = self.program.position(Job::Instance(instance.clone()));
        let pass = |(position, ty)| self.flowing_type(ty, Cell::Param(job, position));
        Some((instance, passed.into_iter().enumerate().map(pass).collect()))
    }

    pub fn generic_callee(&mut self, callable: Callable, args: &[Type]) -> Option<(Value, ValueList)> {
        let (instance, types) = self.instance_for(callable, args)?;
        Some((self.refer_to(Job::Instance(instance)), types))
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

    /// The value is moved rather than copied, so that a buffer which was unique stays so.
    fn addressed_as(&mut self, home: Value, ty: Type, moved: &mut Vec<Moved>) -> Value {
        if self.builder.type_of(home) == ty.address() {
            return home;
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

    pub fn finish(self) {
        let mut editor = Editor::new(self.builder.func, self.builder.declarations);
        editor.prune_blocks();
        if self.loans.is_empty() {
            return;
        }
        editor.split_critical_edges();
        let (cfg, uses) = (Cfg::new(&editor), Uses::new(&editor));
        let liveness = Liveness::new(&editor, &cfg, &uses);
        let placed = self.loans.into_iter().filter(|&loan| editor.defining_block(loan).is_some());
        let ends: Vec<_> = placed.map(|loan| (loan, liveness.range(loan).boundary().positions(&editor))).collect();
        for (loan, positions) in ends {
            let owner = editor.defining_instruction(loan).expect("a loan is a borrow").operands()[0];
            for position in positions {
                editor.build(position, |builder| {
                    builder.push(Instruction::EndBorrow { value: loan });
                    builder.destroy(owner);
                });
            }
        }
    }
}
