//! What is said of a call as a whole: a format that cannot be checked, arguments left over, a missing sentinel.

use weft_base::Loc;
use weft_pp::Warning;

use super::arguments::{Arguments, Leftover};
use super::literal::{Choice, Literal};
use crate::builtin::Builtin;
use crate::check::warnings::lint::Lint;
use crate::format::directive::Directives;
use crate::format::style::{Format, FormatStyle};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Class, Signature, Type};
use crate::unit::{GlobalId, Linkage};

/// Something to say about one of the strings that a format can be, if it is true of them all.
struct Remark {
    warning: Warning,
    loc: Loc,
    message: String,
}

impl Lint<'_> {
    /// The `format` attribute of the pointer or the typedef through which a function is called.
    pub fn format_of_type(&self, mut callee: ExprId) -> Option<Format> {
        let types = &self.unit.types;
        loop {
            let ty = self.body.type_of(callee);
            let own = types.variant(ty).format.or_else(|| types.variant(types.pointee(ty)?).format);
            match self.body[callee].kind {
                ExprKind::AddressOf(inner) | ExprKind::Deref(inner) | ExprKind::Load(inner) if own.is_none() => {
                    callee = inner;
                }
                _ => return own,
            }
        }
    }

    /// For a call whose arguments have been converted.
    pub fn check_format(&mut self, format: Format, arguments: &[ExprId], loc: Loc) {
        let Some(&text) = usize::from(format.string).checked_sub(1).and_then(|index| arguments.get(index)) else {
            return;
        };
        if self.is_dead || arguments.iter().any(|&id| self.is_unseen_argument(id)) {
            return;
        }

        let choices = self.format_choices(text);
        let mut remarks = Vec::new();
        for choice in &choices {
            match choice {
                Choice::Literal(literal) => remarks.extend(self.check_literal(literal, format, arguments, loc)),
                &Choice::Wide(loc) => self.warn(Warning::Format, loc, "format is a wide character string"),
                Choice::Variable | Choice::Unknown => {}
            }
        }

        if choices.iter().any(|choice| matches!(choice, Choice::Variable)) {
            self.warn_of_variable_format(format, arguments.len(), loc);
        } else if remarks.len() == choices.len()
            && let Some(remark) = remarks.pop()
        {
            self.warn(remark.warning, remark.loc, remark.message);
        }
    }

    fn is_unseen_argument(&self, id: ExprId) -> bool {
        let is_pack = matches!(self.body[id].kind, ExprKind::Builtin { builtin: Builtin::VaArgPack, .. });
        is_pack || self.body.type_of(id).is_error()
    }

    fn warn_of_variable_format(&mut self, format: Format, argument_count: usize, loc: Loc) {
        if format.style == FormatStyle::Strftime {
            self.warn(Warning::FormatNonliteral, loc, "format not a string literal, format string not checked");
        } else if format.first_checked == 0 {
            // A function like `vprintf` is meant to be handed its caller's format.
        } else if argument_count >= format.first_checked.into() {
            self.warn(Warning::FormatNonliteral, loc, "format not a string literal, argument types not checked");
        } else {
            let is_security = self.wants(Warning::FormatSecurity);
            let warning = if is_security { Warning::FormatSecurity } else { Warning::FormatNonliteral };
            self.warn(warning, loc, "format not a string literal and no format arguments");
        }
    }

    fn check_literal(&mut self, literal: &Literal, format: Format, given: &[ExprId], call: Loc) -> Option<Remark> {
        let length = literal.bytes.iter().position(|&byte| byte == 0)?;
        let text = &literal.bytes[..length];
        let start = self.start_of(literal);
        if length + 1 < literal.bytes.len() {
            let loc = self.place_in(literal, length, length);
            self.warn(Warning::FormatContainsNul, loc, "embedded '\\0' in format");
        } else if length == 0 {
            let message = format!("zero-length {} format string", format.style.name());
            return Some(Remark { warning: Warning::FormatZeroLength, loc: start, message });
        }

        let mut arguments = Arguments::new(literal, format, given, call);
        for directive in Directives::new(text, format.style) {
            let parameter = self.check_directive(literal, format.style, &directive);
            if arguments.take_for(self, &directive, parameter).is_break() {
                return None;
            }
        }

        let message = match arguments.finish(self)? {
            Leftover::AtEnd => "too many arguments for format",
            Leftover::Skipped => "unused arguments in '$'-style format",
        };
        Some(Remark { warning: Warning::FormatExtraArgs, loc: start, message: message.into() })
    }

    /// For a call that passes on a `va_list`, in a function that has no `format` attribute of this style.
    pub fn suggest_format_attribute(&mut self, format: Format, caller: GlobalId, loc: Loc) {
        let types = &self.unit.types;
        let Some(signature) = types.signature(self.unit.globals[caller].ty) else { return };
        let is_text = |&ty| types.pointee(ty).is_some_and(|it| types.plain(it.unqualified()) == Type::CHAR);
        if format.first_checked == 0
            && format.style != FormatStyle::Strftime
            && types.parameters(signature).iter().any(is_text)
            && let Some(name) = self.unit.globals[caller].name
        {
            let name = self.pp.names.get(name);
            let message =
                format!("function '{name}' might be a candidate for '{}' format attribute", format.style.name());
            self.warn(Warning::SuggestAttributeFormat, loc, message);
        }
    }

    /// A function like `execl` finds the end of its arguments by a null pointer.
    pub fn check_sentinel(&mut self, callee: GlobalId, signature: Signature, arguments: &[ExprId], loc: Loc) {
        let Some(after) = self.arguments_after_sentinel(callee) else { return };
        let unnamed = &arguments[self.unit.types.parameters(signature).len()..];
        if unnamed.iter().any(|&id| self.is_unseen_argument(id)) {
            return;
        }

        let Some(mut sentinel) = unnamed.iter().rev().nth(after.into()).copied() else {
            return self.warn(Warning::Format, loc, "not enough variable arguments to fit a sentinel");
        };
        let class = self.unit.types.class(self.body.type_of(sentinel));
        while let ExprKind::Convert(inner) = self.body[sentinel].kind {
            sentinel = inner;
        }
        let is_null = class == Class::NullPointer || class == Class::Pointer && self.body.bits_of(sentinel) == Some(0);
        if !is_null {
            self.warn(Warning::Format, loc, "missing sentinel in function call");
        }
    }

    fn arguments_after_sentinel(&self, callee: GlobalId) -> Option<u16> {
        let global = &self.unit.globals[callee];
        if let Some(after) = global.contract.as_ref().and_then(|contract| contract.sentinel) {
            return Some(after);
        }
        match self.pp.names.get(global.name?) {
            _ if global.linkage != Linkage::External || !self.pp.dialect.gnu => None,
            "execl" | "execlp" => Some(0),
            "execle" => Some(1),
            _ => None,
        }
    }
}
