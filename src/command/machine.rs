//! The `-m` flags: which instructions the code may use.
//!
//! A feature's macro makes programs reach for its intrinsics. So it is defined, and its flag accepted, only if the
//! header with those intrinsics is shipped.

use weft_ir::FunctionFlags;
use weft_x64::Features;

use super::settings::Settings;
use super::spelling::{listed, suggestion, unrecognized, unsupported};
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
    ("core2 atom bonnell", &["ssse3", "cx16"]),
    ("x86-64-v2 nehalem corei7", &["sse4.2", "cx16"]),
    ("westmere silvermont slm", &["sse4.2", "pclmul", "cx16"]),
    ("goldmont goldmont-plus tremont", &["sse4.2", "pclmul", "aes", "cx16"]),
];

const ARCHITECTURES_WITH_AVX: &str = "x86-64-v3 x86-64-v4 sandybridge corei7-avx ivybridge core-avx-i haswell \
    core-avx2 broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server cascadelake cooperlake \
    tigerlake sapphirerapids alderlake rocketlake knl knm bdver1 bdver2 bdver3 bdver4 btver2 znver1 znver2 znver3";

/// Flags that ask for what Weft does anyway, or that only tune.
const WITHOUT_EFFECT: &str = "64 mmx no-mmx fxsr 80387 hard-float ieee-fp fp-ret-in-387 fpmath=sse abi=sysv asm=att \
    cmodel=small long-double-80 128bit-long-double tls-dialect=gnu glibc omit-leaf-frame-pointer \
    no-omit-leaf-frame-pointer accumulate-outgoing-args no-accumulate-outgoing-args inline-all-stringops \
    no-inline-all-stringops prefer-vector-width= branch-cost= vzeroupper no-vzeroupper sahf no-sahf \
    preferred-stack-boundary=4 no-ms-bitfields no-stackrealign stv no-stv align-data= stringop-strategy= \
    indirect-branch=keep function-return=keep stack-protector-guard=tls tls-direct-seg-refs align-double \
    align-stringops no-align-stringops fancy-math-387 push-args no-push-args prefer-avx128 direct-extern-access musl";

/// Features that may be turned off, but not on, by how their names begin.
const ABSENT_FEATURES: &str = "avx fma f16c sse4a xop 3dnow sha gfni vaes vpclmulqdq amx adx rdrnd rdseed movbe xsave \
    rtm hle tbm shstk prfchw cldemote clflushopt clwb clzero enqcmd fsgsbase hreset kl lwp movdir mwait pconfig \
    pku prefetchwt1 ptwrite rdpid serialize sgx tsxldtrk uintr waitpkg wbnoinvd widekl";

/// Flags that change the ABI or add protection.
const REFUSED: &str = "32 x32 16 cmodel= no-sse no-sse2 no-80387 soft-float general-regs-only fpmath= abi= asm= \
    indirect-branch= function-return= indirect-branch-register ms-bitfields stackrealign preferred-stack-boundary= \
    incoming-stack-boundary= long-double-64 long-double-128 tls-dialect= stack-protector-guard= fentry regparm= pc32 \
    pc64 pc80 harden-sls= no-fp-ret-in-387";

fn feature(name: &str) -> Option<&'static Feature> {
    FEATURES.iter().find(|feature| feature.name == name)
}

fn feature_for_flag(name: &str, on: bool) -> Option<&'static Feature> {
    feature(if name == "sse4" { ["sse4.1", "sse4.2"][usize::from(on)] } else { name })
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
    } else if name == "red-zone" {
        settings.c.code_options.flags.set(weft_ir::CodeFlags::NO_RED_ZONE, !on);
    } else if listed(WITHOUT_EFFECT, text) || matches!(text, "sse" | "sse2") {
    } else if listed(REFUSED, text) {
        return Err(unsupported(&flag));
    } else if let Some(feature) = feature_for_flag(name, on) {
        if on && !has_intrinsics(feature) && feature.selects.is_empty() {
            return Err(unsupported(&flag));
        }
        settings.feature_flags.push((feature.name, on));
    } else if name == "abm" {
        settings.feature_flags.extend([("lzcnt", on), ("popcnt", on)]);
    } else if !is_absent(name) {
        let known = FEATURES.iter().map(|feature| feature.name).chain(WITHOUT_EFFECT.split_ascii_whitespace());
        return Err(unrecognized(&flag, &suggestion("-m", text, known.chain(["arch=", "tune=", "no-red-zone"]))));
    } else if on {
        return Err(unsupported(&flag));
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
fn read_target(text: &str) -> Result<FunctionFlags, String> {
    let selected_by = |name: &str| -> Features {
        FEATURES.iter().filter(|feature| implies(name, feature.name)).map(|feature| feature.selects).collect()
    };
    let (mut features, mut is_narrowed) = (Features::empty(), false);
    for item in text.split(',').map(str::trim).filter(|&item| !matches!(item, "" | "default" | "sse" | "sse2")) {
        let (name, on) = item.strip_prefix("no-").map_or((item, true), |name| (name, false));
        let known = feature_for_flag(name, on);
        match item.strip_prefix("arch=") {
            Some(architecture) if let Some(row) = ARCHITECTURES.iter().find(|row| listed(row.0, architecture)) => {
                features |= row.1.iter().copied().map(selected_by).collect();
                is_narrowed = true;
            }
            Some(architecture) if listed(ARCHITECTURES_WITH_AVX, architecture) => is_narrowed = true,
            _ if listed(WITHOUT_EFFECT, item) || item.starts_with("tune=") || is_absent(name) => {}
            _ if listed(REFUSED, item) => return Err(format!("attribute 'target(\"{item}\")' is not supported")),
            _ if name == "abm" && on => features |= Features::LZCNT | Features::POPCNT,
            _ if let Some(feature) = known.filter(|_| on) => features |= selected_by(feature.name),
            _ if let Some(feature) = known => (features, is_narrowed) = (features - feature.selects, true),
            _ => return Err(format!("attribute 'target' argument '{item}' is unknown")),
        }
    }
    Ok(features.as_flags() | if is_narrowed { FunctionFlags::OWN_INSTRUCTIONS_ONLY } else { FunctionFlags::empty() })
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
