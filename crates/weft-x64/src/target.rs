//! What the allocator, the frame and the layout may ask of x86-64.

use weft_ir::CodeFlags;
use weft_mach::{
    Anchor, Block, Class, Code, Condition, Conventions, Frame, Function, Goal, InstInfo, Mem, Opcode, Operand, PReg,
    Reg, Target, Unwind,
};
use weft_target::Features;
use weft_target::x86_64::features::{AVX512BW, AVX512F, AVX512VL};

use crate::abi::{PAGE_BYTES, RegisterRoles, STACK_ALIGN, SYSTEM_V, vector_register_bytes};
use crate::table::Width::{W8, W16, W32, W64};
use crate::table::registers::*;
use crate::table::{Accepts, Cc, Form, Length, Mode, Modifier, Op, Width};
use crate::upper_halves::{self, UpperHalves};

/// After a float comparison: zero is set and parity, which stands for a NaN, is not.
pub(crate) const FLOAT_EQUAL: Condition = Condition(16);
pub(crate) const FLOAT_UNEQUAL: Condition = Condition(17);

pub(crate) const fn inverted(condition: Condition) -> Condition {
    Condition(condition.0 ^ 1)
}

/// The short encodings come first. Half of their registers come last, so that confined values still find some.
const EXTENDED_VECTOR_ORDER: &[PReg] = &vector_order::<32>(&[0, 16, 24, 8]);
const VECTOR_ORDER: &[PReg] = &vector_order::<16>(&[0, 8]);
/// `k0` cannot mask an instruction.
const MASK_ORDER: &[PReg] = &[k(1), k(2), k(3), k(4), k(5), k(6), k(7)];

/// Runs of eight registers, which begin at these numbers.
const fn vector_order<const COUNT: usize>(starts: &[u8]) -> [PReg; COUNT] {
    let mut order = [xmm(0); COUNT];
    let mut position = 0;
    while position < COUNT {
        order[position] = xmm(starts[position / 8] + position as u8 % 8);
        position += 1;
    }
    order
}

/// How much of a vector register a convention can have a callee save.
const SAVED_VECTOR_BYTES: u8 = 16;

pub(crate) struct X64 {
    conventions: Conventions,
    features: Features,
    goal: Goal,
    probes_stack: bool,
    /// The frame is aligned to only eight bytes, and the prologue aligns the stack pointer below it.
    realigns: bool,
    /// What the upper halves of the vector registers are on entry, if the function is to clear them.
    upper_halves: Option<UpperHalves>,
}

impl X64 {
    pub fn new(goal: Goal, func: &weft_ir::Function, selected: &Function) -> X64 {
        let roles = RegisterRoles::of(func.signature.convention);
        let options = func.code_options;
        let features = func.features;
        let order = if features.contains(AVX512F) {
            [roles.general_order, EXTENDED_VECTOR_ORDER, MASK_ORDER]
        } else {
            [roles.general_order, VECTOR_ORDER, &[]]
        };
        let conventions = Conventions {
            order,
            universal: GENERAL | LOW_VECTOR | MASK,
            vector_bytes: vector_register_bytes(features),
            least_unconfined_bytes: if features.contains(AVX512VL) { 0 } else { 64 },
            callee_saved: roles.callee_saved,
            restored_by_unwinder: SYSTEM_V.callee_saved,
            saved_vector_bytes: SAVED_VECTOR_BYTES,
            stack_pointer: RSP,
            frame_pointer: RBP,
            word_bytes: 8,
            stack_align: STACK_ALIGN,
            red_zone: if options.has(CodeFlags::NO_RED_ZONE) { 0 } else { 128 },
        };
        X64 {
            conventions,
            features,
            goal,
            probes_stack: options.has(CodeFlags::STACK_CLASH_PROTECTION),
            realigns: options.has(CodeFlags::REALIGN_STACK),
            upper_halves: upper_halves::on_entry(goal, func, selected),
        }
    }

    /// A row's form for so many bytes of a vector register.
    fn on_vectors(&self, op: Op, width: Width, bytes: u8) -> Opcode {
        op.at(width, Length::for_bytes(bytes.into())).under(self.features).opcode()
    }

