//! Statements, scopes and jumps.
//!
//! Statements that cannot be reached are still walked when the function has labels, since one may lie inside them.

use weft_ir::{self as ir, Access, Block, Instruction, Op};

use super::context::{Destination, Lowerer, Outcomes};
use super::value::{Rvalue, Shape};
use crate::tree::{ExprId, InitializerId, List, LocalFlags, StmtId, StmtKind};
use crate::types::LocalId;
use crate::unit::LabelId;

/// What was in force when a scope began.
struct Scope {
    guards: usize,
    slots: usize,
    described: Option<ir::source::Scope>,
}

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let statement = &self.body[id];
        let is_reachable = self.code.is_reachable();
        self.code.location = statement.loc;
        match statement.kind {
            _ if !is_reachable && self.body.labels.is_empty() => {}
            StmtKind::Block(statements) => {
                let scope = self.open_scope(statements);
                self.close_scope(scope);
            }
            StmtKind::Declare { local, initializer } => self.declare(local, initializer),
            StmtKind::Guard(guard) => self.begin_guard(guard),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::Loop { condition, step, body } => self.for_loop(condition, step, body),
            StmtKind::DoWhile { body, condition } => self.do_loop(body, condition),
            StmtKind::Switch { value, body, cases } => {
                let end = self.code.add_block();
                self.dispatch_switch(value, &self.body[cases], end);
                self.breakable(body, end, self.flow.on_continue);
                self.code.enter(end);
            }
            StmtKind::Label(label) => self.label(label),
            _ if !is_reachable => {}
            StmtKind::Empty | StmtKind::Static(_) => {}
            StmtKind::Expr(expr) => self.effects(expr),
            StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => {
                let destination = self.destination(id).expect("the parser has checked the jump");
                self.end_with_stop(|this| this.go_to(destination));
            }
            StmtKind::ComputedGoto(address) => self.computed_goto(address),
            StmtKind::Return(None) => self.end_with_stop(|this| this.return_statement(None)),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(asm) => self.inline_asm(&self.body[asm]),
        }
    }

    fn open_scope(&mut self, statements: List<StmtId>) -> Scope {
        let described = self.module.describer.open_scope(self.body, &self.body[statements], &self.code);
        let scope = Scope { guards: self.flow.guards.open.len(), slots: self.flow.scoped_slots.len(), described };
        for &statement in &self.body[statements] {
            self.statement(statement);
        }
        scope
    }

    fn close_scope(&mut self, scope: Scope) {
        self.end_guards(scope.guards);
        for slot in self.flow.scoped_slots.drain(scope.slots..) {
            if self.code.is_reachable() && !self.options.code_options.has(ir::CodeFlags::NO_SLOT_REUSE) {
                self.code.statement(Op::EndLifetime, &[slot]);
            }
        }
        if let Some(outer) = scope.described {
            self.module.describer.continue_in(outer, &self.code);
        }
    }

    pub(super) fn statement_expression(&mut self, statements: List<StmtId>, value: Option<ExprId>) -> Rvalue {
        let (labels, gotos) = (self.flow.computed_targets.len(), self.flow.computed_gotos);
        let scope = self.open_scope(statements);
        let result = value.map_or(Rvalue::Void, |value| {
            let result = self.value(value);
            self.snapshot(result, self.body[value].ty)
        });
        self.close_scope(scope);
        if self.flow.computed_gotos == gotos {
            for label in self.flow.computed_targets.drain(labels..) {
                self.flow.labels[label].is_computed_target = false;
            }
        }
        result
    }

    fn declare(&mut self, local: LocalId, initializer: Option<InitializerId>) {
        let variable = &self.body[local];
        if self.has_varying_size(variable.ty) {
            let (size, align) = (self.size_value(variable.ty), self.local_align(local));
            self.outline_stack(size, true);
            let memory = self.code.emit(Instruction::new(Op::Alloca, ir::Type::PTR).with_aux(align.max(16)), &[size]);
            let slot = self.local_slot(local);
            self.code.store(slot, 0, memory, Access::PLAIN);
        } else if variable.flags.contains(LocalFlags::ADDRESS_TAKEN) || self.shape(variable.ty) == Shape::Memory {
            let slot = self.local_slot(local);
            self.flow.scoped_slots.push(slot);
        }
        let fill = self.options.variable_fill.filter(|_| !variable.flags.contains(LocalFlags::UNINITIALIZED));
        if let Some(fill) = fill.filter(|_| self.code.is_reachable()) {
            // An initializer may leave padding, which is to be zero.
            let fill = self.code.int(ir::Type::I8, if initializer.is_some() { 0 } else { fill.into() });
            let (place, size) = (self.local_place(local), self.size_value(variable.ty));
            let address = self.address(place);
            self.code.block_operation(Op::MemSet, address, fill, size, Access::PLAIN);
        }
        if variable.register.is_some() && initializer.is_none() && self.code.is_reachable() {
            self.copy_from_register(local, true);
        }
        if let Some(initializer) = initializer.filter(|_| self.code.is_reachable()) {
            self.initialize(local, initializer);
        }
        self.outline_variable(local, initializer.is_some());
    }

    pub(super) fn label_block(&mut self, label: LabelId) -> Block {
        self.flow.labels[label].block.expand().unwrap_or_else(|| {
            let block = self.code.add_block();
            self.flow.labels[label].block = block.into();
            block
        })
    }

    pub(super) fn label_destination(&mut self, label: LabelId) -> Destination {
        Destination { block: self.label_block(label), guard: self.body[label].guard }
    }

    fn label(&mut self, label: LabelId) {
        if self.body[label].name.is_some() {
            let block = self.label_block(label);
            self.code.open(block);
            self.flow.may_come_back = true;
        } else if let Some(block) = self.flow.labels[label].block.expand() {
            self.code.enter(block);
        }
        if self.body[label].address_taken {
            self.flow.labels[label].is_computed_target = true;
            self.flow.computed_targets.push(label);
        }
    }

    /// Where a statement leads that is nothing but a jump.
    fn destination(&mut self, id: StmtId) -> Option<Destination> {
        match self.body[id].kind {
            StmtKind::Goto(label) => Some(self.label_destination(label)),
            StmtKind::Break => self.flow.on_break,
            StmtKind::Continue => self.flow.on_continue,
            StmtKind::Block(statements) if statements.len() == 1 => self.destination(self.body[statements][0]),
            _ => None,
        }
    }

    /// Lowers a statement that may be no more than its block's end. Unoptimized, it gets code for a debugger to stop at.
    fn end_with_stop(&mut self, lower: impl FnOnce(&mut Self)) {
        let block = self.code.block();
        lower(self);
        let end = self.code.last(block).filter(|&end| matches!(self.code.op(end), Op::Jump | Op::Return));
        if let Some(end) = end.filter(|_| !self.options.optimize) {
            let (instruction, operands) = (self.code.instruction(end), Vec::from_iter(self.code.operands(end)));
            self.code.rewrite(end, instruction.with_aux(Instruction::STOP), &operands);
        }
    }

    fn if_chain(&mut self, first: StmtId) {
        let end = self.code.add_block();
        let mut next = Some(first);
        while let Some(id) = next {
            let StmtKind::If { condition, then, otherwise } = self.body[id].kind else {
                self.statement(id);
                break;
            };
            self.code.location = self.body[id].loc;
            let rest = if otherwise.is_some() { self.code.add_block() } else { end };
            // Without optimization the jump keeps its own instruction, for a debugger to stop at.
            let shortcut =
                if self.options.optimize && self.code.is_reachable() { self.destination(then) } else { None };
            if let Some(destination) = shortcut.filter(|destination| destination.guard == self.guard()) {
                self.branch(condition, Outcomes::new(destination.block, rest));
            } else {
                let chosen = self.code.add_block();
                self.branch(condition, Outcomes::new(chosen, rest));
                self.code.enter(chosen);
                self.statement(then);
            }
            if otherwise.is_some() {
                self.code.jump(end, &[]);
                self.code.enter(rest);
            }
            next = otherwise;
        }
        self.code.enter(end);
    }

    fn breakable(&mut self, body: StmtId, end: Block, on_continue: Option<Destination>) {
        let outer = (self.flow.on_break, self.flow.on_continue);
        (self.flow.on_break, self.flow.on_continue) =
            (Some(Destination { block: end, guard: self.guard() }), on_continue);
        self.statement(body);
        (self.flow.on_break, self.flow.on_continue) = outer;
    }

    /// Lowers a loop's body, and carries on where `continue` leads.
    fn loop_body(&mut self, body: StmtId, end: Block) {
        let (latch, location) = (self.code.add_block(), self.code.location);
        self.breakable(body, end, Some(Destination { block: latch, guard: self.guard() }));
        self.code.enter(latch);
        self.code.location = location;
    }

    fn for_loop(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        let (header, end) = (self.code.add_block(), self.code.add_block());
        self.code.open(header);
        if let Some(condition) = condition {
            let inside = self.code.add_block();
            self.branch(condition, Outcomes::new(inside, end));
            self.code.enter(inside);
        }
        self.loop_body(body, end);
        if let Some(step) = step {
            self.effects(step);
        }
        self.code.jump(header, &[]);
        self.code.enter(end);
    }

    fn do_loop(&mut self, body: StmtId, condition: ExprId) {
        let end = self.code.add_block();
        if self.constant_bits(condition) == Some(0) {
            self.loop_body(body, end);
        } else {
            let header = self.code.add_block();
            self.code.open(header);
            self.loop_body(body, end);
            self.branch(condition, Outcomes::new(header, end));
        }
        self.code.enter(end);
    }

    fn computed_goto(&mut self, address: ExprId) {
        let address = self.scalar(address);
        self.restore_stack_for_computed_goto();
        let dispatch = *self.flow.dispatch.get_or_insert_with(|| self.code.add_block());
        self.flow.computed_gotos += 1;
        self.code.jump(dispatch, &[address]);
    }

    /// Builds the dispatch block, and lists the labels whose addresses are taken.
    pub(super) fn finish_computed_gotos(&mut self) {
        let dispatch = self.flow.dispatch.and_then(|dispatch| {
            let [address] = self.code.enter_with(dispatch, [ir::Type::PTR]);
            let (block, has_targets) = (self.code.block(), !self.flow.computed_targets.is_empty());
            let jumps = self.code.is_reachable() && has_targets;
            self.code
                .end_with(if jumps { Op::IndirectJump } else { Op::Unreachable }, jumps.then_some(address).as_slice());
            jumps.then_some(block)
        });
        for (label, data) in self.body.labels.iter().filter(|(_, data)| data.address_taken) {
            let block = dispatch.filter(|_| self.flow.labels[label].is_computed_target).map(|dispatch| {
                let (landing, target) = (self.code.add_block(), self.label_block(label));
                self.code.add_edge(dispatch, landing, &[]);
                self.code.location = data.loc;
                self.code.open(landing);
                self.code.jump(target, &[]);
                landing
            });
            let symbol = self.module.label(self.body.function, label);
            self.code.labels.push(ir::Label { symbol, block });
        }
    }
}
