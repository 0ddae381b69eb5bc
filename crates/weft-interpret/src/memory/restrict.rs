//! `restrict` parameters.
//!
//! While the call lasts, a byte that is written and that is accessed through a pointer based on the parameter is
//! accessed through no other pointer. Only the object that the parameter points into can be at stake, so that object
//! keeps the record. A parameter that was made from a number names no one object, and is not checked.

use rustc_hash::FxHashMap;

use super::objects::Memory;
use super::pointer::{Pointer, Provenance, RestrictId};

/// For each parameter so far, the one that its argument was based on.
pub(super) struct Lineage(Vec<RestrictId>);

impl Lineage {
    pub fn new() -> Lineage {
        Lineage(vec![RestrictId(0)])
    }

    pub fn is_based_on(&self, mut descendant: RestrictId, ancestor: RestrictId) -> bool {
        while descendant > ancestor {
            descendant = self.0[descendant.0 as usize];
        }
        descendant == ancestor
    }
}

#[derive(Clone, Copy, Default)]
struct History {
    through_parameter: bool,
    otherwise: bool,
    is_written: bool,
}

pub(super) struct Restriction {
    pub id: RestrictId,
    /// Whether a pointer that is made from a number may be based on the parameter.
    pub is_exposed: bool,
    /// By offset in the object.
    bytes: FxHashMap<usize, History>,
}

impl Restriction {
    pub fn note(
        &mut self,
        lineage: &Lineage,
        provenance: Provenance,
        offsets: std::ops::Range<usize>,
        is_write: bool,
    ) -> Result<(), &'static str> {
        if provenance == Provenance::EXPOSED && self.is_exposed {
            return Ok(());
        }
        let is_based = lineage.is_based_on(provenance.based_on, self.id);
        for offset in offsets {
            let history = self.bytes.entry(offset).or_default();
            history.through_parameter |= is_based;
            history.otherwise |= !is_based;
            history.is_written |= is_write;
            if history.through_parameter && history.otherwise && history.is_written {
                return Err("access that breaks a 'restrict' parameter");
            }
        }
        Ok(())
    }
}

impl Memory {
    /// Gives the value that a `restrict` parameter has for this argument.
    pub fn begin_restriction(&mut self, argument: Pointer) -> Pointer {
        let Provenance { object, based_on } = argument.provenance;
        let Some(restrictions) = self.objects.get_mut(&object).map(|object| &mut object.restrictions) else {
            return argument;
        };
        // Finished calls are left out of the lineage, or `p = f(p)` in a loop would make it ever longer.
        let mut unfinished = restrictions.iter().rev().map(|restriction| restriction.id);
        let parent = unfinished.find(|&id| self.lineage.is_based_on(based_on, id)).unwrap_or_default();
        let id = RestrictId(self.lineage.0.len() as u32);
        self.lineage.0.push(parent);
        restrictions.push(Restriction { id, is_exposed: false, bytes: FxHashMap::default() });
        Pointer { provenance: Provenance { object, based_on: id }, ..argument }
    }

    pub fn end_restriction(&mut self, parameter: Pointer) {
        if let Some(object) = self.objects.get_mut(&parameter.provenance.object) {
            object.restrictions.retain(|restriction| restriction.id != parameter.provenance.based_on);
        }
    }
}
