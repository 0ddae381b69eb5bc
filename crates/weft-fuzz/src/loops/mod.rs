//! Random C loops of the kinds that the vectorizer takes, and of kinds that only look so.
//!
//! One seed is one function, a *kernel*. Both compilers build it, and `driver.c` runs the two on arrays that overlap,
//! or that begin or end at a page that faults. They must leave the same memory and result, and the compiler under test
//! may raise no floating-point exception that the reference does not.

mod array;
mod expression;
mod kernel;

use std::ops::Range;

use kernel::Kernel;

pub(crate) const HEADER: &str = include_str!("kernel.h");
pub(crate) const DRIVER: &str = include_str!("driver.c");

/// The file with the kernels of these seeds. The macro `LIST` names the list of them.
pub(crate) fn kernels(seeds: Range<u64>) -> String {
    let mut text = "#include \"kernel.h\"\n".to_owned();
    let mut list = String::new();
    for seed in seeds {
        text += &Kernel::new(seed).text();
        list += &format!("&kernel{seed}, ");
    }
    format!("{text}\nconst struct Kernel *const LIST[] = {{{list}0}};\n")
}
