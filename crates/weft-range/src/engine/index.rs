//! Where each value is narrowed: the index behind range queries.
//!
//! ```text
//!     %small = ult %x, 10
//!     br %small, then, else          point 2
//! then:                              points 3 to 5: a site, with entries for %small and %x
//!     %v = load.i32 %p
//!     ...                            point 5: a site inside that one, with an entry for %p
//! ```
//!
//! Program points are numbered in dominator-tree preorder. A *site* narrows some values: a branch edge, a join whose
//! edges all do, or an instruction that would have been undefined otherwise. It *governs* the points it dominates,
//! which are one interval. Each of its values has an *entry*. One value's intervals nest, and the innermost one around
//! a point stands for all that is known of the value there.
//!
//! Cost: at most `limits::VALUES_PER_SITE` entries per site, however many queries follow. A look-up walks a short list,
//! or else makes a binary search.

use crate::limits;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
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

/// Why a site narrows its values.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// Stands for the absence of a site.
    Nothing,
    Edge(Edge),
    /// The instruction has run. It must not vouch for its own operands, or it could be hoisted out from under its
    /// guard, so the site begins after it.
    After(Value),
    Join(Block),
}

/// Site 0 stands for none. It governs every point.
#[derive(Clone, Copy)]
pub struct Site {
    pub cause: Cause,
    /// It governs the points from `start` up to, but not including, `end`.
    pub start: u32,
    pub end: u32,
    /// The site that governs it.
    pub outer: u32,
    pub first_entry: u32,
    pub entry_count: u8,
    /// Whether its condition compares values with each other.
    pub is_relational: bool,
}

/// Entry 0 stands for none. Its site is site 0.
#[derive(Clone, Copy)]
pub struct Entry {
    pub value: Value,
    pub site: u32,
    /// The value's entry that governs this one.
    pub outer: u32,
    /// The value's entry that starts before this one.
    pub previous: u32,
    /// How many entries the value has, up to and including this one.
    pub count: u32,
    /// The nearest of this and its outer entries whose site is relational.
    pub related: u32,
}

/// From this point on, until the next segment, this is a value's innermost entry.
#[derive(Clone, Copy)]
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

/// Point 0 is where constants and unreachable code are; nothing is narrowed there.
pub struct Index {
    /// By value: the point just before an instruction, or the start of a parameter's block.
    pub(super) positions: Vec<u32>,
    pub(super) blocks: Vec<BlockPlace>,
    /// By edge: its point.
    pub(super) edges: Vec<u32>,
    /// By point: the innermost site.
    pub(super) governors: Vec<u32>,
    pub(super) sites: Vec<Site>,
    pub(super) entries: Vec<Entry>,
    /// By value: the entry that starts last.
    pub(super) last_entries: Vec<u32>,
    /// For the values that have more than [`limits::LISTED_ENTRIES`].
    pub(super) segments: FxHashMap<Value, Vec<Segment>>,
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
            Point::Before(value) => self.position(value),
            Point::After(value) => {
                let before = self.position(value);
                let has_next = before != 0 && func.op(value) != Op::Param && !func.op(value).is_terminator();
                if has_next { before + 1 } else { before }
            }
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

    #[inline]
    pub fn site(&self, site: u32) -> &Site {
        &self.sites[site as usize]
    }

    #[inline]
    pub fn entry(&self, entry: u32) -> &Entry {
        &self.entries[entry as usize]
    }

    #[inline]
    pub fn site_of(&self, entry: u32) -> &Site {
        self.site(self.entry(entry).site)
    }

    #[inline]
    pub fn entries_of(&self, site: u32) -> &[Entry] {
        let site = self.site(site);
        &self.entries[site.first_entry as usize..][..site.entry_count.into()]
    }

    /// The innermost site of a point. Points that share it know the same.
    #[inline]
    pub fn governor(&self, position: u32) -> u32 {
        self.governors[position as usize]
    }

    /// Where the innermost site of a point begins. What was defined since then has not been narrowed.
    #[inline]
    pub fn last_narrowing(&self, position: u32) -> u32 {
        self.site(self.governor(position)).start
    }

    /// The sites that govern a point, from the innermost outward, with their numbers.
    #[inline]
    pub fn sites_at(&self, position: u32) -> impl Iterator<Item = (u32, &Site)> {
        let numbers = std::iter::successors(Some(self.governor(position)), |&site| Some(self.site(site).outer));
        numbers.take_while(|&site| site != 0).map(|site| (site, self.site(site)))
    }

    /// The value's entries that govern a point, from the innermost outward.
    pub fn entries_at(&self, value: Value, position: u32) -> impl Iterator<Item = &Entry> {
        let innermost = self.entry(self.entry_at(value, position));
        std::iter::successors(Some(innermost), |entry| Some(self.entry(entry.outer)))
            .take_while(|entry| entry.site != 0)
    }

    /// The value's innermost entry at a point.
    #[inline]
    pub fn entry_at(&self, value: Value, position: u32) -> u32 {
        let mut number = self.last_entries[value.index()];
        while number != 0 {
            let entry = self.entry(number);
            if entry.count > limits::LISTED_ENTRIES {
                return self.search_segments(value, position);
            }

            let site = self.site(entry.site);
            if position < site.start {
                number = entry.previous;
            } else if position >= site.end {
                number = entry.outer;
            } else {
                break;
            }
        }
        number
    }

    fn search_segments(&self, value: Value, position: u32) -> u32 {
        let segments = &self.segments[&value];
        let begun = segments.partition_point(|segment| segment.start <= position);
        segments[..begun].last().map_or(0, |segment| segment.entry)
    }
}
