//! Lists the array accesses in a C file that it cannot prove to be in bounds.
//!
//! ```sh
//! cargo run --example bounds -- examples/histogram.c [FLAGS]
//! ```
//!
//! It follows each load's and store's address back to a variable, adding up the ranges of the offsets on the way.
//! The bounds are those of the whole variable. An address that starts from a pointer counts as an array access if it
//! has a variable offset; the size of what it points to is not known.

use std::collections::BTreeSet;
use std::error::Error;
use std::process::ExitCode;

use weft::{Access, Module, Op, Options, Point, Position, Ranges};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, flags @ ..] = &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] else {
        eprintln!("usage: bounds FILE.c [FLAGS]");
        return ExitCode::FAILURE;
    };
    let source = std::fs::read(path).map_err(|error| format!("{path}: {error}").into());
    match source.and_then(|source| check(path, &source, flags)) {
        Ok(doubts) => {
            doubts.iter().for_each(|(position, why)| println!("{position}: {why}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn check(path: &str, source: &[u8], flags: &[&str]) -> Outcome<BTreeSet<(Position, String)>> {
    let mut module = Module::from_c(path, source, &Options::new(flags)?)?;
    // Just enough to bring local variables out of memory: later passes assume that every access is in bounds.
    module.run_passes(&["scalars"])?;

    let mut doubts = BTreeSet::new();
    for function in module.functions() {
        let mut ranges = Ranges::new(function);
        for instruction in function.blocks().flat_map(|block| block.instructions()) {
            if let (Some(access), Some(position)) = (instruction.access(), instruction.position()) {
                doubts.extend(doubt(&mut ranges, access, Point::Before(instruction))?.map(|why| (position, why)));
            }
        }
    }
    Ok(doubts)
}

/// Why the access may be out of bounds, if it may.
fn doubt(ranges: &mut Ranges<'_>, access: Access<'_>, point: Point<'_>) -> Outcome<Option<String>> {
    let mut pointer = access.pointer;
    let mut is_indexed = false;
    let mut first = i128::from(access.offset);
    let mut last = i128::from(access.offset) + i128::from(access.size) - 1;
    while let (Some(Op::PtrAdd), &[base, offset]) = (pointer.op(), &pointer.operands().collect::<Vec<_>>()[..]) {
        // Without bounds the range is empty: the access never runs.
        let Some((low, high)) = ranges.at(offset, point)?.signed_bounds() else { return Ok(None) };
        pointer = base;
        first += i128::from(low);
        last += i128::from(high);
        is_indexed |= low != high;
    }
    let Some((place, size)) = pointer.as_place().and_then(|place| Some((place, place.size?))) else {
        return Ok(is_indexed.then(|| "the size of the array is not known".into()));
    };
    first += i128::from(place.offset);
    last += i128::from(place.offset);
    let name = place.symbol.map_or("a local variable".into(), |name| format!("'{name}'"));
    Ok((first < 0 || last >= size.into())
        .then(|| format!("may touch bytes {first} to {last} of {name}, which has {size}")))
}

#[cfg(test)]
fn doubtful_lines(source: &str) -> Vec<u32> {
    check("test.c", source.as_bytes(), &[]).unwrap().into_iter().map(|doubt| doubt.0.line).collect()
}

#[test]
fn the_sample_has_two_doubts() {
    assert_eq!(doubtful_lines(include_str!("histogram.c")), [14, 23]);
}

#[test]
fn local_arrays_and_pointers_are_checked() {
    let source = "int f(int *p, int i) {
        int a[4] = {0};
        a[i & 3] = *p;
        a[i & 4] = 1;
        a[4] = 2;
        return a[0] + p[i];
    }";
    assert_eq!(doubtful_lines(source), [4, 5, 6]);
}
