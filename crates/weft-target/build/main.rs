//! Compiles the table of intrinsics to static data that holds no pointers, so that it costs nothing at start-up.
//!
//! The table is all the files of one directory. `common.txt` has what the others share.
//!
//! # The notation
//!
//! ```text
//! [smmintrin sse4_1]                 the header and the features of the rows below
//! int(m128i, imm<4)                  their C signature
//!     _mm_extract_epi32   Pextr.32 = extract.i32(a, b)
//! ```
//!
//! A row is a name and an *instruction*, or `=` and a *formula*, or both. The parameters are `a`, `b`, `c` and so on.
//! In place of a header, `builtin` makes names known everywhere, and `internal` only to formulas.
//!
//! ## Signatures
//!
//! The types are `void`, `char`, `short`, `int`, `llong`, their forms with `u`, `float`, `double`, pointers, and what
//! `type NAME ELEMENT` and `type NAME ELEMENT COUNT` declare. `32 char` stands for so many parameters.
//!
//! | Parameter | Is |
//! |---|---|
//! | `imm` | An `int` that must be constant by the time that code is generated; `uimm` is unsigned |
//! | `imm<N` | One that must also be from 0 to below N |
//! | `imm=1/2/4/8` | One that must be among these numbers, which are below 16 |
//! | `int<N` | One that need be neither constant nor in range |
//!
//! ## Instructions
//!
//! An instruction is the name of a row in the back end's table, its width after a dot, and in parentheses its inputs,
//! unless they are the parameters in order. It becomes `Op::Intrinsic`. An input is a parameter or a number, and an
//! immediate may combine those with `and`, `or` and `shl`. These words may follow:
//!
//! | Word | Says |
//! |---|---|
//! | `flag CONDITION` | The result is whether the instruction leaves this condition true |
//! | `computes FUNCTION.WIDTH` | That function of `computations.rs` gives each 16 bytes of the result for constants |
//! | `raises`, `rounds` | See `FloatUse` |
//! | `reads BYTES`, `writes BYTES`, `gathers`, `scatters`, `volatile`, `ordered` | See `Effect`; without one it is pure |
//! | `otherwise ROW` | That row does the same in a function that has its features, and lacks this one's |
//! | `length BITS` | Its vectors are so long, and not as long as the longest in the signature |
//! | `zeroing K`, `merging K OLD`, `updating K` | Parameter K is a write mask; see `Unselected` |
//! | `rounding R` | Parameter R says how it rounds |
//!
//! ## Forms
//!
//! After a line such as `forms plain mask maskz`, and until the next such line or heading, a row stands for each of
//! these forms of its instruction. `forms.rs` lists them. Only the plain one keeps the formula and the computation.
//!
//! ## Formulas
//!
//! A formula is made of parameters, numbers, calls of other rows, and the IR's operations with the type of their lanes,
//! as in `add.i32(a, b)` or `sext.i8.i32(a)`; `Operation` lists the rest. The number of lanes follows from the first
//! operand or from the row's result, unless the type gives it, as in `splat.i32x4(a)`. `each` stands for all the
//! parameters, and `each_reversed` for them from the last to the first.
//!
//! A value that is used as another type keeps its low bits and is padded with zeros, and a number fills every lane. In a
//! row that also has an instruction, the formula takes its place once every `imm` and `int<N` is a constant in its range.
//!
//! ## Families
//!
//! All the lists in a row and its headings, such as `{8,16}`, advance together. `family` declares a table of words, and
//! a row that names its columns, as in `{p}`, is made for each of its lines. The word `-` is empty. A family lasts to
//! the end of its file. It may use the columns of earlier ones in its words, and hides those that have its own names.

mod families;
mod forms;
mod generate;
mod parse;
mod row;

use std::path::{Path, PathBuf};
use std::{env, fs};

const TABLE: &str = "src/x86_64/intrinsics/table";
const COMMON: &str = "common.txt";

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");

    let entries = fs::read_dir(TABLE).expect("the table is a directory");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("the directory is readable").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.sort_by_key(|path| (!path.ends_with(COMMON), path.clone()));

    let mut reader = parse::Reader::default();
    for path in &paths {
        let text = fs::read_to_string(path).expect("the table is readable");
        reader.read_file(&text).unwrap_or_else(|fault| panic!("{}:{fault}", path.display()));
        if path.ends_with(COMMON) {
            reader.share_families();
        }
    }
    let code = generate::rust(&reader.table).unwrap_or_else(|fault| panic!("{TABLE}: {fault}"));

    let directory = env::var_os("OUT_DIR").expect("cargo names a directory");
    fs::write(Path::new(&directory).join("x86_64_intrinsics.rs"), code).expect("the directory is writable");
}
