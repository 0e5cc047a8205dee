//! What function passes may assume about the rest of the program.
//!
//! Summaries are computed before a sweep over the functions and stay fixed during it, so each answer must hold
//! however the functions are optimised meanwhile. Only a whole, instantiated program has any: in another, all unknown
//! code may do anything.
//!
//! Each function is scanned once, in parallel. Functions, dynamic calls and the release of each type then form one
//! graph, over whose strongly connected components the effects are summed in one pass.

mod effects;
mod graph;
mod scan;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Dialect, Effects, Function, Inst, Instruction, Module, Representation, Symbol, Type, Value};

pub use effects::{Bounded, Regions, SideEffects};

use super::{Access, Callee, Region, released_type};
use graph::CodeGraph;
use scan::Scan;

/// Something that can be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Code {
    Function(Symbol),
    /// Any method with this selector.
    Method(Symbol),
    /// Any function value of this type.
    Closure(Type),
    /// The destruction of any value of this type.
    Release(Type),
    /// A test of whether a reference of this type is unique.
    Test(Type),
    /// C code, which reaches only exposed memory and the functions that it is given.
    Foreign,
    /// What a closure does through the addresses that it has captured.
    CapturedAddress,
    Unknown,
}

impl Code {
    fn of_callee(func: &Function, callee: Value) -> Self {
        match Callee::of(func, callee) {
            Some(Callee::Function(name)) => Self::Function(name),
            Some(Callee::Method(selector)) => Self::Method(selector),
            None => Self::of_type(func[callee].ty),
        }
    }

    fn of_type(ty: Type) -> Self {
        let is_foreign = ty.as_function().is_some_and(|function| function.representation == Representation::C);
        if is_foreign { Self::Foreign } else { Self::Closure(ty) }
    }
}

pub struct Summaries {
    program: Option<Program>,
    /// The regions that are frozen by their declarations.
    constants: FxHashSet<Region>,
    nothing: SideEffects,
    unknown: SideEffects,
}

struct Program {
    effects: Vec<SideEffects>,
    /// Indexes `effects`.
    codes: FxHashMap<Code, usize>,
    exposed: FxHashSet<Region>,
    mutated: FxHashSet<Region>,
    in_frame: FxHashSet<Type>,
    may_use_threads: bool,
    /// Whether the program can see any object die.
    has_observable_releases: bool,
}

impl Default for Summaries {
    /// Summaries that assume nothing.
    fn default() -> Self {
        let (program, constants, nothing) = Default::default();
        Self { program, constants, nothing, unknown: SideEffects::unknown() }
    }
}

impl Summaries {
    pub fn new(module: &Module) -> Self {
        if !module.is_whole() {
            // Swift initialises a `let` global before any function can see it.
            let constants =
                module.globals.iter().filter(|(_, global)| global.is_let && module.dialect == Dialect::Swift);
            return Self { constants: constants.map(|(&name, _)| Region::Global(name)).collect(), ..Self::default() };
        }
        let scan = |index: usize| Scan::of(&module.functions[index], &module.declarations);
        let mut scans: Vec<Scan> = (0..module.functions.len()).into_par_iter().map(scan).collect();
        let (effects, codes) = CodeGraph::new(module, &mut scans).solve();
        let is_seen =
            |(code, &index): (&Code, &usize)| matches!(code, Code::Release(_)) && effects[index].is_observable;
        let program = Program {
            has_observable_releases: codes.iter().any(is_seen),
            exposed: scans.iter().flat_map(|scan| &scan.exposed).copied().chain([Region::Raw]).collect(),
            mutated: scans.iter().flat_map(|scan| &scan.mutated).copied().collect(),
            may_use_threads: scans.iter().any(|scan| scan.invites_threads),
            in_frame: scans.iter().flat_map(|scan| &scan.in_frame).copied().collect(),
            effects,
            codes,
        };
        Self { program: Some(program), ..Self::default() }
    }

    fn of_code(&self, code: Code) -> Option<&SideEffects> {
        let program = self.program.as_ref()?;
        Some(&program.effects[*program.codes.get(&code)?])
    }

    /// The effects of all the other code that an instruction runs: its callee, or the `deinit`s of what it releases.
    pub fn of_inst(&self, func: &Function, inst: Inst) -> &SideEffects {
        match released_type(func, inst) {
            Some(ty) => self.of_release(ty),
            None if func[inst].instruction.effects().contains(Effects::CALLS) => self.of_call(func, inst),
            None => &self.nothing,
        }
    }

