//! Turns a checked program into a raw module: generic, self-contained and in ownership SSA.
//!
//! Each function of the module is an [`Entity`]. Emitting one names others, which the next wave emits, so the library
//! costs only what the program reaches. A wave runs in parallel and is merged in order, so the module is the same for
//! any number of threads.
//!
//! Within a function, an expression gives a *managed value*: a value, with the cleanup that destroys it unless it is
//! handed on. Every way out of a scope runs that scope's cleanups.

mod access;
mod accessor;
mod assignment;
mod builtin;
mod call;
mod cleanup;
mod closure;
mod condition;
mod context;
mod convert;
mod declared;
mod definition;
mod demand;
mod designated;
mod emitter;
mod entity;
mod expression;
mod flags;
mod foreign;
mod initialiser;
mod local;
mod moves;
mod pattern;
mod place;
mod plain_init;
mod reach;
mod signature;
mod statement;
mod switch;
mod thunk;
mod tidy;
mod usage;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, Module};

use crate::typed::{Body, BodyId, Program};
use context::Context;
use entity::Entity;
use reach::Reach;

/// `checked` holds the bodies that the user wrote, all of which are emitted. The library's come from `program`.
pub fn emit(program: &dyn Program, checked: FxHashMap<BodyId, Body>) -> Result<Module, Vec<Diagnostic>> {
    let context = Context::new(program, checked);
    let mut reach = Reach::new(&context);
    for body in program.user_bodies() {
        reach.request_written(context.entity_of(body));
        if let BodyId::Func(id) = body
            && let Some(name) = program.func(id).exported
        {
            reach.request_written(Entity::Export(id, name));
        }
    }
    loop {
        let wave = reach.next_wave();
        if wave.is_empty() {
            return reach.into_module();
        }
        let define = |(name, entity): &(_, Entity)| definition::define(&context, *name, entity);
        let outputs: Vec<_> = wave.par_iter().map(define).collect();
        outputs.into_iter().for_each(|output| reach.add(output));
    }
}
