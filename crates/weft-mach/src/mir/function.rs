//! A machine function, before register allocation and when finished.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;
use weft_base::Loc;
use weft_ir::Profile;

use super::code::{Code, Inst, Opcode};
use super::operand::{Block, Condition, ConstantId, JumpTable, Operand, Slot, Symbol};
use super::register::{Class, Reg};
use super::trace::{Description, Trace};

#[derive(Clone, Copy, Debug)]
pub struct VirtualData {
    pub class: Class,
    /// How many low bytes its readers rely on: a power of two from 4 to 64. Moves and spills keep that many. A register
    /// that is copied or passed to a wider one is widened to match.
    pub bytes: u8,
    /// See [`Function::confine`].
    pub is_confined: bool,
    /// See [`Function::new_floating`].
    pub floating: Option<Inst>,
}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub bytes: u64,
    /// At most the stack's own alignment, unless [`Function::may_realign`].
    pub align: u32,
}

/// Read-only data, aligned to its size, which is a power of two from 4 to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    padded: [u8; Constant::MOST_BYTES],
    size: u8,
}

impl Constant {
    const MOST_BYTES: usize = 64;

    pub fn new(bytes: &[u8]) -> Constant {
        let mut padded = [0; Constant::MOST_BYTES];
        padded[..bytes.len()].copy_from_slice(bytes);
        Constant { padded, size: bytes.len() as u8 }
    }

    /// The low `size` bytes of a number, least significant first.
    pub fn from_bits(bits: u128, size: u8) -> Constant {
        Constant::new(&bits.to_le_bytes()[..size.into()])
    }

    pub fn size(&self) -> u8 {
        self.size
    }

    pub fn bytes(&self) -> &[u8] {
        &self.padded[..self.size.into()]
    }
}

impl Hash for Constant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.bytes());
    }
}

/// What may unwind in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The call that is marked with [`Operand::Unwinds`]. What follows it in the block runs on both edges.
    Call,
    /// Any instruction. The second edge passes nothing, and leads to a block without other predecessors.
    Fault,
}

/// How control leaves a block. Direct jumps and branches become instructions only once blocks are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// Along its one edge.
    Jump,
    /// Along its first edge if the flags meet the condition, else along its second.
    Branch(Condition),
    /// The last instruction jumps through the table. There is one edge for each distinct block in it.
    Table(JumpTable),
    /// The last instruction jumps to a computed address. Its edges lead to labelled blocks without parameters or
    /// other predecessors.
    Computed,
    /// Along its second edge if it has unwound, else along its first.
    Unwind(Cause),
    /// The last instruction returns or makes a tail call. The epilogue goes before it, so it must take its
    /// registers with `UseIn` and none of them may be callee-saved.
    Return,
    /// It does not.
    #[default]
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: Block,
    /// The share of its block's executions that take it, from 0 to 1.
    pub probability: f32,
    /// One virtual register for each parameter of `to`.
    pub arguments: SmallVec<[Reg; 4]>,
}

impl Edge {
    pub fn new(to: Block, probability: f32) -> Edge {
        Edge { to, probability, arguments: SmallVec::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub parameters: SmallVec<[Reg; 4]>,
    /// Its instructions, in [`Function::code`].
    pub insts: Range<u32>,
    pub exit: Exit,
    pub edges: SmallVec<[Edge; 2]>,
    /// Executions for each call of the function.
    pub frequency: f32,
    /// After allocation: the location of the jumps that layout adds to it.
    pub exit_location: Loc,
}

/// A function in SSA form over virtual registers.
///
/// The first block is the entry, and no edge leads to it. Other blocks come in any order; critical edges, unreachable
/// blocks and irreducible flow are all allowed. The flags may stay live along an edge.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub code: Code,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub virtuals: Vec<VirtualData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub constants: PrimaryMap<ConstantId, Constant>,
    pub tables: PrimaryMap<JumpTable, Vec<Block>>,
    /// The blocks whose address is taken, with the symbol that names each.
    pub labels: Vec<(Symbol, Block)>,
    pub templates: Vec<Vec<u8>>,
    /// Room for the stack arguments of its calls, which are stored upwards from the stack pointer.
    pub outgoing_bytes: u32,
    /// What those arguments need of the stack pointer. The rule for [`SlotData::align`] holds.
    pub outgoing_align: u32,
    /// The stack pointer stays put in the body and no instruction needs the frame pointer's register, so the
    /// prologue may align the frame beyond the stack. That register is set aside, whether or not it comes to that.
    pub may_realign: bool,
    /// It moves the stack pointer or reads the frame pointer, or the user asked for one.
    pub frame_pointer: bool,
    /// It calls a function such as `setjmp`, so no two values share a stack slot. That call must clobber all registers.
    pub returns_twice: bool,
    /// The target adds code after layout, which needs the room below the stack pointer.
    pub has_detours: bool,
    /// The slots in which the target keeps values that the allocator does not see.
    pub value_slots: Vec<Slot>,
    /// Its allocation goes through the checker, even in a build without debug assertions.
    pub is_checked: bool,
    /// The slots that lie highest, from the top down: the stack protector's, and those that it watches. A repeat
    /// is ignored.
    pub highest_slots: Vec<Slot>,
    /// Where landing pads keep the exception, if it has any.
    pub exception: Option<Slot>,
    /// None unless its frequencies were measured.
    pub profile: Option<Profile>,
    /// The blocks that training never reached may go into another section.
    pub may_have_cold_part: bool,
    pub trace: Option<Box<Trace>>,
}

impl Function {
    pub fn new_block(&mut self, frequency: f32) -> Block {
        self.blocks.push(BlockData { frequency, ..BlockData::default() })
    }

