//! Every form in the table, with seeded operands of every kind that it accepts.

use fastrand::Rng;
use weft_ir::{Attributes, Module, Output, SymbolData, TlsModel};
use weft_mach::{Anchor, Class, Finished, Mem, Operand, PReg, Reg, Relocation, Role, Symbol};

use crate::table::registers::{RSP, k, xmm};
use crate::table::{Accepts, Cc, Field, Form, Length, Masking, Mode, Modifier, Op, Place, Prefix, Scheme, Width};

const SAMPLES_PER_LEGACY_FORM: usize = 40;
const SAMPLES_PER_LENGTH: usize = 16;
/// A form with a mask or a modifier differs by a few bits from one that has had its share.
const SAMPLES_PER_VARIANT: usize = 2;

pub fn tested() -> Symbol {
    Symbol::from_u32(0)
}

pub fn outside() -> Symbol {
    Symbol::from_u32(1)
}

pub fn per_thread() -> Symbol {
    Symbol::from_u32(2)
}

/// A module that declares the three symbols above.
pub fn module() -> Module {
    let mut module = Module::new(Default::default(), Output::Executable);
    module.symbols.add(SymbolData::new("function", Attributes::FUNCTION));
    module.symbols.add(SymbolData::new("outside", Attributes::empty()));
    let thread_local = Some(TlsModel::GlobalDynamic);
    module.symbols.add(SymbolData { thread_local, ..SymbolData::new("per_thread", Attributes::empty()) });
    module
}

pub fn function_of(instructions: &[(Form, Vec<Operand>)]) -> Finished {
    let mut function = Finished::default();
    instructions.iter().for_each(|(form, operands)| function.code.push(form.opcode(), operands));
    function
}

/// Every form of the row that has an encoding.
fn forms(op: Op) -> Vec<Form> {
    let modes: &[Mode] = match op {
        Op::Add | Op::Or | Op::And | Op::Sub | Op::Xor | Op::Bts => &[Mode::Plain, Mode::InMemory, Mode::Locked],
        _ if op.row().can_update_memory() => &[Mode::Plain, Mode::InMemory],
        _ => &[Mode::Plain],
    };
    let mut forms = Vec::new();
    for width in Width::ALL.into_iter().filter(|&width| op.has_width(width)) {
        forms.extend(modes.iter().map(|&mode| Form { mode, ..op.at(width, Length::Legacy) }));
        for length in [Length::L128, Length::L256, Length::L512] {
            for masking in Masking::ALL {
                forms.extend(Modifier::ALL.map(|modifier| op.at(width, length).masked(masking).modified(modifier)));
            }
        }
    }
    forms.retain(|form| Prefix::ALL.into_iter().any(|prefix| form.needs(prefix).is_some()));
    assert!(!forms.is_empty(), "{op:?} has no form");
    forms
}

/// All but branches and templates, which have tests of their own.
pub fn samples() -> Vec<(Form, Vec<Operand>)> {
    let mut random = Rng::with_seed(1);
    let mut samples = Vec::new();
    for &op in Op::ALL.iter().filter(|op| !matches!(op.row().scheme, Scheme::Branch | Scheme::Assembly)) {
        for form in forms(op) {
            let count = match (form.length, form.masking, form.modifier) {
                (Length::Legacy, ..) => SAMPLES_PER_LEGACY_FORM,
                (_, Masking::None, Modifier::None) => SAMPLES_PER_LENGTH,
                _ => SAMPLES_PER_VARIANT,
            };
            samples.extend((0..count).map(|_| (form, operands(form, &mut random))));
        }
    }
    samples
}

fn is_address(operand: &Operand) -> bool {
    matches!(operand, Operand::Mem(_))
}

fn operands(form: Form, random: &mut Rng) -> Vec<Operand> {
    // Half the time the registers allow the VEX prefix.
    let vector_registers = if form.needs(Prefix::Evex).is_some() && random.bool() { 32 } else { 16 };
    let mut operands: Vec<Operand> = Vec::new();
    while let Some(field) = form.field(operands.len()) {
        if field.role == Role::Tied(0) && is_address(&operands[0]) {
            break;
        }
        let candidate = operand(form, &field, &operands, vector_registers, random);
        if form.accepts(operands.len(), &candidate) && !clashes(form, &field, &operands, candidate) {
            operands.push(candidate);
        }
    }
    operands
}

/// An instruction has one address, and a gather no register twice.
fn clashes(form: Form, field: &Field, earlier: &[Operand], candidate: Operand) -> bool {
    let register = |operand: &Operand| if let Operand::Mem(mem) = operand { Some(mem.index) } else { operand.reg() };
    let is_gather = form.row().fields[0].role == Role::EarlyDef;
    let is_repeated = earlier.iter().any(|it| register(it) == register(&candidate));
    is_address(&candidate) && earlier.iter().any(is_address)
        || is_gather && is_repeated && !matches!(field.role, Role::Tied(_))
}

