//! The job that draws a token from each row of logits, and the variants of its kernels. It chooses them by the shape:
//!
//! | Rows | Shaders in `shaders/top_k/sample` |
//! |---|---|
//! | fit a team of threads | `short_rows.wgsl` sorts each row |
//! | are longer | `long_rows.wgsl` selects in each row with one workgroup |
//! | are long and few | `fill_buckets.wgsl` cuts them into buckets first, with a workgroup for each chunk |
//!
//! `draw.wgsl` in that folder explains the algorithm.

use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::shaders::top_k::sample as wgsl;
use upsweep_kernels::internal::{
    Arguments, Counted, Format, Job, Planner, Profile, Range, Shape, Variant,
};
use upsweep_kernels::{Error, Path, params};
use upsweep_radix_sort::internal::Order;

use crate::kernel::{SELECT_BITS, team_tile, team_workgroups};
use crate::tuning::TopKTuning;

/// The most logits in a row. `long_rows.wgsl` finds a token's index as two digits, and its digits are one bit narrower
/// than `SELECT_BITS` on the portable path.
pub(crate) const LONGEST_ROW: u64 = 1 << (2 * (SELECT_BITS - 1));
/// The buckets of a row. A workgroup has a thread for each.
const BUCKETS: u32 = 256;
/// The width of a digit of the select within a bucket. One digit must number the chunks of the longest row.
const BUCKET_SELECT_BITS: u32 = 9;

params! {
    /// The parameters of `logits.wgsl`.
    pub(crate) struct LogitRows {
        count: Counted,
        logits: Range,
        rows: u32,
        row_length: u32,
        /// The distance in logits from the start of one row to that of the next.
        row_stride: u32,
        /// The index of the first row's first logit.
        row_offset: u32,
    }
}

params! {
    /// The parameters of `draw.wgsl`, which describes the bindings.
    pub(crate) struct SampleParams {
        settings: Range,
        /// The distance in words between the settings of two rows, which is 0 if all rows share theirs.
        settings_stride: u32,
        randoms: Range,
        tokens: Range,
    }
}

params! {
    /// The parameters of `buckets.wgsl`, which describes the bindings.
    struct BucketParams {
        /// The logits in a chunk.
        chunk_length: u32,
        /// The chunks in a row.
        chunks: u32,
        row_sums: Range,
        chunk_records: Range,
        pieces: Range,
    }
}

/// Draws a token from each row.
pub(crate) struct SampleJob {
    pub(crate) format: Format,
    pub(crate) logits: LogitRows,
    pub(crate) params: SampleParams,
}

impl Job for SampleJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self { format, logits, params }, profile) = (self, planner.profile());
        let (LogitRows { rows, row_length, .. }, kernels) = (logits, Kernels { format, profile });
        let tuning: TopKTuning = profile.tuning();
        let order = likeliest_first(format);
        let arguments = || Arguments::from(&order.ordinal_params()).with(&logits).with(&params);
        if let Some(tile) = team_tile(&order, row_length, profile).filter(|_| row_length > 0) {
            let workgroups = team_workgroups(tile, row_length, rows);
            return planner.dispatch(kernels.short_rows(tile), workgroups, arguments());
        }

        let chunk_length = tuning.sample_chunk.tile();
        let chunks = row_length.div_ceil(chunk_length);
        let all_chunks = u64::from(rows) * u64::from(chunks);
        let piece_words = all_chunks * u64::from(chunk_length);
        let is_spread = row_length > tuning.sample_alone_up_to
            && rows <= tuning.sample_spread_rows
            && 4 * piece_words <= profile.max_binding();
        if !is_spread {
            let is_wide = row_length >= tuning.sample_wide_from;
            let tile = if is_wide { tuning.pick_wide } else { tuning.pick };
            return planner.dispatch(kernels.whole_row(tile), rows, arguments());
        }

        let buckets = BucketParams {
            chunk_length,
            chunks,
            row_sums: planner.scratch(u64::from(rows) * u64::from(2 * (2 * BUCKETS + 1))),
            chunk_records: planner.scratch(all_chunks * u64::from(BUCKETS + 3)),
            pieces: planner.scratch(piece_words),
        };
        let [find_ranges, fill, draw] = kernels.with_buckets();
        planner.dispatch(find_ranges, rows * chunks, arguments().with(&buckets))?;
        planner.dispatch(fill, rows * chunks, arguments().with(&buckets))?;
        planner.dispatch(draw, rows, arguments().with(&buckets))
    }
}

