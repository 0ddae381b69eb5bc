//! The command for `ld`: the user's objects and flags, in order, between the start files and the system's libraries.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::{Linking, Product, Settings, SpecWord};
use crate::coverage;
use crate::failure::{Failure, Outcome, fail};
use crate::sanitizer_libraries;
use crate::system::files::{self, Scratch};
use crate::system::toolchain;

/// One thing on the linker's command line.
pub enum Item {
    /// An object that was just made from the source of this name.
    Object(PathBuf, Vec<u8>),
    Argument(OsString),
}

pub fn link(settings: &Settings, items: Vec<Item>, output: &Path) -> Outcome {
    link_in(settings, items, output, &Scratch::new(settings)?)
}

/// Links the program and becomes it, leaving no file behind.
pub fn link_and_run(settings: &Settings, mut items: Vec<Item>, arguments: &[OsString]) -> Outcome {
    // The source comes last on this command line, but must come before the libraries that it needs.
    items.sort_by_key(|item| matches!(item, Item::Argument(_)));
    items.push(Item::Argument("-lm".into()));
    let scratch = Scratch::new(settings)?;
    let path = scratch.path("program");
    link_in(settings, items, &path, &scratch)?;
    if settings.dry_run {
        return Ok(());
    }
    let program = File::open(&path).map_err(|error| Failure::io("ld wrote no program", &error))?;
    drop(scratch);
    let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
    Err(Failure::io("cannot run the program", &command.arg0(&arguments[0]).args(&arguments[1..]).exec()))
}

fn link_in(settings: &Settings, items: Vec<Item>, output: &Path, scratch: &Scratch) -> Outcome {
    run_linker(settings, linker_arguments(settings, items, scratch)?, output, scratch)
}

pub fn run_linker(settings: &Settings, mut arguments: Vec<OsString>, output: &Path, scratch: &Scratch) -> Outcome {
    arguments.splice(0..0, ["-o".into(), output.into()]);
    toolchain::run(settings, &settings.linking.linker, &arguments, scratch).inspect_err(|_| files::discard(output))
}

/// All but the output.
pub fn linker_arguments(settings: &Settings, items: Vec<Item>, scratch: &Scratch) -> Outcome<Vec<OsString>> {
    let linking = &settings.linking;
    let folders = toolchain::library_folders(settings);
    let specs = &linking.specs;
    let find_all = |names: &[&str]| names.iter().map(|name| find(&folders, name.as_ref())).collect();
    let (first_files, last_files) = start_files(linking);
    let mut arguments = by_spec(&specs.flags, &folders, || Ok(words(&mode_arguments(settings))))?;
    arguments.extend(words(&product_arguments(linking)));
    arguments.extend(toolchain::compression_flag(settings));
    arguments.extend(settings.preprocessor.sysroot.iter().map(|root| joined("--sysroot=", root)));
    let mut first_files = first_files.to_vec();
    if linking.starts_profiler {
        first_files = first_files.into_iter().map(with_profiler).collect();
    }
    if !first_files.is_empty() {
        arguments.extend(by_spec(&specs.start_files, &folders, || find_all(&first_files))?);
    }
    let searched = |folders: &[PathBuf]| folders.iter().map(|folder| joined("-L", folder)).collect::<Vec<_>>();
    arguments.extend(searched(&linking.folders));
    arguments.extend(by_spec(&specs.folders, &folders, || Ok(searched(&folders)))?);
    let sanitizers = sanitizer_libraries::arguments(settings, &folders)?;
    arguments.extend(sanitizers.before_objects);
    for (index, item) in items.into_iter().enumerate() {
        arguments.push(match item {
            Item::Argument(argument) => argument,
            Item::Object(source, bytes) => {
                let stem: String = source.file_stem().unwrap_or_default().to_string_lossy().chars().take(40).collect();
                scratch.write(format!("{index}-{stem}.o"), &bytes)?.into()
            }
        });
    }
    arguments.extend(openmp_library(settings, &folders)?);
    arguments.extend(coverage::library(settings, &folders)?);
    arguments.extend(sanitizers.after_objects);
    arguments.extend(default_libraries(settings, &folders)?);
    if settings.math.flushes_subnormals() && !last_files.is_empty() {
        // As in GCC, a toolchain may lack it.
        arguments.extend(toolchain::find_file(&folders, "crtfastmath.o").map(PathBuf::into_os_string));
    }
    if !last_files.is_empty() {
        arguments.extend(by_spec(&specs.end_files, &folders, || find_all(last_files))?);
    }
    Ok(arguments)
}

fn find(folders: &[PathBuf], name: &Path) -> Outcome<OsString> {
    match toolchain::find_file(folders, name) {
        Some(path) => Ok(path.into_os_string()),
        None => fail(format!("cannot find {}; install the C library's and libgcc's development files", name.display())),
    }
}

/// One part of the command: what a spec file makes of it, or else the default.
fn by_spec(
    spec: &Option<Vec<SpecWord>>,
    folders: &[PathBuf],
    default: impl Fn() -> Outcome<Vec<OsString>>,
) -> Outcome<Vec<OsString>> {
    let mut arguments = Vec::new();
    for word in spec.as_deref().unwrap_or(&[SpecWord::Default]) {
        match word {
            SpecWord::Text(text) => arguments.push(text.clone()),
            SpecWord::File(name) => arguments.push(find(folders, name.as_ref())?),
            SpecWord::OptionalFile(name) => arguments.extend(find(folders, name.as_ref()).ok()),
            SpecWord::Default => arguments.extend(default()?),
        }
    }
    Ok(arguments)
}

