//! What a call asks of its arguments, for the function's outline: by the C library's rules, and by the callee's contract.

use weft_ir::demand::{
    Buffer, Demand, DemandKind, Family, Member, Need, Print, Reader, Spelling, Spot, StringCopy, Transfer,
};
use weft_ir::outline::Outline;
use weft_ir::{self as ir, Op, Value};
use weft_pp::Name;

use super::printed_pieces::{self, Operands};
use super::spelling::spell;
use crate::contract::{Access, AccessMode, Contract, Elements, bit};
use crate::format::style::{Format, FormatStyle};
use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::known_functions::{self, Length};
use crate::lower::linking::is_wrapper;
use crate::lower::members;
use crate::lower::source::Source;
use crate::lower::value::Rvalue;
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;
use crate::unit::{Definition, Global, GlobalFlags, Linkage};

/// How many operators deep two arguments are compared.
const COMPARED_DEPTH: u32 = 10;

pub fn current_spot(code: &Code<'_>) -> Spot {
    let block = code.block();
    Spot { block, after: code.last(block) }
}

/// A demand at the place that lowering has reached.
pub fn demand(code: &Code<'_>, function: Spelling, kind: DemandKind) -> Demand {
    Demand { spot: current_spot(code), location: code.location, function, kind }
}

/// A call by name whose arguments have been evaluated.
pub struct NamedCall<'c> {
    pub callee: &'c Global,
    pub arguments: &'c [ExprId],
    pub values: &'c [(Rvalue, Type)],
    pub is_result_used: bool,
}

pub fn record(outline: &mut Outline, emit: &Emitter<'_>, call: NamedCall<'_>) {
    let source = emit.source;
    let library = library_name(&source, call.callee);
    let contract = call.callee.contract.as_deref();
    let mut demands = Demands { outline, emit, source, call, library, function: None };

    demands.non_null(contract);
    demands.lifetimes(contract);
    if let Some(name) = library {
        demands.of_library(name);
    } else {
        demands.presumed_reads(contract);
    }
    if let Some(contract) = contract {
        demands.of_contract(contract);
    }
}

