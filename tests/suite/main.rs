//! The tests of the `weft` command. Most are C files or shell scripts; a test's name is its path below `tests/`.

mod abi;
mod bench;
mod bit_precise;
mod cases;
mod flag_bits;
mod interpreted;
mod intrinsics;
mod listings;
mod neutral;
mod programs;
mod random;
mod reports;
mod tools;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};

use crate::bench::files_below;

fn main() {
    let mut trials = Vec::new();
    trials.extend(abi::trials());
    trials.extend(bit_precise::trials());
    trials.extend(intrinsics::trials());
    trials.extend(file_trials("run", "c", programs::runs));
    trials.extend(listings::trials(named_files("run", "c")));
    trials.extend(interpreted::trials(named_files("run", "c"), named_files("cases", "c")));
    trials.extend(flag_bits::trials());
    trials.extend(neutral::trials());
    trials.extend(random::trials());
    trials.extend(file_trials("errors", "c", programs::is_refused));
    trials.extend(file_trials("cases", "c", cases::check));
    trials.extend(file_trials("sanitize/undefined", "c", reports::check));
    trials.extend(file_trials("command", "sh", programs::script_succeeds));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// A test for each file with this suffix below the folder.
fn file_trials(folder: &str, suffix: &str, check: fn(&Path) -> Result<(), Failed>) -> Vec<Trial> {
    let trial = |(name, path): (String, PathBuf)| {
        let checked = path.clone();
        tools::ignore_without_tools(Trial::test(name, move || check(&checked)), &path)
    };
    named_files(folder, suffix).into_iter().map(trial).collect()
}

fn named_files(folder: &str, suffix: &str) -> Vec<(String, PathBuf)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut files = files_below(&root.join(folder));
    files.retain(|path| path.extension().is_some_and(|own| own == suffix));
    files.sort();
    let named = |path: PathBuf| {
        let name = path.strip_prefix(&root).expect("the file is below the root").with_extension("");
        (name.display().to_string(), path)
    };
    files.into_iter().map(named).collect()
}
