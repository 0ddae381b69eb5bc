//! The operands of `Check` and `CheckPointer`, the two instructions that wait for their stubs.

use smallvec::SmallVec;
use weft_mach::{Condition, Operand, Relocation, Symbol};

use crate::table::Cc;

/// What a stub passes on.
#[derive(Clone, Copy)]
pub struct Report {
    pub entry: Symbol,
    pub site: u32,
    /// Each is a register or an immediate.
    pub values: [Operand; 2],
}

/// A comparison of a register with a number that fails the check.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub cc: Cc,
    pub number: i64,
}

/// What `CheckPointer` tests. The pointer is the first value of the report.
#[derive(Clone, Copy)]
pub struct PointerFilter {
    pub pointer: Option<Comparison>,
    /// Of the pointer plus its step, which is in that register, with zero.
    pub element: Option<(Operand, Cc)>,
    /// The bits that must be clear in the pointer.
    pub low_bits: i64,
}

/// Stands for an operand that is absent.
pub const NOTHING: Operand = Operand::Note(0);

impl Report {
    fn operands(self) -> [Operand; 4] {
        let [first, second] = self.values;
        [Operand::Symbol(self.entry, Relocation::Relative), Operand::Imm(self.site.into()), first, second]
    }

    /// None if the check traps.
    pub fn of(operands: &[Operand]) -> Option<Report> {
        let &[Operand::Symbol(entry, _), Operand::Imm(site), first, second, ..] = operands else { return None };
        Some(Report { entry, site: site as u32, values: [first, second] })
    }
}

/// The operands of a `Check`, which fails if the flags meet the condition.
pub fn on_condition(report: Option<Report>, condition: Condition) -> SmallVec<[Operand; 5]> {
    let mut operands: SmallVec<[Operand; 5]> = report.iter().flat_map(|report| report.operands()).collect();
    operands.push(Operand::Condition(condition));
    operands
}

impl PointerFilter {
    /// Those of a `CheckPointer`.
    pub fn operands(self, report: Report) -> SmallVec<[Operand; 9]> {
        let mut operands = SmallVec::from_slice(&report.operands());
        operands.extend(self.pointer.map_or([NOTHING; 2], |it| [it.cc.into(), Operand::Imm(it.number)]));
        operands.extend(self.element.map_or([NOTHING; 2], |(element, cc)| [cc.into(), element]));
        operands.push(Operand::Imm(self.low_bits));
        operands
    }

    pub fn of(operands: &[Operand]) -> PointerFilter {
        let &[.., pointer_cc, Operand::Imm(_) | NOTHING, element_cc, element, Operand::Imm(low_bits)] = operands else {
            panic!("{operands:?} are not the operands of a check of a pointer")
        };
        let number = if let Operand::Imm(number) = operands[operands.len() - 4] { number } else { 0 };
        PointerFilter {
            pointer: code_in(pointer_cc).map(|cc| Comparison { cc, number }),
            element: code_in(element_cc).map(|cc| (element, cc)),
            low_bits,
        }
    }
}

fn code_in(operand: Operand) -> Option<Cc> {
    if let Operand::Condition(condition) = operand { Cc::from_condition(condition) } else { None }
}