    pub fn new_virtual(&mut self, class: Class, bytes: u8) -> Reg {
        self.virtuals.push(VirtualData { class, bytes, is_confined: false, floating: None });
        Reg::from_index(self.virtuals.len() - 1)
    }

    /// Keeps a virtual register among the [universal](super::Conventions::universal) ones. A floating one must then
    /// not be demanded in another.
    pub fn confine(&mut self, reg: Reg) {
        self.virtuals[reg.index()].is_confined = true;
    }

    /// A register with no place of definition, usable anywhere: a constant, an address, a stack argument.
    ///
    /// The allocator issues `opcode register, inputs...` wherever the value is wanted, before a loop if a register is
    /// free, and never spills it. That instruction must read no virtual register, give the same result everywhere and
    /// leave the flags alone. Ask once for each distinct value.
    pub fn new_floating(&mut self, class: Class, bytes: u8, opcode: Opcode, inputs: &[Operand]) -> Reg {
        let reg = self.new_virtual(class, bytes);
        let mut operands = SmallVec::<[Operand; 3]>::from_slice(&[reg.into()]);
        operands.extend_from_slice(inputs);
        self.virtuals[reg.index()].floating = Some(self.code.make(opcode, &operands));
        reg
    }

    /// The size of its largest virtual register.
    pub fn widest_value(&self) -> u8 {
        self.virtuals.iter().map(|data| data.bytes).max().unwrap_or(0)
    }

    pub fn new_slot(&mut self, bytes: u64, align: u32) -> Slot {
        self.slots.push(SlotData { bytes, align })
    }

    pub fn insts(&self, block: Block) -> &[Inst] {
        let range = &self.blocks[block].insts;
        &self.code.insts[range.start as usize..range.end as usize]
    }
}

/// Where the patchable instructions of a function begin. The object lists that place.
#[derive(Clone, Copy, Debug)]
pub enum PatchStart {
    /// So many bytes before its entry. They are not in its code.
    Before(u16),
    /// So many bytes into its code.
    After(u16),
}

/// A function ready to encode: one straight sequence, with physical registers, real jumps, prologue and epilogues.
///
/// Its only pseudo-instructions are [`Opcode::LABEL`] and those after it. Every block named by an operand, a table or a
/// label has exactly one `LABEL`.
#[derive(Clone, Debug, Default)]
pub struct Finished {
    pub code: Code,
    /// Blocks are numbered below this.
    pub block_count: usize,
    /// The fixed part of the frame, with the return address.
    pub frame_bytes: u32,
    /// What variables and spills take, also in the red zone.
    pub slot_bytes: u32,
    pub constants: PrimaryMap<ConstantId, Constant>,
    pub tables: PrimaryMap<JumpTable, Vec<Block>>,
    pub labels: Vec<(Symbol, Block)>,
    pub templates: Vec<Vec<u8>>,
    pub has_cold_part: bool,
    pub patch_start: Option<PatchStart>,
    /// The routine that finds its landing pads, if it has any.
    pub personality: Option<Symbol>,
    /// With `-g`, until [`crate::describe`] makes the description of it.
    pub trace: Option<Box<Trace>>,
    pub description: Option<Arc<Description>>,
}

impl Finished {
    /// The position of [`Opcode::COLD_PART`].
    pub fn cold_part(&self) -> Option<u32> {
        if !self.has_cold_part {
            return None;
        }
        self.code.insts.iter().rposition(|inst| inst.opcode == Opcode::COLD_PART).map(|position| position as u32)
    }
}
