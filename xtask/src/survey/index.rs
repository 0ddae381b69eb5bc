//! Debian's lists of packages, and the fixed order in which the survey draws from them.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;

/// These come first, and are neither screened nor held to the limit on time. The last three use OpenMP.
const REQUIRED: [&str; 9] =
    ["diffutils", "grep", "findutils", "tar", "elfutils", "coreutils", "libb2", "libsoxr", "libsharp"];

/// A larger download seldom builds in two minutes.
const MOST_BYTES: u64 = 6 << 20;

/// The archive's sections for other languages, whose C is glue that their own tools compile.
const OTHER_LANGUAGES: [&str; 10] =
    ["gnu-r", "golang", "haskell", "java", "ocaml", "perl", "php", "python", "ruby", "rust"];

/// Debian's tags for tools whose tests may probe other hosts or replay attacks.
const UNWANTED_TAGS: [&str; 3] = ["use::scanning", "security::ids", "security::forensics"];
/// Not all such tools are tagged, so their descriptions are read too.
const UNWANTED_WORDS: [&str; 5] = ["fuzzer", "fuzzing", "crack", "exploit", "attack"];

#[derive(Clone)]
pub struct Package {
    pub name: String,
    pub version: String,
    /// Where its files are, below the archive's address.
    pub directory: String,
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
}

impl Package {
    pub fn is_required(&self) -> bool {
        REQUIRED.contains(&self.name.as_str())
    }
}

pub struct Index {
    sources: BTreeMap<String, Package>,
    /// The source packages that may be in C, to judge by what their binaries need.
    likely: HashSet<String>,
}

impl Index {
    /// Reads the texts of the lists `Sources` and `Packages`.
    pub fn parse(sources: &str, binaries: &str) -> Self {
        let mut likely = HashSet::new();
        let mut unlikely = HashSet::new();
        for stanza in binaries.split("\n\n") {
            let source = field(stanza, "Source").or(field(stanza, "Package")).unwrap_or_default();
            // A version in brackets may follow the name.
            let source = source.split(' ').next().unwrap_or_default();
            if field(stanza, "Depends").is_some_and(|needs| needs.contains("libc6")) {
                likely.insert(source.to_owned());
            }
            if rules_out(stanza) {
                unlikely.insert(source);
            }
        }
        likely.retain(|name| !unlikely.contains(name.as_str()));

        let packages = sources.split("\n\n").filter_map(source_package);
        Self { sources: packages.map(|package| (package.name.clone(), package)).collect(), likely }
    }

    /// The required packages, and then the likely ones in the order of the SHA-256 of their `.dsc` files.
    pub fn drawn(&self) -> Result<Vec<Package>, Box<dyn Error>> {
        let mut others: Vec<Package> = self.sources.values().filter(|it| self.may_draw(it)).cloned().collect();
        others.sort_by_cached_key(|package| description(package).map(|file| file.sha256.clone()));

        let mut packages = self.named(&REQUIRED.map(str::to_owned))?;
        packages.append(&mut others);
        Ok(packages)
    }

    pub fn named(&self, names: &[String]) -> Result<Vec<Package>, Box<dyn Error>> {
        let find = |name: &String| self.sources.get(name).cloned().ok_or(format!("there is no source package {name}"));
        Ok(names.iter().map(find).collect::<Result<_, _>>()?)
    }

    fn may_draw(&self, package: &Package) -> bool {
        let bytes: u64 = package.files.iter().map(|file| file.bytes).sum();
        self.likely.contains(&package.name) && !package.is_required() && bytes <= MOST_BYTES
    }
}

/// The `.dsc` file, which names the others.
fn description(package: &Package) -> Option<&File> {
    package.files.iter().find(|file| file.name.ends_with(".dsc"))
}

/// Whether this binary package shows that its source is not wanted.
fn rules_out(stanza: &str) -> bool {
    let needs = field(stanza, "Depends").unwrap_or_default();
    let section = field(stanza, "Section").unwrap_or_default();
    let tags = field(stanza, "Tag").unwrap_or_default();
    let summary = field(stanza, "Description").unwrap_or_default().to_lowercase();

    let is_unwanted =
        UNWANTED_TAGS.iter().any(|tag| tags.contains(tag)) || UNWANTED_WORDS.iter().any(|word| summary.contains(word));
    let other_language = ["libstdc++", "libgfortran", "libgnat", "libobjc"].iter().any(|name| needs.contains(name));
    other_language || OTHER_LANGUAGES.contains(&section) || is_unwanted
}

fn source_package(stanza: &str) -> Option<Package> {
    // The archive keeps older sources whose code is linked into other packages.
    if field(stanza, "Extra-Source-Only").is_some() {
        return None;
    }
    // The oldest format keeps Debian's files in a patch, where the screen would not see them.
    if field(stanza, "Format") == Some("1.0") {
        return None;
    }
    Some(Package {
        name: field(stanza, "Package")?.to_owned(),
        version: field(stanza, "Version")?.to_owned(),
        directory: field(stanza, "Directory")?.to_owned(),
        files: field(stanza, "Checksums-Sha256")?.lines().filter_map(file).collect(),
    })
}

fn file(line: &str) -> Option<File> {
    let mut words = line.split_whitespace();
    let sha256 = words.next()?.to_owned();
    let bytes = words.next()?.parse().ok()?;
    let name = words.next()?.to_owned();
    Some(File { name, bytes, sha256 })
}

/// A field's value, with the indented lines that continue it.
fn field<'a>(stanza: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = stanza;
    let value = loop {
        if let Some(value) = rest.strip_prefix(name).and_then(|after| after.strip_prefix(':')) {
            break value;
        }
        rest = rest.split_once('\n')?.1;
    };
    let mut line_ends = value.match_indices('\n').map(|(at, _)| at);
    let end = line_ends.find(|&at| !value[at + 1..].starts_with(' ')).unwrap_or(value.len());
    Some(value[..end].trim())
}

#[test]
fn the_draw_follows_the_checksums_and_leaves_out_other_languages() {
    let source = |name: &str, sum: &str| {
        format!(
            "Package: {name}\nVersion: 1\nChecksums-Sha256:\n {sum} 9 {name}.dsc\n 0 9 {name}.tar\nDirectory: d\n\n"
        )
    };
    let mut sources: String = REQUIRED.iter().map(|name| source(name, "f")).collect();
    sources += &[source("late", "b"), source("early", "a"), source("classes", "1"), source("script", "2")].concat();
    let binaries = "Package: late\nDepends: libc6\n\n\
                    Package: libearly1\nSource: early (1)\nDepends: libc6 (>= 2.3)\n\n\
                    Package: classes\nDepends: libc6,\n libstdc++6\n\n\
                    Package: script\nDepends: perl\n";

    let drawn = Index::parse(&sources, binaries).drawn().unwrap();
    let names: Vec<&str> = drawn.iter().map(|package| package.name.as_str()).collect();
    assert_eq!(names[..REQUIRED.len()], REQUIRED);
    assert_eq!(names[REQUIRED.len()..], ["early", "late"]);
}
