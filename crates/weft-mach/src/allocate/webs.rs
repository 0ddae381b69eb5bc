//! Which values should share a register: coalescing.
//!
//! A *web* is a set of values, never live at once, that are joined by block arguments or two-address instructions.
//! Each grows from its hottest parameter, always along the hottest remaining tie, while a bit set over the points
//! tells whether a newcomer overlaps it. A value asks a bounded number of webs, so the cost is that of liveness.

use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::limits;
use super::liveness::{Extent, Liveness, Segment};
use super::program::{Origin, Program, use_point};
use crate::groups::Groups;
use crate::mir::{Operand, Reg, Role};

/// A copy on an edge may cost a jump as well, and no three-address form can absorb it.
const ARGUMENT_WEIGHT: f32 = 3.0;

pub struct Webs {
    /// Each web is named by one of its members.
    leaders: Vec<Reg>,
    members: Groups<Reg>,
}

impl Webs {
    pub fn new(program: &Program<'_>, liveness: &Liveness) -> Webs {
        let count = program.values.len();
        let ties = ties(program, liveness);
        let both_ways = ties.iter().flat_map(|&(a, b, weight)| [(a.index(), (weight, b)), (b.index(), (weight, a))]);
        let mut grower = Grower {
            liveness,
            neighbours: Groups::new(count, both_ways),
            leaders: vec![Reg::NONE; count],
            refusals: vec![(Reg::NONE, 0); count],
            taken: vec![0; use_point(program.step_count()) as usize / 64 + 1],
            queue: BinaryHeap::new(),
            members: Vec::new(),
        };
        let mut parameters: Vec<Reg> =
            program.func.blocks.values().flat_map(|data| data.parameters.iter().copied()).collect();
        parameters.sort_by_key(|&value| std::cmp::Reverse(program.frequency(program.values[value].block).to_bits()));
        for seed in parameters.into_iter().chain(program.values.keys()) {
            grower.grow(seed);
        }
        let leaders = grower.leaders;
        let members =
            Groups::new(count, leaders.iter().zip(0..).map(|(leader, value)| (leader.index(), Reg::from_index(value))));
        Webs { leaders, members }
    }

    #[inline]
    pub fn leader(&self, value: Reg) -> Reg {
        self.leaders[value.index()]
    }

    /// Empty for a value that leads no web.
    #[inline]
    pub fn members(&self, leader: Reg) -> &[Reg] {
        &self.members[leader.index()]
    }
}

/// Pairs of values that would save a copy by sharing a register, with the bits of its frequency, which order alike.
fn ties(program: &Program<'_>, liveness: &Liveness) -> Vec<(Reg, Reg, u32)> {
    let mut ties = Vec::new();
    let mut tie = |a: Reg, b: Reg, weight: f32| {
        let joins = |value: Reg| {
            matches!(liveness.extents[value], Extent::Local | Extent::Global)
                && matches!(program.values[value].origin, Origin::Instruction | Origin::Parameter)
        };
        if a != b && joins(a) && joins(b) {
            ties.push((a, b, weight.to_bits()));
        }
    };
    for block in program.func.blocks.keys().filter(|&block| !program.func.blocks[block].parameters.is_empty()) {
        for arrival in program.arrivals.at(block) {
            for (parameter, argument) in program.bindings(block, arrival) {
                tie(parameter, argument, arrival.frequency * ARGUMENT_WEIGHT);
            }
        }
    }
    for mention in &program.mentions {
        let Role::Tied(position) = mention.role else { continue };
        let mentions = program.mentions_at(mention.step);
        let frequency = program.frequency(program.block_of(mention));
        let result = program.tied_result(mention.step, position);
        tie(result, mention.value, frequency);
        if program.is_binary(mention.step) && mention.operand == 1 {
            let inst = program.steps[mention.step as usize].inst;
            let mut operands = SmallVec::<[Operand; 4]>::from_slice(program.func.code.operands(inst));
            if program.target.commute(inst.opcode, &mut operands).is_some() {
                tie(result, mentions[2].value, frequency * 0.99);
            }
        }
    }
    ties
}

struct Grower<'a> {
    liveness: &'a Liveness,
    neighbours: Groups<(u32, Reg)>,
    leaders: Vec<Reg>,
    /// The last web that refused each value, and how many have.
    refusals: Vec<(Reg, u8)>,
    /// The points where the growing web is live.
    taken: Vec<u64>,
    queue: BinaryHeap<(u32, Reg)>,
    members: Vec<Reg>,
}

impl Grower<'_> {
    fn grow(&mut self, seed: Reg) {
        if !self.leaders[seed.index()].is_none() {
            return;
        }
        if self.neighbours[seed.index()].iter().all(|&(_, other)| !self.leaders[other.index()].is_none()) {
            self.leaders[seed.index()] = seed;
            return;
        }
        self.add(seed, seed);
        while let Some((_, value)) = self.queue.pop() {
            let (refuser, count) = self.refusals[value.index()];
            if !self.leaders[value.index()].is_none() || refuser == seed || count >= limits::JOIN_ATTEMPTS {
                continue;
            }
            if self.liveness.segments(value).iter().flat_map(words).any(|(word, bits)| self.taken[word] & bits != 0) {
                self.refusals[value.index()] = (seed, count + 1);
            } else {
                self.add(value, seed);
            }
        }
        for member in self.members.drain(..) {
            self.liveness.segments(member).iter().flat_map(words).for_each(|(word, _)| self.taken[word] = 0);
        }
    }

    fn add(&mut self, value: Reg, leader: Reg) {
        self.leaders[value.index()] = leader;
        self.members.push(value);
        self.liveness.segments(value).iter().flat_map(words).for_each(|(word, bits)| self.taken[word] |= bits);
        self.queue
            .extend(self.neighbours[value.index()].iter().filter(|(_, other)| self.leaders[other.index()].is_none()));
    }
}

/// The words of a bit set that a segment covers, with its bits in each.
fn words(segment: &Segment) -> impl Iterator<Item = (usize, u64)> + use<> {
    let first = segment.from as usize;
    let last = segment.to as usize - 1;
    (first / 64..last / 64 + 1).map(move |word| {
        let low = if word == first / 64 { u64::MAX << (first % 64) } else { u64::MAX };
        let high = if word == last / 64 { u64::MAX >> (63 - last % 64) } else { u64::MAX };
        (word, low & high)
    })
}
