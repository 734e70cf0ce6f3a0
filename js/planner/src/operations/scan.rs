//! Passes the options of `scan`, `reduce`, `argmin`, `argmax` and `minMax` to the builders of `upsweep-scan`.

use upsweep_kernels::internal::{Column, Storage};
use upsweep_kernels::{Error, Slice};
use upsweep_scan::internal::{self as untyped, Value};
use upsweep_scan::{Extremum, Mapped, Op, Scanner};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::operand::{Count, Operand};
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::scan::*;
use crate::types::TypeOption;

/// Passes to a reduction's builder the options `Groups`, which cut its input into segments or runs of keys.
macro_rules! with_groups {
    ($request:expr, $builder:expr, $groups:expr) => {{
        let Groups { segments, keyed: Keyed { keys, keyType: key_type }, unique, runs, clamped } = &$groups;
        let ty = key_type.or_word(&[keys.as_ref(), unique.as_ref()])?;
        let key = Element::moved(key_type, ty);
        let keys = $request.maybe(keys, &key)?.zip($request.maybe(unique, &key)?);
        with!(
            with_segments!($request, $builder, segments),
            internal_by_key(ty, (keys, unique, $request.maybe_words(runs)?)) for (keys, unique) in keys,
            clamped if *clamped,
        )
    }};
}

/// A scanner for the operator and any map, with the input that it reads.
enum Reading<'o> {
    Plain(Scanner<Value>, Slice<'o>),
    Mapped(Mapped<u32, Value>, Vec<Column<'o>>),
}

/// What a scan and a reduction share.
struct Prepared<'o> {
    reading: Reading<'o>,
    /// The elements of the outputs.
    result: Element,
    initial: Option<Value>,
    parameters: Option<Slice<'o>>,
}

