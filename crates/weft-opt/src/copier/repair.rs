//! SSA reconstruction: makes each use of a copied value read the version that reaches it.
//!
//! A value and its copies are the writes of one variable, and its uses in other blocks the reads. [`crate::ssa`] places
//! the parameters. A value that would need an argument on too many edges goes through the stack, which keeps the cost
//! linear.

use super::reach::Reach;
use super::rebind::{Sighting, rebind};
use crate::cost::tapered;
use crate::limits::copying::{ARGUMENTS_PER_INSTRUCTION, REPAIR_FULL_RATE_SIZE, REPAIR_STEPS_PER_INSTRUCTION};
use crate::ssa::{Placement, Variable, Variables};
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use weft_ir::{Access, Block, Builder, Dominators, Edge, Function, SlotData, Symbols, Type, Value};

/// A place that holds a value.
#[derive(Clone, Copy)]
enum Place {
    Operand { user: Value, index: u32 },
    Argument { edge: Edge, index: u32 },
}

impl Place {
    fn get(self, func: &Function) -> Value {
        match self {
            Place::Operand { user, index } => func.operand(user, index as usize),
            Place::Argument { edge, index } => func.argument(edge, index as usize),
        }
    }

    fn set(self, func: &mut Function, value: Value) {
        match self {
            Place::Operand { user, index } => func.set_operand(user, index as usize, value),
            Place::Argument { edge, index } => func.set_argument(edge, index as usize, value),
        }
    }

    /// The instruction that needs the value.
    fn user(self, func: &Function) -> Value {
        match self {
            Place::Operand { user, .. } => user,
            Place::Argument { edge, .. } => func.end_of(func.source(edge)),
        }
    }
}

/// A use of a copied value outside the block that defines it.
#[derive(Clone, Copy)]
struct DistantUse {
    original: Value,
    block: Block,
    place: Place,
}

/// A slot that holds the latest version of a value.
#[derive(Clone, Copy)]
struct Home {
    address: Value,
    ty: Type,
}

/// `definitions` has each copied value and each of its copies. Returns the growth, in instructions.
pub fn repair_ssa(
    func: &mut Function,
    symbols: &Symbols,
    dominators: &Dominators,
    definitions: &[Sighting],
    reach: &Reach,
) -> u32 {
    let mut is_copied = vec![false; func.value_count()];
    for definition in definitions {
        is_copied[definition.original.index()] = true;
    }
    let Survey { uses, instruction_count } = survey(func, &is_copied, reach);

    let mut variables = Variables::default();
    let mut variable_of: Vec<PackedOption<Variable>> = vec![None.into(); func.value_count()];
    for &DistantUse { original, block, place } in &uses {
        let variable = variable_of[original.index()].expand().unwrap_or_else(|| variables.add(func.ty(original)));
        variable_of[original.index()] = variable.into();
        variables.read(variable, block, place);
    }

    let surviving: Vec<Sighting> = definitions.iter().copied().filter(|it| !func.is_removed(it.block)).collect();
    for definition in &surviving {
        if let Some(variable) = variable_of[definition.original.index()].expand() {
            variables.write(variable, definition.block, definition.value);
        }
    }

    // Parameters earn no steps, or each repair would raise the budget of the next.
    let size = tapered(instruction_count, REPAIR_FULL_RATE_SIZE) as usize;
    let placement = Placement::new(func, dominators, variables, REPAIR_STEPS_PER_INSTRUCTION * size);

    let is_refused = |value: Value| variable_of[value.index()].expand().is_some_and(|it| placement.is_refused(it));
    let stores: Vec<Sighting> = surviving.iter().copied().filter(|it| is_refused(it.original)).collect();
    let loads: Vec<DistantUse> = uses.iter().copied().filter(|it| is_refused(it.original)).collect();
    let growth = placement.new_arguments() / ARGUMENTS_PER_INSTRUCTION + stores.len() + loads.len();

    placement.apply(func, |func, place, value| place.set(func, value));
    pass_through_memory(func, symbols, &stores, &loads);

    if func.is_for_debugger() {
        let seen_at = |it: &DistantUse| Sighting { original: it.original, block: it.block, value: it.place.get(func) };
        let mut sightings: Vec<Sighting> = uses.iter().map(seen_at).chain(surviving).collect();
        rebind(func, dominators, |value| is_copied.get(value.index()) == Some(&true), &mut sightings);
    }
    growth as u32
}

