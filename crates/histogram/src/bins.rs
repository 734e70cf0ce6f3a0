//! [`Bins`], the caller's description of the bins, and its translation to the kernel's table of edges.

use std::ops::Range;

use upsweep_kernels::internal::{Format, Kind, Planner};
use upsweep_kernels::{Error, Slice};

use crate::kernel::{BinParams, Binning};

/// The bins of a histogram. A bin holds the values from its own edge up to, but not including, the next edge. NaN
/// and values outside all the bins are left out, and -0 counts as +0.
///
/// Integers are compared with the edges exactly. For floats, each edge is first rounded to the nearest `f32`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Bins<'a> {
    /// The given number of bins, with the edges 0, 1, 2 and so on. An integer is then the number of its own bin.
    ByValue(u32),
    /// The given number of bins of equal width, which together cover the range.
    Even(u32, Range<f64>),
    /// The bins between the given edges, which must not decrease and may be infinite.
    Edges(&'a [f64]),
    /// The bins between edges that are read from a buffer on every run. The edges are `u32` for unsigned values,
    /// `i32` for signed values and `f32` for floats. If they decrease or hold a NaN, the counts are unspecified.
    GpuEdges(Slice<'a>),
}

fn invalid<T>(reason: String) -> Result<T, Error> {
    Err(Error::InvalidArgument { argument: "bins", reason })
}

impl Bins<'_> {
    /// Checks the bins, and returns how many there are.
    pub(crate) fn number(&self) -> Result<u64, Error> {
        let number = match *self {
            Self::Even(_, ref range)
                if range.is_empty() || !(range.end - range.start).is_finite() =>
            {
                return invalid(format!(
                    "{range:?} is empty or has no finite width: give a finite range that starts below its end"
                ));
            }
            Self::Edges(edges) if !edges.is_sorted() => {
                return invalid(
                    "the edges decrease, or one is NaN: give numbers in ascending order".into(),
                );
            }
            Self::ByValue(number) | Self::Even(number, _) => number.into(),
            Self::Edges(edges) => edges.len().saturating_sub(1) as u64,
            Self::GpuEdges(edges) => edges.len().saturating_sub(1),
        };
        if number == 0 {
            return invalid("there are no bins: give at least one, which takes two edges".into());
        }
        Ok(number)
    }

    /// Returns how the kernel finds the bin of a value of `format`, and the parameters for that. `bins` is the
    /// result of [`number`](Self::number). Edges from the host become a table in the plan.
    pub(crate) fn lay_out(
        &self,
        planner: &mut Planner<'_>,
        bins: u32,
        format: Format,
    ) -> Result<(Binning, BinParams), Error> {
        let mut params = BinParams { bins, ..Default::default() };
        let (mut binning, table) = match self {
            Self::ByValue(_) if !format.is_float() => return Ok((Binning::ByValue, params)),
            Self::ByValue(_) => {
                return Self::Even(bins, 0.0..bins.into()).lay_out(planner, bins, format);
            }
            Self::GpuEdges(edges) => {
                params.edges = planner.input("bins", *edges, 4, edges.len())?;
                return Ok((Binning::Edges, BinParams { edge_count: bins + 1, ..params }));
            }
            Self::Edges(edges) => (Binning::Edges, table(format, edges.iter().copied())),
            Self::Even(_, range) => {
                params.bins_per_unit =
                    ((f64::from(bins) / (range.end - range.start)) as f32).to_bits();
                (
                    Binning::Even,
                    table(format, (0..=bins).map(|edge| even_edge(range, edge, bins, format))),
                )
            }
        };
        params.edge_count = table.len() as u32;
        // The kernel's guess reads two edges. The table is shorter if the edges lie above every integer.
        if table.len() < 2 {
            binning = Binning::Edges;
        }
        if binning == Binning::Even {
            let bins_per_unit = f32::from_bits(params.bins_per_unit);
            params.sure_distance = sure_distance(format, &table, bins_per_unit).to_bits();
        }
        params.edges = planner.table(table);
        Ok((binning, params))
    }
}

/// Returns edge number `edge` of `bins` even bins over `range`.
fn even_edge(range: &Range<f64>, edge: u32, bins: u32, format: Format) -> f64 {
    let is_whole = |end: f64| end == (end as i64) as f64;
    if edge == bins {
        range.end
    } else if !format.is_float() && is_whole(range.start) && is_whole(range.end) {
        // Round the edge up in exact arithmetic, since an `f64` cannot tell every such edge from the integer just
        // below it.
        let (low, high) = (range.start as i128, range.end as i128);
        (low + ((high - low) as u128 * u128::from(edge)).div_ceil(bins.into()) as i128) as f64
    } else {
        let (width, edge, bins) = (range.end - range.start, f64::from(edge), f64::from(bins));
        // Multiplying first is more accurate, unless the product overflows.
        let exact = width * edge / bins;
        range.start + if exact.is_finite() { exact } else { width / bins * edge }
    }
}

/// Returns how near to the middle of an even bin the kernel's `ups_place_among_bins` must come, for the value to be in
/// that bin on every device. The distance is half a bin less all possible errors, or 0 if no guess can be trusted.
fn sure_distance(format: Format, table: &[u32], bins_per_unit: f32) -> f32 {
    let edge = |at: usize| match format.kind {
        Kind::Float => f64::from(f32::from_bits(table[at])),
        Kind::Signed => f64::from(table[at] as i32),
        _ => f64::from(table[at]),
    };
    let (scale, lowest) = (f64::from(bins_per_unit), edge(0));
    let largest = lowest.abs().max(edge(table.len() - 1).abs());
    // The bound below does not hold if a difference overflows, or if the device flushes the scale to zero.
    if !bins_per_unit.is_normal() || largest > f64::from(f32::MAX / 2.0) {
        return 0.0;
    }
    // The table's edges are rounded, and so do not lie exactly at whole places.
    let misplacement = |at: usize| ((edge(at) - lowest) * scale - at as f64).abs();
    let misplaced = (0..table.len()).map(misplacement).fold(0.0, f64::max);
    // Each operation may round in either direction, and so be off by one unit in its last place.
    let (epsilon, places) = (f64::from(f32::EPSILON), table.len() as f64 + 1.0);
    let error = if format.is_float() {
        // A compiler may multiply before it subtracts, and a device may flush the operands and their difference.
        epsilon * 2.0 * (places + lowest.abs() * scale) + 3.0 * f64::from(f32::MIN_POSITIVE) * scale
    } else {
        // The middle of an integer's unit is half a unit away from any edge, which makes up for that much error.
        epsilon * 4.0 * places - 0.5 * scale
    };
    // Beyond 2^22 bins an `f32` cannot hold the middle of every bin.
    let distance = 0.5 - misplaced - error - epsilon;
    if distance > 0.0 && table.len() <= 1 << 22 { distance as f32 } else { 0.0 }
}

/// Converts the edges to the `f32`, `i32` or `u32` words that the kernel compares values with. An integer reaches
/// an edge exactly if it reaches the edge rounded up. The table ends before the first edge that no integer reaches.
fn table(format: Format, edges: impl Iterator<Item = f64>) -> Vec<u32> {
    let word = |edge: f64| match format.kind {
        Kind::Float => Some((edge as f32).to_bits()),
        Kind::Signed => (edge <= i32::MAX.into()).then_some(edge.ceil() as i32 as u32),
        _ => (edge <= u32::MAX.into()).then_some(edge.ceil() as u32),
    };
    edges.map_while(word).collect()
}
