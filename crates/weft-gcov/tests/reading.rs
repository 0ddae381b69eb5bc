//! What the reader makes of sound, foreign and damaged files.

use weft_gcov::{CountedUnit, Measured, Mismatch, Profile, ReadError, SourceNames, mark_everything, write_notes};
use weft_ir::{Module, read_module};

const LOOP: &str = "wir 2
declare @step

func @repeat(%count: i32) {
entry:
    jump head(%count)
head(%left: i32):
    %more = ne %left, 0
    br %more, body, done
body:
    call @step()
    %next = sub %left, 1
    jump head(%next)
done:
    ret
}
";

struct Example {
    module: Module,
    unit: CountedUnit,
}

impl Example {
    fn new() -> Example {
        let mut module = read_module(LOOP.as_bytes()).expect("the text is valid");
        mark_everything(&mut module);
        let unit = CountedUnit::of(&mut module, b"loop.wir");
        Example { module, unit }
    }

    /// The words of a data file with these counters. The numbers that identify the unit are taken from its notes.
    fn data(&self, counters: &[u32]) -> Vec<u32> {
        let names = SourceNames { folder: b"abc", files: &[Vec::new()], position: &|_| None };
        let notes = write_notes(&self.module, &self.unit, &names, false);
        let word = |index: usize| u32::from_le_bytes(notes.as_chunks().0[index]);
        let stamp = word(2);

        let mut words = vec![u32::from_be_bytes(*b"gcda"), word(1), stamp, stamp ^ u32::from_be_bytes(*b"weft")];
        words.extend([0x0100_0000, 12, word(9), 0, word(11)]);
        words.extend([0x01a1_0000, 8 * counters.len() as u32]);
        words.extend(counters.iter().flat_map(|&count| [count, 0]));
        words.push(0);
        words
    }

    fn measure(&self, words: &[u32]) -> Result<Measured, Mismatch> {
        read(words).expect("the file is sound").measure(&self.unit.functions[0], &self.module.functions[0])
    }
}

fn read(words: &[u32]) -> Result<Profile, ReadError> {
    Profile::read(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())
}

const STAMP: usize = 2;
const FUNCTION_ID: usize = 6;
const FUNCTION_CHECKSUM: usize = 8;

#[test]
fn as_much_flows_out_of_a_branch_as_into_it() {
    let example = Example::new();
    let measured = example.measure(&example.data(&[7, 7, 7])).expect("the profile fits");
    let func = &example.module.functions[0];
    let head = func.target(func.outgoing(func.entry())[0]);

    let leaving: Option<u64> = func.outgoing(head).iter().map(|&edge| measured.edges[edge]).sum();
    assert_eq!((measured.entry, measured.blocks[head], leaving), (7, Some(14), Some(14)));
    assert!(!measured.was_corrected);
}

#[test]
fn counts_that_contradict_each_other_are_corrected() {
    let example = Example::new();
    let is_corrected = |counters: [u32; 3]| example.measure(&example.data(&counters)).is_ok_and(|it| it.was_corrected);
    assert!([[9, 0, 0], [0, 9, 0], [0, 0, 9]].into_iter().any(is_corrected));
}

#[test]
fn another_function_or_another_graph_does_not_fit() {
    let example = Example::new();
    for (changed, mismatch) in [(FUNCTION_ID, Mismatch::Missing), (FUNCTION_CHECKSUM, Mismatch::Stale)] {
        let mut words = example.data(&[1, 1, 1]);
        words[changed] += 1;
        assert_eq!(example.measure(&words).err(), Some(mismatch));
    }
    assert_eq!(example.measure(&example.data(&[1])).err(), Some(Mismatch::Stale));
}

#[test]
fn another_compilers_file_is_foreign() {
    let mut words = Example::new().data(&[1, 1, 1]);
    words[STAMP] += 1;
    assert_eq!(read(&words).err(), Some(ReadError::Foreign));
}

#[test]
fn a_file_that_is_cut_anywhere_is_damaged() {
    let words = Example::new().data(&[1, 1, 1]);
    for length in 0..words.len() {
        assert!(matches!(read(&words[..length]), Err(ReadError::Damaged(_))), "{length} words");
    }
}
