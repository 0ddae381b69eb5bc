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

use super::lowerer::Lowerer;
use crate::builtin::Builtin;
use crate::lower::code::{Exit, RARELY};
use crate::lower::emit::emitter::Overflow;
use crate::lower::source::Source;
use crate::lower::value::Shape;
use crate::tree::{BinaryOp, Body, ExprId, ExprKind};

/// An operand that nests deeper is taken to be able to fault.
const DEEPEST_EXAMINED: u32 = 12;

impl Lowerer<'_> {
    /// The value that a scalar expression would have. Only a hint may use it.
    pub(super) fn unevaluated(&mut self, id: ExprId, lower: fn(&mut Self, ExprId) -> Value) -> Value {
        let sanitizers = std::mem::take(&mut self.emit.sanitizers);
        let value = self.unevaluated_and_unchecked(id, lower);
        self.emit.sanitizers = sanitizers;
        value
    }

    fn unevaluated_and_unchecked(&mut self, id: ExprId, lower: fn(&mut Self, ExprId) -> Value) -> Value {
        if !is_harmless(&self.source, id, DEEPEST_EXAMINED) {
            return self.in_block_that_never_runs(id, lower);
        }

        let first = self.emit.code.value_count();
        let overflow = self.emit.replace_overflow(Overflow::Wraps);
        let value = lower(self, id);
        self.emit.replace_overflow(overflow);

        for made in (first..self.emit.code.value_count()).map(Value::new) {
            self.emit.code.set_promises(made, Promises::empty());
        }
        value
    }

    fn in_block_that_never_runs(&mut self, id: ExprId, lower: fn(&mut Self, ExprId) -> Value) -> Value {
        let ty = self.source.scalar_type(self.body[id].ty);
        let code = &mut self.emit.code;
        let nothing = code.undef(ir::Type::I1);
        let runs = code.ask_if_constant(nothing);
        let operand = code.add_block();
        let join = code.add_block();
        let skip = Exit { block: join, argument: Some(code.undef(ty)) };
        code.branch(runs, operand.into(), skip, RARELY);

        code.enter(operand);
        let value = lower(self, id);
        self.emit.code.jump(join, &[value]);
        self.emit.code.enter_with_one(join, ty)
    }
}

/// Whether evaluating an expression can neither fault nor raise a floating-point exception.
fn is_harmless(source: &Source<'_>, id: ExprId, depth: u32) -> bool {
    let body = source.body;
    let are_harmless =
        |operands: &[ExprId]| depth > 0 && operands.iter().all(|&operand| is_harmless(source, operand, depth - 1));
    let is_integral = |id: ExprId| {
        matches!(source.shape(body[id].ty), Shape::Scalar(ty) if ty.is_int_or_ptr())
            && !source.types.is_half(body[id].ty)
    };

    match body[id].kind {
        ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::String(_) => true,
        ExprKind::Builtin { builtin, .. } => {
            matches!(builtin, Builtin::ConstantP | Builtin::ObjectSize | Builtin::DynamicObjectSize)
        }
        ExprKind::Load(place) => is_in_local(body, place),
        ExprKind::AddressOf(inner) | ExprKind::Deref(inner) | ExprKind::Member { base: inner, .. } => {
            are_harmless(&[inner])
        }
        _ if !is_integral(id) => false,
        ExprKind::Convert(operand) | ExprKind::Unary { operand, .. } => {
            is_integral(operand) && are_harmless(&[operand])
        }
        ExprKind::Binary { op: BinaryOp::Div | BinaryOp::Rem, left, right } => {
            let is_positive =
                source.constant_bits(right).is_some_and(|divisor| (1..=i32::MAX as u128).contains(&divisor));
            is_positive && are_harmless(&[left])
        }
        ExprKind::Binary { left, right, .. }
        | ExprKind::Compare { left, right, .. }
        | ExprKind::Logical { left, right, .. }
        | ExprKind::PointerDifference { left, right }
        | ExprKind::PointerAdd { pointer: left, index: right, .. } => {
            is_integral(left) && is_integral(right) && are_harmless(&[left, right])
        }
        ExprKind::Conditional { condition, then, otherwise } => {
            is_integral(condition) && are_harmless(&[condition, then, otherwise])
        }
        _ => false,
    }
}

fn is_in_local(body: &Body, mut place: ExprId) -> bool {
    while let ExprKind::Member { base, .. } = body[place].kind {
        place = base;
    }
    matches!(body[place].kind, ExprKind::Local(_))
}
