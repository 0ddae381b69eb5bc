//! From `-m` flags and `target` attributes to a set of features and a tuning, by GCC's rules.
//!
//! A feature that is named wins over the architecture, wherever that stands on the command line. Of two names that
//! conflict, the later wins.

use std::fmt;

use crate::features::{Architecture, Features, Processors};

/// A flag or an item of an attribute that turns features on or off, such as `NAME` or `no-NAME`.
#[derive(Clone, Copy, Debug)]
pub struct FeatureSwitch {
    pub features: Features,
    pub is_on: bool,
}

/// The processor whose speed the code should suit.
#[derive(Clone, Copy, Debug, Default)]
pub enum Tuning {
    #[default]
    LikeArchitecture,
    Generic,
    For(&'static Architecture),
}

/// The widest vectors that the optimizer should make of scalar code.
#[derive(Clone, Copy, Debug, Default)]
pub enum VectorPreference {
    #[default]
    LikeTuning,
    Widest,
    Bytes(u32),
}

/// What has been said of the processor so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureChoice {
    /// None for the target's first.
    architecture: Option<&'static Architecture>,
    /// The features of the architecture or the host, or for an attribute those of the unit.
    base: Features,
    on: Features,
    off: Features,
    pub tuning: Tuning,
    pub vector_preference: VectorPreference,
    is_exact: bool,
}

impl FeatureChoice {
    pub fn set_architecture(&mut self, processors: &Processors, architecture: &'static Architecture) {
        self.architecture = Some(architecture);
        self.base = processors.with_requirements(architecture.features);
    }

    /// For a host that has these features, and is most like this architecture.
    pub fn set_host(&mut self, processors: &Processors, features: Features, architecture: &'static Architecture) {
        self.architecture = Some(architecture);
        self.base = Features::BASELINE;
        for feature in processors.members(features) {
            if feature.reported.is_some() {
                self.base |= feature.bit;
            }
        }
    }

    pub fn apply(&mut self, processors: &Processors, switch: FeatureSwitch) {
        if switch.is_on {
            let added = processors.with_all_requirements(switch.features);
            self.on |= added;
            self.off -= added;
        } else {
            let removed = processors.with_dependents(switch.features);
            // The rest of the baseline is to come back if a later switch undoes this one.
            self.off |= (removed - processors.baseline) | switch.features;
            self.on -= removed;
        }
    }

    /// What a function may use beyond the baseline.
    pub fn features(&self, processors: &Processors) -> Features {
        self.enabled(processors) - processors.baseline
    }

    /// The same, with what is left of the baseline.
    pub fn enabled(&self, processors: &Processors) -> Features {
        let off = processors.with_dependents(self.off);
        let chosen = ((self.base | processors.baseline) - off) | self.on;
        chosen | (processors.brought_by(chosen) - off)
    }

