//! From `-m` flags and `target` attributes to a set of features, by GCC's rules.
//!
//! A feature that is named wins over the architecture, wherever that stands on the command line. Of two names that
//! conflict, the later wins.

use std::fmt;

use crate::features::{Feature, Features, Processors};

/// A flag or an item of an attribute that names a feature: `NAME` or `no-NAME`.
#[derive(Clone, Copy, Debug)]
pub struct FeatureSwitch {
    pub feature: &'static Feature,
    pub is_on: bool,
}

/// What has been said of the features so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureChoice {
    /// What the host has, or for an attribute the unit. These bring nothing more.
    inherited: Features,
    architecture: Features,
    on: Features,
    off: Features,
}

impl FeatureChoice {
    pub fn set_architecture(&mut self, features: Features) {
        self.inherited = Features::BASELINE;
        self.architecture = features;
    }

    pub fn set_host(&mut self, features: Features) {
        self.inherited = features;
        self.architecture = Features::BASELINE;
    }

    pub fn apply(&mut self, processors: &Processors, switch: FeatureSwitch) {
        if switch.is_on {
            let added = processors.with_requirements(switch.feature.bit);
            self.on |= added;
            self.off -= added;
        } else {
            let removed = processors.with_dependents(switch.feature.bit);
            self.off |= removed;
            self.on -= removed;
        }
    }

    pub fn features(&self, processors: &Processors) -> Features {
        let chosen = (self.architecture - self.off) | self.on;
        let by_default = self.inherited | processors.brought_by(chosen);
        (by_default - self.off) | chosen
    }
}

/// What a `target` attribute makes of a function.
#[derive(Clone, Copy, Debug)]
pub struct FunctionFeatures {
    pub features: Features,
    /// It names an architecture or turns something off, so no more may be added.
    pub is_exact: bool,
}

/// The item of a `target` attribute that cannot be obeyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeFault<'t> {
    Unknown(&'t str),
    Refused(&'t str),
}

impl fmt::Display for AttributeFault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            AttributeFault::Unknown(item) => write!(out, "attribute 'target' argument '{item}' is unknown"),
            AttributeFault::Refused(item) => write!(out, "attribute 'target(\"{item}\")' is not supported"),
        }
    }
}

impl Processors {
    /// Reads a flag without its `-m`, if it names a feature.
    pub fn switch(&self, text: &str) -> Option<FeatureSwitch> {
        let (name, is_on) = match text.strip_prefix("no-") {
            Some(name) => (name, false),
            None => (text, true),
        };
        let name = match self.aliases.iter().find(|alias| alias.name == name) {
            Some(alias) if is_on => alias.on,
            Some(alias) => alias.off,
            None => name,
        };
        Some(FeatureSwitch { feature: self.feature(name)?, is_on })
    }

    /// Reads the text of a `target` attribute, in a unit that has the features `of_unit`.
    pub fn read_attribute<'t>(&self, text: &'t str, of_unit: Features) -> Result<FunctionFeatures, AttributeFault<'t>> {
        let mut choice = FeatureChoice { inherited: of_unit, ..FeatureChoice::default() };
        let mut is_exact = false;
        for item in text.split(',').map(str::trim) {
            if let Some(name) = item.strip_prefix("arch=") {
                // Here, unlike on the command line, an architecture sets aside all that came before it.
                let architecture = self.architecture(name).ok_or(AttributeFault::Unknown(item))?;
                choice = FeatureChoice { architecture, ..FeatureChoice::default() };
                is_exact = true;
            } else if let Some(switch) = self.switch(item) {
                choice.apply(self, switch);
                is_exact |= !switch.is_on;
            } else {
                self.check_inert(item)?;
            }
        }
        Ok(FunctionFeatures { features: choice.features(self), is_exact })
    }

    fn check_inert<'t>(&self, item: &'t str) -> Result<(), AttributeFault<'t>> {
        let stands_for_item = |option: &&str| item == *option || option.ends_with('=') && item.starts_with(option);
        if ["", "default", "tune="].iter().chain(self.inert_options).any(stands_for_item) {
            Ok(())
        } else if self.refused_options.iter().any(stands_for_item) {
            Err(AttributeFault::Refused(item))
        } else {
            Err(AttributeFault::Unknown(item))
        }
    }
}
