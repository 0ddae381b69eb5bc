//! A use of an intrinsic, and the form of the machine instruction that does it.

use weft_ir::{Function, Value};
use weft_mach::Class;
use weft_target::intrinsics::{Intrinsic, MachineInstruction, Unselected};

use crate::table::{Form, Length, Masking, Op as X, Width};

#[derive(Clone, Copy)]
pub struct IntrinsicUse {
    pub value: Value,
    pub intrinsic: Intrinsic,
    pub instruction: MachineInstruction,
    /// With the masking that the table gives, and no modifier.
    pub form: Form,
}

impl IntrinsicUse {
    pub fn new(func: &Function, value: Value) -> IntrinsicUse {
        let intrinsic = func.intrinsic(func.instruction(value));
        let instruction = intrinsic.instruction().expect("the verifier admits only intrinsics that are instructions");
        IntrinsicUse { value, intrinsic, instruction, form: form_of(instruction).under(func.features) }
    }

    pub fn argument(&self, func: &Function, parameter: u8) -> Value {
        func.operand(self.value, parameter.into())
    }

    /// Whether the instruction leaves its result in a mask register.
    pub fn gives_mask(&self) -> bool {
        self.form.field(0).is_some_and(|field| field.role.is_def() && field.class == Class::Mask)
    }
}

pub fn form_of(instruction: MachineInstruction) -> Form {
    let op = X::from_name(instruction.name).expect("the table of intrinsics names rows of the instruction table");
    let width = Width::from_bytes(u32::from(instruction.bits) / 8);
    let length = Length::for_bytes(u32::from(instruction.variant.length) / 8);
    let masking = match instruction.variant.mask.map(|mask| mask.unselected) {
        None => Masking::None,
        Some(Unselected::Zeroed) => Masking::Zero,
        Some(Unselected::From(_) | Unselected::Untouched) => Masking::Merge,
    };
    op.at(width, length).masked(masking)
}
