//! Conditions, as branches or as one bit.
//!
//! `&&`, `||`, `!` and `?:` in a condition compute no value. They only decide where their operands' branches lead, which
//! is known as *jumping code*.

use weft_base::Loc;
use weft_ir::{self as ir, Block, Op, Value};

use super::lowerer::{Lowerer, Outcomes, WaitingCondition};
use crate::builtin::Builtin;
use crate::lower::code::Exit;
use crate::lower::emit::wide;
use crate::lower::scalar::compare;
use crate::lower::value::Rvalue;
use crate::tree::{CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Type, Types};

/// How often `__builtin_expect` is right, as GCC reckons.
const EXPECTED_CHANCE: f32 = 0.9;

impl Lowerer<'_> {
    /// Ends the block with a jump to one of the outcomes.
    pub(super) fn branch(&mut self, mut id: ExprId, mut outcomes: Outcomes) {
        if outcomes.location == Loc::NONE {
            outcomes.location = self.body[id].loc;
        }
        let floor = self.waiting.len();
        let mut operator = self.body[id].loc;
        loop {
            if self.emit.code.is_reachable() {
                if let Some(simpler) = self.take_apart(id, &mut outcomes) {
                    if !matches!(self.body[id].kind, ExprKind::Convert(_)) {
                        operator = self.body[id].loc;
                    }
                    id = simpler;
                    continue;
                }
                let holds = self.operand_at(id, operator, Self::truth);
                self.landmarks.decision(&self.emit.code, holds, outcomes.location);
                self.emit.code.branch(holds, outcomes.if_true, outcomes.if_false, outcomes.chance);
            }
            if self.waiting.len() == floor {
                return;
            }

            let next = self.waiting.pop().expect("a condition above the floor");
            self.emit.code.enter(next.block);
            id = next.condition;
            outcomes = next.outcomes;
            operator = outcomes.location;
        }
    }

    /// Gives the part of a condition that is to be branched on next, unless it has no parts.
    fn take_apart(&mut self, id: ExprId, outcomes: &mut Outcomes) -> Option<ExprId> {
        let expr = &self.body[id];
        match expr.kind {
            ExprKind::Logical { is_and, left, right } => {
                let undecided = self.emit.code.add_block();
                self.postpone(undecided, right, Outcomes { location: expr.loc, ..*outcomes });
                if is_and {
                    outcomes.if_true = undecided.into();
                } else {
                    outcomes.if_false = undecided.into();
                }
                Some(left)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let first = self.emit.code.add_block();
                let second = self.emit.code.add_block();
                self.postpone(second, otherwise, *outcomes);
                self.postpone(first, then, *outcomes);
                *outcomes = Outcomes { location: outcomes.location, ..Outcomes::new(first, second) };
                Some(condition)
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                *outcomes = outcomes.negated();
                Some(operand)
            }
            ExprKind::Compare { op: op @ (CompareOp::Eq | CompareOp::Ne), left, right }
                if self.source.constant_bits(right) == Some(0) =>
            {
                if op == CompareOp::Eq {
                    *outcomes = outcomes.negated();
                }
                Some(left)
            }
            ExprKind::Comma { left, right } => {
                self.effects(left);
                Some(right)
            }
            ExprKind::Convert(operand) if keeps_truth(self.types, self.body[operand].ty, expr.ty) => Some(operand),
            ExprKind::Builtin { builtin: Builtin::Expect, arguments } => {
                let arguments = &self.body[arguments];
                outcomes.chance = Some(self.expected_chance(arguments)?);
                Some(arguments[0])
            }
            _ => None,
        }
    }

    fn postpone(&mut self, block: Block, condition: ExprId, outcomes: Outcomes) {
        self.waiting.push(WaitingCondition { block, condition, outcomes });
    }

    /// The chance that the first argument of a `__builtin_expect` is true, if the second is a constant.
    fn expected_chance(&self, arguments: &[ExprId]) -> Option<f32> {
        let expected = self.source.constant_bits(arguments[1])?;
        let stated = arguments.get(2).and_then(|&chance| self.source.constant_bits(chance));
        let chance = stated.map_or(EXPECTED_CHANCE, |bits| f64::from_bits(bits as u64) as f32);
        Some(if expected != 0 { chance } else { 1.0 - chance })
    }

    /// Whether a condition holds, as an `i1`.
    pub(super) fn truth(&mut self, id: ExprId) -> Value {
        let expr = &self.body[id];
        match expr.kind {
            ExprKind::Compare { op, left, right } => {
                let first = self.operand_at(left, expr.loc, |this, left| this.compared_value(op, left, right));
                let second = self.operand_at(right, expr.loc, |this, right| this.compared_value(op, right, left));
                self.emit.code.location = expr.loc;
                self.check_pointer_order(op, first, second);
                self.comparison(op, self.body[left].ty, first, second)
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                let holds = self.operand_at(operand, expr.loc, Self::truth);
                self.emit.code.with_immediate(Op::Xor, holds, 1)
            }
            // A report of coverage tells how each operand has come out, the last one too.
            ExprKind::Logical { .. } if self.landmarks.is_on() => {
                let join = self.emit.code.add_block();
                let [if_true, if_false] =
                    [true, false].map(|holds| Exit { block: join, argument: Some(self.emit.code.bool(holds)) });
                self.branch(id, Outcomes::new(if_true, if_false));
                self.emit.code.enter_with_one(join, ir::Type::I1)
            }
            ExprKind::Logical { is_and, left, right } => {
                let undecided = self.emit.code.add_block();
                let join = self.emit.code.add_block();
                let decided = Exit { block: join, argument: Some(self.emit.code.bool(!is_and)) };
                let outcomes =
                    if is_and { Outcomes::new(undecided, decided) } else { Outcomes::new(decided, undecided) };
                self.branch(left, outcomes);

                self.emit.code.enter(undecided);
                if self.emit.code.is_reachable() {
                    let holds = self.operand_at(right, expr.loc, Self::truth);
                    self.emit.code.jump(join, &[holds]);
                }
                self.emit.code.enter_with_one(join, ir::Type::I1)
            }
            _ => {
                let value = self.value(id);
                if let Rvalue::Memory(_) = value {
                    return wide::operators::is_true(&mut self.emit, value, expr.ty);
                }
                let value = self.emit.comparable(value, expr.ty);
                compare::is_true(&mut self.emit.code, value)
            }
        }
    }

    /// Whether a comparison holds of two numbers or pointers of this type, as an `i1`.
    #[inline]
    pub(super) fn comparison(&mut self, op: CompareOp, ty: Type, left: Rvalue, right: Rvalue) -> Value {
        if let Rvalue::Memory(_) = left {
            return wide::operators::compare(&mut self.emit, op, ty, left, right);
        }
        let left = self.emit.comparable(left, ty);
        let right = self.emit.comparable(right, ty);
        compare::values(&mut self.emit.code, op, self.source.is_signed(ty), left, right)
    }

    /// For `-fsanitize=pointer-compare`: only pointers into one object have an order.
    #[inline]
    pub(super) fn check_pointer_order(&mut self, op: CompareOp, left: Rvalue, right: Rvalue) {
        if self.emit.code.sanitization.has(weft_ir::Sanitizers::POINTER_COMPARE)
            && !matches!(op, CompareOp::Eq | CompareOp::Ne)
            && let (Rvalue::Scalar(left), Rvalue::Scalar(right)) = (left, right)
            && self.emit.code.ty(left) == weft_ir::Type::PTR
        {
            self.emit.call_helper("__sanitizer_ptr_cmp", weft_ir::Type::VOID, &[left, right]);
        }
    }

    /// An operand of a comparison. A `_Bool` is masked where its range may decide the outcome, as in `flag > 1`, so that
    /// even unoptimized code loses the dead branch.
    #[inline]
    fn compared_value(&mut self, op: CompareOp, id: ExprId, other: ExprId) -> Rvalue {
        let value = self.value(id);
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        if let ExprKind::Convert(operand) = self.body[id].kind
            && self.source.constant_bits(other).is_some_and(|bits| bits > u128::from(is_equality))
            && self.types.is_bool(self.body[operand].ty)
            && self.types.integer(self.body[id].ty).is_some_and(|integer| !integer.is_wide())
        {
            return self.emit.code.with_immediate(Op::And, value.scalar(), 1).into();
        }
        value
    }
}

/// Whether converting gives zero exactly for zero.
fn keeps_truth(types: &Types, from: Type, to: Type) -> bool {
    if types.is_bool(to) {
        return true;
    }
    match (types.integer(from), types.integer(to)) {
        (Some(from), Some(to)) => from.bits <= to.bits,
        _ => false,
    }
}
