//! Chooses where in a cache line a function starts, so that its tight loops straddle as few lines as they can.
//!
//! The processor fetches from one line in a cycle, so a loop that could take one cycle takes two if it lies across two
//! lines. Cranelift cannot pad within a function, but the whole function can move.

use std::ops::Range;

use cranelift_codegen::CompiledCode;

pub const LINE_BYTES: u32 = 64;
/// The constants within a function need this much.
pub const CODE_ALIGNMENT: u32 = 16;
/// A longer loop does not wait for its instructions.
const TIGHT_BYTES: u32 = 2 * LINE_BYTES;
/// A guess at how many turns a loop takes.
const TURNS: u32 = 4;
const DEEPEST: usize = 4;

/// `None` if it does not matter.
pub fn offset_in_line(code: &CompiledCode) -> Option<u32> {
    best_offset(&loops(code))
}

fn best_offset(loops: &[Range<u32>]) -> Option<u32> {
    let is_innermost = |index: usize| loops.get(index + 1).is_none_or(|next| next.start >= loops[index].end);
    let weight = |index: usize| {
        let around = loops[..index].iter().rev().take(DEEPEST).filter(|outer| outer.end >= loops[index].end);
        TURNS.pow(around.count() as u32)
    };
    let tight = (0..loops.len()).filter(|&index| loops[index].len() as u32 <= TIGHT_BYTES && is_innermost(index));
    let tight: Vec<_> = tight.map(|index| (&loops[index], weight(index))).collect();
    let cost = |offset: &u32| {
        let crossings =
            |bytes: &Range<u32>| (offset + bytes.end - 1) / LINE_BYTES - (offset + bytes.start) / LINE_BYTES;
        tight.iter().map(|&(bytes, weight)| weight * crossings(bytes)).sum::<u32>()
    };
    (0..LINE_BYTES).step_by(CODE_ALIGNMENT as usize).min_by_key(cost).filter(|_| !tight.is_empty())
}

/// The bytes from each target of a backward branch to the first such branch, in order. Any later branch to it is
/// likely to come from a cold path.
fn loops(code: &CompiledCode) -> Vec<Range<u32>> {
    let end_of = |block| code.bb_starts.get(code.bb_starts.partition_point(|&start| start <= block)).copied();
    let backward = code.bb_edges.iter().filter(|(from, to)| to <= from);
    let mut loops: Vec<_> = backward.filter_map(|&(from, to)| Some(to..end_of(from)?)).collect();
    loops.sort_unstable_by_key(|bytes| (bytes.start, bytes.end));
    loops.dedup_by_key(|bytes| bytes.start);
    loops
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_tight_loop_gets_one_line() {
        assert_eq!(best_offset(&[50..80, 300..900]), Some(16));
        // The first loop would rather stay where it is, but the last runs more often.
        assert_eq!(best_offset(&[0..60, 64..400, 100..150]), Some(32));
        assert_eq!(best_offset(&[0..200, 300..900]), None);
    }
}
