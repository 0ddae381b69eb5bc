//! The table of passes: what each is called, from which level it runs, and which of GCC's flags switch it.
//!
//! [`crate::pipeline`] says what each one runs, and when.

use weft_ir::Level;

/// Defines [`Pass`] from rows of the form `Variant "name" LEVEL ["flag", ...]`.
macro_rules! passes {
    ($($variant:ident $name:literal $level:ident [$($flag:literal),*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass { $($variant),* }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Pass::$variant => $name),* }
            }

            /// The lowest level at which it runs unasked.
            pub fn lowest_level(self) -> Level {
                match self { $(Pass::$variant => Level::$level),* }
            }

            /// Each `FLAG` for which `-fFLAG` turns it on and `-fno-FLAG` off.
            pub fn flags(self) -> &'static [&'static str] {
                match self { $(Pass::$variant => &[$($flag),*]),* }
            }
        }
    };
}

passes! {
    // On a module.
    ReturnsTwice "returns-twice" O0 [];
    PinStatics "pin-statics" O0 [];
    UnpinStatics "unpin-statics" O0 [];
    ApplyProfile "apply-profile" O0 [];
    PromoteValues "promote-values" O1 ["vpt"];
    OutsideCalls "outside-calls" O0 [];
    ScaleCounts "scale-counts" O0 [];
    SwitchTables "switch-tables" Os ["tree-switch-conversion"];
    CrcTables "crc-tables" O2 ["optimize-crc"];
    Specialize "specialize" O2 ["ipa-cp-clone"];
    Inline "inline" O1 ["inline"];
    Summaries "summaries" O1 ["ipa-modref", "ipa-pure-const"];
    Speculate "speculate" O2 [];
    DeclareSincos "declare-sincos" O1 [];
    InlineOnly "inline-only" O0 [];
    Unreferenced "unreferenced" O0 [];
    OnDemand "on-demand" O0 [];
    CallRanges "call-ranges" Os ["ipa-cp"];

    // Sanitizers.
    Redzones "redzones" O0 [];
    CheckAccesses "check-accesses" O0 [];
    GuardFrame "guard-frame" O0 [];
    StartThreadSanitizer "start-thread-sanitizer" O0 [];
    ReportAccesses "report-accesses" O0 [];

    // On values.
    Scalars "scalars" Og ["tree-sra"];
    Simplify "simplify" Og ["tree-fre"];
    DeadCode "dead-code" Og ["tree-dce"];
    KnownSizes "known-sizes" O1 [];
    ObjectSizes "object-sizes" Og [];
    Hints "hints" O0 [];
    Unpack "unpack" O1 [];
    Relax "relax" Og [];
    Divide "divide" Og [];
    Reciprocals "reciprocals" O1 [];
    Recurrences "float-recurrences" O1 [];
    Sink "sink" O1 ["tree-sink"];
    Slp "slp" O2 ["tree-vectorize", "tree-slp-vectorize"];
    Compact "compact" O0 [];

    // On calls.
    LinearRecursion "linear-recursion" Os [];
    ShareRecursion "share-recursion" O2 [];
    TailRecursion "tail-recursion" Os [];
    InlineRecursion "inline-recursion" O2 [];
    Sincos "sincos" O1 [];
    LibraryCalls "library-calls" O1 [];

    // On memory.
    DeadStores "dead-stores" O1 ["tree-dse"];
    DeadAllocations "dead-allocations" O1 [];
    Elide "elide" O1 [];
    JoinLoads "join-loads" Os ["tree-pre"];
    Merge "merge" Os ["store-merging"];

    // On branches.
    Predict "predict" Og ["guess-branch-probability"];
    Evident "evident" O0 [];
    Ranges "ranges" O1 ["tree-vrp"];
    LastRanges "last-ranges" Os [];
    Thread "thread" O1 ["thread-jumps"];
    ThreadEarly "thread-early" Os [];
    ThreadLoops "thread-loops" O1 [];
    ThreadRegions "thread-regions" O2 [];
    Split "split" O2 ["split-paths"];
    Isolate "isolate" O2 ["isolate-erroneous-paths-dereference"];
    Unreachable "unreachable" O1 [];
    SelectBounds "select-bounds" O1 [];
    IfConvert "if-convert" O1 ["if-conversion"];

    // On checks of undefined behaviour.
    Checks "checks" O1 [];
    LateChecks "late-checks" O0 [];
    Screen "screen" O2 [];
    LastChecks "last-checks" O1 [];

    // On loops.
    Rotate "rotate" O1 ["tree-ch"];
    Unroll "unroll" O1 ["peel-loops"];
    UnrollArrays "unroll-arrays" O1 ["peel-loops"];
    Peel "peel" O2 [];
    LastUnroll "last-unroll" O2 [];
    PartialUnroll "partial-unroll" O1 ["unroll-loops", "unroll-all-loops"];
    Unswitch "unswitch" O3 ["unswitch-loops"];
    Widen "widen" O1 ["tree-loop-ivcanon"];
    Hoist "hoist" O1 ["tree-loop-im", "move-loop-invariants"];
    Idioms "idioms" O2 ["tree-loop-distribute-patterns"];
    EmptyLoops "empty-loops" O1 [];
    Jam "jam" O2 ["loop-unroll-and-jam"];
    Reduce "reduce" O1 ["ivopts"];
    Vectorize "vectorize" O2 ["tree-vectorize", "tree-loop-vectorize"];
    Carry "carry" O1 ["predictive-commoning"];
    Countdown "countdown" O1 [];
}

impl Pass {
    pub fn from_name(name: &str) -> Option<Pass> {
        Pass::ALL.iter().copied().find(|pass| pass.name() == name)
    }

    /// The passes that `-fFLAG` switches.
    pub fn with_flag(flag: &str) -> impl Iterator<Item = Pass> {
        Pass::ALL.iter().copied().filter(move |pass| pass.flags().contains(&flag))
    }

    /// The pass that this one is a variant of, and is turned off with.
    pub fn family(self) -> Pass {
        match self {
            Pass::LastRanges | Pass::CallRanges => Pass::Ranges,
            Pass::Specialize => Pass::CallRanges,
            Pass::ThreadEarly | Pass::ThreadLoops | Pass::ThreadRegions => Pass::Thread,
            Pass::LastUnroll | Pass::Peel => Pass::Unroll,
            Pass::Screen => Pass::Unswitch,
            Pass::SelectBounds => Pass::IfConvert,
            Pass::ShareRecursion | Pass::InlineRecursion | Pass::Speculate => Pass::Inline,
            Pass::DeadAllocations | Pass::LastChecks => Pass::DeadCode,
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassSet {
    bits: u128,
}

impl PassSet {
    pub fn contains(self, pass: Pass) -> bool {
        self.bits >> pass as u32 & 1 != 0
    }

    pub fn insert(&mut self, pass: Pass) {
        self.bits |= 1 << pass as u32;
    }

    pub fn remove(&mut self, pass: Pass) {
        self.bits &= !(1 << pass as u32);
    }

    pub fn is_subset_of(self, other: PassSet) -> bool {
        self.bits & !other.bits == 0
    }
}
