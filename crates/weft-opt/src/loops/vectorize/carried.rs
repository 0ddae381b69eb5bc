//! Plans what one vector iteration passes to the next: counters, recurrences, reductions and selections.
//!
//! A parameter that is the previous iteration's value of something is that value's vector, moved on by one lane:
//!
//! ```text
//! head(%last):                           vector(%earlier):
//!     %x = load a[%i]            =>          %xs = load a[%i]
//!     %step = sub %x, %last                  %lasts = shuffle %earlier, %xs, [3, 4, 5, 6]
//!     br %more, head(%x), done
//! ```

use super::body::lane_for;
use super::floats::check_ordering;
use super::reductions::{Reduction, Term, identity};
use super::refusal::Refusal;
use super::selections::{Key, Selection, Update};
use super::translate::{Carried, First, Translator};
use crate::limits::vectorize::SHUFFLE_GROUP_BYTES;
use crate::loops::evolution::Counter;
use crate::vector_code::Node;
use weft_ir::{Op, Type, Value};

/// How some parameters of the scalar loop follow from the vector loop. A carried vector is named by its input.
pub enum Outcome {
    /// The parameter, combined with all the lanes.
    Reduction {
        parameter: Value,
        op: Op,
        vector: Node,
    },
    LastLane {
        parameter: Value,
        vector: Node,
    },
    Selection(SelectedLanes),
    /// The best of the keys, where it does not matter which of two equal ones that is.
    Extreme {
        key: Key,
        vector: Node,
    },
}

pub struct SelectedLanes {
    /// In which iteration each lane last made its selection, counted from 1; or 0.
    pub stamps: Node,
    pub key: Option<(Key, Node)>,
    pub payloads: Vec<(Value, Payload)>,
}

#[derive(Clone, Copy)]
pub enum Payload {
    Vector(Node),
    /// It needs no vector, since it follows from the stamp: the counter, `lead` iterations after the selected one.
    Counter {
        counter: Counter,
        lead: i64,
    },
}

/// A reduction that the vector loop carries as a scalar, and feeds lane by lane.
pub struct OrderedReduction {
    pub parameter: Value,
    pub terms: Vec<(Op, Node)>,
}

