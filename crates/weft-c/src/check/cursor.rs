//! Which part of an object the next initializer is for.
//!
//! A stack of frames leads from the whole object to the current part. A frame that a brace opened lasts until the
//! closing brace; one that was entered without a brace is left when it is full.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::data::DataBuilder;
use crate::tree::InitItem;
use crate::types::{ArrayLength, FieldId, RecordId, Type, TypeKind, Types};

/// A part of the object.
#[derive(Clone, Copy)]
pub struct Slot {
    pub ty: Type,
    pub offset: u64,
    pub bit_field: Option<FieldId>,
}

impl Slot {
    /// Takes an initializer that has been diagnosed.
    pub const DISCARD: Slot = Slot { ty: Type::ERROR, offset: 0, bit_field: None };
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// The slot itself: a scalar in braces, or the whole object.
    Single,
    /// Also a vector.
    Array {
        element: Type,
        stride: u64,
    },
    Record {
        id: RecordId,
        first: usize,
        is_union: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub slot: Slot,
    pub shape: Shape,
    pub index: u64,
    /// [`UNBOUNDED`] for an array of unknown length.
    pub count: u64,
    pub braced: bool,
    /// The position in the stack of the innermost frame, up to this one, that a brace opened.
    pub braces: usize,
}

pub const UNBOUNDED: u64 = u64::MAX;

pub enum Sink {
    Static(DataBuilder),
    /// The stores; and each range that was cleared, with the number of stores before that.
    Automatic {
        items: SmallVec<[InitItem; 4]>,
        cleared: Vec<(usize, u64, u64)>,
        end: u64,
    },
}

pub struct Initialization {
    pub(super) frames: SmallVec<[Frame; 4]>,
    pub(super) sink: Sink,
    /// For each range designator in force: the stride, and how many elements before the current one get copies.
    pub(super) ranges: Vec<(u64, u64)>,
    /// Some store is a loop, which a later initializer can override in part only by storing again.
    pub(super) has_loops: bool,
    /// Some member has been skipped.
    pub(super) partial: bool,
    /// The length that the initializer gives to an array of unknown length, and the offset where that ends.
    pub(super) length: u64,
    pub(super) extent: u64,
    /// By their offsets, the unions whose member in use is an aggregate, with that member.
    pub(super) unions: FxHashMap<(u64, RecordId), u64>,
}

impl Initialization {
    pub(super) fn new(ty: Type, is_static: bool) -> Self {
        let slot = Slot { ty, offset: 0, bit_field: None };
        let automatic = || Sink::Automatic { items: SmallVec::new(), cleared: Vec::new(), end: 0 };
        Initialization {
            frames: smallvec![Frame { slot, shape: Shape::Single, index: 0, count: 1, braced: true, braces: 0 }],
            sink: if is_static { Sink::Static(DataBuilder::default()) } else { automatic() },
            ranges: Vec::new(),
            has_loops: false,
            partial: false,
            length: 0,
            extent: 0,
            unions: FxHashMap::default(),
        }
    }

    pub fn is_static(&self) -> bool {
        matches!(self.sink, Sink::Static(_))
    }

    pub fn range_count(&self) -> usize {
        self.ranges.len()
    }

    /// Ends the range designators after the first `count`.
    pub fn keep_ranges(&mut self, count: usize) {
        self.ranges.truncate(count);
    }

    pub(super) fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the frame of the whole object stays")
    }

    pub(super) fn enter(&mut self, types: &Types, slot: Slot, braced: bool) {
        let array = |element: Type| Shape::Array { element, stride: types.size(element).unwrap_or(0) };
        let (shape, count) = match types.kind(slot.ty) {
            TypeKind::Array { element, length: ArrayLength::Fixed(length) } => (array(element), length),
            TypeKind::Array { element, .. } => (array(element), UNBOUNDED),
            TypeKind::Vector { element, lanes } => (array(element), lanes.into()),
            TypeKind::Record(id) => {
                let record = &types.records[id];
                let first = record.fields().next().map_or(0, FieldId::index);
                (Shape::Record { id, first, is_union: record.is_union }, record.fields().len() as u64)
            }
            TypeKind::Error => (Shape::Single, UNBOUNDED),
            _ => (Shape::Single, 1),
        };
        let braces = if braced { self.frames.len() } else { self.top().braces };
        self.frames.push(Frame { slot, shape, index: 0, count, braced, braces });
    }

