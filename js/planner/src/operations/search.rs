//! Passes the options of `lowerBounds`, `upperBounds` and `merge` to the builders of `upsweep-search`.

use upsweep_search::internal::merger;
use upsweep_search::{Merge, Merger, Search, Searcher};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::table::search::*;

/// Lays out `upperBounds` if `is_upper`, and otherwise `lowerBounds`.
pub(super) fn bounds(
    request: &Request<'_>,
    options: &BoundsOptions,
    is_upper: bool,
) -> Result<JsValue> {
    let BoundsOptions {
        presorted: Presorted { ordered, descending }, keys, probes, places, ..
    } = options;
    let format = ordered.r#type.format(&[Some(keys), Some(probes)])?;
    let key = Element::key(&ordered.r#type, format);
    let (keys, probes, places) =
        (request.slice(keys, &key)?, request.slice(probes, &key)?, request.words(places)?);
    let finish = |search: Search<'_>| {
        let search = with!(
            with_order!(search, ordered),
            descending if *descending,
            key_count = request.maybe_count(&options.keyCount)?,
        );
        finish!(request, search, options.count)
    };
    for_key!(format, |K| {
        let searcher = Searcher::<K>::new(request.context)?;
        finish(match is_upper {
            true => searcher.upper_bounds(keys, probes, places),
            false => searcher.lower_bounds(keys, probes, places),
        })
    })
}

pub(super) fn merge(request: &Request<'_>, options: &MergeOptions) -> Result<JsValue> {
    let MergeOptions { presorted: Presorted { ordered, descending }, a, b, output, .. } = options;
    let values = [&options.aValues, &options.bValues, &options.outputValues];
    let ty = options.valueType.or_word(&values.map(Option::as_ref))?;
    let [of_a, of_b, of_output] =
        values.map(|it| request.maybe(it, &Element::moved(&options.valueType, ty)));
    let values = of_a?.zip(of_b?).zip(of_output?);
    let format = ordered.r#type.format(&[Some(a), Some(b), Some(output)])?;
    let key = Element::key(&ordered.r#type, format);
    let (a, b, output) =
        (request.slice(a, &key)?, request.slice(b, &key)?, request.slice(output, &key)?);
    let finish = |merge: Merge<'_>| {
        let merge = with!(
            with_order!(merge, ordered),
            descending if *descending,
            b_count = request.maybe_count(&options.bCount)?,
        );
        finish!(request, merge, options.count)
    };
    for_key!(format, |K| {
        let merger: Merger<K> = merger(request.context.clone(), ty)?;
        finish(match values {
            Some(((of_a, of_b), of_output)) => {
                merger.pairs((a, of_a), (b, of_b), (output, of_output))
            }
            None => merger.keys(a, b, output),
        })
    })
}
