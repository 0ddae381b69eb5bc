//! Gives registers to values that cross neither a block nor a call. The plan has kept room for them.

use super::board::Plan;
use crate::allocate::liveness::Liveness;
use crate::allocate::program::Program;
use crate::mir::{PReg, Reg, RegSet};

pub struct Locals<'a> {
    pub program: &'a Program<'a>,
    pub liveness: &'a Liveness,
}

impl Locals<'_> {
    /// Places the web in a register that one of its instructions demands, if one is free.
    pub fn place_as_demanded(&self, plan: &mut Plan, members: &[Reg]) -> bool {
        let mut demanded = members.iter().rev().flat_map(|&value| self.demanded(value)).peekable();
        if demanded.peek().is_none() {
            return false;
        }
        let free = self.free(plan, members);
        let reg = demanded.find(|&reg| free.contains(reg));
        reg.inspect(|&reg| self.claim(plan, members, reg)).is_some()
    }

    /// Places the web in one register, or else each member where it can.
    pub fn place(&self, plan: &mut Plan, members: &[Reg]) {
        let free = self.free(plan, members);
        let class = self.program.values[members[0]].class;
        if let Some(reg) = self.program.registers.cheapest(class, free - plan.unsaved) {
            return self.claim(plan, members, reg);
        }
        let mut previous = None;
        for value in members.chunks(1) {
            let free = self.free(plan, value) - plan.unsaved;
            let kept = previous.into_iter().chain(self.demanded(value[0])).find(|&reg| free.contains(reg));
            previous = kept.or_else(|| self.program.registers.cheapest(class, free));
            previous.inspect(|&reg| self.claim(plan, value, reg));
        }
    }

    fn demanded(&self, value: Reg) -> impl Iterator<Item = PReg> {
        self.program.mentions_of(value).iter().rev().filter_map(|&index| self.program.mentions[index as usize].fixed())
    }

    fn free(&self, plan: &Plan, members: &[Reg]) -> RegSet {
        let mut free = self.program.allowed(members[0]);
        for &value in members {
            let mut rest = self.liveness.segments(value)[0];
            let mut own = None;
            // Its own demands are no obstacle, so the segment is examined between them.
            for &index in self.program.mentions_of(value) {
                let mention = &self.program.mentions[index as usize];
                if mention.fixed().is_some() {
                    let to = std::mem::replace(&mut rest.to, mention.point() + 1);
                    free -= plan.occupancy.busy(rest, own, mention.fixed());
                    rest.from = mention.point();
                    rest.to = to;
                    own = mention.fixed();
                }
            }
            free -= plan.occupancy.busy(rest, own, None);
        }
        free
    }

    fn claim(&self, plan: &mut Plan, members: &[Reg], reg: PReg) {
        plan.unsaved.remove(reg);
        for &value in members {
            let segment = self.liveness.segments(value)[0];
            plan.occupancy.claim(segment, reg);
            for &index in self.program.mentions_of(value).iter() {
                plan.homes[index as usize] = Some(reg);
            }
        }
    }
}