fn operand(form: Form, field: &Field, earlier: &[Operand], vector_registers: u8, random: &mut Rng) -> Operand {
    match Accepts::from_bits_retain(1 << random.u8(0..6)) {
        Accepts::REG => match (field.role, field.class) {
            (Role::Tied(position), _) => earlier[usize::from(position)],
            (Role::UseIn(reg) | Role::DefIn(reg), _) => reg.into(),
            (_, Class::Vector) => xmm(random.u8(0..vector_registers)).into(),
            (_, Class::Mask) => k(random.u8(1..8)).into(),
            // Exchanging `rax` with itself is another instruction.
            _ if form.op == Op::Swap && !earlier.is_empty() => PReg(random.u8(1..16)).into(),
            _ => PReg(random.u8(0..20).saturating_sub(4)).into(),
        },
        Accepts::MEM if field.accepts.contains(Accepts::VECTOR_INDEX) => {
            let base = if random.u8(0..4) == 0 { Reg::NONE } else { PReg(random.u8(0..16)).into() };
            let index = xmm(random.u8(0..vector_registers)).into();
            Mem { anchor: Anchor::None, base, index, scale: 1 << random.u8(0..4), displacement: number(random) }.into()
        }
        Accepts::MEM => address(form, random).into(),
        // With the top as both operands, two rows are one instruction to the assembler.
        Accepts::IMM if field.place == Place::Stack => Operand::Imm(random.i64(1..8)),
        Accepts::IMM if matches!(form.op, Op::FCmpMask | Op::Cmpp) => Operand::Imm(random.i64(0..8)),
        Accepts::IMM if form.row().scheme == Scheme::BitTest => Operand::Imm(random.i64(0..64)),
        Accepts::IMM if form.op == Op::Mov && random.bool() => Operand::Imm(random.i64(..) >> random.u32(0..33)),
        Accepts::IMM => Operand::Imm(number(random).into()),
        Accepts::SYMBOL => Operand::Symbol(outside(), if random.bool() { Relocation::Plt } else { Relocation::Got }),
        _ => Cc::ALL[random.usize(0..16)].into(),
    }
}

fn number(random: &mut Rng) -> i32 {
    let edges = [0, 1, -1, 127, 128, -128, -129, 255, 256, 0x7fff, 0x8000, 0xffff, i32::MAX, i32::MIN, random.i32(..)];
    edges[random.usize(0..edges.len())]
}

fn address(form: Form, random: &mut Rng) -> Mem {
    let mut register = || if random.u8(0..4) == 0 { Reg::NONE } else { PReg(random.u8(0..16)).into() };
    let base = register();
    let index = register();
    let index = if index == RSP.into() { Reg::NONE } else { index };
    let scale = if index.is_none() { 1 } else { 1 << random.u8(0..4) };
    // An EVEX prefix scales a short displacement by some power of two.
    let is_scaled = form.length != Length::Legacy && random.bool();
    let displacement = if is_scaled { random.i32(-130..130) << random.u8(0..7) } else { number(random) };
    let plain = Mem { anchor: Anchor::None, base, index, scale, displacement };
    let near = |anchor| Mem { anchor, displacement: plain.displacement % 1000, ..plain };
    let alone = |symbol, relocation, displacement| Mem::at(Anchor::Symbol(symbol, relocation), displacement);
    match (form.op, random.u8(0..16)) {
        (Op::TlsCall, _) => alone(per_thread(), Relocation::TlsGeneralDynamic, 0),
        (Op::TlsDescriptorCall, _) => alone(per_thread(), Relocation::TlsDescriptor, 0),
        (Op::Lea, _) if form.width == Width::W32 => plain,
        (Op::MovAddress, _) => alone(outside(), Relocation::Absolute, 8),
        (Op::Mov | Op::Add, 0) if form.width == Width::W64 => alone(per_thread(), Relocation::TlsInitialExec, 0),
        (Op::Mov | Op::Add | Op::Cmp | Op::Call, 1) if form.width == Width::W64 => alone(outside(), Relocation::Got, 0),
        (_, 2) => alone(outside(), Relocation::Relative, plain.displacement % 1000),
        (_, 3) => near(Anchor::Symbol(outside(), Relocation::Absolute)),
        (Op::Lea, _) | (_, 4) => near(Anchor::Symbol(per_thread(), Relocation::TlsLocalExec)),
        (_, 5) => near(Anchor::ThreadSymbol(per_thread())),
        (_, 6) => Mem { anchor: Anchor::Thread, ..plain },
        (_, 7) => Mem { anchor: Anchor::Segment, ..plain },
        _ => plain,
    }
}
