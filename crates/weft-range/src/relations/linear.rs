//! Sums of values with small coefficients, over the mathematical integers.
//!
//! As a goal or a fact, a sum stands for the claim that it is at most zero.

use crate::infer::Term;
use crate::limits;
use weft_ir::Value;

/// With 32-bit coefficients, this keeps every sum of bounds far inside `i128`.
const LARGEST_CONSTANT: u128 = 1 << 100;

/// A value read as a number. One that cannot be negative counts as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom {
    pub term: Term,
    pub signed: bool,
}

/// Small enough to be copied freely.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    slots: [(Atom, i32); limits::ATOMS],
    count: u8,
    pub constant: i128,
}

fn gcd(a: u64, b: u64) -> u64 {
    if a == 1 || b == 0 { a } else { gcd(b, a % b) }
}

impl Linear {
    #[inline]
    pub fn number(constant: i128) -> Linear {
        let unused = Atom { term: Value::from_u32(0).into(), signed: false };
        Linear { slots: [(unused, 0); limits::ATOMS], count: 0, constant }
    }

    #[inline]
    pub fn of(atom: Atom) -> Linear {
        Linear { slots: [(atom, 1); limits::ATOMS], count: 1, constant: 0 }
    }

    /// Each with its coefficient, which is not zero.
    #[inline]
    pub fn atoms(&self) -> impl ExactSizeIterator<Item = (Atom, i64)> + '_ {
        self.slots[..self.count.into()].iter().map(|&(atom, coefficient)| (atom, coefficient.into()))
    }

    #[inline]
    pub fn as_number(&self) -> Option<i128> {
        (self.count == 0).then_some(self.constant)
    }

    #[inline]
    pub fn coefficient(&self, atom: Atom) -> i64 {
        self.atoms().find(|&(own, _)| own == atom).map_or(0, |(_, coefficient)| coefficient)
    }

    #[inline]
    fn add(&mut self, atom: Atom, amount: i64) -> Option<()> {
        let count = usize::from(self.count);
        match self.slots[..count].iter().position(|slot| slot.0 == atom) {
            Some(place) => {
                self.slots[place].1 = amount.checked_add(self.slots[place].1.into())?.try_into().ok()?;
                if self.slots[place].1 == 0 {
                    self.slots[place] = self.slots[count - 1];
                    self.count -= 1;
                }
            }
            None if amount == 0 => {}
            None => {
                *self.slots.get_mut(count)? = (atom, amount.try_into().ok()?);
                self.count += 1;
            }
        }
        Some(())
    }

    #[inline]
    pub fn offset(mut self, by: i128) -> Linear {
        self.constant += by;
        self
    }

    /// `self + factor * other`, unless that is too large.
    pub fn plus(mut self, factor: i64, other: &Linear) -> Option<Linear> {
        for (atom, coefficient) in other.atoms() {
            self.add(atom, coefficient.checked_mul(factor)?)?;
        }
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor.into())?)?;
        (self.constant.unsigned_abs() < LARGEST_CONSTANT).then_some(self)
    }

    pub fn minus(self, other: &Linear) -> Option<Linear> {
        self.plus(-1, other)
    }

    pub fn times(&self, factor: i64) -> Option<Linear> {
        Linear::number(0).plus(factor, self)
    }

    /// The claim that this one is false.
    pub fn denied(&self) -> Option<Linear> {
        Some(self.times(-1)?.offset(1))
    }

    pub fn substituted(&self, atom: Atom, with: &Linear) -> Option<Linear> {
        let mut rest = *self;
        rest.add(atom, -self.coefficient(atom))?;
        rest.plus(self.coefficient(atom), with)
    }

    /// What is left to prove of this goal once the fact has cancelled the atom, if the fact can.
    pub fn reduced(&self, atom: Atom, fact: &Linear) -> Option<Linear> {
        let (ours, theirs) = (self.coefficient(atom), fact.coefficient(atom));
        if ours.signum() != theirs.signum() {
            return None;
        }
        // An integer is at most zero as soon as `scale` times it is below `scale`.
        let scale = theirs.abs();
        self.times(scale)?.offset(1 - i128::from(scale)).plus(-ours.abs(), fact)
    }

    /// Divides a claim by its coefficients' common factor, which rounds its constant.
    pub fn tighten(&mut self) {
        let factor = self.atoms().fold(0, |factor, (_, coefficient)| gcd(coefficient.unsigned_abs(), factor)) as i64;
        if factor > 1 {
            self.slots.iter_mut().for_each(|slot| slot.1 = (i64::from(slot.1) / factor) as i32);
            self.constant = -(-self.constant).div_euclid(factor.into());
        }
    }
}
