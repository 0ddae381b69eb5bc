//! What a function needs when control comes back into it by a way that is no edge of its graph.

use weft_ir::{Access, Position};

use super::context::Lowerer;
use crate::builtin::Builtin;
use crate::tree::{Expr, ExprKind, LocalFlags};
use crate::unit::GlobalFlags;

impl Lowerer<'_> {
    /// Keeps the variables that have these flags in memory, by letting their addresses escape at the entry.
    ///
    /// Unlike `setjmp`, `__builtin_setjmp` promises that all variables keep their latest values. So does unwinding
    /// from a fault, for those that a cleanup can reach.
    pub(super) fn keep_variables_in_memory(&mut self, flags: LocalFlags) {
        let first = self.code.first(self.code.entry()).expect("the entry has a terminator");
        self.code.position = Position::Before(first);
        self.code.location = self.code.func.location(first);

        let sink = self.code.slot(8, 8);
        for (local, address) in self.locals.iter() {
            if let Some(address) = address.expand()
                && self.body[local].flags.contains(flags)
            {
                self.code.store(sink, 0, address, Access { volatile: true, ..Access::PLAIN });
            }
        }
    }

    /// Whether any part of the function calls `setjmp` or its kin.
    pub(super) fn calls_returns_twice(&mut self) -> bool {
        *self.flow.calls_returns_twice.get_or_insert_with(|| {
            let returns_twice = |&id| self.unit.globals[id].flags.contains(GlobalFlags::RETURNS_TWICE);
            let is_builtin = |expr: &Expr| matches!(expr.kind, ExprKind::Builtin { builtin: Builtin::Setjmp, .. });
            self.body.references.iter().any(returns_twice) || self.body.exprs.iter().any(is_builtin)
        })
    }
}
