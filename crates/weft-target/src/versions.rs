//! The versions of a function that the attribute `target_clones` asks for, and the order in which they are tried.

use std::fmt;

use crate::platform::CpuTest;
use crate::target::Target;

/// One version besides the default.
#[derive(Clone, Debug)]
pub struct Version {
    /// As a `target` attribute would spell it.
    pub target: String,
    /// What the processor must pass for this version to run.
    pub test: CpuTest,
    /// Its place in [`crate::CpuQueries::dispatch_order`].
    rank: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionFault<'t> {
    Unknown(&'t str),
    /// Weft lacks the feature, or there is no test for it at run time.
    Refused(&'t str),
    NoDefault,
    SeveralDefaults,
}

impl fmt::Display for VersionFault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            VersionFault::Unknown(item) => write!(out, "attribute 'target_clones' argument '{item}' is unknown"),
            VersionFault::Refused(item) => write!(out, "attribute 'target_clones(\"{item}\")' is not supported"),
            VersionFault::NoDefault => write!(out, "attribute 'target_clones' has no 'default' target"),
            VersionFault::SeveralDefaults => write!(out, "attribute 'target_clones' has several 'default' targets"),
        }
    }
}

impl Target {
    /// Reads the comma-separated text of `target_clones`. The best version comes first.
    pub fn read_versions<'t>(&self, text: &'t str) -> Result<Vec<Version>, VersionFault<'t>> {
        let mut versions = Vec::new();
        let mut default_count = 0;
        for item in text.split(',').map(str::trim) {
            if item == "default" {
                default_count += 1;
            } else {
                versions.push(self.read_version(item)?);
            }
        }

        versions.sort_by_key(|version| version.rank);
        versions.dedup_by_key(|version| version.rank);
        match default_count {
            0 => Err(VersionFault::NoDefault),
            1 => Ok(versions),
            _ => Err(VersionFault::SeveralDefaults),
        }
    }

    fn read_version<'t>(&self, item: &'t str) -> Result<Version, VersionFault<'t>> {
        let processors = self.processors;
        let queries = &self.platform.cpu_queries;
        let name = match item.strip_prefix("arch=") {
            Some(name) if processors.architecture(name).is_some() => name,
            Some(_) => return Err(VersionFault::Unknown(item)),
            None => match processors.switch(item) {
                Some(switch) if processors.can_obey(switch) => item,
                Some(_) => return Err(VersionFault::Refused(item)),
                None if processors.inert_options.contains(&item) => item,
                None => return Err(VersionFault::Unknown(item)),
            },
        };

        let rank = queries.dispatch_order.iter().position(|&known| known == name);
        let test = (queries.supports)(name).or_else(|| (queries.is)(name));
        match (rank, test) {
            (Some(rank), Some(test)) => Ok(Version { target: item.to_owned(), test, rank }),
            _ => Err(VersionFault::Refused(item)),
        }
    }
}
