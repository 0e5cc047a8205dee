//! Removes generics by erasing them: each generic function gets one body, which takes its types at run time.
//!
//! The result is a raw module without generic functions or dynamic casts, which instantiation then takes to the
//! canonical stage. Boxing and unboxing are plain existential instructions, so passes can cancel them.
//!
//! | file | job |
//! | --- | --- |
//! | `representation` | how the values of each type are held |
//! | `needs`, `primitives` | find and set apart the operations that need a type's real layout |
//! | `reach` | finds which generic code can run, and with which types |
//! | `callable`, `instance` | what a call names, and which body it reaches |
//! | `jobs` | the functions of the erased program |
//! | `translate` | erases one body |
//! | `write` | what that is written with, and the functions that have no source |
//! | `descriptors`, `tables` | the types' static data, and its entries |
//! | `prune` | removes the descriptors that nothing looks at |
//! | `runtime.sil` | the rest of what a program does with types |

mod callable;
mod descriptors;
mod instance;
mod jobs;
mod needs;
mod primitives;
mod prune;
mod reach;
mod representation;
mod tables;
mod translate;
mod write;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use silo_ir::{
    Builder, Declarations, Function, FunctionAttributes, Global, Inst, Instruction, Location, Module, OrderedMap,
    OrderedSet, SourceMap, Symbol, Type,
};

use crate::InstantiationError;
use crate::instantiate::{Names, roots};
use callable::Callable;
use descriptors::Descriptors;
use instance::Instance;
use jobs::{Job, Question};
use needs::Needs;
use reach::{ContextId, Reach};
use representation::{Representations, split_head};
use tables::{Arrival, Origin};
use write::Writer;

type Result<T> = std::result::Result<T, InstantiationError>;

/// A position in [`Program::jobs`].
type JobId = usize;

/// What is known of a job.
struct JobData {
    name: Symbol,
    ty: Type,
    /// The generic code that its body is the translation of.
    source: Option<Callable>,
    /// The jobs that it names, by the instruction of that code which does.
    requests: OrderedMap<Option<Inst>, Vec<Request>>,
    contexts: FxHashSet<ContextId>,
    /// `None` while no context has reached it.
    origin: Option<Origin>,
    /// For one that looks its body up, whether any table has that.
    has_entries: bool,
    /// Why its body is only a trap.
    refusal: Option<InstantiationError>,
}

struct Request {
    job: JobId,
    location: Option<Location>,
}

struct Program<'a> {
    generic: &'a Module,
    runtime: &'a Module,
    types: Representations<'a>,
    needs: &'a Needs<'a>,
    reach: &'a Reach<'a>,
    descriptors: Descriptors<'a>,
    jobs: OrderedMap<Job, JobData>,
    /// The contexts that have yet to be followed through a job.
    arrivals: VecDeque<Arrival>,
    names: Names,
    output: Module,
}

/// Takes a raw module with an entry point to one that has no generics.
pub fn erase(generic: &Module) -> Result<Module> {
    if !generic.is_closed() {
        return Err(InstantiationError::new("not supported: erasing the generics of a module without `main`"));
    }
    let mut sources = SourceMap::default();
    let file = sources.add(&format!("{}Erasure.sil", Location::LIBRARY_PREFIX), include_str!("runtime.sil"));
    let runtime = silo_ir::text::parse(&sources, file).expect("the runtime of erased programs is valid");
    let generic = &primitives::outline(generic);
    let (needs, roots) = (Needs::new(generic), roots(generic).collect::<Vec<_>>());
    let reach = Reach::new(generic, &needs, &roots);

    let mut program = Program::new(generic, &runtime, &needs, &reach);
    for (position, &root) in roots.iter().enumerate() {
        let job = program.position(Job::Instance(Instance::new(Callable::Function(root), &[])));
        let origin = Origin { location: None, is_doubtful: false };
        program.arrivals.push_back(Arrival { job, context: Reach::root(position), origin });
    }
    for called_by_runtime in [Job::Ask(Question::Superclass), Job::Ask(Question::Holds), Job::CastParts] {
        program.position(called_by_runtime);
    }
    let declarations = program.declarations();
    program.write_all(&declarations);
    program.into_module(declarations)
}

impl<'a> Program<'a> {
    fn new(generic: &'a Module, runtime: &'a Module, needs: &'a Needs<'a>, reach: &'a Reach<'a>) -> Self {
        let (jobs, arrivals, names) = Default::default();
        let types = Representations { formal: &generic.declarations, exposed: Some(&reach.exposed) };
        let erased = |(&name, it): (&Symbol, &Global)| (name, Global { ty: types.stored(it.ty), ..it.clone() });
        let globals = generic.globals.iter().map(erased).chain(runtime.globals.clone()).collect();
        let output = Module { globals, functions: runtime.functions.clone(), ..Module::default() };
        let descriptors = Descriptors::new(types.formal);
        Self { generic, runtime, types, needs, reach, descriptors, jobs, arrivals, names, output }
    }

