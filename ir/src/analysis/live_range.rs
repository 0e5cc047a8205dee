//! The part of a function between a value's definition and some of its uses.

use smallvec::SmallVec;

use super::{Cfg, Order};
use crate::{Block, Function, Inst, OrderedMap, Position, Value};

/// Every point that lies on a path from the definition to a user, without passing the definition again.
///
/// Building one costs a step for each user and each block in it, and queries take constant time.
#[derive(Clone)]
pub struct LiveRange<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    order: &'a Order,
    home: Block,
    /// Absent for a block parameter.
    definition: Option<Inst>,
    /// The defining block is kept apart so that a range within it allocates nothing.
    home_extent: Extent,
    live_in: OrderedMap<Block, Extent>,
}

/// How far into a block the value is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Extent {
    Unused,
    UpTo(Inst),
    LiveOut,
}

/// Where a range ends. Every path from the definition that leaves the range crosses this exactly once.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// The users after which the value is not needed. Some may be terminators.
    pub last_users: SmallVec<[Inst; 2]>,
    /// The edges from a block that the value outlives to one that does not need it.
    pub edges: SmallVec<[(Block, Block); 2]>,
    /// The point just after the definition, if there is no user at all.
    pub unused_at: Option<Position>,
}

impl<'a> LiveRange<'a> {
    /// A range with no user yet. `undef` counts as defined on entry.
    pub fn new(func: &'a Function, cfg: &'a Cfg, order: &'a Order, value: Value) -> Self {
        let home = func.defining_block(value).unwrap_or_else(|| func.entry());
        let definition = func.defining_inst(value);
        Self { func, cfg, order, home, definition, home_extent: Extent::Unused, live_in: OrderedMap::default() }
    }

    /// A range with no user yet, of something that an instruction makes.
    pub fn after(func: &'a Function, cfg: &'a Cfg, order: &'a Order, inst: Inst) -> Self {
        let (home, definition) = (func.block_of(inst).expect("the instruction stands in a block"), Some(inst));
        Self { func, cfg, order, home, definition, home_extent: Extent::Unused, live_in: OrderedMap::default() }
    }

    /// Extends the range to an instruction that the definition dominates. One that never runs is ignored.
    pub fn add_user(&mut self, user: Inst) {
        let Some(block) = self.func.block_of(user).filter(|&block| self.cfg.is_reachable(block)) else { return };
        match self.extent(block) {
            Extent::LiveOut => {}
            Extent::UpTo(last) if !self.order.precedes(self.func, last, user) => {}
            _ => self.grow(block, Extent::UpTo(user)),
        }
    }

    fn grow(&mut self, block: Block, extent: Extent) {
        // The blocks from `next` on have just become live-in, so their predecessors have yet to become live-out.
        let mut next = self.live_in.len();
        self.set_extent(block, extent);
        while let Some((&block, _)) = self.live_in.get_index(next) {
            next += 1;
            for &predecessor in self.cfg.predecessors(block) {
                self.set_extent(predecessor, Extent::LiveOut);
            }
        }
    }

    fn set_extent(&mut self, block: Block, extent: Extent) {
        if block == self.home {
            self.home_extent = extent;
        } else {
            self.live_in.insert(block, extent);
        }
    }

    fn extent(&self, block: Block) -> Extent {
        if block == self.home { self.home_extent } else { self.live_in.get(&block).copied().unwrap_or(Extent::Unused) }
    }

    /// Whether the value is needed on entry to a block other than its own.
    pub fn is_live_in(&self, block: Block) -> bool {
        self.live_in.contains_key(&block)
    }

    pub fn is_live_out(&self, block: Block) -> bool {
        self.extent(block) == Extent::LiveOut
    }

    /// Whether `inst` comes after the definition, and is a user or leads to one.
    pub fn contains(&self, inst: Inst) -> bool {
        self.func.block_of(inst).is_some_and(|block| {
            let is_after_definition = block != self.home
                || self.definition.is_none_or(|definition| self.order.precedes(self.func, definition, inst));
            is_after_definition
                && match self.extent(block) {
                    Extent::Unused => false,
                    Extent::UpTo(last) => !self.order.precedes(self.func, last, inst),
                    Extent::LiveOut => true,
                }
        })
    }

    /// Whether `inst` is in the range and the value is still needed after it.
    pub fn is_live_after(&self, inst: Inst) -> bool {
        self.contains(inst) && self.func.block_of(inst).is_some_and(|block| self.extent(block) != Extent::UpTo(inst))
    }

    /// The defining block, and then each that the value is live into.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        std::iter::once(self.home).chain(self.live_in.keys().copied())
    }

    /// Each instruction that the range contains, in order within each block.
    pub fn insts(&self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(move |block| {
            let extent = self.extent(block);
            let next = move |&inst: &Inst| self.func.next_inst(inst).filter(|_| extent != Extent::UpTo(inst));
            std::iter::successors(self.first_inst(block).filter(|_| extent != Extent::Unused), next)
        })
    }

    fn first_inst(&self, block: Block) -> Option<Inst> {
        match self.definition {
            Some(definition) if block == self.home => self.func.next_inst(definition),
            _ => self.func.first_inst(block),
        }
    }

    pub fn boundary(&self) -> Boundary {
        let mut boundary = Boundary::default();
        for block in self.blocks() {
            match self.extent(block) {
                Extent::Unused => {
                    boundary.unused_at = Some(self.first_inst(block).map_or(Position::End(block), Position::Before))
                }
                Extent::UpTo(last) => boundary.last_users.push(last),
                Extent::LiveOut => {
                    let outside = self.cfg.successors(block).iter().filter(|&&next| !self.is_live_in(next));
                    boundary.edges.extend(outside.map(|&next| (block, next)));
                }
            }
        }
        boundary
    }
}

impl Extend<Inst> for LiveRange<'_> {
    fn extend<I: IntoIterator<Item = Inst>>(&mut self, users: I) {
        users.into_iter().for_each(|user| self.add_user(user));
    }
}

impl Boundary {
    /// The first point outside the range on each path: where to put a `destroy_value` or an `end_borrow`.
    ///
    /// A point that follows a branch is at the start of its target, so no edge there may be critical, and no last
    /// user may be a `br`.
    pub fn positions(&self, func: &Function) -> SmallVec<[Position; 4]> {
        let mut positions: SmallVec<_> = self.unused_at.into_iter().collect();
        for &user in &self.last_users {
            match func.next_inst(user) {
                Some(next) => positions.push(Position::Before(next)),
                None => func[user].instruction.for_each_successor(|block| positions.push(func.start_of(block))),
            }
        }
        positions.extend(self.edges.iter().map(|&(_, block)| func.start_of(block)));
        positions
    }
}
