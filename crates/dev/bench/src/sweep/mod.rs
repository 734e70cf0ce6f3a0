//! `--sweep`, which looks for shapes of input that are much slower than their operation's ordinary case.
//!
//! The sweep holds the bytes of input fixed, and varies one thing at a time: the row length, the type, k and so on.
//! `operations.rs` lists those shapes. The sweep only times them, and leaves their results to the tests.
//!
//! 1. Each shape is sized with placeholders, which shows how large its operands and its scratch are.
//! 2. All shapes are planned on one set of buffers, on every core, because compiling takes longer than timing.
//! 3. Each shape in turn has its `data` copied into those buffers, and is timed.
//! 4. The report divides each time by that of the operation's ordinary case.

mod data;
mod operations;
mod shape;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use upsweep_kernels::{Context, Error, Plan, wgpu};
use wildmatch::WildMatch;

use crate::figure::Implementation;
use crate::gpu::{Card, Heater};
use crate::journal::{Entry, Journal};
use crate::options::Options;
use crate::report::{rounded, table};
use crate::run::SOFTWARE_UP_TO;
use data::Uploads;
use operations::OPERATIONS;
use shape::{Buffers, Cut, Needs, Shape};

/// The base-2 logarithm of the number of words of input, unless `--size` gives another.
const DEFAULT_SIZE: u32 = 24;
/// The smallest size at which every operation has a shape.
const SMALLEST_SIZE: u32 = 10;
/// Without `--case`, the report lists only the shapes that take over this many times their ordinary case.
const REPORTED_RATIO: f64 = 3.0;
/// A shape whose first run takes over this many microseconds is not run again.
const SLOW_US: f64 = 3000.0;
/// The number of runs of any other shape, after its first.
const RUNS: u32 = 5;

/// A shape that fits the device.
struct Task {
    operation: &'static str,
    shape: Shape,
    needs: Needs,
    is_ordinary: bool,
}

impl Task {
    fn name(&self) -> String {
        format!("sweep {}: {}", self.operation, self.shape.name)
    }
}

pub(crate) fn sweep(options: &Options) -> Result<()> {
    let implementation = *options.implementations.first().unwrap_or(&Implementation::Upsweep);
    ensure!(Implementation::OURS.contains(&implementation), "only Upsweep can be swept");
    let counts = [options.sizes.len(), options.implementations.len(), options.tunings.len()];
    ensure!(counts.iter().all(|&it| it <= 1), "a sweep takes one size, implementation and tuning");
    ensure!(
        options.sizes.iter().all(|&it| it >= SMALLEST_SIZE),
        "a sweep needs a size of at least {SMALLEST_SIZE}"
    );
    let operations = select(&options.cases)?;
    let gpu = Card::open()?;
    let spec = options.tunings.first();
    let context = spec.into_iter().fold(gpu.context(implementation), |it, spec| spec.apply(&it));
    let default_size = if gpu.is_software() { SOFTWARE_UP_TO } else { DEFAULT_SIZE };
    let log2_n = options.sizes.first().copied().unwrap_or(default_size);
    println!("{}, 2^{log2_n} words\n", gpu.describe());

    let mut journal = Journal::new(options.json.as_deref())?;
    let tasks = size(&operations, 4 << log2_n, &context, &mut journal);
    let buffers = Buffers::new(&gpu.rig, tasks.iter().map(|task| &task.needs));
    journal.say(format_args!("Compiling the kernels of {} shapes.", tasks.len()));
    let plan = |task: &Task| task.shape.plan(&context, &buffers);
    let plans: Vec<_> = tasks.par_iter().with_max_len(1).map(plan).collect();

    journal.progress.set_length(tasks.len() as u64);
    let (heater, mut uploads, mut timed) = (gpu.heater(), Uploads::default(), Vec::new());
    for (task, plan) in tasks.iter().zip(plans) {
        let entry =
            Entry { case: &task.name(), log2_n, implementation, tuning: spec.map(|it| &*it.0) };
        let us = journal.measure(entry, || {
            let us = time(&gpu, &heater, &mut uploads, &buffers, &task.needs, &plan?)?;
            Ok((us, Some(task.needs.scratch_bytes)))
        });
        timed.extend(us.map(|us| (task, us)));
    }
    journal.progress.finish_and_clear();
    let least_ratio = if options.cases.is_empty() { REPORTED_RATIO } else { 0.0 };
    for shapes in timed.chunk_by(|a, b| a.0.operation == b.0.operation) {
        print!("{}", report(shapes, least_ratio));
    }
    journal.finish()
}

