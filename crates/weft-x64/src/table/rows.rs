//! The table itself.
//!
//! A row is a name, an AT&T mnemonic, the operands, the encodings (which also say what widths there are), the
//! effects, and any feature needed. In a mnemonic `*` stands for the width's `b w l q`, `@` for its `b w d q`, `#` for
//! its `s d` and `?` for the condition; `|` separates whole mnemonics, the last for the widest form.

use weft_mach::{InstFlags, InstInfo, RegSet, Role};
use weft_target::Features;
use weft_target::x86_64::features;

use super::encoding::*;
use super::field::*;
use super::registers::{R11, RAX, RBX, RCX, RDI, RDX, RSI, xmm};

#[derive(Debug)]
pub struct Row {
    pub mnemonic: &'static str,
    pub fields: &'static [Field],
    pub encodings: [Option<Encoding>; 4],
    pub scheme: Scheme,
    /// What a processor needs to run it.
    pub feature: Features,
    /// For the plain form, and for the one that works on memory.
    pub(super) info: [InstInfo; 2],
}

impl Row {
    /// Whether it begins `DEST, TIED`, and so has a form that works on memory.
    pub fn can_update_memory(&self) -> bool {
        let [dest, tied, ..] = self.fields else { return false };
        dest.place == DEST.place && dest.class == DEST.class && tied.role == TIED.role
    }
}

#[derive(Clone, Copy)]
struct Effects(InstFlags, RegSet);

const NONE: Effects = Effects(InstFlags::empty(), RegSet::EMPTY);
const SETS: Effects = Effects(InstFlags::WRITES_FLAGS, RegSet::EMPTY);
const TESTS: Effects = Effects(InstFlags::READS_FLAGS, RegSet::EMPTY);
const CARRIES: Effects = Effects(TESTS.0.union(SETS.0), RegSet::EMPTY);
const LOADS: Effects = Effects(InstFlags::PLAIN_LOAD, RegSet::EMPTY);
const CALLS: Effects = Effects(InstFlags::CALL.union(SETS.0), RegSet::EMPTY);
const OPAQUE: Effects = Effects(InstFlags::EARLY_CLOBBERS.union(InstFlags::UNIQUE).union(SETS.0), RegSet::EMPTY);
const COPIES: Effects = Effects(InstFlags::empty(), RegSet::of(&[RDI, RSI, RCX]));
const FILLS: Effects = Effects(InstFlags::empty(), RegSet::of(&[RDI, RCX]));
const POPS_SHADOW: Effects = Effects(SETS.0, RegSet::of(&[RAX, RCX]));
const PROBES: Effects = Effects(SETS.0, RegSet::of(&[R11]));

const fn info(name: &'static str, roles: &'static [Role], Effects(flags, clobbers): Effects) -> [InstInfo; 2] {
    let plain = InstInfo { name, roles, clobbers, flags };
    let roles: &[Role] = match roles {
        [_, _, Role::UseIn(_)] => &[Role::Use, COUNT.role],
        [_, _, _, Role::UseIn(_)] => &[Role::Use, Role::Use, COUNT.role],
        _ => &[Role::Use; 3],
    };
    [plain, InstInfo { roles, ..plain }]
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $op:ident $mnemonic:literal [$($field:expr),*] $encodings:expr, $effects:ident $(, $feature:ident)?;)*) => {
        /// An instruction, in whatever widths it has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Op { $($(#[$doc])* $op,)* }

        static ROWS: [Row; Op::ALL.len()] = [$(Row {
            mnemonic: $mnemonic,
            fields: &[$($field),*],
            encodings: $encodings.by_width,
            scheme: $encodings.scheme,
            feature: Features::BASELINE$(.union(features::$feature))?,
            info: info(stringify!($op), &[$($field.role),*], $effects),
        },)*];

        impl Op {
            pub const ALL: &'static [Op] = &[$(Op::$op,)*];

            /// The row that the table of intrinsics calls `name`.
            pub fn from_name(name: &str) -> Option<Op> {
                match name { $(stringify!($op) => Some(Op::$op),)* _ => None }
            }

            #[inline]
            pub fn row(self) -> &'static Row {
                &ROWS[self as usize]
            }
        }
    };
}

