//! The `-m` flags: which instructions the code may use.
//!
//! A feature's macro makes programs reach for its intrinsics. So it is defined, and its flag accepted, only if the
//! header with those intrinsics is shipped.

use weft_base::Support;
use weft_ir::{CodeFlags, FunctionFlags};
use weft_x64::Features;

use super::inventory;
use super::settings::Settings;
use super::spelling::{listed, unsupported};
use crate::failure::{Outcome, fail};

struct Feature {
    name: &'static str,
    macro_name: &'static str,
    header: &'static str,
    implies: &'static [&'static str],
    selects: Features,
    on_this_machine: fn() -> bool,
}

macro_rules! features {
    ($($name:tt $macro_name:literal $header:literal [$($implied:literal),*] $($selects:ident)?;)*) => {
        const FEATURES: &[Feature] = &[$(Feature {
            name: $name,
            macro_name: $macro_name,
            header: $header,
            implies: &[$($implied),*],
            selects: Features::empty()$(.union(Features::$selects))?,
            on_this_machine: || features!(@detect $name),
        }),*];
    };
    (@detect "bmi") => { std::arch::is_x86_feature_detected!("bmi1") };
    (@detect "pclmul") => { std::arch::is_x86_feature_detected!("pclmulqdq") };
    (@detect "cx16") => { std::arch::is_x86_feature_detected!("cmpxchg16b") };
    (@detect "crc32") => { std::arch::is_x86_feature_detected!("sse4.2") };
    (@detect $name:tt) => { std::arch::is_x86_feature_detected!($name) };
}

features! {
    "sse" "__SSE__" "xmmintrin.h" [];
    "sse2" "__SSE2__" "emmintrin.h" ["sse"];
    "sse3" "__SSE3__" "pmmintrin.h" ["sse2"];
    "ssse3" "__SSSE3__" "tmmintrin.h" ["sse3"];
    "sse4.1" "__SSE4_1__" "smmintrin.h" ["ssse3"];
    "sse4.2" "__SSE4_2__" "nmmintrin.h" ["sse4.1", "popcnt", "crc32"];
    "crc32" "__CRC32__" "nmmintrin.h" [];
    "popcnt" "__POPCNT__" "immintrin.h" [] POPCNT;
    "lzcnt" "__LZCNT__" "immintrin.h" [] LZCNT;
    "bmi" "__BMI__" "immintrin.h" [] BMI;
    "bmi2" "__BMI2__" "immintrin.h" [] BMI2;
    "pclmul" "__PCLMUL__" "wmmintrin.h" ["sse2"];
    "aes" "__AES__" "wmmintrin.h" ["sse2"];
    "movbe" "__MOVBE__" "immintrin.h" [];
    "cx16" "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16" "stdatomic.h" [];
}

/// The features with which GCC passes vectors of so many bytes in registers. Each needs those before it.
const WIDE_REGISTERS: [(&str, u64); 2] = [("avx", 32), ("avx512f", 64)];

const ARCHITECTURES_WITH_AVX512: &str = "x86-64-v4 skylake-avx512 cannonlake icelake-client icelake-server \
    cascadelake cooperlake tigerlake sapphirerapids rocketlake knl knm";

const BASELINE: &str = "sse2";

const ARCHITECTURES: &[(&str, &[&str])] = &[
    ("x86-64 k8 opteron athlon64 athlon-fx", &[]),
    ("nocona", &["sse3", "cx16"]),
    ("k8-sse3 opteron-sse3 athlon64-sse3", &["sse3"]),
    ("amdfam10 barcelona", &["sse3", "popcnt", "lzcnt", "cx16"]),
    ("btver1", &["ssse3", "popcnt", "lzcnt", "cx16"]),
    ("core2", &["ssse3", "cx16"]),
    ("atom bonnell", &["ssse3", "cx16", "movbe"]),
    ("x86-64-v2 nehalem corei7", &["sse4.2", "cx16"]),
    ("westmere", &["sse4.2", "pclmul", "cx16"]),
    ("silvermont slm", &["sse4.2", "pclmul", "cx16", "movbe"]),
    ("goldmont goldmont-plus tremont", &["sse4.2", "pclmul", "aes", "cx16", "movbe"]),
];

const ARCHITECTURES_WITH_AVX: &str = "x86-64-v3 x86-64-v4 sandybridge corei7-avx ivybridge core-avx-i haswell \
    core-avx2 broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server cascadelake cooperlake \
    tigerlake sapphirerapids alderlake rocketlake knl knm bdver1 bdver2 bdver3 bdver4 btver2 znver1 znver2 znver3";

