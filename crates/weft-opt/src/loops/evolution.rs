//! Scalar evolution: how values change from one iteration of a loop to the next.
//!
//! An address that changes by the same amount in each iteration is an *add-recurrence*, written `{start, +, step}` as in
//! the chains of recurrences of Bachmann, Wang and Zima:
//!
//! ```text
//! head(%i):                         {0, +, 1}
//!     %row = mul nsw %i, %width     {0, +, width}
//!     %cell = add nsw %row, 3       {3, +, width}
//!     %wide = sext.i64 %cell
//!     %bytes = shl %wide, 2
//!     %p = ptr_add %base, %bytes    {base + 12, +, 4 * width}
//! ```
//!
//! Induction variables and trip counts come from [`weft_range::induction`], which the range engine uses too.
//!
//! Cost: nothing is kept, and each question follows operands to a bounded depth.

use super::nest::Nest;
use super::sum::{Extension, Factor, Sum, Term};
use crate::cost;
use crate::limits::loops::ADDRESS_DEPTH;
use crate::memory::split_address;
use weft_ir::{Builder, Edge, Function, Loop, Op, Promises, Type, Value};
use weft_range::induction::{Condition, InductionVariable, TripCount, simulate_trip_count};

/// The questions about one loop.
#[derive(Clone, Copy)]
pub struct Evolution<'a> {
    pub func: &'a Function,
    pub nest: &'a Nest,
    pub of: Loop,
}

/// An induction variable with its first value.
#[derive(Clone, Copy)]
pub struct Counter {
    pub variable: InductionVariable,
    pub start: Value,
}

/// The number of iterations, in a form that can be computed in the preheader.
#[derive(Clone, Copy, PartialEq)]
pub struct Iterations {
    trip_count: TripCount,
    start: Value,
}

impl Iterations {
    /// As an `i64`.
    pub fn emit(&self, builder: &mut Builder<'_>) -> Value {
        self.trip_count.emit(builder, self.start)
    }

    /// The values that it is computed from.
    pub fn inputs(&self) -> [Value; 2] {
        [self.start, self.trip_count.bound]
    }

    pub fn constant(&self, func: &Function) -> Option<u128> {
        self.trip_count.constant(func, self.start)
    }
}

/// What makes an address change.
#[derive(Clone, Copy)]
pub enum Motion {
    Still,
    /// The pointer is itself an induction variable, with this step.
    Pointer {
        step: Value,
    },
    /// This term of a counter is added to it.
    Index {
        term: Term,
        counter: Counter,
    },
}

/// An address as an add-recurrence: `base + offset`, which do not change in the loop, and its motion.
#[derive(Clone)]
pub struct Recurrence {
    pub base: Value,
    pub offset: Sum,
    pub motion: Motion,
    /// What the loop spends on computing it, apart from what an address mode does for free.
    pub cycles: u32,
}

impl Recurrence {
    /// The bytes that each iteration adds, if that is a constant.
    pub fn stride(&self, func: &Function) -> Option<i64> {
        match self.motion {
            Motion::Still => Some(0),
            Motion::Pointer { step } => func.as_i64(step),
            Motion::Index { term, .. } if term.second.is_some() => None,
            Motion::Index { term, counter } => {
                term.first.extension.of_constant(func, counter.variable.step)?.checked_mul(term.coefficient)
            }
        }
    }

    /// How far `other` lies after this address in every iteration, if they differ by a constant.
    pub fn distance_to(&self, other: &Recurrence) -> Option<i64> {
        let move_alike = match (self.motion, other.motion) {
            (Motion::Still, Motion::Still) => true,
            (Motion::Pointer { step }, Motion::Pointer { step: other_step }) => step == other_step,
            (Motion::Index { term, .. }, Motion::Index { term: other_term, .. }) => term == other_term,
            _ => false,
        };
        if !move_alike || self.base != other.base || self.offset.terms != other.offset.terms {
            return None;
        }
        Some(other.offset.constant.wrapping_sub(self.offset.constant))
    }

    /// The base plus the terms of the offset: all but the constant and an index.
    pub fn emit_fixed_part(&self, builder: &mut Builder<'_>) -> Value {
        let mut pointer = self.base;
        for term in &self.offset.terms {
            let bytes = term.emit(builder);
            pointer = builder.binary(Op::PtrAdd, pointer, bytes);
        }
        pointer
    }

    /// The first iteration's address without the constant, which addresses at a known distance thus share.
    pub fn emit_shared_start(&self, builder: &mut Builder<'_>) -> Value {
        let pointer = self.emit_fixed_part(builder);
        let Motion::Index { term, counter } = self.motion else { return pointer };
        let bytes = term.at(counter.start).emit(builder);
        builder.binary(Op::PtrAdd, pointer, bytes)
    }

