//! Finding and running what Weft needs at run time: `as`, `ld`, the C library's start files and libgcc.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use weft_pp::printable;

use super::files::Scratch;
use crate::command::Settings;
use crate::failure::{Failure, Outcome, fail, say};

pub const TARGET: &str = "x86_64-linux-gnu";

/// Where distributions keep libgcc, in a folder for each version.
const LIBGCC_HOMES: [&str; 5] = [
    "/usr/lib/gcc/x86_64-linux-gnu",
    "/usr/lib/gcc/x86_64-pc-linux-gnu",
    "/usr/lib/gcc/x86_64-redhat-linux",
    "/usr/lib64/gcc/x86_64-suse-linux",
    "/usr/lib/gcc/x86_64-unknown-linux-gnu",
];

const SYSTEM_LIBRARY_FOLDERS: [&str; 6] =
    ["/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64", "/lib64", "/usr/lib", "/lib"];

/// A longer command goes through a response file.
const LONGEST_COMMAND_BYTES: usize = 1 << 17;

/// The folder of the newest libgcc.
pub fn libgcc_folder(settings: &Settings) -> Option<PathBuf> {
    let newest_in = |home: PathBuf| {
        let folders = fs::read_dir(home).ok()?.filter_map(|entry| Some(entry.ok()?.path()));
        folders.filter(|folder| folder.join("libgcc.a").exists()).max_by_key(|folder| {
            let version = folder.file_name().unwrap_or_default().to_string_lossy();
            version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>()
        })
    };
    let in_sysroot = LIBGCC_HOMES.iter().map(|home| rooted(settings, home));
    in_sysroot.chain(LIBGCC_HOMES.iter().map(PathBuf::from)).find_map(newest_in)
}

fn rooted(settings: &Settings, path: &str) -> PathBuf {
    settings.preprocessor.sysroot.as_deref().unwrap_or(Path::new("/")).join(path.trim_start_matches('/'))
}

/// The folders that are searched for libraries and start files, after those of `-L`.
pub fn library_folders(settings: &Settings) -> Vec<PathBuf> {
    let mut folders = settings.tool_folders.clone();
    folders.extend(libgcc_folder(settings));
    folders.extend(std::env::var_os("LIBRARY_PATH").iter().flat_map(std::env::split_paths));
    folders.extend(SYSTEM_LIBRARY_FOLDERS.map(|folder| rooted(settings, folder)));
    folders.retain(|folder| folder.is_dir());
    folders
}

pub fn find_file(folders: &[PathBuf], name: impl AsRef<Path>) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(&name)).find(|path| path.exists())
}

/// The program in a `-B` folder, or else its bare name, for `PATH` to settle.
pub fn program(settings: &Settings, name: impl AsRef<Path>) -> PathBuf {
    find_file(&settings.tool_folders, &name).unwrap_or_else(|| name.as_ref().to_owned())
}

/// Runs one of the binutils, which says for itself what is wrong.
pub fn run(settings: &Settings, name: &str, arguments: &[OsString], scratch: &Scratch) -> Outcome {
    let program = program(settings, name);
    if settings.verbose || settings.dry_run {
        let words = [program.as_os_str()].into_iter().chain(arguments.iter().map(OsString::as_os_str));
        say(&(words.map(|word| format!(" {}", printable(&quoted(word)))).collect::<String>() + "\n"));
    }
    if settings.dry_run {
        return Ok(());
    }
    let ended = if settings.is_embedded {
        start(settings, name, arguments, scratch, Command::output)?
            .map(|output| (output.status, String::from_utf8_lossy(&output.stderr).into_owned()))
    } else {
        start(settings, name, arguments, scratch, Command::status)?.map(|status| (status, String::new()))
    };
    match ended {
        Ok((status, _)) if status.success() => Ok(()),
        Ok((status, said)) => match status.code() {
            Some(code) => fail(format!("{said}{name} returned {code} exit status")),
            None => fail(format!("{said}{name} was ended by {status}")),
        },
        Err(error) => Err(Failure::io(format!("cannot run '{name}', which is part of binutils"), &error)),
    }
}

/// What one of the binutils prints, if it succeeds. Its complaints are not shown.
pub fn output_of(settings: &Settings, name: &str, arguments: &[OsString], scratch: &Scratch) -> Option<Vec<u8>> {
    let output = start(settings, name, arguments, scratch, Command::output).ok()?.ok()?;
    output.status.success().then_some(output.stdout)
}

fn start<T>(
    settings: &Settings,
    name: &str,
    arguments: &[OsString],
    scratch: &Scratch,
    finish: fn(&mut Command) -> std::io::Result<T>,
) -> Outcome<std::io::Result<T>> {
    let mut arguments = arguments.to_vec();
    if arguments.iter().map(|argument| argument.len() + 1).sum::<usize>() > LONGEST_COMMAND_BYTES {
        let lines: Vec<Vec<u8>> = arguments.iter().map(|argument| quoted(argument)).collect();
        let file = scratch.write("arguments", &lines.join(&b'\n'))?;
        arguments = vec![[OsStr::new("@"), file.as_os_str()].into_iter().collect()];
    }
    let attempt = |program: &Path| finish(Command::new(program).args(&arguments));
    Ok(match attempt(&program(settings, name)) {
        Err(error) if error.kind() == ErrorKind::NotFound => attempt(&Path::new("/usr/bin").join(name)),
        result => result,
    })
}

/// A word as a response file or a reader of `-v` needs it.
fn quoted(word: &OsStr) -> Vec<u8> {
    let bytes = word.as_bytes();
    if !bytes.is_empty() && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-+=/.,:@".contains(byte)) {
        return bytes.to_vec();
    }
    let escaped =
        bytes.iter().flat_map(|&byte| matches!(byte, b'"' | b'\\').then_some(b'\\').into_iter().chain([byte]));
    [b'"'].into_iter().chain(escaped).chain([b'"']).collect()
}

pub enum Assembly<'a> {
    File(&'a Path),
    /// Written by a person and preprocessed.
    Text(&'a [u8]),
    /// Written by the compiler, debugging information included.
    Generated(&'a [u8]),
}

/// The object file that `as` makes.
pub fn assemble(settings: &Settings, assembly: Assembly<'_>) -> Outcome<Vec<u8>> {
    let scratch = Scratch::new(settings)?;
    let object = scratch.path("unit.o");
    let mut arguments: Vec<OsString> = vec!["--64".into()];
    for folder in &settings.preprocessor.user_folders {
        arguments.extend(["-I".into(), folder.into()]);
    }
    if settings.debug.level > 0 && !matches!(assembly, Assembly::Generated(_)) {
        arguments.push(format!("--gdwarf-{}", settings.debug.version).into());
        for (old, new) in &settings.debug_prefix_map.0 {
            let map = [b"--debug-prefix-map=", &old[..], b"=", new].concat();
            arguments.push(OsStr::from_bytes(&map).into());
        }
    }
    arguments.extend(settings.assembler_arguments.iter().cloned());
    let source = match assembly {
        Assembly::File(path) => path.to_owned(),
        Assembly::Text(text) | Assembly::Generated(text) => scratch.write("unit.s", text)?,
    };
    arguments.extend(["-o".into(), object.clone().into(), source.into()]);
    run(settings, "as", &arguments, &scratch)?;
    fs::read(&object).map_err(|error| Failure::io("as wrote no object", &error))
}
