//! The flags that change what a C program means, beyond the dialect that the preprocessor holds.

use std::fmt::Debug;
use std::sync::Arc;

use weft_ir::{CodeFlags, CodeOptions, Features, FunctionFlags, Optimization, Sanitization, Target, TlsModel};
use weft_target::{AttributeFault, FeatureChoice};

/// Reads the flags in `optimize` attributes and pragmas, which are those of the command line.
pub trait FlagReader: Debug + Send + Sync {
    /// The options of a function that adds these flags to the unit's.
    fn read(&self, flags: &[String]) -> Result<Options, FlagFault>;
}

#[derive(Clone, Debug)]
pub enum FlagFault {
    /// It is unknown, or cannot differ from function to function. GCC warns and goes on.
    Bad,
    Refused(String),
}

/// How much care products and quotients of complex floats take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ComplexRules {
    /// Infinities are recovered from NaNs, and a quotient is scaled against overflow.
    #[default]
    AnnexG,
    /// `-fcx-fortran-rules`: a product recovers nothing.
    Fortran,
    /// `-fcx-limited-range`: the textbook's formulas.
    LimitedRange,
}

/// How much of the source goes into the module's declarations. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Describe {
    #[default]
    Nothing,
    /// The variable in each slot, with its type, but not the members of structures.
    Variables,
    /// And the place of each instruction: `-g1`.
    Lines,
    /// All that a debugger needs.
    Everything,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
    Internal,
}

/// `-finstrument-functions`
#[derive(Clone, Debug, Default)]
pub struct FunctionHooks {
    pub is_on: bool,
    /// A function is exempt if its name holds one of these.
    pub excluded_names: Vec<String>,
    /// Likewise for the name of its file.
    pub excluded_files: Vec<String>,
}

bitflags::bitflags! {
    /// `-fsanitize-coverage=`
    #[derive(Clone, Copy, Debug, Default)]
    pub struct FuzzingHooks: u8 {
        const BLOCKS = 1;
        const COMPARISONS = 2;
    }
}

