//! Whether ranges might decide a branch that the first stage has left open.
//!
//! Most such branches test something of which nothing is known, such as a value fresh from memory. A wrong guess here
//! costs an answer or some time, never correctness. Cost: a few values.

use super::assumption::Test;
use super::direct::Choice;
use super::steps::Path;
use crate::infer::Term;
use crate::limits;
use weft_ir::{Op, Value};

impl Choice {
    /// What is compared with a constant, or else the whole operand.
    fn subject(self) -> Term {
        match self.test {
            Some(Test::Within { subject, .. }) => subject,
            _ => self.operand,
        }
    }
}

impl Path<'_> {
    /// Whether the choice is by the result of a call on the path, of which nothing before the path can tell.
    pub fn tests_own_call(&self, choice: Choice) -> bool {
        let subject = choice.subject();
        self.func.op(subject.value) == Op::Call
            && subject.step > 0
            && self.func.block_of(subject.value) == Some(self.step(subject.step).block)
    }

    pub fn ranges_may_decide(&mut self, choice: Choice) -> bool {
        let func = self.func;
        let subject = choice.subject();
        match func.op(subject.value) {
            // Only conditions say anything about these, and the nearest have been read.
            Op::Call | Op::Project | Op::Undef => false,
            Op::Param => func.block_of(subject.value) == Some(func.entry()),
            Op::Load => subject.step > 1 && self.table_index(subject).is_some(),
            // Tests of different flags in one word say nothing of each other.
            Op::And if self.is_flag_of_earlier_load(subject) => false,
            _ => !self.depends_on_new_load(subject, limits::SCREENING_DEPTH),
        }
    }

    /// Whether the choice compares two values, and an edge of the path has compared one of them with some other.
    pub fn extends_a_relation(&mut self, choice: Choice) -> bool {
        let Some(Test::Relation(asked)) = choice.test else { return false };
        self.read_steps(self.length());
        self.relates_either(asked.left, asked.right, 1) && self.ranges_may_decide(choice)
    }

    /// Whether an assumption that has been read, from this step on, compares one of the terms with some value.
    pub fn relates_either(&self, one: Term, other: Term, first_step: u32) -> bool {
        let is_asked = |term| term == one || term == other;
        self.assumptions.iter().any(|assumption| match assumption.test {
            Test::Relation(known) => assumption.step >= first_step && (is_asked(known.left) || is_asked(known.right)),
            Test::Always(_) | Test::Within { .. } => false,
        })
    }

    /// What the load adds to the address of a symbol, which may be a constant table.
    pub fn table_index(&self, load: Term) -> Option<Value> {
        let func = self.func;
        let pointer = func.operand(load.value, 0);
        if func.op(pointer) != Op::PtrAdd {
            return None;
        }
        let (table, index) = func.operand_pair(pointer);
        if func.op(table) == Op::Address { Some(index) } else { None }
    }

    fn is_flag_of_earlier_load(&mut self, masked: Term) -> bool {
        let word = self.operand(masked, 0);
        let mask = self.func.as_bits(self.func.operand(masked.value, 1));
        word.step <= 1 && self.func.op(word.value) == Op::Load && mask.is_some_and(u128::is_power_of_two)
    }

    /// Whether the term is as unknown as a load in the last block that reads nothing from the path.
    fn depends_on_new_load(&mut self, term: Term, depth: u32) -> bool {
        let func = self.func;
        let op = func.op(term.value);
        if term.step != self.length() || depth == 0 {
            return false;
        }

        let passes_it_on = match op {
            Op::Load => return self.table_index(term).is_none(),
            Op::ZExt | Op::SExt | Op::Add | Op::Sub => true,
            Op::And => func.is_constant(func.operand(term.value, 1)),
            _ => op.is_int_comparison(),
        };
        passes_it_on
            && (0..func.operands(term.value).len()).any(|index| {
                let operand = self.operand(term, index);
                self.depends_on_new_load(operand, depth - 1)
            })
    }
}
