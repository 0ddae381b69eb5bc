//! Switches: a binary search, balanced by probability, whose leaves are comparisons, bit tests and jump tables.
//!
//! ```text
//! switch %c, other, [9, 10, 13, 32] space          cmpl $32, %c; ja other
//!                                                  btq %c, %mask; jb space
//! ```
//!
//! A case that was measured to take most of the runs is tested first, by itself.
//!
//! Cases are handled as *keys*, which order as unsigned numbers. A switch with negative cases has the sign bit of
//! each key flipped, so that -1 lies beside 0.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Case, CodeFlags, Edge, Function, Op, Type, Value};
use weft_mach::{Anchor, Block, Exit, Inst, Mem, Operand, Reg};

use super::edges;
use super::parts::context::Context;
use super::parts::emitter::Emitter;
use super::parts::opcodes::full_width;
use super::parts::upper_bits::{bits_in_use, is_zero_extended};
use super::switch_plan::{Cluster, Method, Span, clusters};
use crate::table::Width::{W32, W64};
use crate::table::{Cc, Op as X, Width};

/// So few clusters are tried one after another.
const LONGEST_CHAIN: usize = 3;
/// A measured case is tested ahead of the search if it takes this share of the runs that are left, up to so many cases.
const PEELED_SHARE: f32 = 0.5;
const MOST_PEELED: usize = 2;
/// Keeps a branch that is never expected from dividing by zero.
const LEAST_WEIGHT: f32 = 1e-9;
/// How many entries a table may have for each comparison that it replaces.
const SPARSENESS: u64 = 8;
const SPARSENESS_FOR_SIZE: u64 = 3;

/// A part of the search: the clusters that keys from `low` to `high` may belong to.
struct Node {
    block: Block,
    clusters: Range<usize>,
    low: u64,
    high: u64,
    /// Its share of the chance that no case matches.
    default_weight: f32,
}

/// Where a test may lead, and how likely the switch is to go that way.
#[derive(Clone, Copy)]
struct Way {
    to: Block,
    weight: f32,
}

/// A key in a register as its distance above `base`, and the block that goes on with it.
struct Index {
    reg: Reg,
    base: u64,
    block: Block,
    /// The chance of a key that lies among the cases and is none of them.
    hole_weight: f32,
}

struct Switch<'a> {
    code: &'a mut Emitter,
    /// The block that ends in the switch, and how often it runs.
    home: Block,
    frequency: f32,
    prefers_size: bool,
    /// The instruction that jumps through a table.
    table_jump: X,
    reg: Reg,
    width: Width,
    /// Whether `reg` has zeros above the value.
    is_index: bool,
    /// The sign bit if keys have it flipped, or 0.
    bias: u64,
    spans: Vec<Span>,
    /// By successor. The first is the default.
    destinations: Vec<Block>,
    default_is_possible: bool,
    /// Where the code of the block being written begins.
    start: usize,
    /// The code for the end of the switch's own block, which must be pushed last.
    own_code: SmallVec<[Inst; 8]>,
}

/// Gives the position at which the code for the switch's own block begins.
pub fn select(cx: &mut Context<'_>, value: Value, cases: &[Case], edges: &[Edge]) -> usize {
    let func = cx.func;
    let ty = func.ty(value);
    let destinations = edges.iter().map(|&edge| destination(cx, edge)).collect();
    let start = cx.code.position();
    let is_index = ty.bits() != 32 || is_zero_extended(&cx.matcher, value);
    let reg = if is_index { cx.zero_extended(value) } else { cx.reg(value) };

    let bias = bias(ty, cases);
    let spans = spans(func, cases, edges, bias);
    let sparseness = if cx.prefers_size() { SPARSENESS_FOR_SIZE } else { SPARSENESS };
    let sparseness = if func.code_options.has(CodeFlags::NO_JUMP_TABLES) { 0 } else { sparseness };

    let used_bits = if bias == 0 { bits_in_use(&cx.matcher, value).clamp(1, ty.bits()) } else { ty.bits() };
    let mut root = Node {
        block: cx.matcher.block(),
        clusters: 0..0,
        low: 0,
        high: u64::MAX >> (64 - used_bits),
        default_weight: func.probability(edges[0]).max(LEAST_WEIGHT),
    };
    let is_hot = func.profile().is_some_and(|it| it.heat(cx.matcher.frequency()) >= 1.0) && !cx.prefers_size();
    let mut switch = Switch {
        home: cx.matcher.block(),
        frequency: cx.matcher.frequency(),
        prefers_size: cx.prefers_size(),
        table_jump: if func.code_options.has(CodeFlags::CF_PROTECTION) { X::JmpUntracked } else { X::JmpIndirect },
        code: &mut cx.code,
        reg,
        width: full_width(ty),
        is_index,
        bias,
        spans,
        destinations,
        default_is_possible: func.first(func.target(edges[0])).is_none_or(|first| func.op(first) != Op::Unreachable),
        start,
        own_code: SmallVec::new(),
    };
    if is_hot {
        switch.peel_hot_cases(&mut root);
    }
    let clusters = clusters(&switch.spans, sparseness);
    root.clusters = 0..clusters.len();
    switch.search(&clusters, root);
    switch.finish()
}

