//! Every limit and tuning constant of the optimizer lives in `src/limits`.

use std::fs;
use std::path::Path;

/// Whether the line defines a constant as a number, or an array of numbers. A sentinel such as `u32::MAX` is none.
fn defines_number(line: &str) -> bool {
    let Some((head, value)) = line.split_once(" = ") else { return false };
    let is_constant = head.split_whitespace().take(2).any(|word| word == "const") && !line.trim().starts_with("//");
    is_constant && value.trim_start_matches(['[', '-']).starts_with(|first: char| first.is_ascii_digit())
}

fn find_strays(folder: &Path, strays: &mut Vec<String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.ends_with("limits") || path.ends_with("rules/exhaustive.rs") {
            // The second is a test, and its numbers are sizes of samples.
        } else if path.is_dir() {
            find_strays(&path, strays);
        } else {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            strays.extend(code.lines().filter(|line| defines_number(line)).map(|line| format!("{path:?}: {line}")));
        }
    }
}

#[test]
fn the_search_tells_numbers_from_sentinels() {
    assert!(defines_number("pub const DEPTH: u32 = 4;"));
    assert!(defines_number("    const SIZES: [u32; 2] = [48, 200];"));
    assert!(!defines_number("const NONE: u32 = u32::MAX;"));
}

#[test]
fn no_pass_defines_a_limit_of_its_own() {
    let mut strays = Vec::new();
    find_strays(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut strays);
    assert!(strays.is_empty(), "these belong in src/limits:\n{}", strays.join("\n"));
}