    pub fn of_function(&self, name: Symbol) -> &SideEffects {
        self.of_code(Code::Function(name)).unwrap_or(&self.unknown)
    }

    /// The effects of an instruction that runs other code.
    pub fn of_call(&self, func: &Function, call: Inst) -> &SideEffects {
        let call = match func[call].instruction {
            Instruction::EndApply { token } | Instruction::AbortApply { token } => func.defining_instruction(token),
            ref other => Some(other),
        };
        let callee = call.and_then(Instruction::as_call).map(|call| Code::of_callee(func, call.callee));
        callee.and_then(|code| self.of_code(code)).unwrap_or(&self.unknown)
    }

    /// The effects of the `deinit`s that releasing a value of this type may run.
    pub fn of_release(&self, ty: Type) -> &SideEffects {
        self.of_code(Code::Release(ty))
            .unwrap_or_else(|| if self.is_newly_harmless(ty) { &self.nothing } else { &self.unknown })
    }

    /// Answers for a type that nothing released when the summaries were made.
    fn is_newly_harmless(&self, ty: Type) -> bool {
        self.program.as_ref().is_some_and(|program| !program.has_observable_releases)
            || ty.wrapped().is_some_and(|wrapped| !self.release_is_observable(wrapped))
    }

    /// Whether the program can tell when a value of this type dies.
    pub fn release_is_observable(&self, ty: Type) -> bool {
        self.of_release(ty).is_observable
    }

    pub fn may_use_threads(&self) -> bool {
        self.program.as_ref().is_none_or(|program| program.may_use_threads)
    }

    pub fn may_lie_in_frame(&self, class: Type) -> bool {
        self.program.as_ref().is_none_or(|program| program.in_frame.contains(&class))
    }

    /// Whether a raw pointer may point into a region.
    pub fn is_exposed(&self, region: Region) -> bool {
        self.program.as_ref().is_none_or(|program| program.exposed.contains(&region))
    }

    /// Whether a region is written only while the object that holds it is being initialised.
    pub fn is_frozen(&self, region: Region) -> bool {
        let is_mutated = self.program.as_ref().is_none_or(|program| program.mutated.contains(&region));
        !is_mutated && !self.is_exposed(region) || self.constants.contains(&region)
    }

    /// Whether code with these effects may access a region in one way, by its name or through a pointer.
    pub fn may_access(&self, effects: &SideEffects, access: Access, region: Region) -> bool {
        let regions = effects.regions(access);
        match region {
            Region::Raw => regions.any(|region| self.is_exposed(region)),
            _ => regions.contains(region) || regions.contains(Region::Raw) && self.is_exposed(region),
        }
    }

    /// Whether an instruction may lower any count, or ask whether one is unique.
    pub fn may_release(&self, func: &Function, inst: Inst) -> bool {
        func[inst].instruction.effects().contains(Effects::RELEASES)
            || tested_type(func, inst).is_some()
            || self.of_inst(func, inst).releases
    }

    /// Whether it may do either to an object whose death the program can see.
    pub fn may_release_observably(&self, func: &Function, inst: Inst) -> bool {
        tested_type(func, inst).is_some() || self.of_inst(func, inst).releases_observably
    }

    /// Whether it may free an object of this class.
    pub fn may_free(&self, func: &Function, inst: Inst, class: Type) -> bool {
        let is_new = || released_type(func, inst).is_some_and(|ty| self.of_code(Code::Release(ty)).is_none());
        self.of_inst(func, inst).frees.contains(class) || is_new()
    }

    /// Whether it may test the uniqueness of an object that a value of this type may own.
    pub fn may_test_part_of(&self, func: &Function, inst: Inst, owner: Type) -> bool {
        let effects = match tested_type(func, inst) {
            Some(tested) => self.of_code(Code::Test(tested)).unwrap_or(&self.unknown),
            None => self.of_inst(func, inst),
        };
        let owned = &self.of_code(Code::Release(owner)).unwrap_or(&self.unknown).frees;
        effects.tests.any(|tested| owned.contains(tested))
    }
}

/// The type of the reference whose uniqueness an instruction itself tests.
pub fn tested_type(func: &Function, inst: Inst) -> Option<Type> {
    match func[inst].instruction {
        Instruction::IsUnique { address } => func[address].ty.pointee(),
        Instruction::BeginCowMutation { value } => Some(func[value].ty),
        _ => None,
    }
}
