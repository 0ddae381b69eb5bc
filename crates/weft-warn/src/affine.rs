//! A value as a multiple of another, plus a constant. Wrapping is ignored, so what follows from this is a candidate
//! that the ranges must confirm.

use weft_ir::{Function, Op, Value};

use crate::limits;

#[derive(Clone, Copy)]
pub struct Affine {
    pub root: Value,
    pub scale: i128,
    pub offset: i128,
}

impl Affine {
    pub fn of(func: &Function, value: Value) -> Affine {
        let mut form = Affine { root: value, scale: 1, offset: 0 };
        for _ in 0..limits::CHAIN {
            let Some(deeper) = form.deeper(func) else { break };
            form = deeper;
        }
        form
    }

    fn deeper(self, func: &Function) -> Option<Affine> {
        let op = func.op(self.root);
        let (root, factor, added) = match op {
            Op::SExt | Op::ZExt => (func.operand(self.root, 0), 1, 0),
            Op::Add | Op::Sub | Op::Mul | Op::Shl => {
                let (left, right) = func.operand_pair(self.root);
                match (op, func.as_i64(left).map(i128::from), func.as_i64(right).map(i128::from)) {
                    (Op::Add, _, Some(added)) => (left, 1, added),
                    (Op::Sub, _, Some(taken)) => (left, 1, -taken),
                    (Op::Sub, Some(from), _) => (right, -1, from),
                    (Op::Mul, _, Some(factor)) if factor != 0 => (left, factor, 0),
                    (Op::Shl, _, Some(count @ 0..32)) => (left, 1 << count, 0),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let scale = i32::try_from(self.scale * factor).ok()?.into();
        Some(Affine { root, scale, offset: self.offset + self.scale * added })
    }

    pub fn at(self, root: i128) -> i128 {
        self.scale * root + self.offset
    }
}

/// The value that a condition compares with a constant, or that a switch is on, without the constants applied to it.
pub fn tested_against_constant(func: &Function, subject: Value) -> Option<Value> {
    let tested = match func.op(subject) {
        op if op.is_int_comparison() => match func.operand_pair(subject) {
            (tested, constant) | (constant, tested) if func.op(constant) == Op::Const => tested,
            _ => return None,
        },
        op if op.is_test() => return None,
        _ => subject,
    };
    Some(Affine::of(func, tested).root)
}
