//! The `__atomic` builtins, to which the checker has reduced the `__sync` ones too.

use weft_ir::{self as ir, AtomicOperation, MemoryOrder, Value};

use super::objects;
use super::operations::{self, compare_exchange, new_value, operation_of, sequential, until_stored};
use crate::builtin::Builtin;
use crate::lower::emit::emitter::Emitter;
use crate::lower::value::{Place, Rvalue};
use crate::types::{Type, TypeKind};

/// Which value an update gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Yield {
    Old,
    New,
}

/// `ty` is the result's type.
pub fn builtin(emit: &mut Emitter<'_>, builtin: Builtin, ty: Type, arguments: &[Value]) -> Rvalue {
    match (builtin, arguments) {
        (Builtin::AtomicLoad, &[pointer, order]) => {
            let value = operations::load(emit, emit.source.scalar_type(ty), pointer, order);
            emit.fit(value, ty).into()
        }
        (Builtin::AtomicStore, &[pointer, value, order]) => {
            operations::store(emit, pointer, value, order);
            Rvalue::Void
        }
        (Builtin::AtomicExchange, &[pointer, value, order]) => {
            let old = operations::update(emit, AtomicOperation::Exchange, pointer, value, order);
            emit.fit(old, ty).into()
        }
        (Builtin::AtomicCompareExchange, &[pointer, expected, desired, _is_weak, on_success, on_failure]) => {
            let stored = compare_exchange(emit, pointer, Place::untyped(expected), desired, [on_success, on_failure]);
            emit.truth_as(stored, ty).into()
        }
        (Builtin::AtomicFetchOp(op), _) => update(emit, operation_of(op), Yield::Old, ty, arguments).into(),
        (Builtin::AtomicOpFetch(op), _) => update(emit, operation_of(op), Yield::New, ty, arguments).into(),
        (Builtin::AtomicThreadFence, &[order]) => {
            operations::thread_fence(emit, order);
            Rvalue::Void
        }
        (Builtin::AtomicSignalFence, _) => {
            emit.code.fence(MemoryOrder::Relaxed);
            Rvalue::Void
        }
        _ => unreachable!("{builtin:?} is not atomic, or has other arguments"),
    }
}

fn update(emit: &mut Emitter<'_>, operation: AtomicOperation, wanted: Yield, ty: Type, arguments: &[Value]) -> Value {
    let &[pointer, operand, order] = arguments else { unreachable!("an update has three arguments") };
    if matches!(emit.types.kind(ty), TypeKind::BitInt(_)) {
        return update_bit_precise(emit, operation, wanted, ty, pointer, operand);
    }

    let scalar = emit.source.scalar_type(ty);
    let operand = emit.code.reinterpret(ir::Type::int(scalar.bits()), operand);
    let mut result = operations::update(emit, operation, pointer, operand, order);
    if wanted == Yield::New {
        result = new_value(&mut emit.code, operation, result, operand);
    }
    emit.code.reinterpret(scalar, result)
}

/// One instruction would carry into the padding, and a later exchange that expects the right value would fail.
fn update_bit_precise(
    emit: &mut Emitter<'_>,
    operation: AtomicOperation,
    wanted: Yield,
    ty: Type,
    pointer: Value,
    operand: Value,
) -> Value {
    let expected = objects::copy(emit, Place::untyped(pointer), ty);
    until_stored(emit, |emit| {
        let old = emit.load_scalar(expected, ty);
        let new = new_value(&mut emit.code, operation, old, operand);
        let new = emit.fit(new, ty);

        let order = sequential(&mut emit.code);
        let stored = compare_exchange(emit, pointer, expected, new, [order; 2]);
        (stored, if wanted == Yield::Old { old } else { new })
    })
}
