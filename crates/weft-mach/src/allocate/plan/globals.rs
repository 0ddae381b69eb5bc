//! Gives registers to the webs that cross blocks or calls, the most valuable first.
//!
//! A web takes one register for its whole life if one is free. Otherwise it takes the register whose free gaps
//! save most, and queues again with what is left. Nothing is ever taken back.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::board::Plan;
use super::crowding::Crowding;
use super::gaps::{self, Demand, Gap, Gaps, Life, Start, WebView};
use super::price::Pricer;
use super::region::Solver;
use crate::allocate::limits;
use crate::allocate::liveness::{Liveness, Segment};
use crate::allocate::program::{Mention, Program};
use crate::allocate::webs::Webs;
use crate::flow;
use crate::mir::{Class, PReg, Reg, RegSet};

struct Web {
    leader: Reg,
    class: Class,
    life: Life,
    /// How many it has asked for.
    regions: u8,
}

/// What the planner reads.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub program: &'a Program<'a>,
    pub liveness: &'a Liveness,
    pub webs: &'a Webs,
    pub demands: &'a [Demand],
}

impl Facts<'_> {
    fn mentions(&self, leader: Reg) -> impl Iterator<Item = (&Mention, Demand)> {
        let indices = self.webs.members(leader).iter().flat_map(|&value| self.program.mentions_of(value));
        let mentions = indices.map(|&index| (&self.program.mentions[index as usize], self.demands[index as usize]));
        mentions.filter(|&(_, demand)| demand != Demand::Joined)
    }

    fn segments(&self, leader: Reg) -> impl Iterator<Item = &Segment> {
        self.webs.members(leader).iter().flat_map(|&value| self.liveness.segments(value))
    }

    /// Estimated without cutting the web into gaps, which is put off until its turn to keep memory small.
    fn first_priority(&self, leader: Reg) -> u32 {
        let program = self.program;
        let mut saving = 0.0;
        let mut time = 0.0;
        for (mention, demand) in self.mentions(leader) {
            let cost = if demand == Demand::Register { 1.0 } else { limits::FOLDED_RELOAD_COST };
            saving += cost * program.frequency(program.block_of(mention));
        }
        for segment in self.segments(leader) {
            time += program.frequency(segment.block) * (segment.to - segment.from) as f32;
        }
        priority(saving * gaps::reload_cost(program, leader), time)
    }
}

/// What a register would save, against the time for which it is wanted. Dividing by the whole of that time would
/// put short webs first, and they would leave no register free along the long, busy ones.
fn priority(saving: f32, time: f32) -> u32 {
    (saving / (time + f32::MIN_POSITIVE).sqrt()).to_bits()
}

struct Planner<'a> {
    facts: Facts<'a>,
    plan: &'a mut Plan,
    pool: Gaps,
    crowding: Option<Crowding<'a>>,
    solver: Solver,
    pricer: Pricer,
    blocked: Vec<RegSet>,
}

/// A register for a web, and where the web is to hold it.
#[derive(Clone, Copy)]
enum Choice {
    Everywhere(PReg),
    /// As the solver says for the candidate with this number. The web then costs `price`.
    Region {
        reg: PReg,
        candidate: usize,
        price: f32,
    },
}

