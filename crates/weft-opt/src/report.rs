//! What the optimizer did, for `-fopt-info`, `--stats` and `-ftime-report`.

use std::collections::BTreeMap;
use std::time::Duration;
use weft_base::Loc;
use weft_ir::Footprint;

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
    /// With when each was taken.
    pub footprints: Vec<(&'static str, Footprint)>,
}

impl Report {
    pub fn absorb(&mut self, other: Report) {
        self.remarks.extend(other.remarks);
        other.counts.into_iter().for_each(|(key, count)| *self.counts.entry(key).or_default() += count);
        other.times.into_iter().for_each(|(pass, time)| *self.times.entry(pass).or_default() += time);
    }
}
