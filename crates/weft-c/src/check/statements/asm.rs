//! The operands and the template of an `asm` statement. What a constraint's letters ask for is the back end's business.

use weft_base::Loc;
use weft_pp::Name;

use super::layer::Statements;
use crate::check::expressions::Modification;
use crate::constant::value::Value;
use crate::tree::{Asm, AsmOperand, ExprFlags, ExprId, ExprKind, LocalFlags, StmtKind};
use crate::types::Class;

const MOST_OPERANDS: usize = 30;

/// Each alternative ends at a `#`.
fn without_remarks(constraint: &str) -> String {
    let alternatives: Vec<&str> = constraint.split(',').map(|text| text.split('#').next().unwrap_or(text)).collect();
    alternatives.join(",")
}

/// The name of each number that the template may use: the outputs, the inputs, those that a `+` implies, the labels.
fn operand_names(asm: &Asm, label_names: &[Name]) -> Vec<Option<Name>> {
    let mut names: Vec<_> = asm.outputs.iter().chain(&asm.inputs).map(|operand| operand.name).collect();
    let implied_inputs = asm.outputs.iter().filter(|operand| operand.constraint.contains('+')).count();
    names.resize(names.len() + implied_inputs, None);
    names.extend(label_names.iter().copied().map(Some));
    names
}

fn allows_only(constraint: &str, allowed: &str) -> bool {
    let mut letters = constraint.chars().filter(|letter| !"=+&%,?!*#<> ".contains(*letter)).peekable();
    letters.peek().is_some() && letters.all(|letter| allowed.contains(letter))
}

impl Statements<'_, '_> {
    /// Checks an `asm` statement and appends it. `label_names` are those of its labels.
    pub fn asm_statement(&mut self, mut asm: Asm, label_names: &[Name], loc: Loc) {
        if asm.outputs.len() + asm.inputs.len() + asm.labels.len() > MOST_OPERANDS {
            return self.core.error(loc, format!("more than {MOST_OPERANDS} operands in 'asm'"));
        }
        asm.volatile |= asm.outputs.is_empty() || !asm.labels.is_empty();
        self.check_operands(&mut asm, loc);

        let names = operand_names(&asm, label_names);
        let is_repeat = |&index: &usize| names[index].is_some() && names[..index].contains(&names[index]);
        if let Some(index) = (0..names.len()).find(is_repeat) {
            self.core.error(loc, format!("duplicate 'asm' operand name {}", self.core.quote(names[index])));
        }
        for operand in &mut asm.inputs {
            self.number_matching_constraint(&mut operand.constraint, &names, asm.outputs.len(), loc);
        }
        if !asm.basic {
            asm.template = self.number_operands(&asm.template, &names, loc);
        }

        let id = self.core.body.asms.push(asm);
        self.emit(StmtKind::Asm(id), loc);
    }

    fn check_operands(&mut self, asm: &mut Asm, loc: Loc) {
        for operand in asm.outputs.iter_mut().chain(&mut asm.inputs).filter(|it| it.constraint.contains('#')) {
            operand.constraint = without_remarks(&operand.constraint);
        }
        let mut commas = asm.outputs.iter().chain(&asm.inputs).map(|operand| operand.constraint.matches(',').count());
        if commas.next().is_some_and(|first| commas.any(|other| other != first)) {
            self.core.error(loc, "operand constraints for 'asm' differ in number of alternatives");
        }

        for operand in &mut asm.outputs {
            self.check_output(operand);
        }
        for operand in &mut asm.inputs {
            self.check_input(operand);
        }
    }

    /// Replaces each `[name]` in an input's constraint by its number, which must be that of an output.
    fn number_matching_constraint(
        &mut self,
        constraint: &mut String,
        names: &[Option<Name>],
        outputs: usize,
        loc: Loc,
    ) {
        while let Some(start) = constraint.find('[') {
            let (number, length) = self.operand_number(&constraint.as_bytes()[start..], names, loc);
            constraint.replace_range(start..start + length, &number);
        }
        let mut numbers = constraint.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
        if numbers.any(|digits| !digits.parse().is_ok_and(|number: usize| number < outputs)) {
            self.core.error(loc, "matching constraint references invalid operand number");
        }
    }

