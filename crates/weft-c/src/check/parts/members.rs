//! Finding a member by name, at any depth of anonymous structures and unions.
//!
//! An outermost record has one table of all the names in it. It takes over the largest table of its anonymous
//! members and adds the other names, so a name moves only a logarithmic number of times: small-to-large merging.
//!
//! A record that is *embedded*, as `-fms-extensions` allows, can be used elsewhere too, and so keeps its table. In the
//! table around it all its names lead to the unnamed member, and the search goes on from there.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use weft_pp::Name;

use crate::types::{FieldId, Qualifiers, RecordId, TypeKind, Types};

/// A record with more members than this, or with an anonymous one, is searched by hash.
const MOST_SCANNED: usize = 12;

/// A longer chain of anonymous members is crossed in one step, which tells the optimizer no more than a union would.
const LONGEST_PATH: usize = 8;

/// A name, and the member that a search for it finds.
pub type Entry = (Name, FieldId);

#[derive(Default)]
pub struct Members {
    tables: SecondaryMap<RecordId, FxHashMap<Name, FieldId>>,
    nestings: FxHashMap<RecordId, Nesting>,
}

/// Where a record lies in the outermost one that holds it anonymously.
#[derive(Clone, Copy)]
struct Nesting {
    outermost: RecordId,
    depth: usize,
    offset: u64,
    qualifiers: Qualifiers,
}

impl Members {
    /// Makes the table of a complete record, if it needs one. Returns the names that were taken already.
    ///
    /// If `typedefs_are_names`, an embedded member also goes by the name of its type.
    pub fn index(&mut self, types: &Types, record: RecordId, typedefs_are_names: bool) -> Vec<Entry> {
        let fields = || types.records[record].fields();
        let name = |field: FieldId| types.fields[field].name;
        if fields().len() > MOST_SCANNED || fields().any(|field| name(field).is_none()) {
            return self.make_table(types, record, typedefs_are_names);
        }

        let is_duplicate = |&field: &FieldId| fields().take_while(|&it| it != field).any(|it| name(it) == name(field));
        fields().filter(is_duplicate).filter_map(|field| Some((name(field)?, field))).collect()
    }

    fn make_table(&mut self, types: &Types, record: RecordId, typedefs_are_names: bool) -> Vec<Entry> {
        let fields = || types.records[record].fields();
        let anonymous = fields().filter_map(|field| Some((field, anonymous_record(types, field)?)));
        let mut table = FxHashMap::default();
        let mut taken_over = None;
        if let Some((field, inner)) = anonymous.max_by_key(|&(_, inner)| self.tables[inner].len())
            && !self.tables[inner].is_empty()
        {
            table = std::mem::take(&mut self.tables[inner]);
            taken_over = Some(field);
        }

        table.reserve(fields().len());
        let mut duplicates = Vec::new();
        for field in fields().filter(|&field| Some(field) != taken_over) {
            let comes_first = taken_over.is_some_and(|taken| field < taken);
            let mut add = |name, named| {
                if let Some(other) = table.insert(name, named) {
                    duplicates.push((name, if comes_first { other } else { named }));
                }
            };

            let member = &types.fields[field];
            if let Some(name) = member.name {
                add(name, field);
            } else if let Some(inner) = anonymous_record(types, field) {
                for (name, named) in self.entries(types, inner) {
                    add(name, named);
                }
                self.tables[inner] = FxHashMap::default();
            } else if let Some(embedded) = types.record(member.ty) {
                for (name, _) in self.entries(types, embedded.owner) {
                    add(name, field);
                }
                if let Some((name, _)) = types.variant(member.ty).typedef.filter(|_| typedefs_are_names) {
                    add(name, field);
                }
            }
        }
        self.tables[record] = table;
        duplicates
    }

    /// All the names in a record whose table nothing has taken over.
    fn entries(&self, types: &Types, record: RecordId) -> Vec<Entry> {
        if self.tables[record].is_empty() {
            let fields = types.records[record].fields();
            return fields.filter_map(|field| Some((types.fields[field].name?, field))).collect();
        }
        let mut entries: Vec<Entry> = self.tables[record].iter().map(|(&name, &field)| (name, field)).collect();
        entries.sort_unstable_by_key(|&(name, field)| (field, name.index()));
        entries
    }

