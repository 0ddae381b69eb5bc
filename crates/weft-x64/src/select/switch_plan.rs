//! Groups a switch's cases into clusters that one test each can dispatch, in one greedy walk.

use std::ops::Range;

use smallvec::SmallVec;

/// A table is worth its indirect jump from this many comparisons.
const FEWEST_IN_TABLE: u64 = 5;
/// By the number of destinations less one: how many comparisons bit tests must replace.
const FEWEST_FOR_BITS: [u64; 3] = [3, 5, 6];
/// Holes that a table may have beyond its share, so that a sparse beginning does not end it.
const SPARE_ENTRIES: u64 = 24;

/// Keys from `low` to `high` go to one successor.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub low: u64,
    pub high: u64,
    pub successor: u32,
    pub weight: f32,
}

impl Span {
    fn comparisons(&self) -> u64 {
        1 + u64::from(self.low != self.high)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Compare,
    Bits,
    Table,
}

#[derive(Clone)]
pub(super) struct Cluster {
    pub method: Method,
    pub spans: Range<usize>,
    pub low: u64,
    pub high: u64,
    pub weight: f32,
}

/// A table may have `sparseness` entries for each comparison that it replaces; with 0 there are none.
pub(super) fn clusters(spans: &[Span], sparseness: u64) -> Vec<Cluster> {
    let mut clusters = Vec::new();
    let mut first = 0;
    while first < spans.len() {
        let rest = &spans[first..];
        let bits = bit_test_length(rest);
        let table = table_length(rest, sparseness, first == 0);
        let (method, length) = match (bits, table) {
            (0, 0) => (Method::Compare, 1),
            _ if bits >= table => (Method::Bits, bits),
            _ => (Method::Table, table),
        };
        let weight = rest[..length].iter().map(|span| span.weight).sum();
        clusters.push(Cluster {
            method,
            spans: first..first + length,
            low: rest[0].low,
            high: rest[length - 1].high,
            weight,
        });
        first += length;
    }
    clusters
}

/// How many of the first spans a few masks can tell apart, or 0.
fn bit_test_length(spans: &[Span]) -> usize {
    let mut successors: SmallVec<[u32; 4]> = SmallVec::new();
    let mut comparisons = 0;
    let mut length = 0;
    for (index, span) in spans.iter().enumerate().take_while(|(_, span)| span.high - spans[0].low < 64) {
        if !successors.contains(&span.successor) {
            successors.push(span.successor);
        }
        let Some(&fewest) = FEWEST_FOR_BITS.get(successors.len() - 1) else { break };
        comparisons += span.comparisons();
        if comparisons >= fewest {
            length = index + 1;
        }
    }
    length
}

/// How many of the first spans are dense enough for a table, or 0. With `try_all`, gaps may be made up for later.
fn table_length(spans: &[Span], sparseness: u64, try_all: bool) -> usize {
    let is_dense = |last: &Span, comparisons: u64| last.high - spans[0].low < comparisons * sparseness + SPARE_ENTRIES;
    if sparseness == 0 {
        return 0;
    }
    let mut comparisons = 0;
    let mut length = 0;
    for (index, span) in spans.iter().enumerate() {
        comparisons += span.comparisons();
        if !is_dense(span, comparisons) && !try_all {
            break;
        } else if is_dense(span, comparisons) && comparisons >= FEWEST_IN_TABLE && index >= 3 {
            length = index + 1;
        }
    }
    length
}
