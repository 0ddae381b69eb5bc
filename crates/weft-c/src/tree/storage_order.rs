//! Which places hold numbers in the reverse byte order.
//!
//! No pointer can say so. An element counts as reversed only where the expression shows its array.

use super::body::Body;
use super::expr::{ExprFlags, ExprId, ExprKind};
use crate::types::Types;

impl Body {
    #[inline]
    pub fn is_reversed(&self, place: ExprId, types: &Types) -> bool {
        types.has_reversed
            && self.aggregate_around(place).is_some_and(|aggregate| types.reverses(self[aggregate].ty, self[place].ty))
    }

    fn aggregate_around(&self, place: ExprId) -> Option<ExprId> {
        match self[place].kind {
            ExprKind::Member { base, .. } => Some(base),
            ExprKind::Part { base, .. } => self.aggregate_around(base),
            ExprKind::Deref(pointer) => self.array_behind(pointer),
            _ => None,
        }
    }

    /// GCC sees the array in `array[i]`, `*array` and `*(array + 1)`, but not in `*(array + i)`.
    fn array_behind(&self, mut pointer: ExprId) -> Option<ExprId> {
        while let ExprKind::PointerAdd { pointer: start, index, .. } = self[pointer].kind {
            let is_subscript =
                self.flagged(pointer, ExprFlags::SUBSCRIPT) && matches!(self[start].kind, ExprKind::AddressOf(_));
            if !is_subscript && self.bits_of(index).is_none() {
                return None;
            }
            pointer = start;
        }
        if let ExprKind::AddressOf(array) = self[pointer].kind { Some(array) } else { None }
    }
}
