//! The builtins that ask about the processor, and those that are its intrinsics.

use weft_ir::{self as ir, Attributes, Op, Signature, Value};
use weft_target::intrinsics::IntrinsicId;
use weft_target::{CpuCondition, CpuTest};

use super::emitter::Emitter;
use crate::lower::value::{Place, Rvalue};

/// `__builtin_cpu_supports` or `__builtin_cpu_is`, for which `find` knows the names.
pub fn cpu_query(emit: &mut Emitter<'_>, builtin: &str, find: fn(&str) -> Option<CpuTest>, name: Value) -> Value {
    let name = emit.literal(name).and_then(|bytes| str::from_utf8(bytes).ok());
    let Some(test) = name.and_then(find) else {
        emit.error(format!("this argument of '{builtin}' is not supported"));
        return emit.code.int(ir::Type::I32, 0);
    };

    let symbol = emit.module.named(test.variable, Attributes::empty());
    let variable = Place::untyped(emit.code.address(symbol, 0));
    let word = emit.load_bytes(variable.advanced(test.offset), ir::Type::I32);
    match test.condition {
        CpuCondition::HasBit(bit) => {
            let shifted = emit.code.shifted(Op::LShr, word, bit);
            emit.code.with_immediate(Op::And, shifted, 1)
        }
        CpuCondition::Equals(wanted) => {
            let is_same = emit.code.with_immediate(Op::Eq, word, wanted.into());
            emit.code.resize(is_same, ir::Type::I32, false)
        }
    }
}

pub fn intrinsic(emit: &mut Emitter<'_>, id: IntrinsicId, arguments: &[Value]) -> Rvalue {
    let target = emit.source.options.target;
    let intrinsic = target.intrinsics.get(id);
    let ty = intrinsic.result().ir_type();

    let result = match intrinsic.refusal(target.processors, emit.source.options.features) {
        None => emit.code.use_intrinsic(intrinsic, arguments),
        // As in GCC, it is no error in dead code. A call, unlike the operation, cannot be folded or inlined away.
        Some(refusal) => {
            let symbol = emit.module.forbidden(&format!("{}.without_its_features", intrinsic.name()), refusal);
            let callee = emit.code.address(symbol, 0);
            emit.code.call(&Signature::returning(ty), callee, &[])
        }
    };
    if ty == ir::Type::VOID { Rvalue::Void } else { result.into() }
}
