//! The pointer variables in memory that are set in one place only, as in `int *end = array + 4`.
//!
//! They let unoptimized code tell which object an access is meant for. Cost: one walk.

use cranelift_entity::SecondaryMap;
use weft_ir::{Function, Op, Slot, Type, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Contents {
    #[default]
    Unset,
    Only(Value),
    /// There is a second store, or the slot's address is put to some other use.
    Unknown,
}

#[derive(Default)]
pub struct FixedVariables {
    slots: SecondaryMap<Slot, Contents>,
}

impl FixedVariables {
    pub fn of(func: &Function) -> FixedVariables {
        let mut variables = FixedVariables::default();
        for user in func.all_instructions() {
            for (position, operand) in func.operands(user).enumerate() {
                if let Some((slot, _)) = func.as_slot_address(operand) {
                    variables.note_use(func, slot, user, position);
                }
            }
        }

        // An edge may carry the address away too.
        for block in func.blocks() {
            for &edge in func.incoming(block) {
                for &parameter in func.parameters(block) {
                    if let Some((slot, _)) = func.as_slot_address(func.argument_for(edge, parameter)) {
                        variables.slots[slot] = Contents::Unknown;
                    }
                }
            }
        }
        variables
    }

    fn note_use(&mut self, func: &Function, slot: Slot, user: Value, position: usize) {
        let contents = &mut self.slots[slot];
        match func.op(user) {
            Op::Load | Op::BeginLifetime | Op::EndLifetime => {}
            Op::Store if position == 0 && *contents == Contents::Unset && slot_started_by(func, user).is_some() => {
                *contents = Contents::Only(func.operand(user, 1));
            }
            _ => *contents = Contents::Unknown,
        }
    }

    /// The pointer that has been stored, if the value is a load of such a variable.
    pub fn value_read_by(&self, func: &Function, load: Value) -> Option<Value> {
        if func.op(load) != Op::Load {
            return None;
        }
        match self.slots[slot_started_by(func, load)?] {
            Contents::Only(value) if func.ty(value) == Type::PTR => Some(value),
            _ => None,
        }
    }
}

/// The slot at whose first byte a load or a store begins.
fn slot_started_by(func: &Function, access: Value) -> Option<Slot> {
    let (slot, offset) = func.as_slot_address(func.operand(access, 0))?;
    if offset == 0 && func.offset(access) == 0 { Some(slot) } else { None }
}
