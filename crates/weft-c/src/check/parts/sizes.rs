//! The assignments of variable array lengths that wait to be evaluated.
//!
//! A declarator such as `int (*p)[n]` yields a type and no code, so the assignment of its length waits here. The
//! enclosing declaration, cast or `sizeof` then takes it, and evaluates it first.

use crate::tree::ExprId;

#[derive(Default)]
pub struct PendingSizes {
    assignments: Vec<ExprId>,
    /// Those before it belong to a declaration outside the current block, which is in a statement expression.
    block_start: SizesMark,
}

/// How many were pending at some point.
#[derive(Clone, Copy, Default)]
pub struct SizesMark(usize);

impl PendingSizes {
    pub fn push(&mut self, assignment: ExprId) {
        self.assignments.push(assignment);
    }

    pub fn is_empty(&self) -> bool {
        self.assignments.is_empty()
    }

    #[inline]
    pub fn mark(&self) -> SizesMark {
        SizesMark(self.assignments.len())
    }

    #[inline]
    pub fn any_since(&self, mark: SizesMark) -> bool {
        self.assignments.len() > mark.0
    }

    #[inline]
    pub fn take_since(&mut self, mark: SizesMark) -> Vec<ExprId> {
        if self.any_since(mark) { self.assignments.split_off(mark.0) } else { Vec::new() }
    }

    pub fn discard_since(&mut self, mark: SizesMark) {
        self.assignments.truncate(mark.0);
    }

    #[inline]
    pub fn take_those_of_block(&mut self) -> Vec<ExprId> {
        self.take_since(self.block_start)
    }

    /// Gives what [`Self::leave_block`] takes.
    #[inline]
    pub fn enter_block(&mut self) -> SizesMark {
        let start = self.mark();
        std::mem::replace(&mut self.block_start, start)
    }

    #[inline]
    pub fn leave_block(&mut self, outer_start: SizesMark) {
        self.block_start = outer_start;
    }

    pub fn clear(&mut self) {
        self.assignments.clear();
        self.block_start = SizesMark(0);
    }
}
