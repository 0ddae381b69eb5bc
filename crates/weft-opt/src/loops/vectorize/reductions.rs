//! Sums, extremes and bitwise combinations: each lane gathers its own, and the lanes are combined after the loop.

use super::candidate::Reduction;
use super::translate::{Carried, Translator};
use super::vectors::{Row, vector_of};
use weft_ir::{Op, Type, Value};

/// What changes nothing when it is combined with another number.
fn identity(op: Op, ty: Type) -> u128 {
    match op {
        Op::And | Op::UMin => ty.mask(),
        Op::SMin => ty.sign_bit() - 1,
        Op::SMax => ty.sign_bit(),
        _ => 0,
    }
}

impl Translator<'_> {
    /// Returns the vector that a round leaves.
    pub fn reduce(&mut self, reduction: &Reduction) -> Option<Value> {
        let (op, ty, body) = (reduction.op, self.emitter.builder.ty(reduction.parameter), self.emitter.builder.block());
        let mut parts = Vec::new();
        for &(term, is_subtracted) in &reduction.terms {
            let summed = if op == Op::Add { self.partial_sums(term, ty) } else { None };
            let mut row = summed.or_else(|| self.row(term, ty))?.into_iter();
            let first = row.next()?;
            let part = row.try_fold(first, |part, vector| self.emitter.apply(op, ty, &[part, vector]))?;
            parts.push((if is_subtracted { Op::Sub } else { op }, part));
        }
        let (start, gathered) =
            (self.emitter.uniform(identity(op, ty), ty), self.emitter.builder.add_parameter(body, vector_of(ty)));
        let next =
            parts.into_iter().try_fold(gathered, |so_far, (op, part)| self.emitter.apply(op, ty, &[so_far, part]))?;
        self.carried.push(Carried { start, next });
        Some(next)
    }

    /// Vectors whose lanes add up to what the term's would, if a narrow term need not be widened lane by lane.
    fn partial_sums(&mut self, term: Value, ty: Type) -> Option<Row> {
        let (func, narrowest) = (&*self.emitter.builder.func, self.narrowest().bits());
        let operands = |value: Value, op: Op| {
            (func.op(value) == op && func.block_of(value) == Some(self.candidate.block))
                .then(|| func.operand_pair(value))
        };
        let is_byte = |value| narrowest == 8 && ty.bits() > 8 && self.bounds(value).fit_unsigned(8);
        let is_short = |value| narrowest <= 16 && ty == Type::I32 && self.bounds(value).fit_signed(16);
        let difference =
            Some(term).filter(|&it| func.op(it) == Op::Abs).and_then(|it| operands(func.operand(it, 0), Op::Sub));
        let (kind, lane, left, right) = match (difference, operands(term, Op::Mul)) {
            (Some((left, right)), _) if is_byte(left) && is_byte(right) => {
                (Op::SumDistances, Type::I8, left, Ok(right))
            }
            (_, Some((left, right))) if is_short(left) && is_short(right) => {
                (Op::SumProducts, Type::I16, left, Ok(right))
            }
            _ if is_byte(term) => (Op::SumDistances, Type::I8, term, Err(0)),
            _ if is_short(term) => (Op::SumProducts, Type::I16, term, Err(1)),
            _ => return None,
        };
        let right = right.unwrap_or_else(|constant| self.emitter.builder.constant(lane, constant));
        let (left, right) = (self.row(left, lane)?, self.row(right, lane)?);
        left.into_iter().zip(right).map(|(left, right)| self.emitter.apply(kind, lane, &[left, right])).collect()
    }
}
