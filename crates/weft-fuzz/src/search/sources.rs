//! Where trials come from.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use weft_target::Features;
use weft_target::x86_64::features::{AVX2, AVX512F};

use super::folder::{Folder, TOOL_TIME};
use super::ir::ir_trial;
use super::levels::LEVELS;
use super::trial::Trial;
use crate::program::Program;
use crate::signature::signatures;
use crate::{c, loops, overruns, undefined};

const SIGNATURE_BATCH: u64 = 100;
const UNDEFINED_BATCH: u64 = 40;
const CSMITH_SUBJECT: &str = "-w -I/usr/include/csmith subject.c";
/// Some Csmith programs never end. One that is slower than this with the reference compiler is passed over.
const CSMITH_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Random IR, against the interpreter.
    Ir,
    /// Random signatures and layouts, linked with `gcc`'s code.
    Signatures,
    /// Random C programs of several files, against `gcc`.
    C,
    /// Random C loops on arrays, each against `gcc`'s twin.
    Loops,
    /// Random C with undefined behaviour, whose reports are held against a twin that notes its own faults.
    Undefined,
    /// Random C functions with one bad access, under AddressSanitizer.
    Overruns,
    /// Programs from `csmith`, of its default size, against `gcc`.
    Csmith,
    /// Programs `N.c` that `csmith` made earlier, each with its output in `N.out`.
    CsmithFolder(PathBuf),
}