/// A block without parameters that does what following the edge does.
fn destination(cx: &mut Context<'_>, edge: Edge) -> Block {
    let target = cx.func.target(edge);
    if cx.func.parameters(target).is_empty() {
        return target;
    }
    let open = cx.code.open_block(cx.matcher.frequency() * cx.func.probability(edge));
    edges::add_from(cx, open.block, edge, 1.0);
    cx.code.close_block(open, Exit::Jump)
}

/// What a case is combined with, by exclusive or, to make its key.
fn bias(ty: Type, cases: &[Case]) -> u64 {
    let sign = ty.sign_bit() as u64;
    let has_negatives = ty.bits() >= 32 && cases.last().is_some_and(|case| case.low >= sign);
    if has_negatives && cases.iter().all(|case| case.low & sign == case.high & sign) { sign } else { 0 }
}

/// The cases that do not go to the default, in the order of their keys. Those of one edge share its probability.
fn spans(func: &Function, cases: &[Case], edges: &[Edge], bias: u64) -> Vec<Span> {
    let mut shares = vec![0.0; edges.len()];
    for case in cases {
        shares[case.successor as usize] += 1.0;
    }

    let mut spans = Vec::with_capacity(cases.len());
    for &Case { low, high, successor } in cases.iter().filter(|case| case.successor != 0) {
        let weight = func.probability(edges[successor as usize]) / shares[successor as usize];
        spans.push(Span { low: low ^ bias, high: high ^ bias, successor, weight: weight.max(LEAST_WEIGHT) });
    }
    let first_negative = spans.partition_point(|span| span.low & bias != 0);
    spans.rotate_left(first_negative);
    spans
}

