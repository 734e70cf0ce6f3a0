//! The job that finds the range of a histogram from its data, and writes the table of edges on the GPU. The kernels
//! are `find_extents.wgsl` and `write_edges.wgsl` in `shaders/histogram`.

use upsweep_kernels::internal::shaders::histogram as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Format, Job, Planner, Range, Shape, Variant};
use upsweep_kernels::{Error, params};

use crate::kernel::{THREADS, reading, values_per_item};

/// The most workgroups that read the input. So many fill a large device, and their extents are quick to combine.
const MOST_WORKGROUPS: u32 = 1024;

params! {
    /// The parameters of `find_extents.wgsl`.
    struct ExtentParams {
        count: Counted,
        input: Range,
        workgroups: u32,
        /// Receives four words from each workgroup.
        extents: Range,
    }
}

params! {
    /// The parameters of `write_edges.wgsl`.
    struct EdgeParams {
        extents: Range,
        extent_count: u32,
        bins: u32,
        /// 1 if the values are floats.
        is_float: u32,
        /// The size of an edge in the table: 1 or 2.
        edge_words: u32,
        /// The top bit of such an edge if the values have a sign, and otherwise 0.
        sign_bit: [u32; 2],
        /// The table.
        edges: Range,
        /// The caller's `f64` edges, if there are any.
        output_edges: Range,
        /// Always 0. The float arithmetic uses it to keep a compiler from reassociating.
        zero: u32,
    }
}

/// Writes to `table` the edges of `bins` even bins that span the finite values of `input`.
pub(crate) struct FindEdges {
    pub(crate) format: Format,
    pub(crate) count: Counted,
    pub(crate) input: Range,
    pub(crate) bins: u32,
    pub(crate) table: Range,
    /// Receives the same edges as `f64`, unless it is [`Range::NONE`].
    pub(crate) output_edges: Range,
}

/// Returns the tile of `find_extents.wgsl`. A thread has 32 bytes in flight.
fn tile(format: Format) -> Shape {
    Shape { threads: THREADS, items: 8 / format.words() }
}

pub(crate) fn finding_variant(format: Format) -> Variant {
    let variant = Variant::new(wgsl::FIND_EXTENTS, "ups_find_extents").params::<ExtentParams>();
    reading(variant.shape(tile(format)), format)
}

pub(crate) fn writing_variant() -> Variant {
    let Format { bits, fraction, .. } = Format::of::<f64>();
    Variant::new(wgsl::WRITE_EDGES, "ups_write_edges")
        .params::<EdgeParams>()
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_BITS", bits)
        .constant("UPS_FRACTION", fraction)
}

impl Job for FindEdges {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { format, count, input, bins, table, output_edges } = self;
        let tiles = workgroups(count.limit.into(), tile(format).tile() * values_per_item(format))?;
        let extent_count = tiles.clamp(1, MOST_WORKGROUPS);
        let extents = planner.scratch(4 * u64::from(extent_count));
        let params = ExtentParams { count, input, workgroups: extent_count, extents };
        planner.dispatch(finding_variant(format), extent_count, &params)?;

        let mut sign_bit = [0; 2];
        sign_bit[format.words() as usize - 1] = u32::from(format.has_sign()) << 31;
        let params = EdgeParams {
            extents,
            extent_count,
            bins,
            is_float: format.is_float().into(),
            edge_words: format.words(),
            sign_bit,
            edges: table,
            output_edges,
            zero: 0,
        };
        planner.dispatch(writing_variant(), workgroups(u64::from(bins) + 1, THREADS)?, &params)
    }
}
