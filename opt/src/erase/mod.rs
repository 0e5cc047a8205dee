//! Removes generics by erasing them: each generic function gets one body, which takes its types at run time.
//!
//! The result is a raw module without generic functions, protocols or dynamic casts, which instantiation then takes
//! to the canonical stage. Boxing and unboxing are plain existential instructions, so passes can cancel them.
//!
//! | file | job |
//! | --- | --- |
//! | `representation` | how the values of each type are held |
//! | `instance` | which body a generic call reaches |
//! | `flow` | which heads each run-time type may have |
//! | `translate` | erases one body |
//! | `writer` | run-time types, conversions and calls within a function |
//! | `thunks`, `facts` | the generated functions: conversions, dispatch, and questions about types |
//! | `runtime.sil` | the rest of what a program does with types |

mod facts;
mod flow;
mod instance;
mod representation;
mod thunks;
mod translate;
mod writer;

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{
    Builder, Declarations, Function, FunctionAttributes, FunctionType, Global, Location, Module, OrderedMap, Parameter,
    ParameterConvention, Representation, SourceMap, Symbol, Type, sym,
};

use crate::InstantiationError;
use crate::instantiate::{Names, roots};
use flow::{Cell, Flow};
use instance::{Callable, Instance, Need};
use representation::{Representations, run_time_type, split_head, uniform};
use writer::{Writer, bit};

type Result<T> = std::result::Result<T, InstantiationError>;

/// One function of the erased program.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Job {
    Instance(Instance),
    /// What a closure runs, given how many of the instance's parameters it captures.
    Entry(Instance, usize),
    Convert {
        from: Type,
        to: Type,
    },
    /// For a class's head, with the body that the class declares.
    Deinit(Type, Symbol),
    Associated(Symbol),
    Conforms(Symbol),
    /// A function that `runtime.sil` only declares.
    Hook(Hook),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Hook {
    Start,
    Superclass,
    Meets,
    CastParts,
}

/// What is known of a job.
struct Entry {
    name: Symbol,
    ty: Type,
    /// The cells that it switches over, each with how many heads it had when the function was written.
    switches: Vec<(Cell, usize)>,
    /// The jobs that it names, each with the place in the user's code that does.
    requests: Vec<(usize, Option<Location>)>,
    /// Why its body is only a trap.
    refusal: Option<InstantiationError>,
}

struct Program<'a> {
    generic: &'a Module,
    runtime: &'a Module,
    types: Representations<'a>,
    needs: FxHashMap<Symbol, Vec<Need>>,
    jobs: OrderedMap<Job, Entry>,
    /// The job that is being written.
    current: usize,
    /// Each head that a run-time type may have, with the name of its global. Its position is its number.
    heads: OrderedMap<Type, Symbol>,
    flow: Flow<'a>,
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
    let mut program = Program::new(generic, &runtime);
    let declarations = program.declarations();

    // The entry point comes first, so it is the job that these count as requests of.
    for root in std::iter::once(Module::entry_name()).chain(roots(generic)) {
        program.request(
            Job::Instance(Instance { callable: Callable::Function(root), args: [][..].into(), params: 0 }),
            None,
        );
    }
    [Hook::Superclass, Hook::Meets, Hook::CastParts]
        .into_iter()
        .for_each(|hook| _ = program.request(Job::Hook(hook), None));
    let mut written = 0;
    loop {
        while written < program.jobs.len() {
            program.write(written, &declarations);
            written += 1;
        }
        let has_grown = |&(cell, seen): &(Cell, usize)| program.flow.heads(cell).len() > seen;
        let is_outdated = |index: &usize| program.jobs[*index].switches.iter().any(has_grown);
        let outdated: Vec<_> = (0..written).filter(is_outdated).collect();
        if outdated.is_empty() {
            return program.into_module(declarations);
        }
        outdated.into_iter().for_each(|index| program.write(index, &declarations));
    }
}

