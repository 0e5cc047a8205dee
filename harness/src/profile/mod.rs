//! Says which lines of a program retain, release, allocate, copy and test types, and why the retains that are left stay.
//!
//! The counts come from native code, so a profile takes about as long as the program. What happens within the library,
//! or while an object is destroyed, belongs to the user's line that led to it.

mod instrument;
mod reasons;
mod render;

use std::collections::BTreeMap;
use std::ops::AddAssign;

use silo_codegen::Libraries;
use silo_ir::{Location, Module, Symbol};
use silo_opt::Remark;

use crate::interpreter::{Ending, Floor, measure_floor};
use crate::process::Workload;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events {
    pub retains: u64,
    pub releases: u64,
    pub allocations: u64,
    /// Uniqueness tests that found an object shared, after which a copy-on-write value copies it.
    pub copies: u64,
    pub type_tests: u64,
}

impl Events {
    pub const NAMES: [&'static str; 5] = ["retains", "releases", "allocations", "copies", "type tests"];

    pub fn columns(self) -> [u64; 5] {
        [self.retains, self.releases, self.allocations, self.copies, self.type_tests]
    }

    fn from_columns([retains, releases, allocations, copies, type_tests]: [u64; 5]) -> Self {
        Self { retains, releases, allocations, copies, type_tests }
    }
}

impl AddAssign for Events {
    fn add_assign(&mut self, other: Self) {
        *self = Self::from_columns(std::array::from_fn(|column| self.columns()[column] + other.columns()[column]));
    }
}

/// A file and a line in it. Code that the compiler made up has neither.
pub type Line = Option<(Symbol, u32)>;

/// What one instruction of the user's did in one run.
pub struct Site {
    pub function: Symbol,
    pub inst: silo_ir::Inst,
    pub location: Option<Location>,
    pub events: Events,
}

/// One run of one lowered module.
pub struct Run {
    pub sites: Vec<Site>,
    /// What happened before any of the user's code ran.
    pub unattributed: Events,
    pub output: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error(transparent)]
    Build(#[from] silo_codegen::Error),
    #[error("cannot run the program: {0}")]
    Start(#[from] std::io::Error),
    #[error("the program gave no profile: {0}")]
    Unfinished(String),
    #[error("the program prints something else once it is optimised: {0}")]
    Differs(String),
}

impl Run {
    pub fn new(module: &Module, libraries: &Libraries, workload: &Workload) -> Result<Self, ProfileError> {
        let (instrumented, mut sites) = instrument::instrument(module);
        let options = silo_codegen::Options { optimise: true, count_rc: true, ..Default::default() };
        let finished = workload.run(&silo_codegen::compile(&instrumented, &options)?.executable(libraries)?)?;
        let printed = finished.errors.lines().rev().nth(1).filter(|_| finished.counts().is_some());
        let rows: Option<Vec<[u64; 5]>> = printed.and_then(|rows| serde_json::from_str(rows).ok());
        let mut rows =
            rows.ok_or_else(|| ProfileError::Unfinished(finished.failure()))?.into_iter().map(Events::from_columns);
        let unattributed = rows.next().unwrap_or_default();
        sites.iter_mut().zip(rows).for_each(|(site, events)| site.events = events);
        sites.retain(|site| site.events != Events::default());
        Ok(Self { sites, unattributed, output: finished.output })
    }

    fn by_line(&self) -> impl Iterator<Item = (Line, Events)> {
        let sites = self.sites.iter().map(|site| (site.line(), site.events));
        sites.chain(Some((None, self.unattributed)).filter(|(_, events)| *events != Events::default()))
    }
}

impl Site {
    fn line(&self) -> Line {
        self.location.and_then(Location::in_user_code).map(|location| (location.file, location.line))
    }
}

/// A place that still retains after optimisation.
pub struct Survivor {
    pub line: Line,
    pub retains: u64,
    /// What is retained, or what is called that retains.
    pub subject: String,
    pub reason: String,
}

pub struct Profile {
    /// Before and after optimisation.
    pub totals: [Events; 2],
    pub lines: BTreeMap<Line, [Events; 2]>,
    /// The hottest first.
    pub survivors: Vec<Survivor>,
    /// Of the optimised program, with whether it covers the whole run. Absent if the interpreter cannot run that.
    pub floor: Option<(Floor, bool)>,
}

/// The optimised program, with what the passes said as they made it.
pub struct Optimised<'a> {
    pub module: &'a Module,
    pub remarks: &'a [Remark],
}

impl Profile {
    /// The floor is found in the interpreter, which is stopped after `floor_steps` branches and calls.
    pub fn new(
        baseline: &Module,
        optimised: Optimised<'_>,
        libraries: &Libraries,
        workload: &Workload,
        floor_steps: u64,
    ) -> Result<Self, ProfileError> {
        let run = |module| Run::new(module, libraries, workload);
        // One thread writes and starts the executables: a process that another forked meanwhile would hold them open.
        let (runs, (outcome, floor)) = rayon::join(
            || run(optimised.module).and_then(|after| Ok([run(baseline)?, after])),
            || measure_floor(optimised.module, &workload.arguments, &workload.input, floor_steps),
        );
        let runs = runs?;
        if let Some(difference) = crate::behaviour::first_difference(&runs[0].output, &runs[1].output) {
            return Err(ProfileError::Differs(difference));
        }

        let (mut totals, mut lines) = (<[Events; 2]>::default(), BTreeMap::<Line, [Events; 2]>::new());
        for (index, run) in runs.iter().enumerate() {
            for (line, events) in run.by_line() {
                totals[index] += events;
                lines.entry(line).or_default()[index] += events;
            }
        }
        let floor = match outcome.ending {
            Ending::Faulted(_) => None,
            ending => Some((floor, !matches!(ending, Ending::OutOfSteps))),
        };
        Ok(Self { totals, lines, survivors: reasons::survivors(&optimised, &runs[1].sites), floor })
    }
}
