//! What the target's table says of the instructions that name an intrinsic.

use smallvec::SmallVec;
use weft_ops::{Op, Type};
use weft_target::intrinsics::{Effect, FloatUse, Intrinsic, IntrinsicId, ParameterKind, Parts, Term};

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
        operands.find(|&operand| self.ty(operand) == Type::PTR).expect("an access has a pointer")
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
        let mut inputs = SmallVec::<[Parts; 4]>::new();
        for &operand in operands {
            inputs.push(self.as_parts(operand)?);
        }
        let result = self.intrinsic(instruction).compute(&inputs)?;
        Some(self.constant_from_parts(instruction.ty, &result))
    }

    /// The bits of a literal.
    pub fn as_parts(&self, value: Value) -> Option<Parts> {
        match self.as_vector_bytes(value) {
            Some(bytes) => Some(bytes.chunks(size_of::<u128>()).map(number_of).collect()),
            None => Some(Parts::from_elem(self.as_bits(value)?, 1)),
        }
    }

    pub fn constant_from_parts(&mut self, ty: Type, parts: &[u128]) -> Value {
        let bytes: SmallVec<[u8; 64]> = parts.iter().flat_map(|part| part.to_le_bytes()).collect();
        self.constant_from_bytes(ty, &bytes)
    }
}
