//! A web's life, cut into *gaps*: the stretches between its mentions and the ends of blocks.
//!
//! A gap is the unit of the plan. It is spent wholly in one register or wholly in memory.

use std::ops::Range;

use cranelift_entity::EntityRef;

use crate::allocate::limits;
use crate::allocate::liveness::{Liveness, Segment};
use crate::allocate::program::{Origin, Point, Program};
use crate::allocate::webs::Webs;
use crate::mir::{PReg, Reg, RegSet};

/// What a mention asks of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// A register, which is set aside at its point beforehand.
    Register,
    /// Nothing more than a memory operand or a load straight to where the value is wanted.
    Folded,
    Loaded,
    /// Nothing: an argument for a parameter of its own web.
    Joined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Entry,
    Def,
    Use,
}

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub value: Reg,
    pub segment: Segment,
    pub frequency: f32,
    /// The range of the web's links that lead to it.
    first_link: u32,
    end_of_links: u32,
    /// How often it is entered from the block's other edges.
    pub unlinked: f32,
    pub start: Start,
    /// The mention that it begins with, unless it begins at the block's entry.
    pub opener: u32,
    /// How the use that ends it reads the value; none if it ends with the block.
    pub closer: Option<Demand>,
    /// The registers that its two mentions demand.
    pub fixed: [Option<PReg>; 2],
    pub reg: Option<PReg>,
}

impl Gap {
    pub fn is_whole_block(&self) -> bool {
        self.start == Start::Entry && self.closer.is_none()
    }

    /// The points where holding a register through it takes one more than has been set aside.
    pub fn extra_points(&self) -> (Point, Point) {
        let from = self.segment.from + u32::from(self.start != Start::Entry);
        (from, self.segment.to - u32::from(self.closer == Some(Demand::Register)))
    }
}

/// An edge of the control-flow graph along which the web is live. Gaps are numbered within the web.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: u32,
    pub to: u32,
    pub probability: f32,
    pub frequency: f32,
}

/// Where a web's gaps and links are, in the pools of [`Gaps`].
#[derive(Clone, Debug)]
pub struct Life {
    pub gaps: Range<usize>,
    /// Ordered by the gap they lead to.
    pub links: Range<usize>,
}

/// One web, as the plan has it so far.
#[derive(Clone, Copy)]
pub struct WebView<'a> {
    pub gaps: &'a [Gap],
    pub links: &'a [Link],
    /// The registers that each gap cannot have.
    pub blocked: &'a [RegSet],
    pub reload_cost: f32,
    /// Rematerialized, so never stored, and absent wherever no link brings it.
    pub floating: bool,
}

impl WebView<'_> {
    #[inline]
    pub fn links_into(&self, gap: &Gap) -> &[Link] {
        &self.links[gap.first_link as usize..gap.end_of_links as usize]
    }
}

pub struct Gaps {
    pub gaps: Vec<Gap>,
    pub links: Vec<Link>,
    /// For each block, the last web that left it, and by which gap.
    tails: Vec<(Reg, u32)>,
}

impl Gaps {
    pub fn new(program: &Program<'_>) -> Gaps {
        Gaps {
            gaps: Vec::with_capacity(64 + 4 * program.func.blocks.len()),
            links: Vec::with_capacity(64 + 4 * program.func.blocks.len()),
            tails: vec![(Reg::NONE, 0); program.func.blocks.len()],
        }
    }

    pub fn add_web(
        &mut self,
        program: &Program<'_>,
        liveness: &Liveness,
        webs: &Webs,
        demands: &[Demand],
        leader: Reg,
    ) -> Life {
        let first_gap = self.gaps.len();
        let first_link = self.links.len();
        for &value in webs.members(leader) {
            self.add_value(program, liveness, demands, value);
        }

        let gaps = &mut self.gaps[first_gap..];
        if webs.members(leader).len() > 1 {
            gaps.sort_by_key(|gap| gap.segment.from);
        }
        link(program, leader, gaps, &mut self.tails, &mut self.links);
        Life { gaps: first_gap..self.gaps.len(), links: first_link..self.links.len() }
    }

