//! The contents of a vector, lane by lane.

use smallvec::SmallVec;
use weft_ops::Type;

/// A type and what each of its lanes holds: a bit pattern, unless `L` says otherwise. A scalar is one lane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lanes<L = u128> {
    ty: Type,
    lanes: SmallVec<[L; 4]>,
}

impl<L: Copy> Lanes<L> {
    /// The lanes must have no bits beyond their type's.
    pub fn new(ty: Type, lanes: impl IntoIterator<Item = L>) -> Lanes<L> {
        let lanes: SmallVec<[L; 4]> = lanes.into_iter().collect();
        assert_eq!(lanes.len(), ty.lane_count() as usize, "the wrong number of lanes for {ty}");
        Lanes { ty, lanes }
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    /// In the order of their addresses.
    pub fn all(&self) -> &[L] {
        &self.lanes
    }

    pub fn lane(&self, index: u32) -> L {
        self.lanes[index as usize]
    }
}

impl Lanes {
    /// Each lane has the low bits of what `lane` gives for its number.
    pub fn from_fn(ty: Type, mut lane: impl FnMut(u32) -> u128) -> Lanes {
        let mask = ty.lane().mask();
        Lanes::new(ty, (0..ty.lane_count()).map(|index| lane(index) & mask))
    }

    /// What a load of `ty` reads from the first of these bytes.
    pub fn from_bytes(ty: Type, bytes: &[u8]) -> Lanes {
        let size = ty.lane().bytes() as usize;
        Lanes::from_fn(ty, |index| number_of(&bytes[index as usize * size..][..size]))
    }

    /// What a store writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let size = self.ty.lane().bytes() as usize;
        self.lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(size)).collect()
    }
}

/// The number that has up to 16 bytes, the least significant first.
pub(crate) fn number_of(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte))
}
