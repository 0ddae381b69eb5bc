//! Keeps functions out of the vector registers. The back end checks that no pass and no expansion brings one in.

use weft_ir::{CodeFlags, Function, Module, Op, Value};

pub(super) fn ban_registers(module: &mut Module) {
    for func in &mut module.functions {
        if has_only_integers(func) {
            func.code_options.flags |=
                CodeFlags::NO_VECTOR_CODE | CodeFlags::NO_VECTOR_REGISTERS | CodeFlags::NO_FLOAT_STACK;
        }
    }
}

fn has_only_integers(func: &Function) -> bool {
    let mut values = (0..func.value_count() as u32).map(Value::from_u32);
    values.all(|value| {
        let ty = func.ty(value);
        !ty.is_float() && !ty.is_vector() && !matches!(func.op(value), Op::Intrinsic | Op::EffectIntrinsic)
    })
}
