//! Sums of values with small coefficients, over the mathematical integers: nothing here wraps.
//!
//! As a goal or a fact, a sum stands for the claim that it is at most zero. So `a < b` is `a - b + 1`. An operation
//! whose result would be too large to keep gives `None`, and the proof that needed it fails.

use crate::infer::Term;
use crate::limits;
use weft_ir::{Op, Value};

/// With 32-bit coefficients, this keeps every sum of bounds far inside `i128`.
const LARGEST_CONSTANT: u128 = 1 << 100;

/// Which number a bit pattern stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    /// The one in which an operation takes its operands. None if it works alike in both.
    pub fn of(op: Op) -> Option<Reading> {
        use Op::*;
        match op {
            SLt | SLe | SMin | SMax | Abs | AShr | SDiv | SRem => Some(Reading::Signed),
            ULt | ULe | UMin | UMax | LShr | UDiv | URem => Some(Reading::Unsigned),
            _ => None,
        }
    }

    pub fn other(self) -> Reading {
        if self == Reading::Signed { Reading::Unsigned } else { Reading::Signed }
    }
}

/// The side from which a goal needs a value to be bounded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Lower,
    Upper,
}

/// A value read as a number. One that cannot be negative counts as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom {
    pub term: Term,
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug)]
struct Product {
    atom: Atom,
    coefficient: i32,
}

/// Small enough to be copied freely.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    products: [Product; limits::ATOMS],
    count: u8,
    pub constant: i128,
}

fn gcd(a: u64, b: u64) -> u64 {
    if a == 1 || b == 0 { a } else { gcd(b, a % b) }
}

impl Linear {
    #[inline]
    pub fn number(constant: i128) -> Linear {
        let unused = Atom { term: Value::from_u32(0).into(), reading: Reading::Signed };
        Linear { products: [Product { atom: unused, coefficient: 0 }; limits::ATOMS], count: 0, constant }
    }

    #[inline]
    pub fn of(atom: Atom) -> Linear {
        Linear { products: [Product { atom, coefficient: 1 }; limits::ATOMS], count: 1, constant: 0 }
    }

    #[inline]
    fn products(&self) -> &[Product] {
        &self.products[..self.count.into()]
    }

    /// Each with its coefficient, which is not zero.
    #[inline]
    pub fn atoms(&self) -> impl ExactSizeIterator<Item = (Atom, i64)> + '_ {
        self.products().iter().map(|product| (product.atom, product.coefficient.into()))
    }

    #[inline]
    pub fn as_number(&self) -> Option<i128> {
        if self.count == 0 { Some(self.constant) } else { None }
    }

    #[inline]
    pub fn coefficient(&self, atom: Atom) -> i64 {
        self.products().iter().find(|product| product.atom == atom).map_or(0, |product| product.coefficient.into())
    }

    /// Adds `amount` times the atom.
    #[inline]
    fn add(&mut self, atom: Atom, amount: i64) -> Option<()> {
        let count = usize::from(self.count);
        if let Some(index) = self.products().iter().position(|product| product.atom == atom) {
            let sum = amount.checked_add(self.products[index].coefficient.into())?;
            self.products[index].coefficient = sum.try_into().ok()?;
            if sum == 0 {
                self.products[index] = self.products[count - 1];
                self.count -= 1;
            }
        } else if amount != 0 {
            *self.products.get_mut(count)? = Product { atom, coefficient: amount.try_into().ok()? };
            self.count += 1;
        }
        Some(())
    }

    #[inline]
    pub fn offset(mut self, by: i128) -> Linear {
        self.constant += by;
        self
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: i64, other: &Linear) -> Option<Linear> {
        for (atom, coefficient) in other.atoms() {
            self.add(atom, coefficient.checked_mul(factor)?)?;
        }
        self.with_constant(self.constant.checked_add(other.constant.checked_mul(factor.into())?)?)
    }

    pub fn minus(self, other: &Linear) -> Option<Linear> {
        self.plus(-1, other)
    }

    pub fn times(&self, factor: i64) -> Option<Linear> {
        if factor == 0 {
            return Some(Linear::number(0));
        }

        let mut result = *self;
        for product in &mut result.products[..self.count.into()] {
            product.coefficient = factor.checked_mul(product.coefficient.into())?.try_into().ok()?;
        }
        result.with_constant(self.constant.checked_mul(factor.into())?)
    }

    #[inline]
    fn with_constant(self, constant: i128) -> Option<Linear> {
        if constant.unsigned_abs() < LARGEST_CONSTANT { Some(Linear { constant, ..self }) } else { None }
    }

    pub fn negated(&self) -> Option<Linear> {
        self.times(-1)
    }

    /// The claim that this one is false.
    pub fn denied(&self) -> Option<Linear> {
        Some(self.negated()?.offset(1))
    }

    pub fn substituted(&self, atom: Atom, with: &Linear) -> Option<Linear> {
        let coefficient = self.coefficient(atom);
        let mut rest = *self;
        rest.add(atom, -coefficient)?;
        rest.plus(coefficient, with)
    }

    /// What is left to prove of this goal once the fact has cancelled the atom, if the fact can.
    ///
    /// The goal `c - d` and the fact `c - b` leave `b - d`: if `c <= b`, then `b <= d` is enough for `c <= d`.
    pub fn reduced(&self, atom: Atom, fact: &Linear) -> Option<Linear> {
        let ours = self.coefficient(atom);
        let theirs = fact.coefficient(atom);
        if ours.signum() != theirs.signum() {
            return None;
        }

        // An integer is at most zero as soon as `scale` times it is below `scale`.
        let scale = theirs.abs();
        self.times(scale)?.offset(1 - i128::from(scale)).plus(-ours.abs(), fact)
    }

    /// Divides a claim by its coefficients' common factor, which rounds its constant up: `2x + 1` becomes `x + 1`.
    pub fn tighten(&mut self) {
        let factor = self.atoms().fold(0, |factor, (_, coefficient)| gcd(coefficient.unsigned_abs(), factor)) as i64;
        if factor <= 1 {
            return;
        }
        for product in &mut self.products {
            product.coefficient = (i64::from(product.coefficient) / factor) as i32;
        }
        self.constant = -(-self.constant).div_euclid(factor.into());
    }
}
