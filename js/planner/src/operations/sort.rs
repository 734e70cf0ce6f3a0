//! Reads the options of the operations of `upsweep-radix-sort` into their builders.

use upsweep_kernels::internal::{ElementType, Format};
use upsweep_radix_sort::internal::{gatherer, sorter};
use upsweep_radix_sort::{Gatherer, Sort, Sorter};
use wasm_bindgen::JsValue;

use crate::class::Class;
use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;

/// Resolves the `type` of the operands `$keys`, and runs `$body` with a sorter for such keys and with their format.
macro_rules! with_sorter {
    ($request:expr, $keys:tt, $values:expr, |$sorter:ident, $format:ident| $body:expr) => {
        for_type!($request, "type" of $keys in keys, |K| {
            let $sorter: Sorter<K> = sorter($request.context.clone(), $values)?;
            let $format = Format::of::<K>();
            $body
        })
    };
}

pub(super) fn keys_or_pairs(request: &Request<'_>) -> Result<JsValue> {
    let ty = request.type_in_words("valueType", &["values", "outputValues"])?;
    let value = Element::moved("valueType", ty);
    let values = request.maybe_slice("values", &value)?;
    let output_values = request.maybe_slice("outputValues", &value)?;
    with_sorter!(request, ["keys", "output"], ty, |sorter, format| {
        let key = Element::key("type", format);
        let keys = request.slice("keys", &key)?;
        let sort = values.map_or(sorter.keys(keys), |values| sorter.pairs(keys, values));
        finish(request, with!(sort, output_values = output_values), &key)
    })
}

pub(super) fn argsort(request: &Request<'_>) -> Result<JsValue> {
    let is_in_line = request.flag("indicesInLine")?;
    with_sorter!(request, ["keys", "output"], ElementType::of::<u32>(), |sorter, format| {
        let key = Element::key("type", format);
        let keys = request.slice("keys", &key)?;
        let (indices, is_wide) = request.indices("indices")?;
        let sort = sorter.argsort(keys, indices);
        finish(request, with!(sort, indices_in_line if is_in_line, i64_indices if is_wide), &key)
    })
}

pub(super) fn records(request: &Request<'_>) -> Result<JsValue> {
    // A typed array of the key's own class holds the values too, and so gives their type. Any other class does not.
    let is_key =
        |class: Class| request.value("type").as_string().is_none_or(|ty| ty == class.type_name);
    let has_one_type = request.class("records").is_some_and(is_key);
    let ty = request.type_in_words("valueType", if has_one_type { &["records"] } else { &[] })?;
    with_sorter!(request, ["records"], ty, |sorter, format| {
        let record = Element::record(format, ty);
        finish(request, sorter.records(request.slice("records", &record)?), &record)
    })
}

fn finish(request: &Request<'_>, sort: Sort<'_>, sorted: &Element) -> Result<JsValue> {
    let sort = with!(
        with_order!(request, sort),
        output = request.maybe_slice("output", sorted)?,
        descending if request.flag("descending")?,
        bits(low..high) for [low, high] in request.maybe::<[u32; 2]>("bits")?,
    );
    finish!(request, with_segments!(request, with_lines!(request, sort)))
}

pub(super) fn gather(request: &Request<'_>) -> Result<JsValue> {
    let ty = request.type_in_words("type", &["values", "output"])?;
    let gatherer: Gatherer<u32> = gatherer(request.context.clone(), ty)?;
    let [values, output] = request.slices(["values", "output"], &Element::moved("type", ty))?;
    finish!(request, gatherer.gather(values, request.words("indices")?, output))
}

pub(super) fn key_ranges(request: &Request<'_>) -> Result<JsValue> {
    for_type!(request, "type" of ["keys"] in [u32, u64], |K| {
        let sorter = Sorter::<K>::new(&request.context)?;
        let keys = request.slice("keys", &Element::key("type", Format::of::<K>()))?;
        let table = sorter.key_ranges(keys, request.slice("ranges", &Element::word().times(2))?);
        finish!(request, with!(table, bits(low..high) for [low, high] in request.maybe::<[u32; 2]>("bits")?))
    })
}
