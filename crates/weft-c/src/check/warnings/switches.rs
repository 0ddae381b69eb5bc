//! Switches whose cases do not match the values of their type.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use super::widths::holds;
use crate::constant::integer;
use crate::tree::{ExprId, Switch};
use crate::types::{EnumId, Integer, TypeKind};

impl Lint<'_> {
    /// For a switch on a promoted `value`, whose cases are sorted.
    pub fn check_switch(&mut self, switch: &Switch, value: ExprId, written: ExprId, loc: Loc) {
        let Some(range) = self.unit.types.integer(self.body.type_of(value)) else { return };
        if switch.default.is_none() {
            self.warn(Warning::SwitchDefault, loc, "switch missing default case");
        }
        self.check_case_range(switch, written, range);
        if self.is_boolean(written) && !suits_boolean(switch) {
            self.warn(Warning::SwitchBool, loc, "switch condition has boolean value");
        }

        if let TypeKind::Enum(id) = self.kind_of(written)
            && (self.wants(Warning::Switch) || self.wants(Warning::SwitchEnum))
        {
            if self.body.bits_of(value).is_none() {
                self.check_enumerators_handled(switch, id, range, loc);
            }
            self.check_cases_are_enumerators(switch, id, range);
        }
    }

    fn check_case_range(&mut self, switch: &Switch, written: ExprId, promoted: Integer) {
        let Some(range) =
            self.unit.types.integer(self.body.type_of(written)).filter(|range| range.bits < promoted.bits)
        else {
            return;
        };
        for case in &switch.cases {
            let low = case.low as i128;
            if !holds(range, low) || !holds(range, case.high as i128) {
                let side = if low < range.min() { "is less than minimum" } else { "exceeds maximum" };
                self.warn(Warning::SwitchOutsideRange, case.loc, format!("case label value {side} value for type"));
            }
        }
    }

    fn check_enumerators_handled(&mut self, switch: &Switch, id: EnumId, range: Integer, loc: Loc) {
        let is_plain = switch.default.is_none() && self.wants(Warning::Switch);
        let warning = if is_plain { Warning::Switch } else { Warning::SwitchEnum };
        if !self.wants(warning) {
            return;
        }

        let is_handled = |value: u128| {
            let next = switch.cases.partition_point(|case| integer::compare(range, case.high, value).is_lt());
            switch.cases.get(next).is_some_and(|case| integer::compare(range, case.low, value).is_le())
        };
        for index in 0..self.unit.types.enums[id].enumerators.len() {
            let enumerator = self.unit.types.enums[id].enumerators[index];
            if !enumerator.maybe_unused && !is_handled(range.wrap(enumerator.value as u128)) {
                let message = format!("enumeration value {} not handled in switch", self.quote(enumerator.name));
                self.warn(warning, loc, message);
            }
        }
    }

    fn check_cases_are_enumerators(&mut self, switch: &Switch, id: EnumId, range: Integer) {
        let warning = if self.wants(Warning::Switch) { Warning::Switch } else { Warning::SwitchEnum };
        let enumerators = &self.unit.types.enums[id].enumerators;
        let values = self.notes.sorted_enumerators.entry(id).or_insert_with(|| {
            let mut values: Vec<u128> = enumerators.iter().map(|it| range.wrap(it.value as u128)).collect();
            values.sort_unstable();
            values
        });

        let mut strangers = Vec::new();
        for case in &switch.cases {
            let stranger = [case.low, case.high].into_iter().find(|value| values.binary_search(value).is_err());
            strangers.extend(stranger.map(|value| (value as i128, case.loc)));
        }
        for (value, loc) in strangers {
            let message = format!("case value '{value}' not in enumerated type {}", self.show_enumeration(id));
            self.warn(warning, loc, message);
        }
    }
}

/// Whether every case, and the default, can be taken for 0 or 1.
fn suits_boolean(switch: &Switch) -> bool {
    let covers = |value: u128| switch.cases.iter().any(|case| (case.low..=case.high).contains(&value));
    switch.cases.iter().all(|case| case.low <= 1 && case.high <= 1)
        && !(switch.default.is_some() && covers(0) && covers(1))
}