impl Switch<'_> {
    fn finish(self) -> usize {
        let (code, _) = self.code.code_and_exit(self.home);
        code.insts.extend(self.own_code);
        self.start
    }

    fn default_block(&self) -> Block {
        self.destinations[0]
    }

    fn way_of(&self, span: Span) -> Way {
        Way { to: self.destinations[span.successor as usize], weight: span.weight }
    }

    fn way_to_new_block(&mut self, weight: f32) -> Way {
        Way { to: self.code.new_block(self.frequency * weight), weight }
    }

    /// Gives `block` the code pushed since the last one, and edges in proportion to their weights.
    fn end_block(&mut self, block: Block, exit: Exit, ways: &[Way]) {
        if block == self.home {
            let (code, _) = self.code.code_and_exit(block);
            self.own_code.extend(code.insts.drain(self.start..));
        } else {
            self.code.assign_code(block, self.start);
        }
        self.start = self.code.position();

        let total: f32 = ways.iter().map(|way| way.weight.max(LEAST_WEIGHT)).sum();
        let data = self.code.block_mut(block);
        data.exit = exit;
        data.edges =
            ways.iter().map(|way| weft_mach::Edge::new(way.to, way.weight.max(LEAST_WEIGHT) / total)).collect();
    }

    fn operand(&mut self, number: u64) -> Operand {
        self.code.number_operand(self.width.sign_extend(number as i64))
    }

    fn compare(&mut self, reg: Reg, number: u64) {
        let number = self.operand(number);
        self.code.emit(X::Cmp.of(self.width), &[reg.into(), number]);
    }

    /// The one of two conditions that orders values as their keys are ordered.
    fn by_key(&self, unsigned: Cc, signed: Cc) -> Cc {
        if self.bias == 0 { unsigned } else { signed }
    }

    /// Takes the cases that it tests out of the spans, and moves the root to the block after the tests.
    fn peel_hot_cases(&mut self, root: &mut Node) {
        for _ in 0..MOST_PEELED {
            let total = root.default_weight + self.spans.iter().map(|span| span.weight).sum::<f32>();
            let is_hot = |span: &Span| span.weight >= PEELED_SHARE * total;
            let Some(index) = self.spans.iter().position(is_hot).filter(|_| self.spans.len() > 1) else { return };

            let Span { low, high, weight, .. } = self.spans[index];
            let cluster = Cluster { method: Method::Compare, spans: index..index + 1, low, high, weight };
            let rest = self.way_to_new_block((total - weight).max(LEAST_WEIGHT));
            self.dispatch_span(&cluster, root, Some(rest));
            self.spans.remove(index);
            root.block = rest.to;
        }
    }

    fn search(&mut self, clusters: &[Cluster], root: Node) {
        let mut weights_before = vec![0.0f64; clusters.len() + 1];
        for (index, cluster) in clusters.iter().enumerate() {
            weights_before[index + 1] = weights_before[index] + f64::from(cluster.weight);
        }

        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let Range { start, end } = node.clusters;
            if end - start <= LONGEST_CHAIN {
                self.chain(&clusters[start..end], node);
                continue;
            }

            let half = f64::midpoint(weights_before[start], weights_before[end]);
            let lighter = weights_before[start..end].partition_point(|&before| before < half);
            let middle = (start + lighter).clamp(start + 1, end - 1);
            let pivot = clusters[middle].low;
            let default_weight = node.default_weight / 2.0;

            let mut side = |clusters: Range<usize>, low: u64, high: u64| {
                let weight = (weights_before[clusters.end] - weights_before[clusters.start]) as f32 + default_weight;
                let way = self.way_to_new_block(weight);
                pending.push(Node { block: way.to, clusters, low, high: high.max(low), default_weight });
                way
            };
            let below = side(start..middle, node.low, pivot - 1);
            let above = side(middle..end, pivot, node.high);
            self.compare(self.reg, pivot ^ self.bias);
            self.end_block(node.block, Exit::Branch(self.by_key(Cc::B, Cc::L).into()), &[below, above]);
        }
    }

    /// Tries the likeliest cluster first.
    fn chain(&mut self, clusters: &[Cluster], mut node: Node) {
        if clusters.is_empty() {
            return self.end_block(node.block, Exit::Jump, &[Way { to: self.default_block(), weight: 1.0 }]);
        }
        let mut order: SmallVec<[&Cluster; LONGEST_CHAIN]> = clusters.iter().collect();
        order.sort_by(|one, other| other.weight.total_cmp(&one.weight));

        let mut weight_left = node.default_weight + clusters.iter().map(|cluster| cluster.weight).sum::<f32>();
        for (position, cluster) in order.iter().enumerate() {
            weight_left -= cluster.weight;
            let covers_node = cluster.low <= node.low && node.high <= cluster.high;
            let otherwise = if position + 1 < order.len() {
                Some(self.way_to_new_block(weight_left))
            } else if self.default_is_possible && !covers_node {
                Some(Way { to: self.default_block(), weight: weight_left })
            } else {
                None
            };
            self.dispatch(cluster, &node, otherwise);

            if cluster.low <= node.low {
                node.low = cluster.high.saturating_add(1);
            } else if cluster.high >= node.high {
                node.high = cluster.low - 1;
            }
            if let Some(way) = otherwise {
                node.block = way.to;
            }
        }
    }

    /// The value's distance above the key `base`, fit to be an index.
    fn distance_from(&mut self, base: u64) -> Reg {
        let base = base ^ self.bias;
        let result = self.code.general(W64);
        if base != 0 {
            let base = self.operand(base);
            self.code.emit_to(X::Sub.of(self.width), result, &[self.reg.into(), base]);
        } else if self.is_index {
            return self.reg;
        } else {
            self.code.emit_to(X::Mov.of(W32), result, &[self.reg.into()]);
        }
        result
    }

    /// Goes where the cluster says, or for keys outside it to `otherwise`, which is none if there are no such keys.
    fn dispatch(&mut self, cluster: &Cluster, node: &Node, otherwise: Option<Way>) {
        if cluster.method == Method::Compare {
            return self.dispatch_span(cluster, node, otherwise);
        }

        let cluster = self.widened(cluster, node, otherwise);
        let reg = self.distance_from(cluster.low);
        let mut index = Index { reg, base: cluster.low, block: node.block, hole_weight: node.default_weight / 2.0 };
        if let Some(outside) = otherwise
            && (cluster.low > node.low || cluster.high < node.high)
        {
            let inside = self.way_to_new_block(cluster.weight + index.hole_weight);
            let outside = Way { weight: outside.weight - index.hole_weight, ..outside };
            self.compare(index.reg, cluster.high - cluster.low);
            self.end_block(node.block, Exit::Branch(Cc::A.into()), &[outside, inside]);
            index.block = inside.to;
        }

        if cluster.method == Method::Bits {
            self.test_bits(&cluster, index);
        } else {
            self.jump_through_table(&cluster, index);
        }
    }

    /// A few more entries or bits save the subtraction, and a table for all that a byte can hold needs no test of its
    /// bounds. But only keys of the default may lie among those that are added.
    fn widened(&self, cluster: &Cluster, node: &Node, otherwise: Option<Way>) -> Cluster {
        let mut widened = cluster.clone();
        if self.bias != 0 || otherwise.is_some_and(|way| way.to != self.default_block()) {
            return widened;
        }

        let is_total = cluster.method == Method::Table
            && !self.prefers_size
            && otherwise.is_some()
            && (cluster.high..256).contains(&node.high)
            && 4 * (cluster.high - cluster.low) >= node.high;
        let starts_early = if cluster.method == Method::Bits { cluster.high < 64 } else { cluster.low < 4 };
        if is_total || starts_early {
            widened.low = 0;
        }
        if is_total {
            widened.high = node.high;
        }
        widened
    }

    fn dispatch_span(&mut self, cluster: &Cluster, node: &Node, otherwise: Option<Way>) {
        let inside = self.way_of(self.spans[cluster.spans.start]);
        let Some(outside) = otherwise else { return self.end_block(node.block, Exit::Jump, &[inside]) };

        let cc = if cluster.low == cluster.high {
            self.compare(self.reg, cluster.low ^ self.bias);
            Cc::E
        } else if cluster.low <= node.low {
            self.compare(self.reg, cluster.high ^ self.bias);
            self.by_key(Cc::Be, Cc::Le)
        } else if cluster.high >= node.high {
            self.compare(self.reg, cluster.low ^ self.bias);
            self.by_key(Cc::Ae, Cc::Ge)
        } else {
            let distance = self.distance_from(cluster.low);
            self.compare(distance, cluster.high - cluster.low);
            Cc::Be
        };
        self.end_block(node.block, Exit::Branch(cc.into()), &[inside, outside]);
    }

    /// One mask for each destination, the likeliest first.
    fn test_bits(&mut self, cluster: &Cluster, index: Index) {
        struct Mask {
            successor: u32,
            bits: u64,
            weight: f32,
        }
        let mut masks: SmallVec<[Mask; 3]> = SmallVec::new();
        for &Span { low, high, successor, weight } in &self.spans[cluster.spans.clone()] {
            let bits = u64::MAX >> (63 - (high - low)) << (low - index.base);
            if let Some(mask) = masks.iter_mut().find(|mask| mask.successor == successor) {
                mask.bits |= bits;
                mask.weight += weight;
            } else {
                masks.push(Mask { successor, bits, weight });
            }
        }
        masks.sort_by(|one, other| other.weight.total_cmp(&one.weight));

        let mut block = index.block;
        let mut weight_left = cluster.weight + index.hole_weight;
        for (position, mask) in masks.iter().enumerate() {
            weight_left -= mask.weight;
            let hit = Way { to: self.destinations[mask.successor as usize], weight: mask.weight };
            let miss = if position + 1 < masks.len() {
                self.way_to_new_block(weight_left)
            } else {
                Way { to: self.default_block(), weight: weight_left }
            };

            let bits = self.code.integer(mask.bits as i64);
            self.code.emit(X::Bt.of(W64), &[bits.into(), index.reg.into()]);
            self.end_block(block, Exit::Branch(Cc::B.into()), &[hit, miss]);
            block = miss.to;
        }
    }

    fn jump_through_table(&mut self, cluster: &Cluster, index: Index) {
        let mut table = Table::default();
        // The first hole stands for all of them.
        let mut hole = Way { to: self.default_block(), weight: index.hole_weight };
        for &span in &self.spans[cluster.spans.clone()] {
            if table.fill_to(span.low - index.base, hole) {
                hole.weight = 0.0;
            }
            table.fill_to(span.high - index.base + 1, self.way_of(span));
        }
        table.fill_to(cluster.high - index.base + 1, hole);

        // Each entry is the distance of its block from the table.
        let id = self.code.add_table(table.entries);
        let start = self.code.floating(X::Lea.into(), Mem::at(Anchor::Table(id), 0).into());
        let entry = Mem { index: index.reg, scale: 4, ..Mem::based(start, 0) };
        let distance = self.code.compute(X::Movsx32, W64, &[entry.into()]);
        let target = self.code.compute(X::Add, W64, &[distance.into(), start.into()]);
        self.code.emit(self.table_jump, &[target.into()]);
        self.end_block(index.block, Exit::Table(id), &table.ways);
    }
}

/// A jump table being filled, with one way for each distinct block in it.
#[derive(Default)]
struct Table {
    entries: Vec<Block>,
    ways: Vec<Way>,
    positions: FxHashMap<Block, usize>,
}

impl Table {
    /// Sends the entries up to this length along the way, and says whether there were any.
    fn fill_to(&mut self, length: u64, way: Way) -> bool {
        if self.entries.len() as u64 >= length {
            return false;
        }
        self.entries.resize(length as usize, way.to);

        let position = *self.positions.entry(way.to).or_insert(self.ways.len());
        match self.ways.get_mut(position) {
            Some(known) => known.weight += way.weight,
            None => self.ways.push(way),
        }
        true
    }
}
