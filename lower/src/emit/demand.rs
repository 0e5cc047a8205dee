//! Works out which types each protocol requirement is called for, so that only those witnesses are emitted.
//!
//! It follows generic arguments from call to call, as instantiation will, but without looking at any code again. Where
//! only the running program knows an argument, or a function has had too many, the argument is *unknown*, and a
//! requirement that is called for it is needed of every conforming type.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Declarations, Function, Inst, Instruction, Symbol, Type, TypeKind, TypeList, Value};

use super::entity::Callable;

/// How many lists of arguments are followed through one function. This ends polymorphic recursion, and keeps the work
/// linear in a large program.
const INSTANCE_LIMIT: usize = 64;

fn unknown() -> Type {
    Type::new(TypeKind::Variable(0))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    /// It may have more generic parameters than the call has arguments, and those are unknown.
    Function(Symbol),
    Requirement(Callable),
}

/// The generic calls of one function.
pub(super) struct Calls {
    function: Symbol,
    generic_count: usize,
    calls: Vec<(Target, TypeList)>,
}

impl Calls {
    /// `requirements` says what each `witness_method` looks up.
    pub fn of(func: &Function, requirements: &FxHashMap<Value, Callable>) -> Self {
        let target = |callee: Value| match func.defining_instruction(callee)? {
            Instruction::FunctionRef { name, ty } => {
                ty.as_function()?.is_polymorphic().then_some(Target::Function(*name))
            }
            Instruction::OpenMethod { function, .. } => Some(Target::Function(*function)),
            _ => requirements.get(&callee).copied().map(Target::Requirement),
        };
        let call = |inst: Inst| match &func[inst].instruction {
            Instruction::PartialApply { callee, substitutions, .. } => Some((target(*callee)?, substitutions.clone())),
            Instruction::Builtin { args, .. } => Some((target(*args.last()?)?, TypeList::new())),
            other => other.as_call().and_then(|call| Some((target(call.callee)?, call.substitutions.into()))),
        };
        let calls = func.all_insts().filter_map(call).collect::<silo_ir::OrderedSet<_>>().into_iter().collect();
        Self { function: func.name, generic_count: func.signature().generics.count as usize, calls }
    }
}

#[derive(Default)]
struct Instances {
    /// Empty until the function has been emitted.
    calls: Option<Calls>,
    seen: FxHashSet<TypeList>,
    waiting: Vec<TypeList>,
}

/// A requirement that is called, with its generic arguments. The first is the conforming type.
pub(super) type Need = (Callable, TypeList);

#[derive(Default)]
pub(super) struct Demand {
    functions: FxHashMap<Symbol, Instances>,
    pending: Vec<(Symbol, TypeList)>,
}

impl Demand {
    pub fn define(&mut self, calls: Calls) {
        if calls.generic_count == 0 {
            self.instantiate(calls.function, TypeList::new());
        }
        let instances = self.functions.entry(calls.function).or_default();
        self.pending.extend(instances.waiting.drain(..).map(|args| (calls.function, args)));
        instances.calls = Some(calls);
    }

    /// Notes a call. Arguments that are left out at the end are unknown.
    pub fn instantiate(&mut self, function: Symbol, mut args: TypeList) {
        let instances = self.functions.entry(function).or_default();
        if instances.seen.len() >= INSTANCE_LIMIT && !instances.seen.contains(&args) {
            args.clear();
        }
        if instances.seen.insert(args.clone()) {
            match instances.calls {
                Some(_) => self.pending.push((function, args)),
                None => instances.waiting.push(args),
            }
        }
    }

    /// Follows the calls that have been noted as far as the emitted functions allow.
    pub fn follow(&mut self, declarations: &Declarations) -> Vec<Need> {
        let (mut needs, mut reached) = (Vec::new(), Vec::new());
        while let Some((function, mut args)) = self.pending.pop() {
            let Some(caller) = &self.functions[&function].calls else { continue };
            args.resize(caller.generic_count, unknown());
            for (target, substitutions) in &caller.calls {
                let args = substitutions.iter().map(|&ty| declarations.substitute(ty, &args)).collect();
                match *target {
                    Target::Function(callee) => reached.push((callee, args)),
                    Target::Requirement(requirement) => needs.push((requirement, args)),
                }
            }
            reached.drain(..).for_each(|(callee, args)| self.instantiate(callee, args));
        }
        needs
    }
}
