//! Makes every item of a program.
//!
//! The module's functions are the first wave, and the items that a wave refers to are the next. Each wave is made in
//! parallel and merged in order, so the result does not depend on scheduling.

use std::cmp::Reverse;
use std::fmt::Write;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self as clif, ExternalName};
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context, FinalizedMachReloc, FinalizedRelocTarget};
use cranelift_frontend::FunctionBuilderContext;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::failure::during;
use silo_ir::layout::Layouts;
use silo_ir::{Function, FunctionAttributes, Location, Module, OrderedMap, OrderedSet, Stage, sym};

use crate::emit::{Emitted, Emitter};
use crate::item::{Contents, Data, Item, Message, Name, Reference, Routine, Site};
use crate::tables::{MethodTables, TypeTests};
use crate::translate::closures::merged_functions;
use crate::types::Types;
use crate::{Error, Listing, Options, Program, Result, Statistics, data, merge, polish, routines, x86};

/// What every item is made from.
pub struct Unit<'a> {
    pub module: &'a Module,
    pub layouts: Layouts<'a>,
    pub types: Types,
    pub methods: MethodTables,
    pub type_tests: TypeTests,
    pub options: Options,
    pub isa: &'a dyn TargetIsa,
    /// The same machine, with Cranelift's optimiser on. It runs on its own, so that `polish` can follow it.
    optimiser: Option<OwnedTargetIsa>,
    listing: Option<Listing>,
}

/// Memory that one thread reuses from function to function.
struct Scratch {
    context: Context,
    builder: FunctionBuilderContext,
}

pub fn build(module: &Module, options: Options, listing: Option<Listing>) -> Result<Program> {
    let merged: FxHashSet<_> = module.functions.values().flat_map(|func| merged_functions(module, func)).collect();
    let is_needed =
        |func: &&Function| !merged.contains(&func.name) || func.attributes.contains(FunctionAttributes::EXPORTED);
    let bodies = module.functions.values().filter(|func| func.has_body()).filter(is_needed);
    let bodies = bodies.map(|func| Routine::Function(func.name));
    build_from(module, options, listing, bodies.chain(module.is_closed().then_some(Routine::Start)))
}

pub fn build_from(
    module: &Module,
    options: Options,
    listing: Option<Listing>,
    roots: impl IntoIterator<Item = Routine>,
) -> Result<Program> {
    if module.stage != Stage::Lowered {
        return Err(Error::Unsupported("generating code for a module that is not lowered".into()));
    }
    let isa = host_isa("none", options)?;
    let optimiser = options.optimise.then(|| host_isa("speed", options)).transpose()?;
    let layouts = Layouts::new(&module.declarations);
    let types = Types::new(module, &layouts)?;
    let (methods, type_tests) = (MethodTables::new(module, &types), TypeTests::new(module, &types, options.type_tests));
    let unit = Unit { module, layouts, types, methods, type_tests, options, isa: &*isa, optimiser, listing };

    let mut names: OrderedSet<_> = roots.into_iter().map(Name::Code).collect();
    let mut items = OrderedMap::default();
    while items.len() < names.len() {
        let wave: Vec<_> = names[items.len()..].iter().copied().collect();
        for (name, item) in wave.iter().copied().zip(unit.make_all(&wave)) {
            let item = item?;
            names.extend(item.references.iter().map(|reference| reference.target));
            items.insert(name, item);
        }
    }
    if options.optimise && module.is_closed() && listing.is_none() {
        merge::run(&mut items);
    }
    // It describes all the code, so it is made last.
    if items.contains_key(&Name::Data(Data::Program)) {
        items.insert(Data::Program.into(), data::program(&items, options));
    }
    Ok(Program { statistics: Statistics::new(&items, &unit.type_tests), isa, items })
}

fn host_isa(level: &str, options: Options) -> Result<OwnedTargetIsa> {
    let mut flags = settings::builder();
    let choices = [
        ("opt_level", level),
        ("enable_verifier", if options.verify { "true" } else { "false" }),
        // Every reference is then relative to the instruction, which suits an executable and the JIT alike.
        ("is_pic", "false"),
        ("use_colocated_libcalls", "true"),
        // The runtime follows them to find the user's line.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("machine_code_cfg_info", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in choices {
        flags.set(name, value).map_err(|error| Error::Internal(error.to_string()))?;
    }
    let host = cranelift_native::builder().map_err(|reason| Error::Unsupported(reason.into()))?;
    host.finish(settings::Flags::new(flags)).map_err(|error| Error::Internal(error.to_string()))
}

