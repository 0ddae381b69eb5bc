//! Where a package's sources come from. Each registry is asked through its own client.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::debian::{Archive, Files};
use crate::command::succeed;

pub enum Source {
    /// Debian's name for a source package.
    Debian(&'static str),
    /// Likewise, where only upstream's one tarball is wanted.
    DebianTarball(&'static str),
    /// A source distribution on PyPI.
    Python { name: &'static str, version: &'static str },
    /// A package on crates.io that has C in it.
    Crate { name: &'static str, version: &'static str },
}

impl Source {
    /// Makes the new folder `tree`. Downloads are kept with those of the archive, and reused.
    pub fn unpack(&self, archive: &Archive, tree: &Path) -> Result<(), Box<dyn Error>> {
        match *self {
            Source::Debian(name) => archive.unpack(name, tree),
            Source::DebianTarball(name) => unpack_tarball(&archive.downloads(name)?, tree, |downloads| {
                archive.download(name, Files::Tarballs, downloads)
            }),
            Source::Python { name, version } => unpack_tarball(&archive.downloads(name)?, tree, |downloads| {
                let mut pip = Command::new("python3");
                pip.args(["-m", "pip", "download", "--no-deps", "--no-binary", name, &format!("{name}=={version}")]);
                succeed(pip.current_dir(downloads))
            }),
            Source::Crate { name, version } => unpack_crate(name, version, &archive.downloads(name)?, tree),
        }
    }
}

fn unpack_tarball(
    downloads: &Path,
    tree: &Path,
    download: impl FnOnce(&Path) -> Result<(), Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    if tarball_in(downloads).is_none() {
        download(downloads)?;
    }
    let tarball = tarball_in(downloads).ok_or(format!("no tarball came to {}", downloads.display()))?;

    fs::create_dir(tree)?;
    succeed(Command::new("tar").args(["--strip-components=1", "-xf"]).arg(tarball).current_dir(tree))
}

fn tarball_in(folder: &Path) -> Option<PathBuf> {
    let mut files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    files.find(|path| path.with_extension("").extension().is_some_and(|it| it == "tar"))
}

/// Cargo downloads only what a project depends on, so this makes such a project.
fn unpack_crate(name: &str, version: &str, downloads: &Path, tree: &Path) -> Result<(), Box<dyn Error>> {
    let sources = downloads.join("vendor").join(name);
    if !sources.exists() {
        let manifest = format!(
            "[workspace]\n[package]\nname = \"download\"\n[lib]\npath = \"lib.rs\"\n\
             [dependencies]\n{name} = \"={version}\"\n"
        );
        fs::write(downloads.join("Cargo.toml"), manifest)?;
        fs::write(downloads.join("lib.rs"), "")?;
        succeed(Command::new("cargo").arg("vendor").current_dir(downloads))?;
    }
    succeed(Command::new("cp").arg("-R").arg(sources).arg(tree))
}
