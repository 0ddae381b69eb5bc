//! The instructions that AVX-512 adds for moving lanes.

macro_rules! avx512_moves_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    Vmovdqa "vmovdqa32|vmovdqa64" [X_DEF, ALIGNED] by_w(0x6f), NONE => F;
    VmovdqaStore "vmovdqa32|vmovdqa64" [X_MEM, X_REG] by_w(0x7f), NONE => F;
    Vmovdqu "vmovdqu8|vmovdqu16|vmovdqu32|vmovdqu64" [X_DEF, UNALIGNED]
        each([0xf20f6f, 0xf20f6f, 0xf30f6f, 0xf30f6f]).wide_at(Width::W16), NONE => F;
    VmovdquStore "vmovdqu8|vmovdqu16|vmovdqu32|vmovdqu64" [X_MEM, X_REG]
        each([0xf20f7f, 0xf20f7f, 0xf30f7f, 0xf30f7f]).wide_at(Width::W16), NONE => F;
    /// Packs the lanes that the mask selects into the lowest. An expansion does the reverse.
    Vpcompress "vpcompress@" [X_DEST, X_REG] paired([0x3863, 0x3863, 0x388b, 0x388b]), NONE => VBMI2_F BY_LANE;
    Vcompressp "vcompressp#" [X_DEST, X_REG] by_w(0x388a), NONE => F BY_LANE;
    Vpexpand "vpexpand@" [X_DEF, VECTOR] paired([0x3862, 0x3862, 0x3889, 0x3889]), NONE => VBMI2_F BY_LANE;
    Vexpandp "vexpandp#" [X_DEF, VECTOR] by_w(0x3888), NONE => F BY_LANE;

    VpbroadcastGeneral "vpbroadcast@" [X_DEF, REG.at(Place::Rm).sized(Size::Register)]
        lanes([0x387a, 0x387b, 0x387c, 0x387c]), NONE => F;
    Vbroadcastf32x2 "vbroadcastf32x2" [X_DEF, SCALAR.size(8)] only(0x660f3819), NONE => DQ FROM_256;
    Vbroadcasti32x2 "vbroadcasti32x2" [X_DEF, SCALAR.size(8)] only(0x660f3859), NONE => DQ;
    Vbroadcastf32x4 "vbroadcastf32x4" [X_DEF, MEM.size(16)] only(0x660f381a), NONE => F FROM_256;
    Vbroadcastf64x2 "vbroadcastf64x2" [X_DEF, MEM.size(16)] only(0x660f381a), NONE => DQ FROM_256 W1;
    Vbroadcastf32x8 "vbroadcastf32x8" [X_DEF, MEM.size(32)] only(0x660f381b), NONE => DQ ONLY_512;
    Vbroadcastf64x4 "vbroadcastf64x4" [X_DEF, MEM.size(32)] only(0x660f381b), NONE => F ONLY_512 W1;
    Vbroadcasti32x4 "vbroadcasti32x4" [X_DEF, MEM.size(16)] only(0x660f385a), NONE => F FROM_256;
    Vbroadcasti64x2 "vbroadcasti64x2" [X_DEF, MEM.size(16)] only(0x660f385a), NONE => DQ FROM_256 W1;
    Vbroadcasti32x8 "vbroadcasti32x8" [X_DEF, MEM.size(32)] only(0x660f385b), NONE => DQ ONLY_512;
    Vbroadcasti64x4 "vbroadcasti64x4" [X_DEF, MEM.size(32)] only(0x660f385b), NONE => F ONLY_512 W1;

    Vinsertf32x4 "vinsertf32x4" [X_DEF, X_VEX, VECTOR.size(16), IMM8] only(0x660f3a18), NONE => F FROM_256;
    Vinsertf64x2 "vinsertf64x2" [X_DEF, X_VEX, VECTOR.size(16), IMM8] only(0x660f3a18), NONE => DQ FROM_256 W1;
    Vinsertf32x8 "vinsertf32x8" [X_DEF, X_VEX, VECTOR.size(32), IMM8] only(0x660f3a1a), NONE => DQ ONLY_512;
    Vinsertf64x4 "vinsertf64x4" [X_DEF, X_VEX, VECTOR.size(32), IMM8] only(0x660f3a1a), NONE => F ONLY_512 W1;
    Vinserti32x4 "vinserti32x4" [X_DEF, X_VEX, VECTOR.size(16), IMM8] only(0x660f3a38), NONE => F FROM_256;
    Vinserti64x2 "vinserti64x2" [X_DEF, X_VEX, VECTOR.size(16), IMM8] only(0x660f3a38), NONE => DQ FROM_256 W1;
    Vinserti32x8 "vinserti32x8" [X_DEF, X_VEX, VECTOR.size(32), IMM8] only(0x660f3a3a), NONE => DQ ONLY_512;
    Vinserti64x4 "vinserti64x4" [X_DEF, X_VEX, VECTOR.size(32), IMM8] only(0x660f3a3a), NONE => F ONLY_512 W1;

    Vextractf32x4 "vextractf32x4" [X_DEST.size(16), X_REG, IMM8] only(0x660f3a19), NONE => F FROM_256;
    Vextractf64x2 "vextractf64x2" [X_DEST.size(16), X_REG, IMM8] only(0x660f3a19), NONE => DQ FROM_256 W1;
    Vextractf32x8 "vextractf32x8" [X_DEST.size(32), X_REG, IMM8] only(0x660f3a1b), NONE => DQ ONLY_512;
    Vextractf64x4 "vextractf64x4" [X_DEST.size(32), X_REG, IMM8] only(0x660f3a1b), NONE => F ONLY_512 W1;
    Vextracti32x4 "vextracti32x4" [X_DEST.size(16), X_REG, IMM8] only(0x660f3a39), NONE => F FROM_256;
    Vextracti64x2 "vextracti64x2" [X_DEST.size(16), X_REG, IMM8] only(0x660f3a39), NONE => DQ FROM_256 W1;
    Vextracti32x8 "vextracti32x8" [X_DEST.size(32), X_REG, IMM8] only(0x660f3a3b), NONE => DQ ONLY_512;
    Vextracti64x4 "vextracti64x4" [X_DEST.size(32), X_REG, IMM8] only(0x660f3a3b), NONE => F ONLY_512 W1;

    /// Pieces of 128 bits: the lower half from the first source, and the upper from the second. So do the next three.
    Vshuff32x4 "vshuff32x4" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a23), NONE => F BCST FROM_256;
    Vshuff64x2 "vshuff64x2" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a23), NONE => F BCST FROM_256 W1;
    Vshufi32x4 "vshufi32x4" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a43), NONE => F BCST FROM_256;
    Vshufi64x2 "vshufi64x2" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a43), NONE => F BCST FROM_256 W1;
    /// `Palignr` by lanes, across the whole vector.
    Valign "valign@" [X_DEF, X_VEX, VECTOR, IMM8] by_w(0x3a03), NONE => F BCST;
    /// The indices, the first table and the second.
    Vpermi2 "vpermi2@" [X_DEF, X_OLD, X_VEX, VECTOR] paired([0x3875, 0x3875, 0x3876, 0x3876]), NONE => VBMI_BW_F BCST;
    Vpermi2p "vpermi2p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x3877), NONE => F BCST;
    /// The first table, the indices and the second table.
    Vpermt2 "vpermt2@" [X_DEF, X_OLD, X_VEX, VECTOR] paired([0x387d, 0x387d, 0x387e, 0x387e]), NONE => VBMI_BW_F BCST;
    Vpermt2p "vpermt2p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x387f), NONE => F BCST;

    // Each narrows its lanes: by truncation, with signed saturation (`s`), or with unsigned saturation (`us`).
    Vpmovwb "vpmovwb" [X_DEST.part(2), X_REG] only(0xf30f3830), NONE => BW;
    Vpmovdb "vpmovdb" [X_DEST.part(4), X_REG] only(0xf30f3831), NONE => F;
    Vpmovqb "vpmovqb" [X_DEST.part(8), X_REG] only(0xf30f3832), NONE => F;
    Vpmovdw "vpmovdw" [X_DEST.part(2), X_REG] only(0xf30f3833), NONE => F;
    Vpmovqw "vpmovqw" [X_DEST.part(4), X_REG] only(0xf30f3834), NONE => F;
    Vpmovqd "vpmovqd" [X_DEST.part(2), X_REG] only(0xf30f3835), NONE => F;
    Vpmovswb "vpmovswb" [X_DEST.part(2), X_REG] only(0xf30f3820), NONE => BW;
    Vpmovsdb "vpmovsdb" [X_DEST.part(4), X_REG] only(0xf30f3821), NONE => F;
    Vpmovsqb "vpmovsqb" [X_DEST.part(8), X_REG] only(0xf30f3822), NONE => F;
    Vpmovsdw "vpmovsdw" [X_DEST.part(2), X_REG] only(0xf30f3823), NONE => F;
    Vpmovsqw "vpmovsqw" [X_DEST.part(4), X_REG] only(0xf30f3824), NONE => F;
    Vpmovsqd "vpmovsqd" [X_DEST.part(2), X_REG] only(0xf30f3825), NONE => F;
    Vpmovuswb "vpmovuswb" [X_DEST.part(2), X_REG] only(0xf30f3810), NONE => BW;
    Vpmovusdb "vpmovusdb" [X_DEST.part(4), X_REG] only(0xf30f3811), NONE => F;
    Vpmovusqb "vpmovusqb" [X_DEST.part(8), X_REG] only(0xf30f3812), NONE => F;
    Vpmovusdw "vpmovusdw" [X_DEST.part(2), X_REG] only(0xf30f3813), NONE => F;
    Vpmovusqw "vpmovusqw" [X_DEST.part(4), X_REG] only(0xf30f3814), NONE => F;
    Vpmovusqd "vpmovusqd" [X_DEST.part(2), X_REG] only(0xf30f3815), NONE => F;
}}}

pub(super) use avx512_moves_rows;
