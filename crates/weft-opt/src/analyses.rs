//! The one cache of analyses. A pass asks here, and builds none itself.
//!
//! Each result is kept with the revision of those parts of the function that it was computed from, and is handed out
//! only while they are unedited. So asking never yields a stale answer, even in the middle of a pass.
//!
//! | Analysis | Lasts until an edit of |
//! |---|---|
//! | Dominators, loops | the graph |
//! | Frequencies | the graph or a probability |
//! | Use counts, aliases, memory versions, the range index | the graph or an instruction |
//!
//! A pass may hold on to a result while it edits. Each analysis says which edits it survives.

use crate::memory::{Aliases, MemorySsa, PointerFacts, Versions};
use crate::summary::Summaries;
use std::cell::RefCell;
use std::rc::Rc;
use weft_ir::{Dominators, Frequencies, Function, Loops, Revision, Symbol, Symbols, Users, reverse_postorder};
use weft_range::IndexCache;

/// How often each value is used, by its number.
pub type UseCounts = Vec<u32>;

/// The state of what an analysis reads. The parts that it does not read are zero.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    function: Symbol,
    revision: Revision,
    /// A new constant is no edit, but a table by value must cover it.
    value_count: usize,
}

impl Key {
    fn of_graph(func: &Function) -> Key {
        let revision = Revision { graph: func.revision().graph, ..Revision::default() };
        Key { function: func.symbol, revision, value_count: 0 }
    }

    fn of_probabilities(func: &Function) -> Key {
        let revision = Revision { instructions: 0, ..func.revision() };
        Key { function: func.symbol, revision, value_count: 0 }
    }

    fn of_instructions(func: &Function) -> Key {
        let revision = Revision { probabilities: 0, ..func.revision() };
        Key { function: func.symbol, revision, value_count: func.value_count() }
    }
}

/// The latest result of one analysis.
struct Entry<T>(RefCell<Option<(Key, Rc<T>)>>);

impl<T> Default for Entry<T> {
    fn default() -> Self {
        Entry(RefCell::new(None))
    }
}

impl<T> Entry<T> {
    /// The result if it is current. One that is not is freed.
    fn current(&self, key: Key) -> Option<Rc<T>> {
        let mut latest = self.0.borrow_mut();
        latest.take_if(|(kept_key, _)| *kept_key != key);
        latest.as_ref().map(|(_, result)| result.clone())
    }

    fn get_or_compute(&self, key: Key, compute: impl FnOnce() -> T) -> Rc<T> {
        self.current(key).unwrap_or_else(|| {
            let result = Rc::new(compute());
            self.0.replace(Some((key, result.clone())));
            result
        })
    }
}

#[derive(Default)]
struct Entries {
    dominators: Entry<Dominators>,
    loops: Entry<Loops>,
    frequencies: Entry<Frequencies>,
    use_counts: Entry<UseCounts>,
    pointers: Entry<PointerFacts>,
    memory_ssa: Entry<MemorySsa>,
    range_index: Entry<IndexCache>,
}

/// A clone shares the cache, for a helper that asks later while the pass's context is borrowed.
#[derive(Clone)]
pub struct Analyses<'a> {
    symbols: &'a Symbols,
    summaries: &'a Summaries,
    entries: Rc<Entries>,
}

impl<'a> Analyses<'a> {
    pub fn new(symbols: &'a Symbols, summaries: &'a Summaries) -> Self {
        Analyses { symbols, summaries, entries: Rc::default() }
    }

    pub fn dominators(&self, func: &Function) -> Rc<Dominators> {
        self.entries.dominators.get_or_compute(Key::of_graph(func), || Dominators::new(func))
    }

    pub fn loops(&self, func: &Function) -> Rc<Loops> {
        self.entries.loops.get_or_compute(Key::of_graph(func), || Loops::new(func, &self.dominators(func)))
    }

    pub fn frequencies(&self, func: &Function) -> Rc<Frequencies> {
        let compute = || Frequencies::new(func, &self.dominators(func), &self.loops(func));
        self.entries.frequencies.get_or_compute(Key::of_probabilities(func), compute)
    }

    pub fn use_counts(&self, func: &Function) -> Rc<UseCounts> {
        self.entries.use_counts.get_or_compute(Key::of_instructions(func), || Users::counts(func))
    }

    /// Where the range engines of one revision share their index. The first of them builds it.
    pub fn range_index(&self, func: &Function) -> Rc<IndexCache> {
        self.entries.range_index.get_or_compute(Key::of_instructions(func), IndexCache::default)
    }