    /// Leaves frames until the one at `position` in the stack is the top.
    pub(super) fn return_to(&mut self, position: usize) {
        while self.frames.len() > position + 1 {
            self.leave();
            self.advance();
        }
    }

    /// Leaves the top frame, without moving on in the one below.
    pub(super) fn leave(&mut self) -> Frame {
        let frame = self.frames.pop().expect("a frame was entered");
        self.partial |= frame.index < frame.count && frame.count != UNBOUNDED;
        frame
    }

    pub(super) fn advance(&mut self) {
        let frame = self.top();
        frame.index = match frame.shape {
            Shape::Record { is_union: true, .. } => frame.count,
            _ => frame.index.saturating_add(1),
        };
    }

    /// The part of the top frame that comes next, unless the frame is full.
    pub(super) fn next_in_frame(&mut self, types: &Types) -> Option<Slot> {
        let frame = self.top();
        if let Shape::Record { first, .. } = frame.shape {
            while frame.index < frame.count && types.fields[FieldId::new(first + frame.index as usize)].is_padding() {
                frame.index += 1;
            }
        }
        let Frame { slot, shape, index, count, .. } = *frame;
        match shape {
            _ if index >= count => None,
            Shape::Single => Some(slot),
            Shape::Array { element, stride } => {
                let offset = slot.offset + index * stride;
                if count == UNBOUNDED {
                    (self.length, self.extent) = (self.length.max(index + 1), self.extent.max(offset + stride));
                }
                Some(Slot { ty: element, offset, bit_field: None })
            }
            Shape::Record { first, .. } => {
                let id = FieldId::new(first + index as usize);
                let field = &types.fields[id];
                Some(Slot { ty: field.ty, offset: slot.offset + field.offset, bit_field: field.bits.map(|_| id) })
            }
        }
    }

    /// The part that comes next, unless the innermost braces are full.
    pub(super) fn next(&mut self, types: &Types) -> Option<Slot> {
        loop {
            match self.next_in_frame(types) {
                None if !self.top().braced => {
                    self.leave();
                    self.advance();
                }
                found => return found,
            }
        }
    }

    /// How many places the range designators in force stand for.
    pub(super) fn copies(&self) -> u64 {
        self.ranges.iter().map(|&(_, extra)| extra + 1).product()
    }

    /// The lowest of the copies of `offset`.
    pub(super) fn first_copy(&self, offset: u64) -> u64 {
        offset.saturating_sub(self.ranges.iter().map(|&(stride, extra)| stride * extra).sum())
    }

    /// Calls `store` with `offset` and with each copy of it that range designators ask for.
    pub(super) fn replicate(&mut self, offset: u64, mut store: impl FnMut(&mut Sink, u64)) {
        for number in (0..self.copies()).rev() {
            let at = self.copy_of(offset, number);
            store(&mut self.sink, at);
        }
    }

    /// The copy that lies `number` copies before `offset`.
    pub(super) fn copy_of(&self, mut offset: u64, mut number: u64) -> u64 {
        for &(stride, extra) in self.ranges.iter().rev() {
            offset -= number % (extra + 1) * stride;
            number /= extra + 1;
        }
        offset
    }

    /// Whether anything has been stored at or after the first copy of `offset`.
    pub(super) fn has_reached(&self, offset: u64) -> bool {
        self.first_copy(offset)
            < match &self.sink {
                Sink::Static(data) => data.end(),
                Sink::Automatic { end, .. } => *end,
            }
    }
}
