//! What `-fopt-info`, `--stats`, `-ftime-report` and `-fmem-report` print.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use weft_ir::{Footprint, Usage};
use weft_opt::{MemoryReport, Report};
use weft_pp::{SourceMap, printable};

use crate::command::Settings;
use crate::failure::say;

/// The one stage that has no passes, and so counts as a part itself.
pub const FRONT_END: &str = "front end";

const UNPOISONED: &str = "a panic ends the process";

/// The time of each stage of one translation.
pub struct Stopwatch {
    lap_start: Instant,
    /// By the clock.
    laps: Vec<(&'static str, Duration)>,
    /// Summed over the threads.
    sums: Mutex<BTreeMap<&'static str, Duration>>,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch { lap_start: Instant::now(), laps: Vec::new(), sums: Mutex::default() }
    }

    /// Gives the time since the last lap to this stage.
    pub fn lap(&mut self, stage: &'static str) {
        let now = Instant::now();
        self.laps.push((stage, now - std::mem::replace(&mut self.lap_start, now)));
    }

    /// Times work that several threads may be doing.
    pub fn add<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        *self.sums.lock().expect(UNPOISONED).entry(name).or_default() += start.elapsed();
        result
    }
}

pub fn show(settings: &Settings, report: &Report, stopwatch: &Stopwatch, sources: &SourceMap) {
    let mut text = String::new();
    for remark in &report.remarks {
        let place = sources.position(remark.location).map_or("weft".into(), |position| {
            format!("{}:{}:{}", printable(sources.file_name(position.file)), position.line, position.column)
        });
        let kind = if remark.missed { "missed" } else { "optimized" };
        _ = writeln!(text, "{place}: {kind}: {} [{}]", printable(remark.text.as_bytes()), remark.pass);
    }
    if settings.stats {
        for ((pass, kind), count) in &report.counts {
            _ = writeln!(text, "{count:>9}  {pass}: {kind}");
        }
    }
    if settings.time_report {
        let sums = stopwatch.sums.lock().expect(UNPOISONED);
        let mut passes: Vec<_> = report.times.iter().chain(&*sums).map(|(&name, &time)| (name, time)).collect();
        passes.extend(stopwatch.laps.iter().filter(|lap| lap.0 == FRONT_END));
        passes.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        time_table(&mut text, "Stages, by the clock", &stopwatch.laps);
        time_table(&mut text, "Parts, summed over the threads", &passes);
    }
    for memory in report.memory.iter() {
        memory_table(&mut text, memory);
    }
    if settings.memory_report {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
        _ = writeln!(text, "Peak resident memory: {}", peak.trim());
    }
    say(&text);
}

fn memory_table(text: &mut String, MemoryReport { moment, bodies, beside, global_sets }: &MemoryReport) {
    let row = |text: &mut String, (name, usage): (&str, Usage)| {
        _ = writeln!(text, "  {name:<16}{:>12}{:>12}", usage.live, usage.reserved);
    };
    let Footprint { functions, instructions, list_lengths, operand_lists, buffer_requests, buffer_reuses, .. } = bodies;
    _ = writeln!(text, "IR {moment}: {functions} functions, {instructions} instructions");
    _ = writeln!(text, "  {:<16}{:>12}{:>12}", "bytes", "live", "reserved");
    let mut total = Usage::default();
    for (name, usage) in bodies.rows() {
        total.count::<u8>(usage.live, usage.reserved);
        row(text, (name, usage));
    }
    row(text, ("total", total));
    _ = writeln!(text, "  {:.1} bytes per instruction", total.reserved as f64 / *instructions.max(&1) as f64);
    let dead = (operand_lists.reserved - operand_lists.live) as f64 / operand_lists.reserved.max(1) as f64;
    _ = writeln!(text, "  {:.1}% of the operand storage is dead", 100.0 * dead);
    _ = writeln!(text, "  {buffer_reuses} of {buffer_requests} operand buffers came from the shared free lists");
    _ = writeln!(text, "  operand lists of 1 to 8 entries, and longer: {list_lengths:?}");
    _ = writeln!(text, "Beside the functions, of which {global_sets} have a set of globals:");
    for &it in beside.iter() {
        row(text, it);
    }
}

fn time_table(text: &mut String, title: &str, rows: &[(&str, Duration)]) {
    let total: Duration = rows.iter().map(|row| row.1).sum();
    _ = writeln!(text, "{title}:");
    for (name, time) in rows.iter().chain([&("total", total)]) {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        _ = writeln!(text, "  {name:<28}{:>10.2} ms {share:>5.1}%", 1e3 * time.as_secs_f64());
    }
}
