//! Which part of an object the next initializer is for.
//!
//! A stack of frames leads from the whole object to the current part. A frame that a brace opened lasts until the
//! closing brace; one that was entered without a brace is left when it is full.

use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};

use crate::types::{ArrayLength, FieldId, RecordId, Type, TypeKind, Types};

/// A part of the object.
#[derive(Clone, Copy)]
pub struct Slot {
    pub ty: Type,
    pub offset: u64,
    pub bit_field: Option<FieldId>,
    /// It is a number that is stored in the reverse byte order.
    pub is_reversed: bool,
}

impl Slot {
    /// Takes an initializer that has been diagnosed.
    pub const DISCARD: Slot = Slot { ty: Type::ERROR, offset: 0, bit_field: None, is_reversed: false };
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

pub struct Cursor {
    frames: SmallVec<[Frame; 4]>,
    has_gaps: bool,
    length: u64,
    extent: u64,
}

impl Cursor {
    pub fn new(ty: Type) -> Cursor {
        let slot = Slot { ty, offset: 0, bit_field: None, is_reversed: false };
        let whole = Frame { slot, shape: Shape::Single, index: 0, count: 1, braced: true, braces: 0 };
        Cursor { frames: smallvec![whole], has_gaps: false, length: 0, extent: 0 }
    }

    /// From the whole object inward.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// How many frames lie above that of the whole object.
    pub fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn top(&self) -> &Frame {
        self.frames.last().expect("the frame of the whole object stays")
    }

    fn top_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the frame of the whole object stays")
    }

    /// Whether some bytes may have no initializer, and so have to be cleared.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    pub fn leave_gap_if(&mut self, condition: bool) {
        self.has_gaps |= condition;
    }

    /// The length that the initializer has given to an array of unknown length.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The offset where that array ends.
    pub fn extent(&self) -> u64 {
        self.extent
    }

    pub fn grow_to(&mut self, length: u64, extent: u64) {
        self.length = self.length.max(length);
        self.extent = self.extent.max(extent);
    }

    pub fn enter(&mut self, types: &Types, slot: Slot, braced: bool) {
        let array = |element: Type| Shape::Array { element, stride: types.size(element).unwrap_or(0) };
        let (shape, count) = match types.kind(slot.ty) {
            TypeKind::Array { element, length: ArrayLength::Fixed(length) } => (array(element), length),
            TypeKind::Array { element, .. } => (array(element), UNBOUNDED),
            TypeKind::Vector { element, lanes } => (array(element), lanes.into()),
            TypeKind::Record(id) => {
                let record = &types.records[id];
                let first = record.fields().next().map_or(0, FieldId::index);
                (Shape::Record { id: record.owner, first, is_union: record.is_union }, record.fields().len() as u64)
            }
            TypeKind::Error => (Shape::Single, UNBOUNDED),
            _ => (Shape::Single, 1),
        };
        let braces = if braced { self.frames.len() } else { self.top().braces };
        self.frames.push(Frame { slot, shape, index: 0, count, braced, braces });
    }

    /// Leaves the top frame, without moving on in the one below.
    pub fn leave(&mut self) -> Frame {
        let frame = self.frames.pop().expect("a frame was entered");
        self.has_gaps |= frame.index < frame.count && frame.count != UNBOUNDED;
        frame
    }

    /// Leaves frames until the one at `position` in the stack is the top.
    pub fn return_to(&mut self, position: usize) {
        while self.depth() > position {
            self.leave();
            self.advance();
        }
    }

    pub fn close_brace(&mut self) {
        while !self.leave().braced {}
        self.advance();
    }

    pub fn advance(&mut self) {
        let frame = self.top_mut();
        frame.index = match frame.shape {
            Shape::Record { is_union: true, .. } => frame.count,
            _ => frame.index.saturating_add(1),
        };
    }

    /// Moves to the part of the top frame that has this number.
    pub fn move_to(&mut self, index: u64) {
        self.top_mut().index = index;
    }

    /// The part of the top frame that comes next, unless the frame is full.
    pub fn next_in_frame(&mut self, types: &Types) -> Option<Slot> {
        let frame = self.top_mut();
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
                    self.grow_to(index + 1, offset + stride);
                }
                Some(Slot { ty: element, offset, bit_field: None, is_reversed: types.reverses(slot.ty, element) })
            }
            Shape::Record { first, .. } => {
                let id = FieldId::new(first + index as usize);
                let field = &types.fields[id];
                Some(Slot {
                    ty: field.ty,
                    offset: slot.offset + field.offset,
                    bit_field: field.bits.map(|_| id),
                    is_reversed: types.reverses(slot.ty, field.ty),
                })
            }
        }
    }

    /// The part that comes next, unless the innermost braces are full.
    pub fn next_in_braces(&mut self, types: &Types) -> Option<Slot> {
        loop {
            let found = self.next_in_frame(types);
            if found.is_some() || self.top().braced {
                return found;
            }
            self.leave();
            self.advance();
        }
    }
}