type Switch = (&'static str, fn(&mut Settings));

/// The flags that name no feature.
const SWITCHES: &[Switch] = &[
    ("red-zone", |s| s.c.code_options.flags -= CodeFlags::NO_RED_ZONE),
    ("no-red-zone", |s| s.c.code_options.flags |= CodeFlags::NO_RED_ZONE),
    ("stackrealign", |s| s.c.code_options.flags |= CodeFlags::REALIGN_STACK),
    ("no-stackrealign", |s| s.c.code_options.flags -= CodeFlags::REALIGN_STACK),
    ("musl", |s| s.linking.musl = Some(true)),
    ("glibc", |s| s.linking.musl = Some(false)),
];

/// Features that may be turned off, but not on, by how their names begin.
const ABSENT_FEATURES: &str = "avx fma f16c sse4a xop 3dnow sha gfni vaes vpclmulqdq amx adx rdrnd rdseed xsave \
    rtm hle tbm shstk prfchw cldemote clflushopt clwb clzero enqcmd fsgsbase hreset kl lwp movdir mwait pconfig \
    pku prefetchwt1 ptwrite rdpid serialize sgx tsxldtrk uintr waitpkg wbnoinvd widekl";

/// Every flag that this module knows by name, without its `-m`.
#[cfg(test)]
pub fn names() -> impl Iterator<Item = (String, Support)> {
    let features = FEATURES.iter().map(|feature| feature.name).filter(|name| !is_baseline(name));
    let implemented = features.chain(SWITCHES.iter().map(|switch| switch.0)).chain(["sse4", "abm", "arch="]);
    let absent = ABSENT_FEATURES.split_ascii_whitespace().map(|name| (format!("{name}*"), Support::Refused));
    implemented.map(|name| (name.to_owned(), Support::Implemented)).chain(absent)
}

fn is_baseline(name: &str) -> bool {
    implies(BASELINE, name)
}

fn feature(name: &str) -> Option<&'static Feature> {
    FEATURES.iter().find(|feature| feature.name == name)
}

fn feature_for_flag(name: &str, on: bool) -> Option<&'static Feature> {
    feature(if name == "sse4" { ["sse4.1", "sse4.2"][usize::from(on)] } else { name })
        .filter(|it| !is_baseline(it.name))
}

fn is_absent(name: &str) -> bool {
    ABSENT_FEATURES.split_ascii_whitespace().any(|absent| name.starts_with(absent))
}

fn has_intrinsics(feature: &Feature) -> bool {
    (weft_c::HOST.header)(feature.header).is_some()
}

/// Applies `-m{text}`.
pub fn apply(settings: &mut Settings, text: &str) -> Outcome {
    let flag = format!("-m{text}");
    let (name, on) = text.strip_prefix("no-").map_or((text, true), |name| (name, false));
    if let Some(architecture) = text.strip_prefix("arch=") {
        settings.architecture_features = architecture_features(architecture)?;
    } else if let Some(name) = text.strip_prefix("tune=") {
        let is_known = ARCHITECTURES.iter().any(|row| listed(row.0, name)) || listed(ARCHITECTURES_WITH_AVX, name);
        if !is_known && !listed("generic native intel", name) {
            return fail(format!("bad value '{name}' for '-mtune=' switch"));
        }
    } else if let Some((_, set)) = SWITCHES.iter().find(|switch| switch.0 == text) {
        set(settings);
    } else if let Some(feature) = feature_for_flag(name, on) {
        if on && !has_intrinsics(feature) && feature.selects.is_empty() {
            return Err(unsupported(&flag));
        }
        settings.feature_flags.push((feature.name, on));
    } else if name == "abm" {
        settings.feature_flags.extend([("lzcnt", on), ("popcnt", on)]);
    } else if on || !is_absent(name) {
        return inventory::judge(&flag);
    } else if let Some(row) = WIDE_REGISTERS.iter().find(|row| row.0 == name) {
        settings.feature_flags.push((row.0, false));
    }
    Ok(())
}

fn architecture_features(name: &str) -> Outcome<Vec<&'static str>> {
    if name == "native" {
        let wide = [std::arch::is_x86_feature_detected!("avx"), std::arch::is_x86_feature_detected!("avx512f")];
        let wide = WIDE_REGISTERS.iter().zip(wide).filter(|it| it.1).map(|it| it.0.0);
        return Ok(FEATURES
            .iter()
            .filter(|feature| (feature.on_this_machine)())
            .map(|feature| feature.name)
            .chain(wide)
            .collect());
    }
    match ARCHITECTURES.iter().find(|row| listed(row.0, name)) {
        Some(row) => Ok(row.1.to_vec()),
        None if listed(ARCHITECTURES_WITH_AVX, name) => Err(unsupported(&format!("-march={name}"))),
        None => fail(format!("bad value '{name}' for '-march=' switch")),
    }
}

