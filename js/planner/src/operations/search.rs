//! Reads the options of `lowerBounds`, `upperBounds` and `merge` into the builders of `upsweep-search`.

use upsweep_kernels::internal::Format;
use upsweep_search::internal::merger;
use upsweep_search::{Merge, Merger, Search, Searcher};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;

/// Lays out `upperBounds` if `is_upper`, and otherwise `lowerBounds`.
pub(super) fn bounds(request: &Request<'_>, is_upper: bool) -> Result<JsValue> {
    let finish = |search: Search<'_>| {
        let search = with!(
            with_order!(request, search),
            descending if request.flag("descending")?,
            key_count = request.count("keyCount")?,
        );
        finish!(request, search)
    };
    let places = request.words("places")?;
    for_type!(request, "type" of ["keys", "probes"] in keys, |K| {
        let searcher = Searcher::<K>::new(&request.context)?;
        let [keys, probes] = request.slices(["keys", "probes"], &Element::key("type", Format::of::<K>()))?;
        finish(if is_upper {
            searcher.upper_bounds(keys, probes, places)
        } else {
            searcher.lower_bounds(keys, probes, places)
        })
    })
}

pub(super) fn merge(request: &Request<'_>) -> Result<JsValue> {
    let finish = |merge: Merge<'_>| {
        let merge = with!(
            with_order!(request, merge),
            descending if request.flag("descending")?,
            b_count = request.count("bCount")?,
        );
        finish!(request, merge)
    };
    let names = ["aValues", "bValues", "outputValues"];
    let ty = request.type_in_words("valueType", &names)?;
    let has_values = names.iter().any(|name| request.has(name));
    let values =
        has_values.then(|| request.slices(names, &Element::moved("valueType", ty))).transpose()?;
    for_type!(request, "type" of ["a", "b", "output"] in keys, |K| {
        let merger: Merger<K> = merger(request.context.clone(), ty)?;
        let [a, b, output] = request.slices(["a", "b", "output"], &Element::key("type", Format::of::<K>()))?;
        finish(match values {
            Some([of_a, of_b, of_output]) => merger.pairs((a, of_a), (b, of_b), (output, of_output)),
            None => merger.keys(a, b, output),
        })
    })
}
