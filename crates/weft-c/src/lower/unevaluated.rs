//! The operands that the program asks the optimizer about, and does not evaluate: those of `__builtin_constant_p` and
//! `__builtin_object_size`.
//!
//! The optimizer needs their code to answer, but takes whatever runs for a source of facts. So arithmetic is lowered
//! without its promises, and an operand that could fault goes in a block that turns out never to run:
//!
//! ```text
//!     %runs = is_constant i1 undef      ; false, but not before the questions are answered
//!     br %runs, operand, join(undef)
//! operand:
//!     %n = load.i32 %p
//!     jump join(%n)
//! join(%value: i32):                    ; becomes %n if that becomes a constant, or a value from above
//!     %answer = is_constant %value
//! ```

use cranelift_entity::EntityRef;
use weft_ir::{self as ir, Promises, Value};

use super::code::Exit;
use super::context::{Lowerer, Overflow, RARELY};
use super::value::Shape;
use crate::builtin::Builtin;
use crate::tree::{BinaryOp, ExprId, ExprKind};

/// An operand that nests deeper is taken to be able to fault.
const DEEPEST_EXAMINED: u32 = 12;

impl Lowerer<'_> {
    /// The value that a scalar expression would have. Only a hint may use it.
    pub(super) fn unevaluated(&mut self, id: ExprId, lower: fn(&mut Self, ExprId) -> Value) -> Value {
        if !self.is_harmless(id, DEEPEST_EXAMINED) {
            return self.in_block_that_never_runs(id, lower);
        }
        let first = self.code.value_count();
        let overflow = std::mem::replace(&mut self.overflow, Overflow::Wraps);
        let value = lower(self, id);
        self.overflow = overflow;
        for made in (first..self.code.value_count()).map(Value::new) {
            if self.code.op(made).is_arithmetic() {
                self.code.set_promises(made, Promises::empty());
            }
        }
        value
    }

    fn in_block_that_never_runs(&mut self, id: ExprId, lower: fn(&mut Self, ExprId) -> Value) -> Value {
        let ty = self.scalar_type(self.body[id].ty);
        let nothing = self.code.undef(ir::Type::I1);
        let runs = self.is_constant(nothing);
        let [operand, join] = [(); 2].map(|()| self.code.add_block());
        let skip = Exit { block: join, argument: Some(self.code.undef(ty)) };
        self.code.branch(runs, operand.into(), skip, RARELY);
        self.code.enter(operand);
        let value = lower(self, id);
        self.code.jump(join, &[value]);
        self.code.enter_with(join, [ty])[0]
    }

    /// Whether evaluating an expression can neither fault nor raise a floating-point exception.
    fn is_harmless(&self, id: ExprId, depth: u32) -> bool {
        let all = |operands: &[ExprId]| depth > 0 && operands.iter().all(|&it| self.is_harmless(it, depth - 1));
        let is_integral = |id: ExprId| matches!(self.shape(self.body[id].ty), Shape::Scalar(ty) if ty.is_int_or_ptr());
        match self.body[id].kind {
            ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::String(_) => true,
            ExprKind::Builtin { builtin, .. } => {
                matches!(builtin, Builtin::ConstantP | Builtin::ObjectSize | Builtin::DynamicObjectSize)
            }
            ExprKind::Load(place) => self.is_in_local(place),
            ExprKind::AddressOf(inner) | ExprKind::Deref(inner) | ExprKind::Member { base: inner, .. } => all(&[inner]),
            _ if !is_integral(id) => false,
            ExprKind::Convert(operand) | ExprKind::Unary { operand, .. } => is_integral(operand) && all(&[operand]),
            ExprKind::Binary { op: BinaryOp::Div | BinaryOp::Rem, left, right } => {
                self.constant_bits(right).is_some_and(|divisor| (1..=i32::MAX as u128).contains(&divisor))
                    && all(&[left])
            }
            ExprKind::Binary { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Logical { left, right, .. }
            | ExprKind::PointerDifference { left, right }
            | ExprKind::PointerAdd { pointer: left, index: right, .. } => {
                is_integral(left) && is_integral(right) && all(&[left, right])
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                is_integral(condition) && all(&[condition, then, otherwise])
            }
            _ => false,
        }
    }

    fn is_in_local(&self, mut place: ExprId) -> bool {
        while let ExprKind::Member { base, .. } = self.body[place].kind {
            place = base;
        }
        matches!(self.body[place].kind, ExprKind::Local(_))
    }
}