    /// The first iteration's address.
    pub fn emit_start(&self, builder: &mut Builder<'_>) -> Value {
        let pointer = self.emit_shared_start(builder);
        builder.with_immediate(Op::PtrAdd, pointer, self.offset.constant)
    }
}

impl Evolution<'_> {
    pub fn is_invariant(&self, value: Value) -> bool {
        self.nest.is_outside(self.func, self.of, value)
    }

    pub fn counter(&self, value: Value) -> Option<Counter> {
        let Evolution { func, nest, of } = *self;
        if func.op(value) != Op::Param || func.block_of(value) != Some(nest.loops.header(of)) {
            return None;
        }
        let variable = InductionVariable::of(func, value, nest.back_edges(func, of), |step| self.is_invariant(step))?;
        Some(Counter { variable, start: func.argument_for(nest.entry(of), value) })
    }

    /// How often the loop runs, supposing that nothing but the test on its one back edge ends it.
    pub fn iterations(&self) -> Option<Iterations> {
        let Evolution { func, nest, of } = *self;
        let condition = Condition::of_edge(func, nest.only_back_edge(func, of)?)?;
        let variable_of = |value| Some(self.counter(value)?.variable);
        let trip_count = TripCount::new(func, condition, |value| self.is_invariant(value), variable_of)?;
        Some(Iterations { trip_count, start: func.argument_for(nest.entry(of), trip_count.parameter) })
    }

    /// The same as a constant of at most `most`. The loop may have other exits, which can end it sooner.
    pub fn constant_iterations(&self, most: u32) -> Option<u32> {
        let Evolution { func, nest, of } = *self;
        match self.iterations().and_then(|it| it.constant(func)) {
            Some(count) => u32::try_from(count).ok().filter(|&count| count <= most),
            None => simulate_trip_count(func, nest.entry(of), nest.only_back_edge(func, of)?, most),
        }
    }

    /// How many iterations at least come to a test that every iteration makes, supposing that nothing else ends the
    /// loop. `staying` is the test's edge into the loop, and `step_of` gives a step as a constant.
    pub fn least_iterations(&self, staying: Edge, step_of: impl Fn(Value) -> Option<i64>) -> Option<Iterations> {
        let Evolution { func, nest, of } = *self;
        let condition = Condition::of_edge(func, staying)?;
        let variable_of = |value| Some(self.counter(value)?.variable);
        let trip_count = TripCount::at_least(func, condition, |value| self.is_invariant(value), variable_of, step_of)?;
        Some(Iterations { trip_count, start: func.argument_for(nest.entry(of), trip_count.parameter) })
    }

    /// The recurrence of a load or a store, with the instruction's own offset.
    pub fn access_address(&self, access: Value) -> Option<Recurrence> {
        let mut address = self.address(self.func.operand(access, 0))?;
        address.offset.constant = address.offset.constant.wrapping_add(self.func.offset(access).into());
        Some(address)
    }

    /// An integer, extended to 64 bits, as a sum of invariants and counters.
    pub fn index(&self, value: Value, extension: Extension) -> Option<Sum> {
        IndexReader { evolution: self, cycles: 0 }.read(value, extension, ADDRESS_DEPTH)
    }

    /// The recurrence of a pointer.
    pub fn address(&self, pointer: Value) -> Option<Recurrence> {
        if self.is_invariant(pointer) {
            return Some(Recurrence { base: pointer, offset: Sum::default(), motion: Motion::Still, cycles: 0 });
        }

        let (root, constant) = split_address(self.func, pointer);
        let Some(counter) = self.counter(root) else { return self.indexed_address(pointer) };
        let motion = Motion::Pointer { step: counter.variable.step };
        Some(Recurrence { base: counter.start, offset: Sum::of_constant(constant), motion, cycles: 0 })
    }

    /// For an invariant pointer plus indices, of which just one term changes.
    fn indexed_address(&self, pointer: Value) -> Option<Recurrence> {
        let func = self.func;
        let mut reader = IndexReader { evolution: self, cycles: 0 };
        let mut base = pointer;
        let mut offset = Sum::default();
        let mut indices = 0;
        while !self.is_invariant(base) {
            if func.op(base) != Op::PtrAdd || indices == ADDRESS_DEPTH {
                return None;
            }
            let bytes = func.operand(base, 1);
            base = func.operand(base, 0);
            offset = offset.plus(reader.read(bytes, Extension::Sign, ADDRESS_DEPTH)?)?;

            // An address mode adds one index, and may scale it.
            if !func.is_constant(bytes) {
                reader.cycles += u32::from(indices > 0);
                reader.cycles -= if self.is_index_scale(bytes) { cost::cycles(func, bytes) } else { 0 };
                indices += 1;
            }
        }

        let is_changing = |term: &Term| !self.is_invariant(term.first.value);
        let term = offset.terms.remove(offset.terms.iter().position(is_changing)?);
        if offset.terms.iter().any(is_changing) {
            return None;
        }
        let motion = Motion::Index { term, counter: self.counter(term.first.value)? };
        Some(Recurrence { base, offset, motion, cycles: reader.cycles })
    }

    /// Whether a truncation keeps all of a widened counter: one that goes up by one from a small constant, and repeats
    /// only while its low half is less than some bound.
    fn is_whole_counter(&self, truncation: Value) -> bool {
        let Evolution { func, nest, of } = *self;
        let ty = func.ty(truncation);
        let Some(Counter { variable, start }) = self.counter(func.operand(truncation, 0)) else { return false };
        let Some(test) = nest.only_back_edge(func, of).and_then(|edge| Condition::of_edge(func, edge)) else {
            return false;
        };

        let tests_low_half =
            func.op(test.left) == Op::Trunc && func.ty(test.left) == ty && func.operand(test.left, 0) == variable.next;
        let starts_small = func.as_i64(start).is_some_and(|start| u128::from(start.unsigned_abs()) + 1 < ty.sign_bit());
        test.op == Op::SLt && tests_low_half && starts_small && func.as_i64(variable.step) == Some(1)
    }

    /// Whether the value is a shift in the loop that an address mode can do.
    fn is_index_scale(&self, value: Value) -> bool {
        let func = self.func;
        func.op(value) == Op::Shl
            && !self.is_invariant(value)
            && func
                .as_i64(func.operand(value, 1))
                .is_some_and(|count| func.target.costs.index_scales.iter().any(|scale| count == scale.ilog2().into()))
    }
}

