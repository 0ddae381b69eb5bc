//! Library calls and scratch memory, which all the expansions use.

use weft_ir::{Access, Builder, Op, Signature, SlotData, Type, Value};
use weft_mach::Goal;

use crate::runtime::Runtime;

pub(super) fn call(builder: &mut Builder, runtime: &Runtime, name: &str, result: Type, arguments: &[Value]) -> Value {
    let callee = builder.address(runtime.get(name), 0);
    builder.call(&Signature::returning(result), callee, arguments)
}

/// How libgcc's names spell a float type.
pub(super) fn mode(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "sf",
        Type::F64 => "df",
        Type::F80 => "xf",
        _ => "tf",
    }
}

/// The address of sixteen fresh bytes in the frame.
pub(super) fn scratch(builder: &mut Builder) -> Value {
    let slot = builder.slots.push(SlotData::new(16, 16));
    builder.slot_address(slot, 0)
}

/// Writes a value to fresh memory, and gives its address.
pub(super) fn spill(builder: &mut Builder, value: Value) -> Value {
    let place = scratch(builder);
    builder.store(place, 0, value, Access::PLAIN);
    place
}

/// The length up to which selection writes a block operation out as loads and stores.
pub(crate) fn longest_in_pieces(op: Op, goal: Goal) -> u64 {
    // A move holds all of its bytes in registers at once.
    if op == Op::MemMove || goal == Goal::Size { 64 } else { 256 }
}

/// Turns a block operation into a call, unless selection is to do it.
pub(super) fn call_for_long_block(builder: &mut Builder, value: Value, runtime: &Runtime, goal: Goal) {
    let [destination, mut source, length] = [0, 1, 2].map(|index| builder.operand(value, index));
    let op = builder.op(value);
    if builder.as_bits(length).is_some_and(|length| length <= longest_in_pieces(op, goal).into()) {
        return;
    }
    // The library would use vector registers, so this takes a string instruction. But a sanitizer must see the call.
    if builder.code_options.avoids_vectors() && op != Op::MemMove && !builder.watches_accesses() {
        return;
    }

    let name = match op {
        Op::MemCopy => "memcpy",
        Op::MemMove => "memmove",
        _ => {
            source = builder.convert(Op::ZExt, Type::I32, source);
            "memset"
        }
    };
    call(builder, runtime, name, Type::VOID, &[destination, source, length]);
    builder.remove(value);
}
