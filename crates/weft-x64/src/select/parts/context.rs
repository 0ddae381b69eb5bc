//! Turns values into operands: registers, immediates and addresses.
//!
//! Asking for a value's register is what makes its instruction *needed*. Selection goes backward, so it reaches that
//! instruction later, and passes over those that nothing has asked for.

use cranelift_entity::EntityRef;
use weft_ir::{Features, Function, Op, Output, Symbol, Symbols, TlsModel, Value};
use weft_mach::{Anchor, Goal, Mem, Opcode, Operand, Reg, Relocation, Role};

use super::address_mode::{DISPLACEMENTS, Scaled, Sum};
use super::emitter::Emitter;
use super::frame::Frame;
use super::mask_homes::MaskHomes;
use super::matcher::Matcher;
use super::opcodes::{exact_width, full_width, sign_extending, zero_extending};
use super::symbols::{self, SYMBOL_OFFSETS};
use super::upper_bits;
use crate::options::Options;
use crate::reserved;
use crate::runtime::Runtime;
use crate::select::x87::program::{Program, Step};
use crate::table::Width::{W32, W64};
use crate::table::{Op as X, Width};

#[derive(Clone, Copy)]
struct Assignment {
    /// [`Reg::NONE`] until it is asked for.
    reg: Reg,
    /// A selected instruction reads the value.
    is_requested: bool,
}

/// What each rule of selection is given.
pub struct Context<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub runtime: &'a Runtime,
    pub options: &'a Options,
    pub matcher: Matcher<'a>,
    pub code: Emitter,
    pub frame: Frame<'a>,
    pub x87: Program,
    pub masks: MaskHomes,
    assignments: Vec<Assignment>,
}

