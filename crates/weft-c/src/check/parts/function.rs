//! The parts that last for one function definition.

use super::blocks::Blocks;
use super::labels::Labels;
use super::sizes::PendingSizes;
use super::switches::Switches;
use super::usage::Usage;
use crate::constant::locals::LocalConstants;
use crate::unit::GlobalId;

/// At file scope, the declaration that is being read uses some of them.
#[derive(Default)]
pub struct FunctionState {
    id: Option<GlobalId>,
    pub blocks: Blocks,
    pub labels: Labels,
    pub switches: Switches,
    pub sizes: PendingSizes,
    pub usage: Usage,
    pub constants: LocalConstants,
}

impl FunctionState {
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
        self.usage.forget_names();
    }

    /// Forgets all that belonged to the external declaration that has just ended, well or badly.
    pub fn clear(&mut self) {
        self.sizes.clear();
        self.usage.forget_variables();
        if self.id.take().is_some() {
            self.usage.forget_names();
            self.blocks.clear();
            self.labels = Labels::default();
            self.switches = Switches::default();
            self.constants = LocalConstants::default();
        }
    }
}
