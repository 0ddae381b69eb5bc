//! An access that goes through an array, one element in each round of a loop.

use super::linear::{Counter, Linear, Sum, Term, emit_term};
use crate::memory::split_address;
use weft_ir::{Builder, Op, Value};

#[derive(Clone)]
pub struct Stream {
    fixed: Sum,
    /// With the counter that it changes by.
    changing: Option<(Term, Counter)>,
    /// In bytes; 0 if every round has the same address.
    pub stride: i64,
}

impl Stream {
    pub fn of(linear: &Linear<'_>, access: Value) -> Option<Stream> {
        let (func, pointer) = (linear.func, linear.func.operand(access, 0));
        let (base, constant) = split_address(func, pointer);
        let from = |base, constant| Sum { base: Some(base), constant, ..Sum::default() };
        let (mut fixed, changing, stride) = if linear.is_invariant(pointer) {
            (from(pointer, 0), None, 0)
        } else if let Some(counter) = linear.counter(base) {
            (from(counter.start, constant), None, func.as_i64(counter.step)?)
        } else {
            let (fixed, term, counter) = linear.progression(pointer).filter(|it| it.1.second.is_none())?;
            (fixed, Some((term, counter)), func.as_i64(counter.step)?.checked_mul(term.coefficient)?)
        };
        fixed.constant = fixed.constant.wrapping_add(func.offset(access).into());
        Some(Stream { fixed, changing, stride })
    }

    /// How far `other` lies after this stream in every round, if that is known.
    pub fn distance_to(&self, other: &Stream) -> Option<i64> {
        let key = |it: &Stream| (it.fixed.base, it.changing.map(|changing| changing.0), it.stride);
        (key(self) == key(other) && self.fixed.terms == other.fixed.terms)
            .then(|| other.fixed.constant.wrapping_sub(self.fixed.constant))
    }

    /// The first round's address as a pointer, which streams at a known distance share, and a constant.
    pub fn emit_parts(&self, builder: &mut Builder<'_>) -> (Value, i64) {
        let mut pointer = self.fixed.emit_address(builder);
        if let Some((term, counter)) = self.changing {
            let offset = emit_term(builder, term, counter.start);
            pointer = builder.binary(Op::PtrAdd, pointer, offset);
        }
        (pointer, self.fixed.constant)
    }

    pub fn emit_start(&self, builder: &mut Builder<'_>) -> Value {
        let (pointer, constant) = self.emit_parts(builder);
        builder.with_immediate(Op::PtrAdd, pointer, constant)
    }
}