/// The name under which a function has the C library's meaning.
fn library_name(source: &Source<'_>, callee: &Global) -> Option<&'static str> {
    if callee.library.is_some() {
        return callee.library;
    }
    let is_foreign = matches!(callee.definition, Definition::None) || is_wrapper(callee);
    if !is_foreign || callee.linkage != Linkage::External || source.options.no_builtin {
        return None;
    }
    known_functions::input_or_output(source.names.get(callee.name?))
}

struct Demands<'c, 'a> {
    outline: &'c mut Outline,
    emit: &'c Emitter<'a>,
    source: Source<'a>,
    call: NamedCall<'c>,
    library: Option<&'static str>,
    /// The callee's name, once a demand has needed it.
    function: Option<Spelling>,
}

impl Demands<'_, '_> {
    fn add(&mut self, kind: DemandKind) {
        let function = *self.function.get_or_insert_with(|| {
            spell(&self.source, self.outline, |speller| match self.library {
                Some(name) => speller.text.push_str(name),
                None => speller.name(self.call.callee.name),
            })
        });
        self.outline.demands.push(demand(&self.emit.code, function, kind));
    }

    /// A call without a prototype may pass anything, so each argument is checked for what it should be.
    fn argument(&self, index: usize, types: &[ir::Type]) -> Option<Value> {
        match self.call.values.get(index) {
            Some(&(Rvalue::Scalar(value), _)) if types.contains(&self.emit.code.ty(value)) => Some(value),
            _ => None,
        }
    }

    /// An argument without its conversions.
    fn as_written(&self, index: usize) -> ExprId {
        let mut id = self.call.arguments[index];
        while let ExprKind::Convert(inner) = self.source.body[id].kind {
            id = inner;
        }
        id
    }

    fn pointer(&self, index: usize) -> Option<Value> {
        self.argument(index, &[ir::Type::PTR])
    }

    fn number(&self, index: usize) -> Option<Value> {
        self.argument(index, &[ir::Type::I32, ir::Type::I64])
    }

    fn indices(&self) -> std::ops::Range<usize> {
        0..self.call.values.len().min(u32::BITS as usize)
    }

    fn parameters(&self) -> &[Type] {
        let types = self.source.types;
        types.signature(self.call.callee.ty).map_or(&[], |signature| types.parameters(signature))
    }

    fn bytes(&self, index: usize) -> Option<Buffer> {
        Some(Buffer { pointer: self.pointer(index)?, member: None, array_bytes: None })
    }

    /// A string ends within the member that it begins in.
    fn text(&mut self, index: usize) -> Option<Buffer> {
        let pointer = self.pointer(index)?;
        let member = members::room_in_member(&self.source, self.call.arguments[index]).map(|room| Member {
            name: spell(&self.source, self.outline, |speller| speller.place(room.member)),
            bytes: room.bytes,
        });
        Some(Buffer {
            pointer,
            member,
            array_bytes: members::character_array(&self.source, self.call.arguments[index]),
        })
    }

    fn non_null(&mut self, contract: Option<&Contract>) {
        let set = contract.map_or(0, |it| it.non_null) | self.library.map_or(0, known_functions::followed_pointers);
        for index in self.indices() {
            if set & bit(index) != 0
                && let Some(pointer) = self.pointer(index)
                && !matches!(self.emit.code.op(pointer), Op::Address | Op::SlotAddress)
            {
                let has_length = self.indices().any(|index| self.argument(index, &[ir::Type::I64]).is_some());
                let need = if has_length { Need::FollowedForLength } else { Need::Followed };
                self.add(DemandKind::NonNull { pointer, need });
            }
        }
    }

    fn family(&self, function: Name) -> Family {
        let name = self.source.names.get(function);
        let is_heap = matches!(name.trim_start_matches("__builtin_"), "free" | "realloc" | "reallocarray");
        if is_heap { Family::Heap } else { Family::Function(function.0) }
    }

    fn lifetimes(&mut self, contract: Option<&Contract>) {
        let Some(name) = self.call.callee.name else { return };
        let mut families = Vec::new();
        if matches!(self.library, Some("malloc" | "calloc" | "realloc" | "aligned_alloc" | "strdup" | "strndup")) {
            families.push(Family::Heap);
        }
        families.extend(contract.iter().flat_map(|it| &it.deallocators).map(|&function| self.family(function)));

        let released = match self.library {
            Some("free" | "realloc") => Some(0),
            _ => self.source.unit.deallocators.get(&name).copied(),
        };
        let allocates = !families.is_empty();
        if let Some(pointer) = released.and_then(|index| self.pointer(index.into())) {
            // What resizes an object takes whatever goes with the object that it returns.
            let families = [&families[..], &[self.family(name)]].concat();
            self.add(DemandKind::Release { pointer, families, resizes: allocates });
        }
        if allocates {
            self.add(DemandKind::Allocation { families });
        }
    }

    fn of_library(&mut self, name: &str) {
        let strings = known_functions::strings_read(name);
        for index in self.indices().filter(|&index| strings & bit(index) != 0) {
            self.read(index, Reader::String);
        }
        self.extent(name);

        match name {
            "strcpy" | "stpcpy" | "strncpy" | "stpncpy" | "strcat" | "strncat" => self.string_copy(name),
            "strcmp" | "strncmp" => {
                if let Some((left, right)) = self.pointer(0).zip(self.pointer(1)) {
                    self.add(DemandKind::StringComparison { left, right, bound: self.number(2) });
                }
            }
            "strnlen" | "strndup" => self.bounded_read(),
            _ if name.contains("printf") => self.print(name),
            _ => {}
        }
    }

    /// Only the address of a variable tells what is read.
    fn read(&mut self, index: usize, reader: Reader) {
        let code = &self.emit.code;
        let Some(pointer) = self.pointer(index) else { return };
        let is_constant_array = || reader == Reader::String && code.op(pointer) == Op::Address;
        // The end of an array is passed to mark a place.
        let is_inside =
            code.as_slot_address(pointer).is_some_and(|(slot, offset)| (offset as u64) < code.slots[slot].size);
        if is_inside || is_constant_array() && self.emit.literal(pointer).is_none() {
            self.add(DemandKind::Read { pointer, reader });
        }
    }

    /// A bound beyond the array stops nothing, so the terminator has to.
    fn bounded_read(&mut self) {
        let Some(bound) = self.number(1).and_then(|bound| self.emit.code.as_i64(bound)) else { return };
        let Source { body, types, .. } = self.source;
        let ExprKind::AddressOf(array) = body[self.as_written(0)].kind else { return };
        let ty = body[array].ty;
        if self.source.is_array(ty) && types.size(ty).is_some_and(|bytes| bound as u64 > bytes) {
            self.read(0, Reader::String);
        }
    }

    fn extent(&mut self, name: &str) {
        let Some(extent) = known_functions::extent(name) else { return };
        let Some((count, unit)) = self.length(extent.length) else { return };
        let is_never_empty = self.emit.code.as_i64(count).is_some_and(|count| count > 0);

        for index in self.indices() {
            let writes = extent.written == Some(index);
            if !writes && !extent.read.contains(&index) {
                continue;
            }
            let Some(buffer) = (if extent.is_text { self.text(index) } else { self.bytes(index) }) else { continue };
            self.add(DemandKind::Transfer(Transfer { buffer, writes, count: Some(count), unit }));
            if !writes && is_never_empty {
                self.read(index, Reader::Bytes);
            }
        }

        if let ("memcpy" | "mempcpy", Some(written), Some(other)) = (name, self.pointer(0), self.pointer(1)) {
            self.add(DemandKind::Disjoint { written, other, count: Some(count) });
        }
    }

    /// How many units it touches, and the bytes in a unit.
    fn length(&self, length: Length) -> Option<(Value, u64)> {
        match length {
            Length::Argument(count) => Some((self.number(count)?, 1)),
            Length::Product(size, count) => {
                let size = self.emit.code.as_i64(self.number(size)?).filter(|&size| size > 0)?;
                Some((self.number(count)?, size as u64))
            }
        }
    }

    fn string_copy(&mut self, name: &str) {
        let Some((destination, source)) = self.text(0).zip(self.text(1)) else { return };
        let copy = StringCopy {
            destination,
            source,
            bound: self.number(2),
            appends: name.ends_with("cat"),
            needs_terminator: !self.is_non_string(self.call.arguments[0]),
        };
        self.add(DemandKind::StringCopy(Box::new(copy)));
        self.add(DemandKind::Disjoint { written: destination.pointer, other: source.pointer, count: None });
    }

    fn is_non_string(&self, mut id: ExprId) -> bool {
        let Source { body, unit, types, .. } = self.source;
        let declared = loop {
            id = match body[id].kind {
                ExprKind::Convert(inner) | ExprKind::AddressOf(inner) | ExprKind::Load(inner) => inner,
                ExprKind::Deref(pointer) | ExprKind::PointerAdd { pointer, .. } => pointer,
                ExprKind::Member { field, .. } => break types.fields[field].loc,
                ExprKind::Local(local) => break body[local].loc,
                ExprKind::Global(global) => break unit.globals[global].loc,
                _ => return false,
            };
        };
        unit.non_strings.contains(&declared)
    }

    fn print(&mut self, name: &str) {
        let Some(format) = Format::of_library(name).filter(|format| format.style == FormatStyle::Printf) else {
            return;
        };
        let index = usize::from(format.string) - 1;
        let Some(&literal) = self.call.arguments.get(index).filter(|_| format.first_checked != 0) else { return };
        let is_to_buffer = matches!(name, "sprintf" | "snprintf");

        for string in printed_pieces::whole_strings(&self.source, literal).map(|string| index + 1 + string) {
            let Some(pointer) = self.pointer(string) else { continue };
            self.add(DemandKind::NonNull { pointer, need: Need::Printed });
            self.read(string, Reader::String);
            if is_to_buffer && let Some(written) = self.pointer(0) {
                self.add(DemandKind::Disjoint { written, other: pointer, count: None });
            }
        }

        if is_to_buffer && let Some(destination) = self.text(0) {
            let rest = index + 1..self.call.values.len();
            let operands = Operands {
                strings: rest.clone().map(|index| self.text(index)).collect(),
                numbers: rest
                    .map(|index| self.argument(index, &[ir::Type::I32, ir::Type::I64, ir::Type::F64]))
                    .collect(),
            };
            let Some(pieces) = printed_pieces::pieces(self.emit, self.outline, literal, &operands) else { return };
            let bound = if name == "snprintf" { self.number(1) } else { None };
            let print = Print { destination, bound, is_result_used: self.call.is_result_used, pieces };
            self.add(DemandKind::Print(Box::new(print)));
        }
    }

    /// A function of another unit that takes a pointer to something `const` is taken to read it.
    fn presumed_reads(&mut self, contract: Option<&Contract>) {
        let callee = self.call.callee;
        let is_foreign = matches!(callee.definition, Definition::None) && callee.linkage == Linkage::External;
        if !is_foreign || callee.flags.contains(GlobalFlags::CONST) {
            return;
        }

        let types = self.source.types;
        let code = &self.emit.code;
        for index in self.indices() {
            let slot_at = |index| self.pointer(index).and_then(|it| code.as_slot_address(it)).map(|(slot, _)| slot);
            let Some(slot) = slot_at(index) else { continue };
            let pointee = self.parameters().get(index).and_then(|&ty| types.pointee(ty));
            let reads = match contract.and_then(|it| it.access(index)).map(|access| access.mode) {
                Some(AccessMode::ReadOnly) => true,
                // A `const void *` is often just a key.
                Some(AccessMode::Unstated) | None => pointee.is_some_and(|it| it.is_const() && !types.is_void(it)),
                Some(_) => false,
            };
            if reads && self.indices().all(|other| other == index || slot_at(other) != Some(slot)) {
                self.read(index, Reader::Presumed);
            }
        }
    }

    fn of_contract(&mut self, contract: &Contract) {
        // What is known of the library's functions says more.
        if self.library.is_some() {
            return;
        }
        for &access in &contract.accesses {
            self.access(access);
        }

        let count = self.parameters().len();
        for index in self.indices().filter(|&index| contract.restricted & bit(index) != 0) {
            for other in self.indices().take(count).filter(|&other| other != index) {
                if self.are_written_alike(index, other)
                    && let Some((written, other)) = self.pointer(index).zip(self.pointer(other))
                {
                    self.add(DemandKind::Disjoint { written, other, count: None });
                }
            }
        }
    }

    /// `&job->thread` and `job` may be one address, but they stand for different objects.
    fn are_written_alike(&self, one: usize, other: usize) -> bool {
        let Source { body, types, .. } = self.source;
        body.are_alike(types, self.as_written(one), self.as_written(other), COMPARED_DEPTH)
    }

    fn access(&mut self, access: Access) {
        let types = self.source.types;
        let index = usize::from(access.pointer);
        let Some(pointee) = self.parameters().get(index).and_then(|&ty| types.pointee(ty)) else { return };
        let Some(buffer) = self.bytes(index).filter(|_| access.mode != AccessMode::None) else { return };
        let Some(element) = types.size(pointee).or(Some(1).filter(|_| types.is_void(pointee))) else { return };

        let (count, unit) = match access.elements {
            // Without a count, nothing says how much lies behind a `void *`.
            Elements::Fixed(_) if types.is_void(pointee) => return,
            Elements::Fixed(elements) => (None, element.saturating_mul(elements)),
            Elements::Parameter(count) => match self.number(count.into()) {
                Some(count) => (Some(count), element),
                None => return,
            },
        };
        if unit > 0 {
            let writes = access.mode != AccessMode::ReadOnly && !pointee.is_const();
            self.add(DemandKind::Transfer(Transfer { buffer, writes, count, unit }));
        }
        if count.and_then(|count| self.emit.code.as_i64(count)).is_some_and(|count| count > 0) {
            self.add(DemandKind::NonNull { pointer: buffer.pointer, need: Need::FollowedForLength });
        }
    }
}
