//! Which registers are spoken for at each point, and how many are left.

use cranelift_entity::EntityRef;

use crate::allocate::liveness::Segment;
use crate::allocate::program::{Point, Program, clobber_point, def_point, use_point};
use crate::mir::{Block, Class, InstFlags, PReg, RegSet};

#[derive(Clone, Copy)]
struct BlockSummary {
    /// Claimed from end to end, and therefore not marked at the points.
    through: RegSet,
    through_count: [i32; Class::COUNT],
    /// The union and the minimum over the block's points.
    somewhere: RegSet,
    least_room: [i32; Class::COUNT],
}

pub struct Occupancy {
    /// Clobbered, demanded by an instruction or claimed by a value.
    busy: Vec<RegSet>,
    /// Registers of each class that are neither claimed nor set aside for short-lived values.
    room: [Vec<i32>; Class::COUNT],
    blocks: Vec<BlockSummary>,
}

impl Occupancy {
    pub fn new(program: &Program<'_>) -> Occupancy {
        let mut busy = vec![RegSet::EMPTY; use_point(program.step_count()) as usize];
        let blank = BlockSummary {
            through: RegSet::EMPTY,
            through_count: [0; Class::COUNT],
            somewhere: RegSet::EMPTY,
            least_room: [0; Class::COUNT],
        };
        let mut blocks = vec![blank; program.func.blocks.len()];
        for (step, data) in (0..program.step_count()).zip(&program.steps).filter(|(_, data)| data.constrained) {
            let somewhere = &mut blocks[data.block.index()].somewhere;
            *somewhere |= data.clobbers;
            busy[clobber_point(step) as usize] = data.clobbers;
            if data.flags.contains(InstFlags::EARLY_CLOBBERS) {
                busy[use_point(step) as usize] = data.clobbers;
                busy[def_point(step) as usize] = data.clobbers;
            }
            for mention in program.mentions_at(step) {
                if let Some(reg) = mention.fixed() {
                    busy[mention.point() as usize].insert(reg);
                    somewhere.insert(reg);
                }
            }
        }
        Occupancy { busy, room: Default::default(), blocks }
    }

    /// Starts counting. `demand` is how many registers each point must keep for values that the plan does not place.
    pub fn set_aside(&mut self, program: &Program<'_>, class: Class, mut demand: Vec<i32>) {
        let total = program.registers.all(class).len() as i32;
        for count in demand.iter_mut() {
            *count = total - *count;
        }
        for (block, summary) in program.func.blocks.keys().zip(&mut self.blocks) {
            let points = program.points(block);
            let least = demand[points.start as usize..points.end as usize].iter().min();
            summary.least_room[class as usize] = *least.expect("a block has an exit");
        }
        self.room[class as usize] = demand;
    }

    /// What is busy in the segment, apart from the registers that its own ends demand.
    #[inline]
    pub fn busy(&self, segment: Segment, own_first: Option<PReg>, own_last: Option<PReg>) -> RegSet {
        let except = |set: RegSet, own: Option<PReg>| own.map_or(set, |reg| set.without(reg));
        let inside = match self.busy[segment.from as usize..segment.to as usize] {
            [] => RegSet::EMPTY,
            [only] => except(except(only, own_first), own_last),
            [first, ref middle @ .., last] => {
                middle.iter().fold(except(first, own_first) | except(last, own_last), |all, &set| all | set)
            }
        };
        inside | self.blocks[segment.block.index()].through
    }

    #[inline]
    pub fn busy_in_block(&self, block: Block) -> RegSet {
        let summary = &self.blocks[block.index()];
        summary.through | summary.somewhere
    }

    #[inline]
    pub fn has_room_in_block(&self, class: Class, block: Block) -> bool {
        let summary = &self.blocks[block.index()];
        summary.least_room[class as usize] > summary.through_count[class as usize]
    }

    #[inline]
    pub fn has_room(&self, class: Class, block: Block, from: Point, to: Point) -> bool {
        let through = self.blocks[block.index()].through_count[class as usize];
        self.has_room_in_block(class, block)
            || from >= to
            || self.room[class as usize][from as usize..to as usize].iter().all(|&room| room > through)
    }

    #[inline]
    pub fn claim(&mut self, segment: Segment, reg: PReg) {
        for set in self.busy[segment.from as usize..segment.to as usize].iter_mut() {
            set.insert(reg);
        }
        self.blocks[segment.block.index()].somewhere.insert(reg);
    }

    pub fn take_room(&mut self, class: Class, block: Block, from: Point, to: Point) {
        let least = &mut self.blocks[block.index()].least_room[class as usize];
        for room in &mut self.room[class as usize][from as usize..to.max(from) as usize] {
            *room -= 1;
            *least = (*least).min(*room);
        }
    }

    #[inline]
    pub fn claim_block(&mut self, class: Class, block: Block, reg: PReg) {
        let summary = &mut self.blocks[block.index()];
        summary.through.insert(reg);
        summary.through_count[class as usize] += 1;
    }
}
