//! How much to optimize: for a whole module, and for a function that asks for something else.

use crate::profile::Profile;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Only forced inlining, and the settling of hints.
    #[default]
    O0,
    /// Only what leaves every call, statement and variable to a debugger.
    Og,
    O1,
    /// As `O2`, without what makes code larger.
    Os,
    O2,
    O3,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Level::O0 => "O0",
            Level::Og => "Og",
            Level::O1 => "O1",
            Level::Os => "Os",
            Level::O2 => "O2",
            Level::O3 => "O3",
        }
    }

    /// Where speed is asked for, a hot function gets all there is, and one that training never ran is made small.
    pub fn adapted_to(self, profile: Option<Profile>) -> Level {
        match profile {
            Some(profile) if self >= Level::O2 && profile.is_hot() => Level::O3,
            Some(profile) if self >= Level::O2 && !profile.has_run() => Level::Os,
            _ => self,
        }
    }

    pub fn from_name(name: &str) -> Option<Level> {
        [Level::O0, Level::Og, Level::O1, Level::Os, Level::O2, Level::O3]
            .into_iter()
            .find(|level| level.name() == name)
    }
}

/// What one function asks of the optimizer, in place of what is asked for its module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Optimization {
    pub level: Option<Level>,
    /// The last word on each pass counts.
    pub switches: Vec<PassSwitch>,
}

/// A pass that is turned on or off. The IR only carries its name, which the optimizer reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassSwitch {
    pub pass: String,
    pub is_on: bool,
}
