//! The stretch of code for which one count is held: from its retains, through block parameters, to its releases.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::{Dominators, Loop, Loops};
use silo_ir::{Block, Definition, Inst, Instruction, OrderedSet, Value};
use smallvec::SmallVec;

use crate::Editor;
use crate::edit::InstList;
use crate::passes::arc::counts::{Change, identity_root, root_change};

const LONGEST_STRETCH: usize = 400;

/// The moment before an instruction, and the name that the object has then.
pub type Point = (Inst, Value);

#[derive(Default)]
pub struct Stretch {
    pub points: OrderedSet<Point>,
    pub retains: InstList,
    pub releases: InstList,
    pub phis: SmallVec<[Value; 4]>,
    /// Where the count comes from outside the bounding loop, and where it goes on beyond it.
    pub entries: SmallVec<[Point; 1]>,
    pub exits: SmallVec<[Point; 2]>,
    /// The name under which each branch passes the count on.
    passed_as: FxHashMap<(Point, Block), Value>,
}

pub struct Tracer<'a> {
    pub func: &'a Editor<'a>,
    pub dominators: &'a Dominators,
    pub loops: &'a Loops,
    /// What other stretches have taken.
    pub claimed_insts: FxHashSet<Inst>,
    pub claimed_phis: FxHashSet<Value>,
    /// The blocks in which each identity root is released.
    pub releases: FxHashMap<Value, SmallVec<[Block; 2]>>,
}

impl Tracer<'_> {
    /// Floods forwards and backwards from a retain. Without a bound, it must meet only retains and releases.
    pub fn trace(&self, retain: Inst, root: Value, bound: Option<Loop>) -> Option<Stretch> {
        let mut stretch = Stretch::default();
        stretch.points.insert((self.func.next_inst(retain)?, root));
        let mut next = 0;
        while let Some(&point) = stretch.points.get_index(next) {
            next += 1;
            (next <= LONGEST_STRETCH).then_some(())?;
            self.step_back(&mut stretch, point, bound)?;
            self.step_on(&mut stretch, point, bound)?;
        }
        Some(stretch)
    }

    fn change_of(&self, inst: Inst, root: Value) -> Option<Change> {
        root_change(self.func, inst)
            .filter(|change| change.1 == root && !self.claimed_insts.contains(&inst))
            .map(|change| change.0)
    }

    fn is_outside(&self, bound: Option<Loop>, block: Block) -> bool {
        bound.is_some_and(|bound| !self.loops.contains(bound, block))
    }

    fn step_back(&self, stretch: &mut Stretch, (inst, root): Point, bound: Option<Loop>) -> Option<()> {
        let (func, block) = (self.func, self.func.parent(inst));
        if let Some(previous) = func.previous_inst(inst) {
            match self.change_of(previous, root) {
                Some(Change::Retain) => stretch.retains.push(previous),
                Some(Change::Release) => return None,
                None if func.defining_inst(root) == Some(previous) => return None,
                None => _ = stretch.points.insert((previous, root)),
            }
            return Some(());
        }
        let sources: SmallVec<[Point; 4]> = if func[root].definition == Definition::Param(block) {
            stretch.phis.push(root);
            let inputs = func.phi_inputs(root).filter(|_| !self.claimed_phis.contains(&root))?;
            inputs.into_iter().map(|(branch, input)| (branch, identity_root(func, input))).collect()
        } else {
            func.distinct_incoming(block).into_iter().map(|branch| (branch, root)).collect()
        };
        for source in sources {
            (*stretch.passed_as.entry((source, block)).or_insert(root) == root).then_some(())?;
            match self.is_outside(bound, func.parent(source.0)) {
                true => stretch.entries.push(source),
                false => _ = stretch.points.insert(source),
            }
        }
        Some(())
    }

    fn step_on(&self, stretch: &mut Stretch, point @ (inst, root): Point, bound: Option<Loop>) -> Option<()> {
        let (func, instruction) = (self.func, &self.func[inst].instruction);
        match (self.change_of(inst, root), func.next_inst(inst)) {
            (Some(Change::Release), _) => stretch.releases.push(inst),
            (Some(Change::Retain), _) => return None,
            (None, Some(next)) => _ = stretch.points.insert((next, root)),
            (None, None) if matches!(instruction, Instruction::Unreachable {}) => {}
            (None, None) => {
                let successors = Some(instruction.successors()).filter(|successors| !successors.is_empty())?;
                for block in successors {
                    let name = match stretch.passed_as.get(&(point, block)) {
                        Some(&name) => name,
                        None => self.name_in(block, point)?,
                    };
                    stretch.passed_as.insert((point, block), name);
                    let next = (func.first_inst(block)?, name);
                    if self.is_outside(bound, block) {
                        stretch.exits.push(next)
                    } else {
                        _ = stretch.points.insert(next)
                    }
                }
            }
        }
        Some(())
    }

    /// A heuristic: the count goes with a branch's argument, unless the object is released later under its old name.
    fn name_in(&self, block: Block, (branch, root): Point) -> Option<Value> {
        let func = self.func;
        let keeps_name = func.defining_block(root).is_some_and(|home| self.dominators.strictly_dominates(home, block));
        let is_released_later =
            self.releases.get(&root).into_iter().flatten().any(|&at| self.dominators.dominates(block, at));
        let passed = func[branch].instruction.edges().flat_map(|edge| edge.args.iter().zip(func.params(edge.block)));
        let mut phis =
            passed.filter(|&(&arg, phi)| identity_root(func, arg) == root && !self.claimed_phis.contains(phi));
        let phi = phis.next().filter(|_| !(keeps_name && is_released_later)).map(|(_, &phi)| phi);
        phi.or(keeps_name.then_some(root))
    }
}
