//! Decides what ranges allow for one instruction or one block's terminator.

use super::edit::Edit;
use weft_ir::{
    Attributes, Block, Case, Definition, Edge, Function, Op, Promises, Symbols, Terminator, Type, Value, float_to_f64,
};
use weft_range::{Point, Range, Ranges};

pub struct Planner<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub ranges: Ranges<'a>,
    pub edits: Vec<Edit>,
    /// The tests of the current block that have one answer.
    pub decided: Vec<(Value, bool)>,
    /// Whether some pointer has been compared with a symbol's address so far.
    pub compares_addresses: bool,
    /// See [`has_exclusive_pointers`]; none until it is needed.
    pub has_exclusive_pointers: Option<bool>,
    /// The run after the loop passes looks only for decided tests and cheaper operations. Those passes
    /// read a sign extension more easily, so only then does it become a zero extension.
    pub is_last_run: bool,
    pub tries_tests: bool,
}

/// Whether the function has a pointer that may equal a variable's address, though it is promised not to alias the
/// variable's name: a `restrict` parameter, or what an allocator has cut from a pool. Any pointer may be a copy of it.
fn has_exclusive_pointers(func: &Function, symbols: &Symbols) -> bool {
    let is_own_allocator =
        |callee| symbols[callee].has(Attributes::MALLOC) && !symbols[callee].has(Attributes::LIBRARY);
    let allocates = |value| func.op(value) == Op::Call && func.callee(value).is_some_and(is_own_allocator);
    func.restrict_parameters != 0 || func.all_instructions().any(allocates)
}

