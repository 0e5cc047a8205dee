//! Takes source files through the stages.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use silo_codegen::Listing;
use silo_harness::behaviour::Behaviour;
use silo_harness::validate::validate;
use silo_ir::failure::during;
use silo_ir::verify::verify;
use silo_ir::{Dialect, FileId, Module, OrderedMap, SourceMap, Stage, text};
use silo_opt::{InstantiationError, OptLevel, Pipeline, Remark, RemarkKind, Report, Watcher};

use crate::threads::with_large_stacks;
use crate::{Error, Language, Result, input};

#[derive(Clone, Default)]
pub struct Options {
    pub level: OptLevel,
    pub generics: Generics,
    /// Runs in the place of the standard optimisations, after the passes that `-O0` has.
    pub pipeline: Option<Pipeline>,
    /// The names of passes to leave out.
    pub disabled_passes: Vec<String>,
    pub manager: silo_opt::Options,
    /// With this as its input, the program is interpreted all through each pipeline, and must keep its behaviour.
    pub validation_input: Option<Vec<u8>>,
    /// Chooses the snapshots that the report gets.
    pub watcher: Option<Arc<Watcher>>,
    /// Whether it optimises and verifies follows from `level` and `manager` instead.
    pub back_end: silo_codegen::Options,
}

/// How generic code becomes concrete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Generics {
    /// A body for each use, unless there would be no end of them
    #[default]
    Specialize,
    /// One body, which takes boxed values and their types at run time
    Erase,
}

/// The time on the clock that each stage took, in the order in which they first ran.
pub type Timings = OrderedMap<&'static str, Duration>;

/// How many there are of things such as functions and bytes of code.
pub type Sizes = OrderedMap<&'static str, usize>;

/// One program and all that is learnt while compiling it. It may be called from any thread: its work runs on
/// threads of its own, which [`on_threads`](crate::on_threads) can limit.
pub struct Compiler {
    pub options: Options,
    /// A C header whose declarations Swift input sees.
    pub header: Option<PathBuf>,
    /// What the spans of diagnostics refer to.
    pub sources: SourceMap,
    /// What the passes have done so far.
    pub report: Report,
    pub timings: Timings,
    pub sizes: Sizes,
    inputs: Vec<(FileId, Language)>,
}

/// The input files, once they are known to make one program.
enum Program {
    Swift(Vec<FileId>),
    Sil(FileId),
}

impl Compiler {
    pub fn new(options: Options) -> Self {
        let (header, sources, report, timings, sizes, inputs) = Default::default();
        Self { options, header, sources, report, timings, sizes, inputs }
    }

    /// Adds a file, or standard input for `-`. Its extension tells its language, or else its text does.
    pub fn add_file(&mut self, path: &Path) -> Result<FileId> {
        let text = input::read(path)?;
        let language = Language::of_path(path).unwrap_or_else(|| Language::of_text(&text));
        Ok(self.add_text(&input::display_name(path), language, &text))
    }

