//! The jump that begins a `switch`. The back end chooses between tables and comparisons.

use weft_ir::{self as ir, Block, Op, Value};

use super::context::Lowerer;
use crate::tree::{ExprId, Switch};

impl Lowerer<'_> {
    /// `end` is where values go that no label takes.
    pub(super) fn dispatch_switch(&mut self, value: ExprId, switch: &Switch, end: Block) {
        if !self.code.is_reachable() {
            return;
        }
        let location = self.code.location;
        let value = self.scalar(value);
        self.code.location = location;
        let default = switch.default.map_or(end, |label| self.label_block(label));
        if self.code.ty(value) == ir::Type::I128 || self.code.as_bits(value).is_some() {
            self.compare_in_turn(value, switch);
        } else if self.code.is_reachable() {
            self.switch_instruction(value, switch, default);
        }
        self.code.jump(default, &[]);
    }

    fn compare_in_turn(&mut self, value: Value, switch: &Switch) {
        let ty = self.code.ty(value);
        for case in &switch.cases {
            let (low, span) =
                (self.code.constant(ty, case.low), self.code.constant(ty, case.high.wrapping_sub(case.low)));
            let distance = self.code.binary(Op::Sub, value, low);
            let matches = self.code.binary(Op::ULe, distance, span);
            let target = self.label_block(case.label);
            self.code.exit_if(matches, target.into(), None);
        }
    }

    fn switch_instruction(&mut self, value: Value, switch: &Switch, default: Block) {
        let largest = self.code.ty(value).mask() as u64;
        let mut targets = vec![default];
        let mut cases: Vec<ir::Case> = Vec::with_capacity(switch.cases.len());
        for case in switch.cases.iter().filter(|case| Some(case.label) != switch.default) {
            if self.flow.labels[case.label].successor == 0 {
                self.flow.labels[case.label].successor = targets.len() as u32;
                targets.push(self.label_block(case.label));
            }
            let successor = self.flow.labels[case.label].successor;
            let (low, high) = (case.low as u64 & largest, case.high as u64 & largest);
            if low <= high {
                cases.push(ir::Case { low, high, successor });
            } else {
                cases.extend([ir::Case { low, high: largest, successor }, ir::Case { low: 0, high, successor }]);
            }
        }
        // Negative cases come first, and belong last.
        let negative = cases.iter().take_while(|case| case.low > largest / 2).count();
        cases.rotate_left(negative);
        cases.dedup_by(|next, last| {
            let adjoins = last.successor == next.successor && last.high + 1 == next.low;
            if adjoins {
                last.high = next.high;
            }
            adjoins
        });
        if !cases.is_empty() {
            self.code.switch(value, cases, &targets);
            self.code.leave();
        }
    }
}
