//! The forms of the x87's arithmetic, and the constants that it can take from a narrower float.

use weft_ir::{Instruction, Op as Operation, Outcome, Type, evaluate};

use crate::table::{Op, Width};

/// In each pair, the first computes `top OP other` and the second `other OP top`.
pub struct Forms {
    /// The result replaces the top.
    pub on_top: [Op; 2],
    /// The result replaces the other operand.
    pub below: [Op; 2],
    /// As `below`, and the top is popped.
    pub popping: [Op; 2],
    /// As `on_top`, with the other operand in memory.
    pub from_memory: [Op; 2],
}

pub fn forms(operation: Operation) -> Forms {
    use Op::*;
    let [on_top, below, popping, from_memory] = match operation {
        Operation::FAdd => [[X87Add; 2], [X87AddBelow; 2], [X87AddPop; 2], [X87AddMemory; 2]],
        Operation::FMul => [[X87Mul; 2], [X87MulBelow; 2], [X87MulPop; 2], [X87MulMemory; 2]],
        Operation::FSub => [
            [X87Sub, X87SubFrom],
            [X87SubBelow, X87SubFromBelow],
            [X87SubPop, X87SubFromPop],
            [X87SubMemory, X87SubFromMemory],
        ],
        _ => [
            [X87Div, X87DivInto],
            [X87DivBelow, X87DivIntoBelow],
            [X87DivPop, X87DivIntoPop],
            [X87DivMemory, X87DivIntoMemory],
        ],
    };
    Forms { on_top, below, popping, from_memory }
}

/// The narrowest normal `f32` or `f64` that has exactly this `f80`'s value, and so loads quickly and quietly.
pub fn narrowed(bits: u128) -> Option<(u128, Width)> {
    let convert = |from, to, bits| match evaluate(Instruction::new(Operation::FConvert, to), from, &[bits]) {
        Outcome::Value(converted) => Some(converted),
        _ => None,
    };
    for ty in [Type::F32, Type::F64] {
        let Some(narrow) = convert(Type::F80, ty, bits) else { continue };
        let exponent = (narrow & !ty.sign_bit()) >> (ty.precision() - 1);
        if exponent != 0 && convert(ty, Type::F80, narrow) == Some(bits) {
            return Some((narrow, Width::from_bytes(ty.bytes())));
        }
    }
    None
}
