//! Token sampling: [`Sampler`] and its builder [`Sample`], which checks the operands and runs a `SampleJob`.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use upsweep_kernels::internal::{Axis, Common, Format, OutputCount, Planner, length, profile_of};
use upsweep_kernels::{Bf16, Context, Error, F16, Operand, Slice, plan_methods};
use upsweep_radix_sort::Key;

use crate::sample_job::{LONGEST_ROW, SampleJob, SampleParams};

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
/// gpu.run(&sampler.sample(logits.slice(), settings.slice(), randoms.slice(), tokens.slice()).plan()?);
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

    /// Draws a token from each row of `logits`, and writes its `u32` index within the row to `tokens`. Each row
    /// takes a [`Sampling`] from `settings` and a uniformly random `u32` from `randoms`. Both are read on every
    /// run, so one plan serves every step of a generation.
    #[doc(alias = "multinomial")]
    pub fn sample<'a>(
        &'a self,
        logits: impl Operand<'a, T>,
        settings: impl Operand<'a, Sampling>,
        randoms: impl Operand<'a, f32>,
        tokens: impl Operand<'a, u32>,
    ) -> Sample<'a> {
        let (logits, settings, randoms, tokens) =
            (logits.into_slice(), settings.into_slice(), randoms.into_slice(), tokens.into_slice());
        let (context, format) = (&self.context, Format::of::<T>());
        Sample {
            context,
            format,
            logits,
            settings,
            randoms,
            tokens,
            rows: None,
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
/// device, which takes up to 7 bytes of scratch for each logit. Other shapes need no scratch, and the shape of a batch
/// never changes a row's token. Each array must fit one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sample<'a> {
    context: &'a Context,
    format: Format,
    logits: Slice<'a>,
    settings: Slice<'a>,
    randoms: Slice<'a>,
    tokens: Slice<'a>,
    rows: Option<u64>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Sample<'a>);

impl<'a> Sample<'a> {
    /// Draws a token from each run of `length` logits. Without this option, all the logits are one row.
    pub fn rows(self, length: impl TryInto<u64>) -> Self {
        Self { rows: Some(self::length(length)), ..self }
    }

    plan_methods! {
        /// The count is in logits, unless it is made by [`Count::rows`](crate::Count::rows). A row that it cuts short
        /// draws among its live logits. Every row gets a token whatever the count: a row that lies wholly past it gets [`NO_TOKEN`].
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (mut planner, len) = (Planner::new(context, "upsweep sample"), self.logits.len());
        let count = planner.count_along(
            self.rows.map(Axis::Rows),
            self.common.count,
            "logits",
            &[self.logits],
        )?;
        let logits = planner.input("logits", self.logits, self.format.bytes(), len)?;
        let [rows, row_length, _] =
            self.rows.map_or(Ok([1, len, 1]), |it| Axis::Rows(it).shape(len))?;
        if row_length > LONGEST_ROW {
            let reason = format!(
                "a row has {row_length} logits: use at most {LONGEST_ROW}, or take a top-k first"
            );
            return Err(Error::InvalidArgument { argument: "rows", reason });
        }
        let params = SampleParams {
            count,
            logits,
            rows: rows as u32,
            row_length: row_length as u32,
            settings: planner.input(
                "settings",
                self.settings,
                size_of::<Sampling>() as u64,
                rows,
            )?,
            randoms: planner.input("randoms", self.randoms, 4, rows)?,
            tokens: planner.output("tokens", self.tokens, 4, rows)?,
        };
        planner.set_count(
            &[params.tokens],
            OutputCount::by_rows(count, row_length, 1).written_whole(),
        );
        planner.run(SampleJob { format: self.format, params })?;
        Ok(planner)
    }
}
