//! The IR after each pass that changed it, with the range of every value at every use.
//!
//! The text is the IR printer's, cut at each name so that the script can attach to it.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use weft_ir::source::Declarations;
use weft_ir::{Block, Dominators, Frequencies, Function, Loops, Slot, Value, print_function};
use weft_opt::{Remark, Sighting};
use weft_pp::printable;
use weft_range::{Inputs, Point, Ranges};

use super::history::{History, slots_in_order};

#[derive(PartialEq, Eq, Hash)]
enum Part {
    Text(String),
    /// With its range there.
    Value(u32, String),
    Block(u32),
}

#[derive(PartialEq, Eq, Hash)]
struct Line {
    instruction: Option<u32>,
    parts: Vec<Part>,
}

#[derive(Default)]
pub struct Columns {
    pub history: History,
    pub list: Vec<Json>,
    /// Each with its column. Those of a pass that changed nothing go with the next column.
    pub remarks: Vec<(usize, Remark)>,
    /// Numbered in the order of their first appearance.
    lines: FxHashMap<Line, u32>,
    last_text: String,
}

impl Columns {
    pub fn see(&mut self, sighting: &Sighting<'_>, declarations: &Declarations) {
        let Sighting { pass, func, symbols, .. } = *sighting;
        let placed = |remark: &Remark| Remark { location: func.in_source(remark.location), ..remark.clone() };
        self.remarks.extend(sighting.remarks.iter().map(|remark| (self.list.len(), placed(remark))));
        let text = print_function(func, symbols);
        if sighting.only_renumbers() {
            self.history.renumber(func);
        } else {
            self.history.advance(pass, func, declarations, self.list.len());
            if text != self.last_text {
                let column = self.column(sighting, &text);
                self.list.push(column);
            }
        }
        self.last_text = text;
    }

    pub fn lines(&self) -> Vec<Json> {
        let mut all = vec![Json::Null; self.lines.len()];
        for (line, &number) in &self.lines {
            let parts = line.parts.iter().map(|part| match part {
                Part::Text(text) => json!(text),
                Part::Value(value, range) => json!([value, range]),
                Part::Block(block) => json!(block),
            });
            all[number as usize] = [json!(line.instruction)].into_iter().chain(parts).collect();
        }
        all
    }

    fn intern(lines: &mut FxHashMap<Line, u32>, line: Line) -> u32 {
        let next = lines.len() as u32;
        *lines.entry(line).or_insert(next)
    }

    fn column(&mut self, sighting: &Sighting<'_>, text: &str) -> Json {
        let func = sighting.func;
        let history = &self.history;
        let dominators = Dominators::new(func);
        let frequencies = Frequencies::new(func, &dominators, &Loops::new(func, &dominators));
        let ranges =
            Ranges::with(&Inputs { calls: sighting.calls, ..Inputs::new(func, sighting.symbols, &dominators) });
        let mut cutter = Cutter { func, history, ranges };

        let mut text = text.lines();
        let mut head = vec![Self::intern(&mut self.lines, cutter.cut(text.next().unwrap_or_default(), None))];
        let mut slots: Vec<(u32, Slot)> = slots_in_order(func).map(|slot| (history.slot(slot), slot)).collect();
        slots.sort_unstable();
        slots.dedup();
        for (number, slot) in slots {
            let text = format!("slot {} size {}", history.slot_names[number as usize], func.slots[slot].size);
            head.push(Self::intern(&mut self.lines, Line { instruction: None, parts: vec![Part::Text(text)] }));
        }

        let mut text = text.skip_while(|line| line.starts_with(' '));
        let blocks = weft_ir::reverse_postorder(func).into_iter().map(|block| {
            let rows = [None].into_iter().chain(func.instructions(block).map(Some)).zip(text.by_ref());
            let lines: Vec<u32> = rows.map(|(it, text)| Self::intern(&mut self.lines, cutter.cut(text, it))).collect();
            let edges = func.outgoing(block).iter().map(|&edge| {
                json!([history.block(func.target(edge)), brief(func.probability(edge)), history.edge_mark(edge)])
            });
            let mark = history.block_mark(func, block);
            json!([history.block(block), mark, brief(frequencies.of(block)), lines, edges.collect::<Json>()])
        });
        json!({ "pass": sighting.pass, "blocks": blocks.collect::<Json>(), "head": head })
    }
}

fn brief(number: f32) -> f64 {
    (f64::from(number) * 1000.0).round() / 1000.0
}

struct Cutter<'a> {
    func: &'a Function,
    history: &'a History,
    ranges: Ranges<'a>,
}

impl Cutter<'_> {
    /// A line of the printer's text: an instruction's, or else the head of a block or of the function.
    fn cut(&mut self, text: &str, instruction: Option<Value>) -> Line {
        let func = self.func;
        let block = instruction.and_then(|value| func.block_of(value));
        let mut edges = block.iter().flat_map(|&block| func.outgoing(block));
        let mut point = instruction.map(Point::Before);
        let mut parts = Vec::new();
        let mut plain = String::new();
        for word in words(text.trim_start()) {
            let number = word.get(1..).and_then(|digits| digits.parse().ok());
            let part = match (word.as_bytes()[0], number) {
                (b'%', Some(number)) => {
                    let value = Value::from_u32(number);
                    Part::Value(
                        self.history.value(value),
                        self.range(value, point.filter(|_| instruction != Some(value))),
                    )
                }
                (b'b', Some(number)) => {
                    point = edges.next().map(|&edge| Point::Edge(edge));
                    Part::Block(self.history.block(Block::from_u32(number)))
                }
                (b'$', Some(number)) => {
                    plain += &self.history.slot_names[self.history.slot(Slot::from_u32(number)) as usize];
                    continue;
                }
                (b'~', _) => {
                    plain += &format!("~{:.2}", word[1..].parse().unwrap_or(0.0));
                    continue;
                }
                _ => {
                    plain += word;
                    continue;
                }
            };
            parts.extend((!plain.is_empty()).then(|| Part::Text(printable(std::mem::take(&mut plain).as_bytes()))));
            parts.push(part);
        }
        parts.extend((!plain.is_empty()).then(|| Part::Text(printable(plain.as_bytes()))));
        Line { instruction: instruction.map(|value| self.history.value(value)), parts }
    }

    /// At a use, or else where the value is defined.
    fn range(&mut self, value: Value, point: Option<Point>) -> String {
        let ty = self.func.ty(value);
        if !ty.is_first_class() {
            return "several results".into();
        }
        let range = if let Some(point) = point { self.ranges.at(value, point) } else { self.ranges.of(value) };
        match range.signed_bounds() {
            _ if range.is_full() => format!("any {ty}"),
            Some((..0, _)) if ty.is_int() && ty.bits() > 1 => format!("{ty} {range}\nunsigned {range:#}"),
            _ => format!("{ty} {range}"),
        }
    }
}

/// Cuts printed IR, which is ASCII, into strings, names, probabilities and single other characters.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let in_name = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '.';
        let length = match rest.chars().next()? {
            '"' => rest[1..].find('"').map(|at| at + 2),
            '~' => rest.find([',', ' ']),
            first if in_name(first) || "%$@".contains(first) => rest[1..].find(|it| !in_name(it)).map(|at| at + 1),
            other => Some(other.len_utf8()),
        };
        let word;
        (word, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(word)
    })
}
