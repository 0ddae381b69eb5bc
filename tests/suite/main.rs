//! The tests of the `weft` command. Most are C files; a test's name is its path below `tests/`.

mod abi;
mod bench;
mod cases;
mod programs;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let mut trials = Vec::new();
    trials.extend(file_trials("run", programs::runs));
    trials.extend(file_trials("errors", programs::is_refused));
    trials.extend(file_trials("cases", cases::check));
    trials.extend(abi::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// A test for each C file below the folder.
fn file_trials(folder: &str, check: fn(&Path) -> Result<(), Failed>) -> Vec<Trial> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut files = c_files(&root.join(folder));
    files.sort();
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).expect("the file is below the root").with_extension("");
        Trial::test(name.display().to_string(), move || check(&path))
    };
    files.into_iter().map(trial).collect()
}

fn c_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| c_files(&entry.expect("the folder is readable").path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|suffix| suffix == "c").then(|| path.to_owned())),
    }
}
