//! Whole vectors, in the instructions of SSE2.

use weft_ir::{LaneKind, Op, Type, Value};
use weft_mach::{Opcode, Operand};

use super::context::{Selector, exact_width};
use crate::table::Op as X;
use crate::table::Width::{self, W16, W32, W64};

/// The selectors of `pshufd` that gather the even lanes, and that move the odd lanes to the even places.
const GATHER_EVEN: i64 = 0b10_00;
const ODD_TO_EVEN: i64 = 0b11_11_01_01;

impl Selector<'_> {
    fn compute_vector(&mut self, opcode: impl Into<Opcode>, inputs: &[Operand]) -> Operand {
        let result = self.temporary(Type::V128);
        self.emit_to(opcode, result, inputs);
        result.into()
    }

    pub(super) fn select_pair(&mut self, value: Value) {
        let (low, high) = self.func.operand_pair(value);
        let source = self.reg(low).into();
        if self.func.as_bits(high) == Some(0) {
            return self.define(value, X::MovToXmm.of(W64), &[source]);
        }
        let first = self.compute_vector(X::MovToXmm.of(W64), &[source]);
        let source = self.reg(high).into();
        let second = if low == high { first } else { self.compute_vector(X::MovToXmm.of(W64), &[source]) };
        self.define(value, X::Punpckl.of(W64), &[first, second]);
    }

    pub(super) fn select_lanes(&mut self, value: Value) {
        let operation = self.func.instruction(value).lane_operation();
        let (width, (left, right)) = (exact_width(operation.lane()), self.func.operand_pair(value));
        let first = self.reg(left).into();
        let opcode = match operation.kind() {
            LaneKind::Each(op) => return self.select_each_lane(value, op, width, first),
            LaneKind::Narrow => return self.narrow(value, width, [left, right]),
            LaneKind::WeaveLow => X::Punpckl.of(width),
            LaneKind::WeaveHigh => X::Punpckh.of(width),
            LaneKind::SumProducts => X::Pmaddwd.into(),
            LaneKind::SumDistances => X::Psadbw.into(),
        };
        let second = self.reg(right).into();
        self.define(value, opcode, &[first, second]);
    }

    /// The packing instructions saturate, so each lane is first brought into range.
    fn narrow(&mut self, value: Value, width: Width, halves: [Value; 2]) {
        let [low, high] = halves.map(|half| {
            let vector = self.reg(half).into();
            match width {
                W16 => {
                    let low_bytes = self.vector_constant(u128::MAX / 0xffff * 0xff, 16).into();
                    self.compute_vector(X::Pand, &[vector, low_bytes])
                }
                W32 => {
                    let raised = self.compute_vector(X::PsllImm.of(W32), &[vector, Operand::Imm(16)]);
                    self.compute_vector(X::PsraImm.of(W32), &[raised, Operand::Imm(16)])
                }
                _ => vector,
            }
        });
        match width {
            W16 => self.define(value, X::Packuswb, &[low, high]),
            W32 => self.define(value, X::Packssdw, &[low, high]),
            _ => self.define(value, X::Shufp.of(W32), &[low, high, Operand::Imm(GATHER_EVEN << 4 | GATHER_EVEN)]),
        }
    }

    fn select_each_lane(&mut self, value: Value, op: Op, width: Width, first: Operand) {
        let right = self.func.operand(value, 1);
        match op {
            Op::FSqrt => return self.define(value, X::Sqrtp.of(width), &[first]),
            Op::SIntToFloat => return self.define(value, X::Cvtdq2ps, &[first]),
            Op::FloatToSInt => return self.define(value, X::Cvttps2dq, &[first]),
            _ => {}
        }
        let by_immediate = [(Op::Shl, X::PsllImm), (Op::LShr, X::PsrlImm), (Op::AShr, X::PsraImm)];
        if let Some(count) = self.func.as_bits(right)
            && let Some((_, shift)) = by_immediate.into_iter().find(|row| row.0 == op)
        {
            return self.define(value, shift.of(width), &[first, Operand::Imm((count as u64).min(64) as i64)]);
        }
        let second = self.reg(right).into();
        let opcode = match op {
            Op::Add => X::Padd.of(width),
            Op::Sub => X::Psub.of(width),
            Op::Mul if width == W32 => return self.multiply_words(value, [first, second]),
            Op::Mul => X::Pmullw.into(),
            Op::UMin => X::Pminub.into(),
            Op::UMax => X::Pmaxub.into(),
            Op::SMin => X::Pminsw.into(),
            Op::SMax => X::Pmaxsw.into(),
            Op::And => X::Pand.into(),
            Op::Or => X::Por.into(),
            Op::Xor => X::Pxor.into(),
            Op::Shl => X::Psll.of(width),
            Op::LShr => X::Psrl.of(width),
            Op::AShr => X::Psra.of(width),
            Op::Eq => X::Pcmpeq.of(width),
            Op::SLt => return self.define(value, X::Pcmpgt.of(width), &[second, first]),
            Op::FAdd => X::Addp.of(width),
            Op::FSub => X::Subp.of(width),
            Op::FMul => X::Mulp.of(width),
            Op::FDiv => X::Divp.of(width),
            _ => {
                let predicate = match op {
                    Op::FEq => 0,
                    Op::FLt => 1,
                    Op::FLe => 2,
                    _ => 4,
                };
                return self.define(value, X::Cmpp.of(width), &[first, second, Operand::Imm(predicate)]);
            }
        };
        self.define(value, opcode, &[first, second]);
    }

    /// SSE2 multiplies only the even lanes of 32 bits.
    fn multiply_words(&mut self, value: Value, even: [Operand; 2]) {
        let odd = even.map(|factor| self.compute_vector(X::Pshufd, &[factor, Operand::Imm(ODD_TO_EVEN)]));
        let products = [even, odd].map(|factors| {
            let wide = self.compute_vector(X::Pmuludq, &factors);
            self.compute_vector(X::Pshufd, &[wide, Operand::Imm(GATHER_EVEN)])
        });
        self.define(value, X::Punpckl.of(W32), &products);
    }
}
