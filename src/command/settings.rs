//! What the command line asks for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::math::Math;
use super::specs::LinkSpecs;
use weft_pp::{PrefixMap, PrintStyle};

/// How far the inputs are taken. The earliest that is asked for wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Dependencies,
    Preprocess,
    Check,
    Ir,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Header,
    Preprocessed,
    Ir,
    Assembly,
    AssemblyToPreprocess,
}

/// An input, or a word for the linker. Their order matters.
#[derive(Clone, Debug)]
pub enum Argument {
    Source(PathBuf, Language),
    LinkerFile(PathBuf),
    LinkerFlag(OsString),
}

impl Argument {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Argument::Source(path, _) | Argument::LinkerFile(path) => Some(path),
            Argument::LinkerFlag(_) => None,
        }
    }
}

/// A question whose answer is all that the command does.
#[derive(Clone, Debug)]
pub enum Query {
    Help,
    Version,
    MajorVersion,
    FullVersion,
    Target,
    Sysroot,
    SearchFolders,
    Program(PathBuf),
    File(PathBuf),
    Text(&'static str),
}

#[derive(Clone, Debug)]
pub enum Target {
    Verbatim(OsString),
    Quoted(PathBuf),
}

#[derive(Clone, Debug)]
pub struct SourceLine {
    pub file: PathBuf,
    pub line: u32,
}

/// `--html`
#[derive(Clone, Debug)]
pub struct Page {
    pub function: String,
    pub path: PathBuf,
}

/// What is counted when the program runs, and where the files go.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// `-fprofile-generate`, which is the default of the next two.
    pub generates_profile: bool,
    pub arcs: Option<bool>,
    pub values: Option<bool>,
    /// `-ftest-coverage`
    pub notes: bool,
    pub update: Option<weft_gcov::Update>,
    /// For the `.gcda` files.
    pub folder: Option<PathBuf>,
    /// What their names there leave out.
    pub prefix_path: Option<PathBuf>,
    pub notes_path: Option<PathBuf>,
    /// These two change the names of the sources in the notes.
    pub absolute_paths: bool,
    pub prefix_map: PrefixMap,
    pub only_files: Vec<regex_lite::Regex>,
    pub excluded_files: Vec<regex_lite::Regex>,
}

impl Coverage {
    pub fn has_counters(&self) -> bool {
        self.arcs.unwrap_or(self.generates_profile)
    }

    pub fn has_values(&self) -> bool {
        self.values.unwrap_or(self.generates_profile)
    }
}

/// What shapes the names of the files that are made beside the output.
#[derive(Clone, Debug, Default)]
pub struct AuxiliaryNames {
    pub folder: AuxiliaryFolder,
    /// `-dumpbase`
    pub base: Option<OsString>,
    /// `-dumpbase-ext`
    pub base_suffix: OsString,
}

#[derive(Clone, Debug, Default)]
pub enum AuxiliaryFolder {
    #[default]
    OfOutput,
    Working,
    /// `-dumpdir`, which need not end in a slash.
    Prefix(OsString),
}

/// The `-M` flags.
#[derive(Clone, Debug, Default)]
pub struct DependencyRule {
    pub wanted: bool,
    pub skip_system_headers: bool,
    pub phony_headers: bool,
    pub file: Option<PathBuf>,
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    PositionIndependent,
    Fixed,
    Static,
    StaticPositionIndependent,
    Shared,
    Relocatable,
}

#[derive(Clone, Debug)]
pub struct Linking {
    pub linker: String,
    /// The last of `-pie`, `-no-pie`, `-shared` and `-static-pie`.
    pub asked: Product,
    pub is_static: bool,
    pub relocatable: bool,
    pub folders: Vec<PathBuf>,
    pub export_dynamic: bool,
    pub strip: bool,
    pub static_libgcc: bool,
    /// Those whose libraries `-static-libasan` and its kin put into the product.
    pub static_sanitizers: weft_ir::Sanitizers,
    pub no_start_files: bool,
    /// `-pg`: the start file sets up the profiler, which writes `gmon.out` at exit.
    pub starts_profiler: bool,
    pub no_default_libraries: bool,
    pub no_c_library: bool,
    /// `-mmusl` or `-mglibc`
    pub musl: Option<bool>,
    pub specs: LinkSpecs,
}

impl Default for Linking {
    fn default() -> Linking {
        Linking {
            linker: "ld".into(),
            asked: Product::PositionIndependent,
            is_static: false,
            relocatable: false,
            folders: Vec::new(),
            export_dynamic: false,
            strip: false,
            static_libgcc: false,
            static_sanitizers: weft_ir::Sanitizers::empty(),
            no_start_files: false,
            starts_profiler: false,
            no_default_libraries: false,
            no_c_library: false,
            musl: None,
            specs: LinkSpecs::default(),
        }
    }
}

impl Linking {
    pub fn product(&self) -> Product {
        match self.asked {
            _ if self.relocatable => Product::Relocatable,
            Product::PositionIndependent | Product::Fixed if self.is_static => Product::Static,
            asked => asked,
        }
    }
}

/// Where the code may be loaded. The number is that of `__PIC__`: 1 for `-fpic`, 2 for `-fPIC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Fixed,
    Executable(u8),
    Library(u8),
}

impl Placement {
    pub fn output(self) -> weft_ir::Output {
        match self {
            Placement::Fixed => weft_ir::Output::Executable,
            Placement::Executable(_) => weft_ir::Output::PositionIndependentExecutable,
            Placement::Library(_) => weft_ir::Output::SharedLibrary,
        }
    }
}

