//! The IR's masks in AVX-512's mask registers, with one bit for each lane.
//!
//! ```text
//! %less = ult %a, %b                     vpcmpltud %b, %a, %k
//! %least = blend %less, %x, %y           vpblendmd %x, %y, %least {%k}
//! ```
//!
//! What chooses by a mask asks for it here. A comparison, or logic on comparisons, is then computed in such a register,
//! and becomes a vector only if something else needs one.

use rustc_hash::FxHashMap;
use weft_ir::{Function, Op, Type, Value};
use weft_mach::{Class, Operand, Reg};
use weft_target::x86_64::Repertoire;

use super::operand;
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::{exact_width, float_predicate, sized};
use crate::table::Width::{self, W16};
use crate::table::{Masking, Op as X};

/// How many operations deep the logic on comparisons may be.
const LOGIC_DEPTH: u32 = 3;

#[derive(Default)]
pub struct MaskRegisters {
    by_mask: FxHashMap<Value, Reg>,
}

impl MaskRegisters {
    /// Asks for the top bits of a vector's lanes.
    pub fn request(&mut self, cx: &mut Context<'_>, mask: Value) -> Reg {
        if !is_born_in_mask_register(cx.func, mask) {
            return top_bits(cx, mask);
        }
        let mask = without_resizing(cx.func, mask);
        cx.request(mask);
        *self.by_mask.entry(mask).or_insert_with(|| new_register(cx, cx.func.ty(mask)))
    }

    /// Selects a lanewise operation if it is to be done in a mask register, and says whether it was.
    pub fn try_select(&mut self, cx: &mut Context<'_>, value: Value) -> bool {
        let ty = cx.func.ty(value);
        let mask = match self.by_mask.get(&value) {
            Some(&requested) => requested,
            None if needs_mask_register(cx.func, value) => new_register(cx, ty),
            None => return false,
        };

        if cx.func.instruction(value).written_op().is_test() {
            compare(cx, value, mask);
        } else {
            self.combine(cx, value, mask);
        }
        if cx.assigned(value).is_some() {
            spread(cx, value, mask);
        }
        true
    }

    fn combine(&mut self, cx: &mut Context<'_>, value: Value, result: Reg) {
        let width = mask_width(cx.func.ty(value));
        let (left, right) = cx.func.operand_pair(value);
        let left = self.request(cx, left).into();
        let op = match cx.func.instruction(value).written_op() {
            _ if is_complement(cx.func, value) => return cx.code.emit_to(X::Knot.of(width), result, &[left]),
            Op::And => X::Kand,
            Op::Or => X::Kor,
            _ => X::Kxor,
        };
        let right = self.request(cx, right).into();
        cx.code.emit_to(op.of(width), result, &[left, right]);
    }
}

pub fn has_mask_registers(func: &Function, ty: Type) -> bool {
    Repertoire { features: func.features, bytes: ty.bytes() }.has_avx512(ty.lane())
}

pub fn is_born_in_mask_register(func: &Function, mask: Value) -> bool {
    is_born_within(func, mask, LOGIC_DEPTH)
}

fn is_born_within(func: &Function, mask: Value, depth: u32) -> bool {
    let mask = without_resizing(func, mask);
    let is_operand_born = |index| depth > 0 && is_born_within(func, func.operand(mask, index), depth - 1);
    match func.lane_op(mask) {
        _ if !has_mask_registers(func, func.ty(mask)) => false,
        Some(Op::And | Op::Or | Op::Xor) => is_operand_born(0) && (is_complement(func, mask) || is_operand_born(1)),
        Some(op) => op.is_test(),
        None => false,
    }
}

/// A mask has the same bits after its lanes have been made wider or narrower.
fn without_resizing(func: &Function, mask: Value) -> Value {
    if matches!(func.lane_op(mask), Some(Op::SExt | Op::Trunc)) { func.operand(mask, 0) } else { mask }
}

fn is_complement(func: &Function, value: Value) -> bool {
    func.lane_op(value) == Some(Op::Xor)
        && func.as_splat_bits(func.operand(value, 1)) == Some(func.ty(value).lane().mask())
}

/// The comparisons that give a vector take at most 32 bytes, and only some predicates.
fn needs_mask_register(func: &Function, value: Value) -> bool {
    let is_rare = matches!(func.lane_op(value), Some(Op::Ne | Op::SLe | Op::ULt | Op::ULe));
    is_rare || func.ty(value).bytes() == 64 && is_born_in_mask_register(func, value)
}

/// AVX512F has no operation on fewer bits than sixteen.
fn mask_width(ty: Type) -> Width {
    Width::from_bytes(ty.lane_count().div_ceil(8)).max(W16)
}

fn new_register(cx: &mut Context<'_>, ty: Type) -> Reg {
    cx.code.new_virtual(Class::Mask, mask_width(ty).bytes().max(4))
}

fn compare(cx: &mut Context<'_>, value: Value, result: Reg) {
    let instruction = cx.func.instruction(value);
    let (op, predicate) = match instruction.written_op() {
        Op::Eq => (X::Vpcmp, 0),
        Op::SLt => (X::Vpcmp, 1),
        Op::SLe => (X::Vpcmp, 2),
        Op::Ne => (X::Vpcmp, 4),
        Op::ULt => (X::Vpcmpu, 1),
        Op::ULe => (X::Vpcmpu, 2),
        _ => (X::Vcmpp, float_predicate(instruction, cx.func.features)),
    };

    let (left, right) = cx.func.operand_pair(value);
    let form = sized(op.of(exact_width(instruction.ty.lane())), instruction.ty.bytes());
    let left = cx.reg(left).into();
    let (form, right) = operand::or_broadcast(cx, right, form, 2);
    cx.code.emit_to(form, result, &[left, right, Operand::Imm(predicate)]);
}

fn top_bits(cx: &mut Context<'_>, vector: Value) -> Reg {
    let ty = cx.func.ty(vector);
    let width = exact_width(ty.lane());
    let result = new_register(cx, ty);
    let source = cx.reg(vector).into();

    let direct = sized(X::Vpmov2m.of(width), ty.bytes());
    if direct.under(cx.func.features).exists(cx.func.features) {
        cx.code.emit_to(direct, result, &[source]);
    } else {
        let zero = cx.code.vector_constant(&vec![0; ty.bytes().max(4) as usize]).into();
        cx.code.emit_to(sized(X::Vpcmpgt.of(width), ty.bytes()), result, &[zero, source]);
    }
    result
}

/// Defines the vector that has all ones in the lanes whose bits are set.
fn spread(cx: &mut Context<'_>, value: Value, mask: Reg) {
    let ty = cx.func.ty(value);
    let width = exact_width(ty.lane());
    let direct = sized(X::Vpmovm2.of(width), ty.bytes());
    if direct.under(cx.func.features).exists(cx.func.features) {
        return cx.define(value, direct, &[mask.into()]);
    }

    let ones = cx.code.vector_constant(&vec![0xff; ty.bytes().max(16) as usize]);
    let form = sized(X::Vmovdqu.of(width), ty.bytes()).under(cx.func.features).masked(Masking::Zero);
    cx.define(value, form, &[ones.into(), mask.into()]);
}
