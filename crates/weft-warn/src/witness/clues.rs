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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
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
    /// Each with whether it is tested itself, and does not merely lead to what is.
    topics: SmallVec<[(Topic, bool); 8]>,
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
        clues.gather(study, subject, true, &mut fuel);
        if fuel == 0 {
            clues.latest_join = u32::MAX;
        }
        clues
    }

    /// Of the memory that some blocks visibly write, or let a callee write.
    pub fn written_in(func: &Function, blocks: impl Iterator<Item = Block>) -> Clues {
        let mut topics = SmallVec::new();
        for value in blocks.flat_map(|block| func.instructions(block)).take(limits::MENDER_INSTRUCTIONS) {
            match func.op(value) {
                Op::Store if !func.is_constant(func.operand(value, 0)) => {
                    topics.push((Topic::Member(func.offset(value), func.ty(func.operand(value, 1))), true));
                }
                Op::Store | Op::Call => {
                    let addresses =
                        func.operands(value).filter(|&it| matches!(func.op(it), Op::Address | Op::SlotAddress));
                    topics.extend(addresses.take(limits::CHAIN).map(|address| (Topic::Value(address), true)));
                }
                _ => {}
            }
        }
        Clues { topics, ..Clues::default() }
    }

    fn gather(&mut self, study: &mut Study<'_>, value: Value, is_tested: bool, fuel: &mut u32) {
        let func = study.func;
        if *fuel == 0 || matches!(func.op(value), Op::Const | Op::Undef) {
            return;
        }
        *fuel -= 1;
        match func.op(value) {
            Op::Param => {
                let argument = study.solver().same_as(value);
                if !func.is_constant(argument) {
                    let block = func.block_of(value).expect("a parameter's block");
                    // A loop that is taken at any trip has chosen its values after the test at its head.
                    let is_leapt = argument == value && study.loops.is_header(block);
                    self.latest_join = self.latest_join.max(study.dominators.order_index(block) + u32::from(is_leapt));
                }
                match argument == value {
                    true => self.topics.push((Topic::Value(value), is_tested)),
                    false => self.gather(study, argument, is_tested, fuel),
                }
            }
            Op::Load => {
                let pointer = func.operand(value, 0);
                if !func.is_constant(pointer) {
                    self.topics.push((Topic::Member(func.offset(value), func.ty(value)), is_tested));
                }
                self.gather(study, pointer, is_tested && func.is_constant(pointer), fuel);
            }
            Op::Call => {
                self.topics.push((func.callee(value).map_or(Topic::Value(value), Topic::Callee), is_tested));
                func.operands(value).skip(1).for_each(|argument| self.gather(study, argument, false, fuel));
            }
            op if op.is_arithmetic() => func.operands(value).for_each(|it| self.gather(study, it, is_tested, fuel)),
            _ => self.topics.push((Topic::Value(value), is_tested)),
        }
    }

    /// Whether the path has made constants of all that it depends on.
    pub fn is_constant(&self) -> bool {
        self.topics.is_empty()
    }

    pub fn kinship(&self, other: &Clues) -> Kinship {
        if self.tested.is_some() && self.tested == other.tested {
            return Kinship::Exact;
        }
        let pairs = self.topics.iter().flat_map(|own| other.topics.iter().map(move |theirs| (own, theirs)));
        let shared = pairs.filter(|(own, theirs)| own.0 == theirs.0);
        shared
            .map(|(own, theirs)| if own.1 && theirs.1 { Kinship::Close } else { Kinship::Distant })
            .max()
            .unwrap_or(Kinship::None)
    }
}
