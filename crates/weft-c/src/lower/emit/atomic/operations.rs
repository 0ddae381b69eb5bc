//! The atomic operations on one integer or pointer. An order is a value, since the program may compute it.

use weft_ir::{self as ir, AtomicOperation, Instruction, MemoryOrder, Op, Value};

use super::watched::{self, is_watched, is_watched_at};
use crate::builtin::AtomicOp;
use crate::lower::code::Code;
use crate::lower::emit::call::call_named;
use crate::lower::emit::emitter::Emitter;
use crate::lower::scalar::compare::is_true;
use crate::lower::value::{Place, Rvalue};
use crate::types::{IntKind, Type};

/// C's number for the strongest order, which serves for any other.
const SEQUENTIAL: i64 = 5;

const WIDE: Type = Type::int(IntKind::UInt128);

pub fn memory_order(code: &Code<'_>, order: Value) -> MemoryOrder {
    match code.as_i64(order) {
        Some(0) => MemoryOrder::Relaxed,
        Some(1 | 2) => MemoryOrder::Acquire,
        Some(3) => MemoryOrder::Release,
        Some(4) => MemoryOrder::AcquireRelease,
        _ => MemoryOrder::Sequential,
    }
}

pub fn sequential(code: &mut Code<'_>) -> Value {
    code.int(ir::Type::I32, SEQUENTIAL)
}

pub fn operation_of(op: AtomicOp) -> AtomicOperation {
    match op {
        AtomicOp::Add => AtomicOperation::Add,
        AtomicOp::Sub => AtomicOperation::Sub,
        AtomicOp::And => AtomicOperation::And,
        AtomicOp::Or => AtomicOperation::Or,
        AtomicOp::Xor => AtomicOperation::Xor,
        AtomicOp::Nand => AtomicOperation::Nand,
    }
}

/// What an update stores, in plain arithmetic.
pub fn new_value(code: &mut Code<'_>, operation: AtomicOperation, old: Value, operand: Value) -> Value {
    match operation {
        AtomicOperation::Exchange => operand,
        AtomicOperation::Add => code.binary(Op::Add, old, operand),
        AtomicOperation::Sub => code.binary(Op::Sub, old, operand),
        AtomicOperation::And => code.binary(Op::And, old, operand),
        AtomicOperation::Or => code.binary(Op::Or, old, operand),
        AtomicOperation::Xor => code.binary(Op::Xor, old, operand),
        AtomicOperation::Nand => {
            let both = code.binary(Op::And, old, operand);
            code.not(both)
        }
    }
}

pub fn load(emit: &mut Emitter<'_>, ty: ir::Type, pointer: Value, order: Value) -> Value {
    let pointer = emit.renewed(pointer);
    if is_watched_at(emit, pointer) {
        return watched::call(emit, "load", ty, Some(ty), &[pointer, order]).scalar();
    }
    if ty == ir::Type::I128 {
        return in_libatomic(emit, "load", pointer, None, order);
    }
    let load = Instruction::new(Op::AtomicLoad, ty).with_order(memory_order(&emit.code, order));
    emit.code.emit(load, &[pointer])
}

pub fn store(emit: &mut Emitter<'_>, pointer: Value, value: Value, order: Value) {
    let pointer = emit.renewed(pointer);
    if is_watched_at(emit, pointer) {
        watched::call(emit, "store", emit.code.ty(value), None, &[pointer, value, order]);
    } else if emit.code.ty(value) != ir::Type::I128 {
        let store = Instruction::new(Op::AtomicStore, ir::Type::VOID).with_order(memory_order(&emit.code, order));
        emit.code.emit(store, &[pointer, value]);
    } else if emit.source.options.has_wide_atomics() {
        update_wide(emit, AtomicOperation::Exchange, pointer, value);
    } else {
        in_libatomic(emit, "store", pointer, Some(value), order);
    }
}

/// Gives the old value.
pub fn update(
    emit: &mut Emitter<'_>,
    operation: AtomicOperation,
    pointer: Value,
    operand: Value,
    order: Value,
) -> Value {
    let ty = emit.code.ty(operand);
    let pointer = emit.renewed(pointer);
    if is_watched_at(emit, pointer) {
        watched::call(emit, &function_name(operation), ty, Some(ty), &[pointer, operand, order]).scalar()
    } else if ty != ir::Type::I128 {
        let update = Instruction::new(Op::AtomicUpdate, ty).with_order(memory_order(&emit.code, order));
        emit.code.emit(update.with_atomic_operation(operation), &[pointer, operand])
    } else if emit.source.options.has_wide_atomics() {
        update_wide(emit, operation, pointer, operand)
    } else {
        in_libatomic(emit, &function_name(operation), pointer, Some(operand), order)
    }
}

