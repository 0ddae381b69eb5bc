//! Runs each task once, with a call stack of bounded depth.
//!
//! A task asks for others by plain calls. When they nest too deeply, all on the stack are abandoned and put on an
//! explicit stack, to be run again from the innermost outward. Until then every open question is answered with
//! "anything", and nothing is remembered.
//!
//! While a loop is solved, its header's parameters stand for guesses. An answer that relied on a guess is marked, and
//! forgotten when the guess changes; the others are kept for good.

use super::index::Cause;
use super::state::{Engine, Guess, Task};
use crate::domain::RangeId;
use crate::limits;
use cranelift_entity::EntityRef;
use weft_ir::Block;

/// A word of the memo has the answer plus one in its low bits, and above them one bit for each guess.
const RELIANCE_SHIFT: u32 = u32::BITS - limits::NESTED_GUESSES as u32;
const ANSWER_MASK: u32 = (1 << RELIANCE_SHIFT) - 1;
const UNANSWERED: u32 = 0;

const ANYTHING: u32 = RangeId::FULL.0;

/// What is to be done with a task that has no answer yet.
enum Admission {
    Start,
    Postpone,
    /// For as long as the guesses last.
    GiveUp,
}

impl Engine<'_> {
    /// The memo has a word for each value, then for each entry, then for each site, then the records of cycles.
    #[inline]
    fn place(&self, task: Task) -> usize {
        let first_entry = self.func.value_count();
        let first_site = || first_entry + self.index.entries.len();
        let cycle_record =
            |block: Block| first_site() + self.index.sites.len() + self.index.blocks[block.index()].cycle as usize - 1;
        match task {
            Task::Definition(value) => value.index(),
            Task::Entry(entry) => first_entry + entry as usize,
            Task::Site(site) => first_site() + site as usize,
            Task::Trips(header) => cycle_record(header),
            Task::Invariant(parameter) => cycle_record(self.home(parameter)) + 1 + self.func.aux(parameter) as usize,
        }
    }

    /// The answer to a task, which is computed if need be.
    #[inline]
    pub(super) fn demand(&mut self, task: Task) -> u32 {
        let place = self.place(task);
        match self.memo[place] {
            UNANSWERED if self.depth == 0 => self.complete(task, place),
            UNANSWERED => self.attempt(task, place),
            word => {
                self.reliance |= word >> RELIANCE_SHIFT;
                (word & ANSWER_MASK) - 1
            }
        }
    }

    /// Runs a task from the bottom of the call stack, along with all that get postponed on the way.
    fn complete(&mut self, task: Task, place: usize) -> u32 {
        let answer = self.attempt(task, place);
        if self.postponed.is_empty() {
            return answer;
        }

        let mut waiting = Vec::new();
        loop {
            waiting.extend(self.postponed.drain(..).rev());
            let Some(next) = waiting.pop() else { return self.demand(task) };
            let place = self.place(next);
            if self.memo[place] == UNANSWERED {
                self.attempt(next, place);
            }
        }
    }

    fn attempt(&mut self, task: Task, place: usize) -> u32 {
        if !self.postponed.is_empty() {
            return ANYTHING;
        }
        match self.admit(task) {
            Admission::Start => {}
            Admission::Postpone => {
                self.postponed.push(task);
                return ANYTHING;
            }
            Admission::GiveUp => {
                self.rely_on_all_guesses();
                return ANYTHING;
            }
        }

        let outer_reliance = std::mem::take(&mut self.reliance);
        self.work.evaluations += 1;
        self.depth += 1;
        let answer = self.run(task);
        self.depth -= 1;

        if self.postponed.is_empty() {
            self.remember(place, answer);
        } else if self.guesses.is_empty() {
            self.postponed.push(task);
        }
        self.reliance |= outer_reliance;
        answer
    }

    #[inline]
    fn run(&mut self, task: Task) -> u32 {
        match task {
            Task::Definition(value) => self.define(value).0,
            Task::Entry(entry) => self.narrow(entry).0,
            Task::Site(site) => self.infer_facts(site).0,
            Task::Invariant(parameter) => self.find_invariant(parameter).0,
            Task::Trips(header) => self.count_trips(header).0,
        }
    }

    #[inline]
    fn admit(&self, task: Task) -> Admission {
        let solves_loop = matches!(task, Task::Invariant(_) | Task::Trips(_));
        let is_too_deep = self.depth >= limits::CALL_DEPTH;
        let Some(outermost) = self.guesses.first() else {
            let must_wait = is_too_deep || (solves_loop && self.depth > limits::LOOP_CALL_DEPTH);
            return if must_wait { Admission::Postpone } else { Admission::Start };
        };

        // What lies before the loop depends on no guess, so it can be done first. What lies inside cannot.
        if self.origin(task) < self.index.start(outermost.header) {
            if is_too_deep || solves_loop { Admission::Postpone } else { Admission::Start }
        } else if is_too_deep || self.work.evaluations >= self.guess_deadline {
            Admission::GiveUp
        } else {
            Admission::Start
        }
    }

    /// Keeps what is computed from a missing answer from outliving the guesses.
    fn rely_on_all_guesses(&mut self) {
        self.reliance |= (1 << self.guesses.len()) - 1;
    }

    /// The point that a task is about. It depends only on earlier ones, except around a loop.
    fn origin(&self, task: Task) -> u32 {
        let site = match task {
            Task::Definition(value) | Task::Invariant(value) => return self.index.position(value),
            Task::Trips(header) => return self.index.start(header),
            Task::Entry(entry) => self.index.site_of(entry),
            Task::Site(site) => self.index.site(site),
        };
        match site.cause {
            Cause::Edge(edge) => self.index.start(self.func.source(edge)),
            Cause::After(_) | Cause::Join(_) | Cause::Nothing => site.start - 1,
        }
    }

    #[inline]
    fn remember(&mut self, place: usize, answer: u32) {
        self.memo[place] = (answer + 1) | self.reliance << RELIANCE_SHIFT;
        if let Some(innermost) = self.reliance.checked_ilog2() {
            self.guesses[innermost as usize].dependents.push(place as u32);
        }
    }

    /// Runs `work` with one more guess open, unless too many are.
    pub(super) fn guessing(&mut self, header: Block, work: impl FnOnce(&mut Self) -> RangeId) -> RangeId {
        let level = self.guesses.len();
        if level == limits::NESTED_GUESSES {
            self.rely_on_all_guesses();
            return RangeId::FULL;
        }

        let evaluations_before = self.work.evaluations;
        if level == 0 {
            let granted = self.guess_allowance.clamp(limits::LOOP_STEPS_WHEN_SPENT, limits::STEPS_PER_LOOP);
            self.guess_deadline = evaluations_before + granted;
        }

        self.guesses.push(Guess { header, dependents: Vec::new() });
        let answer = work(self);
        self.forget_guess();
        self.guesses.pop();
        self.reliance &= !(1 << level);

        if level == 0 {
            self.guess_allowance = self.guess_allowance.saturating_sub(self.work.evaluations - evaluations_before);
            self.thresholds.clear();
        }
        answer
    }

    /// Forgets all that relied on the innermost guess.
    fn forget_guess(&mut self) {
        let guess = self.guesses.last_mut().expect("an open guess");
        for place in guess.dependents.drain(..) {
            self.memo[place as usize] = UNANSWERED;
        }
    }

    /// Makes this the answer to the task, as the innermost guess.
    pub(super) fn suppose(&mut self, task: Task, range: RangeId) {
        self.forget_guess();
        self.reliance |= 1 << (self.guesses.len() - 1);
        self.remember(self.place(task), range.0);
    }
}
