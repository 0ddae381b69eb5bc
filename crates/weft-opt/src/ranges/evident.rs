//! Decides the branches whose conditions give their own answer.
//!
//! GCC drops the call in `if (flags & 0) trace();` even at `-O0`, and programs rely on that to link. This pass takes
//! the range of a condition from its expression alone. It follows no variable, and assumes a promise only where
//! GCC does without optimizing: in `x + 1 < x` and `abs(x) < 0`.
//!
//! Cost: on code as it is lowered, a glance at most branches, and a bounded number of steps for the rest.

use super::edit::Edit;
use crate::changed::Changed;
use crate::context::Context;
use crate::dead_code::remove_dead_code;
use crate::memory::split_address;
use crate::options::Level;
use crate::simplify::{fold_constants, string_result};
use smallvec::SmallVec;
use std::cmp::Ordering;
use weft_ir::{Attributes, Block, Case, Function, Op, Promises, Symbol, Symbols, Terminator, Type, Value};
use weft_range::Range;

/// How many values are looked at for one branch.
const STEPS_PER_BRANCH: u32 = 64;
/// A decision can settle a `?:` or an `&&` whose value is part of another condition.
const MOST_ROUNDS: usize = 4;
/// The greatest distance, in instructions, at which two loads are seen to read the same.
const FARTHEST_TWIN: usize = 16;

pub fn decide_evident_branches(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_unoptimized = func.own_level().unwrap_or(cx.options.level) == Level::O0;
    let mut changed = false;
    for _ in 0..MOST_ROUNDS {
        let open: Vec<Block> = func.blocks().filter(|&block| may_be_evident(func, cx.symbols, block)).collect();
        let mut decided = false;
        for block in open {
            let edit = Reader { func, symbols: cx.symbols, is_unoptimized, steps: STEPS_PER_BRANCH }.decide(block);
            decided |= edit.is_some_and(|edit| edit.apply(func, cx));
        }
        if !decided {
            break;
        }
        remove_dead_code(func, cx);
        changed = true;
    }
    Changed::Graph.only_if(changed)
}

/// A quick test, which is false for the commonest conditions: a variable against another or against a modest number.
fn may_be_evident(func: &Function, symbols: &Symbols, block: Block) -> bool {
    let end = func.end_of(block);
    if !matches!(func.op(end), Op::Branch | Op::Switch) {
        return false;
    }
    let test = func.operand(end, 0);
    let op = func.op(test);
    if !op.is_int_comparison() {
        return !is_unknown(func, symbols, test);
    }
    let is_variable = |value| is_unknown(func, symbols, without_extension(func, value));
    let (left, right) = func.operand_pair(test);
    let (variable, other) = if func.is_constant(left) { (right, left) } else { (left, right) };
    let is_equality = matches!(op, Op::Eq | Op::Ne);
    match func.as_i64(other) {
        Some(0) if is_equality && func.op(variable) == Op::And => {
            let (masked, mask) = func.operand_pair(variable);
            !is_unknown(func, symbols, masked) || func.as_bits(mask).is_none_or(|mask| mask == 0)
        }
        _ if !is_variable(variable) => true,
        Some(1..=126) => false,
        Some(0) => !is_equality && (matches!(op, Op::ULt | Op::ULe) || func.op(variable) == Op::ZExt),
        Some(_) => !is_equality || !is_unknown(func, symbols, variable),
        None => !is_variable(other) || is_same(func, variable, other, &mut { STEPS_PER_BRANCH }),
    }
}

/// Whether the value may be any of its type, for all that this pass can tell.
fn is_unknown(func: &Function, symbols: &Symbols, value: Value) -> bool {
    func.op(value) == Op::Load || func.op(value) == Op::Call && !calls_library(func, symbols, value)
}

fn calls_library(func: &Function, symbols: &Symbols, call: Value) -> bool {
    func.callee(call).is_some_and(|callee| symbols[callee].has(Attributes::LIBRARY))
}

fn without_extension(func: &Function, value: Value) -> Value {
    if matches!(func.op(value), Op::ZExt | Op::SExt) { func.operand(value, 0) } else { value }
}

