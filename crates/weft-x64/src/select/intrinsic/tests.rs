//! With the decoder's check of the instruction table, this ties each intrinsic's features to the processor's.

use weft_target::x86_64::LINUX;

use crate::select::parts::intrinsic_use::form_of;
use crate::table::Modifier;

#[test]
fn each_intrinsic_names_an_instruction_that_its_features_allow() {
    let mut faults = Vec::new();
    for intrinsic in LINUX.intrinsics.all() {
        let Some(instruction) = intrinsic.instruction() else { continue };
        let modifier = match instruction.variant.rounding {
            Some(parameter) if intrinsic.parameters()[usize::from(parameter)].admits(9) => Modifier::Down,
            Some(_) => Modifier::NoExceptions,
            None => Modifier::None,
        };
        let features = LINUX.processors.with_requirements(intrinsic.features());
        if !form_of(instruction).modified(modifier).exists(features) {
            faults.push(intrinsic.name());
        }
    }
    assert!(faults.is_empty(), "these lack their instruction: {faults:?}");
}
