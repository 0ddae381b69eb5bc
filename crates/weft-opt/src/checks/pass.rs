//! The walk over the checks. Each is judged by what dominates it. Cost: one walk, and none in an unchecked function.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use weft_ir::{Block, Dominators, Function, FunctionFlags, Op, PointerOperands, PointerTests, Terminator, Test, Value};

use super::addresses::{Addresses, Known, without_proved};
use super::fixed_variables::FixedVariables;
use super::{reasons, sizes};
use crate::changed::Changed;
use crate::context::Context;
use crate::pass::Pass;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Run {
    /// Inlining may yet show which object a pointer leads to.
    Early,
    Late,
    /// No access will be moved or deleted any more.
    Last,
}

pub fn prune_checks(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    prune(func, cx, Run::Early)
}

pub fn prune_checks_late(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    prune(func, cx, Run::Late)
}

pub fn prune_checks_last(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    prune(func, cx, Run::Last)
}

fn prune(func: &mut Function, cx: &mut Context<'_>, run: Run) -> Changed {
    if !func.checks_undefined_behaviour() {
        return Changed::Nothing;
    }
    let start = func.revision();
    let dominators = cx.analyses.dominators(func);
    let mut pruner = Pruner {
        addresses: Addresses::new(func, cx.symbols, &dominators),
        variables: if cx.options.enables(Pass::Checks) { FixedVariables::default() } else { FixedVariables::of(func) },
        leaders: vec![None.into(); func.value_count()],
        trusts_accesses: run == Run::Last
            && !func.flags.contains(FunctionFlags::NULL_IS_VALID)
            && !func.faults_unwind(),
        dominators: &dominators,
        left: Vec::new(),
        run,
        func,
        cx,
    };
    for &block in dominators.preorder() {
        pruner.visit(block);
    }
    let left = pruner.left;
    reasons::remark_on(&left, func, cx);
    Changed::between(start, func.revision())
}

struct Pruner<'a, 'cx> {
    func: &'a mut Function,
    cx: &'a mut Context<'cx>,
    dominators: &'a Dominators,
    run: Run,
    trusts_accesses: bool,
    addresses: Addresses<'a>,
    /// Only of unoptimized code, whose variables are all in memory.
    variables: FixedVariables,
    /// By pointer or condition: the first check of it on the line that has checked it last.
    leaders: Vec<PackedOption<Value>>,
    /// The checks that stay for good, if the reasons are wanted.
    left: Vec<Value>,
}

impl Pruner<'_, '_> {
    fn visit(&mut self, block: Block) {
        self.learn_from_branch(block);
        let mut next = self.func.first(block);
        while let Some(value) = next {
            next = self.func.next(value);
            match self.func.op(value) {
                Op::Check => match self.func.check(value).test {
                    Test::Condition => self.condition(value, block),
                    Test::Pointer(tests) => self.pointer(value, tests, block),
                },
                Op::Load | Op::Store if self.trusts_accesses => {
                    let pointer = self.func.operand(value, 0);
                    self.addresses.learn_from_access(self.func, pointer, self.func.offset(value).into(), block);
                }
                _ => {}
            }
        }
    }

    fn learn_from_branch(&mut self, block: Block) {
        let func = &*self.func;
        let &[edge] = func.incoming(block) else { return };
        let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(edge)) else { return };
        let when_unequal = if edge == if_true { Op::Ne } else { Op::Eq };
        if func.op(condition) == when_unequal && func.as_bits(func.operand(condition, 1)) == Some(0) {
            self.addresses.learn(func.operand(condition, 0), block, Known { is_non_null: true, ..Known::NOTHING });
        }
    }

    /// A check of the same pointer or condition that has run before, and has either ended the program on failure or
    /// reported it for the same line. If there is none, this check leads from here on.
    fn leader_of(&mut self, check: Value, block: Block) -> Option<Value> {
        let func = &*self.func;
        let entry = self.leaders.get_mut(func.operand(check, 1).index())?;
        let speaks_for = |&leader: &Value| {
            let is_same_line =
                func.operand(leader, 0) == func.operand(check, 0) && func.check(leader).line == func.check(check).line;
            // A weaker reaction does not do for a stronger one.
            let is_enough = func.check(leader).is_fatal() || is_same_line && !func.check(check).is_fatal();
            is_enough && func.block_of(leader).is_some_and(|home| self.dominators.dominates(home, block))
        };
        let leader = entry.expand().filter(|&leader| func.op(leader) == Op::Check).filter(speaks_for);
        if leader.is_none() {
            *entry = check.into();
        }
        leader
    }

    fn condition(&mut self, check: Value, block: Block) {
        // Checks that always fail share their condition, but not their fault.
        if !self.func.is_constant(self.func.operand(check, 1))
            && self.leader_of(check, block).is_some()
            && self.cx.spend("checks that repeat another")
        {
            return self.func.remove(check);
        }
        self.note_if_left(check);
    }

    fn pointer(&mut self, check: Value, asked: PointerTests, block: Block) {
        let operands = self.func.pointer_operands(check);
        let mut left = asked;
        if left.size != 0 {
            let is_settled = sizes::settle(self.func, self.cx.symbols, &self.variables, check, left.size);
            if is_settled || self.run != Run::Early {
                left.size = 0;
            }
        }
        let known = self.addresses.of(self.func, operands.pointer, block);
        left = without_proved(self.func, left, operands, known);

        let mut reason = "checks proved needless";
        if left != PointerTests::NONE
            && let Some(leader) = self.leader_of(check, block)
        {
            left = without_repeated(self.func, left, operands, leader);
            reason = "checks that repeat another";
        }

        if self.func.check(check).is_fatal() && operands.step.is_none() {
            let known = Known { is_non_null: asked.null, align: asked.align, ..Known::NOTHING };
            self.addresses.learn(operands.pointer, block, known);
        }
        if left == PointerTests::NONE && self.cx.spend(reason) {
            self.cx.remark(self.func.location(check), || "a check of a pointer is needless".into());
            return self.func.remove(check);
        }
        if left != asked {
            self.func.set_pointer_tests(check, left);
        }
        self.note_if_left(check);
    }

    fn note_if_left(&mut self, check: Value) {
        if self.run == Run::Last {
            self.cx.count("checks left", 1);
            if self.cx.options.missed_remarks {
                self.left.push(check);
            }
        }
    }
}

fn without_repeated(
    func: &Function,
    mut tests: PointerTests,
    operands: PointerOperands,
    leader: Value,
) -> PointerTests {
    let Test::Pointer(made) = func.check(leader).test else { return tests };
    let earlier = func.pointer_operands(leader);
    // A step keeps the alignment of its pointer.
    if made.align >= tests.align {
        tests.align = 1;
    }
    if earlier.step == operands.step {
        tests.null &= !made.null;
        tests.wraps_up &= !made.wraps_up || earlier.offset < operands.offset;
        // Without this test, those that are left would take the step to be forward.
        tests.wraps_down &= !made.wraps_down || tests.null || tests.wraps_up;
    }
    tests
}
