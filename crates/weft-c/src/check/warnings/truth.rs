//! Numbers that are used as truth values, and truth values that are used as numbers.

use weft_base::Loc;
use weft_pp::Warning;

use super::comparisons::WithConstant;
use super::lint::Lint;
use super::shape::{DEPTH, is_test};
use super::widths::holds;
use crate::tree::{BinaryOp, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Class, Integer, TypeKind};

impl Lint<'_> {
    /// For a value that is tested against zero by the construct at `loc`.
    #[inline]
    pub fn check_condition(&mut self, value: ExprId, loc: Loc) {
        if self.wants(Warning::Parentheses) {
            self.check_assigned_condition(value, loc);
        }
        if self.wants(Warning::IntInBoolContext) || self.wants(Warning::Address) || self.wants(Warning::FloatEqual) {
            self.check_tested_value(value, loc, DEPTH);
        }
    }

    fn check_tested_value(&mut self, value: ExprId, loc: Loc, depth: u32) {
        let own = self.body.loc_of(value);
        match self.body[value].kind {
            _ if depth == 0 => return,
            ExprKind::Constant(_) => return,
            _ if self.class_of(value) == Class::Pointer => return self.check_tested_address(value, loc),
            ExprKind::Unary { op: UnaryOp::Negate, operand } => {
                return self.check_tested_value(operand, loc, depth - 1);
            }
            ExprKind::Convert(inner) if self.widens(inner, value) => {
                return self.check_tested_value(inner, loc, depth - 1);
            }
            ExprKind::Binary { op: BinaryOp::Mul, .. } => {
                self.warn(Warning::IntInBoolContext, own, "'*' in boolean context, suggest '&&' instead");
            }
            ExprKind::Binary { op: BinaryOp::Shl, .. } if self.range_of(value).is_some_and(|it| it.signed) => {
                self.warn(Warning::IntInBoolContext, own, "'<<' in boolean context, did you mean '<'?");
            }
            ExprKind::Conditional { then, otherwise, .. } => {
                let is_number = |arm: ExprId| self.number(arm).is_some_and(|value| value != 0 && value != 1);
                if (is_number(then) || is_number(otherwise)) && !self.pp.sources.is_from_macro(own) {
                    self.warn(Warning::IntInBoolContext, own, "'?:' using integer constants in boolean context");
                }
                return;
            }
            _ => {}
        }
        if self.class_of(value) == Class::Float {
            self.warn(Warning::FloatEqual, loc, "comparing floating-point with '==' or '!=' is unsafe");
        }
    }

    fn widens(&self, from: ExprId, to: ExprId) -> bool {
        let size = |id: ExprId| self.unit.types.size(self.body.type_of(id));
        self.class_of(from) == Class::Integer && (self.class_of(to) == Class::Float || size(from) <= size(to))
    }

    pub fn check_complement(&mut self, operand: ExprId, loc: Loc) {
        if self.is_boolean(operand) && self.class_of(operand) == Class::Integer {
            self.warn(Warning::BoolOperation, loc, "'~' on a boolean expression");
            self.note(loc, "did you mean to use logical not?");
        }
    }

    /// For `++` and `--`, which `noun` names.
    pub fn check_step(&mut self, target: ExprId, noun: &str, loc: Loc) {
        if self.kind_of(target) == TypeKind::Bool {
            self.warn(Warning::BoolOperation, loc, format!("{noun} of a boolean expression"));
        }
    }

    /// `a < b ?: c` yields 1, not `a`.
    pub fn check_omitted_operand(&mut self, condition: ExprId, loc: Loc) {
        if self.is_boolean(condition) {
            let message = "the omitted middle operand in '?:' will always be 'true', suggest explicit middle operand";
            self.warn(Warning::Parentheses, loc, message);
        }
    }

    /// For `&&` and `||`.
    #[inline]
    pub fn check_logical(&mut self, is_and: bool, operands: [ExprId; 2], loc: Loc) {
        if !is_and && self.wants(Warning::Parentheses) {
            self.check_or_operands(operands, loc);
        }
        if self.wants(Warning::LogicalOp)
            && let Some(fault) = self.logical_fault(is_and, operands)
            && !operands.into_iter().any(|it| self.body.bits_of(it).is_none() && self.is_in_macro(self.body.loc_of(it)))
            && !self.is_in_macro(loc)
        {
            let name = if is_and { "and" } else { "or" };
            self.warn(Warning::LogicalOp, loc, format!("logical '{name}' {fault}"));
        }
    }

    fn logical_fault(&self, is_and: bool, [left, right]: [ExprId; 2]) -> Option<&'static str> {
        if self.body.bits_of(left).is_some() {
            return None;
        }
        if let Some(constant) = self.number(right) {
            let is_number = !is_test(self.body[left].kind) && self.class_of(left) == Class::Integer;
            let is_odd = is_number && !matches!(constant, 0 | 1) && !self.is_boolean(left);
            return if is_odd { Some("applied to non-boolean constant") } else { None };
        }

        // `a || b` always holds if `!a && !b` never does.
        let first = self.tested_values(left, !is_and)?;
        let second = self.tested_values(right, !is_and)?;
        if !self.same_value(first.variable, second.variable) {
            None
        } else if first.intervals == second.intervals {
            Some("of equal expressions")
        } else if first.overlaps(&second) {
            None
        } else if is_and {
            Some("of mutually exclusive tests is always false")
        } else {
            Some("of collectively exhaustive tests is always true")
        }
    }

    /// The values of an integer for which a condition holds, or if `is_negated`, fails.
    fn tested_values(&self, condition: ExprId, is_negated: bool) -> Option<Tested> {
        let WithConstant { op, variable, constant } = match self.body[condition].kind {
            ExprKind::Compare { op, left, right } => self.with_constant(op, [left, right])?,
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                WithConstant { op: CompareOp::Eq, variable: operand, constant: 0 }
            }
            _ => WithConstant { op: CompareOp::Ne, variable: condition, constant: 0 },
        };
        let range: Integer = self.narrowest(variable).filter(|&it| it.bits < 128 && holds(it, constant))?;
        let (below, at, above) = match op {
            CompareOp::Eq => (false, true, false),
            CompareOp::Ne => (true, false, true),
            CompareOp::Lt => (true, false, false),
            CompareOp::Le => (true, true, false),
            CompareOp::Gt => (false, false, true),
            CompareOp::Ge => (false, true, true),
        };

        let parts =
            [(below, range.min(), constant - 1), (at, constant, constant), (above, constant + 1, range.max() as i128)];
        let taken = parts.into_iter().filter(|&(holds, low, high)| holds != is_negated && low <= high);
        let intervals: Vec<_> = taken.map(|(_, low, high)| (low, high)).collect();
        if intervals.is_empty() { None } else { Some(Tested { variable, intervals }) }
    }
}

/// The values of `variable` that pass a test.
struct Tested {
    variable: ExprId,
    intervals: Vec<(i128, i128)>,
}

impl Tested {
    fn overlaps(&self, other: &Tested) -> bool {
        self.intervals
            .iter()
            .any(|&(low, high)| other.intervals.iter().any(|&(start, end)| low <= end && start <= high))
    }
}
