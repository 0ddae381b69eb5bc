//! Proofs that an access stays inside a variable which is in scope, and so needs no check.
//!
//! ```text
//! %index = and %x, 255
//! %element = ptr_add @table, %index          @table has 256 bytes
//! %y = load.i8 %element
//! ```

use crate::context::Context;
use crate::instrument::accesses::MemoryAccess;
use crate::limits::sanitizers::PROVED_ADDITIONS;
use crate::memory::{Ended, Lifetimes};
use crate::pass::Pass;
use smallvec::SmallVec;
use weft_ir::{Attributes, Definition, Dominators, Function, Op, Symbol, Value};
use weft_range::{Point, Ranges};

/// A variable that an access is derived from.
struct Variable {
    size: u64,
    /// How far into it the root of the pointer is.
    offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Addressing {
    Constant,
    Indexed,
}

pub struct Bounds<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    lifetimes: &'a Lifetimes,
    /// Made for the first access with an index.
    ranges: Option<Ranges<'a>>,
}

impl<'a> Bounds<'a> {
    pub fn new(func: &'a Function, dominators: &'a Dominators, lifetimes: &'a Lifetimes) -> Bounds<'a> {
        Bounds { func, dominators, lifetimes, ranges: None }
    }

    /// `ended` is as it is before the instruction.
    pub fn is_safe<'cx: 'a>(
        &mut self,
        cx: &Context<'cx>,
        instruction: Value,
        access: &MemoryAccess,
        ended: Ended,
    ) -> bool {
        let func = self.func;
        let mut root = access.pointer;
        let mut steps: SmallVec<[Value; PROVED_ADDITIONS]> = SmallVec::new();
        while func.op(root) == Op::PtrAdd && steps.len() < PROVED_ADDITIONS {
            steps.push(func.operand(root, 1));
            root = func.operand(root, 0);
        }

        let is_constant = steps.iter().all(|&step| func.is_constant(step));
        let addressing = if is_constant { Addressing::Constant } else { Addressing::Indexed };
        let Some(variable) = self.accessible_variable(cx, root, addressing, ended) else { return false };

        let mut lowest = i128::from(variable.offset) + i128::from(access.offset);
        let mut highest = lowest;
        for step in steps {
            let Some((low, high)) = self.bounds_of(cx, step, instruction) else { return false };
            lowest += i128::from(low);
            highest += i128::from(high);
        }
        lowest >= 0 && highest + i128::from(access.size) <= variable.size.into()
    }

    /// The variable that a constant points into, if none of its bytes can be poisoned.
    fn accessible_variable(
        &self,
        cx: &Context<'_>,
        root: Value,
        addressing: Addressing,
        ended: Ended,
    ) -> Option<Variable> {
        let func = self.func;
        let poisons_by_hand = cx.sanitizers.poisons_by_hand;
        if let Some((slot, offset)) = func.as_slot_address(root) {
            let may_be_poisoned = poisons_by_hand && self.lifetimes.name(slot).is_some();
            if may_be_poisoned || self.lifetimes.may_have_ended(slot, ended) {
                return None;
            }
            return Some(Variable { size: func.slots[slot].size, offset });
        }

        let (symbol, offset) = match func.op(root) {
            Op::ThreadAddress => (Symbol::from_u32(func.aux(root)), 0),
            _ => func.as_address(root)?,
        };
        let Definition::Data(data) = &cx.symbols[symbol].definition else { return None };
        let may_be_poisoned = poisons_by_hand && !cx.symbols[symbol].has(Attributes::READ_ONLY);
        // GCC does not check a constant place in a variable either.
        if addressing == Addressing::Indexed && (may_be_poisoned || !cx.symbols.definition_is_final(symbol)) {
            return None;
        }
        Some(Variable { size: data.size, offset })
    }

    fn bounds_of<'cx: 'a>(&mut self, cx: &Context<'cx>, step: Value, instruction: Value) -> Option<(i64, i64)> {
        if let Some(step) = self.func.as_i64(step) {
            return Some((step, step));
        }
        if !cx.options.enables(Pass::Ranges) {
            return None;
        }
        let ranges = self.ranges.get_or_insert_with(|| cx.ranges(self.func, self.dominators));
        ranges.at(step, Point::Before(instruction)).signed_bounds()
    }
}
