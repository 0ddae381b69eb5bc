//! The `asm` statement.

use weft_pp::{Name, TokenKind};

use super::state::{Parsed, Parser};
use crate::keyword::Keyword;
use crate::tree::{Asm, AsmOperand};

/// The lists after the template, each behind its colon.
const OUTPUTS: usize = 1;
const INPUTS: usize = 2;
const CLOBBERS: usize = 3;
const LABELS: usize = 4;

impl Parser<'_> {
    pub fn asm_statement(&mut self) -> Parsed<()> {
        let loc = self.advance();
        let mut asm = Asm::default();
        let mut is_goto = false;
        while let Some(keyword @ (Keyword::Volatile | Keyword::Inline | Keyword::Goto)) = self.keyword {
            asm.volatile |= keyword == Keyword::Volatile;
            is_goto |= keyword == Keyword::Goto;
            self.advance();
        }
        self.expect(TokenKind::LParen)?;
        asm.template = self.byte_literal()?;
        asm.basic = self.colons_here() == 0;

        let last_section = if is_goto { LABELS } else { CLOBBERS };
        let mut section = 0;
        let mut label_names = Vec::new();
        while self.colons_here() > 0 && section + self.colons_here() <= last_section {
            section += self.colons_here();
            self.advance();
            self.asm_section(section, &mut asm, &mut label_names)?;
        }
        if is_goto && asm.labels.is_empty() {
            return self.expected("the labels of 'asm goto'");
        }

        self.expect(TokenKind::RParen)?;
        self.check.statements().asm_statement(asm, &label_names, loc);
        self.expect(TokenKind::Semi).map(drop)
    }

    /// Since C23 two colons may be one token.
    fn colons_here(&self) -> usize {
        match self.token.kind {
            TokenKind::Colon => 1,
            TokenKind::ColonColon => 2,
            _ => 0,
        }
    }

    fn asm_section(&mut self, section: usize, asm: &mut Asm, label_names: &mut Vec<Name>) -> Parsed<()> {
        if self.colons_here() > 0 || self.at(TokenKind::RParen) {
            return Ok(());
        }
        loop {
            match section {
                OUTPUTS => asm.outputs.push(self.asm_operand()?),
                INPUTS => asm.inputs.push(self.asm_operand()?),
                CLOBBERS => asm.clobbers.push(self.text_literal()?),
                _ => {
                    let (name, loc) = self.expect_identifier()?;
                    label_names.push(name);
                    asm.labels.push(self.check.statements().jump_to(name, loc));
                }
            }
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    fn asm_operand(&mut self) -> Parsed<AsmOperand> {
        let mut name = None;
        if self.eat(TokenKind::LBracket) {
            let (written, _) = self.expect_identifier()?;
            self.expect(TokenKind::RBracket)?;
            name = Some(written);
        }
        let constraint = self.text_literal()?;
        let expr = self.parenthesized(Self::expression)?;
        Ok(AsmOperand { name, constraint, expr })
    }
}
