//! Checks that a module is well formed. The checks, in the order that they run:
//!
//! - **Structure** (`structure`): each block ends in its only terminator and jumps to blocks of the function, never to
//!   the entry; each operand is defined by something that dominates its use.
//! - **Types** (`operands`, `builtins`, `control`): the operands and results of every instruction, the arguments of
//!   calls and branches, the cases of switches, and the entry block against the signature.
//! - **References** (`references`): functions, globals and types that instructions and tables name exist, and have
//!   the stated types. A class with tail elements starts with their two counts.
//! - **Confinement** (`confinement`): coroutines are only called and yield once, their tokens are only resumed, and
//!   what ends a stack slot, a frame object or an access is given what began it.
//! - **Stage and dialect** (`stage`): no generics after instantiation, no ownership or coroutines once lowered,
//!   counting either explicit or by ownership, and nothing of Silo's in Swift's dialect.
//! - **Ownership kinds** (`ownership`): each operand has an ownership that its user accepts, and each result and
//!   block parameter has the one that follows from its definition.
//! - **Lifetimes** (`lifetimes`): on every path that leaves the function, each owned value is consumed, and each
//!   borrow, access, coroutine and stack slot is ended, exactly once. Nothing that depends on it is used afterwards:
//!   projections, inner borrows, reborrows, guaranteed block parameters and interior pointers. Nothing writes
//!   straight to the address of a `load_borrow` within its scope.
//! - **Stack order** (`stack`): in Swift's dialect, frame memory is freed last in, first out.
//!
//! What memory holds is not otherwise checked here: the interpreter finds uninitialised reads and leaks through memory.

mod builtins;
mod confinement;
mod control;
mod fault;
mod lifetimes;
mod operands;
mod ownership;
mod references;
mod stack;
mod stage;
mod structure;

use rayon::prelude::*;

pub use fault::{Fault, Place};

use crate::analysis::{Cfg, Liveness, Uses};
use crate::{Declarations, Dialect, Function, Inst, Module};

/// The faults of the tables, and then those of each function in order.
pub fn verify(module: &Module) -> Vec<Fault> {
    let functions: Vec<&Function> = module.functions.values().collect();
    let mut faults = references::check_tables(module);
    faults.par_extend(functions.par_iter().flat_map_iter(|func| verify_function(module, func)));
    faults
}

/// Each group of checks relies on those before it, so only the faults of the first group to find any are given.
pub fn verify_function(module: &Module, func: &Function) -> Vec<Fault> {
    if !func.has_body() {
        return Vec::new();
    }
    let verifier = Verifier { module, declarations: &module.declarations, func };
    verifier.run().err().unwrap_or_default()
}

/// What is wrong with one instruction, if anything.
type Checked<T = ()> = Result<T, String>;

/// Fails the enclosing check with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
use require;

#[derive(Clone, Copy)]
struct Verifier<'a> {
    module: &'a Module,
    declarations: &'a Declarations,
    func: &'a Function,
}

impl Verifier<'_> {
    fn run(self) -> Result<(), Vec<Fault>> {
        stop_at(self.check_blocks())?;
        let (cfg, uses) = (Cfg::new(self.func), Uses::new(self.func));
        stop_at(self.check_dominance(&cfg, &uses))?;
        stop_at(self.check_signature().err().map(|message| self.fault_in_block(self.func.entry(), message)))?;
        stop_at(self.check_each(|inst| {
            self.check_stage(inst)?;
            self.check_references(inst)?;
            self.check_types(inst)?;
            self.check_confinement(inst)?;
            self.check_successors(inst, &cfg)?;
            self.check_ownership(inst)
        }))?;
        stop_at(self.find_second_yield(&cfg))?;
        stop_at(self.check_lifetimes(&Liveness::new(self.func, &cfg, &uses)))?;
        stop_at(self.is_swift().then(|| self.check_stack_order(&cfg).err()).flatten())
    }

    fn check_each(self, check: impl Fn(Inst) -> Checked) -> impl Iterator<Item = Fault> {
        self.func.all_insts().filter_map(move |inst| {
            let message = check(inst).err()?;
            Some(self.fault_at(inst, format!("invalid `{}`: {message}", self.name_of(inst))))
        })
    }

    fn is_swift(self) -> bool {
        self.module.dialect == Dialect::Swift
    }

    fn name_of(self, inst: Inst) -> &'static str {
        self.func[inst].instruction.declaration().name
    }
}

fn stop_at(faults: impl IntoIterator<Item = Fault>) -> Result<(), Vec<Fault>> {
    let faults: Vec<Fault> = faults.into_iter().collect();
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}
