//! One input with the output that it must give: how to check it, and how to find the transformation that breaks it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use weft_ir::{Module, read_module};

use super::folder::{Folder, TOOL_TIME};
use super::levels::can_run;

/// Random programs finish in a small part of this.
const RUN_TIME: Duration = Duration::from_secs(20);
/// With this flag the compiler runs the program itself, after each pass.
const INTERPRET: &str = "--interpret";
/// With this flag the program is first built with counters, and run.
const USE_PROFILE: &str = "-fprofile-use";
/// What that run records of the subject.
const SUBJECT_PROFILE: &str = "program-subject.gcda";
/// More transformations than any input gets.
const ENDLESS_FUEL: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Compiling,
    Interpreting,
    Running,
}

pub(super) struct Fault {
    pub stage: Stage,
    pub detail: String,
}

/// Says what is wrong with an optimized module, if anything is.
pub(super) type Judge = Box<dyn Fn(&Module) -> Option<String>>;

pub(super) struct Trial {
    pub folder: Folder,
    /// The input that is compiled, after any flags that it needs.
    pub subject: &'static str,
    /// The other inputs of the program.
    pub companions: &'static str,
    pub expected: Vec<u8>,
    pub judge: Option<Judge>,
}

impl Trial {
    pub fn build_arguments(&self, flags: &str) -> String {
        let output = if flags.contains(INTERPRET) { "" } else { " -o program" };
        format!("{flags} --verify-each {} {}{output}", self.subject, self.companions)
    }

    fn compile(&self, weft: &Path, arguments: &str) -> io::Result<Option<Fault>> {
        let complaint = self.folder.run(weft, arguments.split_whitespace(), TOOL_TIME)?.complaint();
        Ok(complaint.map(|detail| Fault { stage: Stage::Compiling, detail }))
    }

    fn emit_ir(&self, weft: &Path, flags: &str, name: &str) -> io::Result<Option<Fault>> {
        let flags: Vec<&str> = flags.split_whitespace().filter(|flag| !flag.starts_with(INTERPRET)).collect();
        let flags = flags.join(" ").replace(USE_PROFILE, &format!("{USE_PROFILE}={SUBJECT_PROFILE}"));
        self.compile(weft, &format!("{flags} --verify-each {} --emit-ir -o {name}", self.subject))
    }

    /// A program that is too long for the interpreter is checked as far as it gets.
    fn interpret(&self, weft: &Path, flags: &str) -> io::Result<Option<Fault>> {
        let ran = self.folder.run(weft, self.build_arguments(flags).split_whitespace(), TOOL_TIME)?;
        if String::from_utf8_lossy(&ran.errors).contains("cannot be interpreted: too many steps") {
            return Ok(None);
        }
        let complaint = ran.complaint().or_else(|| first_difference(&ran.output, &self.expected));
        Ok(complaint.map(|detail| Fault { stage: Stage::Interpreting, detail }))
    }

    pub fn check(&self, weft: &Path, flags: &str) -> io::Result<Option<Fault>> {
        if flags.contains(INTERPRET) {
            return self.interpret(weft, flags);
        }
        if flags.contains(USE_PROFILE)
            && let Some(fault) = self.train(weft, flags)?
        {
            return Ok(Some(fault));
        }
        // Without optimization there is nothing to judge.
        if let Some(judge) = self.judge.as_ref().filter(|_| !flags.contains("-O0")) {
            if let Some(fault) = self.emit_ir(weft, flags, "optimized.wir")? {
                return Ok(Some(fault));
            }
            let complaint = match read_module(&fs::read(self.folder.path("optimized.wir"))?) {
                Ok(module) => judge(&module),
                Err(error) => Some(format!("optimized.wir cannot be read: {error:?}")),
            };
            if let Some(detail) = complaint {
                return Ok(Some(Fault { stage: Stage::Interpreting, detail }));
            }
        }
        self.build_and_run(weft, flags)
    }

    /// Runs add up, so only the first is made: a bisection needs the same counts at every step.
    fn train(&self, weft: &Path, flags: &str) -> io::Result<Option<Fault>> {
        if self.folder.path(SUBJECT_PROFILE).exists() {
            return Ok(None);
        }
        self.build_and_run(weft, &flags.replace(USE_PROFILE, "-fprofile-generate"))
    }

    fn build_and_run(&self, weft: &Path, flags: &str) -> io::Result<Option<Fault>> {
        if let Some(fault) = self.compile(weft, &self.build_arguments(flags))? {
            return Ok(Some(fault));
        }
        let ran = if can_run(flags) {
            self.folder.run(self.folder.path("program"), [""; 0], RUN_TIME)?
        } else if let Some(emulator) = std::env::var_os("EMULATOR") {
            self.folder.run(PathBuf::from(emulator), ["./program"], TOOL_TIME)?
        } else {
            return self.decode();
        };
        let complaint = ran.complaint().or_else(|| first_difference(&ran.output, &self.expected));
        Ok(complaint.map(|detail| Fault { stage: Stage::Running, detail }))
    }

    /// For a program that cannot be run here: every instruction must at least be one.
    fn decode(&self) -> io::Result<Option<Fault>> {
        let ran = self.folder.run(Path::new("objdump"), ["-d", "--no-show-raw-insn", "program"], TOOL_TIME)?;
        let listing = String::from_utf8_lossy(&ran.output);
        let undecoded = listing.lines().find(|line| line.contains("(bad)") || line.contains("{bad}"));
        let complaint = ran.complaint().or_else(|| undecoded.map(|line| format!("cannot be decoded: {line}")));
        Ok(complaint.map(|detail| Fault { stage: Stage::Compiling, detail }))
    }

    /// For a trial that fails, finds an amount of fuel with which it first does, and leaves the IR on either side of
    /// that transformation in the folder. Zero means that it fails with no transformation at all.
    pub fn bisect(&self, weft: &Path, flags: &str) -> io::Result<u64> {
        let with_fuel = |fuel: u64| format!("{flags} --fuel={fuel}");
        if self.check(weft, &with_fuel(0))?.is_some() {
            return Ok(0);
        }
        let mut good = 0;
        let mut bad = 64;
        while bad < ENDLESS_FUEL && self.check(weft, &with_fuel(bad))?.is_none() {
            good = bad;
            bad *= 4;
        }
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if self.check(weft, &with_fuel(middle))?.is_some() {
                bad = middle;
            } else {
                good = middle;
            }
        }
        self.emit_ir(weft, &with_fuel(good), "good.wir")?;
        self.emit_ir(weft, &with_fuel(bad), "bad.wir")?;
        Ok(bad)
    }
}

fn first_difference(output: &[u8], expected: &[u8]) -> Option<String> {
    let [output, expected] = [output, expected].map(String::from_utf8_lossy);
    let padded = |text: &str| text.lines().map(str::to_owned).chain([String::new()]).collect::<Vec<_>>();
    let (printed, wanted) = padded(&output).into_iter().zip(padded(&expected)).find(|(ours, theirs)| ours != theirs)?;
    Some(format!("printed {printed:?} instead of {wanted:?}"))
}
