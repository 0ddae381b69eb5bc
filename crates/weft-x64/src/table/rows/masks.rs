//! Instructions on mask registers, and those that make or read a mask.

macro_rules! masks_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    /// From a mask register or from memory. Like every row here, it clears the bits beyond its width.
    Kmov "kmov@" [K_DEF, K_ONLY.or(Accepts::MEM)] masks(0x90, Scheme::Vex), LOADS => ON_MASKS DQ_F_BW;
    KmovStore "kmov@" [MEM, K_REG] masks(0x91, Scheme::Vex), NONE => ON_MASKS DQ_F_BW;
    KmovToMask "kmov@" [K_DEF, REG.at(Place::Rm).sized(Size::Register)] mask_transfer(0x92), NONE => ON_MASKS DQ_F_BW;
    KmovFromMask "kmov@" [DEF.sized(Size::Register), K_ONLY] mask_transfer(0x93), NONE => ON_MASKS DQ_F_BW;
    /// `kxor k, k, k`.
    KZero "kxor@" [K_DEF.at(Place::Both)] masks(0x47, Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    /// `kxnor k, k, k`.
    KOnes "kxnor@" [K_DEF.at(Place::Both)] masks(0x46, Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    Knot "knot@" [K_DEF, K_ONLY] masks(0x44, Scheme::Vex), NONE => ON_MASKS DQ_F_BW;
    Kand "kand@" [K_DEF, K_VEX, K_ONLY] masks(0x41, Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    Kandn "kandn@" [K_DEF, K_VEX, K_ONLY] masks(0x42, Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    Kor "kor@" [K_DEF, K_VEX, K_ONLY] masks(0x45, Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    Kxnor "kxnor@" [K_DEF, K_VEX, K_ONLY] masks(0x46, Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    Kxor "kxor@" [K_DEF, K_VEX, K_ONLY] masks(0x47, Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    Kadd "kadd@" [K_DEF, K_VEX, K_ONLY] masks(0x4a, Scheme::VexLong), NONE => ON_MASKS DQ_BW;
    /// The width is the result's, and the first source is its upper half.
    Kunpck "kunpckbw|kunpckwd|kunpckdq" [K_DEF, K_VEX, K_ONLY]
        each([0, 0x660f4b, 0x0f4b, 0x0f4b]).wide_at(Width::W64).with(Scheme::VexLong), NONE => ON_MASKS DQ_F_BW;
    Kshiftl "kshiftl@" [K_DEF, K_ONLY, IMM8]
        paired([0x3a32, 0x3a32, 0x3a33, 0x3a33]).with(Scheme::Vex), NONE => ON_MASKS DQ_F_BW;
    Kshiftr "kshiftr@" [K_DEF, K_ONLY, IMM8]
        paired([0x3a30, 0x3a30, 0x3a31, 0x3a31]).with(Scheme::Vex), NONE => ON_MASKS DQ_F_BW;
    /// Sets zero if neither has a bit, and carry if between them they have all.
    Kortest "kortest@" [K_REG, K_ONLY] masks(0x98, Scheme::Vex), SETS => ON_MASKS DQ_F_BW;
    /// As `Ptest`.
    Ktest "ktest@" [K_REG, K_ONLY] masks(0x99, Scheme::Vex), SETS => ON_MASKS DQ_BW;

    Vpcmpeq "vpcmpeq@" [K_DEF, X_VEX, VECTOR] lanes([0x74, 0x75, 0x76, 0x3829]), NONE => F BCST;
    Vpcmpgt "vpcmpgt@" [K_DEF, X_VEX, VECTOR] lanes([0x64, 0x65, 0x66, 0x3837]), NONE => F BCST;
    /// By predicate: 0 equal, 1 less, 2 less or equal, 3 never; plus 4 negates. The next is unsigned.
    Vpcmp "vpcmp@" [K_DEF, X_VEX, VECTOR, IMM8] paired([0x3a3f, 0x3a3f, 0x3a1f, 0x3a1f]), NONE => F BCST;
    Vpcmpu "vpcmpu@" [K_DEF, X_VEX, VECTOR, IMM8] paired([0x3a3e, 0x3a3e, 0x3a1e, 0x3a1e]), NONE => F BCST;
    Vcmpp "vcmpp#" [K_DEF, X_VEX, VECTOR, IMM8] packed(0xc2), NONE => F BCST SAE;
    Vcmps "vcmps#" [K_DEF, X_VEX, SCALAR, IMM8] scalar(0xc2), NONE => F LOWEST SAE;
    /// The lanes that have a bit in common; the next gives the others.
    Vptestm "vptestm@" [K_DEF, X_VEX, VECTOR] paired([0x3826, 0x3826, 0x3827, 0x3827]), NONE => F BCST;
    Vptestnm "vptestnm@" [K_DEF, X_VEX, VECTOR]
        each([0xf30f3826, 0xf30f3826, 0xf30f3827, 0xf30f3827]).wide_at(Width::W16), NONE => F BCST;
    Vfpclassp "vfpclassp#^" [K_DEF, VECTOR, IMM8] by_w(0x3a66), NONE => DQ BCST;
    Vfpclasss "vfpclasss#" [K_DEF, SCALAR, IMM8] by_w(0x3a67), NONE => DQ LOWEST;
    Vpshufbitqmb "vpshufbitqmb" [K_DEF, X_VEX, VECTOR] only(0x660f388f), NONE => BITALG;
    /// The sign bits of the lanes, as `vpmovb2m` and its like.
    Vpmov2m "vpmov@2m" [K_DEF, X_ONLY]
        each([0xf30f3829, 0xf30f3829, 0xf30f3839, 0xf30f3839]).wide_at(Width::W16), NONE => BW_DQ UNMASKED;
    /// All ones in each lane whose bit is set.
    Vpmovm2 "vpmovm2@" [X_DEF, K_ONLY]
        each([0xf30f3828, 0xf30f3828, 0xf30f3838, 0xf30f3838]).wide_at(Width::W16), NONE => BW_DQ UNMASKED;
    Vpbroadcastmb2q "vpbroadcastmb2q" [X_DEF, K_ONLY] only(0xf30f382a), NONE => CD UNMASKED W1;
    Vpbroadcastmw2d "vpbroadcastmw2d" [X_DEF, K_ONLY] only(0xf30f383a), NONE => CD UNMASKED;
    /// Takes a lane of the second source where the mask has a bit, as does the next.
    Vpblendm "vpblendm@" [X_DEF, X_VEX, VECTOR, K_MASK]
        paired([0x3866, 0x3866, 0x3864, 0x3864]), NONE => F BCST UNMASKED;
    Vblendmp "vblendmp#" [X_DEF, X_VEX, VECTOR, K_MASK] by_w(0x3865), NONE => F BCST UNMASKED;
}}}

pub(super) use masks_rows;
