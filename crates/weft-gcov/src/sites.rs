//! The places in a function where something is counted. A profile records the values of indirect calls and switches.
//!
//! The arcs of a switch already count each value that has a label to itself. Where values share a label, a table has a
//! counter for each, which is exact and needs no call into the library.

use weft_ir::{Edge, Function, Op, Symbol, Value};

/// A label whose values lie further apart gets no table.
const LONGEST_TABLE: u64 = 256;

/// The counters of the values from `low` on that take one edge of a switch.
#[derive(Clone, Copy, Debug)]
pub struct ValueTable {
    pub switch: Value,
    pub edge: Edge,
    pub low: u64,
    pub length: u32,
}

/// Each list is in source order.
#[derive(Default)]
pub struct ValueSites {
    pub indirect_calls: Vec<Value>,
    pub switches: Vec<Value>,
    pub tables: Vec<ValueTable>,
}

impl ValueSites {
    pub fn of(func: &Function) -> ValueSites {
        let mut sites = ValueSites::default();
        for value in func.all_instructions() {
            match func.op(value) {
                Op::Call if !func.is_constant(func.operand(value, 0)) => sites.indirect_calls.push(value),
                Op::Switch => sites.add_switch(func, value),
                _ => {}
            }
        }
        sites
    }

    fn add_switch(&mut self, func: &Function, switch: Value) {
        self.switches.push(switch);
        for Span { edge, low, high } in spans(func, switch) {
            if (1..LONGEST_TABLE).contains(&(high - low)) {
                self.tables.push(ValueTable { switch, edge, low, length: (high - low + 1) as u32 });
            }
        }
    }

    pub fn table_counters(&self) -> u32 {
        self.tables.iter().map(|table| table.length).sum()
    }
}

/// The least and the greatest value that take an edge of a switch.
#[derive(Clone, Copy)]
pub struct Span {
    pub edge: Edge,
    pub low: u64,
    pub high: u64,
}

/// One for each edge but the default.
pub fn spans(func: &Function, switch: Value) -> impl Iterator<Item = Span> {
    let edges = func.outgoing(func.block_of(switch).expect("an instruction in a block"));
    let mut spans: Vec<Option<Span>> = vec![None; edges.len()];
    for case in func.cases(switch) {
        let successor = case.successor as usize;
        let span = spans[successor].get_or_insert(Span { edge: edges[successor], low: case.low, high: case.high });
        span.high = case.high;
    }
    spans.into_iter().skip(1).flatten()
}

/// An instruction that runs exactly when the edge is taken.
pub fn place_along(func: &mut Function, edge: Edge) -> Value {
    let end = func.end_of(func.source(edge));
    if func.op(end) == Op::Jump {
        return end;
    }
    let target = func.target(edge);
    let block = if func.incoming(target).len() == 1 { target } else { func.split_edge(edge) };
    func.first(block).expect("a finished block")
}

/// Each with its callee.
pub fn direct_calls(func: &Function) -> impl Iterator<Item = (Value, Symbol)> {
    let calls = func.all_instructions().filter(|&value| func.op(value) == Op::Call);
    calls.filter_map(|call| Some((call, func.callee(call)?)))
}
