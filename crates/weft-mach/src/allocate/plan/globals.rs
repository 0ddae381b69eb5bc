//! Gives registers to the webs that cross blocks or calls, the most valuable first.
//!
//! A web takes one register for its whole life if one is free. Otherwise it takes the register whose free gaps
//! save most, and queues again with what is left. Nothing is ever taken back.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::board::Plan;
use super::crowding::Crowding;
use super::gaps::{self, Demand, Gap, Gaps, Life, Start};
use super::region::{self, Solver, WebView};
use crate::allocate::limits;
use crate::allocate::liveness::Liveness;
use crate::allocate::program::Program;
use crate::allocate::webs::Webs;
use crate::flow;
use crate::mir::{Class, PReg, Reg, RegSet};

struct Web {
    leader: Reg,
    class: Class,
    life: Life,
    regions: u8,
}

struct Planner<'a> {
    program: &'a Program<'a>,
    plan: &'a mut Plan,
    pool: Gaps,
    crowding: Option<Crowding<'a>>,
    solver: Solver,
    blocked: Vec<RegSet>,
    /// The register of each gap under the best choice so far, and under the one being tried.
    best: Vec<Option<PReg>>,
    trial: Vec<Option<PReg>>,
}

pub fn plan_globals(
    program: &Program<'_>,
    liveness: &Liveness,
    webs: &Webs,
    demands: &[Demand],
    leaders: &[Reg],
    plan: &mut Plan,
) {
    let mut planner = Planner {
        program,
        plan,
        pool: Gaps::new(program),
        crowding: Crowding::new(program, liveness),
        solver: Solver::default(),
        blocked: Vec::new(),
        best: Vec::new(),
        trial: Vec::new(),
    };
    let mut planned = Vec::with_capacity(leaders.len());
    let mut queue = Vec::with_capacity(leaders.len());
    for &leader in leaders {
        let life = planner.pool.add_web(program, liveness, webs, demands, leader);
        let web = Web { leader, class: program.values[leader].class, life, regions: 0 };
        if let Some(crowding) = &mut planner.crowding {
            let gaps = &planner.pool.gaps[web.life.gaps.clone()];
            crowding.focus(leader, gaps);
            gaps.iter().for_each(|gap| crowding.count(leader, web.class, gap, 1));
        }
        queue.push((planner.priority(&web), Reverse(planned.len())));
        planned.push(web);
    }
    let mut queue = BinaryHeap::from(queue);
    while let Some((_, Reverse(index))) = queue.pop() {
        let web = &mut planned[index];
        web.regions += 1;
        if planner.place(web) && web.regions < limits::REGIONS_PER_WEB {
            queue.push((planner.priority(web), Reverse(index)));
        }
    }
}

fn view<'a>(program: &Program<'_>, pool: &'a Gaps, blocked: &'a [RegSet], web: &Web) -> WebView<'a> {
    WebView {
        gaps: &pool.gaps[web.life.gaps.clone()],
        links: &pool.links[web.life.links.clone()],
        blocked,
        reload_cost: gaps::reload_cost(program, web.leader),
        floating: program.values[web.leader].floating().is_some(),
    }
}

