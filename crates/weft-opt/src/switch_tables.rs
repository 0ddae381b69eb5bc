//! A switch whose cases only choose integer constants becomes a test of its bounds and loads from tables.
//!
//! The tables are new symbols, so this works on the whole module, before inlining. Cost: the tables' size, which is at
//! most a few entries for each case.

use crate::context::Session;
use crate::pass::Pass;
use crate::summary::Summaries;
use crate::supervise::{compact, supervise};
use rustc_hash::FxHashSet;
use weft_ir::{
    Access, Attributes, Block, Builder, Data, Definition, Edge, Function, Linkage, Module, Op, Run, Symbol, SymbolData,
    Symbols, Type, Value,
};

const PREFIX: &str = ".Lswitch.";
/// With fewer ways out, comparisons or bit tests do as well, and later passes can use what each way knows.
const FEWEST_WAYS: usize = 5;
const ENTRIES_PER_CASE: u64 = 8;
const MOST_TABLES: usize = 3;

/// What one parameter of the join receives.
enum Column {
    Same(Value),
    Table { entries: Vec<i64>, stored: Type, extension: Op },
}

struct Lookup {
    block: Block,
    join: Block,
    low: u64,
    span: u64,
    columns: Vec<Column>,
}

pub fn make_switch_tables(session: &mut Session, module: &mut Module) {
    let (Module { functions, symbols, .. }, mut taken) = (module, None);
    for func in functions {
        if session.options.only_passes.is_none() && !session.options.for_function(func).enables(Pass::SwitchTables) {
            continue;
        }
        let lookups: Vec<Lookup> = func.blocks().filter_map(|block| plan(func, block)).collect();
        if lookups.is_empty() {
            continue;
        }
        let taken = taken.get_or_insert_with(|| names_in_use(symbols));
        let mut tables_of = |lookup: &Lookup| lookup.columns.iter().map(|it| add_table(symbols, taken, it)).collect();
        let tables: Vec<Vec<Option<Symbol>>> = lookups.iter().map(&mut tables_of).collect();
        session.with_context(func, symbols, |func, cx| {
            supervise(Pass::SwitchTables.name(), func, cx, |func, cx| {
                let allowed = lookups.iter().zip(&tables).filter(|_| cx.spend("switches made tables"));
                allowed.for_each(|(lookup, tables)| rewrite(func, lookup, tables));
            });
            compact(func, cx);
        });
    }
    if taken.is_some() {
        session.summaries = Summaries::declared(symbols);
    }
}

/// IR that was optimized before may have tables already.
fn names_in_use(symbols: &Symbols) -> FxHashSet<Box<str>> {
    symbols.iter().map(|(_, data)| &data.name).filter(|name| name.starts_with(PREFIX)).cloned().collect()
}

fn plan(func: &Function, block: Block) -> Option<Lookup> {
    let (end, edges) = (func.end_of(block), func.outgoing(block));
    (func.op(end) == Op::Switch && edges.len() >= FEWEST_WAYS).then_some(())?;
    let (cases, join) = (func.cases(end), func.target(edges[1]));
    let (low, span) = (cases.first()?.low, cases.last()?.high - cases.first()?.low);
    let is_dense = span / ENTRIES_PER_CASE < cases.len() as u64;
    (is_dense && func.ty(func.operand(end, 0)).bits() <= 64 && !decides_next_test(func, join)).then_some(())?;
    edges[1..].iter().all(|&edge| func.target(edge) == join).then_some(())?;
    let ways: Vec<Edge> = (low..=low + span).map(|key| func.switch_edge(block, key)).collect();
    ways.iter().all(|&edge| func.target(edge) == join).then_some(())?;
    let mut columns = Vec::new();
    for index in 0..func.parameters(join).len() {
        columns.push(column(func, ways.iter().map(|&edge| func.argument(edge, index)))?);
    }
    let tables = columns.iter().filter(|column| matches!(column, Column::Table { .. })).count();
    (tables <= MOST_TABLES).then_some(Lookup { block, join, low, span, columns })
}

