//! For debuggers: what a variable holds once its value has been copied.
//!
//! After copying, a binding to a value means "the latest of it and its copies". That is known in the blocks that define
//! one, in those where repair found the value live, and below any of these as far as the next join. A place keeps its
//! binding if all the blocks with code from it agree, and loses it otherwise.
//!
//! Cost: one walk, and a budget of steps in proportion to the function.

use crate::limits::copying::REBINDING_STEPS_PER_VALUE;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::source::{Binding, Held, Origins, Place};
use weft_ir::{Block, Dominators, Function, Value};

/// In this block, `original` means `value`.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub original: Value,
    pub block: Block,
    pub value: Value,
}

/// A binding to a copied value plus an offset.
struct StaleBinding {
    original: Value,
    offset: i32,
    binding: Binding,
}

/// The block has code from this place in the source, or from a call that was inlined there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    place: Place,
    block: Block,
}

/// `sightings` has the blocks of each copied value and of its copies, and those of the uses that were repaired.
pub fn rebind(
    func: &mut Function,
    dominators: &Dominators,
    is_copied: impl Fn(Value) -> bool,
    sightings: &mut [Sighting],
) {
    let Some(mut origins) = func.origins.take() else { return };
    let mut stale = Vec::new();
    origins.bindings.retain(|&binding| match binding.held {
        Held::Value(value, offset) if is_copied(func.resolve(value)) => {
            stale.push(StaleBinding { original: func.resolve(value), offset, binding });
            false
        }
        _ => true,
    });

    if !stale.is_empty() {
        stale.sort_by_key(|it| it.original);
        sightings.sort_by_key(|it| it.original);
        let mut rebinder = Rebinder {
            func,
            dominators,
            occurrences: occurrences(func, dominators, &origins),
            meanings: FxHashMap::default(),
            steps: REBINDING_STEPS_PER_VALUE * func.value_count(),
        };

        for group in stale.chunk_by(|one, other| one.original == other.original) {
            let start = sightings.partition_point(|it| it.original < group[0].original);
            let end = sightings.partition_point(|it| it.original <= group[0].original);
            rebinder.learn(&sightings[start..end]);
            for binding in group {
                rebinder.split(binding, &mut origins.bindings);
            }
        }
    }
    func.origins = Some(origins);
}

/// Sorted.
fn occurrences(func: &Function, dominators: &Dominators, origins: &Origins) -> Vec<Occurrence> {
    let mut found = Vec::new();
    let mut last_seen: Vec<Option<Block>> = vec![None; origins.places.len()];
    for &block in dominators.order() {
        for value in func.instructions(block) {
            let mut next = Place::of(func.location(value));
            while let Some(place) = next.filter(|place| last_seen[place.index()] != Some(block)) {
                last_seen[place.index()] = Some(block);
                found.push(Occurrence { place, block });
                next = origins.places[place].call.expand();
            }
        }
    }
    found.sort_unstable();
    found
}

struct Rebinder<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    occurrences: Vec<Occurrence>,
    /// What the value in hand means in each block that has been looked at.
    meanings: FxHashMap<Block, Option<Value>>,
    steps: usize,
}

impl Rebinder<'_> {
    /// False once the budget is spent.
    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps > 0
    }

    /// Takes another value in hand. A version that is seen in a block also holds in the dominators up to its own.
    fn learn(&mut self, sightings: &[Sighting]) {
        self.meanings = sightings.iter().map(|it| (it.block, Some(it.value))).collect();
        for &Sighting { mut block, value, .. } in sightings {
            let Some(home) = self.func.block_of(value) else { continue };
            while let Some(above) = self.dominators.parent(block).filter(|_| block != home && self.step()) {
                if self.meanings.insert(above, Some(value)).is_some() {
                    break;
                }
                block = above;
            }
        }
    }

    fn meaning(&mut self, start: Block) -> Option<Value> {
        let mut block = start;
        let found = loop {
            match (self.meanings.get(&block).copied(), self.func.incoming(block)) {
                (Some(known), _) => break known,
                (None, &[edge]) if self.step() => block = self.func.source(edge),
                _ => break None,
            }
        };
        self.meanings.insert(start, found);
        found
    }

    /// Adds a binding for each run of places whose blocks agree on one version.
    fn split(&mut self, stale: &StaleBinding, out: &mut Vec<Binding>) {
        let StaleBinding { offset, binding, .. } = *stale;
        let mut index = self.occurrences.partition_point(|it| it.place < binding.first);
        let mut previous = None;
        while let Some(&Occurrence { place, block }) = self.occurrences.get(index).filter(|it| it.place <= binding.last)
        {
            let mut agreed = self.meaning(block);
            while let Some(&other) = self.occurrences.get(index).filter(|it| it.place == place) {
                if !self.step() {
                    return;
                }
                agreed = agreed.filter(|&value| self.meaning(other.block) == Some(value));
                index += 1;
            }

            match (agreed, out.last_mut()) {
                (None, _) => {}
                (Some(_), Some(last)) if agreed == previous => last.last = place,
                (Some(value), _) => {
                    out.push(Binding { first: place, last: place, held: Held::Value(value, offset), ..binding });
                }
            }
            previous = agreed;
        }
    }
}
