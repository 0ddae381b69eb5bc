//! What `iced-x86` makes of each encoding must be what its row says: operands, registers, flags and features.

use std::collections::BTreeMap;

use iced_x86::{
    CpuidFeature, Decoder, EncodingKind, Formatter, GasFormatter, Instruction, InstructionInfoFactory, Mnemonic,
    OpAccess, OpKind, Register, RoundingControl,
};
use weft_mach::{Anchor, InstFlags, ObjectOptions, Operand, PReg, RegSet, Role};
use weft_target::Features;
use weft_target::x86_64::{LINUX, features};

use super::samples::{function_of, module, samples, tested};
use crate::table::registers::{RDX, RSP, k, xmm};
use crate::table::{Accepts, Field, Form, Length, Masking, Modifier, Op, Place, Scheme, Width};
use crate::{encode, print};

fn physical(register: Register) -> Option<PReg> {
    let number = register.full_register().number() as u8;
    assert!(!matches!(register, Register::AH | Register::CH | Register::DH | Register::BH), "a REX prefix is missing");
    match register {
        _ if register.is_gpr() => Some(PReg(number)),
        _ if register.is_vector_register() => Some(xmm(number)),
        _ if register.is_k() => Some(k(number)),
        _ => None,
    }
}

#[test]
fn every_row_decodes_as_it_is_described() {
    let symbols = module().symbols;
    let mut factory = InstructionInfoFactory::new();
    let mut formatter = GasFormatter::new();
    formatter.options_mut().set_use_pseudo_ops(false);
    let mut failures = BTreeMap::new();
    let is_one_instruction =
        |form: Form| !matches!(form.row().scheme, Scheme::TlsCall | Scheme::TlsDescriptorCall | Scheme::Sequence(_));
    for sample in samples().into_iter().filter(|(form, _)| is_one_instruction(*form)) {
        let function = function_of(std::slice::from_ref(&sample));
        let form = sample.0.shortest(&sample.1);
        let operands = &sample.1;
        let code = encode(tested(), &function).code;
        let decoded = Decoder::new(64, &code, 0).decode();
        let text = String::from_utf8(print(tested(), &function, &symbols, &ObjectOptions::default()).unwrap().text);
        let text = text.unwrap();
        let checks = [
            ("length", !decoded.is_invalid() && decoded.len() == code.len()),
            ("mnemonic", mnemonic_agrees(form, text.trim(), &decoded, &mut formatter)),
            ("operands", operands_agree(form, operands, &decoded)),
            ("registers", roles_agree(form, operands, &decoded, &mut factory)),
            ("flags", flags_agree(form, &decoded)),
            ("masking", masking_agrees(form, operands, &decoded)),
            ("modifier", modifier_of(&decoded) == form.modifier),
            ("features", features_agree(form, operands, &decoded)),
        ];
        for (what, agrees) in checks {
            if !agrees {
                let failure = format!("wrong {what}: {form:?} {} is {code:02x?}, {:?}", text.trim(), decoded.code());
                failures.entry(form.op as u16).or_insert(failure);
            }
        }
    }
    assert!(failures.is_empty(), "{:#?}", failures.values());
}

/// Up to the suffix, on which no two tools agree.
fn mnemonic_agrees(form: Form, text: &str, decoded: &Instruction, formatter: &mut GasFormatter) -> bool {
    let mut theirs = String::new();
    formatter.format_mnemonic(decoded, &mut theirs);
    let stem = match form.op {
        Op::X87LoadInt | Op::X87StoreInt | Op::X87StoreTruncated => theirs.trim_end_matches(['s', 'l']),
        _ if form.row().scheme == Scheme::Transfer => theirs.trim_end_matches('q'),
        Op::Ret | Op::Leave => theirs.trim_end_matches('q'),
        _ => &theirs,
    };
    text.trim_start_matches("{vex} ").starts_with(stem)
}

