//! Random C function types and structure layouts, as a file that two compilers each compile once.
//!
//! The macros `HERE` and `THERE` give each copy's functions their own names, and make it call the other copy's.
//! Some of the functions have `ms_abi`. How the wide vectors travel depends on the flags of the two compilers.
//! Caller and callee check every scalar that they receive, and print the seed of a signature that went wrong.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

/// Appends a line to a string, which cannot fail.
macro_rules! line {
    ($text:expr, $($format:tt)*) => { _ = writeln!($text, $($format)*) };
}

const PRELUDE: &str = "#include <stdarg.h>
#include <stddef.h>
int printf(const char *, ...);
#ifdef REFERENCE
#define HERE(name) reference_##name
#define THERE(name) subject_##name
/* GCC 12 passes these by reference, but its own va_arg does not follow the reference. */
#define IS_WORD(T) (sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8)
#define ms_va_arg(list, T) (IS_WORD(T) ? __builtin_va_arg(list, T) : *__builtin_va_arg(list, T *))
#else
#define ms_va_arg __builtin_va_arg
#define HERE(name) subject_##name
#define THERE(name) reference_##name
#endif
#define sysv_va_arg va_arg
typedef _Float16 v4h __attribute__((vector_size(4)));
typedef short v8 __attribute__((vector_size(8)));
typedef float v16 __attribute__((vector_size(16)));
typedef float v32f __attribute__((vector_size(32)));
typedef signed char v32c __attribute__((vector_size(32)));
typedef double v64d __attribute__((vector_size(64)));
typedef short v64s __attribute__((vector_size(64)));
static void fail(const char *what) { printf(\"%s\\n\", what); }
";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scalar {
    /// With this many bits of value.
    Integer(u32),
    /// `_Float16`, which has few digits.
    Half,
    ComplexHalf,
    Real,
    Complex,
    Pointer,
    /// With this many lanes.
    Vector(u32),
}

/// The first six are changed by the promotions of a variadic call.
const SCALARS: [(&str, Scalar); 26] = [
    ("_Bool", Scalar::Integer(1)),
    ("signed char", Scalar::Integer(8)),
    ("unsigned char", Scalar::Integer(8)),
    ("short", Scalar::Integer(16)),
    ("unsigned short", Scalar::Integer(16)),
    ("float", Scalar::Real),
    ("int", Scalar::Integer(32)),
    ("unsigned", Scalar::Integer(32)),
    ("long", Scalar::Integer(64)),
    ("unsigned __int128", Scalar::Integer(128)),
    ("double", Scalar::Real),
    ("long double", Scalar::Real),
    ("_Float128", Scalar::Real),
    ("float _Complex", Scalar::Complex),
    ("double _Complex", Scalar::Complex),
    ("long double _Complex", Scalar::Complex),
    ("char *", Scalar::Pointer),
    ("_Float16", Scalar::Half),
    ("_Float16 _Complex", Scalar::ComplexHalf),
    ("v4h", Scalar::Vector(2)),
    ("v8", Scalar::Vector(4)),
    ("v16", Scalar::Vector(4)),
    ("v32f", Scalar::Vector(8)),
    ("v32c", Scalar::Vector(32)),
    ("v64d", Scalar::Vector(8)),
    ("v64s", Scalar::Vector(32)),
];
/// Those from here on have more than 16 bytes.
const FIRST_WIDE: usize = 22;
const PROMOTED: usize = 6;

/// The path to a scalar within a value, and what it holds.
type Leaf = (String, String);

/// A type and a value of it.
struct Sample {
    ty: String,
    leaves: Vec<Leaf>,
}

impl Sample {
    fn define(&self, name: &str) -> String {
        let stores: String = self.leaves.iter().map(|(path, value)| format!(" {name}{path} = {value};")).collect();
        format!("{} {name};{stores}", self.ty)
    }

    fn check(&self, name: &str, seed: u64) -> String {
        let tests: String = self.leaves.iter().map(|(path, value)| format!("{name}{path} != {value} || ")).collect();
        format!("if ({tests}0) fail(\"{seed}: {name}\");")
    }
}

struct Generator<'a> {
    text: &'a mut String,
    random: Rng,
    seed: u64,
    /// Positions in [`SCALARS`]: a few, so that registers of one kind run out.
    palette: Vec<usize>,
    records: u32,
    /// Constant expressions on which the two compilers must agree.
    measures: Vec<String>,
}

