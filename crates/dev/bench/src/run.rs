//! The benchmark's main loop. For each case and size it makes the data once, and measures every implementation on it.

use std::collections::BTreeSet;

use anyhow::Result;
use clap::ValueEnum;
use rayon::prelude::*;
use upsweep_kernels::Context;
use upsweep_registry::{Case, Clock, Planned, Size, Workload};

use crate::figure::Implementation;
use crate::gpu::{Card, Heater};
use crate::journal::{Entry, Journal};
use crate::measure::{Bench, cold_start};
use crate::options::Options;
use crate::peers::{Answer, Peers};

/// The base-2 logarithm of the largest size at which the peers run, unless `--size` asks for a larger one or a case
/// has no other.
const PEERS_UP_TO: u32 = 26;
/// The base-2 logarithm of the largest default size at which a case is timed on the CPU.
const CPU_UP_TO: u32 = 20;
/// The base-2 logarithm of the largest default size on a software adapter, which would take hours over the usual
/// sizes.
pub(crate) const SOFTWARE_UP_TO: u32 = 14;

/// A case at one size, and the implementations to time on it.
struct Task<'a> {
    case: &'a Case,
    log2_n: u32,
    implementations: Vec<Implementation>,
}

impl Task<'_> {
    fn entry(&self, implementation: Implementation) -> Entry<'_> {
        Entry { case: &self.case.name, log2_n: self.log2_n, implementation, tuning: None }
    }
}

/// One way of running Upsweep: a path, and perhaps a `--tuning`.
struct Configuration<'a> {
    implementation: Implementation,
    tuning: Option<&'a str>,
    context: Context,
}

pub(crate) fn run(
    options: &Options,
    gpu: &Card,
    cases: &[Case],
    journal: &mut Journal,
) -> Result<()> {
    let tasks = tasks(options, gpu, cases, journal);
    let configurations = configurations(options, gpu)?;
    let rivals = tasks.iter().flat_map(|task| &task.implementations).copied();
    let rivals: Vec<_> = rivals.filter(|rival| !Implementation::OURS.contains(rival)).collect();
    journal.progress.set_length((tasks.len() * configurations.len() + rivals.len()) as u64);
    let peers = rivals.into_iter().filter(|rival| rival.is_peer()).collect();
    let peers = Peers::start(peers, gpu, !options.implementations.is_empty())?;
    let mut runner = Runner { gpu, heater: gpu.heater(), configurations, peers, journal };

    // The run does not wait for a peer that is still starting. The tasks that it misses are repeated for it at the
    // end.
    let mut late = Vec::new();
    for mut task in tasks {
        let is_late =
            |implementation: &mut Implementation| runner.peers.is_starting(*implementation);
        let implementations: Vec<_> = task.implementations.extract_if(.., is_late).collect();
        runner.run(&task);
        late.push(Task { implementations, ..task });
    }
    late.iter().for_each(|task| runner.run(task));
    journal.progress.finish_and_clear();
    Ok(())
}

/// Lists the tasks that `options` ask for, and reports the sizes that this device has to skip.
fn tasks<'a>(options: &Options, gpu: &Card, cases: &'a [Case], journal: &Journal) -> Vec<Task<'a>> {
    let sizes_given = !options.sizes.is_empty();
    let largest = if gpu.is_software() && !sizes_given { SOFTWARE_UP_TO } else { u32::MAX };
    if largest == SOFTWARE_UP_TO {
        journal.say(format_args!("A software adapter: sizes stop at 2^{largest} without --size."));
    }
    let mut tasks = Vec::new();
    for case in cases {
        let sizes = if sizes_given { &options.sizes } else { &case.sizes };
        for log2_n in sizes.iter().map(|&size| size.min(largest)).collect::<BTreeSet<_>>() {
            if let Some(reason) = case.skip_reason(log2_n, gpu.max_operand()) {
                journal.say(format_args!("Skipped {} 2^{log2_n}: {reason}.", case.name));
                continue;
            }
            let everyone = Implementation::OURS.into_iter().chain(
                case.rivals
                    .iter()
                    .map(|name| Implementation::from_str(name, false).expect("a known rival")),
            );
            let implementations = everyone
                .filter(|&implementation| options.wants(implementation))
                .filter(|rival| {
                    !rival.is_peer()
                        || sizes_given
                        || log2_n <= PEERS_UP_TO
                        || case.sizes.len() == 1
                })
                .filter(|&it| it != Implementation::Cpu || sizes_given || log2_n <= CPU_UP_TO)
                .collect();
            tasks.push(Task { case, log2_n, implementations });
        }
    }
    tasks
}

