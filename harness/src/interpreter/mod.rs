//! Runs an instantiated module, and checks every step.
//!
//! Values and objects have the native layout, in an address space of the interpreter's own, so a wrong program cannot
//! harm the host. Calls, coroutines and destruction use explicit stacks, so a deep one cannot either.
//!
//! | file | job |
//! | --- | --- |
//! | `decode`, `code` | turn a function, when it is first called, into operations on the bytes of a frame |
//! | `machine`, `execute`, `arithmetic` | the state of a run; what those operations do |
//! | `calls`, `foreign`, `libraries` | frames, closures and coroutines; the runtime and the C library; other C code |
//! | `memory`, `values` | what each byte holds and may be used for; the references and padding within a value |
//! | `objects`, `types` | counting and destruction; dynamic types |
//! | `leaks`, `report` | what is left at exit; explanations |
//! | `floor`, `observation` | the retains that were needed; what was reached, and what values held |

mod arithmetic;
mod calls;
mod code;
mod decode;
mod execute;
mod floor;
mod foreign;
mod leaks;
mod libraries;
mod machine;
mod memory;
mod objects;
mod observation;
mod report;
mod types;
mod values;

use std::fmt;
use std::io::{BufRead, Write};

use silo_ir::verify::Fault;
use silo_ir::{Location, Module};

pub use floor::Floor;
use machine::Machine;
pub use observation::Observation;

/// What a program sees of the world.
pub struct Environment<'a> {
    /// The program's name comes first.
    pub arguments: &'a [String],
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
    /// The C code that the program may call unchecked, besides the C library. With `None` it may call none.
    pub libraries: Option<&'a silo_codegen::Libraries>,
    /// Stops the program after this many steps: see [`Outcome::steps`].
    pub step_limit: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub counts: Counts,
    /// How many objects were made in frames, which do not count as allocations.
    pub frame_objects: u64,
    /// One for each branch and call, and for each kibibyte of a large allocation.
    pub steps: u64,
    /// Objects that outlive `main` with a count that nothing owns, one entry for each place that allocated some.
    pub leaks: Vec<Fault>,
    /// Objects that outlive `main` only because they hold each other. That is the program's own doing.
    pub cycles: Vec<Fault>,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Exited(i32),
    Trapped(Trap),
    /// The program did something that has no meaning, or that the interpreter does not support.
    Faulted(Fault),
    OutOfSteps,
}

/// A failure that the program asked for. It displays as a built program prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    pub message: String,
    /// The innermost place in the user's code.
    pub location: Option<Location>,
}

/// Displays as `--count-rc` prints it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub retains: u64,
    pub releases: u64,
    pub allocations: u64,
}

/// Runs the `main` of a module that verifies and has no generics left.
pub fn interpret(module: &Module, environment: Environment<'_>) -> Outcome {
    Machine::new(module, environment).run()
}

/// As [`interpret`], with the input given and the output collected.
pub fn interpret_captured(module: &Module, input: &[u8], step_limit: Option<u64>) -> (Outcome, Vec<u8>) {
    let mut output = Vec::new();
    (isolated(module, &[], input, &mut output, step_limit, |machine| machine.run()), output)
}

/// Runs a program for at most `step_limit` branches and calls, to find how many of its retains it needs.
pub fn measure_floor(module: &Module, arguments: &[String], input: &[u8], step_limit: u64) -> (Outcome, Floor) {
    isolated(module, arguments, input, &mut std::io::sink(), Some(step_limit), |machine| {
        machine.floor = Some(Default::default());
        let outcome = machine.run();
        let needed = machine.floor.as_ref().map_or(0, |floor| floor.needed);
        let floor = Floor { needed, retains: outcome.counts.retains };
        (outcome, floor)
    })
}

/// Gives `work` a machine whose program has none of the host's streams or libraries.
fn isolated<T>(
    module: &Module,
    arguments: &[String],
    mut input: &[u8],
    output: &mut dyn Write,
    step_limit: Option<u64>,
    work: impl FnOnce(&mut Machine<'_>) -> T,
) -> T {
    let (arguments, errors) = (&[&["program".to_owned()], arguments].concat(), &mut std::io::sink());
    let environment = Environment { arguments, input: &mut input, output, errors, libraries: None, step_limit };
    work(&mut Machine::new(module, environment))
}

impl Outcome {
    /// What shows the IR to be wrong.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        let fatal = if let Ending::Faulted(fault) = &self.ending { Some(fault) } else { None };
        fatal.into_iter().chain(&self.leaks)
    }

    /// The status that a process which ran the program should exit with.
    pub fn status(&self) -> i32 {
        match self.ending {
            Ending::Exited(status) if self.leaks.is_empty() => status,
            Ending::Trapped(_) => silo_runtime::abi::TRAP_STATUS,
            _ => 1,
        }
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{}:{}: ", location.file, location.line))?;
        write!(f, "Fatal error{}{}", if self.message.is_empty() { "" } else { ": " }, self.message)
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { retains, releases, allocations } = self;
        write!(f, r#"{{"retains":{retains},"releases":{releases},"allocations":{allocations}}}"#)
    }
}
