//! Symbolic execution of a loop on [`Word`]s.
//!
//! A branch on a constant is followed. Any other must fork into two straight arms that meet again, and both are run.
//! So the loop's end is found only if its trip count is a constant.
//!
//! Cost: at most `CRC_STEPS` instructions.

use super::word::{UNKNOWNS, Word};
use crate::limits::loops::CRC_STEPS;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Edge, Function, Loop, Loops, Terminator, Type, Value};

/// A value from outside the loop, or a parameter of the header that stands for its first argument.
#[derive(Clone, Copy)]
pub struct Input {
    pub value: Value,
    pub ty: Type,
    /// The unknown that is its lowest bit.
    pub first_unknown: u32,
}

pub struct Execution<'a> {
    func: &'a Function,
    loops: &'a Loops,
    of: Loop,
    /// What each value was when it was last computed.
    pub words: FxHashMap<Value, Word>,
    pub inputs: Vec<Input>,
    pub trip_count: u32,
    /// Whether it has met a branch on an input.
    pub branches_on_data: bool,
    steps_left: u32,
}

/// A block that is about to run, with the values of its parameters.
struct Arrival {
    block: Block,
    arguments: Vec<Word>,
}

fn is_word(ty: Type) -> bool {
    ty.is_int() && ty.bits() <= u64::BITS
}

impl<'a> Execution<'a> {
    /// Runs the loop until it is left. None if anything in it is not affine.
    pub fn run(func: &'a Function, loops: &'a Loops, of: Loop, entry: Edge) -> Option<Execution<'a>> {
        let words = FxHashMap::default();
        let mut run = Execution {
            func,
            loops,
            of,
            words,
            inputs: Vec::new(),
            trip_count: 0,
            branches_on_data: false,
            steps_left: CRC_STEPS,
        };

        let header = loops.header(of);
        let mut arrival = Arrival { block: header, arguments: Vec::new() };
        for (&parameter, start) in func.parameters(header).iter().zip(func.arguments(entry)) {
            arrival.arguments.push(run.word(if func.as_bits(start).is_some() { start } else { parameter })?);
        }

        loop {
            run.trip_count += u32::from(arrival.block == header);
            let block = run.run_block(arrival)?;
            let edge = match func.terminator(block) {
                Terminator::Jump(edge) => edge,
                Terminator::Branch { condition, if_true, if_false } => match run.word(condition)?.as_constant() {
                    Some(0) => if_false,
                    Some(_) => if_true,
                    None => {
                        run.branches_on_data = true;
                        arrival = run.run_both_arms(condition, if_true, if_false)?;
                        continue;
                    }
                },
                _ => return None,
            };
            if !loops.contains(of, func.target(edge)) {
                return Some(run);
            }
            arrival = run.follow(edge)?;
        }
    }

    /// A value that has not been computed comes from outside.
    fn word(&mut self, value: Value) -> Option<Word> {
        let ty = self.func.ty(value);
        if !is_word(ty) {
            return None;
        }
        if let Some(number) = self.func.as_bits(value) {
            return Some(Word::constant(ty, number));
        }

        if !self.words.contains_key(&value) {
            let first_unknown = self.inputs.last().map_or(0, |last| last.first_unknown + last.ty.bits());
            if first_unknown + ty.bits() > UNKNOWNS {
                return None;
            }
            self.inputs.push(Input { value, ty, first_unknown });
            self.words.insert(value, Word::unknown(ty, first_unknown));
        }
        self.words.get(&value).cloned()
    }

    fn follow(&mut self, edge: Edge) -> Option<Arrival> {
        let func = self.func;
        let block = func.target(edge);
        if !self.loops.contains(self.of, block) {
            return None;
        }
        let arguments = func.arguments(edge).map(|argument| self.word(argument)).collect::<Option<_>>()?;
        Some(Arrival { block, arguments })
    }

    /// Runs all but the terminator.
    fn run_block(&mut self, Arrival { block, arguments }: Arrival) -> Option<Block> {
        let func = self.func;
        self.words.extend(func.parameters(block).iter().copied().zip(arguments));

        for value in func.instructions(block) {
            self.steps_left = self.steps_left.checked_sub(1)?;
            if func.op(value).is_terminator() {
                break;
            }
            if !func.op(value).is_arithmetic() || !is_word(func.ty(value)) {
                return None;
            }

            let operands: Vec<Word> = func.operands(value).map(|operand| self.word(operand)).collect::<Option<_>>()?;
            self.words.insert(value, Word::apply(func.instruction(value), &operands)?);
        }
        Some(block)
    }

    /// Runs up to the next join.
    fn run_arm(&mut self, edge: Edge) -> Option<Arrival> {
        let mut arrival = self.follow(edge)?;
        while self.func.incoming(arrival.block).len() == 1 {
            let block = self.run_block(arrival)?;
            let Terminator::Jump(onward) = self.func.terminator(block) else { return None };
            arrival = self.follow(onward)?;
        }
        Some(arrival)
    }

    fn run_both_arms(&mut self, condition: Value, if_true: Edge, if_false: Edge) -> Option<Arrival> {
        let condition = self.word(condition)?.bits[0];
        let one = self.run_arm(if_true)?;
        let other = self.run_arm(if_false)?;
        if one.block != other.block {
            return None;
        }

        let pairs = one.arguments.iter().zip(&other.arguments);
        let arguments = pairs.map(|(one, other)| Word::select(condition, one, other)).collect::<Option<_>>()?;
        Some(Arrival { block: one.block, arguments })
    }
}
