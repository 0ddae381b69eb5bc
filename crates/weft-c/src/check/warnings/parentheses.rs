//! Operators whose precedence people misjudge.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use super::shape::is_test;
use crate::tree::{BinaryOp, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::TypeKind;

impl Lint<'_> {
    /// `operator` is the place of the outer operator, where GCC points if the operand is a constant.
    fn suggest_parentheses(&mut self, around: ExprId, operator: Loc, what: &str) {
        let loc = if self.body.bits_of(around).is_some() { operator } else { self.body.loc_of(around) };
        self.warn(Warning::Parentheses, loc, format!("suggest parentheses around {what}"));
    }

    pub(super) fn check_assigned_condition(&mut self, condition: ExprId, loc: Loc) {
        if let Some(ExprKind::Assign { .. }) = self.bare(condition) {
            self.warn(Warning::Parentheses, loc, "suggest parentheses around assignment used as truth value");
        }
    }

    /// For a shift or a bitwise operator.
    pub fn check_bitwise_operands(&mut self, outer: BinaryOp, operands: [ExprId; 2], loc: Loc) {
        use BinaryOp::{Add, And, Or, Shl, Shr, Sub, Xor};
        for operand in operands {
            let inner = match self.bare(operand) {
                Some(ExprKind::Binary { op, .. }) => op,
                Some(ExprKind::PointerDifference { .. }) => Sub,
                _ => continue,
            };
            let what = match (outer, inner) {
                (Shl | Shr, Add | Sub) => format!("'{}' inside", inner.spelling()),
                (And, Add | Sub) => format!("'{}' in operand of", inner.spelling()),
                (Or | Xor, Add | Sub | And | Xor) if inner != outer => "arithmetic in operand of".to_owned(),
                _ => continue,
            };
            return self.suggest_parentheses(operand, loc, &format!("{what} '{}'", outer.spelling()));
        }
        if matches!(outer, Shl | Shr) || self.check_compared_operands(outer.spelling(), operands, loc) {
            return;
        }

        let [left, right] = operands;
        let is_boolean = self.is_boolean(right) || matches!(self.number(right), Some(0 | 1));
        if outer != Xor && self.negated_operand(left).is_some() && !is_boolean {
            let op = outer.spelling();
            self.suggest_parentheses(
                left,
                loc,
                &format!("operand of '!' or change '{op}' to '{op}{op}' or '!' to '~'"),
            );
        }
    }

    /// Tells whether an operand is a comparison.
    fn check_compared_operands(&mut self, outer: &str, operands: [ExprId; 2], loc: Loc) -> bool {
        let found = operands.into_iter().find(|&it| matches!(self.bare(it), Some(ExprKind::Compare { .. })));
        if let Some(operand) = found {
            self.suggest_parentheses(operand, loc, &format!("comparison in operand of '{outer}'"));
        }
        found.is_some()
    }

    pub(super) fn check_or_operands(&mut self, operands: [ExprId; 2], loc: Loc) {
        let is_and = |&id: &ExprId| matches!(self.bare(id), Some(ExprKind::Logical { is_and: true, .. }));
        if let Some(operand) = operands.into_iter().find(is_and) {
            self.suggest_parentheses(operand, loc, "'&&' within '||'");
        }
    }

    pub(super) fn check_chained_comparison(&mut self, op: CompareOp, operands: [ExprId; 2], loc: Loc) {
        if op.is_equality() {
            self.check_compared_operands(op.spelling(), operands, loc);
        } else if matches!(self.bare(operands[0]), Some(ExprKind::Compare { .. })) {
            self.warn(Warning::Parentheses, loc, "comparisons like 'X<=Y<=Z' do not have their mathematical meaning");
        }
    }

    fn negated_operand(&self, id: ExprId) -> Option<ExprId> {
        if let Some(ExprKind::Unary { op: UnaryOp::Not, operand }) = self.bare(id) { Some(operand) } else { None }
    }

    /// `!a == b`, where the `!` was probably meant for the whole comparison.
    pub(super) fn check_negated_left(&mut self, op: CompareOp, [left, right]: [ExprId; 2], loc: Loc) {
        let Some(negated) = self.negated_operand(left) else { return };
        let negated = self.without_conversions(negated);
        let is_ordering = matches!(self.body[negated].kind, ExprKind::Compare { op, .. } if !op.is_equality());
        let is_harmless = is_test(self.unfolded(negated)) && !is_ordering
            || self.kind_of(negated) == TypeKind::Bool
            || self.combines_booleans(right, 3)
            || op.is_equality() && self.number(right) == Some(0);
        if !is_harmless {
            let message = "logical not is only applied to the left hand side of comparison";
            self.warn(Warning::LogicalNotParentheses, loc, message);
        }
    }

    fn combines_booleans(&self, id: ExprId, depth: u32) -> bool {
        let id = self.without_conversions(id);
        match self.unfolded(id) {
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, left, right } => {
                depth == 0 || self.combines_booleans(left, depth - 1) && self.combines_booleans(right, depth - 1)
            }
            kind => is_test(kind) || self.kind_of(id) == TypeKind::Bool,
        }
    }
}
