//! The builtins that ask about the processor that the program runs on.

use weft_ir::{self as ir, Attributes, Op, Value};
use weft_target::{CpuCondition, CpuTest};

use super::context::Lowerer;
use super::value::Place;

impl Lowerer<'_> {
    /// `__builtin_cpu_supports` or `__builtin_cpu_is`, for which `find` knows the names.
    pub(super) fn cpu_query(&mut self, builtin: &str, find: fn(&str) -> Option<CpuTest>, name: Value) -> Value {
        let name = self.literal(name).and_then(|bytes| str::from_utf8(bytes).ok());
        let Some(test) = name.and_then(find) else {
            self.error(format!("this argument of '{builtin}' is not supported"));
            return self.code.int(ir::Type::I32, 0);
        };

        let symbol = self.module.named(test.variable, Attributes::empty());
        let variable = Place::untyped(self.code.address(symbol, 0));
        let word = self.load_bytes(variable.advanced(test.offset), ir::Type::I32);
        match test.condition {
            CpuCondition::HasBit(bit) => {
                let shifted = self.code.shifted(Op::LShr, word, bit);
                self.code.with_immediate(Op::And, shifted, 1)
            }
            CpuCondition::Equals(wanted) => {
                let is_same = self.code.with_immediate(Op::Eq, word, wanted.into());
                self.code.resize(is_same, ir::Type::I32, false)
            }
        }
    }
}
