//! What depends on the processor: builtins that are instructions, and questions about its features.

use weft_ir::{self as ir, Attributes, InlineAsm, Op, Value};
use weft_target::{CpuCondition, CpuTest};

use super::context::Lowerer;
use super::value::Place;
use crate::instructions::Instruction;
use crate::types::Type;

impl Lowerer<'_> {
    pub(super) fn instruction(&mut self, row: &Instruction, arguments: &[Value]) -> Option<Value> {
        let result = (row.result != Type::VOID).then(|| self.scalar_type(row.result));
        let types =
            result.map(|ty| (ty, true)).into_iter().chain(arguments.iter().map(|&it| (self.code.ty(it), false)));
        let operand = |((ty, is_output), constraint): (_, &str)| ir::AsmOperand {
            constraint: constraint.into(),
            ty,
            is_output,
            in_memory: false,
        };
        let asm = InlineAsm {
            template: row.template.into(),
            pure: row.pure,
            verbatim: false,
            operands: types.zip(row.constraints.split_ascii_whitespace()).map(operand).collect(),
            clobbers: row.clobbers.split_ascii_whitespace().map(str::to_owned).collect(),
        };
        let instruction = self.code.describe_asm(asm);
        result.and(Some(self.code.emit(instruction, arguments)))
    }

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
