//! Finds the instructions that would get cheaper if more were known, and the joins above them whose edges may know it.
//!
//! The search goes up from the use, since a use that is worth a copy is much rarer than a join. It only guesses, from
//! the arguments of the edges and the tests before them. What an edge does know is for the path solver to say.

use crate::limits::paths::{SIMULATED_INSTRUCTIONS, SPLIT_ARM_BLOCKS, SPLIT_CHAIN_DEPTH, SPLIT_DISTANCE, SPLIT_EDGES};
use crate::paths::survey::condition_of;
use smallvec::SmallVec;
use std::cell::OnceCell;
use weft_ir::{Block, Computation, Dominators, Function, Op, Symbols, Value};

/// What an edge into a join is asked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// Is this parameter of the join, or this value from above it, a constant?
    Constant(Value),
    /// Do ranges or relations decide this comparison?
    Outcome(Value),
    /// Is the result of this minimum, maximum, magnitude or remainder one of its operands? Or else, is neither operand
    /// of this signed division negative?
    Operands(Value),
}

/// An instruction of `block` gains if an edge into `join` can answer the question.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub join: Block,
    pub block: Block,
    pub question: Question,
}

/// The condition of a branch shortly before an edge into a join.
#[derive(Clone, Copy)]
struct Test {
    join: Block,
    condition: Value,
}

/// The search in one block.
struct Finder<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    dominators: &'a Dominators,
    block: Block,
    /// Before the joins that are near enough, the nearest first.
    tests: OnceCell<SmallVec<[Test; 16]>>,
    uses: &'a mut Vec<Use>,
}

/// Sorted by join, and then by block.
pub fn find_uses(func: &Function, symbols: &Symbols, dominators: &Dominators) -> Vec<Use> {
    let mut uses = Vec::new();
    for &block in dominators.order() {
        let mut finder = Finder { func, symbols, dominators, block, tests: OnceCell::new(), uses: &mut uses };
        let is_in_join = is_join(func, dominators, block);
        for user in func.instructions(block).take(SIMULATED_INSTRUCTIONS) {
            finder.visit(user, is_in_join);
        }
    }
    uses.sort_unstable();
    uses.dedup();
    uses
}

/// A copy of a loop's header would make a second way into the loop, so that does not count.
fn is_join(func: &Function, dominators: &Dominators, block: Block) -> bool {
    let edges = func.incoming(block);
    (2..=SPLIT_EDGES).contains(&edges.len())
        && !edges.iter().any(|&edge| dominators.dominates(block, func.source(edge)))
}

