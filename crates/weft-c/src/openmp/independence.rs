//! When a `simd` loop may promise the vectorizer that no store affects an earlier access in a later iteration.
//!
//! Without the promise, the vectorizer must prove that by itself, or check it at run time.

use super::builder::Builder;
use super::clauses::{Item, Roles};
use super::directive::Directive;
use super::vocabulary::Construct;
use crate::tree::{Expr, ExprFlags, ExprKind, StmtKind};
use crate::unit::GlobalFlags;

/// No vector loop runs more iterations at a time.
const MOST_LANES: usize = 1024;

/// How many statements and expressions the function had before the body of a loop.
#[derive(Clone, Copy)]
pub struct BodyStart {
    statements: usize,
    expressions: usize,
}

impl Builder<'_, '_> {
    /// Right before the body is read.
    pub fn body_start(&self) -> BodyStart {
        let body = &self.check.core.body;
        BodyStart { statements: body.stmts.len(), expressions: body.exprs.len() }
    }

    /// Right after the body has been read.
    pub fn has_independent_iterations(&self, directive: &Directive, start: BodyStart) -> bool {
        let clauses = &directive.clauses;
        directive.constructs.contains(&Construct::Simd)
            && clauses.safe_length.is_none_or(|length| length >= MOST_LANES)
            && clauses.condition(Construct::Simd).is_none()
            && !clauses.has("ordered")
            && !clauses.with_role(Roles::REDUCTION | Roles::LAST_PRIVATE).any(|item| self.has_elements(item))
            && !self.has_branches(start)
    }

    /// In OpenMP each lane has its own copy. Here the lanes have one between them, so they may meet in its elements.
    fn has_elements(&self, item: &Item) -> bool {
        let is_section = item.reduction.as_ref().is_some_and(|reduction| reduction.section.is_some());
        let ty = self.object_type(item.variable.object);
        is_section || !self.check.core.unit.types.class(ty).is_scalar()
    }

    /// OpenMP keeps the dependences that run forward in the text, but the IR does not say which arm of a branch came first.
    fn has_branches(&self, start: BodyStart) -> bool {
        let body = &self.check.core.body;
        let mut statements = body.stmts.values().as_slice()[start.statements..].iter();
        statements.any(|statement| matches!(statement.kind, StmtKind::If { .. } | StmtKind::Switch { .. }))
            || body.exprs[start.expressions..].iter().any(|expr| self.may_store_in_one_arm(expr))
    }

    fn may_store_in_one_arm(&self, expr: &Expr) -> bool {
        let core = &self.check.core;
        match expr.kind {
            ExprKind::Conditional { .. } | ExprKind::Logical { .. } => expr.flags.contains(ExprFlags::EFFECTS),
            // Inlining may bring its branches into the loop.
            ExprKind::Call { callee, .. } => core.body.direct_callee(callee).is_none_or(|function| {
                !core.unit.globals[function].flags.intersects(GlobalFlags::CONST | GlobalFlags::PURE)
            }),
            _ => false,
        }
    }
}
