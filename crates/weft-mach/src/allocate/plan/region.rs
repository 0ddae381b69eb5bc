//! Given a register that is free in only some of a web's gaps, in which should the web hold it?
//!
//! The exact answer is a minimum cut. This estimates it in a fixed number of sweeps, from two chances: that a
//! register held at the start of a gap survives to a use (`want`), and that the value arrives there from memory
//! (`miss`). Where the first is greater, reloading on the edges that miss is cheaper than reloading at the uses.
//! Loop headers are settled first, so that the rest is acyclic and is decided consistently with them.

use super::gaps::{Demand, Gap, Link, Start};
use crate::allocate::limits;
use crate::mir::{PReg, RegSet};

/// Among equally fast choices, fewer reloads make smaller code.
const MISS_MARGIN: f32 = 1.1;
/// Keeps a distant use from underflowing into no use.
const LEAST_WANT: f32 = 1e-6;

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

#[derive(Default)]
pub struct Solver {
    want: Vec<f32>,
    onward: Vec<f32>,
    /// At the end of each gap.
    miss: Vec<f32>,
    /// For the first gap of a loop header, whether it takes the register.
    headers: Vec<Option<bool>>,
    needed: Vec<bool>,
}

impl Solver {
    /// Fills `choice` with the register of every gap, were the web to take `reg` where that pays.
    pub fn solve(&mut self, web: WebView<'_>, reg: PReg, choice: &mut Vec<Option<PReg>>) {
        let count = web.gaps.len();
        for table in [&mut self.want, &mut self.miss] {
            table.clear();
            table.resize(count, 0.0);
        }
        self.headers.clear();
        self.headers.resize(count, None);
        choice.clear();
        choice.extend(web.gaps.iter().map(|gap| gap.reg));
        if web.links.iter().any(|link| link.from >= link.to) {
            self.settle_headers(web, reg);
        }
        self.sweep_wants(web, reg);
        self.sweep_misses(web, reg, |solver, index, miss| {
            let holds = solver.headers[index].unwrap_or(solver.want[index] > miss * MISS_MARGIN);
            if holds {
                choice[index] = Some(reg);
            }
            if holds { 0.0 } else { 1.0 }
        });
        self.prune(web, choice);
    }

    fn settle_headers(&mut self, web: WebView<'_>, reg: PReg) {
        self.sweep_wants(web, reg);
        self.sweep_wants(web, reg);
        self.sweep_misses(web, reg, |_, _, miss| miss);
        self.sweep_misses(web, reg, |_, _, miss| miss);
        for link in web.links.iter().filter(|link| link.from >= link.to) {
            let header = link.to as usize;
            self.headers[header] = Some(self.want[header] > self.miss[header] * MISS_MARGIN);
        }
        for (index, header) in self.headers.iter().enumerate() {
            if let Some(holds) = *header {
                self.want[index] = f32::from(holds);
            }
        }
    }

    /// Backwards. Along back edges it reads what the sweep before it left.
    fn sweep_wants(&mut self, web: WebView<'_>, reg: PReg) {
        self.onward.clear();
        self.onward.resize(web.gaps.len(), 0.0);
        for link in web.links.iter().filter(|link| link.from >= link.to) {
            self.onward[link.from as usize] += link.probability * self.want[link.to as usize];
        }
        let mut links = web.links.iter().rev().peekable();
        for (index, gap) in web.gaps.iter().enumerate().rev() {
            let want = match (self.headers[index], self.onward[index]) {
                (Some(holds), _) => f32::from(holds),
                _ if web.blocked[index].contains(reg) => 0.0,
                _ if gap.closer.is_some() => 1.0,
                (None, 0.0) => 0.0,
                (None, onward) => onward.clamp(LEAST_WANT, 1.0),
            };
            self.want[index] = want;
            while let Some(link) = links.next_if(|link| link.to as usize == index) {
                self.onward[link.from as usize] += link.probability * want;
            }
        }
    }

