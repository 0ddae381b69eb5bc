//! Random C with undefined behaviour planted in it, to show that optimization loses no report and adds none.
//!
//! Each operation that may be undefined is a macro of `faults.h`. For the subject it is the plain operation. For the
//! reference it is defined arithmetic that notes its line when the plain operation would be at fault, so the reference
//! owes nothing to any sanitizer. `driver.c` prints the lines of each program, and a sum of what it has computed.

mod expression;
mod statement;

use std::ops::Range;

use crate::dice::Dice;
use statement::Writer;

pub(crate) const HEADER: &str = include_str!("faults.h");
pub(crate) const DRIVER: &str = include_str!("driver.c");

/// The file with the programs of these seeds.
pub(crate) fn programs(seeds: Range<u64>) -> String {
    let mut text = "#include \"faults.h\"\n".to_owned();
    let mut list = String::new();
    for seed in seeds {
        text += &Writer::new(&Dice::new(seed), seed).program();
        list += &format!("program{seed}, ");
    }
    format!("{text}\nvoid (*const programs[])(void) = {{{list}0}};\n")
}
