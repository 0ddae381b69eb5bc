//! Blocks, labels, jumps, `switch` and `return`.
//!
//! Finished statements pile up on one stack, and a block takes its own off the top when it closes.

use weft_base::Loc;
use weft_pp::{Name, Standard, Warning};

use super::convert::Purpose;
use super::evaluate::Value;
use super::scope::{Entity, Space};
use super::state::{Barrier, Checker, OpenSwitch};
use crate::constant::integer;
use crate::tree::{
    Case, ExprFlags, ExprId, ExprKind, Guard, GuardAction, GuardId, Label, List, Stmt, StmtId, StmtKind, Switch,
};
use crate::types::{Class, Type};
use crate::unit::{GlobalFlags, LabelId};

/// The state to go back to when a block ends.
#[derive(Clone, Copy)]
pub struct BlockMark {
    depth: usize,
    statements: usize,
    guard: Option<GuardId>,
    barrier: Option<u32>,
    first_size: usize,
}

impl Checker<'_> {
    pub fn statement(&mut self, kind: StmtKind, loc: Loc) -> StmtId {
        self.body.stmts.push(Stmt { kind, loc })
    }

    /// Appends a statement to the innermost block.
    pub fn emit(&mut self, kind: StmtKind, loc: Loc) {
        let id = self.statement(kind, loc);
        self.function.statements.push(id);
    }

    #[inline]
    pub fn open_block(&mut self) -> BlockMark {
        let (function, depth) = (&mut self.function, self.scopes.depth());
        self.scopes.open();
        let first_size = std::mem::replace(&mut function.first_size, self.pending_sizes.len());
        BlockMark {
            depth,
            statements: function.statements.len(),
            guard: function.guard,
            barrier: function.barrier,
            first_size,
        }
    }

    fn leave_block(&mut self, mark: BlockMark) {
        self.scopes.close_to(mark.depth);
        let function = &mut self.function;
        (function.guard, function.first_size) = (mark.guard, mark.first_size);
        while let Some(barrier) = function.barrier.filter(|_| function.barrier != mark.barrier) {
            let barrier = &mut function.barriers[barrier as usize];
            barrier.jumps.1 = function.jumps.len() as u32;
            function.barrier = barrier.parent;
        }
    }

    fn take_statements(&mut self, mark: BlockMark) -> List<StmtId> {
        self.leave_block(mark);
        self.body.stmt_lists.add(self.function.statements.drain(mark.statements..))
    }

    /// Closes a block into one statement, which is a `Block` only if it has to be.
    pub fn close_block(&mut self, mark: BlockMark, loc: Loc) -> StmtId {
        match self.function.statements[mark.statements..] {
            [only]
                if !matches!(
                    self.body[only].kind,
                    StmtKind::Declare { .. } | StmtKind::Static(_) | StmtKind::Guard(_)
                ) =>
            {
                self.leave_block(mark);
                self.function.statements.pop();
                only
            }
            _ => {
                let list = self.take_statements(mark);
                self.statement(if list.is_empty() { StmtKind::Empty } else { StmtKind::Block(list) }, loc)
            }
        }
    }

    /// Closes `({ ... })`. If it `ends_in_expression`, its last statement gives the value.
    pub fn statement_expression(&mut self, mark: BlockMark, ends_in_expression: bool, loc: Loc) -> ExprId {
        let last = self.function.statements[mark.statements..].last().map(|&last| self.body[last].kind);
        let value =
            if let (true, Some(StmtKind::Expr(value))) = (ends_in_expression, last) { Some(value) } else { None };
        self.function.statements.truncate(self.function.statements.len() - usize::from(value.is_some()));
        let body = self.take_statements(mark);
        match value {
            Some(value) if body.is_empty() => {
                self.expr_mut(value).flags |= ExprFlags::LOOSELY_CONSTANT | ExprFlags::PARENTHESIZED;
                value
            }
            _ => {
                let ty = value.map_or(Type::VOID, |value| self.type_of(value));
                self.node(ExprKind::Statements { body, value }, ty, loc, ExprFlags::EFFECTS | ExprFlags::STATEMENTS)
            }
        }
    }

    /// Forbids jumps into the rest of the current block.
    pub fn raise_barrier(&mut self, name: &'static str) {
        let function = &mut self.function;
        let parent = function.barrier.replace(function.barriers.len() as u32);
        function.barriers.push(Barrier { parent, jumps: (function.jumps.len() as u32, u32::MAX), name });
    }

    pub fn add_guard(&mut self, action: GuardAction, loc: Loc) {
        let parent = self.function.guard;
        let depth = parent.map_or(0, |parent| self.body[parent].depth) + 1;
        let guard = self.body.guards.push(Guard { parent, depth, action });
        self.function.guard = Some(guard);
        self.emit(StmtKind::Guard(guard), loc);
    }

    fn new_label(&mut self, name: Option<Name>, loc: Loc) -> LabelId {
        self.body.labels.push(Label { name, loc, guard: None, address_taken: false })
    }

    /// `__label__`.
    pub fn declare_local_label(&mut self, name: Name, loc: Loc) {
        if self.scopes.find_here(name, Space::Label).is_some() {
            self.error(loc, format!("duplicate label declaration {}", self.quote(name)));
        }
        let label = self.new_label(Some(name), loc);
        self.scopes.bind(name, Entity::Label(label), loc);
    }

    fn named_label(&mut self, name: Name, loc: Loc) -> LabelId {
        if let Some(Entity::Label(label)) = self.scopes.find(name, Space::Label).map(|binding| binding.entity) {
            return label;
        }
        self.function.named_labels.get(&name).copied().unwrap_or_else(|| {
            let label = self.new_label(Some(name), loc);
            self.function.named_labels.insert(name, label);
            label
        })
    }

    fn place_label(&mut self, label: LabelId, loc: Loc) {
        let state = &mut self.function.labels[label];
        (state.defined, state.barrier) = (true, self.function.barrier);
        let placed = &mut self.body.labels[label];
        (placed.guard, placed.loc) = (self.function.guard, loc);
        self.emit(StmtKind::Label(label), loc);
    }

    pub fn define_label(&mut self, name: Name, maybe_unused: bool, loc: Loc) {
        let label = self.named_label(name, loc);
        if self.function.labels[label].defined {
            return self.redeclared(name, self.body[label].loc, loc, "duplicate label");
        }
        self.function.labels[label].used |= maybe_unused;
        self.place_label(label, loc);
    }

    /// The target of a `goto` or an `asm goto`.
    pub fn jump_to(&mut self, name: Name, loc: Loc) -> LabelId {
        let label = self.named_label(name, loc);
        self.function.labels[label].used = true;
        self.function.jumps.push((label, loc));
        label
    }

    pub fn label_address(&mut self, name: Name, loc: Loc) -> ExprId {
        if self.function.id.is_none() {
            return self.invalid(loc, format!("label {} referenced outside of any function", self.quote(name)));
        }
        self.pedantic(loc, "taking the address of a label is non-standard");
        let label = self.named_label(name, loc);
        (self.function.labels[label].used, self.body.labels[label].address_taken) = (true, true);
        self.leaf(ExprKind::LabelAddress(label), Type::VOID_POINTER, loc)
    }

    pub fn computed_goto(&mut self, target: ExprId, loc: Loc) {
        let value = self.value(target);
        if !matches!(self.class_of(value), Class::Pointer | Class::Error) && !self.is_null_constant(value) {
            return self.error(loc, "computed goto must be pointer type");
        }
        let pointer = self.convert(value, Type::VOID_POINTER);
        self.emit(StmtKind::ComputedGoto(pointer), loc);
    }

    fn refuse_entry(&mut self, barrier: u32, what: &str, loc: Loc) {
        let place = self.function.barriers[barrier as usize].name;
        self.error(loc, format!("{what} into {place}"));
    }

    /// At the end of a function: every label is defined, and no jump passes a barrier.
    pub fn check_jumps(&mut self) {
        for label in self.body.labels.keys() {
            let (Label { name, loc, .. }, state) = (self.body[label], self.function.labels[label]);
            if state.used && !state.defined {
                self.error(loc, format!("label {} used but not defined", self.quote(name)));
            } else if !state.used && name.is_some() && self.wants(Warning::UnusedLabel) {
                let how = if state.defined { "defined but not used" } else { "declared but not defined" };
                self.warn(Warning::UnusedLabel, loc, format!("label {} {how}", self.quote(name)));
            }
        }
        for (index, (label, loc)) in std::mem::take(&mut self.function.jumps).into_iter().enumerate() {
            let Some(barrier) = self.function.labels[label].barrier else { continue };
            let (first, end) = self.function.barriers[barrier as usize].jumps;
            if !(first..end).contains(&(index as u32)) {
                self.refuse_entry(barrier, "jump", loc);
            }
        }
    }

    /// Checks what the first clause of a `for` has declared.
    pub fn check_loop_declarations(&mut self, loc: Loc) {
        if !self.since(Standard::C99) {
            return self.error(loc, "'for' loop initial declarations are only allowed in C99 or C11 mode");
        }
        let is_automatic = |entity| matches!(entity, Entity::Local(_) | Entity::Broken);
        let other = self.scopes.innermost().iter().find(|binding| !is_automatic(binding.entity)).copied();
        if let Some(binding) = other.filter(|_| !self.since(Standard::C23)) {
            self.error(
                binding.loc,
                format!("declaration of non-automatic {} in 'for' loop initial declaration", self.quote(binding.name)),
            );
        }
    }

    /// Opens a `switch` and returns its promoted value.
    pub fn begin_switch(&mut self, id: ExprId) -> ExprId {
        let mut value = self.value(id);
        if !matches!(self.class_of(value), Class::Integer | Class::Error) {
            value = self.invalid(self.loc_of(value), "switch quantity not an integer");
        }
        let (written_type, value) = (self.type_of(value), self.promote(value));
        let barrier = self.function.barrier;
        self.function.switches.push(OpenSwitch {
            ty: self.type_of(value),
            written_type,
            cases: Vec::new(),
            default: None,
            barrier,
        });
        value
    }

    /// The label for a `case` or `default`: the one that `run` holds if another came just before.
    fn switch_label(&mut self, what: &str, run: &mut Option<LabelId>, loc: Loc) -> Option<LabelId> {
        let Some(switch) = self.function.switches.last() else {
            self.error(loc, format!("{what} label not within a switch statement"));
            return None;
        };
        if let Some(barrier) = self.function.barrier.filter(|&barrier| Some(barrier) != switch.barrier) {
            self.refuse_entry(barrier, "switch jumps", loc);
        }
        Some(*run.get_or_insert_with(|| {
            let label = self.new_label(None, loc);
            self.place_label(label, loc);
            label
        }))
    }

    pub fn case_label(&mut self, low: ExprId, high: Option<ExprId>, run: &mut Option<LabelId>, loc: Loc) {
        let mut bound = |id| {
            let mut value = self.value(id);
            // When it optimizes, GCC takes `const` variables for constants here.
            if self.options.optimize
                && let Some(Value::Bits(bits)) = self.evaluate(value)
            {
                value = self.constant(bits, self.type_of(value), loc);
            }
            self.integer_constant(value, |_| "case label does not reduce to an integer constant".to_owned())
        };
        let low = bound(low);
        let high = high.map_or(low, bound);
        let (Some(label), Some((low, _)), Some((high, _))) = (self.switch_label("case", run, loc), low, high) else {
            return;
        };
        let switch = self.function.switches.last_mut().expect("the label has a switch");
        let Some(int) = self.unit.types.integer(switch.ty) else { return };
        let (low, high) = (int.wrap(low), int.wrap(high));
        if integer::compare(int, low, high).is_gt() {
            return self.warn(Warning::Unnamed, loc, "empty range specified");
        }
        switch.cases.push(Case { low, high, label, loc });
    }

    pub fn default_label(&mut self, run: &mut Option<LabelId>, loc: Loc) {
        let Some(label) = self.switch_label("'default'", run, loc) else { return };
        let switch = self.function.switches.last_mut().expect("the label has a switch");
        if let Some((_, first)) = switch.default.replace((label, loc)) {
            self.error(loc, "multiple default labels in one switch");
            self.note(first, "this is the first default label");
        }
    }

    pub fn finish_switch(&mut self, value: ExprId, body: StmtId, loc: Loc) {
        let mut open = self.function.switches.pop().expect("a switch is open");
        if let Some(int) = self.unit.types.integer(open.ty) {
            open.cases.sort_by(|a, b| integer::compare(int, a.low, b.low));
            for pair in open.cases.windows(2).filter(|pair| integer::compare(int, pair[0].high, pair[1].low).is_ge()) {
                let overlapping = if pair.iter().all(|case| case.low == case.high) { "" } else { "(or overlapping) " };
                self.error(pair[1].loc, format!("duplicate {overlapping}case value"));
                self.note(pair[0].loc, "previously used here");
            }
        }
        if self.wants(Warning::Switch) && self.bits_of(value).is_none() {
            self.check_enumerators_handled(&open, loc);
        }
        let cases =
            self.body.switches.push(Switch { cases: open.cases, default: open.default.map(|(label, _)| label) });
        self.emit(StmtKind::Switch { value, body, cases }, loc);
    }

    pub fn return_statement(&mut self, operand: Option<ExprId>, loc: Loc) {
        let result = self.current_signature().map_or(Type::ERROR, |signature| signature.result);
        if self.unit.globals[self.body.function].flags.contains(GlobalFlags::NORETURN) {
            self.warn(Warning::Unnamed, loc, "function declared 'noreturn' has a 'return' statement");
        }
        let value = match (operand, self.unit.types.is_void(result)) {
            (Some(operand), false) => Some(self.assigned(operand, result, Purpose::Return)),
            (Some(operand), true) => {
                let value = self.value(operand);
                match self.class_of(value) {
                    Class::Error => {}
                    Class::Void => {
                        self.pedantic(loc, "ISO C forbids 'return' with expression, in function returning void")
                    }
                    _ => self.warn(
                        Warning::ReturnMismatch,
                        self.loc_of(value),
                        "'return' with a value, in function returning void",
                    ),
                }
                Some(self.convert(value, Type::VOID))
            }
            (None, false) if self.since(Standard::C99) && !result.is_error() => {
                self.warn(Warning::ReturnMismatch, loc, "'return' with no value, in function returning non-void");
                None
            }
            (None, _) => None,
        };
        self.emit(StmtKind::Return(value), loc);
    }
}