    /// Whether an attribute has named an architecture or turned something off, so that no more may be added.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    fn tuned_for(&self) -> Option<&'static Architecture> {
        match self.tuning {
            Tuning::LikeArchitecture => self.architecture.filter(|architecture| !architecture.is_generic),
            Tuning::Generic => None,
            Tuning::For(architecture) => Some(architecture),
        }
    }

    /// None if any width will do.
    pub fn preferred_vector_bytes(&self) -> Option<u32> {
        match self.vector_preference {
            VectorPreference::LikeTuning => self.tuned_for()?.preferred_vector_bytes,
            VectorPreference::Widest => None,
            VectorPreference::Bytes(bytes) => Some(bytes),
        }
    }

    /// The macros that tell a program of the choice, all of which are defined as 1.
    pub fn macros(&self, processors: &Processors) -> Vec<String> {
        let enabled = self.enabled(processors);
        let mut macros: Vec<String> = (processors.implied_macros)(enabled).into_iter().map(str::to_owned).collect();
        for feature in processors.members(enabled) {
            if processors.supported.contains(feature.bit) {
                macros.extend(feature.macro_name.map(str::to_owned));
            }
        }

        let architecture = self.architecture.unwrap_or(&processors.architectures[0]);
        for stem in architecture.macro_stems {
            macros.push(format!("__{stem}"));
            macros.push(format!("__{stem}__"));
        }
        if let Some(tuned_for) = self.tuned_for() {
            macros.extend(tuned_for.macro_stems.iter().map(|stem| format!("__tune_{stem}__")));
        }
        macros
    }

    /// The choice for a function with this text in its `target` attribute.
    pub fn with_attribute<'t>(&self, processors: &Processors, text: &'t str) -> Result<Self, AttributeFault<'t>> {
        // What the unit's features bring stays when the attribute turns them off, and so does the unit's tuning.
        let mut choice = FeatureChoice {
            base: self.enabled(processors),
            tuning: self.tuned_for().map_or(Tuning::Generic, Tuning::For),
            ..*self
        };
        for item in text.split(',') {
            choice.apply_item(processors, item.trim())?;
        }
        Ok(choice)
    }

    fn apply_item<'t>(&mut self, processors: &Processors, item: &'t str) -> Result<(), AttributeFault<'t>> {
        let unknown = AttributeFault::Unknown(item);
        if let Some(name) = item.strip_prefix("arch=") {
            // Here, unlike on the command line, an architecture sets aside the features that were named before it.
            self.set_architecture(processors, processors.architecture(name).ok_or(unknown)?);
            self.on = Features::BASELINE;
            self.off = Features::BASELINE;
            self.is_exact = true;
        } else if let Some(name) = item.strip_prefix("tune=") {
            self.tuning = processors.tuning(name).ok_or(unknown)?;
        } else if let Some(width) = item.strip_prefix("prefer-vector-width=") {
            self.vector_preference = VectorPreference::of_width(width).ok_or(unknown)?;
        } else if let Some(switch) = processors.switch(item) {
            if !processors.can_obey(switch) {
                return Err(AttributeFault::Refused(item));
            }
            self.apply(processors, switch);
            self.is_exact |= !switch.is_on;
        } else {
            processors.check_inert(item)?;
        }
        Ok(())
    }
}

impl VectorPreference {
    /// Reads the value of `prefer-vector-width=`, which is in bits.
    pub fn of_width(text: &str) -> Option<VectorPreference> {
        match text {
            "128" => Some(VectorPreference::Bytes(16)),
            "256" => Some(VectorPreference::Bytes(32)),
            "512" => Some(VectorPreference::Widest),
            "none" => Some(VectorPreference::LikeTuning),
            _ => None,
        }
    }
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
        if let Some(restriction) = self.restrictions.iter().find(|restriction| restriction.name == text) {
            return Some(FeatureSwitch { features: restriction.off, is_on: false });
        }

        let (name, is_on) = match text.strip_prefix("no-") {
            Some(name) => (name, false),
            None => (text, true),
        };
        let name = match self.aliases.iter().find(|alias| alias.name == name) {
            Some(alias) if is_on => alias.on,
            Some(alias) => alias.off,
            None => name,
        };
        Some(FeatureSwitch { features: self.feature(name)?.bit, is_on })
    }

    /// To turn off a feature that Weft lacks is always possible.
    pub fn can_obey(&self, switch: FeatureSwitch) -> bool {
        !switch.is_on || self.supported.contains(switch.features)
    }

    /// Reads the value of `-mtune=`.
    pub fn tuning(&self, name: &str) -> Option<Tuning> {
        if name == "native" {
            return Some((self.host_architecture)().map_or(Tuning::Generic, Tuning::For));
        }
        if self.generic_tunings.contains(&name) {
            return Some(Tuning::Generic);
        }
        self.architecture(name).map(Tuning::For)
    }

    fn check_inert<'t>(&self, item: &'t str) -> Result<(), AttributeFault<'t>> {
        let stands_for_item = |option: &&str| item == *option || option.ends_with('=') && item.starts_with(option);
        if ["", "default"].iter().chain(self.inert_options).any(stands_for_item) {
            Ok(())
        } else if self.refused_options.iter().any(stands_for_item) {
            Err(AttributeFault::Refused(item))
        } else {
            Err(AttributeFault::Unknown(item))
        }
    }
}
