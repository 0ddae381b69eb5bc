//! Reading inputs, and writing outputs so that each is whole or absent.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use weft_base::limits;

use super::interrupts::{self, Deferred};
use super::leftovers::{self, Listed};
use crate::command::Settings;
use crate::failure::{Failure, Outcome, fail};

/// Whether this is `-`, the name of standard input or standard output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    let most = limits::SOURCE_BYTES as u64;
    let mut bytes = Vec::new();
    let read = if is_standard(path) {
        io::stdin().take(most).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| {
            bytes.reserve(file.metadata()?.len().min(most) as usize + 1);
            file.take(most).read_to_end(&mut bytes)
        })
    };
    match read {
        Ok(limits::SOURCE_BYTES) => fail(format!("{}: too large (the limit is {} MiB)", path.display(), most >> 20)),
        Ok(_) => Ok(bytes),
        Err(error) => Err(Failure::io(path.display(), &error)),
    }
}

/// What an output is to hold. It writes itself, so that a large object need not exist twice.
pub struct Contents(Box<Writer>);

type Writer = dyn FnOnce(&mut dyn Write) -> io::Result<()>;

impl Contents {
    pub fn new(write: impl FnOnce(&mut dyn Write) -> io::Result<()> + 'static) -> Contents {
        Contents(Box::new(write))
    }

    pub fn into_bytes(self) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0(&mut bytes).map_err(|error| Failure::io("cannot make the object", &error))?;
        Ok(bytes)
    }
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Contents {
        Contents::new(move |out| out.write_all(&bytes))
    }
}

pub fn print(contents: Contents) -> Outcome {
    let mut stdout = io::stdout().lock();
    contents.0(&mut stdout).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::Reported,
        _ => Failure::io("cannot write to standard output", &error),
    })
}

/// An ordinary file is written under another name and then renamed; a device, a pipe or a link is written through.
pub fn write(path: &Path, contents: Contents) -> Outcome {
    if is_standard(path) {
        return print(contents);
    }
    let written = match fs::symlink_metadata(path) {
        Ok(existing) if !existing.is_file() => write_through(path, contents),
        _ => replace(path, contents),
    };
    written.map_err(|error| Failure::io(format!("cannot write {}", path.display()), &error))
}

fn write_through(path: &Path, contents: Contents) -> io::Result<()> {
    let mut file = File::create(path)?;
    let _deferred = file.metadata()?.is_file().then(interrupts::defer);
    contents.0(&mut file).inspect_err(|_| _ = file.set_len(0))
}

fn replace(path: &Path, contents: Contents) -> io::Result<()> {
    let _deferred = interrupts::defer();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix(".weft").permissions(Permissions::from_mode(0o666));
    let Ok(mut temporary) = builder.tempfile_in(folder) else {
        // The file may be writable though its folder is not; otherwise this fails with the reason.
        return write_through(path, contents);
    };
    let _listed = leftovers::list(temporary.path());
    contents.0(temporary.as_file_mut())?;
    // Renaming over a file makes ext4 write the new one to the disk there and then.
    _ = fs::remove_file(path);
    temporary.persist(path).map(drop).map_err(|failed| failed.error)
}

/// Removes what a failed program left of its output, unless that is something like `/dev/null`.
pub fn discard(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file()) {
        _ = fs::remove_file(path);
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().filter(|_| !is_standard(path)).map(|metadata| (metadata.dev(), metadata.ino()))
}

/// By the name that the shell has for it, if that is right: prefix maps are written in those terms.
pub fn working_folder() -> PathBuf {
    let named = std::env::var_os("PWD").map(PathBuf::from);
    let named = named.filter(|path| path.is_absolute() && identity(path) == identity(Path::new(".")));
    named.or_else(|| std::env::current_dir().ok()).unwrap_or(".".into())
}

/// Refuses an output that is one of these inputs, under whatever name.
pub fn protect<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Outcome {
    match identity(output)
        .filter(|_| output.is_file())
        .and_then(|written| inputs.find(|input| identity(input) == Some(written)))
    {
        Some(input) => fail(format!("input file '{}' is the same as output file", input.display())),
        None => Ok(()),
    }
}

/// A temporary folder that is removed even if the process is interrupted.
pub struct Scratch {
    // Dropped in this order: the folder goes before the interrupt is let through.
    folder: TempDir,
    _listed: Listed,
    _deferred: Option<Deferred>,
}

impl Scratch {
    pub fn new(settings: &Settings) -> Outcome<Scratch> {
        // Another program's signals are its own business.
        let deferred = (!settings.is_embedded).then(interrupts::defer);
        let in_folder = |folder: &Path| tempfile::Builder::new().prefix("weft").tempdir_in(folder);
        let folder = in_folder(&std::env::temp_dir()).or_else(|_| in_folder(Path::new("/tmp")));
        let folder = folder.map_err(|error| Failure::io("cannot make a temporary folder", &error))?;
        Ok(Scratch { _listed: leftovers::list(folder.path()), folder, _deferred: deferred })
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Outcome<PathBuf> {
        let path = self.path(name);
        fs::write(&path, bytes).map_err(|error| Failure::io(format!("cannot write {}", path.display()), &error))?;
        Ok(path)
    }
}
