//! The walk that replaces each operation on vectors that the processor lacks.
//!
//! It goes backward. An operation thus sees its operands as they were written, and can tell a mask or a splat. And what
//! an expansion inserts is met next, so that it may use operations that are themselves lacking: `umin` becomes `ult`
//! and `blend`, and `ult` becomes `xor` and `slt`.

use weft_ir::{Builder, Function, Op, Promises, Type, Value, reverse_postorder};
use weft_target::VectorSupport;
use weft_target::x86_64::features::AVX;

use super::emit::{self, as_integers, binary, cast, is_native, register_bytes, with_bits};
use super::fill::Fills;
use super::lanes::{self, Scratch};
use super::{compare, convert, idioms, integer, permute, shift};

pub(super) fn expand(func: &mut Function) {
    let mut scratch = Scratch::default();
    let mut fills = Fills::default();
    for block in reverse_postorder(func).into_iter().rev() {
        let mut after = func.end_of(block);
        while let Some(value) = func.previous(after) {
            let builder = &mut Builder::before(func, value);
            if builder.op(value) == Op::MaskedStore && !is_native(builder, Op::MaskedStore, stored_type(builder, value))
            {
                lanes::masked_store(builder, value, &mut scratch);
                func.remove(value);
            } else if let Some(expansion) = expansion(builder, value, &mut scratch, &mut fills) {
                func.replace(value, expansion);
            } else {
                after = value;
            }
        }
    }
    fills.remove_needless(func);
}

fn stored_type(func: &Function, store: Value) -> Type {
    func.ty(func.operand(store, 1))
}

/// What replaces the instruction, if it cannot stay.
fn expansion(builder: &mut Builder, value: Value, scratch: &mut Scratch, fills: &mut Fills) -> Option<Value> {
    let ty = builder.ty(value);
    match builder.op(value) {
        Op::LanewiseUnary if let Some(packed) = idioms::saturation(builder, value) => Some(packed),
        Op::LanewiseUnary | Op::Lanewise | Op::LanewiseDivision => lanewise(builder, value, fills),
        Op::Blend => idioms::float_extreme(builder, value).or_else(|| compare::blend(builder, value)),
        Op::SignBits => Some(idioms::sign_bits(builder, value)),
        Op::Reduce => Some(reduce(builder, value)),
        Op::Permute => permute::expand(builder, value, scratch),
        Op::MaskedLoad if !is_native(builder, Op::MaskedLoad, ty) => Some(lanes::masked_load(builder, value, scratch)),
        Op::Select if ty.is_vector() && ty.bytes() > register_bytes(builder) => Some(select_by_mask(builder, value)),
        Op::Load if is_moved_as_integer(ty) => {
            let pointer = builder.operand(value, 0);
            let mut load = builder.instruction(value);
            load.ty = Type::int(ty.bits());
            let number = builder.emit(load, &[pointer]);
            Some(builder.reinterpret(ty, number))
        }
        Op::Store => {
            store_small_vector_as_integer(builder, value);
            None
        }
        _ => None,
    }
}

/// No instruction moves fewer than four bytes between memory and a vector register.
fn is_moved_as_integer(ty: Type) -> bool {
    ty.is_vector() && ty.bytes() < 4
}

fn store_small_vector_as_integer(builder: &mut Builder, store: Value) {
    let stored = builder.operand(store, 1);
    let ty = builder.ty(stored);
    let number = match builder.as_vector_bytes(stored) {
        Some(bytes) if bytes.len() <= 8 => {
            let bytes = bytes.to_vec();
            builder.constant_from_bytes(Type::int(ty.bits()), &bytes)
        }
        _ if is_moved_as_integer(ty) => builder.reinterpret(Type::int(ty.bits()), stored),
        _ => return,
    };
    builder.set_operand(store, 1, number);
}

fn lanewise(builder: &mut Builder, value: Value, fills: &mut Fills) -> Option<Value> {
    let instruction = builder.instruction(value);
    let op = instruction.written_op();
    let from = builder.ty(builder.operand(value, 0));
    let support = emit::support(builder, op, from, instruction.ty);

    let is_plain = support == VectorSupport::Native && !instruction.may_raise();
    if support == VectorSupport::ByLanes || from.lane_count() == 1 && !is_plain {
        return Some(lanes::scalarize(builder, value));
    }
    if matches!(op, Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR) {
        return shift::expand(builder, value);
    }
    let is_quiet_ordering = matches!(op, Op::FLt | Op::FLe) && !instruction.promises().contains(Promises::SIGNALS);
    if is_quiet_ordering && builder.observes_float_exceptions() && !builder.features.contains(AVX) {
        return Some(compare::order_quietly(builder, value));
    }

    match op {
        _ if is_plain => None,
        _ if support == VectorSupport::Native => fills.fill_register(builder, value),
        Op::FNeg | Op::FAbs | Op::FCopySign => Some(change_sign(builder, value)),
        Op::SMin | Op::SMax | Op::UMin | Op::UMax | Op::Abs => Some(compare::extreme(builder, value)),
        _ if op.is_int_comparison() => Some(compare::integers(builder, value)),
        _ if op.is_conversion() => Some(convert::expand(builder, value)),
        _ => integer::expand(builder, value),
    }
}

fn change_sign(builder: &mut Builder, value: Value) -> Value {
    let lane = builder.ty(value).lane();
    let operand = builder.operand(value, 0);
    let bits = as_integers(builder, operand);
    let changed = match builder.instruction(value).written_op() {
        Op::FNeg => with_bits(builder, Op::Xor, bits, lane.sign_bit()),
        Op::FAbs => with_bits(builder, Op::And, bits, !lane.sign_bit()),
        _ => {
            let signed = builder.operand(value, 1);
            let signed = as_integers(builder, signed);
            let sign = with_bits(builder, Op::And, signed, lane.sign_bit());
            let magnitude = with_bits(builder, Op::And, bits, !lane.sign_bit());
            binary(builder, Op::Or, magnitude, sign)
        }
    };
    cast(builder, lane, changed)
}

fn reduce(builder: &mut Builder, value: Value) -> Value {
    let op = builder.instruction(value).reduced_op();
    let mut vector = builder.operand(value, 0);
    while builder.ty(vector).lane_count() > 1 {
        let half = builder.ty(vector).lane_count() / 2;
        let upper = builder.subvector(vector, half, half);
        let lower = builder.subvector(vector, 0, half);
        vector = builder.binary(op, lower, upper);
    }
    builder.extract(vector, 0)
}

/// A choice between vectors of one register becomes a branch. One mask serves all the parts of a wider one.
fn select_by_mask(builder: &mut Builder, select: Value) -> Value {
    let [condition, if_true, if_false] = [0, 1, 2].map(|index| builder.operand(select, index));
    let mask_type = builder.ty(select).with_integer_lanes();
    let lane = builder.convert(Op::SExt, mask_type.lane(), condition);
    let mask = builder.splat(mask_type, lane);
    builder.blend(mask, if_true, if_false)
}
