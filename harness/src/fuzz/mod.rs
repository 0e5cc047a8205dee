//! Holds the compiler against the interpreter, on random programs.
//!
//! Each program is interpreted as it was written. It then takes several [`Route`]s through the passes, with the verifier
//! after each pass, and must behave the same at the end of each stage and in native code, leak nothing, and read back
//! from its text. A failure is reduced, blamed on one rewrite, and written out as a file test.

mod route;
mod sil;
mod swift;

use std::path::PathBuf;

use fastrand::Rng;
use silo_ir::{Module, SourceMap, text};
use silo_opt::{OptLevel, Pass, Report};

pub use route::Route;

use crate::behaviour::{Behaviour, Symptom, SymptomKind, without_panic};
use crate::reduce::{reduce, without_locations};
use crate::validate::validate;
use route::{reparsed, verified};

/// A program that takes longer is not worth its time.
const STEP_LIMIT: u64 = 100_000;
const RANDOM_ROUTES: usize = 2;

/// What the random programs are written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Sil,
    Swift,
}

impl Language {
    /// The text of the program that a seed stands for.
    pub fn program(self, seed: u64) -> String {
        match self {
            Self::Sil => text::print(&sil::generate(seed)),
            Self::Swift => swift::generate(seed),
        }
    }

    /// The raw module, unless the front end rejects the program.
    fn module(self, seed: u64) -> Result<Module, String> {
        if self == Self::Sil {
            return Ok(sil::generate(seed));
        }
        let mut sources = SourceMap::default();
        let file = sources.add("fuzz.swift", swift::generate(seed));
        silo_lower::lower(&mut sources, &[file]).map_err(|errors| errors[0].render(&sources, false))
    }
}

pub struct Fuzzer {
    pub language: Language,
    /// Whether generics are erased. The program must then still do what it does when they are specialised.
    pub erases: bool,
    /// What random routes are made of.
    pub passes: Vec<Pass>,
    /// The only route to take, in the place of the standard and random ones.
    pub route: Option<Route>,
    /// The `silo` command that runs native code, in a process that may crash. Without one, none is run.
    pub command: Option<PathBuf>,
}

pub enum Verdict {
    Passed {
        /// Whether the program stopped early at a trap, which tests less.
        trapped: bool,
        /// The passes that changed it on some route.
        fired: Vec<&'static str>,
    },
    /// Why the program could not be tested: it runs too long, or does not compile.
    Wasted(String),
    Failed(Box<Failure>),
}

pub struct Failure {
    pub language: Language,
    pub is_erased: bool,
    pub seed: u64,
    pub symptom: Symptom,
    /// Absent if the program is wrong before any pass has run.
    pub route: Option<Route>,
    pub module: Module,
}

impl Fuzzer {
    pub fn test(&self, seed: u64) -> Verdict {
        let (language, is_erased) = (self.language, self.erases);
        let failed = |module, route, symptom| {
            Verdict::Failed(Box::new(Failure { language, is_erased, seed, symptom, route, module }))
        };
        let raw = match without_panic(|| language.module(seed)) {
            Ok(Ok(raw)) => raw,
            Ok(Err(rejection)) => return Verdict::Wasted(rejection),
            Err(panic) => return failed(Module::default(), None, panic),
        };
        let (module, expected) = match self.concrete(&raw) {
            Ok(found) => found,
            Err(Symptom { kind: SymptomKind::Endless | SymptomKind::Unsupported, detail }) => {
                return Verdict::Wasted(detail);
            }
            Err(symptom) => return failed(raw, None, symptom),
        };
        let mut report = Report::default();
        for route in self.routes(seed) {
            match route.check(&module, &expected, self.command.as_deref()) {
                Ok(more) => report.merge(more),
                Err(symptom) => return failed(module, Some(route), symptom),
            }
        }
        let fired = report.passes.into_iter().filter(|(_, statistics)| statistics.rewrites > 0).map(|(name, _)| name);
        Verdict::Passed { trapped: expected.status != 0, fired: fired.collect() }
    }

