//! [`Binner`] and its builder [`Histogram`], which checks the operands and runs a `HistogramJob`.

use std::marker::PhantomData;

use upsweep_kernels::internal::{
    Axis, Common, ElementType, Format, OutputCount, Planner, Range, check_element, length,
    profile_of,
};
use upsweep_kernels::{Context, Error, Operand, Slice, plan_methods};

use crate::found_edges::FindEdges;
use crate::job::HistogramJob;
use crate::{Bins, Totals, Value, Weight};

/// Makes histograms of values of type `T`. The [crate's front page](crate) has an example.
#[derive(Clone, Debug)]
pub struct Binner<T> {
    context: Context,
    value: PhantomData<fn(T)>,
}

impl<T: Value> Binner<T> {
    /// Makes a binner for a `&wgpu::Device`, a [`&Gpu`](crate::Gpu) or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, value: PhantomData })
    }

    /// Counts the elements of `input` that fall in each bin, and writes a `u32` for each bin to `counts`.
    #[doc(alias = "bincount")]
    pub fn histogram<'a>(
        &'a self,
        input: impl Operand<'a, T>,
        bins: Bins<'a>,
        counts: impl Totals<'a>,
    ) -> Histogram<'a> {
        Histogram {
            context: &self.context,
            format: Format::of::<T>(),
            input: input.into_slice(),
            bins,
            counts: counts.into_slice(),
            rows: None,
            channels: 1,
            weights: None,
            accumulates: false,
            is_closed: false,
            output_edges: None,
            common: Common::default(),
        }
    }
}