/// Whether two values are one expression, written twice.
fn is_same(func: &Function, one: Value, other: Value, steps: &mut u32) -> bool {
    if one == other {
        return true;
    }
    let op = func.op(one);
    if *steps == 0 || op != Op::Load && !op.is_arithmetic() || func.instruction(one) != func.instruction(other) {
        return false;
    }
    *steps -= 1;
    let sees = |later: Value, earlier: Value| {
        let before = std::iter::successors(Some(later), |&value| func.previous(value)).take(FARTHEST_TWIN);
        before.take_while(|&value| !func.has_effect(value)).any(|value| value == earlier)
    };
    if func.operands(one).zip(func.operands(other)).all(|(left, right)| is_same(func, left, right, steps)) {
        let reads_state = op == Op::Load || func.depends_on_rounding(func.instruction(one));
        return !reads_state || sees(one, other) || sees(other, one);
    }
    op.is_commutative()
        && (0..2).all(|side| is_same(func, func.operand(one, side), func.operand(other, 1 - side), steps))
}

/// Whether one operand of the instruction is the other, inverted.
fn has_opposite_operands(func: &Function, value: Value, steps: &mut u32) -> bool {
    (0..2).any(|side| {
        let inverted = func.operand(value, side);
        func.op(inverted) == Op::Xor
            && func.as_i64(func.operand(inverted, 1)) == Some(-1)
            && is_same(func, func.operand(inverted, 0), func.operand(value, 1 - side), steps)
    })
}

/// Whether one pointer is the start of a stack slot, and the other of a symbol.
fn are_local_and_global(func: &Function, one: Value, other: Value) -> bool {
    matches!((func.op(one), func.op(other)), (Op::SlotAddress, Op::Address) | (Op::Address, Op::SlotAddress))
        && split_address(func, one).1 == 0
        && split_address(func, other).1 == 0
}

struct Reader<'a> {
    func: &'a mut Function,
    symbols: &'a Symbols,
    /// No later pass will make a constant of what is none yet.
    is_unoptimized: bool,
    steps: u32,
}