    /// GCC overlooks a cast of an object that changes no bits, and multiple-precision libraries lean on that.
    fn without_idle_cast(&self, operand: ExprId) -> ExprId {
        let is_word = |id| matches!(self.core.class_of(id), Class::Integer | Class::Pointer);
        let size = |id| self.core.unit.types.size(self.core.body.type_of(id));
        let mut inner = operand;
        while let ExprKind::Convert(value) = self.core.body[inner].kind
            && is_word(inner)
            && is_word(value)
            && size(value) == size(inner)
        {
            inner = value;
        }

        match self.core.body[inner].kind {
            ExprKind::Load(place)
                if self.core.body.flagged(operand, ExprFlags::CAST) && size(place) == size(operand) =>
            {
                place
            }
            _ => operand,
        }
    }

    fn check_output(&mut self, operand: &mut AsmOperand) {
        operand.expr = self.without_idle_cast(operand.expr);
        let place = operand.expr;
        let loc = self.core.body.loc_of(operand.expr);
        if !operand.constraint.contains(['=', '+']) {
            self.core.error(loc, "output operand constraint lacks '='");
        } else if !self.core.body.is_lvalue(place) && !self.core.body.type_of(place).is_error() {
            self.core.error(loc, "lvalue required in 'asm' statement");
        } else if allows_only(&operand.constraint, self.core.options.target.assembly.memory_letters)
            || self.core.class_of(place) == Class::Array
        {
            self.expressions().address_in_any_order(place, loc);
        } else {
            self.expressions().check_modifiable(place, Modification::AsmOutput, loc);
        }
    }

    fn check_input(&mut self, operand: &mut AsmOperand) {
        let loc = self.core.body.loc_of(operand.expr);
        if let Some(sign) = operand.constraint.chars().find(|letter| matches!(letter, '=' | '+')) {
            self.core.error(loc, format!("input operand constraint contains '{sign}'"));
        } else if allows_only(&operand.constraint, self.core.options.target.assembly.memory_letters) {
            let object = self.without_idle_cast(operand.expr);
            let chosen = if self.has_address(object) { object } else { operand.expr };
            operand.expr = self.expressions().as_place(chosen);
            self.expressions().mark_address_taken(operand.expr, loc);
        } else {
            operand.expr = self.expressions().value(operand.expr);
            if self.core.class_of(operand.expr) == Class::Void {
                self.core.error(loc, "invalid use of void expression");
            } else if allows_only(&operand.constraint, self.core.options.target.assembly.integer_letters)
                && self.core.class_of(operand.expr) == Class::Integer
                && let Some(Value::Bits(bits)) = self.core.constants().initial_value(operand.expr)
            {
                // A constant object must do even where nothing is optimized.
                let ty = self.core.body.type_of(operand.expr);
                operand.expr = self.core.body.loose_constant(bits, ty, loc);
            }
        }
    }

    fn has_address(&self, place: ExprId) -> bool {
        let is_in_register = match self.core.body[self.core.body.whole_object(place)].kind {
            ExprKind::Local(local) => self.core.body[local].flags.contains(LocalFlags::REGISTER),
            _ => self.core.global_register_variable(place).is_some(),
        };
        !is_in_register && self.core.body.bit_field_of(place, &self.core.unit.types).is_none()
    }

    /// The number of the operand whose name in brackets begins `text`, and the length of that beginning.
    fn operand_number(&mut self, text: &[u8], names: &[Option<Name>], loc: Loc) -> (String, usize) {
        let Some(end) = text.iter().position(|&byte| byte == b']') else {
            self.core.error(loc, "missing close brace for named operand");
            return (String::new(), text.len());
        };
        let spelling = String::from_utf8_lossy(&text[1..end]);
        let name = self.core.pp.names.find(&spelling);
        let number = names.iter().position(|&other| other.is_some() && other == name);
        if number.is_none() {
            self.core.error(loc, format!("undefined named operand '{}'", spelling.escape_debug()));
        }
        (number.unwrap_or(0).to_string(), end + 1)
    }

    fn number_operands(&mut self, mut template: &[u8], names: &[Option<Name>], loc: Loc) -> Vec<u8> {
        let mut numbered = Vec::with_capacity(template.len());
        while let Some(percent) = template.iter().position(|&byte| byte == b'%') {
            let next = template.get(percent + 1).copied();
            let has_modifier = next.is_some_and(|byte| byte == b'%' || byte.is_ascii_alphabetic());
            let (done, rest) = template.split_at(if has_modifier { percent + 2 } else { percent + 1 });
            numbered.extend(done);
            template = rest;
            if next != Some(b'%') && rest.starts_with(b"[") {
                let (number, length) = self.operand_number(rest, names, loc);
                numbered.extend(number.bytes());
                template = &rest[length..];
            }
        }
        numbered.extend(template);
        numbered
    }
}
