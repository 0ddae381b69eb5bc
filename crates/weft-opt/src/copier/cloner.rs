//! Makes twins of parameters, instructions and edges, and remembers the latest twin of each value.
//!
//! The originals are in the function that gets the twins, or in a callee of it.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function, Instruction, Loc, Position, Slot, Transplant, Value};

pub type Values = SmallVec<[Value; 8]>;

pub struct Cloner<'a> {
    /// Gets the twins.
    pub func: &'a mut Function,
    /// Holds the originals, unless `func` does.
    callee: Option<&'a Function>,
    /// By original value.
    twins: Vec<PackedOption<Value>>,
    /// By slot of the callee.
    slot_twins: Vec<Option<Slot>>,
}

impl<'a> Cloner<'a> {
    /// For originals that are in the function now.
    pub fn within(func: &'a mut Function) -> Self {
        let twins = vec![None.into(); func.value_count()];
        Cloner { func, callee: None, twins, slot_twins: Vec::new() }
    }

    pub fn from_callee(func: &'a mut Function, callee: &'a Function) -> Self {
        let twins = vec![None.into(); callee.value_count()];
        Cloner { func, callee: Some(callee), twins, slot_twins: vec![None; callee.slots.len()] }
    }

    /// The function that holds the originals.
    #[inline]
    fn source(&self) -> &Function {
        self.callee.unwrap_or(self.func)
    }

    #[inline]
    pub fn twin(&self, original: Value) -> Option<Value> {
        self.twins.get(original.index())?.expand()
    }

    #[inline]
    pub fn set_twin(&mut self, original: Value, twin: Value) {
        self.twins[original.index()] = twin.into();
    }

    /// What a copy of `block` uses where the original uses `value`.
    ///
    /// Within one function, which version of another block's value arrives depends on the edges, and those are not
    /// final yet. So such a use keeps the original, until SSA is repaired.
    #[inline]
    pub fn translate(&mut self, value: Value, block: Block) -> Value {
        match (self.callee, self.twin(value)) {
            (Some(_), Some(twin)) => twin,
            (Some(callee), None) => self.import_constant(callee, value),
            (None, Some(twin)) if self.func.block_of(value) == Some(block) => twin,
            (None, _) => value,
        }
    }

    fn import_constant(&mut self, callee: &Function, constant: Value) -> Value {
        let is_own_label = |symbol| callee.labels.iter().any(|label| label.symbol == symbol);
        let twin = if let Some((slot, offset)) = callee.as_slot_address(constant) {
            let slot = *self.slot_twins[slot.index()].get_or_insert_with(|| self.func.slots.push(callee.slots[slot]));
            self.func.slot_address(slot, offset)
        } else if callee.as_address(constant).is_some_and(|(symbol, _)| is_own_label(symbol)) {
            // No jump can reach such a label, so it is any address within the function that it ends up in.
            self.func.address(self.func.symbol, 0)
        } else {
            self.func.import_constant(callee, constant)
        };
        self.set_twin(constant, twin);
        twin
    }

    /// The operands for a twin of an instruction of `block`.
    #[inline]
    pub fn operands(&mut self, original: Value, block: Block) -> Values {
        let count = self.source().operands(original).len();
        let mut operands = Values::new();
        for index in 0..count {
            let operand = self.source().operand(original, index);
            operands.push(self.translate(operand, block));
        }
        operands
    }

    /// All that a twin is, apart from its operands.
    #[inline]
    pub fn describe(&mut self, original: Value) -> Instruction {
        match self.callee {
            Some(callee) => self.func.import_instruction(callee, original),
            None => self.func.instruction(original),
        }
    }

    #[inline]
    pub fn insert_twin(
        &mut self,
        original: Value,
        position: Position,
        instruction: Instruction,
        operands: &[Value],
    ) -> Value {
        let location = self.source().location(original);
        let twin = self.func.insert(position, instruction, operands, location);
        self.set_twin(original, twin);
        twin
    }

    /// A new, empty block with twins of the block's parameters.
    pub fn clone_parameters(&mut self, block: Block) -> Block {
        let copy = self.func.add_block();
        for index in 0..self.source().parameters(block).len() {
            let parameter = self.source().parameters(block)[index];
            let ty = self.source().ty(parameter);
            let twin = self.func.add_parameter(copy, ty);
            self.set_twin(parameter, twin);
        }
        copy
    }

    /// Adds a twin of the edge, with its arguments and its probability.
    pub fn clone_edge(&mut self, edge: Edge, from: Block, to: Block) -> Edge {
        let block = self.source().source(edge);
        let mut arguments: Values = self.source().arguments(edge).collect();
        for argument in &mut arguments {
            *argument = self.translate(*argument, block);
        }

        let probability = self.source().known_probability(edge);
        let twin = self.func.add_edge(from, to, &arguments);
        self.func.set_probability(twin, probability);
        twin
    }

    /// Records, for a debugger, that the `copies` come from the callee and stand in place of the call at `call`.
    pub fn adopt_origins(&mut self, call: Loc, copies: &[Value]) {
        self.func.adopt_origins(&Transplant {
            from: self.callee.expect("the originals are in a callee"),
            call: Some(call),
            copies,
            value: &|value| self.twins[value.index()].expand(),
            slot: &|slot| self.slot_twins[slot.index()],
        });
    }
}
