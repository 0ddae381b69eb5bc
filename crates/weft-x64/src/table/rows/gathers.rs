//! Loads and stores with an address for each lane. They clear their mask as they go.

macro_rules! gathers_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    // The result, its old value, the addresses, what is left of the mask, and the mask. `d` and `q` are the indices.
    Vpgatherd "vpgatherd@" [GATHERED, X_OLD, BY_DWORDS, X_SPENT, old(X_SPENT, 3)] by_w(0x3890), NONE => NEW_IN_AVX2;
    Vpgatherq "vpgatherq@" [GATHERED.sized(Size::HalfAt(Width::W32)), X_OLD, BY_QWORDS, X_SPENT.sized(Size::HalfAt(Width::W32)), old(X_SPENT, 3)]
        by_w(0x3891), NONE => NEW_IN_AVX2;
    Vgatherdp "vgatherdp#" [GATHERED, X_OLD, BY_DWORDS, X_SPENT, old(X_SPENT, 3)] by_w(0x3892), NONE => NEW_IN_AVX2;
    Vgatherqp "vgatherqp#" [GATHERED.sized(Size::HalfAt(Width::W32)), X_OLD, BY_QWORDS, X_SPENT.sized(Size::HalfAt(Width::W32)), old(X_SPENT, 3)]
        by_w(0x3893), NONE => NEW_IN_AVX2;

    // The same with a mask register.
    VpgatherdMask "vpgatherd@" [GATHERED, X_OLD, BY_DWORDS, K_SPENT, old(K_SPENT, 3)] by_w(0x3890), NONE => F UNMASKED;
    VpgatherqMask "vpgatherq@" [GATHERED.sized(Size::HalfAt(Width::W32)), X_OLD, BY_QWORDS, K_SPENT, old(K_SPENT, 3)]
        by_w(0x3891), NONE => F UNMASKED;
    VgatherdpMask "vgatherdp#" [GATHERED, X_OLD, BY_DWORDS, K_SPENT, old(K_SPENT, 3)] by_w(0x3892), NONE => F UNMASKED;
    VgatherqpMask "vgatherqp#" [GATHERED.sized(Size::HalfAt(Width::W32)), X_OLD, BY_QWORDS, K_SPENT, old(K_SPENT, 3)]
        by_w(0x3893), NONE => F UNMASKED;

    // The addresses, the data, what is left of the mask, and the mask.
    Vpscatterd "vpscatterd@" [BY_DWORDS, X_REG, K_SPENT, old(K_SPENT, 2)] by_w(0x38a0), NONE => F UNMASKED;
    Vpscatterq "vpscatterq@" [BY_QWORDS, X_REG.sized(Size::HalfAt(Width::W32)), K_SPENT, old(K_SPENT, 2)]
        by_w(0x38a1), NONE => F UNMASKED;
    Vscatterdp "vscatterdp#" [BY_DWORDS, X_REG, K_SPENT, old(K_SPENT, 2)] by_w(0x38a2), NONE => F UNMASKED;
    Vscatterqp "vscatterqp#" [BY_QWORDS, X_REG.sized(Size::HalfAt(Width::W32)), K_SPENT, old(K_SPENT, 2)]
        by_w(0x38a3), NONE => F UNMASKED;
}}}

pub(super) use gathers_rows;
