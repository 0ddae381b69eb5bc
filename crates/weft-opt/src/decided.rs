//! Drops the code that constants rule out, and changes nothing else.
//!
//! A function that asks for `O0` in an optimized unit still meets the headers' inline wrappers. These call functions
//! that exist nowhere, or that draw an error, on branches which the settled hints decide. Memory is never looked at,
//! so every load and store that can run stays. One walk, in reverse postorder.

use crate::context::{Changed, Context};
use cranelift_entity::SecondaryMap;
use weft_ir::{Block, Function, Op, Terminator, Type, Value, evaluate, reverse_postorder};

pub fn follow_decided_branches(func: &mut Function, _: &mut Context<'_>) -> Changed {
    let mut is_dead: SecondaryMap<Block, bool> = SecondaryMap::new();
    let mut changed = false;
    for block in reverse_postorder(func) {
        let live: Vec<_> = func.incoming(block).iter().copied().filter(|&edge| !is_dead[func.source(edge)]).collect();
        if live.is_empty() && block != func.entry() && !func.is_landing(block) {
            is_dead[block] = true;
            continue;
        }
        if let [edge] = live[..] {
            for parameter in func.parameters(block).to_vec() {
                let argument = func.argument_for(edge, parameter);
                if func.op(argument) == Op::Const {
                    changed = true;
                    func.replace(parameter, argument);
                }
            }
            func.retain_parameters(block, |_| true);
        }
        for value in func.instructions(block).collect::<Vec<_>>() {
            if let Some(result) = decided_value(func, value) {
                changed = true;
                func.replace(value, result);
            }
        }
        if let Terminator::Branch { condition, if_true, if_false } = func.terminator(block)
            && let Some(bits) = func.as_bits(condition)
        {
            changed = true;
            func.replace_branch_with_jump(if bits != 0 { if_true } else { if_false });
        }
    }
    func.remove_unreachable_blocks();
    changed.into()
}

/// Floats are left alone, since their operations may raise exceptions.
fn decided_value(func: &mut Function, value: Value) -> Option<Value> {
    let ty = func.ty(value);
    if !func.op(value).is_arithmetic() || !ty.is_int() || !func.operands(value).all(|it| func.ty(it).is_int()) {
        return None;
    }
    let known: Vec<Option<u128>> = func.operands(value).map(|operand| func.as_bits(operand)).collect();
    match (func.op(value), ty) {
        (Op::Select, _) => Some(func.operand(value, if known[0]? != 0 { 1 } else { 2 })),
        (Op::And, Type::I1) if known.contains(&Some(0)) => Some(func.bool(false)),
        (Op::Or, Type::I1) if known.contains(&Some(1)) => Some(func.bool(true)),
        _ => {
            let operands: Vec<u128> = known.into_iter().collect::<Option<_>>()?;
            let bits = evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &operands).value()?;
            Some(func.constant(ty, bits))
        }
    }
}
