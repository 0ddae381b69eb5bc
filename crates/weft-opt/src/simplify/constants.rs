//! Constant folding: the result of a computation whose operands are numbers, addresses or `undef`.
//!
//! ```text
//! add 2, 3                 =>    5
//! ptr_add @table, 8        =>    @table+8
//! eq $slot, null           =>    false
//! ```

use crate::limits::scalar::CONSTANT_ADDRESS_OFFSET;
use weft_ir::{
    Attributes, Definition, Function, FunctionFlags, Instruction, Op, Outcome, Promises, Symbols, Type, Value, evaluate,
};

/// The value of an arithmetic instruction whose operands are all constants, if it is worth knowing.
///
/// What is undefined is left to happen at run time, and so is what raises a floating-point exception
/// that programs provoke on purpose.
pub fn fold_constants(
    func: &mut Function,
    symbols: &Symbols,
    instruction: Instruction,
    operands: &[Value],
) -> Option<Value> {
    if instruction.op == Op::Intrinsic {
        return func.fold_intrinsic(instruction, operands);
    }

    let mut bits = [0; 3];
    for (bits, &operand) in bits.iter_mut().zip(operands) {
        match func.as_bits(operand) {
            Some(known) => *bits = known,
            None => return fold_symbolic(func, symbols, instruction, operands),
        }
    }

    let source = func.ty(*operands.first()?);
    let Outcome::Value(result) = evaluate(instruction.with_promises(Promises::empty()), source, &bits) else {
        return None;
    };
    if instruction.may_raise() && needs_run_time(func, instruction, source, [bits[0], bits[1]], result) {
        return None;
    }
    Some(func.constant(instruction.ty, result))
}

/// Whether an operation on floats depends on the rounding mode, or raises an exception that programs look for: invalid,
/// overflow or division by zero.
fn needs_run_time(func: &Function, instruction: Instruction, source: Type, operands: [u128; 2], result: u128) -> bool {
    if func.depends_on_rounding(instruction) {
        return true;
    }
    match instruction.op {
        op if op.is_test() => false,
        Op::FloatToSInt | Op::FloatToUInt => false,
        Op::FConvert => is_finite(source, operands[0]) && !is_finite(instruction.ty, result),
        _ => !is_finite(instruction.ty, result),
    }
}

fn is_finite(ty: Type, bits: u128) -> bool {
    let significand_bits = if ty == Type::F80 { ty.precision() } else { ty.precision() - 1 };
    let exponent = (ty.sign_bit() - 1) >> significand_bits << significand_bits;
    bits & exponent != exponent
}

/// Folds on addresses and `undef`.
fn fold_symbolic(
    func: &mut Function,
    symbols: &Symbols,
    instruction: Instruction,
    operands: &[Value],
) -> Option<Value> {
    let is_of_undef = func.op(operands[0]) == Op::Undef;
    match instruction.op {
        Op::Trunc | Op::Bitcast | Op::PtrToInt | Op::IntToPtr if is_of_undef => Some(func.undef(instruction.ty)),
        // These cannot give every pattern of bits, so their result is not undefined. Zero is one that they can give.
        op if is_of_undef && (op.is_conversion() || op == Op::And) => Some(func.constant(instruction.ty, 0)),
        Op::PtrAdd => move_address(func, operands[0], func.as_i64(operands[1])?),
        op if op.is_int_comparison() => {
            let truth = compare_addresses(func, symbols, op, operands[0], operands[1])?;
            Some(func.bool(truth))
        }
        _ => None,
    }
}

/// How far into its symbol or its slot a constant address is.
fn offset_of(func: &Function, address: Value) -> Option<i64> {
    match (func.as_address(address), func.as_slot_address(address)) {
        (Some((_, offset)), _) | (_, Some((_, offset))) => Some(offset),
        _ => None,
    }
}

fn move_address(func: &mut Function, address: Value, step: i64) -> Option<Value> {
    let offset = offset_of(func, address)?.checked_add(step)?;
    if offset.unsigned_abs() >= CONSTANT_ADDRESS_OFFSET {
        return None;
    }
    if let Some((symbol, _)) = func.as_address(address) {
        return Some(func.address(symbol, offset));
    }
    let (slot, _) = func.as_slot_address(address)?;
    Some(func.slot_address(slot, offset))
}

fn compare_addresses(func: &Function, symbols: &Symbols, op: Op, left: Value, right: Value) -> Option<bool> {
    let is_one_object = func.op(left) == func.op(right) && func.aux(left) == func.aux(right);
    if is_one_object {
        let order = offset_of(func, left)?.cmp(&offset_of(func, right)?);
        return Some(match op {
            Op::Eq => order.is_eq(),
            Op::Ne => order.is_ne(),
            Op::ULt | Op::SLt => order.is_lt(),
            _ => order.is_le(),
        });
    }

    let differs_from_null = |address, other| func.as_bits(other) == Some(0) && is_non_null(func, symbols, address);
    let are_distinct = is_inside_own_object(func, symbols, left) && is_inside_own_object(func, symbols, right)
        || differs_from_null(left, right)
        || differs_from_null(right, left);
    match op {
        Op::Eq if are_distinct => Some(false),
        Op::Ne if are_distinct => Some(true),
        _ => None,
    }
}

fn is_non_null(func: &Function, symbols: &Symbols, address: Value) -> bool {
    let may_be_null = |symbol| symbols[symbol].may_be_null() || func.flags.contains(FunctionFlags::NULL_IS_VALID);
    func.op(address) == Op::SlotAddress || func.as_address(address).is_some_and(|(symbol, _)| !may_be_null(symbol))
}

/// Whether no address in another object can equal this one.
fn is_inside_own_object(func: &Function, symbols: &Symbols, address: Value) -> bool {
    if let Some((slot, offset)) = func.as_slot_address(address) {
        return (offset as u64) < func.slots[slot].size;
    }
    func.as_address(address).is_some_and(|(symbol, offset)| {
        let size = match &symbols[symbol].definition {
            Definition::Data(data) if !symbols[symbol].has(Attributes::MERGEABLE) => data.size,
            Definition::Function => 1,
            _ => 0,
        };
        (offset as u64) < size && symbols.definition_is_final(symbol)
    })
}
