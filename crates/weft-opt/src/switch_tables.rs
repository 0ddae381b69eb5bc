//! Switch conversion: a switch whose cases only choose integer constants becomes a test of its bounds and loads from
//! tables.
//!
//! ```text
//! switch %x: 1 -> b1(10),                b0: %i = sub %x, 1
//!            2 -> b1(25),                    %inside = ule %i, 4
//!            ...                   =>        br %inside, b3, b2
//!            5 -> b1(70), else b2        b3: %entry = load.i8 @table + %i
//!                                            jump b1(zext %entry)
//! ```
//!
//! The tables are new symbols, so this works on the whole module, before inlining. Cost: the tables' size, which is at
//! most a few entries for each case.

use crate::constant_tables::{TableMaker, load_table_entry};
use crate::context::{Context, Session};
use crate::limits::scalar::{SWITCH_TABLE_ENTRIES_PER_CASE, SWITCH_TABLE_FEWEST_WAYS, TABLES_PER_SWITCH};
use crate::pass::Pass;
use crate::summary::Summaries;
use crate::supervise::{compact, supervise};
use weft_ir::{Block, Builder, Edge, Function, Module, Op, Symbol, Type, Value};

struct Table {
    entries: Vec<i64>,
    /// The type of an entry in memory, and how it is widened.
    stored: Type,
    extension: Op,
    /// None until the table is in the module.
    symbol: Option<Symbol>,
}

/// What one parameter of the join receives.
enum Column {
    Same(Value),
    Table(Table),
}

struct Lookup {
    block: Block,
    join: Block,
    /// The lowest case, and the distance from it to the highest.
    low: u64,
    span: u64,
    columns: Vec<Column>,
}

pub fn make_switch_tables(session: &mut Session, module: &mut Module) {
    let Module { functions, symbols, .. } = module;
    let mut maker = None;
    for func in functions {
        let is_chosen_by_name = session.options.only_passes.is_some();
        if !is_chosen_by_name && !session.options.for_function(func).enables(Pass::SwitchTables) {
            continue;
        }
        let mut lookups: Vec<Lookup> = func.blocks().filter_map(|block| plan(func, block)).collect();
        if lookups.is_empty() {
            continue;
        }

        let maker = maker.get_or_insert_with(|| TableMaker::new(symbols, ".Lswitch."));
        for column in lookups.iter_mut().flat_map(|lookup| &mut lookup.columns) {
            if let Column::Table(table) = column {
                table.symbol = Some(maker.add(symbols, table.stored, &table.entries));
            }
        }
        session.with_context(func, symbols, |func, cx| {
            supervise(Pass::SwitchTables.name(), func, cx, |func, cx| rewrite_all(func, cx, &lookups));
            compact(func, cx);
        });
    }

    // The summaries must cover the new symbols.
    if maker.is_some() {
        session.summaries = Summaries::declared(symbols);
    }
}

#[inline]
fn plan(func: &Function, block: Block) -> Option<Lookup> {
    let edges = func.outgoing(block);
    if edges.len() < SWITCH_TABLE_FEWEST_WAYS || func.op(func.end_of(block)) != Op::Switch {
        return None;
    }
    let join = func.target(edges[1]);
    if edges[1..].iter().any(|&edge| func.target(edge) != join) || decides_next_test(func, join) {
        return None;
    }

    let cases = func.cases(func.end_of(block));
    let low = cases.first()?.low;
    let span = cases.last()?.high - low;
    if span / SWITCH_TABLE_ENTRIES_PER_CASE >= cases.len() as u64 {
        return None;
    }
    // A gap between the cases goes the default's way, which must then lead to the join too.
    let ways: Vec<Edge> = (low..=low + span).map(|key| func.switch_edge(block, key)).collect();
    if ways.iter().any(|&edge| func.target(edge) != join) {
        return None;
    }

    let mut columns = Vec::new();
    for index in 0..func.parameters(join).len() {
        let arguments: Vec<Value> = ways.iter().map(|&edge| func.argument(edge, index)).collect();
        columns.push(column(func, &arguments)?);
    }
    let table_count = columns.iter().filter(|column| matches!(column, Column::Table(_))).count();
    (table_count <= TABLES_PER_SWITCH).then_some(Lookup { block, join, low, span, columns })
}