/// Lists the configurations of Upsweep to time: each wanted path with its built-in tuning, and with each `--tuning`.
fn configurations<'a>(options: &'a Options, gpu: &Card) -> Result<Vec<Configuration<'a>>> {
    let mut configurations = Vec::new();
    for implementation in Implementation::OURS.into_iter().filter(|&ours| options.wants(ours)) {
        let context = gpu.context(implementation);
        configurations.push(Configuration {
            implementation,
            tuning: None,
            context: context.clone(),
        });
        for spec in &options.tunings {
            let context = spec.apply(&context);
            configurations.push(Configuration { implementation, tuning: Some(&spec.0), context });
        }
    }
    Ok(configurations)
}

struct Runner<'a> {
    gpu: &'a Card,
    heater: Heater,
    configurations: Vec<Configuration<'a>>,
    peers: Peers,
    journal: &'a mut Journal,
}

impl Runner<'_> {
    fn run(&mut self, task: &Task<'_>) {
        let (mut peers, local): (Vec<_>, Vec<_>) =
            task.implementations.iter().partition(|implementation| implementation.is_peer());
        let wanted = peers.len();
        peers.retain(|&peer| self.peers.is_present(peer, self.journal));
        self.journal.progress.dec_length((wanted - peers.len()) as u64);
        if peers.is_empty() && local.is_empty() {
            return;
        }
        let label = format!("{} 2^{}", task.case.name, task.log2_n);
        self.journal.progress.set_message(label.clone());
        let workload = (task.case.workload)(Size::whole(task.log2_n));
        if !local.is_empty()
            && let Some(bench) = self.journal.attempt(&label, || Bench::new(self.gpu, &workload))
        {
            self.run_local(task, &bench);
        }
        if !peers.is_empty()
            && self.journal.attempt(&label, || self.peers.write_inputs(&workload)).is_some()
        {
            peers.into_iter().for_each(|peer| self.run_peer(task, &workload, peer));
        }
    }

    /// Times the implementations that run in this process: Upsweep, the copy kernel and the CPU.
    fn run_local(&mut self, task: &Task<'_>, bench: &Bench<'_>) {
        let Self { heater, configurations, journal, .. } = self;
        // Planning all the configurations first compiles their kernels on every core. Any error is reported below,
        // when they are planned again.
        configurations
            .par_iter()
            .for_each(|configuration| drop(bench.plan(&configuration.context)));
        for &Configuration { implementation, tuning, ref context } in &*configurations {
            journal.measure(Entry { tuning, ..task.entry(implementation) }, || {
                let Planned { plan, scratch_bytes } = bench.plan(context)?;
                let clock = task.case.clock;
                let _idle = (clock != Clock::Gpu).then(|| heater.rest());
                let us = match clock {
                    Clock::Gpu => bench.on_gpu(heater, &plan),
                    Clock::Record | Clock::Encode => bench.record(&plan, clock),
                    Clock::Replan => bench.replan(context, scratch_bytes),
                    Clock::ColdStart => cold_start(task.case, task.log2_n, implementation, tuning),
                };
                Ok((us?, (clock == Clock::Gpu).then_some(scratch_bytes)))
            });
        }
        if task.implementations.contains(&Implementation::Copy) {
            journal.measure(task.entry(Implementation::Copy), || Ok((bench.copy(heater)?, None)));
        }
        if task.implementations.contains(&Implementation::Cpu) {
            journal.measure(task.entry(Implementation::Cpu), || Ok((bench.on_cpu(heater)?, None)));
        }
    }

    fn run_peer(&mut self, task: &Task<'_>, workload: &Workload, peer: Implementation) {
        let label = format!("{} 2^{} {peer}", task.case.name, task.log2_n);
        let measure = || self.peers.measure(peer, workload, self.gpu, &self.heater);
        let answer = self.journal.attempt(&label, measure);
        if let Some(Answer::Time(us)) = answer {
            self.journal.measure(task.entry(peer), || Ok((us, None)));
            return;
        }
        if let Some(Answer::Absent(reason)) = answer {
            self.journal.say(format_args!("Skipped {label}: {reason}."));
        }
        self.journal.progress.inc(1);
    }
}
