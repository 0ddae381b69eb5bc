//! Writing a `.gcno` file: each function's graph, which arcs have counters, and the lines of each node.
//!
//! gcov counts a line once each time that control comes to it from a node of another line. So forwarders are left out:
//! one between two nodes of a line would count that line twice.

use cranelift_entity::SecondaryMap;
use weft_ir::{Function, Loc, Module, Op};

use crate::format::{
    ARC_FAKE, ARC_FALLS_THROUGH, ARC_ON_TREE, NOTES_MAGIC, TAG_ARCS, TAG_BLOCKS, TAG_FUNCTION, TAG_LINES, VERSION,
    stamp_for,
};
use crate::graph::{Arc, ENTRY, EXIT, Node, Site};
use crate::unit::{CountedFunction, CountedUnit};

#[derive(Clone, Copy, Debug, Default)]
pub struct SourcePosition {
    /// A position in [`SourceNames::files`].
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

/// What the locations of a module stand for.
pub struct SourceNames<'a> {
    /// Where the compiler runs, which relative names start from.
    pub folder: &'a [u8],
    /// The first is the unit's own.
    pub files: &'a [Vec<u8>],
    pub position: &'a dyn Fn(Loc) -> Option<SourcePosition>,
}

/// Before counters are added. `with_values` must be as for them.
pub fn write_notes(module: &Module, unit: &CountedUnit, names: &SourceNames<'_>, with_values: bool) -> Vec<u8> {
    let mut file = Writer::default();
    file.words([NOTES_MAGIC, VERSION, stamp_for(unit.checksum(with_values)), 0]);
    file.string(names.folder);
    // gcov may mark the lines of which only a part has run.
    file.words([1]);

    for function in &unit.functions {
        let func = &module.functions[function.index];
        write_heading(&mut file, function, &module.symbols[func.symbol].name, names);

        let numbering = Numbering::of(function);
        file.record(TAG_BLOCKS, |record| record.words([numbering.kept.len() as u32]));
        write_arcs(&mut file, func, function, &numbering);
        for &node in &numbering.kept {
            write_lines(&mut file, numbering.numbers[node], &function.graph.lines[node], names);
        }
    }
    file.bytes
}

fn write_heading(file: &mut Writer, function: &CountedFunction, name: &str, names: &SourceNames<'_>) {
    let start = (names.position)(function.start).unwrap_or_default();
    // `#line` can make a function end anywhere.
    let end = (names.position)(function.end).filter(|end| end.file == start.file && end.line >= start.line);
    let end = end.unwrap_or(start);

    file.record(TAG_FUNCTION, |record| {
        record.words([function.id, 0, function.checksum]);
        record.string(name.as_bytes());
        // The source has this function: the compiler has not made it up.
        record.words([0]);
        record.string(&names.files[start.file]);
        record.words([start.line, start.column, end.line, end.column]);
    });
}

/// The nodes as the file numbers them. A forwarder has the number of the node that it leads to.
struct Numbering {
    kept: Vec<Node>,
    numbers: SecondaryMap<Node, u32>,
    is_left_out: SecondaryMap<Node, bool>,
}

impl Numbering {
    fn of(function: &CountedFunction) -> Numbering {
        let graph = &function.graph;
        // Of an endless loop of forwarders, one arc has a counter.
        let mut forwards_to: SecondaryMap<Node, Option<Node>> = SecondaryMap::new();
        for (arc, &is_counted) in graph.arcs.iter().zip(&function.is_counted) {
            if !is_counted && graph.is_forwarder(arc.from) {
                forwards_to[arc.from] = Some(arc.to);
            }
        }

        let mut this = Numbering { kept: Vec::new(), numbers: SecondaryMap::new(), is_left_out: SecondaryMap::new() };
        for node in graph.lines.keys() {
            if forwards_to[node].is_some() {
                this.is_left_out[node] = true;
            } else {
                this.numbers[node] = this.kept.len() as u32;
                this.kept.push(node);
            }
        }

        for first in graph.lines.keys() {
            let mut chain = Vec::new();
            let mut node = first;
            while let Some(next) = forwards_to[node].take() {
                chain.push(node);
                node = next;
            }
            for forwarder in chain {
                this.numbers[forwarder] = this.numbers[node];
            }
        }
        this
    }
}

fn write_arcs(file: &mut Writer, func: &Function, function: &CountedFunction, numbering: &Numbering) {
    let mut is_counted = function.is_counted.iter();
    for arcs in function.graph.arcs.chunk_by(|first, second| first.from == second.from) {
        let node = arcs[0].from;
        let mut words = vec![numbering.numbers[node]];
        for (arc, is_counted) in arcs.iter().zip(&mut is_counted) {
            let placement = if *is_counted { 0 } else { ARC_ON_TREE };
            words.extend([numbering.numbers[arc.to], placement | kind_flags(func, arc, numbering)]);
        }
        if !numbering.is_left_out[node] {
            file.record(TAG_ARCS, |record| record.words(words));
        }
    }
}

/// Of a call's arcs, gcov takes any that is neither fake nor falls through for the way of an exception.
fn kind_flags(func: &Function, arc: &Arc, numbering: &Numbering) -> u32 {
    let falls_through = match arc.site {
        Site::Fake => return ARC_FAKE,
        Site::Returned => false,
        Site::Before(_) => true,
        Site::Along(edge) => match func.op(func.end_of(func.source(edge))) {
            Op::Jump => true,
            Op::Branch => numbering.numbers[arc.to] == numbering.numbers[arc.from] + 1,
            Op::EndTry => func.outgoing(func.source(edge))[0] == edge,
            _ => false,
        },
    };
    if falls_through { ARC_FALLS_THROUGH } else { 0 }
}

fn write_lines(file: &mut Writer, node: u32, locations: &[Loc], names: &SourceNames<'_>) {
    debug_assert!(locations.is_empty() || node != ENTRY.as_u32() && node != EXIT.as_u32());
    let positions = locations.iter().filter_map(|&location| (names.position)(location));
    let mut positions: Vec<SourcePosition> = positions.filter(|position| position.line > 0).collect();
    if positions.is_empty() {
        return;
    }
    positions.sort_by_key(|position| (position.file, position.line));
    positions.dedup_by_key(|position| (position.file, position.line));

    file.record(TAG_LINES, |record| {
        record.words([node]);
        for lines in positions.chunk_by(|first, second| first.file == second.file) {
            // Line zero announces a file's name, and an empty name ends the list.
            record.words([0]);
            record.string(&names.files[lines[0].file]);
            record.words(lines.iter().map(|position| position.line));
        }
        record.words([0, 0]);
    });
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
}

impl Writer {
    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        self.bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }

    fn string(&mut self, text: &[u8]) {
        self.words([text.len() as u32 + 1]);
        self.bytes.extend(text);
        self.bytes.push(0);
    }

    fn record(&mut self, tag: u32, fill: impl FnOnce(&mut Writer)) {
        let mut record = Writer::default();
        fill(&mut record);
        self.words([tag, record.bytes.len() as u32]);
        self.bytes.extend(record.bytes);
    }
}
