//! The flags that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use silo_codegen::TypeTestLayout;
use silo_ir::Symbol;
use silo_opt::{OptLevel, Pass, Pipeline, Watcher};

use super::messages::Format;
use super::{Session, output};
use crate::{Generics, Options, Result, input};

#[derive(Args)]
#[command(next_help_heading = "Pipeline")]
pub struct PipelineFlags {
    /// How much to optimise [default: 2]
    #[arg(short = 'O', value_enum, value_name = "LEVEL", overrides_with = "level")]
    level: Option<Level>,
    /// How generic code becomes concrete
    #[arg(long, value_enum, default_value_t, value_name = "STRATEGY")]
    generics: Generics,
    /// How a running program tests for a class or a protocol
    #[arg(long, value_enum, default_value = "interval", value_name = "LAYOUT")]
    type_tests: TypeTests,
    /// Run these passes in the place of the standard optimisations
    #[arg(long, value_delimiter = ',', value_name = "PASS,…")]
    passes: Option<Vec<String>>,
    /// Leave these passes out
    #[arg(long, value_delimiter = ',', value_name = "PASS,…")]
    disable_pass: Vec<String>,
    /// Verify the IR after every stage and pass
    #[arg(long)]
    verify_each: bool,
    /// Interpret the program all through the pipeline, with this input, and name any rewrite that changes what it does
    #[arg(long, value_name = "INPUT", num_args = 0..=1, require_equals = true)]
    validate: Option<Option<PathBuf>>,
    /// Allow only the first N optional rewrites, and name the last
    #[arg(long, value_name = "N")]
    bisect_limit: Option<u64>,
    /// Say what each pass did, and what it declined to do
    #[arg(long, value_enum, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    remarks: Option<Format>,
    /// Print each function after these passes
    #[arg(long, value_delimiter = ',', value_name = "PASS,…")]
    print_after: Vec<String>,
    /// Print each function after every pass that changes it
    #[arg(long)]
    print_changed: bool,
    /// Write a page that follows `main`, or the one `--function`, from its source through every pass to assembly
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show only the functions whose names contain this
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
    /// Count the rewrites of each pass, and measure the code and its tables
    #[arg(long)]
    stats: bool,
    /// Time each stage and pass
    #[arg(long)]
    time_passes: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    #[value(name = "0", alias = "none")]
    None,
    #[value(name = "2")]
    Full,
}

#[derive(Clone, Copy, ValueEnum)]
enum TypeTests {
    /// Ranges of preorder numbers
    Interval,
    /// Columns that are shared by graph colouring
    Colour,
    /// A perfect hash table for each type
    Hash,
    /// A bit matrix
    Matrix,
}

impl PipelineFlags {
    /// Refuses to write `output`, or the page, over anything that is read.
    pub fn protect<'a>(
        &'a self,
        inputs: impl Iterator<Item = &'a PathBuf> + Clone,
        output: Option<&Path>,
    ) -> Result<()> {
        let inputs = inputs.chain(self.validate.iter().flatten());
        [output, self.html.as_deref()].into_iter().try_for_each(|it| output::refuse_to_overwrite(it, inputs.clone()))
    }

    /// Runs `work` with these options, and then reports on it as they ask.
    pub fn apply<T>(&self, session: &mut Session, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        session.compiler.options = self.options(session)?;
        let result = work(session);
        self.report(session);
        if let (Some(path), Ok(_)) = (&self.html, &result) {
            let options = self.options(session)?;
            super::page::write(path, self.function.as_deref(), &mut session.compiler, options)?;
        }
        result
    }

    pub fn shows(&self, function: Symbol) -> bool {
        is_shown(&self.function, Some(function))
    }

    /// Whether the user has said how to optimise.
    pub fn is_chosen(&self) -> bool {
        self.level.is_some() || self.passes.is_some()
    }

    fn options(&self, session: &Session) -> Result<Options> {
        let pipeline_of = |names: &Vec<String>| session.passes_named(names).map(Pipeline::from_iter);
        pipeline_of(&self.disable_pass)?;
        pipeline_of(&self.print_after)?;
        let type_tests = match self.type_tests {
            TypeTests::Interval => TypeTestLayout::Interval,
            TypeTests::Colour => TypeTestLayout::Colour,
            TypeTests::Hash => TypeTestLayout::Hash,
            TypeTests::Matrix => TypeTestLayout::Matrix,
        };
        Ok(Options {
            level: if matches!(self.level, Some(Level::None)) { OptLevel::O0 } else { OptLevel::O2 },
            generics: self.generics,
            pipeline: self.passes.as_ref().map(pipeline_of).transpose()?,
            disabled_passes: self.disable_pass.clone(),
            manager: silo_opt::Options {
                verify_each: self.verify_each,
                remarks: self.remarks.is_some() || self.bisect_limit.is_some(),
                bisect_limit: self.bisect_limit,
            },
            watcher: self.watcher(),
            validation_input: self.validate.as_ref().map(|path| input::for_program(path.as_deref())).transpose()?,
            back_end: silo_codegen::Options { type_tests, ..Default::default() },
        })
    }

    fn watcher(&self) -> Option<Arc<Watcher>> {
        let (after, if_changed, filter) = (self.print_after.clone(), self.print_changed, self.function.clone());
        let watch = move |pass: &Pass, function, is_changed| {
            (if_changed && is_changed || after.iter().any(|name| name == pass.name))
                && is_shown(&filter, Some(function))
        };
        (self.print_changed || !self.print_after.is_empty()).then(|| Arc::new(watch) as _)
    }

    fn report(&self, Session { compiler, messages, .. }: &Session) {
        compiler.report.snapshots.iter().for_each(|snapshot| messages.snapshot(snapshot));
        if let Some(format) = self.remarks {
            let remarks = compiler.report.remarks.iter().filter(|remark| is_shown(&self.function, remark.function));
            super::Messages { format }.remarks(remarks);
        }
        if self.bisect_limit.is_some() {
            messages.last_rewrite(&compiler.report);
        }
        if self.stats {
            messages.statistics(&compiler.report, &compiler.sizes);
        }
        if self.time_passes {
            messages.timings(&compiler.timings, &compiler.report);
        }
    }
}

fn is_shown(filter: &Option<String>, function: Option<Symbol>) -> bool {
    filter.as_ref().is_none_or(|filter| function.is_some_and(|name| name.as_str().contains(filter)))
}
