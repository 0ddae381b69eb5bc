//! Sharing work among threads.
//!
//! The calling thread always works. Helpers join it only for a large unit, and under `make -j` only while they hold
//! one of its tokens. Each takes the next task when it is free, so results must not depend on who does what.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use jobserver::{Client, FromEnvErrorKind};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use weft_opt::Workers;

use super::malloc;

/// Instructions in a unit for each thread that is worth starting. A helper begins with cold caches and is woken for
/// each batch of tasks, which on less work adds more processor time than anyone would notice it saving.
const INSTRUCTIONS_PER_THREAD: usize = 12_000;

/// So few threads seldom meet at the heap's lock. A heap for each would take more memory, and more page faults.
const MOST_THREADS_ON_ONE_HEAP: usize = 4;

/// Beyond this, the serial front end is nearly all of the time.
const MOST_THREADS: usize = 16;

const HELPER_STACK_BYTES: usize = 16 << 20;

/// What `make` allows.
pub enum Jobserver {
    None,
    Tokens(Client),
    /// `make -j` is running other jobs, and has not passed its tokens on.
    OutOfReach,
}

impl Jobserver {
    /// Must be called before any file is opened.
    #[expect(unsafe_code, reason = "make passes its tokens as file descriptors, which only unsafe code can adopt")]
    pub fn inherit() -> Jobserver {
        // SAFETY: nothing else in the process owns a descriptor yet, and those named are checked to be pipes.
        match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => Jobserver::Tokens(client),
            Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
                Jobserver::None
            }
            Err(_) => Jobserver::OutOfReach,
        }
    }
}

/// The process's helper threads, started when first needed.
pub struct Threads {
    jobserver: Jobserver,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    pub fn new(jobserver: Jobserver) -> Threads {
        Threads { jobserver, pool: OnceLock::new() }
    }

    /// The workers for a unit of this size.
    pub fn team(&self, instructions: usize) -> Team<'_> {
        let helpers = match self.jobserver {
            Jobserver::OutOfReach => 0,
            _ => (instructions / INSTRUCTIONS_PER_THREAD).saturating_sub(1),
        };
        Team { threads: self, helpers }
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
            if cores <= MOST_THREADS_ON_ONE_HEAP {
                malloc::share_one_heap();
            }
            let builder = ThreadPoolBuilder::new().num_threads(cores - 1).stack_size(HELPER_STACK_BYTES);
            if cores > 1 { builder.build().ok() } else { None }
        };
        self.pool.get_or_init(start).as_ref()
    }
}

pub struct Team<'a> {
    threads: &'a Threads,
    helpers: usize,
}

impl Workers for Team<'_> {
    fn for_each(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indices.take_while(|&index| index < count).for_each(task);
        };
        let helpers = self.helpers.min(count.saturating_sub(1));
        let Some(pool) = (helpers > 0).then(|| self.threads.pool()).flatten() else { return work() };
        pool.in_place_scope(|scope| {
            for _ in 0..helpers.min(pool.current_num_threads()) {
                let token = match &self.threads.jobserver {
                    Jobserver::Tokens(client) => match client.try_acquire() {
                        Ok(Some(token)) => Some(token),
                        _ => break,
                    },
                    _ => None,
                };
                scope.spawn(|_| {
                    work();
                    drop(token);
                });
            }
            work();
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_unit_gets_helpers() {
        let threads = Threads::new(Jobserver::None);
        assert_eq!(threads.team(2 * INSTRUCTIONS_PER_THREAD - 1).helpers, 0);
        assert_eq!(threads.team(2 * INSTRUCTIONS_PER_THREAD).helpers, 1);
        assert_eq!(Threads::new(Jobserver::OutOfReach).team(usize::MAX).helpers, 0);
    }
}
