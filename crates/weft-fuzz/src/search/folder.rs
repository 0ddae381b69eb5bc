//! A scratch folder, and commands that run in it with a time limit.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// For compilers, which may be unoptimized builds on a busy machine.
pub(super) const TOOL_TIME: Duration = Duration::from_secs(120);

pub(super) struct Folder(TempDir);

pub(super) struct Ran {
    /// None if it ran out of time.
    pub status: Option<ExitStatus>,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

impl Ran {
    /// What went wrong, if anything did.
    pub fn complaint(&self) -> Option<String> {
        let errors = String::from_utf8_lossy(&self.errors);
        match self.status {
            Some(status) if status.success() => None,
            Some(status) => Some(errors.lines().take(6).fold(status.to_string(), |all, line| all + "\n  " + line)),
            None => Some("ran out of time".to_owned()),
        }
    }
}

impl Folder {
    pub fn new() -> io::Result<Folder> {
        tempfile::tempdir().map(Folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn run<S: AsRef<OsStr>>(
        &self,
        program: impl AsRef<Path>,
        arguments: impl IntoIterator<Item = S>,
        limit: Duration,
    ) -> io::Result<Ran> {
        // Files, unlike pipes, need no reader while the command runs.
        let output = self.path(".output");
        let errors = self.path(".errors");
        let program = program.as_ref();
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.0).stdin(Stdio::null());
        let mut child = (command.stdout(File::create(&output)?).stderr(File::create(&errors)?).spawn())
            .map_err(|error| io::Error::new(error.kind(), format!("cannot run {}: {error}", program.display())))?;
        let start = Instant::now();
        let status = loop {
            match child.try_wait()? {
                None if start.elapsed() < limit => {
                    std::thread::sleep(Duration::from_millis(1).max(start.elapsed() / 20))
                }
                None => {
                    child.kill()?;
                    child.wait()?;
                    break None;
                }
                status => break status,
            }
        };
        Ok(Ran { status, output: fs::read(output)?, errors: fs::read(errors)? })
    }

    /// Runs a tool that is not under test, so that its failure is no finding.
    pub fn run_tool(&self, program: &str, arguments: &str) -> io::Result<()> {
        let complaint = self.run(program, arguments.split_whitespace(), TOOL_TIME)?.complaint();
        complaint.map_or(Ok(()), |complaint| Err(io::Error::other(format!("{program} {arguments}: {complaint}"))))
    }

    /// Copies all but the hidden files.
    pub fn copy_to(&self, destination: &Path) -> io::Result<()> {
        fs::create_dir_all(destination)?;
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                fs::copy(entry.path(), destination.join(entry.file_name()))?;
            }
        }
        Ok(())
    }
}
