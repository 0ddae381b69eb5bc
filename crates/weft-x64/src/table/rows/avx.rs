//! What AVX, AVX2 and F16C add to SSE.

macro_rules! avx_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    /// `Clobbers` may follow. It keeps the low 128 bits of each register.
    Vzeroupper "vzeroupper" [] bytes(&[0xc5, 0xf8, 0x77]), NARROWS, AVX;
    Vzeroall "vzeroall" [] bytes(&[0xc5, 0xfc, 0x77]), CLEARS_VECTORS, AVX;

    /// Moves with lanes to choose, which matters to a mask. Lanes that are masked off cannot fault.
    Vmovap "vmovap#" [X_DEF, ALIGNED] packed(0x28).with(Scheme::Reversible(0x0f29)), NONE => AVX F;
    Vmovup "vmovup#" [X_DEF, UNALIGNED] packed(0x10).with(Scheme::Reversible(0x0f11)), NONE => AVX F;
    VmovapStore "vmovap#" [X_MEM, X_REG] packed(0x29), NONE => AVX F;
    VmovupStore "vmovup#" [X_MEM, X_REG] packed(0x11), NONE => AVX F;
    /// The mask is the sign bit of each lane of a vector, as in the next three.
    Vmaskmovp "vmaskmovp#" [X_DEF, X_VEX, X_MEM] lanes([0, 0, 0x382c, 0x382d]), NONE => AVX;
    VmaskmovpStore "vmaskmovp#" [X_MEM, X_VEX, X_REG] lanes([0, 0, 0x382e, 0x382f]), NONE => AVX;
    Vpmaskmov "vpmaskmov@" [X_DEF, X_VEX, X_MEM] by_w(0x388c), NONE => NEW_IN_AVX2;
    VpmaskmovStore "vpmaskmov@" [X_MEM, X_VEX, X_REG] by_w(0x388e), NONE => NEW_IN_AVX2;

    /// AVX itself broadcasts only from memory.
    VbroadcastssLoad "vbroadcastss" [X_DEF, MEM.size(4)] only(0x660f3818), NONE => AVX F;
    VbroadcastsdLoad "vbroadcastsd" [X_DEF, MEM.size(8)] only(0x660f3819), NONE => AVX F FROM_256 W1;
    Vbroadcastss "vbroadcastss" [X_DEF, SCALAR.size(4)] only(0x660f3818), NONE => NEW_IN_AVX2 F;
    Vbroadcastsd "vbroadcastsd" [X_DEF, SCALAR.size(8)] only(0x660f3819), NONE => NEW_IN_AVX2 F FROM_256 W1;
    Vpbroadcast "vpbroadcast@" [X_DEF, SCALAR] lanes([0x3878, 0x3879, 0x3858, 0x3859]), NONE => NEW_IN_AVX2 F;
    Vbroadcastf128 "vbroadcastf128/vbroadcastf32x4" [X_DEF, MEM.size(16)] only(0x660f381a), NONE => AVX F FROM_256;
    Vbroadcasti128 "vbroadcasti128/vbroadcasti32x4" [X_DEF, MEM.size(16)] only(0x660f385a), NONE => AVX2 F FROM_256;
    Vinsertf128 "vinsertf128/vinsertf32x4" [X_DEF, X_VEX, VECTOR.size(16), IMM8]
        only(0x660f3a18), NONE => AVX F FROM_256;
    Vinserti128 "vinserti128/vinserti32x4" [X_DEF, X_VEX, VECTOR.size(16), IMM8]
        only(0x660f3a38), NONE => AVX2 F FROM_256;
    Vextractf128 "vextractf128/vextractf32x4" [X_DEST.size(16), X_REG, IMM8] only(0x660f3a19), NONE => AVX F FROM_256;
    Vextracti128 "vextracti128/vextracti32x4" [X_DEST.size(16), X_REG, IMM8] only(0x660f3a39), NONE => AVX2 F FROM_256;

    Vperm2f128 "vperm2f128" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a06), NONE => AVX FROM_256;
    Vperm2i128 "vperm2i128" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a46), NONE => AVX2 FROM_256;
    /// Within each 128 bits. The data come before the indices.
    Vpermilp "vpermilp#" [X_DEF, X_VEX, VECTOR] lanes([0, 0, 0x380c, 0x380d]), NONE => AVX F BCST;
    VpermilpImm "vpermilp#" [X_DEF, VECTOR, IMM8] lanes([0, 0, 0x3a04, 0x3a05]), NONE => AVX F BCST;
    /// Across the whole vector. The indices come before the data, as in the next three.
    Vperm "vperm@" [X_DEF, X_VEX, VECTOR] by_w(0x3836), NONE => AVX2 F BCST FROM_256 EVEX_64;
    Vpermp "vpermp#" [X_DEF, X_VEX, VECTOR] by_w(0x3816), NONE => AVX2 F BCST FROM_256 EVEX_64;
    Vpermb "vpermb" [X_DEF, X_VEX, VECTOR] only(0x660f388d), NONE => VBMI;
    Vpermw "vpermw" [X_DEF, X_VEX, VECTOR] only(0x660f388d), NONE => BW W1;
    /// Within each 256 bits.
    VpermqImm "vpermq" [X_DEF, VECTOR, IMM8] only(0x660f3a00), NONE => AVX2 F BCST FROM_256 VEX_W1;
    VpermpdImm "vpermpd" [X_DEF, VECTOR, IMM8] only(0x660f3a01), NONE => AVX2 F BCST FROM_256 VEX_W1;
    Vpblendd "vpblendd" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a02), NONE => NEW_IN_AVX2;

    /// Each lane by a count of its own, as in the next two.
    Vpsllv "vpsllv@" [X_DEF, X_VEX, VECTOR] paired([0, 0x3812, 0x3847, 0x3847]), NONE => NEW_IN_AVX2 F BCST EVEX_16;
    Vpsrlv "vpsrlv@" [X_DEF, X_VEX, VECTOR] paired([0, 0x3810, 0x3845, 0x3845]), NONE => NEW_IN_AVX2 F BCST EVEX_16;
    Vpsrav "vpsrav@" [X_DEF, X_VEX, VECTOR]
        paired([0, 0x3811, 0x3846, 0x3846]), NONE => NEW_IN_AVX2 F BCST EVEX_16 EVEX_64;
    /// `Ptest` on the sign bits.
    Vtestp "vtestp#" [X_REG, VECTOR] lanes([0, 0, 0x380e, 0x380f]), SETS => AVX;
    Vcvtph2ps "vcvtph2ps" [X_DEF, HALF] only(0x660f3813), NONE => F16C F SAE;
    Vcvtps2ph "vcvtps2ph" [X_DEST.part(2), X_REG, IMM8] only(0x660f3a1d), NONE => F16C F SAE;

    /// Rows of their own, since no one feature brings both these and their EVEX forms.
    VpdpbusdVex "{vex} vpdpbusd" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3850), NONE => AVX_VNNI;
    VpdpbusdsVex "{vex} vpdpbusds" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3851), NONE => AVX_VNNI;
    VpdpwssdVex "{vex} vpdpwssd" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3852), NONE => AVX_VNNI;
    VpdpwssdsVex "{vex} vpdpwssds" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3853), NONE => AVX_VNNI;
}}}

pub(super) use avx_rows;
