//! `cargo xtask survey`: builds Debian's source packages by their own rules with `CC=weft`, and runs their tests.
//!
//! A package goes through four steps: `index` draws it, `screen` reads its sources, `system` builds it, and `trial`
//! judges the build, against one with GCC if anything failed.

mod build;
mod index;
mod progress;
mod record;
mod screen;
mod system;
mod table;
mod test_log;
mod trial;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use progress::Progress;
use record::Verdict;
use system::System;

const USAGE: &str = "usage: cargo xtask survey [PACKAGE]... [OPTION]...

Draws source packages of Debian 12 by a fixed rule, or takes those that are named. Builds each by its own
debian/rules with CC=weft, runs its tests, and prints one table. A run goes on where the last one stopped.
It needs root and debootstrap. The exit status is 1 if a package fails that passes with gcc.

  --count N        how many packages to draw (default: 100)
  --after N        leave out the first N that the rule draws
  --again          try again those that failed, and those that are named
  --enter PACKAGE  start a shell in what a failed build left
  --work DIR       for the build system, the sources and the logs (default: target/survey)
  --mirror URL     Debian's archive (default: http://deb.debian.org/debian)
  --jobs N         builds at a time (default: the number of processors)

The compiler is $WEFT, or a build with the profile `quick`.";

/// Most candidates are only downloaded and screened, so this many more workers do that while others build.
const DOWNLOADERS: usize = 6;

struct Request {
    names: Vec<String>,
    count: usize,
    after: usize,
    again: bool,
    enter: Option<String>,
    work: PathBuf,
    mirror: String,
    jobs: usize,
}

pub fn run(arguments: &[String]) -> Result<ExitCode, Box<dyn Error>> {
    if arguments.iter().any(|argument| argument == "--help") {
        println!("{USAGE}");
        return Ok(ExitCode::SUCCESS);
    }
    let request = Request::parse(arguments)?;
    let system = System::open(&request.work, &request.mirror, crate::workspace::weft()?, request.jobs)?;
    if let Some(name) = &request.enter {
        return system.enter(name);
    }

    let index = system.index()?;
    let (candidates, wanted) = if request.names.is_empty() {
        (index.drawn()?, request.after + request.count)
    } else {
        (index.named(&request.names)?, request.names.len())
    };

    let progress = Progress::new(candidates, wanted);
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..request.jobs + DOWNLOADERS).map(|_| scope.spawn(|| request.work_on(&system, &progress))).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
    })?;

    let records = progress.into_records(request.after);
    print!("{}", table::format(&records));
    let failed = records.iter().any(|record| record.verdict == Verdict::Failed);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Request {
    fn parse(arguments: &[String]) -> Result<Self, Box<dyn Error>> {
        let mut request = Self {
            names: Vec::new(),
            count: 100,
            after: 0,
            again: false,
            enter: None,
            work: crate::workspace::root().join("target/survey"),
            mirror: "http://deb.debian.org/debian".to_owned(),
            jobs: std::thread::available_parallelism()?.get(),
        };
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
            let number = |text: &String| text.parse().map_err(|error| format!("{argument}: {error}"));
            match argument.as_str() {
                "--count" => request.count = number(value()?)?,
                "--after" => request.after = number(value()?)?,
                "--again" => request.again = true,
                "--enter" => request.enter = Some(value()?.clone()),
                "--work" => request.work = std::path::absolute(value()?)?,
                "--mirror" => request.mirror = value()?.clone(),
                "--jobs" => request.jobs = number(value()?)?,
                option if option.starts_with('-') => return Err(format!("unknown option {option}\n{USAGE}").into()),
                name => request.names.push(name.to_owned()),
            }
        }
        if request.jobs == 0 {
            return Err("--jobs must be at least 1".into());
        }
        Ok(request)
    }

    /// Takes packages in turn until there are enough.
    fn work_on(&self, system: &System, progress: &Progress) -> Result<(), String> {
        while let Some((place, package)) = progress.take() {
            match self.record_of(system, package) {
                Ok(record) => progress.finish(place, record),
                Err(error) => {
                    progress.abandon();
                    return Err(format!("{}: {error}", package.name));
                }
            }
        }
        Ok(())
    }

    /// What an earlier run found, or else the result of a new trial.
    fn record_of(&self, system: &System, package: &index::Package) -> Result<record::Record, Box<dyn Error>> {
        let folder = system.folder_of(&package.name);
        let earlier = record::Record::load(&folder)?;
        let failed_before = earlier.as_ref().is_some_and(|it| it.failed_before || it.verdict == Verdict::Failed);
        if let Some(record) = earlier {
            let repeat = self.again && (record.verdict == Verdict::Failed || self.names.contains(&package.name));
            if !repeat {
                return Ok(record);
            }
        }

        let mut record = trial::run(system, package)?;
        record.failed_before = failed_before;
        record.save(&folder)?;
        Ok(record)
    }
}