    /// How many bytes an instruction on these two vector registers must take, to cover `bytes` and name them both.
    fn reaching(&self, one: PReg, other: PReg, bytes: u8) -> u8 {
        if are_low(one, other) { bytes } else { bytes.max(self.conventions.least_unconfined_bytes) }
    }

    /// Whether the frame surely aligns a spilled vector to its size.
    fn is_aligned(&self, bytes: u8) -> bool {
        u32::from(bytes) <= if self.realigns { 8 } else { STACK_ALIGN }
    }
}

fn are_low(one: PReg, other: PReg) -> bool {
    LOW_VECTOR.contains(one) && LOW_VECTOR.contains(other)
}

/// The width that moves all that a mask of so many bytes can hold.
pub(crate) fn mask_width(features: Features, bytes: u8) -> Width {
    if features.contains(AVX512BW) { Width::from_bytes(bytes.max(4).into()) } else { W16 }
}

/// The instruction that loads a whole register's worth of `bytes`, aligned to their size.
pub(crate) fn load_opcode(class: Class, bytes: u8) -> Opcode {
    match (class, bytes) {
        (Class::General, _) => Op::Mov.of(Width::from_bytes(bytes.max(4).into())),
        (Class::Vector, 16..) => Op::Movaps.at(W64, Length::for_bytes(bytes.into())).opcode(),
        (Class::Vector, _) => Op::FLoad.of(Width::from_bytes(bytes.into())),
        (Class::Mask, _) => Op::Kmov.of(Width::from_bytes(bytes.into())),
    }
}

fn has_address(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| matches!(operand, Operand::Mem(_)))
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

/// `base + index`, in whichever order needs no displacement byte.
fn sum(base: Reg, index: Reg) -> Mem {
    let (base, index) = if base == RBP.into() || base == R13.into() { (index, base) } else { (base, index) };
    Mem { index, ..Mem::based(base, 0) }
}

impl Target for X64 {
    fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    #[inline]
    fn info(&self, opcode: Opcode) -> &InstInfo {
        Form::new(opcode).info()
    }

    fn copy(&self, code: &mut Code, to: PReg, from: PReg, bytes: u8) {
        let opcode = match class_of(to) {
            Class::General => load_opcode(Class::General, bytes),
            Class::Vector => self.on_vectors(Op::Movaps, W64, self.reaching(to, from, bytes)),
            Class::Mask => Op::Kmov.of(mask_width(self.features, bytes)),
        };
        code.push(opcode, &[to.into(), from.into()]);
    }

    fn swap(&self, code: &mut Code, first: PReg, second: PReg, bytes: u8) {
        let exclusive_or = match class_of(first) {
            Class::General => return code.push(Op::Swap.into(), &[first.into(), second.into()]),
            Class::Vector if bytes < 64 && are_low(first, second) => self.on_vectors(Op::Xorps, W64, bytes),
            Class::Vector => self.on_vectors(Op::Pxor, W64, self.reaching(first, second, bytes)),
            Class::Mask => Op::Kxor.of(mask_width(self.features, bytes)),
        };
        for (to, from) in [(first, second), (second, first), (first, second)] {
            code.push(exclusive_or, &[to.into(), to.into(), from.into()]);
        }
    }

    fn load(&self, code: &mut Code, to: PReg, from: Mem, bytes: u8) {
        let opcode = match class_of(to) {
            Class::General => load_opcode(Class::General, bytes),
            Class::Vector if bytes < 16 => self.on_vectors(Op::FLoad, Width::from_bytes(bytes.into()), bytes),
            Class::Vector if self.is_aligned(bytes) => self.on_vectors(Op::Movaps, W64, bytes),
            Class::Vector => self.on_vectors(Op::LoadUnaligned, W64, bytes),
            Class::Mask => Op::Kmov.of(mask_width(self.features, bytes)),
        };
        code.push(opcode, &[to.into(), from.into()]);
    }

