//! An address, and what it was derived from.

/// Objects are numbered from 1 in the order of their making, and no number is used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) u32);

/// Stands for one `restrict` parameter in one call. Numbered like objects; 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RestrictId(pub(super) u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    pub(super) object: ObjectId,
    /// The latest `restrict` parameter that the pointer is based on.
    pub(super) based_on: RestrictId,
}

impl Provenance {
    /// That of a pointer made from a number: it reaches whichever exposed object is at the address.
    pub const EXPOSED: Provenance = Provenance { object: ObjectId(0), based_on: RestrictId(0) };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    pub address: u64,
    pub provenance: Provenance,
}

impl Pointer {
    pub const NULL: Pointer = Pointer { address: 0, provenance: Provenance::EXPOSED };

    pub(super) fn to(object: ObjectId, address: u64) -> Pointer {
        Pointer { address, provenance: Provenance { object, based_on: RestrictId(0) } }
    }

    pub fn plus(self, bytes: u64) -> Pointer {
        Pointer { address: self.address.wrapping_add(bytes), ..self }
    }

    pub fn is_null(self) -> bool {
        self.address == 0
    }
}
