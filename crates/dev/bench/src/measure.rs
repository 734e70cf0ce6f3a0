//! Times Upsweep, the copy kernel or the CPU on one workload. Each method takes the median of several runs, and
//! checks the result before it returns a time.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use upsweep_kernels::{Context, Error, Plan, Slice, wgpu};
use upsweep_registry::{Case, Clock, Planned, Setup, Workload, checker};

use crate::figure::Implementation;
use crate::gpu::{Card, CopyKernel, Heater, Loaded};

/// The microseconds that the runs of one figure should add up to.
const BUDGET_US: f64 = 10_000.0;
const FEWEST_RUNS: u32 = 5;
const MOST_RUNS: u32 = 31;
/// How often a plan is recorded in one encoder when the host is timed, so that the encoder's own cost hardly counts.
const PLANS_PER_ENCODER: u32 = 16;

/// Returns the median time of an odd number of runs. `time` must do as many runs as it is asked for, and return the
/// microseconds of each. Two extra runs come first, to warm the caches and to show how many runs fit the budget.
pub(crate) fn median(mut time: impl FnMut(u32) -> Result<Vec<f64>>) -> Result<f64> {
    let estimate = time(2)?.into_iter().fold(f64::INFINITY, f64::min);
    let runs = ((BUDGET_US / estimate) as u32).clamp(FEWEST_RUNS, MOST_RUNS) | 1;
    let mut times = time(runs)?;
    ensure!(times.len() == runs as usize, "{runs} runs gave {} times", times.len());
    times.sort_by(f64::total_cmp);
    let median = times[times.len() / 2];
    ensure!(median > 0.0, "the timer measured no time at all");
    Ok(median)
}

/// Returns the microseconds that two timestamp passes around some work add to its time. The wgpu peers open their own
/// passes, so they can only be timed in that way, and the benchmark takes this cost off their times.
///
/// The cost is the difference between the two ways of timing one tiny copy.
pub(crate) fn outer_pass_cost(gpu: &Card, heater: &Heater) -> Result<f64> {
    let rig = &gpu.rig;
    let (source, copy) = (rig.buffer(4096), rig.buffer(4096));
    let kernel = CopyKernel::new(&rig.device, &source, &copy)?;
    let restore = |encoder: &mut wgpu::CommandEncoder| encoder.clear_buffer(&copy, 0, None);
    let in_a_pass = |encoder: &mut wgpu::CommandEncoder| {
        kernel.record_in(&mut encoder.begin_compute_pass(&Default::default()));
        Ok(())
    };
    let outer =
        median(|runs| rig.time_between_passes(runs, restore, in_a_pass, || heater.pause()))?;
    let own = median(|runs| gpu.time_passes(heater, runs, restore, |pass| kernel.record_in(pass)))?;
    Ok((outer - own).max(0.0))
}

fn in_words(buffer: &wgpu::Buffer) -> Slice<'_> {
    Slice::new(buffer, buffer.size() / 4)
}

fn elapsed_us(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}

