//! The state of a run, and its main loop.

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use silo_ir::{Module, Symbol};

use super::calls::{Forwarder, Frame, Suspended};
use super::code::{Code, Continuation, ForwarderId, FunctionId};
use super::floor::FloorFinder;
use super::foreign::Library;
use super::memory::{Address, BlockKind, Memory};
use super::objects::Task;
use super::observation::Observer;
use super::report::{Checked, Site, SiteId, Stop};
use super::types::{Descriptor, Types, function_id};
use super::values::Held;
use super::{Counts, Ending, Environment, Outcome, decode};

pub struct Machine<'a> {
    pub module: &'a Module,
    pub environment: Environment<'a>,
    pub types: Types<'a>,
    pub memory: Memory,
    pub library: Library,
    pub counts: Counts,
    pub floor: Option<FloorFinder>,
    pub observer: Option<Observer>,
    pub frame_objects: u64,
    steps: u64,

    code: SecondaryMap<FunctionId, Option<Rc<Code>>>,
    pub sites: PrimaryMap<SiteId, Site>,
    pub forwarders: PrimaryMap<ForwarderId, Rc<Forwarder>>,
    pub globals: FxHashMap<Symbol, Address>,
    pub empty_objects: FxHashMap<Descriptor, Address>,
    texts: FxHashMap<Symbol, Address>,

    pub frame: Frame,
    /// The outermost has no code: it stands for the host.
    pub callers: Vec<Frame>,
    pub frame_bytes: usize,
    pub suspended: Vec<Option<Suspended>>,
    pub tasks: Vec<Task>,
    /// The open dynamic accesses, each with whether it modifies.
    pub accesses: Vec<(Address, bool)>,

    /// The arguments of the call that is being made, as the start of its frame.
    pub arguments: Vec<u8>,
    /// Empty between operations; kept for its capacity, as the next is.
    pub held: Vec<Held>,
    pub spare_registers: Vec<Vec<u8>>,
}

/// Whether an operation has made another frame the current one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Switched,
}

impl<'a> Machine<'a> {
    pub fn new<'b: 'a>(module: &'a Module, environment: Environment<'b>) -> Self {
        let Environment { arguments, input, output, errors, libraries, step_limit } = environment;
        Self {
            module,
            environment: Environment { arguments, input, output, errors, libraries, step_limit },
            types: Types::new(module),
            memory: Memory::new(),
            library: Library::default(),
            counts: Counts::default(),
            floor: None,
            observer: None,
            frame_objects: 0,
            steps: 0,
            code: SecondaryMap::new(),
            sites: PrimaryMap::new(),
            forwarders: PrimaryMap::new(),
            globals: FxHashMap::default(),
            empty_objects: FxHashMap::default(),
            texts: FxHashMap::default(),
            frame: Frame::default(),
            callers: Vec::new(),
            frame_bytes: 0,
            suspended: Vec::new(),
            tasks: Vec::new(),
            accesses: Vec::new(),
            arguments: Vec::new(),
            held: Vec::new(),
            spare_registers: Vec::new(),
        }
    }

    pub fn run(&mut self) -> Outcome {
        let (ending, (leaks, cycles)) = match self.run_main() {
            Ok(()) => (Ending::Exited(0), self.find_leaks()),
            Err(stop) => (self.ending(*stop), Default::default()),
        };
        // As in a built program, output that cannot be written is lost.
        _ = self.environment.output.flush();
        Outcome { ending, counts: self.counts, frame_objects: self.frame_objects, steps: self.steps, leaks, cycles }
    }

    fn run_main(&mut self) -> Checked {
        self.enter(function_id(self.module, Module::entry_name())?, Continuation::default())?;
        while !self.callers.is_empty() {
            let code = self.frame.code.clone();
            loop {
                let op = &code.ops[self.frame.next];
                self.frame.next += 1;
                if self.execute(op)? == Flow::Switched {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The code of a function, unless it is only declared.
    #[inline]
    pub fn code_of(&mut self, function: FunctionId) -> Checked<Option<Rc<Code>>> {
        if self.code[function].is_none() && self.module.functions[function.index()].has_body() {
            self.code[function] = Some(Rc::new(decode::function(self, function)?));
        }
        Ok(self.code[function].clone())
    }

    /// Static text that ends in a zero byte.
    pub fn text(&mut self, text: Symbol) -> Checked<Address> {
        if let Some(&known) = self.texts.get(&text) {
            return Ok(known);
        }
        let address = self.memory.constant(&[text.as_str().as_bytes(), &[0]].concat(), Default::default())?;
        self.texts.insert(text, address);
        Ok(address)
    }

    /// Uninitialised memory. It costs steps, so that a limit on those is one on time and memory too.
    pub fn allocate(&mut self, size: u64, kind: BlockKind) -> Checked<Address> {
        self.take_steps(size >> 10)?;
        self.memory.allocate(size, kind, self.trace())
    }

    #[inline]
    pub fn take_steps(&mut self, count: u64) -> Checked {
        self.steps += count;
        match self.environment.step_limit {
            Some(limit) if self.steps > limit => Err(Box::new(Stop::OutOfSteps)),
            _ => Ok(()),
        }
    }
}
