//! Measures programs under several pipelines, and sets the results beside each other.

mod render;

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use rustc_hash::FxHashMap;
use silo_codegen::Libraries;
use silo_ir::{Instruction, Module, text};

use crate::behaviour::first_difference;
use crate::interpreter::Counts;
use crate::process::{Finished, Workload};
use crate::reduce::instruction_count;

/// What is known of one program under one pipeline.
#[derive(Clone)]
pub struct Measurement {
    pub instructions: u64,
    /// The instructions that retain or release, whether they run or not.
    pub counting_instructions: u64,
    pub code_bytes: u64,
    pub executed: Counts,
    /// Of each run, on the processor.
    pub run_times: Vec<Duration>,
    /// From source to machine code, without linking.
    pub compile_time: Duration,
}

/// A column of the comparison.
pub struct Metric {
    pub name: &'static str,
    pub is_time: bool,
    pub of: fn(&Measurement) -> f64,
}

/// Times are in milliseconds.
pub const METRICS: &[Metric] = &[
    Metric { name: "run time", is_time: true, of: |it| it.median_run_time().as_secs_f64() * 1e3 },
    Metric { name: "retains", is_time: false, of: |it| it.executed.retains as f64 },
    Metric { name: "releases", is_time: false, of: |it| it.executed.releases as f64 },
    Metric { name: "allocations", is_time: false, of: |it| it.executed.allocations as f64 },
    Metric { name: "static counting", is_time: false, of: |it| it.counting_instructions as f64 },
    Metric { name: "instructions", is_time: false, of: |it| it.instructions as f64 },
    Metric { name: "code bytes", is_time: false, of: |it| it.code_bytes as f64 },
    Metric { name: "compile time", is_time: true, of: |it| it.compile_time.as_secs_f64() * 1e3 },
];

impl Measurement {
    pub fn median_run_time(&self) -> Duration {
        let mut times = self.run_times.clone();
        times.sort();
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
    }

    /// The slowest run less the fastest, as a share of the median.
    pub fn spread(&self) -> f64 {
        let range = self.run_times.iter().max().zip(self.run_times.iter().min()).map(|(most, least)| *most - *least);
        range.unwrap_or_default().as_secs_f64() / self.median_run_time().as_secs_f64().max(f64::MIN_POSITIVE)
    }
}

/// A program as one pipeline leaves it.
pub struct Built {
    pub module: Module,
    /// Whether the back end is to optimise too.
    pub optimise: bool,
    /// From source to this module.
    pub time: Duration,
}

/// Measures one program, which must print the same under every pipeline as under the first that works.
pub struct Bench {
    workload: Workload,
    runs: usize,
    expected: Option<(Vec<u8>, i32)>,
    /// Pipelines often leave a program just as another did, and then it is not run again.
    known: FxHashMap<u64, (Counts, Vec<Duration>)>,
    hasher: RandomState,
}

impl Bench {
    pub fn new(workload: Workload, runs: usize) -> Self {
        Self { workload, runs: runs.max(1), expected: None, known: FxHashMap::default(), hasher: RandomState::new() }
    }

    pub fn measure(&mut self, Built { module, optimise, time }: &Built) -> Result<Measurement, String> {
        let compile = |count_rc| {
            let options = silo_codegen::Options { optimise: *optimise, count_rc, ..Default::default() };
            silo_codegen::compile(module, &options).map_err(|error| error.to_string())
        };
        let start = std::time::Instant::now();
        let program = compile(false)?;
        let compile_time = *time + start.elapsed();

        let key = self.hasher.hash_one((text::print(module), optimise));
        if !self.known.contains_key(&key) {
            let link = |program: &silo_codegen::Program| {
                program.executable(&Libraries::default()).map_err(|it| it.to_string())
            };
            let counted = self.run(&link(&compile(true)?)?)?;
            let (counts, executable) = (counted.counts().ok_or_else(|| counted.failure())?, link(&program)?);
            let times = (0..self.runs).map(|_| self.run(&executable).map(|run| run.time)).collect::<Result<_, _>>()?;
            self.known.insert(key, (counts, times));
        }
        let (executed, run_times) = self.known[&key].clone();
        Ok(Measurement {
            instructions: instruction_count(module) as u64,
            counting_instructions: counting_instructions(module),
            code_bytes: program.code_size() as u64,
            executed,
            run_times,
            compile_time,
        })
    }

    fn run(&mut self, executable: &[u8]) -> Result<Finished, String> {
        let finished = self.workload.run(executable).map_err(|error| format!("cannot run it: {error}"))?;
        if finished.status > 128 {
            return Err(finished.failure());
        }
        let (output, status) = self.expected.get_or_insert_with(|| (finished.output.clone(), finished.status));
        match first_difference(output, &finished.output) {
            Some(difference) => Err(difference),
            None if *status != finished.status => Err(finished.failure()),
            None => Ok(finished),
        }
    }
}

fn counting_instructions(module: &Module) -> u64 {
    use Instruction::*;
    let instructions = module.functions.values().flat_map(|func| func.all_insts().map(|inst| &func[inst].instruction));
    let counts = |it: &&Instruction| {
        matches!(it, StrongRetain { .. } | StrongRelease { .. } | RetainValue { .. } | ReleaseValue { .. })
    };
    instructions.filter(counts).count() as u64
}

/// The first pipeline is the baseline.
pub struct Comparison {
    pub pipelines: Vec<String>,
    /// Each with a result for every pipeline.
    pub programs: Vec<(String, Vec<Result<Measurement, String>>)>,
}

impl Comparison {
    /// The geometric mean, over the programs that both can run, of a pipeline's figure divided by the baseline's.
    pub fn mean_ratio(&self, pipeline: usize, metric: &Metric) -> Option<f64> {
        let pairs = self
            .programs
            .iter()
            .filter_map(|(_, results)| results[pipeline].as_ref().ok().zip(results[0].as_ref().ok()));
        let logarithms: Vec<_> = pairs.map(|(measured, baseline)| metric.ratio(measured, baseline).ln()).collect();
        (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
    }

    /// A sentence for each thing that went wrong. What went wrong under every pipeline is said once.
    pub fn failures(&self) -> Vec<String> {
        let mut failures = Vec::new();
        for (program, results) in &self.programs {
            let all: Vec<_> = results.iter().map(|result| result.as_ref().err()).collect();
            match all[..] {
                [Some(first), ..] if all.iter().all(|&it| it == Some(first)) => {
                    failures.push(format!("{program}: {first}"))
                }
                _ => failures.extend(
                    self.pipelines
                        .iter()
                        .zip(all)
                        .filter_map(|(name, it)| Some(format!("{program}, under {name}: {}", it?))),
                ),
            }
        }
        failures
    }
}

impl Metric {
    /// One is added to each count, and a microsecond to each time, since either may be zero.
    pub fn ratio(&self, measured: &Measurement, baseline: &Measurement) -> f64 {
        let least = if self.is_time { 1e-3 } else { 1.0 };
        ((self.of)(measured) + least) / ((self.of)(baseline) + least)
    }
}