impl<'a> Context<'a> {
    pub fn new(
        symbols: &'a Symbols,
        runtime: &'a Runtime,
        options: &'a Options,
        matcher: Matcher<'a>,
        code: Emitter,
    ) -> Context<'a> {
        let func = matcher.func();
        Context {
            func,
            symbols,
            runtime,
            options,
            matcher,
            code,
            frame: Frame::new(func),
            x87: Program::new(func),
            masks: MaskHomes::default(),
            assignments: vec![Assignment { reg: Reg::NONE, is_requested: false }; func.value_count()],
        }
    }

    pub fn has(&self, features: Features) -> bool {
        self.func.features.contains(features)
    }

    pub fn prefers_size(&self) -> bool {
        self.options.goal == Goal::Size
    }

    /// Makes this the instruction being selected.
    #[inline]
    pub fn move_to(&mut self, instruction: Value) {
        self.matcher.enter_epoch(self.matcher.uses().epoch(instruction));
        self.code.set_location(self.func.location(instruction));
    }

    #[inline]
    pub fn is_needed(&self, instruction: Value) -> bool {
        self.assignments[instruction.index()].is_requested || self.matcher.uses().must_run(instruction)
    }

    /// Makes an instruction needed, without giving it a register.
    #[inline]
    pub fn request(&mut self, instruction: Value) {
        self.assignments[instruction.index()].is_requested = true;
    }

    /// The value's register, if it has got one so far.
    #[inline]
    pub fn assigned(&self, value: Value) -> Option<Reg> {
        let reg = self.assignments[value.index()].reg;
        if reg.is_none() { None } else { Some(reg) }
    }

    #[inline]
    pub fn assign(&mut self, value: Value, reg: Reg) {
        self.assignments[value.index()].reg = reg;
    }

    /// The register that the instruction's own code must define.
    #[inline]
    pub fn result(&mut self, instruction: Value) -> Reg {
        self.assigned(instruction).unwrap_or_else(|| {
            let reg = self.code.temporary(self.func.ty(instruction));
            self.assign(instruction, reg);
            reg
        })
    }

    /// Emits the instruction that defines `value`.
    #[inline]
    pub fn define(&mut self, value: Value, opcode: impl Into<Opcode>, inputs: &[Operand]) {
        let result = self.result(value);
        self.code.emit_to(opcode, result, inputs);
    }

    /// Asks for a value in a register. Any code that this takes is emitted now, and leaves the flags alone.
    #[inline]
    pub fn reg(&mut self, value: Value) -> Reg {
        self.assigned(value).unwrap_or_else(|| self.first_request(value))
    }

    /// An operand that states its own role.
    pub fn reg_with_role(&mut self, value: Value, role: Role) -> Operand {
        Operand::Extra(self.reg(value), role)
    }

    pub fn reg_or_memory(&mut self, value: Value, width: Width) -> Operand {
        match self.matcher.absorbable_load(value, width) {
            Some(load) => self.place_of(load).into(),
            None => self.reg(value).into(),
        }
    }

    pub fn reg_or_immediate(&mut self, value: Value) -> Operand {
        self.matcher.immediate(value).map_or_else(|| self.reg(value).into(), Operand::Imm)
    }

    pub fn any_operand(&mut self, value: Value, width: Width) -> Operand {
        self.matcher.immediate(value).map_or_else(|| self.reg_or_memory(value, width), Operand::Imm)
    }

    /// A count that the machine takes modulo `width`.
    pub fn count_register(&mut self, count: Value, width: Width) -> Operand {
        self.reg(self.matcher.bare_count(count, width)).into()
    }

    /// The count of a shift or a rotation.
    pub fn shift_count(&mut self, shift: Value) -> Operand {
        let ty = self.func.ty(shift);
        let count = self.func.operand(shift, 1);
        match self.matcher.number(count) {
            Some(count) => Operand::Imm(count & i64::from(ty.bits() - 1)),
            None => self.count_register(count, full_width(ty)),
        }
    }

    /// The value in a register with zeros above it, to 64 bits.
    pub fn zero_extended(&mut self, value: Value) -> Reg {
        if upper_bits::is_zero_extended(&self.matcher, value) {
            let reg = self.reg(value);
            self.code.rely_on(reg, 8);
            return reg;
        }

        let width = exact_width(self.func.ty(value));
        let source = self.reg_or_memory(value, width);
        let result = self.code.general(W64);
        self.code.emit_to(zero_extending(width), result, &[source]);
        result
    }

    /// The value in a register with copies of its sign above it, to 32 bits.
    pub fn sign_extended(&mut self, value: Value) -> Reg {
        if self.matcher.uses().sign_extension(value).is_some() {
            return self.reg(value);
        }

        let width = exact_width(self.func.ty(value));
        let source = self.reg_or_memory(value, width);
        let result = self.code.general(W32);
        self.code.emit_to(sign_extending(width, W32), result, &[source]);
        result
    }

    /// Asks for a value on the x87 stack, where it goes by its own name.
    pub fn x87_operand(&mut self, value: Value) -> Value {
        self.request(value);
        value
    }

    #[inline]
    pub fn x87_step(&mut self, step: Step) {
        self.x87.record(&mut self.code, step);
    }

    /// The operand of a direct call.
    pub fn callee(&self, symbol: Symbol) -> Operand {
        symbols::callee(self.symbols, self.func, symbol)
    }

    /// Where a load reads or a store writes.
    #[inline]
    pub fn place_of(&mut self, access: Value) -> Mem {
        let pointer = self.func.operand(access, 0);
        let offset = self.func.offset(access).into();
        self.based_on_reserved(pointer, offset).unwrap_or_else(|| self.address(pointer, offset))
    }

    /// `pointer + offset` from a reserved register itself, if the pointer was read from one that still holds it.
    #[inline]
    pub fn based_on_reserved(&self, pointer: Value, offset: i64) -> Option<Mem> {
        if self.func.op(pointer) != Op::ReadRegister {
            return None;
        }
        let register = self.func.instruction(pointer).register();
        // The stack pointer also moves without an effect.
        let is_unchanged = self.matcher.is_fresh(pointer) && register != self.func.target.assembly.stack_pointer;
        if !is_unchanged || !DISPLACEMENTS.contains(&offset) {
            return None;
        }
        Some(Mem::based(reserved::physical(register).into(), offset as i32))
    }

    /// An operand for the memory at `pointer + offset`.
    pub fn address(&mut self, pointer: Value, offset: i64) -> Mem {
        let sum = Sum { base: pointer, index: None, displacement: offset }.absorb_base(&self.matcher);
        if self.func.op(sum.base) == Op::ThreadAddress
            && let symbol = Symbol::from_u32(self.func.aux(sum.base))
            && symbols::tls_model(self.symbols, symbol) == TlsModel::LocalExec
            && sum.index.is_none()
            && SYMBOL_OFFSETS.contains(&sum.displacement)
        {
            return Mem::at(Anchor::ThreadSymbol(symbol), sum.displacement as i32);
        }
        if self.func.op(sum.base) == Op::SegmentAddress && sum.index.is_none() {
            return self.address_in_segment(sum);
        }
        self.address_of_sum(sum)
    }

    /// Segment 0 is `fs`, whose base is the thread pointer.
    fn address_in_segment(&mut self, sum: Sum) -> Mem {
        let anchor = if self.func.aux(sum.base) == 0 { Anchor::Thread } else { Anchor::Segment };
        let pointer = self.func.operand(sum.base, 0);
        let within = match self.matcher.immediate(pointer) {
            Some(number) if DISPLACEMENTS.contains(&(number + sum.displacement)) => {
                Mem::at(Anchor::None, (number + sum.displacement) as i32)
            }
            _ => {
                let base = self.reg(pointer);
                self.displaced(Mem::based(base, 0), sum.displacement)
            }
        };
        Mem { anchor, ..within }
    }

    #[inline]
    pub fn address_of_sum(&mut self, sum: Sum) -> Mem {
        let Some(index) = sum.index else { return self.base_address(sum) };
        let scaled = Scaled::for_address(&self.matcher, index);
        let index = self.reg(scaled.value);

        let mut base = self.base_address(Sum { displacement: sum.displacement + scaled.addend, ..sum });
        if !base.index.is_none() {
            base = Mem::based(self.code.compute(X::Lea, W64, &[base.into()]), 0);
        }
        Mem { index, scale: scaled.factor as u8, ..base }
    }

    /// The base and the displacement, in a form that the sum's index could be added to.
    fn base_address(&mut self, sum: Sum) -> Mem {
        let func = self.func;
        let Sum { base, displacement, .. } = sum;
        match func.op(base) {
            Op::SlotAddress if let Some((slot, offset)) = func.as_slot_address(base) => {
                let place = self.frame.slot_address(&mut self.code, slot);
                self.displaced(place, offset.wrapping_add(displacement))
            }
            Op::Address if let Some((symbol, offset)) = func.as_address(base) => {
                self.symbol_address(symbol, offset.wrapping_add(displacement), sum.index)
            }
            Op::Param if let Some(offset) = self.frame.incoming_copy(base) => {
                self.displaced(Mem::at(Anchor::Incoming, offset), displacement)
            }
            _ => {
                let base = self.reg(base);
                self.displaced(Mem::based(base, 0), displacement)
            }
        }
    }

    /// Only an absolute address can have an index.
    fn symbol_address(&mut self, symbol: Symbol, offset: i64, index: Option<Value>) -> Mem {
        if symbols::is_within_reach(self.symbols, symbol) && SYMBOL_OFFSETS.contains(&offset) {
            if index.is_none() {
                return Mem::at(Anchor::Symbol(symbol, Relocation::Relative), offset as i32);
            } else if self.symbols.output == Output::Executable {
                return Mem::at(Anchor::Symbol(symbol, Relocation::Absolute), offset as i32);
            }
        }
        let base = symbols::address_register(self.symbols, &mut self.code, symbol, 0);
        self.displaced(Mem::based(base, 0), offset)
    }

    /// Adds to an address that has no index. A displacement that is too large becomes one.
    #[inline]
    fn displaced(&mut self, mem: Mem, displacement: i64) -> Mem {
        if DISPLACEMENTS.contains(&displacement) {
            Mem { displacement: mem.displacement + displacement as i32, ..mem }
        } else {
            Mem { index: self.code.integer(displacement), ..mem }
        }
    }

    fn first_request(&mut self, value: Value) -> Reg {
        let func = self.func;
        let mut source = value;
        let mut extended_bytes = 0;
        while self.assigned(source).is_none() && upper_bits::is_free_cast(&self.matcher, source) {
            if matches!(func.op(source), Op::ZExt | Op::SExt) {
                extended_bytes = extended_bytes.max(func.ty(source).bytes() as u8);
            }
            source = func.operand(source, 0);
        }

        let reg = match self.assigned(source) {
            Some(reg) => reg,
            None if matches!(func.op(source), Op::Address | Op::SlotAddress) => return self.constant_address(source),
            None => self.new_register(source),
        };
        self.assign(source, reg);

        // All the casts on the way share the register, so that no chain is followed twice.
        let mut cast = value;
        while cast != source {
            self.code.rely_on(reg, extended_bytes);
            self.assign(cast, reg);
            cast = func.operand(cast, 0);
        }
        reg
    }

    /// A constant floats to wherever it is wanted. Anything else is defined by its instruction.
    #[inline]
    fn new_register(&mut self, value: Value) -> Reg {
        let func = self.func;
        let ty = func.ty(value);
        match func.op(value) {
            Op::Const | Op::Undef if ty.is_int_or_ptr() => self.code.integer(func.as_bits(value).unwrap_or(0) as i64),
            Op::VectorConst | Op::Undef if ty.is_vector() => {
                let mut bytes = func.as_vector_bytes(value).unwrap_or_default().to_vec();
                bytes.resize(ty.bytes().max(4) as usize, 0);
                self.code.vector_constant(&bytes)
            }
            Op::Const | Op::Undef => {
                let bits = func.as_bits(value).unwrap_or(0);
                self.code.vector_constant(&bits.to_le_bytes()[..ty.bytes().max(4) as usize])
            }
            _ => {
                self.request(value);
                self.code.temporary(ty)
            }
        }
    }

    /// The address of a symbol or a slot in a register. It is remembered only if it is valid everywhere.
    fn constant_address(&mut self, value: Value) -> Reg {
        let mem = self.base_address(Sum { base: value, index: None, displacement: 0 });
        let reg = match mem.anchor {
            Anchor::Symbol(symbol, _) => {
                symbols::address_register(self.symbols, &mut self.code, symbol, mem.displacement)
            }
            Anchor::Slot(_) if mem.index.is_none() => self.code.floating(X::Lea.into(), mem.into()),
            _ => return self.code.address_register(mem),
        };
        self.assign(value, reg);
        reg
    }
}
