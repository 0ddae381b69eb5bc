//! Where spilled values go.
//!
//! A web has one cell, so a spilled variable needs no copy where paths join. Webs and resident values that are tied
//! by block arguments share a cell too, when one's interval ends before the other's begins. After allocation, the
//! cells that were used are packed into stack slots by a linear scan over those intervals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::action::{Cell, Place};
use super::limits;
use super::liveness::{Extent, Liveness};
use super::program::{Origin, Point, Program, use_point};
use super::webs::Webs;
use crate::mir::{Block, Reg, Slot, SlotData};

/// The points `from..to` in block order, which cover a live range and perhaps much else.
#[derive(Clone, Copy, Debug)]
struct Interval {
    from: Point,
    to: Point,
}

impl Interval {
    const EMPTY: Interval = Interval { from: Point::MAX, to: 0 };

    fn cover(&mut self, other: Interval) {
        *self = Interval { from: self.from.min(other.from), to: self.to.max(other.to) };
    }
}

pub struct Cells {
    /// Each cell is numbered as one of its values.
    of_value: Vec<Cell>,
    intervals: Vec<Interval>,
}

impl Cells {
    pub fn new(program: &Program<'_>, liveness: &Liveness, webs: &Webs) -> Cells {
        let own = |value: Reg| if program.func.returns_twice { value } else { webs.leader(value) };
        let of_value: Vec<Cell> = program.values.keys().map(|value| Cell(own(value).index() as u32)).collect();
        let mut cells = Cells { intervals: vec![Interval::EMPTY; of_value.len()], of_value };
        let mut cycles = None;
        for (value, data) in &program.values {
            let interval = match liveness.segments(value) {
                segments @ [first, ..] => Interval { from: first.from, to: segments[segments.len() - 1].to },
                [] if liveness.is_resident(value) && data.floating().is_none() => {
                    cycles.get_or_insert_with(|| Cycles::new(program)).interval(program, value)
                }
                [] => continue,
            };
            cells.intervals[cells.of_value[value.index()].0 as usize].cover(interval);
        }
        if !program.func.returns_twice {
            cells.merge_across_edges(program, liveness);
        }
        cells
    }

    /// Forward edges go first: merging the two ends of a loop would cover everything between them.
    fn merge_across_edges(&mut self, program: &Program<'_>, liveness: &Liveness) {
        let mergeable = |value: Reg| {
            liveness.extents[value] != Extent::Unused
                && matches!(program.values[value].origin, Origin::Instruction | Origin::Parameter)
        };
        for backward in [false, true] {
            for (block, _) in program.func.blocks.iter().filter(|(_, data)| !data.parameters.is_empty()) {
                for arrival in program.arrivals.at(block).iter().filter(|arrival| (arrival.from >= block) == backward) {
                    for (parameter, argument) in
                        program.bindings(block, arrival).filter(|&(a, b)| mergeable(a) && mergeable(b))
                    {
                        let kept = self.find(parameter.index());
                        let merged = self.find(argument.index());
                        let one = self.intervals[kept];
                        let other = self.intervals[merged];
                        if one.to <= other.from || other.to <= one.from {
                            self.of_value[merged] = Cell(kept as u32);
                            self.intervals[kept].cover(other);
                        }
                    }
                }
            }
        }
        for value in 0..self.of_value.len() {
            self.of_value[value] = Cell(self.find(value) as u32);
        }
    }

    fn find(&mut self, value: usize) -> usize {
        let mut root = value;
        while self.of_value[root].0 as usize != root {
            root = self.of_value[root].0 as usize;
        }
        let mut next = value;
        while next != root {
            next = std::mem::replace(&mut self.of_value[next], Cell(root as u32)).0 as usize;
        }
        root
    }

    #[inline]
    pub fn of(&self, value: Reg) -> Cell {
        self.of_value[value.index()]
    }

    /// Covers every point at which the cell holds a live value.
    pub fn points(&self, cell: Cell) -> Range<Point> {
        let interval = self.intervals[cell.0 as usize];
        interval.from..interval.to
    }

    /// Where a value is when it is in no register.
    #[inline]
    pub fn backing(&self, program: &Program<'_>, value: Reg) -> Place {
        if program.values[value].floating().is_some() { Place::Floating(value) } else { Place::Cell(self.of(value)) }
    }

    /// Two cells that hold no value, for untangling parallel moves.
    pub fn scratch(&self) -> [Cell; 2] {
        [0, 1].map(|which| Cell(self.of_value.len() as u32 + which))
    }

