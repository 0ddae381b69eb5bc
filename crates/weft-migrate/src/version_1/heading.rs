//! The function flags that version 2 lacks, and the features of an `-flto` object.

use weft_ir::{CodeFlags, Function};
use weft_target::Features;
use weft_target::x86_64::features::{BMI, BMI2, LZCNT, POPCNT};

use super::line::Line;

/// The only features that version 1 knew.
const FEATURES: [(&str, Features); 4] = [("popcnt", POPCNT), ("lzcnt", LZCNT), ("bmi", BMI), ("bmi2", BMI2)];

fn feature_named(name: &str) -> Option<Features> {
    FEATURES.iter().find(|(known, _)| *known == name).map(|&(_, feature)| feature)
}

/// What was taken out of a function's first line.
pub struct Heading {
    pub line: usize,
    pub preserves_more: bool,
    features: Features,
    has_no_other_features: bool,
}

impl Heading {
    pub fn take_from(line: &mut Line<'_>) -> Heading {
        let mut heading = Heading {
            line: line.number,
            preserves_more: false,
            features: Features::BASELINE,
            has_no_other_features: false,
        };
        for index in 0..line.tokens.len() {
            match line.token(index).to_ascii_lowercase().as_str() {
                "preserves_more" => heading.preserves_more = true,
                "own_instructions_only" => heading.has_no_other_features = true,
                word if let Some(feature) = word.strip_prefix("has_").and_then(feature_named) => {
                    heading.features |= feature;
                }
                _ => continue,
            }
            line.replace(index, "");
        }
        heading
    }

    pub fn give_to(&self, func: &mut Function) {
        func.features |= self.features;
        if self.has_no_other_features {
            func.code_options.flags |= CodeFlags::EXACT_FEATURES;
        }
    }
}

/// The features that all functions of an `-flto` object have. Version 1 listed those that it lacked among its traits,
/// from which they are removed.
pub fn take_features_of_object(version: u32, traits: &mut Vec<&str>) -> Features {
    let mut features = Features::BASELINE;
    if version != 1 {
        return features;
    }
    for (name, feature) in FEATURES {
        match traits.iter().position(|word| word.strip_prefix("no-") == Some(name)) {
            Some(index) => _ = traits.remove(index),
            None => features |= feature,
        }
    }
    features
}
