//! One argument of a call.

use weft_ir::{ByValue, Type};

use crate::bits::Bits;

#[derive(Clone, Copy)]
pub struct Argument {
    pub ty: Type,
    pub bits: Bits,
    pub by_value: Option<ByValue>,
}

impl Argument {
    pub fn scalar(ty: Type, bits: Bits) -> Argument {
        Argument { ty, bits, by_value: None }
    }
}
