//! Puts a loop that takes several turns at once in front of a loop that works along arrays.
//!
//! ```text
//!                                     if enough turns are left, and the arrays do not overlap:
//! repeat a[i] += x * b[i]      =>         repeat a[i...i + 3] += x * b[i...i + 3]
//! while ++i < n                           while at least five turns are left
//!                                     repeat a[i] += x * b[i] while ++i < n
//! ```
//!
//! The loop must have no check and no branch but the test of its counter, which is how `hoist` leaves it. So the turns
//! that are taken together were all certain to run. It may carry from turn to turn only counters, and totals whose
//! terms may come in any order, so each lane computes exactly what its turn would have.
//!
//! Only the order of memory accesses changes: an access of one turn now comes before those that stand later in the
//! body, of the turns just before it. Their addresses move in step, so one test at the start shows that they never
//! meet. The original loop always takes the last turn, and so still gives every value that is used after it. Linear in
//! the instructions.

mod emit;
mod plan;

use cranelift_codegen::Context;

use plan::Plan;

/// The size of Cranelift's vectors.
const VECTOR_BYTES: u32 = 16;

/// Gives whether it changed anything.
pub fn run(Context { func, cfg, .. }: &mut Context) -> bool {
    let plans: Vec<_> = func.layout.blocks().filter_map(|header| Plan::new(func, cfg, header)).collect();
    plans.iter().for_each(|plan| emit::vector_loop(func, plan));
    !plans.is_empty()
}
