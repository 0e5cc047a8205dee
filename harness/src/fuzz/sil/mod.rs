//! Writes random programs that are correct by construction.
//!
//! A [`Plan`] fixes the types and signatures. Each body is then a nest of scopes, as a front end would emit it: every
//! value belongs to a scope, which ends it on each way out. Each seed also draws its own weights for the kinds of
//! statement, many of them zero, so that programs differ in what is true of them as a whole.

mod calls;
mod control;
mod digests;
mod places;
mod plan;
mod scopes;
mod statements;
mod values;

use std::sync::LazyLock;

use fastrand::Rng;
use silo_ir::{Builder, Function, FunctionAttributes, Module, SourceMap, sym, text};

use plan::{Plan, Purpose};
use scopes::Body;

static PRELUDE: LazyLock<Module> = LazyLock::new(|| {
    let mut sources = SourceMap::default();
    let file = sources.add("prelude.sil", include_str!("prelude.sil"));
    text::parse(&sources, file).expect("the prelude parses")
});

/// The raw module that a seed stands for.
pub fn generate(seed: u64) -> Module {
    let (mut rng, mut module) = (Rng::with_seed(seed), PRELUDE.clone());
    let plan = Plan::new(&mut rng, &mut module);
    let write = |(index, planned): (usize, &plan::Planned)| {
        let hint = match rng.u8(..6) {
            0 | 1 => FunctionAttributes::NO_INLINE,
            2 if planned.purpose == Purpose::Plain => FunctionAttributes::ALWAYS_INLINE,
            _ => FunctionAttributes::empty(),
        };
        let mut func = Function::new(planned.name, planned.ty, FunctionAttributes::OSSA | hint);
        Body::new(Builder::with_entry(&mut func, &module.declarations), &mut rng, &plan, index).write();
        func
    };
    let functions: Vec<_> = plan.functions.iter().enumerate().map(write).collect();
    functions.into_iter().for_each(|func| module.add_function(func));
    module
}

fn int() -> silo_ir::Type {
    silo_ir::Type::nominal(sym!("Int"), [])
}

fn bool() -> silo_ir::Type {
    silo_ir::Type::nominal(sym!("Bool"), [])
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> Option<T> {
    rng.choice(choices).copied()
}
