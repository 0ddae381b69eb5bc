//! The sets of features that the random functions are compiled for, and a check that their code keeps to them.

use iced_x86::{Decoder, DecoderOptions, EncodingKind, Instruction};
use weft_target::x86_64::features::AVX;
use weft_target::{Features, x86_64};

/// Each has its own ways with vectors.
const LEVELS: [&str; 12] = [
    "",
    "",
    "",
    "ssse3",
    "sse4.2,popcnt",
    "avx",
    "avx2,bmi,bmi2,lzcnt,popcnt,movbe",
    "avx512f",
    "avx512vl",
    "avx512bw,avx512dq",
    "avx512bw,avx512cd,avx512dq,avx512vl",
    "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512bitalg,avx512vpopcntdq",
];

pub fn any(rng: &mut fastrand::Rng) -> Features {
    x86_64::LINUX.processors.read(LEVELS[rng.usize(..LEVELS.len())]).expect("known features")
}

pub fn host_has(features: Features) -> bool {
    (x86_64::LINUX.processors.of_host)().is_some_and(|of_host| of_host.contains(features))
}

/// The first instruction that a processor with these features would refuse, or that mixes SSE into AVX.
pub fn first_stray_instruction(code: &[u8], features: Features) -> Option<Instruction> {
    Decoder::new(64, code, DecoderOptions::NONE).into_iter().find(|instruction| {
        let names_vector = (0..instruction.op_count()).any(|operand| instruction.op_register(operand).is_xmm());
        let is_mixed = features.contains(AVX) && names_vector && instruction.encoding() == EncodingKind::Legacy;
        instruction.is_invalid() || is_mixed || !features.contains(vector_features(instruction))
    })
}

/// Those that the decoder says the instruction needs.
fn vector_features(instruction: &Instruction) -> Features {
    let mut needed = Features::BASELINE;
    for feature in instruction.cpuid_features() {
        let name = format!("{feature:?}").to_lowercase().replace("sse4_", "sse4.").replace('_', "");
        if name.starts_with("avx") || name.contains("sse") {
            needed |= x86_64::LINUX.processors.feature(&name).map_or(Features::BASELINE, |it| it.bit);
        }
    }
    needed - x86_64::LINUX.processors.baseline
}
