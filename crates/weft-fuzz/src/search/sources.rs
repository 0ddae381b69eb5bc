//! Where trials come from.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::folder::Folder;
use super::ir::ir_trial;
use super::trial::Trial;
use crate::program::Program;
use crate::signature::signatures;

const CSMITH_SUBJECT: &str = "-w -I/usr/include/csmith subject.c";
/// Some Csmith programs never end. One that is slower than this with the reference compiler is passed over.
const CSMITH_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Random IR, against the interpreter.
    Ir,
    /// Random signatures and layouts, linked with `gcc`'s code.
    Signatures,
    /// Programs from `csmith`, against `gcc`.
    Csmith,
    /// Programs `N.c` that `csmith` made earlier, each with its output in `N.out`.
    CsmithFolder(PathBuf),
}

impl Source {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Source::Ir => "ir",
            Source::Signatures => "signatures",
            Source::Csmith | Source::CsmithFolder(_) => "csmith",
        }
    }

    /// The batches of seeds, which share the cost of starting processes and linking.
    pub(super) fn batches(&self, seeds: Range<u64>) -> io::Result<Vec<Range<u64>>> {
        let size = match self {
            Source::Ir | Source::Signatures => 100,
            Source::Csmith => 1,
            Source::CsmithFolder(folder) => {
                let numbers = numbers_in(folder)?.into_iter().filter(|&number| number >= seeds.start);
                return Ok(numbers.take(seeds.clone().count()).map(|number| number..number + 1).collect());
            }
        };
        Ok(seeds.clone().step_by(size as usize).map(|first| first..seeds.end.min(first + size)).collect())
    }

    /// The ways to compile the batch of this number.
    pub(super) fn flags(&self, batch: usize) -> &'static [&'static str] {
        const MIXTURE: [&[&str]; 8] = [
            &["-O2", "-O0"],
            &["-O2"],
            &["-O3"],
            &["-O2 -march=x86-64-v2"],
            &["-O1", "-O0"],
            &["-O2 -fno-plt -fstack-protector-all -fstack-clash-protection -fcf-protection"],
            &["-Os"],
            &["-O2 -fno-omit-frame-pointer"],
        ];
        if *self == Source::Ir { MIXTURE[batch % MIXTURE.len()] } else { &["-O0", "-O2"] }
    }

    /// None for a program that is passed over.
    pub(super) fn trial(&self, seeds: Range<u64>) -> io::Result<Option<Trial>> {
        let (folder, seed) = (Folder::new()?, seeds.start);
        let (subject, companions, expected) = match self {
            Source::Ir => return ir_trial(seeds.map(Program::new).collect()).map(Some),
            Source::Signatures => {
                fs::write(folder.path("subject.c"), signatures(seeds))?;
                folder.run_tool("gcc", "-w -Wno-psabi -DREFERENCE -c subject.c -o reference.o")?;
                ("-w subject.c", "reference.o", Vec::new())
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

/// Each `N` for which there is an `N.out`, in order.
fn numbers_in(folder: &Path) -> io::Result<Vec<u64>> {
    let mut numbers = Vec::new();
    for entry in fs::read_dir(folder)? {
        numbers.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".out")?.parse::<u64>().ok()));
    }
    numbers.sort_unstable();
    Ok(numbers)
}
