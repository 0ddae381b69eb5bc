//! Statements at the edges of the rules on memory: a place that changes its type, pointers that are equal but lead to
//! different objects, and allocated blocks.

use weft_ir::{Access, AliasTag, Op, Signature, SlotData, Type, Value};

use super::body::{Body, ELEMENTS};

/// The scalar and member numbers under which the cell is accessed; 0 for no tag.
const CELL_TAGS: [(u32, u32); 6] = [(0, 0), (4, 0), (4, 1), (4, 2), (7, 0), (7, 0)];

impl Body<'_> {
    /// The same pointer, by a way that hides from the optimizer where it leads.
    fn disguised(&mut self, pointer: Value) -> Value {
        let identity = self.func.address(self.shared.identity, 0);
        if self.random.bool() {
            return self.at().call(&Signature::returning(Type::PTR), identity, &[pointer]);
        }
        let number = self.at().reinterpret(Type::I64, pointer);
        self.at().reinterpret(Type::PTR, number)
    }

    /// Makes an `i64` with no fixed type, and several pointers to it.
    pub fn make_cell(&mut self) {
        let slot = self.func.slots.push(SlotData::new(8, 8));
        let address = self.func.slot_address(slot, 0);
        let zero = self.func.int(Type::I64, 0);
        self.at().store(address, 0, zero, Access::PLAIN);
        self.cell = vec![address, self.disguised(address), self.disguised(address)];
    }

    fn cell_access(&mut self) -> (Value, Access) {
        let tag = match self.pick(&CELL_TAGS) {
            (0, _) => AliasTag::ANY,
            (scalar, member) => AliasTag::new(scalar, member),
        };
        (self.cell[self.random.usize(..self.cell.len())], Access { volatile: false, tag })
    }

    /// Stores of any type, some of a value that is there already, and loads that agree with the last store.
    pub fn reuse_cell(&mut self) {
        let mut current = AliasTag::ANY;
        let mut contents = Vec::new();
        for step in 0..self.random.u32(1..7) {
            let (pointer, access) = self.cell_access();
            if step > 0 && access.tag.may_alias(current) && self.chance(70) {
                let value = self.at().load(Type::I64, pointer, 0, access);
                contents.push(value);
                self.keep(value);
            } else if step == 0 && self.chance(30) {
                let value = self.at().load(Type::I64, pointer, 0, Access::PLAIN);
                self.note(value);
                return;
            } else {
                let old = self.random.choice(&contents).copied().filter(|_| self.random.bool());
                let value = old.unwrap_or_else(|| self.stored_value(Type::I64));
                self.at().store(pointer, 0, value, access);
                contents.push(value);
                current = access.tag;
            }
        }
    }

    /// Writes the last element of an array through the pointer past it, whether or not another array begins there.
    pub fn write_before_end(&mut self) {
        let array = self.array(|array| !array.read_only);
        let neighbour = self.array(|_| true).base;
        let size = ELEMENTS * array.element.bytes();
        let end = self.at().with_immediate(Op::PtrAdd, array.base, size.into());
        let end = self.disguised(end);
        let last = -(array.element.bytes() as i32);
        let values = [(); 2].map(|()| self.stored_value(array.element));

        let meets = self.at().binary(Op::Eq, end, neighbour);
        let ways = [(); 2].map(|()| self.func.add_block());
        self.at().branch(meets, ways[0], ways[1]);
        let mut after = self.new_join();
        for way in ways {
            self.block = way;
            self.at().store(array.base, size as i32 + last, values[0], Access::PLAIN);
            self.at().store(end, last, values[1], Access::PLAIN);
            self.jump_to(&mut after);
        }
        self.resume_at(after);
        let written = self.at().load(array.element, array.base, size as i32 + last, Access::PLAIN);
        self.keep(written);
    }

    pub fn allocate(&mut self, size: Value) -> Value {
        let malloc = self.func.address(self.shared.malloc, 0);
        self.at().call(&Signature::returning(Type::PTR), malloc, &[size])
    }

    pub fn release(&mut self, block: Value) {
        let free = self.func.address(self.shared.free, 0);
        self.at().call(&Signature::default(), free, &[block]);
    }
}
