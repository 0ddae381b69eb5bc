//! The machine function as it is being made.

use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::{Features, Symbol, Type};
use weft_mach::{
    Anchor, Block, BlockData, Class, Code, Constant, Exit, Function, JumpTable, Mem, Opcode, Operand, Reg, Slot,
};
use weft_target::x86_64::features::AVX2;

use super::opcodes::{class_of, fits_immediate, sized};
use crate::moves::load_opcode;
use crate::table::{Op as X, Width};

pub struct Emitter {
    out: Function,
    features: Features,
    /// Each floating value is made once.
    floating: FxHashMap<(Opcode, Operand), Reg>,
    vector_constants: FxHashMap<Constant, Reg>,
}

/// A block whose code is being emitted.
pub struct OpenBlock {
    pub block: Block,
    start: u32,
}

impl Emitter {
    /// Begins with a block of each frequency, and room for the code of about so many values.
    pub fn new(frequencies: &[f32], value_count: usize, features: Features) -> Emitter {
        let mut out = Function { code: Code::with_capacity(value_count), ..Function::default() };
        out.virtuals.reserve(value_count);
        out.blocks.reserve(frequencies.len());
        for &frequency in frequencies {
            out.new_block(frequency);
        }
        Emitter { out, features, floating: FxHashMap::default(), vector_constants: FxHashMap::default() }
    }

    pub fn finish(self) -> Function {
        self.out
    }

    /// The place in the source of the instructions that follow.
    #[inline]
    pub fn set_location(&mut self, location: Loc) {
        self.out.code.loc = location;
    }

    #[inline]
    pub fn emit(&mut self, opcode: impl Into<Opcode>, operands: &[Operand]) {
        self.out.code.push(opcode.into(), operands);
    }

    #[inline]
    pub fn emit_to(&mut self, opcode: impl Into<Opcode>, result: Reg, inputs: &[Operand]) {
        let mut operands = [Operand::Reg(result); 5];
        operands[1..=inputs.len()].copy_from_slice(inputs);
        self.emit(opcode, &operands[..=inputs.len()]);
    }

    /// Emits an instruction whose first operand is a fresh general register, and gives that.
    pub fn compute(&mut self, op: X, width: Width, inputs: &[Operand]) -> Reg {
        let result = self.general(width);
        self.emit_to(op.of(width), result, inputs);
        result
    }

    /// The same, with a register for a value of any type.
    pub fn compute_as(&mut self, ty: Type, opcode: impl Into<Opcode>, inputs: &[Operand]) -> Reg {
        let result = self.temporary(ty);
        self.emit_to(opcode, result, inputs);
        result
    }

    /// The address itself in a register.
    pub fn address_register(&mut self, mem: Mem) -> Reg {
        if mem == Mem::based(mem.base, 0) && mem.base.is_virtual() {
            mem.base
        } else {
            self.compute(X::Lea, Width::W64, &[mem.into()])
        }
    }

    /// How many instructions there are so far.
    #[inline]
    pub fn position(&self) -> usize {
        self.out.code.insts.len()
    }

    #[inline]
    pub fn reverse_from(&mut self, start: usize) {
        self.out.code.insts[start..].reverse();
    }

    pub fn new_virtual(&mut self, class: Class, bytes: u8) -> Reg {
        self.out.new_virtual(class, bytes)
    }

    pub fn general(&mut self, width: Width) -> Reg {
        self.new_virtual(Class::General, width.bytes().max(4))
    }

    pub fn temporary(&mut self, ty: Type) -> Reg {
        self.new_virtual(class_of(ty), ty.bytes().max(4) as u8)
    }

    /// Says that something relies on so many low bytes of the register.
    #[inline]
    pub fn rely_on(&mut self, reg: Reg, bytes: u8) {
        let data = &mut self.out.virtuals[reg.index()];
        data.bytes = data.bytes.max(bytes);
    }

    /// Keeps a virtual register out of `xmm16` to `xmm31`.
    pub fn confine(&mut self, reg: Reg) {
        self.out.confine(reg);
    }

    /// A general register that the allocator fills, wherever it is wanted, with `opcode register, input`.
    pub fn floating(&mut self, opcode: Opcode, input: Operand) -> Reg {
        let new = || self.out.new_floating(Class::General, 8, opcode, &[input]);
        *self.floating.entry((opcode, input)).or_insert_with(new)
    }

    /// The same for a load from memory that never changes. Ask once for each place.
    pub fn floating_load(&mut self, ty: Type, load: Opcode, from: Mem) -> Reg {
        self.out.new_floating(class_of(ty), ty.bytes().max(4) as u8, load, &[from.into()])
    }

    pub fn integer(&mut self, number: i64) -> Reg {
        self.floating(X::Mov.into(), Operand::Imm(number))
    }

    /// An immediate if the number fits one, and otherwise a register.
    pub fn number_operand(&mut self, number: i64) -> Operand {
        if fits_immediate(number) { Operand::Imm(number) } else { self.integer(number).into() }
    }

