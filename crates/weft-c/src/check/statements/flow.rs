//! Blocks, labels, jumps, `switch` and `return`.

use weft_base::Loc;
use weft_ir::Sanitizers;
use weft_pp::{Name, Standard, Warning};

use super::layer::Statements;
use crate::builtin::Builtin;
use crate::check::expressions::Purpose;
use crate::check::parts::blocks::BlockStart;
use crate::check::parts::labels::{BarrierId, BarrierKind};
use crate::check::parts::scopes::{Entity, Space};
use crate::check::parts::sizes::SizesMark;
use crate::check::parts::switches::OpenSwitch;
use crate::constant::value::Value;
use crate::constant::wide;
use crate::tree::{Case, ExprFlags, ExprId, ExprKind, LocalFlags, StmtId, StmtKind};
use crate::types::{ArrayLength, Class, Type};
use crate::unit::{GlobalFlags, LabelId};

/// The size of the buffer of `__builtin_setjmp`, in pointers.
const JUMP_BUFFER_WORDS: u64 = 5;

/// What each part goes back to when a block ends.
#[derive(Clone, Copy)]
pub struct OpenBlock {
    start: BlockStart,
    local_count: usize,
    scope_depth: usize,
    barrier: Option<BarrierId>,
    sizes: SizesMark,
}

impl Statements<'_, '_> {
    /// Appends a statement to the innermost block.
    pub fn emit(&mut self, kind: StmtKind, loc: Loc) {
        self.flow.blocks.push(self.core.body.statement(kind, loc));
    }

    #[inline]
    pub fn open_block(&mut self) -> OpenBlock {
        let scope_depth = self.scopes.depth();
        self.scopes.open();
        OpenBlock {
            start: self.flow.blocks.open(),
            local_count: self.core.body.locals.len(),
            scope_depth,
            barrier: self.flow.labels.innermost_barrier(),
            sizes: self.core.function.sizes.enter_block(),
        }
    }

    #[inline]
    fn leave_block(&mut self, block: OpenBlock) {
        self.scopes.close_to(block.scope_depth);
        self.flow.labels.lower_barriers_to(block.barrier);
        self.core.function.sizes.leave_block(block.sizes);
    }

    /// Closes a block into one statement.
    pub fn close_block(&mut self, block: OpenBlock, loc: Loc) -> StmtId {
        self.leave_block(block);
        if self.ends_watched_literal(block) {
            return self.flow.blocks.close_as_scope(&mut self.core.body, block.start, loc);
        }
        self.flow.blocks.close(&mut self.core.body, block.start, loc)
    }

    /// Whether the block is one expression that may hold a compound literal, whose end AddressSanitizer must see.
    /// Before C99 a branch or a loop's body without braces is no block, so its literals live on.
    fn ends_watched_literal(&self, block: OpenBlock) -> bool {
        let body = &self.core.body;
        let is_expression = |statement: StmtId| matches!(body[statement].kind, StmtKind::Expr(_));
        self.core.options.sanitization.has(Sanitizers::ADDRESS)
            && self.core.since(Standard::C99)
            && body.locals.len() > block.local_count
            && self.flow.blocks.only_statement(block.start).is_some_and(is_expression)
    }

    /// Opens `({ ... })`.
    pub fn open_statement_expression(&mut self) -> OpenBlock {
        let block = self.open_block();
        self.flow.labels.raise_barrier(BarrierKind::StatementExpression);
        block
    }

    /// Closes `({ ... })`. If it `ends_in_expression`, its last statement gives the value.
    pub fn close_statement_expression(&mut self, block: OpenBlock, ends_in_expression: bool, loc: Loc) -> ExprId {
        self.leave_block(block);
        let blocks = &mut self.flow.blocks;
        let value = if ends_in_expression { blocks.take_last_expression(&self.core.body, block.start) } else { None };
        let body = blocks.close_as_list(&mut self.core.body, block.start);

        if body.is_empty()
            && let Some(value) = value
        {
            let value = self.core.rounded(value);
            self.core.body.expr_mut(value).flags |= ExprFlags::LOOSELY_CONSTANT | ExprFlags::PARENTHESIZED;
            return value;
        }
        let ty = value.map_or(Type::VOID, |value| self.core.body.type_of(value));
        self.core.body.node(ExprKind::Statements { body, value }, ty, loc, ExprFlags::EFFECTS | ExprFlags::STATEMENTS)
    }

    /// Notes an expression statement that does not give a statement expression its value.
    pub fn note_expression_statement(&mut self, id: ExprId, start: Loc) {
        self.core.lint().check_unused_value(id, start);

        let mut rest = id;
        while let ExprKind::Comma { left, right } = self.core.body[rest].kind {
            self.note_dropped_assignment(right);
            rest = left;
        }
        self.note_dropped_assignment(rest);
    }

    fn note_dropped_assignment(&mut self, id: ExprId) {
        if let ExprKind::Assign { target, .. } = self.core.body[id].kind
            && !self.core.body.flagged(id, ExprFlags::CAST)
        {
            let variable = self.core.lint().variable_around(target);
            match self.core.body[variable].kind {
                ExprKind::Local(local) => self.usage.assign(local),
                ExprKind::Global(global) => self.core.history.discount_mention(global),
                _ => {}
            }
        }
    }

