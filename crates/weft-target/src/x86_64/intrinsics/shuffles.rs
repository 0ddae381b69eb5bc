//! The patterns of the table's shuffles. Each says where one lane of the result comes from: the lanes of the first
//! operand are numbered from 0, and those of the second from `count`. A pattern sees one group of a long
//! vector's lanes at a time.

use crate::intrinsics::ShuffleLane;

/// The lanes of both low halves in turn.
pub fn interleave_low(lane: ShuffleLane) -> u32 {
    lane.index / 2 + lane.index % 2 * lane.count
}

pub fn interleave_high(lane: ShuffleLane) -> u32 {
    interleave_low(lane) + lane.count / 2
}

/// The first operand, with the lowest lane of the second.
pub fn replace_lowest(lane: ShuffleLane) -> u32 {
    if lane.index == 0 { lane.count } else { lane.index }
}

pub fn reversed(lane: ShuffleLane) -> u32 {
    lane.count - 1 - lane.index
}

/// Each field of the immediate picks a lane: from the first operand for the low half, from the second for the high.
/// The groups take their fields from its eight bits in turn, round and round.
pub fn chosen_lanes(lane: ShuffleLane) -> u32 {
    let field = lane.group * lane.count + lane.index;
    let chosen = (lane.immediate >> (field * lane.count.ilog2() % 8)) % lane.count;
    if lane.index < lane.count / 2 { chosen } else { chosen + lane.count }
}

/// Each two bits of the immediate pick one of the four low lanes, and the high lanes stay.
pub fn chosen_low_words(lane: ShuffleLane) -> u32 {
    if lane.index < 4 { (lane.immediate >> (2 * lane.index)) % 4 } else { lane.index }
}

pub fn chosen_high_words(lane: ShuffleLane) -> u32 {
    if lane.index < 4 { lane.index } else { 4 + (lane.immediate >> (2 * (lane.index - 4))) % 4 }
}

/// The first operand moved up by the immediate, and filled from the second, which is zero.
pub fn bytes_up(lane: ShuffleLane) -> u32 {
    lane.index.checked_sub(lane.immediate).unwrap_or(lane.count)
}

pub fn bytes_down(lane: ShuffleLane) -> u32 {
    (lane.index + lane.immediate).min(lane.count)
}