pub fn plan_globals(facts: Facts<'_>, leaders: &[Reg], plan: &mut Plan) {
    let program = facts.program;
    let crowding = Crowding::new(program, facts.liveness);
    let mut planner = Planner {
        facts,
        plan,
        pool: Gaps::new(program),
        crowding,
        solver: Solver::default(),
        pricer: Pricer::default(),
        blocked: Vec::new(),
    };
    let mut queue = Vec::with_capacity(leaders.len());
    for (index, &leader) in leaders.iter().enumerate() {
        planner.focus(leader);
        if let Some(crowding) = &mut planner.crowding {
            for segment in facts.segments(leader) {
                crowding.count(leader, program.values[leader].class, segment.block, 1);
            }
        }
        queue.push((facts.first_priority(leader), Reverse(index)));
    }
    let mut waiting: Vec<Option<Web>> = leaders.iter().map(|_| None).collect();
    let mut queue = BinaryHeap::from(queue);
    while let Some((_, Reverse(index))) = queue.pop() {
        let mut web = waiting[index].take().unwrap_or_else(|| {
            let leader = leaders[index];
            let life = planner.pool.add_web(program, facts.liveness, facts.webs, facts.demands, leader);
            Web { leader, class: program.values[leader].class, life, regions: 0 }
        });
        web.regions += 1;
        if let Some(price) = planner.place(&web)
            && web.regions < limits::REGIONS_PER_WEB
            && price >= limits::LEAST_RETRIED_COST * program.frequency(flow::entry())
        {
            queue.push((planner.remaining_priority(&web, price), Reverse(index)));
            waiting[index] = Some(web);
        } else {
            planner.pool.forget(&web.life);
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
    fn focus(&mut self, leader: Reg) {
        if let Some(crowding) = &mut self.crowding {
            crowding
                .focus(leader, self.facts.mentions(leader).map(|(mention, _)| self.facts.program.block_of(mention)));
        }
    }

    fn remaining_priority(&self, web: &Web, price: f32) -> u32 {
        let open = self.pool.gaps[web.life.gaps.clone()].iter().filter(|gap| gap.reg.is_none());
        let time = open.map(|gap| gap.frequency * (gap.segment.to - gap.segment.from) as f32).sum();
        priority(price, time)
    }

    /// Gives the web one more region, if that pays. If yet another might, returns what the web still costs.
    fn place(&mut self, web: &Web) -> Option<f32> {
        self.focus(web.leader);
        let (everywhere, useful) = self.find_conflicts(web);
        let choice = self.choose(web, everywhere, useful)?;
        let (Choice::Everywhere(reg) | Choice::Region { reg, .. }) = choice;
        self.plan.unsaved.remove(reg);

        let mut price_to_retry = None;
        let gaps = self.pool.gaps[web.life.gaps.clone()].iter_mut().enumerate();
        for (index, gap) in gaps.filter(|(_, gap)| gap.reg.is_none()) {
            if let Choice::Region { candidate, price, .. } = choice
                && !self.solver.holds(candidate, index)
            {
                if gap.closer.is_some() && !(useful - self.blocked[index]).without(reg).is_empty() {
                    price_to_retry = Some(price);
                }
                continue;
            }
            gap.reg = Some(reg);
            claim(self.plan, web.class, gap, reg);
            if let Some(crowding) = &mut self.crowding
                && gap.is_whole_block()
            {
                crowding.count(web.leader, web.class, gap.segment.block, -1);
            }
        }
        price_to_retry
    }

    /// Fills `blocked`. Returns the registers that are free in every open gap, and in some that ends in a use.
    fn find_conflicts(&mut self, web: &Web) -> (RegSet, RegSet) {
        let gaps = &self.pool.gaps[web.life.gaps.clone()];
        let occupancy = &self.plan.occupancy;
        self.plan.work += gaps.len();

        let all = self.facts.program.allowed(web.leader);
        let mut everywhere = all;
        let mut useful = RegSet::EMPTY;
        self.blocked.clear();
        self.blocked.extend(gaps.iter().map(|gap| {
            if gap.reg.is_some() {
                return all;
            }
            let block = gap.segment.block;
            let (from, to) = gap.extra_points();
            let blocked = if gap.is_whole_block() {
                let barred = self.crowding.as_ref().is_some_and(|crowding| crowding.bars(web.leader, web.class, block));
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
            if gap.closer.is_some() {
                useful |= all - blocked;
            }
            blocked & all
        }));
        (everywhere, useful)
    }

    fn choose(&mut self, web: &Web, everywhere: RegSet, useful: RegSet) -> Option<Choice> {
        let program = self.facts.program;
        let view = view(program, &self.pool, &self.blocked, web);
        let save_cost = limits::CALLEE_SAVE_COST * program.frequency(flow::entry());
        if useful.is_empty() {
            return None;
        }
        let unsaved = self.plan.unsaved;
        let mut estimates = [0.0; PReg::LIMIT];
        for reg in unsaved.iter() {
            estimates[reg.index()] = save_cost;
        }
        for gap in view.gaps.iter().filter(|gap| gap.reg.is_none()) {
            // A register that a mention demands saves a copy.
            let [opener_demands, closer_demands] = gap.fixed;
            if let Some(reg) = opener_demands
                && gap.start == Start::Def
            {
                estimates[reg.index()] -= gap.frequency * limits::COPY_COST;
            }
            if let Some(reg) = closer_demands {
                estimates[reg.index()] -= gap.frequency * limits::COPY_COST;
            }
        }
        let fits = !(everywhere - unsaved).is_empty() && web.regions == 1 && !view.floating;
        if !fits {
            estimate_conflicts(view, program.allowed(web.leader), &mut estimates);
        }
        let among = if fits { everywhere } else { useful };
        let order = program.registers.order[web.class as usize];
        let candidates = cheapest_distinct(order.iter().copied().filter(|&reg| among.contains(reg)), &estimates);
        if fits {
            return Some(Choice::Everywhere(candidates[0]));
        }
        self.plan.work += view.gaps.len();
        self.solver.solve(view, &candidates);
        let held_anywhere = self.pricer.survey(view, self.solver.held());
        if held_anywhere == 0 {
            return None;
        }

        let mut least = self.pricer.present_price(view);
        let mut chosen = None;
        for (candidate, &reg) in candidates.iter().enumerate() {
            let first_save = if unsaved.contains(reg) { save_cost } else { 0.0 };
            let hopeless = chosen.is_some() && estimates[reg.index()] > least * limits::HOPELESS_ESTIMATE;
            let changes_nothing = held_anywhere >> candidate & 1 == 0;
            if changes_nothing || first_save >= least || hopeless {
                continue;
            }
            let price = self.pricer.price_with(view, candidate, reg);
            if price + first_save < least {
                least = price + first_save;
                chosen = Some(Choice::Region { reg, candidate, price });
            }
        }
        chosen
    }
}

/// Adds to each register's estimate how often the web would run into a conflict over it.
fn estimate_conflicts(web: WebView<'_>, all: RegSet, estimates: &mut [f32; PReg::LIMIT]) {
    let mut run = RegSet::EMPTY;
    let mut weight = 0.0;
    // What blocks every register tells them apart no more than what blocks none.
    for (gap, &blocked) in web.gaps.iter().zip(web.blocked).filter(|&(_, &blocked)| blocked != all) {
        if blocked != run {
            for reg in run.iter() {
                estimates[reg.index()] += weight;
            }
            run = blocked;
            weight = 0.0;
        }
        weight += if gap.is_whole_block() { gap.frequency * 0.5 } else { gap.frequency };
    }
    for reg in run.iter() {
        estimates[reg.index()] += weight;
    }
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
