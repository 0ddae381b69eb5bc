//! For debuggers: the instructions numbered in preorder of the dominator tree, and what places those numbers stand for.
//!
//! In that order an assignment governs one range of *positions*. The first time, the places themselves are numbered
//! anew, so that positions are places. Later they must stay as they are, since bindings and inlined calls refer to them.

use cranelift_entity::{EntityRef, PrimaryMap};
use std::ops::Range;
use weft_ir::source::{Origins, Place, PlaceData};
use weft_ir::{Block, Dominators, Function, Value};

pub struct Positions {
    /// Each block's first, by preorder and with the end last.
    starts: Vec<u32>,
    /// By instruction.
    of_values: Vec<u32>,
    /// By place. None if positions are places.
    extents: Option<Vec<Extent>>,
}

/// Where the instructions of a place lie, with those of all that was inlined there.
#[derive(Clone, Copy)]
enum Extent {
    NoCode,
    Within {
        first: u32,
        last: u32,
    },
    /// Memory is not as the source has it at one of them.
    Doubtful,
}

impl Extent {
    fn join(self, other: Extent) -> Extent {
        match (self, other) {
            (Extent::NoCode, only) | (only, Extent::NoCode) => only,
            (Extent::Within { first, last }, Extent::Within { first: other_first, last: other_last }) => {
                Extent::Within { first: first.min(other_first), last: last.max(other_last) }
            }
            _ => Extent::Doubtful,
        }
    }
}

/// Places from `first` to `last` whose instructions all lie in one of the ranges that were asked about.
pub struct Run {
    pub first: Place,
    pub last: Place,
    pub range: usize,
}

impl Positions {
    /// Numbers the places anew, with a new one after each assignment.
    pub fn renumbering(
        func: &mut Function,
        origins: &mut Origins,
        dominators: &Dominators,
        is_assignment: impl Fn(&Function, Value) -> bool,
    ) -> Positions {
        let mut places: PrimaryMap<Place, PlaceData> = PrimaryMap::with_capacity(origins.places.len());
        places.push(origins.places[Place::ENTRY]);
        let mut starts = Vec::with_capacity(func.block_count() + 1);
        let mut of_values = vec![0; func.value_count()];

        for &block in dominators.preorder() {
            // The old place that the latest new one stands for, while instructions may still join that.
            let mut open = None;
            if block == func.entry() {
                open = Some(Place::ENTRY);
                starts.push(0);
            } else {
                starts.push(places.len() as u32);
            }

            let mut next = func.first(block);
            while let Some(value) = next {
                next = func.next(value);
                if let Some(old) = Place::of(func.location(value)) {
                    if open != Some(old) {
                        open = Some(old);
                        places.push(origins.places[old]);
                    }
                    func.set_location(value, Place::new(places.len() - 1).location(false));
                }
                of_values[value.index()] = places.len() as u32 - 1;
                if places.len() > 1 && is_assignment(func, value) {
                    open = None;
                }
            }
        }
        starts.push(places.len() as u32);

        // Arguments that are passed by value in memory have been bound for the whole function.
        for binding in &mut origins.bindings {
            binding.last = Place::new(places.len() - 1);
        }
        origins.places = places;
        Positions { starts, of_values, extents: None }
    }

    /// Gives each instruction a position of its own, and leaves the places as they are.
    pub fn beside_places(func: &Function, origins: &Origins, dominators: &Dominators) -> Positions {
        let mut starts = Vec::with_capacity(func.block_count() + 1);
        let mut of_values = vec![0; func.value_count()];
        let mut extents = vec![Extent::NoCode; origins.places.len()];

        let mut position = 0;
        for &block in dominators.preorder() {
            starts.push(position);
            for value in func.instructions(block) {
                of_values[value.index()] = position;
                let location = func.location(value);
                if let Some(place) = Place::of(location) {
                    let is_doubtful = origins.places[place].memory_lags || Place::is_displaced(location);
                    let own =
                        if is_doubtful { Extent::Doubtful } else { Extent::Within { first: position, last: position } };
                    extents[place.index()] = extents[place.index()].join(own);
                }
                position += 1;
            }
        }
        starts.push(position);

        for (place, data) in origins.places.iter().rev() {
            if let Some(call) = data.call.expand() {
                extents[call.index()] = extents[call.index()].join(extents[place.index()]);
            }
        }
        Positions { starts, of_values, extents: Some(extents) }
    }

    pub fn of(&self, instruction: Value) -> u32 {
        self.of_values[instruction.index()]
    }

    /// The first position at which an assignment shows. Parameters have their values from the start.
    pub fn after(&self, assignment: Value) -> u32 {
        let position = self.of(assignment);
        if position == 0 && self.extents.is_none() { 0 } else { position + 1 }
    }

    /// Those of the block and of all that it dominates.
    pub fn below(&self, dominators: &Dominators, block: Block) -> Range<u32> {
        let index = dominators.preorder_index(block) as usize;
        self.starts[index]..self.starts[index + dominators.subtree(block).len()]
    }

    /// How many places [`Positions::places_within`] looks at.
    pub fn search_cost(&self) -> usize {
        self.extents.as_ref().map_or(0, Vec::len)
    }

    /// The places of the copy inlined at `call` that lie within these ranges, which are disjoint and in order.
    pub fn places_within(&self, origins: &Origins, call: Option<Place>, ranges: &[Range<u32>]) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        let Some(extents) = &self.extents else {
            for (range, positions) in ranges.iter().enumerate() {
                runs.push(Run {
                    first: Place::from_u32(positions.start),
                    last: Place::from_u32(positions.end - 1),
                    range,
                });
            }
            return runs;
        };

        let mut previous = None;
        for (place, _) in origins.places.iter().filter(|(_, data)| data.call.expand() == call) {
            let around = match extents[place.index()] {
                Extent::NoCode => continue,
                Extent::Doubtful => None,
                Extent::Within { first, last } => {
                    let begun = ranges.partition_point(|range| range.start <= first);
                    begun.checked_sub(1).filter(|&range| last < ranges[range].end)
                }
            };
            match (around, runs.last_mut()) {
                (None, _) => {}
                (Some(_), Some(run)) if around == previous => run.last = place,
                (Some(range), _) => runs.push(Run { first: place, last: place, range }),
            }
            previous = around;
        }
        runs
    }
}
