//! Which bin a value falls in.

use std::ops::Range;

use upsweep_kernels::internal::{self, Format, Kind, Planner};
use upsweep_kernels::{Error, Slice, params};

use crate::kernel::Binning;

/// The bins of a histogram. Each holds the values from its edge up to, but without, the next edge. Values
/// outside them all, and NaN, are left out, and -0 counts as +0.
///
/// Integers are compared with the edges exactly. For floats an edge is first rounded to the nearest `f32`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Bins<'a> {
    /// This many, whose edges are 0, 1, 2 and so on: an integer is its own bin.
    ByValue(u32),
    /// This many of one width, which together cover the range.
    Even(u32, Range<f64>),
    /// Those between these edges, which do not decrease and may be infinite.
    Edges(&'a [f64]),
    /// The same with edges that are read on each run: `u32` for unsigned values, `i32` for signed ones and
    /// `f32` for floats. If they decrease or hold NaN, the counts are unspecified.
    GpuEdges(Slice<'a>),
}

params! {
    /// See `bin/edges.wgsl`.
    pub(crate) struct BinParams {
        bins: u32,
        edges: internal::Range,
        edge_count: u32,
        /// An `f32`.
        bins_per_unit: u32,
    }
}

fn invalid<T>(reason: String) -> Result<T, Error> {
    Err(Error::InvalidArgument { argument: "bins", reason })
}

impl Bins<'_> {
    /// How many there are, if they make sense.
    pub(crate) fn number(&self) -> Result<u64, Error> {
        let number = match *self {
            Self::Even(_, ref range)
                if range.is_empty() || !(range.end - range.start).is_finite() =>
            {
                return invalid(format!(
                    "{range:?} has no finite width: put a lower number before a higher one"
                ));
            }
            Self::Edges(edges) if !edges.is_sorted() => {
                return invalid("their edges decrease, or one is NaN: sort them".into());
            }
            Self::ByValue(number) | Self::Even(number, _) => number.into(),
            Self::Edges(edges) => edges.len().saturating_sub(1) as u64,
            Self::GpuEdges(edges) => edges.len().saturating_sub(1),
        };
        if number == 0 {
            return invalid("there are none: give at least one, which takes two edges".into());
        }
        Ok(number)
    }

    /// For `bins`, their number, and values of `format`.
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
        if table.len() < 2 {
            binning = Binning::Edges;
        }
        params.edges = planner.table(table);
        Ok((binning, params))
    }
}

fn even_edge(range: &Range<f64>, edge: u32, bins: u32, format: Format) -> f64 {
    let is_whole = |end: f64| end == (end as i64) as f64;
    if edge == bins {
        range.end
    } else if !format.is_float() && is_whole(range.start) && is_whole(range.end) {
        // An `f64` cannot tell every such edge from the integer below it.
        let (low, high) = (range.start as i128, range.end as i128);
        (low + ((high - low) as u128 * u128::from(edge)).div_ceil(bins.into()) as i128) as f64
    } else {
        let (width, edge, bins) = (range.end - range.start, f64::from(edge), f64::from(bins));
        let exact = width * edge / bins;
        range.start + if exact.is_finite() { exact } else { width / bins * edge }
    }
}

/// The edges as whole words of the values' kind, without those that no integer reaches.
fn table(format: Format, edges: impl Iterator<Item = f64>) -> Vec<u32> {
    let word = |edge: f64| match format.kind {
        Kind::Float => Some((edge as f32).to_bits()),
        Kind::Signed => (edge <= i32::MAX.into()).then_some(edge.ceil() as i32 as u32),
        _ => (edge <= u32::MAX.into()).then_some(edge.ceil() as u32),
    };
    edges.map_while(word).collect()
}