/// Reads integers as sums of invariants and counters.
struct IndexReader<'a> {
    evolution: &'a Evolution<'a>,
    /// Of the instructions that it has read through.
    cycles: u32,
}

impl IndexReader<'_> {
    /// The sum for a narrow value is that of its extension, which only operations that cannot wrap let through.
    fn read(&mut self, value: Value, extension: Extension, depth: u32) -> Option<Sum> {
        let func = self.evolution.func;
        let extension = if func.ty(value) == Type::I64 { Extension::Sign } else { extension };
        if let Some(constant) = extension.of_constant(func, value) {
            return Some(Sum::of_constant(constant));
        }
        if self.evolution.is_invariant(value) || self.is_steady_counter(value, extension) {
            return Some(Sum::of_factor(Factor { value, extension }));
        }

        let depth = depth.checked_sub(1)?;
        if func.op(value) == Op::ZExt {
            return self.read(func.operand(value, 0), Extension::Zero, depth);
        }
        let sum = self.read_operation(value, extension, depth)?;

        let joins_displacement =
            func.op(value) == Op::Add && func.ty(value) == Type::I64 && func.is_constant(func.operand(value, 1));
        if !joins_displacement {
            self.cycles += cost::cycles(func, value);
        }
        Some(sum)
    }

    fn read_operation(&mut self, value: Value, extension: Extension, depth: u32) -> Option<Sum> {
        let evolution = self.evolution;
        let func = evolution.func;
        let mut operand = |index| self.read(func.operand(value, index), extension, depth);
        match func.op(value) {
            Op::SExt if extension == Extension::Sign => operand(0),
            Op::Trunc if extension == Extension::Sign && evolution.is_whole_counter(value) => operand(0),
            _ if may_wrap(func, value, extension) => None,
            Op::Add => operand(0)?.plus(operand(1)?),
            Op::Sub => operand(0)?.plus(operand(1)?.times(-1)),
            Op::Shl if func.ty(value) == Type::I64 => {
                let count = func.as_i64(func.operand(value, 1))?;
                Some(operand(0)?.times(1_i64.wrapping_shl(count as u32)))
            }
            Op::Mul => {
                let fixed = (0..2).rfind(|&index| evolution.is_invariant(func.operand(value, index)))?;
                let factor = func.operand(value, fixed);
                let other = operand(1 - fixed)?;
                match extension.of_constant(func, factor) {
                    Some(factor) => Some(other.times(factor)),
                    None => other.times_invariant(Factor { value: factor, extension }),
                }
            }
            _ => None,
        }
    }

    /// Whether the value is a counter whose extension is one too.
    fn is_steady_counter(&self, value: Value, extension: Extension) -> bool {
        let func = self.evolution.func;
        let Some(Counter { variable, start }) = self.evolution.counter(value) else { return false };

        // Both extensions agree on a counter that is never negative.
        let is_natural = |value| func.as_i64(value).is_some_and(|number| number >= 0);
        !may_wrap(func, variable.next, extension)
            || !may_wrap(func, variable.next, Extension::Sign) && is_natural(start) && is_natural(variable.step)
    }
}

/// Whether the extension of the result may differ from the result for the extended operands.
fn may_wrap(func: &Function, value: Value, extension: Extension) -> bool {
    let promise = match extension {
        Extension::Sign => Promises::NSW,
        Extension::Zero => Promises::NUW,
    };
    func.ty(value) != Type::I64 && !func.promises(value).contains(promise)
}
