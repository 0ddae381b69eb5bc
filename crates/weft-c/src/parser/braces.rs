//! Finds the `{` whose `}` is missing.
//!
//! The grammar gives each `}` to the nearest `{`, so it is the outermost block that seems to lack one. The indentation
//! tells better: the block that truly does is the first to be closed by a brace that stands too far to the left.

use weft_base::Loc;
use weft_pp::SourceMap;

/// How many lines the head of a statement is taken to have at most.
const HEAD_LINES: usize = 16;

/// The blocks of the function that is being read.
#[derive(Default)]
pub struct Braces {
    /// The outermost first.
    open: Vec<Loc>,
    /// In the order of their ends.
    closed: Vec<Pair>,
}

struct Pair {
    opening: Loc,
    closing: Loc,
}

impl Braces {
    #[inline]
    pub fn clear(&mut self) {
        self.open.clear();
        self.closed.clear();
    }

    #[inline]
    pub fn open(&mut self, opening: Loc) {
        self.open.push(opening);
    }

    #[inline]
    pub fn close(&mut self, closing: Loc) {
        if let Some(opening) = self.open.pop() {
            self.closed.push(Pair { opening, closing });
        }
    }

    /// Whether a place is on a line of its own that is not indented, as the head of a function at file scope is.
    pub fn is_in_margin(&self, loc: Loc, sources: &SourceMap) -> bool {
        let line = |loc| sources.position(loc).map(|position| (position.file, position.line));
        indentation(sources.line_text(loc)) == 0 && self.open.last().is_some_and(|&opening| line(opening) != line(loc))
    }

    pub fn unmatched(&self, sources: &SourceMap) -> Option<Loc> {
        let misaligned = self.closed.iter().find(|pair| pair.closes_too_far_left(sources));
        misaligned.map(|pair| pair.opening).or(self.open.last().copied())
    }
}

impl Pair {
    fn closes_too_far_left(&self, sources: &SourceMap) -> bool {
        let Some((_, closing_line)) = sources.line_around(self.closing) else { return false };
        let is_first_on_line = closing_line.trim_ascii_start().starts_with(b"}");
        is_first_on_line && head_indentation(self.opening, sources).is_some_and(|head| indentation(closing_line) < head)
    }
}

/// That of the line on which the statement begins whose block opens here. A condition may take several lines.
fn head_indentation(mut loc: Loc, sources: &SourceMap) -> Option<usize> {
    let mut opened = 0;
    let mut closed = 0;
    for _ in 0..HEAD_LINES {
        let (start, line) = sources.line_around(loc)?;
        opened += line.iter().filter(|&&byte| byte == b'(').count();
        closed += line.iter().filter(|&&byte| byte == b')').count();
        if opened >= closed {
            return Some(indentation(line));
        }
        loc = Loc(start.0.checked_sub(1)?);
    }
    None
}

fn indentation(line: &[u8]) -> usize {
    let mut column = 0;
    for &byte in line {
        match byte {
            b' ' => column += 1,
            b'\t' => column += 8 - column % 8,
            _ => break,
        }
    }
    column
}
