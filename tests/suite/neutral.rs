//! The front end and the optimizer name no instruction, register or feature of x86: not in code, strings, comments or
//! tests. The names come from the tables of the target and the back end, so a new row is searched for at once.

use std::collections::HashSet;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use weft_target::intrinsics::Visibility;
use weft_target::x86_64::LINUX;
use weft_x64::table::{Cc, Op};

use crate::bench::files_below;

const CRATES: [&str; 7] = ["weft-ops", "weft-ir", "weft-range", "weft-opt", "weft-c", "weft-warn", "weft-mach"];

/// What no table lists. A word that begins with one of these counts too.
const STEMS: &str = "x86 x87 x64 amd64 i386 ia32 sse ssse avx mmx xmm ymm zmm cmov sysv microsoft eightbyte endbr \
    m128 m256 mxcsr";

const PHRASES: [&str; 2] = ["System V", "_mm_"];

/// The mnemonics and features that are also English, or words of C or of the IR.
const ORDINARY_WORDS: &str = "add and bswap call cmp decl div fabs fadd fdiv fma fmul fsqrt fsub leave lock mul \
    naked neg not or ret roll sets shl shr sub test xor";

/// The name of the format of `f80` in the crate `rustc_apfloat`, and a type of C's library.
const FOREIGN_NAMES: [&str; 2] = ["X87DoubleExtended", "jmp_buf"];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![Trial::test("neutral/the-search-finds-names", the_search_finds_names)];
    trials.extend(CRATES.map(|name| Trial::test(format!("neutral/{name}"), move || names_no_target(name))));
    trials
}

fn the_search_finds_names() -> Result<(), Failed> {
    let mut names = Names::of_x86();
    let lines =
        ["movl", "asm %cx", "HAS_POPCNT", "Kind::Pshufd", "setne", "r10d", "SSE2", "ms_abi", "the System V ABI"];
    match lines.into_iter().find(|line| names.first_in(line).is_none()) {
        Some(line) => Err(format!("nothing was found in '{line}'").into()),
        None => Ok(()),
    }
}

fn names_no_target(name: &str) -> Result<(), Failed> {
    let mut names = Names::of_x86();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates").join(name);
    let shipped_headers = folder.join("include");

    let mut findings = Vec::new();
    for path in files_below(&folder).into_iter().filter(|path| !path.starts_with(&shipped_headers)) {
        let text = std::fs::read_to_string(&path)?;
        for (line, number) in text.lines().zip(1..) {
            if let Some(found) = names.first_in(line) {
                findings.push(format!("{}:{number}: {found}", path.display()));
            }
        }
    }
    if findings.is_empty() { Ok(()) } else { Err(findings.join("\n").into()) }
}

struct Names {
    /// In lower case.
    listed: HashSet<String>,
    ordinary: HashSet<&'static str>,
    /// The identifiers that have been judged already.
    innocent: HashSet<String>,
}

impl Names {
    fn of_x86() -> Names {
        let mut listed = HashSet::new();
        for op in Op::ALL {
            for pattern in op.row().mnemonic.split(['|', ';']) {
                listed.extend(mnemonics(pattern.split_whitespace().next().unwrap_or_default()));
            }
        }
        listed.extend(LINUX.processors.features.iter().map(|feature| feature.name.to_owned()));
        listed.extend(LINUX.platform.attributes.iter().map(|&(name, _)| name.to_owned()));
        listed.extend(LINUX.conventions().map(|(_, convention)| convention.name.to_owned()));
        let public = LINUX.intrinsics.all().filter(|intrinsic| intrinsic.visibility() != Visibility::Internal);
        listed.extend(public.map(|intrinsic| intrinsic.name().to_ascii_lowercase()));
        Names { listed, ordinary: ORDINARY_WORDS.split_whitespace().collect(), innocent: HashSet::new() }
    }

    fn first_in(&mut self, line: &str) -> Option<String> {
        if let Some(phrase) = PHRASES.into_iter().find(|phrase| line.contains(phrase)) {
            return Some(phrase.to_owned());
        }
        // Two letters, as in `cx`, are a register only where assembly would write one.
        let mut marked = line.split(['%', '{']).skip(1).filter_map(|rest| rest.split([' ', ',', ')', '}', '"']).next());
        if line.contains("asm")
            && let Some(register) = marked.find(|word| is_register(word))
        {
            return Some(register.to_owned());
        }

        let identifiers = line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        for identifier in identifiers.filter(|it| !it.is_empty() && !FOREIGN_NAMES.contains(it)) {
            if self.innocent.contains(identifier) {
                continue;
            }
            if let Some(word) = words_in(identifier).into_iter().find(|word| self.contains(word)) {
                return Some(word);
            }
            self.innocent.insert(identifier.to_owned());
        }
        None
    }

    fn contains(&self, word: &str) -> bool {
        if self.ordinary.contains(word) {
            return false;
        }
        self.listed.contains(word)
            || STEMS.split_whitespace().any(|stem| word.starts_with(stem))
            || is_register(word) && !is_two_letters(word)
    }
}

/// GCC also lets a number stand for a register, which is no name.
fn is_register(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic()) && (LINUX.assembly.register_named)(word).is_some()
}

fn is_two_letters(word: &str) -> bool {
    word.len() == 2 && word.chars().all(|letter| letter.is_ascii_alphabetic())
}

/// All that a row's pattern may be printed as, also without its suffix.
fn mnemonics(pattern: &str) -> Vec<String> {
    let Some(position) = pattern.find(['*', '@', '#', '?']) else { return vec![pattern.to_owned()] };
    let choices = match &pattern[position..=position] {
        "*" => vec!["", "b", "w", "l", "q"],
        "@" => vec!["b", "w", "d", "q"],
        "#" => vec!["s", "d"],
        _ => Cc::ALL.map(Cc::name).to_vec(),
    };
    let before = &pattern[..position];
    let after = &pattern[position + 1..];
    choices.into_iter().flat_map(|choice| mnemonics(&format!("{before}{choice}{after}"))).collect()
}

/// An identifier, and its parts between underscores and before capitals, in lower case.
fn words_in(identifier: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in identifier.chars() {
        if letter == '_' || letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        if letter != '_' {
            spaced.push(letter);
        }
        previous = letter;
    }
    spaced.split_whitespace().chain([identifier]).map(str::to_ascii_lowercase).collect()
}
