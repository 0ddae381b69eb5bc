//! The exact values of integer constants, however wide their type.
//!
//! The tree holds every constant in 128 bits. For a wide `_BitInt`, those bits are the value itself if it lies from
//! -2^126 up to 2^126. Any other value is kept in a table, and the bits are its index under a tag:
//!
//! | Top two bits | The rest |
//! |---|---|
//! | `00`, `11` | The value, with its sign |
//! | `01` | The index of a positive value |
//! | `10` | The index of a negative value |
//!
//! Read as an `i128`, such an index is a huge number of the right sign, and equal values have equal bits. So code that
//! only asks whether a constant is zero, negative or too large for some purpose need not know of the table.

use std::cell::RefCell;

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use rustc_hash::FxHashMap;

use super::kind::Integer;

const TAG_SHIFT: u32 = 126;
const POSITIVE_TAG: u128 = 0b01;
const NEGATIVE_TAG: u128 = 0b10;

#[derive(Default)]
pub struct Numbers {
    values: RefCell<Vec<IBig>>,
    indices: RefCell<FxHashMap<IBig, usize>>,
}

impl Numbers {
    /// The value that the bits of a constant stand for.
    pub fn exact(&self, bits: u128, ty: Integer) -> IBig {
        if ty.is_wide() && matches!(bits >> TAG_SHIFT, POSITIVE_TAG | NEGATIVE_TAG) {
            self.values.borrow()[bits as usize].clone()
        } else if ty.signed {
            IBig::from(bits as i128)
        } else {
            IBig::from(bits)
        }
    }

    /// The bits of the constant that `value` comes to when it is reduced to the type.
    pub fn bits(&self, value: &IBig, ty: Integer) -> u128 {
        let value = wrapped(value, ty);
        if !ty.is_wide() || bit_length(&value) <= TAG_SHIFT as usize {
            return u128::try_from(low_bits(&value, 128)).expect("128 bits fit");
        }

        let tag = if value < IBig::ZERO { NEGATIVE_TAG } else { POSITIVE_TAG };
        let mut values = self.values.borrow_mut();
        let index = *self.indices.borrow_mut().entry(value).or_insert_with_key(|value| {
            values.push(value.clone());
            values.len() - 1
        });
        tag << TAG_SHIFT | index as u128
    }
}

/// The value of the type that has the same low bits.
pub fn wrapped(value: &IBig, ty: Integer) -> IBig {
    let width = usize::from(ty.bits);
    let low = low_bits(value, width);
    if ty.signed && low.bit(width - 1) { IBig::from(low) - (IBig::ONE << width) } else { IBig::from(low) }
}

/// In two's complement.
pub fn low_bits(value: &IBig, count: usize) -> UBig {
    UBig::try_from(value & IBig::from(UBig::ones(count))).expect("the mask is not negative")
}

/// How many bits the value needs in two's complement, without its sign.
pub fn bit_length(value: &IBig) -> usize {
    if *value < IBig::ZERO { (!value).bit_len() } else { value.bit_len() }
}

/// The value in two's complement, with the lowest byte first.
pub fn low_bytes(value: &IBig, count: usize) -> Vec<u8> {
    let mut bytes = low_bits(value, count * 8).to_le_bytes().into_vec();
    bytes.resize(count, 0);
    bytes
}
