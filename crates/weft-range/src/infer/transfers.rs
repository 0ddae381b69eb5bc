//! The transfer functions on interned ranges. Functions repeat themselves, so each answer is remembered.

use crate::domain::{Collector, Known, Range, RangeId, Store};
use crate::limits;
use crate::transfer::{Operation, backward, forward};
use rustc_hash::{FxBuildHasher, FxHashMap};
use weft_ir::{Block, Case, Edge, Function, Op, Promises, Symbol, Symbols, Type};

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    /// To the operand of this number.
    Backward(usize),
}

/// All that the answer of a transfer function depends on.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    /// The operation, its types and the direction, packed into one word to be hashed quickly.
    form: u64,
    operands: [RangeId; 2],
    result: RangeId,
}

impl Question {
    #[inline]
    fn new(operation: Operation, first: Type, direction: Direction, operands: [RangeId; 2], result: RangeId) -> Self {
        let instruction = operation.instruction;
        let type_code = |ty: Type| u64::from(ty.bits()) << 1 | u64::from(ty.is_float());
        let direction_code = match direction {
            Direction::Forward => 0,
            Direction::Backward(index) => 1 + index as u64,
        };
        let form = instruction.op as u64
            | type_code(instruction.ty) << 8
            | type_code(first) << 20
            | u64::from(operation.same_operands) << 32
            | direction_code << 33
            | u64::from(instruction.promises().bits()) << 40;
        Question { form, operands, result }
    }
}

/// An operation has one operand, whose range is then given twice, or two. `first` is always the first one's type.
pub struct Transfers<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub store: Store,
    answers: FxHashMap<Question, RangeId>,
    /// The values that take each edge of a switch, the default aside.
    case_ranges: FxHashMap<Edge, RangeId>,
    /// By table, type of entry and range of offsets.
    pub(super) tables: FxHashMap<(Symbol, Type, RangeId), RangeId>,
}

impl<'a> Transfers<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols) -> Self {
        // Growing the tables from nothing would cost more than using them.
        let expected = func.value_count() / limits::VALUES_PER_RANGE;
        Transfers {
            func,
            symbols,
            store: Store::with_capacity(expected),
            answers: FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher),
            case_ranges: FxHashMap::default(),
            tables: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn forward(&mut self, operation: Operation, first: Type, operands: [RangeId; 2]) -> RangeId {
        if stays_unknown(operation, operands) {
            return RangeId::FULL;
        }
        let question = Question::new(operation, first, Direction::Forward, operands, RangeId::FULL);
        self.answer(question, operation, first, |_, ranges| forward(operation, ranges))
    }

    /// What the operand of this number can be if the result lies in `result`. May give more than the operand's range.
    pub fn backward(
        &mut self,
        operation: Operation,
        first: Type,
        result: RangeId,
        operands: [RangeId; 2],
        index: usize,
    ) -> RangeId {
        let other = operands[1 - index];
        match (operation.instruction.op, result) {
            _ if operation.same_operands => {}
            (Op::Eq, RangeId::TRUE) | (Op::Ne, RangeId::FALSE) => return other,
            (Op::Eq | Op::Ne, _) if self.store.as_constant(other).is_none() => return RangeId::FULL,
            (Op::Add | Op::Sub | Op::Xor, _) if other == RangeId::FULL => return RangeId::FULL,
            _ => {}
        }

        let question = Question::new(operation, first, Direction::Backward(index), operands, result);
        self.answer(question, operation, first, |store, ranges| {
            let result = store.get(result, operation.instruction.ty);
            backward(operation, &result, ranges, index, operand_type(operation, first, index))
        })
    }

    /// The remembered answer, or else that of `transfer` on the operands' ranges.
    #[inline]
    fn answer(
        &mut self,
        question: Question,
        operation: Operation,
        first: Type,
        transfer: impl FnOnce(&Store, &[Range]) -> Range,
    ) -> RangeId {
        let store = &mut self.store;
        let [left, right] = question.operands;
        *self.answers.entry(question).or_insert_with(|| {
            let left = store.get(left, first);
            let answer = match operation.instruction.op.arity() {
                Some(1) => transfer(store, &[left]),
                _ => transfer(store, &[left, store.get(right, operand_type(operation, first, 1))]),
            };
            store.intern(&answer)
        })
    }

    /// The members of the switched value's range that take this edge.
    pub fn switched(&mut self, edge: Edge, range: RangeId) -> RangeId {
        let func = self.func;
        let block = func.source(edge);
        if let Some(bits) = self.store.as_constant(range) {
            return if func.switch_edge(block, bits as u64) == edge { range } else { RangeId::EMPTY };
        }

        let is_default = func.outgoing(block)[0] == edge;
        if is_default {
            let switch = func.end_of(block);
            let members = self.store.get(range, func.ty(func.operand(switch, 0)));
            return self.store.intern(&unlisted(&members, func.cases(switch)));
        }

        if !self.case_ranges.contains_key(&edge) {
            self.gather_cases(block);
        }
        self.store.intersection(range, self.case_ranges[&edge])
    }

    /// Does all of a switch's edges at once, since finding one edge's cases costs as much.
    fn gather_cases(&mut self, block: Block) {
        let func = self.func;
        let switch = func.end_of(block);
        let edges = func.outgoing(block);
        self.case_ranges.extend(edges.iter().map(|&edge| (edge, RangeId::EMPTY)));

        let mut cases = func.cases(switch).to_vec();
        cases.sort_unstable_by_key(|case| case.successor);
        for group in cases.chunk_by(|one, other| one.successor == other.successor) {
            let mut listed = Collector::new(func.ty(func.operand(switch, 0)).bits());
            for case in group {
                listed.push(case.low, case.high);
            }
            let range = self.store.intern(&listed.finish(Known::NOTHING).into());
            self.case_ranges.insert(edges[group[0].successor as usize], range);
        }
    }
}

