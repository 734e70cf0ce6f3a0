//! The entry point, and the builder of histograms.

use std::marker::PhantomData;

use upsweep_kernels::internal::{Axis, Common, Format, Planner, Range, length, profile_of};
use upsweep_kernels::{Context, Error, Slice, plan_methods};

use crate::job::HistogramJob;
use crate::{Bins, Value, Weight};

/// Counts values of type `T`. The crate's front page has an example.
#[derive(Clone, Debug)]
pub struct Binner<T> {
    context: Context,
    value: PhantomData<fn(T)>,
}

impl<T: Value> Binner<T> {
    /// A binner on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, value: PhantomData })
    }

    /// Writes to `counts`, as a `u32` for each bin, how many elements of `input` fall in it.
    #[doc(alias = "bincount")]
    pub fn histogram<'a>(
        &'a self,
        input: Slice<'a>,
        bins: Bins<'a>,
        counts: Slice<'a>,
    ) -> Histogram<'a> {
        Histogram {
            context: &self.context,
            format: Format::of::<T>(),
            input,
            bins,
            counts,
            rows: None,
            channels: 1,
            weights: None,
            accumulates: false,
            common: Common::default(),
        }
    }
}

/// A histogram being described; see [`Binner`].
///
/// The result is the same on every run and device, with float weights too, and equal values take no longer
/// than others. The counts have the shape `[rows, channels, bins]`, and all are written, whatever the count.
/// Only float weights need scratch: 12 bytes a count. A plan with edges from the host, or with even bins,
/// keeps 4 bytes a bin. Each array must fit one binding.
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
    common: Common<'a>,
}

impl<'a> Histogram<'a> {
    /// Gives each run of `length` elements a histogram of its own. The input is a whole number of such rows.
    pub fn rows(self, length: impl TryInto<u64>) -> Self {
        Self { rows: Some(Axis::Rows(self::length(length))), ..self }
    }

    /// Takes the elements as this many interleaved channels, and gives each a histogram of its own. A row is
    /// a whole number of pixels. Each number of channels compiles a kernel.
    pub fn channels(self, channels: impl TryInto<u64>) -> Self {
        Self { channels: length(channels), ..self }
    }

    /// Adds each element's weight instead of 1, so the counts are of type `W`. Integers wrap.
    ///
    /// Floats take two passes. They are added exactly and rounded once, except that each first loses what is
    /// below `row length / 2^61` times the largest weight in its bin.
    ///
    /// ```
    /// use upsweep_histogram::{Bins, blocking};
    ///
    /// let sums = blocking::weighted_histogram(&[1u8, 0, 1], Bins::ByValue(2), &[0.5f32, 2.0, 0.25])?;
    /// assert_eq!(sums, [2.0, 0.75]);
    /// # Ok::<(), upsweep_histogram::Error>(())
    /// ```
    pub fn weights<W: Weight>(self, weights: Slice<'a>) -> Self {
        Self { weights: Some((weights, Format::of::<W>())), ..self }
    }

    /// Adds to what the counts hold, instead of starting from zero.
    pub fn accumulate(self) -> Self {
        Self { accumulates: true, ..self }
    }

    plan_methods!('a, context, rows);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep histogram");
        let (format, channels, len) = (self.format, self.channels, self.input.len());
        let count = planner.count(self.common.count, "input", len)?;
        let input = planner.input("input", self.input, format.bytes(), count.limit.into())?;
        let [rows, row_length, _] = self.rows.map_or(Ok([1, len, 1]), |rows| rows.shape(len))?;
        if channels == 0 || !row_length.is_multiple_of(channels) {
            let reason =
                format!("a row has {row_length} elements: use a divisor of that, not {channels}");
            return Err(Error::InvalidArgument { argument: "channels", reason });
        }
        let bins = self.bins.number()?;
        let counts = planner.output(
            "counts",
            self.counts,
            4,
            rows.saturating_mul(channels).saturating_mul(bins),
        )?;
        planner.check_fits(counts)?;
        let weights = match self.weights {
            Some((weights, _)) => planner.input("weights", weights, 4, count.limit.into())?,
            None => Range::NONE,
        };
        if rows == 0 {
            return Ok(planner);
        }
        let (binning, bins) = self.bins.lay_out(&mut planner, bins as u32, format)?;
        if !self.accumulates {
            planner.fill(counts, [0; 2])?;
        }
        planner.run(HistogramJob {
            format,
            count,
            input,
            row_length,
            channels: channels as u32,
            binning,
            bins,
            weights: self.weights.map(|(_, format)| (weights, format)),
            counts,
        })?;
        Ok(planner)
    }
}
