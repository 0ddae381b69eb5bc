//! The changes that ranges justify. Each keeps every value of every defined execution, so all that
//! were decided on one function stay right when the others are made.

use crate::context::Context;
use weft_ir::{Builder, Case, Edge, Function, Instruction, Op, Promises, Type, Value};

pub enum Edit {
    /// The value always has these bits.
    Constant(Value, u128),
    /// The instruction's operand of this number has these bits here.
    Operand(Value, usize, u128),
    /// The pointer of this load or store is this constant.
    Address(Value, Value),
    /// The instruction equals this value, extended by the given operation or truncated if need be.
    Same(Value, Value, Op),
    /// Another operation gives the same result from the same operands.
    Operation(Value, Op),
    /// A division or remainder may be done as this operation on a narrower type.
    Narrow(Value, Op, Type),
    /// The instruction keeps these promises as well.
    Promise(Value, Promises),
    /// The terminator always takes this edge.
    Take(Edge),
    /// A switch needs only these cases, and its default only if the flag is set.
    Prune(Value, Vec<Case>, bool),
}

impl Edit {
    fn kind(&self) -> &'static str {
        match self {
            Edit::Constant(..) => "constant values",
            Edit::Operand(..) | Edit::Address(..) => "constant operands",
            Edit::Same(..) => "needless operations",
            Edit::Operation(..) => "cheaper operations",
            Edit::Narrow(..) => "narrowed divisions",
            Edit::Promise(..) => "promises",
            Edit::Take(_) => "decided branches",
            Edit::Prune(..) => "pruned switches",
        }
    }

    /// Returns whether there is anything new to simplify.
    pub fn apply(self, func: &mut Function, cx: &mut Context<'_>) -> bool {
        if !cx.spend(self.kind()) {
            return false;
        }
        match self {
            Edit::Constant(value, bits) => {
                let constant = func.constant(func.ty(value), bits);
                func.replace(value, constant);
            }
            Edit::Operand(user, index, bits) => {
                let constant = func.constant(func.ty(func.operand(user, index)), bits);
                func.set_operand(user, index, constant);
            }
            Edit::Address(access, address) => func.set_operand(access, 0, address),
            Edit::Same(value, source, extension) => {
                let (ty, source) = (func.ty(value), func.resolve(source));
                let same = Builder::before(func, value).resize(extension, ty, source);
                func.replace(value, same);
            }
            Edit::Operation(value, op) => {
                let (operands, old) = (func.operands(value).collect::<Vec<_>>(), func.instruction(value));
                func.rewrite(value, Instruction::new(op, old.ty).with_promises(old.promises()), &operands);
            }
            Edit::Narrow(value, op, narrow) => {
                let (ty, promises, (dividend, divisor)) =
                    (func.ty(value), func.promises(value), func.operand_pair(value));
                let mut builder = Builder::before(func, value);
                let operands = [dividend, divisor].map(|operand| builder.convert(Op::Trunc, narrow, operand));
                let result = builder.arithmetic(op, promises, &operands);
                func.rewrite(value, Instruction::new(Op::ZExt, ty), &[result]);
            }
            Edit::Promise(value, promises) => {
                func.set_promises(value, func.promises(value) | promises);
                return false;
            }
            Edit::Take(edge) => {
                cx.remark(func.location(func.end_of(func.source(edge))), || "branch always goes one way".into());
                func.replace_branch_with_jump(edge);
            }
            Edit::Prune(switch, cases, needs_default) => prune(func, switch, cases, needs_default),
        }
        true
    }
}

fn prune(func: &mut Function, switch: Value, mut cases: Vec<Case>, needs_default: bool) {
    let block = func.block_of(switch).expect("a switch in a block");
    let edges = func.outgoing(block).to_vec();
    let mut is_needed = vec![false; edges.len()];
    is_needed[0] = true;
    cases.iter().for_each(|case| is_needed[case.successor as usize] = true);
    let numbers: Vec<u32> =
        is_needed.iter().scan(0, |next, &needed| Some(std::mem::replace(next, *next + u32::from(needed)))).collect();
    cases.iter_mut().for_each(|case| case.successor = numbers[case.successor as usize]);
    let mut needed = is_needed.iter();
    func.retain_outgoing(block, |_| needed.next() == Some(&true));
    if !needs_default {
        // This also spares a jump table its bounds check.
        let (nowhere, location) = (func.add_block(), func.location(switch));
        Builder::at_end(func, nowhere, location).statement(Op::Unreachable, &[]);
        func.redirect(edges[0], nowhere, &[]);
    }
    let kept = func.outgoing(block).to_vec();
    let chance = |func: &Function, edge| {
        if edge == edges[0] && !needs_default { Some(0.0) } else { func.known_probability(edge) }
    };
    let total: Option<f32> = kept.iter().map(|&edge| chance(func, edge)).sum();
    for edge in kept {
        let share = chance(func, edge).zip(total.filter(|&total| total > 0.0)).map(|(own, total)| own / total);
        func.set_probability(edge, share);
    }
    let instruction = func.describe_switch(cases);
    func.rewrite(switch, instruction, &[func.operand(switch, 0)]);
}