    /// The next step of a search that has found an embedded member. None if `found` is what the name means.
    #[inline]
    pub fn find_inside(&mut self, types: &Types, found: FieldId, name: Name) -> Option<FieldId> {
        let member = &types.fields[found];
        if member.name.is_some() { None } else { self.find(types, types.record(member.ty)?.owner, name) }
    }

    /// The member called `name`, which may lie in an anonymous member, or the embedded member that has it.
    pub fn find(&mut self, types: &Types, record: RecordId, name: Name) -> Option<FieldId> {
        let mut fields = types.records[record].fields();
        if fields.len() <= MOST_SCANNED
            && let Some(field) = fields.find(|&field| types.fields[field].name == Some(name))
        {
            return Some(field);
        }

        let nesting = self.nesting(types, record);
        let field = *self.tables[nesting.outermost].get(&name)?;
        // A designator in the braces of an anonymous member sees only the names inside that.
        let is_inside = nesting.depth == 0 || with_holders(types, field).any(|it| types.fields[it].record == record);
        if is_inside { Some(field) } else { None }
    }

    /// How many anonymous members lead from the outermost record to this one.
    pub fn depth(&mut self, types: &Types, record: RecordId) -> usize {
        self.nesting(types, record).depth
    }

    /// The anonymous members that lead from the outermost record to this one.
    #[inline]
    pub fn path_to(&mut self, types: &mut Types, record: RecordId) -> SmallVec<[FieldId; 4]> {
        let Some(last) = types.records[record].holder else { return SmallVec::new() };
        let nesting = self.nesting(types, record);
        if nesting.depth > LONGEST_PATH && types.records[nesting.outermost].varying_size.is_none() {
            let ty = types.fields[last].ty.with(nesting.qualifiers);
            return smallvec![types.add_shortcut(last, ty, nesting.offset)];
        }

        let mut path: SmallVec<_> = with_holders(types, last).collect();
        path.reverse();
        path
    }

    /// Only to be asked once the outermost record is complete.
    fn nesting(&mut self, types: &Types, record: RecordId) -> Nesting {
        let mut unknown = Vec::new();
        let mut outer = record;
        let mut nesting = loop {
            let Some(holder) = types.records[outer].holder else {
                break Nesting { outermost: outer, depth: 0, offset: 0, qualifiers: Qualifiers::empty() };
            };
            if let Some(&known) = self.nestings.get(&outer) {
                break known;
            }
            unknown.push((outer, holder));
            outer = types.fields[holder].record;
        };

        for (inner, holder) in unknown.into_iter().rev() {
            nesting.depth += 1;
            nesting.offset = nesting.offset.saturating_add(types.fields[holder].offset);
            nesting.qualifiers |= types.fields[holder].ty.qualifiers() - Qualifiers::ATOMIC;
            self.nestings.insert(inner, nesting);
        }
        nesting
    }
}

/// Visits the names of a record's members, those of its anonymous members included.
pub fn each_member_name(types: &Types, record: RecordId, visit: &mut dyn FnMut(Name, FieldId)) {
    for field in types.records[record].fields() {
        each_name_in(types, field, visit);
    }
}

fn each_name_in(types: &Types, field: FieldId, visit: &mut dyn FnMut(Name, FieldId)) {
    if let Some(name) = types.fields[field].name {
        visit(name, field);
    } else if let Some(inner) = anonymous_record(types, field) {
        each_member_name(types, inner, visit);
    }
}

fn anonymous_record(types: &Types, id: FieldId) -> Option<RecordId> {
    let field = &types.fields[id];
    match types.kind(field.ty) {
        TypeKind::Record(inner) if types.records[inner].holder == Some(id) => Some(inner),
        _ => None,
    }
}

/// A member, and then the anonymous members around it.
fn with_holders(types: &Types, field: FieldId) -> impl Iterator<Item = FieldId> {
    std::iter::successors(Some(field), |&inner| types.records[types.fields[inner].record].holder)
}
