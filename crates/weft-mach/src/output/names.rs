//! The words of assembly text: numbers, strings, and the names of symbols and local labels.

use weft_ir::{Linkage, Symbols};

use crate::mir::{Block, Constant, JumpTable, Symbol};

/// Assembly text being written. The methods chain.
#[derive(Default)]
pub struct Text(pub Vec<u8>);

impl Text {
    #[inline]
    pub fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Text {
        self.0.extend_from_slice(text.as_ref());
        self
    }

    pub fn number(&mut self, number: impl Into<i128>) -> &mut Text {
        let number: i128 = number.into();
        if number < 0 {
            self.0.push(b'-');
        }
        let mut digits = [0; 20];
        let mut first = 20;
        let mut rest = number.unsigned_abs() as u64;
        while first == digits.len() || rest > 0 {
            first -= 1;
            digits[first] = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        self.put(&digits[first..])
    }

    /// `+number`, `-number`, or nothing for zero.
    pub fn addend(&mut self, number: i64) -> &mut Text {
        match number {
            0 => self,
            1.. => self.put("+").number(number),
            _ => self.number(number),
        }
    }

    /// In quotes, with an escape for anything but printable ASCII.
    pub fn string(&mut self, bytes: &[u8]) -> &mut Text {
        self.put("\"");
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => self.put([b'\\', byte]),
                b'\n' => self.put("\\n"),
                b'\t' => self.put("\\t"),
                b' '..=b'~' => self.put([byte]),
                _ => self.put([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
            };
        }
        self.put("\"")
    }

    /// The name of a symbol or a section, in quotes if it could be read as anything else.
    pub fn name(&mut self, name: &str) -> &mut Text {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..);
        if name.bytes().all(is_plain) && !matches!(name.as_bytes(), [] | [b'$' | b'0'..=b'9', ..]) {
            return self.put(name);
        }
        self.put("\"");
        for byte in name.bytes() {
            match byte {
                b'"' | b'\\' => self.put([b'\\', byte]),
                // No escape can spell a control character in a name, and a raw one would end the line.
                0..b' ' | 0x7f => self.put("^").put([byte ^ 0x40]),
                _ => self.put([byte]),
            };
        }
        self.put("\"")
    }

    pub fn symbol(&mut self, symbols: &Symbols, symbol: Symbol) -> &mut Text {
        match &symbols[symbol] {
            data if data.linkage == Linkage::Private => self.put(".LP").number(symbol.as_u32()),
            data => self.name(&data.name),
        }
    }

    /// A second name for a symbol whose own is a reserved word in the syntax of instructions.
    pub fn stand_in(&mut self, symbol: Symbol) -> &mut Text {
        self.local("R", symbol)
    }

    pub fn block(&mut self, function: Symbol, block: Block) -> &mut Text {
        self.put(".LB").number(function.as_u32()).put("_").number(block.as_u32())
    }

    pub fn table(&mut self, function: Symbol, table: JumpTable) -> &mut Text {
        self.put(".LT").number(function.as_u32()).put("_").number(table.as_u32())
    }

    /// A label that a function has one of.
    pub fn local(&mut self, kind: &str, function: Symbol) -> &mut Text {
        self.put(".L").put(kind).number(function.as_u32())
    }

    pub fn site_start(&mut self, function: Symbol, site: usize) -> &mut Text {
        self.local("SA", function).put("_").number(site as u64)
    }

    pub fn site_end(&mut self, function: Symbol, site: usize) -> &mut Text {
        self.local("SZ", function).put("_").number(site as u64)
    }

    /// Named for its value, so that functions printed apart share it.
    pub fn constant(&mut self, constant: Constant) -> &mut Text {
        self.put(".LC");
        for byte in constant.bytes().iter().rev() {
            self.put(format!("{byte:02x}"));
        }
        self
    }
}