    fn declarations(&self) -> Declarations {
        let mut declarations = self.runtime.declarations.clone();
        let erased = self.types.formal.nominals.iter().map(|(&name, formal)| (name, self.types.declaration(formal)));
        declarations.nominals.extend(erased);
        declarations
    }

    /// Writing a function asks for others, and following a context through it may ask for the entries of tables.
    fn write_all(&mut self, declarations: &Declarations) {
        let mut written = 0;
        while written < self.jobs.len() {
            while written < self.jobs.len() {
                self.write(written, declarations);
                written += 1;
            }
            while written == self.jobs.len()
                && let Some(arrival) = self.arrivals.pop_front()
            {
                self.follow(arrival);
            }
            if written == self.jobs.len() {
                self.add_default_entries();
            }
        }
    }

    fn write(&mut self, id: JobId, declarations: &Declarations) {
        let (job, data) = self.jobs.get_index(id).expect("an id is an index");
        let (job, blank) = (job.clone(), Function::new(data.name, data.ty, FunctionAttributes::OSSA));
        let mut func = blank.clone();
        if let Job::Instance(Instance { callable: Callable::Function(name), .. }) = job
            && let Some(external) = self.generic.functions.get(&name).filter(|source| !source.has_body())
        {
            func.attributes = external.attributes;
        } else if let Err(refusal) = Writer::new(Builder::with_entry(&mut func, declarations), self, id).write(job) {
            func = blank;
            Writer::new(Builder::with_entry(&mut func, declarations), self, id).trap(&refusal.message);
            self.jobs[id].refusal = Some(refusal);
        }
        self.output.add_function(func);
    }

    /// A body that cannot be erased is an error if the program reaches it, and traps if that is in doubt.
    fn into_module(mut self, declarations: Declarations) -> Result<Module> {
        for data in self.jobs.values_mut() {
            if let Some((refusal, origin)) = data.refusal.take().zip(data.origin.filter(|it| !it.is_doubtful)) {
                let location = refusal.location.and_then(Location::in_user_code).or(origin.location);
                return Err(InstantiationError { location, ..refusal });
            }
        }
        let signatures = self.signatures();
        let mut module = Module { declarations, ..self.output };
        prune::run(&mut module, &signatures);
        let instructions = module.functions.values().flat_map(|it| it.all_insts().map(|inst| &it[inst].instruction));
        let global = |it: &Instruction| if let Instruction::GlobalAddr { name, .. } = *it { Some(name) } else { None };
        let named: OrderedSet<_> = instructions.filter_map(global).collect();
        self.descriptors.add_to(&mut module, |name| named.contains(&name));
        Ok(module)
    }

    fn signatures(&self) -> prune::Signatures {
        let is_internal = |name| {
            let func: &Function = &self.output.functions[&name];
            func.has_body() && !func.attributes.contains(FunctionAttributes::EXPORTED)
        };
        let owner = |(job, data): (&Job, &JobData)| match job {
            Job::Instance(_) | Job::Closure(..) if is_internal(data.name) => Some((data.name, data.name)),
            Job::Entry(instance, _) => Some((data.name, self.jobs[&Job::Instance(instance.clone())].name)),
            _ => None,
        };
        let associated = self.jobs.iter().filter(|(job, _)| matches!(job, Job::Ask(Question::Associated(_))));
        let pure = associated.map(|(_, data)| data.name).chain(write::PURE_ROUTINES.map(write::routine_name));
        prune::Signatures { owners: self.jobs.iter().filter_map(owner).collect(), pure: pure.collect() }
    }

    /// Puts each `deinit` that an instance of the class runs into its vtable, and gives their jobs.
    fn add_deinits(&mut self, class: Type) -> Vec<Job> {
        let mut jobs = Vec::new();
        for (owner, body) in self.generic.deinits(class) {
            if let Some(erased) = self.types.class(owner) {
                let job = Job::Deinit(split_head(owner, 0).0, body);
                let id = self.position(job.clone());
                self.output.vtables.entry(erased).or_default().deinit = Some(self.jobs[id].name);
                jobs.push(job);
            }
        }
        jobs
    }

    /// Adds the job if it is new.
    fn position(&mut self, job: Job) -> JobId {
        self.jobs.get_index_of(&job).unwrap_or_else(|| {
            let (name, ty) = (self.name(&job), self.signature(&job));
            let (source, requests, contexts, origin, has_entries, refusal) = Default::default();
            self.jobs.insert_full(job, JobData { name, ty, source, requests, contexts, origin, has_entries, refusal }).0
        })
    }
}
