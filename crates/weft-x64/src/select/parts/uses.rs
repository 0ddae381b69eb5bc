//! How each value is used, from one forward walk before selection.

use cranelift_entity::EntityRef;
use weft_ir::{Block, Function, Op, Symbols, Type, Value};

use crate::table::Width;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Marks: u8 {
        const MUST_RUN = 1;
        const USED_AS_DATA = 1 << 1;
        const USED_IN_OTHER_BLOCK = 1 << 2;
        const SIGN_EXTENDED = 1 << 3;
        const SIGN_EXTENDED_TO_64 = 1 << 4;
    }
}

/// A stretch of one block in which nothing has an effect, so that memory stays as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Epoch(u32);

impl Epoch {
    /// No instruction is in it.
    pub const NONE: Epoch = Epoch(u32::MAX);
}

#[derive(Clone, Copy)]
struct Entry {
    epoch: Epoch,
    count: u8,
    marks: Marks,
}

pub struct Uses {
    entries: Vec<Entry>,
    frame_escapes: bool,
    calls_returns_twice: bool,
}

impl Uses {
    pub fn new(func: &Function, symbols: &Symbols, order: &[Block]) -> Uses {
        let unused = Entry { epoch: Epoch(0), count: 0, marks: Marks::empty() };
        let mut uses =
            Uses { entries: vec![unused; func.value_count()], frame_escapes: false, calls_returns_twice: false };

        let mut effects = 0;
        for &block in order {
            for value in func.instructions(block) {
                uses.entries[value.index()].epoch = Epoch(effects);
                if matches!(func.op(value), Op::BeginLifetime | Op::EndLifetime) {
                    continue;
                }
                uses.note_operands(func, block, value);
                // Nothing asks for the register of a tuple, so even a pure `asm` is marked here.
                if func.has_effect(value) || func.op(value) == Op::Asm {
                    uses.mark(value, Marks::MUST_RUN);
                    uses.calls_returns_twice |= symbols.returns_twice(func, value);
                    // A check changes no memory.
                    effects += u32::from(!matches!(func.op(value), Op::Check | Op::CheckAccess));
                }
            }
            for &edge in func.outgoing(block) {
                for argument in func.arguments(edge) {
                    uses.note_data(func, block, argument);
                }
            }
        }
        uses
    }

    /// Stops counting at its greatest value.
    #[inline]
    pub fn count(&self, value: Value) -> u8 {
        self.entries[value.index()].count
    }

    #[inline]
    pub fn epoch(&self, instruction: Value) -> Epoch {
        self.entries[instruction.index()].epoch
    }

    /// Whether the instruction is selected even if nothing asks for its result.
    #[inline]
    pub fn must_run(&self, instruction: Value) -> bool {
        self.has(instruction, Marks::MUST_RUN)
    }

    /// Whether some use is neither an address nor the base of one.
    #[inline]
    pub fn is_used_as_data(&self, value: Value) -> bool {
        self.has(value, Marks::USED_AS_DATA)
    }

    #[inline]
    pub fn is_used_in_other_block(&self, value: Value) -> bool {
        self.has(value, Marks::USED_IN_OTHER_BLOCK)
    }

    /// For a load that is sign-extended somewhere, and so extends as it loads: to what width.
    #[inline]
    pub fn sign_extension(&self, load: Value) -> Option<Width> {
        if self.has(load, Marks::SIGN_EXTENDED_TO_64) {
            Some(Width::W64)
        } else if self.has(load, Marks::SIGN_EXTENDED) {
            Some(Width::W32)
        } else {
            None
        }
    }

    /// Whether a callee might reach into this function's frame.
    pub fn frame_escapes(&self) -> bool {
        self.frame_escapes
    }

    /// Whether the function calls one such as `setjmp`.
    pub fn calls_returns_twice(&self) -> bool {
        self.calls_returns_twice
    }

    #[inline]
    fn has(&self, value: Value, mark: Marks) -> bool {
        self.entries[value.index()].marks.contains(mark)
    }

    #[inline]
    fn mark(&mut self, value: Value, mark: Marks) {
        self.entries[value.index()].marks |= mark;
    }

    #[inline]
    fn note_operands(&mut self, func: &Function, block: Block, user: Value) {
        // So many of the first operands are addresses.
        let mut addresses = 0;
        match func.op(user) {
            Op::Load | Op::Store | Op::MemSet | Op::Prefetch | Op::CheckAccess => addresses = 1,
            Op::MemCopy | Op::MemMove => addresses = 2,
            Op::PtrAdd => {
                let (base, offset) = func.operand_pair(user);
                self.frame_escapes |= func.op(base) == Op::SlotAddress;
                // An address has room for any number of constants, but for only one index.
                let base_is_offset = func.op(base) == Op::PtrAdd && func.is_constant(func.operand(base, 1));
                if func.is_constant(offset) || base_is_offset {
                    addresses = 1;
                }
            }
            Op::SExt => self.note_sign_extension(func, user),
            Op::Alloca | Op::FrameAddress | Op::VaStart => self.frame_escapes = true,
            _ => {}
        }

        for (index, operand) in func.operands(user).enumerate() {
            if index < addresses {
                self.note(func, block, operand);
            } else {
                self.note_data(func, block, operand);
            }
        }
    }

    fn note_sign_extension(&mut self, func: &Function, extension: Value) {
        let operand = func.operand(extension, 0);
        if func.op(operand) == Op::Load && func.ty(operand) != Type::I1 {
            let is_to_64 = func.ty(extension) == Type::I64;
            self.mark(operand, if is_to_64 { Marks::SIGN_EXTENDED_TO_64 } else { Marks::SIGN_EXTENDED });
        }
    }

    #[inline]
    fn note(&mut self, func: &Function, block: Block, value: Value) {
        let entry = &mut self.entries[value.index()];
        entry.count = entry.count.saturating_add(1);
        if func.block_of(value) != Some(block) {
            entry.marks |= Marks::USED_IN_OTHER_BLOCK;
        }
    }

    #[inline]
    fn note_data(&mut self, func: &Function, block: Block, value: Value) {
        self.note(func, block, value);
        self.mark(value, Marks::USED_AS_DATA);
        self.frame_escapes |= func.op(value) == Op::SlotAddress;
    }
}
