//! `cargo xtask fuzz`: the command line of [`weft_fuzz::Search`].

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant, SystemTime};

use weft_fuzz::{Search, Source};

use crate::workspace;

const USAGE: &str = "usage: cargo xtask fuzz [ir] [signatures] [c] [loops] [overruns] [undefined] [csmith] [OPTION]...

With no source named, all run. The exit status is 1 if any fault is found.

  ir               random IR, against the interpreter
  signatures       random function types and layouts, linked with gcc's code
  c                random C in two files, with attributes, jumps, aliasing and asm, against gcc
  loops            random C loops on arrays that overlap or end at a guard page, against gcc
  overruns         random C with one bad access, which -fsanitize=address must report on its line
  undefined        random C with undefined behaviour, whose every fault -fsanitize=undefined must report
  csmith           Csmith programs of its default size (no option but --seed), against gcc

  --seed N         the first seed (default: from the clock, and printed)
  --count N        how many seeds (default: 10000, 2000, 500, 2000, 1000, 2000 and 100, in that order)
  --seconds N      start nothing new after this long on one source (default: 600)
  --faults N       stop a source after this many faults (default: 5)
  --flags 'A B'    compile with these flags, not with a mixture of levels
  --programs DIR   take Csmith programs from pairs N.c and N.out made earlier (default seed: 0)
  --keep DIR       where failing inputs go (default: target/fuzz)
  --weft PATH      the compiler (default: $WEFT, or a build with the profile `quick`)";

pub fn run(arguments: &[String]) -> Result<ExitCode, Box<dyn Error>> {
    let mut sources = Vec::new();
    let mut seed = None;
    let mut count = None;
    let mut programs = None;
    let mut weft: Option<PathBuf> = None;
    let mut search = Search::new(PathBuf::new(), workspace::root().join("target/fuzz"));
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
        let mut number = || value()?.parse::<u32>().map_err(|error| format!("{argument}: {error}"));
        match argument.as_str() {
            "ir" | "signatures" | "c" | "loops" | "overruns" | "undefined" | "csmith" => {
                sources.push(argument.as_str())
            }
            "--seed" => seed = Some(u64::from(number()?)),
            "--count" => count = Some(u64::from(number()?)),
            "--seconds" => search.time_limit = Duration::from_secs(number()?.into()),
            "--faults" => search.fault_limit = number()? as usize,
            "--flags" => search.flags = Some(value()?.clone()),
            "--programs" => programs = Some(std::path::absolute(value()?)?),
            "--keep" => search.keep_in = value()?.into(),
            "--weft" => weft = Some(value()?.into()),
            "--help" => {
                println!("{USAGE}");
                return Ok(ExitCode::SUCCESS);
            }
            _ => return Err(format!("unknown argument {argument}\n{USAGE}").into()),
        }
    }
    search.weft = std::path::absolute(weft.map_or_else(workspace::weft, Ok)?)?;
    let from_clock = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() % 4_000 * 1_000_000;
    let mut is_clean = true;
    for name in if sources.is_empty() {
        vec!["ir", "signatures", "c", "loops", "overruns", "undefined", "csmith"]
    } else {
        sources
    } {
        let (source, usual_count, usual_seed) = match (name, &programs) {
            ("ir", _) => (Source::Ir, 10_000, from_clock),
            ("signatures", _) => (Source::Signatures, 2_000, from_clock),
            ("c", _) => (Source::C, 500, from_clock),
            ("loops", _) => (Source::Loops, 2_000, from_clock),
            ("undefined", _) => (Source::Undefined, 2_000, from_clock),
            ("overruns", _) => (Source::Overruns, 1_000, from_clock),
            (_, None) => (Source::Csmith, 100, from_clock),
            (_, Some(folder)) => (Source::CsmithFolder(folder.clone()), 100, 0),
        };
        let first = seed.unwrap_or(usual_seed);
        let start = Instant::now();
        let size = if source == Source::Csmith { ", programs of Csmith's default size" } else { "" };
        println!("{name}: from seed {first}{size}");
        let tally = search.run(&source, first..first + count.unwrap_or(usual_count), &mut |it| println!("{it}\n"))?;
        println!("{name}: {} checked in {:.0?}, {} faults", tally.checked, start.elapsed(), tally.faults);
        is_clean &= tally.faults == 0;
    }
    Ok(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
