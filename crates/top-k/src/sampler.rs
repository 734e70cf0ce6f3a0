//! Token sampling: [`Sampler`] and its builder [`Sample`], which checks the operands and runs a `SampleJob`.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable, cast_slice};
use upsweep_kernels::internal::{
    Axis, Common, Format, OutputCount, Planner, Range, length, profile_of,
};
use upsweep_kernels::{Bf16, Context, Error, F16, Operand, Slice, plan_methods};
use upsweep_radix_sort::Key;

use crate::Randoms;
use crate::log_probabilities::LogProbabilitiesJob;
use crate::sample_job::{LONGEST_ROW, LogitRows, SampleJob, SampleParams};

/// The token of a row that has no logit that can be drawn.
pub const NO_TOKEN: u32 = u32::MAX;

/// The types of logits: `f32`, [`F16`] and [`Bf16`].
pub trait Logit: Key {}

impl Logit for f32 {}
impl Logit for F16 {}
impl Logit for Bf16 {}

/// The settings for drawing from one row. The default draws from the plain softmax.
///
/// The filters apply in the order of the fields, each to the tokens that the one before has kept. The likeliest
/// token passes them all. Among tokens with equal logits, the earlier counts as likelier.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sampling {
    /// The number that the logits are divided by. With 0, a negative number or NaN, the likeliest token is drawn.
    pub temperature: f32,
    /// Keeps this many of the likeliest tokens. A value of 0 keeps all.
    pub top_k: u32,
    /// Keeps the fewest likeliest tokens whose probabilities add up to at least this. A value of 1 or more, or NaN,
    /// keeps all.
    pub top_p: f32,
    /// Keeps the tokens whose probability is at least this fraction of the likeliest token's. A value of 0 or less,
    /// or NaN, keeps all.
    pub min_p: f32,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { temperature: 1.0, top_k: 0, top_p: 1.0, min_p: 0.0 }
    }
}

/// The settings of a batch. [`Sampler::sample`] makes this from any of:
///
/// - a [`Sampling`], which all rows share;
/// - a `&[Sampling]` with one for each row, which the plan copies;
/// - an array or a slice on the GPU with one for each row, which is read on every run and so may change.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a>(SettingsSource<'a>);

#[derive(Clone, Copy, Debug)]
enum SettingsSource<'a> {
    Shared(Sampling),
    Host(&'a [Sampling]),
    Gpu(Slice<'a>),
}

impl From<Sampling> for Settings<'_> {
    fn from(sampling: Sampling) -> Self {
        Self(SettingsSource::Shared(sampling))
    }
}

impl<'a> From<&'a [Sampling]> for Settings<'a> {
    fn from(rows: &'a [Sampling]) -> Self {
        Self(SettingsSource::Host(rows))
    }
}

impl<'a, A: Operand<'a, Sampling>> From<A> for Settings<'a> {
    fn from(rows: A) -> Self {
        Self(SettingsSource::Gpu(rows.into_slice()))
    }
}

impl Settings<'_> {
    /// Checks the settings of `rows` rows. Returns where they lie, and the distance in words between two rows'.
    fn checked(self, planner: &mut Planner<'_>, rows: u32) -> Result<(Range, u32), Error> {
        const SIZE: u32 = size_of::<Sampling>() as u32;
        let (argument, needed) = ("settings", rows.into());
        Ok(match self.0 {
            SettingsSource::Shared(it) => (planner.table(cast_slice(&[it]).to_vec()), 0),
            SettingsSource::Host(all) => {
                let too_short = Error::TooShort { argument, len: all.len() as u64, needed };
                let used = all.get(..rows as usize).ok_or(too_short)?;
                (planner.table(cast_slice(used).to_vec()), SIZE / 4)
            }
            SettingsSource::Gpu(all) => {
                (planner.input(argument, all, SIZE.into(), needed)?, SIZE / 4)
            }
        })
    }
}

/// Draws tokens from logits of type `T`.
///
/// ```
/// use upsweep_top_k::{Error, Gpu, Sampler, Sampling};
///
/// let gpu = Gpu::open_blocking()?;
/// let logits = gpu.upload(&[0.0f32, 2.0, f32::NEG_INFINITY, 1.9])?;
/// let settings = gpu.upload(&[Sampling { top_p: 0.9, ..Default::default() }])?;
/// // The highest random number draws the least likely of the tokens that are kept.
/// let (randoms, tokens) = (gpu.upload(&[u32::MAX])?, gpu.zeros::<u32>(1)?);
///
/// let sampler = Sampler::<f32>::new(&gpu)?;
/// gpu.run(&sampler.sample(&logits, &settings, &randoms, &tokens).plan()?);
/// assert_eq!(gpu.read_blocking(&tokens)?, [3]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampler<T> {
    context: Context,
    logit: PhantomData<fn(T)>,
}

