//! The pieces of a compiled program, and the structural names by which they refer to each other.

use std::fmt::{self, Display, Formatter};

use cranelift_codegen::binemit::Reloc;
use silo_ir::{Location, Symbol, Type};

/// A name says all that is needed to make its item, so an item is made only if another refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Code(Routine),
    Preserving(Preserving),
    Data(Data),
}

/// Calls a routine and keeps every register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Preserving {
    pub routine: Routine,
    /// The vector registers are left out for a caller that uses none.
    pub floats: bool,
    /// Which integer argument, after the routine's own, says where to store its result.
    pub result_at: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// A function with a body in the module.
    Function(Symbol),
    /// A function of the runtime or of a C library.
    Import(Symbol),
    /// Calls an import in the way that a variadic function needs, which suits any other too.
    Variadic(Symbol),
    /// C's `main`.
    Start,
    /// Calls a function without parameters from C.
    Enter(Symbol),
    /// Calls a global's initialiser unless some thread has, and waits for that one.
    Once(Symbol),
    /// Calls a C function with arguments that lie in memory, and stores its result.
    CallFromMemory(Symbol),
    /// Does one job for objects of exactly this type.
    Object(Job, Type),
    /// Does a job for an object of any type.
    AnyObject(Job),
    /// Calls a destructor from C.
    DestroyFromC(Type),
    /// Makes an object, with a number of tail elements if it has any.
    Allocate(Type),
    /// Makes the uniform word for a value of this type.
    Box(Type),
    /// Gives the uniform word at an address a box of its own, for a value of this type.
    Unshare(Type),
    /// Counts a uniform word, and keeps every register.
    CountWord(Count),
    /// Counts the references in a value.
    Count(Count, Type),
    /// Counts the references in a run of values in memory.
    CountArray(Count, Type),
    Closure(ClosureEntry),
    /// The code of a block that stands for a closure of this type.
    BlockInvoke(Type),
    /// The code of a closure of this type that stands for a block.
    BlockCall(Type),
    /// The copy or dispose helper of a block.
    BlockHelper(Count),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    /// Runs `deinit`, releases the fields and discards the object.
    Destroy,
    /// Gives up the memory, unless weak references still need it.
    Discard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Retain,
    Release,
}

/// The code of a closure: it unpacks the context, and calls the function that was partly applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClosureEntry {
    /// Unless the function is known, it is the last field of the context.
    pub function: Option<Symbol>,
    pub function_type: Type,
    pub closure_type: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// The runtime's `State`.
    State,
    /// The runtime's `Program`, and the tables that it points to.
    Program,
    Global(Symbol),
    /// The `pthread_once_t` of a global's initialiser.
    OnceControl(Symbol),
    Text(Symbol),
    /// The immortal instance of a class with tail elements.
    Empty(Type),
    Column(Column),
    TypeTests,
    /// What all the blocks that stand for closures have in common.
    BlockDescriptor,
}

/// A table of addresses, indexed by the number of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    /// The methods of the selectors that share this column.
    Methods(usize),
    Job(Job),
    Allocate,
    Name {
        qualified: bool,
    },
}

#[derive(Default)]
pub struct Item {
    pub contents: Contents,
    pub references: Vec<Reference>,
    /// Whether C knows it by its name.
    pub is_exported: bool,
    /// By rising offset.
    pub sites: Vec<(u32, Site)>,
    /// Where in a cache line its code is best begun.
    pub offset_in_line: Option<u32>,
    /// Where each of the user's lines starts, if line tables are wanted.
    pub lines: Vec<(u32, Location)>,
    pub listing: Option<String>,
}

#[derive(Default)]
pub enum Contents {
    #[default]
    Imported,
    Code(Vec<u8>),
    Constant(Vec<u8>),
    Variable(Vec<u8>),
    Zeros(usize),
}

/// A place in an item that is to hold the address of another.
#[derive(Clone, Copy)]
pub struct Reference {
    pub offset: u32,
    pub kind: Reloc,
    pub target: Name,
    pub addend: i64,
}

/// What the runtime reports if a program stops at an instruction, or within a call.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub location: Option<Location>,
    pub message: Option<Message>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Message {
    Fixed(Symbol),
    /// The program has just stored it in the runtime's `State`.
    Stored,
}

impl Item {
    pub fn new(contents: Contents, references: Vec<Reference>) -> Self {
        Self { contents, references, ..Self::default() }
    }
}

impl From<Routine> for Name {
    fn from(routine: Routine) -> Self {
        Self::Code(routine)
    }
}

impl From<Data> for Name {
    fn from(data: Data) -> Self {
        Self::Data(data)
    }
}

/// For listings, profilers and debuggers. Two names may read alike.
impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(routine) => routine.fmt(f),
            Self::Preserving(call) => write!(f, "Preserving({})", call.routine),
            Self::Data(Data::Global(name)) => name.fmt(f),
            Self::Data(Data::Text(_)) => f.write_str("Text"),
            Self::Data(data) => write!(f, "{data:?}"),
        }
    }
}

impl Display for Routine {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(name) | Self::Import(name) => name.fmt(f),
            Self::Start => f.write_str("main"),
            Self::Closure(ClosureEntry { function: Some(name), .. }) => write!(f, "Closure({name})"),
            Self::Closure(entry) => write!(f, "Closure({})", entry.closure_type),
            _ => write!(f, "{self:?}"),
        }
    }
}
