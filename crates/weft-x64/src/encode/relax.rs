//! Branch relaxation: sizes a function's branches and padding, and splices them into its other bytes.
//!
//! Every branch starts short, and each pass lengthens those that do not reach. A chain of branches can push one
//! another over the limit one per pass, so after a few passes a branch stays short only if it would reach however
//! the others turn out. The cost is linear.
//!
//! Padding may shrink as branches grow, so the outcome can depend on the order in which they are tried. The assembler's
//! order even depends on the functions before this one. [`Gaps::sizes_to_dictate`] tells when it must not be left to choose.

use cranelift_entity::EntityRef;
use weft_mach::Block;

use crate::table::Cc;

const EXACT_PASSES: usize = 8;
const SHORT_BRANCH_BYTES: u32 = 2;

/// The no-ops that the processor manuals recommend, by length from one byte.
const NO_OPS: [&[u8]; 11] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// Begins a branch whose distance takes four bytes.
pub(super) fn push_long_opcode(code: &mut Vec<u8>, condition: Option<Cc>) {
    match condition {
        Some(cc) => code.extend_from_slice(&[0x0f, 0x80 + cc as u8]),
        None => code.push(0xe9),
    }
}

/// A place in a function whose gaps have no sizes yet.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// How many bytes of fixed size come before it.
    pub fixed: u32,
    /// How many gaps do.
    pub gaps: u32,
}

/// Something whose size depends on where it ends up.
#[derive(Clone, Copy)]
pub(super) enum Gap {
    Branch { to: Block, condition: Option<Cc>, is_long: bool },
    Padding { boundary: u32, most: u32 },
}

impl Gap {
    fn size_at(self, address: u32) -> u32 {
        match self {
            Gap::Branch { is_long: false, .. } => SHORT_BRANCH_BYTES,
            Gap::Branch { .. } => self.largest_size(),
            Gap::Padding { boundary, most } => match address.wrapping_neg() & (boundary - 1) {
                size if size <= most => size,
                _ => 0,
            },
        }
    }

    fn size_without_padding(self, address: u32) -> u32 {
        if matches!(self, Gap::Branch { .. }) { self.size_at(address) } else { 0 }
    }

    fn size_with_most_padding(self, address: u32) -> u32 {
        if matches!(self, Gap::Branch { .. }) { self.size_at(address) } else { self.largest_size() }
    }

    fn largest_size(self) -> u32 {
        match self {
            Gap::Branch { condition, .. } => 5 + u32::from(condition.is_some()),
            Gap::Padding { boundary, most } => most.min(boundary - 1),
        }
    }
}

#[derive(Clone, Copy)]
struct PlacedGap {
    gap: Gap,
    /// How many bytes of fixed size come before it.
    before: u32,
}

#[derive(Default)]
pub(super) struct Gaps {
    gaps: Vec<PlacedGap>,
    blocks: Vec<Option<Position>>,
    /// The total size of the first `n` gaps.
    totals: Vec<u32>,
}

impl Gaps {
    pub fn new(block_count: usize) -> Gaps {
        Gaps { gaps: Vec::with_capacity(block_count), blocks: vec![None; block_count], totals: Vec::new() }
    }

    pub fn position(&self, fixed: usize) -> Position {
        Position { fixed: fixed as u32, gaps: self.gaps.len() as u32 }
    }

    pub fn add(&mut self, fixed: usize, gap: Gap) {
        self.gaps.push(PlacedGap { gap, before: fixed as u32 });
    }

    pub fn begin_block(&mut self, fixed: usize, block: Block) {
        self.blocks[block.index()] = Some(self.position(fixed));
    }

    /// Final once [`Gaps::splice`] has run, as is [`Gaps::block_offset`].
    pub fn offset(&self, position: Position) -> u32 {
        position.fixed + self.totals[position.gaps as usize]
    }

    pub fn block_offset(&self, block: Block) -> u32 {
        self.offset(self.blocks[block.index()].expect("every block that is named has a label"))
    }

    /// From the end of the gap with this number.
    fn distance(&self, gap: usize, to: Block) -> i64 {
        i64::from(self.block_offset(to)) - i64::from(self.gaps[gap].before + self.totals[gap + 1])
    }

    fn measure(&mut self, size: impl Fn(Gap, u32) -> u32) {
        self.totals.clear();
        self.totals.reserve(self.gaps.len() + 1);
        self.totals.push(0);

        let mut total = 0;
        for &PlacedGap { gap, before } in &self.gaps {
            total += size(gap, before + total);
            self.totals.push(total);
        }
    }

    /// Says whether any branch was too short.
    fn lengthen(&mut self) -> bool {
        let mut changed = false;
        for gap in 0..self.gaps.len() {
            if let Gap::Branch { to, condition, is_long: false } = self.gaps[gap].gap
                && i8::try_from(self.distance(gap, to)).is_err()
            {
                self.gaps[gap].gap = Gap::Branch { to, condition, is_long: true };
                changed = true;
            }
        }
        changed
    }

    fn settle(&mut self) {
        // Padding changes once the surely long branches have grown, so it must not lengthen any before that.
        self.measure(Gap::size_without_padding);
        self.lengthen();

        for _ in 0..EXACT_PASSES {
            self.measure(Gap::size_at);
            if !self.lengthen() {
                return;
            }
        }

        self.measure(|gap, _| gap.largest_size());
        self.lengthen();
        self.measure(Gap::size_at);
    }

    /// For each gap, whether it is a long branch. None if any order of relaxation ends with the same sizes.
    pub fn sizes_to_dictate(mut self) -> Option<Vec<bool>> {
        let all_short = self.gaps.clone();
        self.settle();
        let chosen = self.long_branches();

        // The short ones must reach across the most padding, and the long ones fail to across none.
        self.measure(Gap::size_with_most_padding);
        if self.lengthen() {
            return Some(chosen);
        }
        self.gaps = all_short;
        for _ in 0..EXACT_PASSES {
            self.measure(Gap::size_without_padding);
            if !self.lengthen() {
                break;
            }
        }
        if self.long_branches() == chosen { None } else { Some(chosen) }
    }

    fn long_branches(&self) -> Vec<bool> {
        self.gaps.iter().map(|placed| matches!(placed.gap, Gap::Branch { is_long: true, .. })).collect()
    }

    /// The whole code, given its bytes of fixed size.
    pub fn splice(&mut self, fixed: &[u8]) -> Vec<u8> {
        self.settle();
        let mut code = Vec::with_capacity(self.offset(self.position(fixed.len())) as usize);
        let mut copied = 0;
        for (number, &PlacedGap { gap, before }) in self.gaps.iter().enumerate() {
            code.extend_from_slice(&fixed[copied..before as usize]);
            copied = before as usize;
            match gap {
                Gap::Branch { to, condition, is_long: false } => {
                    let distance = i8::try_from(self.distance(number, to)).expect("a short branch reaches its block");
                    code.extend_from_slice(&[condition.map_or(0xeb, |cc| 0x70 + cc as u8), distance as u8]);
                }
                Gap::Branch { to, condition, is_long: true } => {
                    push_long_opcode(&mut code, condition);
                    code.extend_from_slice(&(self.distance(number, to) as i32).to_le_bytes());
                }
                Gap::Padding { .. } => {
                    let mut left = (self.totals[number + 1] - self.totals[number]) as usize;
                    while left > 0 {
                        let no_op = NO_OPS[left.min(NO_OPS.len()) - 1];
                        code.extend_from_slice(no_op);
                        left -= no_op.len();
                    }
                }
            }
        }
        code.extend_from_slice(&fixed[copied..]);
        code
    }
}
