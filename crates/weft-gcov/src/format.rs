//! The numbers that GCC 12's `.gcno` and `.gcda` files and its libgcov agree on.
//!
//! A file is a header and then records. A record is a tag, a length in bytes, and that many bytes.

pub const NOTES_MAGIC: u32 = u32::from_be_bytes(*b"gcno");
pub const DATA_MAGIC: u32 = u32::from_be_bytes(*b"gcda");
/// GCC 12.2.
pub const VERSION: u32 = u32::from_be_bytes(*b"B22*");

pub const TAG_FUNCTION: u32 = 0x0100_0000;
pub const TAG_BLOCKS: u32 = 0x0141_0000;
pub const TAG_ARCS: u32 = 0x0143_0000;
pub const TAG_LINES: u32 = 0x0145_0000;
pub const TAG_SUMMARY: u32 = 0xa100_0000;

pub const ARC_ON_TREE: u32 = 1;
pub const ARC_FAKE: u32 = 2;
pub const ARC_FALLS_THROUGH: u32 = 4;

pub const COUNTER_BYTES: u64 = 8;
/// The counters of one indirect call, in memory: a total, and the length and the head of a list that libgcov keeps.
pub const COUNTERS_PER_CALL: u32 = 3;
/// How many kinds of counter libgcov knows.
pub const KNOWN_KINDS: u64 = 8;

/// The kinds of counter that Weft uses, by libgcov's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterKind {
    Arcs = 0,
    SwitchValues = 1,
    Callees = 4,
}

impl CounterKind {
    pub const ALL: [CounterKind; 3] = [CounterKind::Arcs, CounterKind::SwitchValues, CounterKind::Callees];

    pub fn tag(self) -> u32 {
        0x01a1_0000 + ((self as u32) << 17)
    }

    /// The function of libgcov that adds the counters of earlier runs.
    pub fn merger(self) -> &'static str {
        match self {
            CounterKind::Arcs | CounterKind::SwitchValues => "__gcov_merge_add",
            CounterKind::Callees => "__gcov_merge_topn",
        }
    }
}

/// The stamp that ties a unit's two files together. GCC takes it from the clock. Ours follows from the checksum, which
/// keeps builds reproducible and tells our files from GCC's.
pub fn stamp_for(checksum: u32) -> u32 {
    checksum ^ u32::from_be_bytes(*b"weft")
}
