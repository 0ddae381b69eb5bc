//! An empty folder in which to run the compiler and what it makes.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use libtest_mimic::Failed;
use tempfile::TempDir;

pub const WEFT: &str = env!("CARGO_BIN_EXE_weft");

/// Ends a program that loops for ever. Processor time does not depend on how busy the machine is.
const LIMITS: &str = "ulimit -c 0; ulimit -St 120; ulimit -Sd 4194304";

pub struct Bench(TempDir);

pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn succeeded(self, what: &str) -> Result<Ran, Failed> {
        if self.status.success() {
            Ok(self)
        } else {
            Err(format!("{what}: {}\n{}{}", self.status, self.stdout, self.stderr).into())
        }
    }
}

impl Bench {
    pub fn new() -> Bench {
        Bench(tempfile::tempdir().expect("a temporary folder can be made"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("the file is in the folder")).expect("the folder is writable");
        fs::write(path, contents).expect("the folder is writable");
    }

    /// Runs a shell script, in which `$WEFT` is the compiler. Temporary files go to the same folder.
    pub fn shell(&self, script: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Ran {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &format!("{LIMITS}; {script}"), "sh"]).args(arguments).current_dir(&self.0);
        command.env("WEFT", WEFT).env("TMPDIR", self.0.path()).env("LC_ALL", "C");
        command.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS").env_remove("MFLAGS");
        let output = command.stdin(Stdio::null()).output().expect("the shell starts");
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Runs a program with its arguments.
    pub fn run(&self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Ran {
        self.shell("exec \"$@\"", words)
    }

    /// Runs the compiler on a source, with these flags after it.
    pub fn compile(&self, source: &Path, flags: &[&str]) -> Ran {
        self.run([WEFT.as_ref(), source.as_os_str()].into_iter().chain(flags.iter().map(OsStr::new)))
    }
}

/// A test's text, in which any bytes that are not UTF-8 are replaced.
pub fn read_source(path: &Path) -> Result<String, Failed> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

/// The words of a source's `// flags:` lines.
pub fn flags_in(source: &str) -> Vec<&str> {
    source.lines().filter_map(|line| line.strip_prefix("// flags:")).flat_map(str::split_whitespace).collect()
}

pub fn files_below(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_below(&entry.expect("the folder is readable").path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}
