//! The one cost model: what an instruction costs in space and in time, what time is worth in space, and
//! how much a function may grow.
//!
//! The figures are the target's. Space is counted in machine instructions.

use weft_ir::{Block, Function, Op, Promises, Value};
use weft_target::costs::{Choice, Operation};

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

fn operation(func: &Function, value: Value) -> Operation {
    let op = func.op(value);
    let by_constant = op.arity() == Some(2) && func.is_constant(func.operand(value, 1));
    Operation { op, ty: func.ty(value), by_constant }
}

/// Whether the instruction usually vanishes into the name of a register or into an address mode.
pub fn is_free(func: &Function, value: Value) -> bool {
    size(func, value) == 0
}

pub fn size(func: &Function, value: Value) -> u32 {
    let own = (func.target.costs.size)(operation(func, value));
    match func.op(value) {
        Op::Call => own + func.operands(value).len() as u32,
        Op::Switch => own + func.cases(value).len() as u32,
        _ => own,
    }
}

pub fn block_size(func: &Function, block: Block) -> u32 {
    func.instructions(block).map(|value| size(func, value)).sum()
}

/// The time saved by not running the instruction.
pub fn cycles(func: &Function, value: Value) -> u32 {
    (func.target.costs.latency)(operation(func, value))
}

/// The time that it takes to choose between two values without a branch. None if the machine cannot.
pub fn select_cycles(func: &Function, condition: Value, if_true: Value, if_false: Value) -> Option<f32> {
    if if_true == if_false || func.op(if_true) == Op::Undef || func.op(if_false) == Op::Undef {
        return Some(0.0);
    }
    (func.target.costs.select)(func.ty(if_true), choice(func, condition, [if_true, if_false]))
}

fn choice(func: &Function, condition: Value, alternatives: [Value; 2]) -> Choice {
    let by = func.op(condition);
    if by.arity() == Some(2) {
        let (left, right) = func.operand_pair(condition);
        if alternatives == [left, right] || alternatives == [right, left] {
            return Choice::Compared { by, signals: func.promises(condition).contains(Promises::SIGNALS) };
        }
    }

    if alternatives.iter().all(|&value| matches!(func.as_bits(value), Some(0 | 1))) {
        return Choice::Truth;
    }
    let constants = alternatives.iter().filter(|&&value| func.is_constant(value)).count();
    Choice::Other { constants: constants as u32 }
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
