//! The range of a constant, which needs no engine.

use crate::domain::Range;
use weft_ir::{Function, FunctionFlags, Op, Symbols, Type, Value};

/// None if the value is no constant.
#[inline]
pub fn of_constant(func: &Function, symbols: &Symbols, value: Value) -> Option<Range> {
    let ty = func.ty(value);
    let is_never_null = match func.op(value) {
        Op::Const => return Some(Range::constant(ty, func.as_bits(value)?)),
        Op::SlotAddress => true,
        Op::Address => {
            let (symbol, _) = func.as_address(value)?;
            !symbols[symbol].may_be_null() && !func.flags.contains(FunctionFlags::NULL_IS_VALID)
        }
        op if op.is_constant() => false,
        _ => return None,
    };
    Some(if is_never_null { Range::non_zero(Type::PTR) } else { Range::full(ty) })
}
