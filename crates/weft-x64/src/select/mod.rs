//! Instruction selection: from legal IR to machine instructions on virtual registers.
//!
//! One walk counts uses. A second goes backward, so that it meets every use before its definition, and selects only
//! what has an effect or what something asked a register for. An instruction that all its users absorbed (an address,
//! a load, a comparison) is never asked for, and so vanishes; so does dead code.
//!
//! A register holds its value in the low bits, an `i1` as a low byte of 0 or 1. The bits above are unspecified, but
//! [`extension`] knows how each instruction leaves them. Narrow arithmetic is done at 32 bits.

mod address;
mod arithmetic;
mod assembly;
mod atomic;
mod call;
mod condition;
mod context;
mod control;
mod environment;
mod extension;
mod facts;
mod flags;
mod float;
mod frame;
mod guard;
mod intrinsic;
mod memory;
mod multiply;
mod sharing;
mod switch;
mod switch_plan;
mod trace;
mod unwinding;
mod vector;
mod x87;

use weft_ir::{
    Block, CodeFlags, Dominators, Frequencies, Function, Loops, Op, Symbols, Type, Value, reverse_postorder,
};
use weft_mach::Goal;

use self::context::Selector;
use self::facts::{Facts, Marks};
use crate::options::{Options, Unsupported};
use crate::runtime::Runtime;

pub(crate) fn select(
    func: &Function,
    symbols: &Symbols,
    runtime: &Runtime,
    options: &Options,
) -> Result<weft_mach::Function, Unsupported> {
    let frame_pointer = func.code_options.flags.intersects(CodeFlags::FRAME_POINTER | CodeFlags::REALIGN_STACK)
        || options.goal == Goal::CompileTime && !func.code_options.has(CodeFlags::NO_FRAME_POINTER);
    let mut out = weft_mach::Function { frame_pointer, ..Default::default() };
    out.blocks.reserve(func.block_count());
    let order = if options.goal == Goal::CompileTime || func.block_count() == 1 {
        (0..func.block_count()).for_each(|_| _ = out.new_block(1.0));
        reverse_postorder(func)
    } else {
        let dominators = Dominators::new(func);
        let frequencies = Frequencies::new(func, &dominators, &Loops::new(func, &dominators));
        (0..func.block_count() as u32).for_each(|block| _ = out.new_block(frequencies.of(Block::from_u32(block))));
        dominators.order().to_vec()
    };
    let facts = Facts::new(func, symbols, &order);
    out.returns_twice = facts.returns_twice;
    let mut selector = Selector::new(func, symbols, runtime, options, facts, out);
    selector.place_parameters();
    if options.goal != Goal::CompileTime {
        selector.share_slots(&order);
    }
    selector.place_guard();
    for &block in order.iter().rev() {
        selector.select_block(block)?;
    }
    if let Some(refusal) = selector.refusal_with_frame_pointer.take().filter(|_| selector.out.frame_pointer) {
        return Err(refusal);
    }
    selector.name_labels(&order);
    selector.out.trace = func.origins.as_ref().filter(|it| it.is_for_debugger()).map(|it| selector.trace(it).into());
    let Selector { mut out, x87, .. } = selector;
    if options.goal != Goal::CompileTime {
        flags::reuse_along_edges(&mut out);
    }
    x87::assign_stack(&mut out, &x87, func, options.fp_moves);
    Ok(out)
}

impl Selector<'_> {
    /// Each instruction's code is reversed as it is made, and the whole block once more at the end.
    fn select_block(&mut self, block: Block) -> Result<(), Unsupported> {
        let func = self.func;
        let end = func.end_of(block);
        self.block = block;
        self.move_to(end);
        let (start, mut cursor) = self.select_exit(end);
        self.out.code.insts[start..].reverse();
        while let Some(value) = cursor {
            cursor = func.previous(value);
            if self.facts[value].marks.contains(Marks::NEEDED) {
                let first = self.out.code.insts.len();
                self.move_to(value);
                self.select_instruction(value)?;
                self.out.code.insts[first..].reverse();
            }
        }
        let first = self.out.code.insts.len();
        self.select_entry(block);
        self.out.code.insts[first..].reverse();
        self.out.code.insts[start..].reverse();
        if self.options.goal != Goal::CompileTime {
            flags::reuse_in_block(&mut self.out.code, start, &mut self.out.blocks[block].exit);
        }
        self.out.blocks[block].insts = start as u32..self.out.code.position();
        Ok(())
    }

    fn select_instruction(&mut self, value: Value) -> Result<(), Unsupported> {
        use Op::*;
        let (op, ty) = (self.func.op(value), self.func.ty(value));
        match op {
            Load => self.select_load(value),
            Store => self.select_store(value),
            Call => self.select_call(value),
            PtrAdd => self.select_pointer_sum(value),
            Add => self.select_add(value),
            Sub => self.select_subtract(value),
            And | Or | Xor => self.select_bitwise(value),
            Shl | LShr | AShr | RotL | RotR => self.select_shift(value),
            Mul | SMulHigh | UMulHigh => self.select_multiply(value),
            SDiv | UDiv | SRem | URem => self.select_divide(value),
            SMin | SMax | UMin | UMax | Abs => self.select_extreme(value),
            Clz | Ctz | Popcount | ByteSwap => self.select_bit_function(value),
            ZExt | SExt | Trunc => self.select_resize(value),
            Select if ty.is_int_or_ptr() => self.select_integer_choice(value),
            Select => self.select_float_choice(value),
            FAdd | FSub | FMul | FDiv | FNeg | FAbs | FSqrt if ty == Type::F80 => self.select_x87_arithmetic(value),
            FAdd | FSub | FMul | FDiv | FSqrt => self.select_float_arithmetic(value),
            FNeg | FAbs | FCopySign => self.select_sign(value),
            FConvert | SIntToFloat | FloatToSInt => self.select_conversion(value),
            Bitcast => self.select_bitcast(value),
            Lanewise | SumProducts | SumDistances => self.select_lanewise(value),
            LanewiseUnary => self.select_lanewise_unary(value),
            VectorBitcast => self.select_vector_bitcast(value),
            Splat => self.select_splat(value),
            Extract => self.select_extract(value),
            Insert => self.select_insert(value),
            Shuffle => self.select_shuffle(value),
            Blend => self.select_blend(value),
            ThreadAddress => self.select_thread_address(value),
            MemCopy | MemMove | MemSet => self.select_block_operation(value),
            AtomicLoad | AtomicStore | AtomicUpdate | CompareExchange | Fence | Prefetch => self.select_atomic(value),
            Alloca | StackSave | StackRestore | FrameAddress | ReturnAddress => self.select_stack_operation(value),
            CompareExchangePair => self.select_compare_exchange_pair(value),
            VaStart => self.select_va_start(value),
            Intrinsic | EffectIntrinsic => self.select_intrinsic(value)?,
            Asm => self.select_assembly(value)?,
            SetJump => self.select_set_jump(value),
            LongJump => self.select_long_jump(value),
            SaveRegisters => self.select_save_registers(),
            HoldFloatExceptions => self.select_hold_float_exceptions(value),
            RestoreFloatEnvironment => self.select_restore_float_environment(value),
            Project | EndLifetime => {}
            _ if op.is_test() => self.select_truth(value),
            _ => panic!("{} reached instruction selection", op.name()),
        }
        Ok(())
    }
}
