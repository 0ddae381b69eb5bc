//! Copies a whole function under a new name, with constants in place of some of its parameters.

use cranelift_entity::EntityRef;
use weft_ir::source::Held;
use weft_ir::{Block, Function, Symbol, Value};

/// The copy takes each of `parameters` to be the constant that `call`, in `caller`, passes for it. They keep their
/// places, unused. The original must have no labels, since those are symbols of its own.
pub fn copy_function(
    original: &Function,
    symbol: Symbol,
    caller: &Function,
    call: Value,
    parameters: &[usize],
) -> Function {
    let mut copy = original.clone();
    copy.symbol = symbol;

    let mut constants = vec![None; copy.value_count()];
    for &number in parameters {
        let parameter = copy.parameters(copy.entry())[number];
        constants[parameter.index()] = Some(copy.import_constant(caller, caller.operand(call, number + 1)));
    }
    let constant_for = |value: Value| constants.get(value.index()).copied().flatten();

    for block in original.blocks() {
        substitute(original, &mut copy, block, constant_for);
    }
    copy.edit_bindings(|func, binding| {
        let Held::Value(value, offset) = binding.held else { return true };
        let Some(constant) = constant_for(value) else { return true };
        let Some(held) = func.settled(Held::Value(constant, offset)) else { return false };
        binding.held = held;
        true
    });
    copy
}

/// The values, blocks and edges of the copy have the numbers of the original's.
fn substitute(original: &Function, copy: &mut Function, block: Block, constant_for: impl Fn(Value) -> Option<Value>) {
    for instruction in original.instructions(block) {
        for (index, operand) in original.operands(instruction).enumerate() {
            if let Some(constant) = constant_for(operand) {
                copy.set_operand(instruction, index, constant);
            }
        }
    }

    for &edge in original.outgoing(block) {
        for (index, argument) in original.arguments(edge).enumerate() {
            if let Some(constant) = constant_for(argument) {
                copy.set_argument(edge, index, constant);
            }
        }
    }
}
