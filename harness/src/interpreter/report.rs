//! Why a run stops, and how that is explained.

use cranelift_entity::{EntityRef, entity_impl};
use silo_ir::layout::{LEAST_ADDRESS, LayoutError};
use silo_ir::verify::{Fault, Place};
use silo_ir::{Function, Inst, Location, text};

use super::code::FunctionId;
use super::machine::Machine;
use super::memory::{Action, Block, BlockKind, Misuse, Shadow};
use super::objects::DYING;
use super::{Ending, Trap};

/// Boxed, so that success is cheap to return.
pub type Checked<T = ()> = Result<T, Box<Stop>>;

pub enum Stop {
    Exit(i32),
    Trap(String),
    OutOfSteps,
    Misuse(Misuse),
    Invalid(String),
}

impl Stop {
    #[cold]
    pub fn trap(message: impl Into<String>) -> Box<Self> {
        Box::new(Self::Trap(message.into()))
    }

    #[cold]
    pub fn invalid(message: impl Into<String>) -> Box<Self> {
        Box::new(Self::Invalid(message.into()))
    }

    pub fn unsupported(feature: impl std::fmt::Display) -> Box<Self> {
        Self::invalid(format!("not supported by the interpreter: {feature}"))
    }
}

impl From<LayoutError> for Box<Stop> {
    fn from(error: LayoutError) -> Self {
        Stop::invalid(error.to_string())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteId(u32);
entity_impl!(SiteId);

/// An instruction that has been decoded.
pub struct Site {
    pub function: FunctionId,
    pub inst: Inst,
    /// Its place in the user's code, unless it is part of a library function.
    pub location: Option<Location>,
}

/// Where something happened.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    pub site: Option<SiteId>,
    /// The same site, or else the innermost call in the user's code that led to it.
    pub user: Option<SiteId>,
}

impl Machine<'_> {
    /// The operation that is running.
    #[inline]
    pub fn trace(&self) -> Trace {
        let site = self.frame.code.sites.get(self.frame.next.wrapping_sub(1)).copied();
        Trace { site, user: site.filter(|&site| self.sites[site].location.is_some()).or(self.frame.user_caller) }
    }

    pub fn ending(&self, stop: Stop) -> Ending {
        match stop {
            Stop::Exit(status) => Ending::Exited(status),
            Stop::Trap(message) => Ending::Trapped(Trap { message, location: self.user_location(self.trace()) }),
            Stop::OutOfSteps => Ending::OutOfSteps,
            Stop::Invalid(message) => Ending::Faulted(self.fault(self.trace(), message)),
            Stop::Misuse(misuse) => Ending::Faulted(self.explain(misuse)),
        }
    }

    pub fn user_location(&self, trace: Trace) -> Option<Location> {
        self.sites[trace.user?].location
    }

    fn instruction(&self, trace: Trace) -> Option<(&Function, Inst)> {
        let Site { function, inst, .. } = self.sites[trace.site?];
        Some((&self.module.functions[function.index()], inst))
    }

    /// The place, and words that name the instruction there.
    fn place(&self, trace: Trace) -> Option<(Place, String)> {
        let (func, inst) = self.instruction(trace)?;
        let place = Place { location: self.user_location(trace).or(func[inst].location), ..Place::of(func, inst) };
        let printed = text::print_instruction(self.module, func, inst);
        let printed = printed.split(", loc ").next().unwrap_or_default().trim();
        Some((place, format!("`{printed}`")))
    }

    pub fn fault(&self, trace: Trace, message: String) -> Fault {
        let function = self.instruction(trace).map(|(func, _)| func.name);
        let (place, instruction) = self.place(trace).unzip();
        let message =
            instruction.into_iter().fold(message, |message, instruction| format!("{message}, at {instruction}"));
        Fault { function, message, place, notes: Vec::new() }
    }

    fn note(&self, trace: Trace, event: &str) -> Option<(Place, String)> {
        let (place, instruction) = self.place(trace)?;
        Some((place, format!("it was {event} by {instruction} in `@{}`", self.instruction(trace)?.0.name)))
    }

    fn explain(&self, Misuse { action, address }: Misuse) -> Fault {
        let block = self.memory.block_near(address).map(|id| &self.memory.blocks[id]);
        let Some(block) = block else {
            let target = if address < LEAST_ADDRESS { "a null pointer" } else { "a pointer to nothing" };
            return self.fault(self.trace(), format!("invalid address: {} {target} ({address:#x})", action.verb()));
        };
        let mut fault = self.fault(self.trace(), self.diagnose(action, address, block));
        fault.notes.extend(self.note(block.allocated, "allocated"));
        fault.notes.extend(block.freed.and_then(|freed| self.note(freed, "freed")));
        fault
    }

    fn diagnose(&self, action: Action, address: u64, block: &Block) -> String {
        let (verb, subject, offset) = (action.verb(), self.describe(block), address - block.start);
        let is_header = self.memory.shadow(address) == Shadow::Header;
        match (action, self.memory.shadow(address)) {
            _ if offset >= block.size.max(1) => {
                format!("out of bounds: {verb} offset {offset} of {subject}, which has {} bytes", block.size)
            }
            (Action::Release, _) if block.freed.is_some() => format!("over-release: {subject} is already freed"),
            (Action::Release, _) if is_header && self.memory.peek(address) == DYING => {
                format!("over-release: {subject} is already being destroyed")
            }
            (Action::Release, _) if is_header => format!("over-release: {subject} has no weak reference left"),
            (Action::Free, _) if block.freed.is_some() => format!("double free: {subject} is already freed"),
            _ if block.freed.is_some() => format!("use after free: {verb} {subject}"),
            (Action::Free, _) if is_header => format!("invalid free: {subject} has other references"),
            (Action::Read, Shadow::Uninitialised) => format!("uninitialised read: offset {offset} of {subject}"),
            (Action::Write, Shadow::Constant) => format!("write to a constant: offset {offset} of {subject}"),
            _ => format!("invalid address: {verb} offset {offset} of {subject}"),
        }
    }

    pub fn describe(&self, block: &Block) -> String {
        let is_object = self.memory.shadow(block.start) == Shadow::Header;
        match block.kind {
            BlockKind::Static if !is_object => "static text".to_owned(),
            BlockKind::Object | BlockKind::FrameObject | BlockKind::Static => self.describe_object(block.start),
            BlockKind::StackSlot => "a stack slot".to_owned(),
            BlockKind::Raw => "raw memory".to_owned(),
            BlockKind::Global => {
                let name = self.globals.iter().find(|(_, address)| **address == block.start).map(|(name, _)| name);
                name.map_or("a global".to_owned(), |name| format!("the global `{name}`"))
            }
        }
    }
}

impl Action {
    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reading",
            Self::Write => "writing",
            Self::Retain => "retaining",
            Self::Release => "releasing",
            Self::Inspect => "using",
            Self::Free => "freeing",
        }
    }
}
