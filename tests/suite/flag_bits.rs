//! No two flags of a `bitflags!` type share a bit. The macro allows it, and one flag would then switch on the other.
//!
//! Many of the types are private, so the sources are read. A union of flags belongs in the type's `impl`.

use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::bench::files_below;

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("flag-bits/a-shared-bit-is-found", a_shared_bit_is_found),
        Trial::test("flag-bits/none-is-shared", none_is_shared),
    ]
}

fn a_shared_bit_is_found() -> Result<(), Failed> {
    let text =
        "bitflags! {\n struct A: u8 {\n const X = 4;\n }\n struct B: u8 {\n const Y = 4;\n const Z = 1 << 2;\n }\n}";
    assert_eq!(faults_in(text), ["7: Z shares a bit with an earlier flag"]);
    Ok(())
}

fn none_is_shared() -> Result<(), Failed> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = files_below(&root.join("crates"));
    files.extend(files_below(&root.join("src")));
    files.retain(|path| path.extension().is_some_and(|suffix| suffix == "rs"));

    let mut findings = Vec::new();
    for path in files {
        for fault in faults_in(&std::fs::read_to_string(&path)?) {
            findings.push(format!("{}:{fault}", path.display()));
        }
    }
    if findings.is_empty() { Ok(()) } else { Err(findings.join("\n").into()) }
}

/// Each begins with its line number.
fn faults_in(text: &str) -> Vec<String> {
    let mut faults = Vec::new();
    let mut is_in_macro = false;
    let mut taken = 0;
    for (line, number) in text.lines().zip(1..) {
        is_in_macro = line.ends_with("bitflags! {") || is_in_macro && line != "}";
        if line.contains("struct ") && line.ends_with('{') {
            taken = 0;
        }

        let flag = line.trim().strip_prefix("const ").and_then(|rest| rest.split_once(" = "));
        let Some((name, value)) = flag.filter(|_| is_in_macro) else { continue };
        match bits_of(value.trim_end_matches(';')) {
            Some(bits) if bits & taken == 0 => taken |= bits,
            Some(_) => faults.push(format!("{number}: {name} shares a bit with an earlier flag")),
            None => faults.push(format!("{number}: {name} is neither a number nor `1 << N`")),
        }
    }
    faults
}

fn bits_of(value: &str) -> Option<u128> {
    match value.strip_prefix("1 << ") {
        Some(shift) => 1u128.checked_shl(shift.parse().ok()?),
        None => value.parse().ok(),
    }
}