impl Finder<'_> {
    #[inline]
    fn visit(&mut self, user: Value, is_in_join: bool) {
        let func = self.func;
        match func.op(user) {
            Op::Call => self.want_constant(measured_string(func, self.symbols, user).unwrap_or(func.operand(user, 0))),
            Op::MemCopy | Op::MemMove | Op::MemSet => self.want_constant(func.operand(user, 2)),
            Op::UDiv | Op::FDiv => self.want_constant(func.operand(user, 1)),
            Op::SDiv | Op::SRem | Op::URem => {
                self.want_constant(func.operand(user, 1));
                self.want_ranges(user, Question::Operands(user));
            }
            Op::SMin | Op::SMax | Op::UMin | Op::UMax | Op::Abs => {
                if is_in_join {
                    self.visit_arithmetic(user);
                }
                self.want_ranges(user, Question::Operands(user));
            }
            Op::Mul => {
                self.want_constant(func.operand(user, 0));
                self.want_constant(func.operand(user, 1));
            }
            Op::Select => {
                let condition = func.operand(user, 0);
                self.want_constant(condition);
                self.want_outcome(condition);
            }
            Op::Load if self.may_read_constant(user) => self.want_constant(func.operand(user, 0)),
            op if is_in_join && op.is_arithmetic() => self.visit_arithmetic(user),
            _ => {}
        }
    }

    /// Plain arithmetic saves too little to pay for copying more than the join. The join's own branch is the threader's
    /// business.
    fn visit_arithmetic(&mut self, user: Value) {
        let func = self.func;
        let Some(operand) = sole_variable(func, user) else { return };
        if condition_of(func, self.block) == Some(user) {
            return;
        }

        let join = if func.block_of(operand) == Some(self.block) {
            self.join_passing_constant(operand)
        } else {
            self.join_after_test(operand)
        };
        if join == Some(self.block) {
            self.note(self.block, Question::Constant(operand));
            self.want_outcome(user);
        }
    }

    /// Follows the value back to one from which it would fold.
    fn want_constant(&mut self, mut value: Value) {
        let func = self.func;
        for _ in 0..SPLIT_CHAIN_DEPTH {
            if func.is_constant(value) {
                return;
            }
            if let Some(join) = self.join_passing_constant(value).or_else(|| self.join_after_test(value)) {
                return self.note(join, Question::Constant(value));
            }

            let op = func.op(value);
            let would_fold = op.is_arithmetic() || (op == Op::Load && self.may_read_constant(value));
            match sole_variable(func, value) {
                Some(operand) if would_fold => value = operand,
                _ => return,
            }
        }
    }

    fn want_outcome(&mut self, condition: Value) {
        if self.func.op(condition).is_int_comparison() {
            self.want_ranges(condition, Question::Outcome(condition));
        }
    }

    /// For a question about the operands of an instruction, which must all exist at the top of the join.
    fn want_ranges(&mut self, instruction: Value, question: Question) {
        let func = self.func;
        let with_parameter = func.operands(instruction).filter_map(|operand| self.join_of_parameter(operand));
        let nearest = with_parameter.max_by_key(|&join| self.dominators.depth(join));
        let Some(join) = nearest.or_else(|| self.join_after_comparison(instruction)) else { return };

        let exists_at_top = |operand: Value| match func.block_of(operand) {
            Some(home) if home == join => func.op(operand) == Op::Param,
            Some(home) => self.dominators.dominates(home, join),
            None => true,
        };
        if func.operands(instruction).all(exists_at_top) {
            self.note(join, question);
        }
    }

    fn note(&mut self, join: Block, question: Question) {
        self.uses.push(Use { join, block: self.block, question });
    }

    /// Whether the load is from a constant table, or through a parameter that may point to one.
    fn may_read_constant(&self, load: Value) -> bool {
        let func = self.func;
        let is_table =
            |address| func.as_address(address).is_some_and(|(symbol, _)| self.symbols.constant_data(symbol).is_some());

        let pointer = func.operand(load, 0);
        match func.op(pointer) {
            Op::PtrAdd => is_table(func.operand(pointer, 0)),
            Op::Param => self
                .join_of_parameter(pointer)
                .is_some_and(|join| func.incoming(join).iter().any(|&edge| is_table(func.argument_for(edge, pointer)))),
            _ => false,
        }
    }

    /// The join near enough that has the value as a parameter, if some edge passes a constant for it.
    fn join_passing_constant(&self, value: Value) -> Option<Block> {
        let func = self.func;
        let join = self.join_of_parameter(value)?;
        let passes_constant = |&edge| matches!(func.op(func.argument_for(edge, value)), Op::Const | Op::Address);
        if func.incoming(join).iter().any(passes_constant) { Some(join) } else { None }
    }

    /// A join near enough with an edge on which a test may have left the value a constant.
    fn join_after_test(&self, value: Value) -> Option<Block> {
        let func = self.func;
        let home = func.block_of(value)?;
        if !func.ty(value).is_int() {
            return None;
        }
        let is_above = |join| home != join && self.dominators.dominates(home, join);
        let test = self.tests().iter().find(|test| may_pin(func, test.condition, value) && is_above(test.join))?;
        Some(test.join)
    }

    /// The join that has the value as a parameter, if it is near enough.
    fn join_of_parameter(&self, value: Value) -> Option<Block> {
        if self.func.op(value) != Op::Param {
            return None;
        }
        let join = self.func.block_of(value)?;
        let is_near = self.dominators.depth(self.block) <= self.dominators.depth(join) + SPLIT_DISTANCE;
        if is_near && is_join(self.func, self.dominators, join) { Some(join) } else { None }
    }

    /// A join near enough that follows a comparison of all the instruction's variables.
    fn join_after_comparison(&self, instruction: Value) -> Option<Block> {
        let func = self.func;
        let compares_them = |condition: Value| {
            let is_compared = |operand| func.operands(condition).any(|compared| compared == operand);
            func.op(condition).is_int_comparison()
                && func.operands(instruction).all(|operand| func.is_constant(operand) || is_compared(operand))
        };
        self.tests().iter().find(|test| compares_them(test.condition)).map(|test| test.join)
    }

    fn tests(&self) -> &[Test] {
        self.tests.get_or_init(|| {
            let mut tests = SmallVec::new();
            let above = std::iter::successors(Some(self.block), |&block| self.dominators.parent(block));
            for join in above.take(SPLIT_DISTANCE as usize + 1) {
                if is_join(self.func, self.dominators, join) {
                    add_tests_before(self.func, join, &mut tests);
                }
            }
            tests
        })
    }
}

fn add_tests_before(func: &Function, join: Block, tests: &mut SmallVec<[Test; 16]>) {
    for &edge in func.incoming(join) {
        let mut block = func.source(edge);
        for _ in 0..SPLIT_ARM_BLOCKS {
            if let Some(condition) = condition_of(func, block) {
                tests.push(Test { join, condition });
            }
            let &[before] = func.incoming(block) else { break };
            block = func.source(before);
        }
    }
}

/// Whether one way of a branch or a switch on the condition leaves the value only one possibility.
fn may_pin(func: &Function, condition: Value, value: Value) -> bool {
    condition == value
        || matches!(func.op(condition), Op::Eq | Op::Ne)
            && func.operand(condition, 0) == value
            && func.is_constant(func.operand(condition, 1))
}

/// The argument of a call that computes the length of a string.
#[inline]
pub fn measured_string(func: &Function, symbols: &Symbols, call: Value) -> Option<Value> {
    let measures = symbols[func.callee(call)?].computes == Some(Computation::StringLength);
    if measures { func.operands(call).nth(1) } else { None }
}

/// The instruction's only operand that is no constant.
fn sole_variable(func: &Function, instruction: Value) -> Option<Value> {
    if func.op(instruction) == Op::Param {
        return None;
    }
    let mut variables = func.operands(instruction).filter(|&operand| !func.is_constant(operand));
    let first = variables.next()?;
    if variables.all(|other| other == first) { Some(first) } else { None }
}
