//! Finds the vector operations that compute a scalar of the loop for all the lanes, each when it is first needed.
//!
//! C computes on bytes and shorts as `int`, which would waste lanes. So a value is asked for in lanes that may be
//! narrower than its type, and is then computed only as exactly as that needs:
//!
//! ```text
//! %a = zext.i32 %byte
//! %b = add %a, 1              =>      %c = add %bytes, i8x16 <1>
//! %c = trunc.i8 %b
//! ```
//!
//! The low bits of a sum need only the low bits of its operands. A comparison or a right shift needs them whole, and gets
//! the narrowest lanes in which the range engine says that they fit.

use super::candidate::{Candidate, lane_for};
use super::refusal::Refusal;
use crate::limits::vectorize::REGISTERS_PER_VALUE;
use crate::loops::evolution::Counter;
use crate::vector_code::{Node, Plan, Unsupported};
use rustc_hash::FxHashMap;
use weft_ir::{Function, Op, Promises, Type, Value};
use weft_range::Range;
use weft_target::VectorSupport;

/// Asks the range engine what a value can be.
pub type RangeOf<'a> = &'a mut dyn FnMut(Value) -> Range;

/// A counter that the loop computes with, and so needs as a vector.
pub struct CounterVector {
    pub counter: Counter,
    pub step: u128,
    /// An input of the plan.
    pub current: Node,
}

pub struct Translator<'a> {
    func: &'a Function,
    candidate: &'a Candidate,
    range_of: RangeOf<'a>,
    pub plan: Plan,
    pub counters: Vec<CounterVector>,
    /// By value and by the integer type that is as wide as the lanes.
    vectors: FxHashMap<(Value, Type), Node>,
}

impl<'a> Translator<'a> {
    pub fn new(func: &'a Function, candidate: &'a Candidate, range_of: RangeOf<'a>) -> Self {
        Translator {
            func,
            candidate,
            range_of,
            plan: Plan::default(),
            counters: Vec::new(),
            vectors: FxHashMap::default(),
        }
    }

    /// Plans a load that steps through an array. Loads keep their order, so this is not left until one is needed.
    pub fn load(&mut self, load: Value) -> Result<(), Refusal> {
        let width = lane_for(self.func.ty(load))?;
        let ty = self.vector_type(load, width)?;
        let vector = self.plan.load(self.func, ty, load);
        self.vectors.insert((load, width), vector);
        Ok(())
    }

    /// Floats keep their type where they are whole.
    fn vector_type(&self, value: Value, width: Type) -> Result<Type, Refusal> {
        let ty = self.func.ty(value);
        let lane = if ty.is_float() && ty.bits() == width.bits() { ty } else { width };
        Type::try_vector(lane, self.candidate.factor).ok_or(Refusal::MixedWidths)
    }

    /// The low bits of the value in each iteration, as lanes of this type. A truth value gives a mask.
    pub fn vector(&mut self, value: Value, lane: Type) -> Result<Node, Refusal> {
        let vector = self.bits(value, lane_for(lane)?)?;
        Ok(self.plan.reinterpret(vector, lane))
    }

    /// The same, as whichever lanes of that width come naturally.
    pub fn bits(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        if let Some(&known) = self.vectors.get(&(value, width)) {
            return Ok(known);
        }

        let ty = self.func.ty(value);
        if ty != Type::I1 {
            lane_for(ty)?;
        }
        let registers = width.bits() / self.candidate.narrowest_lane.bits();
        if !(1..=REGISTERS_PER_VALUE).contains(&registers) {
            return Err(Refusal::MixedWidths);
        }

        let vector = if self.is_uniform(value) {
            self.plan.splat(self.func, self.vector_type(value, width)?, value)
        } else if ty == Type::I1 {
            self.mask(value, width)?
        } else {
            self.compute(value, width)?
        };
        self.vectors.insert((value, width), vector);
        Ok(vector)
    }

    /// Whether it comes from outside the loop, or is a load of one place.
    fn is_uniform(&self, value: Value) -> bool {
        self.func.block_of(value) != Some(self.candidate.body.block)
            || self.candidate.accesses.iter().any(|access| access.instruction == value && access.stride == 0)
    }