impl<'a> Program<'a> {
    fn new(generic: &'a Module, runtime: &'a Module) -> Self {
        let (needs, jobs, current, heads, names) = Default::default();
        let types = Representations { formal: &generic.declarations };
        let erased = |(&name, global): (&Symbol, &Global)| (name, Global { ty: types.of(global.ty), ..global.clone() });
        let globals = generic.globals.iter().map(erased).chain(runtime.globals.clone()).collect();
        let output = Module { globals, functions: runtime.functions.clone(), ..Module::default() };
        Self { generic, runtime, types, needs, jobs, current, heads, flow: Flow::new(types.formal), names, output }
    }

    fn declarations(&self) -> Declarations {
        let mut nominals = self.runtime.declarations.nominals.clone();
        nominals
            .extend(self.types.formal.nominals.iter().map(|(&name, formal)| (name, self.types.declaration(formal))));
        Declarations { nominals, ..Declarations::default() }
    }

    /// A body that cannot be erased is an error if the program names it directly. One that only a switch over the
    /// heads reaches will most likely never run, and traps if it does.
    fn into_module(mut self, declarations: Declarations) -> Result<Module> {
        let (mut pending, mut seen) = (vec![(0, None)], FxHashSet::default());
        while let Some((index, caller)) = pending.pop() {
            let entry = &mut self.jobs[index];
            if let Some(refusal) = entry.refusal.take() {
                let location = refusal.location.and_then(Location::in_user_code).or(caller);
                return Err(InstantiationError { location, ..refusal });
            }
            let new = entry.requests.iter().filter(|(next, _)| entry.switches.is_empty() && seen.insert(*next));
            pending.extend(new.map(|&(next, location)| (next, location.or(caller))));
        }
        Ok(Module { declarations, ..self.output })
    }

    fn head_global(&mut self, head: Type) -> (Symbol, Type) {
        let ty = Type::nominal(sym!("_ErasedType"), []);
        let name = *self.heads.entry(head).or_insert_with(|| self.names.fresh(sym!("type"), &[head]));
        self.flow.add(Cell::All, head);
        self.output.globals.entry(name).or_insert(Global::zeroed(ty, false));
        (name, ty)
    }

    fn head_number(&mut self, head: Type) -> i64 {
        self.head_global(head);
        self.heads.get_index_of(&head).expect("the head has just been added") as i64
    }

    /// Those of a cell's heads that pass a test. The current job is written again if the cell gets more.
    fn heads(&mut self, cell: Cell, test: impl Fn(&Self, Type) -> bool) -> Vec<Type> {
        self.jobs[self.current].switches.push((cell, self.flow.heads(cell).len()));
        self.flow.heads(cell).filter(|&head| test(self, head)).collect()
    }

    /// Makes sure that the `deinit`s of a class that is allocated will run.
    fn add_deinits(&mut self, class: Type) {
        for owner in self.types.formal.ancestry(class) {
            if let Some((body, erased)) =
                self.generic.vtable(owner).and_then(|table| table.deinit).zip(self.types.class(owner))
            {
                let (name, _) = self.request(Job::Deinit(split_head(owner, 0).0, body), None);
                self.output.vtables.entry(erased).or_default().deinit = Some(name);
            }
        }
    }

    /// The name and type of a job's function.
    fn request(&mut self, job: Job, location: Option<Location>) -> (Symbol, Type) {
        let index = self.position(job);
        self.jobs[self.current].requests.push((index, location.and_then(Location::in_user_code)));
        (self.jobs[index].name, self.jobs[index].ty)
    }

    /// Adds the job if it is new.
    fn position(&mut self, job: Job) -> usize {
        self.jobs.get_index_of(&job).unwrap_or_else(|| {
            let (name, ty) = (self.name(&job), self.signature(&job));
            self.jobs.insert_full(job, Entry { name, ty, switches: Vec::new(), requests: Vec::new(), refusal: None }).0
        })
    }

