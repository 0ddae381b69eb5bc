//! Checks that take too long for `cargo test`.

mod fuzz;

use std::process::ExitCode;

const USAGE: &str = "usage: cargo xtask TASK [--help]

  fuzz    search for wrong code and crashes with random programs";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first() {
        Some((task, rest)) if task == "fuzz" => fuzz::run(rest),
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
