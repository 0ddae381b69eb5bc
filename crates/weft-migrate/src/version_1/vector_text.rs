//! Respells the vectors of one function: `v128` becomes `i64x2`, and a number of that type becomes its two lanes.
//!
//! Version 1 let a number take its type from its place, so the types of those places are followed here.

use std::collections::{HashMap, HashSet};

use weft_ir::ReadError;

use super::lanes::{LaneOperation, PLACEHOLDER};
use super::line::Line;

/// Which of a function's names stand for vectors.
#[derive(Default)]
struct Vectors<'a> {
    values: HashSet<&'a str>,
    /// By position: of each block's parameters, and of the function's results.
    parameters: HashMap<&'a str, Vec<bool>>,
    results: Vec<bool>,
}

pub fn respell(lines: &mut [Line<'_>]) -> Result<(), ReadError> {
    let mut vectors = Vectors::default();
    for line in lines.iter() {
        vectors.learn_from_header(line);
    }
    for line in lines {
        respell_types(line);
        if line.tokens.last() != Some(&":") {
            vectors.respell_instruction(line)?;
        }
    }
    Ok(())
}

/// The name of the type, and the numbers that follow it.
fn respell_types(line: &mut Line<'_>) {
    for index in 0..line.tokens.len() {
        match line.token(index) {
            "v128" => {
                line.replace(index, "i64x2");
                respell_number(line, if line.token(index + 1) == "=" { index + 2 } else { index + 1 });
            }
            "load.v128" | "bitcast.v128" | "project.v128" => {
                line.replace(index, line.token(index).replace("v128", "i64x2"))
            }
            _ => {}
        }
    }
}

/// Does nothing unless the token is a number.
fn respell_number(line: &mut Line<'_>, index: usize) {
    let text = line.token(index);
    let bits = match text.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16),
        None => text.parse().or_else(|_| text.parse().map(i128::cast_unsigned)),
    };
    if let Ok(bits) = bits {
        line.replace(index, format!("<{:#x}, {:#x}>", bits as u64, bits >> 64));
    }
}

/// Where each item begins, of the list that begins at `first` and ends with a parenthesis or the line.
fn items(line: &Line<'_>, first: usize) -> Vec<usize> {
    let list = (first..line.tokens.len()).take_while(|&index| line.token(index) != ")");
    list.filter(|&index| index == first || line.token(index - 1) == ",").collect()
}

fn respell_items(line: &mut Line<'_>, first: usize, are_vectors: &[bool]) {
    for (index, &is_vector) in items(line, first).into_iter().zip(are_vectors) {
        if is_vector {
            respell_number(line, index);
        }
    }
}

/// Which of the types after `->` are vectors.
fn results(line: &Line<'_>) -> Vec<bool> {
    let Some(arrow) = line.tokens.iter().position(|&token| token == "->") else { return Vec::new() };
    items(line, arrow + 1).into_iter().map(|index| line.token(index) == "v128").collect()
}

impl<'a> Vectors<'a> {
    /// Reads the first line of the function or of a block.
    fn learn_from_header(&mut self, line: &Line<'a>) {
        let mut are_vectors = Vec::new();
        for window in line.tokens.windows(3) {
            if let &[name, ":", ty] = window {
                are_vectors.push(ty == "v128");
                if ty == "v128" {
                    self.values.insert(name);
                }
            }
        }
        match line.tokens.last() {
            Some(&"{") => self.results = results(line),
            Some(&":") => _ = self.parameters.insert(line.token(0), are_vectors),
            _ => {}
        }
    }

    fn respell_instruction(&mut self, line: &mut Line<'a>) -> Result<(), ReadError> {
        let is_named = line.token(1) == "=";
        let operation = if is_named { 2 } else { 0 };
        let operands = operation + 1;
        let gives_vector = match line.token(operation) {
            "lanes" => {
                let name = line.token(operands);
                if LaneOperation::named(name).is_none() {
                    return Err(line.fault(operands, "expected an operation on lanes"));
                }
                line.replace(operands, "");
                make_placeholder(line, operation, name, "i64x2")?;
                true
            }
            "pair" => {
                make_placeholder(line, operation, "pair", "i64")?;
                true
            }
            "select" => self.respell_alike(line, items(line, operands).get(1..).unwrap_or_default()),
            "expect" => self.respell_alike(line, &items(line, operands)),
            "call" => results(line) == [true],
            "asm" => line.tokens.windows(3).any(|window| window == ["out", "\"", "v128"]),
            "ret" => {
                respell_items(line, operands, &self.results);
                false
            }
            "jump" | "br" | "switch" => {
                self.respell_arguments(line);
                false
            }
            other => other.ends_with(".v128"),
        };
        if is_named && gives_vector {
            self.values.insert(line.token(0));
        }
        Ok(())
    }

    /// These operands have one type. Returns whether it is the vector.
    fn respell_alike(&self, line: &mut Line<'_>, operands: &[usize]) -> bool {
        let is_vector = |&index: &usize| line.token(index) == "v128" || self.values.contains(line.token(index));
        if !operands.iter().any(is_vector) {
            return false;
        }
        for &index in operands {
            respell_number(line, index);
        }
        true
    }

    /// Those on a terminator's edges.
    fn respell_arguments(&self, line: &mut Line<'_>) {
        for index in 1..line.tokens.len() {
            if let Some(are_vectors) = self.parameters.get(line.token(index))
                && line.token(index + 1) == "("
            {
                respell_items(line, index + 2, are_vectors);
            }
        }
    }
}

/// Turns the operation at this token into an `asm` that names it. Its two operands have the type `ty`.
fn make_placeholder(line: &mut Line<'_>, operation: usize, name: &str, ty: &str) -> Result<(), ReadError> {
    let first = if name == "pair" { operation + 1 } else { operation + 2 };
    let [left, right] = items(line, first)[..] else { return Err(line.fault(first, "expected two operands")) };
    let input = format!(" in \"X\" {ty} =");
    line.replace(operation, format!("asm pure \"\\{PLACEHOLDER:02x}{name}\", out \"X\" i64x2,{input}"));
    line.append(right - 1, &input);
    if ty != "i64" {
        respell_number(line, left);
        respell_number(line, right);
    }
    Ok(())
}
