//! The instructions of SSE on integers, with their VEX and EVEX forms.

macro_rules! integers_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    Padd "padd@" [X_DEF, X_TIED, VECTOR] lanes([0xfc, 0xfd, 0xfe, 0xd4]), NONE => AVX2 F BCST;
    Psub "psub@" [X_DEF, X_TIED, VECTOR] lanes([0xf8, 0xf9, 0xfa, 0xfb]), NONE => AVX2 F BCST;
    Padds "padds@" [X_DEF, X_TIED, VECTOR] lanes([0xec, 0xed, 0, 0]), NONE => AVX2 BW;
    Paddus "paddus@" [X_DEF, X_TIED, VECTOR] lanes([0xdc, 0xdd, 0, 0]), NONE => AVX2 BW;
    Psubs "psubs@" [X_DEF, X_TIED, VECTOR] lanes([0xe8, 0xe9, 0, 0]), NONE => AVX2 BW;
    Psubus "psubus@" [X_DEF, X_TIED, VECTOR] lanes([0xd8, 0xd9, 0, 0]), NONE => AVX2 BW;
    Pavg "pavg@" [X_DEF, X_TIED, VECTOR] lanes([0xe0, 0xe3, 0, 0]), NONE => AVX2 BW;
    Phadd "phadd@" [X_DEF, X_TIED, VECTOR] lanes([0, 0x3801, 0x3802, 0]), NONE, SSSE3 => AVX2;
    Phsub "phsub@" [X_DEF, X_TIED, VECTOR] lanes([0, 0x3805, 0x3806, 0]), NONE, SSSE3 => AVX2;
    Phaddsw "phaddsw" [X_DEF, X_TIED, VECTOR] only(0x660f3803), NONE, SSSE3 => AVX2;
    Phsubsw "phsubsw" [X_DEF, X_TIED, VECTOR] only(0x660f3807), NONE, SSSE3 => AVX2;
    Pabs "pabs@" [X_DEF, VECTOR] lanes([0x381c, 0x381d, 0x381e, 0x381f]), NONE, SSSE3 => AVX2 F BCST EVEX_64;
    Psign "psign@" [X_DEF, X_TIED, VECTOR] lanes([0x3808, 0x3809, 0x380a, 0]), NONE, SSSE3 => AVX2;
    Pmulhw "pmulhw" [X_DEF, X_TIED, VECTOR] only(0x660fe5), NONE => AVX2 BW;
    Pmulhuw "pmulhuw" [X_DEF, X_TIED, VECTOR] only(0x660fe4), NONE => AVX2 BW;
    Pmulhrsw "pmulhrsw" [X_DEF, X_TIED, VECTOR] only(0x660f380b), NONE, SSSE3 => AVX2 BW;
    Pmaddubsw "pmaddubsw" [X_DEF, X_TIED, VECTOR] only(0x660f3804), NONE, SSSE3 => AVX2 BW;
    Pmuldq "pmuldq" [X_DEF, X_TIED, VECTOR] only(0x660f3828), NONE, SSE4_1 => AVX2 F BCST W1;
    Mpsadbw "mpsadbw" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a42), NONE, SSE4_1 => AVX2;
    Pmullw "pmullw" [X_DEF, X_TIED, VECTOR] only(0x660fd5), NONE => AVX2 BW;
    Pmulld "pmulld" [X_DEF, X_TIED, VECTOR] only(0x660f3840), NONE, SSE4_1 => AVX2 F BCST;
    Pmuludq "pmuludq" [X_DEF, X_TIED, VECTOR] only(0x660ff4), NONE => AVX2 F BCST W1;
    Pmaddwd "pmaddwd" [X_DEF, X_TIED, VECTOR] only(0x660ff5), NONE => AVX2 BW;
    Psadbw "psadbw" [X_DEF, X_TIED, VECTOR] only(0x660ff6), NONE => AVX2 BW UNMASKED;
    Pminub "pminub" [X_DEF, X_TIED, VECTOR] only(0x660fda), NONE => AVX2 BW;
    Pmaxub "pmaxub" [X_DEF, X_TIED, VECTOR] only(0x660fde), NONE => AVX2 BW;
    Pminsw "pminsw" [X_DEF, X_TIED, VECTOR] only(0x660fea), NONE => AVX2 BW;
    Pmaxsw "pmaxsw" [X_DEF, X_TIED, VECTOR] only(0x660fee), NONE => AVX2 BW;
    Pminsb "pminsb" [X_DEF, X_TIED, VECTOR] only(0x660f3838), NONE, SSE4_1 => AVX2 BW;
    Pminsd "pminsd" [X_DEF, X_TIED, VECTOR] only(0x660f3839), NONE, SSE4_1 => AVX2 F BCST;
    Pminuw "pminuw" [X_DEF, X_TIED, VECTOR] only(0x660f383a), NONE, SSE4_1 => AVX2 BW;
    Pminud "pminud" [X_DEF, X_TIED, VECTOR] only(0x660f383b), NONE, SSE4_1 => AVX2 F BCST;
    Pmaxsb "pmaxsb" [X_DEF, X_TIED, VECTOR] only(0x660f383c), NONE, SSE4_1 => AVX2 BW;
    Pmaxsd "pmaxsd" [X_DEF, X_TIED, VECTOR] only(0x660f383d), NONE, SSE4_1 => AVX2 F BCST;
    Pmaxuw "pmaxuw" [X_DEF, X_TIED, VECTOR] only(0x660f383e), NONE, SSE4_1 => AVX2 BW;
    Pmaxud "pmaxud" [X_DEF, X_TIED, VECTOR] only(0x660f383f), NONE, SSE4_1 => AVX2 F BCST;
    Phminposuw "phminposuw" [X_DEF, VECTOR] only(0x660f3841), NONE, SSE4_1 => AVX ONLY_128;
    /// Halves the lanes of both sources, with saturation, as do the next three.
    Packuswb "packuswb" [X_DEF, X_TIED, VECTOR] only(0x660f67), NONE => AVX2 BW;
    Packssdw "packssdw" [X_DEF, X_TIED, VECTOR] only(0x660f6b), NONE => AVX2 BW BCST;
    Packsswb "packsswb" [X_DEF, X_TIED, VECTOR] only(0x660f63), NONE => AVX2 BW;
    Packusdw "packusdw" [X_DEF, X_TIED, VECTOR] only(0x660f382b), NONE, SSE4_1 => AVX2 BW BCST;
    Pmovsxbw "pmovsxbw" [X_DEF, HALF] only(0x660f3820), NONE, SSE4_1 => AVX2 BW;
    Pmovsxbd "pmovsxbd" [X_DEF, QUARTER] only(0x660f3821), NONE, SSE4_1 => AVX2 F;
    Pmovsxbq "pmovsxbq" [X_DEF, EIGHTH] only(0x660f3822), NONE, SSE4_1 => AVX2 F;
    Pmovsxwd "pmovsxwd" [X_DEF, HALF] only(0x660f3823), NONE, SSE4_1 => AVX2 F;
    Pmovsxwq "pmovsxwq" [X_DEF, QUARTER] only(0x660f3824), NONE, SSE4_1 => AVX2 F;
    Pmovsxdq "pmovsxdq" [X_DEF, HALF] only(0x660f3825), NONE, SSE4_1 => AVX2 F;
    Pmovzxbw "pmovzxbw" [X_DEF, HALF] only(0x660f3830), NONE, SSE4_1 => AVX2 BW;
    Pmovzxbd "pmovzxbd" [X_DEF, QUARTER] only(0x660f3831), NONE, SSE4_1 => AVX2 F;
    Pmovzxbq "pmovzxbq" [X_DEF, EIGHTH] only(0x660f3832), NONE, SSE4_1 => AVX2 F;
    Pmovzxwd "pmovzxwd" [X_DEF, HALF] only(0x660f3833), NONE, SSE4_1 => AVX2 F;
    Pmovzxwq "pmovzxwq" [X_DEF, QUARTER] only(0x660f3834), NONE, SSE4_1 => AVX2 F;
    Pmovzxdq "pmovzxdq" [X_DEF, HALF] only(0x660f3835), NONE, SSE4_1 => AVX2 F;
    Pand "pand/vpand@" [X_DEF, X_TIED, VECTOR] lanes([0, 0, 0xdb, 0xdb]), NONE => AVX2 F BCST;
    Pandn "pandn/vpandn@" [X_DEF, X_TIED, VECTOR] lanes([0, 0, 0xdf, 0xdf]), NONE => AVX2 F BCST;
    Por "por/vpor@" [X_DEF, X_TIED, VECTOR] lanes([0, 0, 0xeb, 0xeb]), NONE => AVX2 F BCST;
    Pxor "pxor/vpxor@" [X_DEF, X_TIED, VECTOR] lanes([0, 0, 0xef, 0xef]), NONE => AVX2 F BCST;
    Pcmpeq "pcmpeq@" [X_DEF, X_TIED, VECTOR] lanes([0x74, 0x75, 0x76, 0]), NONE => AVX2;
    Pcmpgt "pcmpgt@" [X_DEF, X_TIED, VECTOR] lanes([0x64, 0x65, 0x66, 0]), NONE => AVX2;
    Pcmpeqq "pcmpeqq" [X_DEF, X_TIED, VECTOR] only(0x660f3829), NONE, SSE4_1 => AVX2;
    Pcmpgtq "pcmpgtq" [X_DEF, X_TIED, VECTOR] only(0x660f3837), NONE, SSE4_2 => AVX2;
    /// Sets zero if the operands have no bit in common, and carry if the first has every bit of the second.
    Ptest "ptest" [X_REG, VECTOR] only(0x660f3817), SETS, SSE4_1 => AVX;
    /// All lanes by the low 64 bits of the last operand, as are the next two.
    Psll "psll@" [X_DEF, X_TIED, VECTOR.size(16)] lanes([0, 0xf1, 0xf2, 0xf3]), NONE => AVX2 F;
    Psrl "psrl@" [X_DEF, X_TIED, VECTOR.size(16)] lanes([0, 0xd1, 0xd2, 0xd3]), NONE => AVX2 F;
    Psra "psra@" [X_DEF, X_TIED, VECTOR.size(16)] lanes([0, 0xe1, 0xe2, 0xe2]), NONE => AVX2 F EVEX_64;
    PsllImm "psll@" [X_SHIFTED, X_UNSHIFTED, IMM8] lanes([0, 0x71, 0x72, 0x73]).digit(6), NONE => AVX2 F;
    PsrlImm "psrl@" [X_SHIFTED, X_UNSHIFTED, IMM8] lanes([0, 0x71, 0x72, 0x73]).digit(2), NONE => AVX2 F;
    PsraImm "psra@" [X_SHIFTED, X_UNSHIFTED, IMM8] lanes([0, 0x71, 0x72, 0x72]).digit(4), NONE => AVX2 F EVEX_64;
    /// The whole register, by bytes.
    Pslldq "pslldq" [X_SHIFTED, X_UNSHIFTED, IMM8] only(0x660f73).digit(7), NONE => AVX2 BW UNMASKED;
    Psrldq "psrldq" [X_SHIFTED, X_UNSHIFTED, IMM8] only(0x660f73).digit(3), NONE => AVX2 BW UNMASKED;
    Punpckl "punpcklbw|punpcklwd|punpckldq|punpcklqdq" [X_DEF, X_TIED, VECTOR]
        lanes([0x60, 0x61, 0x62, 0x6c]), NONE => AVX2 F BCST;
    Punpckh "punpckhbw|punpckhwd|punpckhdq|punpckhqdq" [X_DEF, X_TIED, VECTOR]
        lanes([0x68, 0x69, 0x6a, 0x6d]), NONE => AVX2 F BCST;
    Pshufd "pshufd" [X_DEF, VECTOR, IMM8] only(0x660f70), NONE => AVX2 F BCST;
    Pshuflw "pshuflw" [X_DEF, VECTOR, IMM8] only(0xf20f70), NONE => AVX2 BW;
    Pshufhw "pshufhw" [X_DEF, VECTOR, IMM8] only(0xf30f70), NONE => AVX2 BW;
    Pshufb "pshufb" [X_DEF, X_TIED, VECTOR] only(0x660f3800), NONE, SSSE3 => AVX2 BW;
    Palignr "palignr" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a0f), NONE, SSSE3 => AVX2 BW;
    Pmovmskb "pmovmskb" [DEF.size(4), X_ONLY] only(0x660fd7), NONE => AVX2;
    Pextrw "pextrw" [DEF.size(4), X_ONLY, IMM8] only(0x660fc5), NONE => AVX BW LOWEST UNMASKED;
    Pinsrw "pinsrw" [X_DEF, X_TIED, REG.at(Place::Rm).size(4), IMM8] only(0x660fc4), NONE => AVX BW LOWEST UNMASKED;
    Pextrb "pextrb" [DEST.size(4), X_REG, IMM8] only(0x660f3a14), NONE, SSE4_1 => AVX BW LOWEST UNMASKED;
    Pextr "pextr@" [DEST.or(Accepts::MEM), X_REG, IMM8] longs(0x660f3a16), NONE, SSE4_1 => AVX DQ LOWEST UNMASKED;
    Pinsrb "pinsrb" [X_DEF, X_TIED, REG.at(Place::Rm).size(4), IMM8]
        only(0x660f3a20), NONE, SSE4_1 => AVX BW LOWEST UNMASKED;
    Pinsr "pinsr@" [X_DEF, X_TIED, REG_MEM, IMM8] longs(0x660f3a22), NONE, SSE4_1 => AVX DQ LOWEST UNMASKED;
    /// Compares strings that end in a zero, for an index or a mask. The next two take the lengths instead.
    Pcmpistri "pcmpistri" [writes(RCX), X_REG, UNALIGNED, IMM8] only(0x660f3a63), SETS, SSE4_2 => AVX ONLY_128;
    Pcmpistrm "pcmpistrm" [writes(xmm(0)).xmm(), X_REG, UNALIGNED, IMM8] only(0x660f3a62), SETS, SSE4_2 => AVX ONLY_128;
    Pcmpestri "pcmpestri" [writes(RCX), X_REG, reads(RAX), UNALIGNED, reads(RDX), IMM8]
        only(0x660f3a61), SETS, SSE4_2 => AVX ONLY_128;
    Pcmpestrm "pcmpestrm" [writes(xmm(0)).xmm(), X_REG, reads(RAX), UNALIGNED, reads(RDX), IMM8]
        only(0x660f3a60), SETS, SSE4_2 => AVX ONLY_128;
    /// A field of the low half. The second source, or the two immediates, give its length and its start.
    Extrq "extrq" [X_DEF, X_OLD, X_ONLY] only(0x660f79), NONE, SSE4A;
    ExtrqImm "extrq" [DEST.xmm(), X_OLD, IMM8, IMM8] only(0x660f78).digit(0), NONE, SSE4A;
    Insertq "insertq" [X_DEF, X_OLD, X_ONLY] only(0xf20f79), NONE, SSE4A;
    InsertqImm "insertq" [X_DEF, X_OLD, X_ONLY, IMM8, IMM8] only(0xf20f78), NONE, SSE4A;
}}}

pub(super) use integers_rows;
