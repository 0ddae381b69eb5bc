//! What the allocator, the frame and the layout need to know of an instruction set.

use super::code::{Code, Opcode};
use super::function::Function;
use super::operand::{Block, Condition, Mem, Operand, Role};
use super::register::{Class, PReg, RegSet};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct InstFlags: u8 {
        const READS_FLAGS = 1;
        /// No later instruction relies on what the flags held before.
        const WRITES_FLAGS = 1 << 1;
        /// Needs an aligned stack and destroys what lies below the stack pointer. Not for tail calls.
        const CALL = 1 << 2;
        /// `[Def, Use]`, and with an address as its second operand it loads the register's bytes unchanged.
        const PLAIN_LOAD = 1 << 3;
        /// Its clobbers may be written before its uses are read, and hold no `Def`, as in inline assembly.
        const EARLY_CLOBBERS = 1 << 4;
        /// Must appear exactly once in the output, as inline assembly that defines a label must.
        const UNIQUE = 1 << 5;
        /// Keeps no more of any vector register than [`Conventions::saved_vector_bytes`], as a call does.
        const NARROWS_VECTORS = 1 << 6;
    }
}

/// The part of an instruction's row that does not concern its encoding.
#[derive(Clone, Copy, Debug)]
pub struct InstInfo {
    pub name: &'static str,
    /// The role of the `Operand::Reg` at each position. Any other kind of operand may stand there instead.
    pub roles: &'static [Role],
    pub clobbers: RegSet,
    pub flags: InstFlags,
}

/// The registers and the stack of a target.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// The allocatable registers of each [`Class`], the cheapest first; the frame pointer is among them.
    pub order: [&'static [PReg]; Class::COUNT],
    /// The registers that every instruction can name, of all classes. A confined value gets no other.
    pub universal: RegSet,
    /// The size of a vector register.
    pub vector_bytes: u8,
    /// A narrower vector is always confined, since no instruction would move it from the other registers.
    pub least_unconfined_bytes: u8,
    /// What the function must give back as it found it, of any class. Each call says for itself what it destroys.
    pub callee_saved: RegSet,
    /// Those of `order` that the function leaves alone. None of them is in `callee_saved`.
    pub reserved: RegSet,
    /// The registers that a landing pad finds as they were at the call.
    pub restored_by_unwinder: RegSet,
    /// How many low bytes of a callee-saved vector register are meant. In a function with wider values, no vector
    /// register outlives a call.
    pub saved_vector_bytes: u8,
    pub stack_pointer: PReg,
    pub frame_pointer: PReg,
    /// The size of the return address, and of each saved general register.
    pub word_bytes: u32,
    pub stack_align: u32,
    /// Bytes below the stack pointer that a function without calls may use.
    pub red_zone: u32,
}

impl Conventions {
    /// The allocatable registers of a class.
    pub fn all(&self, class: Class) -> RegSet {
        RegSet::of(self.order[class as usize])
    }
}

/// A frame. Downwards from the caller's stack: the return address, the frame pointer if it is one, `saved`, `bytes`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// The frame pointer is saved first and then points at its saved value. The stack pointer may move in the body.
    pub frame_pointer: bool,
    /// The other general registers to save.
    pub saved: RegSet,
    /// How far the stack pointer drops after those are pushed.
    pub bytes: u32,
    /// The vector registers to save. They lie above all slots.
    pub saved_vectors: RegSet,
    /// How far below the canonical frame address the room for them begins.
    pub vectors_depth: u32,
    /// The prologue ends by rounding the stack pointer down to a multiple of this, and the slots are counted from
    /// there. Such a frame has a frame pointer.
    pub realignment: Option<u32>,
}

impl Frame {
    /// How many registers the prologue saves, beside the frame pointer.
    pub fn save_count(&self) -> usize {
        (self.saved | self.saved_vectors).len() as usize
    }

    /// Each vector register to save, with the offset of its place from the canonical frame address.
    pub fn vector_saves(&self, conventions: &Conventions) -> impl Iterator<Item = (PReg, i32)> + use<> {
        let top = -(self.vectors_depth as i32);
        let bytes = i32::from(conventions.saved_vector_bytes);
        self.saved_vectors.iter().zip(1..).map(move |(reg, count)| (reg, top - count * bytes))
    }
}

