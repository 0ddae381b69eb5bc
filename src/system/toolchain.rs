//! Finding and running what Weft needs at run time: `as`, `ld`, the C library's start files and libgcc.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use weft_pp::printable;
use weft_target::Platform;

use super::files::Scratch;
use crate::command::Settings;
use crate::failure::{Failure, Outcome, fail, say};

/// Where distributions keep libgcc: below these, in a folder for each target, and in it one for each version.
const LIBGCC_HOMES: [&str; 2] = ["/usr/lib/gcc", "/usr/lib64/gcc"];

/// A longer command goes through a response file.
const LONGEST_COMMAND_BYTES: usize = 1 << 17;

/// The dynamic loader that a program names.
pub fn loader(settings: &Settings) -> &'static str {
    let platform = settings.target().platform;
    if uses_musl(settings) { platform.musl_loader } else { platform.glibc_loader }
}

/// Whether the C library is musl: as a flag says, or else as the system has it.
pub fn uses_musl(settings: &Settings) -> bool {
    let Platform { glibc_loader, musl_loader, .. } = *settings.target().platform;
    // In a sysroot the loader may be a link that leads out of it.
    let has = |loader| rooted(settings, loader).symlink_metadata().is_ok();
    // Either kind of system can have the other's loader as a guest.
    let is_for_musl = |folder: PathBuf| folder.parent().is_some_and(|it| it.to_string_lossy().ends_with("-musl"));
    let is_musl_system =
        || has(musl_loader) && (!has(glibc_loader) || libgcc_folder(settings).is_some_and(is_for_musl));
    settings.linking.musl.unwrap_or_else(is_musl_system)
}

/// The folder of the newest libgcc.
pub fn libgcc_folder(settings: &Settings) -> Option<PathBuf> {
    let in_sysroot = LIBGCC_HOMES.iter().map(|home| rooted(settings, home));
    let homes = in_sysroot.chain(LIBGCC_HOMES.iter().map(PathBuf::from));
    homes
        .flat_map(|home| folders_for_target(&home, settings.target().platform.triple))
        .find_map(|folder| newest_libgcc(&folder))
}

/// Each vendor has its own name for the target. One for glibc comes before one for musl.
fn folders_for_target(home: &Path, triple: &str) -> Vec<PathBuf> {
    let processor = triple.split_inclusive('-').next().unwrap_or(triple);
    let is_ours = |name: &str| {
        name.starts_with(processor) && ["-linux", "-linux-gnu", "-linux-musl"].iter().any(|end| name.ends_with(end))
    };
    let mut names: Vec<String> = names_in(home).into_iter().filter(|name| is_ours(name)).collect();
    names.sort_by_key(|name| (name != triple, name.ends_with("musl"), name.clone()));
    names.iter().map(|name| home.join(name)).collect()
}

fn newest_libgcc(folder: &Path) -> Option<PathBuf> {
    let versions = names_in(folder).into_iter().filter(|version| folder.join(version).join("libgcc.a").exists());
    let numbers = |version: &String| version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>();
    versions.max_by_key(numbers).map(|version| folder.join(version))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

fn rooted(settings: &Settings, path: &str) -> PathBuf {
    settings.preprocessor.sysroot.as_deref().unwrap_or(Path::new("/")).join(path.trim_start_matches('/'))
}

/// The folders that are searched for libraries and start files, after those of `-L`.
pub fn library_folders(settings: &Settings) -> Vec<PathBuf> {
    let mut folders = settings.tool_folders.clone();
    folders.extend(libgcc_folder(settings));
    folders.extend(std::env::var_os("LIBRARY_PATH").iter().flat_map(std::env::split_paths));
    let has_lib64 = keeps_libraries_in_lib64(settings);
    for folder in settings.target().platform.library_folders {
        if has_lib64 || !folder.ends_with("/lib64") {
            folders.push(rooted(settings, folder));
        }
    }
    folders.retain(|folder| folder.is_dir());
    folders
}

/// Fedora and SUSE do. Debian has only the loader there, and on Arch it is another name for `lib`. A `configure` script
/// that sees the folder listed looks for libraries in the `lib64` of every prefix.
fn keeps_libraries_in_lib64(settings: &Settings) -> bool {
    let lib = rooted(settings, "/usr/lib");
    let is_multiarch = lib.join(settings.target().platform.triple).join("crti.o").exists();
    let is_alias = || rooted(settings, "/usr/lib64").canonicalize().ok() == lib.canonicalize().ok();
    !is_multiarch && !is_alias()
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

/// What one of the binutils prints, whether or not it succeeds. Its complaints are not shown.
pub fn output_of(settings: &Settings, name: &str, arguments: &[OsString], scratch: &Scratch) -> Option<Vec<u8>> {
    Some(start(settings, name, arguments, scratch, Command::output).ok()?.ok()?.stdout)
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
    let mode = settings.foreign_mode.map_or("--64", |mode| mode.assembler_flag);
    let mut arguments: Vec<OsString> = vec![mode.into()];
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
    arguments.extend(compression_flag(settings));
    arguments.extend(settings.assembler_arguments.iter().cloned());
    let source = match assembly {
        Assembly::File(path) => path.to_owned(),
        Assembly::Text(text) | Assembly::Generated(text) => scratch.write("unit.s", text)?,
    };
    arguments.extend(["-o".into(), object.clone().into(), source.into()]);
    run(settings, "as", &arguments, &scratch)?;
    fs::read(&object).map_err(|error| Failure::io("as wrote no object", &error))
}

/// `-gz`, as both `as` and `ld` take it.
pub fn compression_flag(settings: &Settings) -> Option<OsString> {
    settings.debug.compression.map(|format| format!("--compress-debug-sections={format}").into())
}

pub struct SplitObject {
    pub object: Vec<u8>,
    /// The contents of the `.dwo` file.
    pub debugging: Vec<u8>,
}

/// Takes the sections of `-gsplit-dwarf` out of an object.
pub fn split_debugging(settings: &Settings, object: &[u8]) -> Outcome<SplitObject> {
    let scratch = Scratch::new(settings)?;
    let whole = scratch.write("whole.o", object)?;
    let copy = |flag: &str| {
        let part = scratch.path("part.o");
        run(settings, "objcopy", &[flag.into(), whole.clone().into(), part.clone().into()], &scratch)?;
        fs::read(&part).map_err(|error| Failure::io("objcopy wrote nothing", &error))
    };
    Ok(SplitObject { object: copy("--strip-dwo")?, debugging: copy("--extract-dwo")? })
}
