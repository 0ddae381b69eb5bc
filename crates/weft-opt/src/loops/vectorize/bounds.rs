//! How small a value is by its own expression. C computes on bytes and shorts as `int`, which would waste lanes.

use weft_ir::{Function, Op, Value};

const DEEPEST: u32 = 6;

/// The least and the greatest that an integer can be, read as signed.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Bounds {
    pub fn of(func: &Function, value: Value) -> Bounds {
        Bounds::to_depth(func, value, DEEPEST)
    }

    pub fn fit_signed(self, bits: u32) -> bool {
        self.low >= -1 << (bits - 1) && self.high < 1 << (bits - 1)
    }

    pub fn fit_unsigned(self, bits: u32) -> bool {
        self.low >= 0 && self.high < 1 << bits
    }

    fn to_depth(func: &Function, value: Value, depth: u32) -> Bounds {
        let bits = func.ty(value).bits().min(64);
        let found = Bounds::without_wrapping(func, value, depth).map(|(low, high)| Bounds { low, high });
        found.filter(|it| it.fit_signed(bits)).unwrap_or(Bounds { low: -1 << (bits - 1), high: (1 << (bits - 1)) - 1 })
    }

    fn without_wrapping(func: &Function, value: Value, depth: u32) -> Option<(i128, i128)> {
        if let Some(constant) = func.as_i64(value) {
            return Some((constant.into(), constant.into()));
        }
        let (op, depth) = (func.op(value), depth.checked_sub(1)?);
        (op.is_arithmetic() && func.operands(value).all(|it| func.ty(it).is_int() && func.ty(it).bits() <= 64))
            .then_some(())?;
        let operand = |index| Bounds::to_depth(func, func.operand(value, index), depth);
        let pair = || (operand(0), operand(1));
        let count = || func.as_bits(func.operand(value, 1)).filter(|&count| count < func.ty(value).bits().into());
        Some(match op {
            Op::ZExt => match operand(0) {
                Bounds { low: low @ 0.., high } => (low, high),
                _ => (0, func.ty(func.operand(value, 0)).mask() as i128),
            },
            Op::SExt | Op::Trunc => Some(operand(0)).map(|it| (it.low, it.high))?,
            Op::Add => Some(pair()).map(|(a, b)| (a.low + b.low, a.high + b.high))?,
            Op::Sub => Some(pair()).map(|(a, b)| (a.low - b.high, a.high - b.low))?,
            Op::Mul => {
                let (a, b) = pair();
                let corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
                (corners.into_iter().min()?, corners.into_iter().max()?)
            }
            Op::Shl => Some((operand(0), count()?)).map(|(a, count)| (a.low << count, a.high << count))?,
            Op::AShr | Op::LShr => match (operand(0), count()?) {
                (a, count) if op == Op::AShr || a.low >= 0 => (a.low >> count, a.high >> count),
                (_, count) => (0, (func.ty(value).mask() >> count) as i128),
            },
            Op::And => (0, [operand(0), operand(1)].into_iter().filter(|it| it.low >= 0).map(|it| it.high).min()?),
            Op::Abs => Some(operand(0)).map(|it| (0, it.high.max(-it.low)))?,
            Op::SMin => Some(pair()).map(|(a, b)| (a.low.min(b.low), a.high.min(b.high)))?,
            Op::SMax => Some(pair()).map(|(a, b)| (a.low.max(b.low), a.high.max(b.high)))?,
            Op::UMin | Op::UMax | Op::Select => {
                let (a, b) = if op == Op::Select { (operand(1), operand(2)) } else { pair() };
                (a.low.min(b.low), a.high.max(b.high))
            }
            _ => return None,
        })
    }
}
