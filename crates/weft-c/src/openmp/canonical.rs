//! Loops in OpenMP's *canonical form*, `for (i = start; i < bound; i += step)`, and their trip counts.
//!
//! Distances are worked out in an unsigned type, in which the one between any two values of the counter fits.

use super::builder::{Builder, Operand};
use super::clauses::{Object, Variable};
use super::directive::CanonicalLoop;
use crate::tree::{BinaryOp, Body, CompareOp, ExprFlags, ExprId, ExprKind, Mentions, StmtKind};
use crate::types::{Class, IntKind, Type};

/// How many additions deep the counter may be in `i = i + a + b`.
const DEEPEST_IN_STEP: u32 = 16;

/// The three clauses of a `for`.
pub struct Header {
    pub counter: Variable,
    pub is_declared: bool,
    pub start: ExprId,
    pub test: ExprId,
    pub step: ExprId,
}

/// The value without the conversions that the source does not spell out.
pub fn as_written(body: &Body, mut value: ExprId) -> ExprId {
    while let ExprKind::Convert(inner) = body[value].kind
        && !body.flagged(value, ExprFlags::CAST)
    {
        value = inner;
    }
    value
}

fn names(body: &Body, place: ExprId, object: Object) -> bool {
    match body[place].kind {
        ExprKind::Local(local) => object == Object::Local(local),
        ExprKind::Global(global) => object == Object::Global(global),
        _ => false,
    }
}

fn reads(body: &Body, value: ExprId, object: Object) -> bool {
    matches!(body[as_written(body, value)].kind, ExprKind::Load(place) if names(body, place, object))
}

impl Builder<'_, '_> {
    /// Evaluates the bounds and the step of a loop inside the `outer` ones. The error says what is wrong with it.
    pub fn canonical_loop(&mut self, header: Header, outer: &[CanonicalLoop]) -> Result<CanonicalLoop, &'static str> {
        let object = header.counter.object;
        let ty = self.object_type(object).unqualified();
        let is_pointer = self.types().class(ty) == Class::Pointer;
        if !is_pointer && (self.types().integer(ty).is_none() || self.types().is_bool(ty)) {
            return Err("invalid type for iteration variable");
        }
        if self.types().is_wide_integer(ty) {
            return Err("an iteration variable of more than 128 bits is not supported");
        }
        if outer.iter().any(|other| other.original.object == object) {
            return Err("collapsed loops may not have the same iteration variable");
        }

        let (relation, bound) = self.test_of(header.test, object).ok_or("invalid controlling predicate")?;
        let step = self.step_of(header.step, object).ok_or("invalid increment expression")?;
        if self.mentions_any(&[header.start, bound, step], &[object]) {
            return Err("the bounds and the step of a loop may not refer to its iteration variable");
        }
        let outer_counters: Vec<Object> = outer.iter().map(|other| other.original.object).collect();
        if self.mentions_any(&[header.start, bound, step], &outer_counters) {
            return Err("a non-rectangular loop nest is not supported");
        }

        let counts_up = match relation {
            CompareOp::Lt | CompareOp::Le => true,
            CompareOp::Gt | CompareOp::Ge => false,
            _ => self.is_unit_step_up(step, ty).ok_or("increment is not constant 1 or -1 for '!=' condition")?,
        };
        let start = self.convert(header.start, ty);
        let start = self.save(start);
        let bound = self.convert(bound, ty);
        let bound = self.save(bound);
        let stride = self.stride(step, counts_up, ty);

