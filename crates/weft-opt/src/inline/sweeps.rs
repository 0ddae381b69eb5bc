//! The two sweeps over the module. Callers read only finished bodies, so the threads cannot change the result.

use super::call_graph::{CallGraph, direct_calls};
use super::measure::{Measure, Obstacle};
use super::policy::{self, Eligibility, LARGEST_FORCED_EARLY, Room};
use super::splice::splice;
use crate::context::{Context, Session};
use crate::infer::infer_summary;
use crate::references::References;
use crate::supervise::{compact, supervise};
use crate::workers::{self, Workers};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use weft_ir::{Attributes, CodeFlags, Definition, Function, Linkage, Module, Op, Symbol, Symbols, Value};

/// What is run on a function that has taken something in.
pub type CleanUp<'a> = &'a (dyn Fn(&mut Function, &mut Context<'_>) + Sync);

/// How often one function takes in large bodies whose address is taken.
const MOST_UNPLANNED: u32 = 64;
/// How much a function marked `flatten` takes in. A tree of calls may be exponentially larger than its source.
const MOST_FLATTENED: u32 = 50_000;

struct Inliner {
    graph: CallGraph,
    /// None while a body is being worked on.
    bodies: Vec<Option<Function>>,
    /// Until a body is finished, its measure forbids inlining it.
    measures: Vec<Measure>,
    /// The labels whose addresses are in data, which a copy of their function would not agree with.
    tabled_labels: FxHashSet<Symbol>,
}

/// The bodies must be compact, and stay so.
pub fn inline_module(session: &mut Session, module: &mut Module, workers: &dyn Workers, clean_up: CleanUp<'_>) {
    let graph = CallGraph::new(module);
    let measures = vec![Measure::default(); module.functions.len()];
    let tabled_labels = tabled_labels(&module.symbols);
    let mut inliner =
        Inliner { graph, bodies: module.functions.drain(..).map(Some).collect(), measures, tabled_labels };
    for level in inliner.graph.levels.clone() {
        let taken = level.iter().filter_map(|&index| inliner.bodies[index].take()).collect();
        let finished = workers::map(workers, taken, |mut func: Function| {
            let (measure, summary) = session.with_context(&mut func, &module.symbols, |func, cx| {
                if cx.symbols[func.symbol].has(Attributes::FLATTEN) {
                    finish(func, cx, clean_up, |func, cx| inliner.take_in_all(func, cx));
                }
                finish(func, cx, clean_up, |func, cx| inliner.take_in_small(func, cx));
                supervise("summarize", func, cx, |func, cx| (inliner.measure(func, cx), infer_summary(func, cx)))
            });
            (func, measure, summary)
        });
        for (index, (func, measure, (summary, globals))) in level.into_iter().zip(finished) {
            session.summaries.set(func.symbol, summary, globals);
            (inliner.bodies[index], inliner.measures[index]) = (Some(func), measure);
        }
    }

    let plan = inliner.plan(session, module);
    let hosts: Vec<usize> = (0..plan.len()).filter(|&index| plan[index].is_emitted && plan[index].takes_in).collect();
    // A host that is also inlined elsewhere must stay readable.
    let take = |&index: &usize| {
        if plan[index].is_inlined { inliner.bodies[index].clone() } else { inliner.bodies[index].take() }
    };
    let taken = hosts.iter().filter_map(take).collect();
    let finished = workers::map(workers, taken, |mut func: Function| {
        session.with_context(&mut func, &module.symbols, |func, cx| {
            finish(func, cx, clean_up, |func, cx| inliner.take_in_planned(func, cx, &plan));
        });
        func
    });
    hosts.into_iter().zip(finished).for_each(|(index, func)| inliner.bodies[index] = Some(func));
    module.functions.extend(inliner.bodies.into_iter().flatten());
}

fn tabled_labels(symbols: &Symbols) -> FxHashSet<Symbol> {
    let relocations = symbols.iter().flat_map(|(_, data)| match &data.definition {
        Definition::Data(contents) => &contents.relocations[..],
        _ => &[],
    });
    let targets = relocations.flat_map(|it| [Some(it.target), it.minus]).flatten();
    targets.filter(|&target| symbols[target].definition == Definition::Label).collect()
}

fn finish(
    func: &mut Function,
    cx: &mut Context<'_>,
    clean_up: CleanUp<'_>,
    take_in: impl FnOnce(&mut Function, &mut Context<'_>) -> bool,
) {
    if supervise("inline", func, cx, take_in) {
        if func.code_options.has(CodeFlags::NO_SLOT_REUSE) {
            let ends: Vec<Value> = func.all_instructions().filter(|&it| func.op(it) == Op::EndLifetime).collect();
            ends.into_iter().for_each(|end| func.remove(end));
        }
        clean_up(func, cx);
        compact(func, cx);
    }
}

/// What the top-down sweep does with a function.
#[derive(Clone, Copy, Default)]
struct Fate {
    is_emitted: bool,
    /// At each call where that is possible.
    is_inlined: bool,
    is_address_taken: bool,
    /// Some call in it is to an inlined function.
    takes_in: bool,
}

impl Inliner {
    fn callee(&self, cx: &Context<'_>, caller: &Function, call: Value) -> Option<(usize, &Function, Eligibility)> {
        let index = self.graph.body_of(caller.callee(call)?)?;
        let callee = self.bodies[index].as_ref()?;
        let eligibility = policy::eligibility(cx, caller, call, callee, &self.measures[index]);
        (eligibility != Eligibility::Never).then_some((index, callee, eligibility))
    }

    /// Counts in the bodies that the top-down sweep is bound to add.
    fn measure(&self, func: &Function, cx: &Context<'_>) -> Measure {
        let mut measure = Measure::new(func, cx);
        if func.labels.iter().any(|label| self.tabled_labels.contains(&label.symbol)) {
            measure.obstacle = Obstacle::Impossible;
        }
        for (call, _) in direct_calls(func) {
            if let Some((index, _, Eligibility::Forced)) = self.callee(cx, func, call) {
                measure.size = measure.size.saturating_add(self.measures[index].size).min(u32::MAX / 4);
            }
        }
        measure
    }

    /// For a function marked `flatten`: takes in every callee, and theirs, except where that would recur.
    fn take_in_all(&self, func: &mut Function, cx: &mut Context<'_>) -> bool {
        let mut pending: Vec<Value> = direct_calls(func).map(|(call, _)| call).collect();
        let mut room = MOST_FLATTENED;
        while let Some(call) = pending.pop() {
            let Some((index, callee, _)) = self.callee(cx, func, call) else { continue };
            let size = self.measures[index].size.max(1);
            if size <= room && !self.graph.closes_cycle[index] && cx.spend("flattened calls") {
                room -= size;
                inline(func, cx, call, callee, &mut pending);
            }
        }
        room < MOST_FLATTENED
    }

    fn take_in_small(&self, func: &mut Function, cx: &mut Context<'_>) -> bool {
        let (frequencies, mut room) = (OnceCell::new(), None);
        let mut chosen = Vec::new();
        for (call, _) in direct_calls(func) {
            let Some((index, callee, eligibility)) = self.callee(cx, func, call) else { continue };
            let measure = &self.measures[index];
            let frequency = || {
                let frequencies = frequencies.get_or_init(|| cx.analyses.frequencies(func));
                func.block_of(call).map_or(0.0, |block| frequencies.of(block))
            };
            let is_wanted = if eligibility == Eligibility::Forced {
                measure.size <= LARGEST_FORCED_EARLY
            } else {
                let growth = policy::growth(func, call, measure);
                policy::pays(cx, func, callee, measure, growth, frequency)
                    && room.get_or_insert_with(|| Room::of(&Measure::new(func, cx))).take(growth, measure.frame_bytes)
                    && cx.spend("small functions")
            };
            chosen.extend(is_wanted.then_some((call, callee)));
        }
        let changed = !chosen.is_empty();
        while let Some((call, callee)) = chosen.pop() {
            inline(func, cx, call, callee, &mut Vec::new());
        }
        changed
    }

    fn take_in_planned(&self, func: &mut Function, cx: &mut Context<'_>, plan: &[Fate]) -> bool {
        let mut pending: Vec<Value> = direct_calls(func).map(|(call, _)| call).collect();
        let (mut changed, mut unplanned) = (false, 0);
        while let Some(call) = pending.pop() {
            let Some((index, callee, eligibility)) = self.callee(cx, func, call) else { continue };
            // A call that inlining has made direct is in no plan, and may lead round in a circle.
            let is_wanted = match plan[index] {
                Fate { is_inlined: true, is_address_taken: false, .. } => true,
                Fate { is_inlined, .. } => is_inlined && unplanned < MOST_UNPLANNED,
            };
            if is_wanted && (eligibility == Eligibility::Forced || cx.spend("functions with one caller")) {
                unplanned += u32::from(plan[index].is_address_taken);
                inline(func, cx, call, callee, &mut pending);
                changed = true;
            }
        }
        changed
    }

    /// Decides, callers first, which bodies the top-down sweep inlines.
    fn plan(&self, session: &Session, module: &Module) -> Vec<Fate> {
        let symbols: &Symbols = &module.symbols;
        let references = References::new(module, self.bodies.iter().flatten());
        let cx = session.context(symbols);
        let count = self.bodies.len();
        let mut plan = vec![Fate::default(); count];
        // By function: how many copies of calls to it there will be, and the emitted function that holds the last.
        let (mut calls, mut hosts, mut is_refused) = (vec![0_u32; count], vec![0; count], vec![false; count]);
        let mut rooms: Vec<Room> = self.measures.iter().map(Room::of).collect();
        for &index in self.graph.levels.iter().rev().flatten() {
            let (Some(func), measure) = (&self.bodies[index], &self.measures[index]) else { continue };
            let data = &symbols[func.symbol];
            let is_visible = !data.is_local() && data.linkage != Linkage::InlineOnly;
            let is_address_taken = references.is_address_taken(func.symbol);
            let has_unseen_callers = is_visible || is_address_taken || self.graph.closes_cycle[index];
            let is_needed = has_unseen_callers || is_refused[index];
            let is_inlined = !self.graph.closes_cycle[index]
                && (data.has(Attributes::ALWAYS_INLINE)
                    || data.is_local()
                        && !is_needed
                        && calls[index] == 1
                        && policy::joins_its_caller(&cx, func, measure, &self.measures[hosts[index]])
                        && rooms[hosts[index]].take(measure.size, measure.frame_bytes));
            let is_emitted = is_needed && references.is_reached(func.symbol) || !is_inlined && calls[index] > 0;
            plan[index] = Fate { is_emitted, is_inlined, is_address_taken, takes_in: false };
            let copies = u32::from(is_emitted).saturating_add(if is_inlined { calls[index] } else { 0 });
            for (call, symbol) in direct_calls(func).filter(|_| copies > 0) {
                let Some(callee) = self.graph.body_of(symbol) else { continue };
                calls[callee] = calls[callee].saturating_add(copies);
                hosts[callee] = if is_emitted { index } else { hosts[index] };
                is_refused[callee] |= self.callee(&cx, func, call).is_none();
            }
        }
        for (index, func) in self.bodies.iter().enumerate() {
            let mut callees = func.iter().flat_map(direct_calls).filter_map(|(_, symbol)| self.graph.body_of(symbol));
            plan[index].takes_in = callees.any(|callee| plan[callee].is_inlined);
        }
        plan
    }
}

fn inline(func: &mut Function, cx: &mut Context<'_>, call: Value, callee: &Function, new_calls: &mut Vec<Value>) {
    let symbols = cx.symbols;
    cx.remark(func.location(call), || format!("inlined {}", symbols[callee.symbol].name));
    splice(func, call, callee, symbols, new_calls);
}
