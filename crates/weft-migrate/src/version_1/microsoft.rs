//! Version 1 had one calling convention. It padded the arguments of `ms_abi` so that System V put them where Microsoft's
//! convention looks.
//!
//! | Position | 0, 1 | 2 | 3 | 4 | 5 | 6 to 9 | 10 to 13 | From 14 |
//! |---|---|---|---|---|---|---|---|---|
//! | Argument | none | 1 | 0 | 2 | 3 | 0 to 3, as floats | none | From 4 |
//!
//! A padded call is still right as it stands. It loses its padding only where that lets its callee be inlined.

use std::collections::HashMap;

use weft_ir::{Attributes, Function, Op, Signature, Symbol, Symbols, Users, Value};
use weft_target::x86_64::MICROSOFT_ABI;

const AS_INTEGERS: [usize; 4] = [3, 2, 4, 5];
const AS_FLOATS: [usize; 4] = [6, 7, 8, 9];
const FIRST_ON_STACK: usize = 14;

/// How a definition's parameters were padded.
pub struct Padding {
    /// For each parameter that is left, where it stood.
    positions: Vec<usize>,
    padded_count: usize,
}

pub fn is_padded(func: &Function) -> bool {
    let parameters = func.parameters(func.entry());
    if parameters.len() < FIRST_ON_STACK || func.signature.variadic || !func.signature.by_value.is_empty() {
        return false;
    }
    let is_in_its_bank = |position: usize| func.ty(parameters[position]).is_float() == AS_FLOATS.contains(&position);
    let uses = Users::counts(func);
    let kept = kept_positions(func);
    let is_lost = |position: usize| !kept.contains(&position) && uses[parameters[position].as_u32() as usize] != 0;
    (0..FIRST_ON_STACK).all(|position| is_in_its_bank(position) && !is_lost(position))
}

fn kept_positions(func: &Function) -> Vec<usize> {
    let parameters = func.parameters(func.entry());
    let uses = Users::counts(func);
    let is_used = |position: usize| uses[parameters[position].as_u32() as usize] != 0;
    let in_registers = AS_INTEGERS.into_iter().zip(AS_FLOATS);
    let in_registers = in_registers.map(|(integer, float)| if is_used(float) { float } else { integer });
    in_registers.chain(FIRST_ON_STACK..parameters.len()).collect()
}

pub fn unpad_definition(func: &mut Function) -> Padding {
    let entry = func.entry();
    let padded = func.parameters(entry).to_vec();
    let positions = kept_positions(func);
    let first_new = func.value_count();
    for &position in &positions {
        let parameter = func.add_parameter(entry, func.ty(padded[position]));
        func.replace(padded[position], parameter);
    }
    func.retain_parameters(entry, |parameter| parameter.as_u32() as usize >= first_new);
    func.restrict_parameters = 0;
    func.signature.convention = MICROSOFT_ABI;
    Padding { positions, padded_count: padded.len() }
}

/// Whether calls may be unpadded as the body was. An unused float looks like an unused integer, and a definition that
/// replaces this one may use it.
pub fn speaks_for_calls(symbols: &Symbols, function: Symbol) -> bool {
    symbols.body_may_replace_call(function) || symbols[function].has(Attributes::ALWAYS_INLINE)
}

pub fn unpad_calls(func: &mut Function, paddings: &HashMap<Symbol, Padding>) {
    let calls: Vec<Value> = func.all_instructions().filter(|&value| func.op(value) == Op::Call).collect();
    for call in calls {
        let padding = func.callee(call).and_then(|callee| paddings.get(&callee));
        let Some(padding) = padding.filter(|padding| func.operands(call).len() == 1 + padding.padded_count) else {
            continue;
        };
        let mut operands = vec![func.operand(call, 0)];
        operands.extend(padding.positions.iter().map(|position| func.operand(call, 1 + position)));
        let signature = Signature { convention: MICROSOFT_ABI, ..func.call_signature(call).clone() };
        let instruction = func.describe_call(&signature);
        func.rewrite(call, instruction, &operands);
    }
}