        let mut canonical = CanonicalLoop {
            original: header.counter,
            is_declared_in_header: header.is_declared,
            counter: None,
            start,
            counts_up,
            stride,
            trip_count: stride,
            loc: self.loc,
        };
        canonical.trip_count = self.trip_count(&canonical, relation, bound);
        Ok(canonical)
    }

    /// The relation in which the counter must be to the bound.
    fn test_of(&mut self, test: ExprId, counter: Object) -> Option<(CompareOp, ExprId)> {
        let core = &self.check.core;
        let ExprKind::Compare { op, left, right } = core.body[test].kind else { return None };
        if op == CompareOp::Eq || !matches!(core.class_of(left), Class::Integer | Class::Pointer) {
            None
        } else if reads(&core.body, left, counter) {
            Some((op, right))
        } else if reads(&core.body, right, counter) {
            Some((op.swapped(), left))
        } else {
            None
        }
    }

    /// The unsigned type in which distances are worked out for a counter of this type.
    pub fn distance_type(&mut self, counter: Type) -> Type {
        if self.types().size(counter) > self.types().size(Type::ULONG) {
            Type::int(IntKind::UInt128)
        } else {
            Type::ULONG
        }
    }

    /// What an iteration adds to the counter, in the type of distances.
    fn step_of(&mut self, step: ExprId, counter: Object) -> Option<ExprId> {
        let ty = self.distance_type(self.object_type(counter));
        let body = &self.check.core.body;
        match body[step].kind {
            ExprKind::Update { op, target, value, .. } if names(body, target, counter) => {
                let zero = self.constant(0, ty);
                self.with_term(zero, op, value)
            }
            ExprKind::Assign { target, value } if names(body, target, counter) => {
                self.sum_without_counter(value, counter, ty, DEEPEST_IN_STEP)
            }
            _ => None,
        }
    }

    fn sum_without_counter(&mut self, sum: ExprId, counter: Object, ty: Type, depth: u32) -> Option<ExprId> {
        let body = &self.check.core.body;
        if reads(body, sum, counter) {
            return Some(self.constant(0, ty));
        }
        let depth = depth.checked_sub(1)?;
        let (op, left, right) = match body[as_written(body, sum)].kind {
            ExprKind::Binary { op: BinaryOp::Add, left, right } if reads(body, right, counter) => {
                (BinaryOp::Add, right, left)
            }
            ExprKind::Binary { op, left, right } => (op, left, right),
            ExprKind::PointerAdd { pointer, index, subtract: false } => (BinaryOp::Add, pointer, index),
            ExprKind::PointerAdd { pointer, index, subtract: true } => (BinaryOp::Sub, pointer, index),
            _ => return None,
        };
        let rest = self.sum_without_counter(left, counter, ty, depth)?;
        self.with_term(rest, op, right)
    }

    fn with_term(&mut self, sum: ExprId, op: BinaryOp, term: ExprId) -> Option<ExprId> {
        if !matches!(op, BinaryOp::Add | BinaryOp::Sub) || self.check.core.class_of(term) != Class::Integer {
            return None;
        }
        let result = self.binary(op, sum, term);
        Some(self.folded(result))
    }

    /// A constant stays one in a function that is outlined later.
    fn folded(&mut self, value: ExprId) -> ExprId {
        let ExprKind::Binary { op, left, right } = self.body()[value].kind else { return value };
        let Some((left, right)) = self.body().bits_of(left).zip(self.body().bits_of(right)) else { return value };
        let ty = self.type_of(value);
        let folded = self.check.core.folder().binary(op, left, right, ty).expect("steps are integers");
        self.constant(folded.bits, ty)
    }

    fn mentions_any(&mut self, values: &[ExprId], objects: &[Object]) -> bool {
        let core = &mut self.check.core;
        let statements: Vec<_> =
            values.iter().map(|&value| core.body.statement(StmtKind::Expr(value), self.loc)).collect();
        let mentions = Mentions::of(&core.body, &core.unit.types, &statements);
        objects.iter().any(|object| match object {
            Object::Local(local) => mentions.locals.contains_key(local),
            Object::Global(global) => mentions.globals.contains_key(global),
        })
    }

    fn is_unit_step_up(&mut self, step: ExprId, counter: Type) -> Option<bool> {
        let size = self.types().size(counter)?;
        let signed = self.types().integer_of_size(size, true)?;
        let step = self.convert(step, signed);
        match self.body().bits_of(step)? as i128 {
            1 => Some(true),
            -1 => Some(false),
            _ => None,
        }
    }

    /// Reduces a distance to the width of the counter, which may wrap around if it is unsigned.
    fn within_width(&mut self, distance: ExprId, counter: Type) -> ExprId {
        let size = self.types().size(counter).expect("a counter has a size");
        let unsigned = self.types().integer_of_size(size, false).expect("a counter is as wide as an integer");
        let narrow = self.convert(distance, unsigned);
        self.convert(narrow, self.type_of(distance))
    }

    fn stride(&mut self, mut step: ExprId, counts_up: bool, counter: Type) -> ExprId {
        if !counts_up {
            let zero = self.constant(0, self.type_of(step));
            let negated = self.binary(BinaryOp::Sub, zero, step);
            step = self.folded(negated);
        }
        let stride = self.within_width(step, counter);
        self.save(stride)
    }

    /// How far the counter has come when it has this value.
    pub fn distance_from_start(&mut self, canonical: &CanonicalLoop, value: ExprId) -> ExprId {
        let ty = self.type_of(canonical.stride);
        let (low, high) = if canonical.counts_up { (canonical.start, value) } else { (value, canonical.start) };
        if self.check.core.class_of(value) == Class::Pointer {
            let difference = ExprKind::PointerDifference { left: high, right: low };
            let elements = self.check.core.body.parent(difference, Type::LONG, self.loc, [high, low]);
            return self.convert(elements, ty);
        }
        let high = self.convert(high, ty);
        self.binary(BinaryOp::Sub, high, low)
    }

    fn trip_count(&mut self, canonical: &CanonicalLoop, relation: CompareOp, bound: ExprId) -> ExprId {
        let ty = self.type_of(bound);
        let mut distance = self.distance_from_start(canonical, bound);
        let is_unsigned = self.types().integer(ty).is_some_and(|integer| !integer.signed);
        let relation = match relation {
            CompareOp::Ne if is_unsigned => {
                distance = self.within_width(distance, ty);
                CompareOp::Ne
            }
            CompareOp::Ne if canonical.counts_up => CompareOp::Lt,
            CompareOp::Ne => CompareOp::Gt,
            other => other,
        };
        if !matches!(relation, CompareOp::Le | CompareOp::Ge) {
            distance = self.binary(BinaryOp::Sub, distance, 1);
        }

        let steps = self.binary(BinaryOp::Div, distance, canonical.stride);
        let count = self.binary(BinaryOp::Add, steps, 1);
        let is_entered = self.compare(relation, canonical.start, bound);
        let count = self.choose(is_entered, count, 0);
        let count = self.convert(count, Type::ULONG);
        self.save(count)
    }

    /// The counter's value at the start of an iteration.
    pub fn counter_at(&mut self, canonical: &CanonicalLoop, iteration: impl Operand) -> ExprId {
        let distance = self.binary(BinaryOp::Mul, canonical.stride, iteration);
        let op = if canonical.counts_up { BinaryOp::Add } else { BinaryOp::Sub };
        self.moved(canonical.start, op, distance)
    }

    /// An integer or a pointer, plus or minus a distance. An integer wraps around.
    pub fn moved(&mut self, start: ExprId, op: BinaryOp, distance: ExprId) -> ExprId {
        let ty = self.type_of(start);
        if self.types().class(ty) == Class::Pointer {
            let elements = self.binary(op, 0, distance);
            return self.advanced(start, elements);
        }
        let distance_type = self.distance_type(ty);
        let wide = self.convert(start, distance_type);
        let sum = self.binary(op, wide, distance);
        self.convert(sum, ty)
    }
}
