//! For debuggers: what a variable holds once its value has been copied.
//!
//! After copying, a binding to a value means "the latest of it and its copies". That is known in the blocks that define
//! one, in those where repair found the value live, and below any of these as far as the next join. A place keeps its
//! binding if all the blocks with code from it agree, and loses it otherwise.
//!
//! Cost: one walk, and a budget of steps in proportion to the function.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::source::{Binding, Held, Place};
use weft_ir::{Block, Dominators, Function, Value};

const STEPS_PER_VALUE: usize = 8;

/// In this block, `original` means `value`.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub original: Value,
    pub block: Block,
    pub value: Value,
}

/// `sightings` has the blocks of each copied value and of its copies, and those of the uses that were repaired.
pub fn rebind(
    func: &mut Function,
    dominators: &Dominators,
    is_copied: impl Fn(Value) -> bool,
    sightings: &mut [Sighting],
) {
    let mut affected = Vec::new();
    let Some(mut origins) = func.origins.take() else { return };
    origins.bindings.retain(|&binding| {
        let Held::Value(value, offset) = binding.held else { return true };
        let value = func.resolve(value);
        affected.extend(is_copied(value).then_some((value, offset, binding)));
        !is_copied(value)
    });
    if !affected.is_empty() {
        let mut blocks = Vec::new();
        let mut last_seen: Vec<Option<Block>> = vec![None; origins.places.len()];
        for &block in dominators.order() {
            for value in func.instructions(block) {
                let mut next = Place::of(func.location(value));
                while let Some(place) = next.filter(|place| last_seen[place.index()].replace(block) != Some(block)) {
                    blocks.push((place, block));
                    next = origins.places[place].call.expand();
                }
            }
        }
        blocks.sort_unstable();
        affected.sort_by_key(|it| it.0);
        sightings.sort_by_key(|it| it.original);
        let steps = STEPS_PER_VALUE * func.value_count();
        let mut rebinder = Rebinder { func, dominators, blocks, meanings: FxHashMap::default(), steps };
        for group in affected.chunk_by(|one, other| one.0 == other.0) {
            let rest = &sightings[sightings.partition_point(|it| it.original < group[0].0)..];
            rebinder.learn(&rest[..rest.partition_point(|it| it.original == group[0].0)]);
            group.iter().for_each(|&(_, offset, binding)| rebinder.split(binding, offset, &mut origins.bindings));
        }
    }
    func.origins = Some(origins);
}

struct Rebinder<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    /// Sorted: each place, with each block that has code from it or from a call inlined there.
    blocks: Vec<(Place, Block)>,
    /// What the value in hand means in each block that has been looked at.
    meanings: FxHashMap<Block, Option<Value>>,
    steps: usize,
}

impl Rebinder<'_> {
    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps > 0
    }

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

    fn split(&mut self, binding: Binding, offset: i32, out: &mut Vec<Binding>) {
        let mut index = self.blocks.partition_point(|it| it.0 < binding.first);
        let mut previous = None;
        while let Some(&(place, block)) = self.blocks.get(index).filter(|it| it.0 <= binding.last) {
            let mut agreed = self.meaning(block);
            while let Some(&(_, other)) = self.blocks.get(index).filter(|it| it.0 == place) {
                if !self.step() {
                    return;
                }
                agreed = agreed.filter(|&value| self.meaning(other) == Some(value));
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
