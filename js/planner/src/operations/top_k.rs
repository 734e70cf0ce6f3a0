//! Passes the options of `topK`, of the searches by rank and of `sample` to the builders of `upsweep-top-k`.

use upsweep_kernels::Slice;
use upsweep_kernels::internal::Format;
use upsweep_top_k::{Ranks, Sampler, Sampling, Selection, TopK};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::table::top_k::*;

/// Returns the format of the keys, and the slices of `input` and `values`.
fn keys<'o>(request: &Request<'_>, options: &'o Ranked) -> Result<(Format, Slice<'o>, Slice<'o>)> {
    let Ranked { ordered, input, values, .. } = options;
    let format = ordered.r#type.format(&[Some(input), Some(values)])?;
    let key = Element::key(&ordered.r#type, format);
    Ok((format, request.slice(input, &key)?, request.slice(values, &key)?))
}

pub(super) fn top_k(request: &Request<'_>, options: &TopKOptions) -> Result<JsValue> {
    let (indices, is_wide) = request.indices(&options.indices, options.i64Indices)?;
    let (format, input, values) = keys(request, &options.ranked)?;
    let finish = |selection: Selection<'_>| {
        let selection = with_lines!(with_order!(selection, options.ranked.ordered), options.ranked.lines);
        finish!(request, with!(selection, i64_indices if is_wide, unsorted if options.unsorted), options.count)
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

pub(super) fn kth(request: &Request<'_>, options: &KthOptions, wanted: fn(u64) -> Wanted<'static>) -> Result<JsValue> {
    ranks(request, &options.median, wanted(options.k))
}

pub(super) fn quantiles(request: &Request<'_>, options: &QuantilesOptions) -> Result<JsValue> {
    ranks(request, &options.median, Wanted::Quantiles(&options.fractions))
}

/// Lays out one of the operations that find keys by their rank, and write no indices.
pub(super) fn ranks(request: &Request<'_>, options: &MedianOptions, wanted: Wanted<'_>) -> Result<JsValue> {
    let (format, input, values) = keys(request, &options.ranked)?;
    let finish = |ranks: Ranks<'_>| {
        finish!(request, with_lines!(with_order!(ranks, options.ranked.ordered), options.ranked.lines), options.count)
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
    let settings = request.structs(&options.settings, &SETTINGS, u64::MAX)?;
    let (randoms, tokens) = (request.words(&options.randoms)?, request.words(&options.tokens)?);
    let format = options.r#type.format(&[Some(&options.logits)])?;
    let logits = request.slice(&options.logits, &Element::number(&options.r#type, format))?;
    for_logit!(format, |T| {
        let sampler = Sampler::<T>::new(request.context)?;
        finish!(request, with!(sampler.sample(logits, settings, randoms, tokens), rows = options.rows), options.count)
    })
}
