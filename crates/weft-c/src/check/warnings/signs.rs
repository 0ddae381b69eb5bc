//! Signed values that become unsigned because of the operand beside them.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{BinaryOp, ExprFlags, ExprId, ExprKind, LocalFlags, UnaryOp};
use crate::types::{Type, TypeKind};

/// How many operators deep an operand is searched for a variable.
const DEPTH: u32 = 4;

impl Lint<'_> {
    pub fn check_compared_signs(&mut self, is_equality: bool, operands: [ExprId; 2], common: Type, loc: Loc) {
        let is_telling = |this: &Self, bits| {
            !is_equality && bits != 0 && !operands.iter().all(|&it| this.body.bits_of(it).is_some())
        };
        if self.mixes_signs(operands, common, is_telling).is_some() {
            let [a, b] = operands.map(|operand| self.show(self.body.type_of(operand)));
            let message = format!("comparison of integer expressions of different signedness: {a} and {b}");
            self.warn_if_live(Warning::SignCompare, loc, message);
        }
    }

    /// For the arms of a `?:` whose condition is not constant.
    pub fn check_chosen_signs(&mut self, arms: [ExprId; 2], common: Type) {
        if let Some(signed) = self.mixes_signs(arms, common, |_, _| false) {
            let from = self.show(self.body.type_of(signed));
            let to = self.show(common);
            let message =
                format!("operand of '?:' changes signedness from {from} to {to} due to unsignedness of other operand");
            self.warn_if_live(Warning::SignCompare, self.body.loc_of(signed), message);
        }
    }

    /// The operand that may be negative, if the other is unsigned. `counts` judges another that is a constant.
    fn mixes_signs(&self, [a, b]: [ExprId; 2], common: Type, counts: impl Fn(&Self, u128) -> bool) -> Option<ExprId> {
        let unsigned = self.unit.types.integer(common).filter(|int| !int.signed && self.wants(Warning::SignCompare))?;
        let is_unsigned = |id: ExprId| match self.body.bits_of(id) {
            Some(bits) => counts(self, bits),
            None => {
                self.unit.types.integer(self.body.type_of(id)) == Some(unsigned) && self.is_wide_variable(id, DEPTH)
            }
        };

        if self.may_be_negative(a, DEPTH) && is_unsigned(b) {
            Some(a)
        } else if self.may_be_negative(b, DEPTH) && is_unsigned(a) {
            Some(b)
        } else {
            None
        }
    }

    /// Whether a value is an integer about which GCC's folding can know nothing but its type.
    fn is_opaque(&self, id: ExprId) -> bool {
        let is_foldable = |place: ExprId| match self.body[self.body.whole_object(place)].kind {
            ExprKind::Local(local) => !self.body[local].flags.contains(LocalFlags::PARAMETER),
            kind => matches!(kind, ExprKind::Global(_)),
        };
        let is_variable = match self.body[id].kind {
            ExprKind::Load(place) | ExprKind::Update { target: place, .. } => {
                !(self.body.type_of(place).is_const() && is_foldable(place))
                    && self.body.bit_field_of(place, &self.unit.types).is_none()
            }
            ExprKind::Call { callee, .. } => {
                let library = self.body.direct_callee(callee).and_then(|global| self.unit.globals[global].library);
                library.is_none_or(|name| name == "strlen")
            }
            kind => matches!(kind, ExprKind::PointerDifference { .. }),
        };
        is_variable && self.is_plain_integer(id)
    }

    fn is_plain_integer(&self, id: ExprId) -> bool {
        matches!(self.unit.types.kind(self.body.type_of(id)), TypeKind::Int(_))
            && !self.body.flagged(id, ExprFlags::CAST)
    }

    /// Whether a value is neither constant nor narrower than its type.
    fn is_wide_variable(&self, id: ExprId, depth: u32) -> bool {
        match self.body[id].kind {
            ExprKind::Binary { op, left, right } if depth > 0 && self.is_plain_integer(id) => {
                let is_wide = |operand| self.is_wide_variable(operand, depth - 1);
                match op {
                    BinaryOp::Add => is_wide(left) || is_wide(right),
                    BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div => {
                        is_wide(left) && self.body.bits_of(right).is_some_and(|bits| bits != 0)
                    }
                    _ => false,
                }
            }
            _ => self.is_opaque(id),
        }
    }

    fn may_be_negative(&self, id: ExprId, depth: u32) -> bool {
        if !self.unit.types.integer(self.body.type_of(id)).is_some_and(|int| int.signed) || !self.is_plain_integer(id) {
            return false;
        }
        let inner = |operand| depth > 0 && self.may_be_negative(operand, depth - 1);
        match self.body[id].kind {
            ExprKind::Constant(bits) => (bits.get() as i128) < 0,
            ExprKind::Unary { op: UnaryOp::Negate, operand } => inner(operand),
            ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, right } => {
                inner(left) && (self.body.bits_of(right).is_some() || self.is_opaque(right))
            }
            ExprKind::Binary { op: BinaryOp::Mul | BinaryOp::Div, left, right } => {
                inner(left) && self.body.bits_of(right).is_some_and(|bits| bits != 0)
            }
            _ => self.is_opaque(id),
        }
    }
}
