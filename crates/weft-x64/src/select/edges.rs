//! The edges of the machine function, and the parameters that they pass values to.

use cranelift_entity::EntityRef;
use weft_ir::{Block, Edge, Type, Value};

use super::masks;
use super::parts::context::Context;

/// Whether a parameter is one in the machine IR too.
fn travels_in_register(cx: &Context<'_>, parameter: Value) -> bool {
    cx.matcher.uses().count(parameter) > 0 && cx.func.ty(parameter) != Type::F80
}

/// Gives the block being selected an edge of the IR.
pub fn add(cx: &mut Context<'_>, edge: Edge) {
    add_from(cx, cx.matcher.block(), edge, cx.func.probability(edge));
}

pub fn add_from(cx: &mut Context<'_>, from: Block, edge: Edge, probability: f32) {
    let func = cx.func;
    let target = func.target(edge);
    let mut new = weft_mach::Edge::new(target, probability);
    for (&parameter, argument) in func.parameters(target).iter().zip(func.arguments(edge)) {
        if travels_in_register(cx, parameter) {
            let is_mask = masks::is_mask_parameter(func, parameter);
            new.arguments.push(if is_mask { masks::register(cx, argument) } else { cx.reg(argument) });
        } else if cx.matcher.uses().count(parameter) > 0 {
            let argument = cx.x87_operand(argument);
            let position = cx.code.block_mut(from).edges.len();
            cx.x87.add_argument(from, position, parameter, argument);
        }
    }
    cx.code.block_mut(from).edges.push(new);
}

pub fn declare_parameters(cx: &mut Context<'_>, block: Block) {
    for &parameter in cx.func.parameters(block) {
        if travels_in_register(cx, parameter) {
            let reg = if masks::is_mask_parameter(cx.func, parameter) {
                masks::copy_to_general_register(cx, parameter);
                masks::result(cx, parameter)
            } else {
                cx.result(parameter)
            };
            cx.code.block_mut(block).parameters.push(reg);
        }
    }
}

/// Names the blocks that computed edges lead to. A label that nothing reaches stands for the entry.
pub fn name_labels(cx: &mut Context<'_>, reachable: &[Block]) {
    let func = cx.func;
    if func.labels.is_empty() {
        return;
    }

    let mut is_reached = vec![false; func.block_count()];
    for block in reachable {
        is_reached[block.index()] = true;
    }
    for label in &func.labels {
        let block = label.block.filter(|block| is_reached[block.index()]).unwrap_or(func.entry());
        cx.code.add_label(label.symbol, block);
    }
}
