//! If-conversion: every block runs in every lane, and masks say in which lanes it counts.
//!
//! ```text
//!     br %is_big, big, join(%x)
//! big:                                   %halves = ashr %xs, <1>
//!     %half = ashr %x, 1         =>      %ys = blend %are_big, %halves, %xs
//!     jump join(%half)
//! join(%y):
//! ```
//!
//! The masks ignore the exits. A vector iteration is finished only if no lane takes one.

use super::body::{BlockSet, lane_for};
use super::reductions::{Condition, Way};
use super::refusal::Refusal;
use super::translate::{Phase, Translator};
use crate::vector_code::Node;
use weft_ir::{Block, Case, Edge, Op, Terminator, Type, Value};

impl Translator<'_> {
    /// The mask for an `i1` of the loop.
    pub(super) fn truth(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        match func.op(value) {
            Op::And | Op::Or | Op::Xor => return self.binary(value, width),
            Op::Select | Op::Param => return self.choice(value, width),
            _ => {}
        }

        let own_width = self.natural_width(value)?;
        if own_width != width {
            let mask = self.vector(value, own_width)?;
            return Ok(self.plan.resize(func, Op::SExt, mask, width)?);
        }
        match func.op(value) {
            op if op.is_int_comparison() => self.binary(value, width),
            op if op.is_float_comparison() => self.float_operation(value),
            Op::FSignBit => {
                let bits = self.operand(value, 0, width)?;
                Ok(self.plan.with_constant(func, Op::SLt, bits, 0)?)
            }
            Op::Trunc => {
                let bits = self.operand(value, 0, width)?;
                let lowest = self.plan.with_constant(func, Op::And, bits, 1)?;
                Ok(self.plan.with_constant(func, Op::Eq, lowest, 1)?)
            }
            _ => Err(self.unsupported(value)),
        }
    }

    /// The lanes in which the mask for an `i1` arises.
    pub(super) fn natural_width(&mut self, condition: Value) -> Result<Type, Refusal> {
        let func = self.func;
        match func.op(condition) {
            _ if self.is_uniform(condition) => Ok(self.candidate.narrowest_lane),
            Op::And | Op::Or | Op::Xor | Op::Select => self.natural_width(func.operand(condition, 0)),
            Op::FSignBit | Op::Trunc => lane_for(func.ty(func.operand(condition, 0))),
            op if op.is_int_comparison() || op.is_float_comparison() => lane_for(self.exact_lane(condition)),
            _ => Ok(self.candidate.narrowest_lane),
        }
    }

    pub(super) fn mask_of(&mut self, condition: Value, truth: bool, width: Type) -> Result<Node, Refusal> {
        let mask = self.vector(condition, width)?;
        if truth { Ok(mask) } else { Ok(self.plan.not(self.func, mask)?) }
    }

    /// A select, or the parameter of a join.
    pub(super) fn choice(&mut self, value: Value, width: Type) -> Result<Node, Refusal> {
        let func = self.func;
        if func.op(value) == Op::Select {
            let mask = self.operand(value, 0, width)?;
            let if_set = self.bits(func.operand(value, 1), width)?;
            let if_clear = self.bits(func.operand(value, 2), width)?;
            return Ok(self.plan.blend(func, mask, if_set, if_clear)?);
        }

        // One edge needs no mask. It had best be one whose mask would take a negation.
        let mut edges = func.incoming(func.block_of(value).expect("a join")).to_vec();
        edges.sort_by_key(|&edge| self.follows_true_condition(edge));
        let mut chosen = self.bits(func.argument_for(edges[0], value), width)?;
        for &edge in &edges[1..] {
            let mask = self.edge_mask(edge, width)?;
            let passed = self.bits(func.argument_for(edge, value), width)?;
            chosen = self.plan.blend(func, mask, passed, chosen)?;
        }
        Ok(chosen)
    }

    fn follows_true_condition(&self, edge: Edge) -> bool {
        let func = self.func;
        match (func.terminator(func.source(edge)), func.incoming(func.source(edge))) {
            (Terminator::Branch { if_true, .. }, _) => edge == if_true,
            (Terminator::Switch { edges, .. }, _) => edge != edges[0],
            (_, &[earlier]) => self.follows_true_condition(earlier),
            _ => false,
        }
    }

    /// Masks combined by `And` or `Or`.
    fn combine(&mut self, op: Op, masks: &[Node], width: Type) -> Result<Node, Refusal> {
        let Some((&first, others)) = masks.split_first() else {
            return Ok(self.plan.constant(self.vector_of(width)?, if op == Op::And { u128::MAX } else { 0 }));
        };
        let mut combined = first;
        for &mask in others {
            combined = self.plan.binary(self.func, op, combined, mask)?;
        }
        Ok(combined)
    }

    pub(super) fn block_mask(&mut self, block: Block, width: Type) -> Result<Node, Refusal> {
        let body = &self.candidate.body;
        let governor = body.governor(block);
        if governor == body.header() {
            return self.combine(Op::And, &[], width);
        }
        if let Some(&known) = self.block_masks.get(&(governor, width)) {
            return Ok(known);
        }

        let mut masks = Vec::new();
        for &edge in self.func.incoming(governor) {
            masks.push(self.edge_mask(edge, width)?);
        }
        let mask = self.combine(Op::Or, &masks, width)?;
        self.block_masks.insert((governor, width), mask);
        Ok(mask)
    }

    /// The lanes in which any of these blocks runs.
    pub(super) fn blocks_mask(&mut self, blocks: BlockSet, width: Type) -> Result<Node, Refusal> {
        let body = &self.candidate.body;
        let mut masks = Vec::new();
        for &block in body.blocks.iter().filter(|&&block| blocks & body.set_of(block) != 0) {
            masks.push(self.block_mask(block, width)?);
        }
        self.combine(Op::Or, &masks, width)
    }

    fn edge_mask(&mut self, edge: Edge, width: Type) -> Result<Node, Refusal> {
        let body = &self.candidate.body;
        let source = self.func.source(edge);
        let mut masks = Vec::new();
        if !body.is_unconditional(source) {
            masks.push(self.block_mask(source, width)?);
        }

        match self.func.terminator(source) {
            Terminator::Branch { condition, if_true, if_false } => {
                let other = if edge == if_true { if_false } else { if_true };
                if !body.exits.contains(&other) {
                    masks.push(self.mask_of(condition, edge == if_true, width)?);
                }
            }
            Terminator::Switch { value, cases, edges } => {
                let is_default = edge == edges[0];
                let is_tested = |case: &&Case| (edges[case.successor as usize] == edge) != is_default;
                let matching = self.cases_mask(value, cases.iter().filter(is_tested), width)?;
                masks.push(if is_default { self.plan.not(self.func, matching)? } else { matching });
            }
            _ => {}
        }
        self.combine(Op::And, &masks, width)
    }

    /// The lanes in which the value is one of these cases.
    fn cases_mask<'c>(
        &mut self,
        value: Value,
        cases: impl Iterator<Item = &'c Case>,
        width: Type,
    ) -> Result<Node, Refusal> {
        let func = self.func;
        let whole = lane_for(func.ty(value))?;
        let narrowest = self.candidate.narrowest_lane;
        let is_narrow = narrowest.bits() < whole.bits() && self.fits(value, Op::ZExt, narrowest);
        let lane = if is_narrow { narrowest } else { whole };
        let values = self.vector(value, lane)?;

        let mut masks = Vec::new();
        for case in cases.filter(|case| u128::from(case.low) <= lane.mask()) {
            let low = u128::from(case.low);
            let high = u128::from(case.high).min(lane.mask());
            masks.push(if low == high {
                self.plan.with_constant(func, Op::Eq, values, low)?
            } else {
                let excess = self.plan.with_constant(func, Op::Sub, values, low)?;
                self.plan.with_constant(func, Op::ULe, excess, high - low)?
            });
        }
        let mask = self.combine(Op::Or, &masks, lane)?;
        Ok(self.plan.resize(func, Op::SExt, mask, width)?)
    }

    /// The lanes that go one of these ways.
    pub(super) fn ways_mask(&mut self, ways: &[Way], width: Type) -> Result<Node, Refusal> {
        let mut way_masks = Vec::new();
        for way in ways {
            let mut masks = Vec::new();
            for &condition in way {
                masks.push(match condition {
                    Condition::Takes(edge) => self.edge_mask(edge, width)?,
                    Condition::Is(value, truth) => self.mask_of(value, truth, width)?,
                });
            }
            way_masks.push(self.combine(Op::And, &masks, width)?);
        }
        self.combine(Op::Or, &way_masks, width)
    }

    /// A mask whose first lane is no later than the first that takes an early exit. It must be planned before all else.
    pub fn exit_mask(&mut self) -> Result<Option<Node>, Refusal> {
        let func = self.func;
        let exits = &self.candidate.early_exits;
        let Some(&first) = exits.first() else { return Ok(None) };
        let width = self.natural_width(func.operand(func.end_of(func.source(first)), 0))?;

        self.phase = Phase::BeforeExitTest;
        let mut masks = Vec::new();
        for &exit in exits {
            masks.push(self.edge_mask(exit, width)?);
        }
        for doubtful in std::mem::take(&mut self.doubtful_lanes) {
            masks.push(self.plan.resize(func, Op::SExt, doubtful, width)?);
        }
        self.phase = Phase::AllLanesRun;
        Ok(Some(self.combine(Op::Or, &masks, width)?))
    }
}
