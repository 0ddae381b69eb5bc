//! Constant folding: the result of a computation whose operands are numbers, addresses or `undef`.

use weft_ir::evaluate;
use weft_ir::{
    Attributes, Definition, Function, FunctionFlags, Instruction, Op, Outcome, Promises, Symbols, Type, Value,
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
    let (op, first) = (instruction.op, operands[0]);
    if func.op(first) == Op::Undef && op.is_conversion() {
        // An extension has known high bits, so it cannot stay undefined.
        let is_extension = !matches!(op, Op::Trunc | Op::Bitcast | Op::PtrToInt | Op::IntToPtr);
        return Some(if is_extension { func.constant(instruction.ty, 0) } else { func.undef(instruction.ty) });
    } else if func.op(first) == Op::Undef && op == Op::And {
        return Some(func.constant(instruction.ty, 0));
    } else if op == Op::PtrAdd {
        // Code can encode only 32 bits of displacement.
        let moved =
            |offset: i64| offset.checked_add(func.as_i64(operands[1])?).filter(|it| it.unsigned_abs() < 1 << 30);
        if let Some((symbol, offset)) = func.as_address(first) {
            return moved(offset).map(|offset| func.address(symbol, offset));
        }
        let (slot, offset) = func.as_slot_address(first)?;
        return moved(offset).map(|offset| func.slot_address(slot, offset));
    } else if !op.is_int_comparison() {
        return None;
    }
    let second = operands[1];
    let offsets = |value| func.as_address(value).map(|it| it.1).or(func.as_slot_address(value).map(|it| it.1));
    let truth = if func.op(first) == func.op(second) && func.aux(first) == func.aux(second) {
        let (left, right) = (offsets(first)?, offsets(second)?);
        match op {
            Op::Eq | Op::Ne => (left == right) == (op == Op::Eq),
            Op::ULt | Op::SLt => left < right,
            _ => left <= right,
        }
    } else {
        let distinct = is_inside_own_object(func, symbols, first) && is_inside_own_object(func, symbols, second);
        let is_set = |it, other| func.as_bits(other) == Some(0) && is_non_null(func, symbols, it);
        (matches!(op, Op::Eq | Op::Ne) && (distinct || is_set(first, second) || is_set(second, first)))
            .then_some(op == Op::Ne)?
    };
    Some(func.bool(truth))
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