impl Source {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Source::Ir => "ir",
            Source::Signatures => "signatures",
            Source::C => "c",
            Source::Loops => "loops",
            Source::Overruns => "overruns",
            Source::Undefined => "undefined",
            Source::Csmith | Source::CsmithFolder(_) => "csmith",
        }
    }

    /// The batches of seeds, which share the cost of starting processes and linking.
    pub(super) fn batches(&self, seeds: Range<u64>) -> io::Result<Vec<Range<u64>>> {
        let size = match self {
            Source::Ir => 100,
            Source::Signatures => SIGNATURE_BATCH,
            Source::C => return Ok(aligned_batches(seeds, c::BATCH_SIZE)),
            Source::Loops => 50,
            Source::Overruns => 25,
            Source::Undefined => return Ok(aligned_batches(seeds, UNDEFINED_BATCH)),
            Source::Csmith => 1,
            Source::CsmithFolder(folder) => {
                let numbers = numbers_in(folder)?.into_iter().filter(|&number| number >= seeds.start);
                return Ok(numbers.take(seeds.clone().count()).map(|number| number..number + 1).collect());
            }
        };
        Ok(seeds.clone().step_by(size as usize).map(|first| first..seeds.end.min(first + size)).collect())
    }

    /// The ways to compile the batch of this number.
    pub(super) fn flags(&self, batch: usize) -> Vec<&'static str> {
        const MIXTURE: [&[&str]; 8] = [
            &["-O2", "-O0"],
            &["-O2"],
            &["-O3", "-O2 -fprofile-use"],
            &["-O2 -march=x86-64-v2"],
            &["-O1", "-O0"],
            &["-O2 -fno-plt -fstack-protector-all -fstack-clash-protection -fcf-protection"],
            &["-Os"],
            &["-O2 -fno-omit-frame-pointer"],
        ];
        // Their number is prime to the periods in `c::batch`, so that all combinations come up.
        const C_MIXTURE: [&[&str]; 5] = [
            &["-O2", "-O0", "-O2 -flto -D_FORTIFY_SOURCE=2"],
            &["-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong", "-O3 -flto"],
            &["-O2 -flto", "-O1", "-O0 -fPIC", "-O2 -g -fprofile-use"],
            &["-O2 -fPIC -D_FORTIFY_SOURCE=3", "-Os -flto", "-O2 -flto -fprofile-use"],
            &["-O3 -g", "-O2 -flto -fstack-clash-protection -fcf-protection"],
        ];
        const LOOP_MIXTURE: [&str; 5] =
            ["-O2", "-O3", "-O2 -fprofile-use", "-O3 -march=x86-64-v3 -ffp-contract=off", "-O3 -g -mssse3"];
        const UNDEFINED_MIXTURE: [&str; 4] = ["-O0", "-O3", "-O1 -g -fPIC", "-Os -flto"];
        const OVERRUN_MIXTURE: [&[&str]; 4] =
            [&["-O2", "-O0"], &["-O3 -funroll-loops"], &["-O2 -fPIC -fno-strict-aliasing", "-O1"], &["-Os"]];
        let level = &[LEVELS[batch % LEVELS.len()]];
        match self {
            Source::Ir => [MIXTURE[batch % MIXTURE.len()], level].concat(),
            Source::C => [C_MIXTURE[batch % C_MIXTURE.len()], level].concat(),
            Source::Loops => [&[LOOP_MIXTURE[batch % LOOP_MIXTURE.len()]], &level[..]].concat(),
            Source::Undefined => vec![["-O2", level[0]][batch % 2], UNDEFINED_MIXTURE[batch % UNDEFINED_MIXTURE.len()]],
            Source::Overruns => OVERRUN_MIXTURE[batch % OVERRUN_MIXTURE.len()].to_vec(),
            _ => vec!["-O0", "-O2"],
        }
    }

    /// None for a program that is passed over.
    pub(super) fn trial(&self, seeds: Range<u64>) -> io::Result<Option<Trial>> {
        let folder = Folder::new()?;
        let seed = seeds.start;
        let (subject, companions, expected) = match self {
            Source::Ir => return ir_trial(seeds.map(Program::new).collect()).map(Some),
            Source::Signatures => {
                fs::write(folder.path("subject.c"), signatures(seeds))?;
                let subject = signature_subject(seed);
                folder.run_tool("gcc", &format!("-Wno-psabi -DREFERENCE -c {subject} -o reference.o"))?;
                (subject, "reference.o", Vec::new())
            }
            Source::C => return c_trial(folder, seeds).map(Some),
            Source::Undefined => return undefined_trial(folder, seeds).map(Some),
            Source::Overruns => return overrun_trial(folder, seeds).map(Some),
            Source::Loops => {
                fs::write(folder.path("kernel.h"), loops::HEADER)?;
                fs::write(folder.path("driver.c"), loops::DRIVER)?;
                fs::write(folder.path("subject.c"), loops::kernels(seeds))?;
                folder.run_tool("gcc", "-O1 -c driver.c")?;
                folder.run_tool("gcc", "-w -DREFERENCE -DLIST=references -c subject.c -o reference.o")?;
                ("-w -DLIST=subjects subject.c", "driver.o reference.o -lm", Vec::new())
            }
            Source::Csmith => {
                folder.run_tool("csmith", &format!("--seed {seed} --output subject.c"))?;
                folder.run_tool("gcc", &format!("{CSMITH_SUBJECT} -o reference"))?;
                let ran = folder.run(folder.path("reference"), [""; 0], CSMITH_TIME)?;
                if ran.complaint().is_some() {
                    return Ok(None);
                }
                (CSMITH_SUBJECT, "", ran.output)
            }
            Source::CsmithFolder(programs) => {
                fs::write(folder.path("subject.c"), fs::read(programs.join(format!("{seed}.c")))?)?;
                (CSMITH_SUBJECT, "", fs::read(programs.join(format!("{seed}.out")))?)
            }
        };
        Ok(Some(Trial { folder, subject, companions, expected, judge: None }))
    }
}

/// The batches of signatures take turns with the sizes of vector register that this processor has.
fn signature_subject(first_seed: u64) -> &'static str {
    const BY_RISING_SIZE: [&str; 3] = ["-w subject.c", "-w -mavx2 subject.c", "-w -mavx512f subject.c"];
    let host = (weft_target::DEFAULT.processors.of_host)().unwrap_or(Features::BASELINE);
    let available = 1 + u64::from(host.contains(AVX2)) + u64::from(host.contains(AVX512F));
    BY_RISING_SIZE[(first_seed / SIGNATURE_BATCH % available) as usize]
}

