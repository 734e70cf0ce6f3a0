//! The job that finds the log-probability of each drawn token; see `shaders/top_k/sample/log_probabilities.wgsl`.

use upsweep_kernels::internal::shaders::top_k::sample as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Format, Job, Planner, Range, Shape, Variant, shape};
use upsweep_kernels::{Error, params};

use crate::sample_job::{LONGEST_ROW, LogitRows};

/// The largest team, and the logits that each of its members takes.
const TILE: Shape = shape(256, 16);
// The second dispatch has a member for each part of a row.
const _: () = assert!(LONGEST_ROW <= (TILE.threads * TILE.threads * TILE.items) as u64);

params! {
    struct LogProbabilityParams {
        /// The threads in a team, which is a power of two.
        team: u32,
        /// The parts in a row.
        parts: u32,
        /// 1 in the dispatch that combines the parts of each row.
        is_second: u32,
        tokens: Range,
        part_sums: Range,
        log_probabilities: Range,
    }
}

/// Writes the log-probability of each row's token under the softmax of the row's logits.
pub(crate) struct LogProbabilitiesJob {
    pub(crate) format: Format,
    pub(crate) logits: LogitRows,
    pub(crate) tokens: Range,
    pub(crate) log_probabilities: Range,
}

pub(crate) fn variant(format: Format) -> Variant {
    Variant::new(wgsl::LOG_PROBABILITIES, "ups_find_log_probabilities")
        .params::<LogitRows>()
        .params::<LogProbabilityParams>()
        .shape(TILE)
        .constant("UPS_BITS", format.bits)
        .constant("UPS_LOGIT_FRACTION", format.fraction)
}

impl Job for LogProbabilitiesJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { format, logits, tokens, log_probabilities } = self;
        // The teams depend only on the length of a row, so the size of a batch never changes a row's result.
        let team = logits.row_length.div_ceil(TILE.items).next_power_of_two().min(TILE.threads);
        let parts = logits.row_length.div_ceil(TILE.tile()).max(1);
        let (rows, all_parts) = (logits.rows.into(), u64::from(logits.rows) * u64::from(parts));
        let part_sums = if parts > 1 { planner.scratch(2 * all_parts) } else { Range::NONE };
        let first = LogProbabilityParams {
            team,
            parts,
            is_second: 0,
            tokens,
            part_sums,
            log_probabilities,
        };
        let second =
            LogProbabilityParams { team: parts.next_power_of_two(), is_second: 1, ..first };
        let dispatches = [(first, all_parts), (second, rows)];
        dispatches.into_iter().take(if parts > 1 { 2 } else { 1 }).try_for_each(
            |(params, teams)| {
                let groups = workgroups(teams, TILE.threads / params.team)?;
                planner.dispatch(variant(format), groups, Arguments::from(&logits).with(&params))
            },
        )
    }
}
