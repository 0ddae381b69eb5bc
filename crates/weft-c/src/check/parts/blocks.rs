//! The statements and the guards of the open blocks.
//!
//! Finished statements pile up on one stack, and a block takes its own off the top when it closes.

use weft_base::Loc;

use crate::tree::{Body, ExprId, Guard, GuardAction, GuardId, List, StmtId, StmtKind};

#[derive(Default)]
pub struct Blocks {
    statements: Vec<StmtId>,
    guard: Option<GuardId>,
}

/// Where a block begins.
#[derive(Clone, Copy)]
pub struct BlockStart {
    first_statement: usize,
    guard: Option<GuardId>,
}

impl Blocks {
    /// Appends a statement to the innermost block.
    #[inline]
    pub fn push(&mut self, statement: StmtId) {
        self.statements.push(statement);
    }

    pub fn statement_count(&self) -> usize {
        self.statements.len()
    }

    /// The statement of a block, if it has just one.
    pub fn only_statement(&self, start: BlockStart) -> Option<StmtId> {
        if let [only] = self.statements[start.first_statement..] { Some(only) } else { None }
    }

    /// The innermost action that leaving this point has to take.
    pub fn guard(&self) -> Option<GuardId> {
        self.guard
    }

    /// An outlined function begins with no guard. Gives what was in force.
    pub fn replace_guard(&mut self, guard: Option<GuardId>) -> Option<GuardId> {
        std::mem::replace(&mut self.guard, guard)
    }

    /// Has `action` taken whenever the rest of the innermost block is left.
    pub fn add_guard(&mut self, body: &mut Body, action: GuardAction, loc: Loc) {
        let parent = self.guard;
        let depth = parent.map_or(0, |parent| body[parent].depth) + 1;
        let guard = body.guards.push(Guard { parent, depth, action });
        self.guard = Some(guard);
        self.push(body.statement(StmtKind::Guard(guard), loc));
    }

    #[inline]
    pub fn open(&self) -> BlockStart {
        BlockStart { first_statement: self.statements.len(), guard: self.guard }
    }

    /// Closes a block into one statement, which is a `Block` only if it has to be.
    pub fn close(&mut self, body: &mut Body, start: BlockStart, loc: Loc) -> StmtId {
        if let Some(only) = self.only_statement(start)
            && !matches!(
                body[only].kind,
                StmtKind::Declare { .. } | StmtKind::Refer { .. } | StmtKind::Static(_) | StmtKind::Guard(_)
            )
        {
            self.guard = start.guard;
            self.statements.pop();
            return only;
        }

        self.close_as_scope(body, start, loc)
    }

    /// Closes a block that stays one, however few statements it has.
    pub fn close_as_scope(&mut self, body: &mut Body, start: BlockStart, loc: Loc) -> StmtId {
        let list = self.close_as_list(body, start);
        let kind = if list.is_empty() { StmtKind::Empty } else { StmtKind::Block(list) };
        body.statement(kind, loc)
    }

    pub fn close_as_list(&mut self, body: &mut Body, start: BlockStart) -> List<StmtId> {
        self.guard = start.guard;
        body.stmt_lists.add(self.statements.drain(start.first_statement..))
    }

    /// Closes the block of the whole function.
    pub fn close_outermost(&mut self, body: &mut Body) -> List<StmtId> {
        self.close_as_list(body, BlockStart { first_statement: 0, guard: None })
    }

    /// Takes the last statement out of a block, if it is an expression.
    pub fn take_last_expression(&mut self, body: &Body, start: BlockStart) -> Option<ExprId> {
        let &last = self.statements[start.first_statement..].last()?;
        let StmtKind::Expr(value) = body[last].kind else { return None };
        self.statements.pop();
        Some(value)
    }

    /// Keeps the memory for the next function.
    pub fn clear(&mut self) {
        self.statements.clear();
        self.guard = None;
    }
}
