//! Switches: a search, balanced by probability, whose leaves are comparisons, bit tests and jump tables.
//!
//! Cases are handled as *keys*, which order as unsigned numbers. A switch with negative cases has the sign bit of
//! each key flipped, so that -1 lies beside 0.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Case, CodeFlags, Edge, Op, Value};
use weft_mach::{Anchor, Block, Exit, Goal, Inst, Mem, Operand, Reg};

use super::context::{Selector, full_width};
use super::switch_plan::{Cluster, Method, Span, clusters};
use crate::table::Width::{W32, W64};
use crate::table::{Cc, Op as X, Width};

/// So few clusters are tried one after another.
const LONGEST_CHAIN: usize = 3;
/// Keeps a branch that is never expected from dividing by zero.
const LEAST_WEIGHT: f32 = 1e-9;

/// A part of the search: the clusters that keys from `low` to `high` may belong to.
struct Node {
    block: Block,
    clusters: Range<usize>,
    low: u64,
    high: u64,
    /// Its share of the chance that no case matches.
    default_weight: f32,
}

struct Switch<'s, 'a> {
    selector: &'s mut Selector<'a>,
    reg: Reg,
    width: Width,
    /// Whether `reg` has zeros above the value.
    is_index: bool,
    /// The sign bit if keys have it flipped, or 0.
    bias: u64,
    spans: Vec<Span>,
    /// By successor.
    destinations: Vec<Block>,
    default_is_possible: bool,
    /// Where the code of the block being written begins.
    start: usize,
    /// The code for the end of the switch's own block, which must be pushed last.
    own_code: SmallVec<[Inst; 8]>,
}

impl Selector<'_> {
    /// Gives the position at which the code for the switch's own block begins.
    pub(super) fn select_switch(&mut self, value: Value, cases: &[Case], edges: &[Edge]) -> usize {
        let (func, ty) = (self.func, self.func.ty(value));
        let destinations = edges.iter().map(|&edge| self.destination(edge)).collect();
        let start = self.out.code.insts.len();
        let is_index = ty.bits() != 32 || self.is_zero_extended(value);
        let reg = if is_index { self.zero_extended(value) } else { self.reg(value) };
        let sign = ty.sign_bit() as u64;
        let has_negatives = ty.bits() >= 32 && cases.last().is_some_and(|case| case.low >= sign);
        let bias = if has_negatives && cases.iter().all(|case| case.low & sign == case.high & sign) { sign } else { 0 };

        let mut shares = vec![0.0; edges.len()];
        cases.iter().for_each(|case| shares[case.successor as usize] += 1.0);
        let span = |&Case { low, high, successor }: &Case| {
            let weight = func.probability(edges[successor as usize]) / shares[successor as usize];
            Span { low: low ^ bias, high: high ^ bias, successor, weight: weight.max(LEAST_WEIGHT) }
        };
        let mut spans: Vec<Span> = cases.iter().filter(|case| case.successor != 0).map(span).collect();
        let first_negative = spans.partition_point(|span| span.low & bias != 0);
        spans.rotate_left(first_negative);
        let sparseness = match self.options.goal {
            _ if self.func.code_options.has(CodeFlags::NO_JUMP_TABLES) => 0,
            Goal::Size => 3,
            _ => 8,
        };
        let clusters = clusters(&spans, sparseness);

        let unreachable = func.first(func.target(edges[0])).is_some_and(|first| func.op(first) == Op::Unreachable);
        let used_bits = if bias == 0 { self.bits_in_use(value).clamp(1, ty.bits()) } else { ty.bits() };
        let root = Node {
            block: self.block,
            clusters: 0..clusters.len(),
            low: 0,
            high: u64::MAX >> (64 - used_bits),
            default_weight: func.probability(edges[0]).max(LEAST_WEIGHT),
        };
        let (width, default_is_possible, own_code) = (full_width(ty), !unreachable, SmallVec::new());
        let mut switch = Switch {
            selector: self,
            reg,
            width,
            is_index,
            bias,
            spans,
            destinations,
            default_is_possible,
            start,
            own_code,
        };
        switch.search(&clusters, root);
        let Switch { own_code, start, .. } = switch;
        self.out.code.insts.extend(own_code);
        start
    }

    /// A block without parameters that does what following the edge does.
    fn destination(&mut self, edge: Edge) -> Block {
        let target = self.func.target(edge);
        if self.func.parameters(target).is_empty() {
            return target;
        }
        let frequency = self.out.blocks[self.block].frequency * self.func.probability(edge);
        self.separate_block(frequency, Exit::Jump, |this, block| this.add_edge(block, edge, 1.0))
    }
}

impl Switch<'_, '_> {
    fn new_block(&mut self, weight: f32) -> Block {
        let out = &mut self.selector.out;
        out.new_block(out.blocks[self.selector.block].frequency * weight)
    }

