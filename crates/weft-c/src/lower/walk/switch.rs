//! The jump that begins a `switch`. The back end chooses between tables and comparisons.

use weft_ir::{self as ir, Block, Case, Op, Value};

use super::labels::Labels;
use super::landmarks::LandmarkRecorder;
use super::lowerer::Lowerer;
use crate::lower::code::Code;
use crate::lower::emit::wide;
use crate::lower::value::Rvalue;
use crate::tree::{CompareOp, ExprId, Switch};
use crate::types::Type;

impl Lowerer<'_> {
    /// `end` is where values go that no label takes.
    pub(super) fn dispatch_switch(&mut self, value: ExprId, switch: &Switch, end: Block) {
        if !self.emit.code.is_reachable() {
            return;
        }
        let location = self.emit.code.location;
        let ty = self.body[value].ty;
        let value = self.full_expression(|this| this.value(value));

        let code = &mut self.emit.code;
        code.location = location;
        let default = switch.default.map_or(end, |label| self.labels.block(code, label));
        match value {
            Rvalue::Scalar(value) if code.ty(value) == ir::Type::I128 || code.as_bits(value).is_some() => {
                compare_in_turn(code, &mut self.labels, &mut self.landmarks, value, switch);
            }
            _ if !code.is_reachable() => {}
            Rvalue::Scalar(value) => switch_instruction(code, &mut self.labels, value, switch, default),
            _ => self.compare_wide_in_turn(value, ty, switch),
        }
        self.emit.code.jump(default, &[]);
    }

    fn compare_wide_in_turn(&mut self, value: Rvalue, ty: Type, switch: &Switch) {
        for case in &switch.cases {
            let is_within = if case.low == case.high {
                self.compare_with_bound(CompareOp::Eq, value, ty, case.low)
            } else {
                let reaches_low = self.compare_with_bound(CompareOp::Ge, value, ty, case.low);
                let keeps_to_high = self.compare_with_bound(CompareOp::Le, value, ty, case.high);
                self.emit.code.binary(Op::And, reaches_low, keeps_to_high)
            };

            let code = &mut self.emit.code;
            let target = self.labels.block(code, case.label);
            self.landmarks.decision(code, is_within, code.location);
            code.exit_if(is_within, target.into(), None);
        }
    }

    fn compare_with_bound(&mut self, op: CompareOp, value: Rvalue, ty: Type, bound: u128) -> Value {
        let range = self.types.wide_integer(ty).expect("no other integer is held in memory");
        let scratch = self.emit.code.scratch.mark();
        let bound = wide::objects::constant(&mut self.emit, bound, range);
        let holds = wide::operators::compare(&mut self.emit, op, ty, value, bound);
        self.emit.code.scratch.release(scratch);
        holds
    }
}

/// For what `switch` cannot take, and for a constant, whose comparisons fold.
fn compare_in_turn(
    code: &mut Code<'_>,
    labels: &mut Labels,
    landmarks: &mut LandmarkRecorder,
    value: Value,
    switch: &Switch,
) {
    let ty = code.ty(value);
    for case in &switch.cases {
        let low = code.constant(ty, case.low);
        let span = code.constant(ty, case.high.wrapping_sub(case.low));
        let distance = code.binary(Op::Sub, value, low);
        let is_within = code.binary(Op::ULe, distance, span);

        let target = labels.block(code, case.label);
        landmarks.decision(code, is_within, code.location);
        code.exit_if(is_within, target.into(), None);
    }
}

fn switch_instruction(code: &mut Code<'_>, labels: &mut Labels, value: Value, switch: &Switch, default: Block) {
    let largest = code.ty(value).mask() as u64;
    let mut successors = vec![default];
    let mut cases: Vec<Case> = Vec::with_capacity(switch.cases.len());
    for case in switch.cases.iter().filter(|case| Some(case.label) != switch.default) {
        let successor = labels.successor_number(code, case.label, &mut successors);
        let low = case.low as u64 & largest;
        let high = case.high as u64 & largest;
        if low <= high {
            cases.push(Case { low, high, successor });
        } else {
            // The IR's cases are unsigned, so a range that spans zero is two.
            cases.push(Case { low, high: largest, successor });
            cases.push(Case { low: 0, high, successor });
        }
    }

    // Negative cases come first, and belong last.
    let negative_count = cases.iter().take_while(|case| case.low > largest / 2).count();
    cases.rotate_left(negative_count);
    join_adjacent(&mut cases);

    if !cases.is_empty() {
        code.switch(value, cases, &successors);
        code.leave();
    }
}

fn join_adjacent(cases: &mut Vec<Case>) {
    cases.dedup_by(|next, last| {
        let adjoins = last.successor == next.successor && last.high + 1 == next.low;
        if adjoins {
            last.high = next.high;
        }
        adjoins
    });
}
