//! Integer and pointer operations at any width.

use crate::flags::Promises;
use weft_ops::Op;
use weft_ops::Type;

/// Whether the signed and the unsigned form of an addition, subtraction or product wrap.
fn wraps(op: Op, ty: Type, a: u128, b: u128) -> (bool, bool) {
    let x = ty.signed(a);
    let y = ty.signed(b);
    let (signed, unsigned) = match op {
        Op::Add => (x.checked_add(y), a.checked_add(b)),
        Op::Sub => (x.checked_sub(y), a.checked_sub(b)),
        _ => (x.checked_mul(y), a.checked_mul(b)),
    };
    (signed.is_none_or(|it| ty.signed(it as u128) != it), unsigned.is_none_or(|it| it > ty.mask()))
}

fn high_product(ty: Type, a: u128, b: u128) -> u128 {
    if ty == Type::I128 { a.carrying_mul(b, 0).1 } else { (a * b) >> ty.bits() }
}

/// The nearest signed number that a lane's type has.
fn saturate(ty: Type, number: i128) -> u128 {
    let least = ty.signed(ty.sign_bit());
    number.clamp(least, !least) as u128
}

/// Fails if a promise was made and does not hold.
fn keep(promises: Promises, promise: Promises, holds: bool, reason: &'static str) -> Result<(), &'static str> {
    if holds || !promises.contains(promise) { Ok(()) } else { Err(reason) }
}

fn shift(op: Op, promises: Promises, ty: Type, a: u128, b: u128) -> Result<u128, &'static str> {
    let width = ty.bits();
    let count = if b < width.into() { b as u32 } else { (b % u128::from(width)) as u32 };
    keep(promises, Promises::IN_RANGE, b < width.into(), "shift count out of range")?;
    keep(promises, Promises::EXACT, a.trailing_zeros() >= count, "inexact shift")?;
    Ok(match op {
        Op::Shl => a << count,
        Op::LShr => a >> count,
        Op::AShr => (ty.signed(a) >> count) as u128,
        Op::RotL => a << count | a.unbounded_shr(width - count),
        _ => a >> count | a.unbounded_shl(width - count),
    })
}

fn divide(op: Op, promises: Promises, ty: Type, a: u128, b: u128) -> Result<u128, &'static str> {
    if b == 0 {
        return Err("division by zero");
    }
    let (quotient, remainder) = if matches!(op, Op::UDiv | Op::URem) {
        (a / b, a % b)
    } else if a == ty.sign_bit() && b == ty.mask() {
        return Err("division overflow");
    } else {
        ((ty.signed(a) / ty.signed(b)) as u128, (ty.signed(a) % ty.signed(b)) as u128)
    };
    keep(promises, Promises::EXACT, remainder == 0, "inexact division")?;
    Ok(if matches!(op, Op::SDiv | Op::UDiv) { quotient } else { remainder })
}

/// `ty` is the operands' type. The caller cuts the result to its width.
pub(super) fn evaluate(op: Op, promises: Promises, ty: Type, a: u128, b: u128) -> Result<u128, &'static str> {
    let x = ty.signed(a);
    let y = ty.signed(b);
    match op {
        Op::Add | Op::Sub | Op::Mul if !promises.is_empty() => {
            let (signed, unsigned) = wraps(op, ty, a, b);
            keep(promises, Promises::NSW, !signed, "signed overflow")?;
            keep(promises, Promises::NUW, !unsigned, "unsigned overflow")?;
        }
        Op::Abs => keep(promises, Promises::NSW, a != ty.sign_bit(), "signed overflow")?,
        Op::Clz | Op::Ctz => keep(promises, Promises::IN_RANGE, a != 0, "bit scan of zero")?,
        Op::PtrAdd => {
            let stays = b == 0 || (1..=ty.mask() as i128).contains(&(a as i128 + y));
            keep(promises, Promises::IN_RANGE, stays, "pointer overflow")?;
        }
        _ => {}
    }
    Ok(match op {
        Op::Add | Op::PtrAdd => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UMulHigh => high_product(ty, a, b),
        Op::SMulHigh => {
            high_product(ty, a, b).wrapping_sub(if x < 0 { b } else { 0 }).wrapping_sub(if y < 0 { a } else { 0 })
        }
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => divide(op, promises, ty, a, b)?,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR => shift(op, promises, ty, a, b)?,
        Op::SMin => x.min(y) as u128,
        Op::SMax => x.max(y) as u128,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SAddSat => saturate(ty, x + y),
        Op::SSubSat => saturate(ty, x - y),
        Op::UAddSat => (a + b).min(ty.mask()),
        Op::USubSat => a.saturating_sub(b),
        Op::UAverage => (a + b).div_ceil(2),
        Op::Abs => x.unsigned_abs(),
        Op::Clz => (a.leading_zeros() - (128 - ty.bits())).into(),
        Op::Ctz => a.trailing_zeros().min(ty.bits()).into(),
        Op::Popcount => a.count_ones().into(),
        Op::ByteSwap => a.swap_bytes() >> (128 - ty.bits()),
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::SLt => (x < y).into(),
        Op::SLe => (x <= y).into(),
        Op::ULt => (a < b).into(),
        Op::ULe => (a <= b).into(),
        Op::SAddOverflow => wraps(Op::Add, ty, a, b).0.into(),
        Op::UAddOverflow => wraps(Op::Add, ty, a, b).1.into(),
        Op::SSubOverflow => wraps(Op::Sub, ty, a, b).0.into(),
        Op::USubOverflow => wraps(Op::Sub, ty, a, b).1.into(),
        Op::SMulOverflow => wraps(Op::Mul, ty, a, b).0.into(),
        Op::UMulOverflow => wraps(Op::Mul, ty, a, b).1.into(),
        Op::ZExt | Op::Trunc | Op::PtrToInt | Op::IntToPtr => a,
        Op::SExt => x as u128,
        _ => panic!("{} is not integer arithmetic", op.name()),
    })
}
