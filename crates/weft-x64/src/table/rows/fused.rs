//! Fused multiply-add: a product and a sum with one rounding.

macro_rules! fused_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    // The digits say which sources are the two factors and the addend: `213` computes `second * first + third`.
    Vfmadd132p "vfmadd132p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x3898), NONE => FMA F BCST ROUNDS;
    Vfmadd213p "vfmadd213p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38a8), NONE => FMA F BCST ROUNDS;
    Vfmadd231p "vfmadd231p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38b8), NONE => FMA F BCST ROUNDS;
    Vfmsub132p "vfmsub132p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x389a), NONE => FMA F BCST ROUNDS;
    Vfmsub213p "vfmsub213p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38aa), NONE => FMA F BCST ROUNDS;
    Vfmsub231p "vfmsub231p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38ba), NONE => FMA F BCST ROUNDS;
    Vfnmadd132p "vfnmadd132p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x389c), NONE => FMA F BCST ROUNDS;
    Vfnmadd213p "vfnmadd213p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38ac), NONE => FMA F BCST ROUNDS;
    Vfnmadd231p "vfnmadd231p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38bc), NONE => FMA F BCST ROUNDS;
    Vfnmsub132p "vfnmsub132p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x389e), NONE => FMA F BCST ROUNDS;
    Vfnmsub213p "vfnmsub213p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38ae), NONE => FMA F BCST ROUNDS;
    Vfnmsub231p "vfnmsub231p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38be), NONE => FMA F BCST ROUNDS;
    Vfmaddsub132p "vfmaddsub132p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x3896), NONE => FMA F BCST ROUNDS;
    Vfmaddsub213p "vfmaddsub213p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38a6), NONE => FMA F BCST ROUNDS;
    Vfmaddsub231p "vfmaddsub231p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38b6), NONE => FMA F BCST ROUNDS;
    Vfmsubadd132p "vfmsubadd132p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x3897), NONE => FMA F BCST ROUNDS;
    Vfmsubadd213p "vfmsubadd213p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38a7), NONE => FMA F BCST ROUNDS;
    Vfmsubadd231p "vfmsubadd231p#" [X_DEF, X_OLD, X_VEX, VECTOR] by_w(0x38b7), NONE => FMA F BCST ROUNDS;

    // The upper lanes are those of the first source.
    Vfmadd132s "vfmadd132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x3899), NONE => FMA F LOWEST ROUNDS;
    Vfmadd213s "vfmadd213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38a9), NONE => FMA F LOWEST ROUNDS;
    Vfmadd231s "vfmadd231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38b9), NONE => FMA F LOWEST ROUNDS;
    Vfmsub132s "vfmsub132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x389b), NONE => FMA F LOWEST ROUNDS;
    Vfmsub213s "vfmsub213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38ab), NONE => FMA F LOWEST ROUNDS;
    Vfmsub231s "vfmsub231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38bb), NONE => FMA F LOWEST ROUNDS;
    Vfnmadd132s "vfnmadd132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x389d), NONE => FMA F LOWEST ROUNDS;
    Vfnmadd213s "vfnmadd213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38ad), NONE => FMA F LOWEST ROUNDS;
    Vfnmadd231s "vfnmadd231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38bd), NONE => FMA F LOWEST ROUNDS;
    Vfnmsub132s "vfnmsub132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x389f), NONE => FMA F LOWEST ROUNDS;
    Vfnmsub213s "vfnmsub213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38af), NONE => FMA F LOWEST ROUNDS;
    Vfnmsub231s "vfnmsub231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38bf), NONE => FMA F LOWEST ROUNDS;

    // The same where the upper lanes do not matter, so that the sources may change places.
    FMadd132 "vfmadd132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x3899), NONE => FMA F LOWEST UNMASKED;
    FMadd213 "vfmadd213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38a9), NONE => FMA F LOWEST UNMASKED;
    FMadd231 "vfmadd231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38b9), NONE => FMA F LOWEST UNMASKED;
    FMsub132 "vfmsub132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x389b), NONE => FMA F LOWEST UNMASKED;
    FMsub213 "vfmsub213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38ab), NONE => FMA F LOWEST UNMASKED;
    FMsub231 "vfmsub231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38bb), NONE => FMA F LOWEST UNMASKED;
    FNmadd132 "vfnmadd132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x389d), NONE => FMA F LOWEST UNMASKED;
    FNmadd213 "vfnmadd213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38ad), NONE => FMA F LOWEST UNMASKED;
    FNmadd231 "vfnmadd231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38bd), NONE => FMA F LOWEST UNMASKED;
    FNmsub132 "vfnmsub132s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x389f), NONE => FMA F LOWEST UNMASKED;
    FNmsub213 "vfnmsub213s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38af), NONE => FMA F LOWEST UNMASKED;
    FNmsub231 "vfnmsub231s#" [X_DEF, X_OLD, X_VEX, SCALAR] by_w(0x38bf), NONE => FMA F LOWEST UNMASKED;

    // FMA4 overwrites no source: these compute `first * second + third`. The W bit lets the third be an address.
    Vfmaddp "vfmaddp#" [X_DEF, X_VEX, X_LAST, VECTOR] lanes([0, 0, 0x3a68, 0x3a69]), NONE => FMA4 VEX_W1;
    Vfmsubp "vfmsubp#" [X_DEF, X_VEX, X_LAST, VECTOR] lanes([0, 0, 0x3a6c, 0x3a6d]), NONE => FMA4 VEX_W1;
    Vfnmaddp "vfnmaddp#" [X_DEF, X_VEX, X_LAST, VECTOR] lanes([0, 0, 0x3a78, 0x3a79]), NONE => FMA4 VEX_W1;
    Vfnmsubp "vfnmsubp#" [X_DEF, X_VEX, X_LAST, VECTOR] lanes([0, 0, 0x3a7c, 0x3a7d]), NONE => FMA4 VEX_W1;
    Vfmaddsubp "vfmaddsubp#" [X_DEF, X_VEX, X_LAST, VECTOR] lanes([0, 0, 0x3a5c, 0x3a5d]), NONE => FMA4 VEX_W1;
    Vfmsubaddp "vfmsubaddp#" [X_DEF, X_VEX, X_LAST, VECTOR] lanes([0, 0, 0x3a5e, 0x3a5f]), NONE => FMA4 VEX_W1;

    // These clear the upper lanes.
    Vfmadds "vfmadds#" [X_DEF, X_VEX, X_LAST, SCALAR] lanes([0, 0, 0x3a6a, 0x3a6b]), NONE => FMA4 VEX_W1 LOWEST;
    Vfmsubs "vfmsubs#" [X_DEF, X_VEX, X_LAST, SCALAR] lanes([0, 0, 0x3a6e, 0x3a6f]), NONE => FMA4 VEX_W1 LOWEST;
    Vfnmadds "vfnmadds#" [X_DEF, X_VEX, X_LAST, SCALAR] lanes([0, 0, 0x3a7a, 0x3a7b]), NONE => FMA4 VEX_W1 LOWEST;
    Vfnmsubs "vfnmsubs#" [X_DEF, X_VEX, X_LAST, SCALAR] lanes([0, 0, 0x3a7e, 0x3a7f]), NONE => FMA4 VEX_W1 LOWEST;
}}}

pub(super) use fused_rows;