impl<T: Logit> Sampler<T> {
    /// Makes a sampler for a `&wgpu::Device`, a [`&Gpu`](crate::Gpu) or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, logit: PhantomData })
    }

    /// Draws a token from each row of `logits`, and writes its `u32` index within the row to `tokens`. One plan
    /// serves every step of a generation.
    ///
    /// `settings` is one [`Sampling`] for all rows, or [one for each](Settings). `randoms` is a [`Seed`](crate::Seed),
    /// which gives new numbers on every run, or holds a uniformly random `u32` for each row.
    #[doc(alias = "multinomial")]
    pub fn sample<'a>(
        &'a self,
        logits: impl Operand<'a, T>,
        settings: impl Into<Settings<'a>>,
        randoms: impl Into<Randoms<'a>>,
        tokens: impl Operand<'a, u32>,
    ) -> Sample<'a> {
        let (logits, tokens) = (logits.into_slice(), tokens.into_slice());
        let (context, format) = (&self.context, Format::of::<T>());
        Sample {
            context,
            format,
            logits,
            settings: settings.into(),
            randoms: randoms.into(),
            tokens,
            log_probabilities: None,
            rows: None,
            row_stride: None,
            row_offset: 0,
            common: Common::default(),
        }
    }
}

/// The builder of a draw of tokens, from [`Sampler::sample`].
///
/// Imagine the kept tokens laid end to end, the likeliest first, each as long as its probability. The drawn token
/// is the one that lies `random / 2^32` of the way along. So a draw is the same on every run on one device. Between
/// devices, the probabilities differ by the rounding of `exp2`.
///
/// A token that misses `top_p` or `min_p` only by the rounding of `f32` counts as meeting it. So a `top_p` of 0.6
/// keeps just one of the probabilities `[0.1, 0.6, 0.3]`. The margin is about 4e-6 of the boundary, and for `top_p`
/// up to 2^-32 more for each logit of the row.
///
/// A logit of -inf or NaN is never drawn, and neither is a token that is under 2^-32 times as likely as the
/// likeliest. Logits of +inf share all the probability between them. A row with nothing to draw gives [`NO_TOKEN`].
///
/// A row may have at most 2^20 logits. A batch of up to 256 rows with over 8,192 logits each is spread over the
/// device, which takes up to 7 bytes of scratch for each logit. Other shapes need scratch only for a seed and for
/// log-probabilities, a few bytes for each row and each 4,096 logits. With the same random number, the shape of a batch
/// never changes a row's results. Each array must fit one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sample<'a> {
    context: &'a Context,
    format: Format,
    logits: Slice<'a>,
    settings: Settings<'a>,
    randoms: Randoms<'a>,
    tokens: Slice<'a>,
    log_probabilities: Option<Slice<'a>>,
    rows: Option<u64>,
    row_stride: Option<u64>,
    row_offset: u64,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Sample<'a>);

impl<'a> Sample<'a> {
    /// Draws a token from each run of `length` logits. Without this option, all the logits are one row.
    pub fn rows(self, length: impl TryInto<u64>) -> Self {
        Self { rows: Some(self::length(length)), ..self }
    }

    /// Takes the [`rows`](Self::rows) to start `stride` logits apart, and ignores the logits between them. Use it for a
    /// padded vocabulary. The stride may be odd, even for 16-bit logits, and the last row needs no padding after it.
    pub fn row_stride(self, stride: impl TryInto<u64>) -> Self {
        Self { row_stride: Some(length(stride)), ..self }
    }

