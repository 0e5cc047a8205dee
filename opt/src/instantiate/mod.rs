//! Removes generics, by specialising everything that the entry point reaches.
//!
//! The work goes in waves. Each wave specialises its functions in parallel, and each body comes back with its
//! [`Needs`](needs::Needs): the instances that it names, the types that it brings to life and the selectors that it
//! sends. Those are merged in order on one thread, which names the next wave, so nothing depends on scheduling.
//!
//! | file | job |
//! | --- | --- |
//! | `instances`, `names` | list and name instances, and notice when there would be no end of them |
//! | `specialise` | clones one body with concrete types |
//! | `dispatch` | finds which dynamic types reach which selectors, and fills the tables |
//! | `casts`, `reflection` | write the bodies that stand for `dynamic_cast`, `caseName` and `visitChildren` |

pub(crate) mod casts;
mod dispatch;
mod instances;
mod names;
mod needs;
pub(crate) mod reflection;
mod specialise;

use rayon::prelude::*;
use silo_ir::{
    Diagnostic, Function, FunctionAttributes, Instruction, Location, Module, OrderedMap, OrderedSet, Stage, StaticWord,
    Symbol,
};

use dispatch::Dispatch;
pub(crate) use dispatch::{Fact, any_class};
use instances::{Instance, InstanceId, Instances, Origin, Template};
pub(crate) use names::Names;
use needs::{Need, Needs};
use specialise::specialise;

/// Why a module cannot be instantiated.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct InstantiationError {
    pub message: String,
    /// The nearest place in the user's code that asked for the instance.
    pub location: Option<Location>,
    /// Whether specialisation would be endless or far too large, which [`erase`](crate::erase) avoids.
    pub exceeds_limit: bool,
}

impl InstantiationError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, exceeds_limit: false }
    }

    pub fn to_diagnostic(&self, sources: &silo_ir::SourceMap) -> Diagnostic {
        Diagnostic::error(self.location.and_then(|location| sources.span(location)), &self.message)
    }
}

type Result<T> = std::result::Result<T, InstantiationError>;

/// Takes a raw module to the canonical stage.
pub fn instantiate(generic: &Module) -> Result<Module> {
    let mut program = Program::new(generic);
    for root in roots(generic) {
        program.instances.request(Instance::function(root, []), Origin::default())?;
    }
    loop {
        let mut wave = program.instances.take_new();
        if wave.is_empty() {
            wave = program.outdated_casts();
        }
        if wave.is_empty() {
            break;
        }
        program.run_wave(&wave)?;
    }

    let Program { functions, globals: used_globals, dispatch, .. } = program;
    let vtables = dispatch.into_vtables();
    let (dialect, mut declarations, mut globals) =
        (generic.dialect, generic.declarations.clone(), generic.globals.clone());
    globals.retain(|name, _| used_globals.contains(name));
    declarations.conformances.values_mut().for_each(|conformance| conformance.witnesses.clear());
    Ok(Module { dialect, stage: Stage::Canonical, declarations, globals, vtables, functions, ..Module::default() })
}

/// The entry point and what C may call. In a library, every function that is not generic.
pub(crate) fn roots(module: &Module) -> impl Iterator<Item = Symbol> {
    let is_closed = module.is_closed();
    let is_root = move |func: &&Function| match is_closed {
        true => func.name == Module::entry_name() || func.attributes.contains(FunctionAttributes::EXPORTED),
        false => !func.signature().is_polymorphic(),
    };
    module.functions.values().filter(is_root).map(|func| func.name)
}

/// The concrete program so far.
struct Program<'a> {
    generic: &'a Module,
    instances: Instances<'a>,
    dispatch: Dispatch<'a>,
    functions: OrderedMap<Symbol, Function>,
    globals: OrderedSet<Symbol>,
    /// Each cast out of an existential, with how many payload types its body looks inside.
    open_casts: OrderedMap<InstanceId, usize>,
}

