//! The loop over batches, and what is done with one that fails.

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fmt, fs, io};

use super::ir::ir_trial;
use super::reduce::reduce;
use super::sources::Source;
use super::trial::{Fault, Stage, Trial};
use crate::program::Program;

pub struct Search {
    /// The compiler, by an absolute path.
    pub weft: PathBuf,
    /// Gets a folder for each fault.
    pub keep_in: PathBuf,
    /// Replaces the source's own mixture of flags.
    pub flags: Option<String>,
    pub time_limit: Duration,
    pub fault_limit: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The seeds in batches that were found free of faults.
    pub checked: u64,
    pub faults: usize,
}

pub struct Finding {
    /// Holds the inputs, the expected output, and this report.
    pub folder: PathBuf,
    arguments: String,
    fault: Fault,
    fuel: u64,
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doing = match self.fault.stage {
            Stage::Compiling => "compiling",
            Stage::Interpreting => "interpreting the optimized IR",
            Stage::Running => "running",
        };
        writeln!(out, "{}: weft {}\n{doing}: {}", self.folder.display(), self.arguments, self.fault.detail)?;
        match self.fuel {
            0 => write!(out, "it fails with --fuel=0 too"),
            fuel => write!(out, "it first fails with --fuel={fuel}: compare good.wir with bad.wir"),
        }
    }
}

impl Search {
    pub fn new(weft: PathBuf, keep_in: PathBuf) -> Search {
        Search { weft, keep_in, flags: None, time_limit: Duration::from_secs(600), fault_limit: 5 }
    }

    /// Reports at most one fault for each batch of seeds.
    pub fn run(&self, source: &Source, seeds: Range<u64>, report: &mut dyn FnMut(Finding)) -> io::Result<Tally> {
        let start = Instant::now();
        let mut tally = Tally::default();
        'batches: for (number, batch) in source.batches(seeds)?.into_iter().enumerate() {
            if start.elapsed() >= self.time_limit || tally.faults >= self.fault_limit {
                break;
            }
            let Some(trial) = source.trial(batch.clone())? else { continue };
            for flags in self.flags.as_deref().map_or_else(|| source.flags(number), |chosen| vec![chosen]) {
                if let Some(fault) = trial.check(&self.weft, flags)? {
                    report(self.investigate(source, batch, flags, (trial, fault))?);
                    tally.faults += 1;
                    continue 'batches;
                }
            }
            tally.checked += batch.end - batch.start;
        }
        Ok(tally)
    }

    fn failing(&self, trial: Option<Trial>, flags: &str) -> io::Result<Option<(Trial, Fault)>> {
        let Some(trial) = trial else { return Ok(None) };
        Ok(trial.check(&self.weft, flags)?.map(|fault| (trial, fault)))
    }

    fn investigate(
        &self,
        source: &Source,
        mut seeds: Range<u64>,
        flags: &str,
        mut failure: (Trial, Fault),
    ) -> io::Result<Finding> {
        'halving: while seeds.end - seeds.start > 1 {
            let middle = seeds.start.midpoint(seeds.end);
            for half in [seeds.start..middle, middle..seeds.end] {
                if let Some(smaller) = self.failing(source.trial(half.clone())?, flags)? {
                    seeds = half;
                    failure = smaller;
                    continue 'halving;
                }
            }
            break;
        }
        if *source == Source::Ir && seeds.end - seeds.start == 1 {
            reduce(Program::new(seeds.start), |candidate| {
                let smaller = self.failing(Some(ir_trial(vec![candidate])?), flags)?;
                Ok(smaller.filter(|it| it.1.stage == failure.1.stage).map(|smaller| failure = smaller).is_some())
            })?;
        }
        let (trial, fault) = failure;
        let fuel = trial.bisect(&self.weft, flags)?;
        // Leaves the program that fails, and not the last that the bisection made.
        trial.check(&self.weft, flags)?;
        let folder = self.keep_in.join(format!("{}-{}", source.name(), seeds.start));
        trial.folder.copy_to(&folder)?;
        let finding = Finding { folder, arguments: trial.build_arguments(flags), fault, fuel };
        fs::write(finding.folder.join("expected"), &trial.expected)?;
        fs::write(finding.folder.join("report"), format!("{finding}\n"))?;
        Ok(finding)
    }
}
