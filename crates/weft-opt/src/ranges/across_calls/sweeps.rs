//! Sweeps over the call graph, by turns upward for results and downward for arguments.
//!
//! One sweep carries a range through a chain of any length. A function is examined once, and after that only if it has
//! been told something new. Each answer rests only on earlier answers, so it is sound by itself, and the sweeps may
//! stop anywhere. The functions of one level are examined in parallel, and their findings published in order.

use super::examine::{ArgumentRanges, Findings, examine, passed_round};
use super::wanted::{DirectCall, Wanted, is_wrapper};
use crate::call_graph::CallGraph;
use crate::context::Session;
use crate::limits::ranges::{CALL_RANGE_SWEEPS, REEXAMINED_VALUES};
use crate::pass::Pass;
use crate::supervise::supervise;
use crate::workers::{self, Workers};
use cranelift_entity::EntityRef;
use weft_ir::{Function, Module, Symbols};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    /// Callees first.
    Up,
    Down,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Unexamined,
    UpToDate,
    /// One of its parameters, or the result of a callee, has a new range.
    Outdated,
}

/// One of a function's calls.
#[derive(Clone, Copy)]
struct Site {
    caller: usize,
    /// Among the caller's calls.
    position: usize,
}

/// One function's part in the sweeps.
#[derive(Default)]
pub struct Node {
    state: State,
    /// The calls of it.
    sites: Vec<Site>,
    /// What each call in it passes.
    pub passed: Vec<ArgumentRanges>,
    /// A call of it passes other ranges than when they were last united.
    has_new_arguments: bool,
}

pub struct Propagation<'a> {
    pub session: &'a mut Session,
    symbols: &'a Symbols,
    graph: &'a CallGraph,
    /// By symbol.
    pub wanted: &'a [Wanted],
    /// By function, as are the two that follow.
    functions: Vec<Option<&'a mut Function>>,
    pub calls: &'a [Vec<DirectCall>],
    pub nodes: Vec<Node>,
    /// The values of large functions that may yet be examined again.
    budget: usize,
}

fn make_nodes(module: &Module, graph: &CallGraph, calls: &[Vec<DirectCall>]) -> Vec<Node> {
    let mut nodes: Vec<Node> = calls.iter().map(|_| Node::default()).collect();
    for (caller, func) in module.functions.iter().enumerate() {
        nodes[caller].passed = calls[caller].iter().map(|&call| passed_round(func, call)).collect();
        for (position, call) in calls[caller].iter().enumerate() {
            if let Some(callee) = graph.body_of(call.callee) {
                nodes[callee].sites.push(Site { caller, position });
            }
        }
    }
    nodes
}

impl<'a> Propagation<'a> {
    pub fn new(
        session: &'a mut Session,
        module: &'a mut Module,
        graph: &'a CallGraph,
        calls: &'a [Vec<DirectCall>],
        wanted: &'a [Wanted],
    ) -> Self {
        Propagation {
            session,
            symbols: &module.symbols,
            graph,
            wanted,
            nodes: make_nodes(module, graph, calls),
            functions: module.functions.iter_mut().map(Some).collect(),
            calls,
            budget: REEXAMINED_VALUES,
        }
    }

    /// Sweeps up and down until nothing is new, or the limit is reached.
    pub fn sweep(&mut self, workers: &dyn Workers) {
        for _ in 0..CALL_RANGE_SWEEPS {
            if self.nodes.iter().all(|node| node.state == State::UpToDate && !node.has_new_arguments) {
                break;
            }
            for level in &self.graph.levels {
                self.visit_level(level, Direction::Up, workers);
            }
            for level in self.graph.levels.iter().rev() {
                self.visit_level(level, Direction::Down, workers);
            }
        }
    }

    pub fn function(&self, index: usize) -> &Function {
        self.functions[index].as_ref().expect("no function is being examined")
    }