impl Generator<'_> {
    fn scalar(&mut self, index: usize, width: Option<u32>) -> Sample {
        let (ty, kind) = SCALARS[index];
        let real = |random: &mut Rng| format!("{}.25", random.i32(-9999..9999));
        let half = |random: &mut Rng| format!("{}.25", random.i8(..));
        let value = match (kind, width) {
            (Scalar::Integer(1), _) => self.random.u8(0..2).to_string(),
            (Scalar::Integer(128), None) => {
                format!("(({ty}){}u << 64 | {}u)", self.random.u64(..), self.random.u64(..))
            }
            (Scalar::Integer(bits), _) => {
                let spare = 64 - width.unwrap_or(bits).clamp(1, 64);
                match ty.starts_with("unsigned") {
                    true => format!("{}u", self.random.u64(..) >> spare),
                    false => (self.random.i64(i64::MIN + 1..) >> spare).to_string(),
                }
            }
            (Scalar::Half, _) => half(&mut self.random),
            (Scalar::ComplexHalf, _) => format!("({} + {}i)", half(&mut self.random), half(&mut self.random)),
            (Scalar::Real, _) => real(&mut self.random),
            (Scalar::Complex, _) => format!("({} + {}i)", real(&mut self.random), real(&mut self.random)),
            (Scalar::Pointer, _) => format!("(char *){}u", self.random.u64(..)),
            (Scalar::Vector(lanes), _) => {
                let mut chosen = vec![0, lanes / 2, lanes - 1];
                chosen.dedup();
                let leaf = |lane: u32| (format!("[{lane}]"), self.random.i8(..).to_string());
                return Sample { ty: ty.to_owned(), leaves: chosen.into_iter().map(leaf).collect() };
            }
        };
        Sample { ty: ty.to_owned(), leaves: vec![(String::new(), value)] }
    }

    fn sample(&mut self, depth: u32, is_variadic: bool) -> Sample {
        if self.random.u32(..2 + depth * 3) == 0 && depth < 3 {
            // Against the ABI, GCC 12 passes some of these in a register, where its own va_arg does not look.
            let may_be_wide_vector = self.palette.iter().any(|&index| index >= FIRST_WIDE);
            if !(is_variadic && may_be_wide_vector) {
                return self.record(depth);
            }
        }
        let index = self.palette[self.random.usize(..self.palette.len())];
        self.scalar(if is_variadic { index.max(PROMOTED) } else { index }, None)
    }

    fn attribute(&mut self) -> String {
        match self.random.u8(..20) {
            0 | 1 => " __attribute__((packed))".to_owned(),
            2 => format!(" __attribute__((aligned({})))", 1 << self.random.u8(..6)),
            _ => String::new(),
        }
    }

    fn record(&mut self, depth: u32) -> Sample {
        self.records += 1;
        let is_union = self.random.u8(..5) == 0;
        let ty = format!("{} t{}_{}", if is_union { "union" } else { "struct" }, self.seed, self.records);
        let mut members = String::new();
        let mut leaves = Vec::new();
        for number in 0..[0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6][self.random.usize(..15)] {
            let (declaration, own) = self.member(&ty, &format!("m{number}"), depth, !leaves.is_empty());
            members += &format!(" {declaration}{};", self.attribute());
            if !is_union {
                leaves.extend(own);
            } else if leaves.is_empty() || self.random.bool() {
                leaves = own;
            }
        }
        let attribute = self.attribute();
        let pack = (self.random.u8(..20) == 0).then(|| 1 << self.random.u8(..4));
        match pack {
            Some(bytes) => line!(self.text, "#pragma pack({bytes})\n{ty} {{{members} }}{attribute};\n#pragma pack()"),
            None => line!(self.text, "{ty} {{{members} }}{attribute};"),
        }
        self.measures.extend([format!("sizeof({ty})"), format!("_Alignof({ty})")]);
        Sample { ty, leaves }
    }

    /// A record of nothing but unnamed bit-fields is undefined, so only one that `has_data` already gets any.
    fn member(&mut self, record: &str, name: &str, depth: u32, has_data: bool) -> (String, Vec<Leaf>) {
        let index = self.palette[self.random.usize(..self.palette.len())];
        if let (ty, Scalar::Integer(bits)) = SCALARS[index]
            && self.random.u8(..3) == 0
        {
            let width = if self.random.u8(..8) == 0 { 0 } else { self.random.u32(1..=bits) };
            if width == 0 || self.random.u8(..8) == 0 && has_data {
                return (format!("{ty} :{width}"), Vec::new());
            }
            let value = self.scalar(index, Some(width)).leaves.remove(0).1;
            return (format!("{ty} {name}:{width}"), vec![(format!(".{name}"), value)]);
        }
        let Sample { ty, leaves } = self.sample(depth + 1, false);
        self.measures.push(format!("offsetof({record}, {name})"));
        let at =
            |suffix: String| leaves.iter().map(move |(path, value)| (format!(".{name}{suffix}{path}"), value.clone()));
        match self.random.u32(..24) {
            length @ 0..5 => {
                let ends = (0..length).filter(|&element| element == 0 || element == length - 1);
                (format!("{ty} {name}[{length}]"), ends.flat_map(|element| at(format!("[{element}]"))).collect())
            }
            _ => (format!("{ty} {name}"), at(String::new()).collect()),
        }
    }

    fn signature(&mut self) {
        let seed = self.seed;
        let count = self.random.usize(1..=[3, 6, 12][self.seed as usize % 3]);
        let fixed = if self.random.u8(..4) == 0 { self.random.usize(1..=count) } else { count };
        let result = self.sample(0, false);
        let arguments: Vec<Sample> = (0..count).map(|it| self.sample(0, fixed < count && it + 1 >= fixed)).collect();
        let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
        let parameters = list(&mut arguments[..fixed].iter().enumerate().map(|(at, it)| format!("{} a{at}", it.ty)));
        let parameters = if fixed < count { parameters + ", ..." } else { parameters };
        let convention = if self.random.u8(..4) == 0 { "ms" } else { "sysv" };
        let heading = format!("__attribute__(({convention}_abi)) {}", result.ty);
        let text = &mut *self.text;

        line!(text, "const int HERE(measures{seed})[] = {{ 0, {} }};", self.measures.join(", "));
        line!(text, "{heading} HERE(callee{seed})({parameters}) {{");
        if fixed < count {
            line!(
                text,
                "  __builtin_{convention}_va_list rest;\n  __builtin_{convention}_va_start(rest, a{});",
                fixed - 1
            );
            for (at, argument) in arguments.iter().enumerate().skip(fixed) {
                line!(text, "  {0} a{at} = {convention}_va_arg(rest, {0});", argument.ty);
            }
            line!(text, "  __builtin_{convention}_va_end(rest);");
        }
        for (at, argument) in arguments.iter().enumerate() {
            line!(text, "  {}", argument.check(&format!("a{at}"), seed));
        }
        line!(text, "  {}\n  return result;\n}}", result.define("result"));

        line!(text, "extern const int THERE(measures{seed})[];\n{heading} THERE(callee{seed})({parameters});");
        line!(text, "void HERE(caller{seed})(void) {{");
        let measures = self.measures.len();
        line!(text, "  for (int i = 1; i <= {measures}; i++)");
        line!(text, "    if (HERE(measures{seed})[i] != THERE(measures{seed})[i]) fail(\"{seed}: layout\");");
        for (at, argument) in arguments.iter().enumerate() {
            line!(text, "  {}", argument.define(&format!("a{at}")));
        }
        let names = list(&mut (0..count).map(|at| format!("a{at}")));
        line!(text, "  {} result = THERE(callee{seed})({names});\n  {}\n}}", result.ty, result.check("result", seed));
    }
}

/// One signature for each seed. The copy compiled with `-DREFERENCE` has `main`; a good run prints nothing.
pub fn signatures(seeds: Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    for seed in seeds.clone() {
        let mut random = Rng::with_seed(seed);
        // Those that share registers within a structure come up more often.
        let scalar =
            |random: &mut Rng| random.choice((0..SCALARS.len()).chain([2, 5, 5, 5, 6, 8, 10, 10]).collect::<Vec<_>>());
        let palette = (0..random.usize(1..6)).flat_map(|_| scalar(&mut random)).collect();
        Generator { text: &mut text, random, seed, palette, records: 0, measures: Vec::new() }.signature();
    }
    line!(text, "#ifdef REFERENCE\nint main(void) {{");
    for seed in seeds {
        line!(text, "  void THERE(caller{seed})(void); HERE(caller{seed})(); THERE(caller{seed})();");
    }
    text + "}\n#endif\n"
}