    /// Gives `block` the code pushed since the last one, and edges in proportion to their weights.
    fn end_block(&mut self, block: Block, exit: Exit, edges: &[(Block, f32)]) {
        let out = &mut self.selector.out;
        if block == self.selector.block {
            self.own_code.extend(out.code.insts.drain(self.start..));
        } else {
            out.blocks[block].insts = self.start as u32..out.code.position();
        }
        self.start = out.code.insts.len();
        let total: f32 = edges.iter().map(|&(_, weight)| weight.max(LEAST_WEIGHT)).sum();
        out.blocks[block].exit = exit;
        out.blocks[block].edges =
            edges.iter().map(|&(to, weight)| weft_mach::Edge::new(to, weight.max(LEAST_WEIGHT) / total)).collect();
    }

    fn operand(&mut self, number: u64) -> Operand {
        let number = self.width.sign_extend(number as i64);
        if i32::try_from(number).is_ok() { Operand::Imm(number) } else { self.selector.integer(number).into() }
    }

    fn compare(&mut self, reg: Reg, number: u64) {
        let number = self.operand(number);
        self.selector.emit(X::Cmp.of(self.width), &[reg.into(), number]);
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
            let middle =
                (start + weights_before[start..end].partition_point(|&before| before < half)).clamp(start + 1, end - 1);
            let (pivot, default_weight) = (clusters[middle].low, node.default_weight / 2.0);
            let sides =
                [(start..middle, node.low, pivot - 1), (middle..end, pivot, node.high)].map(|(clusters, low, high)| {
                    let weight =
                        (weights_before[clusters.end] - weights_before[clusters.start]) as f32 + default_weight;
                    let block = self.new_block(weight);
                    pending.push(Node { block, clusters, low, high: high.max(low), default_weight });
                    (block, weight)
                });
            self.compare(self.reg, pivot ^ self.bias);
            self.end_block(node.block, Exit::Branch(if self.bias == 0 { Cc::B } else { Cc::L }.into()), &sides);
        }
    }

    /// Tries the likeliest cluster first.
    fn chain(&mut self, clusters: &[Cluster], mut node: Node) {
        let mut order: SmallVec<[&Cluster; LONGEST_CHAIN]> = clusters.iter().collect();
        order.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        let mut left = node.default_weight + clusters.iter().map(|cluster| cluster.weight).sum::<f32>();
        if order.is_empty() {
            self.end_block(node.block, Exit::Jump, &[(self.destinations[0], 1.0)]);
        }
        for (index, cluster) in order.iter().enumerate() {
            left -= cluster.weight;
            let is_last = index + 1 == order.len();
            let is_certain =
                is_last && (!self.default_is_possible || cluster.low <= node.low && node.high <= cluster.high);
            let otherwise =
                (!is_certain).then(|| (if is_last { self.destinations[0] } else { self.new_block(left) }, left));
            self.dispatch(cluster, &node, otherwise);
            if cluster.low <= node.low {
                node.low = cluster.high.saturating_add(1);
            } else if cluster.high >= node.high {
                node.high = cluster.low - 1;
            }
            node.block = otherwise.map_or(node.block, |(block, _)| block);
        }
    }

    /// The value's distance above the key `base`, fit to be an index.
    fn distance_from(&mut self, base: u64) -> Reg {
        let (base, result) = (base ^ self.bias, self.selector.general(W64));
        if base == 0 && self.is_index {
            return self.reg;
        } else if base == 0 {
            self.selector.emit_to(X::Mov.of(W32), result, &[self.reg.into()]);
        } else {
            let base = self.operand(base);
            self.selector.emit_to(X::Sub.of(self.width), result, &[self.reg.into(), base]);
        }
        result
    }

    /// Goes where the cluster says, or for keys outside it to `otherwise`, which is none if there are no such keys.
    fn dispatch(&mut self, cluster: &Cluster, node: &Node, otherwise: Option<(Block, f32)>) {
        if cluster.method == Method::Compare {
            return self.dispatch_span(cluster, node, otherwise);
        }
        // A few more entries or bits save the subtraction, but only keys of the default may lie among them.
        let is_alone = otherwise.is_none_or(|(block, _)| block == self.destinations[0]) && self.bias == 0;
        let starts_early = if cluster.method == Method::Bits { cluster.high < 64 } else { cluster.low < 4 };
        // And a table for all that a byte can hold needs no test of its bounds.
        let is_total = is_alone
            && cluster.method == Method::Table
            && !self.selector.prefers_size()
            && otherwise.is_some()
            && (cluster.high..256).contains(&node.high)
            && 4 * (cluster.high - cluster.low) >= node.high;
        let base = if is_total || is_alone && starts_early { 0 } else { cluster.low };
        let cluster = &Cluster { high: if is_total { node.high } else { cluster.high }, ..cluster.clone() };
        let (index, mut block) = (self.distance_from(base), node.block);
        let hole_weight = node.default_weight / 2.0;
        if let Some((outside, weight)) = otherwise.filter(|_| base > node.low || cluster.high < node.high) {
            block = self.new_block(cluster.weight + hole_weight);
            self.compare(index, cluster.high - base);
            let edges = [(outside, weight - hole_weight), (block, cluster.weight + hole_weight)];
            self.end_block(node.block, Exit::Branch(Cc::A.into()), &edges);
        }
        if cluster.method == Method::Bits {
            self.test_bits(cluster, block, index, base, hole_weight);
        } else {
            self.jump_through_table(cluster, block, index, base, hole_weight);
        }
    }

    fn dispatch_span(&mut self, cluster: &Cluster, node: &Node, otherwise: Option<(Block, f32)>) {
        let inside = (self.destinations[self.spans[cluster.spans.start].successor as usize], cluster.weight);
        let Some(outside) = otherwise else { return self.end_block(node.block, Exit::Jump, &[inside]) };
        let (cc, reg, number) = if cluster.low == cluster.high {
            (Cc::E, self.reg, cluster.low ^ self.bias)
        } else if cluster.low <= node.low {
            (if self.bias == 0 { Cc::Be } else { Cc::Le }, self.reg, cluster.high ^ self.bias)
        } else if cluster.high >= node.high {
            (if self.bias == 0 { Cc::Ae } else { Cc::Ge }, self.reg, cluster.low ^ self.bias)
        } else {
            (Cc::Be, self.distance_from(cluster.low), cluster.high - cluster.low)
        };
        self.compare(reg, number);
        self.end_block(node.block, Exit::Branch(cc.into()), &[inside, outside]);
    }

    fn test_bits(&mut self, cluster: &Cluster, mut block: Block, index: Reg, base: u64, hole_weight: f32) {
        let mut masks: SmallVec<[(u32, u64, f32); 3]> = SmallVec::new();
        for span in &self.spans[cluster.spans.clone()] {
            let bits = u64::MAX >> (63 - (span.high - span.low)) << (span.low - base);
            match masks.iter_mut().find(|(successor, ..)| *successor == span.successor) {
                Some((_, mask, weight)) => (*mask, *weight) = (*mask | bits, *weight + span.weight),
                None => masks.push((span.successor, bits, span.weight)),
            }
        }
        masks.sort_by(|one, other| other.2.total_cmp(&one.2));
        let mut left = cluster.weight + hole_weight;
        for (position, &(successor, mask, weight)) in masks.iter().enumerate() {
            left -= weight;
            let next = if position + 1 == masks.len() { self.destinations[0] } else { self.new_block(left) };
            let mask = self.selector.integer(mask as i64);
            self.selector.emit(X::Bt.of(W64), &[mask.into(), index.into()]);
            self.end_block(
                block,
                Exit::Branch(Cc::B.into()),
                &[(self.destinations[successor as usize], weight), (next, left)],
            );
            block = next;
        }
    }

    fn jump_through_table(&mut self, cluster: &Cluster, block: Block, index: Reg, base: u64, hole_weight: f32) {
        let mut entries = Vec::with_capacity((cluster.high - base + 1) as usize);
        let (mut edges, mut positions) = (Vec::<(Block, f32)>::new(), FxHashMap::default());
        let mut add_weight = |to: Block, weight: f32| {
            let position = *positions.entry(to).or_insert_with(|| {
                edges.push((to, 0.0));
                edges.len() - 1
            });
            edges[position].1 += weight;
        };
        let mut hole_weight = Some(hole_weight);
        for span in &self.spans[cluster.spans.clone()] {
            if entries.len() as u64 != span.low - base {
                entries.resize((span.low - base) as usize, self.destinations[0]);
                add_weight(self.destinations[0], hole_weight.take().unwrap_or(0.0));
            }
            entries.resize((span.high - base + 1) as usize, self.destinations[span.successor as usize]);
            add_weight(self.destinations[span.successor as usize], span.weight);
        }
        if entries.len() as u64 <= cluster.high - base {
            entries.resize((cluster.high - base + 1) as usize, self.destinations[0]);
            add_weight(self.destinations[0], hole_weight.unwrap_or(0.0));
        }
        let selector = &mut *self.selector;
        let table = selector.out.tables.push(entries);
        let start = selector.floating(X::Lea.into(), Mem::at(Anchor::Table(table), 0).into());
        let distance = selector.compute(X::Movsx32, W64, &[Mem { index, scale: 4, ..Mem::based(start, 0) }.into()]);
        let target = selector.compute(X::Add, W64, &[distance.into(), start.into()]);
        let is_protected = selector.func.code_options.has(CodeFlags::CF_PROTECTION);
        selector.emit(if is_protected { X::JmpUntracked } else { X::JmpIndirect }, &[target.into()]);
        self.end_block(block, Exit::Table(table), &edges);
    }
}
