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
//!
//! This file has the arithmetic of integers. `masks`, `floats`, `transfers` and `carried` have the rest of the translator.

use super::body::lane_for;
use super::candidate::Candidate;
use super::refusal::Refusal;
use crate::limits::vectorize::REGISTERS_PER_VALUE;
use crate::loops::evolution::Counter;
use crate::vector_code::{Node, Plan, Unsupported};
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Block, Class, Function, Op, Type, Value};
use weft_range::{Point, Range};
use weft_target::VectorSupport;

/// Asks the range engine what a value can be at a point.
pub type RangeAt<'a> = &'a mut dyn FnMut(Value, Point) -> Range;

/// How many iterations a vector iteration does, and in which registers.
#[derive(Clone, Copy)]
pub struct Width {
    /// The vectorization factor.
    pub factor: u32,
    pub register_bytes: u32,
}

/// Where in a vector iteration the code that is being planned runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Some lanes may stand for iterations that the scalar loop never comes to.
    BeforeExitTest,
    AllLanesRun,
}

/// A parameter of the vector loop.
#[derive(Clone, Copy)]
pub struct Carried {
    pub first: First,
    /// An input of the plan.
    pub current: Node,
    pub next: Node,
}

/// What a carried vector starts as.
#[derive(Clone, Copy)]
pub enum First {
    Constant(u128),
    /// In each lane, what this parameter of the scalar loop is on entry.
    Parameter(Value),
    /// In each lane, what the access with this number loads in the first iteration.
    Loaded(usize),
    /// In each lane, what the counter is in that lane's iteration.
    Counter(Counter),
    /// In each lane, the number of its iteration, counted from 1.
    Stamps,
    /// The mask of the lanes that lie before the first iteration.
    EarlyLanes,
}

/// What the planned code relies on, and the guards must see to.
#[derive(Clone, Default)]
pub struct Reliances {
    /// The accesses that are done in all lanes because they stay inside their variables.
    pub bounded_accesses: Vec<usize>,
    /// Whether a load reads on to where the next iteration's begins, so that there must be one.
    pub reads_ahead: bool,
}

pub struct Translator<'a> {
    pub(super) func: &'a Function,
    pub(super) candidate: &'a Candidate,
    pub(super) width: Width,
    range_at: RangeAt<'a>,
    pub phase: Phase,
    pub plan: Plan,
    pub carried: Vec<Carried>,
    pub reliances: Reliances,
    /// Masks of the lanes that must be left to the scalar loop, though they may take no exit.
    pub(super) doubtful_lanes: Vec<Node>,
    /// By value and by the integer type that is as wide as the lanes. None while it is being translated.
    vectors: FxHashMap<(Value, Type), Option<Node>>,
    pub(super) block_masks: FxHashMap<(Block, Type), Node>,
    /// By access: what memory holds there before the iteration's stores.
    pub(super) loaded: FxHashMap<usize, Node>,
    /// Floats that are zero in the lanes in which their block does not run.
    pub(super) zero_where_off: FxHashSet<Value>,
}

impl<'a> Translator<'a> {
    pub fn new(func: &'a Function, candidate: &'a Candidate, width: Width, range_at: RangeAt<'a>) -> Self {
        Translator {
            func,
            candidate,
            width,
            range_at,
            phase: Phase::AllLanesRun,
            plan: Plan::default(),
            carried: Vec::new(),
            reliances: Reliances::default(),
            doubtful_lanes: Vec::new(),
            vectors: FxHashMap::default(),
            block_masks: FxHashMap::default(),
            loaded: FxHashMap::default(),
            zero_where_off: FxHashSet::default(),
        }
    }

    /// The bytes of a vector of the narrowest access.
    pub(super) fn narrowest_bytes(&self) -> u32 {
        self.width.factor * self.candidate.narrowest_lane.bytes()
    }

    /// The vector with one such lane for each iteration, unless it takes too many registers.
    pub(super) fn vector_of(&self, lane: Type) -> Result<Type, Refusal> {
        let most_bytes = REGISTERS_PER_VALUE * self.width.register_bytes.max(self.narrowest_bytes());
        Type::try_vector(lane, self.width.factor).filter(|ty| ty.bytes() <= most_bytes).ok_or(Refusal::MixedWidths)
    }

