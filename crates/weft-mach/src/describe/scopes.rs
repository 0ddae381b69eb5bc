//! The tree of blocks and inlined calls that have code, and the ranges of each.
//!
//! Cost: one walk, and one step for each range.

use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::source::{Declarations, Origins, Place, Scope};

use crate::mir::{Code, Line, Point, ScopeCopy};

/// A scope, and the inlined call that this copy of it belongs to.
type Key = (Scope, Option<Place>);

pub struct Scopes {
    pub copies: Vec<ScopeCopy>,
    /// By copy.
    pub has_lags: Vec<bool>,
    numbers: FxHashMap<Key, usize>,
    /// By copy: the earliest place in it that runs in its turn, and the range that has it.
    entries: Vec<(u32, usize)>,
    depths: Vec<u32>,
}

impl Scopes {
    pub fn new(
        code: &Code,
        origins: &Origins,
        declarations: &Declarations,
        line_of: &dyn Fn(Loc) -> Option<Line>,
    ) -> Scopes {
        let mut scopes = Scopes {
            copies: Vec::new(),
            has_lags: Vec::new(),
            numbers: FxHashMap::default(),
            entries: Vec::new(),
            depths: Vec::new(),
        };
        let own = (origins.places[Place::ENTRY].scope, None);
        let end = 2 * code.position();
        scopes.add(own, 0, true, None);
        scopes.copies[0].ranges.push(0..end);
        let mut key = own;
        let mut current = 0;
        for (point, inst) in
            (0..).step_by(2).zip(&code.insts).filter(|it| !it.1.opcode.is_pseudo() && it.1.loc != Loc::NONE)
        {
            let place = Place::of(inst.loc).unwrap_or(Place::ENTRY);
            let data = &origins.places[place];
            if std::mem::replace(&mut key, (data.scope, data.call.expand())) != key {
                let next = scopes.find_or_add(key, origins, declarations, line_of);
                scopes.cross(std::mem::replace(&mut current, next), next, point);
            }
            scopes.has_lags[current] |= data.memory_lags;
            let frame = scopes.copies[current].frame;
            if !Place::is_displaced(inst.loc) && (place.index() as u32) < scopes.entries[frame].0 {
                scopes.entries[frame] = (place.index() as u32, scopes.copies[frame].ranges.len() - 1);
            }
        }
        scopes.cross(current, 0, end);
        for copy in (1..scopes.copies.len()).rev() {
            scopes.has_lags[scopes.copies[copy].parent] |= scopes.has_lags[copy];
        }
        scopes
    }

    pub fn find(&self, scope: Scope, call: Option<Place>) -> Option<usize> {
        self.numbers.get(&(scope, call)).copied()
    }

    /// From its first instruction to its last.
    pub fn hull(&self, copy: usize) -> Range<Point> {
        let ranges = &self.copies[copy].ranges;
        ranges[0].start..ranges[ranges.len() - 1].end
    }

    pub fn finish(mut self) -> Vec<ScopeCopy> {
        for (copy, (_, entry)) in self.copies.iter_mut().zip(self.entries) {
            copy.ranges.rotate_left(entry);
        }
        self.copies
    }

    fn add(&mut self, key: Key, parent: usize, is_frame: bool, call: Option<Line>) -> usize {
        let number = self.copies.len();
        let frame = if is_frame { number } else { self.copies[parent].frame };
        let (ranges, lagging, current) = Default::default();
        self.copies.push(ScopeCopy { scope: key.0, parent, frame, call, ranges, lagging, current });
        self.depths.push(self.depths.get(parent).map_or(0, |depth| depth + 1));
        self.entries.push((u32::MAX, 0));
        self.has_lags.push(false);
        self.numbers.insert(key, number);
        number
    }

    fn find_or_add(
        &mut self,
        mut key: Key,
        origins: &Origins,
        declarations: &Declarations,
        line_of: &dyn Fn(Loc) -> Option<Line>,
    ) -> usize {
        let mut missing = Vec::new();
        let known = loop {
            if let Some(&known) = self.numbers.get(&key) {
                break known;
            }
            missing.push(key);
            key = match (declarations.scopes[key.0].parent, key.1) {
                (Some(parent), call) => (parent, call),
                (None, call) => {
                    let call = &origins.places[call.expect("code of another function was inlined")];
                    (call.scope, call.call.expand())
                }
            };
        };
        missing.into_iter().rev().fold(known, |parent, key| {
            let is_frame = declarations.scopes[key.0].parent.is_none();
            let call = key.1.filter(|_| is_frame).and_then(|call| line_of(origins.places[call].source));
            self.add(key, parent, is_frame, call)
        })
    }

    /// Ends a range of each scope that is left, and begins one of each that is entered.
    fn cross(&mut self, mut from: usize, mut to: usize, point: Point) {
        while from != to {
            if self.depths[from] >= self.depths[to] {
                self.copies[from].ranges.last_mut().expect("it was entered").end = point;
                from = self.copies[from].parent;
            } else {
                self.copies[to].ranges.push(point..point);
                to = self.copies[to].parent;
            }
        }
    }
}
