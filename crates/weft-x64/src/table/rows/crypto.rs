//! Ciphers, hashes and arithmetic in finite fields.

macro_rules! crypto_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    Aesenc "aesenc" [X_DEF, X_TIED, VECTOR] only(0x660f38dc), NONE, AES => AVX_AES VAES UNMASKED;
    Aesenclast "aesenclast" [X_DEF, X_TIED, VECTOR] only(0x660f38dd), NONE, AES => AVX_AES VAES UNMASKED;
    Aesdec "aesdec" [X_DEF, X_TIED, VECTOR] only(0x660f38de), NONE, AES => AVX_AES VAES UNMASKED;
    Aesdeclast "aesdeclast" [X_DEF, X_TIED, VECTOR] only(0x660f38df), NONE, AES => AVX_AES VAES UNMASKED;
    Aesimc "aesimc" [X_DEF, VECTOR] only(0x660f38db), NONE, AES => AVX_AES ONLY_128;
    Aeskeygenassist "aeskeygenassist" [X_DEF, VECTOR, IMM8] only(0x660f3adf), NONE, AES => AVX_AES ONLY_128;
    Pclmulqdq "pclmulqdq" [X_DEF, X_TIED, VECTOR, IMM8]
        only(0x660f3a44), NONE, PCLMUL => AVX_PCLMUL VPCLMULQDQ UNMASKED;

    Sha1rnds4 "sha1rnds4" [X_DEF, X_OLD, VECTOR, IMM8] only(0x0f3acc), NONE, SHA;
    Sha1nexte "sha1nexte" [X_DEF, X_OLD, VECTOR] only(0x0f38c8), NONE, SHA;
    Sha1msg1 "sha1msg1" [X_DEF, X_OLD, VECTOR] only(0x0f38c9), NONE, SHA;
    Sha1msg2 "sha1msg2" [X_DEF, X_OLD, VECTOR] only(0x0f38ca), NONE, SHA;
    Sha256rnds2 "sha256rnds2" [X_DEF, X_OLD, VECTOR, reads(xmm(0)).xmm()] only(0x0f38cb), NONE, SHA;
    Sha256msg1 "sha256msg1" [X_DEF, X_OLD, VECTOR] only(0x0f38cc), NONE, SHA;
    Sha256msg2 "sha256msg2" [X_DEF, X_OLD, VECTOR] only(0x0f38cd), NONE, SHA;

    Gf2p8mulb "gf2p8mulb" [X_DEF, X_TIED, VECTOR] only(0x660f38cf), NONE, GFNI => AVX_GFNI GFNI;
    Gf2p8affineqb "gf2p8affineqb" [X_DEF, X_TIED, VECTOR, IMM8]
        only(0x660f3ace), NONE, GFNI => AVX_GFNI GFNI BCST VEX_W1;
    Gf2p8affineinvqb "gf2p8affineinvqb" [X_DEF, X_TIED, VECTOR, IMM8]
        only(0x660f3acf), NONE, GFNI => AVX_GFNI GFNI BCST VEX_W1;
}}}

pub(super) use crypto_rows;
