//! Reads the options of `scan`, `reduce`, `argmin`, `argmax` and `minMax` into the builders of `upsweep-scan`.

use upsweep_kernels::{Error, Slice};
use upsweep_scan::internal::{self as untyped, Value};
use upsweep_scan::{Extremum, Op, Scanner};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::{Refusal, Result};
use crate::request::Request;

/// Passes to a reduction's builder the options that cut its input into lines: rows, an axis, segments or runs of
/// keys.
macro_rules! with_groups {
    ($request:expr, $builder:expr) => {{
        let ty = $request.type_in_words("keyType", &["keys", "unique"])?;
        let key = Element::moved("keyType", ty);
        let keys = match $request.maybe_slice("keys", &key)? {
            Some(keys) => Some((keys, $request.slice("unique", &key)?, Some($request.words("runs")?))),
            None => None,
        };
        with!(
            with_segments!($request, with_lines!($request, $builder)),
            internal_by_key(ty, keys) for keys in keys,
            clamped if $request.flag("clamped")?,
        )
    }};
}

/// What a scan and a reduction share: a scanner for the operator and any map, and the operands that depend on its
/// types.
struct Combining {
    scanner: Scanner<Value>,
    input: Slice<'static>,
    /// The elements of the outputs.
    result: Element,
    initial: Option<Value>,
}

fn combining(request: &Request<'_>) -> Result<Combining> {
    let map = request.maybe::<String>("map")?;
    // With a map, the input may have another type than the results, so the outputs' classes take priority for `type`.
    let operands =
        if map.is_some() { ["output", "total", "input"] } else { ["input", "output", "total"] };
    let (context, ty) = (request.context.clone(), request.element_type("type", &operands)?);
    let ops = [("sum", Op::Sum), ("product", Op::Product), ("min", Op::Min), ("max", Op::Max)];
    let mut scanner = match request.maybe::<String>("operator")? {
        // WGSL that declares a function has a parenthesis, and the name of a built-in operator has none.
        Some(wgsl) if wgsl.contains('(') => untyped::with_operator(context, ty, &wgsl)?,
        Some(_) => {
            untyped::scanner(context, request.choice("operator", ops)?, request.number(&operands)?)?
        }
        None => untyped::scanner(context, Op::Sum, request.number(&operands)?)?,
    };
    let mut read = Element::computed("type", ty);
    if let Some(wgsl) = map {
        let mut input_type = ty;
        if request.has("inputType") || request.class("input").is_some_and(|it| !read.takes(it)) {
            input_type = request.element_type("inputType", &["input"])?;
            read = Element::computed("inputType", input_type);
        }
        scanner = untyped::map(&scanner, input_type, &wgsl)?;
    }
    let input = request.slice("input", &read)?;
    // `Value` is as large as the largest element, and a smaller element fills its first bytes.
    let initial = request.initial(ty)?.map(|bytes| {
        let mut value = Value::default();
        bytemuck::bytes_of_mut(&mut value)[..bytes.len()].copy_from_slice(&bytes);
        value
    });
    Ok(Combining { scanner, input, result: Element::computed("type", ty), initial })
}

pub(super) fn scan(request: &Request<'_>) -> Result<JsValue> {
    let Combining { scanner, input, result, initial } = combining(request)?;
    let key = request.type_in_words("keyType", &["keys"])?;
    if !request.has("output") {
        // The results replace the input, so its class must suit them too.
        request.slice("input", &result)?;
    }
    let scan = with!(
        if request.flag("inclusive")? { scanner.inclusive(input) } else { scanner.exclusive(input) },
        output = request.maybe_slice("output", &result)?,
        total = request.maybe_slice("total", &result)?,
        initial = initial,
        reverse if request.flag("reverse")?,
        heads = request.maybe_slice("heads", &Element::flag())?,
        segments = request.maybe_words("segments")?,
        internal_by_key(key, keys) for keys in request.maybe_slice("keys", &Element::moved("keyType", key))?,
        parameters = request.parameters("map")?,
    );
    finish!(request, with_lines!(request, scan))
}

pub(super) fn reduce(request: &Request<'_>) -> Result<JsValue> {
    let Combining { scanner, input, result, initial } = combining(request)?;
    let reduce = with!(
        scanner.reduce(input, request.slice("total", &result)?),
        initial = initial,
        parameters = request.parameters("map")?,
    );
    finish!(request, with_groups!(request, reduce))
}

/// Lays out `argmax` if `is_highest`, and otherwise `argmin`.
pub(super) fn arg_extreme(request: &Request<'_>, is_highest: bool) -> Result<JsValue> {
    let format = request.number(&["input"])?;
    let extremes = untyped::extremes(request.context.clone(), format, 1)?;
    let input = request.slice("input", &Element::number("type", format))?;
    let (output, is_wide) = request.indices("output")?;
    let search =
        if is_highest { extremes.argmax(input, output) } else { extremes.argmin(input, output) };
    finish(request, with!(search, i64_indices if is_wide, last if request.flag("last")?))
}

pub(super) fn min_max(request: &Request<'_>) -> Result<JsValue> {
    let (format, components) =
        (request.number(&["input", "output"])?, request.maybe("components")?.unwrap_or(1));
    let extremes = untyped::extremes(request.context.clone(), format, components);
    // In Rust the number of components is part of the type, so the error has to be renamed for JavaScript's option.
    let extremes = extremes.map_err(|error| match error {
        Error::InvalidArgument { reason, .. } => {
            Error::InvalidArgument { argument: "components", reason }.into()
        }
        other => Refusal::from(other),
    })?;
    let point = || Element::number("type", format).times(components);
    finish(
        request,
        extremes.min_max(
            request.slice("input", &point())?,
            request.slice("output", &point().times(2))?,
        ),
    )
}

/// Passes on the options that `argmin`, `argmax` and `minMax` share, and answers the request.
fn finish(request: &Request<'_>, search: Extremum<'_>) -> Result<JsValue> {
    finish!(request, with_groups!(request, search))
}
