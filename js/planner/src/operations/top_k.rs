//! Reads the options of `topK`, of the searches by rank and of `sample` into the builders of `upsweep-top-k`.

use upsweep_kernels::internal::Format;
use upsweep_top_k::{Ranks, Sampler, Sampling, Selection, TopK};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;

pub(super) fn top_k(request: &Request<'_>) -> Result<JsValue> {
    let k = request.get::<u64>("k")?;
    let (indices, is_wide) = request.indices("indices")?;
    let finish = |selection: Selection<'_>| {
        let selection = with!(
            with_order!(request, selection),
            i64_indices if is_wide,
            unsorted if request.flag("unsorted")?,
        );
        finish!(request, with_lines!(request, selection))
    };
    let is_smallest = request.flag("smallest")?;
    for_type!(request, "type" of ["input", "values"] in keys, |K| {
        let top_k = TopK::<K>::new(&request.context)?;
        let [input, values] = request.slices(["input", "values"], &Element::key("type", Format::of::<K>()))?;
        finish(if is_smallest {
            top_k.smallest(input, k, values, indices)
        } else {
            top_k.largest(input, k, values, indices)
        })
    })
}

/// The operation that [`ranks`] lays out.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    KthSmallest,
    KthLargest,
    Median,
    Quantiles,
}

/// Lays out one of the operations that find keys by their rank, and write no indices.
pub(super) fn ranks(request: &Request<'_>, wanted: Wanted) -> Result<JsValue> {
    let (k, fractions): (u64, Vec<f64>) = match wanted {
        Wanted::KthSmallest | Wanted::KthLargest => (request.get("k")?, Vec::new()),
        Wanted::Median => (0, Vec::new()),
        Wanted::Quantiles => (0, request.get("fractions")?),
    };
    let finish =
        |ranks: Ranks<'_>| finish!(request, with_lines!(request, with_order!(request, ranks)));
    for_type!(request, "type" of ["input", "values"] in keys, |K| {
        let top_k = TopK::<K>::new(&request.context)?;
        let [input, values] = request.slices(["input", "values"], &Element::key("type", Format::of::<K>()))?;
        finish(match wanted {
            Wanted::KthSmallest => top_k.kth_smallest(input, k, values),
            Wanted::KthLargest => top_k.kth_largest(input, k, values),
            Wanted::Median => top_k.median(input, values),
            Wanted::Quantiles => top_k.quantiles(input, &fractions, values),
        })
    })
}

/// The WGSL types of the fields of a `Sampling`: the temperature, top-k, top-p and min-p.
const SETTINGS: [&str; size_of::<Sampling>() / 4] = ["f32", "u32", "f32", "f32"];

pub(super) fn sample(request: &Request<'_>) -> Result<JsValue> {
    let settings = request.structs("settings", &SETTINGS, u64::MAX)?;
    let (randoms, tokens) = (request.words("randoms")?, request.words("tokens")?);
    for_type!(request, "type" of ["logits"] in [f32, f16, bf16], |T| {
        let sampler = Sampler::<T>::new(&request.context)?;
        let logits = request.slice("logits", &Element::number("type", Format::of::<T>()))?;
        let sample = sampler.sample(logits, settings, randoms, tokens);
        finish!(request, with!(sample, rows = request.maybe::<u64>("rows")?))
    })
}
