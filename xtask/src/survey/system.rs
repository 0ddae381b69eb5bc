//! A small Debian in a folder, in which the packages are built. The machine's own packages are not touched.
//!
//! Each build gets a layer of its own over that folder, in memory. `scripts/` has the steps.

use std::error::Error;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use tempfile::TempDir;

use super::build::Build;
use super::index::{Index, Package};
use crate::command::{output_of, succeed};

/// The scripts, which are written into the work folder at the start of each run.
const SCRIPTS: [(&str, &str); 5] = [
    ("bootstrap.sh", include_str!("scripts/bootstrap.sh")),
    ("mount.sh", include_str!("scripts/mount.sh")),
    ("build.sh", include_str!("scripts/build.sh")),
    ("as-builder.sh", include_str!("scripts/as-builder.sh")),
    ("weft.sh", include_str!("scripts/weft.sh")),
];

/// When a build is stopped, by the clock. It is longer than the limit on CPU time, for the sake of a busy machine.
const MINUTES: u32 = 8;
const MINUTES_IF_REQUIRED: u32 = 40;

#[derive(Clone, Copy)]
pub enum Compiler {
    Weft,
    Gcc,
}

impl Compiler {
    fn name(self) -> &'static str {
        match self {
            Compiler::Weft => "weft",
            Compiler::Gcc => "gcc",
        }
    }
}

#[derive(PartialEq, Eq)]
pub enum Download {
    Complete,
    NotOnTheMirror,
}

pub struct System {
    work: PathBuf,
    mirror: String,
    weft: PathBuf,
    scripts: TempDir,
    /// A token for each build that may run at once.
    jobs: jobserver::Client,
}

impl System {
    /// Makes the system in `work`, unless an earlier run did.
    pub fn open(work: &Path, mirror: &str, weft: PathBuf, jobs: usize) -> Result<Self, Box<dyn Error>> {
        if fs::metadata("/proc/self")?.uid() != 0 {
            return Err("the survey needs root, to make namespaces; the builds run as an ordinary user".into());
        }
        fs::create_dir_all(work.join("packages"))?;
        let scripts = TempDir::new()?;
        for (name, text) in SCRIPTS {
            fs::write(scripts.path().join(name), text)?;
        }

        let jobs = jobserver::Client::new(jobs)?;
        let system = Self { work: work.to_owned(), mirror: mirror.to_owned(), weft, scripts, jobs };
        if !system.base().exists() {
            eprintln!("installing Debian 12 in {}", system.base().display());
            succeed(system.script("bootstrap.sh").arg(system.base()).arg(mirror))?;
        }
        Ok(system)
    }

    pub fn index(&self) -> Result<Index, Box<dyn Error>> {
        let list = |name: &str| {
            let script = format!("/usr/lib/apt/apt-helper cat-file /var/lib/apt/lists/*_{name}*");
            output_of(Command::new("chroot").arg(self.base()).args(["sh", "-c", &script]))
        };
        Ok(Index::parse(&list("Sources")?, &list("Packages")?))
    }

    /// Holds a package's record, its sources, and a folder of results for each compiler.
    pub fn folder_of(&self, name: &str) -> PathBuf {
        self.work.join("packages").join(name)
    }

    pub fn download(&self, package: &Package) -> Result<Download, Box<dyn Error>> {
        let sources = self.folder_of(&package.name).join("sources");
        fs::create_dir_all(&sources)?;

        let mut download = Command::new("/usr/lib/apt/apt-helper");
        download.args(["-o", "Acquire::Retries=3", "-o", "APT::Sandbox::User=root", "download-file"]);
        for file in &package.files {
            download.arg(format!("{}/{}/{}", self.mirror, package.directory, file.name));
            download.arg(sources.join(&file.name));
            download.arg(format!("SHA256:{}", file.sha256));
        }
        match succeed(&mut download) {
            Ok(()) => Ok(Download::Complete),
            Err(error) if error.to_string().contains("404  Not Found") => Ok(Download::NotOnTheMirror),
            Err(error) => Err(error),
        }
    }

    /// A temporary folder with the contents of the package's tarballs. `dpkg-source` would take several times as long.
    pub fn unpack(&self, package: &Package) -> Result<TempDir, Box<dyn Error>> {
        let sources = self.folder_of(&package.name).join("sources");
        let folder = TempDir::new()?;
        for file in &package.files {
            if Path::new(&file.name).with_extension("").extension().is_some_and(|it| it == "tar") {
                succeed(Command::new("tar").arg("-xf").arg(sources.join(&file.name)).current_dir(folder.path()))?;
            }
        }
        Ok(folder)
    }

    pub fn build(&self, package: &Package, compiler: Compiler) -> Result<Build, Box<dyn Error>> {
        let _token = self.jobs.acquire()?;
        let results = self.folder_of(&package.name).join(compiler.name());
        remove(&results)?;
        fs::create_dir(&results)?;

        let minutes = if package.is_required() { MINUTES_IF_REQUIRED } else { MINUTES };
        let mut build = self.inside(&package.name, compiler);
        build.args(["bash", "/scripts/build.sh", compiler.name(), &minutes.to_string()]);
        succeed(build.stdin(Stdio::null()))?;
        Build::read(&results)
    }

    /// Starts a shell in the layer that Weft's build of a package left.
    pub fn enter(&self, name: &str) -> Result<ExitCode, Box<dyn Error>> {
        if !self.folder_of(name).join("weft/layer").exists() {
            return Err(format!("no failed build of {name} is kept").into());
        }
        let status =
            self.inside(name, Compiler::Weft).args(["sh", "/scripts/as-builder.sh", "weft", "bash"]).status()?;
        Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Deletes all but the logs.
    pub fn forget_files(&self, package: &Package) -> Result<(), Box<dyn Error>> {
        let folder = self.folder_of(&package.name);
        remove(&folder.join("sources"))?;
        remove(&folder.join("weft/layer"))
    }

    /// A command that runs its further arguments in the system. Whatever they start ends with them.
    fn inside(&self, name: &str, compiler: Compiler) -> Command {
        let mut command = Command::new("unshare");
        command.args(["--mount", "--ipc", "--uts", "--pid", "--kill-child", "sh"]);
        command.arg(self.scripts.path().join("mount.sh")).arg(self.base()).arg(&self.weft);
        command.arg(self.folder_of(name)).arg(compiler.name());
        command
    }

    fn script(&self, name: &str) -> Command {
        let mut command = Command::new("sh");
        command.arg(self.scripts.path().join(name));
        command
    }

    fn base(&self) -> PathBuf {
        self.work.join("base")
    }
}

fn remove(folder: &Path) -> Result<(), Box<dyn Error>> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
