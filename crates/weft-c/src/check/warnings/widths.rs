//! What the form of an integer expression says of its values.
//!
//! This is only as clever as GCC's front end, since that decides which warnings GCC gives.

use super::lint::Lint;
use super::shape::DEPTH;
use crate::builtin::Builtin;
use crate::constant::evaluate::Constants;
use crate::constant::value::Value;
use crate::tree::{BinaryOp, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::Integer;

pub(super) fn holds(range: Integer, value: i128) -> bool {
    value >= range.min() && (value < 0 || value as u128 <= range.max())
}

/// What is left of `source`, the narrowest type of a value of type `from`, once that value is converted to `to`.
fn converted(source: Integer, from: Integer, to: Integer) -> Integer {
    // A sign extension that is followed by a zero extension is neither.
    let source = if source.signed && !from.signed && from.bits < to.bits { from } else { source };
    if source.bits < to.bits { source } else { to }
}

impl Lint<'_> {
    /// The value of an integer constant.
    pub(super) fn number(&self, id: ExprId) -> Option<i128> {
        let bits = self.body.bits_of(id)?;
        let range = self.unit.types.integer(self.body.type_of(id))?;
        if range.signed { Some(bits as i128) } else { i128::try_from(bits).ok() }
    }

    /// The bits of a constant. When GCC optimizes, it takes `const` variables for constants too.
    pub(super) fn folded_bits(&self, id: ExprId) -> Option<u128> {
        if !self.options.optimize || !self.reads_only_constants(id, DEPTH) {
            return self.body.bits_of(id);
        }
        let constants = Constants {
            unit: self.unit,
            body: self.body,
            function: self.function,
            locals: self.constants,
            is_in_static_initializer: false,
        };
        if let Some(Value::Bits(bits)) = constants.initial_value(id) { Some(bits) } else { None }
    }

    pub(super) fn folded_number(&self, id: ExprId) -> Option<i128> {
        self.range_of(id).and(self.folded_bits(id)).map(|bits| bits as i128)
    }

    fn reads_only_constants(&self, id: ExprId, depth: u32) -> bool {
        match self.body[id].kind {
            ExprKind::Load(place) => self.body.type_of(place).is_const(),
            _ if depth == 0 || self.has_effects(id) => false,
            _ => self.body.operands(id).into_iter().all(|operand| self.reads_only_constants(operand, depth - 1)),
        }
    }

    /// The values of an expression's type; for a bit-field, those of its width.
    pub(super) fn range_of(&self, id: ExprId) -> Option<Integer> {
        let declared = self.unit.types.integer(self.body.type_of(id))?;
        let field = self.body.bit_field_of(id, &self.unit.types);
        let width = field.and_then(|field| self.unit.types.fields[field].bits).map(|bits| bits.width);
        Some(Integer { bits: width.unwrap_or(declared.bits), ..declared })
    }

    /// The narrowest type that an integer is an extension of.
    pub(super) fn narrowest(&self, id: ExprId) -> Option<Integer> {
        self.narrowest_within(id, DEPTH)
    }

    /// The same once it is converted to `to`.
    pub(super) fn narrowest_as(&self, id: ExprId, to: Integer) -> Option<Integer> {
        Some(converted(self.narrowest(id)?, self.unit.types.integer(self.body.type_of(id))?, to))
    }

    fn narrowest_within(&self, id: ExprId, depth: u32) -> Option<Integer> {
        let own = self.unit.types.integer(self.body.type_of(id))?;
        let narrower = match self.body[id].kind {
            _ if depth == 0 => None,
            ExprKind::Load(place) | ExprKind::Assign { target: place, .. } | ExprKind::Update { target: place, .. } => {
                self.range_of(place)
            }
            ExprKind::Convert(inner) => {
                let from = self.unit.types.integer(self.body.type_of(inner));
                self.narrowest_within(inner, depth - 1).zip(from).map(|(source, from)| converted(source, from, own))
            }
            ExprKind::Comma { right, .. } => self.narrowest_within(right, depth - 1),
            ExprKind::Binary { op, left, right } => self.shortened(op, [left, right], own, depth - 1),
            _ => None,
        };
        Some(narrower.unwrap_or(own))
    }

    /// The narrower type, if any, in which an operation of type `own` has the same result.
    pub(super) fn shortened(&self, op: BinaryOp, operands: [ExprId; 2], own: Integer, depth: u32) -> Option<Integer> {
        let [left, right] = operands;
        let narrow = |id: ExprId| {
            let source = self.narrowest_within(id, depth)?;
            Some(converted(source, self.unit.types.integer(self.body.type_of(id))?, own))
                .filter(|it| it.bits < own.bits)
        };
        let is_bitwise = match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => true,
            BinaryOp::Div | BinaryOp::Rem => false,
            BinaryOp::Shr => {
                let count = self.number(right)?;
                return narrow(left).filter(|it| count < it.bits.into() && (own.signed || !it.signed));
            }
            _ => return None,
        };

        let common = match (self.number(left), self.number(right)) {
            (_, Some(value)) => narrow(left).filter(|&it| holds(it, value) && (is_bitwise || value != -1))?,
            (Some(value), _) => narrow(right).filter(|&it| holds(it, value) && is_bitwise)?,
            _ => {
                let first = narrow(left).filter(|it| is_bitwise || !it.signed)?;
                let second = narrow(right).filter(|it| it.signed == first.signed)?;
                Integer { bits: first.bits.max(second.bits), ..first }
            }
        };
        Some(common).filter(|it| is_bitwise || own.signed || !it.signed)
    }

    /// Whether nothing in the form of an integer keeps it from being negative.
    pub(super) fn may_be_negative(&self, id: ExprId) -> bool {
        self.may_be_negative_within(id, DEPTH) && self.folded_number(id).is_none_or(|value| value < 0)
    }

    fn may_be_negative_within(&self, id: ExprId, depth: u32) -> bool {
        let Some(own) = self.unit.types.integer(self.body.type_of(id)).filter(|it| it.signed) else { return false };
        if depth == 0 || self.is_test(id) || self.narrowest(id).is_some_and(|it| !it.signed) {
            return false;
        }

        let inner = |operand| self.may_be_negative_within(operand, depth - 1);
        match self.body[id].kind {
            ExprKind::Constant(bits) => (bits.get() as i128) < 0,
            ExprKind::Convert(operand) => match self.unit.types.integer(self.body.type_of(operand)) {
                Some(from) if from.signed && from.bits <= own.bits => inner(operand),
                _ => !self.is_masked(operand, own),
            },
            ExprKind::Binary { op, left, right } => match op {
                // Folding makes a choice between two constants of `(a < b) + 1`.
                _ if self.is_test(left) && self.number(right).is_some()
                    || op == BinaryOp::Mul && self.number(right) == Some(0) =>
                {
                    false
                }
                BinaryOp::And => inner(left) && inner(right),
                BinaryOp::Or | BinaryOp::Xor | BinaryOp::Div => inner(left) || inner(right),
                BinaryOp::Mul => (inner(left) || inner(right)) && !self.same_value(left, right),
                BinaryOp::Shr | BinaryOp::Rem => inner(left),
                BinaryOp::Add => !(self.is_zero_extended(left, own) && self.is_zero_extended(right, own)),
                BinaryOp::Sub => !self.same_value(left, right),
                BinaryOp::Shl => self.number(right) != Some(0),
            },
            ExprKind::Conditional { condition, then, otherwise } => {
                (inner(then) || inner(otherwise)) && !self.clamps(condition, [then, otherwise], depth - 1)
            }
            ExprKind::Comma { right: value, .. }
            | ExprKind::Assign { value, .. }
            | ExprKind::Statements { value: Some(value), .. } => inner(value),
            ExprKind::Call { .. } => {
                let name = self.called_function(id).and_then(|function| function.library);
                !name.is_some_and(|name| name.ends_with("abs") || name.starts_with("ffs"))
            }
            ExprKind::Builtin { builtin, .. } => matches!(builtin, Builtin::VaArg(_)),
            _ => true,
        }
    }

    /// Whether an `&` with a constant keeps a value within `range`.
    fn is_masked(&self, id: ExprId, range: Integer) -> bool {
        let ExprKind::Binary { op: BinaryOp::And | BinaryOp::Rem, left, right } = self.body[id].kind else {
            return false;
        };
        [left, right].into_iter().filter_map(|it| self.number(it)).any(|mask| mask >= 0 && holds(range, mask))
    }

    fn is_zero_extended(&self, id: ExprId, own: Integer) -> bool {
        self.narrowest(id).is_some_and(|it| !it.signed && it.bits < own.bits - 1)
    }

    /// Whether a `?:` may be an absolute value, or a maximum with something that is not negative.
    fn clamps(&self, condition: ExprId, arms: [ExprId; 2], depth: u32) -> bool {
        let ExprKind::Compare { op, left, right } = self.body[condition].kind else { return false };
        let [smaller, larger] = if matches!(op, CompareOp::Lt | CompareOp::Le) { [left, right] } else { [right, left] };
        let [then, otherwise] = arms;
        let is_maximum = self.same_value(then, larger) || self.same_value(otherwise, smaller);
        let is_negation = |arm: ExprId| matches!(self.body[arm].kind, ExprKind::Unary { op: UnaryOp::Negate, .. });
        is_maximum && arms.into_iter().any(|arm| is_negation(arm) || !self.may_be_negative_within(arm, depth))
    }
}
