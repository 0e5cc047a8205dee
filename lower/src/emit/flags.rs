//! Variables that are initialised after they are declared, perhaps a part at a time.
//!
//! Each part has a flag, which says at run time whether it must be destroyed. Most flags are the same on every path to
//! their tests, and [`fold`] removes those.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use silo_ir::{Block, Function, Inst, Instruction, LoadQualifier, StoreQualifier, Type, Value};

use super::cleanup::Managed;
use super::emitter::Emitter;

#[derive(Clone)]
pub(super) struct Part {
    /// The fields that lead to it from the variable.
    pub path: Vec<u32>,
    address: Value,
    flag: Value,
}

/// A variable or an instance that may not have all its value yet.
#[derive(Clone)]
pub(super) struct Late {
    /// Its address, or the instance.
    pub root: Value,
    pub parts: Rc<[Part]>,
}

impl Emitter<'_> {
    /// A flag that is clear, and lasts until the scope ends.
    pub fn flag(&mut self) -> Value {
        let flag = self.stack_slot(Type::bit());
        self.store_bit(false, flag);
        self.flags.push(flag);
        flag
    }

    /// The parts of uninitialised memory: its `fields` if it is an instance or a struct that is set field by field, and
    /// the elements of any tuple. Those that need no destruction are left out, unless `all` are wanted.
    pub fn parts(&mut self, address: Value, fields: Option<usize>, all: bool) -> Rc<[Part]> {
        let mut parts = Vec::new();
        let mut pending = vec![(address, Vec::new(), fields)];
        while let Some((address, path, fields)) = pending.pop() {
            let ty = self.type_of(address).pointee().unwrap_or(self.type_of(address));
            if !all && self.is_trivial(ty) {
                continue;
            }
            let Some(count) = fields.or(ty.as_tuple().map(<[_]>::len)) else {
                parts.push(Part { path, address, flag: self.flag() });
                continue;
            };
            for field in (0..count as u32).rev() {
                pending.push((self.field_address(address, field), [&path[..], &[field]].concat(), None));
            }
        }
        parts.into()
    }

    /// Assigns to what is at `path` in a variable, whether or not it has a value yet.
    pub fn assign_parts(&mut self, Late { root, parts }: &Late, path: &[u32], value: Managed) {
        let address = path.iter().fold(*root, |whole, &field| self.field_address(whole, field));
        if parts.iter().any(|part| part.path.len() < path.len() && path.starts_with(&part.path)) {
            return self.store(value, address, StoreQualifier::Assign);
        }
        let covered: Vec<_> = parts.iter().filter(|part| part.path.starts_with(path)).cloned().collect();
        // The new value may be borrowed from the old one.
        let value = self.own(value);
        self.destroy_parts(&covered);
        self.store(value, address, StoreQualifier::Init);
        covered.iter().for_each(|part| self.store_bit(true, part.flag));
    }

    pub fn destroy_parts(&mut self, parts: &[Part]) {
        for &Part { address, flag, .. } in parts {
            if !self.is_trivial(self.pointee(address)) {
                let is_set = self.load(flag, LoadQualifier::Trivial);
                self.if_else(is_set, |emitter| _ = emitter.push(Instruction::DestroyAddr { address }), |_| {});
            }
        }
    }

    /// Runs `whole` if every part has a value. Otherwise it destroys those that have, and runs `partial`.
    pub fn if_whole(&mut self, parts: &[Part], whole: impl FnOnce(&mut Self), partial: impl FnOnce(&mut Self)) {
        let (incomplete, done) = (self.exit(), self.add_block());
        for part in parts {
            let is_set = self.load(part.flag, LoadQualifier::Trivial);
            self.continue_if(is_set, incomplete);
        }
        whole(self);
        self.jump(done, &[]);
        self.enter(incomplete.block);
        self.destroy_parts(parts);
        partial(self);
        self.jump(done, &[]);
        self.enter(done);
    }

    pub fn destroy_partial(&mut self, parts: &[Part], boxed: Option<Value>) {
        let Some(value) = boxed else { return self.destroy_parts(parts) };
        self.if_whole(
            parts,
            |emitter| emitter.destroy(value),
            |emitter| _ = emitter.push(Instruction::DeallocBox { value }),
        );
    }
}

bitflags::bitflags! {
    /// The values that a flag may have at some point.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Possible: u8 {
        const CLEAR = 1;
        const SET = 1 << 1;
    }
}

/// Replaces each test of a flag whose outcome is certain by a jump, and removes the flags that are no longer tested.
/// A flag is only ever stored a literal, or loaded for the `cond_br` that follows.
pub(super) fn fold(func: &mut Function, flags: &[Value]) {
    let mut uses: FxHashMap<Value, FxHashMap<Block, Vec<Inst>>> =
        flags.iter().map(|&flag| (flag, Default::default())).collect();
    for &block in &func.block_order {
        for inst in func.insts(block) {
            func[inst].instruction.for_each_operand(|operand| {
                uses.entry(operand).and_modify(|uses| uses.entry(block).or_default().push(inst));
            });
        }
    }
    for flag in flags {
        let possible = propagate(func, *flag, &uses[flag]);
        let insts = || uses[flag].values().flatten().copied();
        let tests: Vec<_> =
            insts().filter(|&inst| matches!(func[inst].instruction, Instruction::Load { .. })).collect();
        let outcome = |test: &Inst| possible.get(test).copied().unwrap_or_default();
        for test in tests.iter().filter(|test| !outcome(test).is_all()) {
            let branch = func.next_inst(*test).expect("a branch follows the load of a flag");
            let taken = func[branch].instruction.edges().nth(usize::from(outcome(test) != Possible::SET)).cloned();
            func[branch].instruction = Instruction::Br { target: taken.expect("the branch has two edges") };
            func.remove(*test);
        }
        if !tests.iter().any(|test| outcome(test).is_all()) {
            insts().chain(func.defining_inst(*flag)).for_each(|inst| func.remove(inst));
        }
    }
}

/// What each test may find. This visits only the flag's scope.
fn propagate(func: &Function, flag: Value, uses: &FxHashMap<Block, Vec<Inst>>) -> FxHashMap<Inst, Possible> {
    let mut at_tests = FxHashMap::<Inst, Possible>::default();
    let mut at_entries = FxHashMap::<Block, Possible>::default();
    let mut pending: Vec<_> = func.defining_block(flag).map(|block| (block, Possible::CLEAR)).into_iter().collect();
    while let Some((block, mut possible)) = pending.pop() {
        let known = at_entries.entry(block).or_default();
        if known.contains(possible) {
            continue;
        }
        *known |= possible;
        let mut filters = [Possible::all(); 2];
        for &inst in uses.get(&block).into_iter().flatten() {
            match func[inst].instruction {
                Instruction::Store { value, .. } => {
                    let is_clear =
                        matches!(func.defining_instruction(value), Some(Instruction::IntegerLiteral { value: 0, .. }));
                    possible = if is_clear { Possible::CLEAR } else { Possible::SET };
                }
                Instruction::Load { .. } => {
                    *at_tests.entry(inst).or_default() |= possible;
                    filters = [Possible::SET, Possible::CLEAR];
                }
                _ => possible = Possible::empty(),
            }
        }
        let filters = filters.into_iter().chain(std::iter::repeat(Possible::all()));
        pending.extend(func.successors(block).into_iter().zip(filters).map(|(next, filter)| (next, possible & filter)));
    }
    at_tests
}
