//! For AddressSanitizer: where each variable in memory comes into scope, and where a jump takes it out.
//!
//! ```text
//! while (more()) {                 begin_lifetime $item, @"item:2"
//!     int item;                    call @get($item)
//!     if (get(&item))              br ..., leaving, ...
//!         break;               leaving:
//! }                                end_lifetime $item
//! ```
//!
//! A variable begins with its block, and again at each label to which a jump could come from outside the block. The
//! optimizer drops the beginnings that prove needless. A missing end only hides a fault, so a computed `goto` and
//! unwinding have none. [`super::lifetimes`] ends the variables where control runs off the end of their block.

use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::{Block, CodeFlags, Op, Value};

use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::value::Shape;
use crate::tree::{LocalFlags, StmtId, StmtKind};
use crate::types::LocalId;

/// The most variables that one jump ends.
const MOST_ENDED: usize = 64;

/// A position in [`ScopeMarks::scopes`]. Each scope comes after its parent, and the first is the function's own.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScopeId(usize);

#[derive(Clone, Copy)]
struct Variable {
    slot: Value,
    name: Value,
}

#[derive(Default)]
struct Scope {
    parent: ScopeId,
    variables: Vec<Variable>,
}

/// A block that ends some variables on the way to a jump's target.
struct Passage {
    block: Block,
    from: ScopeId,
    target: Block,
    location: Loc,
}

/// Does nothing in a function that is not checked.
#[derive(Default)]
pub struct ScopeMarks {
    scopes: Vec<Scope>,
    current: ScopeId,
    /// The scope in which the innermost `switch` stands.
    around_switch: ScopeId,
    /// The scope of each block that a jump statement may lead to.
    targets: FxHashMap<Block, ScopeId>,
    /// Those to labels that are still to come.
    open_passages: Vec<Passage>,
}

impl ScopeMarks {
    pub fn new(code: &Code<'_>) -> ScopeMarks {
        let scopes = if code.checks_addresses() { vec![Scope::default()] } else { Vec::new() };
        ScopeMarks { scopes, ..ScopeMarks::default() }
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        !self.scopes.is_empty()
    }

    /// Begins a variable of the current scope.
    pub fn begin(&mut self, emit: &mut Emitter<'_>, local: LocalId) {
        let variable = &emit.source.body[local];
        let name = variable.name.map(|name| emit.source.names.get(name));
        let name = emit.module.variable_name(name, variable.loc);

        let variable = Variable { slot: emit.local_slot(local), name: emit.code.address(name, 0) };
        emit.code.statement(Op::BeginLifetime, &[variable.slot, variable.name]);
        self.scopes[self.current.0].variables.push(variable);
    }

    /// Gives redzones to the temporary that holds a value such as a call's result. It lasts as long as its function.
    pub fn begin_temporary(&self, emit: &mut Emitter<'_>, slot: Value, location: Loc) {
        if self.is_active() {
            let name = emit.module.variable_name(None, location);
            let name = emit.code.address(name, 0);
            emit.code.statement(Op::BeginLifetime, &[slot, name]);
        }
    }

    /// Begins the variables that these statements of the current scope declare.
    pub fn begin_declared(&mut self, emit: &mut Emitter<'_>, statements: &[StmtId]) {
        if !self.is_active() {
            return;
        }
        let source = emit.source;
        for &statement in statements {
            let StmtKind::Declare { local, .. } = source.body[statement].kind else { continue };
            let variable = &source.body[local];
            let is_in_memory =
                variable.flags.contains(LocalFlags::ADDRESS_TAKEN) || source.shape(variable.ty) == Shape::Memory;
            if is_in_memory && !source.has_varying_size(variable.ty) {
                self.begin(emit, local);
            }
        }
    }

    #[inline]
    pub fn open_scope(&mut self, emit: &mut Emitter<'_>, statements: &[StmtId]) {
        if self.is_active() {
            self.scopes.push(Scope { parent: self.current, variables: Vec::new() });
            self.current = ScopeId(self.scopes.len() - 1);
            self.begin_declared(emit, statements);
        }
    }

    #[inline]
    pub fn close_scope(&mut self) {
        if self.is_active() {
            self.current = self.scopes[self.current.0].parent;
        }
    }

    /// Gives what [`Self::leave_switch`] takes.
    pub fn enter_switch(&mut self) -> ScopeId {
        std::mem::replace(&mut self.around_switch, self.current)
    }

    pub fn leave_switch(&mut self, outer: ScopeId) {
        self.around_switch = outer;
    }

    /// Says that a block lies in the current scope, unless that is known of it.
    #[inline]
    pub fn note_target(&mut self, block: Block) {
        if self.is_active() {
            self.targets.entry(block).or_insert(self.current);
        }
    }

    /// To be called just after a label. `named` is its block, unless it is a case.
    pub fn arrive_at_label(&mut self, code: &mut Code<'_>, named: Option<Block>) {
        let mut origin = self.around_switch;
        if let Some(block) = named {
            self.note_target(block);
            origin = ScopeId::default();
        }
        for variable in self.variables_left(self.current, origin) {
            code.statement(Op::BeginLifetime, &[variable.slot, variable.name]);
        }
    }

    /// The variables of the scopes that contain `from` and not `to`.
    fn variables_left(&self, mut from: ScopeId, mut to: ScopeId) -> Vec<Variable> {
        let mut variables = Vec::new();
        while from != to {
            if from > to {
                variables.extend(&self.scopes[from.0].variables);
                from = self.scopes[from.0].parent;
            } else {
                to = self.scopes[to.0].parent;
            }
        }
        variables
    }

    /// Whether a jump from here to this block may end a variable.
    #[inline]
    pub fn may_end_any(&self, target: Block) -> bool {
        self.is_active() && {
            let scope = self.targets.get(&target).copied().unwrap_or_default();
            !self.variables_left(self.current, scope).is_empty()
        }
    }

    /// The block to jump to in place of `target`.
    pub fn passage_to(&mut self, code: &mut Code<'_>, target: Block) -> Block {
        if !self.may_end_any(target) || code.code_options.has(CodeFlags::NO_SLOT_REUSE) {
            return target;
        }
        let block = code.add_block();
        let passage = Passage { block, from: self.current, target, location: code.location };
        if self.targets.contains_key(&target) {
            self.fill(code, &passage);
        } else {
            self.open_passages.push(passage);
        }
        block
    }

    /// Once all labels have been seen.
    pub fn finish(&mut self, code: &mut Code<'_>) {
        for passage in std::mem::take(&mut self.open_passages) {
            self.fill(code, &passage);
        }
    }

    fn fill(&self, code: &mut Code<'_>, passage: &Passage) {
        let interrupted = code.position;
        let location = std::mem::replace(&mut code.location, passage.location);
        code.leave();
        code.open(passage.block);

        let to = self.targets.get(&passage.target).copied().unwrap_or(passage.from);
        for variable in self.variables_left(passage.from, to).iter().take(MOST_ENDED) {
            code.statement(Op::EndLifetime, &[variable.slot]);
        }
        code.jump(passage.target, &[]);

        code.position = interrupted;
        code.location = location;
    }
}
