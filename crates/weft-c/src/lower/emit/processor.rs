//! The builtins that ask about the processor, and those that are its intrinsics.

use weft_ir::{self as ir, Access, Attributes, Op, Signature, Value};
use weft_target::intrinsics::{IntrinsicId, Visibility};
use weft_target::{CpuCondition, CpuTest};

use super::emitter::Emitter;
use crate::lower::code::Code;
use crate::lower::linking::ModuleBuilder;
use crate::lower::value::Rvalue;
use crate::unit::GlobalFlags;

/// `__builtin_cpu_supports` or `__builtin_cpu_is`, for which `find` knows the names.
pub fn cpu_query(emit: &mut Emitter<'_>, builtin: &str, find: fn(&str) -> Option<CpuTest>, name: Value) -> Value {
    let name = emit.literal(name).and_then(|bytes| str::from_utf8(bytes).ok());
    let Some(test) = name.and_then(find) else {
        emit.error(format!("this argument of '{builtin}' is not supported"));
        return emit.code.int(ir::Type::I32, 0);
    };

    test_processor(&mut emit.code, emit.module, test)
}

/// 1 if the processor that runs the program passes the test, and else 0.
pub fn test_processor(code: &mut Code<'_>, module: &mut ModuleBuilder, test: CpuTest) -> Value {
    let symbol = module.named(test.variable, Attributes::empty());
    let address = code.address(symbol, test.offset as i64);
    let word = code.load(ir::Type::I32, address, 0, Access::PLAIN);
    match test.condition {
        CpuCondition::HasBit(bit) => {
            let shifted = code.shifted(Op::LShr, word, bit);
            code.with_immediate(Op::And, shifted, 1)
        }
        CpuCondition::Equals(wanted) => {
            let is_same = code.with_immediate(Op::Eq, word, wanted.into());
            code.resize(is_same, ir::Type::I32, false)
        }
    }
}

pub fn intrinsic(emit: &mut Emitter<'_>, id: IntrinsicId, arguments: &[Value]) -> Rvalue {
    let target = emit.source.options.target;
    let intrinsic = target.intrinsics.get(id).under(emit.source.options.features);
    let ty = intrinsic.result().ir_type();

    // As in GCC, a built-in function needs its features only where its `always_inline` caller ends up.
    let caller = &emit.source.unit.globals[emit.source.routine.function];
    let is_checked_later =
        intrinsic.visibility() == Visibility::Everywhere && caller.flags.contains(GlobalFlags::ALWAYS_INLINE);
    let refusal =
        if is_checked_later { None } else { intrinsic.refusal(target.processors, emit.source.options.features) };

    let result = match refusal {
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