    fn operand(&mut self, value: Value, index: usize, lane: Type) -> Result<Node, Refusal> {
        self.vector(self.func.operand(value, index), lane)
    }

    /// Whether the integer is what the extension of its low bits, as many as `lane` has, gives.
    pub fn fits(&mut self, value: Value, extension: Op, lane: Type) -> bool {
        let Some((low, high)) = (self.range_of)(value).signed_bounds() else { return false };
        let least = if extension == Op::SExt { -(lane.sign_bit() as i128) } else { 0 };
        least <= low.into() && i128::from(high) <= least + lane.mask() as i128
    }

    /// The narrowest lanes in which the operands are whole, for an operation that looks at their upper bits.
    fn exact_lane(&mut self, value: Value) -> Type {
        let func = self.func;
        let op = func.op(value);
        let ty = func.ty(func.operand(value, 0));
        let extensions: &[Op] = match op {
            Op::LShr | Op::UMin | Op::UMax | Op::ULt | Op::ULe => &[Op::ZExt],
            Op::Eq | Op::Ne => &[Op::ZExt, Op::SExt],
            _ => &[Op::SExt],
        };

        let narrower = self.candidate.narrowest_lane.bits()..ty.bits();
        for lane in [Type::I8, Type::I16, Type::I32] {
            if ty.is_int()
                && narrower.contains(&lane.bits())
                && extensions.iter().any(|&extension| func.operands(value).all(|it| self.fits(it, extension, lane)))
            {
                return lane;
            }
        }
        ty
    }

    fn mask(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        let op = func.op(value);
        if matches!(op, Op::And | Op::Or | Op::Xor) {
            return self.binary(value, width);
        }

        // A plan's orderings of floats signal on a NaN, which `isless` must not.
        if matches!(op, Op::FLt | Op::FLe) && !func.promises(value).contains(Promises::SIGNALS) {
            return Err(Refusal::QuietComparison);
        }
        if !op.is_int_comparison() && !op.is_float_comparison() {
            return Err(Unsupported { op, lane: width }.into());
        }

        let compared = self.exact_lane(value);
        let own_width = lane_for(compared)?;
        if own_width == width {
            return self.binary(value, if compared.is_float() { compared } else { width });
        }
        let mask = self.vector(value, own_width)?;
        Ok(self.plan.resize(func, Op::SExt, mask, width)?)
    }

    fn compute(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        let op = func.op(value);
        let ty = func.ty(value);
        let whole = lane_for(ty)?;
        match op {
            Op::Param => self.counter(value, width),
            Op::ZExt | Op::SExt => self.extension(value, width),
            Op::Trunc | Op::Bitcast => self.bits(func.operand(value, 0), width),

            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Shl | Op::Select if self.is_short(value, width) => {
                self.by_way_of(value, Type::I16, width)
            }
            Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor => self.binary(value, width),
            Op::Mul => self.product(value, width),
            Op::Shl => self.shift(value, width),
            Op::Select => {
                let mask = self.operand(value, 0, width)?;
                let if_set = self.operand(value, 1, width)?;
                let if_clear = self.operand(value, 2, width)?;
                Ok(self.plan.blend(func, mask, if_set, if_clear)?)
            }

            Op::LShr | Op::AShr | Op::Abs | Op::SMin | Op::SMax | Op::UMin | Op::UMax => match self.exact_lane(value) {
                exact if exact != width => self.by_way_of(value, exact, width),
                _ if op == Op::Abs => self.unary(value, width),
                _ if matches!(op, Op::LShr | Op::AShr) => self.shift(value, width),
                _ => self.binary(value, width),
            },

            // The rest is computed only at its full width.
            _ if width != whole => self.by_way_of(value, whole, width),
            Op::RotL | Op::RotR => self.shift(value, width),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => self.binary(value, ty),
            Op::FNeg | Op::FAbs | Op::FSqrt => self.unary(value, ty),
            Op::SIntToFloat | Op::FloatToSInt if func.ty(func.operand(value, 0)).bits() == ty.bits() => {
                let source = self.operand(value, 0, func.ty(func.operand(value, 0)))?;
                Ok(self.plan.convert(func, op, source, ty)?)
            }
            _ => Err(Unsupported { op, lane: ty }.into()),
        }
    }