/// Then threading does better: each case goes straight to where its constant leads.
fn decides_next_test(func: &Function, join: Block) -> bool {
    let end = func.end_of(join);
    func.op(end) == Op::Switch && func.parameters(join).contains(&func.operand(end, 0))
}

fn column(func: &Function, arguments: &[Value]) -> Option<Column> {
    let first = arguments[0];
    if arguments.iter().all(|&argument| argument == first) {
        return Some(Column::Same(first));
    }
    let ty = func.ty(first);
    if !ty.is_int() || !(8..=64).contains(&ty.bits()) {
        return None;
    }

    let entries: Vec<i64> = arguments.iter().map(|&argument| func.as_i64(argument)).collect::<Option<_>>()?;
    for stored in [Type::I8, Type::I16, Type::I32, Type::I64] {
        for extension in [Op::ZExt, Op::SExt] {
            let bias = if extension == Op::SExt { stored.sign_bit() as i64 } else { 0 };
            let fits = |&entry: &i64| entry.wrapping_add(bias) as u64 <= stored.mask() as u64;
            if stored == ty || entries.iter().all(fits) {
                return Some(Column::Table(Table { entries, stored, extension, symbol: None }));
            }
        }
    }
    None
}

fn rewrite_all(func: &mut Function, cx: &mut Context<'_>, lookups: &[Lookup]) {
    for lookup in lookups {
        if cx.spend("switches made tables") {
            rewrite(func, lookup);
        }
    }
}

fn rewrite(func: &mut Function, lookup: &Lookup) {
    let location = func.location(func.end_of(lookup.block));
    let inside = func.add_block();
    let distance = test_bounds(func, lookup, inside);

    let mut builder = Builder::at_end(func, inside, location);
    let index = builder.resize(Op::ZExt, Type::I64, distance);
    let mut arguments = Vec::new();
    for (position, column) in lookup.columns.iter().enumerate() {
        let ty = builder.ty(builder.parameters(lookup.join)[position]);
        arguments.push(match column {
            Column::Same(value) => *value,
            Column::Table(table) => load_entry(&mut builder, table, index, ty),
        });
    }
    builder.jump(lookup.join, &arguments);
}

/// Replaces the switch by a branch to `inside` or to its default. Returns the key's distance from the lowest case.
fn test_bounds(func: &mut Function, lookup: &Lookup, inside: Block) -> Value {
    let switch = func.end_of(lookup.block);
    let key = func.operand(switch, 0);
    let location = func.location(switch);
    let default = func.outgoing(lookup.block)[0];
    let otherwise = func.target(default);
    let passed: Vec<Value> = func.arguments(default).collect();
    let miss_chance = func.known_probability(default);
    func.remove_terminator(lookup.block);

    let mut builder = Builder::at_end(func, lookup.block, location);
    let distance = builder.with_immediate(Op::Sub, key, lookup.low as i64);
    let is_inside = builder.with_immediate(Op::ULe, distance, lookup.span as i64);
    let [hit, miss] = builder.branch(is_inside, inside, otherwise);
    for argument in passed {
        func.push_argument(miss, argument);
    }
    func.set_probability(miss, miss_chance);
    func.set_probability(hit, miss_chance.map(|chance| 1.0 - chance));
    distance
}

fn load_entry(builder: &mut Builder<'_>, table: &Table, index: Value, ty: Type) -> Value {
    let entry = load_table_entry(builder, table.symbol.expect("a table in the module"), table.stored, index);
    builder.resize(table.extension, ty, entry)
}