    /// Gives a slot to each cell in `used`.
    pub fn pack(
        &self,
        program: &Program<'_>,
        used: impl Iterator<Item = Cell>,
        slots: &mut PrimaryMap<Slot, SlotData>,
    ) -> Packing {
        let mut used: Vec<Cell> = used.collect();
        if used.is_empty() {
            return Packing(Vec::new());
        }
        used.sort_unstable();
        used.dedup();
        let everywhere = Interval { from: 0, to: Point::MAX };
        let mut needs: Vec<(Interval, u8)> = self.intervals.iter().map(|&interval| (interval, 0)).collect();
        needs.extend([(everywhere, program.vector_bytes); 2]);
        for (value, data) in &program.values {
            let (interval, bytes) = &mut needs[self.of(value).0 as usize];
            *bytes = data.bytes.max(*bytes);
            if program.func.returns_twice {
                *interval = everywhere;
            } else if data.origin == Origin::Parameter {
                // It is written on its edges, while all that leaves the blocks before is still being read.
                for arrival in program.arrivals.at(data.block) {
                    let exit = program.exit_step(arrival.from);
                    interval.cover(Interval { from: use_point(exit), to: use_point(exit + 1) });
                }
            }
        }
        used.sort_by_key(|cell| needs[cell.0 as usize].0.from);
        let most_align = if program.func.may_realign { u32::MAX } else { program.target.conventions().stack_align };
        let mut packing = vec![None; needs.len()];
        let mut by_size: [BinaryHeap<(Reverse<Point>, Slot)>; 7] = Default::default();
        for cell in used {
            let (interval, bytes) = needs[cell.0 as usize];
            let busy_until = &mut by_size[bytes.ilog2() as usize];
            let free = busy_until.peek().is_some_and(|&(Reverse(end), _)| end <= interval.from);
            let reused = if free { busy_until.pop().map(|(_, slot)| slot) } else { None };
            let align = most_align.min(bytes.into());
            let slot = reused.unwrap_or_else(|| slots.push(SlotData { bytes: bytes.into(), align }));
            busy_until.push((Reverse(interval.to), slot));
            packing[cell.0 as usize] = Some(slot);
        }
        Packing(packing)
    }
}

pub struct Packing(Vec<Option<Slot>>);

impl Packing {
    pub fn get(&self, cell: Cell) -> Option<Slot> {
        *self.0.get(cell.0 as usize)?
    }

    pub fn slot(&self, cell: Cell) -> Slot {
        self.0[cell.0 as usize].expect("every cell in use has a slot")
    }
}

/// Stretches of the block order that control can go round, widened until any two are nested or apart.
pub struct Cycles {
    spans: Vec<Span>,
    innermost: Vec<Option<u32>>,
}

struct Span {
    first: Block,
    last: Block,
    parent: Option<u32>,
}

impl Cycles {
    pub fn new(program: &Program<'_>) -> Cycles {
        let mut spans: Vec<Span> = Vec::new();
        let mut outermost: Vec<usize> = Vec::new();
        for first in program.func.blocks.keys().rev().filter(|&block| program.arrivals.closes_cycle(block)) {
            let mut last = program.arrivals.at(first).last().map_or(first, |arrival| arrival.from);
            while let Some(inner) = outermost.pop_if(|inner| spans[*inner].first <= last) {
                spans[inner].parent = Some(spans.len() as u32);
                last = last.max(spans[inner].last);
            }
            outermost.push(spans.len());
            spans.push(Span { first, last, parent: None });
        }
        let mut current = None::<u32>;
        let mut unopened = spans.len();
        let innermost = program.func.blocks.keys().map(|block| {
            while let Some(span) = current.map(|span| &spans[span as usize]).filter(|span| span.last < block) {
                current = span.parent;
            }
            if unopened > 0 && spans[unopened - 1].first == block {
                unopened -= 1;
                current = Some(unopened as u32);
            }
            current
        });
        Cycles { innermost: innermost.collect(), spans }
    }

    /// The first block of the outermost cycle around this one.
    pub fn outermost_start(&self, block: Block) -> Option<Block> {
        let around = std::iter::successors(self.innermost[block.index()], |&span| self.spans[span as usize].parent);
        around.last().map(|span| self.spans[span as usize].first)
    }

    /// From the definition to the last use, and on to the end of every cycle round that use but not the definition.
    fn interval(&self, program: &Program<'_>, value: Reg) -> Interval {
        let data = &program.values[value];
        let last = &program.mentions[*program.mentions_of(value).last().expect("a resident value is used") as usize];
        let mut interval = Interval { from: data.defined_at, to: last.point() + 1 };
        let mut around = self.innermost[program.block_of(last).index()];
        for _ in 0..limits::CYCLE_DEPTH {
            let Some(span) = around.map(|span| &self.spans[span as usize]).filter(|span| span.first > data.block)
            else {
                return interval;
            };
            interval.to = program.points(span.last).end;
            around = span.parent;
        }
        Interval { to: use_point(program.step_count()), ..interval }
    }
}
