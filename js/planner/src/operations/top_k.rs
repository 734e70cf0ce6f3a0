//! `upsweep-top-k`.

use upsweep_top_k::{Ranks, Sampler, Sampling, Selection, TopK};
use wasm_bindgen::JsValue;

use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;

pub(super) fn top_k(request: &Request<'_>) -> Result<JsValue> {
    let (k, is_wide) = (request.get::<u64>("k")?, request.flag("i64Indices")?);
    let indices = request.slice("indices", if is_wide { 8 } else { 4 })?;
    let finish = |selection: Selection<'_>| {
        let selection = with!(
            selection,
            i64_indices if is_wide,
            unsorted if request.flag("unsorted")?,
            numeric if request.flag("numeric")?,
        );
        finish!(request, with_lines!(request, selection))
    };
    let is_smallest = request.flag("smallest")?;
    for_type!(request, "type" in keys, |K| {
        let top_k = TopK::<K>::new(&request.context)?;
        let [input, values] = request.slices(["input", "values"], size_of::<K>())?;
        finish(if is_smallest { top_k.smallest(input, k, values, indices) } else { top_k.largest(input, k, values, indices) })
    })
}

#[derive(Clone, Copy)]
pub(super) enum Wanted {
    KthSmallest,
    KthLargest,
    Median,
    Quantiles,
}

pub(super) fn ranks(request: &Request<'_>, wanted: Wanted) -> Result<JsValue> {
    let (k, fractions): (u64, Vec<f64>) = match wanted {
        Wanted::KthSmallest | Wanted::KthLargest => (request.get("k")?, Vec::new()),
        Wanted::Median => (0, Vec::new()),
        Wanted::Quantiles => (0, request.get("fractions")?),
    };
    let finish = |ranks: Ranks<'_>| {
        finish!(request, with_lines!(request, with!(ranks, numeric if request.flag("numeric")?)))
    };
    for_type!(request, "type" in keys, |K| {
        let top_k = TopK::<K>::new(&request.context)?;
        let [input, values] = request.slices(["input", "values"], size_of::<K>())?;
        finish(match wanted {
            Wanted::KthSmallest => top_k.kth_smallest(input, k, values),
            Wanted::KthLargest => top_k.kth_largest(input, k, values),
            Wanted::Median => top_k.median(input, values),
            Wanted::Quantiles => top_k.quantiles(input, &fractions, values),
        })
    })
}

pub(super) fn sample(request: &Request<'_>) -> Result<JsValue> {
    let settings = request.slice("settings", size_of::<Sampling>())?;
    let (randoms, tokens) = (request.slice("randoms", 4)?, request.slice("tokens", 4)?);
    for_type!(request, "type" in [f32, f16, bf16], |T| {
        let sampler = Sampler::<T>::new(&request.context)?;
        let sample = sampler.sample(request.slice("logits", size_of::<T>())?, settings, randoms, tokens);
        finish!(request, with!(sample, rows = request.maybe::<u64>("rows")?))
    })
}
