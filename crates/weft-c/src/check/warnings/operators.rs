//! Operators and conversions that probably do not do what they seem to, and switches that miss an enumerator.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::check::report::quote;
use crate::constant::integer;
use crate::tree::{BinaryOp, CompareOp, ExprFlags, ExprId, ExprKind, StmtId, StmtKind, Switch, UnaryOp};
use crate::types::{Integer, Type, TypeKind};

impl Lint<'_> {
    /// The node of an operand that is written without parentheses.
    fn bare(&self, id: ExprId) -> Option<ExprKind> {
        if self.body.flagged(id, ExprFlags::PARENTHESIZED | ExprFlags::CAST) { None } else { Some(self.body[id].kind) }
    }

    fn suggest_parentheses(&mut self, around: ExprId, what: &str) {
        self.warn(Warning::Parentheses, self.body.loc_of(around), format!("suggest parentheses around {what}"));
    }

    pub fn check_truth_value(&mut self, condition: ExprId) {
        if let Some(ExprKind::Assign { .. }) = self.bare(condition) {
            self.suggest_parentheses(condition, "assignment used as truth value");
        }
    }

    /// For an `if` without an `else`, whose whole body is another `if` without braces.
    pub fn check_dangling_else(&mut self, inner: StmtId, loc: Loc) {
        if matches!(self.body[inner].kind, StmtKind::If { otherwise: Some(_), .. }) {
            self.warn(Warning::DanglingElse, loc, "suggest explicit braces to avoid ambiguous 'else'");
        }
    }

    /// Whether what stands between a token and a `case` may say that falling into it is meant.
    pub fn may_own_up_to_falling(&self, previous: Loc, label: Loc) -> bool {
        let Some(text) = self.pp.sources.text_between(previous, label) else { return true };
        let takes_any_comment = self.pp.diagnostics.strictness(Warning::ImplicitFallthrough) == 1;
        text.contains(&b'#')
            || (takes_any_comment && text.contains(&b'/'))
            || text.windows(4).any(|word| word.eq_ignore_ascii_case(b"fall"))
    }

    fn is_truth(&self, mut id: ExprId) -> bool {
        while let ExprKind::Convert(inner) = self.body[id].kind {
            id = inner;
        }
        match self.body[id].kind {
            ExprKind::Compare { .. } | ExprKind::Logical { .. } | ExprKind::Unary { op: UnaryOp::Not, .. } => true,
            _ => self.unit.types.kind(self.body.type_of(id)) == TypeKind::Bool,
        }
    }

    /// Whether the left operand is a bare `!number`, which was probably meant to cover the right one as well.
    fn negates_only_left(&self, left: ExprId, right: ExprId) -> bool {
        let is_variable = |kind: ExprKind| kind.is_place() || matches!(kind, ExprKind::Load(_));
        let is_number = |id: ExprId| is_variable(self.body[id].kind) && !self.is_truth(id);
        matches!(self.bare(left), Some(ExprKind::Unary { op: UnaryOp::Not, operand }) if !self.is_truth(operand))
            && (is_number(right) || self.body.bits_of(right).is_some_and(|bits| bits > 1))
    }

    /// For a shift or a bitwise operator, whose precedence people misjudge.
    pub fn check_bitwise_operands(&mut self, outer: BinaryOp, operands: [ExprId; 2]) {
        use BinaryOp::{Add, And, Or, Shl, Shr, Sub, Xor};
        if outer == And && self.negates_only_left(operands[0], operands[1]) {
            self.suggest_parentheses(operands[0], "operand of '!', or change '&' to '&&' or '!' to '~'");
        }
        for operand in operands {
            let what = match (outer, self.bare(operand)) {
                (Shl | Shr, Some(ExprKind::Binary { op: op @ (Add | Sub), .. })) => {
                    format!("'{}' inside", op.spelling())
                }
                (And | Or | Xor, Some(ExprKind::Binary { op: op @ (Add | Sub | And | Xor), .. })) if op != outer => {
                    "arithmetic in operand of".to_owned()
                }
                (And | Or | Xor, Some(ExprKind::Compare { .. })) => "comparison in operand of".to_owned(),
                _ => continue,
            };
            self.suggest_parentheses(operand, &format!("{what} '{}'", outer.spelling()));
        }
    }

    pub fn check_or_operands(&mut self, operands: [ExprId; 2]) {
        for operand in operands {
            if let Some(ExprKind::Logical { is_and: true, .. }) = self.bare(operand) {
                self.suggest_parentheses(operand, "'&&' within '||'");
            }
        }
    }

    /// For two real values that are compared as `common`.
    pub fn check_comparison(&mut self, op: CompareOp, left: ExprId, right: ExprId, common: Type, loc: Loc) {
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        if !is_equality && matches!(self.bare(left), Some(ExprKind::Compare { .. })) {
            self.warn(Warning::Parentheses, loc, "comparisons like 'X<=Y<=Z' do not have their mathematical meaning");
        }
        for operand in [left, right].into_iter().filter(|_| is_equality) {
            if matches!(self.bare(operand), Some(ExprKind::Compare { .. })) {
                self.suggest_parentheses(operand, &format!("comparison in operand of '{}'", op.spelling()));
            }
        }

        if self.negates_only_left(left, right) {
            let message = "logical not is only applied to the left hand side of comparison";
            self.warn(Warning::LogicalNotParentheses, loc, message);
        }
        self.check_compared_signs(is_equality, [left, right], common, loc);
    }

    /// For a switch on a `written` type, whose cases are sorted values of the promoted type `range`.
    pub fn check_enumerators_handled(&mut self, switch: &Switch, written: Type, range: Integer, loc: Loc) {
        let TypeKind::Enum(id) = self.unit.types.kind(written) else { return };
        if switch.default.is_some() || !self.wants(Warning::Switch) {
            return;
        }

        let is_handled = |value: u128| {
            let next = switch.cases.partition_point(|case| integer::compare(range, case.high, value).is_lt());
            switch.cases.get(next).is_some_and(|case| integer::compare(range, case.low, value).is_le())
        };
        for enumerator in &self.unit.types.enums[id].enumerators {
            if !enumerator.maybe_unused && !is_handled(range.wrap(enumerator.value as u128)) {
                let message = format!("enumeration value {} not handled in switch", quote(self.pp, enumerator.name));
                self.pp.diagnostics.warn(Warning::Switch, loc, message);
            }
        }
    }

    pub fn check_shift_count(&mut self, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) {
        let Some(count) = self.body.bits_of(right) else { return };
        let Some(int) = self.unit.types.integer(self.body.type_of(left)) else { return };
        let side = if op == BinaryOp::Shl { "left" } else { "right" };
        if (count as i128) < 0 {
            self.warn_if_live(Warning::ShiftCountNegative, loc, format!("{side} shift count is negative"));
        } else if count >= int.bits.into() {
            self.warn_if_live(Warning::ShiftCountOverflow, loc, format!("{side} shift count >= width of type"));
        }
    }

    /// Warns if an integer constant fits neither the signed nor the unsigned type of the target's width.
    pub fn check_constant_conversion(&mut self, value: ExprId, to: Type) {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        let Some(bits) = self.body.bits_of(value) else { return };
        let Some(source) = types.integer(from) else { return };
        let Some(target) = types.integer(to) else { return };
        let fits = |signed| integer::fits(bits, source, Integer { signed, ..target });
        if target.bits == 1
            || fits(true)
            || fits(false)
            || self.is_dead
            || self.body.flagged(value, ExprFlags::OVERFLOWED)
        {
            return;
        }

        let start = if target.signed { "overflow in conversion" } else { "unsigned conversion" };
        let old = bits as i128;
        let new = target.wrap(bits) as i128;
        let message =
            format!("{start} from {} to {} changes value from '{old}' to '{new}'", self.show(from), self.show(to));
        self.warn(Warning::Overflow, self.body.loc_of(value), message);
    }
}