/// The builder of a histogram, from [`Binner::histogram`].
///
/// The counts have the shape `[rows, channels, bins]`. The result is the same on every run and device, even with
/// float weights, and equal values take no longer than varied ones.
///
/// Float weights need scratch of 12 bytes for each element of `counts`. A plan with even bins, or with edges from
/// the host, keeps a table of 4 bytes for each bin, or 8 for 64-bit values. With [`Bins::FromData`] that table is
/// scratch, and so are up to 16 KiB more. Millions of bytes in bins with edges may take another 1 KiB of scratch for
/// each row and channel, up to 1 MiB. Each array must fit one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Histogram<'a> {
    context: &'a Context,
    format: Format,
    input: Slice<'a>,
    bins: Bins<'a>,
    counts: Slice<'a>,
    rows: Option<Axis>,
    channels: u64,
    weights: Option<(Slice<'a>, Format)>,
    accumulates: bool,
    is_closed: bool,
    output_edges: Option<Slice<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Histogram<'a>);

impl<'a> Histogram<'a> {
    /// Gives each run of `length` elements a histogram of its own. The input must be a whole number of such rows.
    pub fn rows(self, length: impl TryInto<u64>) -> Self {
        Self { rows: Some(Axis::Rows(self::length(length))), ..self }
    }

    /// Takes the elements as pixels with this many interleaved channels, and gives each channel a histogram of its
    /// own. A row must be a whole number of pixels. Each number of channels may compile its own kernel.
    pub fn channels(self, channels: impl TryInto<u64>) -> Self {
        Self { channels: length(channels), ..self }
    }

    /// Adds each element's weight to its bin instead of 1, so the counts are of type `W`. Integer sums wrap.
    ///
    /// Float weights take two passes over the input. They are added in fixed point and rounded once at the end. The
    /// fixed point drops only the part of a weight that is below `row length / 2^61` times the largest weight in
    /// its bin.
    ///
    /// ```
    /// use upsweep_histogram::{Binner, Bins, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (values, weights) = (gpu.upload(&[1u32, 0, 1])?, gpu.upload(&[0.5f32, 2.0, 0.25])?);
    /// let sums = gpu.zeros::<f32>(2)?;
    /// let binner = Binner::<u32>::new(&gpu)?;
    /// let histogram = binner.histogram(&values, Bins::ByValue(2), &sums);
    /// gpu.run(&histogram.weights::<f32>(&weights).plan()?);
    /// assert_eq!(gpu.read_blocking(&sums)?, [2.0, 0.75]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn weights<W: Weight>(self, weights: impl Operand<'a, W>) -> Self {
        Self { weights: Some((weights.into_slice(), Format::of::<W>())), ..self }
    }

    /// Adds to the numbers that `counts` already holds, instead of starting from zero. This option does not go with
    /// [`Bins::FromData`], whose bins change from run to run.
    pub fn accumulate(self) -> Self {
        Self { accumulates: true, ..self }
    }

    /// Has the last bin also hold the values that equal its upper edge, as NumPy's does. The bins of
    /// [`Bins::FromData`] are always closed.
    ///
    /// ```
    /// use upsweep_histogram::{Binner, Bins, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (shares, counts) = (gpu.upload(&[0.0f64, 0.5, 1.0])?, gpu.zeros::<u32>(2)?);
    /// let binner = Binner::<f64>::new(&gpu)?;
    /// gpu.run(&binner.histogram(&shares, Bins::Even(2, 0.0..1.0), &counts).closed().plan()?);
    /// assert_eq!(gpu.read_blocking(&counts)?, [1, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn closed(self) -> Self {
        Self { is_closed: true, ..self }
    }

    /// Writes the edges that [`Bins::FromData`] has found, as `f64` whatever the values are. There is one more edge
    /// than there are bins, and the first and the last are the range.
    ///
    /// For floats these are exactly the edges that the values were compared with. Integers are compared with the exact
    /// fractions, which the written edges approach as nearly as arithmetic in `f64` does.
    ///
    /// ```
    /// use upsweep_histogram::{Binner, Bins, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let prices = gpu.upload(&[40i64, -10, 15, 0])?;
    /// let (counts, edges) = (gpu.zeros::<u32>(2)?, gpu.zeros::<f64>(3)?);
    /// let binner = Binner::<i64>::new(&gpu)?;
    /// let histogram = binner.histogram(&prices, Bins::FromData(2), &counts);
    /// gpu.run(&histogram.output_edges(&edges).plan()?);
    /// assert_eq!(gpu.read_blocking(&edges)?, [-10.0, 15.0, 40.0]);
    /// assert_eq!(gpu.read_blocking(&counts)?, [2, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn output_edges(self, edges: impl Operand<'a, f64>) -> Self {
        Self { output_edges: Some(edges.into_slice()), ..self }
    }

    plan_methods! {
        /// The count is in elements and not in pixels, unless it is made by [`Count::rows`](crate::Count::rows). Every
        /// bin of every row is written whatever the count: a
        /// row that lies wholly past it gets zeros or, with [`accumulate`](Self::accumulate), keeps what it holds.
        'a, context, rows
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep histogram");
        self.check_options()?;
        let (format, channels, len) = (self.format, self.channels, self.input.len());
        let inputs = [self.input, self.weights.map_or(self.input, |it| it.0)];
        let count = planner.count_along(self.rows, self.common.count, "input", &inputs)?;
        let input = planner.input("input", self.input, format.bytes(), count.limit.into())?;
        let [rows, row_length, _] = self.rows.map_or(Ok([1, len, 1]), |rows| rows.shape(len))?;
        if channels == 0 || !row_length.is_multiple_of(channels) {
            let reason = format!(
                "a row has {row_length} elements: use a number of channels that divides it, not {channels}"
            );
            return Err(Error::InvalidArgument { argument: "channels", reason });
        }
        let bins = self.bins.number()?;
        let per_row = channels.saturating_mul(bins);
        let total = self.weights.map_or(Format::WORD, |(_, format)| format);
        check_element("counts", self.counts, ElementType::number(total))?;
        let add = if self.accumulates { Planner::accumulator } else { Planner::output };
        let counts = add(&mut planner, "counts", self.counts, 4, rows.saturating_mul(per_row))?;
        if self.rows.is_some() && !self.accumulates {
            let live = OutputCount::by_rows(count, row_length, per_row);
            planner.set_count(&[counts], live.written_whole());
        }
        // Check this before building a table of edges, which could be huge. It also makes `bins` fit a `u32`.
        planner.check_fits(counts)?;
        let weights = match self.weights {
            Some((weights, _)) => planner.input("weights", weights, 4, count.limit.into())?,
            None => Range::NONE,
        };
        let output_edges = match self.output_edges {
            Some(edges) => planner.output("output_edges", edges, 8, bins + 1)?,
            None => Range::NONE,
        };
        planner.check_fits(output_edges)?;
        if rows == 0 && self.output_edges.is_none() {
            return Ok(planner);
        }
        let (lookup, bins) =
            self.bins.lay_out(&mut planner, bins as u32, format, self.is_closed)?;
        if lookup.has_found_edges {
            let (table, bins) = (bins.edges, bins.bins);
            planner.run(FindEdges { format, count, input, bins, table, output_edges })?;
        }
        if !self.accumulates {
            planner.fill(counts, [0; 2])?;
        }
        planner.run(HistogramJob {
            format,
            count,
            input,
            row_length,
            channels: channels as u32,
            lookup,
            bins,
            weights: self.weights.map(|(_, format)| (weights, format)),
            counts,
        })?;
        Ok(planner)
    }

    fn check_options(&self) -> Result<(), Error> {
        let (argument, reason) = match self.bins {
            Bins::FromData(_) if self.accumulates => {
                ("accumulate", "bins that come from the data change with it: give a range or edges")
            }
            Bins::FromData(_) => return Ok(()),
            _ if self.output_edges.is_some() => (
                "output_edges",
                "only bins that come from the data have edges to report: leave it out",
            ),
            _ => return Ok(()),
        };
        Err(Error::InvalidArgument { argument, reason: reason.into() })
    }
}
