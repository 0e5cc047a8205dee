//! Intervals of signed integers, and arithmetic on them.

use silo_ir::BuiltinOp;

use crate::analysis::Integer;

/// Both ends are included. They are wide enough that no operation on two words overflows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    /// Every value of a width, read as signed.
    pub fn full(bits: u8) -> Self {
        Self::new(Integer::least(bits).signed().into(), Integer::greatest(bits).signed().into())
    }

    pub fn only_value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Facts contradict each other only in code that never runs, where either will do.
    pub fn intersection(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { self }
    }

    /// An interval cannot have a hole, so only an end can go.
    pub fn without(self, value: i128) -> Self {
        self.intersection(Self::new(
            self.low + i128::from(self.low == value),
            self.high - i128::from(self.high == value),
        ))
    }

    /// What an operation on two operands of this width may give, were it never to wrap.
    pub fn binary(op: BuiltinOp, left: Self, right: Self, bits: u8) -> Option<Self> {
        use BuiltinOp::*;
        let corners = |apply: fn(i128, i128) -> i128| {
            let pairs = [(left.low, right.high), (left.high, right.low), (left.high, right.high)];
            pairs
                .into_iter()
                .fold(Self::point(apply(left.low, right.low)), |all, (a, b)| all.union(Self::point(apply(a, b))))
        };
        let is_count = Self::new(0, i128::from(bits) - 1).includes(right);
        let are_natural = left.is_natural() && right.is_natural();
        let greatest_remainder = right.high.max(-right.low).max(1) - 1;
        Some(match op {
            Add => corners(|a, b| a + b),
            Sub => corners(|a, b| a - b),
            Mul => corners(|a, b| a * b),
            SDiv if right.low > 0 => corners(|a, b| a / b),
            SDiv | UDiv if are_natural => Self::new(0, left.high / right.low.max(1)),
            SRem => Self::new(left.low.clamp(-greatest_remainder, 0), left.high.clamp(0, greatest_remainder)),
            URem if right.is_natural() => Self::new(0, greatest_remainder),
            And => [left, right]
                .into_iter()
                .filter(|mask| mask.is_natural())
                .map(|mask| Self::new(0, mask.high))
                .min_by_key(|it| it.high)?,
            Or | Xor if are_natural => {
                Self::new(0, ((left.high.max(right.high) + 1) as u128).next_power_of_two() as i128 - 1)
            }
            Shl if is_count => corners(|a, b| a << b),
            AShr if is_count => corners(|a, b| a >> b),
            LShr if is_count && left.is_natural() => corners(|a, b| a >> b),
            LShr if is_count && right.low > 0 => Self::new(0, ((1 << bits) - 1) >> right.low),
            _ => return None,
        })
    }
}
