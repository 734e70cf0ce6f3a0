//! [`Bins`], the caller's description of the bins, and its translation to the kernel's table of edges.

use std::ops::Range;

use upsweep_kernels::internal::{
    ElementType, Format, Kind, Planner, check_element, of_known_length,
};
use upsweep_kernels::{Error, IntoSlice, Slice};

use crate::guess;
use crate::kernel::{BinParams, Binning, Lookup};

/// The bins of a histogram. A bin holds the values from its own edge up to, but not including, the next edge. NaN
/// and values outside all the bins are left out, and -0 counts as +0. With [`closed`](crate::Histogram::closed), the
/// last bin also holds its upper edge.
///
/// Integers and `f64` are compared with the edges exactly. For the other floats, each edge is first rounded to the
/// nearest `f32`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Bins<'a> {
    /// The given number of bins, with the edges 0, 1, 2 and so on. An integer is then the number of its own bin.
    ByValue(u32),
    /// The given number of bins of equal width, which together cover the range. Edge `i` of `n` is
    /// `start + (end - start) * i / n`. That is computed exactly if the values are integers and both ends are whole
    /// numbers, and otherwise in `f64`.
    Even(u32, Range<f64>),
    /// The bins between the given edges, which must not decrease and may be infinite.
    Edges(&'a [f64]),
    /// The bins between edges that are read from a buffer on every run. The edges are `u32` for unsigned values,
    /// `i32` for signed values and `f32` for floats, except that 64-bit values have edges of their own type. If the
    /// edges decrease or hold a NaN, the counts are unspecified.
    GpuEdges(Slice<'a>),
    /// The given number of [even](Self::Even) bins, from the least finite value up to and including the greatest, as
    /// `numpy.histogram` makes them without a range. Every run finds the range on the GPU, which reads the input once
    /// more, and [`output_edges`](crate::Histogram::output_edges) reports it. All rows and channels share the range.
    ///
    /// If the finite values are all equal, the range reaches 0.5 to each side of them. If there are none, it is 0 to 1.
    FromData(u32),
}

fn invalid<T>(reason: String) -> Result<T, Error> {
    Err(Error::InvalidArgument { argument: "bins", reason })
}

impl<'a> Bins<'a> {
    /// Makes [`GpuEdges`](Self::GpuEdges) from an array, whose type is then checked, or from a slice.
    pub fn gpu_edges(edges: impl IntoSlice<'a>) -> Self {
        Self::GpuEdges(edges.into_slice())
    }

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
            Self::ByValue(number) | Self::Even(number, _) | Self::FromData(number) => number.into(),
            Self::Edges(edges) => edges.len().saturating_sub(1) as u64,
            Self::GpuEdges(edges) => of_known_length("bins", edges)?.len().saturating_sub(1),
        };
        if number == 0 {
            return invalid("there are no bins: give at least one, which takes two edges".into());
        }
        Ok(number)
    }

    /// Returns how the kernel finds the bin of a value of `format`, and the parameters for that. `bins` is the
    /// result of [`number`](Self::number). Edges from the host become a table in the plan. For edges that come from
    /// the data, the table is scratch that a `FindEdges` has yet to fill.
    pub(crate) fn lay_out(
        &self,
        planner: &mut Planner<'_>,
        bins: u32,
        format: Format,
        is_closed: bool,
    ) -> Result<(Lookup, BinParams), Error> {
        let mut params = BinParams { bins, edge_count: bins + 1, ..Default::default() };
        let lookup = |binning| Lookup { binning, is_closed, has_found_edges: false };
        let words = u64::from(format.words());
        let (mut binning, table, top) = match self {
            Self::ByValue(_) if !format.is_float() && !is_closed => {
                return Ok((Lookup::BY_VALUE, params));
            }
            Self::ByValue(_) => {
                return Self::Even(bins, 0.0..bins.into())
                    .lay_out(planner, bins, format, is_closed);
            }
            Self::GpuEdges(edges) => {
                let wide = match format.kind {
                    _ if format.bits == 64 => format,
                    Kind::Float => Format::of::<f32>(),
                    _ => Format { bits: 32, ..format },
                };
                check_element("bins", *edges, ElementType::number(wide))?;
                params.edges = planner.input("bins", *edges, 4 * words, u64::from(bins) + 1)?;
                return Ok((lookup(Binning::Edges), params));
            }
            Self::FromData(_) => {
                params.edges = planner.scratch(u64::from(bins + 1) * words + FOUND_WORDS);
                return Ok((Lookup::FOUND, params));
            }
            Self::Edges(edges) => {
                (Binning::Edges, table(format, edges.iter().copied()), edges[bins as usize])
            }
            Self::Even(_, range) => (Binning::Even, even_table(format, range, bins), range.end),
        };
        params.edge_count = table.len() as u32;
        // The kernel's guess reads two edges. The table is shorter if the edges lie above every integer.
        if table.len() < 2 {
            binning = Binning::Edges;
        } else if let Self::Even(_, range) = self {
            let bins_per_unit = guess::bins_per_unit(format, &table, range, bins);
            params.bins_per_unit = bins_per_unit.to_bits();
            params.sure_distance = guess::sure_distance(format, &table, bins_per_unit).to_bits();
        }
        let in_words =
            |bits: &u64| [*bits as u32, (bits >> 32) as u32].into_iter().take(words as usize);
        params.edges = planner.table(table.iter().flat_map(in_words).collect());
        // The table ends in the last edge itself only if a value can equal that edge.
        let is_reachable =
            format.is_float() || top.fract() == 0.0 && integers(format).contains(&(top as i128));
        Ok((Lookup { is_closed: is_closed && is_reachable, ..lookup(binning) }, params))
    }
}