impl Translator<'_> {
    /// The vector for a parameter of the header. Only those of counters and recurrences hold the scalar's values.
    pub(super) fn parameter(&mut self, parameter: Value, width: Type) -> Result<Node, Refusal> {
        let candidate = self.candidate;
        if let Some(&counter) = candidate.counters.iter().find(|counter| counter.variable.parameter == parameter) {
            let ty = self.vector_of(width)?;
            let steps = self.plan.splat(self.func, ty, counter.variable.step);
            return self.count(First::Counter(counter), steps);
        }
        if !candidate.recurrences.contains(&parameter) {
            return Err(Refusal::CarriedValue);
        }

        let whole = self.whole_lane(parameter)?;
        if width != whole {
            let vector = self.vector(parameter, whole)?;
            return Ok(self.plan.resize(self.func, Op::SExt, vector, width)?);
        }
        let next = self.bits(candidate.body.next(self.func, parameter), whole)?;
        Ok(self.one_iteration_earlier(First::Parameter(parameter), next))
    }

    /// In each lane, what the vector had in the iteration before.
    pub(super) fn one_iteration_earlier(&mut self, first: First, vector: Node) -> Node {
        let current = self.plan.input(self.plan.ty(vector));
        self.carried.push(Carried { first, current, next: vector });
        self.plan.splice(self.func, current, vector)
    }

    /// The integer lane that holds all of a value, or its mask.
    fn whole_lane(&self, value: Value) -> Result<Type, Refusal> {
        match self.func.ty(value) {
            Type::I1 => Ok(self.candidate.narrowest_lane),
            ty => lane_for(ty),
        }
    }

    /// A carried vector to which each scalar iteration adds the step.
    fn count(&mut self, first: First, steps: Node) -> Result<Node, Refusal> {
        let stride = self.plan.with_constant(self.func, Op::Shl, steps, self.width.factor.ilog2().into())?;
        let current = self.plan.input(self.plan.ty(steps));
        let next = self.plan.binary(self.func, Op::Add, current, stride)?;
        self.carried.push(Carried { first, current, next });
        Ok(current)
    }

    /// The exit mask of an aligned search, whose first vector begins before the first iteration.
    pub fn without_early_lanes(&mut self, exit_mask: Node) -> Result<Node, Refusal> {
        let current = self.plan.input(self.plan.ty(exit_mask));
        let have_begun = self.plan.not(self.func, current)?;
        let leaving = self.plan.keep(self.func, have_begun, exit_mask)?;
        // The loop repeats only if this mask is empty, as that of the early lanes must be from then on.
        self.carried.push(Carried { first: First::EarlyLanes, current, next: leaving });
        Ok(leaving)
    }

    pub fn recurrence(&mut self, parameter: Value) -> Result<Outcome, Refusal> {
        self.bits(parameter, self.whole_lane(parameter)?)?;
        let is_own = |carried: &&Carried| matches!(carried.first, First::Parameter(own) if own == parameter);
        let vector = self.carried.iter().find(is_own).expect("it has just been planned").current;
        Ok(Outcome::LastLane { parameter, vector })
    }

    /// However wide its terms are, a reduction gathers them in as many registers as the narrowest access takes.
    pub fn reduction(&mut self, reduction: &Reduction) -> Result<Outcome, Refusal> {
        let func = self.func;
        let Reduction { parameter, op, .. } = *reduction;
        let lane = if func.ty(parameter) == Type::I1 { self.candidate.narrowest_lane } else { func.ty(parameter) };
        if func.ty(parameter) == Type::I1 && !matches!(op, Op::And | Op::Or | Op::Xor) {
            return Err(Refusal::CarriedValue);
        }
        let bytes = self.narrowest_bytes().max(SHUFFLE_GROUP_BYTES).min(self.width.factor * lane.bytes());
        let current = self.plan.input(Type::vector(lane, bytes / lane.bytes()));

        let mut next = current;
        for term in &reduction.terms {
            let (step, vector) = self.term(term, lane)?;
            let part = self.plan.fold_to_size(func, op, vector, bytes)?;
            next = self.plan.binary(func, step, next, part)?;
        }
        self.carried.push(Carried { first: First::Constant(identity(op, lane)), current, next });
        Ok(Outcome::Reduction { parameter, op, vector: current })
    }

    pub fn ordered_reduction(&mut self, reduction: &Reduction) -> Result<OrderedReduction, Refusal> {
        let lane = self.func.ty(reduction.parameter);
        let terms = reduction.terms.iter().map(|term| self.term(term, lane)).collect::<Result<_, _>>()?;
        Ok(OrderedReduction { parameter: reduction.parameter, terms })
    }

    /// An operation and a vector whose lanes together do to the reduction what the term's would.
    fn term(&mut self, term: &Term, lane: Type) -> Result<(Op, Node), Refusal> {
        let func = self.func;
        let is_sum = matches!(term.op, Op::Add | Op::Sub);
        if is_sum && let Some(sum) = self.as_widening_sum(term.value) {
            return Ok((term.op, self.widening_sum(term, sum, lane)?));
        }

        // A mask is the negative of the number for its truth value.
        let is_count = func.op(term.value) == Op::ZExt && func.ty(func.operand(term.value, 0)) == Type::I1;
        if term.op == Op::Add && is_count && !self.is_uniform(term.value) {
            let mask = self.operand(term.value, 0, lane)?;
            return Ok((Op::Sub, self.where_it_counts(term, mask, 0)?));
        }
        let vector = self.vector(term.value, lane)?;
        Ok((term.op, self.where_it_counts(term, vector, identity(term.op, lane))?))
    }

    /// The vector, with `neutral` in the lanes in which the term does not count.
    fn where_it_counts(&mut self, term: &Term, vector: Node, neutral: u128) -> Result<Node, Refusal> {
        if !term.is_conditional() {
            return Ok(vector);
        }
        let ty = self.plan.ty(vector);
        let mask = self.ways_mask(&term.ways, lane_for(ty.lane())?)?;
        let neutral = self.plan.constant(ty, neutral);
        Ok(self.plan.blend(self.func, mask, vector, neutral)?)
    }

    fn as_widening_sum(&mut self, term: Value) -> Option<WideningSum> {
        let func = self.func;
        if self.narrowest_bytes() < SHUFFLE_GROUP_BYTES || self.is_uniform(term) {
            return None;
        }

        let narrowest = self.candidate.narrowest_lane;
        let may_be_bytes = narrowest == Type::I8 && func.ty(term) != Type::I8;
        let may_be_shorts = narrowest.bits() <= 16 && func.ty(term) == Type::I32;
        let operands_of =
            |value: Value, op: Op| if func.op(value) == op { Some(func.operand_pair(value)) } else { None };
        let mut all_fit = |values: &[Value], extension, lane| values.iter().all(|&it| self.fits(it, extension, lane));

        if may_be_bytes
            && func.op(term) == Op::Abs
            && let Some((left, right)) = operands_of(func.operand(term, 0), Op::Sub)
            && all_fit(&[left, right], Op::ZExt, Type::I8)
        {
            Some(WideningSum::Distances { left, right: Some(right) })
        } else if may_be_shorts
            && let Some((left, right)) = operands_of(term, Op::Mul)
            && all_fit(&[left, right], Op::SExt, Type::I16)
        {
            Some(WideningSum::Products { left, right: Some(right) })
        } else if may_be_bytes && all_fit(&[term], Op::ZExt, Type::I8) {
            Some(WideningSum::Distances { left: term, right: None })
        } else if may_be_shorts && all_fit(&[term], Op::SExt, Type::I16) {
            Some(WideningSum::Products { left: term, right: None })
        } else {
            None
        }
    }

    /// A vector whose lanes, of type `result`, add up to what the term's would.
    fn widening_sum(&mut self, term: &Term, sum: WideningSum, result: Type) -> Result<Node, Refusal> {
        let (op, lane, left, right, neutral) = match sum {
            WideningSum::Distances { left, right } => (Op::SumDistances, Type::I8, left, right, 0),
            WideningSum::Products { left, right } => (Op::SumProducts, Type::I16, left, right, 1),
        };
        let left = self.vector(left, lane)?;
        let left = self.where_it_counts(term, left, 0)?;
        let right = match right {
            Some(right) => {
                let vector = self.vector(right, lane)?;
                self.where_it_counts(term, vector, 0)?
            }
            None => self.plan.constant(self.plan.ty(left), neutral),
        };
        let sums = self.plan.binary(self.func, op, left, right)?;

        // A sum of eight bytes fits 16 bits, so narrower lanes see it and zeros.
        Ok(self.plan.reinterpret(sums, result))
    }

    pub fn selection(&mut self, selection: &Selection) -> Result<Outcome, Refusal> {
        let test = selection.test;
        let (mask, key) = match selection.key {
            Some(mut key) => {
                check_ordering(self.func, test.condition)?;
                let ignores_ties = selection.payloads.is_empty()
                    && (key.extreme().is_some() || self.func.may_reorder_float_extremes());
                // Only the strict ordering makes a minimum or a maximum of the processor.
                if ignores_ties && key.op == Op::FLe {
                    key.op = Op::FLt;
                }
                let (mask, keys) = self.select_key(key)?;
                if ignores_ties {
                    return Ok(Outcome::Extreme { key, vector: keys });
                }
                (mask, Some((key, keys)))
            }
            None => {
                let width = self.natural_width(test.condition)?;
                (self.mask_of(test.condition, test.truth, width)?, None)
            }
        };

        let stamp_lane = if self.plan.ty(mask).lane() == Type::I64 { Type::I64 } else { Type::I32 };
        let ones = self.plan.constant(self.vector_of(stamp_lane)?, 1);
        let iterations = self.count(First::Stamps, ones)?;
        let stamps = self.keep_selected(mask, iterations)?;

        let mut payloads = Vec::new();
        for &Update { parameter, replacement } in &selection.payloads {
            let payload = match self.as_counter(replacement) {
                Some(counter) => counter,
                None => {
                    let vector = self.vector(replacement, self.whole_lane(replacement)?)?;
                    Payload::Vector(self.keep_selected(mask, vector)?)
                }
            };
            payloads.push((parameter, payload));
        }
        Ok(Outcome::Selection(SelectedLanes { stamps, key, payloads }))
    }

    /// The mask of the lanes that have a better key, and the carried vector of the best keys.
    fn select_key(&mut self, key: Key) -> Result<(Node, Node), Refusal> {
        let func = self.func;
        let Update { parameter, replacement } = key.update;
        let challengers = self.vector(replacement, func.ty(parameter))?;
        let current = self.plan.input(self.plan.ty(challengers));
        let (left, right) = key.compared(challengers, current);
        let mask = self.plan.binary(func, key.op, left, right)?;

        let next = self.plan.blend(func, mask, challengers, current)?;
        self.carried.push(Carried { first: First::Parameter(parameter), current, next });
        Ok((mask, current))
    }

    /// A carried vector that takes over the lanes that are on in the mask.
    fn keep_selected(&mut self, mask: Node, replacements: Node) -> Result<Node, Refusal> {
        let ty = self.plan.ty(replacements);
        let mask = self.plan.resize(self.func, Op::SExt, mask, ty.lane())?;
        let current = self.plan.input(ty);
        let next = self.plan.blend(self.func, mask, replacements, current)?;
        self.carried.push(Carried { first: First::Constant(0), current, next });
        Ok(current)
    }

    /// For a counter, before or after its step, or for its low bits.
    fn as_counter(&self, mut value: Value) -> Option<Payload> {
        if self.func.op(value) == Op::Trunc {
            value = self.func.operand(value, 0);
        }
        let is_own = |counter: &&Counter| [counter.variable.parameter, counter.variable.next].contains(&value);
        let counter = *self.candidate.counters.iter().find(is_own)?;
        Some(Payload::Counter { counter, lead: (value == counter.variable.next).into() })
    }
}

/// A term of a sum that is made of narrow numbers, which one operation both widens and adds to their neighbours.
enum WideningSum {
    /// `abs(left - right)` of unsigned bytes; without `right`, the bytes themselves.
    Distances { left: Value, right: Option<Value> },
    /// `left * right` of signed shorts; without `right`, the shorts themselves.
    Products { left: Value, right: Option<Value> },
}
