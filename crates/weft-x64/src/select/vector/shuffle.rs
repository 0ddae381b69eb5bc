//! Finds instructions of SSE for a shuffle of two registers of 16 bytes. Their wider forms do the same in each group.
//!
//! A shuffle is looked at byte by byte, whatever its lanes are. The cheap patterns are tried first. What fits none is
//! broken into simpler shuffles: of one source each, and then of words, which can always be moved one by one.

use smallvec::SmallVec;
use weft_ir::Type;
use weft_mach::Opcode;
use weft_target::x86_64::Repertoire;
use weft_target::x86_64::features::{AVX, SSE4_1, SSSE3};

use super::instructions::Domain;
use super::pattern::GROUP;
use super::plan::{CLEARED, Input, Plan, ZERO};
use crate::table::Width::{W8, W16, W32, W64};
use crate::table::{Form, Op as X};

/// For each byte of the result, its source: 0 to 15 in the first register, 16 to 31 in the second. None if any will do.
pub(super) type Pattern = [Option<u8>; 16];

/// The same for lanes of several bytes.
type LanePattern = SmallVec<[Option<u8>; 8]>;

pub(super) struct Shuffler<'a> {
    pub plan: &'a mut Plan,
    /// If it has no instructions for bytes, the pattern must move whole lanes of four.
    pub unit: Repertoire,
    pub domain: Domain,
}

/// The pattern in lanes of `size` bytes, if it moves such lanes whole.
fn in_lanes(pattern: &Pattern, size: u8) -> Option<LanePattern> {
    let mut lanes = LanePattern::new();
    for bytes in pattern.chunks(size.into()) {
        let lane = bytes.iter().flatten().next().map(|source| source / size);
        let is_whole = (0..).zip(bytes).all(|(at, byte)| byte.is_none() || *byte == lane.map(|lane| lane * size + at));
        if !is_whole {
            return None;
        }
        lanes.push(lane);
    }
    Some(lanes)
}

fn in_bytes(lanes: &[Option<u8>]) -> Pattern {
    let size = 16 / lanes.len();
    std::array::from_fn(|at| lanes[at / size].map(|lane| lane * size as u8 + (at % size) as u8))
}

/// The immediate that names one of four lanes for each of four places.
fn selector(lanes: &[Option<u8>]) -> Input {
    let fields = (0..).zip(lanes).map(|(place, lane)| i64::from(lane.unwrap_or(place) % 4) << (2 * place));
    Input::Immediate(fields.sum())
}

fn stays_in_place(lanes: &[Option<u8>], first: u8) -> bool {
    (first..).zip(lanes).all(|(place, lane)| lane.is_none_or(|lane| lane == place))
}

fn distinct(items: impl Iterator<Item = u8>) -> SmallVec<[u8; 8]> {
    let mut all: SmallVec<[u8; 8]> = items.collect();
    all.sort_unstable();
    all.dedup();
    all
}

fn constant(byte: impl Fn(usize) -> u8) -> Input {
    Input::Constant(u128::from_le_bytes(std::array::from_fn(byte)))
}

/// The operands with which an instruction that has the pattern `made` does the shuffle. None for one that is not read.
fn operands_for(pattern: &Pattern, sources: [Input; 2], made: impl Fn(u8) -> u8) -> Option<[Option<Input>; 2]> {
    let mut operands = [None; 2];
    for (place, wanted) in (0..).zip(pattern) {
        let Some(wanted) = wanted else { continue };
        let source = sources[usize::from(wanted / 16)];
        let operand = operands[usize::from(made(place) / 16)].get_or_insert(source);
        if *operand != source || wanted % 16 != made(place) % 16 && source != ZERO {
            return None;
        }
    }
    Some(operands)
}

/// The same, where an operand that is not read repeats the other.
fn both_operands_for(pattern: &Pattern, sources: [Input; 2], made: impl Fn(u8) -> u8) -> Option<[Input; 2]> {
    let [first, second] = operands_for(pattern, sources, made)?;
    Some([first.or(second)?, second.or(first)?])
}

