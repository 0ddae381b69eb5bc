//! The probabilities after threading.
//!
//! What goes through a copy no longer takes the original edge, so that edge loses its share.
//!
//! Measured probabilities can also contradict each other. An inlined body brings those of all its callers: it may fail
//! once in ten calls, though never at this one, whose test for failure says so. Threading joins the failure to the
//! handler, and would lead a tenth of a hot loop's flow out of the loop. So the branches that feed such a thread are
//! brought down to what the decided branch has measured.

use crate::copier::Copier;
use crate::limits::profile::{FEEDER_SEARCH_EDGES, LEAST_KEPT_GUESS, LEAST_KEPT_PROBABILITY};
use crate::paths::survey::Survey;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Edge, Function};

/// The last edge on the way to a decided branch at which control could have gone elsewhere.
#[derive(Clone, Copy)]
pub struct Feeder {
    pub edge: Edge,
    /// The number of the copy whose twin of the edge is meant. None for the original.
    pub copy: Option<usize>,
}

/// A feeder of threads that all end along `decided`.
struct Feed {
    feeder: Feeder,
    decided: Edge,
}

#[derive(Default)]
pub struct Weights {
    /// By edge: the share of its branch's runs that took it, and will go through a copy instead.
    diverted: FxHashMap<Edge, f32>,
    feeds: Vec<Feed>,
}

impl Weights {
    pub fn divert(&mut self, edge: Edge, share: f32) {
        *self.diverted.entry(edge).or_default() += share;
    }

    /// Notes where the flow of a thread comes from, which starts with `entry`, if too much of it would do harm.
    pub fn feed(&mut self, survey: &Survey<'_>, entry: Edge, on_path: Option<Feeder>, decided: Edge) {
        let func = survey.func;
        let Some(profile) = func.profile() else { return };
        let home = survey.loops().of(func.source(decided));
        let is_inside = |block| home.is_none_or(|home| survey.loops().contains(home, block));

        let leaves_loop = !is_inside(func.target(decided));
        if !leaves_loop && profile.reaches(survey.flow(decided)) {
            return;
        }

        let feeders = on_path.map_or_else(|| feeders_above(func, entry), |feeder| vec![feeder]);
        for feeder in feeders.into_iter().filter(|feeder| is_inside(func.source(feeder.edge))) {
            self.feeds.push(Feed { feeder, decided });
        }
    }

    /// `made` has the copies by number. No edge has been led to them yet.
    pub fn apply(&self, copier: &mut Copier<'_>, made: &[Block]) {
        let mut factors = self.factors(copier.func(), made);
        factors.sort_by(|one, other| one.edge.cmp(&other.edge).then(one.kept.total_cmp(&other.kept)));
        factors.dedup_by_key(|factor| factor.edge);

        let mut blocks: Vec<Block> = factors.iter().map(|factor| copier.func().source(factor.edge)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        for block in blocks {
            reweigh(copier, block, &factors);
        }
    }

    fn factors(&self, func: &Function, made: &[Block]) -> Vec<Factor> {
        let is_measured = func.profile().is_some();
        let least = if is_measured { LEAST_KEPT_PROBABILITY } else { LEAST_KEPT_GUESS };

        let mut factors = Vec::new();
        for (&edge, &share) in &self.diverted {
            if is_measured || func.outgoing(func.source(edge)).len() == 2 {
                factors.push(Factor { edge, kept: (1.0 - share / func.probability(edge)).max(least) });
            }
        }

        for &Feed { feeder, decided } in &self.feeds {
            let kept = func.probability(decided) / self.diverted[&decided];
            if kept < 1.0 {
                factors.push(Factor { edge: feeder.made_edge(func, made), kept });
            }
        }
        factors
    }
}

impl Feeder {
    fn made_edge(self, func: &Function, made: &[Block]) -> Edge {
        let Some(number) = self.copy else { return self.edge };
        let position = func.outgoing(func.source(self.edge)).iter().position(|&edge| edge == self.edge);
        func.outgoing(made[number])[position.expect("an edge leaves its source")]
    }
}

/// The share of its weight that an edge keeps.
struct Factor {
    edge: Edge,
    kept: f32,
}

/// `factors` is sorted by edge.
fn reweigh(copier: &mut Copier<'_>, block: Block, factors: &[Factor]) {
    let func = copier.func();
    let edges = func.outgoing(block).to_vec();
    if func.known_probability(edges[0]).is_none() {
        return;
    }

    let kept = |edge: Edge| factors.binary_search_by_key(&edge, |it| it.edge).map_or(1.0, |found| factors[found].kept);
    let weights: Vec<f32> = edges.iter().map(|&edge| func.probability(edge) * kept(edge)).collect();
    let total: f32 = weights.iter().sum();
    if total > 0.0 {
        for (edge, weight) in edges.into_iter().zip(weights) {
            copier.set_probability(edge, weight / total);
        }
    }
}

/// The nearest edges of branches from which only jumps lead to this edge.
fn feeders_above(func: &Function, entry: Edge) -> Vec<Feeder> {
    let mut feeders = Vec::new();
    let mut pending = vec![entry];
    for _ in 0..FEEDER_SEARCH_EDGES {
        let Some(edge) = pending.pop() else { break };
        let source = func.source(edge);
        if func.outgoing(source).len() > 1 {
            feeders.push(Feeder { edge, copy: None });
        } else {
            pending.extend(func.incoming(source).iter().take(FEEDER_SEARCH_EDGES));
        }
    }
    feeders
}
