//! The one cost model: what an instruction costs in space and in time, what time is worth in space, and
//! how much a function may grow.
//!
//! The figures are those of a current x86-64 core, rounded. Space is counted in machine instructions.

use weft_ir::{Block, Function, Op, Type, Value};

/// Cycles lost to a branch that was predicted wrongly.
pub const MISPREDICTION: f32 = 12.0;

/// Instructions of growth that one cycle buys, when it is saved once in each call of the function.
const GROWTH_PER_CYCLE: f32 = 5.0;
/// Below this frequency, code is treated as if it never ran.
const COLD: f32 = 0.0005;
/// Frequencies are guesses, and deep loops must not buy without limit.
const HOTTEST: f32 = 100.0;

/// The allowance is this many instructions, plus a share of the function.
const BASE_ALLOWANCE: usize = 300;
const ALLOWANCE_PERCENT: usize = 40;
pub const ARGUMENTS_PER_INSTRUCTION: usize = 8;

/// Whether the operation usually vanishes into a register name or an address mode.
pub fn is_free(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Trunc | Op::PtrToInt | Op::IntToPtr | Op::Project | Op::EndLifetime | Op::Jump | Op::Unreachable => true,
        Op::PtrAdd => func.is_constant(func.operand(value, 1)),
        _ => false,
    }
}

pub fn size(func: &Function, value: Value) -> u32 {
    match func.op(value) {
        _ if is_free(func, value) => 0,
        Op::Call => func.operands(value).len() as u32 + 1,
        Op::Switch => 4 + func.cases(value).len() as u32,
        Op::MemCopy | Op::MemMove | Op::MemSet => 4,
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => 3,
        Op::Select | Op::Return => 2,
        _ => 1,
    }
}

pub fn block_size(func: &Function, block: Block) -> u32 {
    func.instructions(block).map(|value| size(func, value)).sum()
}

/// The time saved by not running the instruction.
pub fn cycles(func: &Function, value: Value) -> u32 {
    let by_constant = || func.is_constant(func.operand(value, 1));
    let base = match func.op(value) {
        _ if is_free(func, value) => 0,
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem if by_constant() => 5,
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => 24,
        Op::FDiv | Op::FSqrt => 14,
        Op::Call | Op::MemCopy | Op::MemMove | Op::MemSet => 10,
        Op::Switch | Op::Popcount => 8,
        Op::Mul if by_constant() => 2,
        Op::Mul | Op::SMulHigh | Op::UMulHigh | Op::Clz | Op::Ctz | Op::FAdd | Op::FSub | Op::FMul => 3,
        Op::FConvert | Op::SIntToFloat | Op::UIntToFloat | Op::FloatToSInt | Op::FloatToUInt => 4,
        Op::Load | Op::Select | Op::SMin | Op::SMax | Op::UMin | Op::UMax | Op::Abs | Op::ThreadAddress => 2,
        _ => 1,
    };
    if matches!(func.ty(value), Type::I128 | Type::F80 | Type::F128) { 4 * base } else { base }
}

/// Converts time saved into the growth that it justifies.
#[derive(Clone, Copy)]
pub struct Rate(f32);

impl Rate {
    pub fn new(favours_size: bool) -> Rate {
        Rate(if favours_size { 0.0 } else { GROWTH_PER_CYCLE })
    }

    /// The instructions worth adding to save `cycles` at a place of this frequency. The fourth root
    /// allows for guesses compounding: what lies behind ten guessed branches is seldom that rare.
    pub fn worth(self, cycles: f32, frequency: f32) -> f32 {
        if frequency < COLD { 0.0 } else { self.0 * cycles * frequency.min(HOTTEST).sqrt().sqrt() }
    }
}

/// The growth left to one function, shared by every pass that copies. New block arguments count too.
///
/// Those are known only after the copying, so the allowance can be overdrawn. It then refuses even a copy without
/// instructions, which would copy the arguments again.
#[derive(Default)]
pub struct Allowance(Option<i64>);

impl Allowance {
    fn left(&mut self, func: &Function) -> &mut i64 {
        let share = || func.all_instructions().count() * ALLOWANCE_PERCENT / 100;
        self.0.get_or_insert_with(|| (BASE_ALLOWANCE + share()) as i64)
    }

    /// False, with nothing taken, if there is not that much left.
    #[must_use]
    pub fn take(&mut self, func: &Function, growth: u32) -> bool {
        let left = self.left(func);
        let is_enough = *left >= growth.into();
        if is_enough {
            *left -= i64::from(growth);
        }
        is_enough
    }

    pub fn is_overdrawn(&self) -> bool {
        self.0.is_some_and(|left| left < 0)
    }

    /// Accounts for the arguments that SSA repair added. Most cost nothing once registers are assigned.
    pub fn charge_arguments(&mut self, func: &Function, arguments: usize) {
        *self.left(func) -= (arguments / ARGUMENTS_PER_INSTRUCTION) as i64;
    }
}

/// A size as far as it earns steps for a search that finds nothing: all of it up to `full`, and then by its root. Each
/// success earns more, so only a function in which there is little to find is searched more thinly.
pub fn tapered(size: u64, full: u64) -> u64 {
    if size <= full { size } else { (size * full).isqrt() }
}
