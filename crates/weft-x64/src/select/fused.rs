//! Fused multiply-add: a product and a sum in one instruction, with one rounding.
//!
//! ```text
//! %p = fmul %a, %b
//! %s = fsub %c, %p             vfnmadd231sd %b, %a, %s
//! ```
//!
//! C calls this *contraction*. It changes results, so it follows GCC's rules, and programs compute what they do there.
//! The function must allow it. The products of a block take their turns in order. One is fused only if each of its
//! uses is a sum in its own block, perhaps after a negation, that no earlier product has taken.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Block, Function, FunctionFlags, Op, Type, Value};
use weft_target::intrinsics::Term;

use super::parts::context::Context;
use super::parts::intrinsic_use::IntrinsicUse;
use super::parts::opcodes::exact_width;
use super::parts::uses::Uses;
use super::vector::operand;
use crate::table::{Form, Length, Op as X};

/// The position of the operand that may be an address.
const LAST_SOURCE: usize = 3;

/// `±(left * right) ± addend`.
#[derive(Clone, Copy)]
pub struct MultiplyAdd {
    left: Value,
    right: Value,
    addend: Value,
    negates_product: bool,
    negates_addend: bool,
}

/// A sum that could take in a product.
#[derive(Clone, Copy)]
struct Candidate {
    sum: Value,
    product: Value,
    operation: MultiplyAdd,
}

/// The sums of a function that take in a product.
#[derive(Default)]
pub struct Contractions {
    by_sum: FxHashMap<Value, Candidate>,
}

impl Contractions {
    pub fn find(cx: &Context<'_>, order: &[Block]) -> Contractions {
        let mut contractions = Contractions::default();
        if cx.func.flags.contains(FunctionFlags::CONTRACT) && is_available(cx, Type::F64) {
            for &block in order {
                contractions.find_in_block(cx, block);
            }
        }
        contractions
    }

    fn find_in_block(&mut self, cx: &Context<'_>, block: Block) {
        let func = cx.func;
        let uses = cx.matcher.uses();
        let mut products = Vec::new();
        let mut by_product: FxHashMap<Value, SmallVec<[Candidate; 1]>> = FxHashMap::default();
        for value in func.instructions(block) {
            match float_op(func, value) {
                Op::FMul if is_available(cx, func.ty(value)) => products.push(value),
                Op::FAdd | Op::FSub => {
                    for candidate in [0, 1].into_iter().filter_map(|side| candidate(func, uses, value, side)) {
                        by_product.entry(candidate.product).or_default().push(candidate);
                    }
                }
                _ => {}
            }
        }

        for product in products {
            let Some(candidates) = by_product.get(&product) else { continue };
            let count = uses.count(product);
            let has_no_other_use = usize::from(count) == candidates.len() && count < u8::MAX;
            let is_own_addend = candidates.windows(2).any(|pair| pair[0].sum == pair[1].sum);
            let is_taken = candidates.iter().any(|candidate| self.by_sum.contains_key(&candidate.sum));
            if has_no_other_use && !is_own_addend && !is_taken {
                self.by_sum.extend(candidates.iter().map(|&candidate| (candidate.sum, candidate)));
            }
        }
    }

    /// Selects the instruction if it is such a sum, and says whether it is.
    #[inline]
    pub fn try_select(&self, cx: &mut Context<'_>, sum: Value) -> bool {
        let Some(candidate) = self.by_sum.get(&sum) else { return false };
        cx.matcher.spare_loads_if_shared(candidate.product);
        candidate.operation.define(cx, sum);
        true
    }
}

/// The operation of a scalar, or that of each lane.
fn float_op(func: &Function, value: Value) -> Op {
    func.lane_op(value).unwrap_or(func.op(value))
}

/// The sum with this operand as its product, if it is one.
fn candidate(func: &Function, uses: &Uses, sum: Value, side: usize) -> Option<Candidate> {
    let operand = func.operand(sum, side);
    let negated = negation_of(func, uses, operand);
    let product = negated.unwrap_or(operand);
    if float_op(func, product) != Op::FMul {
        return None;
    }

    let (left, right) = func.operand_pair(product);
    let subtracts = float_op(func, sum) == Op::FSub;
    let operation = MultiplyAdd {
        left,
        right,
        addend: func.operand(sum, 1 - side),
        negates_product: negated.is_some() != (subtracts && side == 1),
        negates_addend: subtracts && side == 0,
    };
    Some(Candidate { sum, product, operation })
}

/// `x`, if the value is `-x` and has one use. Legalization has made an exclusive or of a vector's negation.
fn negation_of(func: &Function, uses: &Uses, value: Value) -> Option<Value> {
    let source = |value: Value, op: Op| {
        if float_op(func, value) == op && uses.count(value) == 1 { Some(func.operand(value, 0)) } else { None }
    };
    let ty = func.ty(value);
    if !ty.is_vector() {
        return source(value, Op::FNeg);
    }

    let flipped = source(value, Op::VectorBitcast)?;
    let original = source(source(flipped, Op::Xor)?, Op::VectorBitcast)?;
    let flips_signs = func.ty(flipped).lane().bits() == ty.lane().bits()
        && func.as_splat_bits(func.operand(flipped, 1)) == Some(ty.lane().sign_bit());
    if flips_signs && func.ty(original) == ty { Some(original) } else { None }
}

