//! The compiled table, and the questions that one row answers.
//!
//! Rows hold indices and no pointers, so the loader has nothing to relocate and only the pages in use are read.

use smallvec::SmallVec;
use weft_ops::Type;

use super::formula::{IntrinsicId, Pattern, ShuffleLane, Span, Term};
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
    /// May read any of so many bytes at its one pointer.
    Reads {
        bytes: u8,
    },
    /// May write any of so many bytes at its one pointer, and gives no result.
    Writes {
        bytes: u8,
    },
    /// May read all memory that has escaped, and lets its pointer escape: its indices can lead from there to anywhere.
    Gathers,
    /// The same for writing.
    Scatters,
    /// Touches no memory, but is never deleted, repeated or moved past another effect.
    Volatile,
    /// Like a call of an unknown function, it may read and write the floating-point environment and all memory that has
    /// escaped.
    Ordered,
}

impl Effect {
    /// Whether the memory that it touches is not known to lie at its pointer.
    pub fn is_unbounded(self) -> bool {
        matches!(self, Effect::Gathers | Effect::Scatters | Effect::Ordered)
    }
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

/// A value of any size, 128 bits at a time.
pub type Parts = SmallVec<[u128; 4]>;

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

/// The size of the parts in which a long vector is computed.
const PART_BYTES: usize = size_of::<u128>();
/// The index of a row's instruction or formula if it has none.
const ABSENT: u16 = u16::MAX;

pub(crate) struct Origin {
    pub visibility: Visibility,
    pub features: Features,
}

pub(crate) struct StoredSignature {
    pub result: SignatureType,
    pub parameters: Span,
}

pub(crate) struct Behaviour {
    pub effect: Effect,
    pub float_use: FloatUse,
    pub computation: Option<StoredComputation>,
    pub substitute: Option<IntrinsicId>,
}

/// Indices into the arrays of [`Intrinsics`], whose entries many rows share.
pub(crate) struct Row {
    pub name_start: u32,
    pub name_length: u8,
    pub origin: u8,
    pub signature: u16,
    pub instruction: u16,
    pub variant: u16,
    pub behaviour: u16,
    pub formula: u16,
}

/// All the intrinsics of a target.
pub struct Intrinsics {
    /// Sorted by name.
    pub(crate) rows: &'static [Row],
    pub(crate) text: &'static str,
    pub(crate) headers: &'static [&'static str],
    pub(crate) origins: &'static [Origin],
    pub(crate) signatures: &'static [StoredSignature],
    pub(crate) parameters: &'static [Parameter],
    pub(crate) instructions: &'static [StoredInstruction],
    pub(crate) variants: &'static [Variant],
    pub(crate) behaviours: &'static [Behaviour],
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
        let index = self.rows.binary_search_by(|row| self.name_of(row).cmp(name)).ok()?;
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

    /// Where each lane of a shuffle of two vectors of this type comes from, if it moves `unit`s: lanes, or vectors.
    pub fn shuffle_indices(&self, pattern: Pattern, ty: Type, unit: Type, immediate: u32) -> Vec<u16> {
        let source_of = self.shuffles[usize::from(pattern.function)];
        let unit_count = ty.bytes() / unit.bytes();
        let count = unit_count.min(u32::from(pattern.group_bytes) / unit.bytes());

        let mut indices = Vec::new();
        for position in 0..unit_count {
            let group = position / count;
            let chosen = source_of(ShuffleLane { index: position % count, count, group, immediate });
            let source = chosen / count * unit_count + group * count + chosen % count;
            let first_lane = source * unit.lane_count();
            indices.extend((first_lane..first_lane + unit.lane_count()).map(|lane| lane as u16));
        }
        indices
    }

    fn name_of(&self, row: &Row) -> &'static str {
        self.word(Span { start: row.name_start, length: row.name_length })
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
    pub variant: Variant,
}

/// What the forms of one instruction differ in.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// Of its longest vector, in bits.
    pub length: u16,
    pub mask: Option<WriteMask>,
    /// The parameter that says how it rounds, and whether it raises exceptions.
    pub rounding: Option<u8>,
}

