//! Small kernels that try what some drivers and browsers get wrong, before any plan counts on it.

mod subgroups;

use upsweep_shaders::common;

use crate::hardware::Lanes;
use crate::host::HostJob;
use crate::plan::{Planner, Range};
use crate::profile::{Path, Profile};
use crate::shader::Variant;
use crate::{Context, Error, Slice};

/// How often the probe of sharing broadcasts and votes.
const ROUNDS: u32 = 8;
/// Several subgroups on every device.
const SHARING_THREADS: u32 = 256;
const EXCHANGING_THREADS: u32 = 32;

crate::params! {
    struct ProbeParams {
        results: Range,
    }
}

/// One thing to try on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// The broadcast and the vote of `shaders/workgroup`, which nearly every kernel needs.
    Sharing,
    /// `atomicCompareExchangeWeak`.
    CompareExchange,
    /// The size of subgroups, whether they are full, their ballots and their shuffles.
    Subgroups,
}

/// The probes that a device has failed.
pub type Failures = Vec<Probe>;

impl Probe {
    /// The probes for a device that would take the path of `profile`.
    pub fn all(profile: &Profile) -> &'static [Self] {
        match profile.path {
            Path::Portable => &[Self::Sharing, Self::CompareExchange],
            Path::Tuned => &[Self::Sharing, Self::CompareExchange, Self::Subgroups],
        }
    }

    /// Each `reported` size gets a subgroup kernel of its own, because lavapipe's cache of compiled shaders
    /// does not tell its subgroup sizes apart.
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

    /// The bytes of its results before it runs.
    pub fn blank_results(self) -> Vec<u8> {
        let size = match self {
            Self::Sharing => 4 * (1 + SHARING_THREADS as usize),
            Self::CompareExchange => 8,
            Self::Subgroups => subgroups::SIZE,
        };
        vec![0xff; size]
    }

    /// Lays out its kernel on a device that `reported` these subgroup sizes. `results` counts bytes.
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

    /// What its `results` show to be wrong, if anything. Subgroups must have a size that the device has
    /// `reported`, and that the kernels of `context` are built for.
    pub fn fault(self, context: &Context, reported: &Lanes, results: &[u8]) -> Option<String> {
        let words = || results.chunks_exact(4).map(bytemuck::pod_read_unaligned::<u32>);
        match self {
            Self::Sharing => {
                let digest = (0..ROUNDS).fold(0u32, |digest, round| {
                    let with_ticket = digest.wrapping_mul(31).wrapping_add(u32::MAX - round);
                    with_ticket.wrapping_mul(31).wrapping_add(round + SHARING_THREADS - 1)
                });
                let misled = words().skip(1).filter(|&word| word != digest).count();
                (misled > 0).then(|| format!("{misled} threads of a workgroup read a stale word"))
            }
            Self::CompareExchange => {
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

    /// The warning for a device that fails it for this `reason`.
    pub fn warning(self, reason: &str) -> String {
        let outcome = match self {
            Self::Sharing => {
                "Upsweep cannot run, because broadcasts in a workgroup failed its probe"
            }
            Self::CompareExchange => {
                "scatters will sort, because compare-exchange failed its probe"
            }
            Self::Subgroups => {
                "Upsweep takes the portable path, because subgroups failed its probe"
            }
        };
        format!("{outcome}: {reason}")
    }

    /// Runs it on a wgpu device, and returns its [`fault`](Self::fault).
    pub async fn run(
        self,
        context: &Context,
        queue: &wgpu::Queue,
        reported: &Lanes,
    ) -> Result<Option<String>, Error> {
        let blank = self.blank_results();
        let prepare = |job: &mut HostJob<'_>| {
            let buffer = job.round_trip("results", &blank)?;
            self.lay_out(context, reported, Slice::new(&buffer, blank.len()))?.finish(None)
        };
        Ok(self.fault(context, reported, HostJob::run(context, queue, prepare).await?.get(0)))
    }
}

/// Runs every probe of `context`, and warns of each failure. The error says why they cannot run at all.
pub(crate) async fn failures(
    context: &Context,
    queue: &wgpu::Queue,
    reported: &Lanes,
) -> Result<Failures, Error> {
    let mut failures = Failures::new();
    for &probe in Probe::all(&context.profile) {
        let fault = match probe.run(context, queue, reported).await {
            // The first kernel is plain WGSL. Once it has run, an error means that a kernel was refused.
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
