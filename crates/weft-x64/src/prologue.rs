//! The instructions that build a frame and take it down, with what they tell the unwinder.

use weft_ir::{CodeFlags, CodeOptions};
use weft_mach::{Code, Conventions, Frame, Mem, Operand, PReg, Unwind};

use crate::abi::{PAGE_BYTES, STACK_ALIGN};
use crate::moves::Moves;
use crate::table::Op;
use crate::table::Width::W64;
use crate::table::registers::{R11, RBP, RSP};

/// How one function's frame is built.
pub(crate) struct FrameBuilder<'a> {
    pub conventions: &'a Conventions,
    pub options: CodeOptions,
    pub moves: &'a Moves,
}

impl FrameBuilder<'_> {
    pub fn prologue(&self, code: &mut Code, frame: &Frame) {
        let mut depth = 8;
        if frame.frame_pointer {
            depth += 8;
            code.push(Op::Push.into(), &[RBP.into()]);
            code.push_unwind(Unwind::Cfa(RSP, depth));
            code.push_unwind(Unwind::Saved(RBP, -depth));
            self.moves.copy(code, RBP, RSP, 8);
            code.push_unwind(Unwind::Cfa(RBP, depth));
        }
        for reg in frame.saved.iter() {
            depth += 8;
            code.push(Op::Push.into(), &[reg.into()]);
            if !frame.frame_pointer {
                code.push_unwind(Unwind::Cfa(RSP, depth));
            }
            code.push_unwind(Unwind::Saved(reg, -depth));
        }

        let probes_stack = self.options.has(CodeFlags::STACK_CLASH_PROTECTION);
        let mut descent = Descent { code, depth, is_described: !frame.frame_pointer };
        if probes_stack && frame.bytes >= PAGE_BYTES {
            descent.lower_by_pages(frame.bytes);
        } else {
            descent.lower(frame.bytes);
        }

        for (reg, offset) in frame.vector_saves(self.conventions) {
            self.moves.store(code, in_frame(frame, offset), reg, self.conventions.saved_vector_bytes);
            code.push_unwind(Unwind::Saved(reg, offset));
        }
        // Such a frame is aligned to only eight bytes, but its callees get the usual stack.
        if self.options.has(CodeFlags::REALIGN_STACK) {
            align_stack(code, STACK_ALIGN);
        }
        if let Some(align) = frame.realignment {
            // What is left of the last page, with the bytes that rounding skips, could amount to a whole one.
            if probes_stack && frame.bytes + align >= PAGE_BYTES {
                touch_stack(code);
            }
            align_stack(code, align);
        }
    }

    pub fn epilogue(&self, code: &mut Code, frame: &Frame) {
        for (reg, offset) in frame.vector_saves(self.conventions) {
            self.moves.load(code, reg, in_frame(frame, offset), self.conventions.saved_vector_bytes);
        }

        let mut saved_bytes = 8 * frame.saved.len() as i32;
        if frame.frame_pointer && saved_bytes > 0 {
            code.push(Op::Lea.into(), &[RSP.into(), Mem::based(RBP.into(), -saved_bytes).into()]);
        } else if !frame.frame_pointer && frame.bytes > 0 {
            adjust_stack(code, Op::Add, frame.bytes);
            code.push_unwind(Unwind::Cfa(RSP, saved_bytes + 8));
        }
        for reg in (0..16).rev().map(PReg).filter(|&reg| frame.saved.contains(reg)) {
            code.push(Op::Pop.into(), &[reg.into()]);
            if !frame.frame_pointer {
                code.push_unwind(Unwind::Cfa(RSP, saved_bytes));
            }
            saved_bytes -= 8;
        }
        if frame.frame_pointer {
            if frame.saved.is_empty() {
                code.push(Op::Leave.into(), &[]);
            } else {
                code.push(Op::Pop.into(), &[RBP.into()]);
            }
            code.push_unwind(Unwind::Cfa(RSP, 8));
        }
    }
}

fn adjust_stack(code: &mut Code, op: Op, bytes: u32) {
    code.push(op.of(W64), &[RSP.into(), RSP.into(), Operand::Imm(bytes.into())]);
}

fn align_stack(code: &mut Code, align: u32) {
    code.push(Op::And.of(W64), &[RSP.into(), RSP.into(), Operand::Imm(-i64::from(align))]);
}

fn touch_stack(code: &mut Code) {
    code.push(Op::Or.in_memory(W64), &[Mem::based(RSP.into(), 0).into(), Operand::Imm(0)]);
}

/// The place at this offset from the canonical frame address, once the frame is built.
fn in_frame(frame: &Frame, offset: i32) -> Mem {
    if frame.frame_pointer {
        Mem::based(RBP.into(), 16 + offset)
    } else {
        let depth = 8 + 8 * frame.saved.len() + frame.bytes;
        Mem::based(RSP.into(), depth as i32 + offset)
    }
}

/// The stack pointer on its way down in a prologue.
struct Descent<'a> {
    code: &'a mut Code,
    /// Below the canonical frame address.
    depth: i32,
    /// Whether unwinding counts from the stack pointer.
    is_described: bool,
}

impl Descent<'_> {
    fn describe(&mut self, reg: PReg, lower_by: u32) {
        self.depth += lower_by as i32;
        if self.is_described {
            self.code.push_unwind(Unwind::Cfa(reg, self.depth));
        }
    }

    fn lower(&mut self, bytes: u32) {
        if bytes > 0 {
            adjust_stack(self.code, Op::Sub, bytes);
            self.describe(RSP, bytes);
        }
    }

    /// Touches each page, so that the gap below the stack cannot be stepped over.
    fn lower_by_pages(&mut self, bytes: u32) {
        if bytes < 2 * PAGE_BYTES {
            self.lower(PAGE_BYTES);
            touch_stack(self.code);
            return self.lower(bytes - PAGE_BYTES);
        }
        // The loop's register may be in use, since a prologue need not be at the entry.
        let rest = bytes - 8;
        let pages = rest / PAGE_BYTES * PAGE_BYTES;
        self.code.push(Op::Push.into(), &[R11.into()]);
        self.describe(RSP, 8);
        self.code.push(Op::Lea.into(), &[R11.into(), Mem::based(RSP.into(), -(pages as i32)).into()]);
        self.describe(R11, pages);
        self.code.push(Op::ProbeLoop.into(), &[R11.into()]);
        self.describe(RSP, 0);
        self.lower(rest - pages);
        self.code.push(Op::Mov.into(), &[R11.into(), Mem::based(RSP.into(), rest as i32).into()]);
    }
}
