//! Values that are computed and then dropped.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::Class;
use crate::unit::GlobalFlags;

impl Lint<'_> {
    /// For the expression of the statement that begins at `start`.
    pub fn check_unused_value(&mut self, id: ExprId, start: Loc) {
        if !self.wants(Warning::UnusedValue) || self.body.flagged(id, ExprFlags::BUILT_IN) {
            return;
        }
        let is_operator = match self.body[id].kind {
            ExprKind::Load(place) | ExprKind::AddressOf(place) => !self.body.operands(place).is_empty(),
            kind => !matches!(kind, ExprKind::Constant(_)),
        };
        let loc = if is_operator { self.body.loc_of(id) } else { start };
        match self.body[id].kind {
            _ if self.is_idle(id) => self.warn(Warning::UnusedValue, loc, "statement with no effect"),
            ExprKind::Comma { right, .. } if self.is_idle(right) && !self.is_cast(right) && !self.is_cast(id) => {
                self.warn(Warning::UnusedValue, loc, "right-hand operand of comma expression has no effect");
            }
            ExprKind::Comma { .. } => {}
            _ => self.check_computed(id),
        }
    }

    /// For the left operand of the comma at `loc`.
    pub fn check_comma(&mut self, left: ExprId, loc: Loc) {
        if !self.wants(Warning::UnusedValue) || self.body.flagged(left, ExprFlags::BUILT_IN) {
            return;
        }
        match self.body[left].kind {
            _ if self.is_idle(left) => {
                self.warn(Warning::UnusedValue, loc, "left-hand operand of comma expression has no effect");
            }
            ExprKind::Comma { right, .. } if self.is_idle(right) && !self.is_cast(right) => {
                let message = "right-hand operand of comma expression has no effect";
                self.warn(Warning::UnusedValue, self.body.loc_of(left), message);
            }
            ExprKind::Comma { .. } => {}
            _ => self.check_computed(left),
        }
    }

    /// Whether an expression has a value and does nothing else.
    fn is_idle(&self, id: ExprId) -> bool {
        let node = self.body[id];
        match node.kind {
            _ if matches!(self.class_of(id), Class::Void | Class::Error) => false,
            // These are what is left of built-in functions and statement expressions.
            _ if node.flags.intersects(ExprFlags::LOOSELY_CONSTANT | ExprFlags::BUILT_IN) => false,
            ExprKind::Builtin { .. } => false,
            ExprKind::Call { arguments, .. } => {
                let is_pure = self
                    .called_function(id)
                    .is_some_and(|it| it.flags.intersects(GlobalFlags::PURE | GlobalFlags::CONST));
                is_pure && !self.body[arguments].iter().any(|&argument| self.has_effects(argument))
            }
            _ => !self.has_effects(id),
        }
    }

    /// For an expression that has effects, but whose last step may be pointless.
    fn check_computed(&mut self, id: ExprId) {
        let is_pointless = match self.body[id].kind {
            _ if matches!(self.class_of(id), Class::Void | Class::Error) || !self.has_effects(id) => false,
            ExprKind::Load(place) => {
                let ty = self.body.type_of(place);
                !ty.is_volatile() && !ty.is_atomic() && self.has_effects(place) && self.class_of(id).is_scalar()
            }
            ExprKind::Logical { right, .. } => {
                !matches!(self.body[right].kind, ExprKind::Assign { .. } | ExprKind::Comma { .. })
            }
            ExprKind::Binary { .. }
            | ExprKind::Compare { .. }
            | ExprKind::Unary { .. }
            | ExprKind::PointerAdd { .. } => true,
            _ => false,
        };
        if is_pointless {
            self.warn(Warning::UnusedValue, self.body.loc_of(id), "value computed is not used");
        }
    }
}
