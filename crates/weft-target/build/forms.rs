//! Makes a row's forms with a write mask and with a rounding mode.
//!
//! For the row `_mm_f` with the parameters `a, b, c` they are:
//!
//! | Form | Name | Parameters | The lanes that `k` leaves out |
//! |---|---|---|---|
//! | `plain` | `_mm_f` | `a, b, c` | |
//! | `mask` | `_mm_mask_f` | `old, k, a, b, c` | Come from `old` |
//! | `maskz` | `_mm_maskz_f` | `k, a, b, c` | Are zero |
//! | `mask0` | `_mm_mask_f` | `k, a, b, c` | Are zero; this is for comparisons |
//! | `mask1` | `_mm_mask_f` | `a, k, b, c` | Stay as they are in the destination, which is the first input |
//! | `mask2` | `_mm_mask2_f` | `a, b, k, c` | Likewise |
//! | `mask3` | `_mm_mask3_f` | `a, b, c, k` | Likewise |
//!
//! The type of `k` has a bit for each lane of the instruction's width. After the instruction, `lane BITS` gives another
//! width for that, and `mask TYPE` the type itself. A mask of more than 16 bits also needs AVX512BW.
//!
//! A name with `[_round]` in it has each form twice: without that part, and with it and a last parameter. That gives the
//! rounding mode if the row `rounds`. If it only `raises`, or says `sae`, it can only suppress exceptions. Where the
//! forms with `_round` are others, they follow a slash: `forms mask / plain mask`.

use crate::row::{FloatUse, Row, Table, Term, Unselected, WriteMask, with_width};

const LONG_MASKS: [&str; 2] = ["mmask32", "mmask64"];
const LONG_MASK_FEATURE: &str = "avx512bw";
const ROUND_MARK: &str = "[_round]";
/// The current mode, or one of the four with exceptions suppressed.
const ROUNDING_MODE: &str = "imm=4/8/9/10/11";
const SUPPRESSION: &str = "imm=4/8";

/// The rows that one stands for, with their names.
pub fn expand(name: &str, row: &Row, forms: &str, table: &Table) -> Result<Vec<(String, Row)>, String> {
    let (ordinary_forms, rounding_forms) = forms.split_once('/').unwrap_or((forms, forms));

    let mut rows = Vec::new();
    for form in ordinary_forms.split_whitespace() {
        rows.push(in_form(&name.replace(ROUND_MARK, ""), row.clone(), form, table)?);
    }
    if name.contains(ROUND_MARK) {
        for form in rounding_forms.split_whitespace() {
            let (name, row) = in_form(&name.replace(ROUND_MARK, "_round"), row.clone(), form, table)?;
            rows.push((name, with_rounding(row)));
        }
    }
    Ok(rows)
}

fn in_form(name: &str, mut row: Row, form: &str, table: &Table) -> Result<(String, Row), String> {
    let (infix, parameter, unselected) = match form {
        "plain" => return Ok((name.to_owned(), row)),
        "mask" => ("mask", 1, Unselected::From(0)),
        "maskz" => ("maskz", 0, Unselected::Zeroed),
        "mask0" => ("mask", 0, Unselected::Zeroed),
        "mask1" => ("mask", 1, Unselected::Untouched),
        "mask2" => ("mask2", 2, Unselected::Untouched),
        "mask3" => ("mask3", 3, Unselected::Untouched),
        _ => return Err(format!("unknown form `{form}`")),
    };

    let mask_type = mask_type(&row, table)?;
    if LONG_MASKS.contains(&mask_type.as_str()) {
        row.features.push(LONG_MASK_FEATURE.to_owned());
    }
    if matches!(unselected, Unselected::From(_)) {
        let old_type = row.result.clone();
        insert_parameter(&mut row, 0, old_type);
    }
    insert_parameter(&mut row, parameter, mask_type);
    row.properties.mask = Some(WriteMask { parameter, unselected });
    row.drop_equivalents();

    let (prefix, rest) = name[1..].split_once('_').ok_or("the name has no place for `mask`")?;
    Ok((format!("_{prefix}_{infix}_{rest}"), row))
}

fn mask_type(row: &Row, table: &Table) -> Result<String, String> {
    let Some(Term::Apply { head, .. }) = &row.instruction else {
        return Err("only an instruction has forms with a mask".to_owned());
    };
    if let Some(given) = &row.properties.mask_type {
        return Ok(given.clone());
    }

    let width: u32 = with_width(head).1.parse().map_err(|_| "expected a width")?;
    let lane_count = table.length_of(row) / row.properties.lane_bits.unwrap_or(width);
    Ok(format!("mmask{}", lane_count.max(8)))
}

fn insert_parameter(row: &mut Row, position: usize, ty: String) {
    row.parameters.insert(position, ty);
    if let Some(instruction) = &mut row.instruction {
        renumber(instruction, position);
    }
}

/// Makes room for a new parameter at this position.
fn renumber(term: &mut Term, position: usize) {
    match term {
        Term::Parameter(index) if *index >= position => *index += 1,
        Term::Parameter(_) | Term::Number(_) => {}
        Term::Apply { arguments, .. } => {
            for argument in arguments {
                renumber(argument, position);
            }
        }
    }
}

fn with_rounding(mut row: Row) -> Row {
    let takes_mode = row.properties.float_use == FloatUse::Rounds && !row.properties.only_suppresses;
    row.properties.rounding = Some(row.parameters.len());
    row.parameters.push(if takes_mode { ROUNDING_MODE } else { SUPPRESSION }.to_owned());
    row.drop_equivalents();
    row
}
