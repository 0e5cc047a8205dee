//! A function as one sequence of steps, and the places between them where it can be cut.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use silo_ir::analysis::{Cfg, Dominators};
use silo_ir::{Attributes, Block, Declarations, Definition, Effects, Function, Inst, Instruction, Ownership, Value};

/// The *spine* is the blocks that dominate the function's last return, and each of their instructions is a *step*. The
/// step of a terminator includes its *detours*: the blocks that its own dominates, and the next of the spine does not.
///
/// A *position* has the number of the step that follows it.
pub struct Spine<'a> {
    pub func: &'a Function,
    pub steps: Vec<Inst>,
    /// For each block of the spine, in reverse postorder.
    detours: SecondaryMap<Block, Vec<Block>>,
    /// The positions at which each value is live.
    lives: SecondaryMap<Value, Range<u32>>,
    /// The positions that some edge, or some value that cannot be passed, leads across.
    ties: Vec<Range<u32>>,
    /// The steps that close a loop, in order.
    loop_ends: Vec<usize>,
}

impl<'a> Spine<'a> {
    pub fn of(func: &'a Function, declarations: &Declarations) -> Option<Self> {
        if !func.has_body() || !func.has_ownership() || func.signature().yields.is_some() {
            return None;
        }
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        let returns = |&&block: &&Block| {
            func.last_inst(block).is_some_and(|last| matches!(func[last].instruction, Instruction::Return { .. }))
        };
        let mut blocks: Vec<_> = dominators.ancestors(*cfg.reverse_postorder().iter().rfind(returns)?).collect();
        blocks.reverse();

        let (steps, detours, ties, loop_ends) = Default::default();
        let lives = SecondaryMap::with_capacity(func.value_capacity());
        let mut spine = Self { func, steps, detours, lives, ties, loop_ends };
        // The first position that an edge into each block leads across, when it comes from a later step.
        let mut entrances = SecondaryMap::<Block, u32>::new();
        for (index, &block) in blocks.iter().enumerate() {
            let onward = blocks.get(index + 1);
            let branches = dominators.children(block).iter().filter(|&child| Some(child) != onward);
            let mut detours: Vec<_> = branches.flat_map(|&child| dominators.subtree(child)).copied().collect();
            detours.sort_unstable_by_key(|&detour| cfg.rank(detour));

            entrances[block] = spine.steps.len() as u32;
            spine.steps.extend(func.insts(block));
            let end = spine.steps.len() as u32;
            detours.iter().for_each(|&detour| entrances[detour] = end);
            for &from in detours.iter().chain([&block]) {
                for to in cfg.successors(from) {
                    spine.loop_ends.extend((cfg.rank(*to) <= cfg.rank(from)).then_some(end as usize - 1));
                    spine.ties.extend((Some(to) != onward).then(|| entrances[*to]..end));
                }
            }
            spine.detours[block] = detours;
        }
        spine.find_lives(&entrances, declarations)?;
        Some(spine)
    }

    /// Fails if an object that lies in the frame goes where it cannot be followed.
    fn find_lives(&mut self, entrances: &SecondaryMap<Block, u32>, declarations: &Declarations) -> Option<()> {
        let (func, mut lives) = (self.func, std::mem::take(&mut self.lives));
        let (mut bound, mut in_frame) = (Vec::new(), EntitySet::new());
        let can_pass = |value| can_pass(func, value, declarations);
        for &block in &func.block_order {
            func.params(block).iter().for_each(|&param| lives[param] = entrances[block]..entrances[block]);
            bound.extend(func.params(block).iter().filter(|&&param| !can_pass(param)));
        }
        for (step, next) in (0..self.steps.len()).zip(1..) {
            for inst in self.insts(step..step + 1) {
                let instruction = &func[inst].instruction;
                let mut holds_frame = func[inst].attributes.contains(Attributes::STACK)
                    || matches!(instruction, Instruction::PartialApply { on_stack: true, .. });
                instruction.for_each_operand(|operand| {
                    lives[operand].end = next;
                    holds_frame |= in_frame.contains(operand) && instruction.as_call().is_none();
                });
                if holds_frame && instruction.effects().intersects(Effects::WRITES | Effects::TERMINATES) {
                    return None;
                }
                let is_suspended = matches!(instruction, Instruction::BeginApply { .. });
                for &result in &func[inst].results {
                    lives[result] = next..next;
                    in_frame.extend(holds_frame.then_some(result));
                    bound.extend((holds_frame || is_suspended || !can_pass(result)).then_some(result));
                }
            }
        }
        self.ties.extend(bound.into_iter().map(|value| lives[value].clone()));
        self.lives = lives;
        Some(())
    }

    /// The positions at which a piece may begin or end.
    pub fn cuts(&self) -> Vec<usize> {
        let mut reach = vec![0; self.steps.len()];
        for tie in self.ties.iter().filter(|tie| !tie.is_empty()) {
            reach[tie.start as usize] = tie.end.max(reach[tie.start as usize]);
        }
        let mut tied_until = 0;
        let is_free = |&position: &usize| {
            tied_until = reach[position].max(tied_until);
            position >= tied_until as usize
        };
        (0..reach.len()).filter(is_free).collect()
    }

    pub fn detours(&self, step: usize) -> &[Block] {
        let inst = self.steps[step];
        let block = self.func.block_of(inst).filter(|_| self.func.next_inst(inst).is_none());
        block.map_or(&[], |block| &self.detours[block])
    }

    /// The instructions of some steps, with each definition before its uses.
    pub fn insts(&self, steps: Range<usize>) -> impl Iterator<Item = Inst> {
        steps.flat_map(|step| {
            let detours = self.detours(step).iter().flat_map(|&block| self.func.insts(block));
            std::iter::once(self.steps[step]).chain(detours)
        })
    }

    /// Whether there is a loop between two cuts.
    pub fn has_loop(&self, steps: Range<usize>) -> bool {
        let first = self.loop_ends.partition_point(|&end| end < steps.start);
        self.loop_ends.get(first).is_some_and(|end| steps.contains(end))
    }

    pub fn is_live_at(&self, value: Value, position: usize) -> bool {
        self.func[value].definition != Definition::Undef && self.lives[value].contains(&(position as u32))
    }
}

pub fn is_slot(func: &Function, value: Value) -> bool {
    matches!(func.defining_instruction(value), Some(Instruction::AllocStack { .. }))
}

/// Whether a value can go from one piece to another. A function could, but its callers would no longer know it.
fn can_pass(func: &Function, value: Value, declarations: &Declarations) -> bool {
    let (ty, is_argument) = (func[value].ty, func[value].definition == Definition::Param(func.entry()));
    match func[value].ownership {
        _ if ty.is_address() => is_argument || is_slot(func, value),
        _ if ty.as_function().is_some() => false,
        Ownership::Owned => true,
        Ownership::None => declarations.is_trivial(ty),
        Ownership::Guaranteed => is_argument,
        Ownership::Unowned => false,
    }
}
