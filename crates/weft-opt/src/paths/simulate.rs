//! What the instructions after a join would come to if some values were known.

use crate::cost;
use smallvec::SmallVec;
use weft_ir::{Class, Function, Op, Value, evaluate};

/// Saved by calling a function by name.
const DIRECT_CALL_CYCLES: u32 = 5;
const CONSTANT_DIVISION_CYCLES: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Bits(u128),
    /// The constant address of a symbol.
    Address(Value),
}

/// How one instruction fares.
#[derive(Clone, Copy)]
pub struct Effect {
    pub cycles_saved: u32,
    pub size: u32,
}

pub struct Simulation<'a> {
    func: &'a Function,
    known: SmallVec<[(Value, Known); 16]>,
}

impl<'a> Simulation<'a> {
    pub fn new(func: &'a Function, known: &[(Value, Known)]) -> Self {
        Simulation { func, known: known.into() }
    }

    fn learned(&self, value: Value) -> Option<Known> {
        self.known.iter().find(|pair| pair.0 == value).map(|pair| pair.1)
    }

    fn learned_bits(&self, value: Value) -> Option<u128> {
        if let Some(Known::Bits(bits)) = self.learned(value) { Some(bits) } else { None }
    }

    /// Instructions must come in their order.
    pub fn run(&mut self, value: Value) -> Effect {
        let (func, op) = (self.func, self.func.op(value));
        let (cycles, size) = (cost::cycles(func, value), cost::size(func, value));
        let (gone, saving) = (Effect { cycles_saved: cycles, size: 0 }, |cycles_saved| Effect { cycles_saved, size });
        if self.learned(value).is_some() {
            return gone;
        } else if op == Op::Call && matches!(self.learned(func.operand(value, 0)), Some(Known::Address(_))) {
            return saving(DIRECT_CALL_CYCLES);
        } else if !op.is_arithmetic() || func.operands(value).all(|operand| self.learned_bits(operand).is_none()) {
            return saving(0);
        }
        let bits: SmallVec<[Option<u128>; 3]> =
            func.operands(value).map(|operand| func.as_bits(operand).or_else(|| self.learned_bits(operand))).collect();
        let is_absorbed = matches!(op, Op::Mul | Op::And) && bits.contains(&Some(0));
        let result =
            bits.iter().copied().collect::<Option<SmallVec<[u128; 3]>>>().and_then(|operands| {
                evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &operands).value()
            });
        if let Some(result) = result.or(is_absorbed.then_some(0)) {
            self.known.push((value, Known::Bits(result)));
            return gone;
        }
        let learned_right = func.operands(value).nth(1).and_then(|right| self.learned_bits(right));
        match (op, &bits[..]) {
            (Op::Select, [Some(_), ..])
            | (Op::Add | Op::Or | Op::Xor, [Some(0), _])
            | (Op::Add | Op::Or | Op::Xor | Op::Sub | Op::Shl | Op::LShr | Op::AShr, [_, Some(0)])
            | (Op::Mul, [Some(1), _])
            | (Op::Mul | Op::SDiv | Op::UDiv | Op::SRem | Op::URem, [_, Some(1)]) => gone,
            _ if op.class() == Class::Division && learned_right.is_some_and(|divisor| divisor != 0) => {
                saving(cycles - CONSTANT_DIVISION_CYCLES)
            }
            (Op::Mul, [Some(factor), _] | [_, Some(factor)]) if factor.is_power_of_two() => saving(1),
            _ => saving(0),
        }
    }
}
