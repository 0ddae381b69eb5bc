//! The source that the page shows: the function, and those that were inlined into it.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use weft_base::Loc;
use weft_ir::{Function, Module};
use weft_pp::{SourceMap, printable};

/// A function's name may stand this many lines above its first code and still be taken for its definition's.
const LONGEST_HEAD: u32 = 200;

/// Gives numbers to the places that are mentioned, and then lists the lines around them.
pub struct Excerpt<'a> {
    sources: &'a SourceMap,
    /// The first and last place of each function, sorted.
    extents: Vec<(Loc, Loc)>,
    places: BTreeMap<Loc, u32>,
}

impl<'a> Excerpt<'a> {
    pub fn new(module: &Module, sources: &'a SourceMap) -> Self {
        let extent = |func: &Function| {
            let places = func.all_instructions().map(|value| sources.root(func.in_source(func.location(value))));
            let places: Vec<Loc> = places.filter(|&loc| loc != Loc::NONE).collect();
            let first = *places.iter().min()?;
            let last = *places.iter().max()?;
            let name = sources.root(module.symbols[func.symbol].location);
            let is_near = sources.position(name).zip(sources.position(first)).is_some_and(|(name, first)| {
                name.file == first.file && first.line.wrapping_sub(name.line) <= LONGEST_HEAD
            });
            Some((if is_near { name.min(first) } else { first }, last))
        };
        let mut extents: Vec<_> = module.functions.iter().filter_map(extent).collect();
        extents.sort_unstable();
        Excerpt { sources, extents, places: BTreeMap::new() }
    }

    /// What a macro made is placed at its call.
    pub fn place(&mut self, location: Loc) -> Option<u32> {
        let root = self.sources.root(location);
        let next = self.places.len() as u32;
        self.sources.position(root).map(|_| *self.places.entry(root).or_insert(next))
    }

    /// A section for each function. That of the first place to be numbered leads.
    pub fn sections(&self) -> Vec<Json> {
        let around = |&place: &Loc| {
            let extent = self.extents[..self.extents.partition_point(|extent| extent.0 <= place)].last();
            extent.copied().filter(|extent| place <= extent.1).unwrap_or((place, place))
        };
        let own = self.places.iter().find(|entry| *entry.1 == 0).map(|entry| around(entry.0));
        let mut extents: Vec<(Loc, Loc)> = self.places.keys().map(around).collect();
        extents.dedup();
        extents.sort_by_key(|&extent| Some(extent) != own);
        extents.into_iter().map(|extent| self.section(extent)).collect()
    }

    fn section(&self, (first, last): (Loc, Loc)) -> Json {
        let mut lines = Vec::new();
        let mut next = first;
        while let Some(((start, text), position)) = self.sources.line_around(next).zip(self.sources.position(next)) {
            // No instruction need stand for the closing braces.
            if start > last && text.trim_ascii() != b"}" {
                break;
            }
            let file = printable(self.sources.file_name(position.file));
            lines.push(
                json!({ "file": file, "number": position.line, "parts": self.cut(start, text.trim_ascii_end()) }),
            );
            next = Loc((start.0 + text.len() as u32).max(next.0 + 1));
        }
        lines.into()
    }

    /// Plain text, and a pair of text and number for the token at each place.
    fn cut(&self, start: Loc, text: &[u8]) -> Vec<Json> {
        let mut parts = Vec::new();
        let mut done = 0;
        for (place, number) in self.places.range(start..Loc(start.0 + text.len() as u32)) {
            let at = ((place.0 - start.0) as usize).max(done);
            let end = at + token_length(&text[at..]);
            parts.extend([json!(printable(&text[done..at])), json!([printable(&text[at..end]), number])]);
            done = end;
        }
        parts.push(json!(printable(&text[done..])));
        parts
    }
}

fn token_length(text: &[u8]) -> usize {
    const OPERATORS: &str = "<<= >>= -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^=";
    let word = text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..));
    let operator = OPERATORS.split(' ').find(|operator| text.starts_with(operator.as_bytes()));
    word.count().max(operator.map_or(1, str::len)).min(text.len())
}
