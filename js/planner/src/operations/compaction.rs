//! The operations of `upsweep-scan` that make or take a count.

use upsweep_kernels::Slice;
use upsweep_scan::internal as untyped;
use upsweep_scan::{Compaction, Compactor, Dispatcher, Expander};
use wasm_bindgen::JsValue;

use crate::refusal::Result;
use crate::request::Request;

/// What most compactions take.
struct Operands {
    compactor: Compactor,
    values: Slice<'static>,
    output: Slice<'static>,
    kept: Slice<'static>,
}

/// The output holds `u32` if it is `of_numbers`, and else values.
fn operands(request: &Request<'_>, of_numbers: bool) -> Result<Operands> {
    let ty = request.element("type")?;
    Ok(Operands {
        compactor: untyped::compactor(request.context.clone(), ty)?,
        values: request.slice("values", ty.size)?,
        output: request.slice("output", if of_numbers { 4 } else { ty.size })?,
        kept: request.slice("kept", 4)?,
    })
}

fn flags(request: &Request<'_>) -> Result<Slice<'static>> {
    let (has_bits, has_bytes) = (request.flag("bitFlags")?, request.flag("byteFlags")?);
    request.slice_of_bits(
        "flags",
        if has_bits {
            1
        } else if has_bytes {
            8
        } else {
            32
        },
    )
}

fn filter(request: &Request<'_>) -> Result<Option<upsweep_scan::Filter<u32>>> {
    request.at_most_one(&["predicate", "flags"])?;
    let Some(wgsl) = request.maybe::<String>("predicate")? else { return Ok(None) };
    Ok(Some(untyped::filter(request.context.clone(), request.element("type")?, &wgsl)?))
}

pub(super) fn select(request: &Request<'_>, keeps_rest: bool) -> Result<JsValue> {
    let Operands { compactor, values, output, kept } = operands(request, false)?;
    let filter = filter(request)?;
    let compaction = match (&filter, keeps_rest) {
        (Some(filter), false) => filter.select(values, output, kept),
        (Some(filter), true) => filter.partition(values, output, kept),
        (None, false) => compactor.select(values, flags(request)?, output, kept),
        (None, true) => compactor.partition(values, flags(request)?, output, kept),
    };
    finish(request, compaction)
}

pub(super) fn indices(request: &Request<'_>) -> Result<JsValue> {
    if let Some(filter) = filter(request)? {
        let Operands { values, output, kept, .. } = operands(request, true)?;
        return finish(request, filter.indices(values, output, kept));
    }
    let (output, kept) = (request.slice("output", 4)?, request.slice("kept", 4)?);
    finish(request, Compactor::<u32>::new(&request.context)?.indices(flags(request)?, output, kept))
}

pub(super) fn unique(request: &Request<'_>) -> Result<JsValue> {
    let Operands { compactor, values, output, kept } = operands(request, false)?;
    finish(request, compactor.unique(values, output, kept))
}

pub(super) fn run_lengths(request: &Request<'_>) -> Result<JsValue> {
    let Operands { compactor, values, output, kept } = operands(request, false)?;
    finish(request, compactor.run_lengths(values, output, request.slice("lengths", 4)?, kept))
}

pub(super) fn run_numbers(request: &Request<'_>) -> Result<JsValue> {
    let Operands { compactor, values, output, kept } = operands(request, true)?;
    finish(request, compactor.run_numbers(values, output, kept))
}

fn finish(request: &Request<'_>, compaction: Compaction<'_>) -> Result<JsValue> {
    request.at_most_one(&["bitFlags", "byteFlags"])?;
    let compaction = with!(
        compaction,
        with_indices = request.maybe_slice("indices", 4)?,
        bit_flags if request.flag("bitFlags")?,
        byte_flags if request.flag("byteFlags")?,
        clamped if request.flag("clamped")?,
        parameters = request.maybe_slice("parameters", 4)?,
    );
    finish!(request, compaction)
}

pub(super) fn expand(request: &Request<'_>) -> Result<JsValue> {
    let expander = Expander::new(&request.context)?;
    let [counts, owners, total] = request.slices(["counts", "owners", "total"], 4)?;
    let expansion = with!(
        expander.expand(counts, owners, total),
        ranks = request.maybe_slice("ranks", 4)?,
        clamped if request.flag("clamped")?,
    );
    finish!(request, expansion)
}

pub(super) fn dispatch_arguments(request: &Request<'_>) -> Result<JsValue> {
    let dispatcher = Dispatcher::new(&request.context)?;
    let count = request.count("count")?;
    let count =
        count.ok_or_else(|| request.refusal("count", "make it a number or { buffer, offset }"))?;
    let arguments = with!(
        dispatcher.arguments(
            count,
            request.get("elementsPerWorkgroup")?,
            request.slice("arguments", 4)?
        ),
        limit = request.maybe::<u64>("limit")?,
    );
    request.finish(arguments.internal_planner())
}
