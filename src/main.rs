//! The `weft` command: GCC's command line, from sources to a linked program.
//!
//! `command` reads the arguments, `driver` takes each input as far as was asked, `translate` and `generate` run the
//! compiler's stages, and `system` holds all that touches files, threads and other programs.

mod command;
mod dependencies;
mod driver;
mod failure;
mod generate;
mod link;
mod lto;
mod queries;
mod reports;
mod stored;
mod system;
mod translate;

use std::process::ExitCode;

use weft_base::limits;

use crate::failure::Failure;
use crate::system::workers::Jobserver;

fn main() -> ExitCode {
    let jobserver = Jobserver::inherit();
    failure::report_panics();
    system::heap::tune();
    let run = move || {
        let settings = command::parse(std::env::args_os().skip(1).collect())?;
        driver::run(&settings, jobserver)
    };
    let outcome = match std::thread::Builder::new().stack_size(limits::FRONT_END_STACK_BYTES).spawn(run) {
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
