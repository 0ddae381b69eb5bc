//! Adding nodes to a body. Nothing here checks anything: the types that are given must be the right ones.

use cranelift_entity::EntityRef;
use weft_base::Loc;
use weft_pp::Name;

use super::body::{Body, Local, LocalFlags};
use super::expr::{Bits, Expr, ExprFlags, ExprId, ExprKind, Origin, StmtId};
use super::stmt::{Label, Stmt, StmtKind};
use crate::builtin::Builtin;
use crate::types::{LocalId, Type};
use crate::unit::LabelId;

/// How long the tables of a body were at some point.
#[derive(Clone, Copy)]
pub struct BodyMark {
    exprs: usize,
    statements: usize,
    references: usize,
}

impl Body {
    #[inline]
    pub fn node(&mut self, kind: ExprKind, ty: Type, loc: Loc, flags: ExprFlags) -> ExprId {
        self.exprs.push(Expr { kind, ty, loc, flags });
        ExprId::new(self.exprs.len() - 1)
    }

    #[inline]
    pub fn leaf(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> ExprId {
        self.node(kind, ty, loc, ExprFlags::empty())
    }

    /// A node that has whatever effects its operands have.
    #[inline]
    pub fn parent<const N: usize>(&mut self, kind: ExprKind, ty: Type, loc: Loc, operands: [ExprId; N]) -> ExprId {
        let flags = self.inherited(&operands);
        self.node(kind, ty, loc, flags)
    }

    /// A node that has an effect of its own.
    pub fn effect(&mut self, kind: ExprKind, ty: Type, loc: Loc, operands: &[ExprId]) -> ExprId {
        let flags = self.inherited(operands) | ExprFlags::EFFECTS;
        self.node(kind, ty, loc, flags)
    }

    /// The flags that a node takes over from these operands.
    #[inline]
    pub fn inherited(&self, operands: &[ExprId]) -> ExprFlags {
        let all = operands.iter().fold(ExprFlags::empty(), |flags, &operand| flags | self[operand].flags);
        all & (ExprFlags::EFFECTS | ExprFlags::STATEMENTS | ExprFlags::LOOSELY_CONSTANT | ExprFlags::OVERFLOWED)
    }

    #[inline]
    pub fn constant(&mut self, bits: u128, ty: Type, loc: Loc) -> ExprId {
        self.leaf(ExprKind::Constant(Bits::new(bits)), ty, loc)
    }

    /// A constant that the standard does not count as an integer constant expression.
    pub fn loose_constant(&mut self, bits: u128, ty: Type, loc: Loc) -> ExprId {
        self.node(ExprKind::Constant(Bits::new(bits)), ty, loc, ExprFlags::LOOSELY_CONSTANT)
    }

    /// Notes what the source wrote for the newest node, and returns that node.
    #[inline]
    pub fn with_origin(&mut self, id: ExprId, origin: Origin) -> ExprId {
        debug_assert!(self.origins.last().is_none_or(|&(last, _)| last < id));
        self.origins.push((id, origin));
        id
    }

    /// Stands for an expression that has been diagnosed.
    pub fn broken(&mut self, loc: Loc) -> ExprId {
        self.leaf(ExprKind::Error, Type::ERROR, loc)
    }

    /// Evaluates the value `left` for its effects, and then the value `right`.
    pub fn sequence(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let Expr { ty, loc, .. } = self[right];
        self.parent(ExprKind::Comma { left, right }, ty, loc, [left, right])
    }

    #[inline]
    pub fn expr_mut(&mut self, id: ExprId) -> &mut Expr {
        &mut self.exprs[id.index()]
    }

    pub fn statement(&mut self, kind: StmtKind, loc: Loc) -> StmtId {
        self.stmts.push(Stmt { kind, loc })
    }

    pub fn new_label(&mut self, name: Option<Name>, loc: Loc) -> LabelId {
        self.labels.push(Label { name, loc, guard: None, address_taken: false, home: None, jump_buffer: None })
    }

    pub fn new_local(&mut self, name: Option<Name>, ty: Type, loc: Loc, flags: LocalFlags) -> LocalId {
        self.locals.push(Local { name, ty, loc, align: None, register: None, flags })
    }

    /// For those of a mere prototype, which belong to no function. Their types need not even be complete.
    pub fn disown_parameters(&mut self, parameters: &[LocalId]) {
        for &local in parameters {
            self.locals[local] = Local { name: None, ty: Type::INT, flags: LocalFlags::empty(), ..self[local] };
        }
    }

    #[inline]
    pub fn local_place(&mut self, local: LocalId, loc: Loc) -> ExprId {
        self.leaf(ExprKind::Local(local), self[local].ty, loc)
    }

    pub fn local_value(&mut self, local: LocalId, loc: Loc) -> ExprId {
        let place = self.local_place(local, loc);
        self.leaf(ExprKind::Load(place), self[local].ty.unqualified(), loc)
    }

    /// Stores a value in a fresh variable. Returns the assignment and the variable.
    pub fn stash(&mut self, value: ExprId) -> (ExprId, LocalId) {
        let Expr { ty, loc, .. } = self[value];
        let local = self.new_local(None, ty, loc, LocalFlags::empty());
        let target = self.local_place(local, loc);
        let assignment = self.effect(ExprKind::Assign { target, value }, ty, loc, &[value]);
        (assignment, local)
    }

    #[inline]
    pub fn mark(&self) -> BodyMark {
        BodyMark { exprs: self.exprs.len(), statements: self.stmts.len(), references: self.references.len() }
    }

    /// For what is never evaluated: the globals that have been named since the mark are not needed on its account.
    pub fn forget_references(&mut self, since: BodyMark) {
        self.references.truncate(since.references);
    }

    /// Drops the expressions since the mark, unless a statement may point to them.
    pub fn forget_expressions(&mut self, since: BodyMark) {
        if self.stmts.len() == since.statements {
            self.exprs.truncate(since.exprs);
            while self.string_tokens.pop_if(|token| token.string.index() >= since.exprs).is_some() {}
            while self.origins.pop_if(|&mut (id, _)| id.index() >= since.exprs).is_some() {}
            self.forget_references(since);
        }
    }

    /// A builtin that has an effect.
    pub fn operation(&mut self, builtin: Builtin, arguments: &[ExprId], ty: Type, loc: Loc) -> ExprId {
        let list = self.expr_lists.add(arguments.iter().copied());
        self.effect(ExprKind::Builtin { builtin, arguments: list }, ty, loc, arguments)
    }

    /// A builtin that only computes a value.
    pub fn function_of(&mut self, builtin: Builtin, arguments: &[ExprId], ty: Type, loc: Loc) -> ExprId {
        let list = self.expr_lists.add(arguments.iter().copied());
        self.node(ExprKind::Builtin { builtin, arguments: list }, ty, loc, self.inherited(arguments))
    }
}
