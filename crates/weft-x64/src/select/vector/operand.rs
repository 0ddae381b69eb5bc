//! Whether an instruction may read a vector straight from memory.
//!
//! Most instructions of SSE fault unless an operand of 16 bytes is aligned, so a load is folded into them only where
//! that is certain. Those of AVX take any address, and some of AVX-512 a scalar to broadcast. A constant needs no choice here: the allocator reads it from the pool where that pays.

use weft_ir::{CodeFlags, Definition, Op, Value};
use weft_mach::Operand;
use weft_target::x86_64::features::{AVX, AVX512F};

use crate::legalize::XMM_BYTES;
use crate::select::parts::context::Context;
use crate::select::parts::upper_bits::is_low_part_of_vector;
use crate::table::{Accepts, Form, Modifier};

/// How many casts and moves between a load and its use are looked through.
const STEPS_SKIPPED: usize = 6;

/// The operand for this position of the instruction: the address that the value is loaded from, or its register.
pub fn for_field(cx: &mut Context<'_>, value: Value, form: Form, position: usize) -> Operand {
    let form = form.under(cx.func.features);
    let field = form.field(position).expect("the row has this operand");
    let load = if field.accepts.contains(Accepts::ALIGNED_ONLY) {
        aligned_load(cx, value, form.bytes(&field).into())
    } else if field.accepts.contains(Accepts::MEM) {
        load_of_low_bytes(cx, value, form.bytes(&field).into())
    } else {
        None
    };
    place_or_register(cx, load, value)
}

/// The same, or the address of a scalar that the value repeats, with the form that takes that.
pub fn or_broadcast(cx: &mut Context<'_>, value: Value, form: Form, position: usize) -> (Form, Operand) {
    if let Some(load) = broadcast_load(cx, value) {
        let form = form.under(cx.func.features).modified(Modifier::Broadcast);
        let field = form.field(position).expect("the row has this operand");
        let fits = || u32::from(form.memory_bytes(&field)) == cx.func.ty(load).bytes();
        if field.accepts.contains(Accepts::MEM) && form.exists(cx.func.features) && fits() {
            return (form, cx.place_of(load).into());
        }
    }
    (form, for_field(cx, value, form, position))
}

/// Whether the last operand of most instructions could be an address.
pub fn is_foldable(cx: &Context<'_>, value: Value) -> bool {
    let bytes = cx.func.ty(value).bytes().max(XMM_BYTES);
    let load = if cx.has(AVX) { load_of_low_bytes(cx, value, bytes) } else { aligned_load(cx, value, bytes) };
    load.or_else(|| broadcast_load(cx, value)).is_some()
}

/// The load of a scalar that the value repeats, perhaps as other lanes, if reading memory here may replace it.
fn broadcast_load(cx: &Context<'_>, mut value: Value) -> Option<Value> {
    let is_only = |value, op| cx.func.op(value) == op && cx.matcher.uses().count(value) == 1;
    if is_only(value, Op::VectorBitcast) {
        value = cx.func.operand(value, 0);
    }
    if !cx.has(AVX512F) || !is_only(value, Op::Splat) {
        return None;
    }
    let scalar = cx.func.operand(value, 0);
    absorbable_load(cx, scalar).filter(|&load| cx.func.ty(load).bytes() == cx.func.ty(scalar).bytes())
}

/// The load that `value` is, perhaps as other lanes, if reading memory here may replace it.
pub fn absorbable_load(cx: &Context<'_>, value: Value) -> Option<Value> {
    load_of_low_bytes(cx, value, cx.func.ty(value).bytes())
}

fn place_or_register(cx: &mut Context<'_>, load: Option<Value>, value: Value) -> Operand {
    match load {
        Some(load) => cx.place_of(load).into(),
        None => cx.reg(value).into(),
    }
}

/// The load that gives at least so many of the value's low bytes, if reading memory here may replace it.
fn load_of_low_bytes(cx: &Context<'_>, mut value: Value, bytes: u32) -> Option<Value> {
    let func = cx.func;
    for _ in 0..STEPS_SKIPPED {
        if cx.matcher.uses().count(value) != 1 || func.ty(value).bytes() < bytes {
            return None;
        }
        value = match func.op(value) {
            Op::Load if cx.matcher.is_fresh(value) => return Some(value),
            Op::Bitcast | Op::VectorBitcast => func.operand(value, 0),
            Op::Shuffle if is_low_part_of_vector(cx.func, value) => func.operand(value, 0),
            Op::Insert if func.aux(value) == 0 => func.operand(value, 1),
            _ => return None,
        };
    }
    None
}

fn aligned_load(cx: &Context<'_>, value: Value, bytes: u32) -> Option<Value> {
    let load = load_of_low_bytes(cx, value, bytes)?;
    if cx.func.instruction(load).is_aligned_load() || reads_aligned_variable(cx, load, bytes) {
        Some(load)
    } else {
        None
    }
}

fn reads_aligned_variable(cx: &Context<'_>, load: Value, bytes: u32) -> bool {
    let func = cx.func;
    let pointer = func.operand(load, 0);
    let (align, offset) = if let Some((slot, offset)) = func.as_slot_address(pointer) {
        // A caller of such a function may not have aligned the stack.
        let is_trusted = !func.code_options.has(CodeFlags::REALIGN_STACK);
        (if is_trusted { func.slots[slot].align } else { 1 }, offset)
    } else if let Some((symbol, offset)) = func.as_address(pointer) {
        // Another definition may take the place of this one, and be less aligned.
        let data = &cx.symbols[symbol];
        let is_ours = matches!(data.definition, Definition::Data(_)) && cx.symbols.definition_is_final(symbol);
        (if is_ours { data.align } else { 1 }, offset)
    } else {
        return false;
    };
    align >= bytes && offset.wrapping_add(func.offset(load).into()) % i64::from(bytes) == 0
}
