//! Instructions that concern the caches, the order of accesses, waiting, and the processor's own state.

macro_rules! system_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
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
    Ldmxcsr "ldmxcsr" [MEM.size(4)] only(0x0fae).digit(2), NONE => AVX ONLY_128;
    Stmxcsr "stmxcsr" [MEM.size(4)] only(0x0fae).digit(3), NONE => AVX ONLY_128;
    /// Bypasses the caches, as do the next four.
    Movnti "movnti*" [MEM, REG] longs(0x0fc3), NONE;
    Movntp "movntp#" [X_MEM, X_REG] packed(0x2b), NONE => AVX F UNMASKED;
    Movntdq "movntdq" [X_MEM, X_REG] only(0x660fe7), NONE => AVX F UNMASKED;
    Movntdqa "movntdqa" [X_DEF, X_MEM] only(0x660f382a), NONE, SSE4_1 => AVX2 F UNMASKED;
    /// Data, mask, address.
    Maskmovdqu "maskmovdqu" [X_REG, X_ONLY, reads(RDI)] only(0x660ff7), NONE => AVX ONLY_128;
    PrefetchNta "prefetchnta" [MEM.size(1)] only(0x0f18).digit(0), NONE;
    PrefetchT0 "prefetcht0" [MEM.size(1)] only(0x0f18).digit(1), NONE;
    PrefetchT1 "prefetcht1" [MEM.size(1)] only(0x0f18).digit(2), NONE;
    PrefetchT2 "prefetcht2" [MEM.size(1)] only(0x0f18).digit(3), NONE;
    Prefetchw "prefetchw" [MEM.size(1)] only(0x0f0d).digit(1), NONE, PRFCHW;
    Prefetchwt1 "prefetchwt1" [MEM.size(1)] only(0x0f0d).digit(2), NONE, PREFETCHWT1;
    Clflushopt "clflushopt" [MEM.size(1)] only(0x660fae).digit(7), NONE, CLFLUSHOPT;
    Clwb "clwb" [MEM.size(1)] only(0x660fae).digit(6), NONE, CLWB;
    Cldemote "cldemote" [MEM.size(1)] only(0x0f1c).digit(0), NONE, CLDEMOTE;
    Clzero "clzero" [reads(RAX)] bytes(&[0x0f, 0x01, 0xfc]), NONE, CLZERO;
    Wbinvd "wbinvd" [] bytes(&[0x0f, 0x09]), NONE;
    Wbnoinvd "wbnoinvd" [] bytes(&[0xf3, 0x0f, 0x09]), NONE, WBNOINVD;
    Serialize "serialize" [] bytes(&[0x0f, 0x01, 0xe8]), NONE, SERIALIZE;
    Movnts "movnts#" [MEM, X_REG] scalar(0x2b), NONE, SSE4A;
    Movdiri "movdiri" [MEM, REG] longs(0x0f38f9), NONE, MOVDIRI;
    /// Copies 64 bytes to where the register points, as do the next two.
    Movdir64b "movdir64b" [REG, MEM.size(64)] only(0x660f38f8), NONE, MOVDIR64B;
    Enqcmd "enqcmd" [REG, MEM.size(64)] only(0xf20f38f8), SETS, ENQCMD;
    Enqcmds "enqcmds" [REG, MEM.size(64)] only(0xf30f38f8), SETS, ENQCMD;

    /// As `Monitor` and `Mwait`; the third operand of the latter is a time limit.
    Monitorx "monitorx" [reads(RAX), reads(RCX), reads(RDX)] bytes(&[0x0f, 0x01, 0xfa]), NONE, MWAITX;
    Mwaitx "mwaitx" [reads(RCX), reads(RAX), reads(RBX)] bytes(&[0x0f, 0x01, 0xfb]), NONE, MWAITX;
    Umonitor "umonitor" [REG.at(Place::Rm)] only(0xf30fae).digit(6), NONE, WAITPKG;
    /// The state to wait in, and the halves of a deadline, as in the next.
    Umwait "umwait" [REG.at(Place::Rm).size(4), reads(RAX), reads(RDX)] only(0xf20fae).digit(6), SETS, WAITPKG;
    Tpause "tpause" [REG.at(Place::Rm).size(4), reads(RAX), reads(RDX)] only(0x660fae).digit(6), SETS, WAITPKG;

    /// Sets the carry if it has a number to give, as does the next.
    Rdrand "rdrand" [DEST] words(0x0fc7).digit(6), SETS, RDRND;
    Rdseed "rdseed" [DEST] words(0x0fc7).digit(7), SETS, RDSEED;
    Rdpid "rdpid" [DEST] only(0xf30fc7).digit(7), NONE, RDPID;
    /// The halves of a counter, and its number.
    Rdpmc "rdpmc" [writes(RAX), writes(RDX), reads(RCX)] bytes(&[0x0f, 0x33]), NONE;
    /// The flags go through the stack, below the red zone, here and in the next.
    ReadFlags "leaq -128(%rsp), %rsp; pushfq; popq %rax; leaq 128(%rsp), %rsp" [writes(RAX)]
        sequence(b"\x48\x8d\x64\x24\x80\x9c\x58\x48\x8d\xa4\x24\x80\0\0\0"), NONE;
    WriteFlags "leaq -128(%rsp), %rsp; pushq %rax; popfq; leaq 128(%rsp), %rsp" [reads(RAX)]
        sequence(b"\x48\x8d\x64\x24\x80\x50\x9d\x48\x8d\xa4\x24\x80\0\0\0"), SETS;
    Rdfsbase "rdfsbase" [DEST] longs(0xf30fae).digit(0), NONE, FSGSBASE;
    Rdgsbase "rdgsbase" [DEST] longs(0xf30fae).digit(1), NONE, FSGSBASE;
    Wrfsbase "wrfsbase" [REG.at(Place::Rm)] longs(0xf30fae).digit(2), NONE, FSGSBASE;
    Wrgsbase "wrgsbase" [REG.at(Place::Rm)] longs(0xf30fae).digit(3), NONE, FSGSBASE;
    /// All operands but the first are zero, here and in the next.
    Rdpkru "rdpkru" [writes(RAX), writes(RDX), reads(RCX)] bytes(&[0x0f, 0x01, 0xee]), NONE, PKU;
    Wrpkru "wrpkru" [reads(RAX), reads(RCX), reads(RDX)] bytes(&[0x0f, 0x01, 0xef]), NONE, PKU;
    Ptwrite "ptwrite*" [REG_MEM] longs(0xf30fae).digit(4), NONE, PTWRITE;

    Fxsave "fxsave|fxsave64" [MEM.size(0)] longs(0x0fae).digit(0), NONE;
    Fxrstor "fxrstor|fxrstor64" [MEM.size(0)] longs(0x0fae).digit(1), NONE;
    /// The area, and the halves of a mask of what to save, as in the next five.
    Xsave "xsave|xsave64" [MEM.size(0), reads(RAX), reads(RDX)] longs(0x0fae).digit(4), NONE, XSAVE;
    Xrstor "xrstor|xrstor64" [MEM.size(0), reads(RAX), reads(RDX)] longs(0x0fae).digit(5), NONE, XSAVE;
    Xsaveopt "xsaveopt|xsaveopt64" [MEM.size(0), reads(RAX), reads(RDX)] longs(0x0fae).digit(6), NONE, XSAVEOPT;
    Xsavec "xsavec|xsavec64" [MEM.size(0), reads(RAX), reads(RDX)] longs(0x0fc7).digit(4), NONE, XSAVEC;
    Xsaves "xsaves|xsaves64" [MEM.size(0), reads(RAX), reads(RDX)] longs(0x0fc7).digit(5), NONE, XSAVES;
    Xrstors "xrstors|xrstors64" [MEM.size(0), reads(RAX), reads(RDX)] longs(0x0fc7).digit(3), NONE, XSAVES;
    /// The halves of a control register, and its number.
    Xgetbv "xgetbv" [writes(RAX), writes(RDX), reads(RCX)] bytes(&[0x0f, 0x01, 0xd0]), NONE, XSAVE;
    /// Its number, and the halves.
    Xsetbv "xsetbv" [reads(RCX), reads(RAX), reads(RDX)] bytes(&[0x0f, 0x01, 0xd1]), NONE, XSAVE;

    /// Gives -1 in the transaction. After an abort it ends a second time, and gives the reason.
    Xbegin "movl $-1, %eax; xbegin .+6" [writes(RAX)] sequence(b"\xb8\xff\xff\xff\xff\xc7\xf8\0\0\0\0"), NONE, RTM;
    Xend "xend" [] bytes(&[0x0f, 0x01, 0xd5]), NONE, RTM;
    Xabort "xabort" [IMM8] bytes(&[0xc6, 0xf8, 0]), NONE, RTM;
    Xtest "xtest" [] bytes(&[0x0f, 0x01, 0xd6]), SETS, RTM;
    Xsusldtrk "xsusldtrk" [] bytes(&[0xf2, 0x0f, 0x01, 0xe8]), NONE, TSXLDTRK;
    Xresldtrk "xresldtrk" [] bytes(&[0xf2, 0x0f, 0x01, 0xe9]), NONE, TSXLDTRK;
}}}

pub(super) use system_rows;