    /// The module that the routes start from, and what it does.
    fn concrete(&self, raw: &Module) -> Result<(Module, Behaviour), Symptom> {
        let raw = &verified(reparsed(raw, "raw.sil")?)?;
        let specialised = instantiated(raw)?;
        let expected = reference(&specialised)?;
        if !self.erases {
            return Ok((specialised, expected));
        }
        let erased = without_panic(|| silo_opt::erase(raw))?.map_err(|error| SymptomKind::Unsupported.with(error))?;
        let module = instantiated(&erased)?;
        let found = expected.expect_of(&module, b"")?;
        Ok((module, found))
    }

    fn routes(&self, seed: u64) -> Vec<Route> {
        let mut rng = Rng::with_seed(!seed);
        let standard = [OptLevel::O0, OptLevel::O2].map(Route::Standard).into_iter();
        let all = || standard.chain((0..RANDOM_ROUTES).map(|_| Route::random(&mut rng, &self.passes))).collect();
        self.route.clone().map_or_else(all, |route| vec![route])
    }

    /// Shrinks the program, and the list of passes if there is one, while the same kind of symptom remains.
    pub fn reduce(&self, failure: Failure) -> Failure {
        let Failure { mut symptom, route: Some(mut route), module, .. } = failure else { return failure };
        // Native code is slow to try, so it takes part only if the interpreter sees nothing.
        let is_interpreted = reference(&module).is_ok_and(|expected| route.check(&module, &expected, None).is_err());
        let command = self.command.as_deref().filter(|_| !is_interpreted);
        let mut still_fails = |module: &Module, route: &Route| {
            let found = reference(module).ok().and_then(|expected| route.check(module, &expected, command).err());
            found.filter(|found| found.kind == symptom.kind).map(|found| symptom = found).is_some()
        };
        route.shorten(|route| still_fails(&module, route));
        let module = reduce(module, |module| still_fails(module, &route));
        route.shorten(|route| still_fails(&module, route));
        Failure { symptom, route: Some(route), module, ..failure }
    }
}

fn instantiated(raw: &Module) -> Result<Module, Symptom> {
    let module = without_panic(|| silo_opt::instantiate(raw))?.map_err(|error| SymptomKind::InvalidIr.with(error))?;
    verified(reparsed(&without_locations(module), "fuzz.sil")?)
}

fn reference(module: &Module) -> Result<Behaviour, Symptom> {
    Behaviour::of(module, b"", Some(STEP_LIMIT))
}

impl Failure {
    /// The symptom, with the pass and the rewrite that cause it if the interpreter can tell.
    pub fn explanation(&self) -> String {
        let blame = self.route.as_ref().zip(reference(&self.module).ok()).and_then(|(route, expected)| {
            let [first, second] = route.stages();
            validate(&self.module, &expected, &first.then(second), b"", 0).err()
        });
        blame.map_or_else(|| self.symptom.to_string(), |blame| blame.to_string())
    }

    /// A file test that fails until the fault is mended.
    pub fn file_test(&self, explanation: &str) -> String {
        let flags = self.route.as_ref().map(|route| format!(" {}", route.flags().join(" "))).unwrap_or_default();
        let language = if self.language == Language::Swift { " --swift" } else { "" };
        let (erase, generics) = if self.is_erased { (" --erase", " --generics erase") } else { ("", "") };
        let mut lines = vec![format!("Found by `silo fuzz{language}{erase} --seed {} --count 1`:", self.seed)];
        lines.extend(explanation.lines().map(|line| format!("  {line}")));
        if let Ok(expected) = reference(&self.module) {
            let traps = if expected.status == 0 { "" } else { "trap " };
            let engines = [" --interpret", ""].map(|engine| format!("RUN: {traps}silo run %s{engine}{flags}"));
            lines.extend(engines);
            lines.extend(String::from_utf8_lossy(&expected.output).lines().map(|line| format!("CHECK-NEXT: {line}")));
            lines.push(if expected.status == 0 { "CHECK-NOT: ..." } else { "CHECK-NEXT: Fatal error" }.to_owned());
        } else {
            lines.extend([format!("RUN: silo run %s --interpret{generics}"), "CHECK-NOT: error".to_owned()]);
        }
        let header: Vec<_> = lines.iter().map(|line| format!("// {line}\n")).collect();
        header.concat() + &text::print(&self.module)
    }
}
