//! What a function's symbol promises about each call of it.

use weft_ir::{Attributes, SymbolData};

use crate::argument::Argument;
use crate::bits::Bits;
use crate::memory::{Memory, ObjectId, Pointer, Reach};
use crate::stop::Reason;

const NO_WRITES: Attributes = Attributes::PURE.union(Attributes::CONST);

/// The promises that one call has still to keep.
pub struct Obligations {
    attributes: Attributes,
    /// The size of the object that it is to return.
    size: Option<u128>,
    /// The first that is made after the call began.
    first_object: ObjectId,
    callers_reach: Reach,
}

impl Obligations {
    /// Checks the arguments.
    pub fn take(symbol: &SymbolData, arguments: &[Argument], memory: &Memory) -> Result<Obligations, Reason> {
        let chosen = |mask: u32| {
            let is_chosen = move |index: u32| mask.unbounded_shr(index) & 1 != 0;
            (0..).zip(arguments).filter(move |it| is_chosen(it.0)).map(|it| it.1.bits.known())
        };
        if chosen(symbol.non_null_arguments).any(|argument| argument == Some(0)) {
            return Err("null for a 'non_null' argument".into());
        }
        let size = match symbol.size_arguments {
            0 => None,
            mask => chosen(mask).try_fold(1, |product: u128, factor| Some(product.saturating_mul(factor?))),
        };
        let attributes = symbol.attributes;
        Ok(Obligations { attributes, size, first_object: memory.next_object(), callers_reach: memory.reach })
    }

    /// Keeps the callee from the memory that it must not touch. Its arguments have been copied by now.
    pub fn confine(&self, memory: &mut Memory) {
        if self.attributes.intersects(NO_WRITES) {
            memory.reach.write = self.first_object;
        }
        if self.attributes.contains(Attributes::CONST) {
            memory.reach.read = self.first_object;
        }
    }

    /// For a call that returns.
    pub fn meet(&self, results: &[Bits], memory: &mut Memory) -> Result<(), Reason> {
        memory.reach = self.callers_reach;
        if self.attributes.contains(Attributes::NO_RETURN) {
            return Err("a 'no_return' function returns".into());
        }
        let Some(Ok(result)) = results.first().map(|bits| bits.pointer()) else { return Ok(()) };
        if result.is_null() {
            if self.attributes.contains(Attributes::RETURNS_NON_NULL) {
                return Err("a 'returns_non_null' function returns null".into());
            }
        } else if self.size.is_some_and(|size| size > memory.room(result).into()) {
            return Err("a 'sized_by' function returns too small an object".into());
        }
        Ok(())
    }

    /// The result of a `malloc` function, if it lies in an object that was there before the call.
    pub fn result_from_pool(&self, results: &[Bits], memory: &Memory) -> Option<Pointer> {
        let result = results.first().filter(|_| self.attributes.contains(Attributes::MALLOC))?.pointer().ok()?;
        memory.find(result).is_ok_and(|object| object < self.first_object).then_some(result)
    }

    /// For a call that unwinding ends.
    pub fn unwind(&self) -> Result<(), Reason> {
        if self.attributes.contains(Attributes::NO_UNWIND) {
            return Err("a 'no_unwind' function unwinds".into());
        }
        Ok(())
    }

    /// For a call that `longjmp` ends.
    pub fn abandon(&self) -> Result<(), Reason> {
        if self.attributes.intersects(NO_WRITES) {
            return Err("a 'pure' or 'const' function does not return".into());
        }
        Ok(())
    }
}