fn words(texts: &[&str]) -> Vec<OsString> {
    texts.iter().map(OsString::from).collect()
}

fn openmp_library(settings: &Settings, folders: &[PathBuf]) -> Outcome<Option<OsString>> {
    let linking = &settings.linking;
    if !settings.preprocessor.openmp || linking.no_default_libraries || linking.product() == Product::Relocatable {
        return Ok(None);
    }
    let is_static = linking.is_static || linking.product() == Product::StaticPositionIndependent;
    let file = if is_static { "libgomp.a" } else { "libgomp.so" };
    let folders = [&linking.folders, folders].concat();
    if toolchain::find_file(&folders, file).or_else(|| toolchain::find_file(&folders, "libgomp.a")).is_none() {
        return fail(format!(
            "cannot find {file}, which '-fopenmp' needs; on Debian, install libgomp1 and libgcc-12-dev"
        ));
    }
    Ok(Some("-lgomp".into()))
}

fn joined(flag: &str, path: &Path) -> OsString {
    [flag.as_ref(), path.as_os_str()].into_iter().collect()
}

/// What GCC's spec `link` stands for.
fn mode_arguments(settings: &Settings) -> Vec<&'static str> {
    let linking = &settings.linking;
    let mut arguments = vec!["-m", settings.target().platform.linker_emulation, "--hash-style=gnu", "--as-needed"];
    if linking.product() != Product::Relocatable {
        arguments.extend(["--build-id", "--eh-frame-hdr"]);
    }
    if matches!(linking.product(), Product::PositionIndependent | Product::Fixed) {
        arguments.extend(["-dynamic-linker", toolchain::loader(settings)]);
    }
    arguments.extend_from_slice(match linking.product() {
        Product::PositionIndependent | Product::Fixed | Product::Relocatable => &[],
        Product::Static => &["-static"],
        Product::StaticPositionIndependent => &["-static", "-pie", "--no-dynamic-linker", "-z", "text"],
        Product::Shared if linking.is_static => &["-shared", "-static"],
        Product::Shared => &["-shared"],
    });
    arguments.extend(linking.export_dynamic.then_some("--export-dynamic"));
    arguments
}

/// What holds under any spec.
fn product_arguments(linking: &Linking) -> Vec<&'static str> {
    let mut arguments = match linking.product() {
        Product::PositionIndependent => vec!["-pie"],
        Product::Relocatable => vec!["-r"],
        _ => Vec::new(),
    };
    arguments.extend(linking.strip.then_some("-s"));
    arguments
}

/// What goes before the user's objects, and what goes last of all.
fn start_files(linking: &Linking) -> (&'static [&'static str], &'static [&'static str]) {
    match linking.product() {
        _ if linking.no_start_files => (&[], &[]),
        Product::Relocatable => (&[], &[]),
        Product::PositionIndependent => (&["Scrt1.o", "crti.o", "crtbeginS.o"], &["crtendS.o", "crtn.o"]),
        Product::StaticPositionIndependent => (&["rcrt1.o", "crti.o", "crtbeginS.o"], &["crtendS.o", "crtn.o"]),
        Product::Shared => (&["crti.o", "crtbeginS.o"], &["crtendS.o", "crtn.o"]),
        Product::Fixed => (&["crt1.o", "crti.o", "crtbegin.o"], &["crtend.o", "crtn.o"]),
        Product::Static => (&["crt1.o", "crti.o", "crtbeginT.o"], &["crtend.o", "crtn.o"]),
    }
}

/// The start file that takes the place of another under `-pg`.
fn with_profiler(start_file: &str) -> &str {
    match start_file {
        "crt1.o" | "Scrt1.o" => "gcrt1.o",
        "rcrt1.o" => "grcrt1.o",
        other => other,
    }
}

fn default_libraries(settings: &Settings, folders: &[PathBuf]) -> Outcome<Vec<OsString>> {
    let linking = &settings.linking;
    let mut c_library = Vec::from_iter(settings.pthread.then_some("-lpthread"));
    c_library.extend((!linking.no_c_library).then_some("-lc"));
    let c_library = words(&c_library);
    let libgcc = |names: &[&str]| by_spec(&linking.specs.libgcc, folders, || Ok(words(names)));

    let libgcc = match linking.product() {
        _ if linking.no_default_libraries => return Ok(Vec::new()),
        Product::Relocatable => return Ok(Vec::new()),
        Product::Static | Product::StaticPositionIndependent => {
            let group =
                [words(&["--start-group"]), libgcc(&["-lgcc", "-lgcc_eh"])?, c_library, words(&["--end-group"])];
            return Ok(group.concat());
        }
        _ if linking.static_libgcc || linking.is_static => libgcc(&["-lgcc", "-lgcc_eh"])?,
        _ => libgcc(&["-lgcc", "--push-state", "--as-needed", "-lgcc_s", "--pop-state"])?,
    };
    Ok([&libgcc[..], &c_library, &libgcc].concat())
}