    /// `__label__`.
    pub fn declare_local_label(&mut self, name: Name, loc: Loc) {
        if self.scopes.find_here(name, Space::Label).is_some() {
            self.core.error(loc, format!("duplicate label declaration {}", self.core.quote(name)));
        }
        let label = self.core.body.new_label(Some(name), loc);
        self.scopes.bind(name, Entity::Label(label), loc);

        let buffer = self.core.unit.types.array(Type::VOID_POINTER, ArrayLength::Fixed(JUMP_BUFFER_WORDS));
        let buffer = self.core.body.new_local(None, buffer, loc, LocalFlags::empty());
        self.core.body.labels[label].jump_buffer = Some(buffer);
        self.emit(StmtKind::LocalLabel(label), loc);
    }

    fn named_label(&mut self, name: Name, loc: Loc) -> LabelId {
        match self.scopes.find(name, Space::Label).map(|binding| binding.entity) {
            Some(Entity::Label(label)) => label,
            _ => self.flow.labels.named(&mut self.core.body, name, loc),
        }
    }

    pub fn place_label(&mut self, label: LabelId, loc: Loc) {
        self.flow.labels.define_here(label);
        let placed = &mut self.core.body.labels[label];
        placed.guard = self.flow.blocks.guard();
        placed.loc = loc;
        self.emit(StmtKind::Label(label), loc);
    }

    pub fn define_label(&mut self, name: Name, maybe_unused: bool, loc: Loc) {
        let label = self.named_label(name, loc);
        if self.flow.labels.is_defined(label) || self.flow.labels.is_nonlocal(label) {
            return self.core.redeclared(name, self.core.body[label].loc, loc, "duplicate label");
        }
        if maybe_unused {
            self.flow.labels.mark_used(label);
        }
        self.place_label(label, loc);
    }

    /// A target of an `asm goto`.
    pub fn jump_to(&mut self, name: Name, loc: Loc) -> LabelId {
        let label = self.named_label(name, loc);
        self.flow.labels.add_jump(label, loc);
        if self.flow.labels.is_nonlocal(label) {
            self.core.error(loc, "'asm goto' out of a nested function is not supported");
        }
        label
    }

    /// One that leaves a nested function is a `__builtin_longjmp`.
    pub fn goto_statement(&mut self, name: Name, loc: Loc) {
        let label = self.named_label(name, loc);
        self.flow.labels.add_jump(label, loc);
        let Some(buffer) = self.core.body[label].jump_buffer.filter(|_| self.flow.labels.is_nonlocal(label)) else {
            return self.emit(StmtKind::Goto(label), loc);
        };

        let buffer = self.core.body.local_place(buffer, loc);
        let buffer = self.expressions().value(buffer);
        let one = self.core.body.constant(1, Type::INT, loc);
        let jump = self.core.body.operation(Builtin::Longjmp, &[buffer, one], Type::VOID, loc);
        self.emit(StmtKind::Expr(jump), loc);
    }

    pub fn label_address(&mut self, name: Name, loc: Loc) -> ExprId {
        if !self.core.function.is_open() {
            return self
                .core
                .invalid(loc, format!("label {} referenced outside of any function", self.core.quote(name)));
        }
        self.core.pedantic(loc, "taking the address of a label is non-standard");

        let label = self.named_label(name, loc);
        self.flow.labels.mark_used(label);
        self.core.body.labels[label].address_taken = true;
        self.core.body.leaf(ExprKind::LabelAddress(label), Type::VOID_POINTER, loc)
    }

    pub fn computed_goto(&mut self, target: ExprId, loc: Loc) {
        let value = self.expressions().value(target);
        if !matches!(self.core.class_of(value), Class::Pointer | Class::Error)
            && !self.expressions().is_null_constant(value)
        {
            return self.core.error(loc, "computed goto must be pointer type");
        }
        let pointer = self.expressions().convert(value, Type::VOID_POINTER);
        self.emit(StmtKind::ComputedGoto(pointer), loc);
    }

    pub fn break_statement(&mut self, loc: Loc) {
        if self.flow.switches.can_break() {
            self.emit(StmtKind::Break, loc);
        } else {
            self.core.error(loc, "break statement not within loop or switch");
        }
    }

    pub fn continue_statement(&mut self, loc: Loc) {
        if self.flow.switches.can_continue() {
            self.emit(StmtKind::Continue, loc);
        } else {
            self.core.error(loc, "continue statement not within a loop");
        }
    }

    /// Checks what the first clause of a `for` has declared.
    pub fn check_loop_declarations(&mut self, loc: Loc) {
        if !self.core.since(Standard::C99) {
            return self.core.error(loc, "'for' loop initial declarations are only allowed in C99 or C11 mode");
        }
        let is_automatic = |entity| matches!(entity, Entity::Local(_) | Entity::Broken);
        if !self.core.since(Standard::C23)
            && let Some(&binding) = self.scopes.innermost().iter().find(|binding| !is_automatic(binding.entity))
        {
            let name = self.core.quote(binding.name);
            self.core
                .error(binding.loc, format!("declaration of non-automatic {name} in 'for' loop initial declaration"));
        }
    }

