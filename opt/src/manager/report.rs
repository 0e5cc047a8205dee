//! What a run of a pipeline did, and how long it took.

use std::fmt;
use std::time::Duration;

use silo_ir::{Function, Location, Module, OrderedMap, Symbol, text};

use super::Log;

/// Displays as a table with a row for each pass.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub passes: OrderedMap<&'static str, PassStatistics>,
    /// Empty unless they were asked for. Their order does not depend on the number of threads.
    pub remarks: Vec<Remark>,
    /// Those that the pipeline's watcher asked for, in an order that does not depend on the threads either.
    pub snapshots: Vec<Snapshot>,
}

/// A function as a pass left it.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub pass: &'static str,
    pub function: Symbol,
    pub text: String,
    pub body: Function,
}

impl Snapshot {
    pub fn new(pass: &'static str, module: &Module, func: &Function) -> Self {
        Self { pass, function: func.name, text: text::print_function(module, func), body: func.clone() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PassStatistics {
    pub runs: u64,
    pub rewrites: u64,
    /// Summed over threads.
    pub time: Duration,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: RemarkKind,
    pub pass: &'static str,
    pub function: Option<Symbol>,
    pub location: Option<Location>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Applied,
    Missed,
}

impl Report {
    pub(super) fn record(&mut self, log: Log<'_>, time: Duration) {
        self.add(log.pass, PassStatistics { runs: 1, rewrites: log.rewrites, time });
        self.remarks.extend(log.remarks);
    }

    pub(super) fn add(&mut self, pass: &'static str, more: PassStatistics) {
        let total = self.passes.entry(pass).or_default();
        total.runs += more.runs;
        total.rewrites += more.rewrites;
        total.time += more.time;
    }

    pub fn merge(&mut self, other: Self) {
        other.passes.into_iter().for_each(|(pass, statistics)| self.add(pass, statistics));
        self.remarks.extend(other.remarks);
        self.snapshots.extend(other.snapshots);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<28}{:>10}{:>10}{:>10}", "pass", "ms", "runs", "rewrites")?;
        self.passes.iter().try_for_each(|(pass, PassStatistics { runs, rewrites, time })| {
            writeln!(f, "{pass:<28}{:>10.2}{runs:>10}{rewrites:>10}", time.as_secs_f64() * 1e3)
        })
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.location {
            write!(f, "{}: ", location.in_user_code().unwrap_or(location))?;
        }
        let kind = if self.kind == RemarkKind::Applied { "applied" } else { "missed" };
        write!(f, "{kind} [{}] {}", self.pass, self.message)?;
        self.function.map_or(Ok(()), |function| write!(f, " (in `{function}`)"))
    }
}
