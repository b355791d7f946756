//! Interval arithmetic on the integers.

use dashu_int::IBig;
use lopper_signature::Builtin;

/// A bound this far from 0 is as good as none.
const LARGE: i128 = 1 << 62;
/// Adding a bound to it leaves at least `LARGE`, and its square still fits.
const INFINITY: i128 = 1 << 63;

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    low: i128,
    high: i128,
}

impl Range {
    /// Every integer.
    pub const ALL: Self = Self { low: -INFINITY, high: INFINITY };

    /// The least range that holds all the integers from `low` to `high`.
    fn new(low: i128, high: i128) -> Self {
        Self {
            low: if low <= -LARGE { -INFINITY } else { low.min(LARGE - 1) },
            high: if high >= LARGE { INFINITY } else { high.max(1 - LARGE) },
        }
    }

    /// One integer.
    pub fn only(number: i64) -> Self {
        Self::new(number.into(), number.into())
    }

    /// One integer, and all above it.
    pub fn at_least(number: i64) -> Self {
        Self::new(number.into(), INFINITY)
    }

    /// Its one member.
    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low as i64)
    }

    /// The least range that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The least range that holds an integer of any size.
    pub(super) fn around(number: &IBig) -> Self {
        let far = if *number < IBig::ZERO { -INFINITY } else { INFINITY };
        let number = i64::try_from(number).map_or(far, i128::from);
        Self::new(number, number)
    }

    fn unless_empty(low: i128, high: i128) -> Option<Self> {
        (low <= high).then(|| Self::new(low, high))
    }

    /// Its members that exceed some member of `other` by at least `margin`.
    pub(super) fn above(self, other: Self, margin: i128) -> Option<Self> {
        Self::unless_empty(self.low.max(other.low + margin), self.high)
    }

    /// Its members that some member of `other` exceeds by at least `margin`.
    pub(super) fn below(self, other: Self, margin: i128) -> Option<Self> {
        self.negated().above(other.negated(), margin).map(Self::negated)
    }

    /// Its members that differ from some member of `other`.
    pub(super) fn apart(self, other: Self) -> Option<Self> {
        let is_lost = |end| i128::from(other.single().is_some() && other.low == end);
        Self::unless_empty(self.low + is_lost(self.low), self.high - is_lost(self.high))
    }

    /// With each end moved out to one of `marks`, which are in order.
    pub(super) fn widened(self, marks: &[i64]) -> Self {
        let mut marks = marks.iter().map(|&it| i128::from(it));
        let low = marks.clone().rfind(|&it| it <= self.low).unwrap_or(-INFINITY);
        Self::new(low, marks.find(|&it| it >= self.high).unwrap_or(INFINITY))
    }

    /// Whether a member is less than one of `other`, if that is the same for all of them.
    pub fn less(self, other: Self) -> Option<bool> {
        (self.high < other.low).then_some(true).or((self.low >= other.high).then_some(false))
    }

    /// Whether a member equals one of `other`, if that is the same for all of them.
    pub fn equal(self, other: Self) -> Option<bool> {
        match self.high < other.low || other.high < self.low {
            true => Some(false),
            false => (self.single().is_some() && self == other).then_some(true),
        }
    }

    /// The bits of its one bound, or 0 if it has two or none.
    pub fn remoteness(self) -> u32 {
        match (self.low == -INFINITY, self.high == INFINITY) {
            (true, false) => 1 + (self.high.abs() + 1).ilog2(),
            (false, true) => 1 + (self.low.abs() + 1).ilog2(),
            _ => 0,
        }
    }

    /// Two parts that make it up, unless it is too far out to be divided.
    pub fn halves(self) -> Option<[Self; 2]> {
        let middle = match (self.low == -INFINITY, self.high == INFINITY) {
            (true, true) => -1,
            (true, false) => 2 * self.high - 1,
            (false, true) => 2 * self.low + 1,
            (false, false) => (self.low + self.high).div_euclid(2),
        };
        (middle.abs() < LARGE / 2)
            .then(|| [Self::new(self.low, middle), Self::new(middle + 1, self.high)])
    }

    /// The negatives of its members.
    pub fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    /// A range that holds every result of an operator on two integers.
    pub fn apply(self, operator: Builtin, other: Self) -> Self {
        let divisor = other.single().filter(|&it| it > 0).map(i128::from);
        let natural = [self, other].into_iter().filter(|it| it.low >= 0);
        match (operator, divisor) {
            (Builtin::Add, _) => Self::new(self.low + other.low, self.high + other.high),
            (Builtin::Subtract, _) => self.apply(Builtin::Add, other.negated()),
            (Builtin::Multiply, _) => {
                let [near, far] = [self.low, self.high].map(|it| [it * other.low, it * other.high]);
                let mut corners = [near[0], near[1], far[0], far[1]];
                corners.sort_unstable();
                Self::new(corners[0], corners[3])
            }
            (Builtin::Divide, Some(by)) => {
                let divided = |it: i128| if it.abs() == INFINITY { it } else { it.div_euclid(by) };
                Self::new(divided(self.low), divided(self.high))
            }
            (Builtin::Remainder, Some(by)) => match self.single() {
                Some(number) => Self::only(i128::from(number).rem_euclid(by) as i64),
                None => Self::new(0, by - 1),
            },
            (Builtin::Remainder, _) if self.low >= 0 && other.low > self.high => self,
            (Builtin::Remainder, _) if self.low > 0 && other.high < -self.high => {
                self.apply(Builtin::Add, other)
            }
            (Builtin::Remainder, _) if other.low >= 0 => Self::new(0, (other.high - 1).max(0)),
            (Builtin::Divide, _) if self.low >= 0 && other.low >= 0 => Self::new(0, self.high),
            (Builtin::BitXor, _) if self.low >= 0 && other.low >= 0 => {
                Self::new(0, self.high + other.high)
            }
            (Builtin::BitAnd, _) => {
                natural.map(|it| it.high).min().map_or(Self::ALL, |most| Self::new(0, most))
            }
            (Builtin::BitOr, _) if self.high < 0 || other.high < 0 => Self::new(-INFINITY, -1),
            (Builtin::BitOr, _) if self.low >= 0 && other.low >= 0 => {
                Self::new(self.low.max(other.low), self.high + other.high)
            }
            _ => Self::ALL,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_lie_in_their_ranges() {
        let ends = [-INFINITY, -9, -1, 0, 1, 4, 7, INFINITY];
        let ranges = ends.iter().flat_map(|&low| ends.iter().map(move |&high| (low, high)));
        let ranges = ranges.filter(|&(low, high)| low <= high && low < LARGE && high > -LARGE);
        let ranges: Vec<_> = ranges.map(|(low, high)| Range::new(low, high)).collect();
        let members = |range: Range| range.low.max(-12)..=range.high.min(12);
        let results = |a: i128, b: i128| {
            let divided = (b != 0).then(|| {
                let quotient = (a * b.signum()).div_euclid(b.abs());
                [(Builtin::Divide, quotient), (Builtin::Remainder, a - b * quotient)]
            });
            let sums = [(Builtin::Add, a + b), (Builtin::Subtract, a - b)];
            let bits =
                [(Builtin::BitAnd, a & b), (Builtin::BitOr, a | b), (Builtin::BitXor, a ^ b)];
            let all = sums.into_iter().chain(bits).chain([(Builtin::Multiply, a * b)]);
            all.chain(divided.into_iter().flatten())
        };
        for (&one, &other) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
            for (a, b) in members(one).flat_map(|a| members(other).map(move |b| (a, b))) {
                assert!(one.less(other).is_none_or(|less| less == (a < b)));
                assert!(one.equal(other).is_none_or(|equal| equal == (a == b)));
                let has = |it: Option<Range>| it.is_some_and(|it| (it.low..=it.high).contains(&a));
                assert!(a <= b || has(one.above(other, 1)));
                assert!(a > b || has(one.below(other, 0)));
                assert!(a == b || has(one.apart(other)));
                assert!(has(Some(one.widened(&[-1, 0, 5]))));
                for (operator, result) in results(a, b) {
                    let range = one.apply(operator, other);
                    assert!((range.low..=range.high).contains(&result), "{operator:?} {a} {b}");
                }
            }
        }
    }
}
