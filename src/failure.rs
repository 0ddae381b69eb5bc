//! How the command says that it failed, through the input's fault or its own.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use weft_base::activity;
use weft_pp::{describe_io_error, printable};

use crate::system::leftovers;

/// GCC's exit status for an internal error.
const INTERNAL_ERROR_STATUS: i32 = 4;

#[derive(Debug)]
pub enum Failure {
    /// Whoever found the fault has said so already.
    Reported,
    Message(String),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn io(subject: impl Display, error: &io::Error) -> Failure {
        Failure::Message(format!("{subject}: {}", describe_io_error(error)))
    }

    pub fn report(&self) {
        if let Failure::Message(message) = self {
            say(&format!("weft: error: {}\n", printable(message.as_bytes())));
        }
    }
}

pub fn fail<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Failure::Message(message.into()))
}

pub fn warn(message: &str) {
    say(&format!("weft: warning: {}\n", printable(message.as_bytes())));
}

/// Writes to standard error, in one piece so that parallel builds do not shred it. If that fails, nobody can be told.
pub fn say(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Ends the process because an allocation has failed. Rust itself would abort.
#[cold]
pub fn exit_for_want_of_memory() -> ! {
    static IS_REPORTED: AtomicBool = AtomicBool::new(false);
    // Holding standard error makes any other thread that runs out wait for the end. Cleaning up may run out again.
    let _stderr = io::stderr().lock();
    if !IS_REPORTED.swap(true, Ordering::Relaxed) {
        say("weft: error: out of memory\n");
        leftovers::remove_all();
    }
    std::process::exit(1)
}

/// Makes a panic on any thread end the process with a short report.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let (function, pass) = activity::current();
        let mut report = String::from("weft: internal compiler error");
        if !function.is_empty() {
            report += &format!(" in function '{}'", printable(function.as_bytes()));
        }
        if !pass.is_empty() {
            report += &format!(" during {pass}");
        }
        let message: Vec<_> =
            panic.payload_as_str().unwrap_or("panic").lines().map(|line| printable(line.as_bytes())).collect();
        let place = panic.location().map_or(String::new(), |place| format!("  at {place}\n"));
        let backtrace = std::backtrace::Backtrace::capture();
        let backtrace = match backtrace.status() {
            std::backtrace::BacktraceStatus::Captured => backtrace.to_string(),
            _ => String::new(),
        };
        say(&format!(
            "{report}: {}\n{place}{backtrace}This is a fault in weft {}. To save a reproducer, run the same \
             command with '-E -o bug.i' in place of '-c' and '-o', and send bug.i with the command.\n",
            message.join("\n"),
            env!("CARGO_PKG_VERSION"),
        ));
        leftovers::remove_all();
        std::process::exit(INTERNAL_ERROR_STATUS);
    }));
}