/// An instruction set. Hooks that take `code` push instructions; none of those but the prologue, the epilogue and
/// [`Target::polish`] may add a change to the flags. `bytes` is the size of the value concerned.
pub trait Target {
    fn conventions(&self) -> &Conventions;

    /// Never asked about a pseudo-instruction.
    fn info(&self, opcode: Opcode) -> &InstInfo;

    /// The properties of any instruction, even a pseudo-instruction.
    fn flags(&self, opcode: Opcode) -> InstFlags {
        if opcode.is_pseudo() { InstFlags::empty() } else { self.info(opcode).flags }
    }

    /// Copies within a class.
    fn copy(&self, code: &mut Code, to: PReg, from: PReg, bytes: u8);

    /// Exchanges two registers of a class.
    fn swap(&self, code: &mut Code, first: PReg, second: PReg, bytes: u8);

    fn load(&self, code: &mut Code, to: PReg, from: Mem, bytes: u8);

    fn store(&self, code: &mut Code, to: Mem, from: PReg, bytes: u8);

    /// Stores what this floating definition yields, without a register; or pushes nothing and returns false.
    fn store_floating(&self, code: &mut Code, to: Mem, opcode: Opcode, operands: &[Operand], bytes: u8) -> bool;

    /// The opcode that does the same when the `Use` register at `position` is replaced by an address, which holds
    /// `bytes` bytes, aligned to their size or else as the stack is. None if the instruction has an address already,
    /// or would read more.
    fn fold_load(&self, opcode: Opcode, operands: &[Operand], position: usize, bytes: u8) -> Option<Opcode>;

    /// For an instruction that begins `[Def, Tied(0)]`, pushes the form that updates all `bytes` at `place` instead;
    /// or pushes nothing and returns false. The other operands are already physical.
    fn fold_update(&self, code: &mut Code, opcode: Opcode, operands: &[Operand], place: Mem, bytes: u8) -> bool;

    /// For an instruction that begins with a result and two sources, all in registers, exchanges the sources,
    /// adjusts what else must change (a condition) and gives the opcode to use; or changes nothing.
    fn commute(&self, opcode: Opcode, operands: &mut [Operand]) -> Option<Opcode>;

    /// For an instruction that begins `[Def, Tied(0)]` and whose flags nothing reads, pushes one that allows those
    /// two physical registers to differ; or pushes nothing and returns false.
    fn untie(&self, code: &mut Code, opcode: Opcode, operands: &[Operand]) -> bool;

    /// Pushes a cheaper form of a finished instruction, such as zeroing by exclusive or, and returns true; pushing
    /// nothing then deletes it. `flags_live` says that something later reads the flags as they are after it.
    fn polish(&self, code: &mut Code, opcode: Opcode, operands: &[Operand], flags_live: bool) -> bool;

    /// The bytes that a finished instruction takes, or a guess if they depend on its place. None if there is no telling.
    fn likely_size(&self, opcode: Opcode, operands: &[Operand]) -> Option<u32>;

    /// Adds what depends on the physical registers, before the frame is built and the blocks are laid out.
    fn after_allocation(&self, _func: &mut Function) {}

    /// Begins a landing pad: stores the exception, and makes up results; see [`Operand::Unwinds`].
    fn receive_exception(&self, code: &mut Code, to: Mem, hidden_results: u8);

    fn jump(&self, code: &mut Code, to: Block);

    /// Goes to `to` if the condition holds, else to `otherwise`, which the caller places or jumps to next.
    fn branch(&self, code: &mut Code, condition: Condition, to: Block, otherwise: Block);

    fn invert(&self, condition: Condition) -> Condition;

    /// Builds the frame, with an [`Opcode::UNWIND`] after each step that needs one. Changes no allocatable register.
    fn prologue(&self, code: &mut Code, frame: &Frame);

    /// Takes the frame down, short of returning. Of the unwinding changes, it need only state the `Cfa` ones.
    fn epilogue(&self, code: &mut Code, frame: &Frame);
}
