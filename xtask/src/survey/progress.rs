//! Hands the candidates to the workers in order, and stops when enough of them count.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};

use super::index::Package;
use super::record::Record;

pub struct Progress {
    candidates: Vec<Package>,
    wanted: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// How many candidates were handed out.
    taken: usize,
    /// By the candidate's place in the order.
    records: BTreeMap<usize, Record>,
    counted: usize,
    abandoned: bool,
}

impl State {
    fn under_way(&self) -> usize {
        self.taken - self.records.len()
    }
}

impl Progress {
    pub fn new(candidates: Vec<Package>, wanted: usize) -> Self {
        Self { candidates, wanted, state: Mutex::default(), changed: Condvar::new() }
    }

    /// The next candidate and its place. No candidate beyond the last one needed is tried, so those stay unseen.
    pub fn take(&self) -> Option<(usize, &Package)> {
        let state = self.state.lock().expect("no worker panics");
        let may_be_enough = |state: &mut State| {
            !state.abandoned && state.under_way() > 0 && state.counted + state.under_way() >= self.wanted
        };
        let mut state = self.changed.wait_while(state, may_be_enough).expect("no worker panics");
        if state.abandoned || state.counted >= self.wanted {
            return None;
        }

        let place = state.taken;
        let package = self.candidates.get(place)?;
        state.taken += 1;
        Some((place, package))
    }

    pub fn finish(&self, place: usize, record: Record) {
        let mut state = self.state.lock().expect("no worker panics");
        if record.counts() {
            state.counted += 1;
        }
        let Record { name, verdict, reason, .. } = &record;
        eprintln!("[{}/{}] {name}: {} {reason}", state.counted, self.wanted, verdict.word());

        state.records.insert(place, record);
        self.changed.notify_all();
    }

    /// Makes the other workers stop after their present packages.
    pub fn abandon(&self) {
        self.state.lock().expect("no worker panics").abandoned = true;
        self.changed.notify_all();
    }

    /// The records in order, after the first `skipped` that count.
    pub fn into_records(self, skipped: usize) -> Vec<Record> {
        let mut records = self.state.into_inner().expect("no worker panics").records.into_values();
        records.by_ref().filter(Record::counts).take(skipped).for_each(drop);
        records.collect()
    }
}
