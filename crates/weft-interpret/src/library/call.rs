//! Finds the model of a function by its name.

use smallvec::smallvec;
use weft_ir::Type;

use super::given::Given;
use super::{complex, half, heap, numbers, output, process, strings};
use crate::argument::Argument;
use crate::bits::{Bits, Values};
use crate::machine::Interpreter;
use crate::memory::Provenance;
use crate::stop::Reason;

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
        for part in [strings::call, heap::call, output::call, numbers::call, half::call, process::call] {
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
