//! Draws tokens from logits.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use upsweep_kernels::internal::shaders::top_k as wgsl;
use upsweep_kernels::internal::{
    Arguments, Axis, Common, Counted, Format, Planner, Profile, Range, Variant, length, profile_of,
};
use upsweep_kernels::{Bf16, Context, Error, F16, Slice, params, plan_methods};
use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

use crate::kernel::SELECT_BITS;
use crate::tuning::TopKTuning;

/// What a row gives if it has no logit that can be drawn.
pub const NO_TOKEN: u32 = u32::MAX;

/// The index of a token has two digits.
const LONGEST_ROW: u64 = 1 << (2 * (SELECT_BITS - 1));

/// The types of logits: `f32`, [`F16`] and [`Bf16`].
pub trait Logit: Key {}

impl Logit for f32 {}
impl Logit for F16 {}
impl Logit for Bf16 {}

/// How to draw from one row. The filters apply in the order of the fields, each to what the one before has
/// left, and the likeliest token passes them all. Of tokens with equal logits the earlier counts as likelier.
/// The default draws from the plain softmax.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sampling {
    /// The logits are divided by it. With 0, a negative number or NaN, the likeliest token is drawn.
    pub temperature: f32,
    /// Keeps this many of the likeliest tokens. 0 keeps all.
    pub top_k: u32,
    /// Keeps the fewest likeliest tokens whose probabilities add up to this. 1, more or NaN keeps all.
    pub top_p: f32,
    /// Keeps the tokens that are at least this many times as likely as the likeliest. 0, less or NaN keeps all.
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
/// use upsweep_top_k::{Sampler, Sampling, Slice};
/// # let gpu = upsweep_testkit::tuned();
///
/// let logits = gpu.buffer(&[0.0f32, 2.0, f32::NEG_INFINITY, 1.9]);
/// let settings = gpu.buffer(&[Sampling { top_p: 0.9, ..Default::default() }]);
/// let (randoms, tokens) = (gpu.buffer(&[u32::MAX]), gpu.buffer(&[0u32]));
/// let [s, r, t] = [&settings, &randoms, &tokens].map(|buffer| Slice::new(buffer, 1));
/// let plan = Sampler::<f32>::new(&gpu.device)?.sample(Slice::new(&logits, 4), s, r, t).plan()?;
/// gpu.run(&plan);
/// assert_eq!(gpu.read::<u32>(&tokens), [3]);
/// # Ok::<(), upsweep_top_k::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampler<T> {
    context: Context,
    logit: PhantomData<fn(T)>,
}

impl<T: Logit> Sampler<T> {
    /// A sampler on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, logit: PhantomData })
    }

    /// Writes to `tokens` a `u32` index within each row of `logits`. Each row has a [`Sampling`] in `settings`
    /// and a uniformly random `u32` in `randoms`. Both are read on each run, so one plan serves every token.
    #[doc(alias = "multinomial")]
    pub fn sample<'a>(
        &'a self,
        logits: Slice<'a>,
        settings: Slice<'a>,
        randoms: Slice<'a>,
        tokens: Slice<'a>,
    ) -> Sample<'a> {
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

/// A draw being described; see [`Sampler`].
///
/// With the kept tokens in a line, the likeliest first and each as long as its probability, the token is the
/// one at `random / 2^32` of the way. So it is the same on every run on one device. Between devices the
/// probabilities differ by the rounding of `exp2`.
///
/// Tokens that miss `top_p` or `min_p` only by the rounding of `f32` count as meeting it, so a `top_p` of 0.6
/// keeps one of the probabilities `[0.1, 0.6, 0.3]`. That margin is about 4e-6 of the boundary, and for
/// `top_p` up to 2^-32 more for each logit of the row.
///
/// A logit of -inf or NaN is never drawn, nor is one that is under 2^-32 times as likely as the likeliest.
/// Logits of +inf share all the probability. A row with nothing to draw gives [`NO_TOKEN`], and so does one
/// that lies past the [`count`](Self::count), which counts logits.
///
/// A row has at most 2^20 logits and takes one workgroup, so a batch takes little longer than one row. It
/// needs no scratch. Each array must fit one binding.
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

impl<'a> Sample<'a> {
    /// Draws from each run of `length` logits. Without it they are all one row.
    pub fn rows(self, length: impl TryInto<u64>) -> Self {
        Self { rows: Some(self::length(length)), ..self }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (mut planner, len) = (Planner::new(context, "upsweep sample"), self.logits.len());
        let count = planner.count(self.common.count, "logits", len)?;
        let logits = planner.input("logits", self.logits, self.format.bytes(), len)?;
        let [rows, row_length, _] =
            self.rows.map_or(Ok([1, len, 1]), |it| Axis::Rows(it).shape(len))?;
        if row_length > LONGEST_ROW {
            let reason = format!(
                "a row has {row_length} logits: keep it to {LONGEST_ROW}, or take a top-k first"
            );
            return Err(Error::InvalidArgument { argument: "rows", reason });
        }
        let params = SampleParams {
            count,
            logits,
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
        let arguments =
            Arguments::from(&likeliest_first(self.format).ordinal_params()).with(&params);
        planner.dispatch(kernel(self.format, planner.profile()), rows as u32, arguments)?;
        Ok(planner)
    }
}

params! {
    struct SampleParams {
        count: Counted,
        logits: Range,
        row_length: u32,
        settings: Range,
        randoms: Range,
        tokens: Range,
    }
}

/// The kernel ties the zeros by itself, and puts every NaN last and not first.
fn likeliest_first(format: Format) -> Order {
    Order::of_format(format).descending().total_order()
}

pub(crate) fn kernel(format: Format, profile: &Profile) -> Variant {
    // The sums of masses take two words each.
    let has_room = profile.path == upsweep_kernels::Path::Tuned;
    likeliest_first(format)
        .variant(wgsl::SAMPLE, "ups_draw_token")
        .params::<SampleParams>()
        .shape(profile.tuning::<TopKTuning>().pick_wide)
        .subgroups(profile)
        .unchecked(profile)
        .constant("UPS_LOGIT_FRACTION", format.fraction)
        .constant("UPS_SELECT_BITS", if has_room { SELECT_BITS } else { SELECT_BITS - 1 })
}
