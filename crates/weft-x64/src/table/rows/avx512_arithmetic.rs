//! The instructions that AVX-512 adds for computing.

macro_rules! avx512_arithmetic_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    /// Each bit of the result is the bit of the immediate that the three sources number, the first as 4.
    Vpternlog "vpternlog@" [X_DEF, X_OLD, X_VEX, VECTOR, IMM8] by_w(0x3a25), NONE => F BCST;
    /// `vpternlogd` on one register. The immediate is 255.
    ZmmOnes "vpternlogd" [X_DEF.at(Place::Both), IMM8] only(0x660f3a25), NONE => F UNMASKED;
    Vpminsq "vpminsq" [X_DEF, X_VEX, VECTOR] only(0x660f3839), NONE => F BCST W1;
    Vpminuq "vpminuq" [X_DEF, X_VEX, VECTOR] only(0x660f383b), NONE => F BCST W1;
    Vpmaxsq "vpmaxsq" [X_DEF, X_VEX, VECTOR] only(0x660f383d), NONE => F BCST W1;
    Vpmaxuq "vpmaxuq" [X_DEF, X_VEX, VECTOR] only(0x660f383f), NONE => F BCST W1;
    Vpmullq "vpmullq" [X_DEF, X_VEX, VECTOR] only(0x660f3840), NONE => DQ BCST W1;
    Vprolv "vprolv@" [X_DEF, X_VEX, VECTOR] by_w(0x3815), NONE => F BCST;
    Vprorv "vprorv@" [X_DEF, X_VEX, VECTOR] by_w(0x3814), NONE => F BCST;
    VprolImm "vprol@" [X_DEF.at(Place::Vex), VECTOR, IMM8] by_w(0x72).digit(1), NONE => F BCST;
    VprorImm "vpror@" [X_DEF.at(Place::Vex), VECTOR, IMM8] by_w(0x72).digit(0), NONE => F BCST;
    /// `Shld` and `Shrd` on each lane. The counts of the last two are their third source.
    Vpshld "vpshld@" [X_DEF, X_VEX, VECTOR, IMM8] paired([0, 0x3a70, 0x3a71, 0x3a71]), NONE => VBMI2 BCST;
    Vpshrd "vpshrd@" [X_DEF, X_VEX, VECTOR, IMM8] paired([0, 0x3a72, 0x3a73, 0x3a73]), NONE => VBMI2 BCST;
    Vpshldv "vpshldv@" [X_DEF, X_OLD, X_VEX, VECTOR] paired([0, 0x3870, 0x3871, 0x3871]), NONE => VBMI2 BCST;
    Vpshrdv "vpshrdv@" [X_DEF, X_OLD, X_VEX, VECTOR] paired([0, 0x3872, 0x3873, 0x3873]), NONE => VBMI2 BCST;
    Vpmultishiftqb "vpmultishiftqb" [X_DEF, X_VEX, VECTOR] only(0x660f3883), NONE => VBMI BCST W1;
    Vdbpsadbw "vdbpsadbw" [X_DEF, X_VEX, VECTOR, IMM8] only(0x660f3a42), NONE => BW;
    Vpconflict "vpconflict@" [X_DEF, VECTOR] by_w(0x38c4), NONE => CD BCST;
    Vplzcnt "vplzcnt@" [X_DEF, VECTOR] by_w(0x3844), NONE => CD BCST;
    Vpopcnt "vpopcnt@" [X_DEF, VECTOR] paired([0x3854, 0x3854, 0x3855, 0x3855]), NONE => BITALG_VPOPCNTDQ BCST;
    /// Adds products of the last two sources to the first, as do the next five.
    Vpmadd52luq "vpmadd52luq" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f38b4), NONE => IFMA BCST W1;
    Vpmadd52huq "vpmadd52huq" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f38b5), NONE => IFMA BCST W1;
    Vpdpbusd "vpdpbusd" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3850), NONE => VNNI BCST;
    Vpdpbusds "vpdpbusds" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3851), NONE => VNNI BCST;
    Vpdpwssd "vpdpwssd" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3852), NONE => VNNI BCST;
    Vpdpwssds "vpdpwssds" [X_DEF, X_OLD, X_VEX, VECTOR] only(0x660f3853), NONE => VNNI BCST;

    // A row on one lane takes the upper ones from the source in the prefix.
    Vrcp14p "vrcp14p#" [X_DEF, VECTOR] by_w(0x384c), NONE => F BCST;
    Vrcp14s "vrcp14s#" [X_DEF, X_VEX, SCALAR] by_w(0x384d), NONE => F LOWEST;
    Vrsqrt14p "vrsqrt14p#" [X_DEF, VECTOR] by_w(0x384e), NONE => F BCST;
    Vrsqrt14s "vrsqrt14s#" [X_DEF, X_VEX, SCALAR] by_w(0x384f), NONE => F LOWEST;
    Vgetexpp "vgetexpp#" [X_DEF, VECTOR] by_w(0x3842), NONE => F BCST SAE;
    Vgetexps "vgetexps#" [X_DEF, X_VEX, SCALAR] by_w(0x3843), NONE => F LOWEST SAE;
    Vgetmantp "vgetmantp#" [X_DEF, VECTOR, IMM8] by_w(0x3a26), NONE => F BCST SAE;
    Vgetmants "vgetmants#" [X_DEF, X_VEX, SCALAR, IMM8] by_w(0x3a27), NONE => F LOWEST SAE;
    Vreducep "vreducep#" [X_DEF, VECTOR, IMM8] by_w(0x3a56), NONE => DQ BCST SAE;
    Vreduces "vreduces#" [X_DEF, X_VEX, SCALAR, IMM8] by_w(0x3a57), NONE => DQ LOWEST SAE;
    Vscalefp "vscalefp#" [X_DEF, X_VEX, VECTOR] by_w(0x382c), NONE => F BCST ROUNDS;
    Vscalefs "vscalefs#" [X_DEF, X_VEX, SCALAR] by_w(0x382d), NONE => F LOWEST ROUNDS;
    Vrangep "vrangep#" [X_DEF, X_VEX, VECTOR, IMM8] by_w(0x3a50), NONE => DQ BCST SAE;
    Vranges "vranges#" [X_DEF, X_VEX, SCALAR, IMM8] by_w(0x3a51), NONE => DQ LOWEST SAE;
    Vfixupimmp "vfixupimmp#" [X_DEF, X_OLD, X_VEX, VECTOR, IMM8] by_w(0x3a54), NONE => F BCST SAE;
    Vfixupimms "vfixupimms#" [X_DEF, X_OLD, X_VEX, SCALAR, IMM8] by_w(0x3a55), NONE => F LOWEST SAE;
    /// `Roundp` and `FRound` whose immediate also says how many bits of the fraction to keep.
    Vrndscalep "vrndscalep#" [X_DEF, VECTOR, IMM8] lanes([0, 0, 0x3a08, 0x3a09]), NONE => F BCST SAE;
    Vrndscales "vrndscales#" [X_DEF, X_VEX, SCALAR, IMM8] lanes([0, 0, 0x3a0a, 0x3a0b]), NONE => F LOWEST SAE;

    Vcvtps2udq "vcvtps2udq" [X_DEF, VECTOR] only(0x0f79), NONE => F BCST ROUNDS;
    Vcvttps2udq "vcvttps2udq" [X_DEF, VECTOR] only(0x0f78), NONE => F BCST SAE;
    Vcvtpd2udq "vcvtpd2udq^" [X_DEF.part(2), VECTOR] only(0x0f79), NONE => F BCST ROUNDS W1;
    Vcvttpd2udq "vcvttpd2udq^" [X_DEF.part(2), VECTOR] only(0x0f78), NONE => F BCST SAE W1;
    Vcvtudq2ps "vcvtudq2ps" [X_DEF, VECTOR] only(0xf20f7a), NONE => F BCST ROUNDS;
    Vcvtudq2pd "vcvtudq2pd" [X_DEF, HALF] only(0xf30f7a), NONE => F BCST;
    Vcvtps2qq "vcvtps2qq" [X_DEF, HALF] only(0x660f7b), NONE => DQ BCST ROUNDS;
    Vcvttps2qq "vcvttps2qq" [X_DEF, HALF] only(0x660f7a), NONE => DQ BCST SAE;
    Vcvtps2uqq "vcvtps2uqq" [X_DEF, HALF] only(0x660f79), NONE => DQ BCST ROUNDS;
    Vcvttps2uqq "vcvttps2uqq" [X_DEF, HALF] only(0x660f78), NONE => DQ BCST SAE;
    Vcvtpd2qq "vcvtpd2qq" [X_DEF, VECTOR] only(0x660f7b), NONE => DQ BCST ROUNDS W1;
    Vcvttpd2qq "vcvttpd2qq" [X_DEF, VECTOR] only(0x660f7a), NONE => DQ BCST SAE W1;
    Vcvtpd2uqq "vcvtpd2uqq" [X_DEF, VECTOR] only(0x660f79), NONE => DQ BCST ROUNDS W1;
    Vcvttpd2uqq "vcvttpd2uqq" [X_DEF, VECTOR] only(0x660f78), NONE => DQ BCST SAE W1;
    Vcvtqq2ps "vcvtqq2ps^" [X_DEF.part(2), VECTOR] only(0x0f5b), NONE => DQ BCST ROUNDS W1;
    Vcvtuqq2ps "vcvtuqq2ps^" [X_DEF.part(2), VECTOR] only(0xf20f7a), NONE => DQ BCST ROUNDS W1;
    Vcvtqq2pd "vcvtqq2pd" [X_DEF, VECTOR] only(0xf30fe6), NONE => DQ BCST ROUNDS W1;
    Vcvtuqq2pd "vcvtuqq2pd" [X_DEF, VECTOR] only(0xf30f7a), NONE => DQ BCST ROUNDS W1;
    /// The width is the integer's, here and in the next five.
    Vcvtusi2ss "vcvtusi2ss*" [X_DEF, X_VEX, REG_MEM] longs(0xf30f7b), NONE => F LOWEST UNMASKED ROUNDS;
    Vcvtusi2sd "vcvtusi2sd*" [X_DEF, X_VEX, REG_MEM] longs(0xf20f7b), NONE => F LOWEST UNMASKED ROUNDS_64;
    Vcvtss2usi "vcvtss2usi" [DEF, SCALAR.size(4)] longs(0xf30f79), NONE => F LOWEST UNMASKED ROUNDS;
    Vcvtsd2usi "vcvtsd2usi" [DEF, SCALAR.size(8)] longs(0xf20f79), NONE => F LOWEST UNMASKED ROUNDS;
    Vcvttss2usi "vcvttss2usi" [DEF, SCALAR.size(4)] longs(0xf30f78), NONE => F LOWEST UNMASKED SAE;
    Vcvttsd2usi "vcvttsd2usi" [DEF, SCALAR.size(8)] longs(0xf20f78), NONE => F LOWEST UNMASKED SAE;
}}}

pub(super) use avx512_arithmetic_rows;
