//! The vector function ABI of x86-64, with the letters that GCC gives its instruction sets.

use crate::variants::{InstructionSet, MaskForm, VariantAbi};

pub(super) static VARIANTS: VariantAbi = VariantAbi {
    prefix: "_ZGV",
    instruction_sets: &[
        InstructionSet { letter: 'b', feature: "sse2", integer_bytes: 16, float_bytes: 16, mask: MaskForm::Lanes },
        InstructionSet { letter: 'c', feature: "avx", integer_bytes: 16, float_bytes: 32, mask: MaskForm::Lanes },
        InstructionSet { letter: 'd', feature: "avx2", integer_bytes: 32, float_bytes: 32, mask: MaskForm::Lanes },
        InstructionSet { letter: 'e', feature: "avx512f", integer_bytes: 64, float_bytes: 64, mask: MaskForm::Bits },
    ],
    most_registers: 16,
};
