//! Where each value is live.
//!
//! Each value is followed backwards from its uses to its definition. That costs values times blocks, so a block
//! lets only [`limits::tracked_per_block`] values through, the hottest first. A value that is turned away becomes
//! *resident*: it is stored when defined, reloaded when used, and known to be live only within a loose interval.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::limits;
use super::program::{Origin, POINTS_PER_STEP, Point, Program, use_point};
use crate::groups::Groups;
use crate::mir::{Block, Reg};

/// Where a value is live in more than one block of so many, a look at all blocks costs less than sorting its own.
const BLOCKS_PER_SORTED: usize = 16;

/// Room is reserved for so many values in each block.
const USUAL_LIVE_VALUES: usize = 12;

/// The points `from..to`, all in one block.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub block: Block,
    pub from: Point,
    pub to: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// A parameter that nothing reads, or a name that nothing mentions.
    Unused,
    /// One short segment.
    Local,
    /// One segment, too long to be worth planning.
    LongLocal,
    Global,
    /// Has no segments, and can be had from memory or by rematerializing wherever it is used.
    Resident,
}

pub struct Liveness {
    pub extents: PrimaryMap<Reg, Extent>,
    segments: Vec<Segment>,
    ranges: Vec<Range<u32>>,
    live_in: Groups<Reg>,
    live_out: Groups<Reg>,
    /// Edges and instructions walked.
    pub work: usize,
}

/// What the walk of one value knows of a block. Each field holds the last value for which it was true.
#[derive(Clone, Copy)]
struct Marks {
    live_in: Reg,
    live_out: Reg,
    used: Reg,
    last_use: Point,
    visitors: u32,
}

struct Walker<'a> {
    program: &'a Program<'a>,
    marks: Vec<Marks>,
    capacity: u32,
    /// The blocks that the current value is live into.
    visited: Vec<Block>,
    live_in: Vec<(Block, Reg)>,
    live_out: Vec<(Block, Reg)>,
    work: usize,
}

impl Liveness {
    /// Unless `track`, every value that leaves its block is resident.
    pub fn new(program: &Program<'_>, track: bool) -> Liveness {
        let count = program.values.len();
        let mut extents = PrimaryMap::with_capacity(count);
        let mut segments = Vec::with_capacity(count + USUAL_LIVE_VALUES * program.func.blocks.len());
        let mut ranges = vec![0..0; count];
        let mut globals = Vec::new();
        for value in program.values.keys() {
            let (extent, segment) = classify(program, value, track);
            extents.push(extent);
            if let Some(segment) = segment {
                ranges[value.index()] = segments.len() as u32..segments.len() as u32 + 1;
                segments.push(segment);
            } else if extent == Extent::Global {
                globals.push(value);
            }
        }
        let mut walker = Walker::new(program);
        if globals.len() > walker.capacity as usize {
            globals.sort_by_cached_key(|&value| std::cmp::Reverse(weight(program, value).to_bits()));
        }

        for value in globals {
            let start = segments.len();
            if walker.walk(value) {
                walker.record(value, &mut segments);
                ranges[value.index()] = start as u32..segments.len() as u32;
            } else {
                extents[value] = Extent::Resident;
            }
        }
        let by_block = |pairs: &[(Block, Reg)]| {
            Groups::new(program.func.blocks.len(), pairs.iter().map(|&(block, value)| (block.index(), value)))
        };
        let live_in = by_block(&walker.live_in);
        let live_out = by_block(&walker.live_out);
        Liveness { extents, segments, ranges, live_in, live_out, work: walker.work }
    }

    /// In rising order.
    #[inline]
    pub fn segments(&self, value: Reg) -> &[Segment] {
        let range = &self.ranges[value.index()];
        &self.segments[range.start as usize..range.end as usize]
    }

    /// Without the block's parameters and resident values.
    pub fn live_in(&self, block: Block) -> &[Reg] {
        &self.live_in[block.index()]
    }

    /// Without resident values, and those that leave only as arguments.
    pub fn live_out(&self, block: Block) -> &[Reg] {
        &self.live_out[block.index()]
    }

    #[inline]
    pub fn is_resident(&self, value: Reg) -> bool {
        self.extents[value] == Extent::Resident
    }
}

fn weight(program: &Program<'_>, value: Reg) -> f32 {
    let mentions = program.mentions_of(value).iter().map(|&index| &program.mentions[index as usize]);
    mentions.map(|mention| program.frequency(program.block_of(mention))).sum()
}

