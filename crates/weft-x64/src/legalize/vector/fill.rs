//! Arithmetic on a vector of floats that is narrower than a register.
//!
//! The unused lanes could raise floating-point exceptions, so they are made to repeat the used ones. The result then
//! repeats too, and the next operation can take it as it is.

use rustc_hash::FxHashMap;
use weft_ir::{Builder, Function, Op, Type, Value};

use super::emit::{self, XMM_BYTES};

#[derive(Default)]
pub(super) struct Fills {
    /// The shuffles that fill the register of an operand.
    shuffles: Vec<Value>,
    /// For the result of an operation, the filled register that it is a part of.
    registers: FxHashMap<Value, Value>,
}

impl Fills {
    /// What replaces the operation, if it leaves lanes unused.
    pub fn fill_register(&mut self, builder: &mut Builder, value: Value) -> Option<Value> {
        let mut instruction = builder.instruction(value);
        let count = instruction.ty.lane_count();
        let bytes = instruction.ty.bytes().max(builder.ty(builder.operand(value, 0)).bytes());
        if bytes >= XMM_BYTES {
            return None;
        }

        let full_count = count * XMM_BYTES / bytes;
        let mut operands: Vec<Value> = builder.operands(value).collect();
        for operand in &mut operands {
            *operand = self.repeat(builder, *operand, full_count);
        }
        instruction.ty = Type::vector(instruction.ty.lane(), full_count);
        let full = builder.emit(instruction, &operands);
        let result = builder.subvector(full, 0, count);
        self.registers.insert(result, full);
        Some(result)
    }

    fn repeat(&mut self, builder: &mut Builder, vector: Value, full_count: u32) -> Value {
        let count = builder.ty(vector).lane_count();
        let shuffle = emit::shuffle(builder, [vector; 2], full_count, |lane| lane % count);
        self.shuffles.push(shuffle);
        shuffle
    }

    /// Comes last, since operations are expanded before their operands are.
    pub fn remove_needless(self, func: &mut Function) {
        for shuffle in self.shuffles {
            if func.op(shuffle) != Op::Shuffle {
                continue;
            }
            let ty = func.ty(shuffle);
            let vector = func.operand(shuffle, 0);
            if let Some(&full) = self.registers.get(&vector).filter(|&&full| func.ty(full) == ty) {
                func.replace(shuffle, full);
            } else if func.op(vector) == Op::Splat {
                // It stays beside the narrow splat, which may be outside a loop.
                let scalar = func.operand(vector, 0);
                let splat = Builder::before(func, vector).splat(ty, scalar);
                func.replace(shuffle, splat);
            }
        }
    }
}
