//! Sums of values with small coefficients, over the mathematical integers.
//!
//! As a goal or a fact, a sum stands for the claim that it is at most zero.

use crate::infer::Term;
use crate::limits;
use smallvec::SmallVec;

/// Keeps every sum of bounds far inside `i128`.
const LARGEST_COEFFICIENT: u64 = 1 << 32;
const LARGEST_CONSTANT: u128 = 1 << 100;

/// A value read as a number. One that cannot be negative counts as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom {
    pub term: Term,
    pub signed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Linear {
    pub atoms: SmallVec<[(Atom, i64); limits::ATOMS]>,
    pub constant: i128,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Linear {
    pub fn number(constant: i128) -> Linear {
        Linear { atoms: SmallVec::new(), constant }
    }

    pub fn of(atom: Atom) -> Linear {
        Linear { atoms: SmallVec::from_slice(&[(atom, 1)]), constant: 0 }
    }

    pub fn coefficient(&self, atom: Atom) -> i64 {
        self.atoms.iter().find(|(own, _)| *own == atom).map_or(0, |&(_, coefficient)| coefficient)
    }

    pub fn offset(mut self, by: i128) -> Linear {
        self.constant += by;
        self
    }

    /// `self + factor * other`, unless that is too large.
    pub fn plus(mut self, factor: i64, other: &Linear) -> Option<Linear> {
        for &(atom, coefficient) in &other.atoms {
            let place = self.atoms.iter().position(|(own, _)| *own == atom);
            let sum = coefficient.checked_mul(factor)?.checked_add(place.map_or(0, |place| self.atoms[place].1))?;
            match place {
                _ if sum.unsigned_abs() > LARGEST_COEFFICIENT => return None,
                Some(place) if sum == 0 => _ = self.atoms.swap_remove(place),
                Some(place) => self.atoms[place].1 = sum,
                None if sum == 0 => {}
                None if self.atoms.len() == limits::ATOMS => return None,
                None => self.atoms.push((atom, sum)),
            }
        }
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor.into())?)?;
        (self.constant.unsigned_abs() < LARGEST_CONSTANT).then_some(self)
    }

    pub fn minus(self, other: &Linear) -> Option<Linear> {
        self.plus(-1, other)
    }

    pub fn times(&self, factor: i64) -> Option<Linear> {
        Linear::default().plus(factor, self)
    }

    /// The claim that this one is false.
    pub fn denied(&self) -> Option<Linear> {
        Some(self.times(-1)?.offset(1))
    }

    pub fn substituted(&self, atom: Atom, with: &Linear) -> Option<Linear> {
        let mut rest = self.clone();
        rest.atoms.retain(|(own, _)| *own != atom);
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
        let factor =
            self.atoms.iter().fold(0, |factor, &(_, coefficient)| gcd(coefficient.unsigned_abs(), factor)) as i64;
        if factor > 1 {
            self.atoms.iter_mut().for_each(|(_, coefficient)| *coefficient /= factor);
            self.constant = -(-self.constant).div_euclid(factor.into());
        }
    }
}
