//! The macros of the processor's features follow `#pragma GCC target`.
//!
//! This is the preprocessor's work and not the parser's, so that `-E` and a compilation choose the same `#if` groups.
//! The parser gets these pragmas too, and reports those that are wrong.

use weft_base::Loc;
use weft_target::FeatureChoice;

use crate::preprocessor::Preprocessor;
use crate::token::{Token, TokenKind};

impl Preprocessor {
    /// `tokens` are those after `#pragma GCC`.
    pub(crate) fn follow_option_pragma(&mut self, tokens: &[Token], loc: Loc) {
        let Some((&name, arguments)) = tokens.split_first() else { return };
        let choice = match self.word(name) {
            "target" => self.choice_after_target(arguments),
            "reset_options" => Some(self.options.feature_choice),
            "pop_options" => self.pushed_feature_choices.pop(),
            "push_options" => return self.pushed_feature_choices.push(self.feature_choice),
            _ => None,
        };
        if let Some(choice) = choice {
            self.change_feature_macros(choice, loc);
        }
    }

    fn choice_after_target(&self, arguments: &[Token]) -> Option<FeatureChoice> {
        let items: Vec<String> =
            arguments.split(|token| token.kind == TokenKind::Comma).map(|item| self.joined_strings(item)).collect();
        self.feature_choice.with_attribute(self.options.target.processors, &items.join(",")).ok()
    }

    /// Touches only the macros that differ, so that the others stay as the program has defined or undefined them.
    fn change_feature_macros(&mut self, choice: FeatureChoice, loc: Loc) {
        let processors = self.options.target.processors;
        let before = self.feature_choice.macros(processors);
        let after = choice.macros(processors);
        self.feature_choice = choice;

        for name in before.iter().filter(|name| !after.contains(name)) {
            self.set_flag_macro(name, false, loc);
        }
        for name in after.iter().filter(|name| !before.contains(name)) {
            self.set_flag_macro(name, true, loc);
        }
    }
}
