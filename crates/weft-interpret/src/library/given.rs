//! What a model of a library function is given, and what it answers.

use crate::argument::Argument;
use crate::bits::Bits;
use crate::memory::Pointer;
use crate::stop::Reason;

/// The arguments of a call to the library.
#[derive(Clone, Copy)]
pub struct Given<'a>(pub &'a [Argument]);

impl Given<'_> {
    pub fn get(self, index: usize) -> Result<Argument, Reason> {
        Ok(*self.0.get(index).ok_or("call that does not match its callee")?)
    }

    pub fn number(self, index: usize) -> Result<u64, Reason> {
        self.get(index)?.bits.number()
    }

    pub fn pointer(self, index: usize) -> Result<Pointer, Reason> {
        self.get(index)?.bits.pointer()
    }
}

/// A function's result, or none if it is not among those of the module that was asked.
pub type Answer = Result<Option<Bits>, Reason>;

pub fn integer(number: i64) -> Bits {
    Bits::fixed(number as u128)
}
