//! What the instruction being selected may *absorb*: compute as a part of itself, in place of reading a register.
//!
//! ```text
//! %x = load.i32 %p
//! %sum = add %a, %x          addl (%p), %sum
//! ```
//!
//! A pure operation may be absorbed if it has no other use and is computed no more often for it. A load also needs
//! memory to be unchanged since, which is so within an [`Epoch`].

use cranelift_entity::EntityRef;
use weft_ir::{Block, Function, Op, Type, Value};

use super::opcodes::fits_immediate;
use super::uses::{Epoch, Uses};
use crate::table::Width;

/// How many casts in a row a pattern looks through.
const CASTS_SKIPPED: usize = 4;
/// How many instructions after a comparison are searched for a call.
const CALL_WINDOW: usize = 32;
/// A block counts as no more frequent than another within this factor.
const FREQUENCY_TOLERANCE: f32 = 1.1;

pub struct Matcher<'a> {
    func: &'a Function,
    uses: Uses,
    /// By block.
    frequencies: Vec<f32>,
    /// Where the instruction being selected is.
    block: Block,
    epoch: Epoch,
}

impl<'a> Matcher<'a> {
    pub fn new(func: &'a Function, uses: Uses, frequencies: Vec<f32>) -> Matcher<'a> {
        Matcher { func, uses, frequencies, block: func.entry(), epoch: Epoch::NONE }
    }

    #[inline]
    pub fn func(&self) -> &'a Function {
        self.func
    }

    #[inline]
    pub fn uses(&self) -> &Uses {
        &self.uses
    }

    /// The block being selected. Each keeps its number in the machine function.
    #[inline]
    pub fn block(&self) -> Block {
        self.block
    }

    /// How often the block being selected runs, for each call of the function.
    pub fn frequency(&self) -> f32 {
        self.frequencies[self.block.index()]
    }

    pub fn enter_block(&mut self, block: Block) {
        self.block = block;
    }

    #[inline]
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    #[inline]
    pub fn enter_epoch(&mut self, epoch: Epoch) {
        self.epoch = epoch;
    }

    /// A value with several uses may be computed at each of them, so what it is computed from absorbs no load.
    /// That holds until the next [`Self::enter_epoch`].
    #[inline]
    pub fn spare_loads_if_shared(&mut self, value: Value) {
        if self.uses.count(value) > 1 {
            self.epoch = Epoch::NONE;
        }
    }

    /// Whether nothing with an effect lies between an instruction and the one being selected.
    #[inline]
    pub fn is_fresh(&self, instruction: Value) -> bool {
        self.uses.epoch(instruction) == self.epoch
    }

    /// Whether a call may lie between an instruction and the one being selected.
    pub fn is_behind_call(&self, instruction: Value) -> bool {
        let func = self.func;
        let mut rest = std::iter::successors(func.next(instruction), |&it| func.next(it)).take(CALL_WINDOW);
        let stop = rest.find(|&it| func.may_touch_float_environment(it) || func.op(it).is_terminator());
        let reaches_end = stop.is_some_and(|it| func.op(it).is_terminator());

        let is_clear = self.is_fresh(instruction) || func.block_of(instruction) == Some(self.block) && reaches_end;
        !is_clear
    }

    /// An integer constant, sign-extended unless it is an `i1`.
    #[inline]
    pub fn number(&self, value: Value) -> Option<i64> {
        let number = self.func.as_i64(value)?;
        Some(if self.func.ty(value) == Type::I1 { number & 1 } else { number })
    }

    /// A constant that fits an instruction.
    #[inline]
    pub fn immediate(&self, value: Value) -> Option<i64> {
        self.number(value).filter(|&number| fits_immediate(number))
    }

    /// Whether the value is computed no more often for being computed here.
    #[inline]
    pub fn is_cheap_here(&self, value: Value) -> bool {
        let Some(home) = self.func.block_of(value) else { return false };
        home == self.block || self.frequency() <= self.frequencies[home.index()] * FREQUENCY_TOLERANCE
    }

    #[inline]
    pub fn is_absorbable(&self, value: Value) -> bool {
        self.uses.count(value) == 1 && self.is_cheap_here(value)
    }

    /// The operands of `value`, if it is an `op` that its one user may absorb.
    #[inline]
    pub fn absorb(&self, value: Value, op: Op) -> Option<(Value, Value)> {
        if self.func.op(value) == op && self.is_absorbable(value) { Some(self.func.operand_pair(value)) } else { None }
    }

    /// `x`, if the value is `x OP number` and may be absorbed.
    pub fn absorb_with_number(&self, value: Value, op: Op, number: i64) -> Option<Value> {
        let (operand, constant) = self.absorb(value, op)?;
        if self.number(constant) == Some(number) { Some(operand) } else { None }
    }

    /// `x`, if the value is `0 - x` and may be absorbed.
    pub fn negated(&self, value: Value) -> Option<Value> {
        let (zero, operand) = self.absorb(value, Op::Sub)?;
        if self.number(zero) == Some(0) { Some(operand) } else { None }
    }

    /// `n`, if the value is `1 << n` and may be absorbed.
    pub fn single_bit(&self, value: Value) -> Option<Value> {
        let (one, position) = self.absorb(value, Op::Shl)?;
        if self.number(one) == Some(1) { Some(position) } else { None }
    }

    /// A count that the machine takes modulo `width`, without the masks and extensions that this makes needless.
    pub fn bare_count(&self, mut count: Value, width: Width) -> Value {
        let func = self.func;
        let needed = i64::from(width.bits() - 1);
        for _ in 0..3 {
            let is_needless = match func.op(count) {
                Op::ZExt | Op::SExt => func.ty(func.operand(count, 0)) != Type::I1,
                Op::And => self.number(func.operand(count, 1)).is_some_and(|mask| mask & needed == needed),
                _ => false,
            };
            if !is_needless || !self.is_cheap_here(count) {
                break;
            }
            count = func.operand(count, 0);
        }
        count
    }

    /// The operands, with a constant or else an absorbable load last if their order is free.
    #[inline]
    pub fn ordered_operands(&self, value: Value, width: Width) -> (Value, Value) {
        let (left, right) = self.func.operand_pair(value);
        if !self.func.op(value).is_commutative() || self.func.op(right) == Op::Const {
            return (left, right);
        }
        let swaps = self.func.op(left) == Op::Const || self.is_loaded(left, width) && !self.is_loaded(right, width);
        if swaps { (right, left) } else { (left, right) }
    }

    /// Whether the value may be read from memory here.
    #[inline]
    pub fn is_loaded(&self, value: Value, width: Width) -> bool {
        self.absorbable_load(value, width).is_some()
    }

    /// The load that `value` is, or is the low part of, if reading `width` from memory here may replace it.
    #[inline]
    pub fn absorbable_load(&self, mut value: Value, width: Width) -> Option<Value> {
        let func = self.func;
        for _ in 0..CASTS_SKIPPED {
            match func.op(value) {
                _ if self.uses.count(value) != 1 => return None,
                Op::Load if self.is_fresh_load(value, width) => return Some(value),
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
        self.is_fresh(load) && self.func.ty(load).bytes() >= width.bytes().into()
    }
}
