//! Runs other programs, and turns a failure into an error that quotes them.

use std::error::Error;
use std::process::Command;

pub fn succeed(command: &mut Command) -> Result<(), Box<dyn Error>> {
    output_of(command).map(drop)
}

/// What the program writes to its standard output.
pub fn output_of(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into())
}