/// What the libraries call an update.
fn function_name(operation: AtomicOperation) -> String {
    let prefix = if operation == AtomicOperation::Exchange { "" } else { "fetch_" };
    format!("{prefix}{}", operation.name())
}

pub fn thread_fence(emit: &mut Emitter<'_>, order: Value) {
    if is_watched(emit) {
        emit.call_helper("__tsan_atomic_thread_fence", ir::Type::VOID, &[order]);
    } else {
        let order = memory_order(&emit.code, order);
        emit.code.fence(order);
    }
}

/// Calls the function for 16 bytes.
fn in_libatomic(emit: &mut Emitter<'_>, name: &str, pointer: Value, operand: Option<Value>, order: Value) -> Value {
    let mut arguments = vec![(pointer.into(), Type::VOID_POINTER)];
    arguments.extend(operand.map(|operand| (operand.into(), WIDE)));
    arguments.push((order.into(), Type::INT));
    call_named(emit, &format!("__atomic_{name}_16"), WIDE, &arguments).scalar()
}

/// Gives the old contents. The first guess at them may be torn, which only costs an attempt.
fn update_wide(emit: &mut Emitter<'_>, operation: AtomicOperation, pointer: Value, operand: Value) -> Value {
    let guess =
        emit.load_bytes(Place { volatile: emit.is_in_segment(pointer), ..Place::untyped(pointer) }, ir::Type::I128);
    let expected = emit.temporary(WIDE);
    emit.store_bytes(expected, guess);

    until_stored(emit, |emit| {
        let old = emit.load_bytes(expected, ir::Type::I128);
        let new = new_value(&mut emit.code, operation, old, operand);
        let order = sequential(&mut emit.code);
        (compare_exchange(emit, pointer, expected, new, [order; 2]), old)
    })
}

/// A compare-and-swap loop. `attempt` gives whether it has stored, and what the loop is then to give.
pub fn until_stored<'a, T>(emit: &mut Emitter<'a>, attempt: impl FnOnce(&mut Emitter<'a>) -> (Value, T)) -> T {
    let retry = emit.code.add_block();
    let end = emit.code.add_block();

    emit.code.open(retry);
    let (stored, result) = attempt(emit);
    emit.code.branch(stored, end.into(), retry.into(), None);

    emit.code.enter(end);
    result
}

/// Gives whether it stored `desired`; if not, `expected` receives what was found.
pub fn compare_exchange(
    emit: &mut Emitter<'_>,
    pointer: Value,
    expected: Place,
    desired: Value,
    [on_success, on_failure]: [Value; 2],
) -> Value {
    let ty = emit.code.ty(desired);
    let pointer = emit.renewed(pointer);
    if is_watched_at(emit, pointer) {
        let operands = [pointer, emit.address(expected), desired, on_success, on_failure];
        let stored = watched::call(emit, "compare_exchange_strong", ty, Some(ir::Type::I32), &operands);
        return is_true(&mut emit.code, stored);
    }
    if ty == ir::Type::I128 && !emit.source.options.has_wide_atomics() {
        let arguments = [
            (Rvalue::Scalar(pointer), Type::VOID_POINTER),
            (emit.address(expected).into(), Type::VOID_POINTER),
            (desired.into(), WIDE),
            (on_success.into(), Type::INT),
            (on_failure.into(), Type::INT),
        ];
        let stored = call_named(emit, "__atomic_compare_exchange_16", Type::BOOL, &arguments);
        return is_true(&mut emit.code, stored);
    }

    let on_success = memory_order(&emit.code, on_success);
    let on_failure = memory_order(&emit.code, on_failure);
    let one_serves_both = on_failure == MemoryOrder::Relaxed || on_failure == on_success;
    let order = if one_serves_both { on_success } else { MemoryOrder::Sequential };

    let wanted = emit.load_bytes(expected, ty);
    let exchange = Instruction::new(Op::CompareExchange, ty).with_order(order);
    let found = emit.code.emit(exchange, &[pointer, wanted, desired]);
    let stored = emit.code.binary(Op::Eq, found, wanted);

    // After a success another thread may already own `expected`, so it is written only on failure.
    let end = emit.code.add_block();
    emit.code.exit_if(stored, end.into(), None);
    emit.store_bytes(expected, found);
    emit.code.enter(end);
    stored
}