    fn store(&self, code: &mut Code, to: Mem, from: PReg, bytes: u8) {
        let opcode = match class_of(from) {
            Class::General => Op::Store.of(Width::from_bytes(bytes.into())),
            Class::Vector if bytes < 16 => self.on_vectors(Op::FStore, Width::from_bytes(bytes.into()), bytes),
            Class::Vector if self.is_aligned(bytes) => self.on_vectors(Op::StoreAligned, W64, bytes),
            Class::Vector => self.on_vectors(Op::StoreUnaligned, W64, bytes),
            Class::Mask => Op::KmovStore.of(mask_width(self.features, bytes)),
        };
        code.push(opcode, &[to.into(), from.into()]);
    }

    fn store_floating(&self, code: &mut Code, to: Mem, opcode: Opcode, operands: &[Operand], bytes: u8) -> bool {
        let number = match (Form::new(opcode).op, operands) {
            (Op::Mov, &[_, Operand::Imm(number)]) if bytes == 4 || i32::try_from(number).is_ok() => number,
            (Op::XmmZero, _) if bytes <= 8 => 0,
            _ => return false,
        };
        code.push(Op::Store.of(Width::from_bytes(bytes.into())), &[to.into(), Operand::Imm(number)]);
        true
    }

    fn fold_load(&self, opcode: Opcode, operands: &[Operand], position: usize, bytes: u8) -> Option<Opcode> {
        let form = Form::new(opcode);
        if has_address(operands) || form.modifier != Modifier::None || matches!(form.op, Op::TailCall | Op::Set) {
            return None;
        }
        let field = form.field(position)?;
        if field.accepts.contains(Accepts::ALIGNED_ONLY) && !self.is_aligned(form.bytes(&field)) {
            return None;
        }
        let fits = form.bytes(&field) <= bytes;
        match form.op {
            Op::MovToXmm if fits => Some(Form { op: Op::FLoad, ..form }.opcode()),
            Op::MovFromXmm if fits => Some(Op::Mov.of(form.width)),
            _ if fits && field.accepts.contains(Accepts::MEM) => Some(opcode),
            _ => None,
        }
    }

    fn fold_update(&self, code: &mut Code, opcode: Opcode, operands: &[Operand], place: Mem, bytes: u8) -> bool {
        use Op::*;
        let Form { op, width, .. } = Form::new(opcode);
        let updates = matches!(op, Add | Sub | And | Or | Xor | Adc | Sbb | Not | Neg | Shl | Shr | Sar | Rol | Ror);
        if !updates || width.bytes() != bytes || has_address(operands) {
            return false;
        }
        match operands.get(2) {
            Some(&source) => code.push(op.in_memory(width), &[place.into(), source]),
            None => code.push(op.in_memory(width), &[place.into()]),
        }
        true
    }

    fn commute(&self, mut opcode: Opcode, operands: &mut [Operand]) -> Option<Opcode> {
        use Op::*;
        match (Form::new(opcode).op, &mut *operands) {
            (Add | And | Or | Xor | Adc | Imul | FAdd | FMul | Andps | Orps | Xorps, _) => {}
            (Addp | Mulp | Padd | Pmullw | Pmulld | Pmuludq | Pand | Por | Pxor | Pcmpeq, _) => {}
            (Cmov, [_, _, _, Operand::Condition(condition)]) => *condition = inverted(*condition),
            _ => opcode = Form::new(opcode).commuted_multiply_add()?.opcode(),
        }
        operands.swap(1, 2);
        Some(opcode)
    }

    fn untie(&self, code: &mut Code, opcode: Opcode, operands: &[Operand]) -> bool {
        let Form { op, width, .. } = Form::new(opcode);
        let &[result, Operand::Reg(left), right] = operands else { return false };
        let address = match (op, right) {
            _ if width < W32 => return false,
            (Op::Add, Operand::Reg(right)) => sum(left, right),
            (Op::Add, Operand::Imm(number)) => Mem::based(left, number as i32),
            (Op::Sub, Operand::Imm(number)) if number as i32 != i32::MIN => Mem::based(left, -(number as i32)),
            (Op::Shl, Operand::Imm(1)) => sum(left, left),
            (Op::Shl, Operand::Imm(count @ (2 | 3))) if self.goal != Goal::Size => {
                Mem { index: left, scale: 1 << count, ..Mem::at(Anchor::None, 0) }
            }
            _ => return false,
        };
        code.push(Op::Lea.of(width), &[result, address.into()]);
        true
    }

