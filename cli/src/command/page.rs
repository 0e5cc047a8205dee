//! `--html`: compiles a program once more, to follow one function through the passes.

use std::path::Path;
use std::sync::Arc;

use silo_codegen::Listing;
use silo_harness::journey::Journey;
use silo_ir::{Function, Module, Stage, Symbol};
use silo_opt::Snapshot;

use super::output;
use crate::{Compiler, Error, Options, Result};

/// How many of the functions that match are named in an error.
const MOST_LISTED: usize = 8;

pub fn write(path: &Path, filter: Option<&str>, compiler: &mut Compiler, options: Options) -> Result<()> {
    let loaded = compiler.load()?;
    let module = compiler.instantiate(loaded)?;
    let func = chosen(&module, filter.unwrap_or(Module::entry_name().as_str()))?;
    let (name, start) = (func.name, Snapshot::new("instantiated", &module, func));

    let watcher = Arc::new(move |_: &_, function: Symbol, is_changed: bool| is_changed && function == name);
    compiler.options = Options { watcher: Some(watcher), validation_input: None, ..options };
    compiler.report = Default::default();
    let lowered = compiler.advance(module, Stage::Lowered)?;
    // A module that the back end cannot take still has a page.
    let listing = compiler.listing(&lowered, Listing::Asm).unwrap_or_else(|error| format!("; {name}\n{error}"));

    let title = format!("; {name}\n");
    let mut routines = listing
        .split("\n\n; ")
        .enumerate()
        .map(|(index, it)| if index == 0 { it.to_owned() } else { format!("; {it}") });
    let assembly = routines.find(|routine| routine.starts_with(&title));
    let snapshots = compiler.report.snapshots.iter().collect();
    let journey = Journey { sources: &compiler.sources, start, snapshots, assembly: assembly.as_deref() };
    output::write(Some(path), journey.html(), output::Kind::Plain)
}

/// The function with just that name, or else the only one whose name contains it.
fn chosen<'a>(module: &'a Module, filter: &str) -> Result<&'a Function> {
    let matching: Vec<_> =
        module.functions.values().filter(|func| func.has_body() && func.name.as_str().contains(filter)).collect();
    match (matching.iter().find(|func| func.name.as_str() == filter), &matching[..]) {
        (Some(only), _) | (None, [only]) => Ok(only),
        (None, []) => {
            Err(Error::usage(format_args!("no function has `{filter}` in its name: choose one with `--function`")))
        }
        (None, several) => {
            let names: Vec<_> = several.iter().take(MOST_LISTED).map(|func| format!("  {}", func.name)).collect();
            Err(Error::usage(format_args!(
                "`--html` follows one function, but {} match:\n{}",
                several.len(),
                names.join("\n")
            )))
        }
    }
}
