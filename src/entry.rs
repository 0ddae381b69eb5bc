//! The `weft` command: GCC's command line, from sources to a linked program.
//!
//! `command` reads the arguments, `driver` takes each input as far as was asked, `translate` and `generate` run the
//! compiler's stages, and `system` holds all that touches files, threads and other programs.

use std::process::ExitCode;

use corosensei::stack::{DefaultStack, Stack};
use weft_base::limits;

use crate::failure::{self, Failure, Outcome};
use crate::system::workers::Jobserver;
use crate::system::{malloc, pages};
use crate::{command, driver};

/// Under a cap on memory, the stack takes at most one part in this many.
const PARTS_OF_CAP: usize = 4;

/// Runs the command with the process's arguments. It prints, and may end the process.
pub fn run_command() -> ExitCode {
    let jobserver = Jobserver::inherit();
    failure::report_panics();
    malloc::tune();

    let share_of_cap = malloc::cap_on_memory().map_or(usize::MAX, |cap| cap / PARTS_OF_CAP);
    let stack_bytes = limits::FRONT_END_STACK_BYTES.min(share_of_cap);
    if stack_bytes < limits::FRONT_END_STACK_BYTES {
        // The addresses that glibc would reserve for each thread's own heap are better spent on allocations.
        malloc::share_one_heap();
    } else {
        malloc::start_on_huge_page();
    }

    let outcome = on_own_stack(stack_bytes, || {
        let settings = command::parse(std::env::args_os().skip(1).collect())?;
        driver::run(&settings, jobserver)
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::FAILURE
        }
    }
}

/// Deep nesting needs more stack than a process starts with. A new thread would bring one, but takes a while to start,
/// and makes the C library lock its heap from then on.
fn on_own_stack(bytes: usize, work: impl FnOnce() -> Outcome) -> Outcome {
    let stack = DefaultStack::new(bytes).map_err(|error| Failure::io("cannot reserve the compiler's stack", &error))?;
    pages::ask_for_small(stack.limit().get()..stack.base().get());
    limits::fit_nesting_to_stack(bytes);
    corosensei::on_stack(stack, work)
}
