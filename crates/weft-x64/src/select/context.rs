//! The state of selection, and the ways to turn a value into an operand.

use rustc_hash::FxHashMap;
use weft_ir::{Block, Function, Op, Symbols, Type, Value};
use weft_mach::{Anchor, Class, Code, Constant, Exit, Goal, Mem, Opcode, Operand, Reg, Role};

use super::facts::{Facts, Marks};
use super::x87::Program;
use crate::options::{Options, Unsupported};
use crate::runtime::Runtime;
use crate::table::{Op as X, Width};
use crate::target::load_opcode;

/// How many casts in a row a pattern looks through.
const CASTS_SKIPPED: usize = 4;

pub(super) struct Selector<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub runtime: &'a Runtime,
    pub options: &'a Options,
    pub facts: Facts,
    pub out: weft_mach::Function,
    pub x87: Program,
    /// An `asm` that cannot do without `rbp`. Whether the frame takes that is known only at the end.
    pub refusal_with_frame_pointer: Option<Unsupported>,
    /// The block being selected. Each keeps its number in the machine function.
    pub block: Block,
    /// That of the instruction being selected. Only loads that share it may be absorbed.
    pub epoch: u32,
    pub floating: FxHashMap<(Opcode, Operand), Reg>,
    pub vector_constants: FxHashMap<Constant, Reg>,
    /// For a `splat` that vectors are shifted by: the register that holds its scalar alone.
    pub shift_counts: FxHashMap<Value, Reg>,
    /// For each slot of the IR that is used, its address.
    pub slots: Vec<Option<Mem>>,
    /// For a slot that is more aligned than the stack: the register that points to it, its larger room, its alignment.
    pub realigned: Vec<(Reg, Mem, u32)>,
    pub incoming_copies: FxHashMap<Value, i32>,
    /// An instruction whose machine instruction also yields the result of a later one.
    pub twins: FxHashMap<Value, Value>,
    /// Where a variadic function keeps its argument registers.
    pub saved_arguments: Option<Mem>,
    /// The block that reports a damaged stack guard.
    pub guard_failure: Option<Block>,
    /// Sixteen bytes for values on their way between register banks.
    pub transfer: Option<weft_mach::Slot>,
}

/// The width at which a type is compared and stored.
pub(super) fn exact_width(ty: Type) -> Width {
    Width::from_bytes(ty.bytes())
}

/// The width at which a type is computed.
pub(super) fn full_width(ty: Type) -> Width {
    if ty.bits() > 32 { Width::W64 } else { Width::W32 }
}

