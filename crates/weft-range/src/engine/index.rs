//! Where each value learns something: the index behind range queries.
//!
//! Program points are numbered in dominator-tree preorder. A *site* narrows some values: a branch
//! edge, a join whose edges all do, or an instruction that would have been undefined otherwise. It
//! governs the points it dominates, which are one interval. Each of its values has an *entry*. One
//! value's intervals nest, so a binary search finds the innermost entry at any point.
//!
//! Cost: at most `limits::VALUES_PER_SITE` entries per site, however many queries follow.

use cranelift_entity::EntityRef;
use weft_ir::{Block, Edge, Function, Op, Value};

/// A place in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// After the block's parameters, before its first instruction.
    Start(Block),
    /// Just before the terminator.
    End(Block),
    Before(Value),
    After(Value),
    /// After the terminator has chosen the edge, before the arguments are passed.
    Edge(Edge),
}

/// What makes a site teach.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// Stands for the absence of a site.
    Nothing,
    Edge(Edge),
    /// The instruction has run. It must not vouch for its own operands, or it could be hoisted out
    /// from under its guard, so the site begins after it.
    After(Value),
    Join(Block),
}

#[derive(Clone, Copy)]
pub struct Site {
    pub cause: Cause,
    /// The first point that it governs.
    pub start: u32,
    /// The site that governs it.
    pub outer: u32,
    /// Its entries run from here to the next site's first.
    pub first_entry: u32,
}

/// Site 0 and entry 0 stand for none.
#[derive(Clone, Copy)]
pub struct Entry {
    pub value: Value,
    pub site: u32,
    /// The value's entry that governs this one.
    pub outer: u32,
    /// The nearest of this and its outer entries whose site compares values with each other.
    pub related: u32,
}

/// From this point on, until the next segment, this is a value's innermost entry.
#[derive(Clone, Copy, Default)]
pub struct Segment {
    pub start: u32,
    pub entry: u32,
}

#[derive(Clone, Copy, Default)]
pub struct BlockPlace {
    pub start: u32,
    /// If an edge leads back to the block, where its records begin among those of all such blocks, plus one.
    pub cycle: u32,
}

/// Point 0 is where constants and unreachable code are; no site governs it.
pub struct Index {
    /// By value: the point just before an instruction, or the start of a parameter's block.
    pub(super) positions: Vec<u32>,
    pub(super) blocks: Vec<BlockPlace>,
    pub(super) edges: Vec<u32>,
    /// By point: the innermost site.
    pub(super) governors: Vec<u32>,
    pub(super) sites: Vec<Site>,
    pub(super) entries: Vec<Entry>,
    /// By value, and one more: where its segments begin.
    pub(super) first_segments: Vec<u32>,
    pub(super) segments: Vec<Segment>,
    /// One for each block that an edge leads back to, and one for each of its parameters.
    pub(super) cycle_records: u32,
}

impl Index {
    #[inline]
    pub fn position(&self, value: Value) -> u32 {
        self.positions[value.index()]
    }

    #[inline]
    pub fn start(&self, block: Block) -> u32 {
        self.blocks[block.index()].start
    }

    /// Zero for an edge of an unreachable block.
    #[inline]
    pub fn on(&self, edge: Edge) -> u32 {
        self.edges[edge.index()]
    }

    #[inline]
    pub fn number(&self, func: &Function, point: Point) -> u32 {
        match point {
            Point::Start(block) => self.start(block),
            Point::End(block) => self.position(func.end_of(block)),
            Point::After(value) if func.op(value) != Op::Param && !func.op(value).is_terminator() => {
                self.position(value) + u32::from(self.position(value) != 0)
            }
            Point::Before(value) | Point::After(value) => self.position(value),
            Point::Edge(edge) => self.on(edge),
        }
    }

    pub fn point_count(&self) -> usize {
        self.governors.len()
    }

    /// Whether the edge closes a cycle. Everything else that a range depends on lies at an earlier point.
    #[inline]
    pub fn retreats(&self, func: &Function, edge: Edge) -> bool {
        self.start(func.source(edge)) >= self.start(func.target(edge))
    }

    #[inline]
    pub fn is_cyclic(&self, block: Block) -> bool {
        self.blocks[block.index()].cycle != 0
    }

    /// The sites that govern a point, from the innermost outward, with their numbers.
    #[inline]
    pub fn sites_at(&self, position: u32) -> impl Iterator<Item = (u32, &Site)> {
        let numbers =
            std::iter::successors(Some(self.governors[position as usize]), |&site| Some(self.site(site).outer));
        numbers.take_while(|&site| site != 0).map(|site| (site, self.site(site)))
    }

    /// The innermost site of a point. Points that share it know the same.
    #[inline]
    pub fn governor(&self, position: u32) -> u32 {
        self.governors[position as usize]
    }

    /// Where the innermost site of a point begins: nothing there is news to what was defined since.
    #[inline]
    pub fn latest_news(&self, position: u32) -> u32 {
        self.site(self.governor(position)).start
    }

    #[inline]
    pub fn site(&self, site: u32) -> &Site {
        &self.sites[site as usize]
    }

    #[inline]
    pub fn entry(&self, entry: u32) -> &Entry {
        &self.entries[entry as usize]
    }

    #[inline]
    pub fn entries_of(&self, site: u32) -> impl Iterator<Item = &Entry> {
        self.entries[self.site(site).first_entry as usize..].iter().take_while(move |entry| entry.site == site)
    }

    /// The value's innermost entry at a point.
    #[inline]
    pub fn entry_at(&self, value: Value, position: u32) -> u32 {
        let (first, end) = (self.first_segments[value.index()], self.first_segments[value.index() + 1]);
        let segments = &self.segments[first as usize..end as usize];
        let begun = segments.partition_point(|segment| segment.start <= position);
        if begun == 0 { 0 } else { segments[begun - 1].entry }
    }
}
