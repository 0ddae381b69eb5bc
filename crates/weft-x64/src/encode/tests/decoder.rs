//! What `iced-x86` makes of each encoding must be what its row says: operands, registers, flags and feature.

use iced_x86::{
    CpuidFeature, Decoder, Formatter, GasFormatter, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind,
    Register,
};
use weft_mach::{Anchor, InstFlags, ObjectOptions, Operand, PReg, RegSet, Role};
use weft_target::Features;
use weft_target::x86_64::features;

use super::samples::{function_of, module, samples, tested};
use crate::table::registers::{RDX, RSP, xmm};
use crate::table::{Form, Op, Place, Scheme, Width};
use crate::{encode, print};

fn physical(register: Register) -> Option<PReg> {
    let number = register.full_register().number() as u8;
    assert!(!matches!(register, Register::AH | Register::CH | Register::DH | Register::BH), "a REX prefix is missing");
    register.is_gpr().then_some(PReg(number)).or(register.is_vector_register().then(|| xmm(number)))
}

#[test]
fn every_row_decodes_as_it_is_described() {
    let symbols = module().symbols;
    let mut factory = InstructionInfoFactory::new();
    let is_one_instruction = |form: Form| !matches!(form.row().scheme, Scheme::TlsCall | Scheme::Sequence(_));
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
            ("mnemonic", mnemonic_agrees(form, text.trim(), &decoded)),
            ("operands", operands_agree(form, operands, &decoded)),
            ("registers", roles_agree(form, operands, &decoded, &mut factory)),
            ("flags", flags_agree(form, &decoded)),
            ("feature", feature_of(&decoded) == form.row().feature),
        ];
        for (what, agrees) in checks {
            assert!(agrees, "wrong {what}: {form:?} {} is {code:02x?}, {:?}", text.trim(), decoded.code());
        }
    }
}

/// Up to the suffix, on which no two tools agree.
fn mnemonic_agrees(form: Form, text: &str, decoded: &Instruction) -> bool {
    let mut formatter = GasFormatter::new();
    formatter.options_mut().set_use_pseudo_ops(false);
    let mut theirs = String::new();
    formatter.format_mnemonic(decoded, &mut theirs);
    let stem = match form.op {
        Op::X87LoadInt | Op::X87StoreInt | Op::X87StoreTruncated => theirs.trim_end_matches(['s', 'l']),
        _ if form.row().scheme == Scheme::Transfer => theirs.trim_end_matches('q'),
        Op::Ret | Op::Leave => theirs.trim_end_matches('q'),
        _ => &theirs,
    };
    text.starts_with(stem)
}

fn operands_agree(form: Form, operands: &[Operand], decoded: &Instruction) -> bool {
    let mut expected = Vec::new();
    for (position, &operand) in operands.iter().enumerate() {
        let field = form.field(position).unwrap();
        match field.place {
            Place::Implicit | Place::Condition | Place::Stack => {}
            Place::Both => expected.extend([(field, operand); 2]),
            _ => expected.push((field, operand)),
        }
    }
    // The decoder lists the address that is implied first.
    let first = u32::from(form.op == Op::Maskmovdqu);
    let agrees = |expected: &[(&crate::table::Field, Operand)]| {
        (first..).zip(expected).all(|(at, &(field, operand))| {
            let bytes = field.bytes(form.width);
            match operand {
                Operand::Reg(reg) => {
                    let register = decoded.op_register(at);
                    physical(register) == reg.as_physical() && (register.is_xmm() || register.size() == bytes.into())
                }
                Operand::Imm(value) => {
                    let width = if form.row().scheme == Scheme::BitTest { 1 } else { bytes.into() };
                    Width::from_bytes(width).sign_extend(value ^ decoded.immediate(at) as i64) == 0
                }
                Operand::Mem(mem) if field.place == Place::Rm || field.place == Place::Reg => {
                    let is_numeric = matches!(mem.anchor, Anchor::None | Anchor::Thread);
                    decoded.op_kind(at) == OpKind::Memory
                        && physical(decoded.memory_base()) == mem.base.as_physical()
                        && physical(decoded.memory_index()) == mem.index.as_physical()
                        && decoded.memory_index_scale() == mem.scale.into()
                        && (!is_numeric || decoded.memory_displacement64() as i64 == mem.displacement.into())
                        && (form.op == Op::Lea || decoded.memory_size().size() == bytes.into())
                }
                _ => true,
            }
        })
    };
    let reversed: Vec<_> = expected.iter().rev().copied().collect();
    match form.row().scheme {
        Scheme::Swapped => agrees(&reversed),
        Scheme::Exchange => agrees(&expected) || agrees(&reversed),
        _ => agrees(&expected),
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
        // Their results do not depend on what they read.
        Op::CarryMask | Op::XmmOnes => read |= written,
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

fn feature_of(decoded: &Instruction) -> Features {
    match decoded.cpuid_features().last().unwrap() {
        _ if decoded.mnemonic() == Mnemonic::Crc32 => features::CRC32,
        CpuidFeature::AES => features::AES,
        CpuidFeature::PCLMULQDQ => features::PCLMUL,
        CpuidFeature::SSE3 | CpuidFeature::MONITOR => features::SSE3,
        CpuidFeature::SSSE3 => features::SSSE3,
        CpuidFeature::SSE4_1 => features::SSE4_1,
        CpuidFeature::SSE4_2 => features::SSE4_2,
        CpuidFeature::POPCNT => features::POPCNT,
        CpuidFeature::LZCNT => features::LZCNT,
        CpuidFeature::BMI1 => features::BMI,
        CpuidFeature::BMI2 => features::BMI2,
        CpuidFeature::CMPXCHG16B => features::CX16,
        _ => Features::BASELINE,
    }
}
