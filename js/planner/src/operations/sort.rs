//! `upsweep-radix-sort`.

use upsweep_kernels::internal::ElementType;
use upsweep_radix_sort::internal::sorter;
use upsweep_radix_sort::{Sort, Sorter};
use wasm_bindgen::JsValue;

use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;

/// Runs `$body` with the sorter of the request's `type`, and the size of a key.
macro_rules! with_sorter {
    ($request:expr, $values:expr, |$sorter:ident, $size:ident| $body:expr) => {
        for_type!($request, "type" in keys, |K| {
            let $sorter: Sorter<K> = sorter($request.context.clone(), $values)?;
            let $size = size_of::<K>();
            $body
        })
    };
}

pub(super) fn keys_or_pairs(request: &Request<'_>) -> Result<JsValue> {
    let ty = request.words_or_u32("valueType")?;
    let values = request.maybe_slice("values", ty.size)?;
    let output_values = request.maybe_slice("outputValues", ty.size)?;
    with_sorter!(request, ty, |sorter, size| {
        let keys = request.slice("keys", size)?;
        let sort = values.map_or(sorter.keys(keys), |values| sorter.pairs(keys, values));
        finish(request, with!(sort, output_values = output_values), size)
    })
}

pub(super) fn argsort(request: &Request<'_>) -> Result<JsValue> {
    let is_in_line = request.flag("indicesInLine")?;
    with_sorter!(request, ElementType::of::<u32>(), |sorter, size| {
        let sort = sorter.argsort(request.slice("keys", size)?, request.slice("indices", 4)?);
        finish(request, with!(sort, indices_in_line if is_in_line), size)
    })
}

pub(super) fn records(request: &Request<'_>) -> Result<JsValue> {
    let ty = request.words_or_u32("valueType")?;
    with_sorter!(request, ty, |sorter, size| {
        let size = size.saturating_add(ty.size);
        finish(request, sorter.records(request.slice("records", size)?), size)
    })
}

fn finish(request: &Request<'_>, sort: Sort<'_>, size: usize) -> Result<JsValue> {
    let sort = with!(
        sort,
        output = request.maybe_slice("output", size)?,
        descending if request.flag("descending")?,
        numeric if request.flag("numeric")?,
        bits(low..high) for [low, high] in request.maybe::<[u32; 2]>("bits")?,
    );
    finish!(request, with_segments!(request, with_lines!(request, sort)))
}

pub(super) fn gather(request: &Request<'_>) -> Result<JsValue> {
    let ty = request.words_or_u32("type")?;
    let sorter: Sorter<u32> = sorter(request.context.clone(), ty)?;
    let (values, indices) = (request.slice("values", ty.size)?, request.slice("indices", 4)?);
    finish!(request, sorter.gather(values, indices, request.slice("output", ty.size)?))
}

pub(super) fn key_ranges(request: &Request<'_>) -> Result<JsValue> {
    for_type!(request, "type" in [u32, u64], |K| {
        let sorter = Sorter::<K>::new(&request.context)?;
        let table = sorter.key_ranges(request.slice("keys", size_of::<K>())?, request.slice("ranges", 8)?);
        finish!(request, with!(table, bits(low..high) for [low, high] in request.maybe::<[u32; 2]>("bits")?))
    })
}
