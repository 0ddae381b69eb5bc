//! The checked and typed tree of one function, in flat tables.
//!
//! A body is handed over as soon as it is both parsed and needed, and is freed afterwards. The body of a `static` or
//! inline-only function waits until something needed refers to it. After the first error none is handed over.
//!
//! Depth is bounded by `limits::nesting`, except along the chains that generators write, which must be walked in loops:
//! - [`ExprKind::first_operand`], for `a + b + ...`, `a && b && ...` and `a, b, ...`;
//! - the `otherwise` of [`ExprKind::Conditional`] and of [`StmtKind::If`].

mod body;
mod build;
mod captures;
mod expr;
mod list;
mod mentions;
mod nested;
mod outlined;
mod query;
mod routine_map;
mod stmt;
mod storage_order;

pub use body::{Body, Local, LocalFlags, StringToken};
pub use expr::{
    BinaryOp, Bits, CompareOp, Expr, ExprFlags, ExprId, ExprKind, InitItem, Initializer, InitializerId, Origin, Repeat,
    StmtId, UnaryOp,
};
pub use list::{List, Pool};
pub use mentions::Mentions;
pub use outlined::{Capture, CaptureMode, NestedFunction, NextKeys, Outlined, Routine};
pub use routine_map::RoutineMap;
pub use stmt::{
    Asm, AsmId, AsmOperand, Case, Guard, GuardAction, GuardId, Label, OutlinedId, Stmt, StmtKind, Switch, SwitchId,
};
