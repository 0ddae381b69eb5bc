//! Sharing out iterations. A static schedule is computed in line, and libgomp hands out the chunks of all others.
//!
//! Each thread gets its chunks in ascending order, which satisfies both `monotonic` and `nonmonotonic`.

use super::builder::{Builder, Operand};
use super::clauses::{Ordering, Schedule};
use super::directive::{Directive, Iterations};
use super::vocabulary::Construct;
use crate::tree::{BinaryOp, CompareOp, ExprId, StmtId};
use crate::types::{LocalId, Type};

/// The variables that hold the bounds of the chunk at hand.
#[derive(Clone, Copy)]
pub struct Chunk {
    first: LocalId,
    end: LocalId,
    /// What the chunks are cut from.
    whole: Iterations,
}

/// A thread in its team, or a team in its league.
#[derive(Clone, Copy)]
struct Worker {
    number: ExprId,
    count: ExprId,
}

impl Builder<'_, '_> {
    /// From here on, the constructs further in are left with one chunk.
    pub fn begin_chunk(&mut self, directive: &mut Directive) -> Chunk {
        let nest = directive.nest.as_mut().expect("the directive has a loop");
        let chunk = Chunk { first: self.temporary(Type::ULONG), end: self.temporary(Type::ULONG), whole: nest.share };
        nest.share = Iterations { first: chunk.first.value(self), end: chunk.end.value(self) };
        chunk
    }

    /// In a task of a `taskloop`, whose frame begins with its iterations.
    pub fn receive_chunk(&mut self, directive: &mut Directive, frame: ExprId) {
        let chunk = self.begin_chunk(directive);
        for (index, bound) in [(0, chunk.first), (1, chunk.end)] {
            let word = self.element(frame, Type::ULONG, index);
            self.set(bound, word);
        }
    }

    /// Runs `body` for each chunk that falls to this thread for `for`, or to this team for `distribute`.
    pub fn each_chunk(&mut self, construct: Construct, directive: &Directive, chunk: Chunk, body: StmtId) {
        let clauses = &directive.clauses;
        let (worker, size) = if construct == Construct::Distribute {
            (self.worker("omp_get_team_num", "omp_get_num_teams"), clauses.value("dist_schedule"))
        } else if needs_library(directive) {
            return self.chunks_from_library(directive, chunk, body);
        } else {
            (self.worker("omp_get_thread_num", "omp_get_num_threads"), clauses.value("schedule"))
        };
        match size {
            Some(size) => self.chunks_in_turn(worker, size, chunk, body),
            None => self.one_even_chunk(worker, chunk, body),
        }
    }

    pub fn end_shared_loop(&mut self, directive: &Directive) {
        self.end_cancellable();
        match (needs_library(directive), directive.ends_in_barrier()) {
            (true, true) => self.barrier("GOMP_loop_end"),
            (true, false) => self.run("GOMP_loop_end_nowait", &[]),
            (false, true) => self.barrier("GOMP_barrier"),
            (false, false) => {}
        }
    }

    fn worker(&mut self, number: &str, count: &str) -> Worker {
        let [number, count] = [number, count].map(|function| {
            let answer = self.call(function, Type::INT, &[]);
            let answer = self.convert(answer, Type::ULONG);
            self.save(answer)
        });
        Worker { number, count }
    }

    /// The first workers get one iteration more than the others. GCC cuts in the same places, so a `nowait` between
    /// loops of the two compilers is as safe as between two of one.
    fn one_even_chunk(&mut self, worker: Worker, chunk: Chunk, body: StmtId) {
        let total = self.save_binary(BinaryOp::Sub, chunk.whole.end, chunk.whole.first);
        let size = self.save_binary(BinaryOp::Div, total, worker.count);
        let left_over = self.save_binary(BinaryOp::Rem, total, worker.count);

        let even_before = self.binary(BinaryOp::Mul, size, worker.number);
        let left_over_before = self.minimum(worker.number, left_over);
        let before = self.binary(BinaryOp::Add, even_before, left_over_before);
        let first = self.binary(BinaryOp::Add, chunk.whole.first, before);
        self.set(chunk.first, first);

        let gets_more = self.compare(CompareOp::Lt, worker.number, left_over);
        let own_size = self.binary(BinaryOp::Add, size, gets_more);
        let end = self.binary(BinaryOp::Add, chunk.first, own_size);
        self.set(chunk.end, end);

        let has_any = self.compare(CompareOp::Lt, chunk.first, chunk.end);
        self.when(has_any, |this| this.append(body));
    }

