//! Owned values that can only become borrowed together.

use cranelift_entity::EntitySet;
use silo_ir::{Inst, Instruction, LoadQualifier, OrderedSet, Ownership, Use, Value, ValueList};
use smallvec::SmallVec;

use crate::Editor;
use crate::edit::InstList;
use crate::passes::arc::lifetimes::{has_lexical_mark, is_destroy, made_from};

/// Larger webs are left alone, since each source is checked against all that it reaches.
const MOST_MEMBERS: usize = 96;

/// The owned values that hold a count which no copy in this function made.
pub struct Originals(EntitySet<Value>);

impl Originals {
    pub fn new(func: &Editor<'_>, owned: &[Value]) -> Self {
        let is_original = |&value: &Value| !is_source(func, value) && !is_forwarded(func, value);
        let mut pending: Vec<Value> = owned.iter().copied().filter(is_original).collect();
        let mut originals = EntitySet::new();
        while let Some(value) = pending.pop() {
            if originals.insert(value) {
                let forwarding = func.uses(value).into_iter().filter(|used| used.1 == Use::ForwardOwned);
                pending.extend(forwarding.flat_map(|(user, _)| successors(func, user, value)));
            }
        }
        Self(originals)
    }

    pub fn contains(&self, value: Value) -> bool {
        self.0.contains(value)
    }
}

/// A copy whose operand might keep it alive instead.
pub fn is_source(func: &Editor<'_>, value: Value) -> bool {
    match func.defining_instruction(value) {
        Some(&Instruction::CopyValue { value }) => {
            matches!(func[value].ownership, Ownership::Owned | Ownership::Guaranteed)
        }
        Some(Instruction::Load { qualifier: LoadQualifier::Copy, .. }) => func[value].ownership == Ownership::Owned,
        _ => false,
    }
}

fn is_forwarded(func: &Editor<'_>, value: Value) -> bool {
    match func.defining_inst(value).or_else(|| func.defining_terminator(value)) {
        Some(inst) => func.forwarded_values(inst).contains(&value) && !has_lexical_mark(func, inst),
        None => func.phi_inputs(value).is_some(),
    }
}

/// The owned values that take over from `value` at an instruction that forwards it.
fn successors(func: &Editor<'_>, user: Inst, value: Value) -> ValueList {
    let all = func.phis_receiving(user, value).chain(func.forwarded_values(user));
    all.filter(|&next| func[next].ownership == Ownership::Owned).collect()
}

/// Copies, and all that is made of nothing but them by casts, aggregates, projections and branches.
#[derive(Default)]
pub struct Web {
    pub members: OrderedSet<Value>,
    pub destroys: InstList,
    /// The uses that really need a count, and so would get a copy of their own.
    pub consumes: SmallVec<[(Inst, Value); 4]>,
    /// Whether it reaches through block parameters and aggregates of several counted parts.
    joins: bool,
}

impl Web {
    pub fn new(joins: bool) -> Self {
        Self { joins, ..Self::default() }
    }

    /// Adds a value and all that must go with it. Says whether the web is still of a size to work with.
    pub fn grow(&mut self, func: &Editor<'_>, originals: &Originals, seed: Value) -> bool {
        let mut next = self.members.len();
        self.members.insert(seed);
        while let Some(&member) = self.members.get_index(next) {
            next += 1;
            if next > MOST_MEMBERS {
                return false;
            }
            if !is_source(func, member) {
                self.members.extend(owned_inputs(func, member));
            }
            for (user, usage) in func.uses(member) {
                match usage {
                    Use::Consume if is_destroy(func, user) => self.destroys.push(user),
                    Use::ForwardOwned if self.passes(func, originals, user, member) => {
                        self.members.extend(successors(func, user, member));
                    }
                    Use::Consume | Use::ForwardOwned => self.consumes.push((user, member)),
                    _ => {}
                }
            }
        }
        true
    }

    fn passes(&self, func: &Editor<'_>, originals: &Originals, user: Inst, member: Value) -> bool {
        let can_borrow = |next: Value| !originals.contains(next) && (self.joins || !is_join(func, next));
        !matches!(func[user].instruction, Instruction::UncheckedOwnershipConversion { .. })
            && successors(func, user, member).into_iter().all(can_borrow)
    }

    pub fn has_joins(&self, func: &Editor<'_>) -> bool {
        self.members.iter().any(|&member| is_join(func, member))
    }

    pub fn sources(&self, func: &Editor<'_>) -> ValueList {
        self.members.iter().copied().filter(|&member| is_source(func, member)).collect()
    }
}

fn owned_inputs(func: &Editor<'_>, value: Value) -> ValueList {
    let mut inputs = made_from(func, value);
    inputs.retain(|input| func[*input].ownership == Ownership::Owned);
    inputs
}

fn is_join(func: &Editor<'_>, value: Value) -> bool {
    func.phi_inputs(value).is_some() || owned_inputs(func, value).len() > 1
}
