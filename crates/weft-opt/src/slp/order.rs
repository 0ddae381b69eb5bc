//! Numbers the instructions, so that the places of vectors can be compared before any of them exists.
//!
//! A *segment* is a part of a block without a call or anything like one. Within it, control is sure to go on and the
//! floating-point environment stays the same, so arithmetic may move down freely.

use cranelift_entity::EntityRef;
use std::ops::Range;
use weft_ir::{Block, Class, Dominators, Function, Op, Value};

/// The gap before the instruction with this number. A point that dominates another is not greater.
pub type Point = u32;

pub struct Order {
    instructions: Vec<Value>,
    /// By value: the first point at which it is defined. That is 0 for a constant.
    defined_at: Vec<Point>,
    /// By point.
    segment_starts: Vec<Point>,
}

fn ends_segment(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Load | Op::Store => func.access(value).volatile,
        Op::EndLifetime => false,
        op => !matches!(op.class(), Class::Pure | Class::Division),
    }
}

impl Order {
    pub fn new(func: &Function, dominators: &Dominators) -> Order {
        let mut instructions = Vec::new();
        let mut defined_at = vec![0; func.value_count()];
        let mut segment_starts = Vec::new();
        for &block in dominators.order() {
            let mut segment_start = instructions.len() as Point;
            for parameter in func.parameters(block) {
                defined_at[parameter.index()] = segment_start;
            }
            for value in func.instructions(block) {
                instructions.push(value);
                segment_starts.push(segment_start);
                defined_at[value.index()] = instructions.len() as Point;
                if ends_segment(func, value) {
                    segment_start = instructions.len() as Point;
                }
            }
        }
        Order { instructions, defined_at, segment_starts }
    }

    pub fn after(&self, value: Value) -> Point {
        self.defined_at[value.index()]
    }

    pub fn before(&self, instruction: Value) -> Point {
        self.after(instruction) - 1
    }

    /// From after the first of the values to after the last.
    pub fn span(&self, values: &[Value]) -> Range<Point> {
        let points = values.iter().map(|&value| self.after(value));
        points.clone().min().unwrap_or(0)..points.max().unwrap_or(0)
    }

    /// The instruction that follows the point.
    pub fn at(&self, point: Point) -> Value {
        self.instructions[point as usize]
    }

    pub fn block(&self, func: &Function, point: Point) -> Block {
        func.block_of(self.at(point)).expect("a numbered instruction is in a block")
    }

    /// The range may reach beyond the function's end.
    pub fn between(&self, points: Range<Point>) -> &[Value] {
        let end = self.instructions.len().min(points.end as usize);
        &self.instructions[points.start as usize..end]
    }

    pub fn segment_start(&self, point: Point) -> Point {
        self.segment_starts[point as usize]
    }

    pub fn share_segment(&self, instructions: &[Value]) -> bool {
        let start_of = |instruction: Value| self.segment_start(self.before(instruction));
        instructions.iter().all(|&instruction| start_of(instruction) == start_of(instructions[0]))
    }
}
