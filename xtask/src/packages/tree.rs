//! One package's folder for one compiler, and the steps that run in it.

use std::collections::HashSet;
use std::error::Error;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::debian::Archive;
use super::recipes::FastPaths;
use super::sources::Source;
use crate::command::succeed;

/// What `dpkg-buildflags` gives on Debian 12, less the map of the build folder.
const CFLAGS: &str = "-g -O2 -fstack-protector-strong -Wformat -Werror=format-security";
const CPPFLAGS: &str = "-Wdate-time -D_FORTIFY_SOURCE=2";
const LDFLAGS: &str = "-Wl,-z,relro";
/// Several suites refuse root or fail under it, so root hands the work to this user and group.
const NOBODY: u32 = 65534;

pub struct Tree<'a> {
    pub folder: PathBuf,
    pub compiler: &'a Path,
    pub more_flags: &'a str,
    pub jobs: usize,
}

impl Tree<'_> {
    /// Replaces the folder with fresh sources.
    pub fn unpack(&self, archive: &Archive, source: &Source) -> Result<(), Box<dyn Error>> {
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        fs::create_dir_all(self.folder.parent().expect("a tree is inside the work folder"))?;
        source.unpack(archive, &self.folder)?;
        if is_root()? {
            succeed(Command::new("chown").args(["-R", &format!("{NOBODY}:{NOBODY}")]).arg(&self.folder))?;
        }
        Ok(())
    }

    /// Runs a step's script, and returns the CPU seconds that it took.
    pub fn run(&self, step: &str, script: &str) -> Result<f64, Box<dyn Error>> {
        let log_path = self.folder.with_added_extension(format!("{step}.log"));
        let log = File::create(&log_path)?;
        // A background job inherits ignored signals, which tests of signals do not expect.
        let mut shell = Command::new("env");
        shell
            .args(["--default-signal", "sh", "-ec", script])
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        shell.env_clear().envs([("PATH", "/usr/local/bin:/usr/bin:/bin"), ("LANG", "C.UTF-8")]);
        shell.env("HOME", &self.folder).env("JOBS", self.jobs.to_string()).env("CC", self.compiler);
        shell.env("CFLAGS", format!("{CFLAGS} {}", self.more_flags).trim_end());
        shell.envs([("CPPFLAGS", CPPFLAGS), ("LDFLAGS", LDFLAGS)]);
        if is_root()? {
            shell.uid(NOBODY).gid(NOBODY);
        }
        let before = seconds_of_children()?;
        if shell.status()?.success() {
            return Ok(seconds_of_children()? - before);
        }
        let text = String::from_utf8_lossy(&fs::read(&log_path)?).into_owned();
        let last_lines: Vec<&str> = text.lines().skip(text.lines().count().saturating_sub(20)).collect();
        Err(format!("{step} failed; {} ends with:\n{}", log_path.display(), last_lines.join("\n")).into())
    }

    /// Fails with those of the fast paths that the build has left out.
    pub fn find_fast_paths(&self, paths: &FastPaths) -> Result<(), Box<dyn Error>> {
        let output = Command::new("objdump").args(["-d", paths.binary]).current_dir(&self.folder).output()?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let missing: Vec<&str> = paths.words.split_whitespace().filter(|word| !listing.contains(word)).collect();
        if missing.is_empty() { Ok(()) } else { Err(format!("{} lacks {}", paths.binary, missing.join(" ")).into()) }
    }

    /// The lines of a generated file that `other`'s copy lacks.
    pub fn lines_not_in(&self, other: &Self, file: &str) -> Result<Vec<String>, Box<dyn Error>> {
        let ours = self.generated(file)?;
        let theirs = other.generated(file)?;
        let theirs: HashSet<&str> = theirs.lines().collect();
        Ok(ours.lines().filter(|line| !theirs.contains(line)).map(str::to_owned).collect())
    }

    /// A file's text, without the names of this folder and this compiler.
    fn generated(&self, file: &str) -> Result<String, Box<dyn Error>> {
        let text = fs::read_to_string(self.folder.join(file)).map_err(|error| format!("{file}: {error}"))?;
        Ok(text.replace(&*self.folder.to_string_lossy(), "$PWD").replace(&*self.compiler.to_string_lossy(), "$CC"))
    }
}

fn is_root() -> std::io::Result<bool> {
    Ok(fs::metadata("/proc/self")?.uid() == 0)
}

/// User and system time of the finished descendants: fields 16 and 17 of `/proc/self/stat`, in hundredths.
fn seconds_of_children() -> Result<f64, Box<dyn Error>> {
    let status = fs::read_to_string("/proc/self/stat")?;
    let (_, from_third) = status.rsplit_once(')').ok_or("/proc/self/stat has no name")?;
    let ticks: Result<f64, _> = from_third.split_whitespace().skip(13).take(2).map(str::parse::<f64>).sum();
    Ok(ticks? / 100.0)
}
