//! The stretches of finished code over which a storage holds a named value.
//!
//! Layout has reordered and copied the allocated instructions, but each still names its moment. One walk replays the
//! changes between neighbours, and starts afresh where the neighbour is from another block.

use std::ops::Range;

use crate::groups::Groups;
use crate::mir::{Code, Moment, Name, Point, STORAGES, Trace};

#[derive(Clone, Copy)]
pub struct Stint {
    pub from: Point,
    pub to: Point,
    pub storage: u8,
}

/// By name, in order and disjoint.
pub struct Stints {
    by_name: Groups<Stint>,
    name_count: usize,
}

impl Stints {
    pub fn of(&self, name: Name) -> &[Stint] {
        if (name.0 as usize) < self.name_count { &self.by_name[name.0 as usize] } else { &[] }
    }
}

struct Replay<'a> {
    changes: &'a [(u8, Name)],
    /// By storage: what it holds, and since when.
    held: [(Name, Point); STORAGES],
    found: Vec<(Name, Stint)>,
}

impl Replay<'_> {
    fn set(&mut self, storage: u8, name: Name, point: Point) {
        let (old, from) = self.held[usize::from(storage)];
        if old != name {
            self.held[usize::from(storage)] = (name, point);
            self.found.extend((old != Name::NONE && from < point).then_some((old, Stint { from, to: point, storage })));
        }
    }

    fn advance(&mut self, changes: Range<u32>, point: Point) {
        let changes = &self.changes[changes.start as usize..changes.end as usize];
        for &(storage, name) in changes.iter() {
            self.set(storage, name, point);
        }
    }

    fn restart(&mut self, changes: Range<u32>, point: Point) {
        let mut state = [Name::NONE; STORAGES];
        let changes = &self.changes[changes.start as usize..changes.end as usize];
        for &(storage, name) in changes.iter() {
            state[usize::from(storage)] = name;
        }
        for (storage, name) in (0..).zip(state) {
            self.set(storage, name, point);
        }
    }
}

/// Also gives the instructions their places back.
pub fn find(code: &mut Code, trace: &Trace) -> Stints {
    let mut replay = Replay { changes: &trace.changes, held: [(Name::NONE, 0); STORAGES], found: Vec::new() };
    // The last moment with its number, and how far its changes have been made.
    let mut last: Option<(u32, Moment, u32)> = None;
    for (point, inst) in (0..).step_by(2).zip(&mut code.insts).take_while(|_| !trace.moments.is_empty()) {
        // Only the first prologue has no moment, and it changes nothing.
        let Some(index) = inst.loc.0.checked_sub(1) else { continue };
        let moment = trace.moments[index as usize];
        inst.loc = moment.location;
        if inst.opcode.is_pseudo() {
            continue;
        }
        let mut done = if last.is_some_and(|last| last.0 == index) { moment.during } else { moment.before };
        match last {
            Some((_, earlier, made)) if earlier.start == moment.start && made <= done => {
                replay.advance(made..done, point)
            }
            Some(_) => replay.restart(moment.start..done, point),
            None => replay.restart(moment.start..done, 0),
        }
        if moment.is_call {
            replay.advance(done..moment.during, point + 1);
            done = moment.during;
        }
        last = Some((index, moment, done));
    }
    replay.restart(0..0, 2 * code.position());
    let mut found = replay.found;
    found.sort_unstable_by_key(|&(name, stint)| (name.0, stint.from, std::cmp::Reverse(stint.to), stint.storage));
    let mut covered = (Name::NONE, 0);
    found.retain_mut(|(name, stint)| {
        stint.from = stint.from.max(if covered.0 == *name { covered.1 } else { 0 });
        covered = (*name, stint.to.max(stint.from));
        stint.from < stint.to
    });
    let name_count = found.last().map_or(0, |last| last.0.0 as usize + 1);
    Stints { by_name: Groups::new(name_count, found.iter().map(|&(name, stint)| (name.0 as usize, stint))), name_count }
}
