//! Writing the shadow of a frame.

use crate::instrument::library::Library;
use crate::instrument::prepared::{FrameLayout, Room};
use crate::limits::sanitizers::INLINE_SHADOW_BYTES;
use std::collections::BTreeMap;
use std::ops::Range;
use weft_ir::shadow::{GRANULE, Poison, REDZONE};
use weft_ir::{Access, Builder, Op, Type, Value};

/// New values for some of a frame's shadow bytes. Granules are counted from the start of the frame.
#[derive(Default)]
pub struct ShadowUpdate {
    bytes: BTreeMap<u64, u8>,
    /// What is left to the library. It is written first.
    long_runs: Vec<(Range<u64>, u8)>,
}

fn granules_of(room: &Room) -> Range<u64> {
    room.offset / GRANULE..(room.offset + room.size).div_ceil(GRANULE)
}

impl ShadowUpdate {
    /// What a function does on entry, when the shadow is all zeros.
    pub fn redzones(layout: &FrameLayout) -> ShadowUpdate {
        let mut update = ShadowUpdate::default();
        let mut next = 0;
        for room in &layout.rooms {
            let poison = if next == 0 { Poison::BeforeVariables } else { Poison::BetweenVariables };
            update.set_each(next..granules_of(room).start, poison as u8);
            update.set_partial_granule(room);
            next = granules_of(room).end;
        }
        update.set_each(next..layout.size / GRANULE, Poison::AfterVariables as u8);

        // Zeros that complete a word save stores.
        let word = REDZONE / GRANULE;
        for granule in Vec::from_iter(update.bytes.keys().copied()) {
            for neighbour in granule / word * word..(granule / word + 1) * word {
                update.bytes.entry(neighbour).or_insert(0);
            }
        }
        update
    }

    /// What undoes that, and any poison in these rooms.
    pub fn clearing(layout: &FrameLayout, rooms: &[Room]) -> ShadowUpdate {
        let mut update = ShadowUpdate::redzones(layout);
        for byte in update.bytes.values_mut() {
            *byte = 0;
        }
        for room in rooms {
            update.set_run(granules_of(room), 0);
        }
        update
    }

    pub fn entering_scope(room: &Room) -> ShadowUpdate {
        let mut update = ShadowUpdate::default();
        update.set_run(granules_of(room), 0);
        update.set_partial_granule(room);
        update
    }

    pub fn leaving_scope(room: &Room) -> ShadowUpdate {
        let mut update = ShadowUpdate::default();
        update.set_run(granules_of(room), Poison::OutOfScope as u8);
        update
    }

    fn set_partial_granule(&mut self, room: &Room) {
        if !room.size.is_multiple_of(GRANULE) {
            self.bytes.insert(granules_of(room).end - 1, (room.size % GRANULE) as u8);
        }
    }

    fn set_each(&mut self, granules: Range<u64>, byte: u8) {
        self.bytes.extend(granules.map(|granule| (granule, byte)));
    }

    fn set_run(&mut self, granules: Range<u64>, byte: u8) {
        if granules.end - granules.start > INLINE_SHADOW_BYTES {
            self.long_runs.push((granules, byte));
        } else {
            self.set_each(granules, byte);
        }
    }

    /// `frame` is the frame's address.
    pub fn emit(&self, builder: &mut Builder<'_>, library: &Library, frame: Value) {
        let address = builder.convert(Op::PtrToInt, Type::I64, frame);
        let granule = builder.with_immediate(Op::LShr, address, GRANULE.ilog2().into());
        let shadow_offset = builder.target.platform.shadow_offset;
        let shadow = builder.with_immediate(Op::Add, granule, shadow_offset);

        for (granules, byte) in &self.long_runs {
            let start = builder.with_immediate(Op::Add, shadow, granules.start as i64);
            let length = builder.int(Type::I64, (granules.end - granules.start) as i64);
            library.call(builder, &format!("__asan_set_shadow_{byte:02x}"), &[start, length]);
        }

        let shadow = builder.convert(Op::IntToPtr, Type::PTR, shadow);
        let bytes = Vec::from_iter(self.bytes.iter().map(|(&granule, &byte)| (granule, byte)));
        for run in bytes.chunk_by(|(one, _), (next, _)| one + 1 == *next) {
            let contents = Vec::from_iter(run.iter().map(|&(_, byte)| byte));
            let (first_granule, _) = run[0];
            store_bytes(builder, shadow, first_granule as i32, &contents);
        }
    }
}

/// With the widest stores that fit.
fn store_bytes(builder: &mut Builder<'_>, pointer: Value, mut offset: i32, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let width = 1 << bytes.len().min(size_of::<u64>()).ilog2();
        let word = builder.constant_from_bytes(Type::int(8 * width as u32), &bytes[..width]);
        builder.store(pointer, offset, word, Access::PLAIN);
        offset += width as i32;
        bytes = &bytes[width..];
    }
}
