//! Checks that take too long for `cargo test`.

mod fuzz;
mod packages;
mod workspace;

use std::process::ExitCode;

const USAGE: &str = "usage: cargo xtask TASK [--help]

  fuzz      search for wrong code and crashes with random programs
  packages  build real packages unpatched, and run their own tests";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first() {
        Some((task, rest)) if task == "fuzz" => fuzz::run(rest),
        Some((task, rest)) if task == "packages" => packages::run(rest),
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