    pub fn aliases(&self, func: &Function) -> Aliases<'a> {
        let facts = self.entries.pointers.get_or_compute(Key::of_instructions(func), || self.pointer_facts(func));
        Aliases::new(func, self.symbols, self.summaries, facts)
    }

    pub fn versions(&self, func: &Function) -> Versions {
        Versions::new(self.memory_ssa(func))
    }

    fn memory_ssa(&self, func: &Function) -> Rc<MemorySsa> {
        let compute = || MemorySsa::new(func, &self.dominators(func));
        self.entries.memory_ssa.get_or_compute(Key::of_instructions(func), compute)
    }

    fn pointer_facts(&self, func: &Function) -> PointerFacts {
        if !PointerFacts::may_have_private_objects(func) {
            return PointerFacts::new(func, self.symbols, self.summaries, None);
        }

        // Only the order of the blocks is needed, which is not worth a dominator tree.
        match self.entries.dominators.current(Key::of_graph(func)) {
            Some(dominators) => PointerFacts::new(func, self.symbols, self.summaries, Some(dominators.order())),
            None => PointerFacts::new(func, self.symbols, self.summaries, Some(&reverse_postorder(func))),
        }
    }

    /// The name of an analysis that would be handed out although a fresh one differs, which means that some edit of
    /// the function went uncounted.
    pub fn find_stale(&self, func: &Function) -> Option<&'static str> {
        let fresh = Analyses::new(self.symbols, self.summaries);
        let Entries { dominators, loops, frequencies, use_counts, pointers, memory_ssa, .. } = &*self.entries;

        if let Some(kept) = dominators.current(Key::of_graph(func)) {
            let fresh = fresh.dominators(func);
            if kept.order() != fresh.order() || func.blocks().any(|block| kept.parent(block) != fresh.parent(block)) {
                return Some("dominators");
            }
        }
        if let Some(kept) = loops.current(Key::of_graph(func)) {
            let fresh = fresh.loops(func);
            if func.blocks().any(|block| kept.of(block) != fresh.of(block)) {
                return Some("loops");
            }
        }
        if let Some(kept) = frequencies.current(Key::of_probabilities(func)) {
            let fresh = fresh.frequencies(func);
            if func.blocks().any(|block| kept.of(block).to_bits() != fresh.of(block).to_bits()) {
                return Some("frequencies");
            }
        }
        if use_counts.current(Key::of_instructions(func)).is_some_and(|kept| kept != fresh.use_counts(func)) {
            return Some("use counts");
        }
        if pointers.current(Key::of_instructions(func)).is_some_and(|kept| *kept != fresh.pointer_facts(func)) {
            return Some("aliases");
        }
        if memory_ssa.current(Key::of_instructions(func)).is_some_and(|kept| kept != fresh.memory_ssa(func)) {
            return Some("memory versions");
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use weft_ir::{Type, read_module};

    const BRANCH: &str = "wir 2
        func @f(%c: i1, %x: i32) -> i32 {
        entry:
            %y = add %x, 1
            br %c, yes, no
        yes:
            ret %y
        no:
            ret %x
        }
    ";

    fn with_analyses(test: impl FnOnce(&mut Function, &Analyses<'_>)) {
        let mut module = read_module(BRANCH.as_bytes()).unwrap();
        let summaries = Summaries::declared(&module.symbols);
        test(&mut module.functions[0], &Analyses::new(&module.symbols, &summaries));
    }

    #[test]
    fn an_edited_instruction_keeps_only_the_analyses_of_the_graph() {
        with_analyses(|func, analyses| {
            let frequencies = analyses.frequencies(func);
            let x = func.parameters(func.entry())[1];
            assert_eq!(analyses.use_counts(func)[x.as_u32() as usize], 2);

            func.set_operand(func.first(func.entry()).unwrap(), 1, x);
            assert!(Rc::ptr_eq(&frequencies, &analyses.frequencies(func)));
            assert_eq!(analyses.use_counts(func)[x.as_u32() as usize], 3);
        });
    }

    #[test]
    fn a_new_probability_keeps_the_dominators_but_not_the_frequencies() {
        with_analyses(|func, analyses| {
            let dominators = analyses.dominators(func);
            let &[yes, no] = func.outgoing(func.entry()) else { unreachable!() };
            assert_eq!(analyses.frequencies(func).of(func.target(yes)), 0.5);

            func.set_probability(yes, Some(0.75));
            func.set_probability(no, Some(0.25));
            assert!(Rc::ptr_eq(&dominators, &analyses.dominators(func)));
            assert_eq!(analyses.frequencies(func).of(func.target(yes)), 0.75);
        });
    }

    #[test]
    fn a_dropped_edge_renews_the_dominators() {
        with_analyses(|func, analyses| {
            assert_eq!(analyses.dominators(func).order().len(), 3);
            func.replace_branch_with_jump(func.outgoing(func.entry())[0]);
            assert_eq!(analyses.dominators(func).order().len(), 2);
        });
    }

    #[test]
    fn a_table_by_value_covers_a_new_constant() {
        with_analyses(|func, analyses| {
            analyses.use_counts(func);
            func.int(Type::I32, 77);
            assert_eq!(analyses.use_counts(func).len(), func.value_count());
        });
    }

    #[test]
    fn a_result_that_the_revision_does_not_account_for_is_found() {
        with_analyses(|func, analyses| {
            // Two copies with as many edits each look alike to the cache.
            let mut other = func.clone();
            let &[yes, no] = func.outgoing(func.entry()) else { unreachable!() };
            func.replace_branch_with_jump(yes);
            other.replace_branch_with_jump(no);

            analyses.dominators(func);
            assert_eq!(analyses.find_stale(func), None);
            assert_eq!(analyses.find_stale(&other), Some("dominators"));
        });
    }
}
