//! Statements and scopes.
//!
//! Statements that cannot be reached are still walked when the function has labels, since one may lie inside them.

use std::num::NonZeroU16;

use weft_ir::{self as ir, Block, Instruction, Op, Value};

use super::lowerer::{Destination, Enclosing, Lowerer, Outcomes};
use crate::lower::value::Rvalue;
use crate::tree::{ExprId, List, StmtId, StmtKind};
use crate::unit::LabelId;

/// What was in force when a scope began.
struct Scope {
    guard_depth: usize,
    lifetime_count: usize,
    nonlocal_label_count: usize,
    /// The scope around it, for a debugger.
    described: Option<ir::source::Scope>,
}

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let statement = &self.body[id];
        let is_reachable = self.emit.code.is_reachable();
        self.emit.code.location = statement.loc;
        if !is_reachable && self.body.labels.is_empty() {
            return;
        }
        self.landmarks.statement(&self.emit.code, self.source, statement);

        let scratch = self.emit.code.scratch.mark();
        match statement.kind {
            StmtKind::Block(statements) => {
                let scope = self.open_scope(statements);
                self.close_scope(scope);
            }
            StmtKind::Declare { local, initializer } => self.declare(local, initializer),
            StmtKind::Refer { local, address } => {
                let address = self.scalar(address);
                self.emit.refer(local, address);
            }
            StmtKind::Guard(guard) => self.guards.begin(&mut self.emit.code, guard, self.body[guard].action),
            StmtKind::If { .. } => {
                // It is a block to the compound literals in it.
                self.outline.open_scope();
                self.if_chain(id);
                self.outline.close_scope(&self.emit.code);
            }
            StmtKind::Loop { condition, step, body, unroll } => self.for_loop(condition, step, body, unroll),
            StmtKind::DoWhile { body, condition, unroll } => self.do_loop(body, condition, unroll),
            StmtKind::Switch { value, body, cases } => {
                let end = self.emit.code.add_block();
                self.dispatch_switch(value, &self.body[cases], end);
                let outer = self.marks.enter_switch();
                self.breakable(body, end, self.enclosing.on_continue);
                self.marks.leave_switch(outer);
                self.emit.code.enter(end);
            }
            StmtKind::LocalLabel(label) => self.begin_local_label(label),
            StmtKind::Label(label) => {
                self.label(label);
                self.landmarks.label(&self.emit.code, &self.body[label], statement.loc);
                self.renew_jump_buffers();
            }

            // None of the others holds a label that a jump from outside may lead to.
            _ if !is_reachable => {}
            StmtKind::Empty | StmtKind::Fallthrough | StmtKind::Static(_) => {}
            StmtKind::Frame { outlined, address, size } => self.fill_frame(outlined, address, size),
            StmtKind::Expr(expr) => self.full_expression(|this| this.effects(expr)),
            StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => {
                let destination = self.destination(id).expect("the parser has checked the jump");
                let block = self.marks.passage_to(&mut self.emit.code, destination.block);
                self.end_with_stop(|this| this.go_to(Destination { block, ..destination }));
            }
            StmtKind::ComputedGoto(address) => self.computed_goto(address),
            StmtKind::Return(None) => self.end_with_stop(|this| this.return_statement(None)),
            // The value may be in its register already.
            StmtKind::Return(value) if self.source.options.favours_debugger => {
                self.end_with_stop(|this| this.return_statement(value));
            }
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(asm) => self.inline_asm(&self.body[asm]),
        }
        // The code of a `cleanup` is written once, but runs in the middle of other statements too.
        if self.body.guards.is_empty() {
            self.emit.code.scratch.release(scratch);
        }
    }

    fn label(&mut self, label: LabelId) {
        self.labels.arrive_at(&mut self.emit.code, self.body, label);
        if self.marks.is_active() {
            let named = self.labels.block_if_used(label).filter(|_| self.body[label].name.is_some());
            self.marks.arrive_at_label(&mut self.emit.code, named);
        }
    }

    /// Lowers the statements, and leaves their scope open.
    fn open_scope(&mut self, statements: List<StmtId>) -> Scope {
        let statements = &self.body[statements];
        let described = self.emit.module.describer.open_scope(self.body, statements, &self.emit.code);
        let scope = Scope {
            guard_depth: self.guards.depth(),
            lifetime_count: self.lifetimes.count(),
            nonlocal_label_count: self.nonlocal_labels.len(),
            described,
        };
        self.marks.open_scope(&mut self.emit, statements);
        self.outline.open_scope();
        for &statement in statements {
            self.statement(statement);
        }
        scope
    }

    fn close_scope(&mut self, scope: Scope) {
        self.end_guards(scope.guard_depth);
        self.nonlocal_labels.truncate(scope.nonlocal_label_count);
        self.lifetimes.end(&mut self.emit.code, scope.lifetime_count);
        self.outline.close_scope(&self.emit.code);
        self.marks.close_scope();
        if let Some(outer) = scope.described {
            self.emit.module.describer.continue_in(outer, &self.emit.code);
        }
    }

    pub(super) fn statement_expression(&mut self, statements: List<StmtId>, value: Option<ExprId>) -> Rvalue {
        let checkpoint = self.labels.checkpoint();
        let scope = self.open_scope(statements);

        // The value may lie in a variable whose life ends here.
        let mut result = Rvalue::Void;
        if let Some(value) = value {
            result = self.value(value);
            result = self.emit.snapshot(result, self.body[value].ty);
            if self.source.has_varying_size(self.body[value].ty) {
                self.guards.keep_stack_inside(scope.guard_depth);
            }
        }

        self.close_scope(scope);
        self.labels.end_statement_expression(checkpoint);
        result
    }

    /// Where a statement leads that is nothing but a jump.
    fn destination(&mut self, id: StmtId) -> Option<Destination> {
        match self.body[id].kind {
            StmtKind::Goto(label) => Some(self.label_destination(label)),
            StmtKind::Break => self.enclosing.on_break,
            StmtKind::Continue => self.enclosing.on_continue,
            StmtKind::Block(statements) if statements.len() == 1 => self.destination(self.body[statements][0]),
            _ => None,
        }
    }

    /// Lowers a statement that may be no more than its block's end. Unoptimized, it gets code for a debugger to stop at.
    fn end_with_stop(&mut self, lower: impl FnOnce(&mut Self)) {
        let block = self.emit.code.block();
        lower(self);

        let code = &mut self.emit.code;
        if (!self.source.options.optimize || self.source.options.favours_debugger)
            && let Some(end) = code.last(block)
            && matches!(code.op(end), Op::Jump | Op::Return)
        {
            let stop = code.instruction(end).with_aux(Instruction::STOP);
            let operands: Vec<Value> = code.operands(end).collect();
            code.rewrite(end, stop, &operands);
        }
    }

    /// An `if` with all its `else if`s, which share one end.
    fn if_chain(&mut self, first: StmtId) {
        let end = self.emit.code.add_block();
        let mut id = first;
        loop {
            let StmtKind::If { condition, then, otherwise } = self.body[id].kind else {
                self.statement(id);
                break;
            };
            self.emit.code.location = self.body[id].loc;
            let Some(otherwise) = otherwise else {
                self.only_if(condition, then, end);
                break;
            };

            let rest = self.emit.code.add_block();
            self.only_if(condition, then, rest);
            self.emit.code.jump(end, &[]);
            self.emit.code.enter(rest);
            id = otherwise;
        }
        self.emit.code.enter(end);
    }

    /// Lowers a statement where the condition holds. Elsewhere control goes to `otherwise`.
    fn only_if(&mut self, condition: ExprId, then: StmtId, otherwise: Block) {
        // The branch can do a mere jump's work. A debugger and a count of lines need the jump's own block.
        if self.source.options.optimize
            && !self.source.options.favours_debugger
            && !self.landmarks.is_on()
            && self.emit.code.is_reachable()
            && let Some(destination) = self.destination(then)
            && destination.guard == self.guards.innermost()
            && !self.marks.may_end_any(destination.block)
        {
            return self.test(condition, Outcomes::new(destination.block, otherwise));
        }

        let chosen = self.emit.code.add_block();
        self.test(condition, Outcomes { location: self.emit.code.location, ..Outcomes::new(chosen, otherwise) });
        self.emit.code.enter(chosen);
        self.statement(then);
    }

    fn breakable(&mut self, body: StmtId, end: Block, on_continue: Option<Destination>) {
        self.marks.note_target(end);
        let on_break = Some(Destination { block: end, guard: self.guards.innermost() });
        let outer = std::mem::replace(&mut self.enclosing, Enclosing { on_break, on_continue });
        self.statement(body);
        self.enclosing = outer;
    }

    /// Lowers a loop's body, and carries on where `continue` leads.
    fn loop_body(&mut self, body: StmtId, end: Block) {
        let location = self.emit.code.location;
        let latch = self.emit.code.add_block();
        self.marks.note_target(latch);
        self.breakable(body, end, Some(Destination { block: latch, guard: self.guards.innermost() }));
        self.emit.code.enter(latch);
        self.emit.code.location = location;
    }

    /// Notes a pragma's count on the branches that leave a loop for `end`.
    fn request_unrolling(&mut self, end: Block, count: Option<NonZeroU16>) {
        let Some(count) = count else { return };
        let code = &mut self.emit.code;
        for exit in code.incoming(end).to_vec() {
            let branch = code.end_of(code.source(exit));
            if code.op(branch) == Op::Branch {
                let instruction = code.instruction(branch).with_aux(count.get().into());
                let condition = code.operand(branch, 0);
                code.rewrite(branch, instruction, &[condition]);
            }
        }
    }

    fn for_loop(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId, unroll: Option<NonZeroU16>) {
        let header = self.emit.code.add_block();
        let end = self.emit.code.add_block();

        self.emit.code.open(header);
        if let Some(condition) = condition {
            let inside = self.emit.code.add_block();
            self.test(condition, Outcomes::new(inside, end));
            self.request_unrolling(end, unroll);
            self.emit.code.enter(inside);
        }

        self.loop_body(body, end);
        if let Some(step) = step {
            self.full_expression(|this| this.effects(step));
        }
        self.emit.code.jump(header, &[]);
        self.emit.code.enter(end);
    }

    fn do_loop(&mut self, body: StmtId, condition: ExprId, unroll: Option<NonZeroU16>) {
        let end = self.emit.code.add_block();
        if self.source.constant_bits(condition) == Some(0) {
            self.loop_body(body, end);
        } else {
            let header = self.emit.code.add_block();
            self.emit.code.open(header);
            self.loop_body(body, end);
            self.test(condition, Outcomes::new(header, end));
            self.request_unrolling(end, unroll);
        }
        self.emit.code.enter(end);
    }
}
