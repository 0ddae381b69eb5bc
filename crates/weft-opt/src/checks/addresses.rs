//! What is known of a pointer as a number, during a walk over the dominator tree in preorder.

use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Block, Dominators, Function, Op, PointerOperands, PointerTests, Symbols, Value};

use crate::limits::checks::{ADDITIONS_SEEN, ALLOCATION_ALIGN, FIRST_MAPPED_ADDRESS, LONGEST_DISPLACEMENT};

#[derive(Clone, Copy)]
pub struct Known {
    /// If not zero: the pointer is at least this, and is far too low for any step forward to wrap.
    pub least: i64,
    pub is_non_null: bool,
    pub align: u32,
}

impl Known {
    pub const NOTHING: Known = Known { least: 0, is_non_null: false, align: 1 };

    /// The start of an object.
    pub fn mapped(align: u32) -> Known {
        Known { least: FIRST_MAPPED_ADDRESS, is_non_null: true, align }
    }

    pub fn moved_by(self, bytes: i64) -> Known {
        let is_near = self.least != 0 && bytes.unsigned_abs() <= LONGEST_DISPLACEMENT;
        let least = if is_near { (self.least + bytes).max(0) } else { 0 };
        let is_non_null = least != 0 || bytes == 0 && self.is_non_null;
        Known { least, is_non_null, align: self.align.min(1 << bytes.trailing_zeros().min(31)) }
    }

    fn and(self, other: Known) -> Known {
        Known {
            least: self.least.max(other.least),
            is_non_null: self.is_non_null || other.is_non_null,
            align: self.align.max(other.align),
        }
    }
}

/// The tests that may still fail, given what is known of the pointer.
pub fn without_proved(
    func: &Function,
    mut tests: PointerTests,
    operands: PointerOperands,
    known: Known,
) -> PointerTests {
    // The program reads a variable that it has not set, and any value will do for that.
    if func.op(operands.pointer) == Op::Undef {
        return PointerTests::NONE;
    }
    if known.align >= tests.align {
        tests.align = 1;
    }

    let constant_step = match operands.step {
        Some(step) => func.as_i64(step.index).map(|index| index.wrapping_mul(step.scale)),
        None => Some(0),
    };
    match constant_step {
        Some(bytes) => {
            let element = known.moved_by(bytes);
            tests.null &= !element.is_non_null;
            tests.wraps_up &= element.least == 0 && (bytes != 0 || operands.offset != 0);
            tests.wraps_down &= element.least == 0 && bytes != 0;
        }
        None if known.least != 0 => {
            tests.wraps_up = false;
            tests.null &= tests.wraps_down;
        }
        None => {}
    }
    tests
}

/// Holds in the rest of its block, and in the blocks that this dominates.
#[derive(Clone, Copy)]
struct Lesson {
    block: Block,
    known: Known,
    /// The position of the lesson on the same pointer that it has added to.
    earlier: Option<u32>,
}

pub struct Addresses<'a> {
    symbols: &'a Symbols,
    dominators: &'a Dominators,
    /// By pointer: the position of the latest lesson.
    latest: Vec<Option<u32>>,
    lessons: Vec<Lesson>,
}

impl<'a> Addresses<'a> {
    pub fn new(func: &Function, symbols: &'a Symbols, dominators: &'a Dominators) -> Self {
        Addresses { symbols, dominators, latest: vec![None; func.value_count()], lessons: Vec::new() }
    }

    /// Lessons that do not hold in this block never will again, so they are dropped on the way.
    fn lesson_in_force(&mut self, pointer: Value, block: Block) -> Option<u32> {
        let latest = self.latest.get_mut(pointer.index())?;
        while let Some(lesson) = latest.map(|position| self.lessons[position as usize])
            && !self.dominators.dominates(lesson.block, block)
        {
            *latest = lesson.earlier;
        }
        *latest
    }

    pub fn learn(&mut self, pointer: Value, block: Block, mut known: Known) {
        if pointer.index() >= self.latest.len() {
            return;
        }
        let earlier = self.lesson_in_force(pointer, block);
        if let Some(position) = earlier {
            known = known.and(self.lessons[position as usize].known);
        }
        self.latest[pointer.index()] = Some(self.lessons.len() as u32);
        self.lessons.push(Lesson { block, known, earlier });
    }

    /// After an access at `pointer + offset` that did not fault.
    pub fn learn_from_access(&mut self, func: &Function, mut pointer: Value, mut offset: i64, block: Block) {
        for _ in 0..ADDITIONS_SEEN {
            let known = Known::mapped(1).moved_by(offset.wrapping_neg());
            if known.least != 0 && !func.is_constant(pointer) {
                self.learn(pointer, block, known);
            }
            if func.op(pointer) != Op::PtrAdd {
                return;
            }
            let (base, bytes) = func.operand_pair(pointer);
            let Some(bytes) = func.as_i64(bytes) else { return };
            pointer = base;
            offset = offset.wrapping_add(bytes);
        }
    }

    pub fn of(&mut self, func: &Function, pointer: Value, block: Block) -> Known {
        self.through_additions(func, pointer, block, ADDITIONS_SEEN)
    }

    fn through_additions(&mut self, func: &Function, pointer: Value, block: Block, additions: u32) -> Known {
        let by_origin = if func.op(pointer) == Op::PtrAdd && additions > 0 {
            let (base, bytes) = func.operand_pair(pointer);
            let base = self.through_additions(func, base, block, additions - 1);
            match func.as_i64(bytes) {
                Some(bytes) => base.moved_by(bytes),
                None => Known { align: base.align.min(known_factor(func, bytes)), ..Known::NOTHING },
            }
        } else {
            self.of_origin(func, pointer)
        };

        match self.lesson_in_force(pointer, block) {
            Some(position) => by_origin.and(self.lessons[position as usize].known),
            None => by_origin,
        }
    }

    fn of_origin(&self, func: &Function, pointer: Value) -> Known {
        if let Some((slot, offset)) = func.as_slot_address(pointer) {
            return Known::mapped(func.slots[slot].align).moved_by(offset);
        }
        if let Some((symbol, offset)) = func.as_address(pointer) {
            let data = &self.symbols[symbol];
            return if data.may_be_null() { Known::NOTHING } else { Known::mapped(data.align).moved_by(offset) };
        }

        let allocates = |callee| self.symbols[callee].attributes.contains(Attributes::LIBRARY | Attributes::MALLOC);
        match func.op(pointer) {
            Op::Alloca => Known::mapped(func.aux(pointer)),
            Op::Call
                if func.callee(pointer).is_some_and(allocates) && has_size_argument(func, self.symbols, pointer) =>
            {
                Known { align: ALLOCATION_ALIGN, ..Known::NOTHING }
            }
            _ => Known::NOTHING,
        }
    }
}

/// Tells `malloc` and its kin from `strdup`, which promises no alignment.
fn has_size_argument(func: &Function, symbols: &Symbols, call: Value) -> bool {
    func.callee(call).is_some_and(|callee| symbols[callee].size_arguments != 0)
}

/// A power of two that plainly divides the number.
fn known_factor(func: &Function, number: Value) -> u32 {
    let constant = || func.as_i64(func.operand(number, 1));
    let zeros = match func.op(number) {
        Op::Shl => constant().map_or(0, |count| count as u32 % 64),
        Op::Mul | Op::And => constant().map_or(0, i64::trailing_zeros),
        _ => 0,
    };
    1 << zeros.min(31)
}
