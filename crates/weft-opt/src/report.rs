//! What the optimizer did, for `-fopt-info`, `--stats`, `-ftime-report` and `-fmem-report`.

use std::collections::BTreeMap;
use std::time::Duration;
use weft_base::Loc;
use weft_ir::{Footprint, Usage};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub location: Loc,
    pub pass: &'static str,
    /// A refusal, not a transformation.
    pub missed: bool,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub remarks: Vec<Remark>,
    /// By pass and kind of transformation.
    pub counts: BTreeMap<(&'static str, &'static str), u64>,
    /// By pass, summed over the threads.
    pub times: BTreeMap<&'static str, Duration>,
    pub memory: Vec<MemoryReport>,
}

/// What a module takes at one moment.
#[derive(Clone, Debug)]
pub struct MemoryReport {
    pub moment: &'static str,
    pub bodies: Footprint,
    /// What grows with the number of symbols, and not with the code.
    pub beside: [(&'static str, Usage); 4],
    /// How many functions have a set of the globals that they load and store.
    pub global_sets: usize,
}

impl Report {
    pub fn absorb(&mut self, other: Report) {
        self.remarks.extend(other.remarks);
        for (key, count) in other.counts {
            *self.counts.entry(key).or_default() += count;
        }
        for (pass, time) in other.times {
            *self.times.entry(pass).or_default() += time;
        }
    }
}
