//! The parts of a stretch of code whose instructions have a key within some bounds.
//!
//! Neighbours with one key form a run. A tree over the runs holds the least and the greatest key under each node, so a
//! question costs a logarithm for each range in its answer if nearby code has nearby keys. A budget covers the rest.

use std::ops::{Range, RangeInclusive};

use crate::mir::Point;

pub struct Runs {
    /// With the end of the last.
    starts: Vec<Point>,
    /// A complete binary tree from index 1.
    bounds: Vec<(u32, u32)>,
}

struct Question<'a> {
    within: Range<Point>,
    keys: RangeInclusive<u32>,
    steps: &'a mut usize,
    found: &'a mut Vec<Range<Point>>,
}

impl Runs {
    /// The first key also covers all before it.
    pub fn new(keys: impl Iterator<Item = (Point, u32)>, end: Point) -> Runs {
        let mut starts = Vec::new();
        let mut leaves = Vec::new();
        for (point, key) in keys {
            if leaves.last() != Some(&(key, key)) {
                starts.push(if leaves.is_empty() { 0 } else { point });
                leaves.push((key, key));
            }
        }
        let width = leaves.len().next_power_of_two();
        starts.resize(width + 1, end);
        let mut bounds = vec![(u32::MAX, 0); 2 * width];
        bounds[width..][..leaves.len()].copy_from_slice(&leaves);
        for node in (1..width).rev() {
            let left = bounds[2 * node];
            let right = bounds[2 * node + 1];
            bounds[node] = (left.0.min(right.0), left.1.max(right.1));
        }
        Runs { starts, bounds }
    }

    pub fn greatest(&self) -> u32 {
        self.bounds[1].1
    }

    /// Appends the answer in order, or as much of it as the steps allow.
    pub fn select(
        &self,
        within: Range<Point>,
        keys: RangeInclusive<u32>,
        steps: &mut usize,
        found: &mut Vec<Range<Point>>,
    ) {
        self.descend(1, 0..self.starts.len() - 1, &mut Question { within, keys, steps, found });
    }

    fn descend(&self, node: usize, runs: Range<usize>, question: &mut Question<'_>) {
        let from = self.starts[runs.start].max(question.within.start);
        let to = self.starts[runs.end].min(question.within.end);
        let (least, greatest) = self.bounds[node];
        let (low, high) = question.keys.clone().into_inner();
        if from >= to || greatest < low || least > high || *question.steps == 0 {
            return;
        }
        *question.steps -= 1;
        if low <= least && greatest <= high {
            match question.found.last_mut() {
                Some(last) if last.end == from => last.end = to,
                _ => question.found.push(from..to),
            }
        } else {
            let middle = runs.start.midpoint(runs.end);
            self.descend(2 * node, runs.start..middle, question);
            self.descend(2 * node + 1, middle..runs.end, question);
        }
    }
}