    fn name(&mut self, job: &Job) -> Symbol {
        match job {
            Job::Instance(instance) if instance.args.iter().copied().all(representation::is_abstract) => {
                self.names.fresh(instance.callable.name(), &[])
            }
            Job::Instance(instance) => self.names.fresh(instance.callable.name(), &instance.args),
            Job::Entry(instance, _) => self.names.fresh(format!("enter {}", instance.callable.name()).into(), &[]),
            Job::Convert { from, to } => self.names.fresh(sym!("convert"), &[*from, *to]),
            Job::Deinit(_, body) => self.names.fresh(format!("enter {body}").into(), &[]),
            Job::Associated(name) => self.names.fresh(format!("associated type {name}").into(), &[]),
            Job::Conforms(protocol) => self.names.fresh(format!("conforms to {protocol}").into(), &[]),
            Job::Hook(hook) => hook.name(),
        }
    }

    fn signature(&self, job: &Job) -> Type {
        let borrowed = |ty| Parameter::new(ty, ParameterConvention::Guaranteed);
        let thin =
            |param, result| Type::function(FunctionType::new(Representation::Thin, vec![borrowed(param)], result));
        let function = |ty: Type| ty.as_function().expect("a signature is a function type").clone();
        let erased = |instance: &Instance| {
            let mut signature = function(self.formal_signature(instance));
            signature.types_mut().for_each(|ty| *ty = self.types.of(*ty));
            signature.params.extend((0..instance.params).map(|_| borrowed(run_time_type())));
            signature
        };
        match job {
            Job::Instance(instance) => Type::function(erased(instance)),
            Job::Entry(instance, captures) => {
                let mut called = erased(instance);
                let captured = called.params.split_off(called.params.len() - instance.params - captures);
                let mut entry = function(uniform(&called));
                entry.params.extend(captured);
                Type::function(entry)
            }
            Job::Convert { from, to } => thin(*from, *to),
            Job::Deinit(class, _) => thin(self.types.class(*class).unwrap_or(*class), Type::unit()),
            Job::Associated(_) => thin(run_time_type(), run_time_type()),
            Job::Conforms(_) => thin(run_time_type(), bit()),
            Job::Hook(hook) => self.runtime.functions[&hook.name()].ty,
        }
    }

    fn write(&mut self, index: usize, declarations: &Declarations) {
        self.current = index;
        let (job, entry) = self.jobs.get_index_mut(index).expect("the job has been requested");
        let (job, blank) = (job.clone(), Function::new(entry.name, entry.ty, FunctionAttributes::OSSA));
        entry.switches.clear();
        let mut func = blank.clone();
        if let Err(refusal) = self.write_body(job, &mut func, declarations) {
            func = blank;
            Writer::new(Builder::with_entry(&mut func, declarations), self).trap(&refusal.message);
            self.jobs[index].refusal = Some(refusal);
        }
        self.output.add_function(func);
    }

    fn write_body(&mut self, job: Job, func: &mut Function, declarations: &Declarations) -> Result<()> {
        if let Job::Instance(Instance { callable: Callable::Function(name), .. }) = job {
            let source = &self.generic.functions[&name];
            if !source.has_body() {
                func.attributes = source.attributes;
                return Ok(());
            }
        }
        let mut writer = Writer::new(Builder::with_entry(func, declarations), self);
        match job {
            Job::Instance(instance) => match writer.program.undecided(&instance) {
                Some(position) => writer.dispatch(&instance, position),
                None => translate::instance(&mut writer, &instance)?,
            },
            Job::Entry(instance, _) => writer.closure_entry(instance),
            Job::Convert { from, to } => writer.convert(from, to),
            Job::Deinit(class, body) => writer.deinit(class, Callable::Function(body)),
            Job::Associated(name) => writer.associated_type(name),
            Job::Conforms(protocol) => writer.conforms(protocol),
            Job::Hook(Hook::Start) => writer.start(),
            Job::Hook(Hook::Superclass) => writer.superclass(),
            Job::Hook(Hook::Meets) => writer.meets(),
            Job::Hook(Hook::CastParts) => writer.cast_parts(),
        }
        writer.finish();
        Ok(())
    }
}

impl Hook {
    fn name(self) -> Symbol {
        match self {
            Self::Start => sym!("erased_start"),
            Self::Superclass => sym!("erased_superclass"),
            Self::Meets => sym!("erased_meets"),
            Self::CastParts => sym!("erased_cast_parts"),
        }
    }
}