    /// Chunks of one size go round the workers. They are counted, since a position could pass the largest number.
    fn chunks_in_turn(&mut self, worker: Worker, size: ExprId, chunk: Chunk, body: StmtId) {
        let size = self.convert(size, Type::ULONG);
        let total = self.save_binary(BinaryOp::Sub, chunk.whole.end, chunk.whole.first);
        let full = self.binary(BinaryOp::Div, total, size);
        let left_over = self.binary(BinaryOp::Rem, total, size);
        let has_partial = self.compare(CompareOp::Ne, left_over, 0);
        let count = self.save_binary(BinaryOp::Add, full, has_partial);

        let index = self.variable(worker.number);
        let has_more = self.compare(CompareOp::Lt, index, count);
        let step = self.increment(index, worker.count);
        self.repeat(has_more, Some(step), |this| {
            let before = this.binary(BinaryOp::Mul, size, index);
            let first = this.binary(BinaryOp::Add, chunk.whole.first, before);
            this.set(chunk.first, first);

            let rest = this.binary(BinaryOp::Sub, chunk.whole.end, chunk.first);
            let own_size = this.minimum(size, rest);
            let end = this.binary(BinaryOp::Add, chunk.first, own_size);
            this.set(chunk.end, end);
            this.append(body);
        });
    }

    fn chunks_from_library(&mut self, directive: &Directive, chunk: Chunk, body: StmtId) {
        let clauses = &directive.clauses;
        let (kind, default_size) = match clauses.schedule {
            Schedule::Static => ("static", Some(0)),
            Schedule::Dynamic => ("dynamic", Some(1)),
            Schedule::Guided => ("guided", Some(1)),
            Schedule::Runtime => ("runtime", None),
        };
        let (start_prefix, next_prefix) = match clauses.ordering {
            Ordering::None => ("", ""),
            Ordering::Regions => ("ordered_", "ordered_"),
            Ordering::Doacross(_) => ("doacross_", ""),
        };

        let mut arguments = match clauses.ordering {
            Ordering::Doacross(_) => self.doacross_dimensions(directive.nest.as_ref().expect("it has a loop")),
            _ => vec![self.constant(1, Type::BOOL), chunk.whole.first, chunk.whole.end, 1.value(self)],
        };
        if let Some(default_size) = default_size {
            let size = clauses.value("schedule").unwrap_or_else(|| default_size.value(self));
            arguments.push(self.convert(size, Type::ULONG));
        }
        // Apart from the chunk's own variables, which can then stay in registers.
        let answers = [self.temporary(Type::ULONG), self.temporary(Type::ULONG)];
        let addresses = answers.map(|answer| self.address_of_local(answer));
        arguments.extend(addresses);

        let start = self.call(&format!("GOMP_loop_ull_{start_prefix}{kind}_start"), Type::BOOL, &arguments);
        let next = self.call(&format!("GOMP_loop_ull_{next_prefix}{kind}_next"), Type::BOOL, &addresses);
        self.while_given(start, next, |this, _| {
            this.set(chunk.first, answers[0]);
            this.set(chunk.end, answers[1]);
            this.append(body);
        });
    }

    /// `for (work = first; work; work = next)`.
    pub fn while_given(&mut self, first: ExprId, next: ExprId, write: impl FnOnce(&mut Self, LocalId)) {
        let work = self.variable(first);
        let has_work = work.value(self);
        let target = self.place(work);
        let step = self.assignment(target, next);
        self.repeat(has_work, Some(step), |this| write(this, work));
    }
}

fn needs_library(directive: &Directive) -> bool {
    directive.clauses.schedule != Schedule::Static || directive.clauses.ordering != Ordering::None
}
