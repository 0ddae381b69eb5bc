//! Cuts each vector that is wider than a register into parts of one register, in one walk that meets definitions
//! before their uses.
//!
//! ```text
//! %v = load.i32x8 %p          %v0 = load.i32x4 %p
//! %w = add %v, <1>       =>   %w0 = add %v0, <1>
//!                             %v1 = load.i32x4 %p[16]
//!                             %w1 = add %v1, <1>
//! ```
//!
//! An operation whose instruction takes only half a register is done in *pieces*, which are joined again into parts.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};
use weft_ir::{Block, Builder, Function, Instruction, Lanes, Op, Type, Users, Value, reverse_postorder};

use super::emit::{XMM_BYTES, register_bytes};
use crate::options::Unsupported;

/// From the lowest lanes up.
type Parts = SmallVec<[Value; 16]>;

struct Splitter {
    register_bytes: u32,
    /// By wide value: where its parts begin in `all_parts`.
    starts: SecondaryMap<Value, Option<u32>>,
    all_parts: Vec<Value>,
    uses: Vec<u32>,
    /// Counts the blocks and the effects that the walk has passed.
    epoch: u32,
    /// By load of a vector that has one use: its epoch.
    load_epochs: SecondaryMap<Value, u32>,
}

pub(super) fn split(func: &mut Function) -> Result<(), Unsupported> {
    let register_bytes = register_bytes(func);
    if (0..func.value_count()).all(|index| func.ty(Value::new(index)).bytes() <= XMM_BYTES) {
        return Ok(());
    }
    let mut splitter = Splitter {
        register_bytes,
        starts: SecondaryMap::new(),
        all_parts: Vec::new(),
        uses: Users::counts(func),
        epoch: 0,
        load_epochs: SecondaryMap::new(),
    };
    if func.parameters(func.entry()).iter().any(|&parameter| splitter.is_wide(func.ty(parameter))) {
        return Err(splitter.refusal(func, func.end_of(func.entry())));
    }

    let order = reverse_postorder(func);
    for &block in &order {
        splitter.split_block(func, block)?;
    }
    for &block in &order {
        splitter.pass_parts(func, block);
    }
    Ok(())
}

impl Splitter {
    fn is_wide(&self, ty: Type) -> bool {
        ty.bytes() > self.register_bytes
    }

    fn part_count(&self, ty: Type) -> u32 {
        ty.bytes().div_ceil(self.register_bytes)
    }

    fn part_type(&self, ty: Type) -> Type {
        Type::vector(ty.lane(), ty.lane_count() / self.part_count(ty))
    }

    fn refusal(&self, func: &Function, value: Value) -> Unsupported {
        if matches!(func.op(value), Op::Intrinsic | Op::EffectIntrinsic)
            && let Some(message) =
                func.intrinsic(func.instruction(value)).refusal(func.target.processors, func.features)
        {
            return Unsupported::new(message, func.location(value));
        }

        let bytes = self.register_bytes;
        Unsupported::new(format!("a vector in a register has at most {bytes} bytes"), func.location(value))
    }

    fn record(&mut self, value: Value, parts: &[Value]) {
        self.starts[value] = Some(self.all_parts.len() as u32);
        self.all_parts.extend_from_slice(parts);
    }

    /// A value that is not wide is its own only part.
    fn parts(&mut self, func: &mut Function, value: Value) -> Parts {
        let ty = func.ty(value);
        if !self.is_wide(ty) {
            return smallvec![value];
        }
        let count = self.part_count(ty) as usize;
        if let Some(start) = self.starts[value] {
            return self.all_parts[start as usize..][..count].into();
        }

        assert!(func.is_constant(value), "{value} is used before it is split");
        let part_type = self.part_type(ty);
        let parts: Parts = match func.as_vector_bytes(value).map(<[u8]>::to_vec) {
            Some(bytes) => {
                bytes.chunks(part_type.bytes() as usize).map(|it| func.constant_from_bytes(part_type, it)).collect()
            }
            None => smallvec![func.undef(part_type); count],
        };
        self.record(value, &parts);
        parts
    }

