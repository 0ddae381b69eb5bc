//! Reading a `.gcda` file: the counters of one unit, summed over the runs of a program.

use rustc_hash::FxHashMap;

use crate::format::{COUNTER_BYTES, CounterKind, DATA_MAGIC, TAG_FUNCTION, TAG_SUMMARY, VERSION, stamp_for};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadError {
    /// The program that wrote it was built by another compiler, whose counters mean something else.
    Foreign,
    /// What is wrong, as in "it ends too soon".
    Damaged(&'static str),
}

const TRUNCATED: ReadError = ReadError::Damaged("it ends too soon");
const MALFORMED: ReadError = ReadError::Damaged("a record is malformed");

#[derive(Debug, Default)]
pub struct Profile {
    /// How many runs have added to it.
    pub runs: u32,
    /// The greatest count of an arc in the whole program, summed over the runs. It wraps at 32 bits.
    pub sum_of_greatest_counts: u32,
    pub(crate) functions: FxHashMap<u32, FunctionCounters>,
}

#[derive(Debug, Default)]
pub(crate) struct FunctionCounters {
    pub checksum: u32,
    pub arcs: Counters,
    pub switch_values: Counters,
    pub callees: Vec<CalleeCounters>,
}

#[derive(Debug, Default)]
pub(crate) struct Counters {
    pub count: usize,
    /// Empty if all are zero.
    values: Vec<u64>,
}

impl Counters {
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.values.iter().copied().chain(std::iter::repeat(0)).take(self.count)
    }
}

/// What one indirect call has reached.
#[derive(Debug)]
pub(crate) struct CalleeCounters {
    pub total: u64,
    /// Each function's id, with its count.
    pub targets: Vec<(u64, u64)>,
}

impl Profile {
    pub fn read(bytes: &[u8]) -> Result<Profile, ReadError> {
        let mut file = Reader { rest: bytes, shortage: TRUNCATED };
        read_header(&mut file)?;

        let mut profile = Profile::default();
        let mut function = None;
        loop {
            let tag = file.word()?;
            if tag == 0 {
                return Ok(profile);
            }
            // A negative length stands for so many bytes of zeros.
            let length = file.word()? as i32;
            let mut record = file.part(length.max(0) as usize)?;
            match tag {
                TAG_SUMMARY => {
                    profile.runs = record.word()?;
                    profile.sum_of_greatest_counts = record.word()?;
                }
                TAG_FUNCTION => function = Some(profile.begin_function(&mut record)?),
                _ => {
                    let counters = function.and_then(|id| profile.functions.get_mut(&id)).ok_or(MALFORMED)?;
                    counters.read(tag, length, &mut record)?;
                }
            }
            if !record.rest.is_empty() {
                return Err(MALFORMED);
            }
        }
    }

    /// Gives its id.
    fn begin_function(&mut self, record: &mut Reader<'_>) -> Result<u32, ReadError> {
        let id = record.word()?;
        let _line_checksum = record.word()?;
        let checksum = record.word()?;
        match self.functions.insert(id, FunctionCounters { checksum, ..FunctionCounters::default() }) {
            None => Ok(id),
            Some(_) => Err(ReadError::Damaged("it lists a function twice")),
        }
    }
}

fn read_header(file: &mut Reader<'_>) -> Result<(), ReadError> {
    if file.word()? != DATA_MAGIC {
        return Err(ReadError::Damaged("it is not a gcov data file"));
    }
    if file.word()? != VERSION {
        return Err(ReadError::Foreign);
    }
    let stamp = file.word()?;
    let checksum = file.word()?;
    if stamp == stamp_for(checksum) { Ok(()) } else { Err(ReadError::Foreign) }
}

impl FunctionCounters {
    fn read(&mut self, tag: u32, length: i32, record: &mut Reader<'_>) -> Result<(), ReadError> {
        match CounterKind::ALL.into_iter().find(|kind| kind.tag() == tag) {
            Some(CounterKind::Arcs) => self.arcs = record.counters(length)?,
            Some(CounterKind::SwitchValues) => self.switch_values = record.counters(length)?,
            Some(CounterKind::Callees) => {
                while !record.rest.is_empty() {
                    self.callees.push(record.callee_counters()?);
                }
            }
            None => return Err(ReadError::Damaged("a record has an unknown tag")),
        }
        Ok(())
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    /// What it means if there are too few bytes.
    shortage: ReadError,
}

impl<'a> Reader<'a> {
    fn part(&mut self, length: usize) -> Result<Reader<'a>, ReadError> {
        let part = self.rest.split_off(..length).ok_or(self.shortage)?;
        Ok(Reader { rest: part, shortage: MALFORMED })
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], ReadError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(self.shortage)?;
        self.rest = rest;
        Ok(*bytes)
    }

    fn word(&mut self) -> Result<u32, ReadError> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn signed(&mut self) -> Result<i64, ReadError> {
        self.bytes().map(i64::from_le_bytes)
    }

    fn count(&mut self) -> Result<u64, ReadError> {
        u64::try_from(self.signed()?).map_err(|_| ReadError::Damaged("a count is negative"))
    }

    fn counters(&mut self, length: i32) -> Result<Counters, ReadError> {
        let mut values = Vec::new();
        while !self.rest.is_empty() {
            values.push(self.count()?);
        }
        Ok(Counters { count: length.unsigned_abs() as usize / COUNTER_BYTES as usize, values })
    }

    fn callee_counters(&mut self) -> Result<CalleeCounters, ReadError> {
        // libgcov negates the total once it has had to forget a target.
        let total = self.signed()?.unsigned_abs();
        let mut targets = Vec::new();
        for _ in 0..self.count()? {
            let id = self.signed()? as u64;
            // Making room for a new target takes one off the rarest, which racing threads can take below zero.
            let count = self.signed()?.max(0) as u64;
            targets.push((id, count));
        }
        Ok(CalleeCounters { total, targets })
    }
}