    /// Floats keep their type where they are whole.
    pub(super) fn vector_type(&self, value: Value, width: Type) -> Result<Type, Refusal> {
        let ty = self.func.ty(value);
        self.vector_of(if ty.is_float() && ty.bits() == width.bits() { ty } else { width })
    }

    /// The low bits of the value in each iteration, as lanes of this type. A truth value gives a mask.
    pub fn vector(&mut self, value: Value, lane: Type) -> Result<Node, Refusal> {
        let vector = self.bits(value, lane_for(lane)?)?;
        Ok(self.plan.reinterpret(vector, if lane == Type::PTR { Type::I64 } else { lane }))
    }

    /// The same, as whichever lanes of that width come naturally.
    pub fn bits(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        if let Some(&known) = self.vectors.get(&(value, width)) {
            return known.ok_or(Refusal::CarriedValue);
        }

        let ty = self.func.ty(value);
        if ty != Type::I1 {
            lane_for(ty)?;
        }
        let vector_type = self.vector_type(value, width)?;

        self.vectors.insert((value, width), None);
        let vector = if self.is_uniform(value) {
            self.plan.splat(self.func, vector_type, value)
        } else if self.candidate.body.is_carried(self.func, value) {
            self.parameter(value, width)?
        } else if ty == Type::I1 {
            self.truth(value, width)?
        } else {
            self.compute(value, width)?
        };
        self.vectors.insert((value, width), Some(vector));
        Ok(vector)
    }

    pub(super) fn is_uniform(&self, value: Value) -> bool {
        self.candidate.body.home(self.func, value).is_none() || self.candidate.uniforms.contains(&value)
    }

    pub(super) fn operand(&mut self, value: Value, index: usize, lane: Type) -> Result<Node, Refusal> {
        self.vector(self.func.operand(value, index), lane)
    }

    /// The signed bounds of an integer, in every lane in which it is used.
    fn bounds(&mut self, value: Value) -> Option<(i128, i128)> {
        let body = &self.candidate.body;
        let home = body.home(self.func, value).unwrap_or(body.header());
        // What is learnt on the way to the latch is of no use to a lane that leaves before it.
        let reaches_latch = self.candidate.early_exits.is_empty() && body.is_unconditional(home);
        let point = Point::End(if reaches_latch { body.latch() } else { home });
        let (low, high) = (self.range_at)(value, point).signed_bounds()?;
        Some((low.into(), high.into()))
    }

    /// Whether the integer is what the extension of its low bits, as many as `lane` has, gives.
    pub(super) fn fits(&mut self, value: Value, extension: Op, lane: Type) -> bool {
        let Some((low, high)) = self.bounds(value) else { return false };
        let least = if extension == Op::SExt { -(lane.sign_bit() as i128) } else { 0 };
        least <= low && high <= least + lane.mask() as i128
    }

    /// Whether a shift is the same in lanes of this type, as far as its count goes.
    fn count_suits(&mut self, shift: Value, lane: Type) -> bool {
        let count = self.func.operand(shift, 1);
        lane == self.func.ty(shift)
            || self.func.as_bits(count).is_some()
            || self.bounds(count).is_some_and(|(low, high)| 0 <= low && high < lane.bits().into())
    }

    /// The narrowest lanes in which the operands are whole, for an operation that looks at their upper bits.
    pub(super) fn exact_lane(&mut self, value: Value) -> Type {
        let func = self.func;
        let op = func.op(value);
        let ty = func.ty(func.operand(value, 0));
        let extensions: &[Op] = match op {
            Op::LShr | Op::UMin | Op::UMax | Op::ULt | Op::ULe | Op::UDiv | Op::URem => &[Op::ZExt],
            Op::Eq | Op::Ne => &[Op::ZExt, Op::SExt],
            _ => &[Op::SExt],
        };

        // Products of bytes are slow.
        let least_bits = if op.class() == Class::Division { 16 } else { 8 };
        let narrower = self.candidate.narrowest_lane.bits().max(least_bits)..ty.bits();
        for lane in [Type::I8, Type::I16, Type::I32] {
            if ty.is_int()
                && narrower.contains(&lane.bits())
                && (!matches!(op, Op::LShr | Op::AShr) || self.count_suits(value, lane))
                && extensions.iter().any(|&extension| func.operands(value).all(|it| self.fits(it, extension, lane)))
            {
                return lane;
            }
        }
        ty
    }