    /// A vector register that holds these 4 to 64 bytes.
    pub fn vector_constant(&mut self, bytes: &[u8]) -> Reg {
        let constant = Constant::new(bytes);
        if let Some(&known) = self.vector_constants.get(&constant) {
            return known;
        }

        let (opcode, input) = self.making_of(bytes);
        let reg = self.out.new_floating(Class::Vector, constant.size(), opcode, input.as_slice());
        self.vector_constants.insert(constant, reg);
        reg
    }

    /// The instruction that puts a constant in a vector register, and its operand.
    ///
    /// A constant of up to 32 bytes is whole in the pool, so that its users can read it there when the sixteen registers
    /// are short. One of 64 bytes would fill a line of the cache.
    fn making_of(&mut self, bytes: &[u8]) -> (Opcode, Option<Operand>) {
        let size = bytes.len() as u32;
        let repeats = |period: usize| bytes.chunks(period).all(|chunk| chunk == &bytes[..period]);
        let (opcode, stored) = match (size, bytes[0]) {
            (_, 0) if repeats(1) => return (X::XmmZero.into(), None),
            (16, 0xff) if repeats(1) => return (X::XmmOnes.into(), None),
            (32, 0xff) if repeats(1) && self.features.contains(AVX2) => return (sized(X::XmmOnes, size).into(), None),
            (64, 0xff) if repeats(1) => return (sized(X::ZmmOnes, size).into(), Some(Operand::Imm(0xff))),
            (64, _) if repeats(4) => (sized(X::Vpbroadcast.of(Width::W32), size).into(), 4),
            (64, _) if repeats(8) => (sized(X::Vpbroadcast.of(Width::W64), size).into(), 8),
            (64, _) if repeats(16) => (sized(X::Vbroadcasti128, size).into(), 16),
            _ => (load_opcode(Class::Vector, size as u8), bytes.len()),
        };
        (opcode, Some(self.pooled(&bytes[..stored]).into()))
    }

    fn pooled(&mut self, bytes: &[u8]) -> Mem {
        Mem::at(Anchor::Constant(self.out.constants.push(Constant::new(bytes))), 0)
    }

    /// A mask register that holds these bits.
    pub fn lane_mask(&mut self, bits: u64) -> Reg {
        let key = (X::Kmov.into(), Operand::Imm(bits as i64));
        if let Some(&known) = self.floating.get(&key) {
            return known;
        }

        let width = [Width::W16, Width::W32].into_iter().find(|width| bits >> width.bits() == 0).unwrap_or(Width::W64);
        let size = width.bytes().max(4);
        let place = self.pooled(&bits.to_le_bytes()[..size.into()]);
        let reg = self.out.new_floating(Class::Mask, size, X::Kmov.of(width), &[place.into()]);
        self.floating.insert(key, reg);
        reg
    }

    pub fn new_block(&mut self, frequency: f32) -> Block {
        self.out.new_block(frequency)
    }

    #[inline]
    pub fn block_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.out.blocks[block]
    }

    /// Begins a block that the IR lacks. Not for use once the current block's own code has begun.
    pub fn open_block(&mut self, frequency: f32) -> OpenBlock {
        OpenBlock { block: self.new_block(frequency), start: self.out.code.position() }
    }

    pub fn close_block(&mut self, open: OpenBlock, exit: Exit) -> Block {
        self.out.blocks[open.block].exit = exit;
        self.assign_code(open.block, open.start as usize);
        open.block
    }

    /// Gives a block the code from `start` on.
    pub fn assign_code(&mut self, block: Block, start: usize) {
        self.out.blocks[block].insts = start as u32..self.out.code.position();
    }

    /// The code so far with a block's exit, for what edits finished instructions.
    pub fn code_and_exit(&mut self, block: Block) -> (&mut Code, &mut Exit) {
        (&mut self.out.code, &mut self.out.blocks[block].exit)
    }

    pub fn add_table(&mut self, entries: Vec<Block>) -> JumpTable {
        self.out.tables.push(entries)
    }

    pub fn add_template(&mut self, template: Vec<u8>) -> Operand {
        self.out.templates.push(template);
        Operand::Template(self.out.templates.len() as u32 - 1)
    }

    pub fn add_label(&mut self, symbol: Symbol, block: Block) {
        self.out.labels.push((symbol, block));
    }

    pub fn new_slot(&mut self, bytes: u64, align: u32) -> Slot {
        self.out.new_slot(bytes, align)
    }

    /// Puts a slot above all others but those that this was called for before.
    pub fn place_high(&mut self, slot: Slot) {
        self.out.highest_slots.push(slot);
    }

    /// Where a landing pad leaves the exception.
    pub fn exception_place(&mut self) -> Mem {
        let slot = self.out.exception.unwrap_or_else(|| self.out.new_slot(8, 8));
        self.out.exception = Some(slot);
        Mem::slot(slot)
    }

    /// Makes room for a call's arguments on the stack.
    pub fn reserve_outgoing(&mut self, bytes: u64) {
        self.out.outgoing_bytes = self.out.outgoing_bytes.max(bytes.try_into().unwrap_or(u32::MAX));
    }

    pub fn note_detour(&mut self) {
        self.out.has_detours = true;
    }

    pub fn require_frame_pointer(&mut self) {
        self.out.frame_pointer = true;
    }

    pub fn has_frame_pointer(&self) -> bool {
        self.out.frame_pointer
    }
}
