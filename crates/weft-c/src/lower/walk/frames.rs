//! The frame through which an outlined function gets the variables that it captures, from both sides.
//!
//! ```text
//! the enclosing function                    the outlined function
//!     store $frame[0], %n                       store $n, (load %frame[0])        ; by value: a variable of its own
//!     store $frame[8], $total                   store $total, (load %frame[8])    ; by reference: a slot with the address
//! ```
//!
//! Copies of variable-length arrays come last, after their lengths. A frame holds no pointer into itself, so it may be
//! moved.

use weft_ir::{self as ir, Instruction, Op, Promises, Value};

use super::lowerer::Lowerer;
use crate::lower::source::Source;
use crate::lower::value::Place;
use crate::tree::{Capture, CaptureMode, Outlined, OutlinedId};
use crate::types::{LocalId, Type};

/// Where a frame has its captures.
struct FrameLayout {
    /// Those of a constant size, with their offsets.
    fixed: Vec<(Capture, u64)>,
    /// The bytes up to the others, which is a multiple of the frame's alignment.
    fixed_size: u64,
    varying: Vec<LocalId>,
}

impl FrameLayout {
    fn of(source: &Source<'_>, outlined: &Outlined) -> FrameLayout {
        let mut fixed = Vec::new();
        let mut varying = Vec::new();
        let mut size = outlined.reserved_bytes;
        for &capture in &outlined.captures {
            let ty =
                if capture.mode == CaptureMode::Value { source.body[capture.local].ty } else { Type::VOID_POINTER };
            if source.has_varying_size(ty) {
                varying.push(capture.local);
            } else {
                let offset = size.next_multiple_of(source.types.align(ty).into());
                fixed.push((capture, offset));
                size = offset + source.size(ty);
            }
        }
        FrameLayout { fixed, fixed_size: size.max(1).next_multiple_of(outlined.frame_align.into()), varying }
    }
}

impl Lowerer<'_> {
    /// In the enclosing function: makes a frame, and puts its address and its size in two variables.
    pub(super) fn fill_frame(&mut self, id: OutlinedId, address: LocalId, size: LocalId) {
        let outlined = &self.body[id];
        let layout = FrameLayout::of(&self.source, outlined);
        let (offsets, bytes) = self.varying_offsets(&layout, outlined.frame_align);
        let frame = if layout.varying.is_empty() {
            self.emit.code.slot(layout.fixed_size, outlined.frame_align)
        } else {
            self.emit.code.emit(Instruction::new(Op::Alloca, ir::Type::PTR).with_aux(outlined.frame_align), &[bytes])
        };

        self.fill_fixed_frame(id, frame);
        for (&local, offset) in layout.varying.iter().zip(offsets) {
            let variable = self.emit.local_place(local);
            let entry = self.emit.code.promising(Op::PtrAdd, Promises::empty(), frame, offset);
            self.copy_variable(local, variable, Place::untyped(entry));
        }

        for (local, value) in [(address, frame), (size, bytes)] {
            let place = self.emit.local_place(local);
            self.emit.store_scalar(place, self.body[local].ty, value);
        }
    }

    /// Room for a frame that copies no variable-length array.
    pub(super) fn fixed_frame(&mut self, id: OutlinedId) -> Value {
        let outlined = &self.body[id];
        let layout = FrameLayout::of(&self.source, outlined);
        self.emit.code.slot(layout.fixed_size, outlined.frame_align)
    }

    /// Stores the captures that have a constant size.
    pub(super) fn fill_fixed_frame(&mut self, id: OutlinedId, frame: Value) {
        for (capture, offset) in FrameLayout::of(&self.source, &self.body[id]).fixed {
            let entry = Place::untyped(frame).advanced(offset);
            if capture.mode == CaptureMode::LateReference {
                let slot = self.emit.local_slot(capture.local);
                self.emit.store_scalar(entry, Type::VOID_POINTER, slot);
                continue;
            }

            let variable = self.emit.local_place(capture.local);
            if capture.mode == CaptureMode::Value {
                self.copy_variable(capture.local, variable, entry);
            } else {
                let pointer = self.emit.address(variable);
                self.emit.store_scalar(entry, Type::VOID_POINTER, pointer);
            }
        }
    }

    /// In the outlined function, once it has its parameters.
    pub(super) fn receive_captures(&mut self, id: OutlinedId) {
        let outlined = &self.body[id];
        let layout = FrameLayout::of(&self.source, outlined);
        let frame = self.scalar(outlined.frame);
        for &(capture, offset) in &layout.fixed {
            let entry = Place::untyped(frame).advanced(offset);
            if capture.mode == CaptureMode::Value {
                let variable = self.emit.local_place(capture.local);
                self.copy_variable(capture.local, entry, variable);
            } else {
                let mut pointer = self.emit.load_scalar(entry, Type::VOID_POINTER);
                if capture.mode == CaptureMode::LateReference {
                    pointer = self.emit.load_scalar(Place::untyped(pointer), Type::VOID_POINTER);
                }
                self.emit.refer(capture.local, pointer);
            }
        }

        let (offsets, _) = self.varying_offsets(&layout, outlined.frame_align);
        for (&local, offset) in layout.varying.iter().zip(offsets) {
            self.allocate_array(local);
            let variable = self.emit.local_place(local);
            let entry = self.emit.code.promising(Op::PtrAdd, Promises::empty(), frame, offset);
            self.copy_variable(local, Place::untyped(entry), variable);
        }
    }

    /// Where each variable-length array begins, and where the frame ends.
    fn varying_offsets(&mut self, layout: &FrameLayout, align: u32) -> (Vec<Value>, Value) {
        let mut offsets = Vec::new();
        let mut end = self.emit.code.int(ir::Type::I64, layout.fixed_size as i64);
        for &local in &layout.varying {
            offsets.push(end);
            let size = self.emit.size_value(self.body[local].ty);
            let padded = self.emit.code.with_immediate(Op::Add, size, i64::from(align) - 1);
            let rounded = self.emit.code.with_immediate(Op::And, padded, -i64::from(align));
            end = self.emit.code.binary(Op::Add, end, rounded);
        }
        (offsets, end)
    }

    fn copy_variable(&mut self, local: LocalId, from: Place, to: Place) {
        let ty = self.body[local].ty;
        let value = self.emit.load(Place { volatile: false, ..from }, ty);
        self.emit.store(to, ty, value);
    }
}
