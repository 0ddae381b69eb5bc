//! `.gcc_except_table`: for each function with cleanups, where unwinding lands.
//!
//! The function's entry in `.eh_frame` points to its table, the *language-specific data area*, and to the *personality
//! routine* that reads it. The routine for C knows only cleanups, and passes through a place that has no row.

use gimli::leb128;

use super::names::Text;
use super::parts::CallSite;
use crate::mir::{Block, Symbol};

/// Landing pads count from the function's start, there are no types to catch, and numbers are in LEB128.
const HEADER: [u8; 3] = [gimli::DW_EH_PE_omit.0, gimli::DW_EH_PE_omit.0, gimli::DW_EH_PE_uleb128.0];
/// The last column of a row, which says that the pad catches nothing.
const CLEANUP: u32 = 0;

/// The sites are ordered by address.
pub(super) fn encode_table(sites: &[CallSite]) -> Vec<u8> {
    let mut rows = Vec::new();
    for site in sites {
        for number in [site.start, site.end - site.start, site.pad, CLEANUP] {
            push_number(&mut rows, number.into());
        }
    }

    let mut table = HEADER.to_vec();
    push_number(&mut table, rows.len() as u64);
    table.extend(rows);
    table
}

fn push_number(bytes: &mut Vec<u8>, number: u64) {
    leb128::write::unsigned(bytes, number).expect("a vector takes any bytes");
}

/// The same table for the assembler, given the pad of each site.
pub(super) fn print_table(text: &mut Text, function: Symbol, pads: &[Block]) {
    text.local("E", function).put(":\n");
    for byte in HEADER {
        text.put("\t.byte\t").number(byte).put("\n");
    }
    text.put("\t.uleb128\t").local("EZ", function).put("-").local("EA", function).put("\n");

    text.local("EA", function).put(":\n");
    for (site, &pad) in pads.iter().enumerate() {
        text.put("\t.uleb128\t").site_start(function, site).put("-").local("F", function);
        text.put(", ").site_end(function, site).put("-").site_start(function, site);
        text.put(", ").block(function, pad).put("-").local("F", function);
        text.put(", ").number(CLEANUP).put("\n");
    }
    text.local("EZ", function).put(":\n");
}
