//! `restrict` parameters.
//!
//! While the call lasts, a byte that is written and that is accessed through a pointer based on the parameter is
//! accessed through no other pointer. Only the object that the parameter points into can be at stake, so that object
//! keeps the record. A parameter that was made from a number names no one object, and is not checked.

use rustc_hash::FxHashMap;

use super::pointer::{Provenance, RestrictId};

/// For each parameter so far, the one that its argument was based on.
pub(super) struct Lineage(Vec<RestrictId>);

impl Lineage {
    pub fn new() -> Lineage {
        Lineage(vec![RestrictId(0)])
    }

    pub fn add(&mut self, parent: RestrictId) -> RestrictId {
        let id = RestrictId(self.0.len() as u32);
        self.0.push(parent);
        id
    }

    pub fn is_based_on(&self, mut descendant: RestrictId, ancestor: RestrictId) -> bool {
        while descendant > ancestor {
            descendant = self.0[descendant.0 as usize];
        }
        descendant == ancestor
    }
}

/// What has been done to a byte through pointers that are based on the parameter, or through all others.
#[derive(Clone, Copy, Default)]
struct History {
    is_read: bool,
    is_written: bool,
}

/// The worst that an access does to a `restrict` parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Conflict {
    None,
    WriteAfterRead,
    ReadAfterWrite,
    WriteAfterWrite,
}

pub(super) struct Restriction {
    pub id: RestrictId,
    /// Whether a pointer that is made from a number may be based on the parameter.
    pub is_exposed: bool,
    /// By offset in the object, and by whether the pointer was based on the parameter.
    bytes: FxHashMap<usize, [History; 2]>,
}

impl Restriction {
    pub fn new(id: RestrictId) -> Restriction {
        Restriction { id, is_exposed: false, bytes: FxHashMap::default() }
    }

    pub fn note(
        &mut self,
        lineage: &Lineage,
        provenance: Provenance,
        offsets: std::ops::Range<usize>,
        is_write: bool,
    ) -> Conflict {
        if provenance == Provenance::EXPOSED && self.is_exposed {
            return Conflict::None;
        }
        let is_based = lineage.is_based_on(provenance.based_on, self.id);
        let mut worst = Conflict::None;
        for offset in offsets {
            let sides = self.bytes.entry(offset).or_default();
            let other = sides[usize::from(!is_based)];
            worst = worst.max(match is_write {
                true if other.is_written => Conflict::WriteAfterWrite,
                true if other.is_read => Conflict::WriteAfterRead,
                false if other.is_written => Conflict::ReadAfterWrite,
                _ => Conflict::None,
            });
            let own = &mut sides[usize::from(is_based)];
            own.is_written |= is_write;
            own.is_read |= !is_write;
        }
        worst
    }
}
