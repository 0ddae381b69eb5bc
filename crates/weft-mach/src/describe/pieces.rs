//! Putting a variable together from its parts, each of which comes and goes by itself.
//!
//! ```text
//! x in r1 from 0 to 8                 0 to 4:   x in r1
//! y in r2 from 4 to 12        =>      4 to 8:   x in r1, y in r2
//!                                     8 to 12:  y in r2
//! ```

use std::ops::Range;

use crate::mir::{Composition, Piece, Point};

/// What a piece costs that goes into the object.
const STEPS_PER_PIECE: usize = 8;

pub struct Sighting {
    pub range: Range<Point>,
    pub piece: Piece,
}

/// In order, and as far as the steps allow.
pub fn compose(mut sightings: Vec<Sighting>, steps: &mut usize) -> Vec<Composition> {
    sightings.sort_by_key(|sighting| sighting.range.start);
    let mut edges: Vec<Point> = sightings.iter().flat_map(|it| [it.range.start, it.range.end]).collect();
    edges.sort_unstable();
    edges.dedup();

    let mut compositions: Vec<Composition> = Vec::new();
    let mut coming = sightings.iter().peekable();
    let mut current: Vec<&Sighting> = Vec::new();
    for &[start, end] in edges.array_windows() {
        current.retain(|sighting| sighting.range.end > start);
        while let Some(sighting) = coming.next_if(|next| next.range.start <= start) {
            current.push(sighting);
        }
        let Some(left) = steps.checked_sub(STEPS_PER_PIECE * current.len()) else { break };
        *steps = left;

        let pieces = without_overlap(&current);
        match compositions.last_mut() {
            _ if pieces.is_empty() => {}
            Some(last) if last.range.end == start && last.pieces == pieces => last.range.end = end,
            _ => compositions.push(Composition { range: start..end, pieces }),
        }
    }
    compositions
}

/// Of two for the same bytes the earlier stays, so that the description changes seldom.
fn without_overlap(sightings: &[&Sighting]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = sightings.iter().map(|sighting| sighting.piece).collect();
    pieces.sort_by_key(|piece| piece.part.offset);
    pieces.dedup_by(|next, kept| u64::from(next.part.offset) < kept.part.end());
    pieces
}
