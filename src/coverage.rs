//! Counters for coverage and profiles, as the command asks for them: which functions get them, and the files' names.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use weft_gcov::{CountedUnit, CounterOptions, SourceNames, SourcePosition, Update};
use weft_ir::{Landmarks, Module};
use weft_pp::{FileId, SourceMap};

use crate::auxiliary;
use crate::command::{Coverage, Settings};
use crate::failure::{Outcome, fail};
use crate::system::files::{self, working_folder};
use crate::system::toolchain;

/// The functions that are counted. `source` is the input as the command line names it.
pub fn counted_unit(settings: &Settings, module: &mut Module, source: &Path, sources: &SourceMap) -> CountedUnit {
    module.landmarks.retain(|landmarks| is_selected(&settings.coverage, landmarks, sources));
    CountedUnit::of(module, source.as_os_str().as_bytes())
}

fn is_selected(coverage: &Coverage, function: &Landmarks, sources: &SourceMap) -> bool {
    let Some(position) = sources.position(function.start) else { return true };
    let name = String::from_utf8_lossy(sources.file_name(position.file));
    let matches = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(&name));
    (coverage.only_files.is_empty() || matches(&coverage.only_files)) && !matches(&coverage.excluded_files)
}

/// A `.gcno` file, which waits until the compilation has succeeded.
pub struct Notes {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Notes {
    /// None unless the command asks for them. The module has no counters yet.
    pub fn of(
        settings: &Settings,
        module: &Module,
        unit: &CountedUnit,
        source: &Path,
        sources: &SourceMap,
    ) -> Option<Notes> {
        let coverage = &settings.coverage;
        if !coverage.notes {
            return None;
        }

        let mut files: Vec<Vec<u8>> = (0..sources.file_count() as u32)
            .map(|file| name_in_notes(coverage, sources.file_name(FileId(file))))
            .collect();
        if files.is_empty() {
            files.push(name_in_notes(coverage, source.as_os_str().as_bytes()));
        }
        let position = |location| {
            let position = sources.position(sources.expansion_point(location))?;
            Some(SourcePosition { file: position.file.0 as usize, line: position.line, column: position.column })
        };
        let folder = coverage.prefix_map.apply(working_folder().as_os_str().as_bytes());
        let names = SourceNames { folder: &folder, files: &files, position: &position };

        let path = coverage.notes_path.clone().unwrap_or_else(|| auxiliary::path(settings, source, "gcno"));
        Some(Notes { path, bytes: weft_gcov::write_notes(module, unit, &names, coverage.has_values()) })
    }

    pub fn write(self, settings: &Settings) -> Outcome {
        files::protect(&self.path, settings.inputs())?;
        files::write(&self.path, self.bytes.into())
    }
}

fn name_in_notes(coverage: &Coverage, name: &[u8]) -> Vec<u8> {
    if coverage.absolute_paths {
        coverage.prefix_map.apply(working_folder().join(OsStr::from_bytes(name)).as_os_str().as_bytes())
    } else {
        coverage.prefix_map.apply(name)
    }
}

/// Does nothing unless the command asks for counters.
pub fn add_counters(settings: &Settings, module: &mut Module, unit: &CountedUnit, source: &Path) {
    let coverage = &settings.coverage;
    if !coverage.has_counters() {
        return;
    }
    let path = data_path(settings, source, coverage.folder.as_deref());
    let options = CounterOptions {
        data_path: path.as_os_str().as_bytes(),
        update: coverage.update.unwrap_or(if settings.pthread { Update::Atomic } else { Update::Single }),
        with_values: coverage.has_values(),
        code_options: settings.c.code_options,
    };
    weft_gcov::add_counters(module, unit, &options);
}

/// The `.gcda` file of a source: beside its object, or else in `folder`.
pub fn data_path(settings: &Settings, source: &Path, folder: Option<&Path>) -> PathBuf {
    let name = auxiliary::path(settings, source, "gcda");
    let Some(folder) = folder else { return working_folder().join(name) };
    if name.is_absolute() {
        return [folder.as_os_str(), name.as_os_str()].into_iter().collect::<OsString>().into();
    }

    let whole = working_folder().join(name);
    let shortened = settings.coverage.prefix_path.as_ref().and_then(|prefix| whole.strip_prefix(prefix).ok());
    folder.join(flattened(shortened.unwrap_or(&whole)))
}

/// A path as one file name, so that the files of many folders can share one: `/src/../a.gcda` is `#src#^#a.gcda`.
fn flattened(path: &Path) -> OsString {
    let mut parts: Vec<&[u8]> = Vec::new();
    for part in path.as_os_str().as_bytes().split(|&byte| byte == b'/') {
        parts.push(if part == b".." { b"^" } else { part });
    }
    OsStr::from_bytes(&parts.join(&b'#')).into()
}

/// The linker's argument for libgcov, if the command asks for counters.
pub fn library(settings: &Settings, folders: &[PathBuf]) -> Outcome<Option<OsString>> {
    if !settings.coverage.has_counters() {
        return Ok(None);
    }
    match toolchain::find_file(&[&settings.linking.folders, folders].concat(), "libgcov.a") {
        Some(_) => Ok(Some("-lgcov".into())),
        None => fail("cannot find libgcov.a, which coverage and profiles need; on Debian, install libgcc-12-dev"),
    }
}
