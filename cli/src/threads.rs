//! The threads that the compiler runs on. Its walks of trees and types recurse, so they have large stacks.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::{Error, Result};

/// Room for the deepest nesting that the parsers accept, in an unoptimised build of Silo too.
const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

fn pool(jobs: Option<NonZeroUsize>) -> std::result::Result<ThreadPool, ThreadPoolBuildError> {
    let builder = ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).stack_size(STACK_BYTES);
    builder.start_handler(|_| HAS_LARGE_STACK.set(true)).build()
}

/// Does `work`, and all that a [`Compiler`](crate::Compiler) does within it, on this many threads, or one for each core.
pub fn on_threads<T: Send>(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    pool(jobs).map_err(|error| Error::input(format_args!("cannot start threads: {error}")))?.install(work)
}

/// Within [`on_threads`] the work stays there. Otherwise it moves to a pool that the whole process shares.
pub(crate) fn with_large_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static SHARED: LazyLock<ThreadPool> = LazyLock::new(|| pool(None).expect("the system lets threads start"));
    if HAS_LARGE_STACK.get() { work() } else { SHARED.install(work) }
}
