//! Moves a retain down past branches, when some of the paths would only release the object again.
//!
//! ```text
//!   strong_retain %child
//!   cond_br %found, keep, drop            cond_br %found, keep, drop
//! keep:                           =>    keep:
//!   store %child to %slot                 strong_retain %child
//! drop:                                   store %child to %slot
//!   strong_release %child               drop:
//! ```
//!
//! The object was alive at the retain, and stays so until something is released, so the retain may wait until then. It
//! moves only into blocks with one predecessor, so no path retains more often than it did. Each retain costs a step for
//! each instruction that it passes, up to a limit.

use silo_ir::{Inst, Value};

use super::{Change, endangers, root_change};
use crate::edit::InstList;
use crate::{Context, Editor};

const LONGEST_SEARCH: u32 = 128;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for retain in func.all_insts().collect::<Vec<_>>().into_iter().rev() {
        let Some((Change::Retain, root)) = root_change(func, retain) else { continue };
        let (releases, stops) = Default::default();
        let mut descent = Descent { func, cx, root, budget: LONGEST_SEARCH, releases, stops };
        let cancels = func.next_inst(retain).is_some_and(|next| descent.follow(next));
        let Descent { releases, stops, .. } = descent;
        let is_better = cancels && (cx.is_silo() || stops.len() <= releases.len());
        if cancels && !is_better {
            cx.missed(func[retain].location, "left a retain above a branch: too many paths need it");
        } else if is_better && cx.allow(func[retain].location, "moved a retain to the paths that need it") {
            let instruction = func[retain].instruction.clone();
            stops.into_iter().for_each(|stop| _ = func.before(stop, |builder| builder.push(instruction.clone())));
            releases.into_iter().chain([retain]).for_each(|inst| func.remove(inst));
        }
    }
}

struct Descent<'a> {
    func: &'a Editor<'a>,
    cx: &'a Context<'a>,
    root: Value,
    budget: u32,
    /// The releases that the retain cancels.
    releases: InstList,
    /// The instructions in front of which it is still needed.
    stops: InstList,
}

impl Descent<'_> {
    /// Says whether the retain meets a release on some path from `first`. If not, nothing is recorded.
    fn follow(&mut self, first: Inst) -> bool {
        let func = self.func;
        for inst in std::iter::successors(Some(first), |&inst| func.next_inst(inst)) {
            if root_change(func, inst) == Some((Change::Release, self.root)) {
                self.releases.push(inst);
                return true;
            } else if self.budget == 0 || endangers(func, self.cx.summaries, inst, self.root) {
                return false;
            }
            self.budget -= 1;
        }
        let successors = func.successors(func.parent(first));
        if successors.iter().any(|&block| func.incoming(block).len() > 1) {
            return false;
        }
        let mut barren: InstList = successors.iter().filter_map(|&block| func.first_inst(block)).collect();
        barren.retain(|first| !self.follow(*first));
        let cancels = barren.len() < successors.len();
        self.stops.extend(barren.into_iter().filter(|_| cancels));
        cancels
    }
}