/// Then threading does better: each case goes straight to where its constant leads.
fn decides_next_test(func: &Function, join: Block) -> bool {
    let end = func.end_of(join);
    func.op(end) == Op::Switch && func.parameters(join).contains(&func.operand(end, 0))
}

fn column(func: &Function, arguments: impl Iterator<Item = Value> + Clone) -> Option<Column> {
    let first = arguments.clone().next()?;
    if arguments.clone().all(|argument| argument == first) {
        return Some(Column::Same(first));
    }
    let ty = Some(func.ty(first)).filter(|ty| ty.is_int() && (8..=64).contains(&ty.bits()))?;
    let entries: Vec<i64> = arguments.map(|argument| func.as_i64(argument)).collect::<Option<_>>()?;
    let fits = |&(stored, extension): &(Type, Op)| {
        let bias = if extension == Op::SExt { stored.sign_bit() as i64 } else { 0 };
        stored == ty || entries.iter().all(|&entry| entry.wrapping_add(bias) as u64 <= stored.mask() as u64)
    };
    let forms = [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().flat_map(|it| [(it, Op::ZExt), (it, Op::SExt)]);
    let (stored, extension) = forms.into_iter().find(fits)?;
    Some(Column::Table { entries, stored, extension })
}

fn add_table(symbols: &mut Symbols, taken: &mut FxHashSet<Box<str>>, column: &Column) -> Option<Symbol> {
    let Column::Table { entries, stored, .. } = column else { return None };
    let size = stored.bytes();
    let bytes: Vec<u8> = entries.iter().flat_map(|entry| entry.to_le_bytes().into_iter().take(size as usize)).collect();
    let data = Data { size: bytes.len() as u64, runs: vec![Run { offset: 0, bytes }], relocations: Vec::new() };
    let mut names = (symbols.count()..).map(|number| format!("{PREFIX}{number}").into_boxed_str());
    let declared = SymbolData::new(names.find(|name| taken.insert(name.clone()))?, Attributes::READ_ONLY);
    let definition = Definition::Data(data.into());
    Some(symbols.add(SymbolData { definition, linkage: Linkage::Private, align: size, ..declared }))
}

fn rewrite(func: &mut Function, lookup: &Lookup, tables: &[Option<Symbol>]) {
    let (end, default) = (func.end_of(lookup.block), func.outgoing(lookup.block)[0]);
    let (key, location, chance) = (func.operand(end, 0), func.location(end), func.known_probability(default));
    let (otherwise, passed): (Block, Vec<Value>) = (func.target(default), func.arguments(default).collect());
    let inside = func.add_block();
    func.remove_terminator(lookup.block);
    let mut builder = Builder::at_end(func, lookup.block, location);
    let distance = builder.with_immediate(Op::Sub, key, lookup.low as i64);
    let is_inside = builder.with_immediate(Op::ULe, distance, lookup.span as i64);
    let [hit, miss] = builder.branch(is_inside, inside, otherwise);
    passed.into_iter().for_each(|argument| func.push_argument(miss, argument));
    func.set_probability(miss, chance);
    func.set_probability(hit, chance.map(|chance| 1.0 - chance));

    let mut builder = Builder::at_end(func, inside, location);
    let (index, mut arguments) = (builder.resize(Op::ZExt, Type::I64, distance), Vec::new());
    for (position, (column, table)) in lookup.columns.iter().zip(tables).enumerate() {
        arguments.push(match *column {
            Column::Same(value) => value,
            Column::Table { stored, extension, .. } => {
                let start = builder.address(table.expect("a symbol for each table"), 0);
                let offset = builder.with_immediate(Op::Mul, index, stored.bytes().into());
                let pointer = builder.binary(Op::PtrAdd, start, offset);
                let entry = builder.load(stored, pointer, 0, Access::PLAIN);
                builder.resize(extension, builder.ty(builder.parameters(lookup.join)[position]), entry)
            }
        });
    }
    builder.jump(lookup.join, &arguments);
}
