//! GCC's registers and constraint letters for x86-64.

use weft_ops::Type;

use crate::assembly::{Allowed, Assembly, PairConstraints, Register, RegisterRead, Reservable};

pub(super) static ASSEMBLY: Assembly = Assembly {
    stack_pointer: Register(7),
    frame_pointer: Register(6),
    register_named,
    register_name,
    satisfies,
    allowed,
    memory_letters: "moV",
    integer_letters: "ineZIJKLMNO",
    split_pair,
    read_register,
    reservable,
    set_and_jump,
};

/// In GCC's order. A value of sixteen bytes that begins in one goes on in the next.
const GENERAL: [&str; 16] =
    ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];

/// For each general register, the letters of the classes that have it and lack some other.
const NARROW_CLASSES: [&str; 16] =
    ["aAQRU", "dAQRU", "cQRU", "bQR", "SRU", "DRU", "R", "R", "U", "U", "U", "U", "", "", "", ""];

/// A register by its place in its file.
#[derive(Clone, Copy)]
enum InFile {
    General(usize),
    Vector(usize),
    /// By its depth in the stack.
    X87(usize),
    Mmx(usize),
    Mask(usize),
}

/// The numbers before this one that name nothing are the flags and GCC's own pseudo-registers.
const REGISTER_NUMBERS: u8 = 76;

fn numbered(number: u8) -> Option<InFile> {
    let number = usize::from(number);
    match number {
        0..8 => Some(InFile::General(number)),
        8..16 => Some(InFile::X87(number - 8)),
        20..28 => Some(InFile::Vector(number - 20)),
        28..36 => Some(InFile::Mmx(number - 28)),
        36..44 => Some(InFile::General(number - 28)),
        44..68 => Some(InFile::Vector(number - 36)),
        68..76 => Some(InFile::Mask(number - 68)),
        _ => None,
    }
}

fn in_file(register: Register) -> InFile {
    numbered(register.0).expect("only the number of a register makes a `Register`")
}

fn register_named(name: &str) -> Option<Register> {
    let name = name.trim_start_matches(['%', '#']);
    let number = match name.parse() {
        Ok(number) => number,
        Err(_) => (0..REGISTER_NUMBERS).find(|&number| numbered(number).is_some_and(|it| answers_to(it, name)))?,
    };
    numbered(number).map(|_| Register(number))
}

fn answers_to(register: InFile, name: &str) -> bool {
    let number_after = |stem: &str| name.strip_prefix(stem)?.parse::<usize>().ok();
    match register {
        InFile::General(place) => is_part_of(name, GENERAL[place]),
        InFile::Vector(number) => ["xmm", "ymm", "zmm"].into_iter().find_map(number_after) == Some(number),
        InFile::X87(0) if name == "st" => true,
        InFile::X87(depth) => name == format!("st({depth})"),
        InFile::Mmx(number) => number_after("mm") == Some(number),
        InFile::Mask(number) => number_after("k") == Some(number),
    }
}

/// Whether `name` is that of the general register `full`, or of a part of it.
fn is_part_of(name: &str, full: &str) -> bool {
    let stem = &full[1..];
    if stem.starts_with(|it: char| it.is_ascii_digit()) {
        return name.strip_suffix(['d', 'w', 'b']).unwrap_or(name) == full;
    }
    let is_byte = match stem.strip_suffix('x') {
        Some(letter) => name.strip_suffix(['l', 'h']) == Some(letter),
        None => name.strip_suffix('l') == Some(stem),
    };
    is_byte || name.strip_prefix(['r', 'e']).unwrap_or(name) == stem
}

fn register_name(register: Register) -> String {
    match in_file(register) {
        InFile::General(place) => GENERAL[place].to_owned(),
        InFile::Vector(number) => format!("xmm{number}"),
        InFile::X87(depth) => format!("st({depth})"),
        InFile::Mmx(number) => format!("mm{number}"),
        InFile::Mask(number) => format!("k{number}"),
    }
}

fn has_any(constraint: &str, letters: &str) -> bool {
    constraint.contains(|letter| letters.contains(letter))
}