impl Reader<'_> {
    fn decide(&mut self, block: Block) -> Option<Edit> {
        let end = self.func.end_of(block);
        let range = self.range(self.func.operand(end, 0));
        match self.func.terminator(block) {
            Terminator::Branch { if_true, if_false, .. } => {
                Some(Edit::Take(if range.as_bool()? { if_true } else { if_false }))
            }
            Terminator::Switch { cases, edges, .. } => {
                if let Some(bits) = range.as_constant() {
                    return Some(Edit::Take(self.func.switch_edge(block, bits as u64)));
                }
                let kept: Vec<Case> = cases.iter().copied().filter(|case| range.meets(case.low, case.high)).collect();
                match kept.len() {
                    0 => Some(Edit::Take(edges[0])),
                    count if count < cases.len() => Some(Edit::Prune(end, kept, true)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn range(&mut self, value: Value) -> Range {
        let ty = self.func.ty(value);
        if self.steps == 0 {
            return Range::full(ty);
        }
        self.steps -= 1;
        // An empty range says that the operation is undefined, which is left to happen.
        self.known_range(value, ty).filter(|range| !range.is_empty()).unwrap_or_else(|| Range::full(ty))
    }

    fn known_range(&mut self, value: Value, ty: Type) -> Option<Range> {
        let func = &*self.func;
        match func.op(value) {
            Op::Const => Some(Range::constant(ty, func.as_bits(value)?)),
            Op::ThreadAddress => {
                let may_be_null = self.symbols[Symbol::from_u32(func.aux(value))].may_be_null();
                if may_be_null { None } else { Some(Range::non_zero(ty)) }
            }
            Op::IsConstant if self.is_unoptimized => {
                Some(Range::constant(ty, func.op(func.operand(value, 0)).is_literal().into()))
            }
            Op::Call if calls_library(func, self.symbols, value) => {
                Some(Range::constant(ty, string_result(func, self.symbols, value)? as u128 & ty.mask()))
            }
            Op::Abs if func.promises(value).contains(Promises::NSW) && ty.is_int() => {
                Some(Range::unsigned(ty, 0, ty.mask() >> 1))
            }
            Op::Param => self.union_of_arguments(value),
            // These may raise exceptions, for which the program may look.
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FSqrt | Op::FloatToSInt | Op::FloatToUInt => None,
            Op::Intrinsic => None,
            op if op.is_arithmetic() && !op.is_vector_operation() && !ty.is_vector() => self.of_operation(value, ty),
            _ => None,
        }
    }

    fn union_of_arguments(&mut self, parameter: Value) -> Option<Range> {
        let edges = self.func.incoming(self.func.block_of(parameter)?);
        if edges.len() > self.steps as usize {
            return None;
        }
        let arguments: SmallVec<[Value; 4]> =
            edges.iter().map(|&edge| self.func.argument_for(edge, parameter)).collect();
        arguments.into_iter().map(|argument| self.range(argument)).reduce(|all, range| all.union(&range))
    }

    fn of_operation(&mut self, value: Value, ty: Type) -> Option<Range> {
        let instruction = self.func.instruction(value);
        let operands: SmallVec<[Value; 3]> = self.func.operands(value).collect();
        if matches!(instruction.op, Op::Eq | Op::Ne) && are_local_and_global(self.func, operands[0], operands[1]) {
            return Some(Range::constant(ty, (instruction.op == Op::Ne).into()));
        }
        if instruction.op.is_int_comparison() && operands.iter().all(|&operand| self.func.is_constant(operand)) {
            let folded = fold_constants(self.func, self.symbols, instruction, &operands)?;
            return Some(Range::constant(ty, self.func.as_bits(folded)?));
        }
        if let (Op::SLt | Op::SLe, &[left, right]) = (instruction.op, &operands[..])
            && let Some(order) = self.signed_order(left, right)
        {
            let holds = if instruction.op == Op::SLt { order.is_lt() } else { order.is_le() };
            return Some(Range::constant(ty, holds.into()));
        }
        let distance = if let [left, right] = operands[..] { self.distance(left, right) } else { None };
        let exact = match (instruction.op, distance) {
            (Op::Sub, Some(distance)) => distance,
            (Op::Eq, Some(distance)) => (distance == 0).into(),
            (Op::Ne, Some(distance)) => (distance != 0).into(),
            (Op::Xor, Some(0)) => 0,
            (Op::And, _) if has_opposite_operands(self.func, value, &mut self.steps) => 0,
            (Op::Or, _) if has_opposite_operands(self.func, value, &mut self.steps) => ty.mask(),
            _ => {
                let ranges: SmallVec<[Range; 3]> = operands.iter().map(|&operand| self.range(operand)).collect();
                return Some(weft_range::without_promises(self.func, value, &ranges, distance == Some(0)));
            }
        };
        Some(Range::constant(ty, exact))
    }

    /// How two signed values compare, if they are one expression but for added constants that do not overflow.
    fn signed_order(&mut self, left: Value, right: Value) -> Option<Ordering> {
        let func = &*self.func;
        let exact_op = |value: Value| func.promises(value).contains(Promises::NSW).then(|| func.op(value));
        let split = |value: Value| {
            let sign = match exact_op(value) {
                Some(Op::Add) => 1,
                Some(Op::Sub) => -1,
                _ => return (value, 0),
            };
            func.as_i64(func.operand(value, 1))
                .map_or((value, 0), |step| (func.operand(value, 0), sign * i128::from(step)))
        };
        let (left_base, left_step) = split(left);
        let (right_base, right_step) = split(right);
        let is_decided = left_step != right_step && is_same(func, left_base, right_base, &mut self.steps);
        is_decided.then(|| left_step.cmp(&right_step))
    }

    /// The bits of `left - right`, if they are one expression but for an added constant.
    fn distance(&mut self, left: Value, right: Value) -> Option<u128> {
        let func = &*self.func;
        let split = |value: Value| match func.op(value) {
            Op::Add => func.as_i64(func.operand(value, 1)).map_or((value, 0), |step| (func.operand(value, 0), step)),
            Op::PtrToInt => split_address(func, func.operand(value, 0)),
            _ => split_address(func, value),
        };
        let (left_base, left_offset) = split(left);
        let (right_base, right_offset) = split(right);
        let is_one_object = matches!(func.op(left_base), Op::Address | Op::SlotAddress)
            && func.op(left_base) == func.op(right_base)
            && func.aux(left_base) == func.aux(right_base);
        if !is_one_object && !is_same(func, left_base, right_base, &mut self.steps) {
            return None;
        }
        Some((i128::from(left_offset) - i128::from(right_offset)) as u128 & func.ty(left).mask())
    }
}
