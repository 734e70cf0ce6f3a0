//! Tests a device for what some drivers and browsers get wrong, before any plan relies on it.
//!
//! Each `Probe` is one workgroup of a small kernel that writes down what it saw. The host compares that with what
//! it should have seen. The steps (`blank_results`, `lay_out` and `fault`) are separate methods so that the npm
//! package can run them on a JavaScript device. `run` joins them for a wgpu device.

mod subgroups;

use upsweep_shaders::common;

use crate::hardware::{Failures, Hardware, Lanes, Probe};
use crate::plan::Planner;
use crate::profile::{Path, Profile};
use crate::range::Range;
use crate::round_trip::RoundTrip;
use crate::shader::Variant;
use crate::{Context, Error, Slice};

/// How many times the sharing probe broadcasts and votes.
const ROUNDS: u32 = 8;
/// The threads of the sharing probe, which are enough to make several subgroups on every device.
const SHARING_THREADS: u32 = 256;
/// The threads of the compare-exchange probe.
const EXCHANGING_THREADS: u32 = 32;

crate::params! {
    struct ProbeParams {
        /// Where the kernel writes what it saw.
        results: Range,
    }
}

impl Context {
    /// Makes a context after testing the device with up to three small kernels. A failure is logged as a warning
    /// through `log`, and has this effect:
    ///
    /// | Test | If it fails |
    /// |---|---|
    /// | Subgroups: their size, whether they are full, ballots and shuffles | The context takes the portable path. |
    /// | Atomic compare-exchange | Operations that would use it take a slower algorithm. |
    /// | Broadcasting a word within a workgroup | Making a primitive fails, since results would be wrong. |
    ///
    /// The result is kept with the device's kernels, so later contexts and primitives follow it without another
    /// probe. If the tests cannot run at all, the context takes the portable path. On native targets, polling the
    /// future blocks until the GPU is done.
    ///
    /// ```
    /// use upsweep_kernels::{Context, Error, Gpu};
    ///
    /// // Any device and its queue will do.
    /// let gpu = Gpu::open_blocking()?;
    /// let (device, queue) = (gpu.device(), gpu.queue());
    ///
    /// // In async code, use `.await` in place of the crate `pollster`.
    /// let context = pollster::block_on(Context::probed(device, queue));
    /// println!("This device takes the {} path.", context.path());
    /// assert_eq!(Context::new(device).path(), context.path());
    /// # Ok::<(), Error>(())
    /// ```
    pub async fn probed(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let trusting = Self::trusting_subgroups(device);
        let stored = &trusting.cache().failures;
        if stored.get().is_none() {
            match run_all(&trusting, queue, &Hardware::of(device).reported).await {
                Ok(failures) => drop(stored.set(failures)),
                Err(error) => {
                    log::warn!("taking the portable path, because the probe did not run: {error}");
                    return Self::portable(device);
                }
            }
        }
        Self::new(device)
    }
}

