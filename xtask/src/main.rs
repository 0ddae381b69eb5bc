//! Checks that take too long for `cargo test`.

mod command;
mod fuzz;
mod packages;
mod survey;
mod workspace;

use std::process::ExitCode;

const USAGE: &str = "usage: cargo xtask TASK [--help]

  fuzz      search for wrong code and crashes with random programs
  packages  build real packages unpatched, and run their own tests
  survey    build packages drawn from Debian by their own rules, and run their tests";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first() {
        Some((task, rest)) if task == "fuzz" => fuzz::run(rest),
        Some((task, rest)) if task == "packages" => packages::run(rest),
        Some((task, rest)) if task == "survey" => survey::run(rest),
        Some((help, _)) if help == "--help" => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        _ => Err(USAGE.into()),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}
