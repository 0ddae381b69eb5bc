//! libgcc's conversions of `_Float16`, whose bits travel at the low end of a `float`.

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::given::{Answer, Given};
use crate::bits::Bits;
use crate::machine::Interpreter;
use crate::stop::Reason;

pub fn call(_: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    let conversion = match name {
        "__extendhfsf2" => |bits| convert::<Half, Single>(bits & 0xffff),
        "__truncsfhf2" => convert::<Single, Half>,
        "__truncdfhf2" => convert::<Double, Half>,
        "__truncxfhf2" => convert::<X87DoubleExtended, Half>,
        "__trunctfhf2" => convert::<Quad, Half>,
        _ => return Ok(None),
    };

    let argument = given.get(0)?;
    if !argument.bits.is_definite(argument.ty) {
        return Err(Reason::Unspecified);
    }
    Ok(Some(Bits::fixed(conversion(argument.bits.value))))
}

fn convert<Source: FloatConvert<Target>, Target: Float>(bits: u128) -> u128 {
    Source::from_bits(bits).convert(&mut false).value.to_bits()
}
