//! Finds the model of a function by its name.

use smallvec::smallvec;
use weft_ir::Type;

use super::{complex, heap, numbers, output, process, strings};
use crate::bits::{Bits, Values};
use crate::calls::Argument;
use crate::machine::Interpreter;
use crate::memory::{Pointer, Provenance};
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

impl Interpreter<'_> {
    pub(crate) fn call_library(
        &mut self,
        name: &str,
        arguments: &[Argument],
        results: &[Type],
    ) -> Result<Values, Reason> {
        let given = Given(arguments);
        if let Some(parts) = complex::call(name, given, results)? {
            return Ok(parts);
        }
        for part in [strings::call, heap::call, output::call, numbers::call, process::call] {
            let Some(mut result) = part(self, name, given)? else { continue };
            let Some(&ty) = results.first() else { return Ok(Values::new()) };
            if ty != Type::PTR {
                self.memory.expose(std::mem::replace(&mut result.provenance, Provenance::EXPOSED));
            }
            let mut values: Values = smallvec![Bits { value: result.value & ty.mask(), ..result }];
            values.extend(results[1..].iter().map(|&ty| Bits::any(ty)));
            return Ok(values);
        }
        Err(Reason::unsupported(format!("the function '{name}'")))
    }
}
