//! `--tune`, which searches for the fastest tile shapes on this device.
//!
//! It takes one field of the tunings at a time. It times every shape that fits the device on one case, keeps the
//! fastest, and goes on to the next field with that. At the end it prints the tunings for a person to copy into the
//! source.

use anyhow::Result;
use rayon::prelude::*;
use upsweep_kernels::Context;
use upsweep_kernels::internal::profile_of;
use upsweep_registry::{Case, Size};

use crate::figure::Implementation;
use crate::gpu::{Card, Heater};
use crate::journal::{Entry, Journal};
use crate::measure::Bench;
use crate::options::Options;
use crate::run::SOFTWARE_UP_TO;
use crate::tuning_spec::TuningSpec;

/// The search for one field of a tuning: the case and size to time, and the shapes to try, which are all the pairs of
/// `threads` and `items`.
struct Sweep {
    field: &'static str,
    case: &'static str,
    log2_n: u32,
    threads: &'static [u32],
    items: &'static [u32],
}

const SWEEPS: &[Sweep] = &[
    Sweep {
        field: "scan",
        case: "scan_u32",
        log2_n: 26,
        threads: &[128, 256, 512],
        items: &[3, 5, 7, 9, 11, 13],
    },
    Sweep {
        field: "segmented",
        case: "scan_segmented",
        log2_n: 26,
        threads: &[128, 256, 512],
        items: &[3, 5, 7, 9, 11, 13],
    },
    Sweep {
        field: "flag_tile",
        case: "select_if",
        log2_n: 26,
        threads: &[128, 256, 512],
        items: &[8, 16, 32],
    },
    Sweep {
        field: "run_tile",
        case: "reduce_by_key",
        log2_n: 26,
        threads: &[128, 256, 512],
        items: &[7, 9, 11, 15, 19],
    },
    Sweep {
        field: "sort",
        case: "sort_pairs_u32_bits16",
        log2_n: 22,
        threads: &[128, 256, 384, 512, 1024],
        items: &[8, 11, 14, 16, 20, 22, 24, 28],
    },
    Sweep {
        field: "sort_wide",
        case: "sort_pairs_u32_bits16",
        log2_n: 26,
        threads: &[256, 512, 1024],
        items: &[11, 16, 20, 22, 28],
    },
    Sweep {
        field: "sampled_keys",
        case: "sort_keys_u32",
        log2_n: 24,
        threads: &[128, 256, 512],
        items: &[11, 16, 20, 22],
    },
    Sweep {
        field: "group",
        case: "sort_keys_u32",
        log2_n: 24,
        threads: &[256],
        items: &[6, 8, 10, 12, 14],
    },
    Sweep {
        field: "top_digit_sort",
        case: "sort_pairs_u32",
        log2_n: 20,
        threads: &[128, 256, 512],
        items: &[12, 16, 22],
    },
    Sweep {
        field: "sort_narrow",
        case: "sort_pairs_u32",
        log2_n: 18,
        threads: &[128, 256, 512],
        items: &[4, 8, 12, 16],
    },
    Sweep {
        field: "sort_local",
        case: "sort_pairs_u32",
        log2_n: 12,
        threads: &[256, 512, 1024],
        items: &[4, 8, 16],
    },
];

/// A shape replaces the present one only if its time is below this fraction of the present time, so that noise
/// changes nothing.
const MARGIN: f64 = 0.98;

pub(crate) fn tune(
    options: &Options,
    gpu: &Card,
    cases: &[Case],
    journal: &mut Journal,
) -> Result<()> {
    let implementation = *options.implementations.first().unwrap_or(&Implementation::Upsweep);
    anyhow::ensure!(Implementation::OURS.contains(&implementation), "only Upsweep can be tuned");
    let mut tuner = Tuner { gpu, heater: gpu.heater(), implementation, best: None };
    let mut notes = Vec::new();
    for sweep in SWEEPS {
        let Some(case) = cases.iter().find(|case| case.name == sweep.case) else { continue };
        let software = gpu.is_software().then_some(SOFTWARE_UP_TO);
        let largest = options.sizes.iter().copied().max().or(software).unwrap_or(u32::MAX);
        let mut sizes = (2..=sweep.log2_n.min(largest)).rev();
        if let Some(size) = sizes.find(|&size| case.skip_reason(size, gpu.max_operand()).is_none())
        {
            notes.extend(tuner.sweep(sweep, case, size, journal)?);
        }
    }
    journal.progress.finish_and_clear();
    print_tunings(gpu, &tuner.context(tuner.best.as_ref()), &notes);
    Ok(())
}

struct Tuner<'a> {
    gpu: &'a Card,
    heater: Heater,
    implementation: Implementation,
    /// The changes that have won so far.
    best: Option<TuningSpec>,
}

impl Tuner<'_> {
    fn context(&self, spec: Option<&TuningSpec>) -> Context {
        spec.into_iter().fold(self.gpu.context(self.implementation), |it, spec| spec.apply(&it))
    }

    /// Times the shapes of one field and keeps the best. Returns a line with the times before and after, or `None` if
    /// the present shape could not be timed.
    fn sweep(
        &mut self,
        sweep: &Sweep,
        case: &Case,
        log2_n: u32,
        journal: &mut Journal,
    ) -> Result<Option<String>> {
        let &Sweep { field, threads, items, .. } = sweep;
        let workload = (case.workload)(Size::whole(log2_n));
        let bench = Bench::new(self.gpu, &workload)?;
        let mut candidates = Vec::new();
        for (threads, items) in threads.iter().flat_map(|t| items.iter().map(move |i| (t, i))) {
            candidates
                .push(TuningSpec::after(self.best.as_ref(), format!("{field}={threads}x{items}")));
        }
        journal.progress.set_message(format!("compiling the shapes of `{field}`"));
        let tried = candidates.len();
        let fits = |spec: &TuningSpec| bench.plan(&self.context(Some(spec))).is_ok();
        let candidates: Vec<_> = candidates.into_par_iter().filter(fits).collect();
        journal.say(format_args!("{} of {tried} shapes of `{field}` fit.", candidates.len()));
        journal.progress.inc_length(1 + candidates.len() as u64);

        let mut time = |spec: Option<&TuningSpec>| {
            let (implementation, tuning) = (self.implementation, spec.map(|it| it.0.as_str()));
            journal.measure(Entry { case: &case.name, log2_n, implementation, tuning }, || {
                Ok((bench.on_gpu(&self.heater, &bench.plan(&self.context(spec))?.plan)?, None))
            })
        };
        let Some(before) = time(self.best.as_ref()) else { return Ok(None) };
        let timed = candidates.into_iter().filter_map(|spec| Some((time(Some(&spec))?, spec)));
        let mut us = before;
        if let Some((fastest, spec)) = timed.min_by(|a, b| a.0.total_cmp(&b.0))
            && fastest < MARGIN * before
        {
            (us, self.best) = (fastest, Some(spec));
        }
        Ok(Some(format!("{field}: {} at 2^{log2_n} takes {us:.0} µs, from {before:.0}", case.name)))
    }
}

fn print_tunings(gpu: &Card, best: &Context, notes: &[String]) {
    let profile = profile_of(best);
    println!(
        "For each primitive's tuning.rs:\n\n// {}, of the class {:?}",
        gpu.describe(),
        profile.class
    );
    notes.iter().for_each(|note| println!("// {note}"));
    upsweep_registry::knobs().for_each(|knobs| println!("{}", (knobs.show)(best)));
}
