//! The attributes that say where code and variables are.

use std::ops::Range;

use gimli::write::{AttributeValue, Expression, Location, LocationList, RangeList};
use gimli::{Register, write};
use weft_ir::{Definition, Symbol};

use super::sections::Target;
use super::unit::{Described, Entry, UnitWriter};
use crate::mir::{PReg, Point, Spot, Stacked};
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
        let base = function.offsets.map(|_| write::Range::BaseAddress { address: self.code_address(function, 0) });
        let rest =
            ranges.iter().filter_map(|range| match function.offset(range.start).zip(function.offset(range.end)) {
                Some((begin, end)) => (begin < end).then_some(write::Range::OffsetPair { begin, end }),
                None => {
                    let [begin, end] = [range.start, range.end].map(|point| self.code_address(function, point));
                    Some(write::Range::StartEnd { begin, end })
                }
            });
        let list = RangeList(base.into_iter().chain(rest).collect());
        let list = self.unit.ranges.add(list);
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
        let mut list = Vec::with_capacity(spans.len() + 1);
        list.extend(function.offsets.map(|_| Location::BaseAddress { address: self.code_address(function, 0) }));
        let empty = list.len();
        for (range, what) in spans {
            let Some(data) = expression(self, what) else { continue };
            list.extend(match function.offset(range.start).zip(function.offset(range.end)) {
                Some((begin, end)) => (begin < end).then_some(Location::OffsetPair { begin, end, data }),
                None => {
                    let [begin, end] = [range.start, range.end].map(|point| self.code_address(function, point));
                    Some(Location::StartEnd { begin, end, data })
                }
            });
        }
        if list.len() > empty {
            let list = self.unit.locations.add(LocationList(list));
            self.set(entry, gimli::DW_AT_location, AttributeValue::LocationListRef(list));
        }
    }

    /// The location of a variable that is this quantity, or that lies at it.
    pub fn expression(&mut self, spot: Spot, is_indirect: bool) -> Option<Expression> {
        let mut expression = Expression::new();
        let number = |reg: PReg| Register(self.shared.machine.dwarf_registers[reg.index()]);
        match spot {
            Spot::Register(reg, 0) if !is_indirect => {
                expression.op_reg(number(reg));
                return Some(expression);
            }
            Spot::Contents(address, 0) if !is_indirect => {
                push_stacked(&mut expression, address);
                return Some(expression);
            }
            Spot::Register(reg, plus) => expression.op_breg(number(reg), plus.into()),
            Spot::Contents(address, plus) | Spot::FrameAddress(address, plus) => {
                push_stacked(&mut expression, address);
                if let Spot::Contents(..) = spot {
                    expression.op(gimli::DW_OP_deref);
                }
                add_constant(&mut expression, plus);
            }
            Spot::Bits(bits) => expression.op_constu(bits),
            Spot::Address(symbol, plus) => {
                expression = self.static_location(symbol)?;
                add_constant(&mut expression, plus);
            }
        }
        if !is_indirect {
            expression.op(gimli::DW_OP_stack_value);
        }
        Some(expression)
    }

    /// None unless the object defines it, for a reference from here must not be what fails a link.
    pub fn static_location(&mut self, symbol: Symbol) -> Option<Expression> {
        let symbols = self.shared.symbols;
        let data = &symbols[original(symbols, symbol)];
        (data.is_emitted() && matches!(data.definition, Definition::Data(_) | Definition::Function)).then(|| {
            let mut expression = Expression::new();
            if data.thread_local.is_none() {
                expression.op_addr(self.targets.address(Target::Symbol(symbol), 0));
            } else {
                expression.op_addr(self.targets.address(Target::ThreadOffset(symbol), 0));
                let is_standard = self.unit.version() >= 5;
                expression.op(if is_standard {
                    gimli::DW_OP_form_tls_address
                } else {
                    gimli::DW_OP_GNU_push_tls_address
                });
            }
            expression
        })
    }
}