/// Splits the seeds at each multiple of `size`.
fn aligned_batches(seeds: Range<u64>, size: u64) -> Vec<Range<u64>> {
    let starts = seeds.clone().filter(|&seed| seed == seeds.start || seed % size == 0);
    starts.map(|start| start..seeds.end.min((start + 1).next_multiple_of(size))).collect()
}

fn overrun_trial(folder: Folder, seeds: Range<u64>) -> io::Result<Trial> {
    fs::write(folder.path("subject.h"), overruns::HEADER)?;
    fs::write(folder.path("driver.c"), overruns::DRIVER)?;
    fs::write(folder.path("subject.c"), overruns::subjects(seeds))?;
    folder.run_tool("gcc", "-c driver.c")?;
    folder.run_tool("gcc", "-w -DREFERENCE driver.c subject.c -o reference")?;

    let expected = folder.run(folder.path("reference"), [""; 0], TOOL_TIME)?.output;
    Ok(Trial { folder, subject: "-w -g -fsanitize=address subject.c", companions: "driver.o", expected, judge: None })
}

fn c_trial(folder: Folder, seeds: Range<u64>) -> io::Result<Trial> {
    let subject = match (c::has_exceptions(seeds.start), c::has_openmp(seeds.start)) {
        (true, true) => "-w -fexceptions -fopenmp subject.c",
        (true, false) => "-w -fexceptions subject.c",
        (false, true) => "-w -fopenmp subject.c",
        (false, false) => "-w subject.c",
    };
    let companions = "other.c support.o -lm";
    for (name, text) in c::files(seeds.clone()) {
        fs::write(folder.path(name), text)?;
    }
    fs::write(folder.path("support.c"), c::SUPPORT)?;
    folder.run_tool("gcc", "-fPIC -c support.c")?;
    folder.run_tool("gcc", &format!("-O0 {subject} {companions} -o reference"))?;

    let ran = folder.run(folder.path("reference"), [""; 0], TOOL_TIME)?;
    if let Some(complaint) = ran.complaint() {
        return Err(io::Error::other(format!(
            "the programs of seeds {seeds:?} fail when gcc builds them: {complaint}"
        )));
    }
    Ok(Trial { folder, subject, companions, expected: ran.output, judge: None })
}

/// In every third batch, the programs end at their first fault.
fn undefined_trial(folder: Folder, seeds: Range<u64>) -> io::Result<Trial> {
    let (subject, driver) = if (seeds.start / UNDEFINED_BATCH) % 3 == 2 {
        ("-w -fno-strict-aliasing -fsanitize=undefined -fno-sanitize-recover=all subject.c", "-w -DSTOPS driver.c")
    } else {
        ("-w -fno-strict-aliasing -fsanitize=undefined subject.c", "-w driver.c")
    };
    fs::write(folder.path("faults.h"), undefined::HEADER)?;
    fs::write(folder.path("driver.c"), undefined::DRIVER)?;
    fs::write(folder.path("subject.c"), undefined::programs(seeds))?;
    folder.run_tool("gcc", &format!("-c {driver}"))?;
    folder.run_tool("gcc", &format!("-DREFERENCE -fwrapv {driver} subject.c -o reference"))?;

    let ran = folder.run(folder.path("reference"), [""; 0], TOOL_TIME)?;
    match ran.complaint() {
        Some(complaint) => Err(io::Error::other(format!("the reference fails: {complaint}"))),
        None => Ok(Trial { folder, subject, companions: "driver.o", expected: ran.output, judge: None }),
    }
}

/// Each `N` for which there is an `N.out`, in order.
fn numbers_in(folder: &Path) -> io::Result<Vec<u64>> {
    let mut numbers = Vec::new();
    for entry in fs::read_dir(folder)? {
        numbers.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".out")?.parse::<u64>().ok()));
    }
    numbers.sort_unstable();
    Ok(numbers)
}