/// Settles every value but the global ones, which need a walk.
fn classify(program: &Program<'_>, value: Reg, track: bool) -> (Extent, Option<Segment>) {
    let data = &program.values[value];
    let Some(&last) = program.mentions_of(value).last() else { return (Extent::Unused, None) };
    let last = &program.mentions[last as usize];
    match data.origin {
        Origin::Missing => panic!("machine code uses {value:?}, which is never defined"),
        Origin::Floating(_) => (Extent::Resident, None),
        Origin::Hoisted(_) => (Extent::Global, None),
        _ if program.block_of(last) != data.block => (if track { Extent::Global } else { Extent::Resident }, None),
        _ => {
            // An unread early definition still needs its register until the instruction ends.
            let to = if last.role.is_def() { use_point(last.step + 1) } else { last.point() + 1 };
            let long = to - data.defined_at > limits::LONGEST_PLANNED_LOCAL * POINTS_PER_STEP;
            let segment = Segment { block: data.block, from: data.defined_at, to };
            (if long { Extent::LongLocal } else { Extent::Local }, Some(segment))
        }
    }
}

impl<'a> Walker<'a> {
    fn new(program: &'a Program<'a>) -> Walker<'a> {
        let blank = Marks { live_in: Reg::NONE, live_out: Reg::NONE, used: Reg::NONE, last_use: 0, visitors: 0 };
        let marks = vec![blank; program.func.blocks.len()];
        let capacity = limits::tracked_per_block(marks.len());
        let visited = Vec::with_capacity(marks.len());
        let live_in = Vec::with_capacity(USUAL_LIVE_VALUES * (marks.len() - 1));
        let live_out = Vec::with_capacity(live_in.capacity());
        Walker { program, marks, capacity, visited, live_in, live_out, work: 0 }
    }

    /// Marks the blocks where the value is live, unless one turns it away. A failed walk still counts as a visit,
    /// which is what bounds the total.
    fn walk(&mut self, value: Reg) -> bool {
        let program = self.program;
        let data = &program.values[value];
        let hoisted = matches!(data.origin, Origin::Hoisted(_));
        let mut allowance = limits::FREE_LIVENESS_WORK;
        self.visited.clear();
        for &index in program.mentions_of(value) {
            let mention = &program.mentions[index as usize];
            let block = program.block_of(mention);
            let marks = &mut self.marks[block.index()];
            marks.used = value;
            marks.last_use = mention.point();
            if hoisted || block != data.block {
                self.enter(block, value);
            }
        }
        if !hoisted && !self.admit(data.block, 0, &mut allowance) {
            return false;
        }
        let mut next = 0;
        while let Some(&block) = self.visited.get(next) {
            next += 1;
            let arrivals = program.arrivals.at(block);
            if !self.admit(block, arrivals.len() as u32, &mut allowance) {
                return false;
            }
            assert!(hoisted || !arrivals.is_empty(), "machine code uses {value:?} where its definition does not reach");
            for arrival in arrivals {
                // A hoisted value is made on the way into its loop.
                if hoisted && block == data.block && arrival.from < block {
                    continue;
                }
                self.marks[arrival.from.index()].live_out = value;
                if hoisted || arrival.from != data.block {
                    self.enter(arrival.from, value);
                }
            }
        }
        true
    }

    #[inline]
    fn enter(&mut self, block: Block, value: Reg) {
        if std::mem::replace(&mut self.marks[block.index()].live_in, value) != value {
            self.visited.push(block);
        }
    }

    #[inline]
    fn admit(&mut self, block: Block, edges: u32, allowance: &mut u32) -> bool {
        let cost = 1 + edges + (self.program.exit_step(block) - self.program.first_step(block)) / 8;
        let visitors = &mut self.marks[block.index()].visitors;
        if cost > *allowance && *visitors >= self.capacity {
            return false;
        }
        *allowance = allowance.saturating_sub(cost);
        *visitors += 1;
        self.work += cost as usize;
        true
    }

    fn record(&mut self, value: Reg, segments: &mut Vec<Segment>) {
        let data = &self.program.values[value];
        let home = Some(data.block).filter(|_| !matches!(data.origin, Origin::Hoisted(_)));
        self.visited.extend(home);
        if self.visited.len() * BLOCKS_PER_SORTED > self.marks.len() {
            let is_visited = |block: &Block| Some(*block) == home || self.marks[block.index()].live_in == value;
            self.visited.clear();
            self.visited.extend((0..self.marks.len()).map(Block::new).filter(is_visited));
        } else {
            self.visited.sort_unstable();
        }
        for &block in &self.visited {
            let marks = &self.marks[block.index()];
            let points = self.program.points(block);
            let enters = marks.live_in == value;
            let leaves = marks.live_out == value;
            if enters {
                self.live_in.push((block, value));
            }
            if leaves {
                self.live_out.push((block, value));
            }
            debug_assert!(leaves || marks.used == value);
            let from = if enters { points.start } else { data.defined_at };
            segments.push(Segment { block, from, to: if leaves { points.end } else { marks.last_use + 1 } });
        }
    }
}
