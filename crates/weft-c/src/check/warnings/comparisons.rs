//! Comparisons whose outcome is fixed, or whose operands do not belong together.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use super::shape::DEPTH;
use crate::tree::{BinaryOp, CompareOp, ExprId, ExprKind, Origin};
use crate::types::{Class, IntKind, Integer, Type, TypeKind};

/// The outcome of `x op constant`, if it is the same for every `x` from `low` to `high`.
fn fixed_outcome(op: CompareOp, low: i128, high: i128, constant: i128) -> Option<bool> {
    let (always, never) = match op {
        CompareOp::Eq => (false, constant < low || constant > high),
        CompareOp::Ne => (constant < low || constant > high, false),
        CompareOp::Lt => (high < constant, low >= constant),
        CompareOp::Le => (high <= constant, low > constant),
        CompareOp::Gt => (low > constant, high <= constant),
        CompareOp::Ge => (low >= constant, high < constant),
    };
    if always || never { Some(always) } else { None }
}

/// A comparison with its constant on the right.
#[derive(Clone, Copy)]
pub(super) struct WithConstant {
    pub op: CompareOp,
    pub variable: ExprId,
    pub constant: i128,
}

impl Lint<'_> {
    /// For any two values, before they are converted.
    pub fn check_comparison(&mut self, op: CompareOp, operands: [ExprId; 2], loc: Loc) {
        if self.wants(Warning::Parentheses) {
            self.check_chained_comparison(op, operands, loc);
        }
        if self.wants(Warning::LogicalNotParentheses) {
            self.check_negated_left(op, operands, loc);
        }
        if self.wants(Warning::TautologicalCompare) {
            self.check_tautology(op, operands, loc);
        }
        if operands.into_iter().any(|it| self.class_of(it) == Class::Pointer) {
            self.check_compared_addresses(op, operands, loc);
            self.check_null_character(op, operands, loc);
        }
    }

    /// For two numbers that are compared as `common`.
    pub fn check_compared_numbers(&mut self, op: CompareOp, operands: [ExprId; 2], common: Type, loc: Loc) {
        let Some(common) = self.unit.types.integer(common) else {
            if op.is_equality() && self.unit.types.float(self.unit.types.real_part(common)).is_some() {
                self.warn(Warning::FloatEqual, loc, "comparing floating-point with '==' or '!=' is unsafe");
            }
            return self.check_double_promotion(operands, common, "to match other operand of binary expression", loc);
        };

        if self.wants(Warning::EnumCompare) {
            self.check_compared_enumerations(operands, loc);
        }
        if self.wants(Warning::BoolCompare) {
            self.check_compared_boolean(op, operands, loc);
        }
        let has_limits = self.wants(Warning::TypeLimits) || self.wants(Warning::SignCompare);
        if has_limits && !self.check_type_limits(op, operands, common, loc) {
            self.check_compared_signs(op, operands, common, loc);
        }
    }

    pub(super) fn with_constant(&self, op: CompareOp, [left, right]: [ExprId; 2]) -> Option<WithConstant> {
        match (self.number(left), self.number(right)) {
            (_, Some(constant)) if constant == 0 || self.number(left) != Some(0) => {
                Some(WithConstant { op, variable: left, constant })
            }
            (Some(constant), _) => Some(WithConstant { op: op.swapped(), variable: right, constant }),
            _ => None,
        }
    }

    /// Tells whether the type of one operand decides the comparison.
    fn check_type_limits(&mut self, op: CompareOp, operands: [ExprId; 2], common: Integer, loc: Loc) -> bool {
        let Some(WithConstant { op, variable, constant }) = self.with_constant(op, operands) else { return false };
        let Some(narrow) = self.narrowest_as(variable, common) else { return false };
        let is_variable = self.body.bits_of(variable).is_none();

        if narrow.bits == common.bits {
            let is_fixed = !common.signed && constant == 0 && matches!(op, CompareOp::Lt | CompareOp::Ge);
            let is_enumeration = matches!(self.kind_of(self.without_conversions(variable)), TypeKind::Enum(_));
            if is_fixed && is_variable && !is_enumeration {
                let outcome = op == CompareOp::Ge;
                let message = format!("comparison of unsigned expression in '{} 0' is always {outcome}", op.spelling());
                self.warn(Warning::TypeLimits, loc, message);
            }
            return is_fixed;
        }

        // Negative values that are compared as unsigned lie at both ends of the range.
        let is_split = narrow.signed && !common.signed;
        if is_split && !op.is_equality() || common.bits == 128 && constant < 0 || common.is_wide() {
            return false;
        }
        let constant = Integer { signed: common.signed || is_split, ..common }.wrap(constant as u128) as i128;
        let Some(outcome) = fixed_outcome(op, narrow.min(), narrow.max() as i128, constant) else { return false };
        let source = self.without_conversions(variable);
        let is_exempt = self.kind_of(source) == TypeKind::Bool
            || matches!(self.body[source].kind, ExprKind::Assign { value, .. } if self.body.bits_of(value).is_some())
            || matches!(
                self.body[source].kind,
                ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, .. }
            )
            || !narrow.signed && self.body.bit_field_of(source, &self.unit.types).is_some()
            || self.pp.sources.is_system(self.body.loc_of(variable));
        if is_variable && !is_exempt {
            let message = format!("comparison is always {outcome} due to limited range of data type");
            self.warn(Warning::TypeLimits, loc, message);
        }
        true
    }

    fn check_compared_boolean(&mut self, op: CompareOp, operands: [ExprId; 2], loc: Loc) {
        let Some(WithConstant { op, variable, constant }) = self.with_constant(op, operands) else { return };
        if self.is_boolean(variable)
            && !operands.into_iter().all(|it| self.is_boolean(it))
            && self.body.bits_of(variable).is_none()
            && let Some(outcome) = fixed_outcome(op, 0, 1, constant)
        {
            let message = format!("comparison of constant '{constant}' with boolean expression is always {outcome}");
            self.warn(Warning::BoolCompare, loc, message);
        }
    }

    fn check_compared_enumerations(&mut self, [left, right]: [ExprId; 2], loc: Loc) {
        if let Some(first) = self.enumeration_of(left)
            && let Some(second) = self.enumeration_of(right)
            && first != second
        {
            let first = self.show_enumeration(first);
            let second = self.show_enumeration(second);
            self.warn(Warning::EnumCompare, loc, format!("comparison between {first} and {second}"));
        }
    }

    fn check_null_character(&mut self, op: CompareOp, operands: [ExprId; 2], loc: Loc) {
        let is_null_character = |id: ExprId| {
            let is_character = matches!(self.origin(id), Some(Origin::Character))
                || matches!(self.kind_of(id), TypeKind::Int(kind) if kind <= IntKind::UChar);
            is_character && self.number(id) == Some(0)
        };
        if op.is_equality() && operands.into_iter().any(is_null_character) {
            self.warn(Warning::PointerCompare, loc, "comparison between pointer and zero character constant");
            self.note(loc, "did you mean to dereference the pointer?");
        }
    }

    fn check_tautology(&mut self, op: CompareOp, operands: [ExprId; 2], loc: Loc) {
        let (kind, outcome) = if self.compares_with_itself(operands) {
            ("self-", matches!(op, CompareOp::Eq | CompareOp::Le | CompareOp::Ge))
        } else if op.is_equality() && self.mask_excludes_constant(op, operands) {
            ("bitwise ", op == CompareOp::Ne)
        } else {
            return;
        };

        // A macro may well be given the same argument twice.
        let is_made_by_macro = |id: ExprId| self.body.bits_of(id).is_none() && self.is_in_macro(self.body.loc_of(id));
        if !self.is_in_macro(loc) && !operands.into_iter().any(is_made_by_macro) {
            self.warn(Warning::TautologicalCompare, loc, format!("{kind}comparison always evaluates to {outcome}"));
        }
    }

    fn compares_with_itself(&self, [left, right]: [ExprId; 2]) -> bool {
        // Constant subscripts tend to come from configuration.
        let has_constant_subscript = |id: ExprId| match self.body[id].kind {
            ExprKind::PointerAdd { pointer, index, .. } => {
                self.decayed_array(pointer).is_some() && self.body.bits_of(index).is_some()
            }
            _ => false,
        };
        self.same_value(left, right)
            && matches!(self.class_of(left), Class::Integer | Class::Pointer)
            && !self.is_cast(left)
            && !self.is_cast(right)
            && self.decayed_array(left).is_none()
            && self.body.bits_of(left).is_none()
            && self.folded_number(left).is_none()
            && !self.contains(left, DEPTH, &has_constant_subscript)
    }

    /// `(x & 4) == 1` or `(x | 4) == 1`.
    fn mask_excludes_constant(&self, op: CompareOp, operands: [ExprId; 2]) -> bool {
        let Some(WithConstant { variable, constant, .. }) = self.with_constant(op, operands) else { return false };
        let ExprKind::Binary { op, left, right } = self.body[variable].kind else { return false };
        let Some(mask) = self.number(right).or(self.number(left)) else { return false };
        let Some(range) = self.range_of(variable) else { return false };
        let constant = range.wrap(constant as u128) as i128;
        match op {
            _ if self.is_cast(variable) => false,
            BinaryOp::And => mask & constant != constant,
            BinaryOp::Or => mask | constant != constant,
            _ => false,
        }
    }
}
