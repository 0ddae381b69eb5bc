//! Compiles the table of intrinsics to static data that holds no pointers, so that it costs nothing at start-up.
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
//! **Signatures** use `void`, `char`, `short`, `int`, `llong`, their forms with `u`, `float`, `double`, the vectors that
//! `type NAME ELEMENT COUNT` declares, and pointers. `imm` is an `int` that must be constant by the time that code is
//! generated, `imm<N` one that must also be from 0 to below N, and `int<N` one that need be neither.
//!
//! **An instruction** is the name of a row in the back end's table, its width after a dot, and in parentheses its
//! inputs, unless they are the parameters in order. It becomes `Op::Intrinsic`. These words may follow:
//!
//! | Word | Says |
//! |---|---|
//! | `flag CONDITION` | The result is whether the instruction leaves this condition true |
//! | `computes FUNCTION.WIDTH` | That function of `computations.rs` gives the result for constants |
//! | `raises`, `rounds` | See `FloatUse` |
//! | `reads BYTES`, `writes BYTES`, `volatile`, `ordered` | See `Effect`; without one it is pure |
//!
//! **A formula** is made of parameters, numbers, calls of other rows, and the IR's operations with the type of their
//! lanes, as in `add.i32(a, b)` or `sext.i8.i32(a)`; `Operation` lists the rest. A value that is used as another type
//! keeps its low bits and is padded with zeros, and a number fills every lane. In a row that also has an instruction,
//! the formula takes its place once every `imm` and `int<N` is a constant in its range.
//!
//! **Families** say similar rows once. All the lists in a row and its headings, such as `{8,16}`, advance together.
//! `family` declares a table of words, and a row that names its columns, as in `{ps}`, is made for each of its lines.

mod families;
mod generate;
mod parse;

use std::path::Path;
use std::{env, fs};

const TABLE: &str = "src/x86_64/intrinsics/table.txt";

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");
    let text = fs::read_to_string(TABLE).expect("the table is readable");

    let table = parse::table(&text).unwrap_or_else(|fault| panic!("{TABLE}:{fault}"));
    let code = generate::rust(&table).unwrap_or_else(|fault| panic!("{TABLE}: {fault}"));

    let directory = env::var_os("OUT_DIR").expect("cargo names a directory");
    fs::write(Path::new(&directory).join("x86_64_intrinsics.rs"), code).expect("the directory is writable");
}
