//! The moves of SSE and its instructions on floats, with their VEX and EVEX forms.

macro_rules! floats_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    /// Copies a whole register, or loads aligned bytes.
    Movaps "movaps" [X_DEF, ALIGNED] only(0x0f28).with(Scheme::Reversible(0x0f29)), LOADS => AVX F;
    StoreAligned "movaps" [X_MEM, X_REG] only(0x0f29), NONE => AVX F;
    LoadUnaligned "movups" [X_DEF, X_MEM] only(0x0f10), NONE => AVX F;
    StoreUnaligned "movups" [X_MEM, X_REG] only(0x0f11), NONE => AVX F;
    FLoad "movs#" [X_DEF, MEM] scalar(0x10), LOADS => AVX F LOWEST;
    FStore "movs#" [MEM, X_REG] scalar(0x11), NONE => AVX F LOWEST;
    /// Replaces the lowest lane.
    FMerge "movs#" [X_DEF, X_TIED, X_ONLY] scalar(0x10).with(Scheme::Reversible(0x0f11)), NONE => AVX F LOWEST;
    /// The bits of a general register, with the rest cleared.
    MovToXmm "mov@" [X_DEF, REG.at(Place::Rm)] longs(0x660f6e), NONE => AVX F LOWEST UNMASKED;
    MovFromXmm "mov@" [DEST, X_REG.sized(Size::Width)] longs(0x660f7e), NONE => AVX F LOWEST UNMASKED;
    /// `xorps r, r`.
    XmmZero "xorps" [X_DEF.at(Place::Both)] only(0x0f57), NONE => AVX DQ UNMASKED;
    /// `pcmpeqd r, r`.
    XmmOnes "pcmpeqd" [X_DEF.at(Place::Both)] only(0x660f76), NONE => AVX2;
    FAdd "adds#" [X_DEF, X_TIED, SCALAR] scalar(0x58), NONE => AVX F LOWEST ROUNDS;
    FMul "muls#" [X_DEF, X_TIED, SCALAR] scalar(0x59), NONE => AVX F LOWEST ROUNDS;
    /// `FAdd` and `FMul` where the upper lanes matter. They come from the tied source, so the two may not be swapped.
    AddLowest "adds#" [X_DEF, X_TIED, SCALAR] scalar(0x58), NONE => AVX F LOWEST ROUNDS;
    MulLowest "muls#" [X_DEF, X_TIED, SCALAR] scalar(0x59), NONE => AVX F LOWEST ROUNDS;
    FSub "subs#" [X_DEF, X_TIED, SCALAR] scalar(0x5c), NONE => AVX F LOWEST ROUNDS;
    /// The first source if it is less than the second, else the second; `FMax` likewise.
    FMin "mins#" [X_DEF, X_TIED, SCALAR] scalar(0x5d), NONE => AVX F LOWEST SAE;
    FDiv "divs#" [X_DEF, X_TIED, SCALAR] scalar(0x5e), NONE => AVX F LOWEST ROUNDS;
    FMax "maxs#" [X_DEF, X_TIED, SCALAR] scalar(0x5f), NONE => AVX F LOWEST SAE;
    /// The tied operand gives only the upper lanes, here and in the next five: a zero or the source breaks the
    /// dependency.
    FSqrt "sqrts#" [X_DEF, X_TIED, SCALAR] scalar(0x51), NONE => AVX F LOWEST ROUNDS;
    FRound "rounds#/vrndscales#" [X_DEF, X_TIED, SCALAR, IMM8]
        lanes([0, 0, 0x3a0a, 0x3a0b]), NONE, SSE4_1 => AVX F LOWEST SAE;
    Cvtss2sd "cvtss2sd" [X_DEF, X_TIED, SCALAR.size(4)] only(0xf30f5a), NONE => AVX F LOWEST SAE;
    Cvtsd2ss "cvtsd2ss" [X_DEF, X_TIED, SCALAR.size(8)] only(0xf20f5a), NONE => AVX F LOWEST ROUNDS W1;
    /// The width is the integer's, here and in the next three.
    Cvtsi2ss "cvtsi2ss*" [X_DEF, X_TIED, REG_MEM] longs(0xf30f2a), NONE => AVX F LOWEST UNMASKED ROUNDS;
    Cvtsi2sd "cvtsi2sd*" [X_DEF, X_TIED, REG_MEM] longs(0xf20f2a), NONE => AVX F LOWEST UNMASKED ROUNDS_64;
    Cvttss2si "cvttss2si" [DEF, SCALAR.size(4)] longs(0xf30f2c), NONE => AVX F LOWEST UNMASKED SAE;
    Cvttsd2si "cvttsd2si" [DEF, SCALAR.size(8)] longs(0xf20f2c), NONE => AVX F LOWEST UNMASKED SAE;
    /// Rounds as the current mode says, as does the next.
    Cvtss2si "cvtss2si" [DEF, SCALAR.size(4)] longs(0xf30f2d), NONE => AVX F LOWEST UNMASKED ROUNDS;
    Cvtsd2si "cvtsd2si" [DEF, SCALAR.size(8)] longs(0xf20f2d), NONE => AVX F LOWEST UNMASKED ROUNDS;
    Rcpss "rcpss" [X_DEF, X_TIED, SCALAR.size(4)] only(0xf30f53), NONE => AVX ONLY_128;
    Rsqrtss "rsqrtss" [X_DEF, X_TIED, SCALAR.size(4)] only(0xf30f52), NONE => AVX ONLY_128;
    /// Sets the flags as an unsigned `Cmp` would; a NaN sets zero, carry and parity.
    Ucomis "ucomis#" [X_REG, SCALAR] packed(0x2e), SETS => AVX F LOWEST UNMASKED SAE;
    /// The same, and a quiet NaN raises the invalid exception too.
    Comis "comis#" [X_REG, SCALAR] packed(0x2f), SETS => AVX F LOWEST UNMASKED SAE;
    /// A mask, by predicate: 0 equal, 1 less, 2 less or equal, 3 unordered; plus 4 negates.
    FCmpMask "cmps#" [X_DEF, X_TIED, SCALAR, IMM8] scalar(0xc2), NONE => AVX ONLY_128;
    /// The sign bits of the lanes.
    Movmskp "movmskp#" [DEF.size(4), X_ONLY] packed(0x50), NONE => AVX;
    Andps "andps" [X_DEF, X_TIED, VECTOR] only(0x0f54), NONE => AVX DQ BCST;
    /// The complement of the first source, and the second; as is `Pandn`.
    Andnps "andnps" [X_DEF, X_TIED, VECTOR] only(0x0f55), NONE => AVX DQ BCST;
    Orps "orps" [X_DEF, X_TIED, VECTOR] only(0x0f56), NONE => AVX DQ BCST;
    Xorps "xorps" [X_DEF, X_TIED, VECTOR] only(0x0f57), NONE => AVX DQ BCST;
    /// The same four with lanes to choose, which matters to a mask.
    Andp "andp#" [X_DEF, X_TIED, VECTOR] packed(0x54), NONE => AVX DQ BCST;
    Andnp "andnp#" [X_DEF, X_TIED, VECTOR] packed(0x55), NONE => AVX DQ BCST;
    Orp "orp#" [X_DEF, X_TIED, VECTOR] packed(0x56), NONE => AVX DQ BCST;
    Xorp "xorp#" [X_DEF, X_TIED, VECTOR] packed(0x57), NONE => AVX DQ BCST;

    Lddqu "lddqu" [X_DEF, X_MEM] only(0xf20ff0), NONE, SSE3 => AVX;
    /// Copies each even lane to the next. `Movshdup` copies the odd ones down.
    Movddup "movddup" [X_DEF, UNALIGNED.sized(Size::HalfAt128)] only(0xf20f12), NONE, SSE3 => AVX F W1;
    Movsldup "movsldup" [X_DEF, VECTOR] only(0xf30f12), NONE, SSE3 => AVX F;
    Movshdup "movshdup" [X_DEF, VECTOR] only(0xf30f16), NONE, SSE3 => AVX F;
    Addp "addp#" [X_DEF, X_TIED, VECTOR] packed(0x58), NONE => AVX F BCST ROUNDS;
    Mulp "mulp#" [X_DEF, X_TIED, VECTOR] packed(0x59), NONE => AVX F BCST ROUNDS;
    Subp "subp#" [X_DEF, X_TIED, VECTOR] packed(0x5c), NONE => AVX F BCST ROUNDS;
    Minp "minp#" [X_DEF, X_TIED, VECTOR] packed(0x5d), NONE => AVX F BCST SAE;
    Divp "divp#" [X_DEF, X_TIED, VECTOR] packed(0x5e), NONE => AVX F BCST ROUNDS;
    Maxp "maxp#" [X_DEF, X_TIED, VECTOR] packed(0x5f), NONE => AVX F BCST SAE;
    Sqrtp "sqrtp#" [X_DEF, VECTOR] packed(0x51), NONE => AVX F BCST ROUNDS;
    Cmpp "cmpp#" [X_DEF, X_TIED, VECTOR, IMM8] packed(0xc2), NONE => AVX;
    Shufp "shufp#" [X_DEF, X_TIED, VECTOR, IMM8] packed(0xc6), NONE => AVX F BCST;
    Unpcklp "unpcklp#" [X_DEF, X_TIED, VECTOR] packed(0x14), NONE => AVX F BCST;
    Unpckhp "unpckhp#" [X_DEF, X_TIED, VECTOR] packed(0x15), NONE => AVX F BCST;
    Cvtdq2ps "cvtdq2ps" [X_DEF, VECTOR] only(0x0f5b), NONE => AVX F BCST ROUNDS;
    Cvttps2dq "cvttps2dq" [X_DEF, VECTOR] only(0xf30f5b), NONE => AVX F BCST SAE;
    Cvtps2dq "cvtps2dq" [X_DEF, VECTOR] only(0x660f5b), NONE => AVX F BCST ROUNDS;
    Cvtdq2pd "cvtdq2pd" [X_DEF, HALF] only(0xf30fe6), NONE => AVX F BCST;
    Cvtps2pd "cvtps2pd" [X_DEF, HALF] only(0x0f5a), NONE => AVX F BCST SAE;
    /// Clears the upper half, as do the next two.
    Cvtpd2dq "cvtpd2dq^" [X_DEF.part(2), VECTOR] only(0xf20fe6), NONE => AVX F BCST ROUNDS W1;
    Cvttpd2dq "cvttpd2dq^" [X_DEF.part(2), VECTOR] only(0x660fe6), NONE => AVX F BCST SAE W1;
    Cvtpd2ps "cvtpd2ps^" [X_DEF.part(2), VECTOR] only(0x660f5a), NONE => AVX F BCST ROUNDS W1;
    Rcpps "rcpps" [X_DEF, VECTOR] only(0x0f53), NONE => AVX;
    Rsqrtps "rsqrtps" [X_DEF, VECTOR] only(0x0f52), NONE => AVX;
    Roundp "roundp#/vrndscalep#" [X_DEF, VECTOR, IMM8] lanes([0, 0, 0x3a08, 0x3a09]), NONE, SSE4_1 => AVX F BCST SAE;
    Addsubp "addsubp#" [X_DEF, X_TIED, VECTOR] each([0, 0, 0xf20fd0, 0x660fd0]), NONE, SSE3 => AVX;
    Haddp "haddp#" [X_DEF, X_TIED, VECTOR] each([0, 0, 0xf20f7c, 0x660f7c]), NONE, SSE3 => AVX;
    Hsubp "hsubp#" [X_DEF, X_TIED, VECTOR] each([0, 0, 0xf20f7d, 0x660f7d]), NONE, SSE3 => AVX;
    Dpp "dpp#" [X_DEF, X_TIED, VECTOR, IMM8] lanes([0, 0, 0x3a40, 0x3a41]), NONE, SSE4_1 => AVX ONLY_128;
    /// `Dpp` on floats, which alone has 256 bits.
    Dpps "dpps" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a40), NONE, SSE4_1 => AVX;
    /// The low half, with the rest cleared.
    MovLow "movq" [X_DEF, SCALAR.size(8)]
        only(0xf30f7e).with(Scheme::Reversible(0x660fd6)), NONE => AVX F LOWEST UNMASKED W1;
    /// Takes a lane of the second source where the last operand says so, as do the next three.
    Blendp "blendp#" [X_DEF, X_TIED, VECTOR, IMM8] lanes([0, 0, 0x3a0c, 0x3a0d]), NONE, SSE4_1 => AVX;
    Pblendw "pblendw" [X_DEF, X_TIED, VECTOR, IMM8] only(0x660f3a0e), NONE, SSE4_1 => AVX2;
    Blendvp "blendvp#" [X_DEF, X_TIED, VECTOR, X_MASK]
        lanes([0, 0, 0x3814, 0x3815]).with(Scheme::VariableBlend), NONE, SSE4_1 => AVX;
    Pblendvb "pblendvb" [X_DEF, X_TIED, VECTOR, X_MASK]
        only(0x660f3810).with(Scheme::VariableBlend), NONE, SSE4_1 => AVX2;
    /// Its form with an address is left out, because that ignores part of the immediate.
    Insertps "insertps" [X_DEF, X_TIED, X_ONLY, IMM8] only(0x660f3a21), NONE, SSE4_1 => AVX F LOWEST UNMASKED;
    Extractps "extractps" [DEST.size(4), X_REG, IMM8] only(0x660f3a17), NONE, SSE4_1 => AVX F LOWEST UNMASKED;
}}}

pub(super) use floats_rows;