/// A workload whose operands are on the device, ready to be timed.
pub(crate) struct Bench<'a> {
    gpu: &'a Card,
    workload: &'a Workload,
    loaded: Loaded<'a>,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(gpu: &'a Card, workload: &'a Workload) -> Result<Self> {
        Ok(Self { gpu, workload, loaded: Loaded::new(&gpu.rig, workload)? })
    }

    pub(crate) fn plan(&self, context: &Context) -> Result<Planned, Error> {
        self.plan_with(context, None)
    }

    fn plan_with(&self, context: &Context, scratch: Option<Slice<'_>>) -> Result<Planned, Error> {
        let sources = &self.loaded.sources().map(in_words).collect::<Vec<_>>();
        (self.workload.plan)(&Setup { sources, scratch, ..self.setup(context) })
    }

    fn setup<'s>(&'s self, context: &'s Context) -> Setup<'s> {
        let words = self.loaded.buffers.iter().map(in_words).collect();
        Setup { context, words, sources: &[], count: None, scratch: None }
    }

    /// Returns the GPU's time for `plan`, in microseconds like every time here.
    pub(crate) fn on_gpu(&self, heater: &Heater, plan: &Plan) -> Result<f64> {
        let context = self.gpu.context(Implementation::Upsweep);
        let untimed = self.workload.untimed.map(|plan| plan(&self.setup(&context))).transpose()?;
        let restore = |encoder: &mut wgpu::CommandEncoder| {
            self.loaded.restore(encoder);
            untimed.iter().for_each(|it| it.plan.record(encoder));
        };
        let us = self.time(heater, restore, |pass| plan.record_in(pass))?;
        self.loaded.check()?;
        Ok(us)
    }

    /// Returns the GPU's time to copy every operand that holds input.
    pub(crate) fn copy(&self, heater: &Heater) -> Result<f64> {
        let rig = &self.gpu.rig;
        let mut copies = Vec::new();
        for (operand, source) in self.workload.operands.iter().zip(self.loaded.initial_contents()) {
            // A count is shorter than the vector that each thread of the copy moves, and takes no time to read.
            if let Some(bytes) = operand.initial_bytes().filter(|bytes| bytes.len() >= 16) {
                let copy = rig.buffer(operand.size());
                copies.push((CopyKernel::new(&rig.device, source, &copy)?, copy, bytes));
            }
        }
        let us = self.time(
            heater,
            |encoder| copies.iter().for_each(|(_, copy, _)| encoder.clear_buffer(copy, 0, None)),
            |pass| copies.iter().for_each(|(kernel, ..)| kernel.record_in(pass)),
        )?;
        for (index, (_, copy, bytes)) in copies.iter().enumerate() {
            rig.read(copy, copy.size(), checker(index, bytes))?;
        }
        Ok(us)
    }

    /// Returns the host's time to read the first operand back and do the work on one core.
    pub(crate) fn on_cpu(&self, heater: &Heater) -> Result<f64> {
        let work = self.workload.on_cpu.as_ref().context("the case has no CPU version")?;
        let (input, mut bytes) = (&self.loaded.buffers[0], Vec::new());
        let mut run = |_| {
            let (_alone, start) = (heater.pause(), Instant::now());
            bytes.clear();
            self.gpu.rig.read(input, input.size(), |piece| {
                bytes.extend_from_slice(piece);
                Ok(())
            })?;
            work(&bytes)?;
            Ok(elapsed_us(start))
        };
        median(|runs| (0..runs).map(&mut run).collect())
    }

    fn time(
        &self,
        heater: &Heater,
        restore: impl Fn(&mut wgpu::CommandEncoder),
        record: impl Fn(&mut wgpu::ComputePass<'_>),
    ) -> Result<f64> {
        median(|runs| self.gpu.time_passes(heater, runs, &restore, &record))
    }

    /// Returns the host's time to record `plan`. With `Clock::Encode` that includes finishing the encoder.
    pub(crate) fn record(&self, plan: &Plan, clock: Clock) -> Result<f64> {
        let run = |_| {
            let mut encoder = self.gpu.rig.device.create_command_encoder(&Default::default());
            let start = Instant::now();
            (0..PLANS_PER_ENCODER).for_each(|_| plan.record(&mut encoder));
            let recorded = elapsed_us(start);
            let _commands = encoder.finish();
            let us = if clock == Clock::Record { recorded } else { elapsed_us(start) };
            us / f64::from(PLANS_PER_ENCODER)
        };
        let us = median(|runs| Ok((0..runs).map(run).collect()))?;
        self.run_once(plan)?;
        self.loaded.check()?;
        Ok(us)
    }

    /// Returns the host's time to plan again, with `scratch_bytes` of shared scratch.
    pub(crate) fn replan(&self, context: &Context, scratch_bytes: u64) -> Result<f64> {
        let buffer = self.gpu.rig.buffer(scratch_bytes.next_multiple_of(4));
        let plan = || self.plan_with(context, Some(Slice::new(&buffer, buffer.size())));
        let run = |_| {
            let start = Instant::now();
            let _planned = plan()?;
            Ok(elapsed_us(start))
        };
        let us = median(|runs| (0..runs).map(run).collect())?;
        self.run_once(&plan()?.plan)?;
        self.loaded.check()?;
        Ok(us)
    }

    /// Returns the time to plan the workload and run it once. The process must not have compiled its kernels yet.
    pub(crate) fn first_run(&self, context: &Context) -> Result<f64> {
        let start = Instant::now();
        self.run_once(&self.plan(context)?.plan)?;
        let us = elapsed_us(start);
        self.loaded.check()?;
        Ok(us)
    }

    fn run_once(&self, plan: &Plan) -> Result<()> {
        self.gpu.rig.run(self.gpu.rig.encode(|encoder| {
            self.loaded.restore(encoder);
            plan.record(encoder);
        }))
    }
}

/// Runs [`Bench::first_run`] in a new process, with NVIDIA's and Mesa's shader caches off, and returns its time.
pub(crate) fn cold_start(
    case: &Case,
    log2_n: u32,
    implementation: Implementation,
    tuning: Option<&str>,
) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?)
        .args(["--first-run", "--case", &case.name, "--size", &log2_n.to_string()])
        .args(["--impl", &implementation.to_string()])
        .args(tuning.map(|spec| format!("--tuning={spec}")))
        .envs([("__GL_SHADER_DISK_CACHE", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")])
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    String::from_utf8(output.stdout)?.trim().parse().context("the new process printed no time")
}