impl Probe {
    /// Lists the probes that a device must run before it takes the path of `profile`.
    pub fn all(profile: &Profile) -> &'static [Self] {
        match profile.path {
            Path::Portable => &[Self::Sharing, Self::CompareExchange],
            Path::Tuned => &[Self::Sharing, Self::CompareExchange, Self::Subgroups],
        }
    }

    /// Returns the probe's kernel. The subgroup kernel has the `reported` size in its source, which makes it a
    /// different shader for each size, because lavapipe's shader cache does not tell subgroup sizes apart.
    pub(crate) fn variant(self, profile: &Profile, reported: u32) -> Variant {
        let variant = match self {
            Self::Sharing => Variant::new(common::PROBE_SHARING, "ups_probe_sharing")
                .constant("UPS_THREADS", SHARING_THREADS)
                .constant("UPS_ROUNDS", ROUNDS),
            Self::CompareExchange => {
                Variant::new(common::PROBE_COMPARE_EXCHANGE, "ups_probe_compare_exchange")
                    .constant("UPS_THREADS", EXCHANGING_THREADS)
            }
            Self::Subgroups => Variant::new(common::PROBE_SUBGROUPS, "ups_probe_subgroups")
                .subgroups(profile)
                .constant("UPS_THREADS", subgroups::THREADS)
                .constant("UPS_SEED", reported),
        };
        variant.params::<ProbeParams>()
    }

    /// Returns the bytes that the probe's results buffer must hold before the kernel runs.
    pub fn blank_results(self) -> Vec<u8> {
        let size = match self {
            Self::Sharing => 4 * (1 + SHARING_THREADS as usize),
            Self::CompareExchange => 8,
            Self::Subgroups => subgroups::SIZE,
        };
        vec![0xff; size]
    }

    /// Lays out the probe's dispatch for a device that has `reported` these subgroup sizes. The length of `results`
    /// is in bytes.
    pub fn lay_out<'a>(
        self,
        context: &'a Context,
        reported: &Lanes,
        results: Slice<'_>,
    ) -> Result<Planner<'a>, Error> {
        let mut planner = Planner::new(context, "upsweep probe");
        let results = planner.output("results", results, 1, results.len())?;
        let variant = self.variant(&context.profile, *reported.start());
        planner.dispatch(variant, 1, &ProbeParams { results })?;
        Ok(planner)
    }

    /// Checks the `results` that the kernel wrote, and returns what is wrong with them, if anything. Subgroups must
    /// have a size that the device has `reported` and that the kernels of `context` are built for.
    pub fn fault(self, context: &Context, reported: &Lanes, results: &[u8]) -> Option<String> {
        let words = || results.chunks_exact(4).map(bytemuck::pod_read_unaligned::<u32>);
        match self {
            Self::Sharing => {
                // Repeat what each thread should have computed. In each round the broadcast word is a counter that
                // runs down from all ones, and the vote is the maximum of `round + thread`.
                let digest = (0..ROUNDS).fold(0u32, |digest, round| {
                    let with_ticket = digest.wrapping_mul(31).wrapping_add(u32::MAX - round);
                    with_ticket.wrapping_mul(31).wrapping_add(round + SHARING_THREADS - 1)
                });
                let misled = words().skip(1).filter(|&word| word != digest).count();
                (misled > 0).then(|| format!("{misled} threads of a workgroup read a stale word"))
            }
            Self::CompareExchange => {
                // Every thread has subtracted one from the first word, and added one to a count from zero.
                let is_right = words().eq([u32::MAX - EXCHANGING_THREADS, EXCHANGING_THREADS]);
                (!is_right).then(|| "it loses updates".into())
            }
            Self::Subgroups => {
                let Profile { min_lanes, max_lanes, .. } = *context.profile;
                let (least, most) = reported.clone().into_inner();
                subgroups::fault(results, min_lanes.max(least)..=max_lanes.min(most))
            }
        }
    }

    /// Returns the warning to log for a device that has failed this probe for the given `reason`.
    pub fn warning(self, reason: &str) -> String {
        let outcome = match self {
            Self::Sharing => {
                "Upsweep cannot run, because broadcasts in a workgroup failed its probe"
            }
            Self::CompareExchange => {
                "Upsweep will use slower algorithms, because compare-exchange failed its probe"
            }
            Self::Subgroups => {
                "Upsweep takes the portable path, because subgroups failed its probe"
            }
        };
        format!("{outcome}: {reason}")
    }

    /// Runs the probe on a wgpu device, and returns its [`fault`](Self::fault), if it finds one.
    pub async fn run(
        self,
        context: &Context,
        queue: &wgpu::Queue,
        reported: &Lanes,
    ) -> Result<Option<String>, Error> {
        let blank = self.blank_results();
        let prepare = |trip: &mut RoundTrip<'_>| {
            let buffer = trip.upload_and_read_back("results", &blank)?;
            self.lay_out(context, reported, Slice::new(&buffer, blank.len()))?.finish(None)
        };
        Ok(self.fault(context, reported, RoundTrip::run(context, queue, prepare).await?.get(0)))
    }
}

/// Runs every probe that the path of `context` needs, logs a warning for each failure, and returns the failures. An
/// error means that the probes could not run at all.
async fn run_all(
    context: &Context,
    queue: &wgpu::Queue,
    reported: &Lanes,
) -> Result<Failures, Error> {
    let mut failures = Failures::new();
    for &probe in Probe::all(&context.profile) {
        let fault = match probe.run(context, queue, reported).await {
            // The sharing probe runs first and needs no optional feature. Once it has run, the device is known to
            // work, so an error means that it has refused this probe's kernel.
            Err(Error::Device { reason }) if probe != Probe::Sharing => Some(reason),
            outcome => outcome?,
        };
        if let Some(reason) = fault {
            log::warn!("{}", probe.warning(&reason));
            failures.push(probe);
        }
    }
    Ok(failures)
}
