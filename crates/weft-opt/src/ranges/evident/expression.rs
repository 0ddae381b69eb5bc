//! The range of a value, from its expression alone.

use super::twins::Twins;
use crate::memory::split_address;
use crate::options::Level;
use crate::simplify::{fold_constants, string_result};
use smallvec::SmallVec;
use weft_ir::{Attributes, Function, Op, Promises, Symbol, Symbols, Value};
use weft_range::Range;

pub struct Evaluator<'a> {
    /// Folding may add constants to it, and nothing else.
    func: &'a mut Function,
    symbols: &'a Symbols,
    level: Level,
    twins: Twins,
}

pub fn calls_library(func: &Function, symbols: &Symbols, call: Value) -> bool {
    func.callee(call).is_some_and(|callee| symbols[callee].has(Attributes::LIBRARY))
}

impl<'a> Evaluator<'a> {
    pub fn new(func: &'a mut Function, symbols: &'a Symbols, level: Level) -> Self {
        Evaluator { func, symbols, level, twins: Twins::new() }
    }

    pub fn range(&mut self, value: Value) -> Range {
        let anything = Range::full(self.func.ty(value));
        if self.twins.steps_left == 0 {
            return anything;
        }
        self.twins.steps_left -= 1;

        // An empty range says that the operation is undefined, which is left to happen.
        self.known_range(value).filter(|range| !range.is_empty()).unwrap_or(anything)
    }

    fn known_range(&mut self, value: Value) -> Option<Range> {
        let func = &*self.func;
        let ty = func.ty(value);
        match func.op(value) {
            Op::Const => Some(Range::constant(ty, func.as_bits(value)?)),
            Op::ThreadAddress => {
                let may_be_null = self.symbols[Symbol::from_u32(func.aux(value))].may_be_null();
                if may_be_null { None } else { Some(Range::non_zero(ty)) }
            }
            // No later pass will make a constant of what is none yet.
            Op::IsConstant if self.level == Level::O0 => {
                Some(Range::constant(ty, func.op(func.operand(value, 0)).is_literal().into()))
            }
            Op::Call if calls_library(func, self.symbols, value) => {
                Some(Range::constant(ty, string_result(func, self.symbols, value)? as u128 & ty.mask()))
            }
            Op::Abs if func.promises(value).contains(Promises::NSW) && ty.is_int() => {
                Some(Range::unsigned(ty, 0, ty.mask() >> 1))
            }
            Op::Param => self.union_of_arguments(value),
            // These may raise exceptions, for which the program may look.
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FSqrt | Op::FloatToSInt | Op::FloatToUInt => None,
            Op::Intrinsic => None,
            op if op.is_arithmetic() && !op.is_vector_operation() && !ty.is_vector() => self.of_operation(value),
            _ => None,
        }
    }

    /// For the value of a `?:`, an `&&` or an `||`.
    fn union_of_arguments(&mut self, parameter: Value) -> Option<Range> {
        let edges = self.func.incoming(self.func.block_of(parameter)?);
        if edges.len() > self.twins.steps_left as usize {
            return None;
        }
        let arguments: SmallVec<[Value; 4]> =
            edges.iter().map(|&edge| self.func.argument_for(edge, parameter)).collect();
        arguments.into_iter().map(|argument| self.range(argument)).reduce(|all, range| all.union(&range))
    }

    fn of_operation(&mut self, value: Value) -> Option<Range> {
        let instruction = self.func.instruction(value);
        let operands: SmallVec<[Value; 3]> = self.func.operands(value).collect();
        let mut distance = None;
        if let [left, right] = operands[..] {
            let are_constants = self.func.is_constant(left) && self.func.is_constant(right);
            if instruction.op.is_int_comparison() && are_constants {
                return Some(Range::constant(instruction.ty, self.compare_constants(value, left, right)?));
            }
            distance = self.twins.distance(self.func, left, right);
            if let Some(bits) = self.of_twins(value, left, right, distance) {
                return Some(Range::constant(instruction.ty, bits));
            }
        }

        let ranges: SmallVec<[Range; 3]> = operands.iter().map(|&operand| self.range(operand)).collect();
        Some(weft_range::without_promises(self.func, value, &ranges, distance == Some(0)))
    }

    /// Either may be an address.
    fn compare_constants(&mut self, comparison: Value, left: Value, right: Value) -> Option<u128> {
        let instruction = self.func.instruction(comparison);
        if matches!(instruction.op, Op::Eq | Op::Ne) && are_local_and_global(self.func, left, right) {
            return Some((instruction.op == Op::Ne).into());
        }
        let folded = fold_constants(self.func, self.symbols, instruction, &[left, right])?;
        self.func.as_bits(folded)
    }

    /// The result, if it follows from the two operands having the same expression in them. `distance` is their
    /// difference, if that is known.
    fn of_twins(&mut self, value: Value, left: Value, right: Value, distance: Option<u128>) -> Option<u128> {
        let func = &*self.func;
        match func.op(value) {
            Op::SLt => Some(self.twins.signed_order(func, left, right)?.is_lt().into()),
            Op::SLe => Some(self.twins.signed_order(func, left, right)?.is_le().into()),
            Op::Sub => distance,
            Op::Eq => Some((distance? == 0).into()),
            Op::Ne => Some((distance? != 0).into()),
            Op::Xor if distance == Some(0) => Some(0),
            Op::And if self.twins.are_complements(func, left, right) => Some(0),
            Op::Or if self.twins.are_complements(func, left, right) => Some(func.ty(value).mask()),
            _ => None,
        }
    }
}

/// Whether one pointer is the start of a stack slot, and the other of a symbol.
fn are_local_and_global(func: &Function, one: Value, other: Value) -> bool {
    let is_start = |pointer| matches!(split_address(func, pointer), (_, 0));
    matches!((func.op(one), func.op(other)), (Op::SlotAddress, Op::Address) | (Op::Address, Op::SlotAddress))
        && is_start(one)
        && is_start(other)
}