    /// Whether it is cheaper to compute the value in 16 bits and extend it.
    fn is_short(&mut self, value: Value, width: Type) -> bool {
        width.bits() > 16
            && self.candidate.narrowest_lane.bits() <= 16
            && self.func.ty(value).is_int()
            && self.fits(value, Op::SExt, Type::I16)
    }

    /// From lanes of another width. If those are narrower, they must hold the whole value.
    fn by_way_of(&mut self, value: Value, other: Type, width: Type) -> Result<Node, Refusal> {
        let vector = self.vector(value, other)?;
        if other.bits() > width.bits() {
            return Ok(self.plan.convert(self.func, Op::Trunc, vector, width)?);
        }

        let is_unsigned = matches!(self.func.op(value), Op::LShr | Op::UMin | Op::UMax | Op::Abs);
        let extension = if is_unsigned || self.fits(value, Op::ZExt, other) { Op::ZExt } else { Op::SExt };
        Ok(self.plan.convert(self.func, extension, vector, width)?)
    }

    /// The value's own operation, on lanes of this type.
    fn unary(&mut self, value: Value, lane: Type) -> Result<Node, Refusal> {
        let operand = self.operand(value, 0, lane)?;
        Ok(self.plan.unary(self.func, self.func.op(value), operand)?)
    }

    fn binary(&mut self, value: Value, lane: Type) -> Result<Node, Refusal> {
        let left = self.operand(value, 0, lane)?;
        let right = self.operand(value, 1, lane)?;
        Ok(self.plan.binary(self.func, self.func.op(value), left, right)?)
    }

    fn product(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        match self.func.as_bits(self.func.operand(value, 1)) {
            Some(factor) if factor.is_power_of_two() => {
                let operand = self.operand(value, 0, width)?;
                self.shift_by(Op::Shl, operand, factor.ilog2())
            }
            _ if width == Type::I8 && self.func.ty(value) != Type::I8 && !self.can_multiply(Type::I8) => {
                // The back end would widen the operands, which may only just have been narrowed.
                self.by_way_of(value, Type::I16, width)
            }
            _ => self.binary(value, width),
        }
    }

    /// Whether that takes one instruction.
    fn can_multiply(&self, lane: Type) -> bool {
        let ty = Type::vector(lane, self.candidate.factor);
        self.func.target.vectors.support(self.func.features, Op::Mul, ty, ty) == VectorSupport::Native
    }

    /// A shift or a rotation.
    fn shift(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        let count = func.as_bits(func.operand(value, 1)).ok_or(Refusal::VariableShift)?;
        let count = count % u128::from(func.ty(value).bits());
        let operand = self.operand(value, 0, width)?;
        self.shift_by(func.op(value), operand, count as u32)
    }

    /// In lanes that are narrower than the value, the count may be their width or more.
    fn shift_by(&mut self, op: Op, operand: Node, count: u32) -> Result<Node, Refusal> {
        let ty = self.plan.ty(operand);
        let most = ty.lane().bits() - 1;
        if count > most && op != Op::AShr {
            return Ok(self.plan.constant(ty, 0));
        }
        Ok(self.plan.with_constant(self.func, op, operand, count.min(most).into())?)
    }

    fn extension(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        let op = func.op(value);
        let from = func.ty(func.operand(value, 0));
        if from == Type::I1 {
            let mask = self.operand(value, 0, width)?;
            return if op == Op::SExt { Ok(mask) } else { Ok(self.plan.with_constant(func, Op::And, mask, 1)?) };
        }
        if from.bits() >= width.bits() {
            return self.operand(value, 0, width);
        }

        let narrow = self.operand(value, 0, from)?;
        Ok(self.plan.convert(func, op, narrow, width)?)
    }

    /// The vector loop will get a parameter that counts in each lane as the scalar one does.
    fn counter(&mut self, parameter: Value, width: Type) -> Result<Node, Refusal> {
        let found = self.candidate.counters.iter().find(|counter| counter.variable.parameter == parameter);
        let counter = *found.ok_or(Refusal::CarriedValue)?;
        let step = self.func.as_bits(counter.variable.step).ok_or(Refusal::VariableStep)?;
        let current = self.plan.input(self.vector_type(parameter, width)?);
        self.counters.push(CounterVector { counter, step, current });
        Ok(current)
    }
}
