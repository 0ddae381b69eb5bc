//! What an instruction says of its operands by having run, since it would have been undefined otherwise.

use crate::limits::NULL_PAGE;
use weft_ir::{Function, Op, Promises, Symbols, Test, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guarantee {
    NonZero,
    /// A shift count.
    BelowWidth,
    /// The condition of a check that would have ended the program.
    False,
}

/// Reports each operand of which the instruction guarantees something.
#[inline]
pub fn guarantees(func: &Function, symbols: &Symbols, instruction: Value, mut report: impl FnMut(Value, Guarantee)) {
    let operand = |index| func.operand(instruction, index);
    let is_promised = || func.promises(instruction).contains(Promises::IN_RANGE);
    let mut accesses = |pointer: Value, offset: i32| {
        if let Some(base) = dereferenced(func, pointer, offset) {
            report(base, Guarantee::NonZero);
        }
    };

    match func.op(instruction) {
        // Volatile accesses are how programs fault on purpose, and reach devices at address zero.
        Op::Load | Op::Store if func.access(instruction).volatile => {}
        Op::Load | Op::Store => accesses(operand(0), func.offset(instruction)),
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicUpdate | Op::CompareExchange => accesses(operand(0), 0),
        op @ (Op::MemCopy | Op::MemMove | Op::MemSet) if func.as_i64(operand(2)).is_some_and(|length| length > 0) => {
            accesses(operand(0), 0);
            if op != Op::MemSet {
                accesses(operand(1), 0);
            }
        }
        Op::Call => match func.callee(instruction).map(|callee| symbols[callee].non_null_arguments) {
            None => accesses(operand(0), 0),
            Some(0) => {}
            Some(non_null) => {
                for (argument, bit) in func.operands(instruction).skip(1).zip(0..u32::BITS) {
                    if non_null >> bit & 1 != 0 && func.ty(argument) == Type::PTR {
                        accesses(argument, 0);
                    }
                }
            }
        },
        Op::Check if func.check(instruction).is_fatal() && func.check(instruction).test == Test::Condition => {
            report(operand(1), Guarantee::False);
        }
        // A division that is not used is not made, so a later one must still be checked.
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem if func.checks_undefined_behaviour() => {}
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => report(operand(1), Guarantee::NonZero),
        Op::Shl | Op::LShr | Op::AShr if is_promised() => report(operand(1), Guarantee::BelowWidth),
        Op::Clz | Op::Ctz if is_promised() => report(operand(0), Guarantee::NonZero),
        _ => {}
    }
}

/// The pointer that cannot be null if an access at `pointer + offset` succeeds.
#[inline]
fn dereferenced(func: &Function, pointer: Value, offset: i32) -> Option<Value> {
    let is_near = |offset: i64| (0..NULL_PAGE).contains(&offset);
    if !func.rules_out_null() || !is_near(offset.into()) {
        return None;
    }
    if func.op(pointer) == Op::PtrAdd && func.promises(pointer).contains(Promises::IN_RANGE) {
        let (base, added) = func.operand_pair(pointer);
        if func.as_i64(added).is_some_and(is_near) {
            return Some(base);
        }
    }
    Some(pointer)
}
