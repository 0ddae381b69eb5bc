//! `sprintf` that overflows its buffer, and `snprintf` that cuts its output short.
//!
//! At level 1 each piece counts with its likely length. At level 2 it counts with its greatest, and an unknown string
//! with one byte. A program that looks at the result of `snprintf` can notice truncation, so level 1 then needs it
//! to be certain.

use weft_ir::Loc;
use weft_ir::demand::{Content, Length, Piece, Print};
use weft_pp::Warning;

use super::digits::integer_length;
use super::lengths::Lengths;
use crate::finding::{Finding, Wanted, plural};
use crate::limits;
use crate::objects::{introduce_buffer, room};
use crate::reasons::{Reason, reasons};
use crate::site::Site;
use crate::study::Study;

/// Which of its lengths a piece counts with.
#[derive(Clone, Copy)]
enum Estimate {
    Least,
    Likely,
    Most,
}

impl Estimate {
    fn of(self, length: Length) -> u64 {
        match self {
            Estimate::Least => length.least,
            Estimate::Likely => length.likely,
            Estimate::Most => length.most.unwrap_or(length.likely.max(1)),
        }
    }
}

fn measure(study: &mut Study<'_>, lengths: &mut Lengths, site: &Site<'_>, piece: &Piece) -> Length {
    let length = match piece.content {
        Content::Measured(length) => length,
        Content::Integer { value, notation } => {
            integer_length(&study.range(site.value(study, value), site.point()), notation)
        }
        Content::String { buffer, precision } => match (lengths.of(study, site, buffer), precision) {
            (length, None) => length,
            // A precision shows how long the program expects the string to get.
            (Length::UNKNOWN, Some(precision)) if !lengths.is_familiar(study, site.value(study, buffer.pointer)) => {
                Length::between(0, precision)
            }
            (length, Some(precision)) => length.cut_to(precision),
        },
    };
    length.padded_to(piece.width)
}

fn describe(length: Length) -> String {
    match length.most {
        Some(most) if most == length.least => plural(most, "byte"),
        Some(most) => format!("{} to {most} bytes", length.least),
        None => format!("{} or more bytes", length.least),
    }
}

pub fn judge(
    study: &mut Study<'_>,
    lengths: &mut Lengths,
    site: &Site<'_>,
    print: &Print,
    wanted: &Wanted<'_>,
) -> Option<Finding> {
    let destination = site.value(study, print.destination.pointer);
    let (warning, room) = match print.bound {
        Some(bound) => {
            let (_, most) = study.range(site.value(study, bound), site.point()).unsigned_bounds()?;
            // A bound of zero asks only for the length.
            (Warning::FormatTruncation, Some(most).filter(|&most| most > 0)?)
        }
        None => (Warning::FormatOverflow, room(study, print.destination, destination, site.point())?),
    };
    let estimate = match wanted.level(warning) {
        1 if print.bound.is_some() && print.is_result_used => Estimate::Least,
        1 => Estimate::Likely,
        _ => Estimate::Most,
    };

    let measured: Vec<Length> = print.pieces.iter().map(|piece| measure(study, lengths, site, piece)).collect();
    let text = measured.iter().fold(Length::exactly(0), |sum, &length| sum.plus(length));
    lengths.note_written(study, destination, text, room);
    let output = text.plus(Length::exactly(1));

    let mut filled: u64 = 0;
    let index = measured.iter().position(|&length| {
        filled = filled.saturating_add(estimate.of(length));
        filled >= room
    })?;
    let piece = &print.pieces[index];

    let function = site.function;
    let is_certain = output.least > room;
    let (object, declaration) = introduce_buffer(study, print.destination, destination);
    let fault = match warning {
        Warning::FormatOverflow if is_certain => format!("writes past the end of {object}"),
        Warning::FormatOverflow => format!("may write past the end of {object}"),
        _ if is_certain => "output is truncated".into(),
        _ => "output may be truncated".into(),
    };
    let spelled = study.source.outline.spelled(piece.text);
    let message = format!("'{function}' {fault} at '{spelled}': it takes {}, with room for {room}", describe(output));

    let mut notes = notes_on_pieces(study, site, &print.pieces[..=index], &measured);
    notes.extend(declaration.filter(|_| warning == Warning::FormatOverflow));
    Some(Finding { warning, location: place_of(study, piece), message, notes })
}

fn place_of(study: &Study<'_>, piece: &Piece) -> Loc {
    study.source.map.inside_literal(piece.token, piece.offset as usize)
}

/// Says what each piece takes whose length varies, and why an integer is in its range.
fn notes_on_pieces(
    study: &mut Study<'_>,
    site: &Site<'_>,
    pieces: &[Piece],
    measured: &[Length],
) -> Vec<(Loc, String)> {
    let mut notes = Vec::new();
    for (piece, &length) in
        pieces.iter().zip(measured).filter(|(_, length)| length.exact().is_none()).take(limits::REASONS)
    {
        let spelled = study.source.outline.spelled(piece.text);
        notes.push((place_of(study, piece), format!("'{spelled}' takes {}", describe(length))));
        if let Content::Integer { value, .. } = piece.content {
            notes.extend(reasons(study, value, site.point()).into_iter().map(Reason::into_note));
        }
    }
    notes.truncate(limits::REASONS);
    notes
}