fn prepare<'o>(
    request: &Request<'_>,
    options: &'o Combining,
    [output, total]: [Option<&Operand>; 2],
) -> Result<Prepared<'o>> {
    let Combining { r#type, input: columns, map, inputType: input_type, .. } = options;
    let input = columns.only_array();
    // With a map, the input may have another type than the results, so the outputs' classes take priority for `type`.
    let operands = if map.is_some() { [output, total, input] } else { [input, output, total] };
    let (context, ty) = (request.context.clone(), r#type.element(&operands)?);
    let scanner = match options.operator.as_ref().unwrap_or(&Operator::BuiltIn(Op::Sum)) {
        Operator::Own(wgsl) => (wgsl.compiler.operator)(context, ty, &wgsl.text)?,
        Operator::BuiltIn(op) => untyped::scanner(context, *op, r#type.format(&operands)?)?,
    };
    let result = Element::computed(r#type, ty);
    let reading = match (map, input) {
        (None, Some(input)) => Reading::Plain(scanner, request.slice(input, &result)?),
        (None, None) => {
            return Err(Refusal::of("input", "is a view or a list: give a `map` that reads it"));
        }
        (Some(wgsl), Some(input)) => {
            let has_own_type =
                input.ty.is_some() || input.class().is_some_and(|it| !result.takes(it));
            let option: &TypeOption =
                if input_type.given.is_some() || has_own_type { input_type } else { r#type };
            let read =
                if option.name == r#type.name { ty } else { option.element(&[Some(input)])? };
            let mapped = (wgsl.compiler.map)(&scanner, vec![read], &wgsl.text)?;
            let slice = request.slice(input, &Element::computed(option, read))?;
            Reading::Mapped(mapped, vec![Column::new(slice, Storage::Packed)])
        }
        (Some(wgsl), None) => {
            let (columns, types) = request.columns(columns, input_type)?;
            Reading::Mapped((wgsl.compiler.map)(&scanner, types, &wgsl.text)?, columns)
        }
    };
    // `Value` is as large as the largest element, and a smaller element fills its first bytes.
    let initial =
        options.initial.as_ref().map(|it| it.bytes(r#type, ty)).transpose()?.map(|bytes| {
            let mut value = Value::default();
            bytemuck::bytes_of_mut(&mut value)[..bytes.len()].copy_from_slice(&bytes);
            value
        });
    let parameters = request.parameters(&options.parameters, map.as_ref(), columns.0.len())?;
    Ok(Prepared { reading, result, initial, parameters })
}

pub(super) fn scan(request: &Request<'_>, options: &ScanOptions) -> Result<JsValue> {
    let ScanOptions { combining, keyed: Keyed { keys, keyType: key_type }, output, total, .. } =
        options;
    let Prepared { reading, result, initial, parameters } =
        prepare(request, combining, [output.as_ref(), total.as_ref()])?;
    let key = key_type.or_word(&[keys.as_ref()])?;
    if let (None, Some(input)) = (output, combining.input.only_array()) {
        // The results replace the input, so its class must suit them too.
        request.slice(input, &result)?;
    }
    let scan = with!(
        match (&reading, options.inclusive) {
            (Reading::Plain(scanner, input), true) => scanner.inclusive(*input),
            (Reading::Plain(scanner, input), false) => scanner.exclusive(*input),
            (Reading::Mapped(mapped, columns), true) => mapped.inclusive(columns.clone()),
            (Reading::Mapped(mapped, columns), false) => mapped.exclusive(columns.clone()),
        },
        output = request.maybe(output, &result)?,
        total = request.maybe(total, &result)?,
        initial = initial,
        reverse if options.reverse,
        heads = request.maybe(&options.heads, &Element::flag())?,
        segments = request.maybe_words(&options.segments)?,
        internal_by_key(key, keys) for keys in request.maybe(keys, &Element::moved(key_type, key))?,
        parameters = parameters,
    );
    finish!(request, with_lines!(scan, combining.lines), options.count)
}

pub(super) fn reduce(request: &Request<'_>, options: &ReduceOptions) -> Result<JsValue> {
    let ReduceOptions { combining, groups, total, count } = options;
    let Prepared { reading, result, initial, parameters } =
        prepare(request, combining, [None, Some(total)])?;
    let total = request.slice(total, &result)?;
    let reduce = match &reading {
        Reading::Plain(scanner, input) => scanner.reduce(*input, total),
        Reading::Mapped(mapped, columns) => mapped.reduce(columns.clone(), total),
    };
    let reduce = with!(reduce, initial = initial, parameters = parameters);
    finish!(request, with_groups!(request, with_lines!(reduce, combining.lines), groups), count)
}

/// Lays out `argmax` if `is_highest`, and otherwise `argmin`.
pub(super) fn arg_extreme(
    request: &Request<'_>,
    options: &ArgExtremeOptions,
    is_highest: bool,
) -> Result<JsValue> {
    let Extremes { r#type, input, output, .. } = &options.extremes;
    let format = r#type.format(&[Some(input)])?;
    let extremes = untyped::extremes(request.context.clone(), format, 1)?;
    let input = request.slice(input, &Element::number(r#type, format))?;
    let (output, is_wide) = request.indices(output, options.i64Indices)?;
    let search =
        if is_highest { extremes.argmax(input, output) } else { extremes.argmin(input, output) };
    finish(
        request,
        with!(search, i64_indices if is_wide, last if options.last),
        &options.extremes,
        &options.count,
    )
}

pub(super) fn min_max(request: &Request<'_>, options: &MinMaxOptions) -> Result<JsValue> {
    let Extremes { r#type, input, output, .. } = &options.extremes;
    let (format, components) =
        (r#type.format(&[Some(input), Some(output)])?, options.components.unwrap_or(1));
    let extremes = untyped::extremes(request.context.clone(), format, components);
    // In Rust the number of components is part of the type, so the error has to be renamed for JavaScript's option.
    let extremes = extremes.map_err(|error| match error {
        Error::InvalidArgument { reason, .. } => {
            Error::InvalidArgument { argument: "components", reason }.into()
        }
        other => Refusal::from(other),
    })?;
    let point = || Element::number(r#type, format).times(components);
    let search = extremes
        .min_max(request.slice(input, &point())?, request.slice(output, &point().times(2))?);
    finish(request, search, &options.extremes, &options.count)
}

/// Passes on the options that `argmin`, `argmax` and `minMax` share, and answers the request.
fn finish(
    request: &Request<'_>,
    search: Extremum<'_>,
    options: &Extremes,
    count: &Option<Count>,
) -> Result<JsValue> {
    finish!(
        request,
        with_groups!(request, with_lines!(search, options.lines), options.groups),
        count
    )
}
