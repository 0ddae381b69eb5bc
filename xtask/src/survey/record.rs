//! What the survey found of one package. It is kept in the package's folder, so that a later run can go on.

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const FILE: &str = "record.json";

#[derive(Clone, Copy, Default, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It passes all that it passes with GCC.
    Passed,
    Failed,
    /// It does not meet the rule, and does not count.
    #[default]
    SetAside,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::Failed => "FAILED",
            Verdict::SetAside => "set aside",
        }
    }
}

#[derive(Clone, Default, Debug, PartialEq)]
pub struct Record {
    pub name: String,
    pub version: String,
    pub verdict: Verdict,
    pub reason: String,
    /// Whether an earlier trial failed.
    pub failed_before: bool,
    pub seconds: f64,
    pub files_by_weft: u64,
    pub uses_openmp: bool,
    pub passes: u64,
    /// Weft's messages for the commands that only GCC accepts.
    pub lost_probes: Vec<String>,
}

impl Record {
    pub fn counts(&self) -> bool {
        self.verdict != Verdict::SetAside
    }

    pub fn save(&self, folder: &Path) -> Result<(), Box<dyn Error>> {
        let value = json!({
            "name": self.name,
            "version": self.version,
            "verdict": self.verdict.word(),
            "reason": self.reason,
            "failed_before": self.failed_before,
            "seconds": self.seconds,
            "files_by_weft": self.files_by_weft,
            "uses_openmp": self.uses_openmp,
            "passes": self.passes,
            "lost_probes": self.lost_probes,
        });
        // A run that is interrupted leaves no half of a record.
        let file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer_pretty(&file, &value)?;
        file.persist(folder.join(FILE))?;
        Ok(())
    }

    pub fn load(folder: &Path) -> Result<Option<Self>, Box<dyn Error>> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let value = serde_json::from_slice(&fs::read(&path)?).ok();
        let record = value.and_then(Self::from_json).ok_or(format!("{} is damaged: delete it", path.display()))?;
        Ok(Some(record))
    }

    fn from_json(value: Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let verdicts = [Verdict::Passed, Verdict::Failed, Verdict::SetAside];
        Some(Self {
            name: text(&value["name"])?,
            version: text(&value["version"])?,
            verdict: verdicts.into_iter().find(|verdict| value["verdict"] == verdict.word())?,
            reason: text(&value["reason"])?,
            failed_before: value["failed_before"].as_bool()?,
            seconds: value["seconds"].as_f64()?,
            files_by_weft: value["files_by_weft"].as_u64()?,
            uses_openmp: value["uses_openmp"].as_bool()?,
            passes: value["passes"].as_u64()?,
            lost_probes: value["lost_probes"].as_array()?.iter().map(text).collect::<Option<_>>()?,
        })
    }
}

#[test]
fn a_record_is_read_back_as_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(Record::load(folder.path()).unwrap(), None);

    let lost_probes = vec!["unknown option".to_owned()];
    let record = Record { verdict: Verdict::Failed, seconds: 1.5, passes: 3, lost_probes, ..Record::default() };
    record.save(folder.path()).unwrap();
    assert_eq!(Record::load(folder.path()).unwrap(), Some(record));
}
