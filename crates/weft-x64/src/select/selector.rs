//! The backward walk over a function, and the table of which rule selects which operation.

use weft_ir::{
    Block, CodeFlags, Dominators, Frequencies, Function, Loops, Op, Symbols, Type, Value, reverse_postorder,
};
use weft_mach::Goal;

use super::assembly::statement::Statements;
use super::canary::Canary;
use super::carries::Carries;
use super::control::{self, Ending};
use super::fused::Contractions;
use super::multiply::{self, Twins};
use super::parameters::Parameters;
use super::parts::context::Context;
use super::parts::emitter::Emitter;
use super::parts::matcher::Matcher;
use super::parts::uses::Uses;
use super::vector::counts::ShiftCounts;
use super::vector::mask_registers::MaskRegisters;
use super::vector::{arithmetic as lanewise, lanes, masked};
use super::x87::stack::assign_stack;
use super::{
    access_check, atomic, bits, call, check, choice, copy, edges, encodings, environment, extended, extension, flags,
    float, intrinsic, library, masks, memory, sharing, stack, sums, thread, trace, variables,
};
use crate::options::{Options, Unsupported};
use crate::runtime::Runtime;

struct Selector<'a> {
    cx: Context<'a>,
    parameters: Parameters,
    canary: Option<Canary>,
    twins: Twins,
    carries: Carries,
    contractions: Contractions,
    shift_counts: ShiftCounts,
    lane_masks: MaskRegisters,
    assembly: Statements,
}

pub fn select(
    func: &Function,
    symbols: &Symbols,
    runtime: &Runtime,
    options: &Options,
) -> Result<weft_mach::Function, Unsupported> {
    let (order, frequencies) = survey_blocks(func, options.goal);
    let mut code = Emitter::new(&frequencies, func.value_count(), func.features);
    if wants_frame_pointer(func, options.goal) {
        code.require_frame_pointer();
    }
    let matcher = Matcher::new(func, Uses::new(func, symbols, &order), frequencies);

    let mut selector = Selector::new(Context::new(symbols, runtime, options, matcher, code), &order);
    for &block in order.iter().rev() {
        selector.select_block(block)?;
    }
    selector.finish(&order)
}

/// The reachable blocks in reverse postorder, and how often each block runs.
fn survey_blocks(func: &Function, goal: Goal) -> (Vec<Block>, Vec<f32>) {
    if goal == Goal::CompileTime || func.block_count() == 1 {
        return (reverse_postorder(func), vec![1.0; func.block_count()]);
    }
    let dominators = Dominators::new(func);
    let frequencies = Frequencies::new(func, &dominators, &Loops::new(func, &dominators));
    let blocks = (0..func.block_count() as u32).map(Block::from_u32);
    (dominators.order().to_vec(), blocks.map(|block| frequencies.of(block)).collect())
}

fn wants_frame_pointer(func: &Function, goal: Goal) -> bool {
    func.code_options.flags.intersects(CodeFlags::FRAME_POINTER | CodeFlags::REALIGN_STACK)
        || goal.keeps_to_source() && !func.code_options.has(CodeFlags::NO_FRAME_POINTER)
}