impl Default for Placement {
    fn default() -> Placement {
        Placement::Executable(2)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub stage: Stage,
    pub arguments: Vec<Argument>,
    pub output: Option<PathBuf>,
    pub auxiliary: AuxiliaryNames,
    /// `-save-temps`
    pub saves_temporaries: bool,
    pub queries: Vec<Query>,
    /// For `--run`: the program's name, then its arguments.
    pub run: Option<Vec<OsString>>,
    /// For `--interpret`: how many steps a run may take.
    pub interpret: Option<u64>,
    /// The `-x` in force, while the arguments are being read.
    pub language: Option<Language>,

    pub preprocessor: weft_pp::Options,
    pub print_style: PrintStyle,
    pub dependencies: DependencyRule,
    pub c: weft_c::Options,
    pub optimizer: weft_opt::Options,
    pub backend: weft_x64::Options,
    pub linking: Linking,

    pub placement: Placement,
    /// `-fasynchronous-unwind-tables`, on by default, and `-funwind-tables`, or their opposites.
    pub unwind_tables: [Option<bool>; 2],
    /// `-fexceptions` or its opposite. Without either, `-fnon-call-exceptions` decides.
    pub exceptions: Option<bool>,
    pub function_sections: bool,
    pub data_sections: bool,
    /// `-fno-reorder-functions`
    pub keeps_function_order: bool,
    /// `-fno-align-functions`
    pub packs_functions: bool,
    /// What `-fcf-protection=` leaves out: 1 for branches, or 2 for returns.
    pub unprotected_transfers: u32,
    /// `-fno-ident`
    pub no_ident: bool,
    /// `-masm=intel`
    pub intel_syntax: bool,
    /// The flags that choose the code, and whether `-frecord-gcc-switches` puts them in the object.
    pub code_flags: Vec<String>,
    pub records_flags: bool,
    /// `-fstack-usage`
    pub stack_usage: bool,
    pub coverage: Coverage,
    pub profile: ProfileUse,
    pub debug: Debugging,
    pub debug_prefix_map: PrefixMap,
    pub lto: bool,
    pub pthread: bool,
    pub math: Math,
    /// The last of `-m16`, `-m32` and `-mx32`, unless `-m64` follows it.
    pub foreign_mode: Option<ForeignMode>,
    pub assembler_arguments: Vec<OsString>,
    /// `-B`
    pub tool_folders: Vec<PathBuf>,
    /// `-specs=`, while the arguments are being read.
    pub spec_files: Vec<PathBuf>,

    /// Weft is a library in another program, whose standard error is not to be written to.
    pub is_embedded: bool,
    pub verbose: bool,
    /// `-###`
    pub dry_run: bool,
    pub colour: Option<bool>,
    pub diagnostics_format: DiagnosticsFormat,
    pub explain: Option<SourceLine>,
    pub page: Option<Page>,
    pub stats: bool,
    pub time_report: bool,
    pub memory_report: bool,
    /// Warnings about the command line itself.
    pub complaints: Vec<String>,
    /// Those that `-Werror` leaves alone, since GCC takes the same command line in silence.
    pub remarks: Vec<String>,
}

impl Settings {
    pub fn target(&self) -> &'static weft_ir::Target {
        self.c.target
    }

    pub fn stop_after(&mut self, stage: Stage) {
        self.stage = self.stage.min(stage);
    }

    pub fn pass_to_linker(&mut self, words: impl IntoIterator<Item: Into<OsString>>) {
        self.arguments.extend(words.into_iter().map(|word| Argument::LinkerFlag(word.into())));
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.arguments.iter().filter_map(Argument::path)
    }
}

/// A mode of the processor for which Weft compiles nothing, but `as` can assemble.
#[derive(Clone, Copy, Debug)]
pub struct ForeignMode {
    pub flag: &'static str,
    pub assembler_flag: &'static str,
    /// How the predefined macros differ, if assembly can be preprocessed: a line `NAME` removes one, and `NAME=BODY` sets it.
    pub macros: Option<&'static str>,
}

/// What the `-g` flags ask for.
#[derive(Clone, Copy, Debug)]
pub struct Debugging {
    /// From 0 to 3.
    pub level: u8,
    /// Of DWARF.
    pub version: u16,
    /// `-gz=`, by the name that `as` and `ld` have for it.
    pub compression: Option<&'static str>,
    /// `-gsplit-dwarf`
    pub is_split: bool,
    /// `-grecord-gcc-switches`
    pub records_flags: bool,
}

impl Default for Debugging {
    fn default() -> Debugging {
        Debugging { level: 0, version: 5, compression: None, is_split: false, records_flags: true }
    }
}

/// `-fprofile-use` and its kin.
#[derive(Clone, Debug, Default)]
pub struct ProfileUse {
    pub is_used: bool,
    /// A folder, or a `.gcda` file.
    pub path: Option<PathBuf>,
    /// `-fprofile-partial-training`: a function that never ran may still be important.
    pub is_partial: bool,
    /// `-fprofile-correction`
    pub expects_races: bool,
    /// `-fauto-profile`
    pub wants_samples: bool,
}

/// `-fdiagnostics-format=`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DiagnosticsFormat {
    #[default]
    Text,
    Json,
    Sarif,
}

impl DiagnosticsFormat {
    pub const NAMES: [(&str, Self); 3] = [("text", Self::Text), ("json", Self::Json), ("sarif-stderr", Self::Sarif)];
}