    #[inline]
    fn add_value(&mut self, program: &Program<'_>, liveness: &Liveness, demands: &[Demand], value: Reg) {
        let first_point = |mentions: &[u32]| match mentions.first() {
            Some(&index) => program.mentions[index as usize].point(),
            None => Point::MAX,
        };

        let mut mentions = program.mentions_of(value);
        let mut next_point = first_point(mentions);
        for &segment in liveness.segments(value) {
            // A value only passes through most of its blocks.
            if next_point >= segment.to {
                self.cut(program, demands, value, segment, &[]);
                continue;
            }

            let inside =
                mentions.iter().take_while(|&&index| program.mentions[index as usize].point() < segment.to).count();
            self.cut(program, demands, value, segment, &mentions[..inside]);
            mentions = &mentions[inside..];
            next_point = first_point(mentions);
        }
    }

    /// Gives back the room of a web that is done with, if it is the last.
    pub fn forget(&mut self, life: &Life) {
        if life.gaps.end == self.gaps.len() {
            self.gaps.truncate(life.gaps.start);
            self.links.truncate(life.links.start);
        }
    }

    #[inline(always)]
    fn cut(&mut self, program: &Program<'_>, demands: &[Demand], value: Reg, segment: Segment, mentions: &[u32]) {
        let frequency = program.frequency(segment.block);
        let end = program.points(segment.block).end;
        let start = Start::Entry;
        let mut open = Gap {
            value,
            segment,
            frequency,
            first_link: 0,
            end_of_links: 0,
            unlinked: 0.0,
            start,
            opener: 0,
            closer: None,
            fixed: [None; 2],
            reg: None,
        };
        let mut leaves = segment.to == end;
        for &index in mentions {
            let mention = &program.mentions[index as usize];
            let demand = demands[index as usize];
            if demand == Demand::Joined {
                leaves = true;
                continue;
            }
            let point = mention.point();
            if mention.role.is_def() {
                open.start = Start::Def;
            } else {
                // Two uses by one instruction have no gap between them.
                if open.start != Start::Use || open.segment.from != point {
                    let segment = Segment { to: point + 1, ..open.segment };
                    self.gaps.push(Gap {
                        segment,
                        closer: Some(demand),
                        fixed: [open.fixed[0], mention.fixed()],
                        ..open
                    });
                }
                open.start = Start::Use;
            }
            open.segment.from = point;
            open.opener = index;
            open.fixed[0] = mention.fixed();
        }
        if leaves {
            self.gaps.push(Gap { segment: Segment { to: end, ..open.segment }, ..open });
        }
    }
}

/// Adds the links between a web's gaps, which are in order.
fn link(program: &Program<'_>, leader: Reg, gaps: &mut [Gap], tails: &mut [(Reg, u32)], links: &mut Vec<Link>) {
    for (index, gap) in gaps.iter().enumerate() {
        if gap.closer.is_none() {
            tails[gap.segment.block.index()] = (leader, index as u32);
        }
    }

    let mut count = 0;
    for (index, gap) in gaps.iter_mut().enumerate() {
        if gap.start != Start::Entry {
            continue;
        }
        gap.first_link = count;
        let mut linked = 0.0;
        for arrival in program.arrivals.at(gap.segment.block) {
            let (web, from) = tails[arrival.from.index()];
            if web == leader {
                let to = index as u32;
                links.push(Link { from, to, probability: arrival.probability, frequency: arrival.frequency });
                linked += arrival.frequency;
                count += 1;
            } else {
                gap.unlinked += arrival.frequency;
            }
        }
        gap.end_of_links = count;
        // Estimates need not add up, but the chance of a miss must not exceed 1.
        gap.frequency = (linked + gap.unlinked).max(f32::MIN_POSITIVE);
    }
}

/// The price of getting the value back once it has left its register.
pub fn reload_cost(program: &Program<'_>, value: Reg) -> f32 {
    if matches!(program.values[value].origin, Origin::Hoisted(_)) { limits::REMATERIALIZE_COST } else { 1.0 }
}
