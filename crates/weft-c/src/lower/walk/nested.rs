//! Nested functions: their frames and trampolines, and the labels that they jump out to.
//!
//! ```text
//! int outer(int n) {                          store $frame[0], $n
//!     int inner(int x) { return x + n; }      store $trampoline[8], @inner.1      ; among its instructions
//!     return inner(1) + apply(inner);         store $trampoline[24], $frame
//! }                                           call @inner.1($frame chain, 1)
//!                                             call @apply($trampoline)
//! ```
//!
//! All of a function's frames are filled on entry, since a jump may pass a definition, and a call may come before it.

use weft_ir::{self as ir, Access, Attributes, Instruction, Op, Value};
use weft_pp::Warning;

use super::lowerer::Lowerer;
use crate::lower::code::RARELY;
use crate::lower::value::Place;
use crate::tree::{LocalFlags, NestedFunction};
use crate::types::{LocalId, Type};
use crate::unit::{GlobalId, LabelId};

const TRAMPOLINE_ALIGN: u32 = 16;

impl Lowerer<'_> {
    /// In a nested function, before its parameters.
    pub(super) fn receive_static_chain(&mut self, nested: NestedFunction) {
        let entry = self.emit.code.entry();
        let chain = self.emit.code.add_parameter(entry, ir::Type::PTR);
        self.set_handle(nested.frame, chain);
    }

    /// On entry, for the functions that stand directly in this one.
    pub(super) fn prepare_nested_functions(&mut self) {
        let body = self.body;
        let mut frames = Vec::new();
        let routine = self.source.routine;
        for id in routine.inner_functions().filter(|&id| body[id].parent == routine.outlined) {
            let outlined = &body[id];
            let Some(nested) = body.chained(outlined.function) else { continue };
            let frame = self.fixed_frame(id);
            self.set_handle(nested.frame, frame);
            if nested.has_trampoline {
                let trampoline = self.trampoline(outlined.function, frame);
                self.set_handle(nested.trampoline, trampoline);
            }
            frames.push((id, frame));
        }

        // A frame may hold the handles of any of them.
        for (id, frame) in frames {
            self.fill_fixed_frame(id, frame);
        }
    }

    fn set_handle(&mut self, handle: LocalId, address: Value) {
        let place = self.emit.local_place(handle);
        self.emit.store_scalar(place, Type::VOID_POINTER, address);
    }

    pub(super) fn handle(&mut self, handle: LocalId) -> Value {
        let place = self.emit.local_place(handle);
        self.emit.load_scalar(place, Type::VOID_POINTER)
    }

    fn trampoline(&mut self, function: GlobalId, frame: Value) -> Value {
        let global = &self.source.unit.globals[function];
        let name = global.name.map_or("", |name| self.source.names.get(name));
        let outer_location = std::mem::replace(&mut self.emit.code.location, global.loc);
        self.emit.warn(Warning::Trampolines, format!("trampoline generated for nested function '{name}'"));
        self.emit.code.location = outer_location;

        let symbol = self.emit.module.global(self.source.unit, self.source.names, function);
        self.emit.module.module.symbols[symbol].attributes |= Attributes::TRAMPOLINE;

        let template = &self.source.options.target.platform.trampoline;
        let code = &mut self.emit.code;
        let start = code.slot(template.code.len() as u64, TRAMPOLINE_ALIGN);
        // No instruction reads these words, and the optimizer does not know that a call does.
        let volatile = Access { volatile: true, ..Access::PLAIN };
        for (offset, bytes) in (0..).step_by(8).zip(template.code.as_chunks().0) {
            let word = if offset == template.function_offset {
                code.address(symbol, 0)
            } else if offset == template.chain_offset {
                frame
            } else {
                code.int(ir::Type::I64, i64::from_le_bytes(*bytes))
            };
            code.store(start, offset as i32, word, volatile);
        }

        // What a call through it gets is a pointer that has escaped, and that nothing is known of.
        let hidden = Place { volatile: true, ..Place::untyped(code.slot(8, 8)) };
        self.emit.store_scalar(hidden, Type::VOID_POINTER, start);
        self.emit.load_scalar(hidden, Type::VOID_POINTER)
    }

    /// At `__label__`.
    pub(super) fn begin_local_label(&mut self, label: LabelId) {
        let is_captured = |buffer: LocalId| self.body[buffer].flags.contains(LocalFlags::NONLOCAL);
        if self.body[label].jump_buffer.is_some_and(is_captured) {
            self.nonlocal_labels.push(label);
            self.set_jump_buffer(label);
        }
    }

    /// Wherever the buffers of the labels in scope may be out of date: after a label, since a jump to that may have passed
    /// the `__label__`, and after the stack has grown.
    #[inline]
    pub(super) fn renew_jump_buffers(&mut self) {
        for index in 0..self.nonlocal_labels.len() {
            self.set_jump_buffer(self.nonlocal_labels[index]);
        }
    }

    /// `if (__builtin_setjmp(buffer)) goto label;`, which like GCC's jump runs no cleanups.
    fn set_jump_buffer(&mut self, label: LabelId) {
        let Some(buffer) = self.body[label].jump_buffer.filter(|_| self.emit.code.is_reachable()) else { return };
        self.has_set_jump = true;
        let buffer = self.emit.local_slot(buffer);

        let code = &mut self.emit.code;
        let result = code.emit(Instruction::new(Op::SetJump, ir::Type::I32), &[buffer]);
        self.landmarks.may_have_left(code);
        let has_jumped = code.is_non_zero(result);
        let target = self.labels.block(code, label);
        code.exit_if(has_jumped, target.into(), RARELY);
    }
}
