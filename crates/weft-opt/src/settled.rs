//! Which computations `simplify` need not try again, because nothing that the rules look at has changed.
//!
//! A rule reads an instruction, its operands, their operands and so on. A *fingerprint* hashes all of that, as a Merkle
//! tree does: the instruction itself, and each operand's number and fingerprint. An edit by any pass therefore changes
//! the fingerprints of just the expressions that contain it, and no pass has to report what it touched.
//!
//! ```text
//! %a = add %x, %y          a pass replaces %y by 0: the fingerprints of %a and %b change
//! %b = mul %a, 4
//! %c = sub %x, 1           still settled
//! ```
//!
//! Two fingerprints that agree by chance cost a rewrite, and never make one wrong.

use cranelift_entity::EntityRef;
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};
use weft_ir::{Instruction, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fingerprint(u32);

#[derive(Clone, Copy, Default)]
struct Record {
    fingerprint: Fingerprint,
    is_settled: bool,
}

/// Lasts from one run of `simplify` to the next, until the function is renumbered.
#[derive(Default)]
pub struct Settled {
    /// By value. What is no computation keeps the default.
    records: Vec<Record>,
}

impl Settled {
    /// Makes room for this many values.
    pub fn cover(&mut self, value_count: usize) {
        self.records.resize(value_count, Record::default());
    }

    pub fn forget(&mut self) {
        self.records.clear();
    }

    /// The operands must have been recorded in the same walk, unless that walk has made them.
    #[inline]
    pub fn fingerprint(&self, instruction: Instruction, operands: &[Value]) -> Fingerprint {
        let mut hasher = FxHasher::default();
        instruction.hash(&mut hasher);
        for operand in operands {
            let Fingerprint(inner) = self.records.get(operand.index()).copied().unwrap_or_default().fingerprint;
            hasher.write_u64(u64::from(inner) << 32 | u64::from(operand.as_u32()));
        }
        Fingerprint(hasher.finish() as u32)
    }

    #[inline]
    pub fn contains(&self, value: Value, fingerprint: Fingerprint) -> bool {
        self.records.get(value.index()).is_some_and(|record| record.is_settled && record.fingerprint == fingerprint)
    }

    /// `is_settled` says that no rule applies, and that none will while the fingerprint stays.
    #[inline]
    pub fn record(&mut self, value: Value, fingerprint: Fingerprint, is_settled: bool) {
        if let Some(record) = self.records.get_mut(value.index()) {
            *record = Record { fingerprint, is_settled };
        }
    }
}
