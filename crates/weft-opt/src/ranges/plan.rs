//! Decides what ranges allow in one block: which values are constants, and which edges are never taken.

use super::addresses::AddressRewriter;
use super::cheaper;
use super::edit::{DefaultEdge, Edit};
use weft_ir::{Block, Case, Edge, Function, Op, Symbols, Terminator, Type, Value, float_to_f64};
use weft_range::{Point, Ranges};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    First,
    /// After the loop passes. It looks only for decided tests and cheaper operations.
    Last,
}

pub struct Planner<'a> {
    func: &'a Function,
    pub ranges: Ranges<'a>,
    pub run: Run,
    pub edits: Vec<Edit>,
    addresses: AddressRewriter<'a>,
}

impl<'a> Planner<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols, ranges: Ranges<'a>, run: Run) -> Self {
        Planner { func, ranges, run, edits: Vec::new(), addresses: AddressRewriter::new(func, symbols) }
    }

    /// Returns the one edge that is left of the block's branch or switch, if the others were ruled out.
    pub fn plan_block(&mut self, block: Block) -> Option<Edge> {
        let first_edit = self.edits.len();
        self.fold_parameters(block);
        for value in self.func.instructions(block) {
            if let Some(bits) = self.constant_result(value) {
                self.edits.push(Edit::Constant { value, bits });
                continue;
            }
            if self.run == Run::First {
                self.fold_operands(value);
            }
            self.cheapen(value);
            self.drop_needless_mask(value);
        }
        self.decide_terminator(block, first_edit)
    }

    /// The part of [`Self::plan_block`] that asks the fewest questions.
    pub fn plan_cheaper_operations(&mut self, block: Block) {
        for value in self.func.instructions(block) {
            self.cheapen(value);
        }
    }

    /// The parameters of the entry block are the function's and must stay; their uses are folded instead.
    fn fold_parameters(&mut self, block: Block) {
        let func = self.func;
        if block == func.entry() {
            return;
        }
        for &value in func.parameters(block) {
            if func.ty(value).is_int()
                && let Some(bits) = self.ranges.constant(value, Point::Start(block))
            {
                self.edits.push(Edit::Constant { value, bits });
            }
        }
    }

    #[inline]
    fn constant_result(&mut self, value: Value) -> Option<u128> {
        let func = self.func;
        let op = func.op(value);
        let ty = func.ty(value);
        // Addresses have no useful constant but null, and asking for each would cost the most.
        let is_wanted = ty == Type::I1 || (self.run == Run::First && ty != Type::PTR);
        if !is_wanted || !(op.is_arithmetic() || op == Op::Load) || func.has_effect(value) {
            return None;
        }
        if ty == Type::I1 {
            return self.ranges.truth(value, Point::Before(value)).map(u128::from);
        }

        // An infinite result may come with an overflow or a division by zero, which must still be raised.
        let bits = self.ranges.constant(value, Point::Before(value))?;
        let must_run = ty.is_float() && func.may_raise(value) && float_to_f64(ty, bits).is_infinite();
        if must_run { None } else { Some(bits) }
    }

    /// An operand may be a constant here, though it is none where it is defined.
    #[inline]
    fn fold_operands(&mut self, user: Value) {
        let func = self.func;
        if matches!(func.op(user), Op::Load | Op::Branch | Op::Switch | Op::Project) {
            return;
        }
        for (index, operand) in func.operands(user).enumerate() {
            if func.ty(operand).is_int()
                && !func.is_constant(operand)
                && let Some(bits) = self.ranges.constant(operand, Point::Before(user))
            {
                self.edits.push(Edit::Operand { user, index, bits });
            }
        }
    }

    #[inline]
    fn cheapen(&mut self, value: Value) {
        let func = self.func;
        let ranges = &mut self.ranges;
        let edit = match func.op(value) {
            Op::Eq | Op::Ne => return self.addresses.note_comparison(value),
            Op::Check => cheaper::check(func, ranges, value),
            Op::Load | Op::Store => self.addresses.named_access(ranges, value),
            _ if !func.op(value).is_arithmetic() || func.has_effect(value) => return,
            Op::Add if self.run == Run::First => cheaper::promise_of_sum(func, ranges, value),
            Op::ZExt if self.run == Run::First => cheaper::needless_extension(func, ranges, value)
                .or_else(|| cheaper::wide_difference(func, ranges, value)),
            // The loop passes read a sign extension more easily, so it becomes a zero extension only after them.
            Op::SExt if self.run == Run::Last => cheaper::needless_extension(func, ranges, value)
                .or_else(|| cheaper::zero_extension(func, ranges, value)),
            _ => cheaper::operation(func, ranges, value),
        };
        if let Some(edit) = edit {
            self.edits.push(edit);
        }
    }

    #[inline]
    fn drop_needless_mask(&mut self, value: Value) {
        if matches!(self.func.op(value), Op::And | Op::Or) && self.func.ty(value).is_int() {
            self.edits.extend(cheaper::needless_mask(self.func, &mut self.ranges, value));
        }
    }

    /// The block's own edits begin at `first_edit`.
    fn decide_terminator(&mut self, block: Block, first_edit: usize) -> Option<Edge> {
        let func = self.func;
        let terminator = func.terminator(block);
        let taken = match terminator {
            // A test in this very block has just been tried, proofs and all.
            Terminator::Branch { condition, if_true, if_false } if func.block_of(condition) == Some(block) => {
                let planned = self.edits[first_edit..].iter().find_map(|edit| match *edit {
                    Edit::Constant { value, bits } if value == condition => Some(bits),
                    _ => None,
                });
                let bits = planned.or_else(|| self.ranges.constant(condition, Point::End(block)));
                bits.map(|bits| if bits != 0 { if_true } else { if_false })
            }
            Terminator::Branch { .. } | Terminator::Switch { .. } => self.ranges.taken_edge(block),
            _ => return None,
        };

        if let Some(edge) = taken {
            self.edits.push(Edit::Take(edge));
        } else if let Terminator::Switch { value, cases, edges } = terminator {
            self.prune_switch(block, value, cases, edges[0]);
        }
        taken
    }

    fn prune_switch(&mut self, block: Block, operand: Value, cases: &[Case], default_edge: Edge) {
        let func = self.func;
        let range = self.ranges.at(operand, Point::End(block));
        let kept: Vec<Case> = cases.iter().copied().filter(|case| range.meets(case.low, case.high)).collect();

        let is_cut_off = func.first(func.target(default_edge)).is_some_and(|first| func.op(first) == Op::Unreachable);
        let default =
            if is_cut_off || self.ranges.is_possible(default_edge) { DefaultEdge::Kept } else { DefaultEdge::CutOff };
        if !kept.is_empty() && (kept.len() < cases.len() || default == DefaultEdge::CutOff) {
            self.edits.push(Edit::Prune { switch: func.end_of(block), cases: kept, default });
        }
    }
}
