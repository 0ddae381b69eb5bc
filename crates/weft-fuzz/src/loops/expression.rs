//! The expressions of a kernel. Each is defined for any data: integers wrap as unsigned numbers, and a real is converted
//! only if it fits.

use super::array::{Array, Element};
use crate::dice::Dice;

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub element: Element,
    /// Its value before the loop.
    pub first: &'static str,
}

/// What an expression can use.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub dice: &'a Dice,
    pub arrays: &'a [Array],
    /// Variables that hold what an earlier iteration computed.
    pub carried: &'a [Variable],
    /// Whether the code is under the test that guarded arrays need.
    pub is_guarded: bool,
}

impl<'a> Scope<'a> {
    pub fn usable_arrays(self) -> impl Iterator<Item = &'a Array> {
        self.arrays.iter().filter(move |array| self.is_guarded || !array.is_guarded)
    }

    pub fn element_of(self, array: &Array) -> String {
        let offset =
            if self.dice.one_in(8) { self.dice.pick(&[1, 2, 8]) } else { self.dice.below(array.stride.max(1)) };
        array.at("i", offset)
    }

    /// A value that may be converted to this type.
    pub fn value(self, element: Element, depth: u32) -> String {
        if element.is_real { self.real(depth) } else { self.integer(depth) }
    }

    /// An element or a carried variable of this kind, if the kernel has any.
    fn datum(self, is_real: bool) -> Option<String> {
        let variable = self.dice.any(self.carried.iter().filter(|variable| variable.element.is_real == is_real));
        if let Some(variable) = variable.filter(|_| self.dice.one_in(3)) {
            return Some(variable.name.clone());
        }
        let array = self.dice.any(self.usable_arrays().filter(|array| array.element.is_real == is_real))?;
        Some(self.element_of(array))
    }

    fn integer(self, depth: u32) -> String {
        let dice = self.dice;
        if depth == 0 {
            let other = || dice.pick(&["(int)i", "k", "1", "3", "100", "255", "-7", "box->n"]).to_owned();
            return self.datum(false).filter(|_| !dice.one_in(4)).unwrap_or_else(other);
        }

        let operand = || self.integer(dice.below(depth));
        let narrow = || dice.pick(&["unsigned char", "signed char", "short", "unsigned short", "int"]);
        match dice.below(16) {
            0..=3 => format!(
                "(wrapping({}) {} wrapping({}))",
                operand(),
                dice.pick(&["+", "+", "-", "*", "&", "|", "^"]),
                operand()
            ),
            4 => format!("(int)(wrapping({}) {} wrapping({}))", operand(), dice.pick(&["+", "-", "*"]), operand()),
            5 => format!("({} >> {})", operand(), self.shift_count()),
            6 => format!("(wrapping({}) << {})", operand(), self.shift_count()),
            7 => format!("({} {} {})", operand(), dice.pick(&["/", "%"]), dice.pick(&[3, 4, 7, 10, 255, -5])),
            8 => format!("({}){}", narrow(), operand()),
            9 => format!("__builtin_abs((short){} - (unsigned char){})", operand(), operand()),
            10 => self.condition(depth - 1),
            11 => format!("({} ? {} : {})", self.condition(depth - 1), operand(), operand()),
            12 => format!("((short){} * (short){})", operand(), operand()),
            13 if let Some(real) = self.datum(true) => format!("kept({real} > -99 && {real} < 99 ? (int){real} : 0)"),
            14 => {
                let (low, high) = dice.pick(&[(0, 255), (-128, 127), (-32768, 32767), (1, 255)]);
                format!("({{ int y = {}; y < {low} ? {low} : y > {high} ? {high} : y; }})", operand())
            }
            15 => self.look_up(dice.pick(&["byte_table", "int_table", "long_table"]), depth),
            _ => operand(),
        }
    }

    /// An element of one of the tables in `kernel.h`.
    fn look_up(self, table: &str, depth: u32) -> String {
        let index = self.integer(depth - 1);
        match self.dice.below(3) {
            0 => format!("{table}[(unsigned char){index}]"),
            1 => format!("({table} + 128)[(signed char){index}]"),
            _ => format!("{table}[3 * ({index} & 63) + 1]"),
        }
    }

    fn shift_count(self) -> String {
        match self.dice.below(5) {
            0 => format!("(k & {})", self.dice.pick(&[7, 31])),
            1 => format!("({} & {})", self.integer(0), self.dice.pick(&[7, 31])),
            _ => self.dice.below(18).to_string(),
        }
    }

    fn real(self, depth: u32) -> String {
        let dice = self.dice;
        if depth == 0 {
            let other = || dice.pick(&["(float)(int)i", "(float)k", "0.5f", "3.0f", "0.25", "1.0f"]).to_owned();
            return self.datum(true).filter(|_| !dice.one_in(4)).unwrap_or_else(other);
        }

        let operand = || self.real(dice.below(depth));
        match dice.below(9) {
            0..=3 => format!("({} {} {})", operand(), dice.pick(&["+", "-", "*", "*", "/"]), operand()),
            4 => format!("({}){}", dice.pick(&["float", "double"]), self.integer(depth - 1)),
            5 => format!("{}({})", dice.pick(&["-", "__builtin_fabsf", "(float)", "(double)"]), operand()),
            6 => format!("({} ? {} : {})", self.condition(depth - 1), operand(), operand()),
            7 => self.look_up(dice.pick(&["float_table", "double_table"]), depth),
            _ => operand(),
        }
    }

    pub fn ordering(self) -> &'static str {
        self.dice.pick(&["<", ">", "<=", ">="])
    }

    pub fn condition(self, depth: u32) -> String {
        let dice = self.dice;
        if depth > 0 && dice.one_in(3) {
            let operator = dice.pick(&["&&", "||", "&"]);
            return format!("({} {operator} {})", self.condition(depth - 1), self.condition(depth - 1));
        }
        let element = dice.any(self.usable_arrays()).expect("the first array is not guarded").element;
        let operator = if dice.one_in(4) { dice.pick(&["==", "!="]) } else { self.ordering() };
        format!("(kept(kept({}) {operator} {}))", self.value(element, depth), self.value(element, 0))
    }
}
