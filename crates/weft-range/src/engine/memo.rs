//! Runs each task once, with a call stack of bounded depth.
//!
//! A task asks for others by plain calls. When they nest too deeply, all on the stack are abandoned
//! and put on an explicit stack, to be run again from the innermost outward. Until then every open
//! question is answered with "anything", and nothing is remembered.
//!
//! While a loop is solved, its header's parameters stand for guesses. An answer that relied on a
//! guess is marked, and forgotten when the guess changes; the others are kept for good.

use super::index::Cause;
use super::state::{Engine, Guess, Task};
use crate::domain::RangeId;
use crate::limits;
use cranelift_entity::EntityRef;
use weft_ir::Block;

const RELIANCE_SHIFT: u32 = 32 - limits::NESTED_GUESSES as u32;
const ANYTHING: u32 = RangeId::FULL.0;

impl Engine<'_> {
    #[inline]
    fn place(&self, task: Task) -> usize {
        let entries = self.func.value_count();
        let sites = entries + self.index.entries.len();
        let record =
            |block: Block| sites + self.index.sites.len() + self.index.blocks[block.index()].cycle as usize - 1;
        match task {
            Task::Definition(value) => value.index(),
            Task::Entry(entry) => entries + entry as usize,
            Task::Site(site) => sites + site as usize,
            Task::Trips(header) => record(header),
            Task::Invariant(value) => record(self.home(value)) + 1 + self.func.aux(value) as usize,
        }
    }

    #[inline]
    pub(super) fn demand(&mut self, task: Task) -> u32 {
        match self.memo[self.place(task)] {
            0 if self.depth == 0 => self.drive(task),
            0 => self.attempt(task),
            word => {
                self.reliance |= word >> RELIANCE_SHIFT;
                (word & ((1 << RELIANCE_SHIFT) - 1)) - 1
            }
        }
    }

    fn drive(&mut self, task: Task) -> u32 {
        let answer = self.attempt(task);
        if self.postponed.is_empty() {
            return answer;
        }
        let mut waiting = Vec::new();
        loop {
            waiting.extend(self.postponed.drain(..).rev());
            match waiting.pop() {
                Some(next) if self.memo[self.place(next)] == 0 => _ = self.attempt(next),
                Some(_) => {}
                None => return self.demand(task),
            }
        }
    }

    fn attempt(&mut self, task: Task) -> u32 {
        if !self.postponed.is_empty() || !self.may_start(task) {
            return ANYTHING;
        }
        let outer_reliance = std::mem::take(&mut self.reliance);
        self.work.evaluations += 1;
        self.depth += 1;
        let answer = self.run(task);
        self.depth -= 1;
        if self.postponed.is_empty() {
            self.remember(task, answer);
        } else if self.guesses.is_empty() {
            self.postponed.push(task);
        }
        self.reliance |= outer_reliance;
        answer
    }

    /// If not, the task is postponed, or given up for as long as the guesses last.
    #[inline]
    fn may_start(&mut self, task: Task) -> bool {
        let solves_loop = matches!(task, Task::Invariant(_) | Task::Trips(_));
        let too_deep = self.depth >= limits::CALL_DEPTH;
        let must_wait = match self.guesses.first() {
            None => too_deep || solves_loop && self.depth > limits::LOOP_CALL_DEPTH,
            Some(outermost) if self.origin(task) < self.index.start(outermost.header) => too_deep || solves_loop,
            Some(_) if too_deep || self.work.evaluations >= self.guess_deadline => return self.give_up(),
            Some(_) => false,
        };
        if must_wait {
            self.postponed.push(task);
        }
        !must_wait
    }

    /// Keeps what is computed from a missing answer from outliving the guesses. Always false.
    fn give_up(&mut self) -> bool {
        self.reliance |= (1 << self.guesses.len()) - 1;
        false
    }

    /// The point that a task is about. It depends only on earlier ones, except around a loop.
    fn origin(&self, task: Task) -> u32 {
        let of_site = |site| match self.index.site(site).cause {
            Cause::Edge(edge) => self.index.start(self.func.source(edge)),
            _ => self.index.site(site).start - 1,
        };
        match task {
            Task::Definition(value) | Task::Invariant(value) => self.index.position(value),
            Task::Entry(entry) => of_site(self.index.entry(entry).site),
            Task::Site(site) => of_site(site),
            Task::Trips(header) => self.index.start(header),
        }
    }

    #[inline]
    pub(super) fn remember(&mut self, task: Task, answer: u32) {
        let place = self.place(task);
        self.memo[place] = (answer + 1) | self.reliance << RELIANCE_SHIFT;
        if self.reliance != 0 {
            self.guesses[self.reliance.ilog2() as usize].dependents.push(place as u32);
        }
    }

    /// Runs `work` with one more guess open, unless too many are.
    pub(super) fn guessing(&mut self, header: Block, work: impl FnOnce(&mut Self) -> RangeId) -> RangeId {
        let (level, before) = (self.guesses.len(), self.work.evaluations);
        if level == limits::NESTED_GUESSES {
            self.give_up();
            return RangeId::FULL;
        } else if level == 0 {
            self.guess_deadline =
                before + self.guess_allowance.clamp(limits::LOOP_STEPS_WHEN_SPENT, limits::STEPS_PER_LOOP);
        }
        self.guesses.push(Guess { header, dependents: Vec::new() });
        let answer = work(self);
        self.forget_guess();
        self.guesses.pop();
        self.reliance &= !(1 << level);
        if level == 0 {
            self.guess_allowance = self.guess_allowance.saturating_sub(self.work.evaluations - before);
            self.thresholds.clear();
        }
        answer
    }

    /// Forgets all that relied on the innermost guess.
    fn forget_guess(&mut self) {
        let guess = self.guesses.last_mut().expect("an open guess");
        guess.dependents.drain(..).for_each(|place| self.memo[place as usize] = 0);
    }

    /// Makes this the answer to the task, as the innermost guess.
    pub(super) fn suppose(&mut self, task: Task, range: RangeId) {
        self.forget_guess();
        self.reliance |= 1 << (self.guesses.len() - 1);
        self.remember(task, range.0);
    }
}
