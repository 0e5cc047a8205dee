//! Builds an erased function. This file has the plumbing, and each of the others one subject.

mod calls;
mod conversions;
mod questions;
mod thunks;
mod types;

use rustc_hash::FxHashMap;
use silo_ir::analysis::{Cfg, Liveness, Uses};
use silo_ir::{Block, Builder, Inst, Instruction, Location, OrderedMap, Ownership, Symbol, Type, Value, ValueList};

use super::jobs::Job;
use super::{JobId, Program, Request, Result, translate};
use crate::Editor;
pub use calls::Called;

/// The functions of `runtime.sil` that only compute a descriptor.
pub const PURE_ROUTINES: [&str; 6] = ["apply", "argument", "function", "ancestor", "dynamic_type", "type_of"];

pub fn routine_name(name: &str) -> Symbol {
    format!("erased_{name}").into()
}

pub struct Writer<'a, 'm> {
    pub builder: Builder<'a>,
    pub program: &'a mut Program<'m>,
    pub job: JobId,
    /// The instruction of the source that is being translated.
    pub site: Option<Inst>,
    /// The descriptor of each generic parameter in scope.
    params: Vec<Value>,
    /// The descriptors that have been computed on every path to the current position.
    pub computed: Vec<(Type, Value)>,
    /// Borrows that end after their last uses, each with whether its owner is destroyed then too.
    loans: OrderedMap<Value, bool>,
    /// For the token of each coroutine, what must move back once it has ended.
    suspended: FxHashMap<Value, Vec<calls::Moved>>,
}

impl<'a, 'm> Writer<'a, 'm> {
    pub fn new(builder: Builder<'a>, program: &'a mut Program<'m>, job: JobId) -> Self {
        let (params, computed, loans, suspended) = Default::default();
        Self { builder, program, job, site: None, params, computed, loans, suspended }
    }

    pub fn write(mut self, job: Job) -> Result<()> {
        match job {
            Job::Instance(instance) => match self.program.table_argument(&instance) {
                Some(position) => self.look_up_body(&instance, position),
                None => translate::instance(&mut self, &instance)?,
            },
            Job::Entry(instance, owner) => self.entry(&instance, owner)?,
            Job::Closure(instance, _) => self.closure_entry(instance),
            Job::Deinit(class, body) => self.deinit(class, body),
            Job::CastParts => self.cast_parts(),
            Job::Convert(_, to) => self.conversion(to),
            Job::Adapt(..) => self.adapter(),
            Job::Ask(_) => self.ask(),
            Job::Answer(question, head) => self.answer(question, head),
            Job::Conforms(protocol) => self.conforms(protocol),
        }
        self.finish();
        Ok(())
    }

    pub fn arguments(&self) -> ValueList {
        self.builder.func.params(self.builder.func.entry()).into()
    }

    /// Notes that what runs here leads to a job, and gives its name and type.
    pub fn request(&mut self, job: Job) -> (Symbol, Type) {
        let (has_contexts, id) = (job.has_contexts(), self.program.position(job));
        if has_contexts {
            let request = Request { job: id, location: self.builder.location.and_then(Location::in_user_code) };
            self.program.jobs[self.job].requests.entry(self.site).or_default().push(request);
        }
        (self.program.jobs[id].name, self.program.jobs[id].ty)
    }

    pub fn refer_to(&mut self, job: Job) -> Value {
        let (name, ty) = self.request(job);
        self.builder.value(Instruction::FunctionRef { name, ty })
    }

    pub fn apply(&mut self, job: Job, args: &[Value]) -> Value {
        let callee = self.refer_to(job);
        self.builder.apply(callee, args)
    }

    /// Calls a function of `runtime.sil`.
    pub fn runtime(&mut self, name: &str, args: &[Value]) -> Value {
        self.builder.call(&self.program.runtime.functions[&routine_name(name)], &[], args)
    }

    /// Goes on where the condition holds, and gives the block for where it does not.
    pub fn assume(&mut self, condition: Value) -> Block {
        let [holds, fails] = self.builder.fork(condition);
        self.builder.switch_to(holds);
        fails
    }

    pub fn trap(&mut self, message: &str) {
        let condition = self.builder.integer(Type::bit(), 1);
        self.builder.push(Instruction::CondFail { condition, message: Some(message.into()) });
        self.unreachable();
    }

    /// Ends a block that no type reaches.
    pub fn unreachable(&mut self) {
        self.builder.push(Instruction::Unreachable {});
    }

    pub fn is_owned(&self, value: Value) -> bool {
        self.builder.func[value].ownership == Ownership::Owned
    }

    /// A view of a value. An owned one is destroyed once the view is no longer used.
    pub fn lend(&mut self, value: Value) -> Value {
        self.loan(value, true)
    }

    /// A view of a value, which stays its owner's to end.
    pub fn borrow(&mut self, value: Value) -> Value {
        self.loan(value, false)
    }

    fn loan(&mut self, value: Value, destroys: bool) -> Value {
        if !self.is_owned(value) {
            return value;
        }
        let loan = self.builder.value(Instruction::BeginBorrow { value });
        self.loans.insert(loan, destroys);
        loan
    }

    pub fn is_loan(&self, value: Value) -> bool {
        self.loans.contains_key(&value)
    }

    fn finish(self) {
        let mut editor = Editor::new(self.builder.func, self.builder.declarations);
        editor.prune_blocks();
        if self.loans.is_empty() {
            return;
        }
        editor.split_critical_edges();
        let (cfg, uses) = (Cfg::new(&editor), Uses::new(&editor));
        let liveness = Liveness::new(&editor, &cfg, &uses);
        let placed = self.loans.into_iter().filter(|&(loan, _)| editor.defining_block(loan).is_some());
        let ends: Vec<_> = placed.map(|it| (it, liveness.range(it.0).boundary().positions(&editor))).collect();
        for ((loan, destroys), positions) in ends {
            let owner = editor.defining_instruction(loan).expect("a loan is a borrow").operands()[0];
            for position in positions {
                editor.build(position, |builder| {
                    builder.push(Instruction::EndBorrow { value: loan });
                    if destroys {
                        builder.destroy(owner);
                    }
                });
            }
        }
    }
}