impl<'a> Selector<'a> {
    pub fn new(
        func: &'a Function,
        symbols: &'a Symbols,
        runtime: &'a Runtime,
        options: &'a Options,
        facts: Facts,
        mut out: weft_mach::Function,
    ) -> Selector<'a> {
        out.code = Code::with_capacity(func.value_count());
        out.virtuals.reserve(func.value_count());
        Selector {
            func,
            symbols,
            runtime,
            options,
            facts,
            out,
            x87: Program::new(func),
            refusal_with_frame_pointer: None,
            block: func.entry(),
            epoch: 0,
            floating: FxHashMap::default(),
            vector_constants: FxHashMap::default(),
            shift_counts: FxHashMap::default(),
            slots: vec![None; func.slots.len()],
            realigned: Vec::new(),
            incoming_copies: FxHashMap::default(),
            twins: FxHashMap::default(),
            saved_arguments: None,
            transfer: None,
            guard_failure: None,
        }
    }

    #[inline]
    pub fn move_to(&mut self, value: Value) {
        self.epoch = self.facts[value].epoch;
        self.out.code.loc = self.func.location(value);
    }

    pub fn has(&self, feature: weft_target::Features) -> bool {
        self.func.features.contains(feature)
    }

    pub fn prefers_size(&self) -> bool {
        self.options.goal == Goal::Size
    }

    #[inline]
    pub fn emit(&mut self, opcode: impl Into<Opcode>, operands: &[Operand]) {
        self.out.code.push(opcode.into(), operands);
    }

    /// A new block with the code that `fill` emits. Not for use once the current block's own code has begun.
    pub fn separate_block(&mut self, frequency: f32, exit: Exit, fill: impl FnOnce(&mut Self, Block)) -> Block {
        let (block, start) = (self.out.new_block(frequency), self.out.code.position());
        fill(self, block);
        self.out.blocks[block].exit = exit;
        self.out.blocks[block].insts = start..self.out.code.position();
        block
    }

    pub fn general(&mut self, width: Width) -> Reg {
        self.out.new_virtual(Class::General, width.bytes().max(4))
    }

    pub fn temporary(&mut self, ty: Type) -> Reg {
        let class = if ty.is_int_or_ptr() { Class::General } else { Class::Vector };
        self.out.new_virtual(class, ty.bytes().max(4) as u8)
    }

    /// Emits an instruction whose first operand is a fresh general register, and gives that.
    pub fn compute(&mut self, op: X, width: Width, inputs: &[Operand]) -> Reg {
        let result = self.general(width);
        self.emit_to(op.of(width), result, inputs);
        result
    }

    #[inline]
    pub fn emit_to(&mut self, opcode: impl Into<Opcode>, result: Reg, inputs: &[Operand]) {
        let mut operands = [Operand::Reg(result); 4];
        operands[1..=inputs.len()].copy_from_slice(inputs);
        self.emit(opcode, &operands[..=inputs.len()]);
    }

    /// Emits the instruction that defines `value`.
    #[inline]
    pub fn define(&mut self, value: Value, opcode: impl Into<Opcode>, inputs: &[Operand]) {
        let result = self.result(value);
        self.emit_to(opcode, result, inputs);
    }

    /// The register that the instruction's own code must define.
    #[inline]
    pub fn result(&mut self, value: Value) -> Reg {
        if self.facts[value].reg.is_none() {
            self.facts[value].reg = self.temporary(self.func.ty(value));
        }
        self.facts[value].reg
    }

    /// Asks for a value in a register. Any code that this takes is emitted now, and leaves the flags alone.
    #[inline]
    pub fn reg(&mut self, value: Value) -> Reg {
        let known = self.facts[value].reg;
        if known.is_none() { self.first_request(value) } else { known }
    }

    fn first_request(&mut self, value: Value) -> Reg {
        let func = self.func;
        let (mut source, mut bytes) = (value, 0);
        while self.facts[source].reg.is_none() && self.is_free_cast(source) {
            if matches!(func.op(source), Op::ZExt | Op::SExt) {
                bytes = bytes.max(func.ty(source).bytes() as u8);
            }
            source = func.operand(source, 0);
        }
        let reg = match func.op(source) {
            _ if !self.facts[source].reg.is_none() => self.facts[source].reg,
            Op::Address | Op::SlotAddress => return self.constant_address(source),
            Op::Undef if func.ty(source).is_int_or_ptr() => self.integer(0),
            Op::Const if func.ty(source).is_int_or_ptr() => self.integer(func.as_bits(source).unwrap_or(0) as i64),
            Op::Const | Op::VectorConst | Op::Undef => {
                let bits = func.as_bits(source).or(self.vector_bits(source)).unwrap_or(0);
                self.vector_constant(bits, func.ty(source).bytes().max(4))
            }
            _ => {
                self.facts[source].marks |= Marks::NEEDED;
                self.result(source)
            }
        };
        let data = &mut self.out.virtuals[reg.index()];
        data.bytes = data.bytes.max(bytes);
        // All the casts on the way share the register, so that no chain is followed twice.
        let mut cast = value;
        while self.facts[cast].reg.is_none() {
            self.facts[cast].reg = reg;
            if cast != source {
                cast = func.operand(cast, 0);
            }
        }
        reg
    }

    /// A register that the allocator fills, wherever it is wanted, with `opcode register, input`.
    pub fn floating(&mut self, opcode: Opcode, input: Operand) -> Reg {
        let new = || self.out.new_floating(Class::General, 8, opcode, &[input]);
        *self.floating.entry((opcode, input)).or_insert_with(new)
    }

    pub fn integer(&mut self, number: i64) -> Reg {
        self.floating(X::Mov.into(), Operand::Imm(number))
    }

    pub fn vector_constant(&mut self, bits: u128, bytes: u32) -> Reg {
        let constant = Constant { bits, bytes: bytes as u8 };
        let out = &mut self.out;
        *self.vector_constants.entry(constant).or_insert_with(|| match bits {
            0 => out.new_floating(Class::Vector, constant.bytes, X::XmmZero.into(), &[]),
            u128::MAX => out.new_floating(Class::Vector, 16, X::XmmOnes.into(), &[]),
            _ => {
                let place = Mem::at(Anchor::Constant(out.constants.push(constant)), 0);
                out.new_floating(Class::Vector, constant.bytes, load_opcode(true, constant.bytes), &[place.into()])
            }
        })
    }

    /// An operand that states its own role.
    pub fn extra(&mut self, value: Value, role: Role) -> Operand {
        Operand::Extra(self.reg(value), role)
    }

    pub fn transfer_place(&mut self) -> Mem {
        Mem::slot(*self.transfer.get_or_insert_with(|| self.out.new_slot(16, 16)))
    }

    /// An integer constant, sign-extended unless it is an `i1`.
    #[inline]
    pub fn number(&self, value: Value) -> Option<i64> {
        self.func.as_i64(value).map(|number| if self.func.ty(value) == Type::I1 { number & 1 } else { number })
    }

    /// A constant that fits an instruction.
    #[inline]
    pub fn immediate(&self, value: Value) -> Option<i64> {
        self.number(value).filter(|&number| i32::try_from(number).is_ok())
    }

    /// Whether the value has one use, and is computed no more often for being computed here.
    #[inline]
    pub fn is_absorbable(&self, value: Value) -> bool {
        self.facts[value].uses == 1 && self.is_cheap_here(value)
    }

    #[inline]
    pub fn is_cheap_here(&self, value: Value) -> bool {
        let frequency = |block| self.out.blocks[block].frequency;
        self.func
            .block_of(value)
            .is_some_and(|home| home == self.block || frequency(self.block) <= frequency(home) * 1.1)
    }

    /// The operands of `value`, if it is an `op` that its one user may absorb.
    #[inline]
    pub fn absorb(&self, value: Value, op: Op) -> Option<(Value, Value)> {
        (self.func.op(value) == op && self.is_absorbable(value)).then(|| self.func.operand_pair(value))
    }

    /// The operands, with a constant or else an absorbable load last if their order is free.
    #[inline]
    pub fn ordered_operands(&self, value: Value, width: Width) -> (Value, Value) {
        let (left, right) = self.func.operand_pair(value);
        let is_last = |operand| self.func.op(operand) == Op::Const;
        let swaps = self.func.op(value).is_commutative()
            && !is_last(right)
            && (is_last(left)
                || self.absorbable_load(left, width).is_some() && self.absorbable_load(right, width).is_none());
        if swaps { (right, left) } else { (left, right) }
    }

    /// The load that `value` is, or is the low part of, if reading `width` from memory here may replace it.
    #[inline]
    pub fn absorbable_load(&self, mut value: Value, width: Width) -> Option<Value> {
        let func = self.func;
        for _ in 0..CASTS_SKIPPED {
            match func.op(value) {
                _ if self.facts[value].uses != 1 => return None,
                Op::Load => return self.is_fresh_load(value, width).then_some(value),
                Op::Trunc if func.ty(value) == Type::I1 => return None,
                Op::Trunc | Op::PtrToInt | Op::IntToPtr | Op::Bitcast => value = func.operand(value, 0),
                _ => return None,
            }
        }
        None
    }

    /// Whether memory still holds what the load read, which was at least `width`.
    #[inline]
    pub fn is_fresh_load(&self, load: Value, width: Width) -> bool {
        // A load with an effect ends its own epoch.
        self.facts[load].epoch == self.epoch && self.func.ty(load).bytes() >= width.bytes().into()
    }

    pub fn reg_or_memory(&mut self, value: Value, width: Width) -> Operand {
        match self.absorbable_load(value, width) {
            Some(load) => self.place_of(load).into(),
            None => self.reg(value).into(),
        }
    }

    pub fn reg_or_immediate(&mut self, value: Value) -> Operand {
        self.immediate(value).map_or_else(|| self.reg(value).into(), Operand::Imm)
    }

    pub fn any_operand(&mut self, value: Value, width: Width) -> Operand {
        self.immediate(value).map_or_else(|| self.reg_or_memory(value, width), Operand::Imm)
    }
}
