//! Once the object behind a checked pointer is known, the test of its size becomes a check of a condition.
//!
//! ```text
//! %p = call @malloc(i64 40)                              %p = call @malloc(i64 40)
//!                                                  =>    %short = slt 36, (shl %i, 2)
//! check site 8 pointer size 4 (@h, %p, 0, %i, 4)         check site 7 (@h, %short, (ptr_add %p, (shl %i, 2)))
//! ```
//!
//! As in GCC, an access before the start of the object is not reported.

use smallvec::SmallVec;
use weft_ir::{Builder, Check, Function, Op, PointerOperands, Symbols, Test, Type, Value};

use super::fixed_variables::FixedVariables;
use crate::limits::checks::ADDITIONS_SEEN;
use crate::object_size::most_bytes_after;

/// A pointer as the sum of where it comes from and some distances.
struct Derivation {
    origin: Value,
    constant: i64,
    variables: SmallVec<[Value; 4]>,
}

impl Derivation {
    fn of(func: &Function, pointer: Value) -> Derivation {
        let mut sum = Derivation { origin: pointer, constant: 0, variables: SmallVec::new() };
        for _ in 0..ADDITIONS_SEEN {
            match func.op(sum.origin) {
                Op::PtrAdd => sum.add(func, func.operand(sum.origin, 1)),
                Op::Subobject => {}
                _ => break,
            }
            sum.origin = func.operand(sum.origin, 0);
        }
        sum
    }

    fn add(&mut self, func: &Function, bytes: Value) {
        match func.as_i64(bytes) {
            Some(bytes) => self.constant = self.constant.wrapping_add(bytes),
            None => self.variables.push(bytes),
        }
    }
}

/// Whether it is worth asking for the object's size. A pointer that a loop moves has none.
fn may_name_object(func: &Function, origin: Value) -> bool {
    let is_object =
        |value| matches!(func.op(value), Op::SlotAddress | Op::Address | Op::ThreadAddress | Op::Alloca | Op::Call);
    match (func.op(origin), func.block_of(origin)) {
        (Op::Select, _) => true,
        (Op::Param, Some(join)) => match *func.incoming(join) {
            [one, other] => is_object(func.argument_for(one, origin)) && is_object(func.argument_for(other, origin)),
            _ => false,
        },
        _ => is_object(origin),
    }
}

/// Adds the check that `size` bytes are left in the object, if it can fail. Returns whether the object is known.
pub fn settle(func: &mut Function, symbols: &Symbols, variables: &FixedVariables, check: Value, size: u8) -> bool {
    let operands = func.pointer_operands(check);
    let mut sum = Derivation::of(func, operands.pointer);
    // A distance that varies may have changed since the variable was set.
    if let Some(stored) = variables.value_read_by(func, sum.origin).map(|pointer| Derivation::of(func, pointer))
        && stored.variables.is_empty()
    {
        sum.origin = stored.origin;
        sum.constant = sum.constant.wrapping_add(stored.constant);
    }
    if !may_name_object(func, sum.origin) {
        return false;
    }
    // A constant address may already lie beyond its object, so its offset counts as a distance too.
    if let Some((slot, offset)) = func.as_slot_address(sum.origin) {
        sum.origin = func.slot_address(slot, 0);
        sum.constant = sum.constant.wrapping_add(offset);
    } else if let Some((symbol, offset)) = func.as_address(sum.origin) {
        sum.origin = func.address(symbol, 0);
        sum.constant = sum.constant.wrapping_add(offset);
    }
    let Some(Ok(room)) = most_bytes_after(func, symbols, sum.origin).map(i64::try_from) else { return false };

    let mut builder = Builder::before(func, check);
    let step = step_in_bytes(&mut builder, operands);
    if let Some(bytes) = step {
        sum.add(&builder, bytes);
    }
    let last_start = (room - i64::from(size) - operands.offset).wrapping_sub(sum.constant);
    let is_short = match sum.variables.into_iter().reduce(|left, right| builder.binary(Op::Add, left, right)) {
        None if last_start >= 0 => return true,
        None => builder.bool(true),
        Some(distance) => {
            let last_start = builder.int(Type::I64, last_start);
            builder.binary(Op::SLt, last_start, distance)
        }
    };

    let element = step.map_or(operands.pointer, |bytes| builder.binary(Op::PtrAdd, operands.pointer, bytes));
    let address = builder.with_immediate(Op::PtrAdd, element, operands.offset);
    let original = builder.check(check);
    let site = original.site.saturating_sub(1);
    let instruction = Check { test: Test::Condition, site, line: original.line.min(site), ..original }.instruction();
    let handler = builder.operand(check, 0);
    builder.emit(instruction, &[handler, is_short, address]);
    true
}

fn step_in_bytes(builder: &mut Builder<'_>, operands: PointerOperands) -> Option<Value> {
    let step = operands.step?;
    Some(match builder.as_i64(step.index) {
        Some(index) => builder.int(Type::I64, index.wrapping_mul(step.scale)),
        None if step.scale == 1 => step.index,
        None => builder.with_immediate(Op::Shl, step.index, step.scale.ilog2().into()),
    })
}
