//! Moves the variables that can be overrun or outlived into one block with redzones.
//!
//! ```text
//!                                    %frame = a frame of the fake stack if the library offers one, else $block
//! begin_lifetime $a, @name           ...write its header, and poison its redzones...
//! call @fill($a)              =>     call @fill(%frame + 32)
//! end_lifetime $a                    ...poison the 40 bytes at %frame + 32...
//! ret                                ...give a fake frame back, or clear the shadow of $block...
//!                                    ret
//! ```
//!
//! The *fake stack* keeps a frame poisoned for a while after its function has returned.

use super::poison::ShadowUpdate;
use super::prepare::USES_FAKE_STACK;
use crate::context::Context;
use crate::instrument::library::Library;
use crate::instrument::prepared::{FrameLayout, Room};
use crate::limits::sanitizers::{FAKE_STACK_CHANCE, REDZONE_ALIGNMENT};
use crate::memory::{Lifetimes, Object, marked_slot};
use crate::options::Level;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::shadow::{FAKE_FRAME_CLASSES, LIVE_FRAME_MAGIC, RETIRED_FRAME_MAGIC, SMALLEST_FAKE_FRAME};
use weft_ir::{Access, Block, Builder, Edge, Function, Op, Slot, SlotData, SlotRole, Symbol, Type, Value};

pub struct GuardedVariables<'a> {
    layout: &'a FrameLayout,
    library: &'a Library,
    /// By slot.
    rooms: Vec<Option<Room>>,
    /// The markers at which a variable's shadow must change.
    scope_changes: Vec<Value>,
    /// The rooms that may be poisoned when the function returns.
    rooms_to_clear: Vec<Room>,
    /// None if the frame is always on the real stack.
    fake_class: Option<u32>,
    is_optimized: bool,
}

/// By slot: whether a checked access, in this function or another, may go through a pointer to it.
fn exposed_slots(func: &Function, cx: &Context<'_>) -> Vec<bool> {
    // A check is among the uses by which an address escapes.
    let aliases = cx.analyses.aliases(func);
    let mut is_exposed: Vec<bool> = func.slots.keys().map(|slot| aliases.has_escaped(slot)).collect();

    for value in func.all_instructions() {
        let lends_pointers = match func.op(value) {
            Op::Call => true,
            Op::MemCopy | Op::MemMove | Op::MemSet => !func.is_constant(func.operand(value, 2)),
            _ => false,
        };
        for operand in func.operands(value).filter(|&operand| lends_pointers && func.ty(operand) == Type::PTR) {
            if let Object::Slot(slot) = aliases.object(func, operand) {
                is_exposed[slot.index()] = true;
            }
        }
    }
    is_exposed
}

/// By slot. The copies that inlining has made of one variable may have any of the rooms with its name.
fn assign_rooms(func: &Function, cx: &Context<'_>, layout: &FrameLayout, lifetimes: &Lifetimes) -> Vec<Option<Room>> {
    let mut vacant: FxHashMap<Symbol, Vec<Room>> = FxHashMap::default();
    for &room in layout.rooms.iter().rev() {
        vacant.entry(room.name).or_default().push(room);
    }

    let is_exposed = exposed_slots(func, cx);
    let mut room_for = |slot: Slot| {
        let name = lifetimes.name(slot).filter(|_| is_exposed[slot.index()])?;
        vacant.get_mut(&name)?.pop_if(|room| room.size == func.slots[slot].size)
    };
    func.slots.keys().map(&mut room_for).collect()
}

/// Whether nothing after an instruction can look at the shadow before the function returns.
fn only_returns_after(func: &Function, value: Value) -> bool {
    let mut rest = std::iter::successors(func.next(value), |&value| func.next(value));
    rest.find(|&value| func.op(value) != Op::EndLifetime).is_some_and(|value| func.op(value) == Op::Return)
}

fn fake_class(layout: &FrameLayout) -> Option<u32> {
    let class = (layout.size.max(SMALLEST_FAKE_FRAME).next_power_of_two() / SMALLEST_FAKE_FRAME).ilog2();
    if class < FAKE_FRAME_CLASSES && layout.align <= REDZONE_ALIGNMENT { Some(class) } else { None }
}

fn set_chance(func: &mut Function, [taken, other]: [Edge; 2], chance: f32) {
    func.set_probability(taken, Some(chance));
    func.set_probability(other, Some(1.0 - chance));
}

