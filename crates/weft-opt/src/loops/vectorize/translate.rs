//! Turns the values of a loop's body into rows of vectors, each when it is first needed.
//!
//! A value is asked for in lanes that may be narrower than its type, and is then computed only as exactly as that needs.

use super::bounds::Bounds;
use super::candidate::{Candidate, VECTOR_BYTES, fits_a_lane};
use super::vectors::{Emitter, Row, vector_of};
use rustc_hash::FxHashMap;
use weft_ir::{Block, Builder, Lanes, Op, Position, Promises, Type, Value};

/// More vectors for one value would not stay in registers.
const LONGEST_ROW: u32 = 4;

/// A parameter of the vector loop.
pub struct Carried {
    pub start: Value,
    pub next: Value,
}

pub struct Translator<'a> {
    pub emitter: Emitter<'a>,
    pub candidate: &'a Candidate,
    /// Runs once, before the vector loop.
    pub setup: Block,
    /// In the order of the parameters.
    pub carried: Vec<Carried>,
    /// By value and the width of the lanes. For a truth value the lanes are masks.
    pub rows: FxHashMap<(Value, Type), Row>,
    /// The loads that always read the same place, as made in the setup.
    pub steady: FxHashMap<Value, Value>,
}

impl Translator<'_> {
    pub fn in_setup(&mut self) -> Builder<'_> {
        Builder { func: self.emitter.builder.func, position: Position::End(self.setup), ..self.emitter.builder }
    }

    fn operand(&self, value: Value, index: usize) -> Value {
        self.emitter.builder.operand(value, index)
    }

    pub fn bounds(&self, value: Value) -> Bounds {
        Bounds::of(self.emitter.builder.func, value)
    }

    /// The narrowest lanes that fill a vector.
    pub fn narrowest(&self) -> Type {
        Type::int(8 * VECTOR_BYTES / self.candidate.factor)
    }

    /// The low bits of each round's value, as many as the integer type `lane` has. A truth value gives masks.
    pub fn row(&mut self, value: Value, lane: Type) -> Option<Row> {
        if let Some(known) = self.rows.get(&(value, lane)) {
            return Some(known.clone());
        }
        let (func, length) = (&*self.emitter.builder.func, lane.bits() / self.narrowest().bits());
        let ty = func.ty(value);
        ((fits_a_lane(ty) || ty == Type::I1) && (1..=LONGEST_ROW).contains(&length)).then_some(())?;
        let row = match self.steady.get(&value) {
            Some(&scalar) => self.spread(scalar, lane, length),
            None if func.block_of(value) != Some(self.candidate.block) => self.spread(value, lane, length),
            None if ty == Type::I1 => self.masks(value, lane)?,
            None => self.compute(value, lane)?,
        };
        self.rows.insert((value, lane), row.clone());
        Some(row)
    }

    fn spread(&mut self, scalar: Value, lane: Type, length: u32) -> Row {
        let mut builder = self.in_setup();
        let number = match builder.as_bits(scalar) {
            Some(1) if builder.ty(scalar) == Type::I1 => builder.int(lane, -1),
            Some(bits) => builder.constant(lane, bits),
            None => {
                let number = builder.reinterpret(Type::int(builder.ty(scalar).bits()), scalar);
                builder.resize(Op::SExt, lane, number)
            }
        };
        Row::from_elem(builder.splat(vector_of(lane), number), length as usize)
    }

    fn each(&mut self, row: Row, mut emit: impl FnMut(&mut Emitter<'_>, Value) -> Option<Value>) -> Option<Row> {
        row.into_iter().map(|vector| emit(&mut self.emitter, vector)).collect()
    }

    /// The value's own operation, on lanes of this type.
    fn pairwise(&mut self, value: Value, lane: Type) -> Option<Row> {
        let (op, width) = (self.emitter.builder.op(value), Type::int(lane.bits()));
        let (left, right) = (self.row(self.operand(value, 0), width)?, self.row(self.operand(value, 1), width)?);
        left.into_iter().zip(right).map(|(left, right)| self.emitter.apply(op, lane, &[left, right])).collect()
    }

    /// The narrowest lanes in which the operands are whole, for an operation that looks at their upper bits.
    fn exact_lane(&self, value: Value) -> Type {
        let func = &*self.emitter.builder.func;
        let (op, ty) = (func.op(value), func.ty(func.operand(value, 0)));
        let all = |test: &dyn Fn(Bounds) -> bool| func.operands(value).all(|operand| test(self.bounds(operand)));
        let suffices = |lane: &Type| match op {
            Op::LShr | Op::UMin | Op::UMax | Op::ULt | Op::ULe => all(&|it| it.fit_unsigned(lane.bits())),
            Op::Eq | Op::Ne => all(&|it| it.fit_unsigned(lane.bits())) || all(&|it| it.fit_signed(lane.bits())),
            Op::AShr if *lane == Type::I8 => false,
            _ => all(&|it| it.fit_signed(lane.bits())),
        };
        let usable = |lane: &Type| ty.is_int() && (self.narrowest().bits()..ty.bits()).contains(&lane.bits());
        [Type::I8, Type::I16, Type::I32].into_iter().filter(usable).find(suffices).unwrap_or(ty)
    }

    fn masks(&mut self, value: Value, lane: Type) -> Option<Row> {
        match self.emitter.builder.op(value) {
            Op::And | Op::Or | Op::Xor => self.pairwise(value, lane),
            // Orderings of vectors signal on a NaN.
            Op::FLt | Op::FLe if !self.emitter.builder.promises(value).contains(Promises::SIGNALS) => None,
            op if op.is_int_comparison() || op.is_float_comparison() => {
                let compared = Some(self.exact_lane(value)).filter(|&it| fits_a_lane(it) && it != Type::PTR)?;
                let own = Type::int(compared.bits());
                let masks = if own == lane { self.pairwise(value, compared)? } else { self.row(value, own)? };
                self.emitter.resize(masks, own, lane, None)
            }
            _ => None,
        }
    }

    fn compute(&mut self, value: Value, lane: Type) -> Option<Row> {
        let func = &*self.emitter.builder.func;
        let (op, ty) = (func.op(value), func.ty(value));
        let whole = Type::int(ty.bits());
        let is_small =
            lane.bits() > 16 && self.narrowest().bits() <= 16 && ty.is_int() && self.bounds(value).fit_signed(16);
        match op {
            Op::Param => self.counter(value, lane),
            Op::ZExt | Op::SExt => self.extended(value, lane),
            Op::Trunc | Op::Bitcast => self.row(self.operand(value, 0), lane),
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Shl | Op::Select if is_small => {
                self.by_way_of(value, Type::I16, lane)
            }
            Op::Mul if let Some(factor) = func.as_bits(self.operand(value, 1)).filter(|it| it.is_power_of_two()) => {
                let row = self.row(self.operand(value, 0), lane)?;
                self.each(row, |emitter, vector| emitter.shift(Op::Shl, lane, vector, factor.ilog2()))
            }
            Op::Mul if lane == Type::I8 && ty != Type::I8 => self.by_way_of(value, Type::I16, lane),
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => self.pairwise(value, lane),
            Op::Shl => self.shifted(value, lane),
            Op::Select => {
                let rows = [0, 1, 2].map(|index| self.row(self.operand(value, index), lane));
                let [Some(masks), Some(if_set), Some(if_clear)] = rows else { return None };
                (0..masks.len()).map(|at| self.emitter.select(masks[at], if_set[at], if_clear[at])).collect()
            }
            Op::LShr | Op::AShr | Op::Abs | Op::SMin | Op::SMax | Op::UMin | Op::UMax => match self.exact_lane(value) {
                exact if exact != lane => self.by_way_of(value, exact, lane),
                _ if op == Op::Abs => self
                    .row(self.operand(value, 0), lane)
                    .and_then(|row| self.each(row, |out, it| out.apply(Op::Abs, lane, &[it]))),
                _ if matches!(op, Op::LShr | Op::AShr) => self.shifted(value, lane),
                _ => self.pairwise(value, lane),
            },
            _ if lane != whole => self.by_way_of(value, whole, lane),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => self.pairwise(value, ty),
            Op::RotL | Op::RotR => self.rotated(value, lane),
            Op::FNeg | Op::FAbs | Op::FSqrt | Op::SIntToFloat | Op::FloatToSInt => self.unary(value, lane),
            _ => None,
        }
    }

    /// From other lanes. If those are narrower, they must hold the whole value.
    fn by_way_of(&mut self, value: Value, other: Type, lane: Type) -> Option<Row> {
        let is_unsigned = matches!(self.emitter.builder.op(value), Op::LShr | Op::UMin | Op::UMax | Op::Abs);
        let extension = if is_unsigned || self.bounds(value).low >= 0 { Op::ZExt } else { Op::SExt };
        let row = self.row(value, other)?;
        self.emitter.resize(row, other, lane, Some(extension))
    }

    fn extended(&mut self, value: Value, lane: Type) -> Option<Row> {
        let (op, source) = (self.emitter.builder.op(value), self.operand(value, 0));
        let from = self.emitter.builder.ty(source);
        if from == Type::I1 && op == Op::ZExt {
            let masks = self.row(source, lane)?;
            self.each(masks, |emitter, mask| emitter.with_bits(Op::And, lane, mask, 1))
        } else if from == Type::I1 || from.bits() >= lane.bits() {
            self.row(source, lane)
        } else {
            let row = self.row(source, from)?;
            self.emitter.resize(row, from, lane, Some(op))
        }
    }

    fn count(&self, shift: Value) -> Option<u32> {
        let builder = &self.emitter.builder;
        builder.as_bits(builder.operand(shift, 1)).map(|count| (count % u128::from(builder.ty(shift).bits())) as u32)
    }

    fn shifted(&mut self, value: Value, lane: Type) -> Option<Row> {
        let (op, count, row) =
            (self.emitter.builder.op(value), self.count(value)?, self.row(self.operand(value, 0), lane)?);
        self.each(row, |emitter, vector| emitter.shift(op, lane, vector, count))
    }

    fn rotated(&mut self, value: Value, lane: Type) -> Option<Row> {
        let (count, row) = (self.count(value)?, self.row(self.operand(value, 0), lane)?);
        let left = if self.emitter.builder.op(value) == Op::RotL { count } else { lane.bits() - count };
        self.each(row, |emitter, vector| {
            let upper = emitter.shift(Op::Shl, lane, vector, left)?;
            let lower = emitter.shift(Op::LShr, lane, vector, lane.bits() - left)?;
            emitter.apply(Op::Or, lane, &[upper, lower])
        })
    }

    fn unary(&mut self, value: Value, lane: Type) -> Option<Row> {
        let (op, source) = (self.emitter.builder.op(value), self.operand(value, 0));
        let from = Some(self.emitter.builder.ty(source)).filter(|from| from.bits() == lane.bits())?;
        let row = self.row(source, lane)?;
        self.each(row, |emitter, vector| match op {
            Op::FNeg => emitter.with_bits(Op::Xor, lane, vector, lane.sign_bit()),
            Op::FAbs => emitter.with_bits(Op::And, lane, vector, lane.sign_bit() - 1),
            _ => emitter.apply(op, from, &[vector]),
        })
    }

    /// Gives the vector loop parameters that count as the old one does.
    fn counter(&mut self, parameter: Value, lane: Type) -> Option<Row> {
        let Candidate { counters, factor, descends, .. } = self.candidate;
        let counter = counters.iter().find(|it| it.0 == parameter)?.1;
        let (step, lanes) = (self.emitter.builder.as_bits(counter.step)?, VECTOR_BYTES / lane.bytes());
        let first = self.spread(counter.start, lane, 1)[0];
        let vector_at = |place: u32| {
            let round = |index: u32| if *descends { factor - 1 - place - index } else { place + index };
            let steps = Lanes::from_fn(vector_of(lane), |index| step * u128::from(round(index)));
            let mut setup = Emitter { builder: self.in_setup(), cost: 0 };
            let steps = setup.builder.constant_of(&steps);
            let start = setup.apply(Op::Add, lane, &[first, steps])?;
            let body = self.emitter.builder.block();
            let vector = self.emitter.builder.add_parameter(body, vector_of(lane));
            let next = self.emitter.with_bits(Op::Add, lane, vector, step * u128::from(*factor))?;
            self.carried.push(Carried { start, next });
            Some(vector)
        };
        (0..*factor).step_by(lanes as usize).map(vector_at).collect()
    }
}
