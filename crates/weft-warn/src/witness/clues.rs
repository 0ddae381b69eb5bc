//! What a condition depends on, coarsely enough to tell whether two conditions may be about the same thing.

use smallvec::SmallVec;
use weft_ir::{Block, Function, Op, Symbol, Type, Value};

use crate::affine::tested_against_constant;
use crate::limits;
use crate::study::Study;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Topic {
    Value(Value),
    /// A member of whatever object, by its offset and type.
    Member(i32, Type),
    Callee(Symbol),
}

/// What a topic is to a condition.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Tested,
    /// It only leads to what is tested, as a pointer or an argument does.
    Leading,
}

#[derive(Clone, Copy)]
struct Clue {
    topic: Topic,
    role: Role,
}

/// How far two conditions may be about the same thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Correlation {
    None,
    /// Both compare one value with constants, which the solver understands exactly.
    Exact,
    /// They look at one object, or pass one value to functions.
    Distant,
    /// They test the same thing.
    Close,
}

#[derive(Default)]
pub struct Clues {
    clues: SmallVec<[Clue; 8]>,
    /// The value that is compared with a constant, if that is all.
    pub tested: Option<Value>,
    /// The place in the order of the latest join that chose a part of it, other than by passing a constant.
    pub latest_join: u32,
}

impl Clues {
    /// Of what the last block of the solver's path tests.
    pub fn new(study: &mut Study<'_>, subject: Value) -> Clues {
        let tested = tested_against_constant(study.func, subject).map(|value| study.solver().same_as(value));
        let mut clues = Clues { tested, ..Clues::default() };
        let mut fuel = limits::SLICE;
        clues.gather(study, subject, Role::Tested, &mut fuel);
        if fuel == 0 {
            clues.latest_join = u32::MAX;
        }
        clues
    }

    /// Of the memory that some blocks visibly write, or let a callee write.
    pub fn written_in(func: &Function, blocks: impl Iterator<Item = Block>) -> Clues {
        let mut written = Clues::default();
        for value in blocks.flat_map(|block| func.instructions(block)).take(limits::MENDER_INSTRUCTIONS) {
            match func.op(value) {
                Op::Store if !func.is_constant(func.operand(value, 0)) => {
                    written.add(Topic::Member(func.offset(value), func.ty(func.operand(value, 1))), Role::Tested);
                }
                Op::Store | Op::Call => {
                    let is_address = |&operand: &Value| matches!(func.op(operand), Op::Address | Op::SlotAddress);
                    for address in func.operands(value).filter(is_address).take(limits::CHAIN) {
                        written.add(Topic::Value(address), Role::Tested);
                    }
                }
                _ => {}
            }
        }
        written
    }

    fn add(&mut self, topic: Topic, role: Role) {
        self.clues.push(Clue { topic, role });
    }

    fn gather(&mut self, study: &mut Study<'_>, value: Value, role: Role, fuel: &mut u32) {
        let func = study.func;
        if *fuel == 0 || matches!(func.op(value), Op::Const | Op::Undef) {
            return;
        }

        *fuel -= 1;
        match func.op(value) {
            Op::Param => self.gather_parameter(study, value, role, fuel),
            Op::Load => {
                let pointer = func.operand(value, 0);
                if func.is_constant(pointer) {
                    self.gather(study, pointer, role, fuel);
                } else {
                    self.add(Topic::Member(func.offset(value), func.ty(value)), role);
                    self.gather(study, pointer, Role::Leading, fuel);
                }
            }
            Op::Call => {
                self.add(func.callee(value).map_or(Topic::Value(value), Topic::Callee), role);
                for argument in func.operands(value).skip(1) {
                    self.gather(study, argument, Role::Leading, fuel);
                }
            }
            op if op.is_arithmetic() => {
                for operand in func.operands(value) {
                    self.gather(study, operand, role, fuel);
                }
            }
            _ => self.add(Topic::Value(value), role),
        }
    }

    fn gather_parameter(&mut self, study: &mut Study<'_>, parameter: Value, role: Role, fuel: &mut u32) {
        let argument = study.solver().same_as(parameter);
        if !study.func.is_constant(argument) {
            let block = study.func.block_of(parameter).expect("a parameter's block");
            // A loop that is taken at any iteration has chosen its values after the test at its head.
            let is_leapt = argument == parameter && study.loops.is_header(block);
            self.latest_join = self.latest_join.max(study.dominators.order_index(block) + u32::from(is_leapt));
        }

        if argument == parameter {
            self.add(Topic::Value(parameter), role);
        } else {
            self.gather(study, argument, role, fuel);
        }
    }

    /// Whether the path has made constants of all that it depends on.
    pub fn is_constant(&self) -> bool {
        self.clues.is_empty()
    }

    pub fn correlation(&self, other: &Clues) -> Correlation {
        if self.tested.is_some() && self.tested == other.tested {
            return Correlation::Exact;
        }

        let mut correlation = Correlation::None;
        for own in &self.clues {
            for theirs in other.clues.iter().filter(|theirs| theirs.topic == own.topic) {
                if own.role == Role::Tested && theirs.role == Role::Tested {
                    return Correlation::Close;
                }
                correlation = Correlation::Distant;
            }
        }
        correlation
    }
}