    fn visit_level(&mut self, level: &[usize], direction: Direction, workers: &dyn Workers) {
        let mut due = Vec::new();
        for &index in level {
            if direction == Direction::Down && self.nodes[index].has_new_arguments {
                self.update_parameters(index);
            }
            if self.take_turn(index, direction) {
                due.push((index, self.functions[index].take().expect("a function is in one level")));
            }
        }
        if due.is_empty() {
            return;
        }

        let examined = workers::map(workers, due, |(index, func)| {
            let findings = self.findings_of(index, func);
            (index, func, findings)
        });
        for (index, func, findings) in examined {
            self.functions[index] = Some(func);
            self.publish(index, findings);
        }
    }

    /// Examines one function out of turn, and publishes nothing.
    pub fn examine_now(&mut self, index: usize) -> Findings {
        let func = self.functions[index].take().expect("no function is being examined");
        let findings = self.findings_of(index, func);
        self.functions[index] = Some(func);
        findings
    }

    fn findings_of(&self, index: usize, func: &mut Function) -> Findings {
        self.session.with_context(func, self.symbols, |func, cx| {
            supervise(Pass::CallRanges.name(), func, cx, |f, cx| examine(f, cx, &self.calls[index], self.wanted))
        })
    }

    /// Whether the function is to be examined now. It is put off if this sweep could not carry its findings further.
    fn take_turn(&mut self, index: usize, direction: Direction) -> bool {
        let state = self.nodes[index].state;
        if state == State::UpToDate {
            return false;
        }

        let func = self.function(index);
        let is_useful = match direction {
            Direction::Up => self.wanted[func.symbol.index()].result,
            Direction::Down => self.calls[index].iter().any(|call| self.wanted[call.callee.index()].parameters != 0),
        };
        if !is_useful {
            if direction == Direction::Down && !self.wanted[func.symbol.index()].result {
                self.nodes[index].state = State::UpToDate;
            }
            return false;
        }

        let cost = if state == State::Unexamined || is_wrapper(func) { 0 } else { func.value_count() };
        self.nodes[index].state = State::UpToDate;
        if cost > self.budget {
            return false;
        }
        self.budget -= cost;
        true
    }

    pub fn publish(&mut self, index: usize, findings: Findings) {
        for (position, call) in self.calls[index].iter().enumerate() {
            if findings.passed[position] != self.nodes[index].passed[position]
                && let Some(callee) = self.graph.body_of(call.callee)
            {
                self.nodes[callee].has_new_arguments = true;
            }
        }
        self.nodes[index].passed = findings.passed;

        let symbol = self.function(index).symbol;
        let known = &mut self.session.summaries.of_mut(symbol).ranges.result;
        let result = findings.result.filter(|range| !range.is_empty());
        if result.is_some() && known.as_deref() != result.as_ref() {
            *known = result.map(Box::new);
            for site in 0..self.nodes[index].sites.len() {
                self.outdate(self.nodes[index].sites[site].caller);
            }
        }
    }

    pub fn update_parameters(&mut self, index: usize) {
        self.nodes[index].has_new_arguments = false;
        let mut parameters = self.unite_arguments(index);
        parameters.retain(|(_, range)| !range.is_empty());

        let symbol = self.function(index).symbol;
        let known = &mut self.session.summaries.of_mut(symbol).ranges.parameters;
        if *known != parameters {
            *known = parameters;
            self.outdate(index);
        }
    }

    /// The union over all calls of the function, of each argument that every call says something about.
    pub fn unite_arguments(&self, index: usize) -> ArgumentRanges {
        let mut calls = self.nodes[index].sites.iter().map(|site| &self.nodes[site.caller].passed[site.position]);
        let mut united = calls.next().cloned().unwrap_or_default();
        for arguments in calls {
            united.retain_mut(|(number, range)| {
                // A call without a prototype may pass another type.
                let found = arguments.iter().find(|(own_number, passed)| own_number == number && passed.is_like(range));
                let Some((_, passed)) = found else { return false };
                *range = range.union(passed);
                !range.is_full()
            });
        }
        united
    }

    fn outdate(&mut self, index: usize) {
        if self.nodes[index].state == State::UpToDate {
            self.nodes[index].state = State::Outdated;
        }
    }
}
