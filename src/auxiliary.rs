//! The names of the files that a compilation makes beside its output, by GCC's rules.
//!
//! | Command | Name, less the suffix |
//! |---|---|
//! | `-c src/a.c -o obj/b.o` | `obj/b` |
//! | `a.c b.c -o bin/tool` | `bin/tool-a` and `bin/tool-b` |
//! | `-c a.c -dumpdir notes/x-` | `notes/x-a` |
//! | `-c a.c -dumpbase b.c -dumpbase-ext .c` | `b` |

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::command::{AuxiliaryFolder, Settings, Stage};
use crate::failure::Outcome;
use crate::system::files;

pub fn write(settings: &Settings, source: &Path, suffix: &str, bytes: Vec<u8>) -> Outcome {
    let path = path(settings, source, suffix);
    files::protect(&path, settings.inputs())?;
    files::write(&path, bytes.into())
}

pub fn path(settings: &Settings, source: &Path, suffix: &str) -> PathBuf {
    path_of(&[&base(settings, source).into_os_string().into_encoded_bytes(), b".", suffix.as_bytes()])
}

/// The name without a suffix.
pub fn base(settings: &Settings, source: &Path) -> PathBuf {
    let name = name(settings, source);
    let prefix = match &settings.auxiliary.folder {
        _ if name.contains(&b'/') => b"",
        AuxiliaryFolder::Prefix(prefix) => prefix.as_bytes(),
        AuxiliaryFolder::Working => b"",
        AuxiliaryFolder::OfOutput => output(settings).map_or(&b""[..], folder_with_slash),
    };
    path_of(&[prefix, &name])
}

/// What follows the folder. A link may have several sources, so its files are named after both it and the source.
fn name(settings: &Settings, source: &Path) -> Vec<u8> {
    let source = stem(source);
    let has_prefix = matches!(settings.auxiliary.folder, AuxiliaryFolder::Prefix(_));
    let is_only_input = settings.inputs().count() == 1;
    let is_link = matches!(settings.stage, Stage::Link | Stage::Check);
    let joined = |first: &[u8]| [first, b"-", source].concat();

    match given_base(settings) {
        Some([]) => source.to_vec(),
        Some(base) if !is_only_input || is_link && !has_prefix => joined(base),
        Some(base) => base.to_vec(),
        None if !is_link => output(settings).map_or(source, stem).to_vec(),
        None if has_prefix || is_only_input && program(settings) == source => source.to_vec(),
        None => joined(program(settings)),
    }
}

fn given_base(settings: &Settings) -> Option<&[u8]> {
    let base = settings.auxiliary.base.as_ref()?.as_bytes();
    Some(base.strip_suffix(settings.auxiliary.base_suffix.as_bytes()).unwrap_or(base))
}

fn program(settings: &Settings) -> &[u8] {
    match output(settings).and_then(Path::file_name).map(OsStr::as_bytes) {
        None | Some(b"a.out") => b"a",
        Some(name) => name.strip_suffix(b".exe").unwrap_or(name),
    }
}

fn output(settings: &Settings) -> Option<&Path> {
    settings.output.as_deref().filter(|&output| !files::is_standard(output) && output != "/dev/null")
}

fn stem(path: &Path) -> &[u8] {
    path.file_stem().unwrap_or_default().as_bytes()
}

fn folder_with_slash(path: &Path) -> &[u8] {
    let bytes = path.as_os_str().as_bytes();
    &bytes[..memchr::memrchr(b'/', bytes).map_or(0, |slash| slash + 1)]
}

fn path_of(parts: &[&[u8]]) -> PathBuf {
    OsStr::from_bytes(&parts.concat()).into()
}
