//! Given a register that is free in only some of a web's gaps, in which should the web hold it?
//!
//! The exact answer is a minimum cut. This estimates it in a fixed number of sweeps, from two chances: that a
//! register held at the start of a gap survives to a use (`want`), and that the value arrives there from memory
//! (`miss`). Where the first is greater, reloading on the edges that miss is cheaper than reloading at the uses.
//! Loop headers are settled first, so that the rest is acyclic and is decided consistently with them.

use super::gaps::{Gap, Link, WebView};
use crate::allocate::limits;
use crate::mir::PReg;

/// Among equally fast choices, fewer reloads make smaller code.
const MISS_MARGIN: f32 = 1.1;
/// Keeps a distant use from underflowing into no use.
const LEAST_WANT: f32 = 1e-6;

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
        let mut table = [[0.0; limits::CANDIDATES]; 1 << limits::CANDIDATES];
        let mut bit = 0;
        while bit < table.len() * limits::CANDIDATES {
            let mask = bit / limits::CANDIDATES;
            let lane = bit % limits::CANDIDATES;
            table[mask][lane] = (mask >> lane & 1) as f32;
            bit += 1;
        }
        table
    };
    TABLE[mask as usize % TABLE.len()]
}

/// Aligned, so that the processor can compute with the lanes where they are.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Node {
    want: Lanes,
    /// During a sweep, the `want` of the gaps that follow, by their probability.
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
        // A lane without a candidate is free nowhere.
        let unused_lanes = Mask::MAX << candidates.len();
        let regs: [PReg; limits::CANDIDATES] = std::array::from_fn(|lane| candidates[lane % candidates.len()]);
        self.nodes.extend(web.blocked.iter().map(|blocked| {
            let free = mask(|lane| !blocked.contains(regs[lane])) & !unused_lanes;
            Node { free, ..Node::default() }
        }));

        self.back_links.clear();
        self.back_links.extend(web.links.iter().filter(|link| link.from >= link.to));
        if !self.back_links.is_empty() {
            self.settle_headers(web);
        }
        self.sweep_wants(web);
        self.decide(web);
        self.prune(web);
    }

    /// Whether the web should hold this candidate through this gap.
    #[inline]
    pub fn holds(&self, candidate: usize, gap: usize) -> bool {
        self.nodes[gap].holds >> candidate & 1 != 0
    }

    /// For each gap: the candidates that the web should hold through it, one bit for each.
    #[inline]
    pub fn held(&self) -> impl Iterator<Item = u8> {
        self.nodes.iter().map(|node| node.holds)
    }

    fn settle_headers(&mut self, web: WebView<'_>) {
        self.sweep_wants(web);
        self.sweep_wants(web);
        self.sweep_misses(web);
        self.sweep_misses(web);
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
        for link in &self.back_links {
            let want = nodes[link.to as usize].want;
            nodes[link.from as usize].add_onward(link, want);
        }

        for index in (0..nodes.len()).rev() {
            let gap = &web.gaps[index];
            let node = &mut nodes[index];
            let onward = std::mem::take(&mut node.onward);
            if node.free == 0 {
                continue;
            }
            if !node.settled {
                let free = ones(node.free);
                let chances = if gap.closer.is_some() { [1.0; limits::CANDIDATES] } else { bounded(onward) };
                node.want = lanes(|lane| chances[lane] * free[lane]);
            }
            let want = node.want;
            for link in web.links_into(gap) {
                if (link.from as usize) < index {
                    nodes[link.from as usize].add_onward(link, want);
                }
            }
        }
    }

    /// Forwards: the chance of a miss if the web held the register wherever it is free.
    fn sweep_misses(&mut self, web: WebView<'_>) {
        let nodes = &mut self.nodes[..web.gaps.len()];
        for (index, gap) in web.gaps.iter().enumerate() {
            let free = nodes[index].free;
            let mut miss = ones(!free);
            if free != 0 {
                let arriving = miss_on_arrival(nodes, web, gap);
                let free = ones(free);
                miss = lanes(|lane| miss[lane] + arriving[lane] * free[lane]);
            }
            nodes[index].miss = miss;
        }
    }

    /// Forwards: each gap takes the register or does not, and later gaps see only the outcome.
    fn decide(&mut self, web: WebView<'_>) {
        let nodes = &mut self.nodes[..web.gaps.len()];
        for (index, gap) in web.gaps.iter().enumerate() {
            if nodes[index].free != 0 && !nodes[index].settled {
                let miss = miss_on_arrival(nodes, web, gap);
                let node = &mut nodes[index];
                node.holds = mask(|lane| node.want[lane] > miss[lane] * MISS_MARGIN);
            }
            nodes[index].miss = ones(!nodes[index].holds);
        }
    }

    /// Gives the register back in gaps from which it reaches no use after all.
    fn prune(&mut self, web: WebView<'_>) {
        let nodes = &mut self.nodes[..web.gaps.len()];
        let needs = |gap: &Gap, node: &Node| if gap.reg.is_some() { Mask::MAX } else { node.holds };
        for link in &self.back_links {
            let to = link.to as usize;
            nodes[link.from as usize].needed |= needs(&web.gaps[to], &nodes[to]);
        }

        for index in (0..nodes.len()).rev() {
            let gap = &web.gaps[index];
            let node = &mut nodes[index];
            if gap.closer.is_none() {
                node.holds &= node.needed;
            }
            let needed = needs(gap, node);
            if needed != 0 {
                for link in web.links_into(gap) {
                    nodes[link.from as usize].needed |= needed;
                }
            }
        }
    }
}

impl Node {
    #[inline]
    fn add_onward(&mut self, link: &Link, want: Lanes) {
        self.onward = lanes(|lane| self.onward[lane] + link.probability * want[lane]);
    }
}

/// Chances that are at most 1, and zero only if they were. Each step is one vector instruction.
#[inline]
fn bounded(chances: Lanes) -> Lanes {
    let least = lanes(|lane| if chances[lane] > 0.0 { LEAST_WANT } else { 0.0 });
    let raised = lanes(|lane| if chances[lane] > least[lane] { chances[lane] } else { least[lane] });
    lanes(|lane| if raised[lane] < 1.0 { raised[lane] } else { 1.0 })
}

/// The chance that the value is in memory when the gap begins.
#[inline(always)]
fn miss_on_arrival(nodes: &[Node], web: WebView<'_>, gap: &Gap) -> Lanes {
    // An argument from another web takes one instruction whether it goes to a register or to memory.
    let unlinked = if web.floating { gap.unlinked } else { 0.0 };
    let mut misses = [unlinked; limits::CANDIDATES];
    for link in web.links_into(gap) {
        let before = nodes[link.from as usize].miss;
        misses = lanes(|lane| misses[lane] + link.frequency * before[lane]);
    }
    let share = gap.frequency.recip();
    lanes(|lane| misses[lane] * share)
}
