//! Loads from a fixed address, which are made once before the loop.
//!
//! ```text
//! loop:                                      %first = load %sum
//!   %old = load %sum                         br loop(%first)
//!   store (%old + …) to %sum         =>    loop(%old):
//!   br loop                                  store (%old + …) to %sum
//!                                            br loop(%old + …)
//! ```
//!
//! The memory must be sure to exist, and the loop may write there only by stores to that very address, whose values
//! are then carried round it. Those stores stay, so whatever else reads the memory is still right. A store that may or
//! may not overlap is ruled out by a guard: that it is to another buffer, or at an index that is never this one.

use silo_ir::{BuiltinOp, Inst, Instruction, LoadQualifier, Ownership, Value};

use super::Hoister;
use super::invariance::Invariance;
use crate::analysis::{Base, Counter, Place, Region, Step, has_index};
use crate::edit::Variable;
use crate::passes::memory::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Only loads that nothing may overwrite. Once those have gone, equal addresses in the loop look equal.
    Plain,
    Guarded,
}

/// What keeps a store away from a load's memory.
#[derive(Clone, Copy, PartialEq)]
enum Separation {
    Buffers(Value, Value),
    /// The store's index is the counter, and this is the load's.
    Index(Counter, Value),
}

impl Hoister<'_, '_, '_> {
    pub(super) fn hoist_load(&mut self, load: Inst, address: Value, invariance: &Invariance<'_>, effort: Effort) {
        let place = Place::of(self.func, address);
        let cell = Cell::of(self.func, address, &place);
        if let Some(&value) = self.loaded.get(&cell) {
            return self.func.replace_inst(load, value);
        }
        let mut is_stored = false;
        let mut separations = Vec::new();
        for writer in invariance.writers(self.func, &place) {
            let Instruction::Store { address: target, .. } = self.func[writer].instruction else { return };
            let written = Place::of(self.func, target);
            match effort {
                Effort::Plain => return,
                _ if Cell::of(self.func, target, &written) == cell => is_stored = true,
                _ => match self.separation(&place, &written) {
                    Some(separation) if separations.contains(&separation) => {}
                    Some(separation) => separations.push(separation),
                    None => return,
                },
            }
        }
        // Around calls, a value that is carried would only be spilt.
        let is_worthwhile = self.may_copy || separations.is_empty() && self.func.parent(load) == self.blocks[0];
        if effort == Effort::Guarded && !is_worthwhile || !self.make_loadable(load, &place) {
            return;
        }
        separations.into_iter().for_each(|separation| self.guard_separation(separation));
        if is_stored {
            self.carry(address, &cell);
        } else {
            self.loaded.insert(cell, self.func.result(load));
            self.move_out(load);
        }
    }

    fn separation(&self, read: &Place, written: &Place) -> Option<Separation> {
        let (Base::Object(buffer, _), Base::Object(other, _)) = (read.base, written.base) else { return None };
        // Two references to an ordinary object are often the same, and the guard would then fail in every turn.
        self.func.declarations.tail_type(self.func[buffer].ty)?;
        if buffer != other {
            return self.is_invariant(other).then_some(Separation::Buffers(buffer, other));
        }
        let (&Step::Index(fixed), &Step::Index(varying)) = (read.path.first()?, written.path.first()?) else {
            return None;
        };
        let is_one_element = read.base == written.base && written.is_exact() && !has_index(&written.path[1..]);
        let counter = self.counter().filter(|counter| counter.variable == varying && is_one_element)?;
        // A heuristic, for `for j in i + 1..<n` and its kin: other counters are likely to pass the index.
        let is_beside = |end: Value| {
            matches!(self.func.builtin(end), Some((BuiltinOp::Add | BuiltinOp::SAddChecked, &[from, step]))
                if from == fixed && self.func.integer(step).is_some_and(|step| (step.signed() > 0) == counter.rises))
        };
        (is_beside(self.start_of(counter)) || counter.limit == fixed && counter.slack != 0)
            .then_some(Separation::Index(counter, fixed))
    }

    fn guard_separation(&mut self, separation: Separation) {
        self.can_guard();
        match separation {
            Separation::Buffers(first, second) => {
                let [first, second] = [first, second].map(|buffer| self.address_of(buffer));
                self.guard_against(BuiltinOp::Eq, first, second);
            }
            Separation::Index(counter, fixed) => self.guard_against_reaching(counter, fixed),
        }
    }

    /// Replaces every load of a cell by what was last stored there, or else was there before the loop.
    fn carry(&mut self, address: Value, cell: &Cell) {
        let first = self.func.before(self.entry, |builder| builder.load(address, LoadQualifier::Unqualified));
        let mut variable = Variable::new(self.func[first].ty, Ownership::None);
        variable.define(self.func.parent(self.entry), first);
        let mut loads = Vec::new();
        for &block in &self.blocks {
            let mut latest = None;
            for inst in self.func.insts(block) {
                let is_here = |address| Cell::of(self.func, address, &Place::of(self.func, address)) == *cell;
                match self.func[inst].instruction {
                    Instruction::Load { address, .. } if is_here(address) => loads.push((inst, latest)),
                    Instruction::Store { value, address, .. } if is_here(address) => {
                        variable.define(block, value);
                        latest = Some(inst);
                    }
                    _ => {}
                }
            }
        }
        let readers: Vec<_> = loads.iter().map(|&(load, _)| self.func.parent(load)).collect();
        variable.resolve(self.func, readers);
        // Last to first, since what reaches a load may be the result of an earlier one.
        for (load, store) in loads.into_iter().rev() {
            let value = match store.map(|store| &self.func[store].instruction) {
                Some(&Instruction::Store { value, .. }) => value,
                _ => variable.on_entry(self.func.parent(load)),
            };
            self.func.replace_inst(load, value);
        }
    }

    /// Whether the memory holds a value before the loop, even if the loop would not have got as far as the load.
    fn make_loadable(&mut self, load: Inst, place: &Place) -> bool {
        let is_certain = self.func.parent(load) == self.blocks[0];
        match (place.base, &place.path[..]) {
            _ if !place.is_exact() => false,
            (Base::Object(buffer, Region::Tail(_)), [Step::Index(index), fields @ ..]) => {
                let can_check =
                    !has_index(fields) && self.func.integer_width(self.func[*index].ty) == Some(64) && self.can_guard();
                if can_check {
                    let count = self.func.before(self.entry, |builder| {
                        let field = builder.value(Instruction::RefElementAddr { object: buffer, field: 0 });
                        builder.load(field, LoadQualifier::Unqualified)
                    });
                    self.guard_against(BuiltinOp::UGe, *index, count);
                }
                can_check
            }
            (_, path) if has_index(path) => false,
            (Base::Object(_, Region::Field(..) | Region::Box(_)) | Base::Local(_), _) => true,
            (Base::Global(_), _) => {
                is_certain || self.func.is_trivial(self.func[self.func.result(load)].ty) || self.guard_initialised(load)
            }
            _ => false,
        }
    }

    /// A global is zero until it is initialised, which is no reference to follow. Gives whether it could guard.
    fn guard_initialised(&mut self, load: Inst) -> bool {
        let (address, ty) = (self.func[load].instruction.operands()[0], self.func[self.func.result(load)].ty);
        let can_check = self.func.declarations.class(ty).is_some() && self.can_guard();
        if can_check {
            let object = self.func.before(self.entry, |builder| builder.load(address, LoadQualifier::Unqualified));
            let pointer = self.address_of(object);
            self.guard_against_sign(BuiltinOp::Eq, pointer);
        }
        can_check
    }
}