    /// Starts each row `offset` logits into its [stride](Self::row_stride). This draws from one position of
    /// `[batch, sequence, vocabulary]` logits without a copy.
    ///
    /// ```
    /// use upsweep_top_k::{Error, Gpu, Sampler, Sampling, Seed};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (sequence, vocabulary) = (2, 3);
    /// let logits = gpu.upload(&[9f32, 9.0, 9.0, 0.0, 1.0, 0.0, 9.0, 9.0, 9.0, 0.0, 0.0, 1.0])?;
    /// let (sampler, tokens) = (Sampler::<f32>::new(&gpu)?, gpu.zeros::<u32>(2)?);
    /// let greedy = Sampling { temperature: 0.0, ..Default::default() };
    /// let last = sampler.sample(&logits, greedy, Seed::fixed(0), &tokens).rows(vocabulary);
    /// gpu.run(&last.row_stride(sequence * vocabulary).row_offset((sequence - 1) * vocabulary).plan()?);
    /// assert_eq!(gpu.read_blocking(&tokens)?, [1, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_offset(self, offset: impl TryInto<u64>) -> Self {
        Self { row_offset: length(offset), ..self }
    }

    /// Also writes an `f32` for each row: the natural logarithm of the drawn token's probability under the model.
    ///
    /// The value is `log_softmax(row)[token]` of the raw logits, before the temperature and the filters, which is
    /// what vLLM reports by default as a token's `logprob`. So it does not depend on the settings, and a greedy draw
    /// has one too. A logit of NaN counts as -inf, and a row that gives [`NO_TOKEN`] gets -inf.
    ///
    /// ```
    /// use upsweep_top_k::{Error, Gpu, Sampler, Sampling, Seed};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let logits = gpu.upload(&[1f32, 6.0, 3.0].map(f32::ln))?;
    /// let (token, logprob) = (gpu.zeros::<u32>(1)?, gpu.zeros::<f32>(1)?);
    /// let (sampler, best) = (Sampler::<f32>::new(&gpu)?, Sampling { top_k: 1, ..Default::default() });
    /// gpu.run(&sampler.sample(&logits, best, Seed::fixed(0), &token).log_probabilities(&logprob).plan()?);
    /// assert!((gpu.read_blocking(&logprob)?[0].exp() - 0.6).abs() < 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "logprobs")]
    pub fn log_probabilities(self, output: impl Operand<'a, f32>) -> Self {
        Self { log_probabilities: Some(output.into_slice()), ..self }
    }

    plan_methods! {
        /// The count is in logits, with those between the rows, unless it is made by
        /// [`Count::rows`](crate::Count::rows). A row that it cuts short draws among its live logits. Every row gets a
        /// token whatever the count: a row that lies wholly past it gets [`NO_TOKEN`].
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (mut planner, len) = (Planner::new(context, "upsweep sample"), self.logits.len());
        let axis = self.row_stride.or(self.rows).map(Axis::Rows);
        let count = planner.count_along(axis, self.common.count, "logits", &[self.logits])?;
        let logits = planner.input("logits", self.logits, self.format.bytes(), len)?;
        let [rows, row_length, row_stride, row_offset] = self.checked_rows()?.map(|it| it as u32);
        let logits = LogitRows { count, logits, rows, row_length, row_stride, row_offset };
        let (settings, settings_stride) = self.settings.checked(&mut planner, rows)?;
        let randoms = self.randoms.lay_out(&mut planner, rows)?;
        let tokens = planner.output("tokens", self.tokens, 4, rows.into())?;
        let live_rows = OutputCount::by_rows(count, row_stride.into(), 1).written_whole();
        planner.set_count(&[tokens], live_rows);
        let (format, params) =
            (self.format, SampleParams { settings, settings_stride, randoms, tokens });
        planner.run(SampleJob { format, logits, params })?;
        if let Some(output) = self.log_probabilities {
            let log_probabilities = planner.output("log_probabilities", output, 4, rows.into())?;
            planner.set_count(&[log_probabilities], live_rows);
            planner.run(LogProbabilitiesJob { format, logits, tokens, log_probabilities })?;
        }
        Ok(planner)
    }

    /// Checks the options that place the rows, and returns the rows' number, length, stride and offset.
    fn checked_rows(&self) -> Result<[u64; 4], Error> {
        let invalid = |argument, reason| Err(Error::InvalidArgument { argument, reason });
        let (len, offset) = (self.logits.len(), self.row_offset);
        let length = self.rows.unwrap_or(len);
        if length > LONGEST_ROW {
            let reason = format!(
                "a row has {length} logits: use at most {LONGEST_ROW}, or take a top-k first"
            );
            return invalid("rows", reason);
        }
        let Some(stride) = self.row_stride else {
            if offset > 0 {
                let reason = "it places a row within its stride: give `row_stride` too";
                return invalid("row_offset", reason.into());
            }
            let rows = self.rows.map_or(Ok([1; 3]), |it| Axis::Rows(it).shape(len))?[0];
            return Ok([rows, length, length, 0]);
        };
        if self.rows.is_none() {
            return invalid("row_stride", "the length of a row is unknown: give `rows` too".into());
        }
        if !(length.max(1)..=Planner::MAX_LEN).contains(&stride) {
            let (least, most) = (length.max(1), Planner::MAX_LEN);
            let reason = format!("a row has {length} logits: use from {least} to {most}");
            return invalid("row_stride", reason);
        }
        if offset > stride - length {
            let most = stride - length;
            let reason = format!("a row must end within its stride: use at most {most}");
            return invalid("row_offset", reason);
        }
        let (rest, end) = (len % stride, offset + length);
        if rest > 0 && rest < end {
            let reason = format!(
                "the last stride has {rest} of them: give it at least {end}, or leave it out"
            );
            return invalid("logits", reason);
        }
        Ok([len.div_ceil(stride), length, stride, offset])
    }
}