    /// Opens a `switch` and returns its promoted value.
    pub fn begin_switch(&mut self, id: ExprId) -> ExprId {
        let mut value = self.expressions().value(id);
        if !matches!(self.core.class_of(value), Class::Integer | Class::Error) {
            value = self.core.invalid(self.core.body.loc_of(value), "switch quantity not an integer");
        }

        let promoted = self.expressions().promote(value);
        let range = self.core.unit.types.integer(self.core.body.type_of(promoted));
        let barrier = self.flow.labels.innermost_barrier();
        self.flow.switches.begin(OpenSwitch::new(range, value, barrier));
        promoted
    }

    /// The label for a `case` or `default`: the one that `run` holds if another came just before.
    fn switch_label(&mut self, what: &str, run: &mut Option<LabelId>, loc: Loc) -> Option<LabelId> {
        let Some(switch) = self.flow.switches.innermost() else {
            self.core.error(loc, format!("{what} label not within a switch statement"));
            return None;
        };
        self.flow.labels.check_switch_entry(switch.barrier(), loc, self.core.pp);

        if run.is_none() {
            let label = self.core.body.new_label(None, loc);
            self.place_label(label, loc);
            *run = Some(label);
        }
        *run
    }

    /// Converted to the type of the switch.
    fn case_value(&mut self, id: ExprId, loc: Loc) -> Option<u128> {
        let mut value = self.expressions().value(id);
        // When it optimizes, GCC takes `const` variables for constants here.
        if self.core.options.optimize
            && let Some(Value::Bits(bits)) = self.core.constants().initial_value(value)
        {
            value = self.core.body.constant(bits, self.core.body.type_of(value), loc);
        }
        let (bits, from) = self
            .expressions()
            .integer_constant(value, |_| "case label does not reduce to an integer constant".into())?;
        let to = self.flow.switches.innermost()?.range()?;
        Some(wide::convert(&self.core.unit.types, bits, from, to))
    }

    pub fn case_label(&mut self, low: ExprId, high: Option<ExprId>, run: &mut Option<LabelId>, loc: Loc) {
        let low = self.case_value(low, loc);
        let high = match high {
            Some(high) => self.case_value(high, loc),
            None => low,
        };
        if let Some(label) = self.switch_label("case", run, loc)
            && let Some((low, high)) = low.zip(high)
            && let Some(switch) = self.flow.switches.innermost()
        {
            switch.add_case(Case { low, high, label, loc }, &self.core.unit.types, &mut self.core.pp.diagnostics);
        }
    }

    pub fn default_label(&mut self, run: &mut Option<LabelId>, loc: Loc) {
        if let Some(label) = self.switch_label("'default'", run, loc)
            && let Some(switch) = self.flow.switches.innermost()
        {
            switch.set_default(label, loc, &mut self.core.pp.diagnostics);
        }
    }

    pub fn finish_switch(&mut self, value: ExprId, body: StmtId, loc: Loc) {
        let open = self.flow.switches.end();
        let written = open.written();
        let switch = open.finish(&self.core.unit.types, &mut self.core.pp.diagnostics);
        self.core.lint().check_switch(&switch, value, written, loc);

        let cases = self.core.body.switches.push(switch);
        self.emit(StmtKind::Switch { value, body, cases }, loc);
    }

    pub fn return_statement(&mut self, operand: Option<ExprId>, loc: Loc) {
        if self.core.function.id().is_some_and(|id| self.core.unit.globals[id].flags.contains(GlobalFlags::NORETURN)) {
            self.core.warn(Warning::Unnamed, loc, "function declared 'noreturn' has a 'return' statement");
        }

        let result = self.core.current_signature().map_or(Type::ERROR, |signature| signature.result);
        let is_void = self.core.unit.types.is_void(result);
        if let Some(operand) = operand {
            self.core.lint().check_sequence_points(operand);
        }
        let value = match operand {
            Some(operand) if is_void => Some(self.returned_from_void(operand, loc)),
            Some(operand) => Some(self.expressions().assigned(operand, result, Purpose::Return)),
            None => None,
        };
        if value.is_none() && !is_void && !result.is_error() {
            let warning = if self.core.since(Standard::C99) { Warning::ReturnMismatch } else { Warning::ReturnType };
            self.core.warn(warning, loc, "'return' with no value, in function returning non-void");
        }
        if value.is_some_and(|value| self.core.lint().is_suspect_result(value)) {
            self.core.body.is_suspect = true;
        }
        self.emit(StmtKind::Return(value), loc);
    }

    fn returned_from_void(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let value = self.expressions().value(operand);
        match self.core.class_of(value) {
            Class::Error => {}
            Class::Void => {
                self.core.pedantic(loc, "ISO C forbids 'return' with expression, in function returning void")
            }
            _ => {
                let message = "'return' with a value, in function returning void";
                self.core.warn(Warning::ReturnMismatch, self.core.body.loc_of(value), message);
            }
        }
        self.expressions().convert(value, Type::VOID)
    }
}
