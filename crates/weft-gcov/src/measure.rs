//! From a profile's counters to the counts of a function's blocks and edges.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use weft_ir::{Block, Edge, Function, Value};

use crate::graph::{ENTRY, Node, Site};
use crate::profile::{FunctionCounters, Profile};
use crate::sites::{ValueSites, spans};
use crate::spanning_tree::solve;
use crate::unit::CountedFunction;

/// Why a profile says nothing of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Missing,
    /// Its control flow has changed since.
    Stale,
}

#[derive(Clone, Debug, Default)]
pub struct Measured {
    /// How often the function was called.
    pub entry: u64,
    /// How often each block was entered. One that lowering has made up within an operation has the operation's count.
    pub blocks: SecondaryMap<Block, Option<u64>>,
    /// Known for each edge of a decision that the source has, and for none of a branch that lowering has made up.
    pub edges: SecondaryMap<Edge, Option<u64>>,
    /// The values are those of [`crate::function_id`]. Empty if the profile has no values.
    pub indirect_calls: Vec<Histogram>,
    /// The values are unsigned. Those that take the default are not told apart.
    pub switches: Vec<Histogram>,
    /// The counters contradict each other, as when threads race, and a negative count was taken for zero.
    pub was_corrected: bool,
}

/// The values that one instruction has met.
#[derive(Clone, Debug)]
pub struct Histogram {
    pub site: Value,
    /// At least the sum of the values' counts.
    pub total: u64,
    /// The most frequent first.
    pub values: Vec<Frequent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frequent {
    pub value: u64,
    pub count: u64,
}

impl Histogram {
    fn new(site: Value, total: u64, mut values: Vec<Frequent>) -> Histogram {
        values.retain(|it| it.count > 0);
        values.sort_by_key(|it| (Reverse(it.count), it.value));
        let sum = values.iter().map(|it| it.count).fold(0, u64::saturating_add);
        Histogram { site, total: total.max(sum), values }
    }
}

impl Profile {
    /// `func` is the function as it was lowered.
    pub fn measure(&self, function: &CountedFunction, func: &Function) -> Result<Measured, Mismatch> {
        let counters = self.functions.get(&function.id).ok_or(Mismatch::Missing)?;
        if counters.checksum != function.checksum || counters.arcs.count != function.counted_arcs().count() {
            return Err(Mismatch::Stale);
        }

        let mut measured = measure_flow(function, counters);
        measured.indirect_calls = measure_calls(&measured, func, &function.sites, counters);
        measured.switches = measure_switches(&measured, func, &function.sites, counters);
        Ok(measured)
    }
}

fn measure_flow(function: &CountedFunction, counters: &FunctionCounters) -> Measured {
    let graph = &function.graph;
    let mut values = counters.arcs.iter();
    let mut known = Vec::new();
    for &is_counted in &function.is_counted {
        known.push(if is_counted { values.next() } else { None });
    }

    let mut measured = Measured::default();
    let mut entered: SecondaryMap<Node, u64> = SecondaryMap::new();
    for (arc, count) in graph.arcs.iter().zip(solve(graph, &known)) {
        measured.was_corrected |= count < 0 && arc.site != Site::Fake;
        let count = count.clamp(0, i64::MAX.into()) as u64;
        entered[arc.to] = entered[arc.to].saturating_add(count);
        if let Site::Along(edge) = arc.site {
            measured.edges[edge] = Some(count);
        } else if arc.from == ENTRY {
            measured.entry = count;
        }
    }

    for (block, node) in graph.node_of.iter() {
        measured.blocks[block] = node.map(|node| entered[node]);
    }
    measured
}

fn measure_calls(flow: &Measured, func: &Function, sites: &ValueSites, counters: &FunctionCounters) -> Vec<Histogram> {
    let mut histograms = Vec::new();
    for (&call, callees) in sites.indirect_calls.iter().zip(&counters.callees) {
        // A target without counters reports nothing, so only the flow tells how often the call was made.
        let made = func.block_of(call).and_then(|block| flow.blocks[block]).unwrap_or(0);
        let values = callees.targets.iter().map(|&(value, count)| Frequent { value, count }).collect();
        histograms.push(Histogram::new(call, callees.total.max(made), values));
    }
    histograms
}

fn measure_switches(
    flow: &Measured,
    func: &Function,
    sites: &ValueSites,
    counters: &FunctionCounters,
) -> Vec<Histogram> {
    let count_of = |edge| flow.edges[edge].unwrap_or(0);
    let mut table_counts = counters.switch_values.iter();
    let mut tables = sites.tables.iter().peekable();

    let mut histograms = Vec::new();
    for &switch in &sites.switches {
        let mut values = Vec::new();
        for span in spans(func, switch).filter(|span| span.low == span.high) {
            values.push(Frequent { value: span.low, count: count_of(span.edge) });
        }
        while let Some(table) = tables.next_if(|table| table.switch == switch) {
            for (index, count) in (0..u64::from(table.length)).zip(&mut table_counts) {
                values.push(Frequent { value: table.low + index, count });
            }
        }

        let edges = func.outgoing(func.block_of(switch).expect("an instruction in a block"));
        let total = edges.iter().map(|&edge| count_of(edge)).fold(0, u64::saturating_add);
        histograms.push(Histogram::new(switch, total, values));
    }
    histograms
}
