//! Conditions, as branches or as one bit.

use weft_ir::{self as ir, Op, Value};

use super::code::Exit;
use super::context::{Lowerer, Outcomes};
use super::value::Rvalue;
use crate::builtin::Builtin;
use crate::tree::{CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::Type;

/// How often `__builtin_expect` is right, as GCC reckons.
const EXPECTED_CHANCE: f32 = 0.9;

impl Outcomes {
    fn negated(self) -> Outcomes {
        Outcomes { if_true: self.if_false, if_false: self.if_true, chance: self.chance.map(|chance| 1.0 - chance) }
    }
}

impl Lowerer<'_> {
    /// Ends the block with a jump to one of the outcomes.
    pub(super) fn branch(&mut self, mut id: ExprId, mut outcomes: Outcomes) {
        let floor = self.waiting.len();
        loop {
            if self.code.is_reachable() {
                if let Some(simpler) = self.take_apart(id, &mut outcomes) {
                    id = simpler;
                    continue;
                }
                let holds = self.truth(id);
                self.code.branch(holds, outcomes.if_true, outcomes.if_false, outcomes.chance);
            }
            if self.waiting.len() == floor {
                return;
            }
            let block;
            (block, id, outcomes) = self.waiting.pop().expect("an operand above the floor");
            self.code.enter(block);
        }
    }

    /// Gives the part of a condition that is to be branched on next, unless it has no parts.
    fn take_apart(&mut self, id: ExprId, outcomes: &mut Outcomes) -> Option<ExprId> {
        let expr = &self.body[id];
        match expr.kind {
            ExprKind::Logical { is_and, left, right } => {
                let undecided = self.code.add_block();
                self.waiting.push((undecided, right, *outcomes));
                *(if is_and { &mut outcomes.if_true } else { &mut outcomes.if_false }) = undecided.into();
                Some(left)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let (first, second) = (self.code.add_block(), self.code.add_block());
                self.waiting.extend([(second, otherwise, *outcomes), (first, then, *outcomes)]);
                *outcomes = Outcomes::new(first, second);
                Some(condition)
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                *outcomes = outcomes.negated();
                Some(operand)
            }
            ExprKind::Compare { op: op @ (CompareOp::Eq | CompareOp::Ne), left, right } if self.is_zero(right) => {
                if op == CompareOp::Eq {
                    *outcomes = outcomes.negated();
                }
                Some(left)
            }
            ExprKind::Comma { left, right } => {
                self.effects(left);
                Some(right)
            }
            ExprKind::Convert(operand) => self.keeps_truth(self.body[operand].ty, expr.ty).then_some(operand),
            ExprKind::Builtin { builtin: Builtin::Expect, arguments } => {
                let arguments = &self.body[arguments];
                let chance = arguments.get(2).and_then(|&chance| self.constant_bits(chance));
                let chance = chance.map_or(EXPECTED_CHANCE, |bits| f64::from_bits(bits as u64) as f32);
                outcomes.chance = Some(if self.constant_bits(arguments[1])? != 0 { chance } else { 1.0 - chance });
                Some(arguments[0])
            }
            _ => None,
        }
    }

    pub(super) fn constant_bits(&self, id: ExprId) -> Option<u128> {
        if let ExprKind::Constant(bits) = self.body[id].kind { Some(bits.get()) } else { None }
    }

    fn is_zero(&self, id: ExprId) -> bool {
        self.constant_bits(id) == Some(0)
    }

    /// Whether converting gives zero exactly for zero.
    fn keeps_truth(&self, from: Type, to: Type) -> bool {
        self.types.is_bool(to)
            || self.types.integer(from).zip(self.types.integer(to)).is_some_and(|(from, to)| from.bits <= to.bits)
    }

    /// Whether a condition holds, as an `i1`.
    pub(super) fn truth(&mut self, id: ExprId) -> Value {
        let expr = &self.body[id];
        match expr.kind {
            ExprKind::Compare { op, left, right } => {
                let first = self.compared_value(op, left, right);
                let second = self.compared_value(op, right, left);
                self.code.location = expr.loc;
                self.compare(op, self.body[left].ty, first, second)
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                let holds = self.truth(operand);
                self.code.with_immediate(Op::Xor, holds, 1)
            }
            ExprKind::Logical { is_and, left, right } => {
                let (undecided, join) = (self.code.add_block(), self.code.add_block());
                let decided = Exit { block: join, argument: Some(self.code.bool(!is_and)) };
                self.branch(
                    left,
                    if is_and { Outcomes::new(undecided, decided) } else { Outcomes::new(decided, undecided) },
                );
                self.code.enter(undecided);
                if self.code.is_reachable() {
                    let holds = self.truth(right);
                    self.code.jump(join, &[holds]);
                }
                self.code.enter_with(join, [ir::Type::I1])[0]
            }
            _ => {
                let value = self.value(id);
                self.is_true(value)
            }
        }
    }

    /// An operand of a comparison. A `_Bool` is masked where its range may decide the outcome, as in `flag > 1`, so that
    /// even unoptimized code loses the dead branch.
    #[inline]
    fn compared_value(&mut self, op: CompareOp, id: ExprId, other: ExprId) -> Rvalue {
        let value = self.value(id);
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        if let ExprKind::Convert(operand) = self.body[id].kind
            && self.constant_bits(other).is_some_and(|bits| bits > u128::from(is_equality))
            && self.types.is_bool(self.body[operand].ty)
            && self.types.integer(self.body[id].ty).is_some()
        {
            return self.code.with_immediate(Op::And, value.scalar(), 1).into();
        }
        value
    }

    pub(super) fn is_true(&mut self, value: Rvalue) -> Value {
        let (real, imaginary) = value.parts();
        let holds = self.code.is_non_zero(real);
        imaginary.map_or(holds, |imaginary| {
            let also = self.code.is_non_zero(imaginary);
            self.code.binary(Op::Or, holds, also)
        })
    }

    /// Compares two values of a type that is no vector.
    pub(super) fn compare(&mut self, op: CompareOp, ty: Type, left: Rvalue, right: Rvalue) -> Value {
        let (Rvalue::Complex(a, b), Rvalue::Complex(c, d)) = (left, right) else {
            return self.compare_scalars(op, self.is_signed(ty), left.scalar(), right.scalar());
        };
        let (real, imaginary) = (self.compare_scalars(op, false, a, c), self.compare_scalars(op, false, b, d));
        self.code.binary(if op == CompareOp::Eq { Op::And } else { Op::Or }, real, imaginary)
    }

    pub(super) fn compare_scalars(&mut self, op: CompareOp, signed: bool, left: Value, right: Value) -> Value {
        let [eq, ne, lt, le] = match signed {
            _ if self.code.ty(left).lane().is_float() => [Op::FEq, Op::FNe, Op::FLt, Op::FLe],
            true => [Op::Eq, Op::Ne, Op::SLt, Op::SLe],
            false => [Op::Eq, Op::Ne, Op::ULt, Op::ULe],
        };
        let promises = if lt == Op::FLt { ir::Promises::SIGNALS } else { ir::Promises::empty() };
        match op {
            CompareOp::Eq => self.code.binary(eq, left, right),
            CompareOp::Ne => self.code.binary(ne, left, right),
            CompareOp::Lt => self.code.arithmetic(lt, promises, &[left, right]),
            CompareOp::Le => self.code.arithmetic(le, promises, &[left, right]),
            CompareOp::Gt => self.code.arithmetic(lt, promises, &[right, left]),
            CompareOp::Ge => self.code.arithmetic(le, promises, &[right, left]),
        }
    }
}
