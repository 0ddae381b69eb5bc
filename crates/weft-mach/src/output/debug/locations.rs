//! The attributes that say where code and variables are.

use std::ops::Range;

use gimli::write::{AttributeValue, Expression, Location, LocationList, RangeList};
use gimli::{Register, write};
use smallvec::SmallVec;
use weft_ir::source::Extension;
use weft_ir::{Definition, Symbol};

use super::sections::Target;
use super::unit::{Described, Distances, Entry, UnitWriter};
use crate::mir::{PReg, Piece, Point, Spot, Stacked};
use crate::output::plan::original;

fn add_constant(expression: &mut Expression, plus: i32) {
    if plus != 0 {
        expression.op_consts(plus.into());
        expression.op(gimli::DW_OP_plus);
    }
}

fn round_down(expression: &mut Expression, align: u32) {
    if align > 1 {
        expression.op_consts(-i64::from(align));
        expression.op(gimli::DW_OP_and);
    }
}

/// Makes the variable's value of the low half of the quantity on the stack.
fn extend(expression: &mut Expression, extension: Extension) {
    expression.op_constu(32);
    expression.op(gimli::DW_OP_shl);
    expression.op_constu(32);
    expression.op(if extension == Extension::Signed { gimli::DW_OP_shra } else { gimli::DW_OP_shr });
    expression.op(gimli::DW_OP_stack_value);
}

fn push_stacked(expression: &mut Expression, Stacked { frame_align, offset, align }: Stacked) {
    if frame_align > 1 {
        expression.op_fbreg(0);
        round_down(expression, frame_align);
        add_constant(expression, offset);
    } else {
        expression.op_fbreg(offset.into());
    }
    round_down(expression, align);
}

impl UnitWriter<'_, '_> {
    pub fn set_ranges(&mut self, entry: Entry, function: &Described<'_>, ranges: &[Range<Point>]) {
        let ranges: SmallVec<[Range<Point>; 4]> = ranges.iter().flat_map(|it| function.pieces(it.clone())).collect();
        if let [Range { start, end }] = *ranges {
            let length = function.offset(start).zip(function.offset(end)).filter(|_| self.unit.version() >= 4);
            let low = AttributeValue::Address(self.code_address(function, start));
            let high = match length {
                Some((start, end)) => AttributeValue::Udata(end - start),
                None => AttributeValue::Address(self.code_address(function, end)),
            };
            self.set(entry, gimli::DW_AT_low_pc, low);
            return self.set(entry, gimli::DW_AT_high_pc, high);
        }

        let mut list = Vec::with_capacity(ranges.len() + 1);
        let mut current_base = None;
        for range in &ranges {
            match function.distances(range) {
                Some(Distances { begin, end, .. }) if begin >= end => {}
                Some(Distances { base, begin, end }) => {
                    if current_base.replace(base) != Some(base) {
                        list.push(write::Range::BaseAddress { address: self.code_address(function, base) });
                    }
                    list.push(write::Range::OffsetPair { begin, end });
                }
                None => {
                    let [begin, end] = [range.start, range.end].map(|point| self.code_address(function, point));
                    list.push(write::Range::StartEnd { begin, end });
                }
            }
        }
        let list = self.unit.ranges.add(RangeList(list));
        self.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    pub fn set_location(&mut self, entry: Entry, expression: Option<Expression>) {
        if let Some(expression) = expression {
            self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(expression));
        }
    }

    pub fn set_locations<T>(
        &mut self,
        entry: Entry,
        function: &Described<'_>,
        spans: impl ExactSizeIterator<Item = (Range<Point>, T)>,
        mut expression: impl FnMut(&mut Self, T) -> Option<Expression>,
    ) {
        // In a split unit, gdb 13 reads no entry that counts from a base.
        let has_base = self.shared.options.split_file.is_none();
        let function = &Described { offsets: function.offsets.filter(|_| has_base), ..*function };
        let mut list = Vec::with_capacity(spans.len() + 1);
        let mut current_base = None;
        for (range, what) in spans {
            let Some(data) = expression(self, what) else { continue };
            let pieces = function.pieces(range);
            for (data, piece) in std::iter::repeat_n(data, pieces.len()).zip(pieces) {
                match function.distances(&piece) {
                    Some(Distances { begin, end, .. }) if begin >= end => {}
                    Some(Distances { base, begin, end }) => {
                        if current_base.replace(base) != Some(base) {
                            list.push(Location::BaseAddress { address: self.code_address(function, base) });
                        }
                        list.push(Location::OffsetPair { begin, end, data });
                    }
                    None => {
                        let [begin, end] = [piece.start, piece.end].map(|point| self.code_address(function, point));
                        list.push(Location::StartEnd { begin, end, data });
                    }
                }
            }
        }
        if !list.is_empty() {
            let list = self.unit.locations.add(LocationList(list));
            self.set(entry, gimli::DW_AT_location, AttributeValue::LocationListRef(list));
        }
    }

