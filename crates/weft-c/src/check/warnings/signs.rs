//! Signed values that become unsigned because of the operand beside them.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use super::widths::holds;
use crate::tree::{CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Integer, Type};

impl Lint<'_> {
    pub(super) fn check_compared_signs(&mut self, op: CompareOp, operands: [ExprId; 2], common: Integer, loc: Loc) {
        if !self.wants(Warning::SignCompare) || self.is_dead {
            return;
        }
        self.check_compared_complement(operands, common, loc);

        let Some([_, unsigned]) = self.mixed_signs(operands, common) else { return };
        let is_small = |value| holds(Integer { signed: true, ..common }, value);
        if op.is_equality() && self.folded_number(unsigned).is_some_and(is_small) {
            return;
        }
        let [a, b] = operands.map(|operand| self.show(self.body.type_of(operand)));
        let message = format!("comparison of integer expressions of different signedness: {a} and {b}");
        self.warn(Warning::SignCompare, loc, message);
    }

    /// For the arms of a `?:`.
    pub(super) fn check_chosen_signs(&mut self, arms: [ExprId; 2], common: Type, colon: Loc) {
        if self.wants(Warning::SignCompare)
            && let Some(range) = self.unit.types.integer(common)
            && let Some([signed, _]) = self.mixed_signs(arms, range)
        {
            let from = self.show(self.body.type_of(signed));
            let to = self.show(common);
            let message =
                format!("operand of '?:' changes signedness from {from} to {to} due to unsignedness of other operand");
            // In a macro, the parentheses around an argument are in the definition.
            let is_in_definition = self.pp.sources.is_from_macro(colon) && self.bare(signed).is_none();
            let loc = if is_in_definition { colon } else { self.body.loc_of(signed) };
            self.warn_if_live(Warning::SignCompare, loc, message);
        }
    }

    /// The operand that may be negative and the one that makes it unsigned.
    fn mixed_signs(&self, [a, b]: [ExprId; 2], common: Integer) -> Option<[ExprId; 2]> {
        if common.signed {
            return None;
        }
        let [signed, unsigned] = if self.range_of(a)?.signed { [a, b] } else { [b, a] };
        if !self.range_of(unsigned)?.signed && self.may_be_negative(signed) { Some([signed, unsigned]) } else { None }
    }

    /// `~byte == other`: the promotion sets high bits that the other operand lacks.
    fn check_compared_complement(&mut self, [a, b]: [ExprId; 2], common: Integer, loc: Loc) {
        let narrow_unsigned =
            |id: ExprId| self.narrowest(id).filter(|it| !it.signed && it.bits < common.bits && !common.is_wide());
        let complemented = |id: ExprId| match self.body[id].kind {
            ExprKind::Unary { op: UnaryOp::Complement, operand } => {
                narrow_unsigned(operand).filter(|it| self.range_of(id).is_some_and(|own| it.bits < own.bits))
            }
            _ => None,
        };
        let (narrow, other) = match (complemented(a), complemented(b)) {
            (Some(narrow), None) => (narrow, b),
            (None, Some(narrow)) => (narrow, a),
            _ => return,
        };

        let with = match self.number(other) {
            Some(value) if (Integer { signed: true, ..common }.wrap(value as u128) as i128) >> narrow.bits != -1 => {
                "constant"
            }
            None if narrow_unsigned(other).is_some() => "unsigned",
            _ => return,
        };
        let message = format!("comparison of promoted bitwise complement of an unsigned value with {with}");
        self.warn(Warning::SignCompare, loc, message);
    }
}
