//! Conditions, branches and initializers that repeat something, as copying and pasting leaves them.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use super::shape::DEPTH;
use crate::tree::{ExprId, ExprKind, InitializerId, StmtId, StmtKind};
use crate::types::LocalId;

/// How many earlier conditions of an `else if` chain each one is compared with.
const MOST_CONDITIONS: usize = 64;

impl Lint<'_> {
    /// `earlier` gives the conditions before it in its chain, the nearest first.
    pub fn check_repeated_condition(&mut self, condition: ExprId, earlier: impl Iterator<Item = ExprId>) {
        if !self.wants(Warning::DuplicatedCond) || self.body.bits_of(condition).is_some() {
            return;
        }
        let mut unchanged = earlier.take(MOST_CONDITIONS).take_while(|&it| !self.has_effects(it));
        if let Some(first) = unchanged.find(|&it| self.same_value(it, condition)) {
            self.warn(Warning::DuplicatedCond, self.body.loc_of(condition), "duplicated 'if' condition");
            self.note(self.body.loc_of(first), "previously used here");
        }
    }

    /// `int n = n;` is a customary way to say that no value is needed, unless `-Winit-self` is given.
    pub fn check_self_initialization(&mut self, local: LocalId, initializer: InitializerId) {
        if let [item] = self.body[self.body[initializer].items]
            && let ExprKind::Load(place) = self.body[item.value].kind
            && matches!(self.body[place].kind, ExprKind::Local(source) if source == local)
        {
            let message = format!("{} is used uninitialized", self.quote(self.body[local].name));
            self.warn(Warning::Uninitialized, self.body[local].loc, message);
        }
    }

    pub fn check_repeated_branches(&mut self, then: StmtId, otherwise: StmtId, loc: Loc) {
        if self.wants(Warning::DuplicatedBranches) && self.repeats_statement(then, otherwise, DEPTH) {
            self.warn(Warning::DuplicatedBranches, loc, "this condition has identical branches");
        }
    }

    pub(super) fn check_repeated_arms(&mut self, [then, otherwise]: [ExprId; 2], loc: Loc) {
        if self.wants(Warning::DuplicatedBranches) && self.repeats(then, otherwise) && !self.is_in_macro(loc) {
            self.warn(Warning::DuplicatedBranches, loc, "this condition has identical branches");
        }
    }

    /// Code from macros does not count, since it may be the same in one configuration only.
    fn repeats(&self, a: ExprId, b: ExprId) -> bool {
        let is_from_macro = |id: ExprId| self.body.bits_of(id).is_none() && self.is_in_macro(self.body.loc_of(id));
        self.are_alike(a, b, DEPTH)
            && !self.contains(a, DEPTH, &is_from_macro)
            && !self.contains(b, DEPTH, &is_from_macro)
    }

    fn repeats_statement(&self, a: StmtId, b: StmtId, depth: u32) -> bool {
        let inner = |x: StmtId, y: StmtId| depth > 0 && self.repeats_statement(x, y, depth - 1);
        match (self.body[a].kind, self.body[b].kind) {
            _ if self.is_in_macro(self.body[a].loc) => false,
            (StmtKind::Expr(x), StmtKind::Expr(y)) | (StmtKind::Return(Some(x)), StmtKind::Return(Some(y))) => {
                self.repeats(x, y)
            }
            (StmtKind::Return(None), StmtKind::Return(None)) => true,
            (StmtKind::Block(x), StmtKind::Block(y)) => {
                let first = &self.body[x];
                let second = &self.body[y];
                first.len() == second.len() && first.iter().zip(second).all(|(&x, &y)| inner(x, y))
            }
            _ => false,
        }
    }
}