impl Planner<'_> {
    /// What a register would save, against the time for which it is wanted. Dividing by the whole of that time would
    /// put short webs first, and they would leave no register free along the long, busy ones.
    fn priority(&self, web: &Web) -> u32 {
        let view = view(self.program, &self.pool, &[], web);
        let open = view.gaps.iter().filter(|gap| gap.reg.is_none());
        let time: f32 = open.map(|gap| gap.frequency * (gap.segment.to - gap.segment.from) as f32).sum();
        (region::cost(view, |index| view.gaps[index].reg) / (time + f32::MIN_POSITIVE).sqrt()).to_bits()
    }

    /// Gives the web one more region, if that pays. Returns whether yet another might.
    fn place(&mut self, web: &Web) -> bool {
        let everywhere = self.find_conflicts(web);
        let Some(reg) = self.choose(web, everywhere) else { return false };
        self.plan.unsaved.remove(reg);
        let mut uses_left = false;
        for (gap, &choice) in self.pool.gaps[web.life.gaps.clone()].iter_mut().zip(&self.best) {
            if gap.reg.is_none() && choice.is_some() {
                gap.reg = choice;
                claim(self.plan, web.class, gap, reg);
                if let Some(crowding) = &mut self.crowding {
                    crowding.count(web.leader, web.class, gap, -1);
                }
            }
            uses_left |= gap.reg.is_none();
        }
        uses_left
    }

    /// Fills `blocked`, and returns the registers that are free in every open gap.
    fn find_conflicts(&mut self, web: &Web) -> RegSet {
        let (gaps, occupancy) = (&self.pool.gaps[web.life.gaps.clone()], &self.plan.occupancy);
        self.plan.work += gaps.len();
        if let Some(crowding) = &mut self.crowding {
            crowding.focus(web.leader, gaps);
        }
        let all = self.program.registers.all(web.class);
        let mut everywhere = all;
        self.blocked.clear();
        self.blocked.extend(gaps.iter().map(|gap| {
            if gap.reg.is_some() {
                return all;
            }
            let (block, (from, to)) = (gap.segment.block, gap.extra_points());
            let blocked = if gap.is_whole_block() {
                let barred = self.crowding.as_ref().is_some_and(|crowding| crowding.bars(web.leader, web.class, gap));
                if !barred && occupancy.has_room_in_block(web.class, block) {
                    occupancy.busy_in_block(block)
                } else {
                    all
                }
            } else if occupancy.has_room(web.class, block, from, to) {
                occupancy.busy(gap.segment, gap.fixed[0], gap.fixed[1])
            } else {
                all
            };
            everywhere -= blocked;
            blocked & all
        }));
        everywhere
    }

    /// Leaves the choice for each gap in `best`.
    fn choose(&mut self, web: &Web, everywhere: RegSet) -> Option<PReg> {
        let view = view(self.program, &self.pool, &self.blocked, web);
        let save_cost = limits::CALLEE_SAVE_COST * self.program.frequency(flow::entry());
        let unsaved = self.plan.unsaved;
        let mut estimates = [0.0; PReg::LIMIT];
        unsaved.iter().for_each(|reg| estimates[reg.index()] = save_cost);
        for gap in view.gaps.iter().filter(|gap| gap.reg.is_none()) {
            for reg in gap.fixed[usize::from(gap.start != Start::Def)..].iter().flatten() {
                estimates[reg.index()] -= gap.frequency * limits::COPY_COST;
            }
        }
        let fits = !(everywhere - unsaved).is_empty() && web.regions == 1 && !view.floating;
        if !fits {
            estimate_conflicts(view, self.program.registers.all(web.class), &mut estimates);
        }
        let among = if fits { everywhere } else { self.program.registers.all(web.class) };
        let order = self.program.registers.order[web.class as usize];
        let candidates = cheapest_distinct(order.iter().copied().filter(|&reg| among.contains(reg)), &estimates);
        if fits {
            self.best.clear();
            self.best.resize(view.gaps.len(), Some(candidates[0]));
            return Some(candidates[0]);
        }
        let (mut least, mut chosen) = (region::cost(view, |index| view.gaps[index].reg), None);
        for reg in candidates {
            let toll = if unsaved.contains(reg) { save_cost } else { 0.0 };
            if toll >= least || view.blocked.iter().all(|blocked| blocked.contains(reg)) {
                continue;
            }
            self.plan.work += view.gaps.len();
            self.solver.solve(view, reg, &mut self.trial);
            let cost = region::cost(view, |index| self.trial[index]) + toll;
            if cost < least {
                (least, chosen) = (cost, Some(reg));
                std::mem::swap(&mut self.best, &mut self.trial);
            }
        }
        chosen
    }
}

/// Adds to each register's estimate how often the web would run into a conflict over it.
fn estimate_conflicts(web: WebView<'_>, all: RegSet, estimates: &mut [f32; PReg::LIMIT]) {
    let (mut run, mut weight) = (RegSet::EMPTY, 0.0);
    // What blocks every register tells them apart no more than what blocks none.
    for (gap, &blocked) in web.gaps.iter().zip(web.blocked).filter(|&(_, &blocked)| blocked != all) {
        if blocked != run {
            run.iter().for_each(|reg| estimates[reg.index()] += weight);
            (run, weight) = (blocked, 0.0);
        }
        weight += if gap.is_whole_block() { gap.frequency * 0.5 } else { gap.frequency };
    }
    run.iter().for_each(|reg| estimates[reg.index()] += weight);
}

/// The registers with the lowest estimates. Equal estimates mean equal conflicts, so the first of them stands for all.
fn cheapest_distinct(
    regs: impl Iterator<Item = PReg>,
    estimates: &[f32; PReg::LIMIT],
) -> SmallVec<[PReg; limits::CANDIDATES + 1]> {
    let mut best = SmallVec::<[PReg; limits::CANDIDATES + 1]>::new();
    for reg in regs {
        let position = best.iter().take_while(|other| estimates[other.index()] < estimates[reg.index()]).count();
        if best.get(position).is_none_or(|other| estimates[other.index()] != estimates[reg.index()]) {
            best.insert(position, reg);
            best.truncate(limits::CANDIDATES);
        }
    }
    best
}

fn claim(plan: &mut Plan, class: Class, gap: &Gap, reg: PReg) {
    let block = gap.segment.block;
    if gap.start == Start::Entry {
        plan.entries.push((block, gap.value, reg));
    } else {
        plan.homes[gap.opener as usize] = Some(reg);
    }
    if gap.is_whole_block() {
        plan.occupancy.claim_block(class, block, reg);
    } else {
        let (from, to) = gap.extra_points();
        plan.occupancy.claim(gap.segment, reg);
        plan.occupancy.take_room(class, block, from, to);
    }
}
