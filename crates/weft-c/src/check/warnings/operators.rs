//! Operators that probably do not do what they seem to, and switches that miss an enumerator.

use weft_base::Loc;
use weft_pp::Warning;

use crate::check::state::{Checker, OpenSwitch};
use crate::constant::integer;
use crate::tree::{BinaryOp, CompareOp, ExprFlags, ExprId, ExprKind};
use crate::types::{Type, TypeKind};

impl Checker<'_> {
    /// The node of an operand that is written without parentheses.
    fn bare(&self, id: ExprId) -> Option<ExprKind> {
        (!self.flagged(id, ExprFlags::PARENTHESIZED | ExprFlags::CAST)).then(|| self.body[id].kind)
    }

    fn suggest_parentheses(&mut self, around: ExprId, what: &str) {
        self.warn(Warning::Parentheses, self.loc_of(around), format!("suggest parentheses around {what}"));
    }

    pub fn check_truth_value(&mut self, condition: ExprId) {
        if let Some(ExprKind::Assign { .. }) = self.bare(condition) {
            self.suggest_parentheses(condition, "assignment used as truth value");
        }
    }

    /// For a shift or a bitwise operator, whose precedence people misjudge.
    pub fn check_bitwise_operands(&mut self, outer: BinaryOp, operands: [ExprId; 2]) {
        use BinaryOp::{Add, And, Or, Shl, Shr, Sub, Xor};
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
        if self.unit.types.integer(common).is_none_or(|int| int.signed) || !self.wants(Warning::SignCompare) {
            return;
        }
        let is_fully_unsigned = |id: ExprId| match self.body[id].kind {
            ExprKind::Constant(bits) => !is_equality && bits.get() != 0,
            _ => self.is_opaque(id) && self.unit.types.integer(self.type_of(id)) == self.unit.types.integer(common),
        };
        let may_be_negative =
            |id| self.is_opaque(id) && self.unit.types.integer(self.type_of(id)).is_some_and(|int| int.signed);
        if may_be_negative(left) && is_fully_unsigned(right) || may_be_negative(right) && is_fully_unsigned(left) {
            let (a, b) = (self.show(self.type_of(left)), self.show(self.type_of(right)));
            self.warn_if_live(
                Warning::SignCompare,
                loc,
                format!("comparison of integer expressions of different signedness: {a} and {b}"),
            );
        }
    }

    /// Whether a value is an integer about which GCC's folding can know nothing but its type.
    fn is_opaque(&self, id: ExprId) -> bool {
        let is_variable = |id: ExprId| match self.body[id].kind {
            ExprKind::Load(place) => {
                !(self.type_of(place).is_const()
                    && matches!(self.body[self.whole_object(place)].kind, ExprKind::Local(_) | ExprKind::Global(_)))
                    && self.bit_field_of(place).is_none()
            }
            ExprKind::Call { callee, .. } => self
                .direct_callee(callee)
                .and_then(|global| self.unit.globals[global].library)
                .is_none_or(|name| name == "strlen"),
            _ => false,
        };
        matches!(self.unit.types.kind(self.type_of(id)), TypeKind::Int(_))
            && !self.flagged(id, ExprFlags::CAST)
            && match self.body[id].kind {
                ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, right } => {
                    is_variable(left) && self.bits_of(right).is_some()
                }
                _ => is_variable(id),
            }
    }

    /// For a switch whose cases are sorted.
    pub fn check_enumerators_handled(&mut self, switch: &OpenSwitch, loc: Loc) {
        let types = &self.unit.types;
        let (TypeKind::Enum(id), Some(int), None) =
            (types.kind(switch.written_type), types.integer(switch.ty), switch.default)
        else {
            return;
        };
        let is_handled = |value: u128| {
            let next = switch.cases.partition_point(|case| integer::compare(int, case.high, value).is_lt());
            switch.cases.get(next).is_some_and(|case| integer::compare(int, case.low, value).is_le())
        };
        let missing =
            types.enums[id].enumerators.iter().filter(|it| !it.maybe_unused && !is_handled(int.wrap(it.value as u128)));
        for name in missing.map(|enumerator| enumerator.name).collect::<Vec<_>>() {
            self.warn(Warning::Switch, loc, format!("enumeration value {} not handled in switch", self.quote(name)));
        }
    }
}