/// The front end's part of the command line. The default is GCC's.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: &'static Target,
    /// What the `-m` flags say of the processor.
    pub feature_choice: FeatureChoice,
    /// What that comes to. See [`Self::choose_features`].
    pub features: Features,
    /// No function can be chosen when the program is loaded, so `target_clones` makes only the default version.
    pub lacks_dispatch: bool,
    /// Any level above `-O0`.
    pub optimize: bool,
    /// `-Og`: as without optimization, each statement leaves some code, and unused `static` definitions stay.
    pub favours_debugger: bool,
    pub describe: Describe,
    /// Says whether the next function gets an outline. A pragma may turn a warning on halfway through the unit.
    pub wants_outline: Option<fn(&weft_pp::Diagnostics) -> bool>,
    /// Gives each function the landmarks that coverage and profiles need.
    pub marks_landmarks: bool,
    pub function_hooks: FunctionHooks,
    pub fuzzing_hooks: FuzzingHooks,
    /// Lowers the `static` functions that nothing refers to at every level.
    pub keep_statics: bool,
    /// `-ftoplevel-reorder` or its opposite; by default the level decides.
    pub toplevel_reorder: Option<bool>,
    /// `-fsigned-char` or `-funsigned-char`. Without either, the target decides.
    pub signed_char: Option<bool>,
    /// `-fshort-enums`.
    pub short_enums: bool,
    /// `-fshort-wchar`.
    pub short_wchar: bool,
    /// `-fpack-struct=N`.
    pub pack_struct: Option<u32>,
    /// `-fpack-struct`: every structure has the attribute `packed`, and `#pragma pack` has no effect.
    pub all_packed: bool,
    /// `-mms-bitfields`: every record has the attribute `ms_struct`, unless it has `gcc_struct`.
    pub whole_units: bool,
    /// `-fsso-struct=big-endian`.
    pub big_endian_records: bool,
    /// `-fms-extensions`: any structure or union may be an unnamed member.
    pub ms_extensions: bool,
    /// `-fplan9-extensions`: so too, and such a member is also reached by its typedef's name and by conversion.
    pub plan9_extensions: bool,
    /// `-fwrapv`: signed arithmetic wraps.
    pub wrapv: bool,
    /// `-fno-strict-aliasing`.
    pub no_strict_aliasing: bool,
    /// `-frounding-math`: inexact arithmetic inside functions waits for the rounding mode at run time.
    pub rounding_math: bool,
    /// `-fcommon`.
    pub common: bool,
    /// `-fgnu89-inline` or its negation. Without either, the dialect decides.
    pub gnu89_inline: Option<bool>,
    /// `-fno-builtin` or `-ffreestanding`: only `__builtin_` names have a known meaning.
    pub no_builtin: bool,
    /// The names in `-fno-builtin-NAME`.
    pub no_builtin_names: Vec<String>,
    /// `-fvisibility=`, for definitions that state none.
    pub visibility: Visibility,
    /// `-ftls-model=`.
    pub tls_model: Option<TlsModel>,
    /// `-ftrapv`: signed overflow stops the program.
    pub trapv: bool,
    /// `-fexceptions`: another language may unwind through this code.
    pub exceptions: bool,
    /// `-fno-sanitize-address-use-after-scope`.
    pub ignores_scopes: bool,
    /// `-fno-math-errno`.
    pub no_math_errno: bool,
    /// `-fexcess-precision=16`: each operation on `_Float16` is rounded to that type.
    pub no_excess_precision: bool,
    pub complex_rules: ComplexRules,
    /// What `-fnon-call-exceptions`, `-fno-delete-null-pointer-checks` and their kind say about every function.
    pub function_flags: FunctionFlags,
    /// What `-fstack-protector`, `-mno-red-zone` and their kind ask of every function's code.
    pub code_options: CodeOptions,
    /// `-fsanitize=` and its kin.
    pub sanitization: Sanitization,
    /// `-fstack-protector-explicit`: only the attribute `stack_protect` gives a canary.
    pub explicit_stack_protector: bool,
    /// `-mcmodel=medium`: large objects may lie at any distance from the code.
    pub has_large_data: bool,
    /// `-mlarge-data-threshold=`.
    pub large_data_threshold: Option<u64>,
    /// `--param=ssp-buffer-size`.
    pub ssp_buffer_size: Option<u64>,
    /// `-ftrivial-auto-var-init=`: the byte that fills a local variable without an initializer.
    pub variable_fill: Option<u8>,
    pub flag_reader: Option<Arc<dyn FlagReader>>,
    /// The macros that tell of these options, of those that `#pragma GCC optimize` defines and undefines.
    pub optimize_macros: Vec<&'static str>,
    /// What every function asks of the optimizer itself.
    pub optimization: Option<Box<Optimization>>,
    /// `-falign-functions=`, in bytes.
    pub function_align: Option<u32>,
    /// `-fkeep-inline-functions`.
    pub keep_inline_functions: bool,
    /// `-fkeep-static-functions`.
    pub keep_static_functions: bool,
    /// `-fno-zero-initialized-in-bss`.
    pub zeros_in_data: bool,
    /// `-fasm` or its negation: whether `asm` and `typeof` are keywords. Without either, the dialect decides.
    pub gnu_keywords: Option<bool>,
    /// `-funsigned-bitfields`.
    pub unsigned_bit_fields: bool,
    /// `-fstrict-volatile-bitfields`.
    pub strict_volatile_bit_fields: bool,
    /// `-flax-vector-conversions`.
    pub lax_vector_conversions: bool,
    /// `-fallow-parameterless-variadic-functions`.
    pub parameterless_variadic: bool,
}

impl Options {
    pub fn char_is_signed(&self) -> bool {
        self.signed_char.unwrap_or(self.target.layout.char_is_signed)
    }

    /// Takes on the choice, and all that follows from it.
    pub fn choose_features(&mut self, choice: FeatureChoice) {
        self.feature_choice = choice;
        self.features = choice.features(self.target.processors);

        let vector_bytes = choice.preferred_vector_bytes();
        let flags = &mut self.code_options.flags;
        flags.set(CodeFlags::EXACT_FEATURES, choice.is_exact());
        flags.set(CodeFlags::PREFER_16_BYTE_VECTORS, vector_bytes == Some(16));
        flags.set(CodeFlags::PREFER_32_BYTE_VECTORS, vector_bytes == Some(32));

        let enabled = choice.enabled(self.target.processors);
        let needed = &self.target.processors.register_features;
        flags.set(CodeFlags::NO_VECTOR_CODE, !enabled.contains(needed.vector_code));
        flags.set(CodeFlags::NO_VECTOR_REGISTERS, !enabled.contains(needed.vector_registers));
        flags.set(CodeFlags::NO_FLOAT_STACK, !enabled.contains(needed.float_stack));
    }

    /// The options of a function with this text in its `target` attribute.
    pub(crate) fn with_target<'t>(&self, text: &'t str) -> Result<Options, AttributeFault<'t>> {
        let mut options = self.clone();
        options.choose_features(self.feature_choice.with_attribute(self.target.processors, text)?);
        Ok(options)
    }

    /// The most that `_Alignof` says of a type, and what `alloca` gives.
    pub(crate) fn biggest_alignment(&self) -> u32 {
        (self.target.processors.biggest_alignment)(self.features)
    }

    /// Whether the processor can compare and exchange 16 bytes.
    pub(crate) fn has_wide_atomics(&self) -> bool {
        self.features.contains(self.target.processors.wide_atomics)
    }
}
