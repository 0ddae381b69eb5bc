//! The intrinsics of x86-64: the files in `table/`, and the functions that they name.

mod computations;
mod shuffles;

use weft_ops::{Op, Type};

use super::features;
use crate::features::Features;
use crate::intrinsics::*;

pub(super) static INTRINSICS: Intrinsics = include!(concat!(env!("OUT_DIR"), "/x86_64_intrinsics.rs"));
