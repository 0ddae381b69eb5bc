//! The `weft` command: GCC's command line, from sources to a linked program.
//!
//! `command` reads the arguments, `driver` takes each input as far as was asked, `translate` and `generate` run the
//! compiler's stages, and `system` holds all that touches files, threads and other programs.

use std::process::ExitCode;

use weft_base::limits;

use crate::failure::{self, Failure};
use crate::system::workers::Jobserver;
use crate::{command, driver, system};

/// Under a cap on memory, the stack takes at most one part in this many.
const PARTS_OF_CAP: usize = 4;

/// Runs the command with the process's arguments. It prints, and may end the process.
pub fn run_command() -> ExitCode {
    let jobserver = Jobserver::inherit();
    failure::report_panics();
    system::heap::tune();
    let share_of_cap = system::heap::cap_on_memory().map_or(usize::MAX, |cap| cap / PARTS_OF_CAP);
    let stack_bytes = limits::FRONT_END_STACK_BYTES.min(share_of_cap);
    let is_cramped = stack_bytes < limits::FRONT_END_STACK_BYTES;
    if is_cramped {
        system::heap::share_one_heap();
    }
    let run = move || {
        limits::fit_nesting_to_stack(stack_bytes);
        if !is_cramped {
            system::heap::start_on_huge_page();
        }
        let settings = command::parse(std::env::args_os().skip(1).collect())?;
        driver::run(&settings, jobserver)
    };
    let outcome = match std::thread::Builder::new().stack_size(stack_bytes).spawn(run) {
        Ok(thread) => thread.join().unwrap_or(Err(Failure::Reported)),
        Err(error) => Err(Failure::io("cannot reserve the compiler's stack", &error)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::FAILURE
        }
    }
}