    #[inline]
    fn polish(&self, code: &mut Code, opcode: Opcode, operands: &[Operand], flags_live: bool) -> bool {
        let form = Form::new(opcode);
        match (form.op, operands) {
            (Op::Mov, &[to, Operand::Imm(0)]) if !flags_live => code.push(Op::Zero.into(), &[to]),
            (Op::Cmp, &[reg @ Operand::Reg(_), Operand::Imm(0)]) => code.push(Op::Test.of(form.width), &[reg, reg]),
            (Op::Add, [place @ .., Operand::Imm(step @ (1 | -1))])
                if !flags_live && (form.mode == Mode::Plain || self.goal == Goal::Size) =>
            {
                code.push(Form { op: if *step == 1 { Op::Inc } else { Op::Dec }, ..form }.opcode(), place);
            }
            (Op::Add, &[to, tied, Operand::Imm(128)]) if !flags_live && form.width != W8 => {
                code.push(Op::Sub.of(form.width), &[to, tied, Operand::Imm(-128)]);
            }
            _ => return false,
        }
        true
    }

    fn after_allocation(&self, func: &mut Function) {
        if let Some(on_entry) = self.upper_halves {
            upper_halves::clear(func, on_entry);
        }
    }

    fn receive_exception(&self, code: &mut Code, to: Mem, hidden_results: u8) {
        self.store(code, to, RAX, 8);
        // What follows the call takes its `f80` results off the x87 stack.
        for _ in 0..hidden_results {
            code.push(Op::X87Zero.into(), &[]);
        }
    }

    fn jump(&self, code: &mut Code, to: Block) {
        code.push(Op::Jmp.into(), &[Operand::Block(to)]);
    }

    fn branch(&self, code: &mut Code, condition: Condition, to: Block, otherwise: Block) {
        let mut branch = |cc: Cc, to| code.push(Op::Jcc.into(), &[Operand::Block(to), cc.into()]);
        match Cc::from_condition(condition) {
            Some(cc) => branch(cc, to),
            None if condition == FLOAT_EQUAL => {
                branch(Cc::P, otherwise);
                branch(Cc::E, to);
            }
            None => {
                branch(Cc::Ne, to);
                branch(Cc::P, to);
            }
        }
    }

    fn invert(&self, condition: Condition) -> Condition {
        inverted(condition)
    }

    fn prologue(&self, code: &mut Code, frame: &Frame) {
        let mut depth = 8;
        if frame.frame_pointer {
            depth += 8;
            code.push(Op::Push.into(), &[RBP.into()]);
            code.push_unwind(Unwind::Cfa(RSP, depth));
            code.push_unwind(Unwind::Saved(RBP, -depth));
            self.copy(code, RBP, RSP, 8);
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

        let mut descent = Descent { code, depth, is_described: !frame.frame_pointer };
        if self.probes_stack && frame.bytes >= PAGE_BYTES {
            descent.lower_by_pages(frame.bytes);
        } else {
            descent.lower(frame.bytes);
        }

        for (reg, offset) in frame.vector_saves(&self.conventions) {
            self.store(code, in_frame(frame, offset), reg, SAVED_VECTOR_BYTES);
            code.push_unwind(Unwind::Saved(reg, offset));
        }
        if self.realigns {
            align_stack(code, STACK_ALIGN);
        }
        if let Some(align) = frame.realignment {
            // What is left of the last page, with the bytes that rounding skips, could amount to a whole one.
            if self.probes_stack && frame.bytes + align >= PAGE_BYTES {
                touch_stack(code);
            }
            align_stack(code, align);
        }
    }

    fn epilogue(&self, code: &mut Code, frame: &Frame) {
        for (reg, offset) in frame.vector_saves(&self.conventions) {
            self.load(code, reg, in_frame(frame, offset), SAVED_VECTOR_BYTES);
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
