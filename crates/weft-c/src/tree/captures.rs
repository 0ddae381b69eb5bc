//! Whether an outlined function gets a copy or the address of a variable that it shares.

use super::body::{Body, LocalFlags};
use super::outlined::{Capture, CaptureMode};
use super::stmt::OutlinedId;

impl Body {
    /// At the end of a function, when it is known whose addresses are taken: decides how shared variables are captured.
    ///
    /// A copy keeps the variable in a register on both sides, where no store through a pointer can be thought to change it.
    pub fn settle_captures(&mut self) {
        // An outlined function comes after the one that it stands in.
        for id in self.outlined.keys() {
            for index in 0..self[id].captures.len() {
                let capture = self[id].captures[index];
                if capture.mode == CaptureMode::Shared {
                    let mode = if self.may_change(id, capture) { CaptureMode::Reference } else { CaptureMode::Value };
                    self.outlined[id].captures[index].mode = mode;
                }
            }
        }

        for capture in self.outlined.values().flat_map(|outlined| &outlined.captures) {
            if capture.mode == CaptureMode::Reference {
                self.locals[capture.local].flags |= LocalFlags::ADDRESS_TAKEN;
            }
        }
    }

    /// Whether a variable may change while the outlined function runs: in it, through a pointer, or in another thread that
    /// runs the function around it.
    fn may_change(&self, id: OutlinedId, capture: Capture) -> bool {
        let outer = self[id].parent.and_then(|parent| self[parent].capture_of(capture.local));
        capture.is_written
            || self[capture.local].flags.contains(LocalFlags::ADDRESS_TAKEN)
            || outer.is_some_and(|outer| outer.mode == CaptureMode::Reference)
    }
}
