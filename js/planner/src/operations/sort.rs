//! Passes options to the builders of `upsweep-radix-sort`.

use upsweep_kernels::internal::{ElementType, Format, Planner};
use upsweep_radix_sort::internal::{gatherer, untyped_sorter};
use upsweep_radix_sort::{Gatherer, Sort, Sorter};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::special_sort;
use crate::table::sort::*;

/// Runs `$body` with a sorter for keys of `$format` and values of the type `$values`.
macro_rules! with_sorter {
    ($request:expr, $format:expr, $values:expr, |$sorter:ident| $body:expr) => {{
        let $sorter: Sorter<u32> =
            untyped_sorter($request.context.clone(), $format, $values, special_sort::run)?;
        $body
    }};
}

pub(super) fn keys_or_pairs(request: &Request<'_>, options: &SortOptions) -> Result<JsValue> {
    let SortOptions { sorting, keys, values, valueType: value_type, outputValues: output_values } =
        options;
    let ty = value_type.or_word(&[values.as_ref(), output_values.as_ref()])?;
    let value = Element::moved(value_type, ty);
    let (values, output_values) =
        (request.maybe(values, &value)?, request.maybe(output_values, &value)?);
    let format = sorting.ordered.r#type.format(&[Some(keys), sorting.output.as_ref()])?;
    let key = Element::key(&sorting.ordered.r#type, format);
    let keys = request.slice(keys, &key)?;
    let finish =
        |sort: Sort<'_>| finish(request, with!(sort, output_values = output_values), sorting, &key);
    with_sorter!(request, format, ty, |sorter| {
        finish(values.map_or(sorter.keys(keys), |values| sorter.pairs(keys, values)))
    })
}

pub(super) fn argsort(request: &Request<'_>, options: &ArgsortOptions) -> Result<JsValue> {
    let sorting = &options.sorting;
    let format = sorting.ordered.r#type.format(&[Some(&options.keys), sorting.output.as_ref()])?;
    let key = Element::key(&sorting.ordered.r#type, format);
    let keys = request.slice(&options.keys, &key)?;
    let (indices, is_wide) = request.indices(&options.indices, options.i64Indices)?;
    let finish = |sort: Sort<'_>| {
        finish(
            request,
            with!(sort, indices_in_line if options.indicesInLine, i64_indices if is_wide),
            sorting,
            &key,
        )
    };
    with_sorter!(request, format, ElementType::number(Format::WORD), |sorter| finish(
        sorter.argsort(keys, indices)
    ))
}

pub(super) fn records(request: &Request<'_>, options: &SortRecordsOptions) -> Result<JsValue> {
    let SortRecordsOptions { sorting, records, valueType: value_type } = options;
    let format = sorting.ordered.r#type.format(&[Some(records)])?;
    // A typed array of the key's own class holds the values too, and so gives their type. Any other class does not.
    let has_one_type = records.class().is_some_and(|class| class.format == format);
    let ty: ElementType = value_type.or_word(&[has_one_type.then_some(records)])?;
    let record = Element::record(format, ty);
    let records = request.slice(records, &record)?;
    with_sorter!(request, format, ty, |sorter| finish(
        request,
        sorter.records(records),
        sorting,
        &record
    ))
}

fn finish(
    request: &Request<'_>,
    sort: Sort<'_>,
    options: &Sorting,
    sorted: &Element,
) -> Result<JsValue> {
    let sort = with!(
        with_lines!(with_order!(sort, options.ordered), options.lines),
        output = request.maybe(&options.output, sorted)?,
        descending if options.descending,
        bits(low..high) for [low, high] in options.bits,
    );
    finish!(request, with_segments!(request, sort, options.segments), options.count)
}

pub(super) fn gather(request: &Request<'_>, options: &GatherOptions) -> Result<JsValue> {
    let GatherOptions { r#type, values, indices, output, count } = options;
    let ty = r#type.or_word(&[Some(values), Some(output)])?;
    let gatherer: Gatherer<u32> = gatherer(request.context.clone(), ty)?;
    let element = Element::moved(r#type, ty);
    let (values, output) = (request.slice(values, &element)?, request.slice(output, &element)?);
    finish!(request, gatherer.gather(values, request.words(indices)?, output), count)
}

pub(super) fn key_ranges(request: &Request<'_>, options: &KeyRangesOptions) -> Result<JsValue> {
    let format = options.r#type.format(&[Some(&options.keys)])?;
    let keys = request.slice(&options.keys, &Element::key(&options.r#type, format))?;
    let ranges = request.slice(&options.ranges, &Element::word().times(2))?;
    for_range_key!(format, |K| {
        // `Sorter::new` would bring the code of every sort into this piece.
        let (context, run) =
            (request.context.clone(), |_: &mut Planner<'_>, _| unreachable!("nothing is sorted"));
        let sorter: Sorter<K> =
            untyped_sorter(context, format, ElementType::number(Format::WORD), run)?;
        let table =
            with!(sorter.key_ranges(keys, ranges), bits(low..high) for [low, high] in options.bits);
        finish!(request, table, options.count)
    })
}