fn operands_agree(form: Form, operands: &[Operand], decoded: &Instruction) -> bool {
    let mut expected = Vec::new();
    for (position, &operand) in operands.iter().enumerate() {
        let field = form.field(position).unwrap();
        match field.place {
            Place::Implicit | Place::Condition | Place::Stack | Place::Mask => {}
            Place::Both if form.length != Length::Legacy || form.row().scheme == Scheme::VexLong => {
                expected.extend([(field, operand); 3]);
            }
            Place::Both => expected.extend([(field, operand); 2]),
            _ => expected.push((field, operand)),
        }
    }
    // The decoder lists the address that is implied first.
    let first = u32::from(form.op == Op::Maskmovdqu);
    let agrees = |expected: &[(Field, Operand)]| {
        (first..).zip(expected).all(|(at, (field, operand))| operand_agrees(form, field, *operand, decoded, at))
    };
    let reversed: Vec<_> = expected.iter().rev().copied().collect();
    match form.row().scheme {
        Scheme::Swapped => agrees(&reversed),
        Scheme::Exchange => agrees(&expected) || agrees(&reversed),
        Scheme::Vex | Scheme::VexLong => agrees(&expected) && decoded.op_count() as usize == expected.len(),
        _ if form.length == Length::Legacy => agrees(&expected),
        _ => agrees(&expected) && (decoded.op_count() - first) as usize == expected.len(),
    }
}

fn has_size(register: Register, bytes: u8) -> bool {
    let least = if register.is_vector_register() { 16 } else { 1 };
    register.is_k() || register.size() == bytes.max(least).into()
}

fn operand_agrees(form: Form, field: &Field, operand: Operand, decoded: &Instruction, at: u32) -> bool {
    let bytes = form.bytes(field);
    match operand {
        // The decoder shows this register as the address that it holds.
        Operand::Reg(reg) if matches!(form.op, Op::Movdir64b | Op::Enqcmd | Op::Enqcmds) => {
            physical(decoded.op_register(at)) == reg.as_physical()
        }
        Operand::Reg(reg) => {
            let register = decoded.op_register(at);
            physical(register) == reg.as_physical() && has_size(register, bytes)
        }
        Operand::Imm(value) => {
            let width = if form.row().scheme == Scheme::BitTest { 1 } else { bytes.into() };
            Width::from_bytes(width).sign_extend(value ^ decoded.immediate(at) as i64) == 0
        }
        Operand::Mem(mem) if field.place == Place::Rm || field.place == Place::Reg => {
            let is_numeric = matches!(mem.anchor, Anchor::None | Anchor::Thread | Anchor::Segment);
            let has_fixed_size = form.op != Op::Lea && bytes != 0;
            decoded.op_kind(at) == OpKind::Memory
                && physical(decoded.memory_base()) == mem.base.as_physical()
                && physical(decoded.memory_index()) == mem.index.as_physical()
                && decoded.memory_index_scale() == mem.scale.into()
                && (!field.accepts.contains(Accepts::VECTOR_INDEX) || has_size(decoded.memory_index(), bytes))
                && (!is_numeric || decoded.memory_displacement64() as i64 == mem.displacement.into())
                && (!has_fixed_size || decoded.memory_size().size() == form.memory_bytes(field).into())
        }
        _ => true,
    }
}

fn masking_agrees(form: Form, operands: &[Operand], decoded: &Instruction) -> bool {
    let position = (0..operands.len()).find(|&position| form.field(position).unwrap().place == Place::Mask);
    let mask = position.and_then(|position| operands[position].reg()?.as_physical());
    let zeroes = form.masking == Masking::Zero && !decoded.op0_register().is_k();
    physical(decoded.op_mask()) == mask && decoded.zeroing_masking() == zeroes
}

fn modifier_of(decoded: &Instruction) -> Modifier {
    match decoded.rounding_control() {
        RoundingControl::RoundToNearest => Modifier::Nearest,
        RoundingControl::RoundDown => Modifier::Down,
        RoundingControl::RoundUp => Modifier::Up,
        RoundingControl::RoundTowardZero => Modifier::TowardZero,
        RoundingControl::None if decoded.suppress_all_exceptions() => Modifier::NoExceptions,
        RoundingControl::None if decoded.is_broadcast() => Modifier::Broadcast,
        RoundingControl::None => Modifier::None,
    }
}

