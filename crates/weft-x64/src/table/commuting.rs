//! How a fused multiply-add lets its first two sources change places.

use super::form::Form;
use super::rows::Op::{self, *};
use super::shape::{Length, Masking};

/// Each is a `132`, a `213` and a `231`. The scalar rows that keep the upper lanes of their first source are not here.
const FAMILIES: [[Op; 3]; 10] = [
    [FMadd132, FMadd213, FMadd231],
    [FMsub132, FMsub213, FMsub231],
    [FNmadd132, FNmadd213, FNmadd231],
    [FNmsub132, FNmsub213, FNmsub231],
    [Vfmadd132p, Vfmadd213p, Vfmadd231p],
    [Vfmsub132p, Vfmsub213p, Vfmsub231p],
    [Vfnmadd132p, Vfnmadd213p, Vfnmadd231p],
    [Vfnmsub132p, Vfnmsub213p, Vfnmsub231p],
    [Vfmaddsub132p, Vfmaddsub213p, Vfmaddsub231p],
    [Vfmsubadd132p, Vfmsubadd213p, Vfmsubadd231p],
];

impl Form {
    /// If it is a fused multiply-add: the one that does the same once the first two sources are exchanged.
    pub fn commuted_multiply_add(self) -> Option<Form> {
        // A merge takes the lanes that are masked off from the first source.
        if self.masking == Masking::Merge || self.length == Length::Legacy {
            return None;
        }
        let &[by_132, by_213, by_231] = FAMILIES.iter().find(|family| family.contains(&self.op))?;
        let op = match self.op {
            op if op == by_132 => by_231,
            op if op == by_231 => by_132,
            _ => by_213,
        };
        Some(Form { op, ..self })
    }
}