    fn compute(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        let op = func.op(value);
        let ty = func.ty(value);
        let whole = lane_for(ty)?;
        match op {
            Op::ZExt | Op::SExt => self.extension(value, width),
            Op::Trunc | Op::Bitcast => self.bits(func.operand(value, 0), width),

            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Shl | Op::Select | Op::Param if self.is_short(value, width) => {
                self.by_way_of(value, Type::I16, width)
            }
            Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor => self.binary(value, width),
            Op::Mul => self.product(value, width),
            Op::Shl if self.count_suits(value, width) => self.shift(value, width),
            Op::Select | Op::Param => self.choice(value, width),

            Op::LShr | Op::AShr | Op::Abs | Op::SMin | Op::SMax | Op::UMin | Op::UMax => self.exactly(value, width),
            _ if op.class() == Class::Division => self.exactly(value, width),

            // The rest is computed only at its full width.
            _ if width != whole => self.by_way_of(value, whole, width),
            Op::Load => self.load(value),
            Op::RotL | Op::RotR => self.shift(value, width),
            Op::SMulHigh | Op::UMulHigh => self.binary(value, width),
            Op::Popcount | Op::Clz | Op::Ctz | Op::ByteSwap => self.unary(value, width),
            _ => self.float_operation(value),
        }
    }

    /// For an operation that needs its operands whole.
    fn exactly(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let exact = self.exact_lane(value);
        match self.func.op(value) {
            _ if exact != width => self.by_way_of(value, exact, width),
            Op::Abs => self.unary(value, width),
            Op::LShr | Op::AShr => self.shift(value, width),
            _ => self.binary(value, width),
        }
    }

    /// Whether it is cheaper to compute the value in 16 bits and extend it.
    fn is_short(&mut self, value: Value, width: Type) -> bool {
        width.bits() > 16
            && self.candidate.narrowest_lane.bits() <= 16
            && self.func.ty(value).is_int()
            && (self.fits(value, Op::SExt, Type::I16) || self.fits(value, Op::ZExt, Type::I16))
            && (self.func.op(value) != Op::Shl || self.count_suits(value, Type::I16))
    }

    /// From lanes of another width. If those are narrower, they must hold the whole value.
    pub(super) fn by_way_of(&mut self, value: Value, other: Type, width: Type) -> Result<Node, Refusal> {
        let vector = self.vector(value, other)?;
        if other.bits() > width.bits() {
            return Ok(self.plan.convert(self.func, Op::Trunc, vector, width)?);
        }

        let is_unsigned = matches!(self.func.op(value), Op::LShr | Op::UMin | Op::UMax | Op::Abs | Op::UDiv | Op::URem);
        let extension = if is_unsigned || self.fits(value, Op::ZExt, other) { Op::ZExt } else { Op::SExt };
        Ok(self.plan.convert(self.func, extension, vector, width)?)
    }

    /// The value's own operation, on lanes of this type.
    pub(super) fn unary(&mut self, value: Value, lane: Type) -> Result<Node, Refusal> {
        let operand = self.operand(value, 0, lane)?;
        Ok(self.plan.unary(self.func, self.func.op(value), operand)?)
    }

    pub(super) fn binary(&mut self, value: Value, lane: Type) -> Result<Node, Refusal> {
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
        let ty = Type::vector(lane, self.width.factor);
        self.func.target.vectors.support(self.func.features, Op::Mul, ty, ty) == VectorSupport::Native
    }

    /// A shift or a rotation.
    fn shift(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        let Some(count) = func.as_bits(func.operand(value, 1)) else { return self.binary(value, width) };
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

    pub(super) fn unsupported(&self, value: Value) -> Refusal {
        Unsupported { op: self.func.op(value), lane: self.func.ty(value) }.into()
    }
}
