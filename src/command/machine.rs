//! The `-m` flags: which instructions the code may use. The target has the names and their meaning.

use weft_ir::CodeFlags;
use weft_target::{FeatureSwitch, Features, Processors};

use super::inventory;
use super::settings::Settings;
use crate::failure::{Outcome, fail};

/// A flag that names no feature.
struct PlainFlag {
    name: &'static str,
    apply: fn(&mut Settings),
}

const PLAIN_FLAGS: &[PlainFlag] = &[
    PlainFlag { name: "red-zone", apply: |s| s.c.code_options.flags -= CodeFlags::NO_RED_ZONE },
    PlainFlag { name: "no-red-zone", apply: |s| s.c.code_options.flags |= CodeFlags::NO_RED_ZONE },
    PlainFlag { name: "stackrealign", apply: |s| s.c.code_options.flags |= CodeFlags::REALIGN_STACK },
    PlainFlag { name: "no-stackrealign", apply: |s| s.c.code_options.flags -= CodeFlags::REALIGN_STACK },
    PlainFlag { name: "musl", apply: |s| s.linking.musl = Some(true) },
    PlainFlag { name: "glibc", apply: |s| s.linking.musl = Some(false) },
];

/// Applies `-m{text}`.
pub fn apply(settings: &mut Settings, text: &str) -> Outcome {
    let processors = settings.target().processors;
    if let Some(name) = text.strip_prefix("arch=") {
        match name {
            "native" => settings.feature_choice.set_host(host(processors)?),
            _ => settings.feature_choice.set_architecture(architecture(processors, name)?),
        }
    } else if let Some(name) = text.strip_prefix("tune=") {
        if !processors.is_tuning(name) {
            return fail(format!("bad value '{name}' for '-mtune=' switch"));
        }
    } else if let Some(flag) = PLAIN_FLAGS.iter().find(|flag| flag.name == text) {
        (flag.apply)(settings);
    } else if let Some(switch) = processors.switch(text).filter(|&switch| can_obey(processors, switch)) {
        settings.feature_choice.apply(processors, switch);
    } else {
        return inventory::judge(&format!("-m{text}"));
    }
    Ok(())
}

fn host(processors: &Processors) -> Outcome<Features> {
    match (processors.of_host)() {
        Some(features) => Ok(features),
        None => fail("'-march=native' needs a host with the target's kind of processor"),
    }
}

fn architecture(processors: &Processors, name: &str) -> Outcome<Features> {
    match processors.architecture(name) {
        Some(features) => Ok(features),
        None => fail(format!("bad value '{name}' for '-march=' switch")),
    }
}

fn can_obey(processors: &Processors, switch: FeatureSwitch) -> bool {
    !switch.is_on || processors.supported.contains(switch.feature.bit)
}

/// Tells the front end and the preprocessor of the target, and of the features that the flags leave on.
pub fn settle(settings: &mut Settings) {
    let processors = settings.target().processors;
    settings.preprocessor.target = settings.target();
    settings.c.features = settings.feature_choice.features(processors);
    for name in processors.macros(settings.c.features) {
        settings.preprocessor.flag_macros.push((name, "1"));
    }
}

/// Every flag that this module implements, without its `-m`.
#[cfg(test)]
pub fn names(processors: &Processors) -> Vec<&'static str> {
    let mut names = vec!["arch="];
    names.extend(PLAIN_FLAGS.iter().map(|flag| flag.name));
    names.extend(processors.members(processors.supported).map(|feature| feature.name));
    names.extend(processors.aliases.iter().map(|alias| alias.name));
    names
}