/// Whether the function has the instruction for this type.
pub fn is_available(cx: &Context<'_>, ty: Type) -> bool {
    let lane = if ty.is_vector() { ty.lane() } else { ty };
    let op = if ty.is_vector() { X::Vfmadd231p } else { X::FMadd231 };
    matches!(lane, Type::F32 | Type::F64) && form_for(op, ty).exists(cx.func.features)
}

fn form_for(op: X, ty: Type) -> Form {
    let lane = if ty.is_vector() { ty.lane() } else { ty };
    op.at(exact_width(lane), Length::for_bytes(ty.bytes()))
}

/// The two rows for one pair of signs. The allocator may exchange the first two sources of either.
struct Rows {
    /// `213`.
    addend_last: X,
    /// `231`.
    addend_first: X,
}

impl MultiplyAdd {
    pub fn new(left: Value, right: Value, addend: Value) -> MultiplyAdd {
        MultiplyAdd { left, right, addend, negates_product: false, negates_addend: false }
    }

    /// What an intrinsic computes, if it does so in all lanes and rounds as usual. Its row would overwrite a factor,
    /// though the addend is what usually dies.
    pub fn of_intrinsic(func: &Function, used: IntrinsicUse) -> Option<MultiplyAdd> {
        let (negates_product, negates_addend) = match used.form.op {
            X::Vfmadd213p => (false, false),
            X::Vfmsub213p => (false, true),
            X::Vfnmadd213p => (true, false),
            X::Vfnmsub213p => (true, true),
            _ => return None,
        };
        let &[Term::Parameter(left), Term::Parameter(right), Term::Parameter(addend)] = used.instruction.inputs else {
            return None;
        };
        if func.operands(used.value).count() != used.instruction.inputs.len() {
            return None;
        }

        let [left, right, addend] = [left, right, addend].map(|parameter| used.argument(func, parameter));
        Some(MultiplyAdd { left, right, addend, negates_product, negates_addend })
    }

    pub fn define(mut self, cx: &mut Context<'_>, result: Value) {
        self.absorb_negations(cx);

        self.order_factors(cx, result);

        let ty = cx.func.ty(result);
        let rows = self.rows(ty);
        let (op, [first, second, last]) = if is_in_memory(cx, self.addend) && !is_loaded(cx, self.right) {
            (rows.addend_last, [self.left, self.right, self.addend])
        } else {
            (rows.addend_first, [self.addend, self.left, self.right])
        };
        let form = form_for(op, ty).under(cx.func.features);
        let (mut form, last) = if ty.is_vector() {
            operand::or_broadcast(cx, last, form, LAST_SOURCE)
        } else {
            (form, cx.reg_or_memory(last, form.width))
        };

        let mut operands = [cx.reg(first).into(), cx.reg(second).into(), last];
        if is_spent_first_parameter(cx, second) {
            form = form.commuted_multiply_add().expect("these rows commute");
            operands.swap(0, 1);
        }
        cx.define(result, form, &operands);
    }

    /// Only the last source can be read from memory, and only one of the first two can be overwritten.
    fn order_factors(&mut self, cx: &Context<'_>, result: Value) {
        let func = cx.func;
        let left_outlives = cx.matcher.uses().count(self.left) > 1 || func.block_of(self.left) != func.block_of(result);
        let prefers_right = is_in_memory(cx, self.left) || left_outlives || is_spent_first_parameter(cx, self.right);
        if prefers_right && !is_in_memory(cx, self.right) {
            std::mem::swap(&mut self.left, &mut self.right);
        }
    }

    fn absorb_negations(&mut self, cx: &Context<'_>) {
        let negation = |value| negation_of(cx.func, cx.matcher.uses(), value);
        for factor in [&mut self.left, &mut self.right] {
            if let Some(original) = negation(*factor) {
                *factor = original;
                self.negates_product = !self.negates_product;
            }
        }
        if let Some(original) = negation(self.addend) {
            self.addend = original;
            self.negates_addend = !self.negates_addend;
        }
    }

    fn rows(self, ty: Type) -> Rows {
        let (addend_last, addend_first) = match (ty.is_vector(), self.negates_product, self.negates_addend) {
            (false, false, false) => (X::FMadd213, X::FMadd231),
            (false, false, true) => (X::FMsub213, X::FMsub231),
            (false, true, false) => (X::FNmadd213, X::FNmadd231),
            (false, true, true) => (X::FNmsub213, X::FNmsub231),
            (true, false, false) => (X::Vfmadd213p, X::Vfmadd231p),
            (true, false, true) => (X::Vfmsub213p, X::Vfmsub231p),
            (true, true, false) => (X::Vfnmadd213p, X::Vfnmadd231p),
            (true, true, true) => (X::Vfnmsub213p, X::Vfnmsub231p),
        };
        Rows { addend_last, addend_first }
    }
}

/// Whether the instruction may read the value from where it is loaded.
fn is_loaded(cx: &Context<'_>, value: Value) -> bool {
    let ty = cx.func.ty(value);
    if ty.is_vector() { operand::is_foldable(cx, value) } else { cx.matcher.is_loaded(value, exact_width(ty)) }
}

fn is_in_memory(cx: &Context<'_>, value: Value) -> bool {
    is_loaded(cx, value) || cx.func.is_constant(value)
}

/// Such a value is the best one to overwrite, since a function's result leaves in the register where it came.
fn is_spent_first_parameter(cx: &Context<'_>, value: Value) -> bool {
    let entry = cx.func.entry();
    cx.func.parameters(entry).first() == Some(&value)
        && cx.matcher.uses().count(value) == 1
        && cx.matcher.block() == entry
}
