//! Links the command so that it starts quickly, which on a small file is much of its time.
//!
//! | Measure | Saves |
//! |---|---|
//! | A fixed address | Relocating the tables at each start |
//! | A static C library | The dynamic loader's work, and the pages of three libraries |
//! | Cold code apart | The kernel maps 64 KB around each fault, so cold code between hot functions is resident too |
//!
//! Not every system has the static library, and not every linker takes the script, so the last two are first tried on a
//! small program. None of this touches the library, the tests or the examples.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const COLD_CODE: &str = "src/cold-code.txt";

/// Before glibc 2.34, a static program could link and yet fail when it started a thread.
const TRIAL: &str = "fn main() { std::thread::spawn(|| {}).join().unwrap() }";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={COLD_CODE}");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        return;
    }

    let folder = PathBuf::from(variable("OUT_DIR"));
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").split(',').any(|feature| feature == "crt-static");
    let mut arguments = if is_static { Vec::new() } else { vec!["-no-pie".to_owned()] };
    let mut measures = Vec::new();
    if !is_static && variable("CARGO_FEATURE_DYNAMIC").is_empty() {
        measures.push(static_libraries(&folder));
    }
    if variable("PROFILE") == "release" {
        measures.push(cold_code_apart(&folder));
    }

    for measure in measures {
        let extended = [arguments.clone(), measure].concat();
        if trial_runs(&folder, &extended) {
            arguments = extended;
        }
    }
    for argument in arguments {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// Empty if it is not set.
fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

fn write(path: &Path, text: &str) {
    fs::write(path, text).expect("cargo's folder is writable");
}

/// rustc asks for the shared libraries by name, and its switch for static ones cannot be set for one program alone. So
/// the linker is made to find a script under each name, which leads it to the archives.
fn static_libraries(folder: &Path) -> Vec<String> {
    for name in ["util", "rt", "pthread", "m", "dl"] {
        write(&folder.join(format!("lib{name}.so")), &format!("INPUT(-l:lib{name}.a)\n"));
    }
    write(&folder.join("libgcc_s.so"), "INPUT(-l:libgcc_eh.a)\n");
    write(&folder.join("libc.so"), "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n");
    vec!["-static".to_owned(), format!("-L{}", folder.display())]
}

/// Each function has a section of its own, named for its symbol.
fn cold_code_apart(folder: &Path) -> Vec<String> {
    let list = fs::read_to_string(COLD_CODE).expect("the list is in the package");
    let mut script = String::from("SECTIONS { .text.cold : {\n");
    for prefix in list.lines().filter(|line| line.starts_with("_ZN")) {
        script += &format!("  *(.text.{prefix}* .text.unlikely.{prefix}*)\n");
    }
    script += "} } INSERT AFTER .text;\n";

    let path = folder.join("cold-code.ld");
    write(&path, &script);
    vec![format!("-T{}", path.display())]
}

/// Whether a small program links with these arguments, as the command would, and then runs.
fn trial_runs(folder: &Path, arguments: &[String]) -> bool {
    if variable("HOST") != variable("TARGET") {
        return false;
    }
    let source = folder.join("trial.rs");
    let program = folder.join("trial");
    write(&source, TRIAL);

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    if let Ok(linker) = std::env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));

    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    succeeds(&mut rustc) && succeeds(Command::new(program).current_dir(folder))
}
