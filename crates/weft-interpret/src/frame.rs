//! One unfinished call.

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use weft_ir::{Block, Function, Op, Slot, Symbols, Type, Value};

use crate::attributes::Obligations;
use crate::bits::{Bits, Values};
use crate::image::Image;
use crate::memory::Pointer;
use crate::step::{Event, Step, Watcher};
use crate::stop::{Reason, Stop};
use crate::variadic::Variadic;

/// The size of one `Bits`.
pub const CELL_BYTES: u32 = 16;

/// What all the frames of a function begin with.
pub struct Constants {
    /// One cell for each value, and then the cells of the vectors that need more than one.
    pub values: Vec<Bits>,
    /// Where the cells of each such vector begin.
    first_cells: SecondaryMap<Value, usize>,
    /// The constants that point into each slot, with their offsets.
    in_slots: SecondaryMap<Slot, Vec<(Value, i64)>>,
}

impl Constants {
    pub fn of(func: &Function, symbols: &Symbols, image: &Image) -> Result<Constants, Reason> {
        let values = vec![Bits::default(); func.value_count()];
        let mut all = Constants { values, first_cells: SecondaryMap::new(), in_slots: SecondaryMap::new() };
        all.make_room_for_vectors(func)?;

        for constant in func.constants() {
            let cells = all.cells(func, constant);
            if let Some((slot, offset)) = func.as_slot_address(constant) {
                all.in_slots[slot].push((constant, offset));
            } else if let Some((symbol, offset)) = func.as_address(constant) {
                all.values[cells].fill(image.address(symbols, symbol)?.plus(offset as u64).into());
            } else if let Some(bytes) = func.as_vector_bytes(constant) {
                for (cell, bytes) in all.values[cells].iter_mut().zip(bytes.chunks(CELL_BYTES as usize)) {
                    cell.value = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                }
            } else {
                all.values[cells].fill(func.as_bits(constant).map_or(Bits::any(func.ty(constant)), Bits::fixed));
            }
        }
        Ok(all)
    }

    fn make_room_for_vectors(&mut self, func: &Function) -> Result<(), Reason> {
        let is_wide = |ty: Type| ty.bytes() > CELL_BYTES;
        let mut is_passed = func.signature.results.iter().any(|&ty| is_wide(ty));
        for value in (0..func.value_count()).map(Value::new).filter(|&value| is_wide(func.ty(value))) {
            is_passed |= matches!(func.op(value), Op::Call | Op::Asm | Op::Project);
            is_passed |= func.parameters(func.entry()).contains(&value);
            self.first_cells[value] = self.values.len();
            self.values.extend((0..func.ty(value).bytes() / CELL_BYTES).map(|_| Bits::default()));
        }
        if is_passed { Err(Reason::unsupported("so wide a vector in a register")) } else { Ok(()) }
    }

    fn cells(&self, func: &Function, value: Value) -> Range<usize> {
        match (func.ty(value).bytes() / CELL_BYTES) as usize {
            0 | 1 => value.index()..value.index() + 1,
            count => self.first_cells[value]..self.first_cells[value] + count,
        }
    }
}

/// What a call of `setjmp` has saved.
#[derive(Clone)]
pub struct JumpTarget {
    /// The number that it wrote to the buffer.
    pub token: u64,
    pub call: Value,
    pub values: Vec<Bits>,
    pub stack_pointer: u64,
}

pub struct Frame<'a> {
    pub func: &'a Function,
    pub constants: Rc<Constants>,
    /// The instruction that runs next, or the call that is under way.
    pub at: Value,
    pub values: Vec<Bits>,
    /// The results of the last call.
    pub tuple: Values,
    /// By slot.
    pub slots: Vec<Pointer>,
    /// The stack pointer before the call, and once the slots had their room.
    pub caller_stack: u64,
    pub own_stack: u64,
    /// The values of the `restrict` parameters.
    pub restricted: Vec<Pointer>,
    /// What the last call, of a `malloc` function, took from a pool. It is held to the rule of `restrict` until the
    /// next call, which may give it back.
    pub from_pool: Option<Pointer>,
    pub variadic: Option<Box<Variadic>>,
    pub obligations: Obligations,
    /// Oldest first.
    pub jump_targets: Vec<JumpTarget>,
    /// Unwinding has landed here, and is still to be resumed.
    pub has_exception: bool,
}

impl Frame<'_> {
    pub fn operand(&self, index: usize) -> Bits {
        self.values[self.func.operand(self.at, index).index()]
    }

    pub fn operands(&self) -> Values {
        self.func.operands(self.at).map(|operand| self.values[operand.index()]).collect()
    }

    pub fn cells(&self, value: Value) -> &[Bits] {
        &self.values[self.constants.cells(self.func, value)]
    }

    /// Gives the value as many of these cells as it has, and returns the rest.
    fn fill<'c>(&mut self, value: Value, cells: &'c [Bits]) -> &'c [Bits] {
        let own = &mut self.values[self.constants.cells(self.func, value)];
        let (taken, rest) = cells.split_at(own.len().min(cells.len()));
        own[..taken.len()].copy_from_slice(taken);
        rest
    }

    /// Goes on after an instruction whose result has these cells.
    pub fn advance_with_cells(&mut self, cells: &[Bits], watch: Watcher<'_>) {
        self.fill(self.at, cells);
        self.advance(cells.first().copied().unwrap_or_default(), watch);
    }

    /// Makes the constants that name a slot point to its present object.
    pub fn bind_slot(&mut self, slot: Slot) {
        for &(constant, offset) in &self.constants.in_slots[slot] {
            self.values[constant.index()] = self.slots[slot.index()].plus(offset as u64).into();
        }
    }

    pub fn show(&self, event: Event, watch: Watcher<'_>) {
        watch(Step { func: self.func, event, values: &self.values });
    }

    pub fn advance(&mut self, result: Bits, watch: Watcher<'_>) {
        self.values[self.at.index()] = result;
        self.show(Event::Computed(self.at), watch);
        self.at = self.func.next(self.at).expect("a terminator follows");
    }

    /// Goes on after a call, or an `asm`, that gave these results.
    pub fn resume(&mut self, results: Values, watch: Watcher<'_>) {
        let first = results.first().copied().unwrap_or_default();
        self.tuple = results;
        self.advance(first, watch);
    }

    /// Goes on after the call that is under way, which has unwound and which a `try` encloses.
    pub fn land(&mut self) {
        let func = self.func;
        let end = func.end_of(func.block_of(self.at).expect("a running instruction is in a block"));
        self.values[func.operand(end, 0).index()] = Bits::fixed(1);

        // The rest of the block runs, without the results.
        let rest = func.after_results(self.at);
        while self.at != rest {
            if func.ty(self.at).is_first_class() {
                self.values[self.at.index()] = Bits::any(func.ty(self.at));
            }
            self.at = func.next(self.at).expect("a terminator follows");
        }
    }

    pub fn enter(&mut self, block: Block, mut arguments: &[Bits], watch: Watcher<'_>) {
        let parameters = self.func.parameters(block);
        for &parameter in parameters {
            arguments = self.fill(parameter, arguments);
        }
        for &parameter in parameters.iter() {
            self.show(Event::Computed(parameter), watch);
        }
        self.at = self.func.first(block).expect("a finished block");
    }

    pub fn stop(&self, reason: Reason) -> Stop {
        Stop { reason, function: self.func.symbol, value: self.at }
    }
}