/// Returns the order of the kernels' ordinals. It is the total order, because the numeric order would put the NaNs
/// first. The kernels themselves tie the zeros, and move every NaN to the end.
fn likeliest_first(format: Format) -> Order {
    Order::of_format(format).descending().total_order()
}

/// Builds the variants for logits of one format.
///
/// The kernels are safe without runtime checks, whatever the operands and the scratch hold and the subgroups answer.
/// Every loop is bounded by the row's length or by a constant, and no integer divisor comes from data. Loads of logits
/// are clamped to their row. A rank is clamped to the row, a bucket to the last one, and a piece and a place in it to
/// their chunk. A digit is compared with the size of the histogram before it is used, and `LONGEST_ROW` keeps the
/// digits of an index and the number of a chunk within that size. The drawn token is only stored, and never used as an
/// index.
#[derive(Clone, Copy)]
struct Kernels<'a> {
    format: Format,
    profile: &'a Profile,
}

impl Kernels<'_> {
    /// Starts the variant of a kernel that imports `draw.wgsl`.
    fn start(self, file: File, entry: &'static str, tile: Shape) -> Variant {
        let variant = likeliest_first(self.format).variant(file, entry).params::<LogitRows>();
        variant
            .params::<SampleParams>()
            .shape(tile)
            .unchecked(self.profile)
            .constant("UPS_LOGIT_FRACTION", self.format.fraction)
    }

    fn short_rows(self, tile: Shape) -> Variant {
        self.start(wgsl::SHORT_ROWS, "ups_draw_from_short_rows", tile)
    }

    /// Starts the variant of `long_rows.wgsl`, with digits of this many bits.
    fn long_rows(self, tile: Shape, bits: u32) -> Variant {
        let variant = self.start(wgsl::LONG_ROWS, "ups_draw_from_long_row", tile);
        variant.subgroups(self.profile).constant("UPS_SELECT_BITS", bits)
    }

    fn whole_row(self, tile: Shape) -> Variant {
        // A sum of masses takes two words, so a histogram of full digits would fill all the portable path's 16 KiB of
        // workgroup memory. There the digits are one bit narrower.
        let bits = if self.profile.path == Path::Tuned { SELECT_BITS } else { SELECT_BITS - 1 };
        self.long_rows(tile, bits).choose(wgsl::candidates::WHOLE_ROW)
    }

    /// Returns the two kernels that cut rows into buckets, and then the one that draws from them.
    fn with_buckets(self) -> [Variant; 3] {
        let TopKTuning { sample_chunk, sample_bucket, .. } = self.profile.tuning();
        let kernels = [
            self.start(wgsl::FILL_BUCKETS, "ups_find_chunk_range", sample_chunk),
            self.start(wgsl::FILL_BUCKETS, "ups_fill_buckets", sample_chunk)
                .subgroups(self.profile),
            self.long_rows(sample_bucket, BUCKET_SELECT_BITS).choose(wgsl::candidates::ONE_BUCKET),
        ];
        kernels.map(|it| it.params::<BucketParams>().constant("UPS_BUCKETS", BUCKETS))
    }
}

/// Returns every kernel that draws from logits of this format.
pub(crate) fn variants(format: Format, profile: &Profile) -> Vec<Variant> {
    let (kernels, tuning) = (Kernels { format, profile }, profile.tuning::<TopKTuning>());
    let teams = [1, 100, tuning.pick_sorted.tile()]
        .map(|length| team_tile(&likeliest_first(format), length, profile));
    let short = teams.into_iter().flatten().map(|tile| kernels.short_rows(tile));
    let long = [tuning.pick, tuning.pick_wide].map(|tile| kernels.whole_row(tile));
    short.chain(long).chain(kernels.with_buckets()).collect()
}
