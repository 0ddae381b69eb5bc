//! Instructions on general registers, and those that transfer control.

macro_rules! general_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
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
    /// `Adc` that touches only the carry flag; the next uses the overflow flag in its place.
    Adcx "adcx" [DEF, TIED, REG_MEM] longs(0x660f38f6), CARRIES, ADX;
    Adox "adox" [DEF, TIED, REG_MEM] longs(0xf30f38f6), CARRIES, ADX;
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
    /// Loads with the bytes reversed.
    Movbe "movbe*" [DEF, MEM] words(0x0f38f0), NONE, MOVBE;
    MovbeStore "movbe*" [MEM, REG] words(0x0f38f1), NONE, MOVBE;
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
    /// The variable's offset from the thread pointer, and the variable as `TlsDescriptor`.
    TlsDescriptorCall "call" [writes(RAX), MEM] special(Scheme::TlsDescriptorCall), CALLS;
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
    /// Stands for [a group of checks](crate::access_checks) until after layout: a scratch register, the address of the
    /// first access, and the operands of a `CheckAlso` for that.
    CheckAccess "" [] sequence(b""), SETS;
    /// One more access of the group: its offset, its packed `AccessCheck`, and the function that reports it.
    CheckAlso "" [] sequence(b""), NONE;
    /// `Template`, then two operands for each that the template numbers: `Imm(size in bytes)` and an `Extra`, `Mem`,
    /// `Imm` or `Block`. With size 0 a `Mem` is a constant address, and with size 10 an `Imm(i)` is `st(i)`.
    /// Further `Extra` and `Clobbers` operands may follow.
    Asm "" [] special(Scheme::Assembly), OPAQUE;
    /// These two become branches after layout. See `checks::pending` for their operands.
    Check "" [] special(Scheme::Assembly), CARRIES;
    CheckPointer "" [] special(Scheme::Assembly), SETS;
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
    /// Destination, source, count.
    RepMovs "rep movs*" [reads(RDI), reads(RSI), reads(RCX)] integers(0xf3a5), COPIES;
    /// Destination, value, count.
    RepStos "rep stos*" [reads(RDI), reads(RAX), reads(RCX)] integers(0xf3ab), FILLS;
}}}

pub(super) use general_rows;
