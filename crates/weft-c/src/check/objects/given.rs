//! What an initializer has said so far, for the warnings about it.

use std::collections::BTreeMap;

/// Bits of the object, counted from its start.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u128,
    pub end: u128,
    /// The expression for them has side effects.
    pub has_effects: bool,
}

#[derive(Default)]
pub struct Given {
    /// The latest parts that have been given values, as long as they are adjacent.
    run: Span,
    /// The earlier ones by their starts. None of them overlap.
    spans: BTreeMap<u128, Span>,
    /// How many bytes before the next part its range designator also covers.
    pub range_bytes: u64,
    /// Some aggregate has been entered without a brace or a designator.
    pub lacks_braces: bool,
    /// The latest element is the constant zero.
    pub ends_in_zero: bool,
    /// The depth of the outermost open braces in which there has been a designator.
    pub designated_from: Option<usize>,
}

impl Given {
    /// Whether it is plain to see that no bit from this one on has a value.
    pub fn ends_before(&self, bit: u128) -> bool {
        self.run.end <= bit && self.spans.last_key_value().is_none_or(|(_, last)| last.end <= bit)
    }

    /// Forgets the values that lie in a span, and returns one of them.
    pub fn take(&mut self, new: Span) -> Option<Span> {
        if self.ends_before(new.start) {
            return None;
        }
        self.end_run();

        let mut found = None;
        while let Some((_, &old)) = self.spans.range(..new.end).next_back()
            && old.end > new.start
            && new.start < new.end
        {
            self.spans.remove(&old.start);
            self.insert(Span { end: new.start, ..old });
            self.insert(Span { start: new.end, ..old });
            found = Some(old);
        }
        found
    }

    /// Adds a span that has just been taken.
    pub fn add(&mut self, span: Span) {
        if span.start == self.run.end && span.has_effects == self.run.has_effects {
            self.run.end = span.end;
        } else {
            self.end_run();
            self.run = span;
        }
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.insert(run);
    }

    fn insert(&mut self, span: Span) {
        if span.start < span.end {
            self.spans.insert(span.start, span);
        }
    }
}
