//! The parts that last for one function definition.

use super::blocks::Blocks;
use super::labels::Labels;
use super::sizes::PendingSizes;
use super::switches::Switches;
use crate::constant::locals::LocalConstants;
use crate::tree::OutlinedId;
use crate::unit::GlobalId;

/// What expressions and types need to know of the function. At file scope, the declaration that is being read uses
/// the sizes.
#[derive(Default)]
pub struct CurrentFunction {
    id: Option<GlobalId>,
    pub sizes: PendingSizes,
    pub constants: LocalConstants,
}

impl CurrentFunction {
    /// None at file scope.
    #[inline]
    pub fn id(&self) -> Option<GlobalId> {
        self.id
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.id.is_some()
    }

    pub fn begin(&mut self, id: GlobalId) {
        self.id = Some(id);
    }

    /// Forgets all that belonged to the external declaration that has just ended, well or badly.
    pub fn clear(&mut self) {
        self.sizes.clear();
        if self.id.take().is_some() {
            self.constants = LocalConstants::default();
        }
    }
}

/// What only statements and declarations need to know of it.
#[derive(Default)]
pub struct ControlFlow {
    pub blocks: Blocks,
    pub labels: Labels,
    pub switches: Switches,
    /// The innermost outlined function that is open.
    pub outlined: Option<OutlinedId>,
}

impl ControlFlow {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.labels = Labels::default();
        self.switches = Switches::default();
        self.outlined = None;
    }
}
