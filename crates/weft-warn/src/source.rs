//! A function as the front end left it.

use weft_ir::demand::Spot;
use weft_ir::outline::{Outline, Variable};
use weft_ir::{Function, Linkage, Loc, Module, Op, Slot, Symbols, Value};
use weft_pp::SourceMap;

use crate::limits;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub func: &'a Function,
    pub outline: &'a Outline,
    pub symbols: &'a Symbols,
    pub map: &'a SourceMap,
}

impl<'a> Source<'a> {
    /// Without the bodies that are there only to be inlined, since those come and go with the level.
    pub fn all(module: &'a Module, map: &'a SourceMap) -> Vec<Source<'a>> {
        let symbols = &module.symbols;
        let mut outlines = module.outlines.iter().peekable();
        let sources = module.functions.iter().filter_map(|func| {
            Some(Source { func, outline: outlines.next_if(|outline| outline.function == func.symbol)?, symbols, map })
        });
        sources.filter(|source| symbols[source.func.symbol].linkage != Linkage::InlineOnly).collect()
    }

    /// The instruction that follows a spot, unless nothing leads there.
    pub fn instruction_at(&self, spot: Spot) -> Option<Value> {
        match spot.after {
            Some(after) => self.func.block_of(after).and_then(|_| self.func.next(after)),
            None => self.func.first(spot.block).filter(|_| !self.func.is_removed(spot.block)),
        }
    }

    /// Where an instruction is, as the source map knows it.
    pub fn location(&self, value: Value) -> Loc {
        self.func.in_source(self.func.location(value))
    }

    pub fn variable_in(&self, slot: Slot) -> Option<&'a Variable> {
        self.outline.variables.iter().find(|variable| variable.slot == slot)
    }

    /// What the source calls a value that it reads, or the target of a store.
    pub fn name_of(&self, instruction: Value) -> Option<&'a str> {
        self.outline.mention_of(instruction).map(|mention| self.outline.spelled(mention.name))
    }
}

/// A pointer without what has been added to it.
#[inline]
pub fn base_of(func: &Function, mut pointer: Value) -> Value {
    for _ in 0..limits::CHAIN {
        if !matches!(func.op(pointer), Op::PtrAdd | Op::Subobject) {
            break;
        }
        pointer = func.operand(pointer, 0);
    }
    pointer
}

/// An integer before it was widened.
pub fn unwidened(func: &Function, mut value: Value) -> Value {
    while matches!(func.op(value), Op::SExt | Op::ZExt) {
        value = func.operand(value, 0);
    }
    value
}

/// Whether an instruction is the call that `assert` makes when its condition is false.
pub fn fails_assertion(func: &Function, symbols: &Symbols, value: Value) -> bool {
    func.op(value) == Op::Call && func.callee(value).is_some_and(|callee| &*symbols[callee].name == "__assert_fail")
}
