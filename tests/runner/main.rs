//! Runs the files under `tests/` through the `silo` command. `tests/README.md` says how to write one.

mod c;
mod command;
mod debugging;
mod directives;
mod errors;
mod folder;
mod ir_files;
mod large;
mod limits;
mod programs;
mod readme;
mod silo;
mod type_tests;

use libtest_mimic::{Arguments, Failed};

type Outcome<T = ()> = Result<T, Failed>;

fn main() -> std::process::ExitCode {
    let trials = [
        ir_files::trials(),
        errors::trials(),
        command::trials(),
        limits::trials(),
        debugging::trials(),
        programs::trials(),
        c::trials(),
        readme::trials(),
        type_tests::trials(),
        large::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit_code()
}