fn operand_type(operation: Operation, first: Type, index: usize) -> Type {
    if index == 1 && operation.instruction.op == Op::PtrAdd { Type::I64 } else { first }
}

/// Whether operands that may be anything leave the result so, or all but so. Most operations end here.
#[inline]
fn stays_unknown(operation: Operation, [left, right]: [RangeId; 2]) -> bool {
    let is_either_unknown = left == RangeId::FULL || right == RangeId::FULL;
    let are_both_unknown = left == RangeId::FULL && right == RangeId::FULL;
    match operation.instruction.op {
        _ if operation.same_operands => false,
        Op::Add | Op::Sub => is_either_unknown && !operation.instruction.promises().contains(Promises::NUW),
        Op::Eq | Op::Ne | Op::Xor => is_either_unknown,
        Op::Trunc | Op::PtrToInt | Op::IntToPtr | Op::PtrAdd => left == RangeId::FULL,
        Op::SLt | Op::SLe | Op::ULt | Op::ULe | Op::And | Op::Or | Op::Mul => are_both_unknown,
        _ => false,
    }
}

/// The members that go to a switch's default: the gaps between its cases.
fn unlisted(range: &Range, cases: &[Case]) -> Range {
    let mut gaps = Collector::new(range.ints().width());
    for &(low, high) in &range.ints().spans::<u64>() {
        let first_nearby = cases.partition_point(|case| case.high < low);
        let nearby = cases[first_nearby..].iter().take_while(|case| case.low <= high);

        // None once a case has reached the greatest number.
        let mut gap_start = Some(low);
        for case in nearby.filter(|case| case.successor != 0) {
            if let Some(start) = gap_start.filter(|&start| start < case.low) {
                gaps.push(start, case.low - 1);
            }
            gap_start = case.high.checked_add(1);
        }
        if let Some(start) = gap_start {
            gaps.push(start, high);
        }
    }
    gaps.finish(range.ints().known).into()
}
