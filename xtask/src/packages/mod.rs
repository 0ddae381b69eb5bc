//! `cargo xtask packages`: builds real packages as a user would, changing only `CC`, and runs their own suites.

mod debian;
mod recipes;
mod sources;
mod tree;

use std::error::Error;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use debian::Archive;
use recipes::{FURTHER, Recipe, USUAL, VECTORIZED};
use tree::Tree;

const USAGE: &str = "usage: cargo xtask packages [PACKAGE]... [OPTION]...

Gets each package with `apt-get source`, pip or cargo, builds it unpatched with Debian's flags, runs its
tests, and prints the CPU seconds of each step. The exit status is 1 if any step fails.

  --cc PATH        the compiler (default: $WEFT, or a build with the profile `quick`)
  --cflags 'A B'   more flags, after Debian's
  --steps A,B      only these of configure, build and check; configure starts from fresh sources
  --compare PATH   also configure with this compiler, and print where the findings differ
  --work DIR       work in DIR/COMPILER/PACKAGE and keep it (default: a temporary folder, kept on failure)
  --jobs N         for make (default: the number of processors)";

const STEPS: [&str; 3] = ["configure", "build", "check"];

#[derive(Default)]
struct Request {
    recipes: Vec<&'static Recipe>,
    compiler: Option<PathBuf>,
    more_flags: String,
    steps: Vec<String>,
    compare: Option<PathBuf>,
    work: Option<PathBuf>,
    jobs: usize,
}

pub fn run(arguments: &[String]) -> Result<ExitCode, Box<dyn Error>> {
    if arguments.iter().any(|argument| argument == "--help") {
        let names = |recipes: &[Recipe]| recipes.iter().map(|it| it.name).collect::<Vec<_>>().join(" ");
        println!("{USAGE}\n\nBy default: {} {}\nIf named: {}", names(USUAL), names(VECTORIZED), names(FURTHER));
        return Ok(ExitCode::SUCCESS);
    }
    let request = Request::parse(arguments)?;
    let needs = request.recipes.iter().flat_map(|recipe| recipe.needs.split_whitespace());
    let missing =
        debian::missing(needs.chain(["dpkg-dev", "make"]).collect::<std::collections::BTreeSet<_>>().into_iter());
    if !missing.is_empty() {
        return Err(format!("first run: apt-get install {}", missing.join(" ")).into());
    }
    let work = match &request.work {
        Some(folder) => std::path::absolute(folder)?,
        None => {
            tempfile::Builder::new().prefix("packages").permissions(Permissions::from_mode(0o755)).tempdir()?.keep()
        }
    };
    let archive = Archive::open(work.join("apt"))?;
    let compiler = request.compiler.clone().map_or_else(|| install_weft(&work), Ok)?;
    let mut failures = 0;
    for recipe in &request.recipes {
        if let Err(error) = request.carry_out(recipe, &compiler, &archive, &work) {
            println!("{:<11} FAILED: {error}", recipe.name);
            failures += 1;
        }
    }
    println!("{} of {} passed", request.recipes.len() - failures, request.recipes.len());
    if failures == 0 && request.work.is_none() {
        fs::remove_dir_all(work)?;
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Copies Weft to where an unprivileged user can run it.
fn install_weft(work: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let copy = work.join("bin/weft");
    fs::create_dir_all(work.join("bin"))?;
    fs::copy(crate::workspace::weft()?, &copy)?;
    Ok(copy)
}

/// The absolute path of a program, looked up as a shell would.
fn find_program(name: &str) -> Result<PathBuf, Box<dyn Error>> {
    let folders = if name.contains('/') { ".".into() } else { std::env::var_os("PATH").unwrap_or_default() };
    let found = std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file());
    Ok(std::path::absolute(found.ok_or(format!("there is no program {name}"))?)?)
}

impl Request {
    fn parse(arguments: &[String]) -> Result<Self, Box<dyn Error>> {
        let jobs = std::thread::available_parallelism()?.get();
        let mut request = Self { steps: STEPS.map(str::to_owned).to_vec(), jobs, ..Self::default() };
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
            match argument.as_str() {
                "--cc" => request.compiler = Some(find_program(value()?)?),
                "--cflags" => request.more_flags = value()?.clone(),
                "--steps" => request.steps = value()?.split_terminator(',').map(str::to_owned).collect(),
                "--compare" => request.compare = Some(find_program(value()?)?),
                "--work" => request.work = Some(value()?.into()),
                "--jobs" => request.jobs = value()?.parse().map_err(|error| format!("--jobs: {error}"))?,
                name => {
                    let recipe = USUAL.iter().chain(VECTORIZED).chain(FURTHER).find(|recipe| recipe.name == name);
                    request.recipes.push(recipe.ok_or(format!("unknown argument {name}\n{USAGE}"))?);
                }
            }
        }
        if let Some(step) = request.steps.iter().find(|step| !STEPS.contains(&step.as_str())) {
            return Err(format!("unknown step {step}\n{USAGE}").into());
        }
        if request.recipes.is_empty() {
            request.recipes.extend(USUAL.iter().chain(VECTORIZED));
        }
        Ok(request)
    }

    fn carry_out(
        &self,
        recipe: &Recipe,
        compiler: &Path,
        archive: &Archive,
        work: &Path,
    ) -> Result<(), Box<dyn Error>> {
        let tree = self.tree(recipe, compiler, work);
        let mut times = String::new();
        for (step, script) in STEPS.into_iter().zip([recipe.configure, recipe.build, recipe.check]) {
            if self.steps.iter().any(|wanted| wanted == step) {
                if step == "configure" {
                    tree.unpack(archive, &recipe.source)?;
                }
                times += &format!("  {step} {:5.1}", tree.run(step, script)?);
                if step == "build"
                    && let Some(paths) = &recipe.fast_paths
                {
                    tree.find_fast_paths(paths)?;
                }
            }
        }
        println!("{:<11} ok{times}", recipe.name);
        if let Some(other) = self.compare.as_deref().filter(|_| !recipe.findings.is_empty()) {
            let other = self.tree(recipe, other, work);
            if !recipe.findings.split_whitespace().all(|file| other.folder.join(file).exists()) {
                other.unpack(archive, &recipe.source)?;
                other.run("configure", recipe.configure)?;
            }
            for file in recipe.findings.split_whitespace() {
                for line in other.lines_not_in(&tree, file)?.iter() {
                    println!("  {file}: - {line}");
                }
                for line in tree.lines_not_in(&other, file)?.iter() {
                    println!("  {file}: + {line}");
                }
            }
        }
        Ok(())
    }

    fn tree<'a>(&'a self, recipe: &Recipe, compiler: &'a Path, work: &Path) -> Tree<'a> {
        let folder = work.join(compiler.file_name().unwrap_or_default()).join(recipe.name);
        Tree { folder, compiler, more_flags: &self.more_flags, jobs: self.jobs }
    }
}