impl Unit<'_> {
    /// The threads take the largest functions first, so that none is left to one thread at the end.
    fn make_all(&self, names: &[Name]) -> Vec<Result<Item>> {
        let size = |name| match name {
            Name::Code(Routine::Function(function)) => self.module.functions[&function].inst_capacity(),
            _ => 0,
        };
        let mut queue: Vec<_> = names.iter().copied().enumerate().collect();
        queue.sort_by_cached_key(|&(_, name)| Reverse(size(name)));
        let scratch = || Scratch { context: Context::new(), builder: FunctionBuilderContext::new() };
        let make = |scratch: &mut Scratch, (index, name)| (index, self.make(name, scratch));
        let mut made: Vec<_> = queue.into_iter().par_bridge().map_init(scratch, make).collect();
        made.sort_unstable_by_key(|&(index, _)| index);
        made.into_iter().map(|(_, item)| item).collect()
    }

    fn make(&self, name: Name, scratch: &mut Scratch) -> Result<Item> {
        match name {
            Name::Data(data) => data::make(self, data),
            Name::Preserving(call) => Ok(x86::preserving(call)),
            Name::Code(Routine::Import(_)) => Ok(Item::default()),
            Name::Code(Routine::Variadic(function)) => Ok(x86::variadic(function)),
            Name::Code(Routine::CountWord(count)) => Ok(x86::count_word(count)),
            Name::Code(routine) => during(format_args!("compiling `{routine}`"), || self.compile(routine, scratch)),
        }
    }

    fn compile(&self, routine: Routine, Scratch { context, builder }: &mut Scratch) -> Result<Item> {
        context.clear();
        let mut emitter = Emitter::new(self, &mut context.func, builder);
        if let Err(error) = routines::emit(&mut emitter, routine) {
            *builder = FunctionBuilderContext::new();
            return Err(error);
        }
        let emitted = emitter.finish();
        let failed = |detail| Error::Internal(format!("in `{routine}`: {detail}"));
        let runs_once = self.has_attribute(routine, FunctionAttributes::RUNS_ONCE);
        if let Some(isa) = self.optimiser.as_ref().filter(|_| !runs_once) {
            let names: FxHashMap<_, _> = emitted.callees.iter().copied().collect();
            polish::returns::shorten(&mut context.func, |callee| self.needs_caller(names[&callee]));
            polish::prepare(context, &**isa).map_err(|error| failed(format!("{error:?}")))?;
            context.optimize(&**isa, &mut ControlPlane::default()).map_err(|error| failed(format!("{error:?}")))?;
            polish::run(context);
        }
        let clif = (self.listing == Some(Listing::Clif)).then(|| context.func.display().to_string());
        context.set_disasm(self.listing == Some(Listing::Asm));
        let compiled = context.compile(self.isa, &mut ControlPlane::default());
        let code = compiled.map_err(|error| failed(format!("{:?}", error.inner)))?;
        let references = code.buffer.relocs().iter().map(|reloc| reference(reloc, routine, &emitted.names));
        Ok(Item {
            contents: Contents::Code(polish::patched(code).ok_or_else(|| failed("a lost check".into()))?),
            references: references.collect::<Option<_>>().ok_or_else(|| failed("an unknown relocation".into()))?,
            is_exported: routine == Routine::Start || self.has_attribute(routine, FunctionAttributes::EXPORTED),
            offset_in_line: polish::placement::offset_in_line(code).filter(|_| !runs_once),
            sites: sites(code, &emitted),
            lines: if self.options.line_tables { lines(code, &emitted) } else { Vec::new() },
            listing: clif.or_else(|| code.vcode.clone()).map(|text| titled(routine, &emitted.names, &text)),
        })
    }

    /// Whether a routine has no lines of the user's, so that a trap in it is reported at its caller's.
    fn needs_caller(&self, name: Name) -> bool {
        let Name::Code(Routine::Function(name)) = name else { return false };
        let func = &self.module.functions[&name];
        func.all_insts().find_map(|inst| func[inst].location).and_then(Location::in_user_code).is_none()
    }

    fn has_attribute(&self, routine: Routine, attribute: FunctionAttributes) -> bool {
        matches!(routine, Routine::Function(name) if self.module.functions[&name].attributes.contains(attribute))
    }
}

fn reference(reloc: &FinalizedMachReloc, within: Routine, names: &[Name]) -> Option<Reference> {
    let (target, start) = match &reloc.target {
        FinalizedRelocTarget::ExternalName(ExternalName::User(index)) => (names[index.as_u32() as usize], 0),
        FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)) => {
            (Routine::Import(cranelift_module::default_libcall_names()(*call).into()).into(), 0)
        }
        FinalizedRelocTarget::ExternalName(_) => return None,
        FinalizedRelocTarget::Func(offset) => (within.into(), i64::from(*offset)),
    };
    Some(Reference { offset: reloc.offset, kind: reloc.kind, target, addend: start + reloc.addend })
}

/// Each trap, and each call that the user wrote. Cranelift's source locations are indexes of [`Emitted::sites`].
fn sites(code: &CompiledCode, emitted: &Emitted) -> Vec<(u32, Site)> {
    let ranges = code.buffer.get_srclocs_sorted();
    let site_at = |offset| {
        let range = ranges.get(ranges.partition_point(|range| range.end <= offset));
        let index = range.filter(|range| range.start <= offset).map_or(clif::SourceLoc::default(), |range| range.loc);
        (offset, emitted.sites.get_index(index.bits() as usize).copied().unwrap_or_default())
    };
    let traps = code.buffer.traps().iter().map(|trap| site_at(trap.offset)).map(|(offset, site)| {
        let unexplained = Message::Fixed(sym!("code that should be unreachable was reached"));
        (offset, Site { message: site.message.or(Some(unexplained)), ..site })
    });
    let calls = code.buffer.call_sites().map(|call| site_at(call.ret_addr - 1));
    let mut sites: Vec<_> = traps.chain(calls.filter(|(_, site)| site.location.is_some())).collect();
    sites.sort_by_key(|&(offset, _)| offset);
    sites
}

fn lines(code: &CompiledCode, emitted: &Emitted) -> Vec<(u32, Location)> {
    let location = |index: clif::SourceLoc| emitted.sites.get_index(index.bits() as usize)?.location;
    let ranges = code.buffer.get_srclocs_sorted().iter();
    let mut lines: Vec<_> = ranges.filter_map(|range| Some((range.start, location(range.loc)?))).collect();
    lines.dedup_by_key(|(_, location)| (location.file, location.line));
    lines
}

fn titled(routine: Routine, names: &[Name], text: &str) -> String {
    let mut listing = format!("; {routine}\n");
    for (index, name) in names.iter().enumerate() {
        // Writing to a string never fails.
        _ = writeln!(listing, ";   userextname{index} = u0:{index} = {name}");
    }
    listing + text
}
