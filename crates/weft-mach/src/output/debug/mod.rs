//! DWARF for `-g`, written with `gimli`.
//!
//! Both writers use the same sections, except that the assembler makes `.debug_line` itself, from `.loc` directives,
//! and that only it knows how long instructions are, so its ranges are pairs of labels and not of offsets.

mod functions;
mod locations;
mod macros;
mod sections;
mod split;
mod types;
mod unit;
mod units;

pub(super) use sections::{DebugSection, Files, Hole, LINE_SECTION, Target};
pub(super) use units::{Functions, debug_sections};
