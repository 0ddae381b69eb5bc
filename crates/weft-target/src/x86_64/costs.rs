//! The costs on a current x86-64 core, rounded.

use super::features::POPCNT;
use crate::costs::{Choice, Costs, Operation, RegisterClass, RegisterCounts, SwitchCosts};
use crate::features::Features;
use weft_ops::{Op, Type};

pub const COSTS: Costs = Costs {
    size,
    latency,
    select,
    predicted_branch: 1.0,
    misprediction: 12.0,
    cache_miss_factor: 16,
    cached_object_bytes: 1 << 20,
    page_bytes: 4096,
    reload: 2,
    register_class,
    loop_registers: |_| RegisterCounts { general: 12, vector: 12 },
    // A call preserves six general registers, and no `xmm` register.
    loop_registers_across_calls: RegisterCounts { general: 6, vector: 0 },
    index_scales: &[1, 2, 4, 8],
    extends_for_free,
    store_forwarding_window: 128,
    largest_inline_copy: 256,
    // A load and a store for each sixteen bytes.
    bytes_per_copy_instruction: 8,
    instructions_by_lane: 4,
    switch: SwitchCosts {
        bit_test_width: 64,
        fewest_tests_for_bits: &[3, 5],
        fewest_tests_for_table: 6,
        table_entries_per_test: 6,
    },
};

/// Whether the operation usually vanishes into the name of a register or into an address mode.
fn is_free(operation: Operation) -> bool {
    match operation.op {
        Op::Trunc | Op::PtrToInt | Op::IntToPtr | Op::Project | Op::EndLifetime | Op::Jump | Op::Unreachable => true,
        Op::Try | Op::EndTry | Op::BeginLifetime => true,
        Op::PtrAdd => operation.by_constant,
        _ => false,
    }
}

fn size(features: Features, operation: Operation) -> u32 {
    match operation.op {
        _ if is_free(operation) => 0,
        Op::Switch | Op::MemCopy | Op::MemMove | Op::MemSet => 4,
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => 3,
        Op::Popcount if !features.contains(POPCNT) => 12,
        Op::Select | Op::Return => 2,
        _ => 1,
    }
}

fn latency(features: Features, operation: Operation) -> u32 {
    let cycles = match operation.op {
        _ if is_free(operation) => 0,
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem if operation.by_constant => 5,
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => 24,
        Op::FDiv | Op::FSqrt => 14,
        Op::Call | Op::MemCopy | Op::MemMove | Op::MemSet => 10,
        Op::Popcount if features.contains(POPCNT) => 3,
        Op::Switch | Op::Popcount => 8,
        Op::Mul if operation.by_constant => 2,
        Op::Mul | Op::SMulHigh | Op::UMulHigh | Op::Clz | Op::Ctz | Op::FAdd | Op::FSub | Op::FMul => 3,
        Op::Intrinsic => 3,
        Op::FConvert | Op::SIntToFloat | Op::UIntToFloat | Op::FloatToSInt | Op::FloatToUInt => 4,
        Op::Load | Op::Select | Op::SMin | Op::SMax | Op::UMin | Op::UMax | Op::Abs | Op::ThreadAddress => 2,
        _ => 1,
    };

    // These types take a pair of registers, the x87 or a call.
    if matches!(operation.ty, Type::I128 | Type::F80 | Type::F128) { 4 * cycles } else { cycles }
}

fn select(_: Features, ty: Type, choice: Choice) -> Option<f32> {
    if matches!(ty, Type::F32 | Type::F64) {
        // There is no conditional move of floats. `minsd` and `maxsd` select, but they signal on a NaN.
        return match choice {
            Choice::Compared { by: Op::FLt, signals: true } => Some(0.5),
            _ => None,
        };
    }
    if !ty.is_int_or_ptr() || ty == Type::I128 {
        return None;
    }

    match choice {
        Choice::Compared { .. } | Choice::Truth => Some(1.0),
        // `cmov` takes no immediate, so each constant is first put in a register.
        Choice::Other { constants } => Some(1.25 + 0.5 * constants as f32),
    }
}

fn register_class(ty: Type) -> Option<RegisterClass> {
    match ty {
        // The x87's stack holds nothing from one statement to the next.
        Type::F80 => None,
        _ if ty.is_int_or_ptr() => Some(RegisterClass::General),
        _ => Some(RegisterClass::Vector),
    }
}

/// Writing a 32-bit register clears the upper half.
fn extends_for_free(extension: Op, from: Type) -> bool {
    extension == Op::ZExt && from == Type::I32
}
