//! What the allocator, the frame and the layout may ask of x86-64.

use weft_ir::{CodeFlags, CodeOptions};
use weft_mach::{
    Anchor, Block, Code, Condition, Conventions, Frame, Function, Goal, InstInfo, Mem, Opcode, Operand, PReg, Reg,
    Target,
};
use weft_target::x86_64::features::AVX512F;

use crate::abi::{RegisterRoles, STACK_ALIGN, SYSTEM_V};
use crate::encode;
use crate::moves::Moves;
use crate::naked;
use crate::prologue::FrameBuilder;
use crate::reserved;
use crate::table::Width::{W8, W32};
use crate::table::registers::*;
use crate::table::{Accepts, Cc, Form, Masking, Mode, Modifier, Op, Width};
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
    goal: Goal,
    options: CodeOptions,
    moves: Moves,
    /// What the upper halves of the vector registers are on entry, if the function is to clear them.
    upper_halves: Option<UpperHalves>,
}

impl X64 {
    pub fn new(goal: Goal, func: &weft_ir::Function, selected: &Function) -> X64 {
        let roles = RegisterRoles::of(func.signature.convention);
        let options = func.code_options;
        let features = func.features;
        let moves = Moves::new(features, options);
        let order = if features.contains(AVX512F) {
            [roles.general_order, EXTENDED_VECTOR_ORDER, MASK_ORDER]
        } else {
            [roles.general_order, VECTOR_ORDER, &[]]
        };
        let reserved = reserved::of(func);
        let mut conventions = Conventions {
            order,
            universal: GENERAL | LOW_VECTOR | MASK,
            vector_bytes: (func.target.vectors.register_bytes)(features) as u8,
            least_unconfined_bytes: moves.least_unconfined_bytes(),
            callee_saved: roles.callee_saved - reserved,
            reserved,
            restored_by_unwinder: SYSTEM_V.callee_saved,
            saved_vector_bytes: SAVED_VECTOR_BYTES,
            stack_pointer: RSP,
            frame_pointer: RBP,
            word_bytes: 8,
            stack_align: STACK_ALIGN,
            red_zone: if options.has(CodeFlags::NO_RED_ZONE) || selected.has_detours { 0 } else { 128 },
        };
        if options.has(CodeFlags::NO_VECTOR_REGISTERS) {
            conventions.callee_saved -= VECTOR;
        }
        if options.has(CodeFlags::NAKED) {
            conventions = naked::conventions(conventions, selected);
        }
        X64 { conventions, goal, options, moves, upper_halves: upper_halves::on_entry(goal, func, selected) }
    }

    fn frame_builder(&self) -> FrameBuilder<'_> {
        FrameBuilder { conventions: &self.conventions, options: self.options, moves: &self.moves }
    }
}

fn has_address(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| matches!(operand, Operand::Mem(_)))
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
        self.moves.copy(code, to, from, bytes);
    }

    fn swap(&self, code: &mut Code, first: PReg, second: PReg, bytes: u8) {
        self.moves.swap(code, first, second, bytes);
    }

    fn load(&self, code: &mut Code, to: PReg, from: Mem, bytes: u8) {
        self.moves.load(code, to, from, bytes);
    }

    fn store(&self, code: &mut Code, to: Mem, from: PReg, bytes: u8) {
        self.moves.store(code, to, from, bytes);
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
        if field.accepts.contains(Accepts::ALIGNED_ONLY) && !self.moves.is_aligned(form.bytes(&field)) {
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
            // A merging form keeps lanes of its first source.
            (Vpternlog, [_, _, _, _, Operand::Imm(table), ..]) if Form::new(opcode).masking != Masking::Merge => {
                *table = *table & 0xc3 | (*table & 0x0c) << 2 | (*table & 0x30) >> 2;
            }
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

    fn likely_size(&self, opcode: Opcode, operands: &[Operand]) -> Option<u32> {
        encode::likely_size(Form::new(opcode), operands)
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
        self.frame_builder().prologue(code, frame);
    }

    fn epilogue(&self, code: &mut Code, frame: &Frame) {
        self.frame_builder().epilogue(code, frame);
    }
}
