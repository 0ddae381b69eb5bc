//! The `asm` statement.

use weft_pp::TokenKind;

use super::state::{Parsed, Parser};
use crate::keyword::Keyword;
use crate::tree::{Asm, AsmOperand};

impl Parser<'_> {
    pub fn asm_statement(&mut self) -> Parsed<()> {
        let loc = self.advance();
        let mut asm = Asm::default();
        let mut jumps = false;
        let mut label_names = Vec::new();
        while let Some(keyword @ (Keyword::Volatile | Keyword::Inline | Keyword::Goto)) = self.keyword {
            asm.volatile |= keyword == Keyword::Volatile;
            jumps |= keyword == Keyword::Goto;
            self.advance();
        }
        self.expect(TokenKind::LParen)?;
        asm.template = self.byte_literal()?;
        let mut section = 0;
        while let colons @ 1.. =
            usize::from(self.at(TokenKind::Colon)) + 2 * usize::from(self.at(TokenKind::ColonColon))
        {
            section += colons;
            if section > if jumps { 4 } else { 3 } {
                break;
            }
            self.advance();
            let mut more = !matches!(self.token.kind, TokenKind::Colon | TokenKind::ColonColon | TokenKind::RParen);
            while more {
                match section {
                    1 => asm.outputs.push(self.asm_operand()?),
                    2 => asm.inputs.push(self.asm_operand()?),
                    3 => asm.clobbers.push(self.text_literal()?),
                    _ => {
                        let (name, loc) = self.expect_identifier()?;
                        label_names.push(name);
                        asm.labels.push(self.check.jump_to(name, loc));
                    }
                }
                more = self.eat(TokenKind::Comma);
            }
        }
        if jumps && asm.labels.is_empty() {
            return self.expected("the labels of 'asm goto'");
        }
        self.expect(TokenKind::RParen)?;
        asm.basic = section == 0;
        self.check.asm_statement(asm, &label_names, loc);
        self.expect(TokenKind::Semi).map(drop)
    }

    fn asm_operand(&mut self) -> Parsed<AsmOperand> {
        let mut name = None;
        if self.eat(TokenKind::LBracket) {
            name = Some(self.expect_identifier()?.0);
            self.expect(TokenKind::RBracket)?;
        }
        Ok(AsmOperand { name, constraint: self.text_literal()?, expr: self.parenthesized(Self::expression)? })
    }
}
