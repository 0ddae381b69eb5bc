//! Operations that the processor does with an instruction that the IR knows only as an intrinsic.
//!
//! ```text
//! %is_less = flt signals %a, %b
//! %least = blend %is_less, %a, %b      =>      %least = intrinsic _mm_min_ps(%a, %b)
//! ```

use weft_ir::{Builder, Function, Op, Promises, Type, Value};
use weft_target::x86_64::features::{AVX, AVX2};

use super::emit::{XMM_BYTES, cast, shuffle};

/// The intrinsic with this stem, as `min_ps`, for the size of its operands. They have 16 or 32 bytes.
fn call(builder: &mut Builder, stem: &str, operands: &[Value]) -> Value {
    let prefix = if builder.ty(operands[0]).bytes() == XMM_BYTES { "_mm" } else { "_mm256" };
    let intrinsic = builder.target.intrinsics.find(&format!("{prefix}_{stem}")).expect("a row of the table");

    let mut arguments = Vec::new();
    for (&operand, parameter) in operands.iter().zip(intrinsic.parameters()) {
        arguments.push(cast(builder, parameter.ty.ir_type().lane(), operand));
    }
    builder.use_intrinsic(intrinsic, &arguments)
}

fn halves(builder: &mut Builder, vector: Value) -> [Value; 2] {
    let count = builder.ty(vector).lane_count() / 2;
    [0, count].map(|first| builder.subvector(vector, first, count))
}

/// A blend of the two floats that its mask compares. The instruction gives its second operand for a NaN or a tie.
pub(super) fn float_extreme(builder: &mut Builder, blend: Value) -> Option<Value> {
    let [mask, if_set, if_clear] = [0, 1, 2].map(|index| builder.operand(blend, index));
    let is_less = builder.instruction(mask).written_op() == Op::FLt;
    let bytes = builder.ty(blend).bytes();
    let most_bytes = if builder.features.contains(AVX) { 2 * XMM_BYTES } else { XMM_BYTES };
    if !is_less || !builder.promises(mask).contains(Promises::SIGNALS) || bytes < XMM_BYTES {
        return None;
    }
    // In a register of 64 bytes, the blend itself is one instruction.
    if bytes > most_bytes && (builder.target.vectors.register_bytes)(builder.features) > most_bytes {
        return None;
    }

    let extreme = match builder.operand_pair(mask) {
        compared if compared == (if_set, if_clear) => "min",
        compared if compared == (if_clear, if_set) => "max",
        _ => return None,
    };
    let suffix = if builder.ty(blend).lane() == Type::F32 { "ps" } else { "pd" };
    Some(in_pieces(builder, &format!("{extreme}_{suffix}"), most_bytes, [if_set, if_clear]))
}

fn in_pieces(builder: &mut Builder, stem: &str, most_bytes: u32, operands: [Value; 2]) -> Value {
    if builder.ty(operands[0]).bytes() <= most_bytes {
        return call(builder, stem, &operands);
    }
    let [left, right] = operands.map(|operand| halves(builder, operand));
    let [low, high] = [0, 1].map(|half| in_pieces(builder, stem, most_bytes, [left[half], right[half]]));
    builder.concatenate(low, high)
}

/// The operand of an extreme with a constant, and that constant.
fn bounded(func: &Function, value: Value, op: Op) -> Option<(Value, i128)> {
    if func.op(value) != Op::Lanewise || func.instruction(value).written_op() != op {
        return None;
    }
    let bound = func.as_splat_bits(func.operand(value, 1))?;
    Some((func.operand(value, 0), func.ty(value).lane().signed(bound)))
}

/// The vector that is clamped, and its signed bounds.
fn clamped(func: &Function, value: Value) -> Option<(Value, [i128; 2])> {
    if let Some((inner, low)) = bounded(func, value, Op::SMax) {
        let (source, high) = bounded(func, inner, Op::SMin)?;
        return Some((source, [low, high]));
    }

    let unsigned = bounded(func, value, Op::UMin);
    let (inner, high) = bounded(func, value, Op::SMin).or(unsigned)?;
    let (source, low) = bounded(func, inner, Op::SMax).filter(|&(_, low)| low >= 0 || unsigned.is_none())?;
    Some((source, [low, high]))
}

/// A truncation of what has been clamped to the narrower type, which is what packing does.
pub(super) fn saturation(builder: &mut Builder, value: Value) -> Option<Value> {
    let to = builder.ty(value);
    if builder.instruction(value).written_op() != Op::Trunc || to.bytes() < XMM_BYTES {
        return None;
    }

    let (source, bounds) = clamped(builder, builder.operand(value, 0))?;
    let stems: &[&str] = match (builder.ty(source).lane(), to.lane(), bounds) {
        (Type::I32, Type::I16, [-0x8000, 0x7fff]) => &["packs_epi32"],
        (Type::I32, Type::I8, [0, 0xff]) => &["packus_epi16", "packs_epi32"],
        (Type::I16, Type::I8, [0, 0xff]) => &["packus_epi16"],
        (Type::I16, Type::I8, [-0x80, 0x7f]) => &["packs_epi16"],
        _ => return None,
    };
    let packed = pack(builder, source, stems);
    Some(cast(builder, to.lane(), packed))
}

/// Halves the lanes once for each stem, with the last one first. Wider forms would pack each 16 bytes by themselves.
fn pack(builder: &mut Builder, vector: Value, stems: &[&str]) -> Value {
    let Some((stem, earlier_stems)) = stems.split_first() else { return vector };
    let parts = halves(builder, vector);
    if builder.ty(vector).bytes() >> stems.len() > XMM_BYTES {
        let [low, high] = parts.map(|half| pack(builder, half, stems));
        return builder.concatenate(low, high);
    }
    let operands = parts.map(|half| pack(builder, half, earlier_stems));
    call(builder, stem, &operands)
}

pub(super) fn sign_bits(builder: &mut Builder, value: Value) -> Value {
    let mut vector = builder.operand(value, 0);
    let ty = builder.ty(vector);

    // No instruction is for words, but each has its sign in its upper byte.
    if ty.lane() == Type::I16 {
        let bytes = cast(builder, Type::I8, vector);
        vector = shuffle(builder, [bytes; 2], ty.lane_count(), |lane| 2 * lane + 1);
    }

    let ty = builder.ty(vector);
    if ty.bytes() >= XMM_BYTES {
        return sign_bits_of_registers(builder, vector);
    }
    let unused = builder.undef(ty);
    let widened = shuffle(builder, [vector, unused], XMM_BYTES / ty.lane().bytes(), |lane| lane.min(ty.lane_count()));
    let bits = sign_bits_of_registers(builder, widened);
    builder.with_immediate(Op::And, bits, (1 << ty.lane_count()) - 1)
}

fn sign_bits_of_registers(builder: &mut Builder, vector: Value) -> Value {
    let ty = builder.ty(vector);
    let (stem, widening_feature) = match ty.lane() {
        Type::I8 => ("movemask_epi8", AVX2),
        Type::I32 => ("movemask_ps", AVX),
        _ => ("movemask_pd", AVX),
    };
    let most_bytes = if builder.features.contains(widening_feature) { 2 * XMM_BYTES } else { XMM_BYTES };
    if ty.bytes() <= most_bytes {
        let bits = call(builder, stem, &[vector]);
        return builder.convert(Op::ZExt, Type::I64, bits);
    }

    let [low, high] = halves(builder, vector).map(|half| sign_bits_of_registers(builder, half));
    let raised = builder.with_immediate(Op::Shl, high, (ty.lane_count() / 2).into());
    builder.binary(Op::Or, low, raised)
}
