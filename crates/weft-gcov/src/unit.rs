//! The functions of a module that are counted, each with its graph, its counters and the numbers that identify it.

use crc32fast::Hasher;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Function, Landmark, LandmarkKind, Landmarks, Loc, Module, Op, Symbol, SymbolData};

use crate::graph::{Arc, Graph};
use crate::sites::ValueSites;
use crate::spanning_tree::choose_counted_arcs;

pub struct CountedUnit {
    /// In the order of the module's functions.
    pub functions: Vec<CountedFunction>,
}

pub struct CountedFunction {
    /// Its place among the module's functions.
    pub index: usize,
    /// Its [`function_id`], unless an earlier function of the unit has that.
    pub id: u32,
    pub(crate) start: Loc,
    pub(crate) end: Loc,
    pub(crate) graph: Graph,
    /// For each of the graph's arcs, whether it has a counter.
    pub(crate) is_counted: Vec<bool>,
    pub(crate) sites: ValueSites,
    /// Of all that gives the counters their meaning. Lines are left out, so that a profile outlives a new comment.
    pub(crate) checksum: u32,
}

/// The number by which profiles know a function. `source` is the name of the unit that the symbol belongs to.
///
/// That of an external function depends on its name alone, so every unit that declares the function can tell it.
pub fn function_id(symbol: &SymbolData, source: &[u8]) -> u32 {
    let mut hasher = Hasher::new();
    hasher.update(symbol.name.as_bytes());
    if symbol.is_local() {
        hasher.update(b"/");
        hasher.update(source.rsplit(|&byte| byte == b'/').next().unwrap_or(source));
    }
    (hasher.finalize() & i32::MAX as u32).max(1)
}

impl CountedUnit {
    /// The functions that have landmarks, which it takes out of the module.
    pub fn of(module: &mut Module, source: &[u8]) -> CountedUnit {
        let all = std::mem::take(&mut module.landmarks);
        let by_function: FxHashMap<Symbol, &Landmarks> = all.iter().map(|it| (it.function, it)).collect();

        let mut functions = Vec::new();
        let mut ids = FxHashSet::default();
        for (index, func) in module.functions.iter().enumerate() {
            let Some(landmarks) = by_function.get(&func.symbol) else { continue };
            let mut id = function_id(&module.symbols[func.symbol], source);
            while !ids.insert(id) {
                id += 1;
            }
            functions.push(CountedFunction::new(index, id, func, landmarks));
        }
        CountedUnit { functions }
    }

    /// libgcov adds to an existing file only if this is the same, and else replaces it.
    pub(crate) fn checksum(&self, with_values: bool) -> u32 {
        let mut hasher = Hasher::new();
        hasher.update(&[with_values.into()]);
        for function in &self.functions {
            hasher.update(&function.id.to_le_bytes());
            hasher.update(&function.checksum.to_le_bytes());
        }
        hasher.finalize()
    }
}

impl CountedFunction {
    fn new(index: usize, id: u32, func: &Function, landmarks: &Landmarks) -> CountedFunction {
        let graph = Graph::of(func, landmarks);
        let is_counted = choose_counted_arcs(&graph);
        let sites = ValueSites::of(func);
        let checksum = checksum(&graph, &is_counted, &sites);
        CountedFunction { index, id, start: landmarks.start, end: landmarks.end, graph, is_counted, sites, checksum }
    }

    /// In the order of their counters.
    pub(crate) fn counted_arcs(&self) -> impl Iterator<Item = &Arc> {
        self.graph.arcs.iter().zip(&self.is_counted).filter(|&(_, &is_counted)| is_counted).map(|(arc, _)| arc)
    }
}

fn checksum(graph: &Graph, is_counted: &[bool], sites: &ValueSites) -> u32 {
    let mut words: Vec<u64> = vec![sites.indirect_calls.len() as u64];
    for (arc, &is_counted) in graph.arcs.iter().zip(is_counted) {
        words.extend([u64::from(arc.from.as_u32()), u64::from(arc.to.as_u32()), u64::from(is_counted)]);
    }
    for table in &sites.tables {
        words.extend([table.low, table.length.into()]);
    }
    let bytes: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
    crc32fast::hash(&bytes)
}

/// Gives landmarks to a module that was read as IR: every branch and every call is the source's own.
pub fn mark_everything(module: &mut Module) {
    for func in &mut module.functions {
        func.remove_unreachable_blocks();
        let mut marks = Vec::new();
        for value in func.all_instructions() {
            match func.op(value) {
                Op::Branch => marks.push(Landmark { before: value, kind: LandmarkKind::Decision }),
                Op::Call | Op::SetJump => {
                    marks.push(Landmark { before: value, kind: LandmarkKind::Call });
                    // Otherwise its `end_try` ends the node.
                    if !func.is_enclosed(value) {
                        marks.push(Landmark { before: func.after_results(value), kind: LandmarkKind::Return });
                    }
                }
                _ => {}
            }
        }
        marks.sort_by_key(|mark| (mark.before, mark.kind != LandmarkKind::Return));
        module.landmarks.push(Landmarks { function: func.symbol, start: Loc::NONE, end: Loc::NONE, marks });
    }
}