impl Planner<'_> {
    /// The parameters of the entry block are the function's and must stay; their uses are folded instead.
    pub fn parameters(&mut self, block: Block) {
        let func = self.func;
        for &parameter in func.parameters(block).iter().filter(|&&it| block != func.entry() && func.ty(it).is_int()) {
            let constant = self.ranges.constant(parameter, Point::Start(block));
            self.edits.extend(constant.map(|bits| Edit::Constant(parameter, bits)));
        }
    }

    pub fn instruction(&mut self, value: Value) {
        let (func, here) = (self.func, Point::Before(value));
        let (op, ty) = (func.op(value), func.ty(value));
        // Addresses have no useful constant but null, and asking for each would cost the most.
        let may_fold = (op.is_arithmetic() || op == Op::Load) && ty != Type::PTR && !func.has_effect(value);
        let constant = match ty {
            _ if !may_fold => None,
            Type::I1 if self.tries_tests => self.ranges.truth(value, here).map(u128::from),
            _ if self.is_last_run => None,
            _ => self.ranges.constant(value, here),
        };
        // An infinite result may come with an overflow or a division by zero.
        let raises = |&bits: &u128| ty.is_float() && func.may_raise(value) && float_to_f64(ty, bits).is_infinite();
        if let Some(bits) = constant.filter(|bits| !raises(bits)) {
            self.decided.extend((ty == Type::I1).then_some((value, bits != 0)));
            return self.edits.push(Edit::Constant(value, bits));
        }
        if !self.is_last_run && !matches!(op, Op::Load | Op::Branch | Op::Switch | Op::Project) {
            for (index, operand) in func.operands(value).enumerate() {
                if func.ty(operand).is_int() && !func.is_constant(operand) {
                    let constant = self.ranges.constant(operand, here);
                    self.edits.extend(constant.map(|bits| Edit::Operand(value, index, bits)));
                }
            }
        }
        self.compares_addresses |=
            matches!(op, Op::Eq | Op::Ne) && func.operands(value).any(|it| func.op(it) == Op::Address);
        if self.compares_addresses && matches!(op, Op::Load | Op::Store) {
            let edit = self.named_access(value);
            self.edits.extend(edit);
        } else if op.is_arithmetic() && !func.has_effect(value) {
            let edit = self.cheaper(value);
            self.edits.extend(edit);
        }
    }

    /// A pointer that equals a variable's address may point past the end of its neighbour instead, so it
    /// is replaced only in an access that lies inside the variable.
    fn named_access(&mut self, access: Value) -> Option<Edit> {
        let func = self.func;
        let address = self.ranges.equal_address(func.operand(access, 0), Point::Before(access))?;
        if *self.has_exclusive_pointers.get_or_insert_with(|| has_exclusive_pointers(func, self.symbols)) {
            return None;
        }
        let (symbol, start) = func.as_address(address)?;
        let Definition::Data(data) = &self.symbols[symbol].definition else { return None };
        let moved = if func.op(access) == Op::Load { access } else { func.operand(access, 1) };
        let first = u64::try_from(start.checked_add(func.offset(access).into())?).ok()?;
        (first + u64::from(func.ty(moved).bytes()) <= data.size).then_some(Edit::Address(access, address))
    }

    fn operand(&mut self, value: Value, index: usize) -> Range {
        self.ranges.at(self.func.operand(value, index), Point::Before(value))
    }

    fn cheaper(&mut self, value: Value) -> Option<Edit> {
        let (func, op, here) = (self.func, self.func.op(value), Point::Before(value));
        let same_as = |index| Edit::Same(value, func.operand(value, index), Op::ZExt);
        let mut if_non_negative = |edit| self.operand(value, 0).is_non_negative().then_some(edit);
        match op {
            Op::Abs | Op::FAbs => if_non_negative(same_as(0)),
            Op::AShr => if_non_negative(Edit::Operation(value, Op::LShr)),
            Op::UIntToFloat => if_non_negative(Edit::Operation(value, Op::SIntToFloat)),
            Op::ZExt | Op::SExt => self.extension(value),
            Op::And | Op::Or if self.tries_tests => {
                (0..2).find(|&index| self.passes_through(value, index)).map(same_as)
            }
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => {
                let (left, right) = func.operand_pair(value);
                let at_most = if matches!(op, Op::SMin | Op::SMax) { Op::SLe } else { Op::ULe };
                let mut is_ordered = |low, high| self.ranges.compare(at_most, low, high, here) == Some(true);
                let lesser = if is_ordered(left, right) { 0 } else { is_ordered(right, left).then_some(1)? };
                Some(same_as(if matches!(op, Op::SMin | Op::UMin) { lesser } else { 1 - lesser }))
            }
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem => self.division(value),
            Op::Clz | Op::Ctz if func.promises(value).is_empty() => {
                self.operand(value, 0).is_non_zero().then_some(Edit::Promise(value, Promises::IN_RANGE))
            }
            Op::Add if func.promises(value).is_empty() && !self.is_last_run => {
                let (left, right) = func.operand_pair(value);
                let tests = [(Op::SAddOverflow, Promises::NSW), (Op::UAddOverflow, Promises::NUW)];
                let kept = tests.into_iter().filter(|&(test, _)| self.ranges.never_overflows(test, left, right, here));
                Some(kept.map(|it| it.1).collect::<Promises>())
                    .filter(|it| !it.is_empty())
                    .map(|it| Edit::Promise(value, it))
            }
            _ => None,
        }
    }

    /// Whether the other operand of an `and` or an `or` changes no bit of this one.
    fn passes_through(&mut self, value: Value, index: usize) -> bool {
        if self.func.is_constant(self.func.operand(value, index)) {
            return false;
        }
        let ((zeros, ones), other) =
            (self.operand(value, index).known_bits(), self.operand(value, 1 - index).known_bits());
        let unchanged = if self.func.op(value) == Op::And { zeros | other.1 } else { ones | other.0 };
        unchanged == self.func.ty(value).mask()
    }

    fn extension(&mut self, value: Value) -> Option<Edit> {
        let (func, op, narrow) = (self.func, self.func.op(value), self.func.operand(value, 0));
        let tests_truth =
            op == Op::ZExt && func.op(narrow) == Op::Ne && func.as_bits(func.operand(narrow, 1)) == Some(0);
        if (tests_truth || func.op(narrow) == Op::Trunc) && func.ty(func.operand(narrow, 0)).is_int() {
            let (source, ty) = (func.operand(narrow, 0), func.ty(narrow));
            let range = self.ranges.at(source, Point::Before(value));
            let fits = match op {
                Op::ZExt => range.unsigned_bounds().is_some_and(|(_, high)| u128::from(high) <= ty.mask()),
                _ => range
                    .signed_bounds()
                    .is_some_and(|(low, high)| [low, high].iter().all(|&it| ty.signed(it as u128) == it.into())),
            };
            if fits && func.op(source) != Op::Undef {
                return Some(Edit::Same(value, source, op));
            }
        }
        (op == Op::SExt && self.is_last_run && self.operand(value, 0).is_non_negative())
            .then_some(Edit::Operation(value, Op::ZExt))
    }

    fn division(&mut self, value: Value) -> Option<Edit> {
        let (func, op, ty) = (self.func, self.func.op(value), self.func.ty(value));
        let ((dividend, divisor), ranges) =
            (func.operand_pair(value), [self.operand(value, 0), self.operand(value, 1)]);
        if matches!(op, Op::SDiv | Op::SRem) && !ranges.iter().all(Range::is_non_negative) {
            return None;
        }
        let unsigned = if matches!(op, Op::SDiv | Op::UDiv) { Op::UDiv } else { Op::URem };
        let below = if op == unsigned { Op::ULt } else { Op::SLt };
        if unsigned == Op::URem && self.ranges.compare(below, dividend, divisor, Point::Before(value)) == Some(true) {
            return Some(Edit::Same(value, dividend, Op::ZExt));
        }
        let fits = |narrow: &Type| {
            ranges.iter().all(|range| range.unsigned_bounds().is_some_and(|it| u128::from(it.1) <= narrow.mask()))
        };
        let is_shift = func.as_bits(divisor).is_some_and(u128::is_power_of_two);
        match [Type::I32, Type::I64].into_iter().filter(|narrow| narrow.bits() < ty.bits() && !is_shift).find(fits) {
            Some(narrow) => Some(Edit::Narrow(value, unsigned, narrow)),
            None => (op != unsigned).then_some(Edit::Operation(value, unsigned)),
        }
    }

    /// Returns the one edge that is left, if the others were ruled out.
    pub fn terminator(&mut self, block: Block) -> Option<Edge> {
        let terminator = self.func.terminator(block);
        if !matches!(terminator, Terminator::Branch { .. } | Terminator::Switch { .. }) {
            return None;
        }
        let taken = match terminator {
            // A test in this very block has just been tried.
            Terminator::Branch { condition, if_true, if_false } if self.func.block_of(condition) == Some(block) => {
                let known = self.decided.iter().find(|known| known.0 == condition).map(|known| known.1);
                let known = known.or_else(|| self.ranges.constant(condition, Point::End(block)).map(|bits| bits != 0));
                known.map(|truth| if truth { if_true } else { if_false })
            }
            _ => self.ranges.taken_edge(block),
        };
        self.decided.clear();
        self.edits.extend(taken.map(Edit::Take));
        if let (None, Terminator::Switch { value, cases, edges }) = (taken, terminator) {
            let range = self.ranges.at(value, Point::End(block));
            let kept: Vec<Case> = cases.iter().copied().filter(|case| range.meets(case.low, case.high)).collect();
            let default = self.func.target(edges[0]);
            let is_cut_off = self.func.first(default).is_some_and(|first| self.func.op(first) == Op::Unreachable);
            let needs_default = is_cut_off || self.ranges.is_possible(edges[0]);
            if !kept.is_empty() && (kept.len() < cases.len() || !needs_default) {
                self.edits.push(Edit::Prune(self.func.end_of(block), kept, needs_default));
            }
        }
        taken
    }
}
