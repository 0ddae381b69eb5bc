//! Sums of products of values, modulo 2 to the 64th: the form in which [`super::evolution`] reads an index.

use crate::limits::loops::ADDRESS_TERMS;
use smallvec::SmallVec;
use weft_ir::{Builder, Function, Op, Type, Value};

/// How an integer of fewer than 64 bits is widened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extension {
    Zero,
    Sign,
}

impl Extension {
    pub fn op(self) -> Op {
        match self {
            Extension::Zero => Op::ZExt,
            Extension::Sign => Op::SExt,
        }
    }

    pub fn of_constant(self, func: &Function, value: Value) -> Option<i64> {
        match self {
            Extension::Zero => func.as_bits(value).map(|bits| bits as i64),
            Extension::Sign => func.as_i64(value),
        }
    }
}

/// An integer, read as 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Factor {
    pub value: Value,
    pub extension: Extension,
}

impl Factor {
    fn emit(self, builder: &mut Builder<'_>) -> Value {
        builder.resize(self.extension.op(), Type::I64, self.value)
    }
}

/// `first * second * coefficient`. Only `first` may change in the loop, and then it is an induction variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub first: Factor,
    pub second: Option<Factor>,
    pub coefficient: i64,
}

impl Term {
    /// The same term of another value.
    pub fn at(self, value: Value) -> Term {
        Term { first: Factor { value, ..self.first }, ..self }
    }

    pub fn emit(self, builder: &mut Builder<'_>) -> Value {
        let mut product = self.first.emit(builder);
        if let Some(second) = self.second {
            let second = second.emit(builder);
            product = builder.binary(Op::Mul, product, second);
        }
        builder.with_immediate(Op::Mul, product, self.coefficient)
    }
}

/// `constant + terms`. The terms are sorted, and no two have the same factors, so equal sums compare equal.
#[derive(Clone, Default, PartialEq)]
pub struct Sum {
    pub constant: i64,
    pub terms: SmallVec<[Term; ADDRESS_TERMS]>,
}

impl Sum {
    pub fn of_constant(constant: i64) -> Sum {
        Sum { constant, terms: SmallVec::new() }
    }

    pub fn of_factor(first: Factor) -> Sum {
        Sum { constant: 0, terms: SmallVec::from_slice(&[Term { first, second: None, coefficient: 1 }]) }
    }

    pub fn as_constant(&self) -> Option<i64> {
        if self.terms.is_empty() { Some(self.constant) } else { None }
    }

    pub fn emit(&self, builder: &mut Builder<'_>) -> Value {
        let mut total = builder.int(Type::I64, self.constant);
        for term in &self.terms {
            let product = term.emit(builder);
            total = builder.binary(Op::Add, product, total);
        }
        total
    }

    /// None if there would be too many terms.
    pub fn plus(mut self, other: Sum) -> Option<Sum> {
        self.constant = self.constant.wrapping_add(other.constant);
        for term in other.terms {
            match self.terms.iter_mut().find(|own| own.first == term.first && own.second == term.second) {
                Some(own) => own.coefficient = own.coefficient.wrapping_add(term.coefficient),
                None => self.terms.push(term),
            }
        }

        self.terms.retain(|term| term.coefficient != 0);
        self.terms.sort_unstable();
        if self.terms.len() <= ADDRESS_TERMS { Some(self) } else { None }
    }

    pub fn times(mut self, factor: i64) -> Sum {
        self.constant = self.constant.wrapping_mul(factor);
        for term in &mut self.terms {
            term.coefficient = term.coefficient.wrapping_mul(factor);
        }
        self
    }

    /// None if a term would have three factors.
    pub fn times_invariant(mut self, factor: Factor) -> Option<Sum> {
        for term in &mut self.terms {
            if term.second.is_some() {
                return None;
            }
            term.second = Some(factor);
        }

        let constant = std::mem::take(&mut self.constant);
        self.plus(Sum::of_factor(factor).times(constant))
    }
}
