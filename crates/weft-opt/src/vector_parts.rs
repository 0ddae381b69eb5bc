//! Reading and replacing some bytes of a vector that is held as a value, as a subscript or a union's member does.
//!
//! ```text
//! store $s, %v                 %lanes = bitcast.i16x8 %v
//! %x = load.i16 $s[6]    =>    %x = extract %lanes, 3
//! ```

use weft_ir::{Builder, Type, Value};

/// Whether a value of type `part` at this offset is a lane or a run of lanes of `whole`, however that is divided.
pub fn is_part(whole: Type, offset: u64, part: Type) -> bool {
    let size = u64::from(part.bytes());
    whole.is_vector()
        && part.bits() >= 8
        && part.bits().is_power_of_two()
        && offset.is_multiple_of(size)
        && offset + size <= u64::from(whole.bytes())
}

/// The lanes to divide a vector into, so that the part is made of whole ones.
fn lane_for(whole: Type, part: Type) -> Type {
    if part.is_vector() {
        part.lane()
    } else if part.bytes() == whole.lane().bytes() {
        whole.lane()
    } else if part.is_lane() {
        part
    } else {
        Type::I64
    }
}

fn is_one_lane(part: Type, lane: Type) -> bool {
    !part.is_vector() && part.bytes() == lane.bytes()
}

/// What a load of `part` would read at this offset. See [`is_part`].
pub fn read_part(builder: &mut Builder<'_>, vector: Value, offset: u64, part: Type) -> Value {
    let whole = builder.ty(vector);
    if part.bytes() == whole.bytes() {
        return builder.reinterpret(part, vector);
    }

    let lane = lane_for(whole, part);
    let first = offset as u32 / lane.bytes();
    let divided = builder.divide_into(lane, vector);
    let read = if is_one_lane(part, lane) {
        builder.extract(divided, first)
    } else {
        builder.subvector(divided, first, part.bytes() / lane.bytes())
    };
    builder.reinterpret(part, read)
}

/// What the vector would be after a store of the smaller `value` at this offset. See [`is_part`].
pub fn write_part(builder: &mut Builder<'_>, vector: Value, offset: u64, value: Value) -> Value {
    let whole = builder.ty(vector);
    let part = builder.ty(value);
    let lane = lane_for(whole, part);
    let first = offset as u32 / lane.bytes();
    let divided = builder.divide_into(lane, vector);

    let written = if is_one_lane(part, lane) {
        let scalar = builder.reinterpret(lane, value);
        builder.insert_lane(divided, scalar, first)
    } else {
        // Both operands of a shuffle have one type, so the part is first repeated to the length of the whole.
        let total = whole.bytes() / lane.bytes();
        let count = part.bytes() / lane.bytes();
        let lanes = builder.divide_into(lane, value);
        let repeated = builder.swizzle(lanes, (0..total).map(|index| index % count));
        let source = |index: u32| if (first..first + count).contains(&index) { total + index } else { index };
        let indices: Vec<u16> = (0..total).map(|index| source(index) as u16).collect();
        builder.shuffle(divided, repeated, &indices)
    };
    builder.reinterpret(whole, written)
}
