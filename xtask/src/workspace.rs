//! The checkout that the tasks belong to, and the compiler that they test.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is inside the workspace")
}

/// `$WEFT`, or else a fresh build with the profile `quick`.
pub fn weft() -> Result<PathBuf, Box<dyn Error>> {
    if let Some(path) = std::env::var_os("WEFT") {
        return Ok(std::path::absolute(path)?);
    }
    let target = root().join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--profile", "quick", "--package", "weft", "--target-dir"]).arg(&target).current_dir(root());
    if cargo.status()?.success() { Ok(target.join("quick/weft")) } else { Err("weft does not build".into()) }
}