fn satisfies(register: Register, constraint: &str) -> bool {
    let has = |letters| has_any(constraint, letters);
    if has("X") {
        return true;
    }
    match in_file(register) {
        InFile::General(place) => has("rqlgp") || has(NARROW_CLASSES[place]),
        InFile::Vector(number) => has("v") || number < 16 && has("x") || number == 0 && constraint.contains("Yz"),
        InFile::X87(0) => has("ft"),
        InFile::X87(1) => has("fu"),
        InFile::X87(_) => has("f"),
        InFile::Mmx(_) => has("y"),
        InFile::Mask(number) => has("k") && (number != 0 || !constraint.contains("Yk")),
    }
}

fn allowed(constraint: &str) -> Allowed {
    // A register's name counts as the letter of its class, and a condition comes out in a general register.
    let letters = match constraint.split_once(['{', '@']) {
        None => constraint,
        Some((_, name)) if name.starts_with("st") => "f",
        Some((_, name)) if name.contains("mm") => "x",
        Some(_) => "r",
    };
    Allowed {
        general: has_any(letters, "rqlRQUAabcdSDgp"),
        vector: has_any(letters, "xvyYk"),
        extended: has_any(letters, "ftu"),
        memory: has_any(letters, "moVgX"),
        constant: has_any(letters, "inseZIJKLMNO"),
        anything: has_any(letters, "X"),
    }
}

fn split_pair(constraint: &str) -> Result<PairConstraints, &str> {
    let Some((before, name)) = constraint.split_once('{') else {
        // `A` is the pair `rdx:rax`.
        return Ok(PairConstraints { low: constraint.replace('A', "a"), high: constraint.replace('A', "d") });
    };
    let name = name.trim_end_matches('}');
    match register_named(name).map(in_file) {
        Some(InFile::General(place @ (0..6 | 8..15))) => {
            Ok(PairConstraints { low: constraint.to_owned(), high: format!("{before}{{{}}}", GENERAL[place + 1]) })
        }
        _ => Err(name),
    }
}

/// Instructions insist on the other general registers, and the other vector registers carry arguments.
fn reservable(register: Register) -> Option<Reservable> {
    match numbered(register.0)? {
        InFile::General(place @ (3 | 6..)) => Some(Reservable {
            whole: Type::I64,
            types: &[Type::I32, Type::I64, Type::PTR],
            is_callee_saved: !(8..12).contains(&place),
        }),
        InFile::Vector(8..16) => {
            Some(Reservable { whole: Type::I64X2, types: &[Type::F32, Type::F64, Type::I64X2], is_callee_saved: false })
        }
        _ => None,
    }
}

/// Has an alternative for each syntax, since `-masm=` decides how a template is read.
fn set_and_jump(operand: usize, number: usize, label: &str) -> String {
    format!("{{movl ${number}, %k{operand}|mov %k{operand}, {number}}}\n\tjmp {label}")
}

/// Copies a register to an operand, in either syntax.
fn copy_template(mnemonic: &str, register: &str, operand: &str) -> String {
    format!("{mnemonic} {{%%{register}, {operand}|{operand}, {register}}}")
}

fn read_register(register: Register, ty: Type) -> Option<RegisterRead> {
    let name = register_name(register);
    match in_file(register) {
        InFile::General(_) if ty.bits() <= 64 => {
            Some(RegisterRead { template: copy_template("movq", &name, "%q0"), constraint: "r" })
        }
        InFile::Mmx(_) if ty.is_int() && ty.bits() <= 64 => {
            Some(RegisterRead { template: copy_template("movq", &name, "%q0"), constraint: "r" })
        }
        InFile::Mask(_) if ty.is_int() && ty.bits() <= 64 => {
            let suffix = ["w", "d", "q"][ty.bytes() as usize / 4];
            Some(RegisterRead { template: copy_template(&format!("kmov{suffix}"), &name, "%0"), constraint: "k" })
        }
        InFile::Vector(number) if ty != Type::F80 && ty != Type::I128 => {
            let template = match ty.bytes() {
                ..=16 if number < 16 => copy_template("%vmovaps", &format!("xmm{number}"), "%0"),
                32 if number < 16 => copy_template("vmovaps", &format!("ymm{number}"), "%0"),
                _ => copy_template("vmovaps", &format!("zmm{number}"), "%g0"),
            };
            Some(RegisterRead { template, constraint: "x" })
        }
        _ => None,
    }
}
