//! What is known at one point of the code.

use cranelift_entity::{EntityRef, entity_impl};

/// Numbers the variables that are tracked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assigned {
    No,
    OnSomePaths,
    Yes,
}

/// By slot, with [`Assigned::No`] past the end. The default is the state of code that is never reached.
#[derive(Clone, Default)]
pub struct State(Option<Vec<Assigned>>);

impl State {
    pub fn entry() -> Self {
        Self(Some(Vec::new()))
    }

    pub fn is_reachable(&self) -> bool {
        self.0.is_some()
    }

    pub fn get(&self, slot: Slot) -> Assigned {
        self.0.as_ref().and_then(|slots| slots.get(slot.index())).copied().unwrap_or(Assigned::No)
    }

    /// Whether a path reaches this point with the slot unset.
    pub fn lacks(&self, slot: Slot) -> bool {
        self.is_reachable() && self.get(slot) != Assigned::Yes
    }

    pub fn set(&mut self, slot: Slot, assigned: Assigned) {
        if let Some(slots) = &mut self.0 {
            slots.resize(slots.len().max(slot.index() + 1), Assigned::No);
            slots[slot.index()] = assigned;
        }
    }

    /// Adds the paths of `other`.
    pub fn join(&mut self, other: &State) {
        match (&mut self.0, &other.0) {
            (Some(ours), Some(theirs)) => {
                ours.resize(ours.len().max(theirs.len()), Assigned::No);
                for (index, assigned) in ours.iter_mut().enumerate() {
                    if *assigned != other.get(Slot::new(index)) {
                        *assigned = Assigned::OnSomePaths;
                    }
                }
            }
            (None, _) => self.clone_from(other),
            (_, None) => {}
        }
    }
}
