//! Judges the cases by their instructions, as an independent decoder reads them.
//!
//! No case may need a feature beyond its row's. Where a row names an instruction and cannot be run, GCC's code must have
//! that instruction too, with the same length, masking, rounding and immediate.

use std::collections::BTreeMap;

use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind, Register, RoundingControl};
use object::{Object, ObjectSection, ObjectSymbol};
use weft_target::intrinsics::{Indirection, Intrinsic};
use weft_target::x86_64::features::{AVX512F, FMA};
use weft_target::{DEFAULT, Feature, Features};

use super::program::Case;

pub fn faults(cases: &[Case], our_object: &[u8], their_object: &[u8]) -> Vec<String> {
    let ours = decode(our_object);
    let theirs = decode(their_object);

    let mut faults = Vec::new();
    for case in cases {
        let allowed = enabled_by(case.row.features());
        for instruction in &ours[&case.number] {
            if instruction.is_invalid() {
                faults.push(format!("{} has bytes that are no instruction", case.label()));
            } else if let Some(feature) = features_of(instruction).find(|feature| !allowed.contains(feature.bit)) {
                faults.push(format!("{} has {:?}, which needs {}", case.label(), instruction.code(), feature.name));
            }
        }
    }

    // GCC finds a simpler instruction for some immediates, so one case of a row is enough.
    for of_one_row in cases.chunk_by(|left, right| left.row.id == right.row.id) {
        let first = &of_one_row[0];
        let is_named = first.row.instruction().is_some() && first.row.formula().is_none();
        // GCC reads the flags of a comparison for these, and Weft a mask.
        let has_other_method = first.row.name().contains("_comi_round");
        let agrees = |case: &Case| does_the_same(case.row, &ours[&case.number], &theirs[&case.number]);
        if is_named && !has_other_method && !first.is_run && !of_one_row.iter().any(agrees) {
            let our_work = work(first.row, &ours[&first.number]);
            let their_work = work(first.row, &theirs[&first.number]);
            faults.push(format!("{} has {our_work:?}, and GCC's has {their_work:?}", first.label()));
        }
    }
    faults
}

/// What a `target` attribute with these features gives a function.
fn enabled_by(features: Features) -> Features {
    let processors = DEFAULT.processors;
    let mut required = processors.with_requirements(features);
    // As with GCC, a fused instruction of AVX-512 that needs no EVEX prefix gets the shorter one of FMA.
    if required.contains(AVX512F) {
        required |= FMA;
    }
    processors.members(required).fold(required | processors.baseline, |all, feature| all | feature.brings)
}

/// The instructions of each case, by its number.
fn decode(object: &[u8]) -> BTreeMap<usize, Vec<Instruction>> {
    let file = object::File::parse(object).expect("the compiler writes ELF");
    let mut cases = BTreeMap::new();
    for symbol in file.symbols() {
        let digits = symbol.name().ok().and_then(|name| name.strip_prefix("case"));
        let Some(number) = digits.and_then(|digits| digits.parse().ok()) else { continue };

        let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
        let text = section.and_then(|section| section.data().ok()).expect("a case is defined");
        let bytes = &text[symbol.address() as usize..][..symbol.size() as usize];
        cases.insert(number, Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().collect());
    }
    cases
}

/// What it needs beyond the baseline.
fn features_of(instruction: &Instruction) -> impl Iterator<Item = &'static Feature> {
    let is_checksum = instruction.mnemonic() == iced_x86::Mnemonic::Crc32;
    instruction.cpuid_features().iter().filter_map(move |feature| {
        let name = format!("{feature:?}").to_lowercase();
        DEFAULT.processors.feature(&match name.as_str() {
            _ if is_checksum => "crc32".to_owned(),
            "bmi1" => "bmi".to_owned(),
            "pclmulqdq" => "pclmul".to_owned(),
            "rdrand" => "rdrnd".to_owned(),
            "monitorx" => "mwaitx".to_owned(),
            "sse4_1" | "sse4_2" => name.replace('_', "."),
            _ => name.replace('_', ""),
        })
    })
}

fn does_the_same(row: Intrinsic, ours: &[Instruction], theirs: &[Instruction]) -> bool {
    let their_work = work(row, theirs);
    their_work.is_empty() || work(row, ours).iter().any(|description| their_work.contains(description))
}

/// Describes the instructions that do more than bring the operands and take the result.
fn work(row: Intrinsic, instructions: &[Instruction]) -> Vec<String> {
    const CARRIERS: &str = "mov vmov kmov lea push pop leave ret nop endbr set xor pxor vpxor vxor vzeroupper";
    let only_carries = |instruction: &Instruction| {
        let name = mnemonic(instruction);
        instruction.op_mask() == Register::None && CARRIERS.split(' ').any(|prefix| name.starts_with(prefix))
    };
    instructions.iter().filter(|it| !only_carries(it)).map(|instruction| describe(row, instruction)).collect()
}

fn mnemonic(instruction: &Instruction) -> String {
    format!("{:?}", instruction.mnemonic()).to_lowercase()
}

/// One name for all the instructions among which a compiler may choose for this row.
fn operation(row: Intrinsic, instruction: &Instruction) -> String {
    let name = mnemonic(instruction);
    let lane_bytes = instruction.memory_size().element_size();
    let takes_pointer = row.parameters().iter().any(|parameter| parameter.ty.indirection != Indirection::None);

    if !takes_pointer && (name.contains("blendm") || row.name().contains("_mov_") && name.starts_with("vmov")) {
        return format!("choice of {lane_bytes}-byte lanes");
    }
    // GCC makes the rounding forms from one another by negating operands.
    if row.name().contains("_round_") && (name.starts_with("vfm") || name.starts_with("vfnm")) {
        return format!("fused {}", &name[name.len() - 2..]);
    }
    // These differ only in the order of their operands.
    name.replace("132", "213").replace("231", "213").replace("permi2", "permt2")
}

fn describe(row: Intrinsic, instruction: &Instruction) -> String {
    let operands = 0..instruction.op_count();
    let registers = operands.clone().map(|index| instruction.op_register(index));
    let length = registers.filter(|register| register.is_vector_register()).map(Register::size).max();

    let mut words = vec![operation(row, instruction)];
    // An operand in memory may hide the longest register.
    let bytes = length.unwrap_or(0).max(instruction.memory_size().size());
    if bytes > Register::XMM0.size() {
        words.push(format!("{bytes} bytes"));
    }
    // For the instructions that narrow their lanes, GCC merges into zeros.
    if instruction.zeroing_masking() && !words[0].starts_with("vpmov") {
        words.push("zeroing".to_owned());
    } else if instruction.op_mask() != Register::None {
        words.push("masked".to_owned());
    }
    if instruction.rounding_control() != RoundingControl::None {
        words.push(format!("{:?}", instruction.rounding_control()));
    } else if instruction.suppress_all_exceptions() {
        words.push("no exceptions".to_owned());
    }
    if instruction.is_vsib() {
        words.push(format!("scale {}", instruction.memory_index_scale()));
    }
    for index in operands.filter(|&index| instruction.op_kind(index) == OpKind::Immediate8) {
        words.push(format!("${}", instruction.immediate(index)));
    }
    words.join(" ")
}
