//! Arithmetic on all the lanes of a vector at once.

use weft_ops::Op;
use weft_ops::Type;

/// What a `Lanes` instruction does with its two vectors, and the type of their lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneOperation {
    kind: LaneKind,
    lane: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneKind {
    /// A scalar operation on each lane. One that takes one operand ignores the second vector.
    ///
    /// A comparison gives lanes of all ones or all zeros, and a conversion lanes of the same width. A shift moves every
    /// lane by the low 64 bits of its second operand, and a count of the lane's width or more shifts all the bits out.
    Each(Op),
    /// The lanes of both low halves in turn, beginning with the first vector's.
    WeaveLow,
    WeaveHigh,
    /// The low half of each lane: the first vector's, then the second's.
    Narrow,
    /// The signed products of each two neighbours, summed in a lane of twice the width.
    SumProducts,
    /// The distances between unsigned lanes, summed in each `i64`.
    SumDistances,
}

const LANES: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];
const REGROUPINGS: [(LaneKind, &str); 5] = [
    (LaneKind::WeaveLow, "weave_low"),
    (LaneKind::WeaveHigh, "weave_high"),
    (LaneKind::Narrow, "narrow"),
    (LaneKind::SumProducts, "sum_products"),
    (LaneKind::SumDistances, "sum_distances"),
];

impl From<Op> for LaneKind {
    fn from(op: Op) -> LaneKind {
        LaneKind::Each(op)
    }
}

impl LaneKind {
    pub fn name(self) -> &'static str {
        match self {
            LaneKind::Each(op) => op.name(),
            _ => REGROUPINGS[self.number() - Op::ALL.len()].1,
        }
    }

    pub fn from_name(name: &str) -> Option<LaneKind> {
        Op::from_name(name).map(LaneKind::Each).or_else(|| Some(REGROUPINGS.iter().find(|row| row.1 == name)?.0))
    }

    fn number(self) -> usize {
        match self {
            LaneKind::Each(op) => op as usize,
            _ => Op::ALL.len() + REGROUPINGS.iter().position(|row| row.0 == self).expect("a listed kind"),
        }
    }
}

impl LaneOperation {
    /// Only what any vector unit can do in a few instructions exists. Bitwise operations have `i64` lanes.
    pub fn new(kind: impl Into<LaneKind>, lane: Type) -> Option<LaneOperation> {
        use LaneKind::*;
        use Op::*;
        let kind = kind.into();
        let lanes = match kind {
            Each(Add | Sub) | WeaveLow | WeaveHigh => &LANES[..4],
            Each(Eq | SLt) => &LANES[..3],
            Each(UMin | UMax) | SumDistances => &LANES[..1],
            Each(SMin | SMax) | SumProducts => &LANES[1..2],
            Each(Mul | AShr) => &LANES[1..3],
            Each(Shl | LShr) | Narrow => &LANES[1..4],
            Each(SIntToFloat) => &LANES[2..3],
            Each(And | Or | Xor) => &LANES[3..4],
            Each(FloatToSInt) => &LANES[4..5],
            Each(FAdd | FSub | FMul | FDiv | FSqrt | FEq | FNe | FLt | FLe) => &LANES[4..],
            Each(_) => &[],
        };
        lanes.contains(&lane).then_some(LaneOperation { kind, lane })
    }

    pub fn kind(self) -> LaneKind {
        self.kind
    }

    pub fn lane(self) -> Type {
        self.lane
    }

    pub(crate) fn pack(self) -> u32 {
        let lane = LANES.iter().position(|&lane| lane == self.lane).expect("a lane's type");
        (lane as u32) << 8 | self.kind.number() as u32
    }

    pub(crate) fn unpack(bits: u32) -> LaneOperation {
        let number = bits as usize & 0xff;
        let kind = Op::ALL.get(number).map_or_else(|| REGROUPINGS[number - Op::ALL.len()].0, |&op| LaneKind::Each(op));
        LaneOperation { kind, lane: LANES[bits as usize >> 8] }
    }
}