    /// Forwards. `settle` turns the chance of a miss at the start of a free gap into that at its end.
    fn sweep_misses(&mut self, web: WebView<'_>, reg: PReg, mut settle: impl FnMut(&Solver, usize, f32) -> f32) {
        let mut links = web.links.iter().peekable();
        for (index, gap) in web.gaps.iter().enumerate() {
            let (mut missed, mut linked) = (0.0, 0.0);
            while let Some(link) = links.next_if(|link| link.to as usize == index) {
                missed += link.frequency * self.miss[link.from as usize];
                linked += link.frequency;
            }
            // An argument from another web takes one instruction whether it goes to a register or to memory.
            let total = if gap.start == Start::Entry { gap.frequency.max(linked) } else { 1.0 };
            let unlinked = if web.floating && gap.start == Start::Entry { total - linked } else { 0.0 };
            let blocked = web.blocked[index].contains(reg);
            self.miss[index] = if blocked { 1.0 } else { settle(self, index, (missed + unlinked) / total) };
        }
    }

    /// Gives the register back in gaps from which it reaches no use after all.
    fn prune(&mut self, web: WebView<'_>, choice: &mut [Option<PReg>]) {
        self.needed.clear();
        self.needed.resize(web.gaps.len(), false);
        for link in web.links.iter().filter(|link| link.from >= link.to) {
            self.needed[link.from as usize] |= choice[link.to as usize].is_some();
        }
        let mut links = web.links.iter().rev().peekable();
        for (index, gap) in web.gaps.iter().enumerate().rev() {
            if gap.closer.is_none() && !self.needed[index] {
                choice[index] = gap.reg;
            }
            while let Some(link) = links.next_if(|link| link.to as usize == index) {
                self.needed[link.from as usize] |= choice[index].is_some();
            }
        }
    }
}

/// The reloads, stores and copies that the web costs if `choice` gives the register of each gap.
pub fn cost(web: WebView<'_>, choice: impl Fn(usize) -> Option<PReg>) -> f32 {
    let (mut reloads, mut copies) = (0.0, 0.0);
    // Stores go either wherever the value leaves a register or after each definition, whichever is cheaper.
    let (mut departures, mut definitions) = (0.0f32, 0.0f32);
    let mut links = web.links.iter().peekable();
    for (index, gap) in web.gaps.iter().enumerate() {
        let here = choice(index);
        let mut linked = 0.0;
        while let Some(link) = links.next_if(|link| link.to as usize == index) {
            linked += link.frequency;
            match (choice(link.from as usize), here) {
                (None, Some(_)) => reloads += link.frequency,
                (Some(_), None) => departures += link.frequency,
                (before, _) if before != here => copies += link.frequency,
                _ => {}
            }
        }
        let before = if gap.start == Start::Use && index > 0 { choice(index - 1) } else { None };
        let unlinked = if gap.start == Start::Entry { (gap.frequency - linked).max(0.0) } else { 0.0 };
        let defined = if gap.start == Start::Def { gap.frequency } else { unlinked };
        definitions += defined;
        let Some(reg) = here else {
            departures += if before.is_some() { gap.frequency } else { defined };
            let kept =
                web.gaps.get(index + 1).is_some_and(|next| next.start == Start::Use && choice(index + 1).is_some());
            reloads += match gap.closer {
                Some(Demand::Folded) if !kept => gap.frequency * limits::FOLDED_RELOAD_COST,
                Some(Demand::Loaded) if !kept => gap.frequency * (1.0 - limits::COPY_COST / web.reload_cost),
                Some(_) => gap.frequency,
                None => 0.0,
            };
            copies += if gap.fixed[1].is_some() && !kept { gap.frequency } else { 0.0 };
            continue;
        };
        let first_copy = gap.start == Start::Def && gap.fixed[0].is_some_and(|fixed| fixed != reg);
        let moved = before.is_some_and(|before| before != reg);
        let count = u8::from(first_copy) + u8::from(moved) + u8::from(gap.fixed[1].is_some_and(|fixed| fixed != reg));
        copies += gap.frequency * f32::from(count);
        reloads += if web.floating { unlinked } else { 0.0 };
    }
    let stores = if web.floating { 0.0 } else { departures.min(definitions) };
    reloads * web.reload_cost + stores * limits::STORE_COST + copies * limits::COPY_COST
}
