//! Which edges a terminator can take, given what is known of its operand. Serves points and paths alike.

use crate::domain::RangeId;
use crate::infer::Term;
use crate::relations::{ProofView, decide};
use weft_ir::{Block, Case, Edge, Function, Op, Terminator, Value};

/// What a block's terminator chooses its edge by.
pub fn branch_operand(func: &Function, block: Block) -> Option<Value> {
    let end = func.end_of(block);
    if matches!(func.op(end), Op::Branch | Op::Switch | Op::IndirectJump) { Some(func.operand(end, 0)) } else { None }
}

/// The only edge that the block's terminator can take.
pub fn taken_edge<'a>(view: &mut impl ProofView<'a>, block: Block, operand: Option<Term>) -> Option<Edge> {
    let func = view.func();
    match func.terminator(block) {
        Terminator::Jump(edge) => Some(edge),
        Terminator::Branch { if_true, if_false, .. } => Some(if decide(view, operand?)? { if_true } else { if_false }),
        Terminator::Switch { cases, .. } => taken_case(view, block, cases, operand?),
        Terminator::IndirectJump { .. } => edge_to_label(func, block, operand?),
        _ => None,
    }
}

/// False if the edge's terminator never takes it.
pub fn is_possible<'a>(view: &mut impl ProofView<'a>, edge: Edge, operand: Option<Term>) -> bool {
    let func = view.func();
    let block = func.source(edge);
    match operand {
        Some(operand) if func.op(func.end_of(block)) == Op::Switch => {
            let range = view.range(operand);
            view.transfers().switched(edge, range) != RangeId::EMPTY
        }
        _ => taken_edge(view, block, operand).is_none_or(|taken| taken == edge),
    }
}

/// The edge of the operand's least value, if all its other values go the same way.
fn taken_case<'a>(view: &mut impl ProofView<'a>, block: Block, cases: &[Case], operand: Term) -> Option<Edge> {
    let func = view.func();
    let id = view.range(operand);
    let range = view.transfers().store.get(id, func.ty(operand.value));
    let (low, high) = range.unsigned_bounds()?;
    let edge = func.switch_edge(block, low);
    if low == high {
        return Some(edge);
    }

    let edges = func.outgoing(block);
    let nearby = &cases[cases.partition_point(|case| case.high < low)..cases.partition_point(|case| case.low <= high)];
    if nearby.iter().any(|case| edges[case.successor as usize] != edge && range.meets(case.low, case.high)) {
        return None;
    }
    let default = edges[0];
    if edge != default && is_possible(view, default, Some(operand)) { None } else { Some(edge) }
}

/// The edge of a computed goto, if its operand is the address of a label.
fn edge_to_label(func: &Function, block: Block, address: Term) -> Option<Edge> {
    let (symbol, 0) = func.as_address(address.value)? else { return None };
    let landing = func.labels.iter().find(|label| label.symbol == symbol)?.block?;
    func.incoming(landing).iter().copied().find(|&edge| func.source(edge) == block)
}
