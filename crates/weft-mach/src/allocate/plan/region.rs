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

impl WebView<'_> {
    #[inline]
    fn links_into(&self, gap: &Gap) -> &[Link] {
        &self.links[gap.links.0 as usize..gap.links.1 as usize]
    }
}

/// One number for each candidate register.
type Lanes = [f32; limits::CANDIDATES];
/// One bit for each candidate register.
type Mask = u8;

#[inline]
fn lanes(each: impl FnMut(usize) -> f32) -> Lanes {
    std::array::from_fn(each)
}

#[inline]
fn mask(each: impl Fn(usize) -> bool) -> Mask {
    (0..limits::CANDIDATES).fold(0, |mask, lane| mask | Mask::from(each(lane)) << lane)
}

/// 1 in the lanes whose bit is set, else 0.
#[inline]
fn ones(mask: Mask) -> Lanes {
    const TABLE: [Lanes; 1 << limits::CANDIDATES] = {
        let (mut table, mut bit) = ([[0.0; limits::CANDIDATES]; 1 << limits::CANDIDATES], 0);
        while bit < table.len() * limits::CANDIDATES {
            let (mask, lane) = (bit / limits::CANDIDATES, bit % limits::CANDIDATES);
            table[mask][lane] = (mask >> lane & 1) as f32;
            bit += 1;
        }
        table
    };
    TABLE[mask as usize % TABLE.len()]
}

#[derive(Clone, Copy, Default)]
struct Node {
    want: Lanes,
    /// The `want` of the gaps that follow, by their probability.
    onward: Lanes,
    /// At the end of the gap.
    miss: Lanes,
    free: Mask,
    holds: Mask,
    /// Some gap that follows holds the register.
    needed: Mask,
    /// It begins a loop, and `holds` is final.
    settled: bool,
}

/// Solves for all candidates at once.
#[derive(Default)]
pub struct Solver {
    nodes: Vec<Node>,
    back_links: Vec<Link>,
}

impl Solver {
    pub fn solve(&mut self, web: WebView<'_>, candidates: &[PReg]) {
        self.nodes.clear();
        self.nodes.extend(web.blocked.iter().map(|blocked| {
            let free =
                (0..).zip(candidates).fold(0, |free, (lane, &reg)| free | Mask::from(!blocked.contains(reg)) << lane);
            Node { free, ..Node::default() }
        }));
        self.back_links.clear();
        self.back_links.extend(web.links.iter().filter(|link| link.from >= link.to));
        if !self.back_links.is_empty() {
            self.settle_headers(web);
        }
        self.sweep_wants(web);
        self.sweep_misses(web, true);
        self.prune(web);
    }

    /// Whether the web should hold this candidate through this gap.
    #[inline]
    pub fn holds(&self, candidate: usize, gap: usize) -> bool {
        self.nodes[gap].holds >> candidate & 1 != 0
    }

    fn settle_headers(&mut self, web: WebView<'_>) {
        self.sweep_wants(web);
        self.sweep_wants(web);
        self.sweep_misses(web, false);
        self.sweep_misses(web, false);
        for link in &self.back_links {
            let header = &mut self.nodes[link.to as usize];
            if !std::mem::replace(&mut header.settled, true) {
                header.holds = mask(|lane| header.want[lane] > header.miss[lane] * MISS_MARGIN);
                header.want = ones(header.holds);
            }
        }
    }

    /// Backwards. Along back edges it reads what the sweep before it left.
    fn sweep_wants(&mut self, web: WebView<'_>) {
        let nodes = &mut self.nodes[..web.gaps.len()];
        let pass_back = |nodes: &mut [Node], link: &Link| {
            let (want, onward) = (nodes[link.to as usize].want, &mut nodes[link.from as usize].onward);
            *onward = lanes(|lane| onward[lane] + link.probability * want[lane]);
        };
        nodes.iter_mut().for_each(|node| node.onward = Lanes::default());
        self.back_links.iter().for_each(|link| pass_back(nodes, link));
        for (index, gap) in web.gaps.iter().enumerate().rev() {
            let node = &mut nodes[index];
            let free = ones(node.free);
            if !node.settled {
                let kept = |chance: f32| if chance > 0.0 { chance.clamp(LEAST_WANT, 1.0) } else { 0.0 };
                node.want =
                    if gap.closer.is_some() { free } else { lanes(|lane| kept(node.onward[lane]) * free[lane]) };
            }
            web.links_into(gap).iter().for_each(|link| pass_back(nodes, link));
        }
    }

    /// Forwards. If it is to `decide`, each gap takes the register or does not, and later gaps see only the outcome.
    fn sweep_misses(&mut self, web: WebView<'_>, decide: bool) {
        let nodes = &mut self.nodes[..web.gaps.len()];
        for (index, gap) in web.gaps.iter().enumerate() {
            // An argument from another web takes one instruction whether it goes to a register or to memory.
            let mut miss = [if web.floating { gap.unlinked } else { 0.0 }; limits::CANDIDATES];
            for link in web.links_into(gap) {
                let before = nodes[link.from as usize].miss;
                miss = lanes(|lane| miss[lane] + link.frequency * before[lane]);
            }
            let (node, share) = (&mut nodes[index], gap.frequency.recip());
            if decide {
                if !node.settled {
                    node.holds = mask(|lane| node.want[lane] > miss[lane] * share * MISS_MARGIN);
                }
                node.miss = ones(!node.holds);
            } else {
                let blocked = ones(!node.free);
                node.miss = lanes(|lane| if blocked[lane] > 0.0 { 1.0 } else { miss[lane] * share });
            }
        }
    }

    /// Gives the register back in gaps from which it reaches no use after all.
    fn prune(&mut self, web: WebView<'_>) {
        let nodes = &mut self.nodes[..web.gaps.len()];
        let pass_back = |nodes: &mut [Node], link: &Link| {
            let to = link.to as usize;
            nodes[link.from as usize].needed |= if web.gaps[to].reg.is_some() { Mask::MAX } else { nodes[to].holds };
        };
        self.back_links.iter().for_each(|link| pass_back(nodes, link));
        for (index, gap) in web.gaps.iter().enumerate().rev() {
            if gap.closer.is_none() {
                nodes[index].holds &= nodes[index].needed;
            }
            web.links_into(gap).iter().for_each(|link| pass_back(nodes, link));
        }
    }
}

/// The reloads, stores and copies that the web costs if `choice` gives the register of each gap.
pub fn cost(web: WebView<'_>, choice: impl Fn(usize) -> Option<PReg>) -> f32 {
    let (mut reloads, mut copies) = (0.0, 0.0);
    // Stores go either wherever the value leaves a register or after each definition, whichever is cheaper.
    let (mut departures, mut definitions) = (0.0f32, 0.0f32);
    for (index, gap) in web.gaps.iter().enumerate() {
        let here = choice(index);
        for link in web.links_into(gap) {
            match (choice(link.from as usize), here) {
                (None, Some(_)) => reloads += link.frequency,
                (Some(_), None) => departures += link.frequency,
                (before, _) if before != here => copies += link.frequency,
                _ => {}
            }
        }
        let before = if gap.start == Start::Use && index > 0 { choice(index - 1) } else { None };

        let defined = if gap.start == Start::Def { gap.frequency } else { gap.unlinked };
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
        reloads += if web.floating { gap.unlinked } else { 0.0 };
    }
    let stores = if web.floating { 0.0 } else { departures.min(definitions) };
    reloads * web.reload_cost + stores * limits::STORE_COST + copies * limits::COPY_COST
}
