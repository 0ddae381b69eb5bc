//! What the target's table says of the instructions that name an intrinsic.

use smallvec::SmallVec;
use weft_ops::Op;
use weft_target::intrinsics::{Effect, FloatUse, Intrinsic, IntrinsicId, ParameterKind, Term};

use super::body::Function;
use super::instruction::Instruction;
use crate::entities::Value;
use crate::lane_values::number_of;

/// Above the row's number, `aux` repeats how it meets the floating-point environment, which passes ask without a target.
const RAISES: u32 = 1 << 16;
const ROUNDS: u32 = 1 << 17;

impl Instruction {
    pub fn intrinsic(intrinsic: Intrinsic) -> Instruction {
        let op = if intrinsic.effect() == Effect::Pure { Op::Intrinsic } else { Op::EffectIntrinsic };
        let float_use = match intrinsic.float_use() {
            FloatUse::None => 0,
            FloatUse::Raises => RAISES,
            FloatUse::Rounds => RAISES | ROUNDS,
        };
        Instruction::new(op, intrinsic.result().ir_type()).with_aux(u32::from(intrinsic.id.0) | float_use)
    }

    #[inline]
    pub(super) fn is_raising_intrinsic(self) -> bool {
        self.op == Op::Intrinsic && self.aux & RAISES != 0
    }

    #[inline]
    pub(super) fn is_rounding_intrinsic(self) -> bool {
        self.op == Op::Intrinsic && self.aux & ROUNDS != 0
    }
}

impl Function {
    /// The row that an `Intrinsic` or an `EffectIntrinsic` names.
    #[inline]
    pub fn intrinsic(&self, instruction: Instruction) -> Intrinsic {
        self.target.intrinsics.get(IntrinsicId(instruction.aux as u16))
    }

    #[inline]
    pub fn intrinsic_effect(&self, value: Value) -> Effect {
        self.intrinsic(self.instruction(value)).effect()
    }

    /// The address that an intrinsic reads or writes.
    pub fn intrinsic_pointer(&self, value: Value) -> Value {
        let mut operands = self.operands(value);
        operands.find(|&operand| self.ty(operand) == weft_ops::Type::PTR).expect("an access has a pointer")
    }

    /// The row's formula, if it has one that holds for these arguments.
    pub fn formula_for(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Term> {
        let formula = intrinsic.formula()?;
        if intrinsic.instruction().is_none() {
            return Some(formula);
        }
        for (parameter, &argument) in intrinsic.parameters().iter().zip(arguments) {
            if parameter.kind != ParameterKind::Variable && !parameter.admits(self.as_i64(argument)?) {
                return None;
            }
        }
        Some(formula)
    }

    /// The result of an `Intrinsic`, if its operands are constants in their ranges and the table can compute it.
    pub fn fold_intrinsic(&mut self, instruction: Instruction, operands: &[Value]) -> Option<Value> {
        let mut bits = SmallVec::<[u128; 4]>::new();
        for &operand in operands {
            bits.push(self.as_vector_bytes(operand).map(number_of).or(self.as_bits(operand))?);
        }
        let result = self.intrinsic(instruction).compute(&bits)?;
        Some(self.constant_from_bytes(instruction.ty, &result.to_le_bytes()))
    }
}
