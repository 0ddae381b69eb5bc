//! What selection knows of each value's uses, from one forward walk.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use weft_ir::{Block, Function, Op, Symbols, Type, Value};
use weft_mach::Reg;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Marks: u8 {
        /// It has an effect, or a selected instruction reads its register.
        const NEEDED = 1;
        /// Some use is neither an address nor the base of one.
        const USED_AS_DATA = 1 << 1;
        const USED_IN_OTHER_BLOCK = 1 << 2;
        /// A load that is sign-extended somewhere, and so extends as it loads: to 32 bits, or with the next to 64.
        const SIGNED = 1 << 3;
        const SIGNED_TO_64 = 1 << 4;
        /// A parameter that points to the caller's copy on the stack.
        const INCOMING_COPY = 1 << 5;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub reg: Reg,
    /// Two instructions have the same one if they are in one block with no effect between them.
    pub epoch: u32,
    /// Stops counting at its greatest value.
    pub uses: u8,
    pub marks: Marks,
}

pub(super) struct Facts {
    values: Vec<Fact>,
    /// A callee might reach into this function's frame.
    pub frame_escapes: bool,
    /// It calls a function such as `setjmp`.
    pub returns_twice: bool,
}

impl Facts {
    pub fn new(func: &Function, symbols: &Symbols, order: &[Block]) -> Facts {
        let blank = Fact { reg: Reg::NONE, epoch: 0, uses: 0, marks: Marks::empty() };
        let mut facts = Facts { values: vec![blank; func.value_count()], frame_escapes: false, returns_twice: false };
        let mut epoch = 0;
        for &block in order {
            for value in func.instructions(block) {
                facts[value].epoch = epoch;
                facts.note_operands(func, block, value);
                // Nothing asks for the register of a tuple, so even a pure `asm` is marked here.
                if func.has_effect(value) && func.op(value) != Op::EndLifetime || func.op(value) == Op::Asm {
                    facts[value].marks |= Marks::NEEDED;
                    facts.returns_twice |= symbols.returns_twice(func, value);
                    epoch += 1;
                }
            }
            for &edge in func.outgoing(block) {
                func.arguments(edge).for_each(|argument| facts.note_data(func, block, argument));
            }
        }
        facts
    }

    #[inline]
    fn note_operands(&mut self, func: &Function, block: Block, user: Value) {
        let addresses = match func.op(user) {
            Op::Load | Op::Store | Op::MemSet => 1,
            Op::MemCopy | Op::MemMove => 2,
            Op::EndLifetime => return,
            Op::PtrAdd => {
                let (base, offset) = func.operand_pair(user);
                self.frame_escapes |= func.op(base) == Op::SlotAddress;
                // An address has room for any number of constants, but for only one index.
                let base_is_offset = func.op(base) == Op::PtrAdd && func.is_constant(func.operand(base, 1));
                usize::from(func.is_constant(offset) || base_is_offset)
            }
            Op::SExt => {
                let operand = func.operand(user, 0);
                if func.op(operand) == Op::Load && func.ty(operand) != Type::I1 {
                    self[operand].marks |= Marks::SIGNED;
                    if func.ty(user) == Type::I64 {
                        self[operand].marks |= Marks::SIGNED_TO_64;
                    }
                }
                0
            }
            Op::Alloca | Op::FrameAddress | Op::VaStart => {
                self.frame_escapes = true;
                0
            }
            _ => 0,
        };
        for (index, operand) in func.operands(user).enumerate() {
            if index < addresses {
                self.note(func, block, operand);
            } else {
                self.note_data(func, block, operand);
            }
        }
    }

    #[inline]
    fn note(&mut self, func: &Function, block: Block, value: Value) {
        let fact = &mut self[value];
        fact.uses = fact.uses.saturating_add(1);
        if func.block_of(value) != Some(block) {
            fact.marks |= Marks::USED_IN_OTHER_BLOCK;
        }
    }

    #[inline]
    fn note_data(&mut self, func: &Function, block: Block, value: Value) {
        self.note(func, block, value);
        self[value].marks |= Marks::USED_AS_DATA;
        self.frame_escapes |= func.op(value) == Op::SlotAddress;
    }
}

impl Index<Value> for Facts {
    type Output = Fact;

    #[inline]
    fn index(&self, value: Value) -> &Fact {
        &self.values[value.index()]
    }
}

impl IndexMut<Value> for Facts {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Fact {
        &mut self.values[value.index()]
    }
}
