//! Finding a member by name, at any depth of anonymous structures and unions.
//!
//! An outermost record has one table of all the names in it. It takes over the largest table of its anonymous
//! members and adds the other names, so a name moves only a logarithmic number of times.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use weft_pp::Name;

use super::member_tables::Nesting;
use super::state::Checker;
use crate::types::{FieldId, Qualifiers, RecordId, TypeKind};

/// A record with more members than this, or with an anonymous one, is searched by hash.
const MOST_SCANNED: usize = 12;

/// A longer chain of anonymous members is crossed in one step, which tells the optimizer no more than a union would.
const LONGEST_PATH: usize = 8;

impl Checker<'_> {
    /// Visits the names of a record's members, those of its anonymous members included.
    pub fn each_member_name(&self, record: RecordId, visit: &mut dyn FnMut(Name, FieldId)) {
        for field in self.unit.types.records[record].fields() {
            self.each_name_in(field, visit);
        }
    }

    fn each_name_in(&self, id: FieldId, visit: &mut dyn FnMut(Name, FieldId)) {
        if let Some(name) = self.unit.types.fields[id].name {
            visit(name, id);
        } else if let Some(inner) = self.anonymous_record(id) {
            self.each_member_name(inner, visit);
        }
    }

    fn anonymous_record(&self, id: FieldId) -> Option<RecordId> {
        let field = &self.unit.types.fields[id];
        if let (None, TypeKind::Record(inner)) = (field.name, self.unit.types.kind(field.ty)) {
            Some(inner)
        } else {
            None
        }
    }

    /// Reports duplicate members, and makes the record's table if it needs one.
    pub fn index_members(&mut self, record: RecordId) {
        let types = &self.unit.types;
        let fields = || types.records[record].fields();
        let name = |field: FieldId| types.fields[field].name;
        let duplicates = if fields().len() <= MOST_SCANNED && fields().all(|field| name(field).is_some()) {
            let is_duplicate =
                |&field: &FieldId| fields().take_while(|&it| it != field).any(|it| name(it) == name(field));
            fields().filter(is_duplicate).collect()
        } else {
            self.make_table(record)
        };
        for field in duplicates {
            let field = self.unit.types.fields[field];
            self.error(field.loc, format!("duplicate member {}", self.quote(field.name)));
        }
    }

    /// Returns the members whose names were taken already.
    fn make_table(&mut self, record: RecordId) -> Vec<FieldId> {
        let fields = self.unit.types.records[record].fields();
        let anonymous =
            self.unit.types.records[record].fields().filter_map(|it| Some((it, self.anonymous_record(it)?)));
        let largest = anonymous
            .max_by_key(|&(_, inner)| self.members.tables[inner].len())
            .filter(|&(_, inner)| !self.members.tables[inner].is_empty());
        let mut table = largest.map(|(_, inner)| std::mem::take(&mut self.members.tables[inner])).unwrap_or_default();
        table.reserve(fields.len());
        let mut duplicates = Vec::new();
        for field in fields.filter(|&field| largest.is_none_or(|(taken, _)| field != taken)) {
            let comes_first = largest.is_some_and(|(taken, _)| field < taken);
            self.each_name_in(field, &mut |name, named| {
                duplicates.extend(table.insert(name, named).map(|other| if comes_first { other } else { named }));
            });
            if let Some(inner) = self.anonymous_record(field) {
                self.members.tables[inner] = FxHashMap::default();
            }
        }
        self.members.tables[record] = table;
        duplicates
    }

    /// The member called `name`, which may lie in an anonymous member.
    pub fn member_named(&mut self, record: RecordId, name: Name) -> Option<FieldId> {
        let types = &self.unit.types;
        let mut fields = types.records[record].fields();
        if fields.len() <= MOST_SCANNED
            && let Some(field) = fields.find(|&field| types.fields[field].name == Some(name))
        {
            return Some(field);
        }
        let Nesting { outermost, depth, .. } = self.nesting(record);
        let field = *self.members.tables[outermost].get(&name)?;
        if depth == 0 {
            return Some(field);
        }
        // A designator in the braces of an anonymous member sees only the names inside that.
        let types = &self.unit.types;
        let mut holders = std::iter::successors(Some(field), |&it| types.records[types.fields[it].record].holder);
        holders.any(|holder| types.fields[holder].record == record).then_some(field)
    }

    /// Only to be asked once the outermost record is complete.
    pub fn nesting(&mut self, record: RecordId) -> Nesting {
        let types = &self.unit.types;
        let mut unknown = Vec::new();
        let mut outer = record;
        let mut nesting = loop {
            let Some(holder) = types.records[outer].holder else {
                break Nesting { outermost: outer, depth: 0, offset: 0, qualifiers: Qualifiers::empty() };
            };
            if let Some(&known) = self.members.nestings.get(&outer) {
                break known;
            }
            unknown.push((outer, holder));
            outer = types.fields[holder].record;
        };
        for (inner, holder) in unknown.into_iter().rev() {
            nesting.depth += 1;
            nesting.offset = nesting.offset.saturating_add(types.fields[holder].offset);
            nesting.qualifiers |= types.fields[holder].ty.qualifiers() - Qualifiers::ATOMIC;
            self.members.nestings.insert(inner, nesting);
        }
        nesting
    }

    /// The anonymous members that lead from the outermost record to `record`.
    pub fn path_to(&mut self, record: RecordId) -> SmallVec<[FieldId; 4]> {
        let Some(last) = self.unit.types.records[record].holder else { return SmallVec::new() };
        let nesting = self.nesting(record);
        let types = &mut self.unit.types;
        if nesting.depth > LONGEST_PATH {
            return smallvec![types.add_shortcut(last, types.fields[last].ty.with(nesting.qualifiers), nesting.offset)];
        }
        let holders = std::iter::successors(Some(last), |&it| types.records[types.fields[it].record].holder);
        let mut path: SmallVec<_> = holders.collect();
        path.reverse();
        path
    }
}
