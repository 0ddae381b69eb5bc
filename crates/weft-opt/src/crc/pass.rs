//! The tables are new symbols, so this works on the whole module, before inlining.

use super::execute::{Execution, Input};
use super::formula::Formula;
use crate::constant_tables::TableMaker;
use crate::context::{Context, Session};
use crate::limits::loops::{CRC_FEWEST_ITERATIONS, CRC_ITERATIONS_PER_LOOKUP};
use crate::loops::may_have_loop;
use crate::pass::Pass;
use crate::summary::Summaries;
use crate::supervise::{compact, supervise};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Block, Builder, Edge, Function, Loop, Loops, Module, Op, Value};

/// A value of the loop that is used after it.
struct Output {
    value: Value,
    formula: Formula,
}

struct Plan {
    header: Block,
    exit: Edge,
    back_edges: Vec<Edge>,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
}

pub fn make_crc_tables(session: &mut Session, module: &mut Module) {
    let Module { functions, symbols, .. } = module;
    let mut maker = None;
    let mut tables = FxHashMap::default();
    for func in functions {
        let is_chosen_by_name = session.options.only_passes.is_some();
        if !is_chosen_by_name && !session.options.for_function(func).enables(Pass::CrcTables) || !may_have_crc(func) {
            continue;
        }
        let mut plans = session.with_context(func, symbols, |func, cx| plan_all(func, cx));
        if plans.is_empty() {
            continue;
        }

        let maker = maker.get_or_insert_with(|| TableMaker::new(symbols, ".Lcrc."));
        for output in plans.iter_mut().flat_map(|plan| &mut plan.outputs) {
            let ty = output.formula.entry_type();
            for lookup in &mut output.formula.lookups {
                let table = tables.entry((ty, lookup.columns));
                lookup.table = Some(*table.or_insert_with(|| maker.add(symbols, ty, &lookup.entries())));
            }
        }
        session.with_context(func, symbols, |func, cx| {
            supervise(Pass::CrcTables.name(), func, cx, |func, cx| rewrite_all(func, cx, plans));
            compact(func, cx);
        });
    }

    // The summaries must cover the new symbols.
    if maker.is_some() {
        session.summaries = Summaries::declared(symbols);
    }
}

/// Every such loop has an exclusive or, and moves its register by one bit.
fn may_have_crc(func: &Function) -> bool {
    let values = || (0..func.value_count()).map(Value::new);
    let moves_by_one = |value| match func.op(value) {
        Op::Shl | Op::LShr | Op::AShr => func.as_bits(func.operand(value, 1)) == Some(1),
        Op::Mul => func.as_bits(func.operand(value, 1)) == Some(2),
        _ => false,
    };
    values().any(|value| func.op(value) == Op::Xor) && values().any(moves_by_one) && may_have_loop(func)
}

fn plan_all(func: &Function, cx: &Context<'_>) -> Vec<Plan> {
    if cx.favours_size(func) {
        return Vec::new();
    }
    let loops = cx.analyses.loops(func);
    let used_outside = values_used_outside(func, &loops);
    let innermost = loops.inner_first().filter(|&of| loops.height(of) == 0);
    innermost.filter_map(|of| plan(func, &loops, of, &used_outside)).collect()
}

/// The values that are used outside their innermost loop, or passed out of it.
fn values_used_outside(func: &Function, loops: &Loops) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    let mut note = |value: Value, used_in: Block| {
        let home = func.block_of(value).and_then(|block| loops.of(block));
        if home.is_some_and(|home| !loops.contains(home, used_in)) {
            found.insert(value);
        }
    };

    for block in func.blocks() {
        for operand in func.instructions(block).flat_map(|user| func.operands(user)) {
            note(operand, block);
        }
        for &edge in func.outgoing(block) {
            for argument in func.arguments(edge) {
                note(argument, block);
                note(argument, func.target(edge));
            }
        }
    }
    found
}

fn plan(func: &Function, loops: &Loops, of: Loop, used_outside: &FxHashSet<Value>) -> Option<Plan> {
    let header = loops.header(of);
    let blocks = loops.blocks(of);
    let ways_in = func.incoming(header).iter().copied();
    let (back_edges, entries): (Vec<Edge>, Vec<Edge>) = ways_in.partition(|&it| loops.contains(of, func.source(it)));
    let mut exits: Vec<Edge> = blocks.iter().flat_map(|&block| func.outgoing(block)).copied().collect();
    exits.retain(|&edge| !loops.contains(of, func.target(edge)));
    let (&[entry], &[exit]) = (&entries[..], &exits[..]) else { return None };

    let run = Execution::run(func, loops, of, entry)?;
    // A loop that is written with masks may be meant to take constant time. The cache would betray the index of a look-up.
    if !run.branches_on_data {
        return None;
    }

    let mut outputs = Vec::new();
    for &block in blocks {
        let values = func.parameters(block).iter().copied().chain(func.instructions(block));
        for value in values.filter(|value| used_outside.contains(value)) {
            outputs.push(Output { value, formula: Formula::of(run.words.get(&value)?, &run.inputs) });
        }
    }

    let lookups: usize = outputs.iter().map(|output| output.formula.lookups.len()).sum();
    if lookups == 0 || run.trip_count < CRC_FEWEST_ITERATIONS.max(CRC_ITERATIONS_PER_LOOKUP * lookups as u32) {
        return None;
    }
    Some(Plan { header, exit, back_edges, inputs: run.inputs, outputs })
}

fn rewrite_all(func: &mut Function, cx: &mut Context<'_>, mut plans: Vec<Plan>) {
    plans.retain(|_| cx.spend("loops made tables"));

    // One loop's exit may be another's entry, so each exit gets its block before any entry is moved.
    let replacements: Vec<Block> = plans.iter().map(|plan| func.split_edge(plan.exit)).collect();
    for (plan, replacement) in plans.iter().zip(replacements) {
        cx.remark(func.location(func.end_of(plan.header)), || "replaced a bitwise CRC by look-ups in tables".into());
        rewrite(func, plan, replacement);
    }
    func.remove_unreachable_blocks();
}

/// Computes the outputs in the block on the loop's exit, and leads the entry there.
fn rewrite(func: &mut Function, plan: &Plan, replacement: Block) {
    let mut ways_in = func.incoming(plan.header).iter().copied();
    let entry = ways_in.find(|edge| !plan.back_edges.contains(edge)).expect("a way into the loop");
    let at_entry = |input: &Input| match func.resolve(input.value) {
        value if func.block_of(value) == Some(plan.header) => func.argument_for(entry, value),
        value => value,
    };
    let inputs: Vec<Value> = plan.inputs.iter().map(at_entry).collect();

    for output in &plan.outputs {
        let result = output.formula.emit(&mut Builder::before(func, func.end_of(replacement)), &inputs);
        let home = func.block_of(output.value).expect("a value of the loop");
        func.replace(output.value, result);
        func.retain_parameters(home, |_| true);
    }
    func.redirect(entry, replacement, &[]);
}
