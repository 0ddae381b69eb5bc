//! What has to be done one lane at a time: division and the like, shuffles by variable indices, and masked access.

use weft_ir::{Access, Builder, Op, SlotData, Type, Value};

use super::emit::with_bits;

/// Memory in the frame that expansions share, since none keeps anything in it.
#[derive(Default)]
pub(super) struct Scratch {
    address: Option<Value>,
}

impl Scratch {
    fn with_room(&mut self, builder: &mut Builder, bytes: u32) -> Value {
        let address = *self.address.get_or_insert_with(|| {
            let slot = builder.slots.push(SlotData::new(0, 16));
            builder.slot_address(slot, 0)
        });
        let (slot, _) = builder.as_slot_address(address).expect("a slot's address");
        let size = &mut builder.slots[slot].size;
        *size = (*size).max(bytes.into());
        address
    }
}

fn lane_of(builder: &mut Builder, vector: Value, lane: u32) -> Value {
    let ty = builder.ty(vector).lane();
    if let Some(bytes) = builder.as_vector_bytes(vector) {
        let bytes = bytes[(lane * ty.bytes()) as usize..][..ty.bytes() as usize].to_vec();
        builder.constant_from_bytes(ty, &bytes)
    } else if builder.op(vector) == Op::Splat {
        builder.operand(vector, 0)
    } else {
        builder.extract(vector, lane)
    }
}

/// Each lane is inserted as soon as it is made, so that few scalars are live at once.
fn build_by_lanes(builder: &mut Builder, ty: Type, mut scalar: impl FnMut(&mut Builder, u32) -> Value) -> Value {
    let mut vector = builder.undef(ty);
    for lane in 0..ty.lane_count() {
        let value = scalar(builder, lane);
        vector = builder.insert_lane(vector, value, lane);
    }
    vector
}

/// A lanewise operation as one scalar operation for each lane.
pub(super) fn scalarize(builder: &mut Builder, value: Value) -> Value {
    let instruction = builder.instruction(value);
    let op = instruction.written_op();
    let to = instruction.ty.lane();
    let vectors: Vec<Value> = builder.operands(value).collect();

    build_by_lanes(builder, instruction.ty, |builder, lane| {
        let scalars: Vec<Value> = vectors.iter().map(|&vector| lane_of(builder, vector, lane)).collect();
        if op.is_conversion() {
            return builder.convert(op, to, scalars[0]);
        }
        if op.is_only_lanewise() {
            return in_vector_of_two(builder, op, &scalars);
        }
        let result = builder.arithmetic(op, instruction.promises(), &scalars);
        if op.is_test() { builder.convert(Op::SExt, to, result) } else { result }
    })
}

/// For an operation that scalars do not have.
fn in_vector_of_two(builder: &mut Builder, op: Op, scalars: &[Value]) -> Value {
    let ty = Type::vector(builder.ty(scalars[0]), 2);
    let left = builder.splat(ty, scalars[0]);
    let right = builder.splat(ty, scalars[1]);
    let both = builder.binary(op, left, right);
    builder.extract(both, 0)
}

/// Puts the two sources side by side in memory, and loads each lane from there.
pub(super) fn permute(builder: &mut Builder, value: Value, scratch: &mut Scratch) -> Value {
    let [first, second, indices] = [0, 1, 2].map(|index| builder.operand(value, index));
    let ty = builder.ty(value);
    let table = scratch.with_room(builder, 2 * ty.bytes());
    let mut choices = ty.lane_count();
    builder.store(table, 0, first, Access::PLAIN);
    if second != first {
        builder.store(table, ty.bytes() as i32, second, Access::PLAIN);
        choices *= 2;
    }

    let indices = with_bits(builder, Op::And, indices, (choices - 1).into());
    build_by_lanes(builder, ty, |builder, lane| {
        let index = lane_of(builder, indices, lane);
        let index = builder.resize(Op::ZExt, Type::I64, index);
        let offset = builder.with_immediate(Op::Shl, index, ty.lane().bytes().ilog2().into());
        let address = builder.binary(Op::PtrAdd, table, offset);
        builder.load(ty.lane(), address, 0, Access::PLAIN)
    })
}

/// What a lane's offset counts from: the access's pointer if the lane is on, and else memory where no harm is done.
fn base_for_lane(builder: &mut Builder, mask: Value, lane: u32, pointer: Value, harmless: Value) -> Value {
    let bits = lane_of(builder, mask, lane);
    let is_on = builder.with_immediate(Op::SLt, bits, 0);
    builder.select(is_on, pointer, harmless)
}

pub(super) fn masked_load(builder: &mut Builder, load: Value, scratch: &mut Scratch) -> Value {
    let (pointer, mask) = builder.operand_pair(load);
    let ty = builder.ty(load);
    let access = builder.access(load);
    let zeros = scratch.with_room(builder, ty.bytes());
    let zero = builder.zero(ty);
    builder.store(zeros, 0, zero, Access::PLAIN);

    build_by_lanes(builder, ty, |builder, lane| {
        let base = base_for_lane(builder, mask, lane, pointer, zeros);
        builder.load(ty.lane(), base, (lane * ty.lane().bytes()) as i32, access)
    })
}

pub(super) fn masked_store(builder: &mut Builder, store: Value, scratch: &mut Scratch) {
    let [pointer, vector, mask] = [0, 1, 2].map(|index| builder.operand(store, index));
    let ty = builder.ty(vector);
    let access = builder.access(store);
    let unread = scratch.with_room(builder, ty.bytes());

    for lane in 0..ty.lane_count() {
        let base = base_for_lane(builder, mask, lane, pointer, unread);
        let scalar = lane_of(builder, vector, lane);
        builder.store(base, (lane * ty.lane().bytes()) as i32, scalar, access);
    }
}