    fn split_block(&mut self, func: &mut Function, block: Block) -> Result<(), Unsupported> {
        self.epoch += 1;
        for parameter in func.parameters(block).to_vec() {
            let ty = func.ty(parameter);
            if self.is_wide(ty) {
                let parts: Parts =
                    (0..self.part_count(ty)).map(|_| func.add_parameter(block, self.part_type(ty))).collect();
                self.record(parameter, &parts);
            }
        }

        let mut cursor = func.first(block);
        while let Some(value) = cursor {
            cursor = func.next(value);
            let has_effect = func.has_effect(value);
            if func.op(value) == Op::Load && func.ty(value).is_vector() && self.uses[value.index()] == 1 {
                self.load_epochs[value] = self.epoch;
            }
            let has_wide_operand = func.operands(value).any(|operand| self.is_wide(func.ty(operand)));
            if self.is_wide(func.ty(value)) || has_wide_operand || is_done_in_pieces(func, value) {
                self.split_instruction(&mut Builder::before(func, value), value)?;
            }
            self.epoch += u32::from(has_effect);
        }
        Ok(())
    }

    /// Gives each edge into the block the arguments for the parts, and drops the wide parameters.
    fn pass_parts(&mut self, func: &mut Function, block: Block) {
        let wide: Vec<Value> = func.parameters(block).iter().copied().filter(|&it| self.is_wide(func.ty(it))).collect();
        if wide.is_empty() {
            return;
        }
        for edge in func.incoming(block).to_vec() {
            for &parameter in &wide {
                let argument = func.argument_for(edge, parameter);
                for part in self.parts(func, argument) {
                    func.push_argument(edge, part);
                }
            }
        }
        func.retain_parameters(block, |parameter| self.starts[parameter].is_none());
    }

    fn split_instruction(&mut self, builder: &mut Builder, value: Value) -> Result<(), Unsupported> {
        let instruction = builder.instruction(value);
        let parts = match instruction.op {
            Op::Store => {
                self.store(builder, value);
                builder.remove(value);
                return Ok(());
            }
            Op::MaskedStore => {
                self.masked_store(builder, value);
                builder.remove(value);
                return Ok(());
            }
            Op::Load => self.load(builder, value),
            Op::MaskedLoad => self.masked_load(builder, value),
            Op::Splat => {
                let scalar = builder.operand(value, 0);
                let part = builder.splat(self.part_type(instruction.ty), scalar);
                smallvec![part; self.part_count(instruction.ty) as usize]
            }
            Op::Extract | Op::Insert => self.one_lane(builder, value),
            Op::Shuffle => self.shuffle(builder, value),
            op if op.is_vector_operation() => self.piece_by_piece(builder, value),
            _ => return Err(self.refusal(builder, value)),
        };

        if self.is_wide(instruction.ty) {
            self.record(value, &parts);
            builder.remove(value);
        } else {
            builder.replace(value, parts[0]);
        }
        Ok(())
    }

    /// The pointer and the offset of one part of a load or a store.
    fn address_of_part(&self, builder: &mut Builder, access: Value, part: u32) -> (Value, i32) {
        let pointer = builder.operand(access, 0);
        let offset = builder.offset(access);
        let distance = part * self.register_bytes;
        match offset.checked_add_unsigned(distance) {
            Some(sum) => (pointer, sum),
            None => (builder.with_immediate(Op::PtrAdd, pointer, distance.into()), offset),
        }
    }

    fn load(&mut self, builder: &mut Builder, load: Value) -> Parts {
        let ty = builder.ty(load);
        let access = builder.access(load);
        let mut parts = Parts::new();
        for part in 0..self.part_count(ty) {
            let (pointer, offset) = self.address_of_part(builder, load, part);
            parts.push(builder.load(self.part_type(ty), pointer, offset, access));
        }
        parts
    }

    fn store(&mut self, builder: &mut Builder, store: Value) {
        let stored = builder.operand(store, 1);
        let access = builder.access(store);
        for (index, part) in (0..).zip(self.parts(builder, stored)) {
            let (pointer, offset) = self.address_of_part(builder, store, index);
            builder.store(pointer, offset, part, access);
        }
    }

    fn masked_load(&mut self, builder: &mut Builder, load: Value) -> Parts {
        let part_type = self.part_type(builder.ty(load));
        let (pointer, mask) = builder.operand_pair(load);
        let access = builder.access(load);
        let mut parts = Parts::new();
        for (index, mask) in (0..).zip(self.parts(builder, mask)) {
            let pointer = advanced(builder, pointer, index * self.register_bytes);
            parts.push(builder.masked_load(part_type, pointer, mask, access));
        }
        parts
    }