/// Returns the operations whose names match one of `patterns`, or all of them if there are no patterns.
fn select(patterns: &[String]) -> Result<Vec<operations::Operation>> {
    let matches = |pattern: &String, name| WildMatch::new(pattern).matches(name);
    let names = OPERATIONS.map(|(name, _)| name);
    if let Some(pattern) = patterns.iter().find(|it| !names.iter().any(|name| matches(it, name))) {
        bail!("no operation matches `{pattern}`: they are {}", names.join(", "));
    }
    let is_wanted = |name| patterns.is_empty() || patterns.iter().any(|it| matches(it, name));
    Ok(OPERATIONS.into_iter().filter(|(name, _)| is_wanted(name)).collect())
}

/// Sizes the shapes of `operations` for `bytes` of input, and returns those that exist at that size and fit the device.
fn size(
    operations: &[operations::Operation],
    bytes: u64,
    context: &Context,
    journal: &mut Journal,
) -> Vec<Task> {
    let mut tasks = Vec::new();
    for &(operation, shapes) in operations {
        let shapes = shapes().into_iter().filter_map(|shape| shape.with_bytes(bytes));
        for (index, shape) in shapes.enumerate() {
            let label = format!("{operation}: {}", shape.name);
            match shape.needs(context) {
                Ok(needs) => tasks.push(Task { operation, shape, needs, is_ordinary: index == 0 }),
                Err(error @ (Error::Limit { .. } | Error::TooLong { .. })) => {
                    journal.say(format_args!("Skipped {label}: {error}."));
                }
                Err(error) => journal.fail(format!("{label}: {error}")),
            }
        }
    }
    tasks
}

/// Returns the GPU's time for one shape, in microseconds.
fn time(
    gpu: &Card,
    heater: &Heater,
    uploads: &mut Uploads,
    buffers: &Buffers,
    needs: &Needs,
    plan: &Plan,
) -> Result<f64> {
    let mut copies = Vec::new();
    for (operand, buffer) in needs.operands.iter().zip(&buffers.operands) {
        if let Some(data) = operand.data {
            let bytes = operand.bytes.next_multiple_of(4);
            copies.push((uploads.get(&gpu.rig, data, bytes)?, buffer, bytes));
        }
    }
    let restore = |encoder: &mut wgpu::CommandEncoder| {
        for (source, buffer, bytes) in &copies {
            encoder.copy_buffer_to_buffer(source, 0, buffer, 0, *bytes);
        }
    };
    let run = |runs| gpu.time_passes(heater, runs, restore, |pass| plan.record_in(pass));
    let mut times = run(1)?;
    // A software driver compiles in the first run, which therefore says nothing.
    if times[0] <= SLOW_US || gpu.is_software() {
        times = run(RUNS)?;
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// Returns the table of one operation: its ordinary case, and then the shapes whose ratio is over `least_ratio`, the
/// worst first.
///
/// A shape with a count is compared with the same live elements in operands that just fit them. The last column
/// divides the ratio by the growth in bytes, so that a shape that must move more bytes is judged fairly.
fn report(shapes: &[(&Task, f64)], least_ratio: f64) -> String {
    let mut rows = Vec::new();
    for &(task, us) in shapes {
        let is_reference = |(other, _): &&(&Task, f64)| match task.shape.cut {
            Cut::Live(live) => other.shape.cut == Cut::Only(live),
            _ => other.is_ordinary,
        };
        let Some(&(reference, reference_us)) = shapes.iter().find(is_reference) else { continue };
        let ratio = us / reference_us;
        // The operands of a shape with a count are mostly unused, so its bytes are those of its reference.
        let moved = if matches!(task.shape.cut, Cut::Live(_)) { reference } else { task };
        let bytes = moved.needs.bytes_moved();
        let fair_ratio = ratio / (bytes / reference.needs.bytes_moved()).max(1.0);
        if task.is_ordinary || ratio > least_ratio {
            let name = task.shape.name.clone() + if task.is_ordinary { " (ordinary)" } else { "" };
            let numbers =
                [ratio, bytes / f64::from(1 << 20), fair_ratio].map(|it| format!("{it:.1}"));
            let cells = [name, rounded(us)].into_iter().chain(numbers).collect();
            rows.push((if task.is_ordinary { f64::INFINITY } else { fair_ratio }, cells));
        }
    }
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    let header = ["Shape", "µs", "Ratio", "MiB moved", "Ratio for its bytes"].map(str::to_owned);
    let title = format!("{}, {} shapes", shapes[0].0.operation, shapes.len());
    table(&title, header.to_vec(), rows.into_iter().map(|(_, cells)| cells).collect())
}

#[test]
fn every_shape_has_valid_arguments() {
    for log2_n in [SMALLEST_SIZE, DEFAULT_SIZE] {
        let mut journal = Journal::new(None).unwrap();
        let tasks =
            size(&OPERATIONS, 4 << log2_n, &upsweep_testkit::portable().context, &mut journal);
        assert_eq!(tasks.iter().filter(|task| task.is_ordinary).count(), OPERATIONS.len());
        assert_eq!(
            journal.finish().unwrap_err().to_string(),
            "these options leave nothing to measure"
        );
    }
}
