//! Random C functions with one planted bad access, for AddressSanitizer.
//!
//! One seed is one function, whose argument says whether the fault is to happen. It is inlined three times: with 0,
//! with 1, and with an argument that the compiler cannot know. `driver.c` runs each in a process of its own. Without
//! the fault there must be no report, and the result of `gcc`'s twin. With it, the report must name its kind and line.

mod body;
mod faults;
mod objects;

use std::ops::Range;

use crate::dice::Dice;
use body::Body;

pub(crate) const HEADER: &str = include_str!("subject.h");
pub(crate) const DRIVER: &str = include_str!("driver.c");

/// The file with the functions of these seeds.
pub(crate) fn subjects(seeds: Range<u64>) -> String {
    let mut text = "#include \"subject.h\"\n".to_owned();
    let mut list = String::new();
    for seed in seeds {
        let dice = Dice::new(seed);
        let mut body = Body::new(&dice, seed);
        body.add_harmless_statements();
        let kind = faults::plant(&mut body);
        body.add_harmless_statements();

        text += &body.finish();
        let marked = text.rfind(body::FAULT_MARK).expect("each function has a fault");
        let line = text[..marked].matches('\n').count() + 1;
        list += &format!("    {{{seed}, right{seed}, wrong{seed}, either{seed}, \"{kind}\", {line}}},\n");
    }
    format!("{text}\nconst struct Subject subjects[] = {{\n{list}    {{0}}}};\n")
}