instructions! {
    /// At 32 bits it clears the upper half. Takes any 64-bit immediate, in its shortest form.
    Mov "mov*" [DEST, ANY] longs(0x89).with(Scheme::Move), LOADS;
    Store "mov*" [MEM, REG_IMM] integers(0x89).with(Scheme::Move), NONE;
    /// An address without registers whose symbol is `Absolute`, as an immediate.
    MovAddress "movl" [DEF.at(Place::Opcode).size(4), MEM.at(Place::Immediate).size(4)]
        only(0xb8).with(Scheme::Address), NONE;
    Lea "lea*" [DEF, MEM] longs(0x8d), NONE;
    /// The width of an extension is that of its result.
    Movzx8 "movzb*" [DEF, REG_MEM.size(1)] words(0x0fb6), NONE;
    Movzx16 "movzw*" [DEF, REG_MEM.size(2)] longs(0x0fb7), NONE;
    Movsx8 "movsb*" [DEF, REG_MEM.size(1)] words(0x0fbe), NONE;
    Movsx16 "movsw*" [DEF, REG_MEM.size(2)] longs(0x0fbf), NONE;
    Movsx32 "movslq" [DEF, REG_MEM.size(4)] quads(0x63), NONE;
    /// After allocation only: exchanges two registers.
    Swap "xchg*" [REG.at(Place::Rm), REG] quads(0x87).with(Scheme::Exchange), NONE;
    Push "pushq" [REG.at(Place::Opcode)] only(0x50), NONE;
    Pop "popq" [DEF.at(Place::Opcode)] only(0x58), NONE;
    /// Takes the source if the condition holds.
    Cmov "cmov?*" [DEF, TIED, REG_MEM, CC] words(0x0f40), TESTS;
    /// Writes only the low byte. The first operand may be an address.
    Set "set?" [DEST.or(Accepts::MEM).size(1), CC] only(0x0f90), TESTS;
    /// Merges the low byte of a register that was cleared before the comparison.
    SetInto "set?" [DEST.size(1), TIED, CC] only(0x0f90), TESTS;

    Add "add*" [DEST, TIED, ANY] arithmetic(0), SETS;
    Or "or*" [DEST, TIED, ANY] arithmetic(1), SETS;
    Adc "adc*" [DEST, TIED, ANY] arithmetic(2), CARRIES;
    Sbb "sbb*" [DEST, TIED, ANY] arithmetic(3), CARRIES;
    And "and*" [DEST, TIED, ANY] arithmetic(4), SETS;
    Sub "sub*" [DEST, TIED, ANY] arithmetic(5), SETS;
    Xor "xor*" [DEST, TIED, ANY] arithmetic(6), SETS;
    /// Sets the flags as the first operand minus the second would.
    Cmp "cmp*" [REG_MEM, ANY] arithmetic(7), SETS;
    Test "test*" [REG_MEM, REG_IMM] integers(0x85).with(Scheme::Test), SETS;
    /// `xor r, r`.
    Zero "xorl" [DEF.at(Place::Both).size(4)] only(0x31), SETS;
    /// `sbb r, r`: all ones if the carry is set, else zero.
    CarryMask "sbb*" [DEF.at(Place::Both)] longs(0x19), CARRIES;
    Inc "inc*" [DEST, TIED] integers(0xff).digit(0), SETS;
    Dec "dec*" [DEST, TIED] integers(0xff).digit(1), SETS;
    Not "not*" [DEST, TIED] integers(0xf7).digit(2), NONE;
    Neg "neg*" [DEST, TIED] integers(0xf7).digit(3), SETS;
    Imul "imul*" [DEF, TIED, REG_MEM] words(0x0faf), SETS;
    ImulImm "imul*" [DEF, REG_MEM, IMM] words(0x69).with(Scheme::ShortImmediate), SETS;
    /// Low half, high half, two factors. At 8 bits the first result is the whole product.
    MulWide "mul*" [writes(RAX), writes(RDX), reads(RAX), REG_MEM] integers(0xf7).digit(4), SETS;
    ImulWide "imul*" [writes(RAX), writes(RDX), reads(RAX), REG_MEM] integers(0xf7).digit(5), SETS;
    /// Quotient, remainder, low and high half of the dividend, divisor.
    Div "div*" [writes(RAX), writes(RDX), reads(RAX), reads(RDX), REG_MEM] words(0xf7).digit(6), SETS;
    Idiv "idiv*" [writes(RAX), writes(RDX), reads(RAX), reads(RDX), REG_MEM] words(0xf7).digit(7), SETS;
    /// The high half of a signed dividend.
    SignFill "cwtd|cltd|cqto" [writes(RDX), reads(RAX)] words(0x99), NONE;

    Rol "rol*" [DEST, TIED, COUNT] shift(0), SETS;
    Ror "ror*" [DEST, TIED, COUNT] shift(1), SETS;
    Shl "shl*" [DEST, TIED, COUNT] shift(4), SETS;
    Shr "shr*" [DEST, TIED, COUNT] shift(5), SETS;
    Sar "sar*" [DEST, TIED, COUNT] shift(7), SETS;
    /// The third operand supplies the bits shifted in.
    Shld "shld*" [DEST, TIED, REG, COUNT] words(0x0fa5).with(Scheme::DoubleShift), SETS;
    Shrd "shrd*" [DEST, TIED, REG, COUNT] words(0x0fad).with(Scheme::DoubleShift), SETS;
    /// Copies a bit to the carry. In memory, these four do not take a register's bit number modulo the width.
    Bt "bt*" [REG.at(Place::Rm), REG_IMM] bit_test(4), SETS;
    Bts "bts*" [DEST, TIED, REG_IMM] bit_test(5), SETS;
    Btr "btr*" [DEST, TIED, REG_IMM] bit_test(6), SETS;
    Btc "btc*" [DEST, TIED, REG_IMM] bit_test(7), SETS;
    Bswap "bswap*" [DEF.at(Place::Opcode), TIED] longs(0x0fc8), NONE;
    Bsf "bsf*" [DEF, REG_MEM] words(0x0fbc), SETS;
    Bsr "bsr*" [DEF, REG_MEM] words(0x0fbd), SETS;
    /// Runs as `Bsf` where the feature is missing, so it may always count in an operand other than zero.
    Tzcnt "tzcnt*" [DEF, REG_MEM] words(0xf30fbc), SETS, BMI;
    Lzcnt "lzcnt*" [DEF, REG_MEM] words(0xf30fbd), SETS, LZCNT;
    Popcnt "popcnt*" [DEF, REG_MEM] words(0xf30fb8), SETS, POPCNT;
    /// The complement of the first source, and the second.
    Andn "andn*" [DEF, REG.at(Place::Vex), REG_MEM] vex(0x0f38f2), SETS, BMI;
    Blsr "blsr*" [DEF.at(Place::Vex), REG_MEM] vex(0x0f38f3).digit(1), SETS, BMI;
    Blsmsk "blsmsk*" [DEF.at(Place::Vex), REG_MEM] vex(0x0f38f3).digit(2), SETS, BMI;
    Blsi "blsi*" [DEF.at(Place::Vex), REG_MEM] vex(0x0f38f3).digit(3), SETS, BMI;
    Bzhi "bzhi*" [DEF, REG_MEM, REG.at(Place::Vex)] vex(0x0f38f5), SETS, BMI2;
    Shlx "shlx*" [DEF, REG_MEM, REG.at(Place::Vex)] vex(0x660f38f7), NONE, BMI2;
    Shrx "shrx*" [DEF, REG_MEM, REG.at(Place::Vex)] vex(0xf20f38f7), NONE, BMI2;
    Sarx "sarx*" [DEF, REG_MEM, REG.at(Place::Vex)] vex(0xf30f38f7), NONE, BMI2;
    Rorx "rorx*" [DEF, REG_MEM, IMM8] vex(0xf20f3af0), NONE, BMI2;
    /// The field whose start and length are the two low bytes of the last operand.
    Bextr "bextr*" [DEF, REG_MEM, REG.at(Place::Vex)] vex(0x0f38f7), SETS, BMI;
    /// The last operand is the mask, as in the next.
    Pdep "pdep*" [DEF, REG.at(Place::Vex), REG_MEM] vex(0xf20f38f5), NONE, BMI2;
    Pext "pext*" [DEF, REG.at(Place::Vex), REG_MEM] vex(0xf30f38f5), NONE, BMI2;
    /// The width is that of the data.
    Crc32 "crc32*" [DEF.size(4), TIED, REG_MEM] integers(0xf20f38f1).without(Width::W64), NONE, CRC32;
    Crc32q "crc32q" [DEF, TIED, REG_MEM] quads(0xf20f38f1), NONE, CRC32;

    Jmp "jmp" [BLOCK] only(0xe9).with(Scheme::Branch), NONE;
    Jcc "j?" [BLOCK, CC] only(0x0f80).with(Scheme::Branch), TESTS;
    /// An entry of a jump table is 32 signed bits: the distance from the table to the block.
    JmpIndirect "jmp" [REG_MEM] only(0xe9).digit(4).with(Scheme::Transfer), NONE;
    /// Exempt from indirect branch tracking.
    JmpUntracked "notrack jmp" [REG.at(Place::Rm)] only(0x3ee9).digit(4).with(Scheme::Transfer), NONE;
    /// Arguments, results and clobbers follow as `Extra` and `Clobbers` operands, as for the next three.
    Call "call" [CALLEE] only(0xe8).digit(2).with(Scheme::Transfer), CALLS;
    TailCall "jmp" [CALLEE] only(0xe9).digit(4).with(Scheme::Transfer), NONE;
    Ret "ret" [] only(0xc3), NONE;
    /// The variable's address, the variable as `TlsGeneralDynamic`, and `__tls_get_addr`.
    TlsCall "call" [writes(RAX), MEM, SYMBOL] special(Scheme::TlsCall), CALLS;
    Leave "leave" [] only(0xc9), NONE;
    Ud2 "ud2" [] only(0x0f0b), NONE;
    Nop "nop" [] only(0x90), NONE;
    Endbr "endbr64" [] bytes(&[0xf3, 0x0f, 0x1e, 0xfa]), NONE;
    /// Lowers the stack pointer to `r11`, a positive number of whole pages down, and touches each page.
    ProbeLoop "subq $4096, %rsp; orq $0, (%rsp); cmpq %r11, %rsp; jne .-15" [reads(R11)]
        sequence(b"\x48\x81\xec\0\x10\0\0\x48\x83\x0c\x24\0\x4c\x39\xdc\x75\xef"), PROBES;
    /// Gives 0, and puts in the buffer's second word an address from which it gives 1. `Clobbers` follow.
    SetJump "leaq 8(%rip), %rax; movq %rax, 8(%rdi); xorl %eax, %eax; jmp .+11; endbr64; movl $1, %eax"
        [writes(RAX), reads(RDI)]
        sequence(b"\x48\x8d\x05\x08\0\0\0\x48\x89\x47\x08\x31\xc0\xeb\x09\xf3\x0f\x1e\xfa\xb8\x01\0\0\0"), CALLS;
    /// The address to go on at, the frame pointer and the stack pointer.
    LongJump "movq %rdx, %rbp; movq %rcx, %rsp; jmp *%rax" [reads(RAX), reads(RDX), reads(RCX)]
        sequence(b"\x48\x89\xd5\x48\x89\xcc\xff\xe0"), NONE;
    /// Gives zero where there is no shadow stack.
    ReadShadowStack "xorl %eax, %eax; rdsspq %rax" [writes(RAX)] sequence(b"\x31\xc0\xf3\x48\x0f\x1e\xc8"), SETS;
    /// Up to where `ReadShadowStack` found it. One `incsspq` takes at most 255 entries.
    PopShadowStack "xorl %ecx, %ecx; rdsspq %rcx; subq %rcx, %rax; je .+28; shrq $3, %rax; \
        movl $255, %ecx; cmpq %rcx, %rax; cmovbq %rax, %rcx; incsspq %rcx; subq %rcx, %rax; jne .-20" [reads(RAX)]
        sequence(b"\x31\xc9\xf3\x48\x0f\x1e\xc9\x48\x29\xc8\x74\x1a\x48\xc1\xe8\x03\
        \xb9\xff\0\0\0\x48\x39\xc8\x48\x0f\x42\xc8\xf3\x48\x0f\xae\xe9\x48\x29\xc8\x75\xea"), POPS_SHADOW;
    /// Nothing but the `Clobbers` that follow.
    Clobber "" [] sequence(b""), NONE;
    /// `Template`, then two operands for each that the template numbers: `Imm(size in bytes)` and an `Extra`, `Mem`,
    /// `Imm` or `Block`. With size 0 a `Mem` is a constant address, and with size 10 an `Imm(i)` is `st(i)`.
    /// Further `Extra` and `Clobbers` operands may follow.
    Asm "" [] special(Scheme::Assembly), OPAQUE;
    /// `Template`, to be printed as it is.
    BasicAsm "" [] special(Scheme::Assembly), OPAQUE;

    /// Old contents, new contents, address.
    Xchg "xchg*" [DEF, TIED, MEM] integers(0x87).with(Scheme::Swapped), NONE;
    LockXadd "lock xadd*" [DEF, TIED, MEM] integers(0xf00fc1).with(Scheme::Swapped), SETS;
    /// Old contents, expected contents, address, new contents. Sets the zero flag on success.
    LockCmpxchg "lock cmpxchg*" [writes(RAX), reads(RAX), MEM, REG] integers(0xf00fb1), SETS;
    /// The same in halves, low before high.
    LockCmpxchg16 "lock cmpxchg16b"
        [writes(RAX), writes(RDX), reads(RAX), reads(RDX), MEM.size(16), reads(RBX), reads(RCX)]
        quads(0xf00fc7).digit(1), SETS, CX16;
    Mfence "mfence" [] bytes(&[0x0f, 0xae, 0xf0]), NONE;
    Lfence "lfence" [] bytes(&[0x0f, 0xae, 0xe8]), NONE;
    Sfence "sfence" [] bytes(&[0x0f, 0xae, 0xf8]), NONE;
    Pause "pause" [] bytes(&[0xf3, 0x90]), NONE;
    Emms "emms" [] bytes(&[0x0f, 0x77]), NONE;
    Clflush "clflush" [MEM.size(1)] only(0x0fae).digit(7), NONE;
    /// Address, extensions, hints.
    Monitor "monitor" [reads(RAX), reads(RCX), reads(RDX)] bytes(&[0x0f, 0x01, 0xc8]), NONE, SSE3;
    /// Extensions, hints.
    Mwait "mwait" [reads(RCX), reads(RAX)] bytes(&[0x0f, 0x01, 0xc9]), NONE, SSE3;
    /// The low and the high half of the time stamp; the next gives the processor's number too.
    Rdtsc "rdtsc" [writes(RAX), writes(RDX)] bytes(&[0x0f, 0x31]), NONE;
    Rdtscp "rdtscp" [writes(RAX), writes(RDX), writes(RCX)] bytes(&[0x0f, 0x01, 0xf9]), NONE;
    Ldmxcsr "ldmxcsr" [MEM.size(4)] only(0x0fae).digit(2), NONE;
    Stmxcsr "stmxcsr" [MEM.size(4)] only(0x0fae).digit(3), NONE;
    /// Bypasses the caches, as do the next four.
    Movnti "movnti*" [MEM, REG] longs(0x0fc3), NONE;
    Movntp "movntp#" [MEM.size(16), X_REG] packed(0x2b), NONE;
    Movntdq "movntdq" [MEM.size(16), X_REG] only(0x660fe7), NONE;
    Movntdqa "movntdqa" [X_DEF, MEM.size(16)] only(0x660f382a), NONE, SSE4_1;
    /// Data, mask, address.
    Maskmovdqu "maskmovdqu" [X_REG, X_ONLY, reads(RDI)] only(0x660ff7), NONE;
    PrefetchNta "prefetchnta" [MEM.size(1)] only(0x0f18).digit(0), NONE;
    PrefetchT0 "prefetcht0" [MEM.size(1)] only(0x0f18).digit(1), NONE;
    PrefetchT1 "prefetcht1" [MEM.size(1)] only(0x0f18).digit(2), NONE;
    PrefetchT2 "prefetcht2" [MEM.size(1)] only(0x0f18).digit(3), NONE;
    /// Destination, source, count.
    RepMovs "rep movs*" [reads(RDI), reads(RSI), reads(RCX)] integers(0xf3a5), COPIES;
    /// Destination, value, count.
    RepStos "rep stos*" [reads(RDI), reads(RAX), reads(RCX)] integers(0xf3ab), FILLS;

    /// Copies a whole register, or loads aligned bytes.
    Movaps "movaps" [X_DEF, VECTOR] only(0x0f28), LOADS;
    StoreAligned "movaps" [MEM.size(16), X_REG] only(0x0f29), NONE;
    LoadUnaligned "movups" [X_DEF, MEM.size(16)] only(0x0f10), NONE;
    StoreUnaligned "movups" [MEM.size(16), X_REG] only(0x0f11), NONE;
    FLoad "movs#" [X_DEF, MEM] scalar(0x10), LOADS;
    FStore "movs#" [MEM, X_REG] scalar(0x11), NONE;
    /// Replaces the lowest lane.
    FMerge "movs#" [X_DEF, X_TIED, X_ONLY] scalar(0x10), NONE;
    /// The bits of a general register, with the rest cleared.
    MovToXmm "mov@" [X_DEF, REG.at(Place::Rm)] longs(0x660f6e), NONE;
    MovFromXmm "mov@" [DEST, X_REG] longs(0x660f7e), NONE;
    /// `xorps r, r`.
    XmmZero "xorps" [X_DEF.at(Place::Both)] only(0x0f57), NONE;
    /// `pcmpeqd r, r`.
    XmmOnes "pcmpeqd" [X_DEF.at(Place::Both)] only(0x660f76), NONE;
    FAdd "adds#" [X_DEF, X_TIED, SCALAR] scalar(0x58), NONE;
    FMul "muls#" [X_DEF, X_TIED, SCALAR] scalar(0x59), NONE;
    /// `FAdd` and `FMul` where the upper lanes matter. They come from the tied source, so the two may not be swapped.
    AddLowest "adds#" [X_DEF, X_TIED, SCALAR] scalar(0x58), NONE;
    MulLowest "muls#" [X_DEF, X_TIED, SCALAR] scalar(0x59), NONE;
    FSub "subs#" [X_DEF, X_TIED, SCALAR] scalar(0x5c), NONE;
    /// The first source if it is less than the second, else the second; `FMax` likewise.
    FMin "mins#" [X_DEF, X_TIED, SCALAR] scalar(0x5d), NONE;
    FDiv "divs#" [X_DEF, X_TIED, SCALAR] scalar(0x5e), NONE;
    FMax "maxs#" [X_DEF, X_TIED, SCALAR] scalar(0x5f), NONE;
    /// The tied operand gives only the upper lanes, here and in the next five: a zero or the source breaks the
    /// dependency.
    FSqrt "sqrts#" [X_DEF, X_TIED, SCALAR] scalar(0x51), NONE;
    FRound "rounds#" [X_DEF, X_TIED, SCALAR, IMM8] lanes([0, 0, 0x3a0a, 0x3a0b]), NONE, SSE4_1;
    Cvtss2sd "cvtss2sd" [X_DEF, X_TIED, SCALAR.size(4)] only(0xf30f5a), NONE;
    Cvtsd2ss "cvtsd2ss" [X_DEF, X_TIED, SCALAR.size(8)] only(0xf20f5a), NONE;
    /// The width is the integer's, here and in the next three.
    Cvtsi2ss "cvtsi2ss*" [X_DEF, X_TIED, REG_MEM] longs(0xf30f2a), NONE;
    Cvtsi2sd "cvtsi2sd*" [X_DEF, X_TIED, REG_MEM] longs(0xf20f2a), NONE;
    Cvttss2si "cvttss2si" [DEF, SCALAR.size(4)] longs(0xf30f2c), NONE;
    Cvttsd2si "cvttsd2si" [DEF, SCALAR.size(8)] longs(0xf20f2c), NONE;
    /// Rounds as the current mode says, as does the next.
    Cvtss2si "cvtss2si" [DEF, SCALAR.size(4)] longs(0xf30f2d), NONE;
    Cvtsd2si "cvtsd2si" [DEF, SCALAR.size(8)] longs(0xf20f2d), NONE;
    Rcpss "rcpss" [X_DEF, X_TIED, SCALAR.size(4)] only(0xf30f53), NONE;
    Rsqrtss "rsqrtss" [X_DEF, X_TIED, SCALAR.size(4)] only(0xf30f52), NONE;
    /// Sets the flags as an unsigned `Cmp` would; a NaN sets zero, carry and parity.
    Ucomis "ucomis#" [X_REG, SCALAR] packed(0x2e), SETS;
    /// The same, and a quiet NaN raises the invalid exception too.
    Comis "comis#" [X_REG, SCALAR] packed(0x2f), SETS;
    /// A mask, by predicate: 0 equal, 1 less, 2 less or equal, 3 unordered; plus 4 negates.
    FCmpMask "cmps#" [X_DEF, X_TIED, SCALAR, IMM8] scalar(0xc2), NONE;
    /// The sign bits of the lanes.
    Movmskp "movmskp#" [DEF.size(4), X_ONLY] packed(0x50), NONE;
    Andps "andps" [X_DEF, X_TIED, VECTOR] only(0x0f54), NONE;
    /// The complement of the first source, and the second; as is `Pandn`.
    Andnps "andnps" [X_DEF, X_TIED, VECTOR] only(0x0f55), NONE;
    Orps "orps" [X_DEF, X_TIED, VECTOR] only(0x0f56), NONE;
    Xorps "xorps" [X_DEF, X_TIED, VECTOR] only(0x0f57), NONE;

    Addp "addp#" [X_DEF, X_TIED, VECTOR] packed(0x58), NONE;
    Mulp "mulp#" [X_DEF, X_TIED, VECTOR] packed(0x59), NONE;
    Subp "subp#" [X_DEF, X_TIED, VECTOR] packed(0x5c), NONE;
    Minp "minp#" [X_DEF, X_TIED, VECTOR] packed(0x5d), NONE;
    Divp "divp#" [X_DEF, X_TIED, VECTOR] packed(0x5e), NONE;
    Maxp "maxp#" [X_DEF, X_TIED, VECTOR] packed(0x5f), NONE;
    Sqrtp "sqrtp#" [X_DEF, VECTOR] packed(0x51), NONE;
    Cmpp "cmpp#" [X_DEF, X_TIED, VECTOR, IMM8] packed(0xc2), NONE;
    Shufp "shufp#" [X_DEF, X_TIED, VECTOR, IMM8] packed(0xc6), NONE;
    Unpcklp "unpcklp#" [X_DEF, X_TIED, VECTOR] packed(0x14), NONE;
    Unpckhp "unpckhp#" [X_DEF, X_TIED, VECTOR] packed(0x15), NONE;
    Cvtdq2ps "cvtdq2ps" [X_DEF, VECTOR] only(0x0f5b), NONE;
    Cvttps2dq "cvttps2dq" [X_DEF, VECTOR] only(0xf30f5b), NONE;
    Cvtps2dq "cvtps2dq" [X_DEF, VECTOR] only(0x660f5b), NONE;
    Cvtdq2pd "cvtdq2pd" [X_DEF, SCALAR.size(8)] only(0xf30fe6), NONE;
    Cvtps2pd "cvtps2pd" [X_DEF, SCALAR.size(8)] only(0x0f5a), NONE;
    /// Clears the upper half, as do the next two.
    Cvtpd2dq "cvtpd2dq" [X_DEF, VECTOR] only(0xf20fe6), NONE;
    Cvttpd2dq "cvttpd2dq" [X_DEF, VECTOR] only(0x660fe6), NONE;
    Cvtpd2ps "cvtpd2ps" [X_DEF, VECTOR] only(0x660f5a), NONE;
    Rcpps "rcpps" [X_DEF, VECTOR] only(0x0f53), NONE;
    Rsqrtps "rsqrtps" [X_DEF, VECTOR] only(0x0f52), NONE;
    Roundp "roundp#" [X_DEF, VECTOR, IMM8] lanes([0, 0, 0x3a08, 0x3a09]), NONE, SSE4_1;
    Addsubp "addsubp#" [X_DEF, X_TIED, VECTOR] each([0, 0, 0xf20fd0, 0x660fd0]), NONE, SSE3;
    Haddp "haddp#" [X_DEF, X_TIED, VECTOR] each([0, 0, 0xf20f7c, 0x660f7c]), NONE, SSE3;
    Hsubp "hsubp#" [X_DEF, X_TIED, VECTOR] each([0, 0, 0xf20f7d, 0x660f7d]), NONE, SSE3;
    Dpp "dpp#" [X_DEF, X_TIED, VECTOR, IMM8] lanes([0, 0, 0x3a40, 0x3a41]), NONE, SSE4_1;
    /// The low half, with the rest cleared.
    MovLow "movq" [X_DEF, SCALAR.size(8)] only(0xf30f7e), NONE;
    /// Takes a lane of the second source where the last operand says so, as do the next three.
    Blendp "blendp#" [X_DEF, X_TIED, VECTOR, IMM8] lanes([0, 0, 0x3a0c, 0x3a0d]), NONE, SSE4_1;
    Pblendw "pblendw" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a0e), NONE, SSE4_1;
    Blendvp "blendvp#" [X_DEF, X_TIED, VECTOR, X_MASK] lanes([0, 0, 0x3814, 0x3815]), NONE, SSE4_1;
    Pblendvb "pblendvb" [X_DEF, X_TIED, VECTOR, X_MASK] only(0x660f3810), NONE, SSE4_1;
    /// Its form with an address is left out, because that ignores part of the immediate.
    Insertps "insertps" [X_DEF, X_TIED, X_ONLY, IMM8] only(0x660f3a21), NONE, SSE4_1;
    Extractps "extractps" [DEST.size(4), X_REG, IMM8] only(0x660f3a17), NONE, SSE4_1;
    Padd "padd@" [X_DEF, X_TIED, VECTOR] lanes([0xfc, 0xfd, 0xfe, 0xd4]), NONE;
    Psub "psub@" [X_DEF, X_TIED, VECTOR] lanes([0xf8, 0xf9, 0xfa, 0xfb]), NONE;
    Padds "padds@" [X_DEF, X_TIED, VECTOR] lanes([0xec, 0xed, 0, 0]), NONE;
    Paddus "paddus@" [X_DEF, X_TIED, VECTOR] lanes([0xdc, 0xdd, 0, 0]), NONE;
    Psubs "psubs@" [X_DEF, X_TIED, VECTOR] lanes([0xe8, 0xe9, 0, 0]), NONE;
    Psubus "psubus@" [X_DEF, X_TIED, VECTOR] lanes([0xd8, 0xd9, 0, 0]), NONE;
    Pavg "pavg@" [X_DEF, X_TIED, VECTOR] lanes([0xe0, 0xe3, 0, 0]), NONE;
    Phadd "phadd@" [X_DEF, X_TIED, VECTOR] lanes([0, 0x3801, 0x3802, 0]), NONE, SSSE3;
    Phsub "phsub@" [X_DEF, X_TIED, VECTOR] lanes([0, 0x3805, 0x3806, 0]), NONE, SSSE3;
    Phaddsw "phaddsw" [X_DEF, X_TIED, VECTOR] only(0x660f3803), NONE, SSSE3;
    Phsubsw "phsubsw" [X_DEF, X_TIED, VECTOR] only(0x660f3807), NONE, SSSE3;
    Pabs "pabs@" [X_DEF, VECTOR] lanes([0x381c, 0x381d, 0x381e, 0]), NONE, SSSE3;
    Psign "psign@" [X_DEF, X_TIED, VECTOR] lanes([0x3808, 0x3809, 0x380a, 0]), NONE, SSSE3;
    Pmulhw "pmulhw" [X_DEF, X_TIED, VECTOR] only(0x660fe5), NONE;
    Pmulhuw "pmulhuw" [X_DEF, X_TIED, VECTOR] only(0x660fe4), NONE;
    Pmulhrsw "pmulhrsw" [X_DEF, X_TIED, VECTOR] only(0x660f380b), NONE, SSSE3;
    Pmaddubsw "pmaddubsw" [X_DEF, X_TIED, VECTOR] only(0x660f3804), NONE, SSSE3;
    Pmuldq "pmuldq" [X_DEF, X_TIED, VECTOR] only(0x660f3828), NONE, SSE4_1;
    Mpsadbw "mpsadbw" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a42), NONE, SSE4_1;
    Pmullw "pmullw" [X_DEF, X_TIED, VECTOR] only(0x660fd5), NONE;
    Pmulld "pmulld" [X_DEF, X_TIED, VECTOR] only(0x660f3840), NONE, SSE4_1;
    Pmuludq "pmuludq" [X_DEF, X_TIED, VECTOR] only(0x660ff4), NONE;
    Pmaddwd "pmaddwd" [X_DEF, X_TIED, VECTOR] only(0x660ff5), NONE;
    Psadbw "psadbw" [X_DEF, X_TIED, VECTOR] only(0x660ff6), NONE;
    Pminub "pminub" [X_DEF, X_TIED, VECTOR] only(0x660fda), NONE;
    Pmaxub "pmaxub" [X_DEF, X_TIED, VECTOR] only(0x660fde), NONE;
    Pminsw "pminsw" [X_DEF, X_TIED, VECTOR] only(0x660fea), NONE;
    Pmaxsw "pmaxsw" [X_DEF, X_TIED, VECTOR] only(0x660fee), NONE;
    Pminsb "pminsb" [X_DEF, X_TIED, VECTOR] only(0x660f3838), NONE, SSE4_1;
    Pminsd "pminsd" [X_DEF, X_TIED, VECTOR] only(0x660f3839), NONE, SSE4_1;
    Pminuw "pminuw" [X_DEF, X_TIED, VECTOR] only(0x660f383a), NONE, SSE4_1;
    Pminud "pminud" [X_DEF, X_TIED, VECTOR] only(0x660f383b), NONE, SSE4_1;
    Pmaxsb "pmaxsb" [X_DEF, X_TIED, VECTOR] only(0x660f383c), NONE, SSE4_1;
    Pmaxsd "pmaxsd" [X_DEF, X_TIED, VECTOR] only(0x660f383d), NONE, SSE4_1;
    Pmaxuw "pmaxuw" [X_DEF, X_TIED, VECTOR] only(0x660f383e), NONE, SSE4_1;
    Pmaxud "pmaxud" [X_DEF, X_TIED, VECTOR] only(0x660f383f), NONE, SSE4_1;
    Phminposuw "phminposuw" [X_DEF, VECTOR] only(0x660f3841), NONE, SSE4_1;
    /// Halves the lanes of both sources, with saturation, as do the next three.
    Packuswb "packuswb" [X_DEF, X_TIED, VECTOR] only(0x660f67), NONE;
    Packssdw "packssdw" [X_DEF, X_TIED, VECTOR] only(0x660f6b), NONE;
    Packsswb "packsswb" [X_DEF, X_TIED, VECTOR] only(0x660f63), NONE;
    Packusdw "packusdw" [X_DEF, X_TIED, VECTOR] only(0x660f382b), NONE, SSE4_1;
    Pmovsxbw "pmovsxbw" [X_DEF, SCALAR.size(8)] only(0x660f3820), NONE, SSE4_1;
    Pmovsxbd "pmovsxbd" [X_DEF, SCALAR.size(4)] only(0x660f3821), NONE, SSE4_1;
    Pmovsxbq "pmovsxbq" [X_DEF, SCALAR.size(2)] only(0x660f3822), NONE, SSE4_1;
    Pmovsxwd "pmovsxwd" [X_DEF, SCALAR.size(8)] only(0x660f3823), NONE, SSE4_1;
    Pmovsxwq "pmovsxwq" [X_DEF, SCALAR.size(4)] only(0x660f3824), NONE, SSE4_1;
    Pmovsxdq "pmovsxdq" [X_DEF, SCALAR.size(8)] only(0x660f3825), NONE, SSE4_1;
    Pmovzxbw "pmovzxbw" [X_DEF, SCALAR.size(8)] only(0x660f3830), NONE, SSE4_1;
    Pmovzxbd "pmovzxbd" [X_DEF, SCALAR.size(4)] only(0x660f3831), NONE, SSE4_1;
    Pmovzxbq "pmovzxbq" [X_DEF, SCALAR.size(2)] only(0x660f3832), NONE, SSE4_1;
    Pmovzxwd "pmovzxwd" [X_DEF, SCALAR.size(8)] only(0x660f3833), NONE, SSE4_1;
    Pmovzxwq "pmovzxwq" [X_DEF, SCALAR.size(4)] only(0x660f3834), NONE, SSE4_1;
    Pmovzxdq "pmovzxdq" [X_DEF, SCALAR.size(8)] only(0x660f3835), NONE, SSE4_1;
    Pand "pand" [X_DEF, X_TIED, VECTOR] only(0x660fdb), NONE;
    Pandn "pandn" [X_DEF, X_TIED, VECTOR] only(0x660fdf), NONE;
    Por "por" [X_DEF, X_TIED, VECTOR] only(0x660feb), NONE;
    Pxor "pxor" [X_DEF, X_TIED, VECTOR] only(0x660fef), NONE;
    Pcmpeq "pcmpeq@" [X_DEF, X_TIED, VECTOR] lanes([0x74, 0x75, 0x76, 0]), NONE;
    Pcmpgt "pcmpgt@" [X_DEF, X_TIED, VECTOR] lanes([0x64, 0x65, 0x66, 0]), NONE;
    Pcmpeqq "pcmpeqq" [X_DEF, X_TIED, VECTOR] only(0x660f3829), NONE, SSE4_1;
    Pcmpgtq "pcmpgtq" [X_DEF, X_TIED, VECTOR] only(0x660f3837), NONE, SSE4_2;
    /// Sets zero if the operands have no bit in common, and carry if the first has every bit of the second.
    Ptest "ptest" [X_REG, VECTOR] only(0x660f3817), SETS, SSE4_1;
    /// All lanes by the low 64 bits of the last operand, as are the next two.
    Psll "psll@" [X_DEF, X_TIED, VECTOR] lanes([0, 0xf1, 0xf2, 0xf3]), NONE;
    Psrl "psrl@" [X_DEF, X_TIED, VECTOR] lanes([0, 0xd1, 0xd2, 0xd3]), NONE;
    Psra "psra@" [X_DEF, X_TIED, VECTOR] lanes([0, 0xe1, 0xe2, 0]), NONE;
    PsllImm "psll@" [DEST.xmm(), X_TIED, IMM8] lanes([0, 0x71, 0x72, 0x73]).digit(6), NONE;
    PsrlImm "psrl@" [DEST.xmm(), X_TIED, IMM8] lanes([0, 0x71, 0x72, 0x73]).digit(2), NONE;
    PsraImm "psra@" [DEST.xmm(), X_TIED, IMM8] lanes([0, 0x71, 0x72, 0]).digit(4), NONE;
    /// The whole register, by bytes.
    Pslldq "pslldq" [DEST.xmm(), X_TIED, IMM8] only(0x660f73).digit(7), NONE;
    Psrldq "psrldq" [DEST.xmm(), X_TIED, IMM8] only(0x660f73).digit(3), NONE;
    Punpckl "punpcklbw|punpcklwd|punpckldq|punpcklqdq" [X_DEF, X_TIED, VECTOR] lanes([0x60, 0x61, 0x62, 0x6c]), NONE;
    Punpckh "punpckhbw|punpckhwd|punpckhdq|punpckhqdq" [X_DEF, X_TIED, VECTOR] lanes([0x68, 0x69, 0x6a, 0x6d]), NONE;
    Pshufd "pshufd" [X_DEF, VECTOR, IMM8] only(0x660f70), NONE;
    Pshuflw "pshuflw" [X_DEF, VECTOR, IMM8] only(0xf20f70), NONE;
    Pshufhw "pshufhw" [X_DEF, VECTOR, IMM8] only(0xf30f70), NONE;
    Pshufb "pshufb" [X_DEF, X_TIED, VECTOR] only(0x660f3800), NONE, SSSE3;
    Palignr "palignr" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a0f), NONE, SSSE3;
    Pmovmskb "pmovmskb" [DEF.size(4), X_ONLY] only(0x660fd7), NONE;
    Pextrw "pextrw" [DEF.size(4), X_ONLY, IMM8] only(0x660fc5), NONE;
    Pinsrw "pinsrw" [X_DEF, X_TIED, REG.at(Place::Rm).size(4), IMM8] only(0x660fc4), NONE;
    Pextrb "pextrb" [DEST.size(4), X_REG, IMM8] only(0x660f3a14), NONE, SSE4_1;
    Pextr "pextr@" [DEST, X_REG, IMM8] longs(0x660f3a16), NONE, SSE4_1;
    Pinsrb "pinsrb" [X_DEF, X_TIED, REG.at(Place::Rm).size(4), IMM8] only(0x660f3a20), NONE, SSE4_1;
    Pinsr "pinsr@" [X_DEF, X_TIED, REG_MEM, IMM8] longs(0x660f3a22), NONE, SSE4_1;
    /// Compares strings that end in a zero, for an index or a mask. The next two take the lengths instead.
    Pcmpistri "pcmpistri" [writes(RCX), X_REG, UNALIGNED, IMM8] only(0x660f3a63), SETS, SSE4_2;
    Pcmpistrm "pcmpistrm" [writes(xmm(0)).xmm(), X_REG, UNALIGNED, IMM8] only(0x660f3a62), SETS, SSE4_2;
    Pcmpestri "pcmpestri" [writes(RCX), X_REG, reads(RAX), UNALIGNED, reads(RDX), IMM8] only(0x660f3a61), SETS, SSE4_2;
    Pcmpestrm "pcmpestrm" [writes(xmm(0)).xmm(), X_REG, reads(RAX), UNALIGNED, reads(RDX), IMM8]
        only(0x660f3a60), SETS, SSE4_2;
    Aesenc "aesenc" [X_DEF, X_TIED, VECTOR] only(0x660f38dc), NONE, AES;
    Aesenclast "aesenclast" [X_DEF, X_TIED, VECTOR] only(0x660f38dd), NONE, AES;
    Aesdec "aesdec" [X_DEF, X_TIED, VECTOR] only(0x660f38de), NONE, AES;
    Aesdeclast "aesdeclast" [X_DEF, X_TIED, VECTOR] only(0x660f38df), NONE, AES;
    Aesimc "aesimc" [X_DEF, VECTOR] only(0x660f38db), NONE, AES;
    Aeskeygenassist "aeskeygenassist" [X_DEF, VECTOR, IMM8] only(0x660f3adf), NONE, AES;
    Pclmulqdq "pclmulqdq" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a44), NONE, PCLMUL;

    X87Load "flds|fldl" [MEM] each([0, 0, 0xd9, 0xdd]).digit(0), NONE;
    X87Load80 "fldt" [MEM.size(10)] only(0xdb).digit(5), NONE;
    X87LoadInt "filds|fildl|fildq" [MEM] each([0, 0xdf, 0xdb, 0xdf]).digits([0, 0, 0, 5]), NONE;
    X87StoreKeeping "fsts|fstl" [MEM] each([0, 0, 0xd9, 0xdd]).digit(2), NONE;
    /// Pops, as do the next three.
    X87Store "fstps|fstpl" [MEM] each([0, 0, 0xd9, 0xdd]).digit(3), NONE;
    X87Store80 "fstpt" [MEM.size(10)] only(0xdb).digit(7), NONE;
    /// Rounds as the control word says.
    X87StoreInt "fistps|fistpl|fistpq" [MEM] each([0, 0xdf, 0xdb, 0xdf]).digits([0, 3, 3, 7]), NONE;
    X87StoreTruncated "fisttps|fisttpl|fisttpq" [MEM] each([0, 0xdf, 0xdb, 0xdd]).digit(1), NONE, SSE3;
    X87LoadControl "fldcw" [MEM.size(2)] only(0xd9).digit(5), NONE;
    X87StoreControl "fnstcw" [MEM.size(2)] only(0xd9).digit(7), NONE;
    X87LoadEnvironment "fldenv" [MEM.size(28)] only(0xd9).digit(4), NONE;
    X87StoreEnvironment "fnstenv" [MEM.size(28)] only(0xd9).digit(6), NONE;
    X87Zero "fldz" [] bytes(&[0xd9, 0xee]), NONE;
    X87One "fld1" [] bytes(&[0xd9, 0xe8]), NONE;
    /// Pushes a copy.
    X87Duplicate "fld" [ST] bytes(&[0xd9, 0xc0]), NONE;
    /// Copies the top there, and pops.
    X87Pop "fstp" [ST] bytes(&[0xdd, 0xd8]), NONE;
    X87Exchange "fxch" [ST] bytes(&[0xd9, 0xc8]), NONE;
    // Each computes `st(0) OP other`, or with an `r` the reverse. That is AT&T's reading; Intel's differs below the top.
    X87Add "fadd" [ST] bytes(&[0xd8, 0xc0]), NONE;
    X87Mul "fmul" [ST] bytes(&[0xd8, 0xc8]), NONE;
    X87Sub "fsub" [ST] bytes(&[0xd8, 0xe0]), NONE;
    X87SubFrom "fsubr" [ST] bytes(&[0xd8, 0xe8]), NONE;
    X87Div "fdiv" [ST] bytes(&[0xd8, 0xf0]), NONE;
    X87DivInto "fdivr" [ST] bytes(&[0xd8, 0xf8]), NONE;
    X87AddBelow "fadd %st," [ST] bytes(&[0xdc, 0xc0]), NONE;
    X87MulBelow "fmul %st," [ST] bytes(&[0xdc, 0xc8]), NONE;
    X87SubBelow "fsub %st," [ST] bytes(&[0xdc, 0xe0]), NONE;
    X87SubFromBelow "fsubr %st," [ST] bytes(&[0xdc, 0xe8]), NONE;
    X87DivBelow "fdiv %st," [ST] bytes(&[0xdc, 0xf0]), NONE;
    X87DivIntoBelow "fdivr %st," [ST] bytes(&[0xdc, 0xf8]), NONE;
    X87AddPop "faddp %st," [ST] bytes(&[0xde, 0xc0]), NONE;
    X87MulPop "fmulp %st," [ST] bytes(&[0xde, 0xc8]), NONE;
    X87SubPop "fsubp %st," [ST] bytes(&[0xde, 0xe0]), NONE;
    X87SubFromPop "fsubrp %st," [ST] bytes(&[0xde, 0xe8]), NONE;
    X87DivPop "fdivp %st," [ST] bytes(&[0xde, 0xf0]), NONE;
    X87DivIntoPop "fdivrp %st," [ST] bytes(&[0xde, 0xf8]), NONE;
    X87AddMemory "fadds|faddl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(0), NONE;
    X87MulMemory "fmuls|fmull" [MEM] each([0, 0, 0xd8, 0xdc]).digit(1), NONE;
    X87SubMemory "fsubs|fsubl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(4), NONE;
    X87SubFromMemory "fsubrs|fsubrl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(5), NONE;
    X87DivMemory "fdivs|fdivl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(6), NONE;
    X87DivIntoMemory "fdivrs|fdivrl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(7), NONE;
    X87Negate "fchs" [] bytes(&[0xd9, 0xe0]), NONE;
    X87Abs "fabs" [] bytes(&[0xd9, 0xe1]), NONE;
    X87Sqrt "fsqrt" [] bytes(&[0xd9, 0xfa]), NONE;
    /// Sets the flags as `Ucomis st(0), st(i)` would, and pops once.
    X87Compare "fucomip" [ST] bytes(&[0xdf, 0xe8]), SETS;
    /// The same, as `Comis`.
    X87CompareSignaling "fcomip" [ST] bytes(&[0xdf, 0xf0]), SETS;
    X87CompareKeeping "fucomi" [ST] bytes(&[0xdb, 0xe8]), SETS;
    X87CompareSignalingKeeping "fcomi" [ST] bytes(&[0xdb, 0xf0]), SETS;
}