/// The allocator must be told of every register that the processor reads or writes.
fn roles_agree(form: Form, operands: &[Operand], decoded: &Instruction, factory: &mut InstructionInfoFactory) -> bool {
    let mut read = RegSet::EMPTY.with(RSP);
    let mut written = form.info().clobbers.with(RSP);
    for (operand, role) in operands.iter().zip(form.info().roles) {
        match *operand {
            Operand::Reg(reg) if role.is_def() => written.insert(reg.as_physical().unwrap()),
            Operand::Reg(reg) => {
                let reg = reg.as_physical().unwrap();
                assert!(!matches!(role, Role::UseIn(fixed) if *fixed != reg));
                read.insert(reg);
            }
            Operand::Mem(mem) => {
                [mem.base, mem.index].iter().flat_map(|it| it.as_physical()).for_each(|it| read.insert(it))
            }
            _ => {}
        }
    }
    match form.op {
        // These come only after allocation.
        Op::Swap | Op::Leave => return true,
        // It keeps all that a function without AVX can see.
        Op::Vzeroupper => return true,
        // Their results do not depend on what they read.
        Op::CarryMask | Op::XmmOnes => read |= written,
        Op::KZero | Op::KOnes | Op::ZmmOnes => read |= written,
        Op::SignFill => read.insert(RDX),
        _ => {}
    }
    factory.info(decoded).used_registers().iter().all(|used| {
        let Some(reg) = physical(used.register()) else { return true };
        match used.access() {
            OpAccess::Read | OpAccess::CondRead => read.contains(reg),
            OpAccess::Write | OpAccess::CondWrite => written.contains(reg),
            OpAccess::ReadWrite | OpAccess::ReadCondWrite => read.contains(reg) && written.contains(reg),
            _ => true,
        }
    })
}

fn flags_agree(form: Form, decoded: &Instruction) -> bool {
    use iced_x86::RflagsBits as Bit;
    let flags = form.info().flags;
    let status = Bit::AF | Bit::CF | Bit::OF | Bit::PF | Bit::SF | Bit::ZF;
    flags.contains(InstFlags::READS_FLAGS) == (decoded.rflags_read() & status != 0)
        && (flags.contains(InstFlags::WRITES_FLAGS) || decoded.rflags_modified() & status == 0)
}

/// Each side is taken with all that it requires.
fn features_agree(form: Form, operands: &[Operand], decoded: &Instruction) -> bool {
    let mut theirs = match decoded.encoding() {
        _ if decoded.mnemonic() == Mnemonic::Crc32 => return form.exists(features::CRC32),
        // From memory these need less, as the rows beside them say.
        EncodingKind::VEX if matches!(form.op, Op::Vbroadcastss | Op::Vbroadcastsd) => features::AVX2,
        EncodingKind::EVEX => features::AVX512F,
        EncodingKind::VEX if form.length != Length::Legacy => features::AVX,
        _ => Features::BASELINE,
    };
    for &feature in decoded.cpuid_features() {
        theirs |= feature_of(feature);
    }
    let ours = form.needs(form.prefix_for(operands)).unwrap();
    LINUX.processors.with_requirements(ours) == LINUX.processors.with_requirements(theirs)
}

fn feature_of(feature: CpuidFeature) -> Features {
    let name = match feature {
        // Every x86-64 processor has these.
        CpuidFeature::MMX | CpuidFeature::FXSR => return Features::BASELINE,
        CpuidFeature::PCLMULQDQ => "pclmul",
        CpuidFeature::MONITOR => "sse3",
        CpuidFeature::MONITORX => "mwaitx",
        CpuidFeature::SSE4_1 => "sse4.1",
        CpuidFeature::SSE4_2 => "sse4.2",
        CpuidFeature::BMI1 => "bmi",
        CpuidFeature::CMPXCHG16B => "cx16",
        CpuidFeature::RDRAND => "rdrnd",
        CpuidFeature::PREFETCHW => "prfchw",
        CpuidFeature::HLE_or_RTM => "rtm",
        _ => &format!("{feature:?}").to_lowercase().replace('_', ""),
    };
    LINUX.processors.feature(name).map_or(Features::BASELINE, |feature| feature.bit)
}
