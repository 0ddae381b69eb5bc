//! Structures and unions of variable size: their members, and the stack that their temporaries take.
//!
//! ```text
//! for (...)                        %saved = stack_save
//!     take(record);                %copy = alloca %size
//!                                  memcpy %copy, %record, %size
//!                                  call @take(%copy)
//!                                  stack_restore %saved
//! ```

use weft_ir::{self as ir, Instruction, Op, Promises};

use super::lowerer::{Lowerer, Outcomes};
use crate::lower::value::Place;
use crate::tree::ExprId;
use crate::types::{ArrayLength, FieldId, LocalId};

impl Lowerer<'_> {
    pub(super) fn member_at_varying_offset(&mut self, record: ExprId, field: FieldId, offset: LocalId) -> Place {
        let outer = self.place(record);
        let start = self.emit.address(outer);
        let offset = self.emit.length_value(ArrayLength::Variable(offset));
        let address = self.emit.code.promising(Op::PtrAdd, Promises::empty(), start, offset);

        let member = &self.types.fields[field];
        let may_be_misaligned = outer.may_be_misaligned || member.align < self.types.align(member.ty);
        Place {
            may_be_misaligned,
            space: outer.space,
            bit_field: member.bits.map(|_| field),
            ..Place::untyped(address)
        }
    }

    /// Lowers a full expression, and frees its temporaries unless memory from `alloca` lies among them.
    #[inline]
    pub(super) fn full_expression<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        if !self.body.has_varying_records || !self.emit.code.is_reachable() {
            return lower(self);
        }
        let saved = self.emit.code.emit(Instruction::new(Op::StackSave, ir::Type::PTR), &[]);
        let temporaries_before = self.emit.varying_temporary_count;
        let allocas_before = self.guards.alloca_count();

        let result = lower(self);
        if self.emit.varying_temporary_count > temporaries_before && self.guards.alloca_count() == allocas_before {
            self.emit.code.statement(Op::StackRestore, &[saved]);
        }
        result
    }

    /// Branches on the condition of a statement.
    #[inline]
    pub(super) fn test(&mut self, condition: ExprId, outcomes: Outcomes) {
        if !self.body.has_varying_records || !self.emit.code.is_reachable() {
            return self.branch(condition, outcomes);
        }
        let holds = self.full_expression(|this| this.truth(condition));
        self.emit.code.branch(holds, outcomes.if_true, outcomes.if_false, outcomes.chance);
    }
}
