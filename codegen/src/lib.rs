//! Turns a lowered module into machine code, and that into an object file, an executable or a running program.
//!
//! | module | job |
//! | --- | --- |
//! | `types` | numbers the types that exist at run time |
//! | `tables` | lays out the tables of methods and of type tests |
//! | `item` | names each piece of code or data by what it is for |
//! | `build` | makes every item that is referred to, in parallel waves |
//! | `translate` | turns one function of the module into Cranelift's IR |
//! | `routines`, `data` | make the other items: destructors, closure entries, tables |
//! | `emit` | what those are written with: values in registers, counts, allocation, calls |
//! | `abi` | where arguments and results go, for Silo and for C |
//! | `polish` | improves what Cranelift's optimiser leaves |
//! | `merge` | keeps one of the routines that are the same code |
//! | `x86` | the few stubs that Cranelift cannot express |
//! | `output` | objects, linking and the JIT |
//!
//! `docs/runtime.md` describes what the generated code does.

mod abi;
mod build;
mod data;
mod emit;
mod item;
mod merge;
mod output;
mod polish;
mod routines;
mod statistics;
mod tables;
mod translate;
mod types;
mod x86;

use cranelift_codegen::isa::OwnedTargetIsa;
use silo_ir::layout::LayoutError;
use silo_ir::{Module, OrderedMap, Symbol};

use item::{Item, Name};
pub use output::{ForeignFunction, Libraries, Symbols};
pub use statistics::{Statistics, TableSize};
pub use tables::TypeTestLayout;
pub use translate::closures::Context as ClosureContext;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether Cranelift optimises too.
    pub optimise: bool,
    pub type_tests: TypeTestLayout,
    /// Whether the program reports its retains, releases and allocations at exit.
    pub count_rc: bool,
    /// Whether every object comes from `malloc`, where tools such as Valgrind can watch it.
    pub plain_malloc: bool,
    /// Whether an object file gets line tables.
    pub line_tables: bool,
    /// Whether Cranelift checks what it is given, which takes half as long again.
    pub verify: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Clif,
    Asm,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("not supported: {0}")]
    Unsupported(String),
    #[error(transparent)]
    Layout(#[from] LayoutError),
    #[error("the program has no `main`")]
    NoEntryPoint,
    #[error("`{0}` is not defined by the program or by any of its libraries")]
    Undefined(Symbol),
    #[error("cannot load {0}")]
    Library(String),
    #[error("linking failed:\n{0}")]
    Link(String),
    #[error("cannot {action}: {source}")]
    Io { action: &'static str, source: std::io::Error },
    /// A fault in Silo, not in its input.
    #[error("the back end failed: {0}")]
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Machine code and data that have not been given addresses yet.
pub struct Program {
    pub statistics: Statistics,
    isa: OwnedTargetIsa,
    items: OrderedMap<Name, Item>,
}

impl Program {
    /// The bytes of machine code, without the runtime's.
    pub fn code_size(&self) -> usize {
        self.items
            .values()
            .map(|item| if let item::Contents::Code(code) = &item.contents { code.len() } else { 0 })
            .sum()
    }
}

/// Compiles on the current thread pool. The result does not depend on its size.
pub fn compile(module: &Module, options: &Options) -> Result<Program> {
    build::build(module, *options, None)
}

/// The text of every function, the generated ones included.
pub fn listing(module: &Module, options: &Options, listing: Listing) -> Result<String> {
    let program = build::build(module, *options, Some(listing))?;
    Ok(program.items.values().filter_map(|item| item.listing.as_deref()).collect::<Vec<_>>().join("\n"))
}