    /// The location of a variable that is this quantity, or that lies at it.
    pub fn expression(&mut self, spot: Spot, is_indirect: bool) -> Option<Expression> {
        let mut expression = Expression::new();
        if is_indirect {
            self.push_quantity(&mut expression, spot)?;
        } else {
            self.push_location(&mut expression, spot)?;
        }
        Some(expression)
    }

    /// The location of a variable of this size that is made of these pieces. What lies between them is optimized out.
    pub fn composite(&mut self, pieces: &[Piece], size: u64) -> Option<Expression> {
        let mut expression = Expression::new();
        let mut done = 0;
        for &Piece { part, spot } in pieces {
            if done < u64::from(part.offset) {
                expression.op_piece(u64::from(part.offset) - done);
            }
            done = part.end();

            // A piece without a location is optimized out too.
            if part.extension == Extension::None {
                self.push_location(&mut expression, spot);
            } else if self.push_quantity(&mut expression, spot).is_some() {
                extend(&mut expression, part.extension);
            }
            let bytes = u64::from(part.bytes);
            if part.skipped > 0 {
                expression.op_bit_piece(8 * bytes, 8 * u64::from(part.skipped));
            } else if bytes < size {
                expression.op_piece(bytes);
            }
        }
        if done < size {
            expression.op_piece(size - done);
        }
        Some(expression)
    }

    fn register(&self, reg: PReg) -> Register {
        Register(self.shared.machine.dwarf_registers[reg.index()])
    }

    fn push_location(&mut self, expression: &mut Expression, spot: Spot) -> Option<()> {
        match spot {
            Spot::Register(reg, 0) => expression.op_reg(self.register(reg)),
            Spot::Contents(address, 0) => push_stacked(expression, address),
            Spot::Behind(address, offset) => self.push_quantity(expression, Spot::Contents(address, offset))?,
            _ => {
                self.push_quantity(expression, spot)?;
                expression.op(gimli::DW_OP_stack_value);
            }
        }
        Some(())
    }

    /// Adds nothing if it fails.
    fn push_quantity(&mut self, expression: &mut Expression, spot: Spot) -> Option<()> {
        match spot {
            Spot::Behind(address, offset) => {
                self.push_quantity(expression, Spot::Contents(address, offset))?;
                expression.op(gimli::DW_OP_deref);
            }
            Spot::Register(reg, plus) => expression.op_breg(self.register(reg), plus.into()),
            Spot::Contents(address, plus) | Spot::FrameAddress(address, plus) => {
                push_stacked(expression, address);
                if let Spot::Contents(..) = spot {
                    expression.op(gimli::DW_OP_deref);
                }
                add_constant(expression, plus);
            }
            Spot::Bits(bits) => expression.op_constu(bits),
            Spot::Address(symbol, plus) => {
                self.push_static(expression, symbol)?;
                add_constant(expression, plus);
            }
        }
        Some(())
    }

    pub fn static_location(&mut self, symbol: Symbol) -> Option<Expression> {
        let mut expression = Expression::new();
        self.push_static(&mut expression, symbol)?;
        Some(expression)
    }

    /// Fails unless the object defines it, for a reference from here must not be what fails a link.
    fn push_static(&mut self, expression: &mut Expression, symbol: Symbol) -> Option<()> {
        let symbols = self.shared.symbols;
        let data = &symbols[original(symbols, symbol)];
        if !data.is_emitted() || !matches!(data.definition, Definition::Data(_) | Definition::Function) {
            return None;
        }

        if data.thread_local.is_none() {
            expression.op_addr(self.targets.address(Target::Symbol(symbol), 0));
        } else {
            expression.op_addr(self.targets.address(Target::ThreadOffset(symbol), 0));
            let is_standard = self.unit.version() >= 5;
            expression.op(if is_standard { gimli::DW_OP_form_tls_address } else { gimli::DW_OP_GNU_push_tls_address });
        }
        Some(())
    }
}
