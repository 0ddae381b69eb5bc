//! Upstream sources from Debian's archive.
//!
//! Most machines list no `deb-src` lines, so apt gets a private copy of the machine's lists with the type changed.
//! The machine's own state is not touched.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::succeed;

pub struct Archive {
    folder: PathBuf,
}

/// Which files of a source package to download.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Files {
    All,
    Tarballs,
}

impl Archive {
    /// Keeps its index and downloads in `folder`, and reuses what is there.
    pub fn open(folder: PathBuf) -> Result<Self, Box<dyn Error>> {
        let archive = Self { folder };
        if archive.folder.join("apt.conf").exists() {
            return Ok(archive);
        }
        for name in ["parts", "lists/partial", "cache"] {
            fs::create_dir_all(archive.folder.join(name))?;
        }
        let parts = fs::read_dir("/etc/apt/sources.list.d").into_iter().flatten().flatten().map(|entry| entry.path());
        for list in parts.chain([PathBuf::from("/etc/apt/sources.list")]) {
            if let (Ok(text), Some(name)) = (fs::read_to_string(&list), list.file_name()) {
                fs::write(archive.folder.join("parts").join(name), for_sources(&text))?;
            }
        }
        let at = archive.folder.display();
        let settings = format!(
            "Dir::Etc::SourceList \"/dev/null\";\nDir::Etc::SourceParts \"{at}/parts\";\n\
             Dir::State::Lists \"{at}/lists\";\nDir::Cache \"{at}/cache\";\n\
             #clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n\
             #clear APT::Update::Post-Invoke-Success;\n"
        );
        fs::write(archive.folder.join("apt.conf"), settings)?;
        // This fails if any repository has no sources, and the others are still usable.
        archive.apt("apt-get").arg("update").output()?;
        Ok(archive)
    }

    /// The folder for what is downloaded of one package.
    pub fn downloads(&self, package: &str) -> std::io::Result<PathBuf> {
        let downloads = self.folder.join("downloads").join(package);
        fs::create_dir_all(&downloads)?;
        Ok(downloads)
    }

    /// Unpacks a source package as the new folder `tree`, without Debian's patches.
    pub fn unpack(&self, package: &str, tree: &Path) -> Result<(), Box<dyn Error>> {
        let downloads = self.downloads(package)?;
        if description(&downloads).is_none() {
            self.download(package, Files::All, &downloads)?;
        }
        let description = description(&downloads).ok_or(format!("apt-get gave no .dsc file for {package}"))?;
        succeed(
            Command::new("dpkg-source").args(["--no-copy", "--skip-debianization", "-x"]).args([&description, tree]),
        )
    }

    /// Takes the first of the listed versions that the mirror really has.
    pub fn download(&self, package: &str, files: Files, downloads: &Path) -> Result<(), Box<dyn Error>> {
        let listing = String::from_utf8(self.apt("apt-cache").args(["madison", package]).output()?.stdout)?;
        let mut outcome = Err(format!("apt lists no sources of {package}").into());
        for version in listing.lines().filter(|line| line.ends_with("Sources")).filter_map(|it| it.split('|').nth(1)) {
            let mut command = self.apt("apt-get");
            command.args(["source", "--only-source", "--download-only", &format!("{package}={}", version.trim())]);
            if files == Files::Tarballs {
                command.arg("--tar-only");
            }
            outcome = outcome.or_else(|_| succeed(command.current_dir(downloads)));
        }
        outcome
    }

    fn apt(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(["-qq", "-c"]).arg(self.folder.join("apt.conf"));
        command
    }
}

/// Those of the binary packages that are not installed.
pub fn missing<'a>(packages: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let is_installed = |name: &str| {
        let status = Command::new("dpkg-query").args(["--show", "--showformat=${Status}", name]).output();
        status.is_ok_and(|status| status.stdout.ends_with(b"ok installed"))
    };
    packages.filter(|name| !is_installed(name)).collect()
}

fn description(downloads: &Path) -> Option<PathBuf> {
    let mut files = fs::read_dir(downloads).ok()?.flatten().map(|entry| entry.path());
    files.find(|path| path.extension().is_some_and(|it| it == "dsc"))
}

/// A list of repositories, in either of apt's formats, that asks for sources in place of binaries.
fn for_sources(list: &str) -> String {
    let line = |line: &str| match line.trim_start().split_once([' ', '\t']) {
        Some(("deb", rest)) => format!("deb-src {rest}\n"),
        Some(("Types:", _)) => "Types: deb-src\n".to_owned(),
        _ => format!("{line}\n"),
    };
    list.lines().map(line).collect()
}

#[test]
fn both_formats_of_list_ask_for_sources() {
    assert_eq!(for_sources("# deb x\ndeb URL stable main"), "# deb x\ndeb-src URL stable main\n");
    assert_eq!(for_sources("Types: deb\nURIs: URL\n"), "Types: deb-src\nURIs: URL\n");
}
