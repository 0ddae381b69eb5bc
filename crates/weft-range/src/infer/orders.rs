//! Sharpens a comparison or a difference with what is known of how its two operands compare.
//!
//! After `a < b`, the ranges of `a` and `b` may still overlap, and yet `b - a` is positive. Only comparisons of just
//! these two values are used here. Chains of them are for `crate::relations`.

use super::view::{Comparison, Comparisons, Term, View};
use crate::domain::{Floats, Nans, Range, RangeId};
use crate::transfer::{Operation, Orders};
use weft_ir::{Op, Promises, Type};

/// How one term may stand to another.
#[derive(Clone, Copy)]
pub struct KnownOrders {
    /// Also for floats.
    signed: Orders,
    unsigned: Orders,
}

impl KnownOrders {
    pub fn between<'a>(view: &mut impl View<'a>, left: Term, right: Term) -> KnownOrders {
        let mut found = Comparisons::new();
        view.comparisons(left, &mut found);
        KnownOrders::given(found.iter().copied(), left, right)
    }

    /// By those of the comparisons that are of just these two terms.
    #[inline]
    pub fn given(comparisons: impl Iterator<Item = Comparison>, left: Term, right: Term) -> KnownOrders {
        let mut signed = Orders::all();
        let mut unsigned = Orders::all();
        for known in comparisons {
            let Some(orders) = known.orders_of(left, right) else { continue };
            if matches!(known.op, Op::ULt | Op::ULe) {
                unsigned &= orders;
            } else {
                signed &= orders;
            }
        }

        // The two readings agree on equality, and on nothing else.
        let carried_over = |orders: Orders| if orders == Orders::EQUAL { orders } else { orders | !Orders::EQUAL };
        KnownOrders { signed: signed & carried_over(unsigned), unsigned: unsigned & carried_over(signed) }
    }

    /// Those in the reading that the comparison uses.
    #[inline]
    pub fn seen_by(self, comparison: Op) -> Orders {
        if matches!(comparison, Op::ULt | Op::ULe) { self.unsigned } else { self.signed }
    }

    /// The answers that a comparison of the two may give.
    pub fn test(self, comparison: Op) -> Range {
        self.seen_by(comparison).test(comparison)
    }

    fn says_nothing(self) -> bool {
        self.signed == Orders::all() && self.unsigned == Orders::all()
    }

    fn difference(self, ty: Type, promises: Promises) -> Range {
        let unequal = Orders::LESS | Orders::GREATER;
        if !self.signed.intersects(unequal) || !self.unsigned.intersects(unequal) {
            return Range::constant(ty, 0);
        }

        // A difference that wraps may have either sign.
        let signs = if promises.contains(Promises::NSW) { self.signed } else { self.signed | unequal };
        let mut range = Range::empty(ty);
        if signs.contains(Orders::LESS) {
            range = range.union(&Range::unsigned(ty, ty.sign_bit(), ty.mask()));
        }
        if signs.contains(Orders::EQUAL) {
            range = range.union(&Range::constant(ty, 0));
        }
        if signs.contains(Orders::GREATER) {
            range = range.union(&Range::unsigned(ty, 1, ty.sign_bit() - 1));
        }
        range
    }

    /// Equal infinities give a NaN, and equal numbers a zero whose sign the rounding mode decides.
    fn float_difference(self, ty: Type) -> Range {
        let orders = self.signed;
        let zero = if orders.contains(Orders::EQUAL) { 0.0 } else { -0.0 };
        let low = if orders.contains(Orders::LESS) { f64::NEG_INFINITY } else { -zero };
        let high = if orders.contains(Orders::GREATER) { f64::INFINITY } else { zero };
        let nans = if orders.intersects(Orders::OF_ITSELF) { Nans::all() } else { Nans::empty() };
        Floats::new(ty, low, high, nans).into()
    }
}

/// Runs a forward transfer function, and narrows its result by the order of the operands.
#[inline]
pub fn forward_with_orders<'a>(
    view: &mut impl View<'a>,
    operation: Operation,
    operands: [Term; 2],
    ranges: [RangeId; 2],
) -> RangeId {
    let func = view.func();
    let op = operation.instruction.op;
    let ty = func.ty(operands[0].value);
    let range = view.transfers().forward(operation, ty, ranges);

    let is_open_comparison = (op.is_int_comparison() || op.is_float_comparison()) && range == RangeId::FULL;
    let may_gain = is_open_comparison || matches!(op, Op::Sub | Op::FSub);
    if !may_gain || operands.iter().any(|operand| func.op(operand.value) == Op::Const) {
        return range;
    }
    let orders = KnownOrders::between(view, operands[0], operands[1]);
    if orders.says_nothing() {
        return range;
    }

    let implied = match op {
        Op::Sub => orders.difference(ty, operation.instruction.promises()),
        Op::FSub => orders.float_difference(ty),
        _ => orders.test(op),
    };
    let transfers = view.transfers();
    let implied = transfers.store.intern(&implied);
    let range = transfers.store.intersection(range, implied);
    if op != Op::Sub || orders.unsigned.contains(Orders::LESS) {
        return range;
    }

    // What is subtracted is not the greater, so the difference does not wrap.
    let instruction = operation.instruction.with_promises(Promises::NUW);
    let unwrapped = transfers.forward(Operation { instruction, ..operation }, ty, ranges);
    transfers.store.intersection(range, unwrapped)
}
