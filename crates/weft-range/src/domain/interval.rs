//! A wrapped interval: the set in which one comparison with a constant holds.
//!
//! Signed and unsigned comparisons alike describe a run of consecutive bit patterns, if the run may wrap from the
//! greatest pattern to zero. For 8 bits, `x != 3` is 4 to 2, and `x < 3` with a signed `x` is 128 to 2. A
//! [`Range`](super::Range) can hold any of these, but an interval is exact, has a complement, and costs a few
//! instructions to make.

use weft_ir::{Op, Type};

/// Never empty. Of an integer or a pointer of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    low: u64,
    span: u64,
    /// The greatest pattern of the type.
    mask: u64,
}

/// One of the two operands of an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Interval {
    /// From `low` upward to `high`.
    #[inline]
    pub fn new(ty: Type, low: u64, high: u64) -> Interval {
        let mask = ty.mask() as u64;
        Interval { low, span: high.wrapping_sub(low) & mask, mask }
    }

    #[inline]
    pub fn non_zero(ty: Type) -> Interval {
        Interval::new(ty, 1, ty.mask() as u64)
    }

    /// The values for which an integer comparison with `bound` on that side is true. None if there are none.
    #[inline]
    pub fn satisfying(op: Op, ty: Type, bound: u64, side: Side) -> Option<Interval> {
        let mask = ty.mask() as u64;
        let least = if matches!(op, Op::SLt | Op::SLe) { ty.sign_bit() as u64 } else { 0 };
        let greatest = least ^ mask;
        let above = bound.wrapping_add(1) & mask;
        let below = bound.wrapping_sub(1) & mask;

        let (low, high) = match (op, side) {
            (Op::Eq, _) => (bound, bound),
            (Op::Ne, _) => (above, below),
            (Op::SLe | Op::ULe, Side::Right) => (least, bound),
            (Op::SLe | Op::ULe, Side::Left) => (bound, greatest),
            (_, Side::Right) if bound != least => (least, below),
            (_, Side::Left) if bound != greatest => (above, greatest),
            _ => return None,
        };
        Some(Interval::new(ty, low, high))
    }

    #[inline]
    pub fn low(self) -> u64 {
        self.low
    }

    /// Below [`Self::low`] if the interval wraps.
    #[inline]
    pub fn high(self) -> u64 {
        self.low.wrapping_add(self.span) & self.mask
    }

    /// The number of members, less one.
    #[inline]
    pub fn span(self) -> u64 {
        self.span
    }

    #[inline]
    pub fn as_constant(self) -> Option<u64> {
        if self.span == 0 { Some(self.low) } else { None }
    }

    #[inline]
    pub fn is_full(self) -> bool {
        self.span == self.mask
    }

    #[inline]
    pub fn contains(self, bits: u64) -> bool {
        self.distance_to(bits) <= self.span
    }

    /// Counting upward from the first member.
    #[inline]
    fn distance_to(self, bits: u64) -> u64 {
        bits.wrapping_sub(self.low) & self.mask
    }

    /// None if that would be empty.
    #[inline]
    pub fn complement(self) -> Option<Interval> {
        if self.is_full() {
            return None;
        }
        Some(Interval { low: self.high().wrapping_add(1) & self.mask, span: self.mask - self.span - 1, ..self })
    }

    /// Where `x` lies if `x + addend` lies in this interval.
    #[inline]
    pub fn minus(self, addend: u64) -> Interval {
        Interval { low: self.low.wrapping_sub(addend) & self.mask, ..self }
    }

    /// True if all of `other` lies inside this interval, and false if none of it does.
    #[inline]
    pub fn encloses(self, other: Interval) -> Option<bool> {
        let first = self.distance_to(other.low);
        let last = first.checked_add(other.span)?;
        if last <= self.span {
            Some(true)
        } else if first > self.span && last <= self.mask {
            Some(false)
        } else {
            None
        }
    }

    /// The union, if that is one interval and leaves something out.
    pub fn union(self, other: Interval) -> Option<Interval> {
        self.extended_by(other).or_else(|| other.extended_by(self))
    }

    fn extended_by(self, other: Interval) -> Option<Interval> {
        let first = self.distance_to(other.low);
        let span = self.span.max(first.checked_add(other.span)?);
        let leaves_gap = first.saturating_sub(1) > self.span;
        if leaves_gap || span >= self.mask { None } else { Some(Interval { span, ..self }) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use weft_ir::{Instruction, evaluate};

    const TYPE: Type = Type::int(3);

    /// One bit for each member.
    fn members(interval: Option<Interval>) -> u8 {
        (0..8).filter(|&bits| interval.is_some_and(|it| it.contains(bits))).map(|bits| 1 << bits).sum()
    }

    fn all_intervals() -> impl Iterator<Item = Interval> {
        (0..8).flat_map(|low| (0..8).map(move |high| Interval::new(TYPE, low, high)))
    }

    #[test]
    fn a_comparison_holds_exactly_in_its_interval() {
        for op in [Op::Eq, Op::Ne, Op::SLt, Op::SLe, Op::ULt, Op::ULe] {
            let holds = |left: u64, right: u64| {
                evaluate(Instruction::new(op, Type::I1), TYPE, &[left.into(), right.into()]).value() == Some(1)
            };
            for bound in 0..8 {
                let on_right = members(Interval::satisfying(op, TYPE, bound, Side::Right));
                let on_left = members(Interval::satisfying(op, TYPE, bound, Side::Left));
                for bits in 0..8 {
                    assert_eq!(on_right >> bits & 1 != 0, holds(bits, bound));
                    assert_eq!(on_left >> bits & 1 != 0, holds(bound, bits));
                }
            }
        }
    }

    #[test]
    fn set_operations_agree_with_the_members() {
        for one in all_intervals() {
            let ours = members(Some(one));
            assert_eq!(members(one.complement()), !ours);
            for other in all_intervals() {
                let theirs = members(Some(other));
                match one.encloses(other) {
                    Some(true) => assert_eq!(ours & theirs, theirs),
                    Some(false) => assert_eq!(ours & theirs, 0),
                    None => assert!(one.is_full() || ours & theirs != 0 && ours & theirs != theirs),
                }
                if let Some(union) = one.union(other) {
                    assert_eq!(members(Some(union)), ours | theirs);
                }
            }
        }
    }
}
