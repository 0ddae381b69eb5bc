//! What one build of a package came to, read from the files that `scripts/build.sh` leaves.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use super::test_log::{self, Tally};

/// The exit status of `timeout` for a command that it stopped.
const TIMED_OUT: u64 = 124;

#[derive(Clone, Copy, Default, Debug, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Built,
    Failed,
    OutOfTime,
    /// What the package needs could not be installed, or is more than the survey allows.
    NotStarted,
}

#[derive(Default)]
pub struct Build {
    pub ending: Ending,
    pub seconds: f64,
    pub tests: Tally,
    /// Objects, libraries and programs that carry Weft's name.
    pub files_by_weft: u64,
    pub objects_by_gcc: u64,
    pub uses_openmp: bool,
    pub lost_probes: Vec<String>,
}

impl Build {
    pub fn read(results: &Path) -> Result<Self, Box<dyn Error>> {
        let text = |name: &str| -> Result<String, String> {
            let path = results.join(name);
            let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        let number = |name: &str| -> Result<u64, Box<dyn Error>> { Ok(text(name)?.trim().parse()?) };

        if results.join("not-started").exists() {
            return Ok(Self { ending: Ending::NotStarted, ..Self::default() });
        }
        let ending = match number("status")? {
            0 => Ending::Built,
            TIMED_OUT => Ending::OutOfTime,
            _ => Ending::Failed,
        };
        let lost_probes: BTreeSet<String> = text("lost-probes")?.lines().map(str::to_owned).collect();
        Ok(Self {
            ending,
            seconds: text("seconds")?.split_whitespace().map(str::parse::<f64>).sum::<Result<_, _>>()?,
            tests: test_log::tally(&text("build.log")?),
            files_by_weft: number("files-by-weft")?,
            objects_by_gcc: number("objects-by-gcc")?,
            uses_openmp: number("users-of-openmp")? > 0,
            lost_probes: lost_probes.into_iter().collect(),
        })
    }

    pub fn is_flawless(&self) -> bool {
        self.ending == Ending::Built && self.tests.failures.is_empty()
    }
}
