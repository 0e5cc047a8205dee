//! The uses that need a value alive, including those through values and addresses that depend on it.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::enclosing::Enclosing;
use super::{Cfg, LiveRange, User, Uses, for_each_dependent, lets_escape, yielded_with};
use crate::{Function, Use, Value, ValueList};

/// Answers questions about lifetimes in one function. Make it once, and ask it about many values.
pub struct Liveness<'a> {
    pub func: &'a Function,
    pub cfg: &'a Cfg,
    pub uses: &'a Uses,
    enclosing: Enclosing,
}

#[derive(Clone, Debug, Default)]
pub struct TransitiveUses {
    /// Each user, with the operand that it uses: the value itself, or one that depends on it. The value's own users
    /// come first.
    pub users: SmallVec<[(Value, User); 8]>,
    /// Whether the value may also be needed at places that are not listed, through a pointer, an uncounted reference
    /// or a `mark_dependence`. Its lifetime may then not be shortened.
    pub escapes: bool,
}

impl<'a> Liveness<'a> {
    pub fn new(func: &'a Function, cfg: &'a Cfg, uses: &'a Uses) -> Self {
        Self { func, cfg, uses, enclosing: Enclosing::new(func, cfg) }
    }

    /// The range from a value's definition to all of its transitive uses, those that end its lifetime included.
    pub fn range(&self, value: Value) -> LiveRange<'a> {
        self.range_to(value, self.transitive_uses(value).users.iter().map(|(_, user)| user.inst))
    }

    /// The range from a value's definition to just these instructions, which the definition dominates.
    pub fn range_to(&self, value: Value, users: impl IntoIterator<Item = crate::Inst>) -> LiveRange<'a> {
        let mut range = LiveRange::new(self.func, self.cfg, &self.uses.order, value);
        range.extend(users);
        range
    }

    /// Follows borrows, projections, interior pointers and guaranteed block parameters, but not copies, nor the
    /// owned values that a value is forwarded to: those have lifetimes of their own.
    pub fn transitive_uses(&self, value: Value) -> TransitiveUses {
        let mut found = TransitiveUses::default();
        let mut seen = FxHashSet::default();
        let mut pending: ValueList = smallvec![value];
        while let Some(used) = pending.pop() {
            let mut follow = |next: Value| pending.extend((next != value && seen.insert(next)).then_some(next));
            self.enclosing.enclosed(used).iter().copied().for_each(&mut follow);
            yielded_with(self.func, used).into_iter().for_each(&mut follow);
            for &user in self.uses.of(used).iter().filter(|user| user.usage != Use::Name) {
                found.users.push((used, user));
                found.escapes |= lets_escape(self.func, used, user);
                for_each_dependent(self.func, used, user, used != value, &mut follow);
            }
        }
        found
    }

    /// The owned values, borrow scopes and coroutine tokens that keep a guaranteed value or an address valid: the
    /// value itself if it is one. There is none for what the caller guarantees, nor for a stack slot or a global.
    pub fn owners(&self, value: Value) -> ValueList {
        self.enclosing.roots(self.func, self.cfg, smallvec![value])
    }

    /// The owned values and borrow scopes directly around a guaranteed block parameter or a reborrow.
    pub fn enclosing_values(&self, param: Value) -> &[Value] {
        self.enclosing.owners(param)
    }
}