/// The number of words that follow a table of edges that was found on the GPU; see `values.wgsl`.
const FOUND_WORDS: u64 = 3;

/// Returns the [`table`] of `bins` even bins over `range`.
fn even_table(format: Format, range: &Range<f64>, bins: u32) -> Vec<u64> {
    // The limit keeps the product below within 128 bits.
    let is_whole = |end: f64| end.fract() == 0.0 && end.abs() <= 2f64.powi(90);
    if format.is_float() || !is_whole(range.start) || !is_whole(range.end) {
        return table(format, (0..=bins).map(|edge| even_edge(range, edge, bins)));
    }
    // Round the edges up in exact arithmetic, since an `f64` cannot tell every edge from the integer just below it.
    let (low, width) = (range.start as i128, (range.end as i128 - range.start as i128) as u128);
    let offset = |edge: u32| (width * u128::from(edge)).div_ceil(bins.into()) as i128;
    integer_table(format, (0..=bins).map(|edge| low + offset(edge)))
}

/// Returns edge number `edge` of `bins` even bins over `range`.
fn even_edge(range: &Range<f64>, edge: u32, bins: u32) -> f64 {
    if edge == bins {
        return range.end;
    }
    let (width, edge, bins) = (range.end - range.start, f64::from(edge), f64::from(bins));
    // Multiplying first is more accurate, unless the product overflows.
    let exact = width * edge / bins;
    range.start + if exact.is_finite() { exact } else { width / bins * edge }
}

/// Converts the edges to the bits that the kernel compares values with, which have 32 bits unless the values have 64.
/// An integer reaches an edge exactly if it reaches the edge rounded up.
fn table(format: Format, edges: impl Iterator<Item = f64>) -> Vec<u64> {
    match (format.kind, format.bits) {
        (Kind::Float, 64) => edges.map(f64::to_bits).collect(),
        (Kind::Float, _) => edges.map(|edge| (edge as f32).to_bits().into()).collect(),
        _ => integer_table(format, edges.map(|edge| edge.ceil() as i128)),
    }
}

/// Returns the [`table`] of edges that are integers. It ends before the first edge that no value reaches.
fn integer_table(format: Format, edges: impl Iterator<Item = i128>) -> Vec<u64> {
    let Range { start, end } = integers(format);
    edges.map_while(|edge| (edge < end).then_some(edge.max(start) as u64)).collect()
}

/// Returns the integers that the kernel can hold once it has widened a value of `format`.
fn integers(format: Format) -> Range<i128> {
    let number = 1 << (32 * format.words());
    if format.has_sign() { -number / 2..number / 2 } else { 0..number }
}
