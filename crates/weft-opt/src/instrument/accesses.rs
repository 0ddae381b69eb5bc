//! The bytes that an instruction reads and writes, as a sanitizer wants to be told of them.

use crate::limits::sanitizers::BIT_FIELD_UPDATE_LENGTH;
use crate::memory::{End, accessed_value};
use smallvec::SmallVec;
use weft_ir::{AccessCheck, Builder, Function, Op, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug)]
pub struct MemoryAccess {
    pub pointer: Value,
    pub offset: i32,
    pub size: u64,
    pub direction: Direction,
    /// It has the size of a scalar, and C says that it is aligned to that.
    pub is_aligned: bool,
}

pub type MemoryAccesses = SmallVec<[MemoryAccess; 2]>;

impl MemoryAccess {
    pub fn scalar(pointer: Value, ty: Type, direction: Direction) -> MemoryAccess {
        // An object of the type `f80` has padding.
        let size = u64::from(ty.bytes().next_power_of_two());
        MemoryAccess { pointer, offset: 0, size, direction, is_aligned: AccessCheck::is_scalar_size(size) }
    }

    fn bytes(pointer: Value, size: u64, direction: Direction) -> MemoryAccess {
        MemoryAccess { pointer, offset: 0, size, direction, is_aligned: size == 1 }
    }

    pub fn emit_address(&self, builder: &mut Builder<'_>) -> Value {
        if self.offset == 0 {
            self.pointer
        } else {
            builder.with_immediate(Op::PtrAdd, self.pointer, self.offset.into())
        }
    }
}

/// Those of loads, stores, block operations of known length, and arguments that are copied. The C library's
/// interceptors see the block operations of unknown length.
pub fn plain_accesses(func: &Function, value: Value) -> MemoryAccesses {
    let mut accesses = MemoryAccesses::new();
    match func.op(value) {
        Op::Load | Op::Store if is_in_segment(func, value) => {}
        Op::Load | Op::Store => accesses.push(load_or_store(func, value)),
        Op::MemCopy | Op::MemMove | Op::MemSet => add_block_operation(func, value, &mut accesses),
        Op::Call => {
            for copied in &func.call_signature(value).by_value {
                let pointer = func.operand(value, copied.argument as usize + 1);
                accesses.push(MemoryAccess::bytes(pointer, copied.size.into(), Direction::Read));
            }
        }
        _ => {}
    }
    accesses.retain(|access| access.size != 0);
    accesses
}

/// Whether an access counts its address from the base of a segment, which no sanitizer knows.
pub fn is_in_segment(func: &Function, access: Value) -> bool {
    func.op(func.operand(access, 0)) == Op::SegmentAddress
}

fn load_or_store(func: &Function, value: Value) -> MemoryAccess {
    let pointer = func.operand(value, 0);
    let ty = func.ty(accessed_value(func, value));
    let is_write = func.op(value) == Op::Store || begins_bit_field_update(func, value);
    let direction = if is_write { Direction::Write } else { Direction::Read };

    let access = if func.instruction(value).is_bytewise() {
        MemoryAccess::bytes(pointer, ty.bytes().into(), direction)
    } else {
        MemoryAccess::scalar(pointer, ty, direction)
    };
    MemoryAccess { offset: func.offset(value), ..access }
}

/// An assignment to a bit-field loads its neighbours, which to the programmer is part of the write.
fn begins_bit_field_update(func: &Function, load: Value) -> bool {
    if !func.instruction(load).is_bytewise() {
        return false;
    }
    let later = std::iter::successors(func.next(load), |&value| func.next(value));
    let effect = later.take(BIT_FIELD_UPDATE_LENGTH).find(|&value| !func.op(value).is_arithmetic());
    effect.is_some_and(|store| {
        func.op(store) == Op::Store
            && func.operand(store, 0) == func.operand(load, 0)
            && func.offset(store) == func.offset(load)
            && func.location(store) == func.location(load)
    })
}

fn add_block_operation(func: &Function, operation: Value, accesses: &mut MemoryAccesses) {
    let Some(length) = func.as_bits(func.operand(operation, 2)) else { return };
    let at =
        |end: End, direction| MemoryAccess::bytes(func.operand(operation, end.operand()), length as u64, direction);

    accesses.push(at(End::Destination, Direction::Write));
    if func.op(operation) != Op::MemSet {
        accesses.push(at(End::Source, Direction::Read));
    }
    // GCC checks the destination of an assignment first, and the source of a `memcpy`.
    if func.instruction(operation).is_bytewise() {
        accesses.reverse();
    }
}

/// Emits the address of each lane of a masked load or store, and gives the accesses. A lane that is off gets the
/// address of the function itself, which any sanitizer lets it use.
pub fn emit_lane_accesses(builder: &mut Builder<'_>, masked: Value) -> Vec<MemoryAccess> {
    let is_store = builder.op(masked) == Op::MaskedStore;
    let direction = if is_store { Direction::Write } else { Direction::Read };
    let pointer = builder.operand(masked, 0);
    let mask = builder.operand(masked, if is_store { 2 } else { 1 });
    let lane = builder.ty(mask).lane();
    let function = builder.symbol;
    let harmless = builder.address(function, 0);

    let mut accesses = Vec::new();
    for index in 0..builder.ty(mask).bytes() / lane.bytes() {
        let selector = builder.extract(mask, index);
        let is_on = builder.with_immediate(Op::SLt, selector, 0);
        let address = builder.with_immediate(Op::PtrAdd, pointer, (index * lane.bytes()).into());
        let chosen = builder.select(is_on, address, harmless);
        accesses.push(MemoryAccess::scalar(chosen, lane, direction));
    }
    accesses
}