fn implies(name: &str, other: &str) -> bool {
    name == other || feature(name).is_some_and(|feature| feature.implies.iter().any(|implied| implies(implied, other)))
}

/// Reads the text of a `target` attribute. It may allow instructions that Weft never selects, such as AVX, since it
/// defines no macro and the function's assembly may use them.
fn read_target(text: &str, options: &mut weft_c::Options) -> Result<(), String> {
    let selected_by = |name: &str| -> Features {
        FEATURES.iter().filter(|feature| implies(name, feature.name)).map(|feature| feature.selects).collect()
    };
    let (mut features, mut is_narrowed) = (Features::empty(), false);
    for item in text.split(',').map(str::trim).filter(|&item| !matches!(item, "" | "default")) {
        let (name, on) = item.strip_prefix("no-").map_or((item, true), |name| (name, false));
        let known = feature_for_flag(name, on);
        match item.strip_prefix("arch=") {
            Some(architecture) if let Some(row) = ARCHITECTURES.iter().find(|row| listed(row.0, architecture)) => {
                features |= row.1.iter().copied().map(selected_by).collect();
                is_narrowed = true;
            }
            Some(architecture) if listed(ARCHITECTURES_WITH_AVX, architecture) => is_narrowed = true,
            _ if item.starts_with("tune=") || is_absent(name) => {}
            _ if name == "cx16" => options.wide_compare_exchange = on,
            _ if item == "no-abm" => (features, is_narrowed) = (features - Features::LZCNT, true),
            _ if name == "abm" && on => features |= Features::LZCNT | Features::POPCNT,
            _ if let Some(feature) = known.filter(|_| on) => features |= selected_by(feature.name),
            _ if let Some(feature) = known => (features, is_narrowed) = (features - feature.selects, true),
            _ => match inventory::support(&format!("-m{item}")) {
                Some(Support::Inert) => {}
                Some(Support::Refused) => return Err(format!("attribute 'target(\"{item}\")' is not supported")),
                _ => return Err(format!("attribute 'target' argument '{item}' is unknown")),
            },
        }
    }
    options.function_flags |= features.as_flags();
    options.function_flags.set(FunctionFlags::OWN_INSTRUCTIONS_ONLY, is_narrowed);
    Ok(())
}

/// The widest vector that GCC passes in a register under this `target` attribute, where it is otherwise `bytes`.
fn read_vector_registers(text: &str, bytes: u64) -> u64 {
    text.split(',').map(str::trim).fold(bytes, |bytes, item| match item.strip_prefix("arch=") {
        Some(name) if listed(ARCHITECTURES_WITH_AVX512, name) => 64,
        Some(name) if listed(ARCHITECTURES_WITH_AVX, name) => 32,
        Some(_) => 16,
        None if item == "no-avx" => 16,
        None if matches!(item, "no-avx2" | "no-avx512f") => bytes.min(32),
        None if item.starts_with("avx512") => 64,
        None if item.starts_with("avx") || listed("fma fma4 f16c xop", item) => bytes.max(32),
        None => bytes,
    })
}

/// Tells the back end and the preprocessor of the features that the flags leave on.
pub fn settle(settings: &mut Settings) {
    settings.c.read_target = Some(read_target);
    settings.c.read_vector_registers = Some(read_vector_registers);
    let is_on =
        |name| settings.architecture_features.contains(&name) && !settings.feature_flags.contains(&(name, false));
    settings.c.vector_register_bytes =
        WIDE_REGISTERS.iter().take_while(|row| is_on(row.0)).last().map_or(16, |row| row.1);
    for feature in FEATURES {
        let by_flag = settings.feature_flags.iter().rev().find_map(|&(name, on)| {
            let concerns = if on { implies(name, feature.name) } else { implies(feature.name, name) };
            concerns.then_some(on)
        });
        let mut by_architecture = settings.architecture_features.iter().chain(&[BASELINE]);
        if by_flag.unwrap_or_else(|| by_architecture.any(|name| implies(name, feature.name))) {
            settings.backend.features |= feature.selects;
            settings.c.wide_compare_exchange |= feature.name == "cx16";
            settings.preprocessor.flag_macros.extend(has_intrinsics(feature).then_some((feature.macro_name, "1")));
        }
    }
}
