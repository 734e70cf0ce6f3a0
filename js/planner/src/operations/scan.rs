//! The scans, reductions and extremes of `upsweep-scan`.

use upsweep_kernels::Error;
use upsweep_scan::internal::{self as untyped, Value};
use upsweep_scan::{Extremum, Op, Scanner};
use wasm_bindgen::JsValue;

use crate::refusal::{Refusal, Result};
use crate::request::Request;

/// Gives a reduction's builder the options that make its lines.
macro_rules! with_groups {
    ($request:expr, $builder:expr) => {{
        let ty = $request.words_or_u32("keyType")?;
        let keys = match $request.maybe_slice("keys", ty.size)? {
            Some(keys) => Some([keys, $request.slice("unique", ty.size)?, $request.slice("runs", 4)?]),
            None => None,
        };
        with!(
            with_segments!($request, with_lines!($request, $builder)),
            internal_by_key(ty, keys) for keys in keys,
            clamped if $request.flag("clamped")?,
        )
    }};
}

/// A scanner, with the sizes of what it reads and writes.
struct Typed {
    scanner: Scanner<Value>,
    input_size: usize,
    size: usize,
    initial: Option<Value>,
}

fn typed(request: &Request<'_>) -> Result<Typed> {
    let (context, ty) = (request.context.clone(), request.element("type")?);
    let ops = [("sum", Op::Sum), ("product", Op::Product), ("min", Op::Min), ("max", Op::Max)];
    let mut scanner = match request.maybe::<String>("operator")? {
        // No function is declared without a bracket.
        Some(wgsl) if wgsl.contains('(') => untyped::with_operator(context, ty, &wgsl)?,
        Some(_) => untyped::scanner(context, request.choice("operator", ops)?, request.number()?)?,
        None => untyped::scanner(context, Op::Sum, request.number()?)?,
    };
    let mut input = ty;
    if let Some(wgsl) = request.maybe::<String>("map")? {
        input = if request.has("inputType") { request.element("inputType")? } else { ty };
        scanner = untyped::map(&scanner, input, &wgsl)?;
    }
    let initial = request.initial(ty)?.map(|bytes| {
        let mut value = Value::default();
        bytemuck::bytes_of_mut(&mut value)[..bytes.len()].copy_from_slice(&bytes);
        value
    });
    Ok(Typed { scanner, input_size: input.size, size: ty.size, initial })
}

pub(super) fn scan(request: &Request<'_>) -> Result<JsValue> {
    let Typed { scanner, input_size, size, initial } = typed(request)?;
    let (input, key) = (request.slice("input", input_size)?, request.words_or_u32("keyType")?);
    let scan = with!(
        if request.flag("inclusive")? { scanner.inclusive(input) } else { scanner.exclusive(input) },
        output = request.maybe_slice("output", size)?,
        total = request.maybe_slice("total", size)?,
        initial = initial,
        reverse if request.flag("reverse")?,
        heads = request.maybe_slice("heads", 4)?,
        segments = request.maybe_slice("segments", 4)?,
        internal_by_key(key, keys) for keys in request.maybe_slice("keys", key.size)?,
        parameters = request.maybe_slice("parameters", 4)?,
    );
    finish!(request, with_lines!(request, scan))
}

pub(super) fn reduce(request: &Request<'_>) -> Result<JsValue> {
    let Typed { scanner, input_size, size, initial } = typed(request)?;
    let reduce = with!(
        scanner.reduce(request.slice("input", input_size)?, request.slice("total", size)?),
        initial = initial,
        parameters = request.maybe_slice("parameters", 4)?,
    );
    finish!(request, with_groups!(request, reduce))
}

pub(super) fn arg_extreme(request: &Request<'_>, is_highest: bool) -> Result<JsValue> {
    let (format, is_wide) = (request.number()?, request.flag("i64Indices")?);
    let extremes = untyped::extremes(request.context.clone(), format, 1)?;
    let input = request.slice("input", format.bytes() as usize)?;
    let output = request.slice("output", if is_wide { 8 } else { 4 })?;
    let search =
        if is_highest { extremes.argmax(input, output) } else { extremes.argmin(input, output) };
    finish(request, with!(search, i64_indices if is_wide, last if request.flag("last")?))
}

pub(super) fn min_max(request: &Request<'_>) -> Result<JsValue> {
    let (format, components) = (request.number()?, request.maybe("components")?.unwrap_or(1));
    let extremes = untyped::extremes(request.context.clone(), format, components);
    let extremes = extremes.map_err(|error| match error {
        Error::InvalidArgument { reason, .. } => {
            Error::InvalidArgument { argument: "components", reason }.into()
        }
        other => Refusal::from(other),
    })?;
    let size = (components * format.bytes()) as usize;
    finish(
        request,
        extremes.min_max(request.slice("input", size)?, request.slice("output", 2 * size)?),
    )
}

fn finish(request: &Request<'_>, search: Extremum<'_>) -> Result<JsValue> {
    finish!(request, with_groups!(request, search))
}