impl<'a> Selector<'a> {
    /// Lays out what must have its place in the frame before any code is selected.
    fn new(mut cx: Context<'a>, order: &[Block]) -> Selector<'a> {
        let parameters = Parameters::place(&mut cx);
        if !cx.options.goal.keeps_to_source() {
            sharing::share_slots(&mut cx, order);
        }
        let canary = Canary::place(&mut cx);
        Selector {
            contractions: Contractions::find(&cx, order),
            cx,
            parameters,
            canary,
            twins: Twins::default(),
            carries: Carries::default(),
            shift_counts: ShiftCounts::default(),
            lane_masks: MaskRegisters::default(),
            assembly: Statements::default(),
        }
    }

    fn finish(self, order: &[Block]) -> Result<weft_mach::Function, Unsupported> {
        let Selector { mut cx, parameters, assembly, .. } = self;
        assembly.check_frame(&cx.code)?;
        edges::name_labels(&mut cx, order);
        let origins = cx.func.origins.as_ref().filter(|origins| origins.is_for_debugger());
        let trace = origins.map(|origins| Box::new(trace::trace(&cx, &parameters, origins)));

        let mut out = cx.code.finish();
        cx.frame.settle_alignment(&mut out);
        out.trace = trace;
        out.returns_twice = cx.matcher.uses().calls_returns_twice();
        if cx.options.goal != Goal::CompileTime {
            flags::reuse_along_edges(&mut out);
        }
        assign_stack(&mut out, &cx.x87, cx.func, cx.options.fp_moves);
        encodings::extend(&mut out, cx.func.features);
        Ok(out)
    }

    /// Each instruction's code is reversed as it is made, and the whole block once more at the end.
    fn select_block(&mut self, block: Block) -> Result<(), Unsupported> {
        let func = self.cx.func;
        let end = func.end_of(block);
        self.cx.matcher.enter_block(block);
        self.cx.move_to(end);
        let Ending { start, mut rest } = control::terminator(&mut self.cx, self.canary.as_mut(), end);
        self.cx.code.reverse_from(start);

        while let Some(value) = rest {
            rest = func.previous(value);
            if !self.cx.masks.is_empty() {
                self.move_to_mask_register(value);
            }
            if self.cx.is_needed(value) {
                let first = self.cx.code.position();
                self.cx.move_to(value);
                self.select_instruction(value)?;
                self.cx.code.reverse_from(first);
            }
        }

        if !self.cx.masks.is_empty() {
            for &parameter in func.parameters(block) {
                self.move_to_mask_register(parameter);
            }
        }
        if block == func.entry() {
            self.select_entry();
        } else {
            edges::declare_parameters(&mut self.cx, block);
        }
        self.cx.code.reverse_from(start);

        if self.cx.options.goal != Goal::CompileTime {
            let (code, exit) = self.cx.code.code_and_exit(block);
            self.carries.keep_in_flag(code, start);
            flags::reuse_in_block(code, start, exit);
        }
        self.cx.code.assign_code(block, start);
        Ok(())
    }

    fn move_to_mask_register(&mut self, value: Value) {
        let first = self.cx.code.position();
        masks::move_after_definition(&mut self.cx, value);
        self.cx.code.reverse_from(first);
    }

    fn select_entry(&mut self) {
        let first = self.cx.code.position();
        self.parameters.receive(&mut self.cx);
        if let Some(canary) = &self.canary {
            canary.set(&mut self.cx.code);
        }
        self.cx.code.reverse_from(first);
    }

    fn select_instruction(&mut self, value: Value) -> Result<(), Unsupported> {
        use Op::*;
        let cx = &mut self.cx;
        let func = cx.func;
        let ty = func.ty(value);
        let involves_f80 = || ty == Type::F80 || func.ty(func.operand(value, 0)) == Type::F80;
        match func.op(value) {
            Load => memory::load(cx, value),
            Store => memory::store(cx, value),
            MemCopy | MemMove | MemSet => copy::block_operation(cx, value),
            Call if let Some(replacement) = library::replacement(cx, value) => library::replace(cx, value, replacement),
            Call => call::call(cx, value),

            PtrAdd => sums::pointer_sum(cx, value),
            Add | Sub if self.carries.try_select_sum(cx, value) => {}
            Or | UAddOverflow | USubOverflow | ULt if self.carries.try_select_carry(cx, value) => {}
            Add => sums::add(cx, value),
            Sub => sums::subtract(cx, value),
            And | Or | Xor if masks::try_logic(cx, value) => {}
            And | Or | Xor => bits::bitwise(cx, value),
            Shl | LShr | AShr | RotL | RotR => bits::shift(cx, value),
            Clz | Ctz | Popcount | ByteSwap => bits::bit_function(cx, value),
            Mul | SMulHigh | UMulHigh => multiply::multiply(cx, &mut self.twins, value),
            SDiv | UDiv | SRem | URem => multiply::divide(cx, &mut self.twins, value),
            ZExt | SExt | Trunc => extension::resize(cx, value),

            SMin | SMax | UMin | UMax | Abs => choice::extreme(cx, value),
            Select if ty.is_int_or_ptr() => choice::between_integers(cx, value),
            Select => choice::between_floats(cx, value),

            FAdd | FSub | FMul | FDiv | FNeg | FAbs | FSqrt if ty == Type::F80 => extended::arithmetic(cx, value),
            FConvert | SIntToFloat | FloatToSInt if involves_f80() => extended::conversion(cx, value),
            FAdd | FSub | Lanewise if self.contractions.try_select(cx, value) => {}
            FAdd | FSub | FMul | FDiv => float::arithmetic(cx, value),
            FSqrt => float::square_root(cx, value),
            FNeg | FAbs | FCopySign => float::sign(cx, value),
            FConvert | SIntToFloat | FloatToSInt => float::conversion(cx, value),
            Bitcast if lanes::try_extract_as_float(cx, value) => {}
            Bitcast => float::bitcast(cx, value),

            Lanewise if self.lane_masks.try_select(cx, value) => {}
            Lanewise | SumProducts | SumDistances => lanewise::binary(cx, &mut self.shift_counts, value),
            LanewiseUnary => lanewise::unary(cx, value),
            Blend => masked::blend(cx, &mut self.lane_masks, value),
            MaskedLoad => masked::load(cx, &mut self.lane_masks, value),
            MaskedStore => masked::store(cx, &mut self.lane_masks, value),
            VectorBitcast => lanes::bitcast(cx, value),
            Splat => lanes::splat(cx, &self.shift_counts, value),
            Extract => lanes::extract(cx, value),
            Insert => lanes::insert(cx, value),
            Shuffle => lanes::shuffle(cx, value),
            Permute => lanes::permute(cx, value),

            AtomicLoad => atomic::load(cx, value),
            AtomicStore => atomic::store(cx, value),
            AtomicUpdate => atomic::update(cx, value),
            CompareExchange => atomic::compare_exchange(cx, value),
            CompareExchangePair => atomic::compare_exchange_pair(cx, value),
            Check => check::select(cx, value),
            Fence => atomic::fence(cx, value),
            Prefetch => atomic::prefetch(cx, value),

            ThreadAddress => thread::address(cx, value),
            ReadRegister => variables::read(cx, value),
            WriteRegister => variables::write(cx, value),
            // An access takes it as a prefix, so something else has asked for it.
            SegmentAddress => {
                let message = "this use of an object in a named address space is not supported";
                return Err(Unsupported::new(message, func.location(value)));
            }
            ReturnAddress => stack::return_address(cx, value),
            Alloca | StackSave | StackRestore | FrameAddress => stack::operation(cx, value),
            VaStart => self.parameters.va_start(cx, value),
            SetJump => environment::set_jump(cx, value),
            LongJump => environment::long_jump(cx, value),
            SaveRegisters => environment::save_registers(cx),
            HoldFloatExceptions => environment::hold_float_exceptions(cx, value),
            RestoreFloatEnvironment => environment::restore_float_environment(cx, value),

            Intrinsic | EffectIntrinsic => intrinsic::select(cx, value)?,
            Asm => self.assembly.select(cx, value)?,
            CheckAccess => access_check::check_access(cx, value),
            Project | BeginLifetime | EndLifetime => {}
            op if op.is_test() => extension::truth(cx, value),
            op => panic!("{} reached instruction selection", op.name()),
        }
        Ok(())
    }
}