/// A parameter with a bit for each lane, which says whether the instruction does that lane.
#[derive(Clone, Copy, Debug)]
pub struct WriteMask {
    pub parameter: u8,
    pub unselected: Unselected,
}

/// What becomes of a lane whose bit in the write mask is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unselected {
    Zeroed,
    /// It is the lane of this parameter.
    From(u8),
    /// It stays as it is in the instruction's first input, which is also its destination.
    Untouched,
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
        self.table.name_of(self.row)
    }

    pub fn visibility(self) -> Visibility {
        self.origin().visibility
    }

    /// What a function must have to use it.
    pub fn features(self) -> Features {
        self.origin().features
    }

    /// The row that a function with these features uses for it: itself, unless only an equivalent one is within reach.
    pub fn under(self, available: Features) -> Intrinsic {
        match self.behaviour().substitute.map(|id| self.table.get(id)) {
            Some(other) if !available.contains(self.features()) && available.contains(other.features()) => other,
            _ => self,
        }
    }

    /// Why a function with these features may not use it, if it may not.
    pub fn refusal(self, processors: &Processors, available: Features) -> Option<String> {
        let lacking = processors.members(self.features() - available).next()?.name;
        Some(format!("'{}' needs '-m{lacking}', or 'target(\"{lacking}\")' on the calling function", self.name()))
    }

    pub fn result(self) -> SignatureType {
        self.signature().result
    }

    pub fn parameters(self) -> &'static [Parameter] {
        &self.table.parameters[self.signature().parameters.range()]
    }

    #[inline]
    pub fn effect(self) -> Effect {
        self.behaviour().effect
    }

    pub fn float_use(self) -> FloatUse {
        self.behaviour().float_use
    }

    /// None if its formula is all that it is. Only a row with an instruction may stand in the IR.
    pub fn instruction(self) -> Option<MachineInstruction> {
        if self.row.instruction == ABSENT {
            return None;
        }
        let stored = self.table.instructions[usize::from(self.row.instruction)];
        Some(MachineInstruction {
            name: self.table.word(stored.name),
            bits: stored.bits,
            inputs: self.table.terms(stored.inputs),
            condition: stored.condition.map(|condition| self.table.word(condition)),
            variant: self.table.variants[usize::from(self.row.variant)],
        })
    }

    /// Beside an instruction, it holds only if every immediate and count is a constant in its range.
    pub fn formula(self) -> Option<Term> {
        if self.row.formula == ABSENT { None } else { Some(self.table.terms[usize::from(self.row.formula)]) }
    }

    /// The instruction's result, if the table tells it. Each value is given in parts of 128 bits, the lowest first.
    ///
    /// An immediate that is out of range gives no result, so that it is still there to be refused.
    pub fn compute(self, operands: &[Parts]) -> Option<Parts> {
        let stored = self.behaviour().computation?;
        for (parameter, parts) in self.parameters().iter().zip(operands) {
            if parameter.is_immediate() && !parameter.admits(parts[0] as i64) {
                return None;
            }
        }

        let function = self.table.computations[usize::from(stored.function)];
        let ty = self.result().ir_type();
        let mut result = Parts::new();
        for index in 0..(ty.bytes() as usize).div_ceil(PART_BYTES) {
            // A short operand, such as a count, serves every part.
            let inputs: Parts = operands.iter().map(|parts| parts[index % parts.len()]).collect();
            let bits = function(Type::int(stored.lane_bits.into()), &inputs);
            result.push(bits & (u128::MAX >> u128::BITS.saturating_sub(ty.bits())));
        }
        Some(result)
    }

    fn origin(self) -> &'static Origin {
        &self.table.origins[usize::from(self.row.origin)]
    }

    fn signature(self) -> &'static StoredSignature {
        &self.table.signatures[usize::from(self.row.signature)]
    }

    #[inline]
    fn behaviour(self) -> &'static Behaviour {
        &self.table.behaviours[usize::from(self.row.behaviour)]
    }
}