    fn masked_store(&mut self, builder: &mut Builder, store: Value) {
        let [pointer, vector, mask] = [0, 1, 2].map(|index| builder.operand(store, index));
        let access = builder.access(store);
        let masks = self.parts(builder, mask);
        for (index, (part, mask)) in (0..).zip(self.parts(builder, vector).into_iter().zip(masks)) {
            let pointer = advanced(builder, pointer, index * self.register_bytes);
            builder.masked_store(pointer, part, mask, access);
        }
    }

    fn one_lane(&mut self, builder: &mut Builder, value: Value) -> Parts {
        let vector = builder.operand(value, 0);
        let mut parts = self.parts(builder, vector);
        let lanes_per_part = builder.ty(parts[0]).lane_count();
        let index = (builder.aux(value) / lanes_per_part) as usize;
        let lane = builder.aux(value) % lanes_per_part;
        if builder.op(value) == Op::Extract {
            return smallvec![builder.extract(parts[index], lane)];
        }

        let scalar = builder.operand(value, 1);
        parts[index] = builder.insert_lane(parts[index], scalar, lane);
        parts
    }

    /// For an operation whose result's lanes depend only on the operands' lanes in the same place.
    ///
    /// The size of a conversion's pieces is that of its wider side, so those of the other side are smaller.
    fn piece_by_piece(&mut self, builder: &mut Builder, value: Value) -> Parts {
        let mut instruction: Instruction = builder.instruction(value);
        let operands: SmallVec<[Value; 3]> = builder.operands(value).collect();
        let operand_parts: SmallVec<[Parts; 3]> = operands.iter().map(|&it| self.parts(builder, it)).collect();
        let result_count = self.part_count(instruction.ty) as usize;
        let piece_count = piece_count(builder, value) as usize;
        instruction.ty = Type::vector(instruction.ty.lane(), instruction.ty.lane_count() / piece_count as u32);

        let mut results = Parts::new();
        for piece in 0..piece_count {
            let mut inputs: SmallVec<[Value; 3]> = SmallVec::new();
            for (&operand, parts) in operands.iter().zip(&operand_parts) {
                let pieces_per_part = piece_count / parts.len();
                let part = parts[piece / pieces_per_part];
                let count = builder.ty(part).lane_count() / pieces_per_part as u32;
                let first = (piece % pieces_per_part) as u32 * count;
                if self.load_epochs[operand] == self.epoch {
                    inputs.push(piece_of_load(builder, part, first, count));
                } else {
                    inputs.push(piece_of(builder, part, first, count));
                }
            }
            results.push(builder.emit(instruction, &inputs));
        }

        while results.len() > result_count {
            results = results.chunks(2).map(|pair| builder.concatenate(pair[0], pair[1])).collect();
        }
        results
    }

    fn shuffle(&mut self, builder: &mut Builder, shuffle: Value) -> Parts {
        let (first, second) = builder.operand_pair(shuffle);
        let mut sources = self.parts(builder, first);
        sources.extend(self.parts(builder, second));
        let part_type = self.part_type(builder.ty(shuffle));
        let indices = builder.shuffle_indices(shuffle).to_vec();
        indices.chunks(part_type.lane_count() as usize).map(|it| gather(builder, part_type, &sources, it)).collect()
    }
}

fn advanced(builder: &mut Builder, pointer: Value, bytes: u32) -> Value {
    if bytes == 0 { pointer } else { builder.with_immediate(Op::PtrAdd, pointer, bytes.into()) }
}

fn piece_count(func: &Function, value: Value) -> u32 {
    let op = func.instruction(value).written_op();
    let from = func.ty(func.operand(value, 0));
    let to = func.ty(value);
    from.bytes().max(to.bytes()) / func.target.vectors.piece_bytes(func.features, op, from, to)
}

fn is_done_in_pieces(func: &Function, value: Value) -> bool {
    let computes =
        matches!(func.op(value), Op::Lanewise | Op::LanewiseUnary | Op::Blend | Op::SumProducts | Op::SumDistances);
    computes && piece_count(func, value) > 1
}

