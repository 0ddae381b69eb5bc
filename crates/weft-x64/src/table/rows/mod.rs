//! The table itself.
//!
//! A row is a name, an AT&T mnemonic, the operands, the encodings (which also say what widths there are), the effects,
//! and any feature needed. After `=>` come [its VEX and EVEX forms](super::extensions).
//!
//! | In a mnemonic | Stands for |
//! |---|---|
//! | `*`, `@`, `#` | The width's `b w l q`, its `b w d q`, and its `s d` |
//! | `?` | The condition |
//! | `^` | The length's `x y z`, where no register tells it |
//! | A vertical bar | Separates whole mnemonics, the last for the widest form |
//! | `/` | Comes before the mnemonic of the EVEX form, if that has its own |
//!
//! A mnemonic of SSE gains a `v` in the other forms. A row that begins with its own `v` has no legacy form.
//!
//! Each file is a macro that adds its rows to those so far and hands them on, so that one `Op` can name them all.

mod avx;
mod avx512_arithmetic;
mod avx512_moves;
mod crypto;
mod floats;
mod fused;
mod gathers;
mod general;
mod integers;
mod masks;
mod system;
mod x87;

use avx::avx_rows;
use avx512_arithmetic::avx512_arithmetic_rows;
use avx512_moves::avx512_moves_rows;
use crypto::crypto_rows;
use floats::floats_rows;
use fused::fused_rows;
use gathers::gathers_rows;
use general::general_rows;
use integers::integers_rows;
use masks::masks_rows;
use system::system_rows;
use weft_mach::Role;
use weft_target::Features;
use weft_target::x86_64::features;
use x87::x87_rows;

use super::encoding::*;
use super::extensions::{self, Extensions};
use super::field::*;
use super::registers::{R11, RAX, RBX, RCX, RDI, RDX, RSI, xmm};
use super::row::*;

macro_rules! table {
    ([] $(
        $(#[$doc:meta])* $op:ident $mnemonic:literal [$($field:expr),*] $encodings:expr, $effects:ident
        $(, $feature:ident)? $(=> $($word:ident)+)?;
    )*) => {
        /// An instruction, in whatever widths and lengths it has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Op { $($(#[$doc])* $op,)* }

        static ROWS: [Row; Op::ALL.len()] = [$({
            const FIELDS: &[Field] = &[$($field),*];
            const EXTENDED_ROLES: &[Role] = &extended_roles(FIELDS);
            let info = info(stringify!($op), &[$($field.role),*], EXTENDED_ROLES, $effects);
            Row::new($mnemonic, FIELDS, $encodings, Features::BASELINE$(.union(features::$feature))?, info)
        },)*];

        /// Apart from the rows, which are read for every instruction and so are kept small.
        static EXTENSIONS: [Extensions; Op::ALL.len()] = [$(Extensions::of(&[$($(extensions::$word),+)?]),)*];

        impl Op {
            pub const ALL: &'static [Op] = &[$(Op::$op,)*];

            /// The row that the table of intrinsics calls `name`.
            pub fn from_name(name: &str) -> Option<Op> {
                match name { $(stringify!($op) => Some(Op::$op),)* _ => None }
            }
        }
    };
}

general_rows! {[
    system_rows floats_rows integers_rows crypto_rows avx_rows fused_rows gathers_rows
    masks_rows avx512_moves_rows avx512_arithmetic_rows x87_rows table
]}

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub(super) fn extensions(self) -> &'static Extensions {
        &EXTENSIONS[self as usize]
    }
}
