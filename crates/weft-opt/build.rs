//! Compiles the rewrite rules.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const RULES: &str = "src/rules/arithmetic.rules";

/// Listed here so that the build need not compile the IR crate twice; the rules' test would catch a wrong entry.
const COMMUTATIVE: &[&str] =
    &["Add", "Mul", "And", "Or", "Xor", "SMin", "SMax", "UMin", "UMax", "Eq", "Ne", "FAdd", "FMul"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RULES}");
    let rules = weft_rules::parse(&fs::read_to_string(RULES)?)?;
    let matcher = weft_rules::generate(&rules, |op| COMMUTATIVE.contains(&op));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("matcher.rs"), matcher)?)
}
