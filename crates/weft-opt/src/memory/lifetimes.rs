//! Where a variable in memory may be out of its scope.
//!
//! ```text
//! begin_lifetime $x, @name
//! store $x, 1                   in scope
//! end_lifetime $x
//! %late = load.i32 $x           out of scope
//! ```
//!
//! Only a slot that some `begin_lifetime` names has a scope. It counts as in scope until an `end_lifetime` is passed.
//! This is a forward data-flow problem with one bit for each such slot, and those that find no bit are always in doubt.

use cranelift_entity::EntityRef;
use weft_ir::{Block, Function, Op, Slot, Symbol, Value};

#[derive(Clone, Copy, Default)]
struct Variable {
    name: Option<Symbol>,
    can_end: bool,
    /// Zero if none was left.
    bit: u128,
}

pub struct Lifetimes {
    /// By slot.
    variables: Vec<Variable>,
    /// By block. Empty if no variable's scope ends.
    at_entry: Vec<Ended>,
}

/// The variables whose scopes have ended on some way to a point.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Ended {
    bits: u128,
}

/// What a block does to that set.
#[derive(Clone, Copy, Default)]
struct Transfer {
    begun: u128,
    ended: u128,
}

/// The slot of a `begin_lifetime` or an `end_lifetime`.
#[inline]
pub fn marked_slot(func: &Function, value: Value) -> Option<Slot> {
    if !matches!(func.op(value), Op::BeginLifetime | Op::EndLifetime) {
        return None;
    }
    let (slot, _) = func.as_slot_address(func.operand(value, 0))?;
    Some(slot)
}

/// By slot: the string that names its variable.
pub fn slot_names(func: &Function) -> Vec<Option<Symbol>> {
    find_variables(func).iter().map(|variable| variable.name).collect()
}

fn find_variables(func: &Function) -> Vec<Variable> {
    let mut variables = vec![Variable::default(); func.slots.len()];
    if variables.is_empty() {
        return variables;
    }
    for value in func.all_instructions() {
        let Some(slot) = marked_slot(func, value) else { continue };
        let variable = &mut variables[slot.index()];
        if func.op(value) == Op::BeginLifetime {
            variable.name = func.as_address(func.operand(value, 1)).map(|(name, _)| name);
        } else {
            variable.can_end = true;
        }
    }
    variables
}

impl Lifetimes {
    pub fn new(func: &Function) -> Lifetimes {
        let mut variables = find_variables(func);
        let mut count = 0;
        for variable in &mut variables {
            variable.can_end &= variable.name.is_some();
            if variable.can_end {
                variable.bit = 1_u128.unbounded_shl(count);
                count += 1;
            }
        }

        let mut lifetimes = Lifetimes { variables, at_entry: Vec::new() };
        if count > 0 {
            lifetimes.propagate(func);
        }
        lifetimes
    }

    /// A block is revisited only when it gains a bit.
    fn propagate(&mut self, func: &Function) {
        let mut transfers = vec![Transfer::default(); func.block_count()];
        for block in func.blocks() {
            transfers[block.index()] = self.transfer_of(func, block);
        }

        self.at_entry = vec![Ended::default(); func.block_count()];
        let mut pending: Vec<Block> = func.blocks().filter(|block| transfers[block.index()].ended != 0).collect();
        while let Some(block) = pending.pop() {
            let Transfer { begun, ended } = transfers[block.index()];
            let at_exit = self.at_entry[block.index()].bits & !begun | ended;
            for &edge in func.outgoing(block) {
                let known = &mut self.at_entry[func.target(edge).index()].bits;
                if at_exit & !*known != 0 {
                    *known |= at_exit;
                    pending.push(func.target(edge));
                }
            }
        }
    }

    fn transfer_of(&self, func: &Function, block: Block) -> Transfer {
        let mut from_none = Ended::default();
        let mut from_all = Ended { bits: u128::MAX };
        for value in func.instructions(block) {
            self.step(func, value, &mut from_none);
            self.step(func, value, &mut from_all);
        }
        Transfer { begun: !from_all.bits, ended: from_none.bits }
    }

    pub fn name(&self, slot: Slot) -> Option<Symbol> {
        self.variables.get(slot.index())?.name
    }

    /// Whether any variable is ever out of scope.
    pub fn has_ends(&self) -> bool {
        !self.at_entry.is_empty()
    }

    pub fn at_entry(&self, block: Block) -> Ended {
        self.at_entry.get(block.index()).copied().unwrap_or_default()
    }

    /// Moves past one instruction.
    #[inline]
    pub fn step(&self, func: &Function, value: Value, ended: &mut Ended) {
        let Some(slot) = marked_slot(func, value) else { return };
        let bit = self.variables[slot.index()].bit;
        if func.op(value) == Op::EndLifetime {
            ended.bits |= bit;
        } else {
            ended.bits &= !bit;
        }
    }

    pub fn can_end(&self, slot: Slot) -> bool {
        self.variables[slot.index()].can_end
    }

    pub fn may_have_ended(&self, slot: Slot, ended: Ended) -> bool {
        let variable = self.variables[slot.index()];
        variable.can_end && (variable.bit == 0 || ended.bits & variable.bit != 0)
    }
}
