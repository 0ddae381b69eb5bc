//! A [`Word`] as code: the exclusive or of a constant, of inputs that are shifted and masked, and of look-ups by a byte.

use super::execute::Input;
use super::word::{ONE, Word};
use crate::constant_tables::load_table_entry;
use weft_ir::{Builder, Op, Symbol, Type, Value};

/// What each bit of a byte adds to the result.
pub type Columns = [u64; u8::BITS as usize];

/// Bits of an input that reach the result as they are.
struct Move {
    input: usize,
    /// To the right if it is negative.
    shift: i32,
    /// Of the result.
    mask: u64,
}

struct InputByte {
    input: usize,
    first_bit: u32,
}

/// The bytes that share a table. Their exclusive or is the index.
pub struct Lookup {
    bytes: Vec<InputByte>,
    pub columns: Columns,
    /// None until the table is in the module.
    pub table: Option<Symbol>,
}

impl Lookup {
    pub fn entries(&self) -> Vec<i64> {
        let mut entries = vec![0];
        for column in self.columns {
            let with_bit: Vec<i64> = entries.iter().map(|entry| entry ^ column as i64).collect();
            entries.extend(with_bit);
        }
        entries
    }
}

pub struct Formula {
    ty: Type,
    constant: u64,
    moves: Vec<Move>,
    pub lookups: Vec<Lookup>,
}

impl Formula {
    pub fn of(word: &Word, inputs: &[Input]) -> Formula {
        let constant = word.places_of(ONE) as u64;
        let mut formula = Formula { ty: word.ty, constant, moves: Vec::new(), lookups: Vec::new() };

        for (input, &Input { ty, first_unknown, .. }) in inputs.iter().enumerate() {
            for first_bit in (0..ty.bits()).step_by(u8::BITS as usize) {
                let mut columns = Columns::default();
                for (column, bit) in columns.iter_mut().zip(first_bit..ty.bits()) {
                    *column = word.places_of(1 << (first_unknown + bit)) as u64;
                }
                formula.add(InputByte { input, first_bit }, columns);
            }
        }
        formula
    }

    fn add(&mut self, byte: InputByte, columns: Columns) {
        let mask = columns.iter().fold(0, |mask, column| mask | column);
        if mask == 0 {
            return;
        }

        if let Some(shift) = common_shift(byte.first_bit, columns) {
            match self.moves.iter_mut().find(|other| other.input == byte.input && other.shift == shift) {
                Some(other) => other.mask |= mask,
                None => self.moves.push(Move { input: byte.input, shift, mask }),
            }
        } else if let Some(other) = self.lookups.iter_mut().find(|other| other.columns == columns) {
            other.bytes.push(byte);
        } else {
            self.lookups.push(Lookup { bytes: vec![byte], columns, table: None });
        }
    }

    /// Of the tables.
    pub fn entry_type(&self) -> Type {
        Type::int(self.ty.bits().max(u8::BITS))
    }

    pub fn emit(&self, builder: &mut Builder<'_>, inputs: &[Value]) -> Value {
        let mut result = builder.constant(self.ty, self.constant.into());
        for &Move { input, shift, mask } in &self.moves {
            let moved = shifted(builder, inputs[input], shift, self.ty);
            let masked = builder.with_immediate(Op::And, moved, mask as i64);
            result = builder.binary(Op::Xor, result, masked);
        }

        for lookup in &self.lookups {
            let mut index = builder.constant(Type::I8, 0);
            for byte in &lookup.bytes {
                let part = shifted(builder, inputs[byte.input], -(byte.first_bit as i32), Type::I8);
                index = builder.binary(Op::Xor, index, part);
            }

            let index = builder.convert(Op::ZExt, Type::I64, index);
            let table = lookup.table.expect("a table in the module");
            let entry = load_table_entry(builder, table, self.entry_type(), index);
            let entry = builder.resize(Op::ZExt, self.ty, entry);
            result = builder.binary(Op::Xor, result, entry);
        }
        result
    }
}

/// How far all the bits of a byte that reach the result are moved, if that is all that happens to them.
fn common_shift(first_bit: u32, columns: Columns) -> Option<i32> {
    let mut common = None;
    for (bit, column) in (first_bit..).zip(columns).filter(|&(_, column)| column != 0) {
        let shift = column.ilog2() as i32 - bit as i32;
        if !column.is_power_of_two() || *common.get_or_insert(shift) != shift {
            return None;
        }
    }
    common
}

/// The value as a `ty`, shifted left, or right by a negative count.
fn shifted(builder: &mut Builder<'_>, value: Value, shift: i32, ty: Type) -> Value {
    let lowered = builder.with_immediate(Op::LShr, value, (-shift).max(0).into());
    let resized = builder.resize(Op::ZExt, ty, lowered);
    builder.with_immediate(Op::Shl, resized, shift.max(0).into())
}
