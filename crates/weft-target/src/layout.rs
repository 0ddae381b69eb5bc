//! How a target lays out C's types. Every target is little-endian, and a scalar is aligned to its size.

use weft_ops::Type;

#[derive(Debug)]
pub struct Layout {
    pub int_bits: u8,
    pub long_bits: u8,
    pub pointer_bytes: u8,
    /// Without `-fsigned-char` or `-funsigned-char`.
    pub char_is_signed: bool,
    /// Whether `wchar_t` is `int`, and not `unsigned`.
    pub wchar_is_signed: bool,
    /// The format of `long double` and `_Float64x`.
    pub long_double: Type,
    /// The alignment that suits any scalar: that of `alloca`, and of `aligned` without an argument.
    pub biggest_alignment: u32,
    /// Of a `_BitInt` of more than 64 bits.
    pub wide_bit_int_alignment: u32,
}