impl<'a> Program<'a> {
    fn new(generic: &'a Module) -> Self {
        Self {
            generic,
            instances: Instances::new(generic),
            dispatch: Dispatch::new(generic),
            functions: OrderedMap::default(),
            globals: OrderedSet::default(),
            open_casts: OrderedMap::default(),
        }
    }

    fn run_wave(&mut self, wave: &[InstanceId]) -> Result<()> {
        let bodies: Vec<_> = wave.par_iter().map(|&id| self.build(id)).collect();
        for (&id, body) in wave.iter().zip(bodies) {
            let (func, needs) = body.map_err(|error| self.instances.locate(error, id))?;
            self.admit(id, func, needs)?;
        }
        Ok(())
    }

    fn build(&self, id: InstanceId) -> Result<(Function, Needs)> {
        let (name, Instance { template, args }) = (self.instances.name(id), self.instances.instance(id));
        let declarations = &self.generic.declarations;
        let written = match *template {
            Template::Function(function) => {
                return specialise(self.generic, &self.generic.functions[&function], name, args);
            }
            Template::Cast => casts::write(self.generic, args[0], args[1], &self.inspected_payloads(id))?,
            Template::CaseName => reflection::case_name(declarations, args[0]),
            Template::VisitChildren(visitor) => {
                reflection::visit_children(declarations, args[0], args[1], &self.generic.functions[&visitor])
            }
        };
        specialise(self.generic, &written, name, &[])
    }

    /// Adds a finished body, and puts the names of what it needs into its instructions.
    fn admit(&mut self, id: InstanceId, mut func: Function, needs: Needs) -> Result<()> {
        for (inst, need) in needs {
            let origin = self.instances.origin_within(id, func[inst].location);
            match (need, &mut func[inst].instruction) {
                (Need::Instance(instance), Instruction::FunctionRef { name, .. }) => {
                    *name = self.instances.request(instance, origin)?;
                }
                (Need::Selector(send), Instruction::ClassMethod { method, .. }) => {
                    method.selector = self.dispatch.send(send, origin);
                }
                (Need::Global(name), _) => self.keep_global(name, origin),
                (Need::Fact(fact), _) => self.dispatch.learn(fact, origin),
                (Need::Instance(_) | Need::Selector(_), _) => unreachable!("a need is recorded with its instruction"),
            }
        }
        self.dispatch.fill_tables(&mut self.instances)?;
        let Instance { template, args } = self.instances.instance(id);
        if *template == Template::Cast && args[0].as_existential().is_some() {
            self.open_casts.entry(id).or_insert(0);
        }
        self.functions.insert(func.name, func);
        Ok(())
    }

    /// Keeps all that its initial words name, too.
    fn keep_global(&mut self, name: Symbol, origin: Origin) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            let new = self.generic.globals.get(&name).filter(|_| self.globals.insert(name));
            for &word in new.into_iter().flat_map(|global| &global.initial) {
                match word {
                    StaticWord::Address(global) => pending.push(global),
                    StaticWord::Metatype(instance) => self.dispatch.learn(Fact::Exists(instance), origin),
                    StaticWord::Integer(_) | StaticWord::Text(_) => {}
                }
            }
        }
    }

    /// What a cast out of an existential must look inside depends on what the whole program wraps. Such a cast is
    /// first written as if nothing were, and again whenever the rest of the work has run out and more is known.
    fn outdated_casts(&mut self) -> Vec<InstanceId> {
        let mut outdated = Vec::new();
        for (&id, inspected) in &mut self.open_casts {
            let args = &self.instances.instance(id).args;
            let count = casts::payloads_to_inspect(self.generic, self.dispatch.members(args[0]), args[1]).count();
            if std::mem::replace(inspected, count) != count {
                outdated.push(id);
            }
        }
        outdated
    }

    fn inspected_payloads(&self, cast: InstanceId) -> Vec<silo_ir::Type> {
        let args = &self.instances.instance(cast).args;
        let count = self.open_casts.get(&cast).copied().unwrap_or(0);
        casts::payloads_to_inspect(self.generic, self.dispatch.members(args[0]), args[1]).take(count).collect()
    }
}
