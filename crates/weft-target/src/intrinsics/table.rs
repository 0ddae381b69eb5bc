//! The compiled table, and the questions that one row answers.
//!
//! Rows hold indices and no pointers, so the loader has nothing to relocate and only the pages in use are read.

use weft_ops::Type;

use super::formula::{IntrinsicId, ShuffleId, ShuffleLane, Span, Term};
use super::signature::{Parameter, SignatureType};
use crate::features::{Features, Processors};

/// The number of a header that makes intrinsics visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header(pub(crate) u8);

/// Where a program may use the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Everywhere,
    Header(Header),
    /// Nowhere: only formulas call it.
    Internal,
}

/// What an instruction does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// Reads so many bytes at its one pointer.
    Reads {
        bytes: u8,
    },
    /// May write any of so many bytes at its one pointer, and gives no result.
    Writes {
        bytes: u8,
    },
    /// Touches no memory, but is never deleted, repeated or moved past another effect.
    Volatile,
    /// Like a call of an unknown function, it may read and write the floating-point environment and all memory that has
    /// escaped.
    Ordered,
}

/// How a pure instruction meets the floating-point environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatUse {
    None,
    /// It may raise an exception.
    Raises,
    /// The same, and its result depends on the rounding mode.
    Rounds,
}

/// Gives the bits of the result from the type of the lanes and the bits of the operands.
pub(crate) type Computation = fn(Type, &[u128]) -> u128;

#[derive(Clone, Copy)]
pub(crate) struct StoredComputation {
    pub function: u8,
    pub lane_bits: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct StoredInstruction {
    pub name: Span,
    pub bits: u8,
    pub inputs: Span,
    pub condition: Option<Span>,
}

pub(crate) struct Row {
    pub name: Span,
    pub visibility: Visibility,
    pub features: u8,
    pub result: SignatureType,
    pub parameters: Span,
    pub instruction: Option<StoredInstruction>,
    pub formula: Option<u16>,
    pub effect: Effect,
    pub float_use: FloatUse,
    pub computation: Option<StoredComputation>,
}

/// All the intrinsics of a target.
pub struct Intrinsics {
    /// Sorted by name.
    pub(crate) rows: &'static [Row],
    pub(crate) text: &'static str,
    pub(crate) headers: &'static [&'static str],
    pub(crate) feature_sets: &'static [Features],
    pub(crate) parameters: &'static [Parameter],
    pub(crate) terms: &'static [Term],
    pub(crate) computations: &'static [Computation],
    pub(crate) shuffles: &'static [fn(ShuffleLane) -> u32],
}

impl Intrinsics {
    #[inline]
    pub fn get(&'static self, id: IntrinsicId) -> Intrinsic {
        Intrinsic { id, table: self, row: &self.rows[usize::from(id.0)] }
    }

    pub fn find(&'static self, name: &str) -> Option<Intrinsic> {
        let index = self.rows.binary_search_by(|row| self.word(row.name).cmp(name)).ok()?;
        Some(self.get(IntrinsicId(index as u16)))
    }

    pub fn all(&'static self) -> impl Iterator<Item = Intrinsic> {
        (0..self.rows.len()).map(|index| self.get(IntrinsicId(index as u16)))
    }

    /// The header with this name, which lacks its `.h`.
    pub fn header(&self, name: &str) -> Option<Header> {
        let index = self.headers.iter().position(|&header| header == name)?;
        Some(Header(index as u8))
    }

    pub fn header_name(&self, header: Header) -> &'static str {
        self.headers[usize::from(header.0)]
    }

    pub fn terms(&self, span: Span) -> &'static [Term] {
        &self.terms[span.range()]
    }

    pub fn shuffle_source(&self, pattern: ShuffleId, lane: ShuffleLane) -> u32 {
        self.shuffles[usize::from(pattern.0)](lane)
    }

    fn word(&self, span: Span) -> &'static str {
        &self.text[span.range()]
    }
}

/// How the back end does an intrinsic.
#[derive(Clone, Copy, Debug)]
pub struct MachineInstruction {
    /// Of a row in the back end's table.
    pub name: &'static str,
    /// Which of that row's widths.
    pub bits: u8,
    /// A parameter or a number for each operand that it reads.
    pub inputs: &'static [Term],
    /// If there is one, the result is whether the instruction leaves this condition true.
    pub condition: Option<&'static str>,
}

/// One row of the table.
#[derive(Clone, Copy)]
pub struct Intrinsic {
    pub id: IntrinsicId,
    table: &'static Intrinsics,
    row: &'static Row,
}

impl Intrinsic {
    pub fn name(self) -> &'static str {
        self.table.word(self.row.name)
    }

    pub fn visibility(self) -> Visibility {
        self.row.visibility
    }

    /// What a function must have to use it.
    pub fn features(self) -> Features {
        self.table.feature_sets[usize::from(self.row.features)]
    }

    /// Why a function with these features may not use it, if it may not.
    pub fn refusal(self, processors: &Processors, available: Features) -> Option<String> {
        let lacking = processors.members(self.features() - available).next()?.name;
        Some(format!("'{}' needs '-m{lacking}', or 'target(\"{lacking}\")' on the calling function", self.name()))
    }

    pub fn result(self) -> SignatureType {
        self.row.result
    }

    pub fn parameters(self) -> &'static [Parameter] {
        &self.table.parameters[self.row.parameters.range()]
    }

    #[inline]
    pub fn effect(self) -> Effect {
        self.row.effect
    }

    pub fn float_use(self) -> FloatUse {
        self.row.float_use
    }

    /// None if its formula is all that it is. Only a row with an instruction may stand in the IR.
    pub fn instruction(self) -> Option<MachineInstruction> {
        let stored = self.row.instruction?;
        Some(MachineInstruction {
            name: self.table.word(stored.name),
            bits: stored.bits,
            inputs: self.table.terms(stored.inputs),
            condition: stored.condition.map(|condition| self.table.word(condition)),
        })
    }

    /// Beside an instruction, it holds only if every immediate and count is a constant in its range.
    pub fn formula(self) -> Option<Term> {
        self.row.formula.map(|root| self.table.terms[usize::from(root)])
    }

    /// The bits of the instruction's result for operands with these bits, if the table tells them. An immediate that is
    /// out of range has none, so that it is still there to be refused.
    pub fn compute(self, operands: &[u128]) -> Option<u128> {
        let stored = self.row.computation?;
        for (parameter, &bits) in self.parameters().iter().zip(operands) {
            if parameter.is_immediate() && !parameter.admits(bits as i64) {
                return None;
            }
        }

        let function = self.table.computations[usize::from(stored.function)];
        let bits = function(Type::int(stored.lane_bits.into()), operands);
        Some(bits & (u128::MAX >> (u128::BITS - self.result().ir_type().bits())))
    }
}
