//! Passes the options of `topK`, of the searches by rank and of `sample` to the builders of `upsweep-top-k`.

use upsweep_kernels::Slice;
use upsweep_kernels::internal::Format;
use upsweep_top_k::{QuantileMethod, Randoms, Ranks, Sampler, Sampling, Selection, Settings, TopK};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::table::top_k::*;

/// Returns the format of the keys, and the slices of `input` and `values`. A `method` may give those another type.
fn keys<'o>(
    request: &Request<'_>,
    Ranked { ordered, input, values, .. }: &'o Ranked,
    method: Option<QuantileMethod>,
) -> Result<(Format, Slice<'o>, Slice<'o>)> {
    let format = ordered.r#type.format(&[Some(input), Some(values)])?;
    let key = Element::key(&ordered.r#type, format);
    let input = request.slice(input, &key)?;
    let values =
        match method.map(|it| it.internal_result_format(format)).filter(|&it| it != format) {
            Some(result) => request
                .slice(values, &Element::fixed(result.bits.into(), |it| it.format == result))?,
            None => request.slice(values, &key)?,
        };
    Ok((format, input, values))
}

pub(super) fn top_k(request: &Request<'_>, options: &TopKOptions) -> Result<JsValue> {
    let (indices, is_wide) = request.indices(&options.indices, options.i64Indices)?;
    let (format, input, values) = keys(request, &options.ranked, None)?;
    let finish = |selection: Selection<'_>| {
        let selection =
            with_lines!(with_order!(selection, options.ranked.ordered), options.ranked.lines);
        finish!(
            request,
            with!(selection, i64_indices if is_wide, unsorted if options.unsorted),
            options.count
        )
    };
    for_key!(format, |K| {
        let top_k = TopK::<K>::new(request.context)?;
        finish(match options.smallest {
            true => top_k.smallest(input, options.k, values, indices),
            false => top_k.largest(input, options.k, values, indices),
        })
    })
}

/// The keys that [`ranks`] finds.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    KthSmallest(u64),
    KthLargest(u64),
    Median,
    Quantiles(&'a [f64]),
}

pub(super) fn kth(
    request: &Request<'_>,
    options: &KthOptions,
    wanted: fn(u64) -> Wanted<'static>,
) -> Result<JsValue> {
    ranks(request, &options.ranks, wanted(options.k), None)
}

pub(super) fn quantiles(request: &Request<'_>, options: &QuantilesOptions) -> Result<JsValue> {
    ranks(
        request,
        &options.median.ranks,
        Wanted::Quantiles(&options.fractions),
        options.median.method,
    )
}

pub(super) fn median(request: &Request<'_>, options: &MedianOptions) -> Result<JsValue> {
    ranks(request, &options.ranks, Wanted::Median, options.method)
}

/// Lays out one of the operations that find keys by their rank, and write no indices.
fn ranks(
    request: &Request<'_>,
    options: &CountedRanks,
    wanted: Wanted<'_>,
    method: Option<QuantileMethod>,
) -> Result<JsValue> {
    let (format, input, values) = keys(request, &options.ranked, method)?;
    let finish = |ranks: Ranks<'_>| {
        let ranks = with_lines!(with_order!(ranks, options.ranked.ordered), options.ranked.lines);
        finish!(request, with!(ranks, method = method), options.count)
    };
    for_key!(format, |K| {
        let top_k = TopK::<K>::new(request.context)?;
        finish(match wanted {
            Wanted::KthSmallest(k) => top_k.kth_smallest(input, k, values),
            Wanted::KthLargest(k) => top_k.kth_largest(input, k, values),
            Wanted::Median => top_k.median(input, values),
            Wanted::Quantiles(fractions) => top_k.quantiles(input, fractions, values),
        })
    })
}

/// The WGSL types of the fields of a `Sampling`: the temperature, top-k, top-p and min-p.
const SETTINGS: [&str; size_of::<Sampling>() / 4] = ["f32", "u32", "f32", "f32"];

pub(super) fn sample(request: &Request<'_>, options: &SampleOptions) -> Result<JsValue> {
    let usual = Sampling::default();
    let settings: Settings<'_> = match &options.settings {
        Some(settings) => request.structs(settings, &SETTINGS, u64::MAX)?.into(),
        None => Settings::from(Sampling {
            temperature: options.temperature.map_or(usual.temperature, |it| it as f32),
            top_k: options.topK.unwrap_or(usual.top_k),
            top_p: options.topP.map_or(usual.top_p, |it| it as f32),
            min_p: options.minP.map_or(usual.min_p, |it| it as f32),
        }),
    };
    let randoms: Randoms<'_> = match (&options.randoms, &options.seed) {
        (Some(randoms), _) => request.words(randoms)?.into(),
        (_, Some(Seed::Gpu(seeds))) => {
            upsweep_top_k::Seed::gpu(request.slice(seeds, &Element::index(64))?).into()
        }
        (_, &Some(Seed::Fixed(seed))) => upsweep_top_k::Seed::fixed(seed).into(),
        (None, None) => upsweep_top_k::Seed::fixed(js_sys::Math::random().to_bits()).into(),
    };
    let format = options.r#type.format(&[Some(&options.logits)])?;
    let logits = request.slice(&options.logits, &Element::number(&options.r#type, format))?;
    let (tokens, float) = (
        request.words(&options.tokens)?,
        Element::fixed(32, |it| it.format == Format::of::<f32>()),
    );
    let log_probabilities = request.maybe(&options.logProbabilities, &float)?;
    for_logit!(format, |T| {
        let sampler = Sampler::<T>::new(request.context)?;
        let sample = with!(
            sampler.sample(logits, settings, randoms, tokens),
            rows = options.rows,
            row_stride = options.rowStride,
            row_offset = options.rowOffset,
            log_probabilities = log_probabilities,
        );
        finish!(request, sample, options.count)
    })
}