/// The `count` lanes from number `first` on. A constant stays one, and so does a splat.
fn piece_of(builder: &mut Builder, vector: Value, first: u32, count: u32) -> Value {
    let whole = builder.ty(vector);
    let ty = Type::vector(whole.lane(), count);
    if ty == whole {
        return vector;
    }
    if let Some(lanes) = builder.as_lanes(vector) {
        return builder.constant_of(&Lanes::from_fn(ty, |lane| lanes.lane(first + lane)));
    }

    match builder.op(vector) {
        Op::Splat => {
            let scalar = builder.operand(vector, 0);
            Builder::before(builder.func, vector).splat(ty, scalar)
        }
        Op::Shuffle if is_concatenation(builder, vector) => {
            let half = whole.lane_count() / 2;
            let source = builder.operand(vector, (first / half) as usize);
            piece_of(builder, source, first % half, count)
        }
        _ => builder.subvector(vector, first, count),
    }
}

fn is_concatenation(func: &Function, shuffle: Value) -> bool {
    let count = 2 * func.ty(func.operand(shuffle, 0)).lane_count() as u16;
    func.shuffle_indices(shuffle).iter().copied().eq(0..count)
}

/// The same for a load whose memory is unchanged here. What is loaded only when it is needed does not crowd the rest out
/// of the registers.
fn piece_of_load(builder: &mut Builder, load: Value, first: u32, count: u32) -> Value {
    let whole = builder.ty(load);
    let ty = Type::vector(whole.lane(), count);
    let offset = builder.offset(load).checked_add_unsigned(first * whole.lane().bytes());
    if let Some(offset) = offset.filter(|_| ty != whole && ty.bytes() >= 4) {
        let pointer = builder.operand(load, 0);
        let access = builder.access(load);
        return builder.load(ty, pointer, offset, access);
    }

    if first == 0 {
        let position = builder.position;
        builder.move_to(load, position);
    }
    builder.subvector(load, first, count)
}

/// One part of a shuffle's result. The indices number the lanes of all the sources in one row.
fn gather(builder: &mut Builder, ty: Type, sources: &[Value], indices: &[u16]) -> Value {
    let count = builder.ty(sources[0]).lane_count() as u16;
    let source_of = |index: u16| sources[usize::from(index / count)];
    let first = source_of(indices[0]);
    let second = indices.iter().map(|&index| source_of(index)).find(|&source| source != first).unwrap_or(first);

    if indices.iter().all(|&index| [first, second].contains(&source_of(index))) {
        let renumbered = |&index: &u16| index % count + if source_of(index) == first { 0 } else { count };
        let local: SmallVec<[u16; 16]> = indices.iter().map(renumbered).collect();
        let is_whole_source = local.iter().copied().eq(0..count);
        return if is_whole_source { first } else { builder.shuffle(first, second, &local) };
    }

    if register_bytes(builder) > XMM_BYTES {
        return gather_source_by_source(builder, sources, indices);
    }

    // As floats, the lanes move without leaving the vector registers.
    let lane_type = if ty.lane() == Type::I32 { Type::F32 } else { ty.lane() };
    let mut gathered = builder.undef(ty.with_lane(lane_type));
    for (lane, &index) in (0..).zip(indices) {
        let source = builder.divide_into(lane_type, source_of(index));
        let scalar = builder.extract(source, (index % count).into());
        gathered = builder.insert_lane(gathered, scalar, lane);
    }
    builder.reinterpret(ty, gathered)
}

/// The same for more than two sources: the lanes of each are put in their places, and blended with those so far.
fn gather_source_by_source(builder: &mut Builder, sources: &[Value], indices: &[u16]) -> Value {
    let source_lanes = builder.ty(sources[0]).lane_count() as u16;
    let result_lanes = indices.len() as u16;
    let mut gathered = None;
    for (number, &source) in (0..).zip(sources) {
        let is_own = |index: u16| index / source_lanes == number;
        if !indices.iter().any(|&index| is_own(index)) {
            continue;
        }

        // The lanes that are not wanted are read from an undefined vector, which leaves selection free.
        let unused = builder.func.undef(builder.func.ty(source));
        let own: Vec<u16> =
            indices.iter().map(|&index| if is_own(index) { index % source_lanes } else { source_lanes }).collect();
        let placed = builder.shuffle(source, unused, &own);

        let choice = |(lane, &index): (u16, &u16)| if is_own(index) { result_lanes + lane } else { lane };
        let choices: Vec<u16> = (0..).zip(indices).map(choice).collect();
        gathered = Some(gathered.map_or(placed, |earlier| builder.shuffle(earlier, placed, &choices)));
    }
    gathered.expect("a shuffle has a lane")
}