impl<'a> GuardedVariables<'a> {
    /// None if no variable needs redzones.
    pub fn find(func: &Function, cx: &Context<'a>) -> Option<GuardedVariables<'a>> {
        let layout = cx.sanitizers.frames.get(&func.symbol)?;
        let lifetimes = Lifetimes::new(func);
        let rooms = assign_rooms(func, cx, layout, &lifetimes);
        if rooms.iter().all(Option::is_none) {
            return None;
        }

        let may_be_poisoned = |&slot: &Slot| cx.sanitizers.poisons_by_hand || lifetimes.can_end(slot);
        let mut guarded = GuardedVariables {
            layout,
            library: &cx.sanitizers.library,
            rooms_to_clear: func.slots.keys().filter(may_be_poisoned).filter_map(|slot| rooms[slot.index()]).collect(),
            rooms,
            scope_changes: Vec::new(),
            fake_class: fake_class(layout).filter(|_| cx.options.sanitizers.uses_fake_stack),
            is_optimized: cx.options.level > Level::O0,
        };
        if lifetimes.has_ends() {
            guarded.find_scope_changes(func, cx, &lifetimes);
        }
        Some(guarded)
    }

    pub fn count(&self) -> u64 {
        self.rooms.iter().flatten().count() as u64
    }

    fn find_scope_changes(&mut self, func: &Function, cx: &Context<'_>, lifetimes: &Lifetimes) {
        // A `longjmp` may come back from beyond the end of a scope.
        let returns_twice = cx.calls_returns_twice(func);
        for block in func.blocks() {
            let mut ended = lifetimes.at_entry(block);
            for value in func.instructions(block) {
                let Some(slot) = marked_slot(func, value) else { continue };
                let is_change = match func.op(value) {
                    Op::BeginLifetime => returns_twice || lifetimes.may_have_ended(slot, ended),
                    _ => !only_returns_after(func, value),
                };
                if is_change && self.rooms[slot.index()].is_some() {
                    self.scope_changes.push(value);
                }
                lifetimes.step(func, value, &mut ended);
            }
        }
    }

    /// `exit` is the function's only return, if it has one.
    pub fn apply(&self, func: &mut Function, exit: Option<Value>) {
        let body: Vec<Value> = func.all_instructions().collect();
        let block = func.slots.push(SlotData::new(self.layout.size, self.layout.align));
        let real = func.slot_address(block, 0);
        let frame = self.emit_prologue(func, real);

        for &marker in &self.scope_changes {
            let room = marked_slot(func, marker).and_then(|slot| self.rooms[slot.index()]).expect("a guarded slot");
            let update = match func.op(marker) {
                Op::BeginLifetime => ShadowUpdate::entering_scope(&room),
                _ => ShadowUpdate::leaving_scope(&room),
            };
            update.emit(&mut Builder::before(func, marker), self.library, frame);
        }
        for value in body {
            self.redirect(func, value, frame);
        }
        if let Some(exit) = exit {
            self.emit_epilogue(func, exit, frame, real);
        }
    }

    /// Gives the address of the frame.
    fn emit_prologue(&self, func: &mut Function, real: Value) -> Value {
        let mut builder = Builder::at_start(func);
        let frame = match self.fake_class {
            None => real,
            // Without a branch, a debugger finds the end of the prologue where the parameters are in place.
            Some(class) if !self.is_optimized => self.ask_for_frame(&mut builder, class, real),
            Some(class) => self.ask_if_enabled(&mut builder, class, real),
        };

        let function = builder.symbol;
        let header = [
            builder.int(Type::I64, LIVE_FRAME_MAGIC),
            builder.address(self.layout.description, 0),
            builder.address(function, 0),
        ];
        for (word, offset) in header.into_iter().zip((0..).step_by(size_of::<u64>())) {
            builder.store(frame, offset, word, Access::PLAIN);
        }
        ShadowUpdate::redzones(self.layout).emit(&mut builder, self.library, frame);
        self.tell_debugger(&mut builder, frame);
        frame
    }

    fn ask_for_frame(&self, builder: &mut Builder<'_>, class: u32, real: Value) -> Value {
        let size = builder.int(Type::I64, self.layout.size as i64);
        let fake = self.library.call_for(builder, &format!("__asan_stack_malloc_{class}"), Type::PTR, &[size]);
        let is_refused = builder.with_immediate(Op::Eq, fake, 0);
        builder.select(is_refused, real, fake)
    }

    /// Leaves the builder where it was, which is then in a later block.
    fn ask_if_enabled(&self, builder: &mut Builder<'_>, class: u32, real: Value) -> Value {
        let location = builder.location;
        let entry = builder.entry();
        let first = builder.first(entry).expect("a finished block");
        let ready = builder.split_block(first);
        let asking = builder.add_block();

        let mut test = Builder::at_end(builder, entry, location);
        let option = test.address(self.library.symbol(USES_FAKE_STACK), 0);
        let setting = test.load(Type::I32, option, 0, Access::PLAIN);
        let is_enabled = test.with_immediate(Op::Ne, setting, 0);
        let edges @ [_, disabled] = test.branch(is_enabled, asking, ready);
        builder.push_argument(disabled, real);
        set_chance(builder, edges, FAKE_STACK_CHANCE);

        let mut ask = Builder::at_end(builder, asking, location);
        let chosen = self.ask_for_frame(&mut ask, class, real);
        ask.jump(ready, &[chosen]);
        builder.add_parameter(ready, Type::PTR)
    }

    /// Keeps the frame's address where a debugger can find it. That is done without `-g` too, for the same code.
    fn tell_debugger(&self, builder: &mut Builder<'_>, frame: Value) {
        let pointer = builder.slots.push(SlotData { role: SlotRole::FrameAddress, ..SlotData::new(8, 8) });
        let place = builder.slot_address(pointer, 0);
        builder.store(place, 0, frame, Access { volatile: true, ..Access::PLAIN });

        for (slot, room) in builder.slots.values_mut().zip(&self.rooms) {
            if let Some(room) = room {
                *slot = SlotData { size: 0, align: 1, role: SlotRole::Moved(room.offset as i32), ..*slot };
            }
        }
    }

    fn emit_epilogue(&self, func: &mut Function, exit: Value, frame: Value, real: Value) {
        let clearing = ShadowUpdate::clearing(self.layout, &self.rooms_to_clear);
        let Some(class) = self.fake_class else {
            return clearing.emit(&mut Builder::before(func, exit), self.library, real);
        };

        let location = func.location(exit);
        let last = func.block_of(exit).expect("a return in a block");
        let done = func.split_block(exit);
        let [on_fake_stack, on_real_stack]: [Block; 2] = std::array::from_fn(|_| func.add_block());

        let mut builder = Builder::at_end(func, last, location);
        let is_fake = builder.binary(Op::Ne, frame, real);
        let edges = builder.branch(is_fake, on_fake_stack, on_real_stack);
        set_chance(func, edges, FAKE_STACK_CHANCE);

        let mut builder = Builder::at_end(func, on_real_stack, location);
        clearing.emit(&mut builder, self.library, real);
        builder.jump(done, &[]);

        let mut builder = Builder::at_end(func, on_fake_stack, location);
        let retired = builder.int(Type::I64, RETIRED_FRAME_MAGIC);
        builder.store(frame, 0, retired, Access::PLAIN);
        let size = builder.int(Type::I64, self.layout.size as i64);
        self.library.call(&mut builder, &format!("__asan_stack_free_{class}"), &[frame, size]);
        builder.jump(done, &[]);
    }

    /// Where in the frame a constant points, if it is the address of a guarded variable.
    fn offset_in_frame(&self, func: &Function, value: Value) -> Option<i64> {
        let (slot, offset) = func.as_slot_address(value)?;
        let room = self.rooms.get(slot.index())?.as_ref()?;
        Some(offset.wrapping_add(room.offset as i64))
    }

    /// Makes an instruction use the frame in place of the slots.
    fn redirect(&self, func: &mut Function, user: Value, frame: Value) {
        // The markers keep the empty slots, which stand for their variables to a debugger.
        if marked_slot(func, user).is_some() {
            return;
        }

        self.absorb_offset(func, user, frame);
        let count = func.operands(user).len();
        for index in 0..count {
            if let Some(offset) = self.offset_in_frame(func, func.operand(user, index)) {
                let address = Builder::before(func, user).with_immediate(Op::PtrAdd, frame, offset);
                func.set_operand(user, index, address);
            }
        }

        let Some(block) = func.block_of(user).filter(|_| func.op(user).is_terminator()) else { return };
        for edge in func.outgoing(block).to_vec() {
            for (index, argument) in Vec::from_iter(func.arguments(edge)).into_iter().enumerate() {
                if let Some(offset) = self.offset_in_frame(func, argument) {
                    let address = Builder::before(func, user).with_immediate(Op::PtrAdd, frame, offset);
                    func.set_argument(edge, index, address);
                }
            }
        }
    }

    /// An access or a check needs no addition, which would also come between the checks of a group.
    fn absorb_offset(&self, func: &mut Function, user: Value, frame: Value) {
        if !matches!(func.op(user), Op::Load | Op::Store | Op::CheckAccess) {
            return;
        }
        let Some(offset) = self.offset_in_frame(func, func.operand(user, 0)) else { return };
        let Ok(offset) = i32::try_from(offset.wrapping_add(func.offset(user).into())) else { return };

        let mut operands = Vec::from_iter(func.operands(user));
        operands[0] = frame;
        func.rewrite(user, func.instruction(user).with_offset(offset), &operands);
    }
}
