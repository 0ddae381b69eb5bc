//! Which functions get a canary. [`crate::select`] then places it in each function that still has a protector.

use weft_ir::{Access, Builder, ByValue, Function, Op, SlotData, SlotKind, StackProtector, Type, Value};

/// A smaller slot of an unknown kind is not taken for a buffer.
const SMALLEST_BUFFER: u64 = 8;

/// Takes the protector from a function that has nothing for it to protect.
pub(crate) fn settle(func: &mut Function) {
    let Some(protector) = func.code_options.stack_protector else { return };
    if protector != StackProtector::All && !func.all_instructions().any(|value| is_exposed(func, value, protector)) {
        func.code_options.stack_protector = None;
    } else if !func.signature.by_value.is_empty() {
        copy_by_value_parameters(func);
    }
}

/// They lie above the canary, where an overflow would change them long before it is noticed.
fn copy_by_value_parameters(func: &mut Function) {
    let body: Vec<Value> = func.all_instructions().collect();
    let first = func.instructions(func.entry()).next().expect("a terminator");
    let mut copies = vec![None; func.value_count()];
    for ByValue { argument, size, align } in func.signature.by_value.clone() {
        let parameter = func.parameters(func.entry())[argument as usize];
        let mut builder = Builder::before(func, first);
        let slot = builder.slots.push(SlotData::new(size.into(), align));
        let copy = builder.slot_address(slot, 0);
        let length = builder.int(Type::I64, size.into());
        builder.block_operation(Op::MemCopy, copy, parameter, length, Access::PLAIN);
        copies[parameter.as_u32() as usize] = Some(copy);
    }
    let copy_of = |value: Value| copies[value.as_u32() as usize];
    for user in body {
        let count = func.operands(user).len();
        for index in 0..count {
            if let Some(copy) = copy_of(func.operand(user, index)) {
                func.set_operand(user, index, copy);
            }
        }
        let Some(block) = func.block_of(user).filter(|_| func.op(user).is_terminator()) else { continue };
        for edge in func.outgoing(block).to_vec() {
            let arguments: Vec<Value> = func.arguments(edge).collect();
            for (index, argument) in arguments.into_iter().enumerate() {
                if let Some(copy) = copy_of(argument) {
                    func.set_argument(edge, index, copy);
                }
            }
        }
    }
}

/// Whether the instruction shows an object on the stack that this protector is for.
fn is_exposed(func: &Function, value: Value, protector: StackProtector) -> bool {
    let op = func.op(value);
    // The leading operands through which the instruction reaches a known number of bytes.
    let bounded = match op {
        Op::Alloca => return true,
        Op::EndLifetime => return false,
        Op::Load | Op::Store => 1,
        Op::MemCopy | Op::MemMove | Op::MemSet if func.is_constant(func.operand(value, 2)) => 2,
        _ => 0,
    };
    let edges = func.block_of(value).filter(|_| op.is_terminator()).map_or(&[][..], |block| func.outgoing(block));
    let arguments = edges.iter().flat_map(|&edge| func.arguments(edge));
    func.operands(value).chain(arguments).enumerate().any(|(index, operand)| {
        let slot = func.as_slot_address(operand);
        slot.is_some_and(|(slot, _)| is_covered(func.slots[slot], index >= bounded, protector))
    })
}

fn is_covered(slot: SlotData, escapes: bool, protector: StackProtector) -> bool {
    let is_strong = protector == StackProtector::Strong;
    match slot.kind {
        SlotKind::Buffer | SlotKind::HoldsBuffer => true,
        SlotKind::ShortBuffer | SlotKind::HoldsArray => is_strong,
        SlotKind::Unknown => escapes && (is_strong || slot.size >= SMALLEST_BUFFER),
        SlotKind::Plain => escapes && is_strong,
    }
}
