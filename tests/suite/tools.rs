//! The programs that some tests need beyond binutils and `gcc`, which every machine that can link Rust has.
//!
//! A test names them on a line `# needs: gdb g++` or `// needs: ...`. If one is missing, the test is reported as
//! ignored, with the Debian packages to install.

use std::path::Path;
use std::process::{Command, Stdio};

use libtest_mimic::Trial;

/// The packages of the commands that do not come in a package of their own name.
const PACKAGES: &[(&str, &str)] = &[
    ("cython3", "cython3 python3-dev python3-setuptools"),
    ("distccd", "distcc"),
    ("ld.gold", "binutils"),
    ("ld.lld", "lld"),
    ("ld.mold", "mold"),
    ("libasan.so", "libasan8"),
    ("libubsan.so", "libubsan1"),
    ("liblsan.so", "liblsan0"),
    ("libtsan.so", "libtsan2"),
    ("ninja", "ninja-build"),
];

/// Marks the test of this file as ignored unless all that the file needs is installed.
pub fn ignore_without_tools(trial: Trial, path: &Path) -> Trial {
    let bytes = std::fs::read(path).expect("a test is readable");
    let text = String::from_utf8_lossy(&bytes);
    let needed = text.lines().filter_map(|line| line.strip_prefix("# needs:").or(line.strip_prefix("// needs:")));
    let missing = needed.flat_map(str::split_whitespace).filter(|command| !is_installed(command));
    let packages: Vec<&str> = missing.map(package_of).collect();
    if packages.is_empty() {
        return trial;
    }
    trial.with_ignored_flag(true).with_kind(format!("install {}", packages.join(" ")))
}

fn package_of(command: &str) -> &str {
    PACKAGES.iter().find(|(name, _)| *name == command).map_or(command, |(_, package)| package)
}

fn is_installed(command: &str) -> bool {
    if command.ends_with(".so") {
        // For a library that it lacks, `gcc` prints the bare name.
        let found = Command::new("gcc").arg(format!("-print-file-name={command}")).output();
        return found.is_ok_and(|found| found.stdout.starts_with(b"/"));
    }
    let mut lookup = Command::new("sh");
    lookup.args(["-c", "command -v \"$0\"", command]).stdout(Stdio::null());
    lookup.status().is_ok_and(|status| status.success())
}