/// What one walk of the function finds.
struct Survey {
    uses: Vec<DistantUse>,
    instruction_count: u64,
}

fn survey(func: &Function, is_copied: &[bool], reach: &Reach) -> Survey {
    let mut uses = Vec::with_capacity(func.block_count());
    let mut instruction_count = 0;
    for block in func.blocks() {
        if reach.excludes(block) {
            instruction_count += func.instructions(block).count() as u64;
            continue;
        }

        let is_distant = |value: Value| is_copied[value.index()] && func.block_of(value) != Some(block);
        for user in func.instructions(block) {
            instruction_count += 1;
            for (original, index) in func.operands(user).zip(0..) {
                if is_distant(original) {
                    uses.push(DistantUse { original, block, place: Place::Operand { user, index } });
                }
            }
        }
        for &edge in func.outgoing(block) {
            for (original, index) in func.arguments(edge).zip(0..) {
                if is_distant(original) {
                    uses.push(DistantUse { original, block, place: Place::Argument { edge, index } });
                }
            }
        }
    }
    Survey { uses, instruction_count }
}

/// Stores each definition to a slot, and loads each use from it.
fn pass_through_memory(func: &mut Function, symbols: &Symbols, definitions: &[Sighting], uses: &[DistantUse]) {
    let mut homes = Vec::new();
    let mut home_by_original = FxHashMap::default();
    for &DistantUse { original, place, .. } in uses {
        let home = *home_by_original.entry(original).or_insert_with(|| {
            let home = make_home(func, func.ty(original));
            homes.push(home);
            home
        });
        let loaded = Builder::before(func, place.user(func)).load(home.ty, home.address, 0, Access::PLAIN);
        place.set(func, loaded);
    }

    for &Sighting { original, value, block } in definitions {
        // After a fault the rest of a `try` does not run, so what can be stored before one is.
        let mut next = func.end_of(block);
        if func.ends_in_try(block) && !func.is_enclosed(value) {
            next = func.operand(next, 0);
        }
        Builder::before(func, next).store(home_by_original[&original].address, 0, value, Access::PLAIN);
    }

    if !homes.is_empty() {
        restore_on_second_return(func, symbols, &homes);
    }
}

fn make_home(func: &mut Function, ty: Type) -> Home {
    let size = ty.bytes().next_power_of_two();
    let slot = func.slots.push(SlotData::new(size.into(), size));
    Home { address: func.slot_address(slot, 0), ty }
}

/// After a second return a value is what it was at the call, but a loop may have written its home since. So each home
/// is read before such a call and written after it.
fn restore_on_second_return(func: &mut Function, symbols: &Symbols, homes: &[Home]) {
    let calls: Vec<Value> = func.all_instructions().filter(|&value| symbols.returns_twice(func, value)).collect();
    let access = Access { volatile: true, ..Access::PLAIN };
    for call in calls {
        let next = func.after_results(call);
        for home in homes {
            let saved = Builder::before(func, call).load(home.ty, home.address, 0, access);
            Builder::before(func, next).store(home.address, 0, saved, access);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use weft_ir::Op;

    /// The operations of the entry block, once its parameter has gone through memory.
    fn through_memory(attributes: &str) -> Vec<Op> {
        let body = "func @f(%x: i32) -> i32 {\nentry:\n    call @g()\n    jump done\ndone:\n    ret %x\n}\n";
        let text = format!("wir 2\ndeclare @g {attributes}\n{body}");
        let mut module = weft_ir::read_module(text.as_bytes()).expect("the text is good");
        let func = &mut module.functions[0];
        let block = func.entry();
        let value = func.parameters(block)[0];
        let user = func.end_of(func.target(func.outgoing(block)[0]));
        let definition = Sighting { original: value, value, block };
        let distant = DistantUse { original: value, block, place: Place::Operand { user, index: 0 } };
        pass_through_memory(func, &module.symbols, &[definition], &[distant]);
        func.instructions(block).map(|value| func.op(value)).collect()
    }

    #[test]
    fn homes_are_restored_only_after_a_call_that_returns_twice() {
        assert_eq!(through_memory(""), [Op::Call, Op::Store, Op::Jump]);
        assert_eq!(through_memory("returns_twice"), [Op::Load, Op::Call, Op::Store, Op::Store, Op::Jump]);
    }
}
