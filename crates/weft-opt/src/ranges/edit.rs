//! The changes that ranges justify. Each keeps every value of every defined execution, so all that were decided on one
//! function stay right when the others are made.

use crate::context::Context;
use weft_ir::{Block, Builder, Case, Edge, Function, Instruction, Op, PointerTests, Promises, Type, Value};

pub enum Edit {
    /// The value always has these bits.
    Constant { value: Value, bits: u128 },
    /// The instruction's operand of this number has these bits here.
    Operand { user: Value, index: usize, bits: u128 },
    /// The pointer of this load or store is this constant.
    Address { access: Value, address: Value },
    /// The instruction equals `source`, extended or truncated if need be.
    Same { value: Value, source: Value, extension: Op },
    /// Another operation gives the same result from the same operands.
    Operation { value: Value, op: Op },
    /// A division or a remainder may be done as this operation on a narrower type.
    Narrow { value: Value, op: Op, ty: Type },
    /// The zero extension equals that of `counter`, plus `step`.
    WideSum { value: Value, counter: Value, step: i64 },
    /// The instruction keeps these promises as well.
    Promise { value: Value, promises: Promises },
    /// The check of a pointer needs only these tests.
    Tests { check: Value, tests: PointerTests },
    /// The terminator always takes this edge.
    Take(Edge),
    /// The switch needs only these cases.
    Prune { switch: Value, cases: Vec<Case>, default: DefaultEdge },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultEdge {
    Kept,
    /// No value takes it.
    CutOff,
}

impl Edit {
    fn kind(&self) -> &'static str {
        match self {
            Edit::Constant { .. } => "constant values",
            Edit::Operand { .. } | Edit::Address { .. } => "constant operands",
            Edit::Same { .. } => "needless operations",
            Edit::Operation { .. } => "cheaper operations",
            Edit::Narrow { .. } => "narrowed divisions",
            Edit::WideSum { .. } => "widened indices",
            Edit::Promise { .. } => "promises",
            Edit::Tests { .. } => "cheaper checks",
            Edit::Take(_) => "decided branches",
            Edit::Prune { .. } => "pruned switches",
        }
    }

    /// Returns whether there is anything new to simplify.
    pub fn apply(self, func: &mut Function, cx: &mut Context<'_>) -> bool {
        if !cx.spend(self.kind()) {
            return false;
        }
        match self {
            Edit::Constant { value, bits } => {
                let constant = func.constant(func.ty(value), bits);
                func.replace(value, constant);
            }
            Edit::Operand { user, index, bits } => {
                let constant = func.constant(func.ty(func.operand(user, index)), bits);
                func.set_operand(user, index, constant);
            }
            Edit::Address { access, address } => func.set_operand(access, 0, address),
            Edit::Same { value, source, extension } => {
                // An earlier edit may have replaced the source.
                let source = func.resolve(source);
                let ty = func.ty(value);
                let same = Builder::before(func, value).resize(extension, ty, source);
                func.replace(value, same);
            }
            Edit::Operation { value, op } => {
                let operands: Vec<Value> = func.operands(value).collect();
                let instruction = Instruction::new(op, func.ty(value)).with_promises(func.promises(value));
                func.rewrite(value, instruction, &operands);
            }
            Edit::Narrow { value, op, ty } => narrow(func, value, op, ty),
            Edit::WideSum { value, counter, step } => {
                let ty = func.ty(value);
                let counter = func.resolve(counter);
                let mut builder = Builder::before(func, value);
                let wide = builder.convert(Op::ZExt, ty, counter);
                let sum = builder.with_immediate(Op::Add, wide, step);
                func.replace(value, sum);
            }
            Edit::Promise { value, promises } => {
                func.set_promises(value, func.promises(value) | promises);
                return false;
            }
            Edit::Tests { check, tests } => {
                func.set_pointer_tests(check, tests);
                return false;
            }
            Edit::Take(edge) => {
                cx.remark(func.location(func.end_of(func.source(edge))), || "branch always goes one way".into());
                func.replace_branch_with_jump(edge);
            }
            Edit::Prune { switch, cases, default } => prune(func, switch, cases, default),
        }
        true
    }
}

fn narrow(func: &mut Function, division: Value, op: Op, narrow: Type) {
    let wide = func.ty(division);
    let promises = func.promises(division);
    let (dividend, divisor) = func.operand_pair(division);

    let mut builder = Builder::before(func, division);
    let operands = [dividend, divisor].map(|operand| builder.convert(Op::Trunc, narrow, operand));
    let result = builder.arithmetic(op, promises, &operands);
    func.rewrite(division, Instruction::new(Op::ZExt, wide), &[result]);
}

fn prune(func: &mut Function, switch: Value, mut cases: Vec<Case>, default: DefaultEdge) {
    let block = func.block_of(switch).expect("a switch in a block");
    drop_unused_edges(func, block, &mut cases);

    if default == DefaultEdge::CutOff {
        // This also spares a jump table its bounds check.
        let default_edge = func.outgoing(block)[0];
        let nowhere = func.add_block();
        let location = func.location(switch);
        Builder::at_end(func, nowhere, location).statement(Op::Unreachable, &[]);
        func.redirect(default_edge, nowhere, &[]);
        func.set_probability(default_edge, Some(0.0));
    }
    normalize_probabilities(func, block);

    let instruction = func.describe_switch(cases);
    func.rewrite(switch, instruction, &[func.operand(switch, 0)]);
}

/// Keeps the default and the edges of these cases, and renumbers the cases to match.
fn drop_unused_edges(func: &mut Function, block: Block, cases: &mut [Case]) {
    let mut is_used = vec![false; func.outgoing(block).len()];
    is_used[0] = true;
    for case in cases.iter() {
        is_used[case.successor as usize] = true;
    }

    let mut new_numbers = Vec::with_capacity(is_used.len());
    let mut kept = 0;
    for &is_used in &is_used {
        new_numbers.push(kept);
        kept += u32::from(is_used);
    }
    for case in cases {
        case.successor = new_numbers[case.successor as usize];
    }

    let mut is_used = is_used.into_iter();
    func.retain_outgoing(block, |_| is_used.next() == Some(true));
}

/// Makes the probabilities of a block's edges add up to one, or forgets them if some are unknown.
fn normalize_probabilities(func: &mut Function, block: Block) {
    let edges = func.outgoing(block).to_vec();
    let total: Option<f32> = edges.iter().map(|&edge| func.known_probability(edge)).sum();
    for edge in edges {
        let share = total.filter(|&total| total > 0.0).map(|total| func.probability(edge) / total);
        func.set_probability(edge, share);
    }
}