impl Shuffler<'_> {
    pub fn shuffle(&mut self, pattern: &Pattern, sources: [Input; 2]) -> Input {
        let mut read = pattern.iter().flatten().map(|byte| sources[usize::from(byte / 16)]);
        let Some(source) = read.next() else { return sources[0] };
        if read.all(|other| other == source) {
            self.of_one(&pattern.map(|byte| byte.map(|byte| byte % 16)), source)
        } else {
            self.of_two(pattern, sources)
        }
    }

    fn step(&mut self, opcode: impl Into<Opcode>, inputs: &[Input]) -> Input {
        let mut form = Form::new(opcode.into());
        if self.unit.has(AVX) && self.domain.within(self.unit) == Domain::Float {
            form = match form.op {
                X::Pshufd => Form { op: X::VpermilpImm, width: W32, ..form },
                X::Punpckl if form.width >= W32 => Form { op: X::Unpcklp, ..form },
                X::Punpckh if form.width >= W32 => Form { op: X::Unpckhp, ..form },
                _ => form,
            };
        }
        self.plan.sized(form, self.unit.bytes, inputs)
    }

    fn of_one(&mut self, pattern: &Pattern, source: Input) -> Input {
        if source == ZERO || stays_in_place(pattern, 0) {
            return source;
        }
        if let Some(lanes) = in_lanes(pattern, 4) {
            return self.step(X::Pshufd, &[source, selector(&lanes)]);
        }
        let words = in_lanes(pattern, 2);
        if let Some(result) = words.as_ref().and_then(|words| self.within_halves(words, source)) {
            return result;
        }
        if let Some(result) = self.by_one_instruction(pattern, [source; 2]) {
            return result;
        }
        if self.unit.has(SSSE3) {
            return self.step(X::Pshufb, &[source, constant(|at| pattern[at].unwrap_or(CLEARED))]);
        }
        if let Some(result) = words.as_ref().and_then(|words| self.across_halves(words, source)) {
            return result;
        }
        if let Some(result) = self.by_few_instructions(pattern, [source; 2]) {
            return result;
        }
        match words {
            Some(words) => self.word_by_word(&words, [source; 2]),
            None => self.bytes_of_one(pattern, source),
        }
    }

    fn of_two(&mut self, pattern: &Pattern, sources: [Input; 2]) -> Input {
        if let Some(result) = self.by_one_instruction(pattern, sources) {
            return result;
        }
        let has_zeros = sources.contains(&ZERO);
        let is_blend = (0..).zip(pattern).all(|(place, byte)| byte.is_none_or(|byte| byte % 16 == place));
        if let Some(lanes) = in_lanes(pattern, 4).filter(|_| !(has_zeros && is_blend)) {
            return self.four_lanes_of_two(&lanes, sources);
        }
        if let Some(result) = self.by_few_instructions(pattern, sources) {
            return result;
        }
        match in_lanes(pattern, 2) {
            Some(words) if !is_blend && !has_zeros && !self.unit.has(SSSE3) => self.word_by_word(&words, sources),
            _ => self.each_source_alone(pattern, sources),
        }
    }

    /// Clearing the upper half, interleaving, replacing the lowest lane, and shifting the whole register.
    fn by_one_instruction(&mut self, pattern: &Pattern, sources: [Input; 2]) -> Option<Input> {
        let is_one_group = self.unit.bytes == GROUP;
        if is_one_group
            && let Some([Some(low), Some(ZERO)]) = operands_for(pattern, sources, |at| if at < 8 { at } else { 8 + at })
        {
            return Some(self.step(X::MovLow, &[low]));
        }
        // A shift needs no register for its zeros.
        let moves_bytes = self.unit.has_integers(Type::I8);
        if moves_bytes
            && sources.contains(&ZERO)
            && let Some(shifted) = self.by_shifting(pattern, sources)
        {
            return Some(shifted);
        }
        for width in [W64, W32, W16, W8].into_iter().filter(|&width| moves_bytes || width >= W32) {
            let size = width.bytes();
            for (op, start) in [(X::Punpckl, 0), (X::Punpckh, 8)] {
                let interleaved = |at: u8| at / size % 2 * 16 + start + at / (2 * size) * size + at % size;
                if let Some(operands) = both_operands_for(pattern, sources, interleaved) {
                    return Some(self.step(op.of(width), &operands));
                }
            }
        }
        for width in [W64, W32] {
            let merged = |at: u8| if at < width.bytes() { 16 + at } else { at };
            if is_one_group && let Some(operands) = both_operands_for(pattern, sources, merged) {
                return Some(self.step(X::FMerge.of(width), &operands));
            }
        }
        if moves_bytes { self.by_shifting(pattern, sources) } else { None }
    }

    fn by_shifting(&mut self, pattern: &Pattern, sources: [Input; 2]) -> Option<Input> {
        for distance in 1..16 {
            let count = Input::Immediate(distance.into());
            match operands_for(pattern, sources, |at| at + distance) {
                Some([Some(low), None | Some(ZERO)]) => return Some(self.step(X::Psrldq, &[low, count])),
                Some([None | Some(ZERO), Some(high)]) => {
                    return Some(self.step(X::Pslldq, &[high, Input::Immediate((16 - distance).into())]));
                }
                // `shufps` moves halves as well, and overwrites the first source rather than the second.
                Some([Some(low), Some(high)]) if self.unit.has(SSSE3) && distance != 8 => {
                    return Some(self.step(X::Palignr, &[high, low, count]));
                }
                _ => {}
            }
        }
        None
    }

    /// Keeping every other byte or word, and 16 bytes in a row from two registers.
    fn by_few_instructions(&mut self, pattern: &Pattern, sources: [Input; 2]) -> Option<Input> {
        for (size, is_odd) in [(1, false), (1, true), (2, false), (2, true)] {
            let alternate = |at: u8| (at / size * 2 + u8::from(is_odd)) * size + at % size;
            if let Some([low, high]) = both_operands_for(pattern, sources, alternate) {
                let first = self.ready_to_pack(low, size, is_odd);
                let second = if high == low { first } else { self.ready_to_pack(high, size, is_odd) };
                let op = match size {
                    1 => X::Packuswb,
                    _ if !is_odd && self.unit.has(SSE4_1) => X::Packusdw,
                    _ => X::Packssdw,
                };
                return Some(self.step(op, &[first, second]));
            }
        }
        for distance in 1..16 {
            if let Some([low, high]) = both_operands_for(pattern, sources, |at| at + distance) {
                let low = self.step(X::Psrldq, &[low, Input::Immediate(distance.into())]);
                let high = self.step(X::Pslldq, &[high, Input::Immediate((16 - distance).into())]);
                return Some(self.step(X::Por, &[low, high]));
            }
        }
        None
    }

    /// The packing instructions saturate, so the half of each lane that is to be kept is first extended to the whole.
    fn ready_to_pack(&mut self, source: Input, size: u8, is_odd: bool) -> Input {
        match (size, is_odd) {
            (1, false) => self.step(X::Pand, &[source, constant(|at| if at % 2 == 0 { 0xff } else { 0 })]),
            (1, true) => self.step(X::PsrlImm.of(W16), &[source, Input::Immediate(8)]),
            (_, true) => self.step(X::PsraImm.of(W32), &[source, Input::Immediate(16)]),
            (_, false) if self.unit.has(SSE4_1) => {
                self.step(X::Pand, &[source, constant(|at| if at % 4 < 2 { 0xff } else { 0 })])
            }
            (_, false) => {
                let raised = self.step(X::PsllImm.of(W32), &[source, Input::Immediate(16)]);
                self.ready_to_pack(raised, size, true)
            }
        }
    }

    /// `shufps` fills the lower half from its first operand, and the upper from its second.
    fn four_lanes_of_two(&mut self, lanes: &[Option<u8>], sources: [Input; 2]) -> Input {
        let source_of = |lane: u8| sources[usize::from(lane / 4)];
        let is_mixed = |half: &[Option<u8>]| matches!(*half, [Some(one), Some(other)] if one / 4 != other / 4);

        if lanes.chunks(2).all(is_mixed) {
            // Each source gives two lanes, so they can be gathered first and put in order afterwards.
            let mut gathered = LanePattern::from_slice(lanes);
            gathered.sort_unstable();
            let both = self.step(X::Shufp.of(W32), &[sources[0], sources[1], selector(&gathered)]);
            let place_of = |lane: &Option<u8>| gathered.iter().position(|it| it == lane).map(|place| place as u8);
            let order: LanePattern = lanes.iter().map(place_of).collect();
            return self.of_one(&in_bytes(&order), both);
        }

        let mut operands = sources;
        let mut chosen = LanePattern::from_slice(lanes);
        for (operand, half) in operands.iter_mut().zip(chosen.chunks_mut(2)) {
            match *half {
                [Some(one), Some(other)] if is_mixed(half) => {
                    let doubled = selector(&[Some(one), Some(one), Some(other), Some(other)]);
                    *operand = self.step(X::Shufp.of(W32), &[source_of(one), source_of(other), doubled]);
                    half.copy_from_slice(&[Some(0), Some(2)]);
                }
                [Some(lane), _] | [_, Some(lane)] => *operand = source_of(lane),
                _ => {}
            }
        }
        self.step(X::Shufp.of(W32), &[operands[0], operands[1], selector(&chosen)])
    }

    /// Words of one source, if none leaves its half of the register.
    fn within_halves(&mut self, words: &[Option<u8>], mut source: Input) -> Option<Input> {
        if !(0..).zip(words).all(|(place, word)| word.is_none_or(|word| word / 4 == place / 4)) {
            return None;
        }
        if !stays_in_place(&words[..4], 0) {
            source = self.step(X::Pshuflw, &[source, selector(&words[..4])]);
        }
        if !stays_in_place(&words[4..], 4) {
            source = self.step(X::Pshufhw, &[source, selector(&words[4..])]);
        }
        Some(source)
    }

    /// Words of one source, with the help of one `pshufd`.
    fn across_halves(&mut self, words: &[Option<u8>], source: Input) -> Option<Input> {
        if let [word] = distinct(words.iter().flatten().copied())[..] {
            let op = if word < 4 { X::Pshuflw } else { X::Pshufhw };
            let half_full = self.step(op, &[source, selector(&[Some(word); 4])]);
            return Some(self.step(X::Pshufd, &[half_full, selector(&[Some(word / 2); 4])]));
        }

        // Each half is given the two pairs of words that it reads.
        let mut pairs = LanePattern::new();
        let mut moved = LanePattern::new();
        for half in words.chunks(4) {
            let read = distinct(half.iter().flatten().map(|word| word / 2));
            if read.len() > 2 {
                return None;
            }
            let first = 2 * pairs.len() as u8;
            let new_place = |word: u8| first + if word / 2 == read[0] { 0 } else { 2 } + word % 2;
            moved.extend(half.iter().map(|word| word.map(new_place)));
            pairs.extend([read.first().copied(), read.get(1).copied()]);
        }
        let paired = self.of_one(&in_bytes(&pairs), source);
        self.within_halves(&moved, paired)
    }

    fn word_by_word(&mut self, words: &[Option<u8>], sources: [Input; 2]) -> Input {
        let mut result = sources[0];
        for (place, word) in (0..).zip(words) {
            if let Some(word) = word.filter(|&word| word != place) {
                let source = sources[usize::from(word / 8)];
                let taken = self.plan.general(X::Pextrw, &[source, Input::Immediate((word % 8).into())]);
                result = self.step(X::Pinsrw, &[result, taken, Input::Immediate(place.into())]);
            }
        }
        result
    }

    fn bytes_of_one(&mut self, pattern: &Pattern, source: Input) -> Input {
        if let Some(words) = in_lanes(&pattern.map(|byte| byte.map(|byte| byte ^ 1)), 2) {
            let ordered = self.of_one(&in_bytes(&words), source);
            let raised = self.step(X::PsllImm.of(W16), &[ordered, Input::Immediate(8)]);
            let lowered = self.step(X::PsrlImm.of(W16), &[ordered, Input::Immediate(8)]);
            return self.step(X::Por, &[raised, lowered]);
        }
        if let [byte] = distinct(pattern.iter().flatten().copied())[..] {
            let doubled = self.step(if byte < 8 { X::Punpckl } else { X::Punpckh }.of(W8), &[source; 2]);
            let words: LanePattern = pattern.chunks(2).map(|pair| pair[0].or(pair[1]).map(|_| byte % 8)).collect();
            return self.of_one(&in_bytes(&words), doubled);
        }

        // Each byte is extended to a word, which keeps its number among the words of two registers.
        let extended = [X::Punpckl, X::Punpckh].map(|op| self.step(op.of(W8), &[source, ZERO]));
        let low = self.shuffle(&in_bytes(&pattern[..8]), extended);
        let high = self.shuffle(&in_bytes(&pattern[8..]), extended);
        self.step(X::Packuswb, &[low, high])
    }

    /// Shuffles each source by itself, clears the bytes that the other gives, and joins the two.
    fn each_source_alone(&mut self, pattern: &Pattern, sources: [Input; 2]) -> Input {
        let mut result = None;
        for (number, source) in (0..).zip(sources) {
            if source == ZERO {
                continue;
            }
            let own = pattern.map(|byte| byte.filter(|byte| byte / 16 == number).map(|byte| byte % 16));
            let alone = if self.unit.has(SSSE3) && !stays_in_place(&own, 0) {
                self.step(X::Pshufb, &[source, constant(|at| own[at].unwrap_or(CLEARED))])
            } else {
                let moved = self.of_one(&own, source);
                self.step(X::Pand, &[moved, constant(|at| if own[at].is_some() { 0xff } else { 0 })])
            };
            result = Some(result.map_or(alone, |other| self.step(X::Por, &[other, alone])));
        }
        result.unwrap_or(ZERO)
    }
}