    pub fn add_files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        paths.into_iter().try_for_each(|path| self.add_file(path.as_ref()).map(drop))
    }

    pub fn add_text(&mut self, name: &str, language: Language, text: &str) -> FileId {
        let file = self.sources.add(name, input::normalised(text));
        self.inputs.push((file, language));
        file
    }

    /// SIL if any input is.
    pub fn language(&self) -> Language {
        if self.inputs.iter().any(|input| input.1 == Language::Sil) { Language::Sil } else { Language::Swift }
    }

    fn program(&self) -> Result<Program> {
        match (self.language(), &self.inputs[..]) {
            (_, []) => Err(Error::usage("there is no Swift or SIL file to compile")),
            (Language::Swift, inputs) => Ok(Program::Swift(inputs.iter().map(|input| input.0).collect())),
            (Language::Sil, &[(file, _)]) => Ok(Program::Sil(file)),
            (Language::Sil, _) => Err(Error::usage("a SIL file is a whole module, and must be the only source file")),
        }
    }

    /// The syntax tree of Swift input, as text.
    pub fn dump_ast(&self) -> Result<String> {
        match self.program()? {
            Program::Swift(files) => Ok(with_large_stacks(|| silo_lower::dump_ast(&self.sources, &files))?),
            Program::Sil(_) => Err(Error::usage("only Swift files have a syntax tree")),
        }
    }

    /// The checked input: raw for Swift, and for SIL at the stage at which it is written.
    pub fn load(&mut self) -> Result<Module> {
        match self.program()? {
            Program::Swift(files) => {
                let module = self.timed("front end", |this| match &this.header {
                    Some(header) => silo_lower::lower_with_header(&mut this.sources, &files, header),
                    None => silo_lower::lower(&mut this.sources, &files),
                })?;
                self.verify_after("the front end", &module)?;
                Ok(module)
            }
            Program::Sil(file) => {
                let module = self.timed("parse", |this| text::parse(&this.sources, file))?;
                self.verify_input(module)
            }
        }
    }

    /// The program at the end of `stage`.
    pub fn compile(&mut self, stage: Stage) -> Result<Module> {
        let module = self.load()?;
        self.advance(module, stage)
    }

    /// Takes a module from its own stage to the end of `stage`.
    pub fn advance(&mut self, mut module: Module, stage: Stage) -> Result<Module> {
        if module.dialect == Dialect::Silo && module.stage > stage {
            return Err(Error::input("the module is already past that stage"));
        }
        if stage == Stage::Raw {
            return Ok(module);
        }
        module = self.instantiate(module)?;
        self.sizes.insert("type tests before passes", count_type_tests(&module));
        let custom = self.options.pipeline.clone();
        let level = if custom.is_some() { OptLevel::O0 } else { self.options.level };
        if module.stage == Stage::Canonical {
            self.run_passes("optimise", &mut module, Pipeline::canonical(level))?;
        }
        if let Some(pipeline) = custom {
            self.run_passes("optimise", &mut module, pipeline)?;
        }
        if stage == Stage::Lowered {
            self.run_passes("lower", &mut module, Pipeline::lowering(level))?;
        }
        Ok(module)
    }

    /// Removes generics, unless that has been done. Swift's dialect may have them at any stage.
    pub fn instantiate(&mut self, module: Module) -> Result<Module> {
        if module.dialect == Dialect::Silo && module.stage > Stage::Raw {
            return Ok(module);
        }
        let specialised = (self.options.generics == Generics::Specialize)
            .then(|| self.timed("instantiate", |_| silo_opt::instantiate(&module)));
        let concrete = match specialised {
            Some(Err(InstantiationError { message, location, exceeds_limit: true })) => {
                let (kind, message) = (RemarkKind::Missed, format!("erased all generics, because {message}"));
                self.report.remarks.push(Remark { kind, pass: "instantiate", function: None, location, message });
                self.erase(&module)
            }
            Some(outcome) => outcome,
            None => self.erase(&module),
        };
        let module = concrete.map_err(|error| vec![error.to_diagnostic(&self.sources)])?;
        match self.language() {
            // Generic SIL that verifies may still be wrong for the types that it is used with.
            Language::Sil => self.verify_input(module),
            Language::Swift => self.verify_after("instantiation", &module).map(|()| module),
        }
    }

    fn erase(&mut self, module: &Module) -> std::result::Result<Module, InstantiationError> {
        let erased = self.timed("erase", |_| silo_opt::erase(module))?;
        self.timed("instantiate", |_| silo_opt::instantiate(&erased))
    }

    /// Runs a pipeline without the disabled passes, and counts its time towards `stage`.
    pub fn run_passes(&mut self, stage: &'static str, module: &mut Module, pipeline: Pipeline) -> Result<()> {
        let pipeline = self.options.disabled_passes.iter().fold(pipeline, |pipeline, name| pipeline.without(name));
        let pipeline = self.options.watcher.clone().into_iter().fold(pipeline, Pipeline::watched);
        with_large_stacks(|| self.validate(module, &pipeline))?;
        let report = self.timed(stage, |this| pipeline.run(module, this.options.manager))?;
        // The limit is on the whole compilation.
        let rewrites = report.passes.values().map(|pass| pass.rewrites).sum();
        self.options.manager.bisect_limit.iter_mut().for_each(|limit| *limit = limit.saturating_sub(rewrites));
        self.report.merge(report);
        Ok(())
    }

    /// The machine code of a lowered module.
    pub fn generate(&mut self, module: &Module) -> Result<silo_codegen::Program> {
        let program = self.timed("generate code", |this| silo_codegen::compile(module, &this.back_end_options()))?;
        let silo_codegen::Statistics { functions, code_bytes, method_tables, type_test_table } = program.statistics;
        self.sizes.extend([
            ("type tests left", count_type_tests(module)),
            ("functions", functions),
            ("code bytes", code_bytes),
            ("method table bytes", method_tables.bytes),
            ("method table bytes in holes", method_tables.unused_bytes),
            ("type test bytes", type_test_table.bytes),
            ("type test bytes in holes", type_test_table.unused_bytes),
        ]);
        Ok(program)
    }

    pub fn listing(&mut self, module: &Module, listing: Listing) -> Result<String> {
        Ok(self.timed("generate code", |this| silo_codegen::listing(module, &this.back_end_options(), listing))?)
    }

    fn back_end_options(&self) -> silo_codegen::Options {
        let Options { level, back_end, manager, .. } = self.options;
        silo_codegen::Options { optimise: level != OptLevel::O0, verify: manager.verify_each, ..back_end }
    }

    fn validate(&self, module: &Module, pipeline: &Pipeline) -> Result<()> {
        let Some(input) = &self.options.validation_input else { return Ok(()) };
        let expected = Behaviour::of(module, input, None).map_err(|symptom| {
            Error::usage(format_args!("cannot validate a program that is wrong already: {symptom}"))
        })?;
        let earlier_rewrites = self.report.passes.values().map(|pass| pass.rewrites).sum();
        validate(module, &expected, pipeline, input, earlier_rewrites).map_err(Error::input)
    }

    pub fn timed<T: Send>(&mut self, stage: &'static str, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let start = Instant::now();
        let result = during(format_args!("in the stage `{stage}`"), || with_large_stacks(|| work(self)));
        *self.timings.entry(stage).or_default() += start.elapsed();
        result
    }

    fn verify_input(&mut self, module: Module) -> Result<Module> {
        let faults = self.timed("verify", |_| verify(&module));
        let diagnostics: Vec<_> = faults.iter().map(|fault| fault.to_diagnostic(&self.sources)).collect();
        if diagnostics.is_empty() { Ok(module) } else { Err(diagnostics.into()) }
    }

    fn verify_after(&self, stage: &str, module: &Module) -> Result<()> {
        let faults = if self.options.manager.verify_each { with_large_stacks(|| verify(module)) } else { Vec::new() };
        let faults: Vec<_> = faults.iter().map(ToString::to_string).collect();
        match faults.is_empty() {
            true => Ok(()),
            false => Err(Error::Internal(format!("{stage} left invalid IR:\n{}", faults.join("\n")))),
        }
    }
}

fn count_type_tests(module: &Module) -> usize {
    let instructions = module.functions.values().flat_map(|func| func.all_insts().map(|inst| &func[inst].instruction));
    instructions.filter(|instruction| instruction.is_type_test()).count()
}
